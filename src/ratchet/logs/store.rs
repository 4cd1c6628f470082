//! [`Store`]: gathers the batches of all threads, and turns them into [`Tables`].
//!
//! Nothing here depends on which thread finished first: copies of a call are compared by their
//! content and their place in the sorted list of files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;

use super::batch::{Batch, Reply};
use super::exports;
use super::input::Skip;
use super::spool::SpooledText;
use crate::ratchet::runs;
use crate::ratchet::tables::{Call, Ending, Rows, Tables};

/// A result that has not met its call yet.
#[derive(Clone, Copy)]
pub struct Answer {
    /// The hash of the call's id.
    pub id: u64,
    /// What it says.
    pub reply: Reply,
    /// The start of its text.
    pub preview: SpooledText,
    /// The index of its file.
    pub file: u32,
}

impl Answer {
    /// Gives a call its result, unless it has one that stands.
    pub fn complete(&self, call: &mut Call) {
        let reply = self.reply;
        if call.ending == Ending::Unanswered || reply.revises {
            let span = reply.at.zip(call.at);
            let waited = span.map_or(0, |(end, start)| end.millis() - start.millis());
            call.duration_ms = waited.clamp(0, u32::MAX.into()) as u32;
            (call.ending, call.result, call.preview) = (reply.ending, reply.result, self.preview);
        }
    }
}

/// The findings so far.
#[derive(Default)]
pub struct Store {
    /// The tables, still unsorted and with repeated calls.
    pub tables: Tables,
    /// The rows of the smaller tables that came from exports.
    pub exported: Rows,
    answers: Vec<Answer>,
    /// The runs that the hook made of a call, by its id.
    rewrites: HashMap<u64, usize>,
    /// For each file, the lines that were understood and those that were not.
    files: BTreeMap<u32, (u64, BTreeMap<Skip, u64>)>,
    /// How often a row has been seen in a file.
    rows_seen: HashMap<(u64, u32), u32>,
    /// How often it has been kept.
    rows_kept: HashMap<u64, u32>,
}

impl Store {
    /// Equal rows in one file are separate events, but another file's are copies of them.
    pub fn is_new_row(&mut self, row: u64, file: u32) -> bool {
        let seen = self.rows_seen.entry((row, file)).or_default();
        let kept = self.rows_kept.entry(row).or_default();
        *seen += 1;
        let is_new = *seen > *kept;
        *kept += u32::from(is_new);
        is_new
    }

    /// Takes in a finished batch.
    pub fn add(&mut self, batch: Batch) {
        let (records, skipped) = self.files.entry(batch.origin.0).or_default();
        *records += batch.records;
        for (reason, count) in batch.skipped {
            *skipped.entry(reason).or_default() += count;
        }
        self.tables.calls.extend(batch.calls);
        self.tables.turns.extend(batch.turns);
        self.answers.extend(batch.answers);
        self.rewrites.extend(batch.rewrites);
    }

    /// Pairs, deduplicates and sorts everything.
    pub fn finish(mut self, paths: &[PathBuf]) -> Tables {
        self.account_for_files(paths);
        let calls = &mut self.tables.calls;
        calls.sort_unstable_by_key(|call| (call.id, call.fingerprint, call.origin));
        self.pair_answers(paths);
        let mut tables = self.tables;
        tables.input.repeated_calls =
            drop_copies(&mut tables.calls) + drop_respelt(&mut tables.calls);
        for call in &mut tables.calls {
            call.note_runs(self.rewrites.get(&call.id).copied().unwrap_or(0));
        }
        merge_turns(&mut tables);
        tables.input.repeated_calls += exports::drop_exported(&mut tables);
        number_turns(&mut tables);
        runs::add_to(&mut tables);
        exports::add_exported(&mut tables.rows, self.exported);
        tables
            .calls
            .sort_unstable_by_key(|call| (call.task, call.at, call.origin, call.id));
        let rows = &mut tables.rows;
        rows.promotions
            .sort_by_cached_key(|row| (row.promoted_at, row.tool_name.clone()));
        rows.checks
            .sort_by_cached_key(|row| (row.checked_at, row.task_id.clone(), row.divergence));
        rows.queries
            .sort_by_cached_key(|row| (row.executed_at, row.task_id.clone()));
        rows.transitions
            .sort_by_cached_key(|row| (row.task_id.clone(), row.transitioned_at));
        rows.hints
            .sort_by_cached_key(|row| (row.advised_at, row.task_id.clone(), row.advice.clone()));
        rows.exhaustions
            .sort_by_cached_key(|row| (row.exhausted_at, row.task_id.clone()));
        tables
    }

