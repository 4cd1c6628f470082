//! [`StrOrBytes`], which lets `str` and `bytes` share their methods.
//!
//! The shared code works on byte offsets. That is sound for `str` too, since in UTF-8 one string can only be found in
//! another at character boundaries. `scan` holds the inner loops, and the other modules the methods.

pub mod edit;
pub mod scan;
pub mod search;
pub mod split;

use std::ops::Range;

use crate::base::unicode;
use crate::runtime::prelude::*;

/// A `str` or a `bytes`. A byte is seen as the character of the same number.
pub trait StrOrBytes: Clone + Into<Value> + From<Self::Buffer> + 'static {
    /// A value in the making.
    type Buffer;
    const IS_BYTES: bool;

    fn of(value: &Value) -> Option<&Self>;
    fn raw(&self) -> &[u8];
    /// Python's `len`.
    fn units(&self) -> usize;
    /// The byte offset of a position.
    fn offset(&self, position: usize) -> usize;
    /// The position of a byte offset.
    fn position(&self, offset: usize) -> usize;
    fn piece(&self, bytes: Range<usize>) -> Self;
    /// The character that starts at `offset`, and its width in bytes.
    fn after(&self, offset: usize) -> Option<(char, usize)>;
    /// The character that ends at `offset`, and its width in bytes.
    fn before(&self, offset: usize) -> Option<(char, usize)>;
    fn is_space(character: char) -> bool;
    /// An empty buffer with room for `bytes`, if they fit in memory.
    fn buffer(bytes: usize) -> Result<Self::Buffer>;
    fn copy(&self, bytes: Range<usize>, out: &mut Self::Buffer);
    fn copy_all(&self, out: &mut Self::Buffer);
    fn fill(character: char, count: usize, out: &mut Self::Buffer);

    /// What `write` puts in a buffer with room for `bytes`. A short `str` that is made so reuses a dropped one.
    #[inline]
    fn build(bytes: usize, write: impl FnOnce(&mut Self::Buffer) -> Result<()>) -> Result<Self> {
        let mut out = Self::buffer(bytes)?;
        write(&mut out)?;
        Ok(out.into())
    }

    /// The length in bytes.
    #[inline]
    fn size(&self) -> usize {
        self.raw().len()
    }
}

impl StrOrBytes for Str {
    type Buffer = String;
    const IS_BYTES: bool = false;

    #[inline]
    fn of(value: &Value) -> Option<&Str> {
        value.as_text()
    }

    #[inline]
    fn raw(&self) -> &[u8] {
        self.as_bytes()
    }

    fn units(&self) -> usize {
        self.char_len()
    }

    fn offset(&self, position: usize) -> usize {
        self.byte_offset(position)
    }

    fn position(&self, offset: usize) -> usize {
        self.char_offset(offset)
    }

    #[inline]
    fn piece(&self, bytes: Range<usize>) -> Str {
        self.slice(bytes)
    }

    #[inline]
    fn after(&self, offset: usize) -> Option<(char, usize)> {
        match *self.as_bytes().get(offset)? {
            byte @ ..0x80 => Some((byte.into(), 1)),
            _ => self[offset..].chars().next().map(|it| (it, it.len_utf8())),
        }
    }

    #[inline]
    fn before(&self, offset: usize) -> Option<(char, usize)> {
        match *self.as_bytes().get(offset.checked_sub(1)?)? {
            byte @ ..0x80 => Some((byte.into(), 1)),
            _ => self[..offset]
                .chars()
                .next_back()
                .map(|it| (it, it.len_utf8())),
        }
    }

    #[inline]
    fn is_space(character: char) -> bool {
        unicode::is_space(character)
    }

    #[inline]
    fn buffer(bytes: usize) -> Result<String> {
        meter::reserve(bytes)?;
        Ok(String::with_capacity(bytes))
    }

    #[inline]
    fn build(bytes: usize, write: impl FnOnce(&mut String) -> Result<()>) -> Result<Str> {
        meter::reserve(bytes)?;
        let mut text = Str::with_capacity(bytes);
        text.edit(write)?;
        Ok(text)
    }

