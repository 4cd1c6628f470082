//! Flat logs, where a line is a [`Row`] of one of the tables, and scantpy's own run log.

use serde::Deserialize;

use super::batch::{Batch, Request};
use super::input::Skip;
use super::json::Field;
use crate::ratchet::tables::{Check, Promotion, Query, QueryType, Transition};
use crate::run_log::{self, Run};

/// The columns of all tables. Those that are present tell which table a row belongs to.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Row<'a> {
    /// The version of a record that scantpy wrote.
    scantpy: Field<'a>,
    kit: Field<'a>,

    timestamp: Field<'a>,
    task_id: Field<'a>,
    duration_ms: Field<'a>,

    tool: Field<'a>,
    arguments: Field<'a>,
    result_preview: Field<'a>,
    success: Field<'a>,
    shell: Field<'a>,

    promoted_at: Field<'a>,
    tool_name: Field<'a>,
    pattern: Field<'a>,
    pattern_description: Field<'a>,
    source_frequency: Field<'a>,
    source_success_rate: Field<'a>,
    level_before: Field<'a>,
    level_after: Field<'a>,

    checked_at: Field<'a>,
    agent_claim: Field<'a>,
    observed_result: Field<'a>,
    divergence: Field<'a>,

    transitioned_at: Field<'a>,
    to_mode: Field<'a>,
    mode: Field<'a>,

    executed_at: Field<'a>,
    query_type: Field<'a>,

    exhausted_at: Field<'a>,
}

/// Reads a line that is in neither host's format.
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
        batch.row(line, |rows| &mut rows.promotions, promotion(&row));
    } else if row.divergence.or(row.agent_claim).is_present() {
        batch.row(line, |rows| &mut rows.checks, check(&row)?);
    } else if row.query_type.is_present() {
        batch.row(line, |rows| &mut rows.queries, query(&row)?);
    } else if row.exhausted_at.is_present() {
        batch.exhaustion(&row.task_id.text(), row.exhausted_at.time());
    } else if row.tool.is_present() {
        read_call(&row, batch);
    } else if mode.is_present() && row.transitioned_at.or(row.timestamp).is_present() {
        batch.row(
            line,
            |rows| &mut rows.transitions,
            transition(&row, &mode.text()),
        );
    } else {
        return Err(Skip::UnknownRecord);
    }
    Ok(())
}

fn read_call(row: &Row, batch: &mut Batch) {
    let tool = row.tool.text();
    let is_shell_tool = matches!(&*tool, "Bash" | "Execute" | "shell") || tool.starts_with("bash");
    let request = Request {
        id: None,
        folder: "",
        task: &row.task_id.text(),
        at: row.timestamp.time(),
        is_shell: row.shell.flag().unwrap_or(is_shell_tool),
        tool: &tool,
        arguments: &row.arguments.text(),
    };
    let duration_ms = row.duration_ms.number().unwrap_or(0.0).ceil() as u32;
    batch.whole_call(
        &request,
        row.success.flag(),
        duration_ms,
        &row.result_preview.text(),
    );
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
    let text = |field: Field| field.is_present().then(|| field.text().into_owned());
    let (agent_claim, observed_result) = (text(row.agent_claim), text(row.observed_result));
    let differ = observed_result
        .is_some()
        .then(|| agent_claim != observed_result);
    Ok(Check {
        checked_at: row.checked_at.or(row.timestamp).time(),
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
        to_mode: snake_case(mode),
        duration_ms: row
            .duration_ms
            .number()
            .map(|number| u64::from(number as u32)),
    }
}

fn snake_case(text: &str) -> String {
    text.trim().to_lowercase().replace([' ', '-'], "_")
}
