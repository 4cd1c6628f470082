//! [`Str`], the storage of `str`: UTF-8 with a cached hash and length, and an index of characters
//! made on first use.

use std::cell::OnceCell;
use std::fmt;
use std::ops::{Deref, Range};
use std::rc::Rc;

use super::hash::hash_bytes;
use super::positions::{self, BLOCK, Positions};
use super::text_data::{HEADER, TextData};
use crate::runtime::error::Result;
use crate::runtime::meter;

const UNKNOWN: usize = usize::MAX;

/// An immutable string. It dereferences to `str`, so `len()` is in bytes; Python's length is
/// [`Str::char_len`].
#[derive(Clone)]
pub struct Str(Rc<TextData>);

thread_local! {
    /// The strings of one Latin-1 character, which are shared as in CPython.
    static CHARACTERS: [OnceCell<Str>; 256] = const { [const { OnceCell::new() }; 256] };
}

impl Drop for Str {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.is_shared() {
            TextData::retire(&self.0);
        }
    }
}

impl Str {
    /// The empty string.
    pub fn empty() -> Str {
        Str::with_char_len("", 0)
    }

    /// A copy of text whose length in characters is already known.
    #[inline(never)]
    pub fn with_char_len(text: &str, chars: usize) -> Str {
        Str(TextData::filled(text.len(), chars, |buffer| {
            buffer.push_str(text)
        }))
    }

    /// A copy of ASCII text, whose letters `change` has put in another case.
    #[inline]
    pub fn recased(text: &str, change: impl FnOnce(&mut str)) -> Str {
        Str(TextData::filled(text.len(), text.len(), |buffer| {
            buffer.push_str(text);
            change(buffer);
        }))
    }

    /// An empty string with room to [`Str::edit`].
    pub fn with_capacity(bytes: usize) -> Str {
        Str(TextData::filled(bytes, 0, |_| {}))
    }

