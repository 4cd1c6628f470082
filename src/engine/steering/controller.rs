//! [`Controller`]: switches modes by counting [`Observation`]s. It has no clock and does no IO, so a
//! replay of a transcript gives the switches that the server would have made.
//!
//! Say that an agent in `implementation` edits and fails its tests, three times. That leads to `debug`,
//! with `implementation` as the mode that was left. There it makes one search six times: the first
//! five are within the cooldown, and the sixth leads to `plan`. Twenty calls later it is back in
//! `implementation`, and not in `debug`, which was only a detour too.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Activity, Fate, Observation, TestRun};
use crate::engine::Kit;
use crate::kit::Thresholds;

const DEBUG: &str = "debug";
const PLAN: &str = "plan";
/// The modes that the rules lead to, and that a stay in ends by itself.
pub const DETOURS: [&str; 2] = [DEBUG, PLAN];

/// A change of mode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ModeSwitch {
    /// The mode that was left.
    pub from_mode: String,
    /// The mode of the next call.
    pub to_mode: String,
    /// The rule that caused it.
    pub triggered_by: Trigger,
    /// What was seen, or the reason that was given with the request.
    pub reason: String,
    /// The text for the agent: the new mode, why, what it allows, and its strategy.
    pub message: String,
}

/// What caused a [`ModeSwitch`]. All but the last are named after keys of `[controller]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trigger {
    /// Edits or test runs failed in a row.
    Failures,
    /// One call was made again and again, with the same result.
    Repeats,
    /// Too many calls were denied.
    Denials,
    /// Too many calls ran out of time.
    Timeouts,
    /// The stay in `debug` or `plan` is over.
    MaxStay,
    /// It was asked for.
    Request,
}

impl Trigger {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Failures => "failures",
            Self::Repeats => "repeats",
            Self::Denials => "denials",
            Self::Timeouts => "timeouts",
            Self::MaxStay => "max_stay",
            Self::Request => "request",
        }
    }
}

/// The part of a [`Controller`] that outlives a server.
#[derive(PartialEq, Deserialize, Serialize)]
pub struct Stay {
    pub mode: String,
    left: Option<String>,
}

/// The mode of one task, and the counts that may change it.
#[derive(Clone, Debug)]
pub struct Controller {
    thresholds: Thresholds,
    /// Which of `debug` and `plan` the kit has.
    detours: Vec<&'static str>,
    mode: String,
    /// Where a stay in `debug` or `plan` leads back to.
    left: Option<String>,
    has_switched: bool,
    counts: Counts,
}

/// What was seen since the latest switch.
#[derive(Clone, Debug, Default)]
struct Counts {
    calls: usize,
    failed_edits: usize,
    failed_tests: usize,
    /// The newest is first. Each has its request and its result, until a change makes them stale.
    latest: VecDeque<(Fate, Option<(u64, u64)>)>,
}

impl Controller {
    /// A controller in the kit's mode, if the kit has a `[controller]`.
    pub fn of(kit: &Kit) -> Option<Self> {
        kit.definition().controller.and(Self::for_any(kit))
    }

    /// The same for any kit that is in a mode. Without a `[controller]` it switches only when asked.
    pub(super) fn for_any(kit: &Kit) -> Option<Self> {
        let has = |name: &&str| kit.modes().any(|mode| mode == *name);
        Some(Self {
            mode: kit.mode()?.to_owned(),
            thresholds: kit.definition().controller.unwrap_or_default(),
            detours: DETOURS.into_iter().filter(has).collect(),
            left: None,
            has_switched: false,
            counts: Counts::default(),
        })
    }

    pub fn mode(&self) -> &str {
        &self.mode
    }

    pub(super) fn stay(&self) -> Stay {
        let (mode, left) = (self.mode.clone(), self.left.clone());
        Stay { mode, left }
    }

    pub(super) fn resuming(self, Stay { mode, left }: Stay) -> Self {
        Self { mode, left, ..self }
    }

    /// Whether it can go on with another kit, which has the same rules and the modes that it holds.
    pub(super) fn suits(&self, kit: &Kit) -> bool {
        let has = |name: &String| kit.modes().any(|mode| mode == name);
        let is_alike = |new: Self| new.thresholds == self.thresholds && new.detours == self.detours;
        Self::for_any(kit).is_some_and(is_alike) && has(&self.mode) && self.left.iter().all(has)
    }

    /// Counts a call that was made in the present mode.
    pub fn observe(&mut self, call: &Observation) -> Option<ModeSwitch> {
        self.counts.add(call, self.thresholds.window());
        if self.has_switched && self.counts.calls <= self.thresholds.cooldown {
            return None;
        }
        let (mode, trigger, reason) = self.due()?;
        Some(self.switch(mode, trigger, reason))
    }

