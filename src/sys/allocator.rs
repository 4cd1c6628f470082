//! [`Allocator`]: the system's, with a quicker way for the small blocks of a long run.
//!
//! A program makes and drops millions of lists, tuples and frames, and `malloc` and `free` take some
//! 120 instructions for each. Here a block of 40 bytes is cut from one region as 48. When it is freed
//! it joins the list of free blocks of 48, from which the next of 33 to 48 bytes is taken.
//!
//! A short run never gets the region, so it starts no slower. The region is never given back, and
//! its blocks keep their size, so it is small; once it is used up, new blocks are the system's.
//!
//! # Safety
//!
//! Every block of the region is at each moment in one of three states: not yet cut, lent to one
//! caller, or on one list of one thread. Only `cut` and `alloc` lend a block, and each first takes it
//! from where it was. Only `dealloc` puts one on a list, and its caller has given it up. A list holds
//! only blocks of its own size, since `dealloc` is given the layout that `alloc` was. Blocks start at
//! multiples of `GRAIN` and are at least that long, so a free one has room for its link. No block of
//! the system's lies in the region, and none is put on a list.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The alignment of each block, and the step between their sizes.
const GRAIN: usize = 16;
const LARGEST: usize = 512;
const REGION: Layout = match Layout::from_size_align(32 << 20, GRAIN) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};
/// How many small blocks a thread takes from the system before it asks for the region.
const PATIENCE: u32 = 20_000;

/// The region's address. Until there is one, it is the top of the address space, where no block lies.
///
/// It is set before any block is cut, so whatever hands a block to another thread shows it this too.
static START: AtomicUsize = AtomicUsize::new(REGION.size().wrapping_neg());
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// One thread's blocks. Only the thread that took the region cuts it, but any may reuse what it frees.
struct Blocks {
    /// For each size, the first free block, which starts with the address of the next.
    free: [Cell<*mut u8>; LARGEST / GRAIN],
    /// What is not yet cut.
    next: Cell<*mut u8>,
    left: Cell<usize>,
    patience: Cell<u32>,
}

thread_local! {
    // It has no `Drop`, so it is there for as long as the thread can allocate.
    static BLOCKS: Blocks = const {
        Blocks {
            free: [const { Cell::new(null_mut()) }; LARGEST / GRAIN],
            next: Cell::new(null_mut()),
            left: Cell::new(0),
            patience: Cell::new(PATIENCE),
        }
    };
}

/// The binary's global allocator.
pub struct Allocator;

impl Blocks {
    /// The list for a size from 1 to `LARGEST`.
    #[inline(always)]
    fn list(&self, size: usize) -> &Cell<*mut u8> {
        &self.free[size.wrapping_sub(1) / GRAIN % self.free.len()]
    }

    /// A new block of the region, if this thread has any left.
    fn cut(&self, size: usize) -> Option<*mut u8> {
        let size = size.next_multiple_of(GRAIN);
        self.left.set(self.left.get().checked_sub(size)?);
        Some(self.next.replace(self.next.get().wrapping_add(size)))
    }

    /// Under `ulimit -v` the region could take the room that a run has been promised.
    #[cold]
    fn take_region(&self) {
        if super::has_bounded_address_space() || IS_TAKEN.swap(true, Relaxed) {
            return;
        }
        // SAFETY: the layout is not empty.
        let region = unsafe { System.alloc(REGION) };
        if !region.is_null() {
            START.store(region.addr(), Relaxed);
            self.next.set(region);
            self.left.set(REGION.size());
        }
    }
}

#[inline(always)]
fn is_in_region(block: *mut u8) -> bool {
    block.addr().wrapping_sub(START.load(Relaxed)) < REGION.size()
}

/// A small block, when none of its size is free.
#[inline(never)]
fn new_block(size: usize) -> Option<*mut u8> {
    let cut = BLOCKS.try_with(|blocks| {
        if blocks
            .patience
            .replace(blocks.patience.get().saturating_sub(1))
            == 1
        {
            blocks.take_region();
        }
        blocks.cut(size)
    });
    cut.ok()?
}

