//! [`Batch`]: what the readers find in one piece of a file, on its way into the [`Store`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::arguments::essence;
use super::input::Skip;
use super::spool::SpooledText;
use super::store::{Answer, Store};
use super::{Detail, ShellTools};
use crate::ratchet::tables::{Agent, Call, Channel, Ending, Exhaustion, Name, Rows, Tokens, Turn};
use crate::ratchet::time::Time;

const PREVIEW_BYTES: usize = 200;
const DENIAL_WORDS: [&str; 3] = ["permission", "denied", "eacces"];

/// A call, as a reader found it.
pub struct Request<'a> {
    /// What pairs it with its result, or nothing.
    pub id: &'a str,
    /// The session. If it is empty, the file's is used.
    pub task: &'a str,
    /// The folder that it started in, or nothing.
    pub folder: &'a str,
    /// When it was made.
    pub at: Option<Time>,
    /// The message that asked for it.
    pub speaker: Speaker,
    /// The tool's name.
    pub tool: &'a str,
    /// Whether that is a shell tool, if more than its name tells.
    pub is_shell: Option<bool>,
    /// JSON, or a bare command.
    pub arguments: &'a str,
}

/// A message of a model.
#[derive(Clone, Copy, Default)]
pub struct Speaker {
    /// Whose it is.
    pub agent: Agent,
    /// Its [`Turn::id`], or zero.
    pub turn_id: u64,
}

/// A result, as a reader found it.
#[derive(Clone, Copy)]
pub struct Reply {
    /// When it came.
    pub at: Option<Time>,
    /// What the host says of it. Its text may yet make a failure a denial.
    pub ending: Ending,
    /// A hash of it, or zero if the log does not hold it whole.
    pub result: u64,
    /// Whether it replaces an earlier result.
    pub revises: bool,
}

impl Reply {
    /// A result that is the same as another if its `body` is.
    pub fn new(at: Option<Time>, ending: Ending, body: &str) -> Reply {
        Reply {
            at,
            ending,
            result: if is_elided(body) { 0 } else { hash(body) },
            revises: false,
        }
    }

    /// The same, in the place of an earlier result.
    pub fn revising(mut self) -> Reply {
        self.revises = true;
        self
    }
}

/// The findings of one piece.
pub struct Batch<'a> {
    store: &'a Mutex<Store>,
    keeps_texts: bool,
    /// The tools that count as a shell.
    pub shell_tools: &'a ShellTools,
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
    /// The model's messages so far.
    pub turns: Vec<Turn>,
    /// The ids of calls that the hook rewrote, each with the runs that it made of it.
    pub rewrites: Vec<(u64, usize)>,
    /// The results whose calls are in another piece.
    pub answers: Vec<Answer>,
    /// The index in `calls` of each id.
    by_id: HashMap<u64, usize>,
    /// Agents repeat commands, and parsing them costs more than all the rest.
    summaries: HashMap<u64, ([Name; 2], Channel, bool, u8)>,
}

