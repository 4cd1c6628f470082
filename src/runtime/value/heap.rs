//! Frees what reference counting alone would not: very deep data, and cycles.
//!
//! Depth: a container hands its contents to [`release`], which past a small depth queues them
//! instead of recursing.
//!
//! Cycles: a new value can only refer to older ones, so every cycle holds a value that was changed
//! after it was made. Each mutable container calls [`track`] at its first change, and [`Scope`]
//! empties the survivors when the run ends.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::text_data::Reuse;

const MAX_DROP_DEPTH: u32 = 48;
const FIRST_SWEEP: usize = 256;

/// A mutable container, which can let go of all that it holds.
pub(super) trait Clear {
    fn clear(&self);
}

#[derive(Default)]
struct Tracked {
    containers: Vec<Weak<dyn Clear>>,
    next_sweep: usize,
}

thread_local! {
    static DROP_DEPTH: Cell<u32> = const { Cell::new(0) };
    static HAS_QUEUED: Cell<bool> = const { Cell::new(false) };
    static QUEUED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
    static TRACKED: RefCell<Tracked> = const { RefCell::new(Tracked { containers: Vec::new(), next_sweep: 0 }) };
}

/// Drops the contents of a container without using more than a bounded amount of stack.
#[inline]
pub fn release<T: 'static>(contents: T) {
    let depth = DROP_DEPTH.get();
    if depth >= MAX_DROP_DEPTH {
        return queue(Box::new(contents));
    }
    DROP_DEPTH.set(depth + 1);
    drop(contents);
    if depth == 0 && HAS_QUEUED.get() {
        drop_queued();
    }
    DROP_DEPTH.set(depth);
}

#[cold]
fn queue(contents: Box<dyn Any>) {
    HAS_QUEUED.set(true);
    QUEUED.with_borrow_mut(|queued| queued.push(contents));
}

#[cold]
fn drop_queued() {
    while let Some(contents) = QUEUED.with_borrow_mut(Vec::pop) {
        drop(contents);
    }
    HAS_QUEUED.set(false);
}

/// Remembers a container that may become part of a cycle.
#[inline(never)]
pub(super) fn track<T: Clear + 'static>(container: &Rc<T>) {
    let weak: Weak<T> = Rc::downgrade(container);
    TRACKED.with_borrow_mut(|tracked| {
        // Most containers die young, and their memory is only freed once they are forgotten here.
        tracked
            .containers
            .pop_if(|latest| latest.strong_count() == 0);
        if tracked.containers.len() >= tracked.next_sweep {
            tracked
                .containers
                .retain(|container| container.strong_count() > 0);
            tracked.next_sweep = FIRST_SWEEP.max(tracked.containers.len() * 2);
        }
        tracked.containers.push(weak);
    });
}

/// Calls [`track`] unless `tracked` says that it was done.
#[inline(always)]
pub(super) fn track_once<T: Clear + 'static>(container: &Rc<T>, tracked: &Cell<bool>) {
    if !tracked.get() {
        tracked.set(true);
        track(container);
    }
}

/// The containers of one run. Dropping it breaks their cycles, and returns to the scope of the run
/// outside.
pub struct Scope {
    outer: Tracked,
    _reuse: Reuse,
}

impl Scope {
    pub fn enter() -> Scope {
        Scope {
            outer: TRACKED.take(),
            _reuse: Reuse::begin(),
        }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        for container in TRACKED.take().containers.iter().filter_map(Weak::upgrade) {
            container.clear();
        }
        TRACKED.set(std::mem::take(&mut self.outer));
    }
}
