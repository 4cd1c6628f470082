//! [`Outcome`]: all that is known about a run once it has ended. `run --json` prints it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::steering::{ModeSwitch, Symptoms};
use super::{Applied, CommandUse, DeferredCall, Plan, RunError};
use crate::base::{Value, one_line};
use crate::grade::Grade;
use crate::workspace::{Change, ChangeKind, Recovery};

/// The version of the JSON form.
const SCHEMA: u32 = 1;

/// How many files are named when a rollback has left some.
const LISTED_LEFT: usize = 20;

/// How a run ended. With any status but [`Status::Ok`], none of its writes landed. Only what the
/// grade's `external` tools did stays, and the error then names them. The one exception is the error
/// `DeferredCallFailed`, which comes after the commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The program ran to its end.
    Ok,
    /// The program raised, or exited with a failure.
    Error,
    /// The command line or the kit is wrong, so no program was run.
    Usage,
    /// The program is not in the language.
    Rejected,
    /// The program is above the allowed level, or reached outside the root or the scope.
    Denied,
    /// The run reached a limit, or was cancelled.
    Limit,
    /// The files changed meanwhile, or the commit could not be made.
    Conflict,
}

impl Status {
    /// The command line's exit code.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::Error => 1,
            Self::Usage => 2,
            Self::Rejected => 3,
            Self::Denied => 4,
            Self::Limit => 5,
            Self::Conflict => 6,
        }
    }

    /// What the gate makes of a grade.
    pub(crate) fn of_grade(grade: &Grade) -> Self {
        match (grade.valid, grade.is_allowed()) {
            (false, _) => Self::Rejected,
            (true, false) => Self::Denied,
            (true, true) => Self::Ok,
        }
    }
}

/// What a run did.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome {
    /// The version of this format, which is 1.
    pub schema: u32,
    /// How the run ended.
    pub status: Status,
    /// The value of the last statement, if that is an expression.
    #[schemars(with = "serde_json::Value")]
    pub result: Value,
    /// What the program printed.
    pub stdout: String,
    /// What the program printed on its standard error.
    pub stderr: String,
    /// The grade that the run was held to.
    pub grade: Grade,
    /// The files that changed, or that would change in a dry run, sorted by path. After a failure there
    /// are none, unless a rollback had to leave some.
    pub changes: Vec<Change>,
    /// Whether anything was written.
    pub committed: bool,
    /// The number of the commit that it made, for `show` and `undo`.
    pub commit: Option<u64>,
    /// The changes, in the form that `git apply` takes.
    pub diff: String,
    /// The calls of deferred tools, in order, with what became of each.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub deferred: Vec<DeferredCall>,
    /// The harness's tool that ended the run and gave its result, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_by: Option<String>,
    /// In a session, the change of mode that this run has caused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode_switch: Option<ModeSwitch>,
    /// In a session, the coach's line for the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// The first 100,000 tool calls, or as many as fit in an eighth of `max_memory`.
    pub trace: Vec<ToolCall>,
    /// What may not have gone as the program meant.
    pub warnings: Vec<String>,
    /// Why the status is not `ok`.
    pub error: Option<RunError>,
    /// How much of its limits the run took.
    pub usage: Usage,
    #[serde(skip)]
    pub(crate) plan: Option<Plan>,
    /// The name under which a front end has stored the plan.
    #[serde(skip)]
    pub(crate) plan_id: Option<String>,
    /// What each command tool used.
    #[serde(skip)]
    pub(crate) commands: Vec<CommandUse>,
    #[serde(skip)]
    pub(crate) duration: Duration,
    #[serde(skip)]
    pub(crate) symptoms: Symptoms,
    #[serde(skip)]
    pub(crate) conversation: Option<String>,
    /// Whether the output lacks a final newline.
    #[serde(skip)]
    pub(crate) is_mid_line: bool,
    /// Present if the caller said how many files would change, and the program ran to its end.
    #[serde(skip)]
    pub(crate) check: Option<ChangeCheck>,
    /// Those of the warnings that tell of a recovery, which no flag may hide.
    #[serde(skip)]
    pub(crate) recovered: Vec<String>,
    /// Those of the warnings that come from `check_syntax`.
    #[serde(skip)]
    pub(crate) breakages: Vec<String>,
    /// Whether the program failed after it had changed something, which was dropped.
    #[serde(skip)]
    pub(crate) took_back: bool,
    /// For the run log.
    #[serde(skip)]
    pub(crate) paths: Paths,
}

