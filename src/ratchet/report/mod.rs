//! [`Report`]: the six metrics by week, with their warnings, as JSON, text or a page.
//!
//! `period` counts, `metric` declares what is shown, `trend` and `verdict` judge, and `text` and `html` draw.

mod chart;
mod groups;
mod html;
mod metric;
mod period;
mod text;
mod trend;
mod verdict;

use serde::Serialize;

use super::logs::Input;
use super::pattern::Tally;
use super::tables::{Call, Promotion, Tables, share};
use super::terminal::{count, one_line, percent_or_dash};
use super::time::Week;
use groups::Breakdown;
pub use groups::Grouping;
use metric::{METRICS, Metric};
use period::{Period, Periods};
use trend::Trends;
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
    promotions: Vec<Effect<'a>>,
    candidates: Vec<Tally>,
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

/// A promotion, and what became of its pattern.
#[derive(Serialize)]
struct Effect<'a> {
    #[serde(flatten)]
    promotion: &'a Promotion,
    before: Use,
    after: Use,
    /// The logged runs that called the tool.
    tool_runs: u64,
}

/// A pattern's use on one side of its promotion.
#[derive(Serialize)]
struct Use {
    pattern_calls: u64,
    calls: u64,
    share: Option<f64>,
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
                .map(|row| Effect::of(row, tables))
                .collect(),
            candidates,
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

    fn headline(&self) -> String {
        let totals = &self.totals;
        let (calls, logs) = (count(totals.calls, "call"), count(self.input.files, "log"));
        format!(
            "{calls} in {logs}: {} in the shell, of which {} failed.",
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
            || "A trend needs two weeks of logs from the same host.".to_owned(),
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

    fn promotion_rows(&self) -> Vec<Vec<String>> {
        let side = |side: &Use| format!("{} ({})", side.pattern_calls, percent_or_dash(side.share));
        let row = |effect: &Effect| {
            let promotion = effect.promotion;
            let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
            vec![
                one_line(&promotion.tool_name, 40),
                one_line(&promotion.pattern, 40),
                or_dash(promotion.promoted_at.map(|at| at.week().to_string())),
                or_dash(promotion.source_frequency.map(|calls| calls.to_string())),
                percent_or_dash(promotion.source_success_rate),
                side(&effect.before),
                side(&effect.after),
                effect.tool_runs.to_string(),
            ]
        };
        let heading = [
            "tool",
            "pattern",
            "week",
            "frequency",
            "success",
            "calls before",
            "calls after",
            "tool runs",
        ];
        with_heading(&heading, self.promotions.iter().map(row))
    }

    fn candidate_rows(&self) -> Vec<Vec<String>> {
        let row = |tally: &Tally| {
            vec![
                one_line(&tally.pattern, 60),
                tally.calls.to_string(),
                percent_or_dash(tally.success_rate()),
            ]
        };
        with_heading(
            &["pattern", "calls", "success"],
            self.candidates.iter().take(SHOWN_CANDIDATES).map(row),
        )
    }
}

/// The rows under a heading, or nothing if there are none.
fn with_heading(
    heading: &[&str],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> Vec<Vec<String>> {
    let heading = (rows.len() > 0).then(|| heading.iter().map(|&label| label.to_owned()).collect());
    heading.into_iter().chain(rows).collect()
}

impl<'a> Effect<'a> {
    fn of(promotion: &'a Promotion, tables: &Tables) -> Effect<'a> {
        let side = |is_after: bool| {
            let on_side = |call: &&Call| {
                call.at
                    .zip(promotion.promoted_at)
                    .is_some_and(|(at, moment)| (at >= moment) == is_after)
            };
            let pattern_calls = tables
                .calls_with(&promotion.pattern)
                .filter(on_side)
                .count() as u64;
            let calls = tables.calls.iter().filter(on_side).count() as u64;
            Use {
                pattern_calls,
                calls,
                share: share(pattern_calls, calls),
            }
        };
        let runs = tables
            .rows
            .runs
            .iter()
            .filter(|run| run.own_tools.contains(&promotion.tool_name));
        Effect {
            promotion,
            before: side(false),
            after: side(true),
            tool_runs: runs.count() as u64,
        }
    }
}
