//! The run log, as rows of the ratchet's tables: each [`Run`], the stays in modes, and the advice.

use std::path::Path;

use foldhash::HashMap;

use super::logs::hash;
use super::tables::{
    Agent, Call, Channel, Check, Ending, Hint, Name, Query, QueryType, RUN_LOG_HOST, Rows, Tables,
    Transition,
};
use super::time::Time;
use crate::run_log::Run;

/// The time during which a transcript's call could have started a run.
struct Span {
    start: i64,
    end: i64,
    /// The latest end among this span and those that start before it.
    reach: i64,
    /// The call's index.
    call: usize,
}

/// Derives rows from the run log. A run is also a structured call, unless it happened during a
/// transcript's call that could have started it: then that call already counts it, and gives it its
/// task.
pub(super) fn add_to(tables: &mut Tables) {
    let mut runs = std::mem::take(&mut tables.rows.runs);
    runs.sort_by_cached_key(Run::at);
    time_stays(&mut tables.rows.transitions, &runs);
    settle_hints(&mut tables.rows);

    let spans = spans(&tables.calls);
    let starters: Vec<_> = runs.iter().map(|it| it.starter(&spans, tables)).collect();
    // Where the host does not tell a server its session, the server names the task itself.
    let mut sessions: HashMap<&str, Name> = HashMap::default();
    let mut runs_under: HashMap<usize, usize> = HashMap::default();
    for (run, &starter) in runs.iter().zip(&starters) {
        let Some(index) = starter.filter(|_| run.action.is_none()) else {
            continue;
        };
        let call = &mut tables.calls[index];
        sessions.extend(run.task_id.as_deref().map(|id| (id, call.task)));
        if Path::new(tables.names.get(call.folder)).starts_with(&run.root) || run.task_id.is_some()
        {
            let count = runs_under.entry(index).or_default();
            *count += 1;
            call.note_runs(*count);
        }
    }
    for (index, (run, starter)) in runs.iter().zip(starters).enumerate() {
        let own = run.task_id.as_deref().unwrap_or(&run.root);
        let session = starter.map(|call| tables.calls[call].task);
        let task = session.or(sessions.get(own).copied());
        let task = task.unwrap_or_else(|| tables.names.intern(own));
        let task_id = tables.names.get(task);
        tables.rows.queries.extend(run.query(task_id));
        tables.rows.checks.extend(run.check(task_id));
        // A dry run has already stood for its `apply`.
        if starter.is_none() && run.action.is_none() {
            let call = run.call(index, task, tables);
            tables.calls.push(call);
        }
    }
    let rows = &mut tables.rows;
    let stays = rows.transitions.iter_mut().map(|row| &mut row.task_id);
    for task_id in stays.chain(rows.hints.iter_mut().map(|row| &mut row.task_id)) {
        if let Some(&session) = sessions.get(&**task_id) {
            tables.names.get(session).clone_into(task_id);
        }
    }
    rows.runs = runs;
}

fn spans(calls: &[Call]) -> Vec<Span> {
    let span = |(index, call): (usize, &Call)| {
        let start = call.at.filter(|_| call.may_run_scantpy)?.millis();
        let end = start + i64::from(call.duration_ms);
        Some(Span {
            start,
            end,
            reach: end,
            call: index,
        })
    };
    let mut spans: Vec<Span> = calls.iter().enumerate().filter_map(span).collect();
    spans.sort_unstable_by_key(|span| (span.start, -span.end, calls[span.call].id));
    for index in 1..spans.len() {
        spans[index].reach = spans[index].end.max(spans[index - 1].reach);
    }
    spans
}

/// A stay without a length lasts until its task's next transition. A host may kill the server before
/// that logs the end, and the stay then ends with the last run.
fn time_stays(transitions: &mut Vec<Transition>, runs: &[Run]) {
    let mut times: HashMap<&str, Vec<Time>> = HashMap::default();
    for (task, at) in runs
        .iter()
        .filter_map(|it| it.task_id.as_deref().zip(it.at()))
    {
        times.entry(task).or_default().push(at);
    }
    let is_start = |row: &Transition| row.triggered_by.as_deref() == Some("start");
    transitions.sort_by_cached_key(|row| {
        let order = (!is_start(row), row.to_mode.is_empty(), row.to_mode.clone());
        (row.task_id.clone(), row.transitioned_at, order)
    });
    for index in 0..transitions.len() {
        let stay = &transitions[index];
        let next = transitions.get(index + 1);
        let next = next.filter(|next| next.task_id == stay.task_id);
        let until = next.and_then(|next| next.transitioned_at);
        let end = match next {
            Some(next) if !is_start(next) => until,
            _ => times.get(&*stay.task_id).and_then(|times| {
                let count = times.partition_point(|&at| until.is_none_or(|until| at < until));
                times[..count].last().copied()
            }),
        };
        let span = stay.transitioned_at.zip(end);
        let length = span.and_then(|(start, end)| (end.millis() - start.millis()).try_into().ok());
        transitions[index].duration_ms = stay.duration_ms.or(length);
    }
    // The end of a task is a transition to no mode.
    transitions.retain(|row| !row.to_mode.is_empty());
}

