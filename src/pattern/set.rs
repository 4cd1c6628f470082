//! [`CharSet`]: a `Class` made quick to test against a subject's bytes, over a [`ByteSet`].

use super::class::Class;
use super::tree::Encoding;

/// A set of byte values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ByteSet([u64; 4]);

impl ByteSet {
    pub const EMPTY: Self = Self([0; 4]);
    const ALL: Self = Self([u64::MAX; 4]);
    const NOT_ASCII: Self = Self([0, 0, u64::MAX, u64::MAX]);
    const NOT_CONTINUATION: Self = Self([u64::MAX, u64::MAX, 0, u64::MAX]);

    /// The bytes that can begin a character.
    pub fn starts(encoding: Encoding) -> Self {
        match encoding {
            Encoding::Utf8 => Self::NOT_CONTINUATION,
            Encoding::Latin1 => Self::ALL,
        }
    }

    pub fn of(byte: u8) -> Self {
        let mut set = Self::EMPTY;
        set.0[usize::from(byte >> 6)] = 1 << (byte & 63);
        set
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    fn complement(self) -> Self {
        Self(self.0.map(|word| !word))
    }

    /// The members, if there are no more than `most`.
    pub fn few(self, most: u32) -> Option<Vec<u8>> {
        let count: u32 = self.0.iter().map(|word| word.count_ones()).sum();
        (count <= most).then(|| (0..=u8::MAX).filter(|&byte| self.contains(byte)).collect())
    }
}

/// A set of characters, tested in place in a subject.
#[derive(Debug)]
pub(super) struct CharSet {
    /// The bytes that belong to members wherever they stand.
    bytes: ByteSet,
    /// Decides on characters of several bytes, if only some of them are members.
    wide: Option<Class>,
    encoding: Encoding,
}

impl CharSet {
    pub fn new(class: &Class, encoding: Encoding) -> Self {
        let (last, all_wide) = match encoding {
            Encoding::Utf8 => (0x7f, class.holds_all_wide()),
            Encoding::Latin1 => (0xff, Some(false)),
        };
        let members = (0..=last).filter(|&byte| class.contains(char::from(byte)));
        let mut bytes = members
            .map(ByteSet::of)
            .fold(ByteSet::EMPTY, ByteSet::union);
        if all_wide == Some(true) {
            bytes = bytes.union(ByteSet::NOT_ASCII);
        }
        Self {
            bytes,
            wide: all_wide.is_none().then(|| class.clone()),
            encoding,
        }
    }

    /// The bytes that a member can begin with.
    pub fn first_bytes(&self) -> ByteSet {
        let wide = if self.wide.is_some() {
            ByteSet::NOT_ASCII
        } else {
            ByteSet::EMPTY
        };
        self.bytes
            .union(wide)
            .intersection(ByteSet::starts(self.encoding))
    }

    /// The end of the character at `at`, if it is a member.
    #[inline]
    pub fn step(&self, text: &[u8], at: usize) -> Option<usize> {
        let byte = *text.get(at)?;
        if byte.is_ascii() || self.encoding == Encoding::Latin1 {
            return self.bytes.contains(byte).then_some(at + 1);
        }
        self.step_wide(text, at)
    }

    fn step_wide(&self, text: &[u8], at: usize) -> Option<usize> {
        let (c, end) = self.encoding.char_at(text, at)?;
        let member = match &self.wide {
            Some(class) => class.contains(c),
            None => self.bytes.contains(text[at]),
        };
        member.then_some(end)
    }

    /// The end of up to `most` members from `at`, and their count.
    #[inline]
    pub fn take(&self, text: &[u8], mut at: usize, most: usize) -> (usize, usize) {
        let mut count = 0;
        while count < most
            && let Some(end) = self.step(text, at)
        {
            (at, count) = (end, count + 1);
        }
        (at, count)
    }
}

/// A [`CharSet`] that is repeated.
#[derive(Debug)]
pub(super) struct RunSet {
    pub set: CharSet,
    /// Its bytes, in the form that is quickest to test.
    table: [bool; 256],
    /// The one byte that ends a run, as for `.` and `[^"]`.
    only_stop: Option<u8>,
}

impl RunSet {
    pub fn new(set: CharSet) -> Self {
        let stops = set.bytes.complement().few(1);
        Self {
            table: std::array::from_fn(|byte| set.bytes.contains(byte as u8)),
            only_stop: stops.and_then(|stops| stops.first().copied()),
            set,
        }
    }

    /// The end of the longest run of members from `at`.
    #[inline(always)]
    pub fn end(&self, text: &[u8], mut at: usize) -> usize {
        if let Some(stop) = self.only_stop {
            return memchr::memchr(stop, &text[at..]).map_or(text.len(), |found| at + found);
        }
        loop {
            while at < text.len() && self.table[usize::from(text[at])] {
                at += 1;
            }
            if text.get(at).is_none_or(u8::is_ascii) {
                return at;
            }
            match self.set.step(text, at) {
                Some(end) => at = end,
                None => return at,
            }
        }
    }
}

impl Encoding {
    /// The character that begins at `at`, and its end.
    #[inline]
    pub(super) fn char_at(self, text: &[u8], at: usize) -> Option<(char, usize)> {
        let lead = *text.get(at)?;
        if lead.is_ascii() || self == Self::Latin1 {
            return Some((char::from(lead), at + 1));
        }
        let length = lead.leading_ones() as usize;
        let rest = text.get(at + 1..at + length)?;
        let first = u32::from(lead) & (0x7f >> length);
        let code = rest
            .iter()
            .fold(first, |code, byte| code << 6 | u32::from(byte & 0x3f));
        Some((char::from_u32(code)?, at + length))
    }

    /// The start of the character that ends at `at`.
    #[inline]
    pub(super) fn back(self, text: &[u8], at: usize) -> Option<usize> {
        let starts = ByteSet::starts(self);
        text[..at].iter().rposition(|&byte| starts.contains(byte))
    }
}
