//! [`Event`]: something that the controller or the coach did, as a log has it.

use serde::Serialize;

use super::{Habit, Heed, ModeSwitch};

/// It holds none of an agent's words.
#[derive(Clone, Debug, Serialize)]
pub struct Event {
    /// In ISO 8601.
    timestamp: String,
    #[serde(flatten)]
    what: Happening,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "record", rename_all = "snake_case")]
enum Happening {
    /// The first stay of a task is from no mode, and the last one ends with a transition to none.
    ModeTransition {
        from_mode: Option<String>,
        to_mode: Option<String>,
        triggered_by: &'static str,
    },
    Advice {
        advice: Habit,
        state: Heed,
    },
}

impl Event {
    fn now(what: Happening) -> Self {
        let timestamp = format!("{:.3}", jiff::Timestamp::now());
        Self { timestamp, what }
    }

    /// `None` if the two are the same.
    pub(super) fn transition(from: Option<&str>, to: Option<&str>) -> Option<Self> {
        let triggered_by = match (from, to) {
            _ if from == to => return None,
            (None, _) => "start",
            (_, None) => "end",
            _ => "request",
        };
        Some(Self::now(Happening::ModeTransition {
            from_mode: from.map(Into::into),
            to_mode: to.map(Into::into),
            triggered_by,
        }))
    }

    pub(super) fn switch(it: &ModeSwitch) -> Self {
        Self::now(Happening::ModeTransition {
            from_mode: Some(it.from_mode.clone()),
            to_mode: Some(it.to_mode.clone()),
            triggered_by: it.triggered_by.name(),
        })
    }

    pub fn advice((advice, state): (Habit, Heed)) -> Self {
        Self::now(Happening::Advice { advice, state })
    }
}
