//! The run's steps, memory and depth, counted per thread so that any constructor or `Drop` can
//! reach them.
//!
//! Steps are spent from a batch. When it is empty the `Budget` is charged, and the clock and the
//! memory in use are checked. Allocating also spends steps, so memory cannot grow far between two
//! checks.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::error::{Error, Result};
use super::exc;
use crate::base::{Budget, Stop};

const BATCH: u64 = 8192;
const BYTES_PER_STEP: usize = 64;
/// How deep natives may nest, as when printing or comparing nested data.
const MAX_NESTING: u32 = 10_000;
/// What one native, with a frame of the interpreter below it, may use before it nests again.
const STACK_MARGIN: usize = 1 << 20;

struct Meter {
    /// The steps left of the batch. Below zero, they are owed.
    fuel: Cell<i64>,
    batch: Cell<i64>,
    /// Bytes in use on this thread, by this run and those around it.
    used: Cell<usize>,
    /// What `used` was when the run started.
    floor: Cell<usize>,
    /// What `used` may reach.
    ceiling: Cell<usize>,
    peak: Cell<usize>,
    nesting: Cell<u32>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            fuel: Cell::new(0),
            batch: Cell::new(0),
            used: Cell::new(0),
            floor: Cell::new(0),
            ceiling: Cell::new(usize::MAX),
            peak: Cell::new(0),
            nesting: Cell::new(0),
        }
    };
    static BUDGET: RefCell<Option<Arc<Budget>>> = const { RefCell::new(None) };
}

/// Charges steps: about one for each item that a native visits.
#[inline(always)]
pub fn charge(steps: usize) -> Result<()> {
    let fuel = METER.with(|meter| meter.spend(steps));
    if fuel < 0 { settle() } else { Ok(()) }
}

/// Charges for scanning bytes. Making a value charges for its bytes already.
#[inline]
pub fn charge_bytes(bytes: usize) -> Result<()> {
    charge(bytes / BYTES_PER_STEP)
}

/// [`charge_bytes`] for code that cannot fail. The next charge reports a limit.
#[inline]
pub fn charge_later(bytes: usize) {
    if bytes >= BYTES_PER_STEP {
        METER.with(|meter| meter.spend(bytes / BYTES_PER_STEP));
    }
}

/// Fails unless this many more bytes would fit. It charges nothing: the value that is then made
/// does.
#[inline]
pub fn reserve(bytes: usize) -> Result<()> {
    let fits = METER.with(|meter| meter.used.get().saturating_add(bytes) <= meter.ceiling.get());
    if fits { Ok(()) } else { Err(out_of_memory()) }
}

/// [`reserve`] for this many values.
#[inline]
pub fn reserve_values(count: usize) -> Result<()> {
    reserve(count.saturating_mul(16))
}

/// Counts bytes that have been taken.
#[inline]
pub fn allocate(bytes: usize) {
    METER.with(|meter| {
        meter.used.set(meter.used.get().wrapping_add(bytes));
        meter.spend(bytes / BYTES_PER_STEP);
    });
}

/// Undoes [`allocate`].
#[inline]
pub fn refund(bytes: usize) {
    METER.with(|meter| meter.used.set(meter.used.get().wrapping_sub(bytes)));
}

/// Lends the run's budget to code that charges it directly, as the regex matcher does.
pub fn with_budget<T>(work: impl FnOnce(&Budget) -> T) -> T {
    BUDGET.with_borrow(|budget| match budget {
        Some(budget) => work(budget),
        None => work(&Budget::default()),
    })
}

#[cold]
pub fn out_of_memory() -> Error {
    with_budget(Budget::out_of_memory).into()
}

/// The bytes that would still fit.
pub fn room() -> usize {
    METER.with(|meter| meter.ceiling.get().saturating_sub(meter.used.get()))
}

/// Brings the budget and the meter up to date with each other, and starts a batch.
#[cold]
#[inline(never)]
pub fn settle() -> Result<()> {
    BUDGET.with_borrow(|budget| METER.with(|meter| meter.settle(budget.as_deref())))?;
    reserve(0)
}

impl Meter {
    #[inline(always)]
    fn spend(&self, steps: usize) -> i64 {
        // The cap keeps sums of absurd charges from wrapping. It is still years of work.
        let fuel = self.fuel.get().wrapping_sub(steps.min(1 << 58) as i64);
        self.fuel.set(fuel);
        fuel
    }

