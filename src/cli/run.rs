//! `scantpy run`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::options::{Bindings, Runs};
use super::{Exit, code, console, input, usage};
use crate::base::{Audience, Budget, Diagnostic};
use crate::engine::{Kit, Outcome, Plan, Program, RunError, RunOptions, Status};
use crate::hook::OPT_OUT;
use crate::run_log::{Request, log_run, plan_id};
use crate::sys::{Interrupt, replace_file};
use crate::tools::Now;

const TAKEN_BACK: &str =
    "the line failed, so its earlier edits were taken back: no files were changed";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: input::One,
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Store the changes in FILE for `scantpy apply`, in place of committing them
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
    /// Write nothing unless exactly N files change
    #[arg(long, value_name = "N")]
    expect_changes: Option<usize>,
    /// The time that now() gives, like 2031-06-15T12:00:00Z; its offset is the local zone
    #[arg(long, value_name = "TIME")]
    now: Option<Now>,
    /// Leave out the summary, and the warnings but for a recovery
    #[arg(long, short)]
    quiet: bool,
    /// After sys.exit(N), exit with N as Python does, in place of 1
    #[arg(long)]
    python_exit: bool,
    /// The hook put this command in the place of another: start in the shell's folder, and after a
    /// refusal say how to go on without scantpy
    #[arg(long, conflicts_with = "cwd")]
    moved: bool,
    /// sys.argv[1:]
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    args: Vec<String>,
    /// More of sys.argv, which may start with a dash
    #[arg(last = true, value_name = "ARG")]
    last_args: Vec<String>,
    #[command(flatten)]
    labels: super::apply::Labels,
    #[command(flatten)]
    bindings: Bindings,
    #[command(flatten)]
    runs: Runs,
}

impl Args {
    fn is_shell(&self) -> bool {
        self.input.language.shell
    }

    fn arguments(&self) -> impl Iterator<Item = String> {
        let rest = self.args.iter().chain(&self.last_args).cloned();
        self.input.first_argument().into_iter().chain(rest)
    }

    /// Whether the program's own exit code is the command's.
    fn passes_exit_on(&self) -> bool {
        self.python_exit || self.is_shell()
    }

    fn kit(&self) -> Result<Kit, RunError> {
        let kit = self.runs.kit()?;
        if !self.moved {
            return Ok(kit);
        }
        // The hook only foresees where a `cd` leads, so the folder is not among its flags.
        let here = std::env::current_dir()
            .map_err(|why| usage(format!("the current folder is gone: {why}")))?;
        Ok(kit.with_cwd(here)?.for_audience(Audience::Moved))
    }

    /// The agent did not write `scantpy`, and cannot change its flags.
    fn name_the_way_round(&self, error: &RunError) {
        if self.moved && error.status != Status::Error {
            console::note(&format!(
                "scantpy ran this in place of your command, and stopped it; to run the real one, \
                 send the command again with `{OPT_OUT}` as its first line"
            ));
        } else if error.status == Status::Rejected && error.kind == "LeftToShell" {
            console::note("run this line in the shell itself");
        }
    }
}

pub fn run(args: &Args) -> Exit {
    let loaded = args.kit().and_then(|kit| Ok((kit, args.input.read()?)));
    let (kit, text) = match loaded {
        Ok(both) => both,
        Err(error) if args.json => return Ok(refuse_as_json(error)),
        Err(error) => {
            console::failure(&error.report);
            args.name_the_way_round(&error);
            return Ok(code(error.status));
        }
    };
    let program = text.build(&args.bindings.builder(&kit));
    // A program that neither writes nor starts a command has nothing to tidy.
    let interrupt = if program.grade().d >= 2 {
        Interrupt::catch()
    } else {
        Interrupt::default()
    };
    let options = args
        .labels
        .options()
        .dry_run(args.dry_run || args.plan.is_some())
        .args(args.arguments())
        .expect_changes(args.expect_changes)
        .cancel(interrupt.cancel.clone())
        .inherit_stdin()
        .on_console(!args.json)
        .without_diff(!args.json && !args.dry_run);
    let options = args.now.into_iter().fold(options, RunOptions::now);
    console::give_up_with(Budget::new(kit.limits(), interrupt.cancel.clone()));
    let mut outcome = match args.is_shell() {
        true => program.run_shell(options),
        false => program.run_with(options),
    };
    match outcome.plan().map(|plan| deliver(plan, &outcome, args)) {
        Some(Ok(stored)) => outcome.plan_id = stored.map(|it| plan_id(kit.root(), it.as_bytes())),
        Some(Err(error)) => outcome.fail(error),
        None => {}
    }
    if args.plan.is_some() && args.labels.message.is_some() {
        let warning = "a plan holds no message; give --message to `scantpy apply`";
        outcome.warnings.push(warning.to_owned());
    }
    log_run(&program, &outcome, Request::Program);
    if args.json {
        // The exit code says whether the files changed, so a failure to print cannot alter it then.
        match console::print_json(&outcome) {
            Err(error) if !outcome.committed => return Err(error),
            Err(error) => console::warn(&error.message),
            Ok(()) => {}
        }
    } else {
        report(&program, &outcome, args);
    }
    let Some(error) = &outcome.error else {
        return Ok(ExitCode::SUCCESS);
    };
    interrupt.pass_on();
    args.name_the_way_round(error);
    Ok(if args.passes_exit_on() {
        error.python_exit.into()
    } else {
        code(error.status)
    })
}

/// `run --json` prints one object in every case.
pub fn refuse_as_json(error: RunError) -> ExitCode {
    let mut outcome = Outcome::without_program();
    console::failure(&error.report);
    outcome.fail(error);
    let _ = console::print_json(&outcome);
    code(outcome.status)
}

/// Returns what it has stored.
fn deliver(plan: &Plan, outcome: &Outcome, args: &Args) -> Result<Option<String>, RunError> {
    if args.dry_run && !args.json {
        // `git apply` skips the program's output, if the diff starts on a line of its own.
        if outcome.is_mid_line && !outcome.diff.is_empty() {
            console::print("\n")?;
        }
        console::print_diff(&outcome.diff)?;
    }
    let Some(path) = &args.plan else {
        return Ok(None);
    };
    let stored = plan.to_json();
    replace_file(path, &stored).map_err(|why| {
        RunError::new(
            Status::Usage,
            format!("cannot store the plan in {}: {why}", path.display()),
        )
    })?;
    Ok(Some(stored))
}

fn report(program: &Program, outcome: &Outcome, args: &Args) {
    let can_write = outcome.grade.level == Some(3);
    let warnings = if args.quiet {
        &outcome.recovered
    } else {
        &outcome.warnings
    };
    warnings.iter().for_each(|warning| console::warn(warning));
    match &outcome.error {
        Some(error) => {
            if !outcome.grade.is_allowed() && !args.is_shell() {
                console::say(&program.render(Diagnostic::is_error, console::is_coloured()));
            } else if !(args.passes_exit_on() && error.is_bare_exit) {
                console::failure(&error.report);
            }
            if args.is_shell() && error.status == Status::Error {
                if outcome.took_back {
                    console::note(TAKEN_BACK);
                }
            } else if can_write || !(args.quiet || args.moved) {
                console::note(&outcome.aftermath());
            }
        }
        None if args.quiet || !can_write || args.is_shell() && outcome.plan().is_none() => {}
        None => console::summarise(
            &outcome.changes,
            if outcome.plan().is_some() {
                "would change"
            } else {
                "changed"
            },
        ),
    }
}
