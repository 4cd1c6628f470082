//! [`export`]: the [`Tables`] as files of JSON lines, with the SQL that loads them into DuckDB.
//!
//! The files are flat logs too, so every step can read an export again. What a log does not say is null.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Error;
use super::tables::{Call, Channel, Ending, Name, Promotion, Tables, Turn};
use super::time::Time;
use crate::engine::steering::digest;
use crate::run_log;

/// The file that loads an export, and marks its folder as one.
pub const SQL_FILE: &str = "ratchet.sql";

/// A row with the version of its format.
#[derive(Serialize)]
pub struct Versioned<T> {
    scantpy: u32,
    #[serde(flatten)]
    row: T,
}

impl<T> Versioned<T> {
    /// Marks a row with the present version.
    pub fn new(row: T) -> Self {
        Versioned {
            scantpy: run_log::VERSION,
            row,
        }
    }
}

#[derive(Serialize)]
struct CallRow<'a> {
    timestamp: Option<Time>,
    task_id: &'a str,
    /// Its place in its task, from 0.
    position: usize,
    turn_number: Option<u32>,
    host: Option<&'a str>,
    model: Option<&'a str>,
    tool: &'a str,
    shell: bool,
    channel: Channel,
    arguments: String,
    result_preview: Option<String>,
    result_hash: Option<String>,
    success: Option<bool>,
    ending: Ending,
    duration_ms: Option<u32>,
    patterns: Vec<&'a str>,
}

#[derive(Serialize)]
struct TurnRow<'a> {
    timestamp: Option<Time>,
    task_id: &'a str,
    turn_number: u32,
    host: Option<&'a str>,
    model: Option<&'a str>,
    input_tokens: Option<u64>,
    cached_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

#[derive(Serialize)]
struct PromotionRow<'a> {
    pattern_description: &'a str,
    #[serde(flatten)]
    promotion: &'a Promotion,
}

/// The tables keep zero for a number that is not known.
fn known<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

fn named(tables: &Tables, name: Name) -> Option<&str> {
    known(tables.names.get(name))
}

impl<'a> CallRow<'a> {
    fn new(tables: &'a Tables, position: usize, call: &Call) -> io::Result<Self> {
        let preview = tables.texts.get(call.preview)?;
        Ok(CallRow {
            timestamp: call.at,
            task_id: tables.names.get(call.task),
            position,
            turn_number: known(call.turn),
            host: named(tables, call.agent.host),
            model: named(tables, call.agent.model),
            tool: tables.names.get(call.tool),
            shell: call.is_shell(),
            channel: call.channel,
            arguments: tables.texts.get(call.arguments)?,
            result_preview: (call.ending != Ending::Unanswered).then_some(preview),
            result_hash: known(call.result).map(|hash| format!("{hash:016x}")),
            success: call.success(),
            ending: call.ending,
            duration_ms: known(call.duration_ms),
            patterns: tables.patterns(call).collect(),
        })
    }
}

impl<'a> TurnRow<'a> {
    fn new(tables: &'a Tables, turn: &Turn) -> Self {
        let tokens = known(turn.tokens);
        TurnRow {
            timestamp: turn.at,
            task_id: tables.names.get(turn.task),
            turn_number: turn.number,
            host: named(tables, turn.agent.host),
            model: named(tables, turn.agent.model),
            input_tokens: tokens.map(|tokens| tokens.input),
            cached_tokens: tokens.map(|tokens| tokens.cached),
            output_tokens: tokens.map(|tokens| tokens.output),
        }
    }
}

/// The rows of a small table, each with a number under the key `id` if there is one.
///
/// The number comes from the row and from how many equal ones precede it. So a row is the same line
/// in every export that has it, and counts once when several are read.
fn completed<T: Serialize>(
    id: Option<&str>,
    rows: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = io::Result<Map<String, Value>>> {
    let mut seen: HashMap<u64, u64> = HashMap::default();
    rows.into_iter().map(move |row| {
        let mut keys: Map<String, Value> = serde_json::from_value(serde_json::to_value(row)?)?;
        if let Some(task) = keys.get_mut("task_id").filter(|task| *task == "") {
            *task = Value::Null;
        }
        if let Some(id) = id {
            let content = digest(&keys);
            let times = seen.entry(content).or_default();
            *times += 1;
            // 53 bits survive a reader that takes every number for a float.
            keys.insert(id.to_owned(), (digest(&(content, *times)) >> 11).into());
        }
        Ok(keys)
    })
}

/// Writes the tables into a folder, and returns each one's name and number of rows.
pub fn export(tables: &Tables, folder: &Path) -> Result<Vec<(&'static str, u64)>, Error> {
    prepare(folder)?;
    let calls = tables.tasks().flat_map(|calls| calls.iter().enumerate());
    let calls = calls.map(|(position, call)| CallRow::new(tables, position, call));
    let turns = tables.turns.iter().map(|turn| TurnRow::new(tables, turn));
    let rows = &tables.rows;
    let promotions = rows.promotions.iter().map(|promotion| PromotionRow {
        pattern_description: &promotion.pattern,
        promotion,
    });
    let promotions = completed(Some("promotion_id"), promotions);
    let checks = completed(Some("check_id"), &rows.checks);
    let transitions = completed(Some("transition_id"), &rows.transitions);
    let exhaustions = rows.exhaustions.iter().map(Ok);
    Ok(vec![
        write_table(folder, "tool_calls", calls)?,
        write_table(folder, "model_turns", turns.map(Ok))?,
        write_table(folder, "tool_promotions", promotions)?,
        write_table(folder, "observer_checks", checks)?,
        write_table(folder, "mode_transitions", transitions)?,
        write_table(folder, "query_log", completed(None, &rows.queries))?,
        write_table(folder, "context_exhaustions", exhaustions)?,
        write_table(folder, "coach_advice", completed(None, &rows.hints))?,
    ])
}

/// A user's own logs may have the tables' names, so only an earlier export is replaced.
fn prepare(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
    let sql = folder.join(SQL_FILE);
    if !sql.exists()
        && folder
            .read_dir()
            .map_err(Error::io("read", folder))?
            .next()
            .is_some()
    {
        let folder = folder.display();
        return Err(Error::ForeignFolder(folder.to_string()));
    }
    fs::write(&sql, include_str!("sql/ratchet.sql")).map_err(Error::io("write", &sql))
}

fn write_table<T: Serialize>(
    folder: &Path,
    name: &'static str,
    rows: impl Iterator<Item = io::Result<T>>,
) -> Result<(&'static str, u64), Error> {
    let path = folder.join(format!("{name}.jsonl"));
    let write = || {
        // Commands and results can hold secrets, as the transcripts do.
        let file = crate::sys::create_private(&path)?;
        let (mut file, mut count) = (BufWriter::new(file), 0);
        for row in rows {
            serde_json::to_writer(&mut file, &Versioned::new(row?))?;
            file.write_all(b"\n")?;
            count += 1;
        }
        file.flush().map(|()| (name, count))
    };
    write().map_err(Error::io("write", &path))
}
