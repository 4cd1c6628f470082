//! Claude Code's transcripts: [`Message`]s whose blocks are calls and results.

use serde::Deserialize;

use super::batch::{Batch, Reply, Request, Speaker, hash};
use super::json::{Field, List, Object};
use super::record::Record;
use crate::ratchet::tables::{Ending, Tokens};

/// How the host's own words start, in a result that is no failure of the command.
const STOPS: [(&str, Ending); 9] = [
    ("Cancelled", Ending::Cancelled),
    ("Sibling tool call errored", Ending::Cancelled),
    ("Error: Streaming fallback", Ending::Cancelled),
    ("Interrupted by user", Ending::Cancelled),
    ("[Request interrupted", Ending::Cancelled),
    ("[Tool call did not complete", Ending::Cancelled),
    ("The user doesn't want to take", Ending::Cancelled),
    ("The user doesn't want to proceed", Ending::Rejected),
    ("<error>Command was aborted", Ending::Cancelled),
];

/// What the user or the model said.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    id: Field<'a>,
    model: Field<'a>,
    usage: Object<Usage<'a>>,
    content: List<Object<Block<'a>>>,
}

/// A subagent's record, repeated in its parent's transcript.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    message: Object<Box<Record<'a>>>,
}

/// Among other things, a hook's answer.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "toolUseID")]
    call: Field<'a>,
    #[serde(rename = "hookEvent")]
    event: Field<'a>,
    stdout: Field<'a>,
}

/// Whether a call was let through, and by whom.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Decision<'a> {
    decision: Field<'a>,
    source: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Usage<'a> {
    input_tokens: Field<'a>,
    cache_creation_input_tokens: Field<'a>,
    cache_read_input_tokens: Field<'a>,
    output_tokens: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Field<'a>,
    id: Field<'a>,
    name: Field<'a>,
    input: Field<'a>,
    tool_use_id: Field<'a>,
    content: Field<'a>,
    is_error: Field<'a>,
}

/// Whether the kind alone shows that a record is Claude Code's.
pub fn has_own_kind(record: &Record) -> bool {
    let kinds = [
        "assistant",
        "user",
        "progress",
        "system",
        "result",
        "summary",
    ];
    kinds.contains(&&*record.kind.text())
}

/// Reads a record.
pub fn read(record: &Record, batch: &mut Batch) {
    let nested = record.data.0.as_ref();
    match &*record.kind.text() {
        "assistant" | "user" => read_message(record, record, batch),
        "progress" => {
            if let Some(nested) = nested.and_then(|data| data.message.0.as_ref()) {
                read_message(nested, record, batch);
            }
        }
        "system" if record.subtype.text() == "compact_boundary" => {
            batch.exhaustion(&record.session().text(), record.timestamp.time());
        }
        "attachment" => {
            if let Some(hook) =
                (record.attachment.0.as_ref()).filter(|it| it.event.is("PreToolUse"))
            {
                batch.rewrite(&hook.call.text(), hook.stdout.json());
            }
        }
        "queue-operation" => read_notification(record, batch),
        _ => {}
    }
}

/// Reads the message of `record`, which is `outer` or is nested in it.
fn read_message(record: &Record, outer: &Record, batch: &mut Batch) {
    let Some(message) = &record.message.0 else {
        return;
    };
    let (at, task) = (
        record.timestamp.or(outer.timestamp).time(),
        outer.session().text(),
    );
    let mut speaker = Speaker::default();
    // The host writes its own errors as messages of a model with this name.
    if record.kind.is("assistant") && !message.model.is("<synthetic>") {
        speaker.agent = batch.agent("claude", &message.model.text());
        speaker.turn_id = match message.id.is_present() {
            true => hash(message.id.text()),
            false => hash((&task, at)),
        };
        let tokens = message.usage.0.as_ref().map(Usage::tokens);
        batch.turn(speaker, &task, at, tokens.unwrap_or_default());
    }
    for block in message.content.0.iter().flatten().flat_map(|it| &it.0) {
        match &*block.kind.text() {
            "tool_use" => batch.call(&Request {
                id: &block.id.text(),
                task: &task,
                folder: &record.cwd.or(outer.cwd).text(),
                at,
                speaker,
                is_shell: None,
                tool: &block.name.text(),
                arguments: block.input.json(),
            }),
            "tool_result" => {
                let ending = ending(record, block);
                let reply = Reply::new(at, ending, block.content.json());
                batch.result(&block.tool_use_id.text(), reply, || block.content.prose());
            }
            _ => {}
        }
    }
}

/// The time from a call to its result includes any wait at a prompt, so only the host's word makes
/// a timeout.
fn ending(record: &Record, result: &Block) -> Ending {
    if result.is_error.flag() != Some(true) {
        let outlasts = "\"Command did not complete within";
        return match result.content.json().starts_with(outlasts) {
            true => Ending::TimedOut,
            false => Ending::Succeeded,
        };
    }
    let refusal = record.permission_decision.0.as_ref();
    match refusal.filter(|it| it.decision.is("reject")) {
        _ if record.tool_call_ended.is("stopped_during_run") => return Ending::Cancelled,
        Some(refusal) if refusal.source.text().starts_with("user") => return Ending::Rejected,
        Some(_) => return Ending::Denied,
        None => {}
    }
    let text = result.content.prose();
    let text = text.trim_start_matches("<tool_use_error>");
    // After an exit code comes what the command printed, which can say anything.
    let after_code = text
        .strip_prefix("Exit code ")
        .and_then(|it| it.split_once('\n'));
    let said = after_code.map_or(text, |(_, rest)| rest);
    let is_hosts = |words: &str| after_code.is_none() || words.starts_with(['[', '<']);
    let mut stops = STOPS.iter().filter(|(words, _)| is_hosts(words));
    match stops.find(|(words, _)| said.starts_with(words)) {
        Some(&(_, ending)) => ending,
        None if said.starts_with("Command timed out") => Ending::TimedOut,
        None => Ending::Failed,
    }
}

/// A command in the background has its true end in a later notification.
fn read_notification(record: &Record, batch: &mut Batch) {
    if !record.content.json().starts_with("\"<task-notification>") {
        return;
    }
    let text = record.content.text();
    let tag = |name: &str| Some(text.split_once(&format!("<{name}>"))?.1.split_once('<')?.0);
    let ending = match tag("status") {
        Some("completed") => Ending::Succeeded,
        Some("failed") => Ending::Failed,
        Some("killed" | "stopped") => Ending::Cancelled,
        _ => return,
    };
    if let Some(id) = tag("tool-use-id") {
        let summary = tag("summary").unwrap_or_default();
        let reply = Reply::new(record.timestamp.time(), ending, summary);
        batch.result(id, reply.revising(), || summary.into());
    }
}

impl Usage<'_> {
    fn tokens(&self) -> Tokens {
        Tokens {
            input: self.input_tokens.count() + self.cache_creation_input_tokens.count(),
            cached: self.cache_read_input_tokens.count(),
            output: self.output_tokens.count(),
        }
    }
}
