//! [`Batch`]: what the readers find in one piece of a file, on its way into the [`Store`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use serde::Deserialize;

use super::input::Skip;
use super::json::{Field, Object};
use super::spool::SpooledText;
use super::store::{Answer, Store};
use crate::ratchet::pattern::{self, Summary};
use crate::ratchet::tables::{Call, Channel, Ending, Exhaustion, Name, Rows};
use crate::ratchet::time::Time;
use crate::shell::quote;

const PREVIEW_BYTES: usize = 200;
const DENIAL_WORDS: [&str; 3] = ["permission", "denied", "eacces"];

/// A call, as a reader found it.
pub struct Request<'a> {
    /// What pairs it with its result.
    pub id: Option<&'a str>,
    /// The session. If it is empty, the file's is used.
    pub task: &'a str,
    /// The folder that it started in, or nothing.
    pub folder: &'a str,
    /// When it was made.
    pub at: Option<Time>,
    /// The tool's name.
    pub tool: &'a str,
    /// Whether that is a shell tool.
    pub is_shell: bool,
    /// JSON, or a bare command.
    pub arguments: &'a str,
}

/// The findings of one piece.
pub struct Batch<'a> {
    store: &'a Mutex<Store>,
    keeps_texts: bool,
    /// The session of calls that name none.
    pub task: String,
    /// The file's index and the current line's place in it.
    pub origin: (u32, u32),
    /// The lines that were understood.
    pub records: u64,
    /// The lines that were not.
    pub skipped: BTreeMap<Skip, u64>,
    /// The calls so far.
    pub calls: Vec<Call>,
    /// The results whose calls are in another piece.
    pub answers: Vec<Answer>,
    /// The index in `calls` of each id.
    by_id: HashMap<u64, usize>,
    /// Agents repeat commands, and parsing them costs more than all the rest.
    summaries: HashMap<u64, (Name, Channel, bool)>,
}

