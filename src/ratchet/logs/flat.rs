//! Flat logs, where a line is a [`Row`] of one of the tables, and scantpy's own run log.

use serde::Deserialize;

use super::batch::{Batch, Reply, Request, Speaker, denial_in, hash};
use super::input::Skip;
use super::json::Field;
use crate::ratchet::tables::{
    Channel, Check, Ending, Hint, Promotion, Query, QueryType, Rows, Tokens, Transition,
};
use crate::run_log::{self, Run};

/// The columns of all tables. Those that are present tell which table a row belongs to.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Row<'a> {
    /// The version of a record that scantpy wrote.
    scantpy: Field<'a>,
    kit: Field<'a>,
    /// The kind of a line of the run log that is no run.
    record: Field<'a>,

    timestamp: Field<'a>,
    task_id: Field<'a>,
    duration_ms: Field<'a>,

    tool: Field<'a>,
    arguments: Field<'a>,
    result_preview: Field<'a>,
    success: Field<'a>,
    shell: Field<'a>,
    channel: Field<'a>,
    ending: Field<'a>,
    result_hash: Field<'a>,

    host: Field<'a>,
    model: Field<'a>,
    turn_number: Field<'a>,
    input_tokens: Field<'a>,
    cached_tokens: Field<'a>,
    output_tokens: Field<'a>,

    promoted_at: Field<'a>,
    tool_name: Field<'a>,
    pattern: Field<'a>,
    pattern_description: Field<'a>,
    source_frequency: Field<'a>,
    source_success_rate: Field<'a>,
    level_before: Field<'a>,
    level_after: Field<'a>,

    checked_at: Field<'a>,
    check_type: Field<'a>,
    agent_claim: Field<'a>,
    observed_result: Field<'a>,
    divergence: Field<'a>,

    transitioned_at: Field<'a>,
    from_mode: Field<'a>,
    to_mode: Field<'a>,
    triggered_by: Field<'a>,
    mode: Field<'a>,

    executed_at: Field<'a>,
    query_type: Field<'a>,

    exhausted_at: Field<'a>,

    advised_at: Field<'a>,
    advice: Field<'a>,
    followed: Field<'a>,
    state: Field<'a>,
}

/// Reads a line that is in no host's format.
pub fn read(line: &str, batch: &mut Batch) -> Result<(), Skip> {
    let row: Row = serde_json::from_str(line).map_err(|_| Skip::UnknownRecord)?;
    let version = row.scantpy.number();
    if version.is_some_and(|version| version > f64::from(run_log::VERSION)) {
        return Err(Skip::NewerRecord);
    }
    let mode = row.to_mode.or(row.mode);
    if version.is_some() && row.kit.is_present() {
        let run = Run::parse(line).map_err(|_| Skip::UnknownRecord)?;
        batch.row(line, |rows| &mut rows.runs, run);
    } else if row.promoted_at.or(row.source_frequency).is_present() {
        // An export has the project's promotions too, with more keys.
        let new = promotion(&row);
        let identity = hash((new.promoted_at, &new.tool_name, &new.pattern));
        batch.row(identity, |rows| &mut rows.promotions, new);
    } else if row.divergence.or(row.agent_claim).is_present() {
        add(line, &row, batch, |rows| &mut rows.checks, check(&row)?);
    } else if row.query_type.is_present() {
        add(line, &row, batch, |rows| &mut rows.queries, query(&row)?);
    } else if row.exhausted_at.is_present() {
        batch.exhaustion(&row.task_id.text(), row.exhausted_at.time());
    } else if row.tool.is_present() {
        read_call(&row, batch);
    } else if row.record.is("advice") && !row.state.is("given") {
        batch.row(line, |rows| &mut rows.hint_verdicts, hint(&row));
    } else if row.advice.is_present() {
        add(line, &row, batch, |rows| &mut rows.hints, hint(&row));
    } else if row.record.is("mode_transition")
        || (mode.is_present() && row.transitioned_at.or(row.timestamp).is_present())
    {
        let new = transition(&row, &mode.text());
        add(line, &row, batch, |rows| &mut rows.transitions, new);
    } else if row
        .turn_number
        .or(row.input_tokens)
        .or(row.output_tokens)
        .is_present()
    {
        read_turn(&row, batch);
    } else {
        return Err(Skip::UnknownRecord);
    }
    Ok(())
}

/// Adds a row to a small table. Of scantpy's own lines, only those of the run log are a `record`.
fn add<T>(line: &str, row: &Row, batch: &mut Batch, table: fn(&mut Rows) -> &mut Vec<T>, new: T) {
    if row.scantpy.is_present() && !row.record.is_present() {
        batch.exported_row(line, table, new);
    } else {
        batch.row(line, table, new);
    }
}

