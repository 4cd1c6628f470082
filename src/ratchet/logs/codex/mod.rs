//! Codex's rollouts: each record has a [`Payload`], which a [`Rollout`] reads in order.
//!
//! One call may be spread over many records. `exec_command("go test")` gets the output "Process
//! running with session ID 7", and only the output of a later `write_stdin(7)` has its exit code. An
//! `exec` script is one record, and each call that it makes shows only as an `item`, when it ends.

mod item;
mod output;
mod script;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::batch::{Batch, Reply, Request, Speaker, hash};
use super::json::{Field, Object};
use super::record::Record;
use crate::ratchet::tables::{Ending, Tokens};
use crate::ratchet::time::Time;
use item::Item;
use output::Progress;

/// The body of a record.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    kind: Field<'a>,
    id: Field<'a>,
    cwd: Field<'a>,
    model: Field<'a>,
    role: Field<'a>,
    name: Field<'a>,
    namespace: Field<'a>,
    call_id: Field<'a>,
    arguments: Field<'a>,
    input: Field<'a>,
    action: Field<'a>,
    output: Field<'a>,
    info: Object<Usages<'a>>,
    item: Object<Item<'a>>,
    started_at_ms: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Usages<'a> {
    total_token_usage: Object<Usage<'a>>,
    last_token_usage: Object<Usage<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Usage<'a> {
    input_tokens: Field<'a>,
    cached_input_tokens: Field<'a>,
    output_tokens: Field<'a>,
}

/// The arguments that say where a call runs, and what it polls.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Arguments<'a> {
    workdir: Field<'a>,
    session_id: Field<'a>,
    cell_id: Field<'a>,
}

/// What the earlier records of a rollout said.
#[derive(Default)]
pub struct Rollout {
    /// A fork repeats its parent's head right after its own.
    is_in_head: bool,
    folder: String,
    model: String,
    /// The model's latest message.
    turn: Option<OpenTurn>,
    /// How many there have been.
    turns: u32,
    /// The session's running totals.
    spent: Option<Tokens>,
    /// The call behind each handle that is still running.
    running: HashMap<String, String>,
    /// The handle that each unanswered call polls.
    polls: HashMap<String, String>,
    scripts: Vec<Script>,
    /// The scripts whose calls are counted in their place.
    unfolded: HashSet<u64>,
}

#[derive(Clone, Copy)]
struct OpenTurn {
    speaker: Speaker,
    at: Option<Time>,
    /// Whether anything has come that the model saw only in its next message.
    is_over: bool,
    has_tokens: bool,
    has_calls: bool,
}

#[derive(Clone, Copy)]
struct Script {
    id: u64,
    at: Option<Time>,
    speaker: Speaker,
}

