//! [`export`]: the [`Tables`] as files of JSON lines, with the SQL that loads them into DuckDB.
//!
//! The files are flat logs too, so every step can read an export again.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;

use super::Error;
use super::tables::{Call, Ending, Tables};
use super::time::Time;
use crate::run_log;

const SQL_FILE: &str = "ratchet.sql";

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
    tool: &'a str,
    shell: bool,
    arguments: String,
    result_preview: String,
    success: Option<bool>,
    ending: Ending,
    host: &'a str,
    model: &'a str,
    duration_ms: u32,
    patterns: Vec<&'a str>,
}

impl<'a> CallRow<'a> {
    fn new(tables: &'a Tables, position: usize, call: &Call) -> io::Result<Self> {
        Ok(CallRow {
            timestamp: call.at,
            task_id: tables.names.get(call.task),
            position,
            tool: tables.names.get(call.tool),
            shell: call.is_shell(),
            arguments: tables.texts.get(call.arguments)?,
            result_preview: tables.texts.get(call.preview)?,
            success: call.success(),
            ending: call.ending,
            host: tables.names.get(call.agent.host),
            model: tables.names.get(call.agent.model),
            duration_ms: call.duration_ms,
            patterns: tables.patterns(call).collect(),
        })
    }
}

/// Writes the tables into a folder, and returns each one's name and number of rows.
pub fn export(tables: &Tables, folder: &Path) -> Result<Vec<(&'static str, u64)>, Error> {
    prepare(folder)?;
    let calls = tables.tasks().flat_map(|calls| calls.iter().enumerate());
    let rows = &tables.rows;
    Ok(vec![
        write_table(
            folder,
            "tool_calls",
            calls.map(|(position, call)| CallRow::new(tables, position, call)),
        )?,
        write_table(folder, "tool_promotions", rows.promotions.iter().map(Ok))?,
        write_table(folder, "observer_checks", rows.checks.iter().map(Ok))?,
        write_table(folder, "mode_transitions", rows.transitions.iter().map(Ok))?,
        write_table(folder, "query_log", rows.queries.iter().map(Ok))?,
        write_table(
            folder,
            "context_exhaustions",
            rows.exhaustions.iter().map(Ok),
        )?,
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
