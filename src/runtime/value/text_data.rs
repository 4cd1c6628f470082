//! [`TextData`], what a `Str` points to, and the reuse of short ones.
//!
//! Splitting and stripping make and drop short strings by the thousand, which is the system
//! allocator's worst case. So a short string gets a buffer of one of a few sizes, and when it is
//! dropped it waits here for the next.

use std::cell::{Cell, OnceCell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use super::positions::Positions;
use crate::runtime::meter;

/// What a string costs beside its text.
pub const HEADER: usize = 96;
/// Each, with the allocator's own word, fills a whole block.
const SIZES: [usize; 3] = [24, 56, 120];
/// How many strings of each size may wait. They are not charged, and come to under 32 MiB.
const MAX_SPARE: usize = 1 << 16;

pub struct TextData {
    pub text: String,
    pub chars: Cell<usize>,
    /// Zero until it is first asked for.
    pub hash: Cell<i64>,
    pub positions: OnceCell<Box<Positions>>,
}

/// The strings that wait, by size.
struct Spare {
    strings: RefCell<[Vec<Rc<TextData>>; SIZES.len()]>,
    /// How many of each size may. Outside a run it is none.
    most: Cell<usize>,
}

thread_local! {
    // With a `Drop`, each use would first ask whether the thread is ending. It is empty by then.
    static SPARE: ManuallyDrop<Spare> = const {
        ManuallyDrop::new(Spare {
            strings: RefCell::new([const { Vec::new() }; SIZES.len()]),
            most: Cell::new(0),
        })
    };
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
        let [small, medium, large] = SIZES;
        match capacity {
            _ if capacity <= small => TextData::reused(0),
            _ if capacity <= medium => TextData::reused(1),
            _ if capacity <= large => TextData::reused(2),
            _ => TextData::fresh(capacity),
        }
    }

    #[inline(always)]
    fn reused(class: usize) -> Rc<TextData> {
        let Some(spare) = SPARE.with(|spare| spare.strings.borrow_mut()[class].pop()) else {
            return TextData::fresh(SIZES[class]);
        };
        meter::allocate(HEADER + SIZES[class]);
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
        let Some(class) = SIZES.iter().position(|&size| size == capacity) else {
            return;
        };
        SPARE.with(|spare| {
            let strings = &mut spare.strings.borrow_mut()[class];
            if strings.len() < spare.most.get() {
                strings.push(data.clone());
            }
        });
    }
}

// A string that waits keeps its `positions`, so it must be too short to have any.
const _: () = assert!(SIZES[SIZES.len() - 1] < super::positions::BLOCK);

/// Lets strings wait on this thread until it is dropped, and then frees them.
pub struct Reuse {
    outer_most: usize,
}

impl Reuse {
    pub fn begin() -> Reuse {
        Reuse {
            outer_most: SPARE.with(|spare| spare.most.replace(MAX_SPARE)),
        }
    }
}

impl Drop for Reuse {
    fn drop(&mut self) {
        SPARE.with(|spare| {
            spare.most.set(self.outer_most);
            spare.strings.take();
        });
    }
}
