//! [`Report`]: the six metrics by week, with their warnings, as JSON, text or a page.
//!
//! `period` counts, `metric` declares what is shown, `trend` and `verdict` judge, and `text` and `html` draw.
//! `groups`, `promotions`, `steering` and `replay` each give the [`Sheet`]s below the metrics.

mod chart;
mod groups;
mod html;
mod metric;
mod period;
mod promotions;
mod replay;
mod sheet;
mod steering;
mod text;
mod trend;
mod verdict;

use std::collections::BTreeMap;

use serde::Serialize;

use super::Error;
use super::logs::Input;
use super::pattern::Tally;
use super::tables::Tables;
use super::terminal::{count, one_line, percent_or_dash};
use super::time::Week;
use crate::engine::Kit;
use groups::Breakdown;
pub use groups::Grouping;
use metric::{METRICS, Metric};
use period::{Period, Periods, Weeks};
use promotions::Aftermath;
use replay::Rehearsal;
use sheet::Sheet;
use steering::{AdviceCount, SwitchCount};
use trend::Trends;
pub(super) use trend::label;
use verdict::{Diagnosis, Facts};

/// The terminal and the page list this many candidates.
const SHOWN_CANDIDATES: usize = 10;

/// The report.
#[derive(Serialize)]
pub struct Report<'a> {
    schema: u32,
    input: &'a Input,
    totals: Period,
    weeks: Vec<Weekly>,
    trends: Trends,
    #[serde(flatten)]
    breakdown: Option<Breakdown>,
    metrics: Vec<Status>,
    diagnoses: Vec<Diagnosis>,
    promotions: Vec<Aftermath<'a>>,
    candidates: Vec<Tally>,
    mode_switches: Vec<SwitchCount<'a>>,
    advice: Vec<AdviceCount<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<Rehearsal>,
    #[serde(skip)]
    hosts: BTreeMap<String, Weeks>,
}

#[derive(Serialize)]
struct Weekly {
    week: Option<Week>,
    #[serde(flatten)]
    period: Period,
}

/// How a metric stands.
#[derive(Serialize)]
struct Status {
    name: &'static str,
    warn_when: &'static str,
    warnings: Vec<String>,
    no_data: Option<&'static str>,
    #[serde(skip)]
    metric: &'static Metric,
}

impl<'a> Report<'a> {
    /// Counts and judges.
    pub fn of(tables: &'a Tables) -> Report<'a> {
        let periods = Periods::of(tables);
        let mut candidates = Tally::ranked(tables);
        candidates.retain(Tally::is_waiting);
        let facts = Facts {
            periods: &periods,
            candidates: &candidates,
            runs: &tables.rows.runs,
        };
        let status = |metric: &'static Metric| Status {
            name: metric.name,
            warn_when: metric.threshold,
            warnings: (metric.warnings)(&facts),
            no_data: (metric.missing)(&periods.totals),
            metric,
        };
        Report {
            schema: 1,
            input: &tables.input,
            trends: Trends::of(&periods),
            breakdown: None,
            metrics: METRICS.iter().map(status).collect(),
            diagnoses: facts.diagnoses(),
            promotions: tables
                .rows
                .promotions
                .iter()
                .map(|row| Aftermath::of(row, tables))
                .collect(),
            candidates,
            mode_switches: SwitchCount::of(tables),
            advice: AdviceCount::of(tables),
            replay: None,
            hosts: periods.hosts,
            totals: periods.totals,
            weeks: periods
                .weeks
                .into_iter()
                .map(|(week, period)| Weekly { week, period })
                .collect(),
        }
    }

    /// Adds the numbers of each host or model.
    pub fn split(&mut self, tables: &Tables, by: Grouping) {
        self.breakdown = Some(Breakdown::of(tables, by));
    }

    /// Adds what the kit's controller would have done.
    pub fn replay(&mut self, tables: &Tables, kit: &Kit) -> Result<(), Error> {
        self.replay = Some(Rehearsal::of(tables, kit)?);
        Ok(())
    }

    fn headline(&self) -> String {
        let totals = &self.totals;
        let (calls, logs) = (count(totals.calls, "call"), count(self.input.files, "log"));
        let since = self.input.since.map(|start| format!(" since {start}"));
        let since = since.unwrap_or_default();
        format!(
            "{calls} in {logs}{since}: {} in the shell, of which {} failed.",
            totals.shell_calls, totals.failed_shell_calls
        )
    }

    /// The trend of a metric that warns by its trend and has no warning, or why it has none.
    fn trend_note(&self, status: &Status) -> Option<String> {
        let trend = match status.name {
            _ if status.no_data.is_some() || !status.warnings.is_empty() => return None,
            "computation_channel_fraction" => &self.trends.computation_fraction,
            "self_service_ratio" => &self.trends.self_service_ratio,
            _ => return None,
        };
        Some(trend.as_ref().map_or_else(
            || "A trend needs two weeks of logs from one host, up to the last week.".to_owned(),
            |trend| format!("It is {}.", trend.text()),
        ))
    }

    /// A metric's heading row, its weeks and its totals. Without any data there are no rows.
    fn metric_rows(&self, metric: &Metric) -> Vec<Vec<String>> {
        if !metric.shows(&self.totals) {
            return Vec::new();
        }
        let row = |label: String, period| {
            [label]
                .into_iter()
                .chain(metric.columns.iter().map(|column| column.text(period)))
                .collect()
        };
        let heading = ["week"]
            .into_iter()
            .chain(metric.columns.iter().map(metric::Column::label));
        let mut rows = vec![heading.map(String::from).collect()];
        for Weekly { week, period } in &self.weeks {
            if week.is_some() || metric.shows(period) {
                rows.push(row(
                    week.map_or_else(|| "no time".to_owned(), |week| week.to_string()),
                    period,
                ));
            }
        }
        rows.push(row("all".to_owned(), &self.totals));
        rows
    }

    /// The tables that have rows, in the order in which they are shown.
    fn sheets(&self) -> Vec<Sheet> {
        let candidate = |tally: &Tally| {
            vec![
                one_line(&tally.pattern, 60),
                tally.calls.to_string(),
                percent_or_dash(tally.success_rate()),
            ]
        };
        let mut sheets = Vec::from_iter(self.breakdown.as_ref().map(Breakdown::sheet));
        sheets.extend(Aftermath::sheets(&self.promotions));
        sheets.push(Sheet::new(
            "Candidates",
            (&["pattern"], &["calls", "success"]),
            self.candidates.iter().take(SHOWN_CANDIDATES).map(candidate),
        ));
        sheets.push(SwitchCount::sheet(&self.mode_switches));
        sheets.push(AdviceCount::sheet(&self.advice));
        sheets.retain(|sheet| !sheet.is_empty());
        sheets.extend(self.replay.iter().flat_map(Rehearsal::sheets));
        sheets
    }
}