/// Reads the model's message that a row is, or is part of, if the row numbers it or has its tokens.
fn read_turn(row: &Row, batch: &mut Batch) -> Speaker {
    let (task, at) = (row.task_id.text(), row.timestamp.time());
    let mut speaker = Speaker {
        agent: batch.agent(&row.host.text(), &row.model.text()),
        turn_id: 0,
    };
    let has_tokens = row.input_tokens.or(row.output_tokens).is_present();
    let session = batch.task_or_default(&task);
    speaker.turn_id = match row.turn_number.number() {
        Some(number) => hash((session, number as u64)),
        None if has_tokens => hash((session, at, batch.origin.1)),
        None => return speaker,
    };
    let tokens = Tokens {
        input: row.input_tokens.count(),
        cached: row.cached_tokens.count(),
        output: row.output_tokens.count(),
    };
    batch.turn(speaker, &task, at, tokens);
    if let (Some(number), Some(turn)) = (row.turn_number.number(), batch.turns.last_mut()) {
        turn.number = number as u32;
    }
    speaker
}

fn read_call(row: &Row, batch: &mut Batch) {
    let (tool, text) = (row.tool.text(), row.result_preview.text());
    // An export's `shell` is false for a line that only scantpy ran, which is a shell line all the same.
    let channel = serde_json::from_str(row.channel.json()).ok();
    let is_line = matches!(channel, Some(Channel::ScantpyCommand | Channel::Moved));
    let request = Request {
        id: "",
        folder: "",
        task: &row.task_id.text(),
        at: row.timestamp.time(),
        speaker: read_turn(row, batch),
        is_shell: (row.shell.flag().map(|shell| shell || is_line))
            .filter(|_| !batch.shell_tools.is_named(&tool)),
        tool: &tool,
        arguments: &row.arguments.text(),
    };
    let duration_ms = row.duration_ms.number().unwrap_or(0.0).ceil() as u32;
    let ending = serde_json::from_str(row.ending.json()).unwrap_or(match row.success.flag() {
        None => Ending::Unanswered,
        Some(true) => Ending::Succeeded,
        Some(false) if denial_in(&text).is_some() => Ending::Denied,
        Some(false) => Ending::of_failure(duration_ms),
    });
    let mut reply = Reply::new(None, ending, &text);
    // An export's preview is only the start of a result.
    if row.scantpy.or(row.result_hash).is_present() || !row.result_preview.is_present() {
        reply.result = u64::from_str_radix(&row.result_hash.text(), 16).unwrap_or(0);
    }
    batch.whole_call(&request, reply, duration_ms, &text);
    if let (Some(Channel::Moved), Some(call)) = (channel, batch.calls.last_mut()) {
        call.channel = Channel::Moved;
    }
}

fn promotion(row: &Row) -> Promotion {
    Promotion {
        promoted_at: row.promoted_at.or(row.timestamp).time(),
        tool_name: row.tool_name.or(row.tool).text().into_owned(),
        pattern: row.pattern.or(row.pattern_description).text().into_owned(),
        source_frequency: row.source_frequency.number().map(|number| number as u64),
        source_success_rate: row.source_success_rate.number(),
        level_before: row.level_before.number().map(|level| level as u8),
        level_after: row.level_after.number().map(|level| level as u8),
    }
}

fn check(row: &Row) -> Result<Check, Skip> {
    let (agent_claim, observed_result) = (text(row.agent_claim), text(row.observed_result));
    let differ = observed_result
        .is_some()
        .then(|| agent_claim != observed_result);
    Ok(Check {
        checked_at: row.checked_at.or(row.timestamp).time(),
        task_id: row.task_id.text().into_owned(),
        check_type: text(row.check_type),
        divergence: row
            .divergence
            .flag()
            .or(differ)
            .ok_or(Skip::UnknownRecord)?,
        agent_claim,
        observed_result,
    })
}

fn query(row: &Row) -> Result<Query, Skip> {
    Ok(Query {
        executed_at: row.executed_at.or(row.timestamp).time(),
        task_id: row.task_id.text().into_owned(),
        query_type: match &*snake_case(&row.query_type.text()) {
            "validated" => QueryType::Validated,
            "ad_hoc" | "adhoc" => QueryType::AdHoc,
            _ => return Err(Skip::UnknownRecord),
        },
    })
}

fn transition(row: &Row, mode: &str) -> Transition {
    Transition {
        transitioned_at: row.transitioned_at.or(row.timestamp).time(),
        task_id: row.task_id.text().into_owned(),
        from_mode: text(row.from_mode).map(|mode| snake_case(&mode)),
        to_mode: snake_case(mode),
        triggered_by: text(row.triggered_by),
        duration_ms: row
            .duration_ms
            .number()
            .map(|number| u64::from(number as u32)),
    }
}

fn hint(row: &Row) -> Hint {
    let settled = row.state.is_present() && !row.state.is("given");
    Hint {
        advised_at: row.advised_at.or(row.timestamp).time(),
        task_id: row.task_id.text().into_owned(),
        advice: row.advice.text().into_owned(),
        followed: (row.followed.flag()).or(settled.then(|| row.state.is("followed"))),
    }
}

fn text(field: Field) -> Option<String> {
    field.is_present().then(|| field.text().into_owned())
}

fn snake_case(text: &str) -> String {
    text.trim().to_lowercase().replace([' ', '-'], "_")
}
