//! [`Note`]: what a host tells its hooks about a call of our MCP server, and not the server itself.
//!
//! Claude Code names the turn only to a hook, and so too a subagent's worktree and the conversation
//! that follows `/clear`. Gemini CLI does not name the conversation to a server at all. So the hook
//! leaves a small file just before the call, and the server takes it. It is not passed among the
//! call's arguments, since the agent writes those.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sys;

/// The version of the format. A note of another is ignored.
const VERSION: u32 = 1;

/// The user refused the call of a note that is this old, or it would have been taken.
const STALE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Where and when an agent made one call.
#[derive(Debug, Serialize, Deserialize)]
pub struct Note {
    version: u32,
    /// The agent's current folder.
    pub cwd: PathBuf,
    /// The host's id of the conversation.
    pub conversation: Option<String>,
    /// The host's id of the turn.
    pub turn: Option<String>,
}

/// What both the hook and the server know a call by.
#[derive(Clone, Copy, Debug)]
pub enum CallKey<'a> {
    /// The host's id of it.
    Id(&'a str),
    /// For a host that has none: the folder that it runs in, and the tool's name on the server.
    Tool(&'a Path, &'a str),
}

impl Note {
    /// Leaves a note if a hook's event is about a tool of the MCP server, and says whether it is.
    pub fn leave(event: &Value) -> bool {
        let text = |key: &str| event[key].as_str();
        let name = text("tool_name").unwrap_or_default();
        let mut prefixes = ["mcp__scantpy__", "mcp_scantpy_"].into_iter();
        let (Some(tool), Some(cwd)) = (prefixes.find_map(|at| name.strip_prefix(at)), text("cwd"))
        else {
            return false;
        };
        let key = text("tool_use_id").map_or(CallKey::Tool(cwd.as_ref(), tool), CallKey::Id);
        let note = Note {
            version: VERSION,
            cwd: cwd.into(),
            conversation: text("session_id").map(Into::into),
            turn: text("prompt_id").or(text("turn_id")).map(Into::into),
        };
        // The server manages without it, so a failure must not hold up the call.
        let _ = note.write(key);
        true
    }

    /// The note for a call, if the hook left one. It is then gone.
    pub fn take(key: CallKey) -> Option<Note> {
        let file = folder()?.join(key.file_name());
        let bytes = fs::read(&file).ok()?;
        let _ = fs::remove_file(file);
        (serde_json::from_slice(&bytes).ok()).filter(|note: &Note| note.version == VERSION)
    }

    fn write(&self, key: CallKey) -> io::Result<()> {
        let folder = folder().ok_or(io::ErrorKind::NotFound)?;
        sys::create_private_folders(&folder)?;
        super::remove_older_than(STALE, &folder)?;
        fs::write(folder.join(key.file_name()), serde_json::to_vec(self)?)
    }
}

impl CallKey<'_> {
    fn file_name(self) -> String {
        let text = match self {
            Self::Id(id) => id.to_owned(),
            Self::Tool(cwd, tool) => {
                let real = cwd.canonicalize().unwrap_or_else(|_| cwd.to_owned());
                format!("{tool} {}", real.display())
            }
        };
        blake3::hash(text.as_bytes()).to_hex().to_string()
    }
}

fn folder() -> Option<PathBuf> {
    Some(sys::state_folder()?.join("calls"))
}
