//! [`Coach`]: gives a line of advice when [`Observation`]s show a habit, and sees whether it is followed.
//!
//! Like the controller it has no clock and does no IO. It can be stored, since the hook is a new
//! process for each call.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Activity, Fate, Observation};
use crate::base::one_line;

const SAME_SEARCHES: usize = 3;
const SINGLE_CALLS: usize = 5;
const UNTESTED_EDITS: usize = 5;
const FAILED_EDITS: usize = 2;
/// How many calls have the chance to follow a piece of advice.
const PATIENCE: usize = 10;
/// Advice that was ignored this often is not given again.
const MOST_IGNORED: usize = 3;
/// How many searches, and how many failed edits, are remembered.
const MEMORY: usize = 20;

/// What the coach speaks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Habit {
    FailedEdits,
    RepeatedSearch,
    UntestedEdits,
    SingleCalls,
    ShellCommand,
}

/// What has become of a piece of advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Heed {
    Given,
    Followed,
    Ignored,
}

/// What one call has made the coach say and conclude.
#[derive(Debug, Default)]
pub struct Remarks {
    pub advice: Option<String>,
    /// For the log: earlier advice that is now settled, and then the new one.
    pub heeds: Vec<(Habit, Heed)>,
}

/// The habits of one task.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Coach {
    /// The requests of those since the latest change.
    searches: VecDeque<u64>,
    /// A file for each failure, until an edit of it succeeds.
    failed_edits: VecDeque<String>,
    single_calls: usize,
    untested_edits: usize,
    /// The advice that is neither followed nor ignored yet, with the number of calls since.
    open: Vec<(Tip, usize)>,
    ignored: BTreeMap<Habit, usize>,
}

/// A piece of advice, with what it is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Tip {
    ReadAgain { file: String },
    SearchNoMore { request: u64 },
    RunTests { tool: String },
    SendAProgram,
    CallTool { tool: String },
}

impl Coach {
    /// `test_tool` is what would run the tests, if the next call may.
    pub fn observe(&mut self, call: &Observation, test_tool: Option<&str>) -> Remarks {
        let mut heeds = self.settle(call);
        // Advice that the mode no longer lets the agent follow must not count as ignored.
        (self.open).retain(|(tip, _)| test_tool.is_some() || tip.habit() != Habit::UntestedEdits);
        self.count(call);
        let tip = self.due(call, test_tool);
        heeds.extend(tip.iter().map(|tip| (tip.habit(), Heed::Given)));
        let advice = tip.map(|tip| self.give(tip));
        Remarks { advice, heeds }
    }

    fn settle(&mut self, call: &Observation) -> Vec<(Habit, Heed)> {
        let mut heeds = Vec::new();
        self.open.retain_mut(|(tip, calls)| {
            *calls += 1;
            let by_default = match tip {
                Tip::SearchNoMore { .. } => Heed::Followed,
                _ => Heed::Ignored,
            };
            let heed = tip
                .heed(call)
                .or((*calls >= PATIENCE).then_some(by_default));
            heeds.extend(heed.map(|heed| (tip.habit(), heed)));
            heed.is_none()
        });
        for (habit, _) in heeds.iter().filter(|(_, heed)| *heed == Heed::Ignored) {
            *self.ignored.entry(*habit).or_default() += 1;
        }
        heeds
    }

    fn count(&mut self, call: &Observation) {
        if call.has_changed_files() {
            self.searches.clear();
        }
        match (call.activity, call.fate) {
            (Activity::Search, Fate::Succeeded) => self.searches.push_front(call.request),
            (Activity::Edit, Fate::Succeeded) => {
                self.failed_edits.retain(|file| !call.files.contains(file));
                self.untested_edits += 1;
            }
            // If the tests have run, the edit itself has worked.
            (Activity::Edit, Fate::Failed) if call.tests.is_none() => {
                (call.files.iter()).for_each(|file| self.failed_edits.push_front(file.clone()));
            }
            _ => {}
        }
        self.searches.truncate(MEMORY);
        self.failed_edits.truncate(MEMORY);
        if is_step(call) {
            self.single_calls = (self.single_calls + 1) * usize::from(call.is_single);
        }
        if call.tests.is_some() {
            (self.single_calls, self.untested_edits) = (0, 0);
        }
    }