    /// Goes to a mode that was asked for, whatever the cooldown: someone has agreed to it.
    pub(super) fn request(&mut self, mode: &str, reason: &str) -> Option<ModeSwitch> {
        (mode != self.mode).then(|| self.switch(mode.into(), Trigger::Request, reason.into()))
    }

    /// The first rule that holds and that leads to another mode.
    fn due(&self) -> Option<(String, Trigger, String)> {
        let (limit, counts) = (&self.thresholds, &self.counts);
        let reaches = |count: usize, threshold: usize| threshold != 0 && count >= threshold;
        let fates = |fate: Fate, window: usize| {
            let latest = counts.latest.iter().take(window);
            latest.filter(|(it, _)| *it == fate).count()
        };
        let failures = counts.failed_edits + counts.failed_tests;
        let repeats = counts.repeats(limit.repeat_window);
        let denials = fates(Fate::Denied, limit.denial_window);
        let timeouts = fates(Fate::TimedOut, limit.timeout_window);
        let detour = |name: &'static str| self.detours.contains(&name).then_some(name);
        let rules = [
            (reaches(failures, limit.failures), Trigger::Failures),
            (reaches(repeats, limit.repeats), Trigger::Repeats),
            (
                limit.denial_share > 0.0
                    && denials as f64 / limit.denial_window.max(1) as f64 > limit.denial_share,
                Trigger::Denials,
            ),
            (reaches(timeouts, limit.timeouts), Trigger::Timeouts),
            (reaches(counts.calls, limit.max_stay), Trigger::MaxStay),
        ];
        let mut holding = rules.into_iter().filter(|(holds, _)| *holds);
        holding.find_map(|(_, trigger)| {
            let mode = match trigger {
                Trigger::Failures => detour(DEBUG),
                Trigger::MaxStay => self.left.as_deref(),
                _ => detour(PLAN),
            };
            let mode = mode.filter(|mode| *mode != self.mode)?;
            let of = |window: usize| window.min(counts.calls);
            let reason = match trigger {
                Trigger::Failures => format!("{failures} edits or test runs failed in a row"),
                Trigger::Repeats => format!("the same call gave the same result {repeats} times"),
                Trigger::Denials => {
                    let calls = of(limit.denial_window);
                    format!("{denials} of the last {calls} calls were denied")
                }
                Trigger::Timeouts => {
                    let calls = of(limit.timeout_window);
                    format!("{timeouts} of the last {calls} calls timed out")
                }
                _ => format!("{} calls were made in `{}`", counts.calls, self.mode),
            };
            Some((mode.to_owned(), trigger, reason))
        })
    }

    fn switch(&mut self, to_mode: String, triggered_by: Trigger, reason: String) -> ModeSwitch {
        let from_mode = std::mem::replace(&mut self.mode, to_mode.clone());
        let left = self.left.take().unwrap_or_else(|| from_mode.clone());
        self.left = (DETOURS.contains(&&*to_mode) && left != to_mode).then_some(left);
        (self.has_switched, self.counts) = (true, Counts::default());
        let mut message = match triggered_by {
            Trigger::Request => format!("now `{to_mode}`, as asked."),
            _ => format!("now `{to_mode}`, since {reason}."),
        };
        if let Some(left) = self.left.as_ref().filter(|_| self.thresholds.max_stay != 0) {
            let calls = self
                .thresholds
                .max_stay
                .max(self.thresholds.cooldown.saturating_add(1));
            message += &format!(" It goes back to `{left}` after {calls} calls.");
        }
        ModeSwitch {
            from_mode,
            to_mode,
            triggered_by,
            reason,
            message,
        }
    }
}

impl Counts {
    fn add(&mut self, call: &Observation, window: usize) {
        self.calls += 1;
        let pair = Some((call.request, call.result));
        if call.is(Activity::Edit, Fate::Succeeded) {
            self.failed_edits = 0;
        }
        if call.has_changed_files() {
            // To look again after a change is not to go round in circles.
            let others = self.latest.iter_mut().filter(|(_, it)| *it != pair);
            others.for_each(|(_, it)| *it = None);
        }
        match call.tests {
            Some(TestRun::Failed) => self.failed_tests += 1,
            Some(TestRun::Passed) => (self.failed_edits, self.failed_tests) = (0, 0),
            None => self.failed_edits += usize::from(call.is(Activity::Edit, Fate::Failed)),
        }
        self.latest.push_front((call.fate, pair));
        self.latest.truncate(window);
    }

    /// How often the newest call has been made with its result.
    fn repeats(&self, window: usize) -> usize {
        let newest = self.latest.front().map(|(_, pair)| pair);
        let latest = self.latest.iter().take(window);
        latest.filter(|(_, pair)| Some(pair) == newest).count()
    }
}
