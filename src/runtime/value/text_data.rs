//! [`TextData`], what a `Str` points to, and the reuse of short ones.
//!
//! Splitting and stripping make and drop short strings by the thousand, which is the system
//! allocator's worst case. So a short string gets a buffer of one of a few sizes, and when it is
//! dropped it waits here for the next.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::positions::Positions;
use crate::runtime::meter;

/// What a string costs beside its text.
pub const HEADER: usize = 96;
/// Each, with the allocator's own word, fills a whole block.
const SIZES: [usize; 3] = [24, 56, 120];
/// How many strings of each size may wait. They are not charged, and come to under 32 MiB.
const MAX_SPARE: usize = 1 << 16;
const SPARE_BETWEEN_RUNS: usize = 256;

pub struct TextData {
    pub text: String,
    pub chars: Cell<usize>,
    /// Zero until it is first asked for.
    pub hash: Cell<i64>,
    pub positions: OnceCell<Box<Positions>>,
}

thread_local! {
    static SPARE: RefCell<[Vec<Rc<TextData>>; SIZES.len()]> = const { RefCell::new([const { Vec::new() }; SIZES.len()]) };
}

impl TextData {
    pub fn own(text: String, chars: usize) -> Rc<TextData> {
        meter::allocate(HEADER + text.capacity());
        Rc::new(TextData {
            text,
            chars: Cell::new(chars),
            hash: Cell::new(0),
            positions: OnceCell::new(),
        })
    }

    /// A string with room for `capacity` bytes, into which `write` has put `chars` characters.
    #[inline(always)]
    pub fn filled(capacity: usize, chars: usize, write: impl FnOnce(&mut String)) -> Rc<TextData> {
        let mut shared = TextData::empty(capacity);
        let data = Rc::get_mut(&mut shared).expect("an empty string has one owner");
        data.text.clear();
        write(&mut data.text);
        data.chars.set(chars);
        data.hash.set(0);
        shared
    }

    #[inline(always)]
    fn empty(capacity: usize) -> Rc<TextData> {
        let class = size_class(capacity);
        let Some(&size) = SIZES.get(class) else {
            return TextData::fresh(capacity);
        };
        let Ok(Some(spare)) = SPARE.try_with(|spare| spare.borrow_mut()[class].pop()) else {
            return TextData::fresh(size);
        };
        meter::allocate(HEADER + size);
        spare
    }

    #[inline(never)]
    fn fresh(capacity: usize) -> Rc<TextData> {
        TextData::own(String::with_capacity(capacity), 0)
    }

    /// Called by the last owner, just before it lets go.
    #[inline(never)]
    pub fn retire(data: &Rc<TextData>) {
        let capacity = data.text.capacity();
        meter::refund(HEADER + capacity);
        let class = size_class(capacity);
        if SIZES.get(class) == Some(&capacity) {
            // While the thread ends there is nowhere to wait.
            let _ = SPARE.try_with(|spare| {
                let spare = &mut spare.borrow_mut()[class];
                if spare.len() < MAX_SPARE {
                    spare.push(data.clone());
                }
            });
        }
    }
}

// A string that waits keeps its `positions`, so it must be too short to have any.
const _: () = assert!(SIZES[SIZES.len() - 1] < super::positions::BLOCK);

#[inline(always)]
fn size_class(capacity: usize) -> usize {
    let [small, medium, large] = SIZES;
    usize::from(capacity > small) + usize::from(capacity > medium) + usize::from(capacity > large)
}

/// Frees the strings that are waiting, but for a few that serve the thread's next run.
pub fn free_spare() {
    SPARE.with_borrow_mut(|spare| {
        for strings in spare {
            strings.truncate(SPARE_BETWEEN_RUNS);
            strings.shrink_to(SPARE_BETWEEN_RUNS);
        }
    });
}
