//! [`Cost`]: what the tasks that use a pattern took, before and after it became a tool.
//!
//! Hosts count tokens differently and attract different work, so each is compared only with itself.
//! A task is on the side on which it used the pattern or the tool. One that used them on both is left
//! out, since its tokens belong to neither.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::report::label;
use super::tables::{Call, Promotion, RUN_LOG_HOST, Tables, share};
use super::terminal::count;

/// What stands in the place of a figure that the logs do not give.
pub const NO_DATA: &str = "no data";

/// The tasks of one host.
#[derive(Serialize)]
pub struct Cost {
    /// Empty if the log names none.
    pub host: String,
    /// Before the promotion, or all of them if there was none.
    pub before: Spending,
    /// After it.
    pub after: Spending,
}

/// The tasks on one side of a promotion.
#[derive(Default, Serialize)]
pub struct Spending {
    /// How many there are, with or without data.
    pub tasks: u64,
    /// Input, cached input and output together.
    pub tokens: Mean,
    /// The same without the input that came from the cache.
    pub uncached_tokens: Mean,
    /// Messages of the model.
    pub round_trips: Mean,
}

/// A mean over the tasks whose logs have the number.
#[derive(Default, Serialize)]
pub struct Mean {
    /// `None` without such a task.
    pub per_task: Option<f64>,
    /// How many there are.
    pub tasks: u64,
    #[serde(skip)]
    sum: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Before,
    After,
}

impl Cost {
    /// The cost of a pattern in each host that used it, or the tool that it was promoted to.
    pub fn of(tables: &Tables, pattern: &str, promotion: Option<&Promotion>) -> Vec<Cost> {
        let moment_of_use = |call: &Call| {
            let has_pattern = tables.patterns(call).any(|name| name == pattern);
            let Some(promotion) = promotion else {
                return has_pattern.then_some(Moment::Before);
            };
            if call.at? < promotion.promoted_at? {
                return has_pattern.then_some(Moment::Before);
            }
            let has_tool = || tables.tools(call).any(|name| name == promotion.tool_name);
            (has_pattern || has_tool()).then_some(Moment::After)
        };
        let mut hosts: BTreeMap<&str, [Spending; 2]> = BTreeMap::new();
        for calls in tables.tasks() {
            // The run log knows neither tokens nor turns.
            let told =
                (calls.iter()).filter(|call| tables.names.get(call.agent.host) != RUN_LOG_HOST);
            let mut uses = told.filter_map(|call| Some((call.agent.host, moment_of_use(call)?)));
            if let Some((host, moment)) = uses.next()
                && uses.all(|(_, other)| other == moment)
            {
                let sides = hosts.entry(tables.names.get(host)).or_default();
                sides[moment as usize].add(calls, tables);
            }
        }
        let cost = |(host, [before, after]): (&str, [Spending; 2])| Cost {
            host: host.to_owned(),
            before,
            after,
        };
        hosts.into_iter().map(cost).collect()
    }

    /// Its host, to be shown.
    pub fn label(&self) -> String {
        label(&self.host)
    }

    /// Both sides in a line, unless neither has data.
    pub fn line(&self) -> Option<String> {
        let (host, before, after) = (self.label(), self.before.text(), self.after.text());
        (self.before.round_trips.tasks + self.after.round_trips.tasks > 0)
            .then(|| format!("{host} before: {before}; after: {after}"))
    }
}

impl Spending {
    fn add(&mut self, calls: &[Call], tables: &Tables) {
        self.tasks += 1;
        let turns = tables.turns_of(calls[0].task);
        let mut numbers: BTreeSet<u32> = turns.iter().map(|turn| turn.number).collect();
        numbers.extend(calls.iter().map(|call| call.turn).filter(|&turn| turn > 0));
        // What is left of a task that `--since` cut would pass for a cheap one.
        if tables.input.since.is_some() && numbers.first() > Some(&1) {
            return;
        }
        let (uncached, cached) = turns.iter().fold((0_u64, 0_u64), |(new, old), turn| {
            let tokens = turn.tokens;
            let new = new
                .saturating_add(tokens.input)
                .saturating_add(tokens.output);
            (new, old.saturating_add(tokens.cached))
        });
        self.tokens.add(uncached.saturating_add(cached));
        self.uncached_tokens.add(uncached);
        self.round_trips.add(numbers.len() as u64);
    }

    /// Both figures in a phrase.
    fn text(&self) -> String {
        let (tokens, trips) = (&self.tokens, &self.round_trips);
        let tasks = |tasks| count(tasks, "task");
        match (tokens.short(), trips.short()) {
            (None, None) => NO_DATA.to_owned(),
            (Some(spent), Some(made)) if tokens.tasks == trips.tasks => format!(
                "{spent} tokens and {made} round trips per task ({})",
                tasks(trips.tasks)
            ),
            _ => format!(
                "per task, tokens: {}, round trips: {}",
                tokens.text(),
                trips.text()
            ),
        }
    }
}

impl Mean {
    /// No task is free, so zero means that the log does not say.
    fn add(&mut self, amount: u64) {
        self.tasks += u64::from(amount > 0);
        self.sum = self.sum.saturating_add(amount);
        self.per_task = share(self.sum, self.tasks);
    }

    fn short(&self) -> Option<String> {
        self.per_task.map(|mean| match mean {
            999_950.0.. => format!("{:.1}M", mean / 1e6),
            9_999.5.. => format!("{:.1}k", mean / 1e3),
            _ if mean >= 100.0 || mean.fract() == 0.0 => format!("{mean:.0}"),
            _ => format!("{mean:.1}"),
        })
    }

    /// The figure and the tasks behind it, like `1.2M (3 tasks)`.
    pub fn text(&self) -> String {
        self.short().map_or_else(
            || NO_DATA.to_owned(),
            |mean| format!("{mean} ({})", count(self.tasks, "task")),
        )
    }

    /// How it differs from an earlier one, like `+28%`.
    pub fn change_from(&self, earlier: &Mean) -> Option<String> {
        let ratio = self.per_task? / earlier.per_task?;
        Some(format!("{:+.0}%", (ratio - 1.0) * 100.0))
    }
}

/// A level, or that it is not known.
pub fn level_text(level: Option<u8>) -> String {
    level.map_or_else(|| NO_DATA.to_owned(), |level| level.to_string())
}
