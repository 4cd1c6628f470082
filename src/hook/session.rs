//! [`Session`]: what the hook keeps between the events of one conversation, and the way in which
//! Claude Code's shell learns of a move after the host has judged the line.
//!
//! The host runs each line as `bash -c "SETUP; ENV_FILE; ... eval 'LINE' && pwd >FILE"`, or the same
//! in zsh. At a session's start, the hook adds a one-line stub to that environment file. Before a
//! prompt, it leaves a [`Ticket`] for a line that can move. The stub does nothing unless there are
//! tickets. Then it shows the shell's whole command to [`resume`], which answers with the part after
//! the stub, and the moved line in it. The stub runs that, in the same shell, and exits. Without an
//! answer, the shell goes on to the agent's own line, which the host has approved.
//!
//! scantpy only ever prints shell text. A ticket holds none: its words are quoted as arguments.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::line::{self, Runs};
use crate::shell::{Place, Script, Word, quote};
use crate::sys;

/// How the stub ends.
const STUB_END: &str = "unset _scantpy; fi # scantpy hook\n";
/// How an answer starts. Whatever else a broken binary may print is not run.
const ANSWER: &str = "# moved by scantpy";
/// Stands before the path of the stub's binary in a session's record of it.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " ");
/// An agent makes its next call when the one before has started, so this only covers a slow start.
const TICKET_LIFE: Duration = Duration::from_secs(10);
const SESSION_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A folder in the user's own state, outside every project.
pub struct Session(PathBuf);

/// When a line can be moved.
pub enum Moment {
    /// The shell has the stub.
    AfterTheRules,
    /// The hook did not hear of the session's start.
    BeforeTheRules,
    /// It did, but the stub would not do its work.
    Never,
}

/// The word that one line, in one folder, is to move.
#[derive(Deserialize, Serialize)]
pub struct Ticket {
    /// The subagent that asked.
    pub agent: Option<String>,
    #[serde(flatten)]
    pub runs: Runs,
}

impl Session {
    pub fn named(id: Option<&str>) -> Option<Session> {
        Some(Session(
            sys::state_folder()?
                .join("sessions")
                .join(digest(&[id?.as_bytes()])),
        ))
    }

    /// Stores one fact, and forgets the sessions that have long been idle.
    fn store(&self, name: &str, text: &str) -> io::Result<()> {
        sys::create_private_folders(&self.0)?;
        sys::replace_file(&self.0.join(name), text)?;
        for idle in older_than(SESSION_LIFE, &self.0.with_file_name("")) {
            let _ = fs::remove_dir_all(idle);
        }
        Ok(())
    }

    /// Notes that a turn has begun, for a host that does not number them.
    pub fn begin_turn(&self, id: &str) -> io::Result<()> {
        self.store("turn", id)
    }

    pub fn turn(&self) -> Option<String> {
        fs::read_to_string(self.0.join("turn")).ok()
    }

    /// Adds the stub to the file that the host runs before each line.
    pub fn start(&self, env_file: &Path) -> io::Result<()> {
        let own = env::current_exe()?;
        let stub = self.stub(&own).ok_or(io::ErrorKind::InvalidFilename)?;
        let old = fs::read_to_string(env_file).unwrap_or_default();
        if !old.contains(&stub) {
            let gap = if old.is_empty() || old.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            sys::open_log(env_file)?.write_all(format!("{gap}{stub}").as_bytes())?;
        }
        self.store("stub", &format!("{VERSION}{}", own.display()))
    }

    /// One line, so that bash reads it before it has the user's aliases.
    fn stub(&self, own: &Path) -> Option<String> {
        let tickets = self.tickets();
        let (own, tickets) = (quote(own.to_str()?), quote(tickets.to_str()?));
        Some(format!(
            "if [ -d {tickets} ]; then \
             _scantpy=$({own} hook --resume {tickets} \"${{BASH_EXECUTION_STRING-}}${{ZSH_EXECUTION_STRING-}}\" </dev/null 2>/dev/null) || _scantpy=; \
             case $_scantpy in '{ANSWER}'*) eval \"unset _scantpy BASH_EXECUTION_STRING ZSH_EXECUTION_STRING $_scantpy\"; exit;; esac; \
             {STUB_END}"
        ))
    }

