//! What agent hosts keep in their settings files: where those are, and the [`Rules`] in them.
//!
//! Each host has a file here that reads its own formats. Reading errs wide: a rule that might apply
//! counts, since all that follows from it is that scantpy does less.

mod claude;
mod codex;
mod file;
mod gemini;
mod kept_mode;
mod note;
mod rules;
mod shell_coach;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt, fs, io};

pub use file::{Problem, SettingsError, parse_json, read_json, read_toml};
pub use kept_mode::KeptMode;
pub use note::{CallKey, Note};
pub use rules::Rules;
pub use shell_coach::ShellCoach;

/// A conversation that has been idle this long is forgotten.
const STALE_CONVERSATION: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The place of something that is kept for a conversation, in this folder of scantpy's state.
fn conversation_file(folder: &str, key: &str) -> Option<PathBuf> {
    let name = blake3::hash(key.as_bytes()).to_hex();
    Some(crate::sys::state_folder()?.join(folder).join(&*name))
}

fn make_room_for(conversation_file: &Path) -> io::Result<()> {
    let folder = conversation_file.with_file_name("");
    crate::sys::create_private_folders(&folder)?;
    remove_older_than(STALE_CONVERSATION, &folder)
}

/// Clears a folder of scantpy's state of the files that nobody came back for.
fn remove_older_than(age: Duration, folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let made = entry.metadata().and_then(|found| found.modified());
        if made.is_ok_and(|made| made.elapsed().is_ok_and(|idle| idle > age)) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// A program that runs an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
}

impl Host {
    /// Every host.
    pub const ALL: [Host; 3] = [Host::Claude, Host::Codex, Host::Gemini];

    /// Its command, which is also its name after `--host`.
    pub fn command(self) -> &'static str {
        match self {
            Host::Claude => "claude",
            Host::Codex => "codex",
            Host::Gemini => "gemini",
        }
    }

    /// The folder of its settings in a project.
    pub fn folder_in(self, project: &Path) -> PathBuf {
        project.join(format!(".{}", self.command()))
    }

    /// The folder of the user's own settings.
    pub fn user_folder(self) -> Option<PathBuf> {
        let named = |name| env::var_os(name).filter(|value| !value.is_empty());
        let moved = match self {
            Host::Claude => named("CLAUDE_CONFIG_DIR").map(PathBuf::from),
            Host::Codex => named("CODEX_HOME").map(PathBuf::from),
            Host::Gemini => named("GEMINI_CLI_HOME").map(|home| self.folder_in(home.as_ref())),
        };
        moved.or_else(|| Some(self.folder_in(&env::home_dir()?)))
    }

    /// The folders of an administrator's settings, on Linux and on macOS.
    fn system_folders(self) -> impl Iterator<Item = PathBuf> {
        let names: &[&str] = match self {
            Host::Claude => &[
                "/etc/claude-code",
                "/Library/Application Support/ClaudeCode",
            ],
            Host::Codex => &["/etc/codex"],
            Host::Gemini => &["/etc/gemini-cli", "/Library/Application Support/GeminiCli"],
        };
        names.iter().map(PathBuf::from)
    }

    /// The folders of settings that can bear on work in `places`.
    fn folders(self, places: &[&Path]) -> Vec<PathBuf> {
        let above = places.iter().flat_map(|place| place.ancestors());
        let mut folders: Vec<_> = (self.system_folders().chain(self.user_folder()))
            .chain(above.map(|folder| self.folder_in(folder)))
            .filter(|folder| folder.is_dir())
            .collect();
        folders.sort();
        folders.dedup();
        folders
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Host::Claude => "Claude Code",
            Host::Codex => "Codex",
            Host::Gemini => "Gemini CLI",
        })
    }
}

impl Rules {
    /// The rules in a host's files: the administrator's, the user's, and those at or above `places`.
    ///
    /// `places` are absolute: the folder that the host was started in and, if the work has moved to a
    /// worktree, that too. A relative rule counts from each of them.
    pub fn of(host: Host, places: &[&Path]) -> Result<Rules, SettingsError> {
        let mut rules = Rules {
            host: Some(host),
            ..Rules::default()
        };
        for folder in host.folders(places) {
            match host {
                Host::Claude => claude::read(&folder, places, &mut rules)?,
                Host::Codex => codex::read(&folder, &mut rules)?,
                Host::Gemini => gemini::read(&folder, &mut rules)?,
            }
        }
        Ok(rules)
    }
}