// SAFETY: see the top of the file. What is not in the region goes to the system as it came.
unsafe impl GlobalAlloc for Allocator {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() <= LARGEST && layout.align() <= GRAIN {
            let reused = BLOCKS.try_with(|blocks| {
                let list = blocks.list(layout.size());
                // SAFETY: a block on a list starts with the link that `dealloc` wrote.
                let next = unsafe { list.get().cast::<*mut u8>().as_ref() }?;
                Some(list.replace(*next))
            });
            if let Some(block) = reused.ok().flatten().or_else(|| new_block(layout.size())) {
                return block;
            }
        }
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !is_in_region(block) {
            // SAFETY: it came from the system, with this layout.
            return unsafe { System.dealloc(block, layout) };
        }
        if let Ok(next) = BLOCKS.try_with(|blocks| blocks.list(layout.size()).replace(block)) {
            // SAFETY: the block is ours again, and is aligned and long enough for a link.
            unsafe { block.cast::<*mut u8>().write(next) }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !is_in_region(block) {
            // SAFETY: it came from the system, with this layout.
            return unsafe { System.realloc(block, layout, size) };
        }
        // SAFETY: the caller promises that the new size makes a layout that is not empty. Both blocks
        // are lent at once, so they do not overlap, and each is as long as what is copied.
        unsafe {
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !new.is_null() {
                new.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            new
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A block whose every byte is `mark`.
    struct Marked {
        block: *mut u8,
        layout: Layout,
        mark: u8,
    }

    // SAFETY: it is the block's one owner.
    unsafe impl Send for Marked {}

    impl Marked {
        fn new(layout: Layout, mark: u8) -> Marked {
            // SAFETY: no layout here is empty.
            let block = unsafe { Allocator.alloc(layout) };
            assert!(!block.is_null() && block.addr().is_multiple_of(layout.align()));
            // SAFETY: the block is this long.
            unsafe { block.write_bytes(mark, layout.size()) };
            Marked {
                block,
                layout,
                mark,
            }
        }

        fn halve(&mut self) {
            let size = self.layout.size().div_ceil(2);
            // SAFETY: the block has this layout, and the size is not zero.
            self.block = unsafe { Allocator.realloc(self.block, self.layout, size) };
            self.layout = Layout::from_size_align(size, self.layout.align()).unwrap();
        }
    }

    impl Drop for Marked {
        fn drop(&mut self) {
            // SAFETY: the block is this long, and `new` has filled it.
            let bytes = unsafe { std::slice::from_raw_parts(self.block, self.layout.size()) };
            assert!(bytes.iter().all(|&byte| byte == self.mark));
            // SAFETY: the block has this layout, and is not used again.
            unsafe { Allocator.dealloc(self.block, self.layout) }
        }
    }

    /// Adds two blocks for each that it frees.
    fn churn(live: &mut Vec<Marked>, turns: usize) {
        for turn in 0..turns {
            let layout = Layout::from_size_align(1 + turn * 7919 % 600, 1 << (turn % 7)).unwrap();
            live.push(Marked::new(layout, turn as u8));
            let other = turn * 104_729 % live.len();
            match turn % 4 {
                0 | 2 => drop(live.swap_remove(other)),
                1 => live[other].halve(),
                _ => {}
            }
        }
    }

    #[test]
    fn blocks_keep_their_bytes_past_the_end_of_the_region_and_on_another_thread() {
        let mut live = Vec::new();
        churn(&mut live, 800_000);
        if !super::super::has_bounded_address_space() {
            assert!(live.iter().any(|it| is_in_region(it.block)));
            assert!(BLOCKS.with(|blocks| blocks.left.get()) < LARGEST);
        }
        let other = std::thread::spawn(move || churn(&mut live, 100_000));
        churn(&mut Vec::new(), 100_000);
        other.join().unwrap();
    }
}
