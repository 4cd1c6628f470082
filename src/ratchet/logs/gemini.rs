//! Gemini CLI's sessions: an [`Entry`] is a message, which is written again whenever it changes.

use std::borrow::Cow;

use serde::Deserialize;

use super::batch::{Batch, Reply, Request, Speaker, hash};
use super::input::Skip;
use super::json::{Field, List, Object};
use crate::ratchet::tables::{Ending, Tokens};

/// How the lines start that the host puts below a command's output.
const FOOTER: [&str; 6] = [
    "Exit Code:",
    "Signal:",
    "Background PIDs:",
    "Process Group PGID:",
    "</untrusted_context>",
    "[System]",
];

/// A session's head, one of its messages, or a change to it. Earlier releases wrote one head that
/// holds all messages.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    session_id: Field<'a>,
    messages: List<Object<Entry<'a>>>,
    #[serde(rename = "$set")]
    change: Object<Box<Entry<'a>>>,

    id: Field<'a>,
    timestamp: Field<'a>,
    model: Field<'a>,
    tokens: Object<Usage<'a>>,
    tool_calls: List<Object<ToolCall<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Usage<'a> {
    input: Field<'a>,
    cached: Field<'a>,
    tool: Field<'a>,
    output: Field<'a>,
    thoughts: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolCall<'a> {
    id: Field<'a>,
    name: Field<'a>,
    args: Field<'a>,
    status: Field<'a>,
    timestamp: Field<'a>,
    result: List<Object<Part<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    function_response: Object<Box<Part<'a>>>,
    response: Object<Box<Part<'a>>>,
    output: Field<'a>,
    error: Field<'a>,
}

/// Reads a line that is Gemini CLI's.
pub fn read(line: &str, batch: &mut Batch) -> Result<(), Skip> {
    let entry: Entry = serde_json::from_str(line).map_err(|_| Skip::UnknownRecord)?;
    entry.read(batch);
    Ok(())
}

impl Entry<'_> {
    fn read(&self, batch: &mut Batch) {
        if self.session_id.is_present() {
            batch.task = self.session_id.text().into_owned();
        }
        let messages = self.messages.0.iter().flatten().flat_map(|it| &it.0);
        for entry in messages.chain(self.change.0.as_deref()) {
            entry.read(batch);
        }
        if !self.model.is_present() && self.tool_calls.0.is_none() {
            return;
        }
        let speaker = Speaker {
            agent: batch.agent("gemini", &self.model.text()),
            turn_id: hash((&batch.task, self.id.text())),
        };
        let (at, tokens) = (self.timestamp.time(), self.tokens.0.as_ref());
        batch.turn(
            speaker,
            "",
            at,
            tokens.map(Usage::tokens).unwrap_or_default(),
        );
        for call in self.tool_calls.0.iter().flatten().flat_map(|it| &it.0) {
            // An id is made of a name and a time, and is unique only in its session.
            let id = format!("{}/{}", batch.task, call.id.text());
            let tool = call.name.text();
            if batch.knows(&id) {
                batch.rewrite(&id, call.args.json());
            } else {
                batch.call(&Request {
                    id: &id,
                    task: "",
                    folder: "",
                    at,
                    speaker,
                    is_shell: None,
                    tool: &tool,
                    arguments: call.args.json(),
                });
            }
            let text = call.text();
            let (output, footer) = match &*tool {
                "run_shell_command" => split_footer(&text),
                _ => (&*text, ""),
            };
            if let Some(ending) = ending(&call.status.text(), output, footer) {
                let reply = Reply::new(call.timestamp.time(), ending, output);
                batch.result(&id, reply, || output.into());
            }
        }
    }
}

impl<'a> ToolCall<'a> {
    fn text(&self) -> Cow<'a, str> {
        let mut parts = self.result.0.iter().flatten().flat_map(|part| &part.0);
        let response = parts.find_map(|it| it.function_response.0.as_ref()?.response.0.as_ref());
        response.map_or("".into(), |it| it.error.or(it.output).text())
    }
}

fn split_footer(text: &str) -> (&str, &str) {
    let is_footer =
        |line: &&str| line.trim().is_empty() || FOOTER.iter().any(|it| line.starts_with(it));
    let footer = text.split_inclusive('\n').rev().take_while(is_footer);
    text.split_at(text.len() - footer.map(str::len).sum::<usize>())
}

/// A command that fails still has the status `success`.
fn ending(status: &str, output: &str, footer: &str) -> Option<Ending> {
    let is_failure = |line: &str| {
        let value = line
            .strip_prefix("Exit Code:")
            .or(line.strip_prefix("Signal:"));
        value.is_some_and(|value| !matches!(value.trim(), "0" | "(none)"))
    };
    let said = output
        .trim_start_matches("<untrusted_context>")
        .trim_start();
    Some(match status {
        "success" | "error" if said.starts_with("Command was automatically cancelled") => {
            Ending::TimedOut
        }
        "success" if said.starts_with("Command was cancelled by user") => Ending::Cancelled,
        "success" if footer.lines().any(is_failure) => Ending::Failed,
        "success" => Ending::Succeeded,
        "error" => Ending::Failed,
        "cancelled" if said.contains("User denied") || said.contains("did not allow") => {
            Ending::Rejected
        }
        "cancelled" => Ending::Cancelled,
        _ => return None,
    })
}

impl Usage<'_> {
    fn tokens(&self) -> Tokens {
        let cached = self.cached.count();
        Tokens {
            input: self.input.count().saturating_sub(cached) + self.tool.count(),
            cached,
            output: self.output.count() + self.thoughts.count(),
        }
    }
}