    fn settle(&self, budget: Option<&Budget>) -> Result<(), Stop> {
        let spent = self.batch.replace(0).abs_diff(self.fuel.replace(0));
        let Some(budget) = budget else {
            self.ceiling.set(usize::MAX);
            return Ok(());
        };
        let heap = self.used.get().saturating_sub(self.floor.get());
        self.peak.set(self.peak.get().max(heap));
        budget.report_heap(heap as u64, self.peak.get() as u64);
        // No allocation may be larger than `isize::MAX`, whatever the limit says.
        let room = budget
            .limits()
            .max_memory
            .saturating_sub(budget.held())
            .min(isize::MAX as u64 / 4);
        self.ceiling.set(self.floor.get() + room as usize);
        budget.charge_steps(spent)?;
        self.batch.set(budget.steps_left().min(BATCH) as i64);
        self.fuel.set(self.batch.get());
        Ok(())
    }
}

/// Bytes that count as in use until this is dropped. A native object with a large buffer keeps one
/// beside it.
#[derive(Default)]
pub struct Held(usize);

impl Held {
    #[inline]
    pub fn new(bytes: usize) -> Held {
        allocate(bytes);
        Held(bytes)
    }

    pub fn bytes(&self) -> usize {
        self.0
    }

    /// Holds `bytes` more, if they fit.
    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        reserve(bytes)?;
        allocate(bytes);
        self.0 += bytes;
        Ok(())
    }

    /// Holds `bytes` in all, if they fit.
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        if let Some(more) = bytes.checked_sub(self.0) {
            return self.grow(more);
        }
        refund(self.0 - bytes);
        self.0 = bytes;
        Ok(())
    }
}

impl Clone for Held {
    fn clone(&self) -> Held {
        Held::new(self.0)
    }
}

impl Drop for Held {
    #[inline]
    fn drop(&mut self) {
        refund(self.0);
    }
}

/// One level of recursion in Rust. See [`nest`].
pub struct Nested(());

/// Guards a recursive native: `let _nested = meter::nest(" while encoding a JSON object")?;`.
#[inline]
pub fn nest(doing: &str) -> Result<Nested> {
    let depth = METER.with(|meter| meter.nesting.replace(meter.nesting.get() + 1));
    let nested = Nested(());
    if depth >= MAX_NESTING || depth > 8 && stack_is_low() {
        return Err(too_deep(doing));
    }
    Ok(nested)
}

/// Whether another level of recursion might not fit on the stack.
pub fn stack_is_low() -> bool {
    stacker::remaining_stack().is_some_and(|left| left < STACK_MARGIN)
}

/// CPython's `RecursionError`.
#[cold]
pub fn too_deep(doing: &str) -> Error {
    Error::new(
        &exc::RECURSION_ERROR,
        format!("maximum recursion depth exceeded{doing}"),
    )
}

impl Drop for Nested {
    #[inline]
    fn drop(&mut self) {
        METER.with(|meter| meter.nesting.set(meter.nesting.get() - 1));
    }
}

/// Ties this thread's meter to a budget. Dropping it returns to the run outside, if there is one.
pub struct Scope {
    outer: Option<Arc<Budget>>,
    floor: usize,
    peak: usize,
}

impl Scope {
    pub fn enter(budget: Arc<Budget>) -> Scope {
        // A limit that the run outside has reached is met again at its next charge.
        let _ = settle();
        let outer = BUDGET.replace(Some(budget.clone()));
        METER.with(|meter| {
            let scope = Scope {
                floor: meter.floor.get(),
                peak: meter.peak.get(),
                outer,
            };
            // A saved program shares its caller's budget, so the caller's memory counts against it
            // too.
            if !scope
                .outer
                .as_ref()
                .is_some_and(|outer| Arc::ptr_eq(outer, &budget))
            {
                meter.floor.set(meter.used.get());
                meter.peak.set(0);
            }
            meter.batch.set(0);
            meter.fuel.set(0);
            scope
        })
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        // The run is over, so this only reports its last figures.
        let _ = settle();
        BUDGET.set(self.outer.take());
        METER.with(|meter| {
            meter.floor.set(self.floor);
            meter.peak.set(self.peak);
            meter.ceiling.set(usize::MAX);
            meter.batch.set(0);
            meter.fuel.set(0);
        });
    }
}

/// The bytes in use on this thread.
#[cfg(test)]
pub fn in_use() -> usize {
    METER.with(|meter| meter.used.get())
}
