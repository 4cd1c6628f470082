//! [`METRICS`]: the six metrics, each declared once for the terminal, the JSON and the page.

use super::period::Period;
use super::verdict::{self, Facts};
use crate::ratchet::terminal::percent_or_dash;

const MODES: [&str; 5] = [
    "debug",
    "implementation",
    "test_development",
    "review",
    "plan",
];

/// One of the six.
pub struct Metric {
    /// Its key in JSON, and its view in SQL.
    pub name: &'static str,
    /// What it measures.
    pub definition: &'static str,
    /// When it warns.
    pub threshold: &'static str,
    /// What is missing from the logs, and how to get it.
    pub missing: fn(&Period) -> Option<&'static str>,
    /// Its warnings.
    pub warnings: fn(&Facts) -> Vec<String>,
    /// Its numbers.
    pub columns: &'static [Column],
    /// How the first so many columns are drawn.
    pub chart: (Chart, usize),
}

/// A kind of chart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chart {
    /// A line for each column.
    Lines,
    /// A line of the column for each host, since their sum moves with their mix.
    Hosts,
    /// Bars of counts.
    Bars,
    /// Bars that the columns fill together.
    Stack,
}

/// One number of each period.
pub enum Column {
    /// A count.
    Count(&'static str, fn(&Period) -> u64),
    /// A share.
    Share(&'static str, fn(&Period) -> Option<f64>),
}

use Column::{Count, Share};

const NO_CALLS: &str = "No tool calls. Name Claude Code transcripts, Codex rollouts or a flat log.";

fn no_calls(totals: &Period) -> Option<&'static str> {
    (totals.calls == 0).then_some(NO_CALLS)
}

/// The metrics, in the order of the report.
pub static METRICS: [Metric; 6] = [
    Metric {
        name: "ratchet_rate",
        definition: "Patterns that became tools.",
        threshold: "zero while candidates wait",
        missing: |totals| {
            (totals.promotions == 0)
                .then_some("No promotions. `scantpy ratchet promote` records them in the project.")
        },
        warnings: verdict::ratchet_rate,
        columns: &[Count("promotions", |period| period.promotions)],
        chart: (Chart::Bars, 1),
    },
    Metric {
        name: "trust_gap",
        definition: "The share of calls that a rule denied, and of checked claims that were wrong.",
        threshold: "divergence above 20%, or always 0%",
        missing: |totals| {
            (totals.checks == 0).then_some(
                "No claims were checked. Have agents pass `--expect-changes N` to `scantpy run`.",
            )
        },
        warnings: verdict::trust_gap,
        columns: &[
            Share("boundary hits", |period| period.boundary_hit_rate),
            Share("divergence", |period| period.divergence_rate),
            Count("checks", |period| period.checks),
        ],
        chart: (Chart::Lines, 2),
    },
    Metric {
        name: "failure_composition",
        definition: "How calls ended, and success in the first and second halves of tasks.",
        threshold: "denials and timeouts dominate",
        missing: no_calls,
        warnings: verdict::failure_composition,
        columns: &[
            Count("denied", |period| period.composition.permission_denial),
            Count("timeout", |period| period.composition.timeout),
            Count("repeated", |period| period.composition.repeated_pattern),
            Count("failed", |period| period.composition.other_failure),
            Count("success", |period| period.composition.success),
            Count("no result", |period| {
                period.composition.unanswered + period.composition.cancelled
            }),
            Share("early", |period| period.early_success_rate),
            Share("late", |period| period.late_success_rate),
            Count("out of context", |period| period.exhausted_tasks),
        ],
        chart: (Chart::Stack, 6),
    },
    Metric {
        name: "mode_utilization",
        definition: "The share of time in each mode of work.",
        threshold: "debug above 40%, review below 10%, plan above 20%",
        missing: |totals| {
            totals.mode_shares.is_empty().then_some(
                "No modes. Serve a kit that has modes, or have a harness log {timestamp, task_id, to_mode} at each switch, and name that file.",
            )
        },
        warnings: verdict::mode_utilization,
        columns: &[
            Share("debug", |period| period.mode("debug")),
            Share("implementation", |period| period.mode("implementation")),
            Share("test development", |period| period.mode("test_development")),
            Share("review", |period| period.mode("review")),
            Share("plan", |period| period.mode("plan")),
            Share("other", |period| {
                let others = period
                    .mode_shares
                    .iter()
                    .filter(|(mode, _)| !MODES.contains(&mode.as_str()));
                period
                    .mode("debug")
                    .map(|_| others.fold(0.0, |sum, (_, share)| sum + share))
            }),
        ],
        chart: (Chart::Stack, 6),
    },
    Metric {
        name: "computation_channel_fraction",
        definition: "Shell calls over all calls.",
        threshold: "flat or rising",
        missing: no_calls,
        warnings: verdict::computation_channel_fraction,
        columns: &[
            Share("fraction", |period| period.computation_fraction),
            Count("shell calls", |period| period.shell_calls),
            Count("calls", |period| period.calls),
        ],
        chart: (Chart::Hosts, 1),
    },
    Metric {
        name: "self_service_ratio",
        definition: "Runs that call only promoted tools, over all runs.",
        threshold: "flat or falling",
        missing: |totals| {
            (totals.queries() == 0).then_some("No runs. Each `scantpy run` adds one to the run log; name that file too, or name no files.")
        },
        warnings: verdict::self_service_ratio,
        columns: &[
            Share("ratio", |period| period.self_service_ratio),
            Count("promoted", |period| period.validated_queries),
            Count("ad hoc", |period| period.ad_hoc_queries),
        ],
        chart: (Chart::Hosts, 1),
    },
];

impl Metric {
    /// Its name as a heading.
    pub fn title(&self) -> String {
        let words = self.name.replace("self_", "self-").replace('_', " ");
        words[..1].to_uppercase() + &words[1..]
    }

    /// Whether a period has anything to show.
    pub fn shows(&self, period: &Period) -> bool {
        self.columns.iter().any(|column| match column {
            Count(_, count) => count(period) > 0,
            Share(_, share) => share(period).is_some(),
        })
    }
}

impl Column {
    /// Its heading.
    pub fn label(&self) -> &'static str {
        let (Count(label, _) | Share(label, _)) = self;
        label
    }

    /// Its number in a period.
    pub fn value(&self, period: &Period) -> Option<f64> {
        match self {
            Count(_, count) => Some(count(period) as f64),
            Share(_, share) => share(period),
        }
    }

    /// That number as text.
    pub fn text(&self, period: &Period) -> String {
        match self {
            Count(_, count) => count(period).to_string(),
            Share(_, share) => percent_or_dash(share(period)),
        }
    }
}