    #[inline]
    fn copy(&self, bytes: Range<usize>, out: &mut String) {
        out.push_str(&self[bytes]);
    }

    #[inline]
    fn copy_all(&self, out: &mut String) {
        push_text(out, self);
    }

    #[inline]
    fn fill(character: char, count: usize, out: &mut String) {
        const SPACES: &str = "                                                                ";
        match SPACES.get(..count) {
            _ if count == 0 => {}
            Some(spaces) if character == ' ' => out.push_str(spaces),
            _ => out.extend(std::iter::repeat_n(character, count)),
        }
    }
}

impl StrOrBytes for Bytes {
    type Buffer = Vec<u8>;
    const IS_BYTES: bool = true;

    fn of(value: &Value) -> Option<&Bytes> {
        if let Value::Bytes(bytes) = value {
            Some(bytes)
        } else {
            None
        }
    }

    fn raw(&self) -> &[u8] {
        self
    }

    fn units(&self) -> usize {
        self.len()
    }

    fn offset(&self, position: usize) -> usize {
        position
    }

    fn position(&self, offset: usize) -> usize {
        offset
    }

    fn piece(&self, bytes: Range<usize>) -> Bytes {
        if bytes.len() == self.len() {
            self.clone()
        } else {
            self[bytes].into()
        }
    }

    fn after(&self, offset: usize) -> Option<(char, usize)> {
        self.get(offset).map(|&byte| (byte.into(), 1))
    }

    fn before(&self, offset: usize) -> Option<(char, usize)> {
        self.after(offset.checked_sub(1)?)
    }

    fn is_space(character: char) -> bool {
        matches!(character, '\t'..='\r' | ' ')
    }

    fn buffer(bytes: usize) -> Result<Vec<u8>> {
        meter::reserve(bytes)?;
        Ok(Vec::with_capacity(bytes))
    }

    fn copy(&self, bytes: Range<usize>, out: &mut Vec<u8>) {
        out.extend_from_slice(&self[bytes]);
    }

    fn copy_all(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }

    fn fill(character: char, count: usize, out: &mut Vec<u8>) {
        out.resize(out.len() + count, character as u8);
    }
}

/// An argument of the receiver's own type.
pub struct Same<'a, T>(pub &'a T);

impl<'a, T: StrOrBytes> FromArg<'a> for Same<'a, T> {
    #[inline]
    fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
        T::of(value)
            .map(Same)
            .ok_or_else(|| wrong_type(T::IS_BYTES, value, place))
    }
}

#[cold]
fn wrong_type(wants_bytes: bool, given: &Value, place: Place) -> Error {
    let name = given.type_name();
    match place.function() {
        _ if wants_bytes => not_bytes(given),
        "split" | "rsplit" => Error::type_error(format!("must be str or None, not {name}")),
        "partition" | "rpartition" => Error::type_error(format!("must be str, not {name}")),
        method @ ("strip" | "lstrip" | "rstrip") => {
            Error::type_error(format!("{method} arg must be None or str"))
        }
        _ => place.mismatch("str", given),
    }
}

/// CPython's error for something else where `bytes` are needed.
#[cold]
pub fn not_bytes(given: &Value) -> Error {
    Error::type_error(format!(
        "a bytes-like object is required, not '{}'",
        given.type_name()
    ))
}

/// CPython's error for an index or a count beyond 64 bits.
#[cold]
pub fn oversized(class: &'static Type) -> Error {
    Error::new(class, "cannot fit 'int' into an index-sized integer")
}

/// Charges for a pass that looks at each character in turn, which is slower than a search.
#[inline]
pub fn charge_characters(bytes: usize) -> Result<()> {
    meter::charge(bytes / 16)
}

/// [`charge_characters`] for code that cannot fail.
#[inline]
pub fn charge_characters_later(bytes: usize) {
    meter::charge_later(bytes.saturating_mul(4));
}
