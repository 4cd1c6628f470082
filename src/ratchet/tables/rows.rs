//! [`Rows`]: the small tables, whose rows hold their own texts.

use serde::Serialize;

use crate::ratchet::time::Time;
use crate::run_log::Run;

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
    /// The coach's advice.
    pub hints: Vec<Hint>,
    /// The lines that say whether earlier advice was followed, until reading has put that in `hints`.
    pub hint_verdicts: Vec<Hint>,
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
    /// The session.
    pub task_id: String,
    /// What kind of claim it was.
    pub check_type: Option<String>,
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
    /// The mode before, unless the task began here.
    pub from_mode: Option<String>,
    /// The mode, in snake case.
    pub to_mode: String,
    /// What caused the switch.
    pub triggered_by: Option<String>,
    /// The length of the stay.
    pub duration_ms: Option<u64>,
}

/// A use of a validated definition, or an ad-hoc program.
#[derive(Debug, Serialize)]
pub struct Query {
    /// When.
    pub executed_at: Option<Time>,
    /// The session.
    pub task_id: String,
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

/// A line of the coach's advice.
#[derive(Debug, Serialize)]
pub struct Hint {
    /// When it was given.
    pub advised_at: Option<Time>,
    /// The session.
    pub task_id: String,
    /// Its kind.
    pub advice: String,
    /// Whether the next calls followed it, if the log says.
    pub followed: Option<bool>,
}
