//! Reads git's binary patch, which scantpy's own diffs have for a file that is not UTF-8.

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

/// Of base 85. A line starts with one for the count of its bytes, where `A` is 1.
pub const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// The size of the new content, if the patch holds all of that. A `delta` does not.
pub fn size(lines: &[&str]) -> Option<usize> {
    lines.first()?.strip_prefix("literal ")?.parse().ok()
}

/// The new content, unless the lines are damaged.
pub fn content(lines: &[&str]) -> Option<Vec<u8>> {
    let (size, mut packed) = (size(lines)?, Vec::new());
    let mut values = [None; 256];
    for (value, digit) in (0_u32..).zip(DIGITS) {
        values[usize::from(*digit)] = Some(value);
    }
    let value = |digit: &u8| values[usize::from(*digit)];
    for line in &lines[1..] {
        let (count, digits) = line.as_bytes().split_first()?;
        let end = packed.len() + value(count)?.checked_sub(9)? as usize;
        for group in digits.chunks(5) {
            let next = |sum: u32, digit| sum.checked_mul(85)?.checked_add(value(digit)?);
            packed.extend(group.iter().try_fold(0, next)?.to_be_bytes());
        }
        packed.truncate(end);
    }
    let content = decompress_to_vec_zlib_with_limit(&packed, size.saturating_add(1)).ok()?;
    (content.len() == size).then_some(content)
}
