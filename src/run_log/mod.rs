//! [`Run`]: one line of the run log, which `report` and `tighten` read.
//!
//! A line holds names and counts, never a program's text, its output or a file's content. It is
//! written by one `write` to a file in append mode, so lines of concurrent runs do not mix.

mod apply;

use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::engine::steering::{Event, TestRun};
use crate::engine::{CommandUse, Kit, Outcome, Program};
use crate::sys;
pub use apply::{log_apply, plan_id};

/// The version of every record that scantpy writes.
pub const VERSION: u32 = 1;
/// A log above this size replaces the one before it, so the two hold twice as much at most.
const MAX_LOG_BYTES: u64 = 8 << 20;
/// A longer list of globs is folded into folders.
const MAX_LIST_BYTES: usize = 2 << 10;

/// What one run was allowed, and what it did.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Run {
    /// The version of the format.
    pub scantpy: u32,
    /// When it ended, in ISO 8601.
    pub timestamp: String,
    /// The absolute path of the root.
    pub root: String,
    /// The host's id of the conversation, or the MCP server's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    /// The mode that the kit was in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// All modes of the kit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modes: Vec<String>,
    /// Whether the last of its test runs passed, if it had any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests_passed: Option<bool>,
    /// The kit's name.
    pub kit: String,
    /// The kit's file, unless it is built in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kit_file: Option<String>,
    /// As in `run --json`.
    pub status: String,
    /// Whether it was one call of a tool over MCP, and not a program that an agent wrote.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub direct: bool,
    /// The grade's level.
    pub level: Option<u8>,
    /// The tools that the program calls.
    pub tools: Vec<String>,
    /// Those among them that the kit itself defines.
    pub own_tools: Vec<String>,
    /// The grade's footprint.
    pub footprint: Paths,
    /// The paths that the program names, and those that the run asked for by name.
    pub paths: Paths,
    /// How many files changed, or would have.
    pub changes: u64,
    /// The claim of `--expect-changes`, if the run got as far as checking it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_changes: Option<u64>,
    /// Whether the changes were written.
    pub committed: bool,
    /// Wall-clock time.
    pub duration_ms: f64,
    /// What `max_steps` bounds.
    pub steps: u64,
    /// What `max_memory` bounds.
    pub peak_memory: u64,
    /// What `max_output` bounds.
    pub output_bytes: u64,
    /// What `max_tool_calls` bounds.
    pub tool_calls: u64,
    /// What each command tool used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandUse>,
    /// Whether it succeeded, and stopped before the commit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// The plan that it stored, or applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// What it was, if not a program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
}

/// Globs, by access.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Paths {
    /// What is read.
    pub reads: Vec<String>,
    /// What is written.
    pub writes: Vec<String>,
}

/// What an agent asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// To run a program that it wrote.
    Program,
    /// To call one tool, over MCP.
    Tool,
}

/// Adds a run to the log.
pub fn log_run(program: &Program, outcome: &Outcome, request: Request) {
    if let Some(log) = current() {
        // The run has ended, and a log that cannot be written must not change its result.
        let _ = append(&Run::of(program, outcome, request), &log);
    }
}

impl Run {
    fn of(program: &Program, outcome: &Outcome, request: Request) -> Run {
        let kit = program.kit();
        let (grade, definition) = (&outcome.grade, kit.definition());
        let is_own = |name: &&String| {
            definition
                .own_tools
                .iter()
                .any(|tool| tool.signature.name() == *name)
        };
        let paths = |reads: &[String], writes: &[String]| Paths {
            reads: fold(reads.to_vec()),
            writes: fold(writes.to_vec()),
        };
        Run {
            tests_passed: outcome.symptoms.tests.map(|run| run == TestRun::Passed),
            status: format!("{:?}", outcome.status).to_ascii_lowercase(),
            direct: request == Request::Tool,
            level: grade.level,
            tools: grade.tools.clone(),
            own_tools: grade.tools.iter().filter(is_own).cloned().collect(),
            footprint: paths(&grade.reads, &grade.writes),
            paths: paths(&outcome.paths.read, &outcome.paths.written),
            changes: outcome
                .check
                .map_or(outcome.changes.len(), |check| check.actual) as u64,
            expected_changes: outcome.check.map(|check| check.expected as u64),
            committed: outcome.committed,
            duration_ms: outcome.duration.as_micros() as f64 / 1000.0,
            steps: outcome.usage.steps,
            peak_memory: outcome.usage.peak_memory,
            output_bytes: outcome.usage.output,
            tool_calls: outcome.usage.tool_calls,
            commands: outcome.commands.clone(),
            dry_run: outcome.plan().is_some(),
            plan: outcome.plan_id.clone(),
            ..Run::under(kit, outcome.conversation.as_deref())
        }
    }

