//! Claude Code's events: `SessionStart` and `PreToolUse`.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::proposal::{Proposal, shorten};
use super::session::{Moment, Session, Ticket};
use super::{Event, Fault, Hook, Latitude, ShellCall};
use crate::hosts::Host;

/// Linux passes no longer argument than 128 KiB, and the host's own text and quotes need some of it.
const MOST_QUOTED_BYTES: usize = 100 << 10;

impl Hook<'_> {
    pub(super) fn answer_claude(&self, event: Event) -> Result<Option<Value>, Fault> {
        let named = |name| {
            env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let session = Session::named(event.session_id.as_deref());
        let call = event.call_of("Bash").map(|call| ShellCall {
            started_in: named("CLAUDE_PROJECT_DIR"),
            ..call
        });
        match (&*event.hook_event_name, session, call) {
            ("SessionStart", Some(session), _) => {
                named("CLAUDE_ENV_FILE")
                    .map(|file| session.start(&file))
                    .transpose()?;
                Ok(None)
            }
            ("PreToolUse", session, Some(call)) => self.before_the_rules(event, session, call),
            _ => Ok(None),
        }
    }

    fn before_the_rules(
        &self,
        mut event: Event,
        session: Option<Session>,
        mut call: ShellCall,
    ) -> Result<Option<Value>, Fault> {
        if let Some(session) = &session {
            session.clear(event.agent_id.as_deref(), &call.command, &call.cwd);
        }
        let mode = event.permission_mode.as_deref().unwrap_or("default");
        let moment = session
            .as_ref()
            .map_or(Moment::BeforeTheRules, Session::moment);
        call.latitude = match (&moment, mode) {
            (Moment::Never, _) => return Ok(None),
            (Moment::AfterTheRules, _) => Latitude::Any,
            (_, "default" | "bypassPermissions") => Latitude::RunsOnly,
            _ => Latitude::None,
        };
        let line = &call.command;
        let Some(proposal) = self.propose(Some(Host::Claude), &call)? else {
            return Ok(None);
        };
        let quoted_bytes = line.len() + 4 * line.matches('\'').count();
        let mut answer = json!({"hookEventName": "PreToolUse"});
        match (moment, session) {
            (moment, _)
                if self.approves(&proposal, mode) && 2 * quoted_bytes <= MOST_QUOTED_BYTES =>
            {
                answer["permissionDecision"] = "allow".into();
                answer["permissionDecisionReason"] = proposal.notice().into();
                event.tool_input["command"] = match moment {
                    // "allow" yields to a rule that matches the new line. So the agent's command stays
                    // in it, where it cannot run, for the rules that are in no file.
                    Moment::AfterTheRules => format!("false && {line}\n{}", proposal.moved),
                    _ => proposal.moved.clone(),
                }
                .into();
            }
            (Moment::AfterTheRules, _) if quoted_bytes > MOST_QUOTED_BYTES => return Ok(None),
            (Moment::AfterTheRules, Some(session)) => {
                let ticket = Ticket {
                    agent: event.agent_id,
                    runs: proposal.runs.clone(),
                };
                session.issue(line, &call.cwd, &ticket)?;
            }
            // In this mode a line runs only by a rule, which may be in a flag that no hook can read.
            _ if mode == "dontAsk" || !proposal.keeps_the_rules() => return Ok(None),
            _ => event.tool_input["command"] = proposal.moved.clone().into(),
        }
        let purpose = call.description.as_deref().map(|text| shorten(text) + "\n");
        let description = purpose.unwrap_or_default() + &proposal.notice();
        event
            .tool_input
            .insert("description".to_owned(), description.into());
        answer["updatedInput"] = event.tool_input.into();
        Ok(Some(json!({"hookSpecificOutput": answer})))
    }

    fn approves(&self, proposal: &Proposal, mode: &str) -> bool {
        // Plan mode is the user's word that nothing may change yet.
        let most = if mode == "plan" { 2 } else { 3 };
        let levels = proposal.lone_level.zip(self.allow_level);
        !proposal.is_contested && levels.is_some_and(|(level, allowed)| level <= allowed.min(most))
    }
}
