//! The thresholds of the metrics, and the diagnoses for metrics that disagree, over [`Facts`].

use serde::Serialize;

use super::period::{Period, Periods};
use super::trend::{BASELINE_WEEKS, Direction, Trend, Trends, label};
use crate::ratchet::pattern::Tally;
use crate::ratchet::tables::share;
use crate::ratchet::terminal::{count, percent};
use crate::ratchet::time::Week;
use crate::run_log::Run;

/// Repeated calls are many from this share of the shell calls.
const MANY_REPEATS: f64 = 0.1;

/// What the verdicts rest on.
pub struct Facts<'a> {
    /// The counts.
    pub periods: &'a Periods,
    /// The patterns that wait for promotion.
    pub candidates: &'a [Tally],
    /// The run log, which knows the kits' modes.
    pub runs: &'a [Run],
}

/// What a disagreement between metrics means.
#[derive(Debug, Serialize)]
pub struct Diagnosis {
    /// `teach`, `fix_tool` or `review`.
    pub code: &'static str,
    /// The finding, and what to do.
    pub message: String,
    /// The hosts that it holds for.
    pub hosts: Vec<String>,
}

impl Facts<'_> {
    fn newest_first(&self) -> impl Iterator<Item = (Week, &Period)> {
        self.periods
            .weeks
            .iter()
            .rev()
            .filter_map(|(week, period)| Some(((*week)?, period)))
    }

    /// Says where a share is past its threshold: overall, or else in the last week that has one.
    fn past(
        &self,
        what: &str,
        value: impl Fn(&Period) -> Option<f64>,
        is_past: fn(f64) -> bool,
    ) -> Option<String> {
        let overall = value(&self.periods.totals).map(|value| (value, "overall".to_owned()));
        let last = self
            .newest_first()
            .find_map(|(week, period)| Some((value(period)?, format!("in the week of {week}"))));
        let (value, when) = overall
            .into_iter()
            .chain(last)
            .find(|(value, _)| is_past(*value))?;
        Some(format!("{what} {} {when}", percent(value)))
    }

    /// Whether the last so many weeks of the logs have a promotion, or if nothing has a time, any.
    fn has_recent_promotion(&self, weeks: usize) -> bool {
        let Some((last, _)) = self.newest_first().next() else {
            return self.periods.totals.promotions > 0;
        };
        let earlier = self.periods.earlier_promotion;
        let mut recent = self.newest_first().take(weeks);
        recent.any(|(_, period)| period.promotions > 0)
            || earlier.is_some_and(|week| last.after(week) < weeks as i64)
    }

    /// Whether the kits are known to lack a mode. A harness's log does not say which it has.
    fn lacks_mode(&self, name: &str) -> bool {
        let mut modes = self.runs.iter().flat_map(|run| &run.modes).peekable();
        !self.periods.totals.mode_shares.contains_key(name)
            && modes.peek().is_some()
            && !modes.any(|mode| mode.eq_ignore_ascii_case(name))
    }

    /// The diagnoses that apply. Each compares a host only with itself.
    pub fn diagnoses(&self) -> Vec<Diagnosis> {
        let (periods, trends) = (self.periods, Trends::of(self.periods));
        let computation = trends.computation_fraction.iter().flat_map(|it| &it.hosts);
        let is_promoted = periods.totals.promotions > 0 || periods.earlier_promotion.is_some();
        let untaught = computation
            .clone()
            .filter(|it| is_promoted && it.movement.is_stuck(Direction::Falling, 0.0));

        // Claims that no transcript accounts for go with the shell use of all hosts.
        let shell_use_falls = |host: &str| {
            let own = computation.clone().find(|it| it.host == host);
            let own = own.map(|it| it.movement);
            own.or(trends.computation_fraction.as_ref().map(|it| it.overall))
                .is_some_and(|movement| movement.direction == Direction::Falling)
        };
        let divergence = trends.divergence_rate.iter().flat_map(|it| &it.hosts);
        let misled = divergence
            .filter(|it| it.movement.direction == Direction::Rising && shell_use_falls(&it.host));

        let is_reviewed = self.has_recent_promotion(BASELINE_WEEKS);
        let repeating = periods.hosts.iter().filter(|(_, weeks)| {
            let repeats = weeks.values().map(|it| it.composition.repeated_pattern);
            let shell_calls = weeks.values().map(|it| it.shell_calls);
            let repeats = share(repeats.sum(), shell_calls.sum());
            !is_reviewed && repeats.is_some_and(|share| share >= MANY_REPEATS)
        });

        let all: [(Vec<String>, _, _); 3] = [
            (
                untaught.map(|it| it.host.clone()).collect(),
                "teach",
                "There are promotions, but shell use has not fallen: agents do not know the new tools. Teach them, with `scantpy kit prompt`.",
            ),
            (
                misled.map(|it| it.host.clone()).collect(),
                "fix_tool",
                "Shell use is falling, but divergence is rising: a tool promises more than it does. Fix the tool.",
            ),
            (
                repeating.map(|(host, _)| host.clone()).collect(),
                "review",
                "There are many repeated patterns, but no recent promotions: nobody is reviewing the candidates. Run `scantpy ratchet discover`.",
            ),
        ];
        let found = all.into_iter().filter(|(hosts, ..)| !hosts.is_empty());
        let diagnosis = |(hosts, code, finding): (Vec<String>, _, &str)| {
            let labels: Vec<_> = hosts.iter().map(|host| label(host)).collect();
            let message = match periods.hosts.len() {
                1 => finding.to_owned(),
                _ => format!("{finding} Seen in: {}.", labels.join(", ")),
            };
            Diagnosis {
                code,
                message,
                hosts,
            }
        };
        found.map(diagnosis).collect()
    }
}

