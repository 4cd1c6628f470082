//! Where a wide lookbehind starts.
//!
//! To step back over UTF-8 takes as long as the lookbehind is wide, and a search does it at each place:
//! `(?<=a.{9999})` would read 10,000 characters for each one of the subject. So the stretch that it
//! last covered is kept, and only its two ends move.

use super::compile::Pc;
use super::matcher::{Attempt, Matcher};
use super::tree::Encoding;

/// Up to this many characters, stepping back is quicker.
pub(super) const NARROW: usize = 32;

/// The stretch of the subject that the lookbehind at `pc` last covered.
#[derive(Debug)]
pub(super) struct Window {
    pc: Pc,
    start: usize,
    end: usize,
    characters: usize,
}

impl Matcher {
    /// The place that lies `width` characters before `at`.
    #[cold]
    pub(super) fn far_behind(
        &mut self,
        attempt: &Attempt,
        pc: Pc,
        at: usize,
        width: usize,
    ) -> Option<usize> {
        let (text, encoding) = (attempt.text, attempt.program.encoding);
        if encoding == Encoding::Latin1 || at < width {
            return at.checked_sub(width);
        }
        let empty = Window {
            pc,
            start: at,
            end: at,
            characters: 0,
        };
        let known = self.windows.binary_search_by_key(&pc, |window| window.pc);
        let index = known.unwrap_or_else(|index| index);
        match known {
            Ok(_) if self.windows[index].is_near(at, width) => {}
            Ok(_) => self.windows[index] = empty,
            Err(_) => self.windows.insert(index, empty),
        }
        let window = &mut self.windows[index];
        let (start, end) = (window.start, window.end);
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        window.characters += count(&text[end.min(at)..at]);
        window.characters -= count(&text[at..end.max(at)]);
        window.end = at;
        while window.characters > width {
            window.start = encoding.char_at(text, window.start)?.1;
            window.characters -= 1;
        }
        while window.characters < width
            && let Some(earlier) = encoding.back(text, window.start)
        {
            window.start = earlier;
            window.characters += 1;
        }
        let (found, is_whole) = (window.start, window.characters == width);
        self.scanned(start.abs_diff(found) + end.abs_diff(at));
        is_whole.then_some(found)
    }
}

impl Window {
    /// Whether moving the ends to `at` is less work than starting afresh.
    fn is_near(&self, at: usize, width: usize) -> bool {
        at >= self.start && at.abs_diff(self.end) < width
    }
}
