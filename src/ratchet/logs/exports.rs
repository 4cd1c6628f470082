//! An export may be read beside the logs that it was made from. It has none of their ids, so its
//! copies are known by their task and their time, and give way to the originals.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use crate::ratchet::tables::{Call, Rows, Tables, Turn};

/// Drops the calls and turns that a transcript has too, and returns the number of calls. Each turn
/// must have one record, and only those of flat logs a number yet.
pub fn drop_exported(tables: &mut Tables) -> u64 {
    let (calls, turns) = (&mut tables.calls, &mut tables.turns);
    if calls.iter().all(|call| call.has_id) {
        return 0;
    }
    let (before, mut their_turns) = (calls.len(), HashSet::default());
    let key = |call: &Call| Some((call.task, call.at?, call.tool));
    let originals = calls.iter().filter(|call| call.has_id);
    let originals: HashSet<_> = originals.filter_map(key).collect();
    calls.retain(|call| {
        let is_copy = !call.has_id && key(call).is_some_and(|key| originals.contains(&key));
        their_turns.extend(is_copy.then_some(call.turn_id));
        !is_copy
    });

    let key = |turn: &Turn| Some((turn.task, turn.at?));
    let originals = turns.iter().filter(|turn| turn.number == 0);
    let files: HashMap<_, u32> = originals
        .filter_map(|turn| Some((key(turn)?, turn.origin.0)))
        .collect();
    turns.retain(|turn| {
        let file = key(turn).and_then(|key| files.get(&key));
        let is_copy = their_turns.contains(&turn.id) || file.is_some_and(|it| *it != turn.origin.0);
        turn.number == 0 || !is_copy
    });
    (before - calls.len()) as u64
}

/// Adds the `exported` rows that the other logs did not give.
pub fn add_exported(rows: &mut Rows, exported: Rows) {
    add(&mut rows.checks, exported.checks, |row| {
        (row.checked_at, row.task_id.clone())
    });
    add(&mut rows.queries, exported.queries, |row| {
        (row.executed_at, row.task_id.clone())
    });
    add(&mut rows.transitions, exported.transitions, |row| {
        (
            row.transitioned_at,
            row.task_id.clone(),
            row.to_mode.clone(),
        )
    });
    add(&mut rows.hints, exported.hints, |row| {
        (row.advised_at, row.task_id.clone(), row.advice.clone())
    });
}

fn add<T, K: Hash + Eq>(rows: &mut Vec<T>, mut exported: Vec<T>, key: fn(&T) -> K) {
    let originals: HashSet<K> = rows.iter().map(key).collect();
    exported.retain(|row| !originals.contains(&key(row)));
    rows.extend(exported);
}