impl Rollout {
    /// Reads a record.
    pub fn read(&mut self, line: &str, record: &Record, payload: &Payload, batch: &mut Batch) {
        let (kind, at) = (record.kind.text(), record.timestamp.time());
        let was_in_head = std::mem::replace(&mut self.is_in_head, kind == "session_meta");
        match (&*kind, &*payload.kind.text()) {
            ("session_meta", _) if !was_in_head && payload.id.is_present() => {
                batch.task = payload.id.text().into_owned();
                self.folder = payload.cwd.text().into_owned();
                (self.turn, self.turns, self.spent) = (None, 0, None);
                self.scripts.clear();
            }
            ("turn_context", _) => {
                self.model = payload.model.text().into_owned();
                self.folder = payload.cwd.text().into_owned();
            }
            ("compacted", _) => batch.exhaustion("", at),
            ("response_item", "function_call" | "custom_tool_call" | "local_shell_call") => {
                self.read_call(payload, at, batch);
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                self.end_turn();
                self.read_output(payload, at, batch);
            }
            ("response_item", "message") if !payload.role.is("assistant") => self.end_turn(),
            ("response_item", "message" | "reasoning") => _ = self.open_turn(at, batch),
            ("event_msg", "token_count") => self.read_usage(payload, at, batch),
            ("event_msg", "item_completed") => {
                if let Some(item) = &payload.item.0 {
                    self.read_item(item, payload.started_at_ms.time(), at, batch);
                }
            }
            ("event_msg", "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end") => {
                #[derive(Deserialize)]
                struct Event<'a> {
                    #[serde(borrow)]
                    payload: Item<'a>,
                }
                if let Ok(event) = serde_json::from_str::<Event>(line) {
                    self.read_item(&event.payload, None, at, batch);
                }
            }
            _ => {}
        }
    }

    /// Ends the piece.
    pub fn finish(self, batch: &mut Batch) {
        batch.calls.retain(|it| !self.unfolded.contains(&it.id));
    }

    /// The message that the model is writing, which starts here if the last one is over.
    fn open_turn(&mut self, at: Option<Time>, batch: &mut Batch) -> &mut OpenTurn {
        self.turn.take_if(|turn| turn.is_over);
        self.turn.get_or_insert_with(|| {
            let speaker = Speaker {
                agent: batch.agent("codex", &self.model),
                turn_id: hash((&batch.task, at, self.turns)),
            };
            self.turns += 1;
            batch.turn(speaker, "", at, Tokens::default());
            OpenTurn {
                speaker,
                at,
                is_over: false,
                has_tokens: false,
                has_calls: false,
            }
        })
    }

    fn end_turn(&mut self) {
        self.turn.iter_mut().for_each(|turn| turn.is_over = true);
    }

    /// The totals come again whenever the rate limits change. The first ones of a resumed session
    /// include what came before it.
    fn read_usage(&mut self, payload: &Payload, at: Option<Time>, batch: &mut Batch) {
        let Some(usages) = &payload.info.0 else {
            return;
        };
        let tokens = |usage: &Object<Usage>| usage.0.as_ref().map(Usage::tokens);
        let (total, last) = (
            tokens(&usages.total_token_usage),
            tokens(&usages.last_token_usage),
        );
        let before = std::mem::replace(&mut self.spent, total);
        let growth = total
            .zip(before)
            .and_then(|(now, before)| now.since(before));
        let Some(tokens) = (growth.or(last).or(total)).filter(|it| *it != Tokens::default()) else {
            return;
        };
        self.turn.take_if(|turn| turn.has_tokens);
        let turn = match &mut self.turn {
            Some(turn) => turn,
            None => self.open_turn(at, batch),
        };
        (turn.has_tokens, turn.is_over) = (true, true);
        batch.turn(turn.speaker, "", turn.at, tokens);
    }

    fn read_call(&mut self, payload: &Payload, at: Option<Time>, batch: &mut Batch) {
        let id = payload.call_id.text();
        let turn = self.open_turn(at, batch);
        // A fork repeats messages under another session and time, but with the same calls.
        if !std::mem::replace(&mut turn.has_calls, true) && !id.is_empty() {
            turn.speaker.turn_id = hash(&id);
            if let Some(row) = batch.turns.last_mut() {
                row.id = turn.speaker.turn_id;
            }
        }
        let speaker = turn.speaker;
        let text = payload
            .arguments
            .or(payload.input)
            .or(payload.action)
            .text();
        let arguments = serde_json::from_str::<Object<Arguments>>(&text).ok();
        let arguments = arguments.and_then(|it| it.0).unwrap_or_default();
        for (kind, handle) in [
            ("session", arguments.session_id),
            ("cell", arguments.cell_id),
        ] {
            if handle.is_present() {
                let handle = output::handle(kind, &handle.text());
                self.polls.insert(id.to_string(), handle);
            }
        }
        let tool = match (&*payload.namespace.text(), payload.name.text()) {
            _ if payload.kind.is("local_shell_call") => "local_shell".into(),
            (server, name) if server.starts_with("mcp__") => {
                format!("{}__{name}", server.trim_end_matches('_')).into()
            }
            (_, name) => name,
        };
        let folder = arguments.workdir.text();
        let mut request = Request {
            id: &id,
            task: "",
            folder: if folder.is_empty() {
                &self.folder
            } else {
                &folder
            },
            at,
            speaker,
            is_shell: None,
            tool: &tool,
            arguments: &text,
        };
        let commands;
        if tool == "exec" {
            let id = hash(&*id);
            self.scripts.push(Script { id, at, speaker });
            let main_tool = script::main_tool(&text, batch.shell_tools);
            commands = script::commands_in_script(&text).filter(|_| main_tool.is_none());
            request.is_shell = Some(main_tool.is_none());
            request.tool = main_tool.unwrap_or("exec");
            request.arguments = commands.as_deref().unwrap_or(&text);
        }
        batch.call(&request);
    }

    fn read_output(&mut self, payload: &Payload, at: Option<Time>, batch: &mut Batch) {
        let (id, text) = (payload.call_id.text(), payload.output.prose());
        let reply = |ending| Reply::new(at, ending, output::body(&text));
        let polled = self.polls.remove(&*id);
        let polled = polled.filter(|handle| self.running.contains_key(handle));
        // An item has told already whether the call failed, but only this text tells why.
        let own = match (output::judge(&text), polled) {
            (Progress::Running(handle), None) => {
                self.running.insert(handle, id.into_owned());
                return;
            }
            (Progress::Running(_), Some(_)) => reply(Ending::Succeeded),
            (Progress::Ended(ending), Some(handle)) if output::tells_of_an_end(&text) => {
                if let Some(command) = self.running.remove(&handle) {
                    batch.result(&command, reply(ending), || (*text).into());
                }
                reply(Ending::Succeeded)
            }
            (Progress::Ended(Ending::Succeeded), _) => reply(Ending::Succeeded),
            (Progress::Ended(ending), _) => reply(ending).revising(),
        };
        batch.result(&id, own, || (*text).into());
    }

    fn read_item(&mut self, item: &Item, start: Option<Time>, at: Option<Time>, batch: &mut Batch) {
        let (Some((tool, arguments)), id) = (item.call(), item.id()) else {
            return;
        };
        if batch.knows(&id) {
            batch.rewrite(&id, &arguments);
        } else {
            let begun = self.scripts.partition_point(|it| it.at <= start.or(at));
            let Some(script) = self.scripts[..begun].last() else {
                return;
            };
            self.unfolded.insert(script.id);
            let folder = item.cwd.text();
            batch.call(&Request {
                id: &id,
                task: "",
                folder: if folder.starts_with('/') {
                    &folder
                } else {
                    &self.folder
                },
                // The item's own start can be later than its command's.
                at: script.at,
                speaker: script.speaker,
                is_shell: None,
                tool: &tool,
                arguments: &arguments,
            });
        }
        let (ending, text) = item.result();
        batch.result(&id, Reply::new(at, ending, &text), || text);
    }
}

impl Usage<'_> {
    fn tokens(&self) -> Tokens {
        let cached = self.cached_input_tokens.count();
        Tokens {
            input: self.input_tokens.count().saturating_sub(cached),
            cached,
            output: self.output_tokens.count(),
        }
    }
}