/// A verdict is about the latest advice of its kind in its task.
fn settle_hints(rows: &mut Rows) {
    let key = |hint: &Hint| (hint.task_id.clone(), hint.advice.clone(), hint.advised_at);
    rows.hints.sort_by_cached_key(key);
    rows.hint_verdicts.sort_by_cached_key(key);
    let mut orphans = Vec::new();
    for verdict in rows.hint_verdicts.drain(..) {
        let given = rows
            .hints
            .partition_point(|hint| key(hint) <= key(&verdict));
        let of_kind = rows.hints[..given].iter_mut().rev().take_while(|hint| {
            (&hint.task_id, &hint.advice) == (&verdict.task_id, &verdict.advice)
        });
        // New advice may come in the same moment as the verdict on the old.
        match of_kind.take(2).filter(|it| it.followed.is_none()).last() {
            Some(hint) => hint.followed = verdict.followed,
            None => orphans.push(verdict),
        }
    }
    rows.hints.extend(orphans);
}

impl Run {
    /// When it ended.
    pub(super) fn at(&self) -> Option<Time> {
        Time::parse(&self.timestamp)
    }

    /// The index of the call during which it ended: one of its own session, if the logs have that.
    fn starter(&self, spans: &[Span], tables: &Tables) -> Option<usize> {
        let at = self.at()?.millis();
        let session = self.task_id.as_deref().and_then(|it| tables.names.find(it));
        let begun = spans[..spans.partition_point(|span| span.start <= at)].iter();
        let open = begun.rev().take_while(|span| span.reach >= at);
        let mut calls = open.filter(|span| span.end >= at).map(|span| span.call);
        calls.find(|&call| session.is_none_or(|task| tables.calls[call].task == task))
    }

    /// Its row of `tool_calls`.
    fn call(&self, index: usize, task: Name, tables: &mut Tables) -> Call {
        let (tools, duration_ms) = (self.tools.join(" "), self.duration_ms.ceil() as u32);
        Call {
            id: index as u64,
            fingerprint: hash(&tools),
            // The log holds no output, so no two results are known to be the same.
            result: 0,
            at: self.at(),
            task,
            agent: Agent {
                host: tables.names.intern(RUN_LOG_HOST),
                model: Name::default(),
            },
            turn_id: 0,
            turn: 0,
            folder: tables.names.intern(&self.root),
            tool: tables.names.intern("scantpy"),
            patterns: Name::default(),
            callees: tables.names.intern(&self.tools.join("\n")),
            arguments: tables.texts.put(&tools),
            preview: tables.texts.put(&self.status),
            duration_ms,
            origin: (u32::MAX, 0),
            ending: match &*self.status {
                "ok" => Ending::Succeeded,
                "denied" => Ending::Denied,
                _ => Ending::of_failure(duration_ms),
            },
            channel: Channel::Structured,
            has_id: false,
            may_run_scantpy: true,
            runs_if_moved: 0,
        }
    }

    /// Its row of `query_log`. A direct call of a built-in tool is on neither side of the ratio.
    fn query(&self, task_id: &str) -> Option<Query> {
        let query_type = match !self.tools.is_empty() && self.tools == self.own_tools {
            true => QueryType::Validated,
            false if self.direct => return None,
            false => QueryType::AdHoc,
        };
        Some(Query {
            executed_at: self.at(),
            task_id: task_id.to_owned(),
            query_type,
        })
    }

    /// Its row of `observer_checks`, if it made a claim.
    fn check(&self, task_id: &str) -> Option<Check> {
        let expected = self.expected_changes?;
        Some(Check {
            checked_at: self.at(),
            task_id: task_id.to_owned(),
            check_type: Some("expect_changes".to_owned()),
            agent_claim: Some(expected.to_string()),
            observed_result: Some(self.changes.to_string()),
            divergence: expected != self.changes,
        })
    }
}