    /// The pieces, end to end.
    pub fn concat(pieces: &[&str]) -> Result<Str> {
        meter::reserve(pieces.iter().map(|piece| piece.len()).sum())?;
        Ok(pieces.concat().into())
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// The number of characters.
    #[inline]
    pub fn char_len(&self) -> usize {
        match self.0.chars.get() {
            UNKNOWN => self.count_characters(),
            known => known,
        }
    }

    #[inline(never)]
    fn count_characters(&self) -> usize {
        let is_ascii = self.len() < BLOCK && self.as_str().is_ascii();
        self.0.chars.set(if is_ascii {
            self.len()
        } else {
            positions::count(self.as_bytes())
        });
        self.0.chars.get()
    }

    /// Whether characters and bytes are the same thing here. It takes constant time after the first
    /// call.
    #[inline]
    pub fn is_ascii(&self) -> bool {
        self.char_len() == self.len()
    }

    /// The byte offset of the character at `position`, or the length in bytes if there is none.
    #[inline(always)]
    pub fn byte_offset(&self, position: usize) -> usize {
        if position >= self.char_len() {
            self.len()
        } else if self.is_ascii() {
            position
        } else if self.len() < BLOCK {
            positions::walk(self.as_bytes(), 0, position)
        } else {
            self.positions().byte_offset(self.as_bytes(), position)
        }
    }

    /// The number of characters before a byte offset.
    pub fn char_offset(&self, byte: usize) -> usize {
        if self.is_ascii() {
            byte
        } else if byte < BLOCK {
            positions::count(&self.as_bytes()[..byte])
        } else {
            self.positions().char_offset(self.as_bytes(), byte)
        }
    }

    #[inline]
    fn positions(&self) -> &Positions {
        self.0.positions.get_or_init(Box::default)
    }

    /// The character at `position`.
    #[inline(always)]
    pub fn char_at(&self, position: usize) -> Option<char> {
        if self.0.chars.get() == self.len() {
            return self.as_bytes().get(position).map(|&byte| byte.into());
        }
        self.char_at_offset(self.byte_offset(position))
    }

    #[inline(always)]
    fn char_at_offset(&self, offset: usize) -> Option<char> {
        match *self.as_bytes().get(offset)? {
            byte @ ..0x80 => Some(byte.into()),
            _ => self[offset..].chars().next(),
        }
    }

    /// The characters at these positions, which are all in the string.
    pub fn characters(&self, positions: Range<usize>) -> Result<Str> {
        let part = &self[self.byte_offset(positions.start)..self.byte_offset(positions.end)];
        if part.len() == self.len() {
            return Ok(self.clone());
        }
        meter::reserve(part.len())?;
        Ok(Str::with_char_len(part, positions.len()))
    }

    /// The part in a range of bytes. The whole string is shared, not copied.
    #[inline]
    pub fn slice(&self, bytes: Range<usize>) -> Str {
        self.part(&self[bytes])
    }

    /// A `Str` of `part`, which is borrowed from this string, as from `trim` or `split`.
    #[inline]
    pub fn part(&self, part: &str) -> Str {
        if part.len() == self.len() {
            return self.clone();
        }
        Str::with_char_len(
            part,
            if self.0.chars.get() == self.len() {
                part.len()
            } else {
                UNKNOWN
            },
        )
    }

    /// Whether the two are one string, and not only equal.
    #[inline(always)]
    pub fn is(&self, other: &Str) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// Whether another handle holds the same string.
    #[inline(always)]
    pub fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// The length in characters of `self + tail`, without counting `self`.
    #[inline(always)]
    fn joined_len(&self, tail: &Str) -> usize {
        match self.0.chars.get() {
            UNKNOWN => UNKNOWN,
            known => known + tail.char_len(),
        }
    }

    /// `self + tail`.
    pub fn joined(&self, tail: &Str) -> Result<Str> {
        meter::reserve(self.len() + tail.len())?;
        Ok(Str(TextData::filled(
            self.len() + tail.len(),
            self.joined_len(tail),
            |text| {
                text.push_str(self);
                text.push_str(tail);
            },
        )))
    }

    /// `self += tail`, in place when no one else holds the string.
    #[inline(always)]
    pub fn append(&mut self, tail: &Str) -> Result<()> {
        let chars = self.joined_len(tail);
        let Some(data) = Rc::get_mut(&mut self.0) else {
            *self = self.joined(tail)?;
            return Ok(());
        };
        let len = data.text.len() + tail.len();
        if len > data.text.capacity() {
            grow(&mut data.text, len)?;
        }
        push_text(&mut data.text, tail);
        data.chars.set(chars);
        data.hash.set(0);
        Ok(())
    }

    /// Lets `append` add to the end of the text, in place when no one else holds the string.
    #[inline]
    pub fn edit<T>(&mut self, append: impl FnOnce(&mut String) -> T) -> T {
        if self.is_shared() {
            *self = self.as_str().into();
        }
        let data = Rc::get_mut(&mut self.0).expect("the string was just made unshared");
        let capacity = data.text.capacity();
        let result = append(&mut data.text);
        meter::allocate(data.text.capacity().saturating_sub(capacity));
        data.chars.set(UNKNOWN);
        data.hash.set(0);
        result
    }

    /// `hash(self)`, which is [`Str::hash_of`] its text.
    #[inline(always)]
    pub fn hash_code(&self) -> i64 {
        match self.0.hash.get() {
            0 => self.compute_hash(),
            known => known,
        }
    }

    #[inline(never)]
    fn compute_hash(&self) -> i64 {
        self.0.hash.set(Str::hash_of(self));
        self.0.hash.get()
    }

    /// The hash that a `Str` of this text has.
    pub fn hash_of(text: &str) -> i64 {
        hash_bytes(text.as_bytes())
    }

    #[inline(never)]
    fn new_character(character: char) -> Str {
        let text = Str::with_char_len(character.encode_utf8(&mut [0; 4]), 1);
        if CHARACTERS.with(|shared| {
            shared
                .get(character as usize)
                .is_some_and(|slot| slot.set(text.clone()).is_ok())
        }) {
            // It outlives the run, so it is not the run's to pay for.
            meter::refund(HEADER + text.0.text.capacity());
        }
        text
    }

    #[inline]
    pub(super) fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

/// Makes room for `len` bytes, and for more to come.
#[inline(never)]
fn grow(text: &mut String, len: usize) -> Result<()> {
    let (capacity, wanted) = (text.capacity(), len + (len / 4).max(16));
    meter::reserve(wanted - capacity)?;
    text.reserve_exact(wanted - text.len());
    meter::allocate(text.capacity() - capacity);
    Ok(())
}

/// `push_str`, without a call of `memcpy` for nothing or for one character.
#[inline(always)]
pub fn push_text(out: &mut String, text: &str) {
    match *text.as_bytes() {
        [] => {}
        [byte @ ..0x80] => out.push(byte.into()),
        _ => out.push_str(text),
    }
}

impl Deref for Str {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Str {
    fn as_ref(&self) -> &str {
        self
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Str {
        Str::with_char_len(text, UNKNOWN)
    }
}

impl From<String> for Str {
    fn from(text: String) -> Str {
        Str(TextData::own(text, UNKNOWN))
    }
}

impl From<char> for Str {
    #[inline]
    fn from(character: char) -> Str {
        let known = CHARACTERS.with(|shared| shared.get(character as usize)?.get().cloned());
        known.unwrap_or_else(|| Str::new_character(character))
    }
}

impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Str) -> bool {
        self.is(other) || same_bytes(self.as_bytes(), other.as_bytes())
    }
}

/// `left == right`, charged, and with no call of `memcmp` for a word or a key.
#[inline(always)]
pub fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    /// Two pieces of `N` bytes, which may overlap, cover up to twice that many.
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk()
            && left.last_chunk::<N>() == right.last_chunk()
    }

    #[inline(never)]
    fn same_long(left: &[u8], right: &[u8]) -> bool {
        meter::charge_later(left.len());
        left == right
    }

    left.len() == right.len()
        && match left.len() {
            ..2 => left.first() == right.first(),
            2..4 => same_ends::<2>(left, right),
            4..8 => same_ends::<4>(left, right),
            8..=16 => same_ends::<8>(left, right),
            _ => same_long(left, right),
        }
}

impl Eq for Str {}

impl std::hash::Hash for Str {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_i64(self.hash_code());
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
