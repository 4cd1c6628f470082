//! [`Standing`]: what became of a successful run, as the later lines of the log tell.

use std::collections::HashMap;

use crate::run_log::Run;

/// Whether a kit should go on allowing a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Counts,
    /// It could write, but was a dry run, and nobody applied its plan.
    Previewed,
}

impl Standing {
    /// The successful runs among `lines`, which are in the order of time. A dry run stands for the
    /// apply of its plan, since only it has the tools and the reads. An apply without one stands for itself.
    pub(super) fn of_each(lines: &[Run]) -> Vec<(&Run, Standing)> {
        let mut runs: Vec<(&Run, Standing)> = Vec::new();
        let mut plans = HashMap::<&str, usize>::new();
        for line in lines.iter().filter(|line| line.status == "ok") {
            let plan = line.plan.as_deref();
            match plan.and_then(|plan| plans.get(plan)) {
                Some(&at) if line.is_apply() => runs[at].1 = Standing::Counts,
                _ => {
                    plans.extend(plan.map(|plan| (plan, runs.len())));
                    runs.push((line, Standing::at_first(line)));
                }
            }
        }
        runs
    }

    fn at_first(run: &Run) -> Standing {
        // Older logs do not mark a dry run.
        let was_dry = run.dry_run || run.changes > 0 && !run.committed;
        match was_dry && run.level == Some(3) {
            true => Standing::Previewed,
            false => Standing::Counts,
        }
    }
}
