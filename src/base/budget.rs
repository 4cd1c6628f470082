//! [`Budget`]: one run's meter against its [`Limits`], shared by the VM, the tools and their threads.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{Audience, Limits, Remedy, format_size};

/// Why a run was stopped. A program cannot catch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// `max_steps`, with its value.
    Steps(u64),
    /// `max_memory`, with its value.
    Memory(u64),
    /// The memory that the process may map, which is less than `max_memory` needs.
    AddressSpace,
    /// `max_output`, with its value.
    Output(u64),
    /// `max_tool_calls`, with its value.
    ToolCalls(u64),
    /// `timeout`, with its value.
    Timeout(Duration),
    /// A command's `max_memory`, with its value.
    CommandMemory(u64),
    /// A command's `max_cpu`, with its value in milliseconds.
    CommandCpu(u64),
    /// The host or the user asked.
    Cancelled,
}

impl Stop {
    /// What happened, and this audience's way out.
    pub(crate) fn worded(self, audience: Audience) -> String {
        let (name, value, advice) = match self {
            Self::Steps(n) => ("max_steps", n.to_string(), "do less work"),
            Self::Memory(n) => ("max_memory", format_size(n), "hold less at once"),
            Self::Output(n) => ("max_output", format_size(n), "print less"),
            Self::ToolCalls(n) => ("max_tool_calls", n.to_string(), "use the batch tools"),
            Self::Timeout(t) => ("timeout", format!("{} s", t.as_secs_f64()), "do less work"),
            Self::CommandMemory(n) => return of_command("max_memory", &format_size(n)),
            Self::CommandCpu(n) => return of_command("max_cpu", &format!("{} s", n as f64 / 1e3)),
            Self::Cancelled => return "the run was cancelled".to_owned(),
            Self::AddressSpace => return "the run needs more memory than this process may map; hold less at once, or raise `ulimit -v` and `ulimit -d`".to_owned(),
        };
        let remedy = audience.word(&Remedy::HigherLimit(name));
        format!("the run reached its limit {name} ({value}); {advice}, or {remedy}")
    }
}

/// No flag raises a command's limit, so each audience has the same way out.
fn of_command(key: &str, value: &str) -> String {
    format!(
        "the command reached its limit {key} ({value}); give it less to do, or raise `{key}` in the kit, in the tool's own table or else in [sandbox]"
    )
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Audience::default()))
    }
}

/// A handle that stops a run from another thread. A cancelled run writes nothing.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub(crate) Arc<AtomicBool>);

impl Cancel {
    /// Stops the runs that were given this handle or a clone of it.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`Cancel::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// What a run has used so far.
///
/// Every charge is an atomic operation, and a step charge also reads the clock. So hot loops count
/// locally, and charge in batches of a few thousand.
#[derive(Debug)]
pub struct Budget {
    limits: Limits,
    /// Whether `max_memory` was lowered to fit the address space.
    is_cramped: bool,
    deadline: Option<Instant>,
    cancel: Cancel,
    steps: AtomicU64,
    output: AtomicU64,
    tool_calls: AtomicU64,
    held: AtomicU64,
    heap: AtomicU64,
    peak: AtomicU64,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(Limits::default(), Cancel::default())
    }
}

/// Adds to a counter without wrapping, and returns the total.
fn add(counter: &AtomicU64, amount: u64) -> u64 {
    let before = counter.fetch_update(Relaxed, Relaxed, |n| Some(n.saturating_add(amount)));
    before.unwrap_or_else(|n| n).saturating_add(amount)
}

fn within(total: u64, limit: u64, stop: fn(u64) -> Stop) -> Result<(), Stop> {
    if total > limit {
        Err(stop(limit))
    } else {
        Ok(())
    }
}

impl Budget {
    /// Starts the clock.
    pub fn new(limits: Limits, cancel: Cancel) -> Self {
        Self {
            limits,
            is_cramped: false,
            deadline: Instant::now().checked_add(limits.timeout),
            cancel,
            steps: AtomicU64::new(0),
            output: AtomicU64::new(0),
            tool_calls: AtomicU64::new(0),
            held: AtomicU64::new(0),
            heap: AtomicU64::new(0),
            peak: AtomicU64::new(0),
        }
    }