    /// The most pressing advice that this call gives cause for, and that is neither open nor worn out.
    fn due(&self, call: &Observation, test_tool: Option<&str>) -> Option<Tip> {
        let request = call.request;
        let failures = |file: &String| self.failed_edits.iter().filter(|it| *it == file).count();
        let searches = self.searches.iter().filter(|it| **it == request).count();
        let mut failing = (call.files.iter()).filter(|_| call.is(Activity::Edit, Fate::Failed));
        let is_untested =
            call.is(Activity::Edit, Fate::Succeeded) && self.untested_edits >= UNTESTED_EDITS;
        let tips = [
            (failing.find(|file| failures(file) >= FAILED_EDITS))
                .map(|file| Tip::ReadAgain { file: file.clone() }),
            (searches >= SAME_SEARCHES).then_some(Tip::SearchNoMore { request }),
            (test_tool.filter(|_| is_untested)).map(|tool| Tip::RunTests { tool: tool.into() }),
            (is_step(call) && self.single_calls >= SINGLE_CALLS).then_some(Tip::SendAProgram),
            (call.replaced_by.clone()).map(|tool| Tip::CallTool { tool }),
        ];
        tips.into_iter().flatten().find(|tip| {
            let ignored = self.ignored.get(&tip.habit());
            ignored.is_none_or(|count| *count < MOST_IGNORED)
                && self.open.iter().all(|(it, _)| it.habit() != tip.habit())
        })
    }

    /// The words. The habit is then counted anew.
    fn give(&mut self, tip: Tip) -> String {
        let line = match &tip {
            Tip::ReadAgain { file } => {
                let before = self.failed_edits.len();
                self.failed_edits.retain(|it| it != file);
                let (count, file) = (before - self.failed_edits.len(), one_line(file));
                format!("{count} edits of {file} have failed; read it again before the next one")
            }
            Tip::SearchNoMore { request } => {
                let before = self.searches.len();
                self.searches.retain(|it| it != request);
                let count = before - self.searches.len();
                format!(
                    "you have made this search {count} times with no edit between; use its result, or search for something else"
                )
            }
            Tip::RunTests { tool } => {
                let count = std::mem::take(&mut self.untested_edits);
                format!("you have made {count} edits without a test run; call {tool}")
            }
            Tip::SendAProgram => {
                let count = std::mem::take(&mut self.single_calls);
                format!(
                    "you have made {count} single reads or edits in a row; one program can do many of them in one call"
                )
            }
            Tip::CallTool { tool } => {
                format!("scantpy has the tool {tool} for this command; call it next time")
            }
        };
        self.open.push((tip, 0));
        line
    }
}

/// Whether it is a read or an edit that worked.
fn is_step(call: &Observation) -> bool {
    call.is(Activity::Read, Fate::Succeeded) || call.is(Activity::Edit, Fate::Succeeded)
}

impl Tip {
    fn habit(&self) -> Habit {
        match self {
            Self::ReadAgain { .. } => Habit::FailedEdits,
            Self::SearchNoMore { .. } => Habit::RepeatedSearch,
            Self::RunTests { .. } => Habit::UntestedEdits,
            Self::SendAProgram => Habit::SingleCalls,
            Self::CallTool { .. } => Habit::ShellCommand,
        }
    }

    /// What a later call makes of the advice, if it settles it.
    fn heed(&self, call: &Observation) -> Option<Heed> {
        let followed = |is_so: bool| is_so.then_some(Heed::Followed);
        match self {
            Self::ReadAgain { file } if call.files.contains(file) => match call.activity {
                Activity::Edit => Some(Heed::Ignored),
                _ => followed(call.fate == Fate::Succeeded),
            },
            Self::ReadAgain { .. } => None,
            Self::SearchNoMore { request } if call.request == *request => Some(Heed::Ignored),
            // After a change the search is a new question.
            Self::SearchNoMore { .. } => followed(call.has_changed_files()),
            Self::RunTests { .. } => followed(call.tests.is_some()),
            Self::SendAProgram => followed(is_step(call) && !call.is_single),
            Self::CallTool { tool } if call.replaced_by.as_ref() == Some(tool) => {
                Some(Heed::Ignored)
            }
            Self::CallTool { tool } => followed(call.tools.contains(tool)),
        }
    }
}
