//! The line for an applied plan, which no program makes. It says what became of an earlier run.

use std::path::Path;

use super::{Paths, Run, append, current, fold};
use crate::base::glob;
use crate::engine::{Applied, Kit, Plan};

/// The `action` of such a line.
const APPLY: &str = "apply";

impl Run {
    /// Whether the line stands for an applied plan.
    pub fn is_apply(&self) -> bool {
        self.action.as_deref() == Some(APPLY)
    }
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
    let changed = applied.changes.iter().map(|it| glob::escape(&it.path));
    let line = Run {
        action: Some(APPLY.to_owned()),
        plan: Some(id),
        status: "ok".to_owned(),
        direct: true,
        level: Some(3),
        paths: Paths {
            reads: fold(plan.paths_read().map(glob::escape)),
            writes: fold(changed),
        },
        changes: applied.changes.len() as u64,
        committed: !applied.changes.is_empty(),
        ..Run::under(kit, conversation)
    };
    // As for a run, a log that cannot be written changes nothing.
    let _ = append(&line, &log);
}