    /// For work outside a run, whose input is in memory already.
    pub fn unlimited() -> Self {
        let limits = Limits {
            max_memory: u64::MAX,
            timeout: Duration::MAX,
            ..Limits::default()
        };
        Self::new(limits, Cancel::default())
    }

    /// Lowers `max_memory` to the room that the process has, if that is bounded.
    pub fn fitted_to(mut self, room: Option<u64>) -> Self {
        if let Some(room) = room.filter(|room| *room < self.limits.max_memory) {
            (self.limits.max_memory, self.is_cramped) = (room, true);
        }
        self
    }

    /// Why no more memory can be had.
    pub fn out_of_memory(&self) -> Stop {
        match self.is_cramped {
            true => Stop::AddressSpace,
            false => Stop::Memory(self.limits.max_memory),
        }
    }

    /// The limits.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// When the run is out of time, if ever.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Whether the run was cancelled. A commit asks this, and not the clock.
    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Fails once the run is cancelled or out of time.
    pub fn check(&self) -> Result<(), Stop> {
        if self.is_cancelled() {
            return Err(Stop::Cancelled);
        }
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Stop::Timeout(self.limits.timeout)),
            _ => Ok(()),
        }
    }

    /// Charges steps, then does a [`Budget::check`].
    pub fn charge_steps(&self, steps: u64) -> Result<(), Stop> {
        within(add(&self.steps, steps), self.limits.max_steps, Stop::Steps)?;
        self.check()
    }

    /// The steps charged so far.
    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    /// The steps that can still be charged.
    pub fn steps_left(&self) -> u64 {
        self.limits.max_steps.saturating_sub(self.steps())
    }

    /// Charges bytes of output.
    pub fn charge_output(&self, bytes: usize) -> Result<(), Stop> {
        within(
            add(&self.output, bytes as u64),
            self.limits.max_output,
            Stop::Output,
        )
    }

    /// Charges one tool call, then does a [`Budget::check`].
    pub fn charge_tool_call(&self) -> Result<(), Stop> {
        within(
            add(&self.tool_calls, 1),
            self.limits.max_tool_calls,
            Stop::ToolCalls,
        )?;
        self.check()
    }

    /// Fails unless this many more bytes would fit. Nothing is charged.
    pub fn fits(&self, bytes: u64) -> Result<(), Stop> {
        let total = self
            .held()
            .saturating_add(self.heap.load(Relaxed))
            .saturating_add(bytes);
        if total > self.limits.max_memory {
            return Err(self.out_of_memory());
        }
        self.peak.fetch_max(total, Relaxed);
        Ok(())
    }

    /// Charges bytes held outside the VM, such as pending writes. A refusal charges nothing.
    pub fn hold(&self, bytes: u64) -> Result<(), Stop> {
        add(&self.held, bytes);
        self.fits(0).inspect_err(|_| self.release(bytes))
    }

    /// Refunds a [`Budget::hold`].
    pub fn release(&self, bytes: u64) {
        let _ = self
            .held
            .fetch_update(Relaxed, Relaxed, |n| Some(n.saturating_sub(bytes)));
    }

    /// The bytes held outside the VM. The VM may use the rest of `max_memory`.
    pub fn held(&self) -> u64 {
        self.held.load(Relaxed)
    }

    /// The VM counts its own heap, and reports it here before a tool call and at the end.
    pub fn report_heap(&self, now: u64, peak: u64) {
        self.heap.store(now, Relaxed);
        self.peak
            .fetch_max(peak.max(now.saturating_add(self.held())), Relaxed);
    }

    /// The most memory that was in use at once.
    pub fn peak_memory(&self) -> u64 {
        self.peak.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heap_and_held_bytes_share_one_limit() {
        let budget = Budget::new(
            Limits {
                max_memory: 100,
                ..Limits::default()
            },
            Cancel::default(),
        );
        budget.report_heap(40, 40);
        assert_eq!(budget.hold(60), Ok(()));
        assert_eq!(budget.hold(1), Err(Stop::Memory(100)));
        budget.release(10);
        assert_eq!(
            (budget.fits(10), budget.held(), budget.peak_memory()),
            (Ok(()), 50, 100)
        );
    }

    #[test]
    fn a_huge_charge_does_not_wrap() {
        let budget = Budget::default();
        assert!(budget.charge_steps(u64::MAX).is_err());
        assert!(budget.charge_steps(2).is_err());
    }
}
