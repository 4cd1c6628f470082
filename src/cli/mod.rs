//! The command line. Each command is a file with its flags and a `run`; the work is the engine's.

mod apply;
mod check;
mod console;
mod doctor;
mod grade;
mod hook;
mod init;
mod input;
mod kit;
mod log;
mod mcp;
mod options;
mod progress;
mod ratchet;
mod run;
mod schema;
mod stand_in;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::engine::{RunError, Status};
use crate::kit::KitError;

/// How a command ends: with an exit code, or with an error that is still to be shown.
type Exit = Result<ExitCode, RunError>;

const EXIT_CODES: &str = "\
Exit codes: 0 ok, 1 the program failed, 2 wrong usage or a bad kit, 3 not in the language,
4 denied, 5 a limit was reached, 6 conflict. After any but 0, nothing was written, or the error says what was.";

/// Restricted Python for edit programs: graded before it runs, committed all or nothing
#[derive(Parser)]
#[command(name = "scantpy", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Deferred, so that a start builds only the flags of its own command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run a program, and commit its writes if it succeeds
    Run(Box<run::Args>),
    /// Say whether programs are in the language
    Check(check::CheckArgs),
    /// Say what programs can touch, without running them
    Grade(grade::Args),
    /// Print ordinary Python, rewritten into the language
    Fix(check::FixArgs),
    /// Commit a plan that `run --plan` stored
    Apply(apply::ApplyArgs),
    /// List the project's commits, newest first
    Log(log::LogArgs),
    /// Print a commit's program, grade and diff
    Show(log::ShowArgs),
    /// Take back a commit, and keep later edits to other lines
    Undo(apply::UndoArgs),
    /// Bring back what the latest undo replaced
    Redo(apply::RedoArgs),
    /// List, show, check and sync kits, and print their prompts
    #[command(subcommand)]
    Kit(kit::Command),
    /// Serve MCP on standard input and output
    Mcp(mcp::Args),
    /// Answer an agent host's event, moving inline Python and shell edits under scantpy
    Hook(hook::Args),
    /// For the hook: do the edit of one mv, rm, sed -i or the like, or else run the real program
    StandIn(stand_in::Args),
    /// Find what agents do in the shell, promote it to tools, and measure the result
    Ratchet(ratchet::Args),
    /// Set up the MCP server and the hook in a project, or take them out
    Init(init::Args),
    /// Check the hosts' settings, git and the sandbox, and say how to mend each
    Doctor(doctor::Args),
    /// Print the JSON Schema of a grade, an outcome or a kit
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The binary's whole body.
pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    let exit = match Cli::try_parse_from(&words) {
        Ok(cli) => dispatch(cli.command),
        Err(error) => refuse(&error, &words),
    };
    exit.unwrap_or_else(|error| {
        console::failure(&error.report);
        code(error.status)
    })
}

fn dispatch(command: Command) -> Exit {
    match command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => check::check(&args),
        Command::Grade(args) => grade::run(&args),
        Command::Fix(args) => check::fix(&args),
        Command::Apply(args) => apply::apply(&args),
        Command::Log(args) => log::log(&args),
        Command::Show(args) => log::show(&args),
        Command::Undo(args) => apply::undo(&args),
        Command::Redo(args) => apply::redo(&args),
        Command::Kit(command) => kit::run(&command),
        Command::Mcp(args) => mcp::run(&args),
        Command::Hook(args) => Ok(hook::run(&args)),
        Command::StandIn(args) => stand_in::run(args),
        Command::Ratchet(args) => ratchet::run(args),
        Command::Init(args) => init::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "scantpy", &mut script);
            console::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
        }
    }
}

/// Shows help, the version, or what is wrong with the words.
fn refuse(error: &clap::Error, words: &[OsString]) -> Exit {
    let is_json_run =
        words.get(1).is_some_and(|word| word == "run") && words.iter().any(|word| word == "--json");
    if is_json_run && error.use_stderr() {
        let text = error.to_string();
        return Ok(run::refuse_as_json(usage(
            text.trim_start_matches("error: ").trim_end(),
        )));
    }
    let _ = error.print();
    // To the hook's host, 2 means that the user's shell command is blocked.
    let is_hook = words.get(1).is_some_and(|word| word == "hook");
    Ok(code(if error.use_stderr() && !is_hook {
        Status::Usage
    } else {
        Status::Ok
    }))
}

fn code(status: Status) -> ExitCode {
    status.exit_code().into()
}

/// An error in the command line, or in a file that it names.
fn usage(message: impl ToString) -> RunError {
    RunError::new(Status::Usage, message.to_string())
}

impl From<KitError> for RunError {
    fn from(error: KitError) -> Self {
        usage(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    /// A doc comment on a group of flags would take its place.
    #[test]
    fn each_command_keeps_its_own_summary() {
        let (listed, mut built) = (Cli::command(), Cli::command());
        built.build();
        for (listed, built) in listed.get_subcommands().zip(built.get_subcommands()) {
            assert_eq!(listed.get_about(), built.get_about());
        }
    }
}
