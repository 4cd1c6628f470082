//! [`Trend`]: which way a share moves, with each host compared only with itself.
//!
//! Say one host goes from 8 to 9 shell calls in 10, while a second stays at 3 in 10 and goes from 10
//! calls to 90. Together they fall from 55% to 36%, though neither fell. So the earlier shares are
//! weighed as the last week mixes the hosts: 0.1 * 80% + 0.9 * 30% is 35%, and the trend is flat.
//! Where one host rises and another falls, it is mixed.

use serde::Serialize;

use super::period::{Period, Periods, Weeks};
use crate::ratchet::tables::{RUN_LOG_HOST, share};
use crate::ratchet::terminal::{one_line, percent};
use crate::ratchet::time::Week;

/// A trend compares the last week with up to this many before it.
pub const BASELINE_WEEKS: usize = 4;
/// A share that moves by less than this is flat.
const FLAT: f64 = 0.02;

/// The part and the whole of a share.
type Counts = fn(&Period) -> (u64, u64);

/// Which way a share moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Up by two points or more.
    Rising,
    /// Neither.
    Flat,
    /// Down by two points or more.
    Falling,
    /// Up for one host, and down for another.
    Mixed,
}

/// A share in the last week that has one, against the weeks before.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Movement {
    /// Which way it moves.
    pub direction: Direction,
    /// The share in the weeks before, taken together.
    pub before: f64,
    /// The share in the last week.
    pub last: f64,
}

/// The movement of the hosts that have data both in the last week and before it.
#[derive(Clone, Debug, Serialize)]
pub struct Trend {
    /// Of them all.
    #[serde(flatten)]
    pub overall: Movement,
    /// Of each.
    pub hosts: Vec<HostTrend>,
    /// Whether the logs have several hosts, so that the words must say which they are about.
    #[serde(skip)]
    is_among_others: bool,
}

/// One host's part in a [`Trend`].
#[derive(Clone, Debug, Serialize)]
pub struct HostTrend {
    /// Its name, which is empty if the logs give none.
    pub host: String,
    /// Its own movement.
    #[serde(flatten)]
    pub movement: Movement,
    /// The whole of its share in the last week.
    #[serde(skip)]
    weight: u64,
}

/// The trends that the verdicts use. Each needs two weeks of data from one host.
#[derive(Debug, Serialize)]
pub struct Trends {
    /// Of shell calls among calls.
    pub computation_fraction: Option<Trend>,
    /// Of wrong claims among claims.
    pub divergence_rate: Option<Trend>,
    /// Of promoted tools among runs.
    pub self_service_ratio: Option<Trend>,
}

impl Trends {
    /// The three trends.
    pub fn of(periods: &Periods) -> Trends {
        let all = Vec::from_iter(&periods.hosts);
        // The run log sees no shell, so beside a transcript its calls would only blur the trend.
        let mut with_shell = all.clone();
        with_shell.retain(|(host, _)| *host != RUN_LOG_HOST || all.len() == 1);
        Trends {
            computation_fraction: Trend::of(&with_shell, |week| (week.shell_calls, week.calls)),
            divergence_rate: Trend::of(&all, |week| (week.divergent_checks, week.checks)),
            self_service_ratio: Trend::of(&all, |week| (week.validated_queries, week.queries())),
        }
    }
}

impl Direction {
    /// Its name.
    pub fn word(self) -> &'static str {
        match self {
            Direction::Rising => "rising",
            Direction::Flat => "flat",
            Direction::Falling => "falling",
            Direction::Mixed => "mixed",
        }
    }
}

impl Movement {
    fn between(before: f64, last: f64) -> Movement {
        // Rounding must not make a move of exactly two points flat.
        let direction = match last - before {
            change if change.abs() < FLAT - 1e-9 => Direction::Flat,
            change if change > 0.0 => Direction::Rising,
            _ => Direction::Falling,
        };
        Movement {
            direction,
            before,
            last,
        }
    }

    /// Whether it fails to go the `wanted` way. A share at its `goal` can go no further.
    pub fn is_stuck(&self, wanted: Direction, goal: f64) -> bool {
        self.direction != wanted && self.last != goal
    }

    fn text(&self) -> String {
        let (last, before) = (percent(self.last), percent(self.before));
        let word = self.direction.word();
        format!("{word}: {last} in the last week, {before} before")
    }
}

impl Trend {
    fn of(all: &[(&String, &Weeks)], counts: Counts) -> Option<Trend> {
        let newest = |(_, weeks): &(_, &Weeks)| newest_first(weeks, counts).next();
        let (last_week, _) = all.iter().filter_map(newest).max()?;
        let of_host = |&(host, weeks): &(&String, &Weeks)| {
            let mut weeks = newest_first(weeks, counts);
            let (_, (part, whole)) = weeks.next().filter(|(week, _)| *week == last_week)?;
            let earlier = weeks
                .take(BASELINE_WEEKS)
                .fold((0, 0), |sum, (_, week)| (sum.0 + week.0, sum.1 + week.1));
            Some(HostTrend {
                host: host.clone(),
                movement: Movement::between(share(earlier.0, earlier.1)?, share(part, whole)?),
                weight: whole,
            })
        };
        let hosts: Vec<HostTrend> = all.iter().filter_map(of_host).collect();
        let overall = match &hosts[..] {
            [] => return None,
            [only] => only.movement,
            several => weighed(several),
        };
        Some(Trend {
            overall,
            is_among_others: all.len() > 1,
            hosts,
        })
    }

    /// The trend in words, with each host's if there are several.
    pub fn text(&self) -> String {
        let each = self
            .hosts
            .iter()
            .map(|HostTrend { host, movement, .. }| format!("{} {}", label(host), movement.text()));
        match &self.hosts[..] {
            [only] if self.is_among_others => {
                format!("{} ({} only)", self.overall.text(), label(&only.host))
            }
            [_] => self.overall.text(),
            _ => format!(
                "{} ({})",
                self.overall.text(),
                Vec::from_iter(each).join("; ")
            ),
        }
    }
}

/// A host's or a model's name, as it is shown.
pub fn label(name: &str) -> String {
    one_line(if name.is_empty() { "unknown" } else { name }, 40)
}

fn weighed(hosts: &[HostTrend]) -> Movement {
    let whole: u64 = hosts.iter().map(|host| host.weight).sum();
    let mean = |side: fn(&Movement) -> f64| {
        let parts = hosts.iter().map(|it| side(&it.movement) * it.weight as f64);
        parts.sum::<f64>() / whole as f64
    };
    let mut overall = Movement::between(mean(|it| it.before), mean(|it| it.last));
    let some_host_is = |way| hosts.iter().any(|host| host.movement.direction == way);
    if some_host_is(Direction::Rising) && some_host_is(Direction::Falling) {
        overall.direction = Direction::Mixed;
    }
    overall
}

/// The counts of the weeks that have any.
fn newest_first(weeks: &Weeks, counts: Counts) -> impl Iterator<Item = (Week, (u64, u64))> {
    let dated = move |(week, period): (&Option<Week>, &Period)| Some(((*week)?, counts(period)));
    let all = weeks.iter().rev().filter_map(dated);
    all.filter(|(_, (_, whole))| *whole > 0)
}
