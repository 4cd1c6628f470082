//! [`Tables`]: what the readers in `logs` make of every format, and every step counts over.

mod rows;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Error;
use super::logs::{Input, Spool, SpooledText};
use super::time::Time;
pub use rows::{Check, Exhaustion, Hint, Promotion, Query, QueryType, Rows, Transition};

/// The host of a run that no transcript accounts for.
pub const RUN_LOG_HOST: &str = "scantpy";

/// The rows of all logs, each once.
#[derive(Default)]
pub struct Tables {
    /// Sorted by task, then by time.
    pub calls: Vec<Call>,
    /// Sorted by task, then by number.
    pub turns: Vec<Turn>,
    /// The rows of the smaller tables.
    pub rows: Rows,
    /// The names that calls refer to.
    pub names: Names,
    /// The texts that calls refer to, if they were asked for.
    pub texts: Spool,
    /// What was read, and what could not be.
    pub input: Input,
}

/// A tool call. All of them are in memory at once, so it holds no text.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// A hash of the call's id, or of its whole row if it has none.
    pub id: u64,
    /// A hash of the tool and its arguments.
    pub fingerprint: u64,
    /// A hash of its result, or zero if that is not known.
    pub result: u64,
    /// When it was made.
    pub at: Option<Time>,
    /// The session.
    pub task: Name,
    /// Who made it.
    pub agent: Agent,
    /// The [`Turn::id`] of the message that asked for it, or zero.
    pub turn_id: u64,
    /// The [`Turn::number`] of that message, or zero.
    pub turn: u32,
    /// The folder that it started in, or nothing.
    pub folder: Name,
    /// The tool's name.
    pub tool: Name,
    /// Its patterns, one a line.
    pub patterns: Name,
    /// The tools that its programs call, one a line.
    pub callees: Name,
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
    /// The fewest runs in which the hook could do all the work of its shell line, or zero if it cannot.
    pub runs_if_moved: u8,
}

/// A host and its model. What a log does not name is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Agent {
    /// `claude`, `codex`, `gemini`, [`RUN_LOG_HOST`], or a flat log's own.
    pub host: Name,
    /// The model, as its host names it.
    pub model: Name,
}

/// A round trip to the model: one message of it, with or without calls.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// A hash that copies of the message share.
    pub id: u64,
    /// When the message came.
    pub at: Option<Time>,
    /// The session.
    pub task: Name,
    /// Its place in its task, from 1.
    pub number: u32,
    /// Whose it is.
    pub agent: Agent,
    /// What it cost.
    pub tokens: Tokens,
    /// As in [`Call::origin`].
    pub origin: (u32, u32),
}

/// The tokens of one or more turns. No token is in two of the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tokens {
    /// Input that was not read from the cache.
    pub input: u64,
    /// Input that was.
    pub cached: u64,
    /// Output, with reasoning.
    pub output: u64,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The log holds no result.
    Unanswered,
    /// It worked.
    Succeeded,
    /// It failed, with a result that speaks of permission.
    Denied,
    /// It was stopped for taking too long.
    TimedOut,
    /// It failed otherwise.
    Failed,
    /// The user said no at a prompt, so it never ran.
    Rejected,
    /// The host or the user stopped it, which says nothing of its command.
    Cancelled,
}

/// What kind of tool a call used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// The shell: the computation channel.
    Shell,
    /// The shell, but only to run scantpy. It counts as structured.
    ScantpyCommand,
    /// The shell, but the hook moved all its work under scantpy. It counts as structured.
    Moved,
    /// One of scantpy's MCP tools that take a program.
    ScantpyProgram,
    /// Any other tool.
    Structured,
}

/// A string in [`Names`], by default the empty one. Its number depends on the order of reading, so
/// no output may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

/// Strings that many calls share.
#[derive(Debug)]
pub struct Names(IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Default for Names {
    fn default() -> Self {
        Names(IndexSet::from_iter([Box::default()]))
    }
}

impl Names {
    /// The name for `text`, if it has one.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.0.get_index_of(text).map(|index| Name(index as u32))
    }

    /// The name for `text`, which is added if it is new.
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text)
            .unwrap_or_else(|| Name(self.0.insert_full(text.into()).0 as u32))
    }

    /// The string behind a name.
    pub fn get(&self, name: Name) -> &str {
        &self.0[name.0 as usize]
    }
}

impl Tokens {
    /// What was spent after an `earlier` total, unless the count has started again.
    pub fn since(self, earlier: Tokens) -> Option<Tokens> {
        Some(Tokens {
            input: self.input.checked_sub(earlier.input)?,
            cached: self.cached.checked_sub(earlier.cached)?,
            output: self.output.checked_sub(earlier.output)?,
        })
    }
}

impl Turn {
    /// Takes in another record of the same message. Each repeats its usage, or the usage so far.
    pub fn merge(&mut self, other: &Turn) {
        let (own, other) = (&mut self.tokens, other.tokens);
        own.input = own.input.max(other.input);
        own.cached = own.cached.max(other.cached);
        own.output = own.output.max(other.output);
    }
}

impl Ending {
    /// The ending of a failure whose log tells no more than how long it took.
    pub fn of_failure(duration_ms: u32) -> Ending {
        match duration_ms {
            0..=30_000 => Ending::Failed,
            _ => Ending::TimedOut,
        }
    }
}

impl Call {
    /// Whether it succeeded, if it ran to an end and the log says.
    pub fn success(&self) -> Option<bool> {
        match self.ending {
            Ending::Succeeded => Some(true),
            Ending::Denied | Ending::TimedOut | Ending::Failed => Some(false),
            Ending::Unanswered | Ending::Rejected | Ending::Cancelled => None,
        }
    }

    /// Notes that the hook made so many runs of it, which may have left the shell no work.
    pub fn note_runs(&mut self, runs: usize) {
        if self.is_shell() && (1..=runs).contains(&usize::from(self.runs_if_moved)) {
            self.channel = Channel::Moved;
        }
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

    /// Drops what happened before `start`, and what has no time. Promotions stay, since a pattern
    /// that was promoted earlier still is.
    pub fn keep_since(&mut self, start: Time) {
        let (rows, input) = (&mut self.rows, &mut self.input);
        input.since = Some(start);
        let mut keeps = |at: Option<Time>| {
            input.undated += u64::from(at.is_none());
            at >= Some(start)
        };
        self.calls.retain(|call| keeps(call.at));
        self.turns.retain(|turn| keeps(turn.at));
        rows.runs.retain(|run| keeps(run.at()));
        rows.checks.retain(|row| keeps(row.checked_at));
        rows.transitions.retain(|row| keeps(row.transitioned_at));
        rows.queries.retain(|row| keeps(row.executed_at));
        rows.exhaustions.retain(|row| keeps(row.exhausted_at));
        rows.hints.retain(|row| keeps(row.advised_at));
    }

    /// The turns of a task, in order.
    pub fn turns_of(&self, task: Name) -> &[Turn] {
        let start = self.turns.partition_point(|turn| turn.task < task);
        &self.turns[start..self.turns.partition_point(|turn| turn.task <= task)]
    }

    /// Who worked on a task at a moment: the agent of its last call until then, or of its first.
    pub fn agent_at(&self, task_id: &str, at: Option<Time>) -> Agent {
        let agent = |task: Name| {
            let calls = &self.calls[self.calls.partition_point(|call| call.task < task)..];
            let made = calls.partition_point(|call| (call.task, call.at) <= (task, at));
            let call = calls.get(made.saturating_sub(1))?;
            (call.task == task).then_some(call.agent)
        };
        self.names.find(task_id).and_then(agent).unwrap_or_default()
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