/// A hash that is the same in every thread.
pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl<'a> Batch<'a> {
    /// An empty batch for a file.
    pub fn new(
        store: &'a Mutex<Store>,
        shell_tools: &'a ShellTools,
        detail: Detail,
        file: usize,
        task: String,
    ) -> Self {
        Batch {
            store,
            keeps_texts: detail == Detail::Texts,
            shell_tools,
            task,
            origin: (file as u32, 0),
            records: 0,
            skipped: BTreeMap::new(),
            calls: Vec::new(),
            turns: Vec::new(),
            rewrites: Vec::new(),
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

    /// Whether this piece has the call `id`.
    pub fn knows(&self, id: &str) -> bool {
        self.by_id.contains_key(&hash(id))
    }

    /// Adds the result of the call `id`. Its text is decoded only if it is needed.
    pub fn result<'t>(&mut self, id: &str, mut reply: Reply, text: impl FnOnce() -> Cow<'t, str>) {
        let is_needed = self.keeps_texts || reply.ending != Ending::Succeeded;
        let text = if is_needed { text() } else { "".into() };
        let preview;
        (reply.ending, preview) = self.judge(reply.ending, &text);
        let answer = Answer {
            id: hash(id),
            reply,
            preview,
            file: self.origin.0,
        };
        match self.by_id.get(&answer.id) {
            Some(&index) => answer.complete(&mut self.calls[index]),
            None => self.answers.push(answer),
        }
    }

    /// Adds a call together with its result.
    pub fn whole_call(&mut self, request: &Request, reply: Reply, duration_ms: u32, text: &str) {
        let mut call = self.compact(request);
        if reply.ending != Ending::Unanswered {
            (call.ending, call.preview) = self.judge(reply.ending, text);
            call.result = reply.result;
        }
        call.duration_ms = duration_ms;
        call.id = hash((call.id, call.success(), duration_ms));
        self.calls.push(call);
    }

    /// Notes what a hook made of the call `id`: the new line, or the hook's whole answer. Where the
    /// line moves only after the prompt, that has a notice for each run.
    pub fn rewrite(&mut self, id: &str, text: &str) {
        let count = |words: &str| text.matches(words).count();
        let in_line = count("scantpy run ") + count("scantpy stand-in ");
        let runs = in_line.max(count("scantpy runs th"));
        self.rewrites.extend((runs > 0).then(|| (hash(id), runs)));
    }

    /// The agent of these names.
    pub fn agent(&self, host: &str, model: &str) -> Agent {
        let names = &mut self.store().tables.names;
        Agent {
            host: names.intern(host),
            model: names.intern(model),
        }
    }

    /// Adds a record of a model's message, which may have several.
    pub fn turn(&mut self, speaker: Speaker, task: &str, at: Option<Time>, tokens: Tokens) {
        let turn = Turn {
            id: speaker.turn_id,
            at,
            task: self.store().tables.names.intern(self.task_or_default(task)),
            number: 0,
            agent: speaker.agent,
            tokens,
            origin: self.origin,
        };
        match self.turns.last_mut() {
            Some(last) if last.id == turn.id => last.merge(&turn),
            _ => self.turns.push(turn),
        }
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

    /// The same for a row of an export, whose original may be among the logs too.
    pub fn exported_row<T>(&mut self, line: &str, table: fn(&mut Rows) -> &mut Vec<T>, row: T) {
        let mut store = self.store();
        if store.is_new_row(hash(line), self.origin.0) {
            table(&mut store.exported).push(row);
        }
    }

    /// The session that a record names, or else the file's.
    pub fn task_or_default<'t>(&'t self, task: &'t str) -> &'t str {
        if task.is_empty() { &self.task } else { task }
    }

    fn compact(&mut self, request: &Request) -> Call {
        let by_name = || self.shell_tools.has(request.tool);
        let is_shell = request.is_shell.unwrap_or_else(by_name);
        let (arguments, summarize) = essence(request, is_shell);
        let fingerprint = hash((request.tool, &arguments));
        let key = fingerprint ^ u64::from(is_shell);
        let ([patterns, callees], channel, may_run_scantpy, runs_if_moved) =
            match self.summaries.get(&key) {
                Some(&known) => known,
                None => {
                    let summary = summarize(&arguments);
                    let lists = [&summary.patterns, &summary.callees];
                    let known = (
                        lists.map(|list| self.store().tables.names.intern(&list.join("\n"))),
                        summary.channel,
                        summary.may_run_scantpy,
                        summary.runs_if_moved,
                    );
                    self.summaries.insert(key, known);
                    known
                }
            };
        let mut store = self.store();
        Call {
            id: match request.id {
                "" => hash((request.task, request.at, fingerprint)),
                id => hash(id),
            },
            fingerprint,
            result: 0,
            agent: request.speaker.agent,
            turn_id: request.speaker.turn_id,
            turn: 0,
            at: request.at,
            task: store
                .tables
                .names
                .intern(self.task_or_default(request.task)),
            folder: store.tables.names.intern(request.folder),
            tool: store.tables.names.intern(request.tool),
            patterns,
            callees,
            arguments: store.tables.texts.put(&arguments),
            preview: SpooledText::default(),
            duration_ms: 0,
            origin: self.origin,
            ending: Ending::Unanswered,
            channel,
            has_id: !request.id.is_empty(),
            runs_if_moved,
            may_run_scantpy: may_run_scantpy || request.tool.contains("scantpy"),
        }
    }

    /// A preview always shows the word that made a failure a denial, so SQL can find it too.
    fn judge(&self, ending: Ending, text: &str) -> (Ending, SpooledText) {
        let has_failed = matches!(ending, Ending::Failed | Ending::Denied);
        let denial = has_failed.then(|| denial_in(text)).flatten();
        let ending = denial.map_or(ending, |_| Ending::Denied);
        if !self.keeps_texts {
            return (ending, SpooledText::default());
        }
        let start = denial.map_or(0, |at| at.saturating_sub(PREVIEW_BYTES / 2));
        let preview =
            &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + PREVIEW_BYTES)];
        (ending, self.store().tables.texts.put(preview))
    }
}

/// Whether a result, as text or as JSON, ends in a mark for what was taken out of the log.
fn is_elided(body: &str) -> bool {
    let text = body.trim_end_matches(['"', '}', ']', '>', ' ', '\n']);
    let ends_with = |mark: &&str| {
        let end = text.get(text.len().saturating_sub(mark.len())..);
        end.is_some_and(|end| end.eq_ignore_ascii_case(mark))
    };
    ["…", "\\u2026", "...", "redacted", "truncated"]
        .iter()
        .any(ends_with)
}

/// Where a result first speaks of permission.
pub fn denial_in(text: &str) -> Option<usize> {
    let lowered = text.to_ascii_lowercase();
    DENIAL_WORDS.iter().filter_map(|it| lowered.find(it)).min()
}
