//! [`Tables`]: what the readers in `logs` make of every format, and every step counts over.

use indexmap::IndexSet;
use serde::Serialize;

use super::Error;
use super::logs::{Input, Spool, SpooledText};
use super::time::Time;
use crate::run_log::Run;

/// The rows of all logs, each once.
#[derive(Default)]
pub struct Tables {
    /// Sorted by task, then by time.
    pub calls: Vec<Call>,
    /// The rows of the smaller tables.
    pub rows: Rows,
    /// The names that calls refer to.
    pub names: Names,
    /// The texts that calls refer to, if they were asked for.
    pub texts: Spool,
    /// What was read, and what could not be.
    pub input: Input,
}

/// The tables besides `tool_calls`.
#[derive(Debug, Default)]
pub struct Rows {
    /// The lines of scantpy's run log.
    pub runs: Vec<Run>,
    /// `tool_promotions`.
    pub promotions: Vec<Promotion>,
    /// `observer_checks`.
    pub checks: Vec<Check>,
    /// `mode_transitions`.
    pub transitions: Vec<Transition>,
    /// `query_log`.
    pub queries: Vec<Query>,
    /// `context_exhaustions`.
    pub exhaustions: Vec<Exhaustion>,
}

/// A tool call. All of them are in memory at once, so it holds no text.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// A hash of the call's id, or of its whole row if it has none.
    pub id: u64,
    /// A hash of the tool and its arguments.
    pub fingerprint: u64,
    /// When it was made.
    pub at: Option<Time>,
    /// The session.
    pub task: Name,
    /// The folder that it started in, or nothing.
    pub folder: Name,
    /// The tool's name.
    pub tool: Name,
    /// Its patterns, one a line.
    pub patterns: Name,
    /// The command of a shell tool, the program of scantpy's MCP tools, or else JSON.
    pub arguments: SpooledText,
    /// The start of its result.
    pub preview: SpooledText,
    /// Zero if unknown.
    pub duration_ms: u32,
    /// The index of its file, and its place there, which order calls of the same moment.
    pub origin: (u32, u32),
    /// How it ended.
    pub ending: Ending,
    /// What kind of tool it used.
    pub channel: Channel,
    /// Whether `id` comes from the log.
    pub has_id: bool,
    /// Whether scantpy may have run under it, and so have logged the same event.
    pub may_run_scantpy: bool,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The log holds no result.
    Unanswered,
    /// It worked.
    Succeeded,
    /// It failed, with a result that speaks of permission.
    Denied,
    /// It failed otherwise.
    Failed,
}

/// What kind of tool a call used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The shell: the computation channel.
    Shell,
    /// The shell, but only to run scantpy. It counts as structured.
    ScantpyCommand,
    /// One of scantpy's MCP tools that take a program.
    ScantpyProgram,
    /// Any other tool.
    Structured,
}

/// A pattern that became a tool.
#[derive(Clone, Debug, Serialize)]
pub struct Promotion {
    /// When.
    pub promoted_at: Option<Time>,
    /// The new tool.
    pub tool_name: String,
    /// The pattern, as `discover` names it.
    pub pattern: String,
    /// How many calls had the pattern.
    pub source_frequency: Option<u64>,
    /// The share of them that succeeded.
    pub source_success_rate: Option<f64>,
    /// The level of the pattern's calls, which is 4 in the shell.
    pub level_before: Option<u8>,
    /// The level of a call of the tool.
    pub level_after: Option<u8>,
}

/// A comparison of what an agent claimed with what happened.
#[derive(Debug, Serialize)]
pub struct Check {
    /// When.
    pub checked_at: Option<Time>,
    /// What was claimed.
    pub agent_claim: Option<String>,
    /// What happened.
    pub observed_result: Option<String>,
    /// Whether they differ.
    pub divergence: bool,
}

/// The start of a stay in a mode of work.
#[derive(Debug, Serialize)]
pub struct Transition {
    /// When.
    pub transitioned_at: Option<Time>,
    /// The session.
    pub task_id: String,
    /// The mode, in snake case.
    pub to_mode: String,
    /// The length of the stay.
    pub duration_ms: Option<u64>,
}

/// A use of a validated definition, or an ad-hoc program.
#[derive(Debug, Serialize)]
pub struct Query {
    /// When.
    pub executed_at: Option<Time>,
    /// Which of the two.
    pub query_type: QueryType,
}

/// The two sides of the self-service ratio.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum QueryType {
    /// It called promoted tools and no others.
    Validated,
    /// Any other program.
    AdHoc,
}

/// A task that ran out of context and was compacted.
#[derive(Debug, Serialize)]
pub struct Exhaustion {
    /// When.
    pub exhausted_at: Option<Time>,
    /// The session.
    pub task_id: String,
}

/// A string in [`Names`]. Its number depends on the order of reading, so no output may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

/// Strings that many calls share.
#[derive(Debug, Default)]
pub struct Names(IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Names {
    /// The name for `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Name {
        let known = self.0.get_index_of(text);
        Name(known.unwrap_or_else(|| self.0.insert_full(text.into()).0) as u32)
    }

    /// The string behind a name.
    pub fn get(&self, name: Name) -> &str {
        &self.0[name.0 as usize]
    }
}

impl Call {
    /// Whether it succeeded, if the log says.
    pub fn success(&self) -> Option<bool> {
        (self.ending != Ending::Unanswered).then_some(self.ending == Ending::Succeeded)
    }

    /// Whether its arguments are a program.
    pub fn takes_program(&self) -> bool {
        self.channel == Channel::ScantpyProgram
    }

    /// Whether it counts towards the computation channel.
    pub fn is_shell(&self) -> bool {
        self.channel == Channel::Shell
    }
}

impl Tables {
    /// The calls of each task, in order.
    pub fn tasks(&self) -> impl Iterator<Item = &[Call]> {
        self.calls.chunk_by(|a, b| a.task == b.task)
    }

    /// A call's command, program or JSON, if texts were kept.
    pub fn arguments(&self, call: &Call) -> Result<String, Error> {
        self.texts.get(call.arguments).map_err(Error::Spool)
    }

    /// The patterns of a call.
    pub fn patterns(&self, call: &Call) -> impl Iterator<Item = &str> {
        self.names.get(call.patterns).lines()
    }

    /// The calls that have a pattern.
    pub fn calls_with<'a>(&'a self, pattern: &'a str) -> impl Iterator<Item = &'a Call> + 'a {
        let has_pattern = move |call: &&Call| self.patterns(call).any(|name| name == pattern);
        self.calls.iter().filter(has_pattern)
    }
}

/// `part / whole`, or `None` of nothing.
pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
