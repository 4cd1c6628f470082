//! [`Proposal`]: a pattern as a new tool of a kit, checked and ready to be written.
//!
//! `command` and `program` each make a [`Draft`] from the pattern's calls. The draft becomes a table
//! at the end of the kit's file, so no byte that was there changes.

mod command;
mod draft;
mod kit_file;
mod program;
mod values;

use std::fmt;
use std::fs::{self, File};
use std::io::Write as _;
use std::path::{Path, PathBuf};

use super::Error;
use super::error::Obstacle;
use super::export::Versioned;
use super::pattern::{Advice, SHELL_LEVEL, Tally};
use super::tables::{Call, Promotion, Tables};
use super::terminal::{count, harmless, one_line};
use super::time::Time;
use crate::base::suggest;
use crate::engine::Program;
use crate::grade::Grade;
use crate::shell::quote;
use crate::syntax::is_usable_name;
use draft::{Action, Draft, snake_case};
use kit_file::KitText;

/// The latest distinct calls that a tool is made from.
const MAX_SAMPLES: usize = 2000;

/// Where a project records its promotions.
pub fn record_file(root: &Path) -> PathBuf {
    root.join(".scantpy/promotions.jsonl")
}

/// A call that a tool is made from.
struct Sample {
    /// A shell line, or a program.
    text: String,
    is_program: bool,
    /// How often it was made.
    times: u64,
}

/// A promotion that has been checked, but not yet made.
pub struct Proposal {
    root: PathBuf,
    kit: KitText,
    table: String,
    program: Option<(PathBuf, String)>,
    record: Promotion,
    grade: Grade,
    lesson: String,
    notes: Vec<String>,
}

impl Proposal {
    /// Drafts the tool for a pattern, and checks it as a part of the kit.
    pub fn new(
        tables: &Tables,
        pattern: &str,
        name: Option<&str>,
        kit: &str,
        root: &Path,
    ) -> Result<Self, Error> {
        let tally = find(tables, pattern)?;
        let kit = KitText::open(kit, root)?;
        let draft = draft(tables, pattern, root)?;
        let name = name.map_or_else(|| default_name(pattern, &kit), str::to_owned);
        if kit.has_tool(&name) {
            return Err(Error::NameTaken(name));
        } else if !is_usable_name(&name) {
            return Err(Error::BadName(name));
        }
        let table = draft.table(&name);
        let program = match &draft.action {
            Action::Program(text) => Some((kit.beside(&format!("{name}.py"))?, text.clone())),
            Action::Command(_) => None,
        };
        let call = draft.example_program(&name);
        let grade = Program::new(&kit.try_with(&table, program.as_ref(), root)?, &call)
            .grade()
            .clone();
        let refusals = grade.diagnostics.iter().filter(|found| found.is_error());
        let refusals =
            refusals.map(|found| format!("the kit would refuse {call}: {}", found.message));
        let replaced = match draft.action {
            Action::Command(_) => format!("`{pattern}` in the shell"),
            Action::Program(_) => "writing that program again".to_owned(),
        };
        let was_in_shell = tables.calls_with(pattern).any(Call::is_shell);
        let names: Vec<&str> = draft.params.iter().map(|param| &*param.name).collect();
        let command = format!(
            "scantpy run --kit {} -c {}",
            quote(kit.name()),
            quote(&call)
        );
        Ok(Proposal {
            root: root.to_owned(),
            lesson: format!(
                "Use `{name}({})` in place of {replaced}: `{command}`",
                names.join(", ")
            ),
            notes: draft.notes.iter().cloned().chain(refusals).collect(),
            record: Promotion {
                promoted_at: Time::now(),
                tool_name: name,
                pattern: pattern.to_owned(),
                source_frequency: Some(tally.calls),
                source_success_rate: tally.success_rate(),
                // A program that scantpy ran has the level that it has once it is saved.
                level_before: was_in_shell.then_some(SHELL_LEVEL).or(grade.level),
                level_after: grade.level,
            },
            kit,
            table,
            program,
            grade,
        })
    }

