//! [`Hook`]: answers an agent host's events by moving the Python and the edits of a shell line under scantpy.
//!
//! Take `cd src && python3 - <<'EOF' ... EOF; make`. `line` finds the program and its folder, and
//! `source` reads it. `judge` grades it there, has `reach` look for signs that the run would be denied,
//! and tries it in a `preview`.
//! `edits` does the same for `sed -i`, `mv` and the like, and `footprint` serves both.
//! The result is a [`Proposal`]: the flags of each scantpy command, and a notice for the prompt.
//!
//! The hosts differ in when the line can change. In `claude`, that is after the host's rules and its
//! prompt, by a ticket that the shell picks up from the `session`. In `others`, it is before them, so
//! the line moves only if the rules that can be read take no interest in it. Only a line that `lone`
//! proves to hold nothing else can be approved.

mod blocker;
mod claude;
mod coach;
mod edits;
mod footprint;
mod judge;
mod line;
mod lone;
mod others;
mod preview;
mod proposal;
mod reach;
mod session;
mod source;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::engine::{Kit, KitError};
use crate::hosts::{Host, KeptMode, Note, SettingsError};
pub use blocker::Blocker;
pub use edits::{admit, lone_move, weigh};
pub use line::OPT_OUT;
pub use session::resume;

/// The hook's settings.
pub struct Hook<'a> {
    /// Makes the kit for a root.
    pub load: &'a dyn Fn(&Path) -> Result<Kit, KitError>,
    /// The flags of `scantpy run` that narrow the kit as `load` does.
    pub scope_words: Vec<String>,
    /// The project, if the user named it.
    pub root: Option<PathBuf>,
    /// A lone program up to this level is approved.
    pub allow_level: Option<u8>,
}

/// Why the hook has no answer.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// Standard input is not an event.
    #[error("the input is not a hook event: {0}")]
    Event(#[from] serde_json::Error),
    /// The kit does not load.
    #[error(transparent)]
    Kit(#[from] KitError),
    /// The host's rules are not known.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The shell cannot be told of a move.
    #[error("cannot keep the session's state: {0}")]
    Session(#[from] std::io::Error),
}

/// What the three hosts send. They share most of the names.
#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
    cwd: PathBuf,
    session_id: Option<String>,
    #[serde(alias = "prompt_id")]
    turn_id: Option<String>,
    agent_id: Option<String>,
    timestamp: Option<Value>,
    permission_mode: Option<String>,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Map<String, Value>,
}

/// A shell line that an agent wants to run.
#[derive(Default, Deserialize)]
struct ShellCall {
    command: String,
    /// The folder that it starts in.
    cwd: PathBuf,
    /// What the agent says that it is for.
    description: Option<String>,
    turn: Option<String>,
    conversation: Option<String>,
    /// The folder that the host was started in.
    #[serde(skip)]
    started_in: Option<PathBuf>,
    #[serde(skip)]
    latitude: Latitude,
}

/// Which shell edits can move without changing what the host does about the line.
#[derive(Clone, Copy, Default)]
enum Latitude {
    /// The host judges the agent's own line, or there is no host.
    #[default]
    Any,
    /// Those that the rules in the host's files treat as they would treat scantpy.
    WithinRules,
    /// Of those, only what cannot go to the real program, whose paths the host would have checked.
    RunsOnly,
    /// The host approves edits by itself, and would ask about scantpy.
    None,
}

impl Event {
    /// The call, if the event is about the host's shell, which has this name.
    fn call_of(&self, shell: &str) -> Option<ShellCall> {
        let text = |key| self.tool_input.get(key)?.as_str().map(str::to_owned);
        self.tool_name.as_ref().filter(|name| *name == shell)?;
        Some(ShellCall {
            command: text("command")?,
            cwd: self.cwd.clone(),
            description: text("description"),
            turn: self.turn_id.clone(),
            conversation: self.session_id.clone(),
            ..ShellCall::default()
        })
    }
}

impl Hook<'_> {
    /// The kit for a root, in the mode that the server has put the line's conversation in.
    fn kit_for(&self, call: &ShellCall, root: &Path) -> Result<Kit, KitError> {
        let kit = (self.load)(root)?;
        let steered = (call.conversation.as_ref()).and_then(|id| KeptMode::of(id, &kit)?.steer());
        Ok(steered.unwrap_or(kit))
    }

    /// The answer to a host's event, if it has one. No host means a harness.
    pub fn answer(&self, host: Option<Host>, event: &str) -> Result<Option<Value>, Fault> {
        let event: Value = serde_json::from_str(event)?;
        match host {
            None => self.answer_harness(serde_json::from_value(event)?),
            Some(_) if Note::leave(&event) => Ok(None),
            Some(Host::Claude) => self.answer_claude(serde_json::from_value(event)?),
            Some(Host::Codex) => self.answer_codex(serde_json::from_value(event)?),
            Some(Host::Gemini) => self.answer_gemini(serde_json::from_value(event)?),
        }
    }
}
