//! [`Landing`]: a commit that no program makes. Its line says what became of an earlier run.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Paths, Run, current, fold};
use crate::base::glob;
use crate::engine::{Applied, Kit, Plan};

/// What a line of the log stands for, if not for a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Landing {
    /// A plan was applied.
    Apply,
    /// Commits were taken back.
    Undo,
    /// They were brought back.
    Redo,
}

/// The name of a stored plan. It is a hash, so that it cannot mean other changes later.
pub fn plan_id(root: &Path, stored: &[u8]) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(root.as_os_str().as_encoded_bytes());
    hasher.update(stored).finalize().to_hex()[..12].to_owned()
}

/// Adds an apply that succeeded to the log. `id` is the plan's [`plan_id`].
pub fn log_apply(
    kit: &Kit,
    conversation: Option<&str>,
    id: String,
    plan: &Plan,
    applied: &Applied,
) {
    let Some(log) = current() else { return };
    let mut line = Run::of_landing(kit, conversation, Landing::Apply, applied);
    line.paths.reads = fold(plan.paths_read().map(glob::escape));
    line.plan = Some(id);
    // As for a run, a log that cannot be written changes nothing.
    let _ = line.append_to(&log);
}

/// Adds an undo or a redo that succeeded to the log.
pub fn log_reversal(kit: &Kit, conversation: Option<&str>, action: Landing, applied: &Applied) {
    if let Some(log) = current() {
        let _ = Run::of_landing(kit, conversation, action, applied).append_to(&log);
    }
}

impl Run {
    fn of_landing(
        kit: &Kit,
        conversation: Option<&str>,
        action: Landing,
        applied: &Applied,
    ) -> Run {
        let changed = applied.changes.iter().map(|it| glob::escape(&it.path));
        Run {
            action: Some(action),
            commits: applied.commits.clone(),
            status: "ok".to_owned(),
            direct: true,
            level: Some(3),
            paths: Paths {
                reads: Vec::new(),
                writes: fold(changed),
            },
            changes: applied.changes.len() as u64,
            committed: !applied.changes.is_empty(),
            ..Run::under(kit, conversation)
        }
    }
}