pub(super) fn ratchet_rate(facts: &Facts) -> Vec<String> {
    let waiting = facts.candidates.len() as u64;
    let is_stalled = waiting > 0 && !facts.has_recent_promotion(1);
    Vec::from_iter(is_stalled.then(|| {
        format!(
            "no promotion in the last week, with {} waiting",
            count(waiting, "candidate")
        )
    }))
}

pub(super) fn trust_gap(facts: &Facts) -> Vec<String> {
    let totals = &facts.periods.totals;
    if totals.divergence_rate == Some(0.0) {
        return vec![format!(
            "divergence is always 0%, in {}: the claims may be too easy",
            count(totals.checks, "check")
        )];
    }
    Vec::from_iter(facts.past(
        "divergence is",
        |period| period.divergence_rate,
        |share| share > 0.2,
    ))
}

pub(super) fn failure_composition(facts: &Facts) -> Vec<String> {
    let blocked = |period: &Period| {
        let kinds = &period.composition;
        let blocked = kinds.permission_denial + kinds.timeout;
        share(
            blocked,
            blocked + kinds.repeated_pattern + kinds.other_failure,
        )
    };
    Vec::from_iter(facts.past(
        "among failed and repeated calls, denials and timeouts are",
        blocked,
        |share| share > 0.5,
    ))
}

pub(super) fn mode_utilization(facts: &Facts) -> Vec<String> {
    let past = |mode: &str, is_past| {
        facts.past(
            &format!("{mode} takes"),
            |period| period.mode(mode),
            is_past,
        )
    };
    let found = [
        past("debug", |share| share > 0.4),
        past("review", |share| share < 0.1).filter(|_| !facts.lacks_mode("review")),
        past("plan", |share| share > 0.2),
    ];
    found.into_iter().flatten().collect()
}

pub(super) fn computation_channel_fraction(facts: &Facts) -> Vec<String> {
    let trend = Trends::of(facts.periods).computation_fraction;
    unless_moving(trend, Direction::Falling, 0.0)
}

pub(super) fn self_service_ratio(facts: &Facts) -> Vec<String> {
    let trend = Trends::of(facts.periods).self_service_ratio;
    unless_moving(trend, Direction::Rising, 1.0)
}

fn unless_moving(trend: Option<Trend>, wanted: Direction, goal: f64) -> Vec<String> {
    let stuck = trend.filter(|trend| trend.overall.is_stuck(wanted, goal));
    Vec::from_iter(stuck.map(|trend| format!("it is {}", trend.text())))
}
