//! [`CommandUse`]: what one command tool used in a run. It holds names and counts, for the run log.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::Stop;
use crate::kit::Ceilings;
use crate::sandbox::process::Finished;

/// How many of the dropped writes are named.
const NAMED_WRITES: usize = 8;
/// A longer path is only counted.
const LONGEST_NAME: usize = 200;

/// The calls of one command tool. Times and memory are the most that one call used.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct CommandUse {
    pub tool: String,
    pub calls: u64,
    /// The calls that did not pass.
    pub failures: u64,
    /// Those among them that ran out of time.
    pub timeouts: u64,
    /// What `timeout` bounds.
    pub wall_ms: u64,
    /// What `max_cpu` bounds, unless the system hid the processes.
    pub cpu_ms: Option<u64>,
    /// What `max_memory` bounds, likewise.
    pub peak_memory: Option<u64>,
    /// The keys of the limits that a call passed, whether or not they are enforced.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub exceeded: BTreeSet<String>,
    /// How many files in the root the calls wrote or deleted in vain.
    pub dropped_writes: u64,
    /// The first few of them.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub dropped_paths: BTreeSet<String>,
}

impl CommandUse {
    /// A tool's entry among those of a run, which is added if it is new.
    pub(super) fn among<'a>(uses: &'a mut Vec<Self>, tool: &str) -> &'a mut Self {
        let at = uses.iter().position(|it| it.tool == tool);
        let at = at.unwrap_or_else(|| {
            uses.push(Self {
                tool: tool.to_owned(),
                ..Self::default()
            });
            uses.len() - 1
        });
        &mut uses[at]
    }

    pub(super) fn add_call(&mut self, finished: &Finished, ceilings: Ceilings) {
        self.calls += 1;
        self.failures += u64::from(!finished.passed());
        self.timeouts += u64::from(finished.timed_out);
        self.wall_ms = self.wall_ms.max(finished.wall.as_millis() as u64);
        let Some(consumed) = finished.consumed else {
            return;
        };
        self.cpu_ms = self.cpu_ms.max(Some(consumed.cpu.as_millis() as u64));
        self.peak_memory = self.peak_memory.max(Some(consumed.peak_memory));
        let key = |stop| match stop {
            Stop::CommandMemory(_) => "max_memory".to_owned(),
            _ => "max_cpu".to_owned(),
        };
        self.exceeded.extend(consumed.above(ceilings).map(key));
    }

    pub(super) fn add_dropped(&mut self, paths: BTreeSet<String>) {
        self.dropped_writes += paths.len() as u64;
        let room = NAMED_WRITES.saturating_sub(self.dropped_paths.len());
        let short = paths.into_iter().filter(|path| path.len() <= LONGEST_NAME);
        self.dropped_paths.extend(short.take(room));
    }
}