    /// Writes the program and the kit, and records the promotion.
    pub fn apply(&self) -> Result<(), Error> {
        let records = record_file(&self.root);
        for folder in [records.parent(), self.kit.path().parent()]
            .into_iter()
            .flatten()
        {
            fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
        }
        let mut log = File::options()
            .append(true)
            .create(true)
            .open(&records)
            .map_err(Error::io("write", &records))?;
        let written = match &self.program {
            Some((path, text)) => {
                let mut file = File::create_new(path).map_err(Error::io("write", path))?;
                let written = file
                    .write_all(text.as_bytes())
                    .map_err(Error::io("write", path));
                written
                    .and_then(|()| self.kit.save_with(&self.table))
                    .inspect_err(|_| drop(fs::remove_file(path)))
            }
            None => self.kit.save_with(&self.table),
        };
        written?;
        let line = serde_json::to_string(&Versioned::new(&self.record)).map_err(Into::into);
        line.and_then(|line| log.write_all((line + "\n").as_bytes()))
            .map_err(Error::io("write", &records))
    }
}

fn find(tables: &Tables, pattern: &str) -> Result<Tally, Error> {
    let ranked = Tally::ranked(tables);
    if let Some(tally) = ranked.iter().find(|tally| tally.pattern == pattern) {
        return Ok(tally.clone());
    }
    let nearest = suggest::closest(pattern, ranked.iter().map(|tally| &*tally.pattern));
    let hint = nearest.map_or_else(String::new, |name| {
        format!("did you mean `{}`? ", one_line(name, 80))
    });
    Err(Error::NoPattern {
        pattern: pattern.to_owned(),
        hint,
    })
}

fn draft(tables: &Tables, pattern: &str, root: &Path) -> Result<Draft, Error> {
    let samples = samples(tables, pattern)?;
    let drafted = match Advice::of(pattern) {
        Advice::Query(call) | Advice::Edit(call) => Err(Obstacle::BuiltIn(call)),
        Advice::Fix => Err(Obstacle::AllPython),
        Advice::Shell(why) => Err(Obstacle::NeedsShell(why)),
        _ if samples.is_empty() => Err(Obstacle::AllFailed),
        Advice::Program => program::draft(&samples, pattern),
        Advice::Command => command::draft(&samples, pattern, root),
    };
    drafted.map_err(|why| Error::CannotPromote(pattern.to_owned(), why))
}

/// The distinct calls of a pattern that did not fail, the latest first.
fn samples(tables: &Tables, pattern: &str) -> Result<Vec<Sample>, Error> {
    let mut calls: Vec<_> = tables
        .calls_with(pattern)
        .filter(|call| call.success() != Some(false))
        .collect();
    calls.sort_by_key(|call| std::cmp::Reverse((call.at, call.origin)));
    let mut distinct = indexmap::IndexMap::new();
    for call in calls {
        distinct.entry(call.fingerprint).or_insert((0, call)).0 += 1;
    }
    let sample = |(times, call)| {
        Ok(Sample {
            text: tables.arguments(call)?,
            is_program: call.takes_program(),
            times,
        })
    };
    distinct
        .into_values()
        .take(MAX_SAMPLES)
        .map(sample)
        .collect()
}

fn default_name(pattern: &str, kit: &KitText) -> String {
    let runs_tests = matches!(
        pattern.rsplit(' ').next(),
        Some("test" | "pytest" | "unittest" | "jest" | "vitest")
    );
    if runs_tests && !kit.has_tool("run_tests") {
        "run_tests".to_owned()
    } else {
        snake_case(pattern)
    }
}

/// The change as a diff, the grade of a call, and the line that teaches the tool.
impl fmt::Display for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = |path: &Path| {
            path.strip_prefix(&self.root)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let kit = (
            self.kit.path(),
            self.kit.text(),
            self.kit.text_with(&self.table),
        );
        let program = self
            .program
            .iter()
            .map(|(path, text)| (&**path, "", text.clone()));
        for (path, old, new) in [kit].into_iter().chain(program) {
            let old_name = if old.is_empty() {
                "/dev/null".to_owned()
            } else {
                shown(path)
            };
            let diff = crate::base::hunks::unified([&old_name, &shown(path)], old, &new);
            f.write_str(&harmless(&diff))?;
        }
        let calls = count(self.record.source_frequency.unwrap_or(0), "call");
        writeln!(
            f,
            "\nMade from {calls}. The kit loads, and the call below is graded:\n{}",
            self.grade
        )?;
        for note in &self.notes {
            writeln!(f, "note: {}", one_line(note, 400))?;
        }
        writeln!(
            f,
            "\nTeach it with this line in AGENTS.md or CLAUDE.md:\n{}",
            one_line(&self.lesson, usize::MAX)
        )
    }
}
