//! The coach's word on a shell line that one of the kit's commands replaces.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::line::{OPT_OUT, wrapper_length};
use super::{Event, Hook};
use crate::engine::{project_of, steering};
use crate::hosts::{Host, ShellCoach};
use crate::run_log::log_event;
use crate::shell::{Command, Script, is_python};

impl Hook<'_> {
    /// Adds any advice to the answer to an event. It is context for the model, and decides nothing.
    pub fn coach(&self, host: Option<Host>, event: &str, answer: Option<Value>) -> Option<Value> {
        // Gemini CLI takes no context before a call.
        let has_a_voice = matches!(host, Some(Host::Claude | Host::Codex));
        let Some(advice) = has_a_voice.then(|| self.advice(event)).flatten() else {
            return answer;
        };
        let mut answer = answer.unwrap_or_else(|| json!({}));
        answer["hookSpecificOutput"]["hookEventName"] = "PreToolUse".into();
        answer["hookSpecificOutput"]["additionalContext"] = format!("advice: {advice}").into();
        Some(answer)
    }

    fn advice(&self, event: &str) -> Option<String> {
        let event: Event = serde_json::from_str(event).ok()?;
        let call = (event.call_of("Bash")).filter(|_| event.hook_event_name == "PreToolUse")?;
        let started_in = env::var_os("CLAUDE_PROJECT_DIR").filter(|it| !it.is_empty());
        let root = (self.root.clone().or(started_in.map(PathBuf::from)))
            .unwrap_or_else(|| project_of(&call.cwd).to_owned());
        let kit = self
            .kit_for(&call, &root)
            .ok()
            .filter(|kit| kit.definition().coach)?;
        let script = Script::parse(&call.command).filter(|_| !call.command.contains(OPT_OUT));
        let commands = script.as_ref().map_or(&[][..], |script| &script.commands);
        let runs_scantpy = (commands.iter().flat_map(|command| &command.words))
            .any(|word| word.file_name() == Some("scantpy"));
        let called = (kit.commands().map(|(tool, _)| tool.to_owned()))
            .filter(|tool| runs_scantpy && call.command.contains(&format!("{tool}(")));
        let replaced_by = (kit.commands())
            .find(|(_, words)| commands.iter().any(|command| replaces(words, command)))
            .map(|(tool, _)| tool.to_owned());
        let conversation = call.conversation?;
        let remarks = ShellCoach::of(&conversation)?.observe(called.collect(), replaced_by);
        for heed in remarks.heeds {
            log_event(kit.root(), &conversation, &steering::Event::advice(heed));
        }
        remarks.advice
    }
}

/// Whether a tool with these words can do what the command does. `go test -v {target}` replaces `go test`
/// and `go test -v ./api`, but neither `go vet` nor `go test -race`.
fn replaces(tool: &[String], command: &Command) -> bool {
    let words = &command.words[wrapper_length(&command.words)..];
    let (Some((program, fixed)), Some((first, given))) = (tool.split_first(), words.split_first())
    else {
        return false;
    };
    let (ours, theirs) = (program.rsplit('/').next(), first.file_name());
    let is_option = |word: &&str| word.starts_with('-');
    let is_open = |word: &&str| word.contains('{');
    let fixed = fixed.iter().map(String::as_str);
    let given = given.iter().map(|word| word.value().unwrap_or(&word.text));
    let mut operands = given.clone().filter(|word| !is_option(word));
    let has_option = |option: &str| {
        fixed
            .clone()
            .filter(is_option)
            .any(|word| match word.split_once('{') {
                Some((start, _)) => option.starts_with(start.trim_end_matches('=')),
                None => word == option,
            })
    };
    (ours == theirs || [ours, theirs].iter().all(|it| it.is_some_and(is_python)))
        && given.clone().filter(is_option).all(has_option)
        && (fixed.clone().filter(|it| !is_option(it) && !is_open(it)))
            .enumerate()
            .all(|(index, word)| match index {
                0 => operands.next() == Some(word),
                _ => operands.any(|given| given == word),
            })
        && (operands.next().is_none() || fixed.clone().any(|word| is_open(&word)))
}
