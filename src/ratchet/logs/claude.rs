//! Claude Code's transcripts: [`Message`]s whose blocks are calls and results.

use serde::Deserialize;

use super::batch::{Batch, Request};
use super::json::{Field, List, Object};
use super::record::Record;

/// The kinds of record that hold no calls.
const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "attachment",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "queue-operation",
    "result",
    "summary",
    "tag",
];

/// What the user or the model said.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    content: List<Object<Block<'a>>>,
}

/// A subagent's record, repeated in its parent's transcript.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    message: Object<Box<Record<'a>>>,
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

/// Reads a record, and tells whether it is one of Claude Code's.
pub fn read(record: &Record, batch: &mut Batch) -> bool {
    match &*record.kind.text() {
        "assistant" | "user" => read_blocks(record, record, batch),
        "progress" => {
            if let Some(nested) = record
                .data
                .0
                .as_ref()
                .and_then(|data| data.message.0.as_ref())
            {
                read_blocks(nested, record, batch);
            }
        }
        "system" if record.subtype.text() == "compact_boundary" => {
            batch.exhaustion(&record.session_id.text(), record.timestamp.time());
        }
        "system" => {}
        kind => return BOOKKEEPING.contains(&kind),
    }
    true
}

/// Reads the blocks of `record`, which is `outer` or is nested in it.
fn read_blocks(record: &Record, outer: &Record, batch: &mut Batch) {
    let at = || record.timestamp.or(outer.timestamp).time();
    let blocks = record
        .message
        .0
        .iter()
        .flat_map(|message| &message.content.0)
        .flatten();
    for block in blocks.flat_map(|block| &block.0) {
        match &*block.kind.text() {
            "tool_use" => {
                let tool = block.name.text();
                batch.call(&Request {
                    id: Some(&block.id.text())
                        .filter(|id| !id.is_empty())
                        .map(|id| &**id),
                    task: &outer.session_id.text(),
                    folder: &record.cwd.or(outer.cwd).text(),
                    at: at(),
                    is_shell: tool == "Bash",
                    tool: &tool,
                    arguments: block.input.json(),
                });
            }
            "tool_result" => {
                let success = block.is_error.flag() != Some(true);
                batch.result(&block.tool_use_id.text(), at(), success, || {
                    block.content.prose()
                });
            }
            _ => {}
        }
    }
}
