//! [`Period`]: the counts of one week, or of all, and the shares that follow from them.
//!
//! `sql/ratchet.sql` defines the same numbers for DuckDB, and a test holds the two together.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::Serialize;

use crate::ratchet::tables::{Agent, Call, Ending, QueryType, Tables, share};
use crate::ratchet::time::{Time, Week};

/// The numbers of one period. A share of nothing is `None`.
#[derive(Debug, Default, Serialize)]
pub struct Period {
    /// Tool calls.
    pub calls: u64,
    /// Those that used the shell.
    pub shell_calls: u64,
    /// Those of them that failed.
    pub failed_shell_calls: u64,
    /// Shell calls over all calls.
    pub computation_fraction: Option<f64>,
    /// Patterns that became tools.
    pub promotions: u64,
    /// The share of calls that a rule denied.
    pub boundary_hit_rate: Option<f64>,
    /// Claims that were checked.
    pub checks: u64,
    /// Those that were wrong.
    pub divergent_checks: u64,
    /// Their share.
    pub divergence_rate: Option<f64>,
    /// The calls by how they ended.
    pub composition: Composition,
    /// The share of successes in the first halves of tasks.
    pub early_success_rate: Option<f64>,
    /// The same in the second halves.
    pub late_success_rate: Option<f64>,
    /// Tasks that ran out of context.
    pub exhausted_tasks: u64,
    /// Each mode's share of the time.
    pub mode_shares: BTreeMap<String, f64>,
    /// Runs of promoted tools alone.
    pub validated_queries: u64,
    /// Other runs.
    pub ad_hoc_queries: u64,
    /// The former over both.
    pub self_service_ratio: Option<f64>,
    /// The successes and the results, early and then late.
    #[serde(skip)]
    halves: [(u64, u64); 2],
    #[serde(skip)]
    mode_ms: BTreeMap<String, u64>,
    #[serde(skip)]
    exhausted: BTreeSet<String>,
}

/// Each call counts in the first of these that fits.
#[derive(Debug, Default, Serialize)]
pub struct Composition {
    /// Failed, with a result that speaks of permission, or was rejected at a prompt.
    pub permission_denial: u64,
    /// Was stopped for taking too long.
    pub timeout: u64,
    /// A successful shell call whose arguments recur in its task.
    pub repeated_pattern: u64,
    /// Failed otherwise.
    pub other_failure: u64,
    /// Succeeded.
    pub success: u64,
    /// Was stopped by the host or the user.
    pub cancelled: u64,
    /// The logs hold no result.
    pub unanswered: u64,
}

/// The rows of each week. Those without a time are in the week `None`.
pub type Weeks = BTreeMap<Option<Week>, Period>;

/// The totals, and each week.
#[derive(Debug, Default)]
pub struct Periods {
    /// All rows.
    pub totals: Period,
    /// The rows of each week.
    pub weeks: Weeks,
    /// The same for each host. Hosts differ too much for a trend across them.
    pub hosts: BTreeMap<String, Weeks>,
    /// The week of the last promotion before `--since`, which the counts leave out.
    pub earlier_promotion: Option<Week>,
}

impl Periods {
    /// Counts all tables.
    pub fn of(tables: &Tables) -> Periods {
        let mut periods = Periods::grouped(tables, |_| ())
            .remove(&())
            .unwrap_or_default();
        for row in &tables.rows.promotions {
            let week = row.promoted_at.map(Time::week);
            if row.promoted_at < tables.input.since {
                periods.earlier_promotion = week;
            } else {
                periods.totals.promotions += 1;
                periods.weeks.entry(week).or_default().promotions += 1;
            }
        }
        periods
    }