/// A hash that is the same in every thread.
pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl<'a> Batch<'a> {
    /// An empty batch for a file.
    pub fn new(store: &'a Mutex<Store>, keeps_texts: bool, file: usize, task: String) -> Self {
        Batch {
            store,
            keeps_texts,
            task,
            origin: (file as u32, 0),
            records: 0,
            skipped: BTreeMap::new(),
            calls: Vec::new(),
            answers: Vec::new(),
            by_id: HashMap::default(),
            summaries: HashMap::default(),
        }
    }

    /// The store that all batches share.
    pub fn store(&self) -> MutexGuard<'a, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a call whose result comes later.
    pub fn call(&mut self, request: &Request) {
        let call = self.compact(request);
        self.by_id.insert(call.id, self.calls.len());
        self.calls.push(call);
    }

    /// Adds the result of the call `id`. Its text is decoded only if it is needed.
    pub fn result<'t>(
        &mut self,
        id: &str,
        at: Option<Time>,
        success: bool,
        text: impl FnOnce() -> Cow<'t, str>,
    ) {
        let text = if success && !self.keeps_texts {
            "".into()
        } else {
            text()
        };
        let (ending, preview) = self.judge(success, &text);
        let answer = Answer {
            id: hash(id),
            at,
            ending,
            preview,
            file: self.origin.0,
        };
        match self.by_id.get(&answer.id) {
            Some(&index) => answer.complete(&mut self.calls[index]),
            None => self.answers.push(answer),
        }
    }

    /// Adds a call together with its result.
    pub fn whole_call(
        &mut self,
        request: &Request,
        success: Option<bool>,
        duration_ms: u32,
        result: &str,
    ) {
        let mut call = self.compact(request);
        if let Some(success) = success {
            (call.ending, call.preview) = self.judge(success, result);
        }
        call.duration_ms = duration_ms;
        call.id = hash((call.id, success, duration_ms));
        self.calls.push(call);
    }

    /// Notes that a task ran out of context.
    pub fn exhaustion(&mut self, task: &str, at: Option<Time>) {
        let task_id = self.task_or_default(task).to_owned();
        let identity = (task_id.clone(), at);
        self.row(
            identity,
            |rows| &mut rows.exhaustions,
            Exhaustion {
                exhausted_at: at,
                task_id,
            },
        );
    }

    /// Adds a row to one of the smaller tables, unless another file already gave it.
    pub fn row<T>(&mut self, identity: impl Hash, table: fn(&mut Rows) -> &mut Vec<T>, row: T) {
        let mut store = self.store();
        if store.is_new_row(hash(identity), self.origin.0) {
            table(&mut store.tables.rows).push(row);
        }
    }

    fn task_or_default<'t>(&'t self, task: &'t str) -> &'t str {
        if task.is_empty() { &self.task } else { task }
    }

    fn compact(&mut self, request: &Request) -> Call {
        let (arguments, summarize) = essence(request);
        let fingerprint = hash((request.tool, &arguments));
        let (patterns, channel, may_run_scantpy) = match self.summaries.get(&fingerprint) {
            Some(&known) => known,
            None => {
                let summary = summarize(&arguments);
                let patterns = self
                    .store()
                    .tables
                    .names
                    .intern(&summary.patterns.join("\n"));
                let known = (patterns, summary.channel, summary.may_run_scantpy);
                self.summaries.insert(fingerprint, known);
                known
            }
        };
        let mut store = self.store();
        Call {
            id: request
                .id
                .map_or_else(|| hash((request.task, request.at, fingerprint)), hash),
            fingerprint,
            at: request.at,
            task: store
                .tables
                .names
                .intern(self.task_or_default(request.task)),
            folder: store.tables.names.intern(request.folder),
            tool: store.tables.names.intern(request.tool),
            patterns,
            arguments: store.tables.texts.put(&arguments),
            preview: SpooledText::default(),
            duration_ms: 0,
            origin: self.origin,
            ending: Ending::Unanswered,
            channel,
            has_id: request.id.is_some(),
            may_run_scantpy: may_run_scantpy || request.tool.contains("scantpy"),
        }
    }

    /// A preview always shows the word that made a failure a denial, so SQL can find it too.
    fn judge(&self, success: bool, text: &str) -> (Ending, SpooledText) {
        let lowered = if success {
            String::new()
        } else {
            text.to_ascii_lowercase()
        };
        let denial = DENIAL_WORDS
            .iter()
            .filter_map(|word| lowered.find(word))
            .min();
        let ending = match denial {
            _ if success => Ending::Succeeded,
            Some(_) => Ending::Denied,
            None => Ending::Failed,
        };
        if !self.keeps_texts {
            return (ending, SpooledText::default());
        }
        let start = denial.map_or(0, |at| at.saturating_sub(PREVIEW_BYTES / 2));
        let preview =
            &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + PREVIEW_BYTES)];
        (ending, self.store().tables.texts.put(preview))
    }
}

/// The arguments that matter, with the function that finds their patterns. A description or a
/// timeout beside a command does not make it another command.
fn essence<'a>(request: &Request<'a>) -> (Cow<'a, str>, fn(&str) -> Summary) {
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Arguments<'a> {
        command: Field<'a>,
        cmd: Field<'a>,
        program: Field<'a>,
    }
    let whole = Cow::from(request.arguments);
    let named = |pick: fn(Arguments<'a>) -> Field<'a>| {
        let arguments = serde_json::from_str::<Object<Arguments>>(request.arguments).ok()?;
        arguments.0.map(pick).filter(|field| field.is_present())
    };
    if request.is_shell {
        let command = named(|arguments| arguments.command.or(arguments.cmd));
        (command.map_or(whole, command_line), pattern::of_line)
    } else if ["run_program", "query_program"]
        .iter()
        .any(|name| request.tool.ends_with(name))
    {
        (
            named(|arguments| arguments.program).map_or(whole, Field::text),
            pattern::of_program,
        )
    } else {
        (whole, |_| Summary::structured())
    }
}

/// A command that is a string, or a list of words such as `["bash", "-lc", "ls"]`.
fn command_line(command: Field<'_>) -> Cow<'_, str> {
    match command.items::<String>().as_deref() {
        None => command.text(),
        Some([shell, option, line])
            if shell.ends_with("sh") && matches!(&**option, "-c" | "-lc") =>
        {
            line.clone().into()
        }
        Some(words) => words
            .iter()
            .map(|word| quote(word))
            .collect::<Vec<_>>()
            .join(" ")
            .into(),
    }
}
