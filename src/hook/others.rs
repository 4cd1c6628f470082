//! The answers for Codex, for Gemini CLI and for a harness, which all judge the moved line.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::proposal::Proposal;
use super::session::Session;
use super::{Event, Fault, Hook, Latitude, ShellCall};
use crate::engine::project_of;
use crate::hosts::Host;

impl Hook<'_> {
    pub(super) fn answer_codex(&self, mut event: Event) -> Result<Option<Value>, Fault> {
        let call = event
            .call_of("Bash")
            .filter(|_| event.hook_event_name == "PreToolUse");
        // Codex starts a hook in its own folder, which is all that its sandbox may let a line write.
        let is_above = |here: &PathBuf| {
            event.cwd.starts_with(here) && here.starts_with(project_of(&event.cwd))
        };
        let call = call.map(|call| ShellCall {
            started_in: env::current_dir().ok().filter(is_above),
            ..call
        });
        let Some(proposal) = self.within_the_rules(Host::Codex, call)? else {
            return Ok(None);
        };
        event.tool_input["command"] = proposal.moved.clone().into();
        // Codex takes a new line only with "allow", and still applies its sandbox and its rules.
        Ok(Some(json!({
            "systemMessage": proposal.notice(),
            "hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": event.tool_input},
        })))
    }

    pub(super) fn answer_gemini(&self, mut event: Event) -> Result<Option<Value>, Fault> {
        let session = Session::named(event.session_id.as_deref());
        if let ("BeforeAgent", Some(session), Some(Value::String(time))) =
            (&*event.hook_event_name, &session, &event.timestamp)
        {
            session.begin_turn(time)?;
        }
        let call = event
            .call_of("run_shell_command")
            .filter(|_| event.hook_event_name == "BeforeTool");
        let folder = event.tool_input.get("dir_path").and_then(Value::as_str);
        let call = call.map(|call| ShellCall {
            cwd: folder.map_or_else(|| event.cwd.clone(), |folder| event.cwd.join(folder)),
            turn: session.as_ref().and_then(Session::turn),
            ..call
        });
        let Some(proposal) = self.within_the_rules(Host::Gemini, call)? else {
            return Ok(None);
        };
        // The answer replaces the whole input, although the host's manual says that they merge.
        event.tool_input["command"] = proposal.moved.clone().into();
        Ok(Some(json!({
            "systemMessage": proposal.notice(),
            "hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": event.tool_input},
        })))
    }

    pub(super) fn answer_harness(&self, mut call: ShellCall) -> Result<Option<Value>, Fault> {
        if call.cwd.is_relative() {
            call.cwd = env::current_dir()?.join(&call.cwd);
        }
        Ok(self.propose(None, &call)?.map(|proposal| {
            let grades: Vec<_> = proposal.moves.iter().map(|found| &found.grade).collect();
            json!({"command": proposal.moved, "grades": grades, "diff": proposal.diff()})
        }))
    }

    fn within_the_rules(
        &self,
        host: Host,
        call: Option<ShellCall>,
    ) -> Result<Option<Proposal>, Fault> {
        let latitude = Latitude::WithinRules;
        let proposal = call
            .map(|call| self.propose(Some(host), &ShellCall { latitude, ..call }))
            .transpose()?;
        Ok(proposal.flatten().filter(Proposal::keeps_the_rules))
    }
}
