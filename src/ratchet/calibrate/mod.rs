//! [`Calibration`]: a kit for each model in the logs, fitted to its [`Habits`].

mod habits;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;
use toml::Table;

use super::Error;
use super::logs::Input;
use super::names::numbered;
use super::tables::{Call, RUN_LOG_HOST, Tables};
use super::terminal::{SHOWN_CHARS, count, one_line};
use crate::engine::Kit;
use crate::kit;
use habits::{BATCH_OF_EDITS, BATCH_TOOLS, Habits, WIDE_READING};

/// A model with fewer tasks gets no kit.
const MIN_TASKS: u64 = 5;
/// A model often calls tools wrongly if more than one call in so many is wrong.
const CALLS_PER_WRONG_CALL: u64 = 10;
/// The size of a small kit, and what fills it if the model has used fewer tools.
const BASIC_TOOLS: [&str; 5] = [
    "read_file",
    "edit_file",
    "search",
    "write_file",
    "find_files",
];
const MAX_NAME_BYTES: usize = 60;
/// A task with two symptoms of one cause, which shows whether a model looks before it edits.
const PROBE: &str = include_str!("probe.txt");

/// What `calibrate` found.
#[derive(Serialize)]
pub struct Calibration<'a> {
    schema: u32,
    input: &'a Input,
    models: Vec<Fit<'a>>,
    /// A task to give a model, if the logs have too little of one.
    probe: Option<&'static str>,
}

/// One model.
#[derive(Serialize)]
struct Fit<'a> {
    /// `None` stands for the calls whose logs name no model.
    model: Option<&'a str>,
    counts: Habits,
    /// `None` with too few tasks.
    kit: Option<FittedKit>,
}

#[derive(Serialize)]
struct FittedKit {
    /// Also the stem of its file.
    name: String,
    strategy: &'static str,
    tools: Vec<String>,
    reasons: Vec<String>,
    toml: String,
}

impl<'a> Calibration<'a> {
    /// Fits the built-in `edit` kit to each model. It needs the texts of calls.
    pub fn of(tables: &'a Tables, root: &Path) -> Result<Self, Error> {
        let whole = Kit::load("edit", root)?;
        let mut habits: BTreeMap<&str, Habits> = BTreeMap::new();
        for calls in tables.tasks() {
            // A subagent may be another model. A bare run may be a person's.
            let mut by_model: BTreeMap<&str, Vec<&Call>> = BTreeMap::new();
            for call in calls {
                let [host, model] =
                    [call.agent.host, call.agent.model].map(|it| tables.names.get(it));
                if host != RUN_LOG_HOST {
                    by_model.entry(model).or_default().push(call);
                }
            }
            for (model, calls) in by_model {
                let habits = habits.entry(model).or_default();
                habits.add_task(&calls, tables, &whole)?;
            }
        }
        let mut names = BTreeSet::new();
        let fit = |(model, counts): (&'a str, Habits)| {
            let model = Some(model).filter(|model| !model.is_empty());
            // A name does not move to another model when that one reaches enough tasks.
            let name = free_name(model.unwrap_or("unknown-model"), &mut names);
            let kit =
                (counts.tasks >= MIN_TASKS).then(|| FittedKit::new(name, model, &counts, &whole));
            Fit { model, counts, kit }
        };
        let models: Vec<Fit> = habits.into_iter().map(fit).collect();
        let lacks_tasks = models.is_empty() || models.iter().any(|fit| fit.kit.is_none());
        Ok(Calibration {
            schema: 1,
            input: &tables.input,
            models,
            probe: lacks_tasks.then_some(PROBE),
        })
    }

    /// Writes each kit to a new file in a folder, and tells `written` of each. A file that exists may
    /// have been edited, so it stays, and is an error once the others are written.
    pub fn write(&self, folder: &Path, written: impl Fn(&Path)) -> Result<(), Error> {
        let mut kept = Vec::new();
        for kit in self.models.iter().flat_map(|fit| &fit.kit) {
            fs::create_dir_all(folder).map_err(Error::io("make the folder", folder))?;
            let path = folder.join(format!("{}.toml", kit.name));
            match File::create_new(&path).and_then(|mut new| new.write_all(kit.toml.as_bytes())) {
                Ok(()) => written(&path),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => kept.push(path),
                Err(error) => return Err(Error::io("write", &path)(error)),
            }
        }
        match kept.is_empty() {
            true => Ok(()),
            false => Err(Error::KitsExist(kept)),
        }
    }
}

/// A name that is safe as a file's on any system, and is no other kit's.
fn free_name(model: &str, taken: &mut BTreeSet<String>) -> String {
    let words = model.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    let words = words.map(|word| word.trim_matches('.'));
    let mut stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    stem.truncate(MAX_NAME_BYTES);
    stem.make_ascii_lowercase();
    if stem.is_empty() || kit::is_built_in(&stem) {
        stem = format!("model-{stem}").trim_end_matches('-').to_owned();
    }
    let name = numbered(&stem, '-', |name| taken.contains(name));
    taken.insert(name.clone());
    name
}

fn label(model: Option<&str>) -> String {
    model.map_or_else(
        || "the model that the logs do not name".to_owned(),
        |model| one_line(model, SHOWN_CHARS),
    )
}