    fn account_for_files(&mut self, paths: &[PathBuf]) {
        let input = &mut self.tables.input;
        for (&file, (records, skipped)) in &self.files {
            let path = &paths[file as usize];
            let is_explained = [Skip::UnreadableFile, Skip::BrokenArchive, Skip::NewerRecord]
                .iter()
                .any(|reason| skipped.contains_key(reason));
            if *records == 0 && !is_explained {
                input.skip(
                    if skipped.is_empty() {
                        Skip::EmptyFile
                    } else {
                        Skip::NotALog
                    },
                    1,
                    path,
                );
                continue;
            }
            input.files += u64::from(*records > 0);
            input.records += records;
            for (&reason, &count) in skipped {
                input.skip(reason, count, path);
            }
        }
    }

    /// Needs the calls sorted by id. A result goes to its own file's call if there is one.
    fn pair_answers(&mut self, paths: &[PathBuf]) {
        self.answers
            .sort_unstable_by_key(|answer| (answer.file, answer.reply.at, answer.id));
        let calls = &mut self.tables.calls;
        for answer in &self.answers {
            let start = calls.partition_point(|call| call.id < answer.id);
            let end = calls.partition_point(|call| call.id <= answer.id);
            let copies = &mut calls[start..end];
            let nearest = copies.iter().position(|call| call.origin.0 == answer.file);
            match copies.get_mut(nearest.unwrap_or(0)) {
                Some(call) => answer.complete(call),
                None if answer.reply.revises => {}
                None => {
                    self.tables
                        .input
                        .skip(Skip::ResultWithoutCall, 1, &paths[answer.file as usize])
                }
            }
        }
    }
}

/// Keeps one copy of each call, in place, and returns how many went. Equal calls must be adjacent,
/// in the order of their files.
fn drop_copies(calls: &mut Vec<Call>) -> u64 {
    let (mut kept, mut start) = (0, 0);
    while let Some(first) = calls.get(start) {
        let is_copy = |call: &&Call| (call.id, call.fingerprint) == (first.id, first.fingerprint);
        let copies = &calls[start..start + calls[start..].iter().take_while(is_copy).count()];
        let best = if first.has_id {
            let answered = copies
                .iter()
                .position(|call| call.ending != Ending::Unanswered)
                .unwrap_or(0);
            answered..answered + 1
        } else {
            // Without ids, equal rows in one file are separate calls.
            let by_file = copies.chunk_by(|a, b| a.origin.0 == b.origin.0);
            let most = by_file.max_by_key(|rows| rows.len()).unwrap_or(copies);
            let at = copies.partition_point(|call| call.origin.0 < most[0].origin.0);
            at..at + most.len()
        };
        let count = copies.len();
        calls.copy_within(start + best.start..start + best.end, kept);
        kept += best.len();
        start += count;
    }
    calls.truncate(kept);
    (start - kept) as u64
}

/// Drops the copies in other files of the same task whose arguments are only spelt differently.
fn drop_respelt(calls: &mut Vec<Call>) -> u64 {
    let before = calls.len();
    calls.sort_unstable_by_key(|call| {
        (
            call.id,
            call.task,
            call.tool,
            call.ending == Ending::Unanswered,
            call.origin,
        )
    });
    calls.dedup_by(|a, b| {
        a.has_id && (a.id, a.task, a.tool) == (b.id, b.task, b.tool) && a.origin.0 != b.origin.0
    });
    (before - calls.len()) as u64
}

/// Keeps one record of each message.
fn merge_turns(tables: &mut Tables) {
    let turns = &mut tables.turns;
    turns.sort_unstable_by_key(|turn| (turn.id, turn.origin));
    turns.dedup_by(|copy, first| {
        let is_copy = copy.id == first.id;
        if is_copy {
            first.merge(copy);
        }
        is_copy
    });
}

/// Numbers the messages in each task, and gives the calls their numbers.
fn number_turns(tables: &mut Tables) {
    let turns = &mut tables.turns;
    turns.sort_unstable_by_key(|turn| (turn.task, turn.at, turn.origin, turn.id));
    for task in turns.chunk_by_mut(|a, b| a.task == b.task) {
        // A flat log's own numbers stay, so that its export can be joined with it.
        if task.iter().all(|turn| turn.number > 0) {
            task.sort_by_key(|turn| turn.number);
        } else {
            (1..)
                .zip(task)
                .for_each(|(place, turn)| turn.number = place);
        }
    }
    let mut numbers: Vec<_> = turns.iter().map(|it| (it.id, it.task, it.number)).collect();
    numbers.sort_unstable();
    for call in &mut tables.calls {
        let found = numbers.binary_search_by_key(&(call.turn_id, call.task), |it| (it.0, it.1));
        call.turn = found.map_or(0, |index| numbers[index].2);
    }
}