/// One call of a tool.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolCall {
    /// Its place among the run's calls, from 0.
    pub step: u64,
    /// The tool's name.
    pub tool: String,
    /// The arguments that the program gave, by name. Long ones are cut.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub args: Value,
    /// Whether it returned.
    pub success: bool,
    /// How long it took.
    pub duration_ms: f64,
}

/// What a run used, in the units of its [`crate::Limits`].
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Usage {
    /// Against `max_steps`.
    pub steps: u64,
    /// Against `max_memory`.
    pub peak_memory: u64,
    /// Against `max_output`.
    pub output: u64,
    /// Against `max_tool_calls`.
    pub tool_calls: u64,
}

/// A claim of how many files would change, beside the fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChangeCheck {
    pub expected: usize,
    pub actual: usize,
}

/// Globs for what a run touched, and for the paths that the gate checked. They may repeat.
#[derive(Clone, Debug, Default)]
pub struct Paths {
    pub read: Vec<String>,
    pub written: Vec<String>,
}

impl Outcome {
    /// An outcome in which nothing has happened yet.
    pub(crate) fn new(grade: Grade) -> Self {
        Self {
            schema: SCHEMA,
            status: Status::Ok,
            result: Value::None,
            stdout: String::new(),
            stderr: String::new(),
            grade,
            changes: Vec::new(),
            committed: false,
            commit: None,
            recovered: Vec::new(),
            breakages: Vec::new(),
            diff: String::new(),
            trace: Vec::new(),
            warnings: Vec::new(),
            error: None,
            usage: Usage::default(),
            plan: None,
            plan_id: None,
            commands: Vec::new(),
            duration: Duration::ZERO,
            mode_switch: None,
            advice: None,
            symptoms: Symptoms::default(),
            conversation: None,
            is_mid_line: false,
            check: None,
            deferred: Vec::new(),
            finished_by: None,
            took_back: false,
            paths: Paths::default(),
        }
    }

    /// The outcome of a command that has no program, and so no grade.
    pub(crate) fn without_program() -> Self {
        Self::new(Grade::invalid(Vec::new()))
    }

    pub(crate) fn fail(&mut self, mut error: RunError) {
        self.status = error.status;
        if let Some(applied) = error.applied.take() {
            self.land(*applied);
        } else {
            self.changes.clone_from(&error.left);
            self.diff.clear();
            self.deferred.iter_mut().for_each(DeferredCall::skip);
        }
        (self.result, self.finished_by, self.error) = (Value::None, None, Some(error));
    }

    pub(crate) fn note_recovery(&mut self, recovery: Option<Recovery>) {
        let said = recovery.map(|recovery| recovery.said);
        self.warnings.extend(said.clone());
        self.recovered.extend(said);
    }

    pub(crate) fn note_breakages(&mut self, warnings: Vec<String>) {
        self.warnings.extend(warnings.iter().cloned());
        self.breakages = warnings;
    }

    /// Takes in what a commit, an undo or a redo did.
    pub(crate) fn land(&mut self, applied: Applied) {
        self.committed = !applied.changes.is_empty();
        (self.commit, self.changes) = (applied.commit, applied.changes);
        self.diff += &applied.diff;
        self.deferred = applied.deferred;
        self.warnings.extend(applied.warnings);
        (self.recovered).extend(applied.recovery.map(|recovery| recovery.said));
    }

    /// What a failure has left of the files, to be said after its error.
    pub(crate) fn aftermath(&self) -> String {
        let follows_recovery = self
            .error
            .as_ref()
            .is_some_and(|error| error.follows_recovery);
        if self.committed {
            summary(&self.changes, "changed", LISTED_LEFT)
        } else if !self.changes.is_empty() {
            summary(&self.changes, "may still hold the change", LISTED_LEFT)
        } else if follows_recovery || !self.recovered.is_empty() {
            "nothing was written, apart from the recovery".to_owned()
        } else {
            "no files were changed".to_owned()
        }
    }

    /// After a dry run that succeeded: its changes, to store or to apply once they are approved.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }
}

/// A count of changed files, then the first few of them: `verb` is like "changed" or "would change".
pub fn summary(changes: &[Change], verb: &str, most: usize) -> String {
    let mut lines = vec![match changes.len() {
        0 => format!("no files {verb}"),
        1 => format!("1 file {verb}"),
        count => format!("{count} files {verb}"),
    }];
    lines.extend(changes.iter().take(most).map(|change| {
        let kind = match change.kind {
            ChangeKind::Created => "created",
            ChangeKind::Modified => "modified",
            ChangeKind::Deleted => "deleted",
        };
        format!("  {kind:8} {}", one_line(&change.path))
    }));
    lines.extend((changes.len() > most).then(|| format!("  and {} more", changes.len() - most)));
    lines.join("\n")
}
