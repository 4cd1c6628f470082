//! The new kit's `[limits]`, and those of each command: the peak times the headroom, but never more than before.

use std::time::Duration;

use toml::{Table, Value};

use super::Tightened;
use super::source::{Source, kits};
use super::tools::Own;
use crate::base::{Limits, format_size};
use crate::engine::CommandUse;
use crate::run_log::Run;

/// A busy machine or a cold cache slows the quickest command by seconds.
const LEAST_MS: u64 = 5000;
/// A command's memory is sampled, so a short one's peak can be missed.
const LEAST_COMMAND_MEMORY: u64 = 64 << 20;

/// What a run needs for one call of its commands, beyond what the log shows: one that fails is often
/// slower, and prints more.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    milliseconds: u64,
    output: u64,
}

/// `most` times the headroom, in whole units.
fn roomy(most: u64, headroom: f64, unit: u64) -> u64 {
    let units = (most as f64 * headroom / unit as f64).ceil() as u64;
    (units.max(1).saturating_mul(unit)).min(i64::MAX.cast_unsigned())
}

fn seconds(time: Duration) -> Value {
    match i64::try_from(time.as_secs()) {
        Ok(whole) if time.subsec_nanos() == 0 => whole.into(),
        _ => time.as_secs_f64().into(),
    }
}

/// Lowers each command's limits. Every call that came to its own end counts, whatever became of its run,
/// since red tests fail theirs.
pub(super) fn fit_commands(
    own: &mut Own,
    runs: &[&Run],
    headroom: f64,
    tight: &mut Tightened,
) -> Room {
    let mut room = Room::default();
    for (name, old) in &own.sandboxes {
        let Some(Value::Table(table)) = own.tables.get_mut(name) else {
            continue;
        };
        let was_stopped =
            |it: &CommandUse| it.timeouts > 0 || old.ceilings.enforce && !it.exceeded.is_empty();
        let uses = runs.iter().flat_map(|run| {
            let counts =
                |it: &&CommandUse| it.tool == *name && (run.status == "ok" || !was_stopped(it));
            run.commands.iter().filter(counts)
        });
        let peak = |of: fn(&CommandUse) -> Option<u64>| uses.clone().filter_map(of).max();
        let time = |most| Duration::from_millis(roomy(most, headroom, 1000).max(LEAST_MS));
        let mut timeout = old.timeout;
        if let Some(most) = peak(|it| Some(it.wall_ms)) {
            timeout = timeout.min(time(most));
            table.insert("timeout".to_owned(), seconds(timeout));
        }
        let mut passed = Vec::new();
        if let Some(most) = peak(|it| it.cpu_ms) {
            let before = old.ceilings.max_cpu.unwrap_or(Duration::MAX);
            table.insert("max_cpu".to_owned(), seconds(time(most).min(before)));
            passed.extend((Duration::from_millis(most) > before).then_some("max_cpu"));
        }
        if let Some(most) = peak(|it| it.peak_memory) {
            let before = old.ceilings.max_memory.unwrap_or(u64::MAX);
            let bytes = roomy(most, headroom, 1 << 20).max(LEAST_COMMAND_MEMORY);
            table.insert(
                "max_memory".to_owned(),
                format_size(bytes.min(before)).into(),
            );
            passed.extend((most > before).then_some("max_memory"));
        }
        for key in passed {
            tight.note(format!(
                "`{name}` has used more than its `{key}`, which stays as it is"
            ));
        }
        room.milliseconds = room
            .milliseconds
            .max(u64::try_from(timeout.as_millis()).unwrap_or(u64::MAX));
        room.output = room.output.max(old.max_output.saturating_add(1 << 10));
    }
    room
}

pub(super) fn fit_runs(sources: &[Source], room: Room, headroom: f64, tight: &mut Tightened) {
    let mut limit = |key: &str, used: fn(&Run) -> u64, old: fn(&Limits) -> u64, unit, least| {
        let runs = sources.iter().flat_map(|source| &source.runs);
        let most = runs.map(|run| used(run)).max().unwrap_or(0);
        let before = kits(sources).map(|kit| old(&kit.limits)).max();
        let before = before.unwrap_or(u64::MAX);
        if most > before {
            tight.note(format!(
                "a run used more than its kit's `{key}`, which stays as it is"
            ));
        }
        let fitted = roomy(most, headroom, unit).max(least);
        fitted.min(before).min(i64::MAX.cast_unsigned())
    };
    let steps = limit("max_steps", |run| run.steps, |old| old.max_steps, 1000, 0);
    let memory = limit(
        "max_memory",
        |run| run.peak_memory,
        |old| old.max_memory,
        1 << 20,
        room.output.saturating_mul(8),
    );
    let output = limit(
        "max_output",
        |run| run.output_bytes,
        |old| old.max_output,
        1 << 10,
        room.output,
    );
    let calls = limit(
        "max_tool_calls",
        |run| run.tool_calls,
        |old| old.max_tool_calls,
        1,
        0,
    );
    // A command must be able to run out of its own time first.
    let least = room.milliseconds.saturating_add(LEAST_MS);
    let milliseconds = limit(
        "timeout",
        |run| run.duration_ms.ceil() as u64,
        |old| {
            u64::try_from(old.timeout.as_millis())
                .unwrap_or(u64::MAX)
                .max(1)
        },
        LEAST_MS,
        least,
    );
    let limits = [
        ("max_steps", steps.cast_signed().into()),
        ("max_memory", format_size(memory).into()),
        ("max_output", format_size(output).into()),
        ("max_tool_calls", calls.cast_signed().into()),
        ("timeout", seconds(Duration::from_millis(milliseconds))),
    ];
    tight.set(
        "limits",
        Table::from_iter(limits.map(|(key, value)| (key.to_owned(), value))),
    );
}