    /// What each line says of its time, its task and its kit.
    fn under(kit: &Kit, conversation: Option<&str>) -> Run {
        let definition = kit.definition();
        Run {
            scantpy: VERSION,
            timestamp: format!("{:.3}", jiff::Timestamp::now()),
            root: kit.root().to_string_lossy().into_owned(),
            task_id: (conversation.map(str::to_owned))
                .or_else(|| env::var("CLAUDE_CODE_SESSION_ID").ok())
                .filter(|id| !id.is_empty()),
            mode: definition.mode.clone(),
            modes: kit.modes().map(str::to_owned).collect(),
            kit: definition.name.clone(),
            kit_file: definition
                .file
                .as_ref()
                .map(|file| file.to_string_lossy().into_owned()),
            ..Run::default()
        }
    }

    /// Reads a line of the log. A key that it lacks has its default.
    pub fn parse(line: &str) -> serde_json::Result<Run> {
        serde_json::from_str(line)
    }
}

/// Adds what the controller or the coach did in a task to the log.
pub fn log_event(root: &Path, task_id: &str, event: &Event) {
    let Some(log) = current() else { return };
    let mut line = serde_json::json!(event);
    line["scantpy"] = VERSION.into();
    line["root"] = root.to_string_lossy().into();
    line["task_id"] = task_id.into();
    // As for a run, a log that cannot be written changes no answer.
    let _ = append(&line, &log);
}

fn append(record: &impl Serialize, log: &Path) -> io::Result<()> {
    let mut line = serde_json::to_vec(record)?;
    line.push(b'\n');
    let mut file = sys::open_log(log).or_else(|error| match log.parent() {
        Some(folder) if error.kind() == io::ErrorKind::NotFound => {
            sys::create_private_folders(folder)?;
            sys::open_log(log)
        }
        _ => Err(error),
    })?;
    file.write_all(&line)?;
    // The lock and the second look keep a slower run from retiring the new, short log.
    if file.stream_position()? > MAX_LOG_BYTES && file.try_lock().is_ok() {
        let log = log.canonicalize()?;
        if fs::metadata(&log)?.len() > MAX_LOG_BYTES {
            fs::rename(&log, older(&log))?;
        }
    }
    Ok(())
}

/// The log that runs are added to, unless logging is off.
fn current() -> Option<PathBuf> {
    match env::var_os("SCANTPY_LOG").filter(|named| !named.is_empty()) {
        Some(named) => (named != "off").then(|| named.into()),
        None => Some(sys::state_folder()?.join("runs.jsonl")),
    }
}

fn older(log: &Path) -> PathBuf {
    log.with_added_extension("1")
}

/// The current log, and the one before it if there is one.
pub fn files() -> Vec<PathBuf> {
    let Some(log) = current() else {
        return Vec::new();
    };
    let before = log
        .canonicalize()
        .map_or_else(|_| older(&log), |real| older(&real));
    before
        .exists()
        .then_some(before)
        .into_iter()
        .chain([log])
        .collect()
}

/// A short, sorted list that covers all of `globs`. The deepest are folded first.
fn fold(globs: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut globs: BTreeSet<String> = globs.into_iter().collect();
    let is_long = |globs: &BTreeSet<String>| {
        globs.iter().map(|glob| glob.len() + 3).sum::<usize>() > MAX_LIST_BYTES
    };
    let deepest = globs
        .iter()
        .map(|glob| glob.matches('/').count())
        .max()
        .unwrap_or(0);
    for depth in (0..=deepest.min(16)).rev() {
        if !is_long(&globs) {
            break;
        }
        globs = globs.iter().map(|glob| cut_at(glob, depth)).collect();
    }
    globs.into_iter().collect()
}

/// Keeps the first `depth` folders of a glob, and opens up what lies below them.
fn cut_at(glob: &str, depth: usize) -> String {
    let outside = glob.starts_with('/');
    let mut ends = glob.match_indices('/').map(|(at, _)| at + 1);
    let kept = (depth + usize::from(outside))
        .checked_sub(1)
        .map_or(Some(0), |last| ends.nth(last));
    kept.map_or_else(|| glob.to_owned(), |end| format!("{}**", &glob[..end]))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn long_lists_fold_into_their_folders() {
        let fixed = || ["README.md", "docs/a.md", "/tmp/b"].map(String::from);
        assert_eq!(fold(fixed()), ["/tmp/b", "README.md", "docs/a.md"]);
        let many = (0..5000).map(|number| format!("src/app/{}/{number}.py", number % 2));
        let folded = [
            "/tmp/b",
            "README.md",
            "docs/a.md",
            "src/app/0/**",
            "src/app/1/**",
        ];
        assert_eq!(fold(many.chain(fixed())), folded);
        assert_eq!(
            fold((0..5000).map(|number| number.to_string()).chain(fixed())),
            ["**", "/**"]
        );
    }

    #[test]
    fn the_log_is_private_and_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("state/runs.jsonl");
        let run = Run {
            root: "x".repeat(1 << 20),
            ..Run::default()
        };
        for _ in 0..25 {
            append(&run, &log).unwrap();
        }
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(
            [log.parent().unwrap(), &log, &older(&log)].map(mode),
            [0o700, 0o600, 0o600]
        );
        let lines = |path: &Path| fs::read_to_string(path).unwrap().lines().count();
        assert_eq!([lines(&older(&log)), lines(&log)], [8, 1]);
    }
}
