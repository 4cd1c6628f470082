//! The inner loops of the text methods: searches over bytes, which know nothing of values or limits.

use std::ops::Range;

use memchr::memmem;

/// In less text than this, setting up a `memmem::Finder` takes longer than the search.
const SHORT: usize = 128;

/// The offset of the first `needle` in `haystack`.
#[inline]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        // The call of `memchr` would take longer than the search.
        [byte] if haystack.len() <= 16 => haystack.iter().position(|&other| other == byte),
        [byte] => memchr::memchr(byte, haystack),
        _ if haystack.len() < SHORT => find_in_short(haystack, needle),
        _ => memmem::find(haystack, needle),
    }
}

#[inline]
fn find_in_short(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let starts = &haystack[..(haystack.len() + 1).checked_sub(needle.len())?];
    let last = needle.len() - 1;
    let is_match =
        |&at: &usize| haystack[at + last] == needle[last] && haystack[at..].starts_with(needle);
    memchr::memchr_iter(needle[0], starts).find(is_match)
}

/// The offset of the last `needle` in `haystack`.
pub fn find_last(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [byte] => memchr::memrchr(byte, haystack),
        [first, ..] if haystack.len() < SHORT => {
            memchr::memrchr_iter(first, haystack).find(|&at| haystack[at..].starts_with(needle))
        }
        _ => memmem::rfind(haystack, needle),
    }
}

/// The offsets of `needle`, which is not empty, without overlaps.
#[inline]
pub fn matches<'a>(haystack: &'a [u8], needle: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    let finder = (haystack.len() >= SHORT && needle.len() > 1)
        .then(|| Box::new(memmem::Finder::new(needle)));
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = &haystack[from..];
        let found = from
            + finder
                .as_ref()
                .map_or_else(|| find(rest, needle), |finder| finder.find(rest))?;
        from = found + needle.len();
        Some(found)
    })
}

/// The first offset from `from` on whose byte is below `low` or beyond ASCII, or else the length.
#[inline]
pub fn skip_plain(bytes: &[u8], mut from: usize, low: u8) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    while let Some(chunk) = bytes[from..].first_chunk() {
        // A borrow can only mark bytes after one that is truly marked, so the first mark is exact.
        let word = u64::from_le_bytes(*chunk);
        let marks = (word.wrapping_sub(ONES * u64::from(low)) | word) & (ONES << 7);
        if marks != 0 {
            return from + marks.trailing_zeros() as usize / 8;
        }
        from += 8;
    }
    from + bytes[from..]
        .iter()
        .take_while(|byte| (low..0x80).contains(byte))
        .count()
}

/// The place of each line. With `unicode`, lines end as in `str.splitlines`, and otherwise only at CR and LF.
#[inline]
pub fn lines(bytes: &[u8], unicode: bool, keep_ends: bool) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        if start == bytes.len() {
            return None;
        }
        let ending = line_ending(bytes, start, unicode);
        let line = start..if keep_ends { ending.end } else { ending.start };
        start = ending.end;
        Some(line)
    })
}

#[inline]
fn line_ending(bytes: &[u8], mut at: usize, unicode: bool) -> Range<usize> {
    loop {
        at = skip_plain(bytes, at, 0x1f);
        match bytes[at..] {
            [] => return at..at,
            [b'\r', b'\n', ..] => return at..at + 2,
            [b'\n' | b'\r', ..] => return at..at + 1,
            [0x0b | 0x0c | 0x1c..=0x1e, ..] if unicode => return at..at + 1,
            // U+0085, and then U+2028 and U+2029.
            [0xc2, 0x85, ..] if unicode => return at..at + 2,
            [0xe2, 0x80, 0xa8 | 0xa9, ..] if unicode => return at..at + 3,
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut word = |most| -> String {
                (0..random.usize(1..most))
                    .map(|_| random.char('a'..='c'))
                    .collect()
            };
            let (haystack, needle) = (word(2 * SHORT), word(6));
            let expected: Vec<usize> = haystack.match_indices(&needle).map(|(at, _)| at).collect();
            assert_eq!(
                matches(haystack.as_bytes(), needle.as_bytes()).collect::<Vec<_>>(),
                expected
            );
            assert_eq!(
                find_last(haystack.as_bytes(), needle.as_bytes()),
                haystack.rfind(&needle)
            );
        }
    }

    #[test]
    fn skipping_stops_at_each_unusual_byte_in_each_place() {
        for byte in 0..=u8::MAX {
            for at in 0..20 {
                let mut bytes = [b'!'; 20];
                bytes[at] = byte;
                let expected = if (b'!'..0x80).contains(&byte) { 20 } else { at };
                assert_eq!(skip_plain(&bytes, 0, b'!'), expected);
            }
        }
    }
}
