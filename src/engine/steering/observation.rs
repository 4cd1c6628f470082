//! [`Observation`]: one call of an agent, in the plain terms that the controller and the coach count.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::base::{Reply, ToolError, Value};
use crate::engine::{Kit, Outcome, Program, Status, ToolCall};
use crate::kit::{Origin, Signature};

/// A program that calls only these is a search.
const SEARCHES: [&str; 3] = ["search", "find_files", "find_code"];

/// One call. The controller reads the fields up to `has_undone`.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub activity: Activity,
    pub fate: Fate,
    /// The last of its test runs.
    pub tests: Option<TestRun>,
    /// The [`digest`] of its tool and its arguments.
    pub request: u64,
    /// The [`digest`] of what came back.
    pub result: u64,
    /// Whether it took a commit back. That changes files, but is no edit.
    pub has_undone: bool,
    /// Whether it did one thing, where a program could have done many.
    pub is_single: bool,
    /// Those that it read, changed, or failed to change.
    pub files: BTreeSet<String>,
    /// The kit's tools that it calls.
    pub tools: Vec<String>,
    /// For a shell line, the kit's tool that does the same.
    pub replaced_by: Option<String>,
}

/// What a call was for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    Search,
    Read,
    /// It changed files, or tried to.
    Edit,
    #[default]
    Other,
}

/// What became of a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Succeeded,
    Failed,
    Denied,
    TimedOut,
}

/// How a run of the tests ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestRun {
    Passed,
    Failed,
}

/// A number that is the same for equal data, in every process.
pub fn digest(data: &impl Serialize) -> u64 {
    let mut hasher = blake3::Hasher::new();
    // Data that has no JSON form is told apart by the part that has one.
    let _ = serde_json::to_writer(&mut hasher, data);
    let mut bytes = [0; 8];
    hasher.finalize_xof().fill(&mut bytes);
    u64::from_le_bytes(bytes)
}

/// What the results of a run's tools have shown, whatever the program made of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Symptoms {
    pub tests: Option<TestRun>,
    pub has_timed_out: bool,
}

impl Symptoms {
    pub fn note(&mut self, kit: &Kit, tool: &Signature, reply: &Result<Reply, ToolError>) {
        if tool.origin == Origin::Native {
            return;
        }
        let has_passed = match reply {
            Ok(Reply::Value(value)) => {
                self.has_timed_out |= tool.origin == Origin::Command
                    && field(value, "timed_out") == Some(&Value::Bool(true));
                *field(value, "passed").unwrap_or(value) != Value::Bool(false)
            }
            // A command that raises has not started.
            Err(ToolError::Raise(_)) if tool.origin != Origin::Command => false,
            _ => return,
        };
        if kit.is_test_tool(tool.name()) {
            self.tests = Some(match has_passed {
                true => TestRun::Passed,
                false => TestRun::Failed,
            });
        }
    }
}

fn field<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    match value {
        Value::Record(fields) => (fields.iter().find(|(key, _)| key == name)).map(|(_, it)| it),
        Value::Dict(pairs) => (pairs.iter())
            .find(|(key, _)| matches!(key, Value::Str(key) if key == name))
            .map(|(_, it)| it),
        _ => None,
    }
}

impl Observation {
    /// A run, unless it was cancelled, which says nothing about the agent.
    pub fn of_run(program: &Program, outcome: &Outcome) -> Option<Self> {
        let (grade, error) = (&outcome.grade, outcome.error.as_ref());
        if error.is_some_and(|error| error.status == Status::Limit && error.kind == "Cancelled") {
            return None;
        }
        let fate = match outcome.status {
            Status::Denied => Fate::Denied,
            _ if outcome.symptoms.has_timed_out => Fate::TimedOut,
            _ if error.is_some_and(|error| error.is_timeout) => Fate::TimedOut,
            Status::Ok => Fate::Succeeded,
            _ => Fate::Failed,
        };
        let activity = match grade.level {
            // A harness makes a dry run of each edit that it wants approved.
            Some(3) if !outcome.changes.is_empty() || error.is_some() => Activity::Edit,
            Some(1 | 2) if grade.d < 2 => {
                match grade.tools.iter().all(|tool| SEARCHES.contains(&&**tool)) {
                    true => Activity::Search,
                    false => Activity::Read,
                }
            }
            _ => Activity::Other,
        };
        let printed = (&outcome.stdout, &outcome.stderr, &outcome.diff);
        Some(Self {
            activity,
            fate,
            tests: outcome.symptoms.tests,
            request: digest(&(program.source().text(), &program.params)),
            result: digest(&(&outcome.result, printed, error.map(|it| &it.message))),
            has_undone: false,
            is_single: outcome.usage.tool_calls <= grade.tools.len() as u64
                && outcome.changes.len() <= 1
                && !grade.tools.iter().any(|tool| tool.ends_with("_batch")),
            files: files(program.kit(), outcome, activity),
            tools: grade.tools.clone(),
            replaced_by: None,
        })
    }

    pub(super) fn has_changed_files(&self) -> bool {
        self.has_undone || self.is(Activity::Edit, Fate::Succeeded)
    }

    pub(super) fn is(&self, activity: Activity, fate: Fate) -> bool {
        self.activity == activity && self.fate == fate
    }
}

fn files(kit: &Kit, outcome: &Outcome, activity: Activity) -> BTreeSet<String> {
    let path_of = |call: &ToolCall| match field(&call.args, "path")? {
        Value::Str(path) => {
            let path = kit.cwd().map_or(path.clone(), |cwd| cwd.to_root(path));
            Some(kit.root_name().normalize(&path).into_owned())
        }
        _ => None,
    };
    match activity {
        Activity::Edit if !outcome.changes.is_empty() => {
            outcome.changes.iter().map(|it| it.path.clone()).collect()
        }
        Activity::Edit => {
            // A program's own `assert` names no file, but it may have been about to write just one.
            let failed = outcome.trace.last().filter(|call| !call.success);
            let written = BTreeSet::from_iter(outcome.paths.written.iter().cloned());
            match failed.and_then(path_of) {
                Some(path) => [path].into(),
                None if written.len() == 1 => written,
                None => BTreeSet::new(),
            }
        }
        _ => (outcome.trace.iter().filter_map(path_of))
            .chain(outcome.paths.read.iter().cloned())
            .collect(),
    }
}