    /// Counts what agents did, apart for each `key`. Promotions are no agent's.
    pub fn grouped<K: Ord>(tables: &Tables, key: impl Fn(Agent) -> K) -> BTreeMap<K, Periods> {
        let mut groups: BTreeMap<K, Periods> = BTreeMap::new();
        let mut add = |agent: Agent, at: Option<Time>, count: &dyn Fn(&mut Period)| {
            let periods = groups.entry(key(agent)).or_default();
            let host = tables.names.get(agent.host).to_owned();
            count(&mut periods.totals);
            for weeks in [&mut periods.weeks, periods.hosts.entry(host).or_default()] {
                count(weeks.entry(at.map(Time::week)).or_default());
            }
        };
        for calls in tables.tasks() {
            let mut uses: HashMap<u64, u32> = HashMap::default();
            for call in calls.iter().filter(|call| call.is_shell()) {
                *uses.entry(call.fingerprint).or_default() += 1;
            }
            for (position, call) in calls.iter().enumerate() {
                let recurs = call.is_shell() && uses[&call.fingerprint] > 1;
                let is_late = position * 2 >= calls.len();
                add(call.agent, call.at, &|period| {
                    period.add_call(call, recurs, is_late);
                });
            }
        }
        let mut add_row = |task_id: &str, at, count: &dyn Fn(&mut Period)| {
            add(tables.agent_at(task_id, at), at, count);
        };
        let rows = &tables.rows;
        for row in &rows.checks {
            add_row(&row.task_id, row.checked_at, &|period| {
                period.checks += 1;
                period.divergent_checks += u64::from(row.divergence);
            });
        }
        for row in &rows.transitions {
            if let Some(duration) = row.duration_ms.filter(|&duration| duration > 0) {
                add_row(&row.task_id, row.transitioned_at, &|period| {
                    *period.mode_ms.entry(row.to_mode.clone()).or_default() += duration;
                });
            }
        }
        for row in &rows.queries {
            add_row(
                &row.task_id,
                row.executed_at,
                &|period| match row.query_type {
                    QueryType::Validated => period.validated_queries += 1,
                    QueryType::AdHoc => period.ad_hoc_queries += 1,
                },
            );
        }
        for row in &rows.exhaustions {
            add_row(&row.task_id, row.exhausted_at, &|period| {
                period.exhausted.insert(row.task_id.clone());
            });
        }
        for periods in groups.values_mut() {
            periods.totals.derive_shares();
            let all = periods.hosts.values_mut().chain([&mut periods.weeks]);
            (all.flat_map(Weeks::values_mut)).for_each(Period::derive_shares);
        }
        groups
    }
}

impl Period {
    fn add_call(&mut self, call: &Call, recurs: bool, is_late: bool) {
        self.calls += 1;
        self.shell_calls += u64::from(call.is_shell());
        self.failed_shell_calls += u64::from(call.is_shell() && call.success() == Some(false));
        let kinds = &mut self.composition;
        *match call.ending {
            Ending::Denied | Ending::Rejected => &mut kinds.permission_denial,
            Ending::TimedOut => &mut kinds.timeout,
            Ending::Succeeded if recurs => &mut kinds.repeated_pattern,
            Ending::Failed => &mut kinds.other_failure,
            Ending::Succeeded => &mut kinds.success,
            Ending::Cancelled => &mut kinds.cancelled,
            Ending::Unanswered => &mut kinds.unanswered,
        } += 1;
        if let Some(success) = call.success() {
            let (successes, results) = &mut self.halves[usize::from(is_late)];
            *successes += u64::from(success);
            *results += 1;
        }
    }

    fn derive_shares(&mut self) {
        self.computation_fraction = share(self.shell_calls, self.calls);
        self.boundary_hit_rate = share(self.composition.permission_denial, self.calls);
        self.divergence_rate = share(self.divergent_checks, self.checks);
        [self.early_success_rate, self.late_success_rate] = self
            .halves
            .map(|(successes, results)| share(successes, results));
        self.exhausted_tasks = self.exhausted.len() as u64;
        self.self_service_ratio = share(self.validated_queries, self.queries());
        let all_ms = self.mode_ms.values().sum();
        let of_all = |(mode, &ms): (&String, &u64)| Some((mode.clone(), share(ms, all_ms)?));
        self.mode_shares = self.mode_ms.iter().filter_map(of_all).collect();
    }

    /// The rows of `query_log`.
    pub fn queries(&self) -> u64 {
        self.validated_queries + self.ad_hoc_queries
    }

    /// A mode's share of the time, if any time is known.
    pub fn mode(&self, name: &str) -> Option<f64> {
        (!self.mode_shares.is_empty()).then(|| self.mode_shares.get(name).copied().unwrap_or(0.0))
    }
}
