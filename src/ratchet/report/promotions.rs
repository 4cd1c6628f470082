//! [`Aftermath`]: a promotion, and what became of its pattern and of the cost of tasks.

use serde::Serialize;

use super::sheet::{Sheet, or_dash};
use crate::ratchet::cost::{Cost, Mean, Spending, level_text};
use crate::ratchet::tables::{Call, Promotion, Tables, share};
use crate::ratchet::terminal::{one_line, percent_or_dash};

/// One promotion.
#[derive(Serialize)]
pub struct Aftermath<'a> {
    #[serde(flatten)]
    promotion: &'a Promotion,
    before: Use,
    after: Use,
    /// The logged runs that called the tool.
    tool_runs: u64,
    cost: Vec<Cost>,
}

/// A pattern's use on one side of its promotion.
#[derive(Serialize)]
struct Use {
    pattern_calls: u64,
    calls: u64,
    share: Option<f64>,
}

impl<'a> Aftermath<'a> {
    /// Counts both sides.
    pub fn of(promotion: &'a Promotion, tables: &Tables) -> Self {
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
        Aftermath {
            promotion,
            before: side(false),
            after: side(true),
            tool_runs: runs.count() as u64,
            cost: Cost::of(tables, &promotion.pattern, Some(promotion)),
        }
    }

    /// The promotions, and their cost.
    pub fn sheets(all: &[Self]) -> [Sheet; 2] {
        let numbers = [
            "frequency",
            "success",
            "calls before",
            "calls after",
            "tool runs",
        ];
        [
            Sheet::new(
                "Promotions",
                (&["tool", "pattern", "week"], &numbers),
                all.iter().map(Self::row),
            ),
            Sheet::new(
                "Level and cost of promotions",
                (&["tool", "measure"], &["before", "after", "change"]),
                all.iter().flat_map(Self::cost_rows),
            )
            .noting("Level 4 is the shell. Cost is per task that used the pattern or the tool."),
        ]
    }

    fn row(&self) -> Vec<String> {
        let side = |side: &Use| format!("{} ({})", side.pattern_calls, percent_or_dash(side.share));
        let promotion = self.promotion;
        vec![
            one_line(&promotion.tool_name, 40),
            one_line(&promotion.pattern, 40),
            or_dash(promotion.promoted_at.map(|at| at.week())),
            or_dash(promotion.source_frequency),
            percent_or_dash(promotion.source_success_rate),
            side(&self.before),
            side(&self.after),
            self.tool_runs.to_string(),
        ]
    }

    fn cost_rows(&self) -> Vec<Vec<String>> {
        let promotion = self.promotion;
        let mut rows = vec![vec![
            one_line(&promotion.tool_name, 40),
            "level".to_owned(),
            level_text(promotion.level_before),
            level_text(promotion.level_after),
            String::new(),
        ]];
        let mut add = |host: &str, before: &Spending, after: &Spending| {
            let mut row = |what: &str, before: &Mean, after: &Mean| {
                let (measure, change) = (format!("{what}{host}"), after.change_from(before));
                rows.push(vec![
                    String::new(),
                    measure,
                    before.text(),
                    after.text(),
                    change.unwrap_or_default(),
                ]);
            };
            row("tokens", &before.tokens, &after.tokens);
            row("round trips", &before.round_trips, &after.round_trips);
        };
        for cost in &self.cost {
            add(&format!(", {}", cost.label()), &cost.before, &cost.after);
        }
        if self.cost.is_empty() {
            add("", &Spending::default(), &Spending::default());
        }
        rows
    }
}
