//! `scantpy hook`: reads one event and prints the [`Hook`]'s answer.

use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;

use super::console;
use super::options::KitFlags;
use crate::base::text;
use crate::hook::{self, Hook};
use crate::hosts::Host;

#[derive(clap::Args)]
pub struct Args {
    /// Who sends the event
    #[arg(long, value_enum, default_value_t = Sender::Claude)]
    host: Sender,
    /// In Claude Code, approve a line that is one program, inside the project, at or below this level
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=3))]
    allow_level: Option<u8>,
    /// The project [default: the folder that the host was started in, or else the git checkout]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// For the stub in Claude Code's shell: print the rest of COMMAND, with its line moved
    #[arg(long, hide = true, num_args = 2, value_names = ["TICKETS", "COMMAND"], allow_hyphen_values = true)]
    resume: Vec<String>,
    #[command(flatten)]
    flags: KitFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sender {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// A harness, which sends {"command", "cwd"}
    Generic,
}

/// Never fails: an exit with 2 would block the user's shell, so a fault is only told on stderr.
pub fn run(args: &Args) -> ExitCode {
    if let Ok(Err(fault)) = panic::catch_unwind(AssertUnwindSafe(|| answer(args))) {
        console::warn(&format!("the hook did nothing: {fault}"));
    }
    ExitCode::SUCCESS
}

fn answer(args: &Args) -> Result<(), Box<dyn std::error::Error>> {
    if let [tickets, command] = &args.resume[..] {
        let rest = hook::resume(tickets.as_ref(), command).unwrap_or_default();
        return Ok(io::stdout().write_all(rest.as_bytes())?);
    }
    let hook = Hook {
        load: &|root| args.flags.kit_in(root),
        scope_words: args.flags.scope_words(),
        root: args.root.clone(),
        allow_level: args.allow_level,
    };
    let host = match args.host {
        Sender::Claude => Some(Host::Claude),
        Sender::Codex => Some(Host::Codex),
        Sender::Gemini => Some(Host::Gemini),
        Sender::Generic => None,
    };
    let mut event = Vec::new();
    io::stdin().read_to_end(&mut event)?;
    let event = text::decode(&event).ok_or("the input is not text")?;
    let mut answer = hook.answer(host, &event)?;
    // No built-in kit has a coach, so most lines need not load one.
    if !crate::kit::is_built_in(&args.flags.kit) {
        answer = hook.coach(host, &event, answer);
    }
    if let Some(answer) = answer {
        writeln!(io::stdout(), "{answer}")?;
    }
    Ok(())
}
