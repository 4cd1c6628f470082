//! [`Positions`], which translates between characters and bytes in a long `Str` that is not ASCII.
//!
//! It holds the number of characters before each block of bytes, counted as far as it has been
//! asked, and the last place that it found. Both stay right when the text grows at its end.

use std::cell::{Cell, RefCell};

use crate::runtime::meter;

pub const BLOCK: usize = 128;
/// How many characters from the last place are quicker to walk than to look up.
const NEAR: usize = 24;

#[derive(Default)]
pub struct Positions {
    /// The characters that start before the end of each whole block.
    totals: RefCell<Vec<usize>>,
    /// A character's position, and its byte offset.
    last: Cell<(usize, usize)>,
}

#[inline(always)]
fn starts_character(byte: u8) -> bool {
    byte as i8 >= -0x40
}

/// The number of characters that start in these bytes.
#[inline]
pub fn count(bytes: &[u8]) -> usize {
    // A sum of one byte is what lets the compiler use vector instructions.
    let of_block = |block: &[u8]| {
        block
            .iter()
            .fold(0, |sum: u8, &byte| sum + u8::from(starts_character(byte)))
    };
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    blocks
        .iter()
        .map(|block| usize::from(of_block(block)))
        .sum::<usize>()
        + usize::from(of_block(rest))
}

/// The offset of the character that follows `skip` others from `from` on.
#[inline]
pub fn walk(bytes: &[u8], from: usize, mut skip: usize) -> usize {
    let mut at = from;
    while let Some(&byte) = bytes.get(at) {
        if starts_character(byte) {
            let Some(left) = skip.checked_sub(1) else {
                break;
            };
            skip = left;
        }
        at += 1;
    }
    at
}

impl Positions {
    /// The offset of the character at `position`, which must exist.
    #[inline(always)]
    pub fn byte_offset(&self, bytes: &[u8], position: usize) -> usize {
        let (known, offset) = self.last.get();
        let offset = match position.wrapping_sub(known) {
            1 if bytes[offset].is_ascii() => offset + 1,
            ahead @ ..NEAR => walk(bytes, offset, ahead),
            _ => self.search(bytes, position),
        };
        self.last.set((position, offset));
        offset
    }

    #[inline(never)]
    fn search(&self, bytes: &[u8], position: usize) -> usize {
        let (known, offset) = self.last.get();
        if let behind @ 1..NEAR = known.wrapping_sub(position) {
            return (0..offset)
                .rev()
                .filter(|&at| starts_character(bytes[at]))
                .nth(behind - 1)
                .unwrap_or(0);
        }
        self.count_until(bytes, |_, total| total > position);
        let block = self
            .totals
            .borrow()
            .partition_point(|&total| total <= position);
        walk(bytes, block * BLOCK, position - self.before(block))
    }

    /// The number of characters before a byte offset.
    pub fn char_offset(&self, bytes: &[u8], offset: usize) -> usize {
        let block = offset / BLOCK;
        self.count_until(bytes, |blocks, _| blocks >= block);
        self.before(block) + count(&bytes[block * BLOCK..offset])
    }

    fn before(&self, block: usize) -> usize {
        block
            .checked_sub(1)
            .map_or(0, |previous| self.totals.borrow()[previous])
    }

    /// Counts more blocks until `enough` holds of their number and their characters, or none is
    /// left.
    fn count_until(&self, bytes: &[u8], enough: impl Fn(usize, usize) -> bool) {
        let mut totals = self.totals.borrow_mut();
        let (counted, mut total) = (totals.len(), totals.last().copied().unwrap_or(0));
        for block in &bytes.as_chunks::<BLOCK>().0[counted..] {
            if enough(totals.len(), total) {
                break;
            }
            total += count(block);
            totals.push(total);
        }
        meter::charge_later((totals.len() - counted) * BLOCK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_agree_with_a_plain_scan_while_the_text_grows() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut text, positions) = (String::new(), Positions::default());
        for _ in 0..200 {
            text.extend(
                (0..random.usize(1..30)).map(|_| ['a', 'é', '語', '🙂'][random.usize(..4)]),
            );
            let offsets: Vec<usize> = text.char_indices().map(|(offset, _)| offset).collect();
            let mut position = random.usize(..offsets.len());
            for _ in 0..20 {
                assert_eq!(
                    positions.byte_offset(text.as_bytes(), position),
                    offsets[position]
                );
                assert_eq!(
                    positions.char_offset(text.as_bytes(), offsets[position]),
                    position
                );
                position = position
                    .saturating_add_signed(random.isize(-40..40))
                    .min(offsets.len() - 1);
            }
            assert_eq!(
                positions.char_offset(text.as_bytes(), text.len()),
                offsets.len()
            );
        }
    }
}
