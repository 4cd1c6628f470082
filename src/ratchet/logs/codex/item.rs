//! [`Item`]: Codex's event at the end of a command, a patch or an MCP call.

use std::borrow::Cow;

use serde::Deserialize;

use super::output::refusal;
use crate::ratchet::logs::json::{Field, Object};
use crate::ratchet::tables::Ending;

/// The `item` of `item_completed`, or in older rollouts an event such as `exec_command_end`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Item<'a> {
    #[serde(rename = "type")]
    kind: Field<'a>,
    id: Field<'a>,
    call_id: Field<'a>,
    source: Field<'a>,
    status: Field<'a>,
    error: Object<Failure<'a>>,

    pub cwd: Field<'a>,
    command: Field<'a>,
    exit_code: Field<'a>,
    aggregated_output: Field<'a>,

    changes: Field<'a>,
    success: Field<'a>,
    stdout: Field<'a>,

    invocation: Object<Box<Item<'a>>>,
    server: Field<'a>,
    tool: Field<'a>,
    arguments: Field<'a>,
    result: Object<McpResult<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Failure<'a> {
    message: Field<'a>,
}

/// An MCP server's answer. Older rollouts wrap it in `Ok` or `Err`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct McpResult<'a> {
    #[serde(rename = "Ok")]
    ok: Object<Box<McpResult<'a>>>,
    #[serde(rename = "Err")]
    err: Field<'a>,
    #[serde(rename = "isError")]
    is_error: Field<'a>,
    content: Field<'a>,
}

impl<'a> Item<'a> {
    /// The id of its call. One that a script made has an id of its own.
    pub fn id(&self) -> Cow<'a, str> {
        self.call_id.or(self.id).text()
    }

    /// The tool and the arguments, if the model called one.
    pub fn call(&self) -> Option<(String, String)> {
        Some(match &*self.kind.text() {
            _ if self.source.is("user_shell") || self.source.is("unified_exec_interaction") => {
                return None;
            }
            "CommandExecution" | "exec_command_end" => {
                let arguments = format!(r#"{{"command":{}}}"#, self.command.json());
                ("exec_command".to_owned(), arguments)
            }
            "FileChange" | "patch_apply_end" => {
                ("apply_patch".to_owned(), self.changes.json().to_owned())
            }
            "McpToolCall" | "mcp_tool_call_end" => {
                let call = self.invocation.0.as_deref().unwrap_or(self);
                let tool = format!("mcp__{}__{}", call.server.text(), call.tool.text());
                (tool, call.arguments.json().to_owned())
            }
            _ => return None,
        })
    }

    /// How the call ended, and its output.
    pub fn result(&self) -> (Ending, Cow<'a, str>) {
        let wrapped = self.result.0.as_ref();
        let error = self.error.0.as_ref().map(|error| error.message);
        if let Some(error) = error
            .or(wrapped.map(|it| it.err))
            .filter(|it| it.is_present())
        {
            return (refusal(&error.text()), error.text());
        }
        let answer = wrapped.map(|it| it.ok.0.as_deref().unwrap_or(it));
        let has_failed = self.status.is("failed")
            || self.success.flag() == Some(false)
            || !matches!(self.exit_code.json(), "" | "0")
            || answer.is_some_and(|it| it.is_error.flag() == Some(true));
        let ending = match has_failed {
            _ if self.status.is("declined") => Ending::Rejected,
            true => Ending::Failed,
            false => Ending::Succeeded,
        };
        let output = self.aggregated_output.or(self.stdout);
        (ending, answer.map_or(output, |it| it.content).prose())
    }
}
