//! `scantpy ratchet` and the run log, through the binary.

mod arguments;
mod calibrate;
mod ceilings;
mod cost;
mod edits;
mod grants;
mod hosts;
mod promote;
mod readers;
mod replay;
mod report;
mod run_log;
mod script;
#[path = "../support/mod.rs"]
mod support;
mod tighten;
mod trends;
mod turns;

use serde_json::{Value, json};
use support::{Project, repository};

/// The path of a committed sample log.
fn sample(name: &str) -> String {
    repository("tests/ratchet/samples")
        .join(name)
        .to_str()
        .unwrap()
        .to_owned()
}

/// Noon on the Monday of a week of March 2020, counted from 0.
fn monday(week: u32) -> String {
    format!("2020-03-{:02}T12:00:00Z", 2 + 7 * week)
}

/// A row of a flat log.
fn call(week: u32, tool: &str, command: &str, success: bool) -> Value {
    json!({"timestamp": monday(week), "task_id": format!("task {week}"), "tool": tool,
        "arguments": {"command": command}, "success": success})
}

/// A project with these rows in `../log.jsonl`.
fn logged(rows: impl IntoIterator<Item = Value>) -> Project {
    let text: String = rows.into_iter().map(|row| format!("{row}\n")).collect();
    Project::new(&[(LOG, &text)])
}

/// A project whose log holds these shell lines, all successful.
fn with_lines(lines: &[&str]) -> Project {
    logged(lines.iter().map(|line| call(0, "Bash", line, true)))
}

const LOG: &str = "../log.jsonl";

/// The JSON of a step over some logs.
#[track_caller]
fn step(project: &Project, name: &str, logs: &[&str]) -> Value {
    project
        .scantpy(&[&["ratchet", name, "--json"], logs].concat())
        .exits(0)
        .json()
}

/// The rows of one table of an export of some logs, which must draw no warning.
#[track_caller]
fn exported(project: &Project, table: &str, logs: &[&str]) -> Value {
    let args = [&["ratchet", "export", "-o", "out"], logs].concat();
    project.scantpy(&args).exits(0).omits("warning:");
    let text = project.read(&format!("out/{table}.jsonl"));
    let rows = text.lines().map(serde_json::from_str::<Value>);
    rows.map(Result::unwrap).collect()
}

/// One key of each object in a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}
