//! [`Breakdown`]: the report's numbers for each host or each model, as `--by` asks.

use serde::Serialize;

use super::Weekly;
use super::period::{Period, Periods};
use super::sheet::Sheet;
use super::trend::{Trends, label};
use crate::ratchet::tables::{Agent, Tables};
use crate::ratchet::terminal::percent_or_dash;

/// What the numbers are split by.
#[derive(Clone, Copy, Debug, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    /// Claude Code, Codex, Gemini CLI and so on
    Host,
    /// The model that made each call
    Model,
}

/// The numbers of each group.
#[derive(Serialize)]
pub struct Breakdown {
    by: Grouping,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct Group {
    /// Empty if the logs give none.
    name: String,
    totals: Period,
    weeks: Vec<Weekly>,
    trends: Trends,
}

impl Breakdown {
    /// Counts each group.
    pub fn of(tables: &Tables, by: Grouping) -> Breakdown {
        let name = |agent: Agent| {
            tables.names.get(match by {
                Grouping::Host => agent.host,
                Grouping::Model => agent.model,
            })
        };
        let group = |(name, periods): (&str, Periods)| Group {
            name: name.to_owned(),
            trends: Trends::of(&periods),
            totals: periods.totals,
            weeks: Vec::from_iter(
                (periods.weeks.into_iter()).map(|(week, period)| Weekly { week, period }),
            ),
        };
        let groups = Periods::grouped(tables, name).into_iter().map(group);
        Breakdown {
            by,
            groups: groups.collect(),
        }
    }

    /// Each group's weeks and totals.
    pub fn sheet(&self) -> Sheet {
        let by = match self.by {
            Grouping::Host => "host",
            Grouping::Model => "model",
        };
        let numbers = [
            "calls",
            "shell",
            "failed shell",
            "denied",
            "divergence",
            "debug",
            "self-service",
            "shell trend",
        ];
        let mut rows = Vec::new();
        for group in &self.groups {
            let row = |week: &str, period: &Period, trend: &str| {
                vec![
                    label(&group.name),
                    week.to_owned(),
                    period.calls.to_string(),
                    percent_or_dash(period.computation_fraction),
                    period.failed_shell_calls.to_string(),
                    percent_or_dash(period.boundary_hit_rate),
                    percent_or_dash(period.divergence_rate),
                    percent_or_dash(period.mode("debug")),
                    percent_or_dash(period.self_service_ratio),
                    trend.to_owned(),
                ]
            };
            for Weekly { week, period } in &group.weeks {
                let week = week.map_or_else(|| "no time".to_owned(), |week| week.to_string());
                rows.push(row(&week, period, ""));
            }
            let trend = group.trends.computation_fraction.as_ref();
            let trend = trend.map_or("-", |trend| trend.overall.direction.word());
            rows.push(row("all", &group.totals, trend));
        }
        Sheet::new(format!("By {by}"), (&[by, "week"], &numbers), rows)
    }
}
