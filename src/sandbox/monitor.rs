//! [`Monitor`]: measures all the processes of one command, and says when they pass a limit.
//!
//! It looks at the sandbox's `/proc` now and then. The kernel's own accounts will not do: bubblewrap
//! ends without waiting for its first process, so `wait4` gives 2 ms for a command that took 600, and
//! an rlimit bounds one process, and its address space rather than its memory.
//!
//! Say that `make` has waited for a compiler that took 3 s, and another has had 1 s so far and holds
//! 80 MiB. The CPU is then 4 s: what each living process took, and those that it waited for. The
//! memory is 80 MiB and `make`'s own. If the compiler forks, both seem to hold 80 MiB, so for these two
//! the kernel is asked for the slower count that splits each shared page, and gives 40 MiB each.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::base::Stop;
use crate::kit::Ceilings;
use crate::sys::{Member, Namespace};

/// The least time between two looks.
const PAUSE: Duration = Duration::from_millis(10);
/// Looks that are slow come more rarely, so that they take about a twentieth of one core.
const PAUSE_PER_LOOK: u32 = 20;
/// A look can also be slow because the machine is busy, and then a limit matters most.
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// A command that ends sooner may well have done so before its first look.
const SURELY_SEEN: Duration = Duration::from_secs(1);
/// A child of `vfork` makes fewer page faults than this before it starts its program.
const FEW_FAULTS: u64 = 64;

/// What a command has used, as far as the looks show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Consumed {
    pub cpu: Duration,
    pub peak_memory: u64,
}

impl Consumed {
    /// The limits that this is above.
    pub fn above(self, ceilings: Ceilings) -> impl Iterator<Item = Stop> {
        let memory = ceilings.max_memory.filter(|most| self.peak_memory > *most);
        let cpu = ceilings.max_cpu.filter(|most| self.cpu > *most);
        let cpu = cpu.map(|most| Stop::CommandCpu(most.as_millis() as u64));
        memory.map(Stop::CommandMemory).into_iter().chain(cpu)
    }
}

/// The watch over one start of bubblewrap.
pub struct Monitor {
    ceilings: Ceilings,
    namespace: Option<Namespace>,
    next_look: Instant,
    consumed: Consumed,
    /// The CPU of each process at the last look, by number and birth.
    last_cpu: HashMap<(u64, u64), Duration>,
    /// All that looks have seen pass. It counts a process that nobody waits for, which leaves no trace.
    seen_cpu: Duration,
}

impl Monitor {
    pub fn new(ceilings: Ceilings) -> Self {
        Self {
            ceilings,
            namespace: None,
            next_look: Instant::now() + PAUSE,
            consumed: Consumed::default(),
            last_cpu: HashMap::new(),
            seen_cpu: Duration::ZERO,
        }
    }

    /// Looks, if that is due. Gives the time until the next look, or `None` if the command must end.
    pub fn watch(&mut self, bubblewrap: u32) -> Option<Duration> {
        let started = Instant::now();
        if started >= self.next_look {
            self.look(bubblewrap);
            let pause = (started.elapsed() * PAUSE_PER_LOOK).clamp(PAUSE, LONGEST_PAUSE);
            self.next_look = Instant::now() + pause;
        }
        let pause = self.next_look.saturating_duration_since(Instant::now());
        self.stop().is_none().then_some(pause)
    }

    /// The enforced limit that the command has passed.
    pub fn stop(&self) -> Option<Stop> {
        let passed = self.consumed.above(self.ceilings).next();
        passed.filter(|_| self.ceilings.enforce)
    }

    /// What a command used that ran for so long, unless the system hid its processes.
    pub fn finish(self, wall: Duration) -> Option<Consumed> {
        (self.namespace.is_some() || wall < SURELY_SEEN).then_some(self.consumed)
    }

    fn look(&mut self, bubblewrap: u32) {
        if self.namespace.is_none() {
            self.namespace = Namespace::below(bubblewrap);
        }
        let Some(namespace) = &self.namespace else {
            return;
        };
        // A parent is read before its child, so one that it reaps meanwhile is not counted twice.
        let members = namespace.members();
        let peak = &mut self.consumed.peak_memory;
        *peak = peak_memory(namespace, &members, *peak);

        let now = HashMap::from_iter(members.iter().map(|it| ((it.id, it.birth), it.cpu)));
        let before = std::mem::replace(&mut self.last_cpu, now);
        for (process, cpu) in &self.last_cpu {
            self.seen_cpu += cpu.saturating_sub(before.get(process).copied().unwrap_or_default());
        }
        let accounted = members.iter().map(|it| it.cpu + it.reaped_cpu).sum();
        self.consumed.cpu = self.consumed.cpu.max(accounted).max(self.seen_cpu);
    }
}

/// What the processes hold together, if that is more than `peak`.
fn peak_memory(namespace: &Namespace, members: &[Member], peak: u64) -> u64 {
    // Until it starts its program, a child of `vfork` shows its parent's memory as its own.
    let is_borrower = |child: &Member| {
        let is_lender =
            |it: &Member| it.id == child.parent && it.address_space == child.address_space;
        child.is_fork && child.page_faults < FEW_FAULTS && members.iter().any(is_lender)
    };
    // The first is bubblewrap's own.
    let owners = members.iter().filter(|it| it.id != 1 && !is_borrower(it));
    let owners = Vec::from_iter(owners.map(|it| (it, namespace.held(it.id))));
    if owners.iter().map(|(_, held)| held.bytes).sum::<u64>() <= peak {
        return peak;
    }
    let has_fork = |id| owners.iter().any(|(it, _)| it.is_fork && it.parent == id);
    let own = owners.iter().map(|(it, held)| {
        if !(it.is_fork || held.is_shared || has_fork(it.id)) {
            return held.bytes;
        }
        // It may have ended since, and left its share to the others.
        (namespace.share(it.id)).unwrap_or_else(|| namespace.held(it.id).bytes)
    });
    peak.max(own.sum())
}