impl FittedKit {
    fn new(name: String, model: Option<&str>, habits: &Habits, whole: &Kit) -> FittedKit {
        let (strategy, why_strategy) = strategy(habits);
        let (tools, why_tools) = tools(habits, whole);
        let mut table = Table::new();
        let mut set = |key: &str, value: toml::Value| table.insert(key.to_owned(), value);
        set("name", name.as_str().into());
        set("version", 1.into());
        set("description", format!("For {}", label(model)).into());
        // A kit that extends `edit` gains the tools of later releases.
        match &tools {
            None => set("extends", "edit".into()),
            Some(tools) => set("tools", tools.clone().into()),
        };
        set("strategy", strategy.into());
        let reasons = vec![why_strategy, why_tools];
        let comments = [summary(model, habits)].into_iter().chain(reasons.clone());
        FittedKit {
            name,
            strategy,
            tools: tools.unwrap_or_else(|| whole.definition().tools.clone()),
            toml: comments
                .map(|line| format!("# {line}\n"))
                .collect::<String>()
                + &toml::to_string_pretty(&table).unwrap_or_else(|_| table.to_string()),
            reasons,
        }
    }
}

/// Where both habits hold, thoroughness counts: the sentence would ask for what the model does anyway.
fn strategy(habits: &Habits) -> (&'static str, String) {
    let is_usual = |tasks: u64| tasks * 2 > habits.editing_tasks;
    let (strategy, verdict) = match habits.editing_tasks {
        0 => return ("none", "No strategy sentence: it made no edit.".to_owned()),
        _ if is_usual(habits.thorough_tasks) => {
            ("none", "No strategy sentence, which would slow it")
        }
        _ if is_usual(habits.hasty_tasks) => ("principle", "The strategy sentence"),
        _ => ("none", "No strategy sentence, since it is seldom hasty"),
    };
    let reason = format!(
        "{verdict}. Of {} with edits, {} edited before any test run or after at most one read, \
        {} first made {WIDE_READING} or more reads and searches, and {} made {BATCH_OF_EDITS} or more edits between test runs.",
        count(habits.editing_tasks, "task"),
        habits.hasty_tasks,
        habits.wide_reading_tasks,
        habits.batching_tasks,
    );
    (strategy, reason)
}

/// `None` stands for all of the whole kit's.
fn tools(habits: &Habits, whole: &Kit) -> (Option<Vec<String>>, String) {
    let mut tools = whole.definition().tools.clone();
    let wrong = format!("{} of its calls were wrong", habits.wrong_calls);
    if habits.wrong_calls * CALLS_PER_WRONG_CALL > habits.calls {
        tools.sort_by_key(|tool| {
            let basic = BASIC_TOOLS.iter().position(|basic| basic == tool);
            let uses = habits.tool_uses.get(&**tool);
            (Reverse(uses), basic.unwrap_or(usize::MAX))
        });
        // A model that edits needs a tool for it, however much more it reads.
        let writes = |tool: &String| Kit::built_in_tool(tool).is_some_and(|tool| tool.d == 3);
        let last = BASIC_TOOLS.len() - 1;
        let writer = tools.iter().position(writes).filter(|_| habits.edits > 0);
        let which = match writer.filter(|&place| place > last) {
            Some(place) => {
                tools.swap(last, place);
                "four tools that it uses most, and one to edit with"
            }
            None => "five tools that it uses most",
        };
        tools.truncate(BASIC_TOOLS.len());
        let reason = format!("Only the {which}: {wrong}.");
        (Some(tools), reason)
    } else if habits.batch_calls == 0 {
        tools.retain(|tool| !BATCH_TOOLS.contains(&&**tool));
        let reason = format!("All tools but the batch tools, which it never used: {wrong}.");
        (Some(tools), reason)
    } else {
        let batches = habits.batch_calls;
        (
            None,
            format!("All tools: {wrong}, and {batches} used a batch tool."),
        )
    }
}

fn summary(model: Option<&str>, habits: &Habits) -> String {
    format!(
        "{}: {} in {}, with {}, {} search{}, {} and {}.",
        label(model),
        count(habits.calls, "call"),
        count(habits.tasks, "task"),
        count(habits.reads, "read"),
        habits.searches,
        if habits.searches == 1 { "" } else { "es" },
        count(habits.edits, "edit"),
        count(habits.test_runs, "test run"),
    )
}

/// The kits with their counts as comments, and then the models that have too few tasks.
impl fmt::Display for Calibration<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kits = self.models.iter().flat_map(|fit| &fit.kit);
        let mut parts: Vec<String> = kits.map(|kit| kit.toml.clone()).collect();
        if let Some(probe) = self.probe {
            let mut part = format!("Too little to calibrate: a model needs {MIN_TASKS} tasks.\n");
            for fit in self.models.iter().filter(|fit| fit.kit.is_none()) {
                part += &format!("  {}\n", summary(fit.model, &fit.counts));
            }
            if self.models.is_empty() {
                part += "  The logs hold no call of a model.\n";
            }
            parts.push(format!("{part}\nTo get more, give it this probe. {probe}"));
        }
        f.write_str(&parts.join("\n"))
    }
}
