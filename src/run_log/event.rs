//! [`Event`]: a line of the run log that tells of a mode or of advice, and not of a run.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{VERSION, append, current};
use crate::engine::steering::{Habit, Heed, ModeSwitch};

/// Something that the controller or the coach did. It holds none of an agent's words.
#[derive(Debug, Deserialize, Serialize)]
pub struct Event {
    /// The version of the format.
    pub scantpy: u32,
    /// When it happened, in ISO 8601.
    pub timestamp: String,
    /// The absolute path of the root.
    pub root: String,
    /// As in a run.
    pub task_id: String,
    #[serde(flatten)]
    pub what: Happening,
}

/// The kinds of [`Event`]. Their words are plain strings, so that a later release may add some.
#[derive(Debug, Deserialize, Serialize)]
#[serde(tag = "record", rename_all = "snake_case")]
pub enum Happening {
    /// The first stay of a task is from no mode, and the last one ends with a transition to none.
    ModeTransition {
        from_mode: Option<String>,
        to_mode: Option<String>,
        triggered_by: String,
    },
    /// Advice was `given`, or was then `followed` or `ignored`.
    Advice { advice: String, state: String },
}

impl Happening {
    fn transition(from_mode: Option<&str>, to_mode: Option<&str>, triggered_by: &str) -> Self {
        Self::ModeTransition {
            from_mode: from_mode.map(Into::into),
            to_mode: to_mode.map(Into::into),
            triggered_by: triggered_by.into(),
        }
    }

    pub fn start(mode: &str) -> Self {
        Self::transition(None, Some(mode), "start")
    }

    pub fn end(mode: &str) -> Self {
        Self::transition(Some(mode), None, "end")
    }

    pub fn switch(it: &ModeSwitch) -> Self {
        Self::transition(
            Some(&it.from_mode),
            Some(&it.to_mode),
            it.triggered_by.name(),
        )
    }

    pub fn advice((habit, heed): (Habit, Heed)) -> Self {
        let word = |word: serde_json::Value| word.as_str().unwrap_or_default().to_owned();
        Self::Advice {
            advice: word(serde_json::json!(habit)),
            state: word(serde_json::json!(heed)),
        }
    }

    /// Adds it to the log.
    pub fn log(self, root: &Path, task_id: &str) {
        let Some(log) = current() else {
            return;
        };
        let event = Event {
            scantpy: VERSION,
            timestamp: format!("{:.3}", jiff::Timestamp::now()),
            root: root.to_string_lossy().into_owned(),
            task_id: task_id.to_owned(),
            what: self,
        };
        // As for a run, a log that cannot be written changes no answer.
        let _ = append(&event, &log);
    }
}

impl Event {
    /// Reads a line of the log that has the key `record`.
    #[allow(dead_code, reason = "for the ratchet")]
    pub fn parse(line: &str) -> serde_json::Result<Self> {
        serde_json::from_str(line)
    }
}
