//! [`Aftermath`]: a promotion, and what became of its pattern and of the cost of tasks.

use std::collections::BTreeMap;

use serde::Serialize;

use super::sheet::{Sheet, or_dash};
use super::trend::label;
use crate::ratchet::cost::{Cost, Mean, NO_DATA, Spending, level_text};
use crate::ratchet::tables::{Promotion, Tables, share};
use crate::ratchet::terminal::{one_line, percent, percent_or_dash};

/// One promotion.
#[derive(Serialize)]
pub struct Aftermath<'a> {
    #[serde(flatten)]
    promotion: &'a Promotion,
    /// Of all hosts together, so its shares move with their mix.
    #[serde(flatten)]
    overall: Sides,
    /// Those that used the pattern.
    hosts: Vec<HostSides<'a>>,
    /// The runs of the tool, by the run log or by the calls that name it, whichever has more.
    tool_runs: u64,
    cost: Vec<Cost>,
}

#[derive(Serialize)]
struct HostSides<'a> {
    host: &'a str,
    #[serde(flatten)]
    sides: Sides,
}

#[derive(Default, Serialize)]
struct Sides {
    before: Use,
    after: Use,
}

/// A pattern's use on one side of its promotion.
#[derive(Default, Serialize)]
struct Use {
    pattern_calls: u64,
    calls: u64,
    share: Option<f64>,
}

impl Use {
    fn text(&self) -> String {
        self.share.map_or_else(
            || NO_DATA.to_owned(),
            |share| format!("{} ({})", self.pattern_calls, percent(share)),
        )
    }
}

impl<'a> Aftermath<'a> {
    /// Counts both sides.
    pub fn of(promotion: &'a Promotion, tables: &'a Tables) -> Self {
        let mut hosts: BTreeMap<&str, Sides> = BTreeMap::new();
        let (mut overall, mut tool_calls) = (Sides::default(), 0);
        for call in &tables.calls {
            let Some((at, moment)) = call.at.zip(promotion.promoted_at) else {
                continue;
            };
            let has_pattern = tables.patterns(call).any(|name| name == promotion.pattern);
            let host = hosts.entry(tables.names.get(call.agent.host)).or_default();
            for Sides { before, after } in [host, &mut overall] {
                let side = if at < moment { before } else { after };
                side.pattern_calls += u64::from(has_pattern);
                side.calls += 1;
                side.share = share(side.pattern_calls, side.calls);
            }
            let mut tools = tables.tools(call);
            tool_calls += u64::from(at >= moment && tools.any(|name| name == promotion.tool_name));
        }
        hosts.retain(|_, it| it.before.pattern_calls + it.after.pattern_calls > 0);
        let runs = tables.rows.runs.iter();
        let runs = runs.filter(|run| run.own_tools.contains(&promotion.tool_name));
        Aftermath {
            promotion,
            overall,
            hosts: Vec::from_iter(
                hosts
                    .into_iter()
                    .map(|(host, sides)| HostSides { host, sides }),
            ),
            tool_runs: tool_calls.max(runs.count() as u64),
            cost: Cost::of(tables, &promotion.pattern, Some(promotion)),
        }
    }

    /// The promotions, and their cost.
    pub fn sheets(all: &[Self]) -> [Sheet; 2] {
        let numbers = ["frequency", "success", "tool runs"];
        [
            Sheet::new(
                "Promotions",
                (&["tool", "pattern", "week"], &numbers),
                all.iter().map(Self::row),
            ),
            Sheet::new(
                "Level, use and cost of promotions",
                (&["tool", "measure"], &["before", "after", "change"]),
                all.iter().flat_map(Self::cost_rows),
            )
            .noting("Level 4 is the shell. Cost is per task that used the pattern or the tool."),
        ]
    }

    fn row(&self) -> Vec<String> {
        let promotion = self.promotion;
        vec![
            one_line(&promotion.tool_name, 40),
            one_line(&promotion.pattern, 40),
            or_dash(promotion.promoted_at.map(|at| at.week())),
            or_dash(promotion.source_frequency),
            percent_or_dash(promotion.source_success_rate),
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
        rows.extend(self.hosts.iter().map(|HostSides { host, sides }| {
            vec![
                String::new(),
                format!("pattern calls, {}", label(host)),
                sides.before.text(),
                sides.after.text(),
                String::new(),
            ]
        }));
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