    pub fn moment(&self) -> Moment {
        // Behind a program of the user's, the line may reach any shell, on any machine.
        let is_wrapped =
            env::var_os("CLAUDE_CODE_SHELL_PREFIX").is_some_and(|prefix| !prefix.is_empty());
        // The settings may name one copy of scantpy for the start, and another for each line.
        let takes_our_tickets = |stub: &str| {
            stub.strip_prefix(VERSION)
                .is_some_and(|own| Path::new(own).is_file())
        };
        match fs::read_to_string(self.0.join("stub")) {
            Err(_) => Moment::BeforeTheRules,
            Ok(stub) if !is_wrapped && takes_our_tickets(&stub) => Moment::AfterTheRules,
            Ok(_) => Moment::Never,
        }
    }

    fn tickets(&self) -> PathBuf {
        self.0.join("tickets")
    }

    /// Takes back any ticket for this line, and those of the agent's earlier calls.
    pub fn clear(&self, agent: Option<&str>, line: &str, cwd: &Path) {
        let tickets = self.tickets();
        if !tickets.exists() {
            return;
        }
        let is_own =
            |file: &PathBuf| read(file).is_none_or(|ticket| ticket.agent.as_deref() == agent);
        for file in older_than(TICKET_LIFE, &tickets)
            .filter(is_own)
            .chain([file_of(&tickets, line, cwd)])
        {
            let _ = fs::remove_file(file);
        }
        // With the folder gone, the stub starts no process.
        let _ = fs::remove_dir(tickets);
    }

    pub fn issue(&self, line: &str, cwd: &Path, ticket: &Ticket) -> io::Result<()> {
        sys::create_private_folders(&self.tickets())?;
        sys::replace_file(
            &file_of(&self.tickets(), line, cwd),
            serde_json::to_vec(ticket)?,
        )
    }
}

impl Ticket {
    /// The moved line.
    fn apply(&self, line: &str, cwd: &Path) -> Option<String> {
        let (script, own) = (line::parse(line)?, env::current_exe().ok()?);
        let sites = line::sites(line, &script, cwd);
        line::rewrite(line, &script, &sites, &self.runs, own.to_str()?)
    }
}

/// What the shell is to run in place of the rest of `command`, if its line has a ticket.
pub fn resume(tickets: &Path, command: &str) -> Option<String> {
    let (_, rest) = command.split_once(STUB_END)?;
    let script = line::parse(rest)?;
    let word = agents_line(&script)?;
    let (line, cwd) = (word.value()?, env::current_dir().ok()?);
    let file = file_of(tickets, line, &cwd);
    let moved = read(&file)?.apply(line, &cwd)?;
    // In the host's sandbox this fails, and a later call of the hook clears the ticket.
    let _ = fs::remove_file(file);
    let (before, after) = (&rest[..word.span.start], &rest[word.span.end..]);
    Some(format!("{ANSWER}\n{before}{}{after}", quote(&moved)))
}

/// The argument of the last `eval`.
fn agents_line(script: &Script) -> Option<&Word> {
    let mut commands = script
        .commands
        .iter()
        .filter(|command| command.place != Place::Substitution);
    match &commands
        .rfind(|command| command.name() == Some("eval"))?
        .words[..]
    {
        [_, line] => Some(line),
        _ => None,
    }
}

fn read(file: &Path) -> Option<Ticket> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn file_of(tickets: &Path, line: &str, cwd: &Path) -> PathBuf {
    let cwd = cwd.canonicalize().unwrap_or_else(|_| cwd.to_owned());
    tickets.join(digest(&[
        cwd.as_os_str().as_encoded_bytes(),
        line.as_bytes(),
    ]))
}

fn digest(parts: &[&[u8]]) -> String {
    blake3::hash(&parts.join(&0)).to_hex()[..32].to_owned()
}

fn older_than(age: Duration, folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(move |entry| {
        let idle = entry.metadata().ok()?.modified().ok()?.elapsed().ok()?;
        (idle > age).then(|| entry.path())
    })
}
