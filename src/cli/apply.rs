//! `scantpy apply`, `undo` and `redo`: the commits that no program makes.

use std::path::PathBuf;

use serde_json::json;

use super::options::Bounds;
use super::{Exit, code, console, input, log, progress, usage};
use crate::base::Cancel;
use crate::engine::{Applied, Kit, Outcome, Plan, RunError, RunOptions, UndoOptions};
use crate::run_log::{log_apply, plan_id};
use crate::sys::Interrupt;

// What the history is to say of a commit.
#[derive(clap::Args)]
#[command(next_help_heading = "History")]
pub struct Labels {
    /// Describe the commit, for `scantpy log`
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// Group the commit with others, which `undo --turn` takes back together
    #[arg(long, value_name = "ID")]
    turn: Option<String>,
    /// Say whose commit it is, for `undo --conversation`
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
}

impl Labels {
    pub fn options(&self) -> RunOptions {
        let options = RunOptions::default().progress(progress::show);
        let options = self.message.iter().fold(options, RunOptions::message);
        let options = self.turn.iter().fold(options, RunOptions::turn);
        (self.conversation.iter()).fold(options, RunOptions::conversation)
    }
}

#[derive(clap::Args)]
pub struct ApplyArgs {
    /// The plan's file, or - for standard input
    plan: PathBuf,
    /// Check the plan's paths and print its diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    bounds: Bounds,
}

#[derive(clap::Args)]
pub struct UndoArgs {
    /// The commit's number, as `log` gives it. The default is the newest that lies wholly in the root
    id: Option<u64>,
    /// Take back all the commits of a turn. The default is the newest commit's
    #[arg(long, value_name = "ID", conflicts_with = "id")]
    turn: Option<Option<String>>,
    /// List the commits, as `log` does
    #[arg(long, conflicts_with_all = ["id", "turn"])]
    list: bool,
    #[command(flatten)]
    how: RedoArgs,
}

#[derive(clap::Args)]
pub struct RedoArgs {
    /// Print the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace later work that cannot be merged. It is kept
    #[arg(long)]
    force: bool,
    /// Pass over what other conversations did
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Print the outcome as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    bounds: Bounds,
}

/// How a summary speaks of the files, and of the commits.
struct Words {
    files: &'static str,
    commits: Option<&'static str>,
}

pub fn apply(args: &ApplyArgs) -> Exit {
    let stored = input::read(&args.plan, u64::MAX).map_err(|why| {
        usage(format!(
            "cannot read the plan {}: {why}",
            args.plan.display()
        ))
    });
    let words = Words {
        files: if args.dry_run {
            "would change"
        } else {
            "changed"
        },
        commits: None,
    };
    commit(
        &args.bounds,
        args.json,
        args.dry_run,
        &words,
        |kit, cancel, outcome| {
            let options = args.labels.options().cancel(cancel.clone());
            outcome.note_recovery(kit.recover(&options)?);
            let stored = stored?;
            let plan = Plan::from_json(&stored, kit)?.named(args.plan.display().to_string());
            let applied = plan.apply_with(options.dry_run(args.dry_run))?;
            if !args.dry_run {
                let (conversation, id) = (
                    args.labels.conversation.as_deref(),
                    plan_id(kit.root(), &stored),
                );
                log_apply(kit, conversation, id, &plan, &applied);
            }
            Ok(applied)
        },
    )
}

pub fn undo(args: &UndoArgs) -> Exit {
    if args.list {
        return log::list(
            &args.how.bounds.kit()?,
            args.how.json,
            "there is nothing to undo",
        );
    }
    let options = match (args.id, &args.turn) {
        (Some(id), _) => UndoOptions::default().commit(id),
        (_, Some(Some(turn))) => UndoOptions::default().turn(turn),
        (_, Some(None)) => UndoOptions::default().last_turn(),
        (None, None) => UndoOptions::default(),
    };
    reverse(&args.how, options, Kit::undo_with, ["undid", "would undo"])
}

pub fn redo(args: &RedoArgs) -> Exit {
    reverse(
        args,
        UndoOptions::default(),
        Kit::redo_with,
        ["redid", "would redo"],
    )
}

fn reverse(
    args: &RedoArgs,
    options: UndoOptions,
    work: fn(&Kit, UndoOptions) -> Result<Applied, RunError>,
    [did, would]: [&'static str; 2],
) -> Exit {
    let options = (args.conversation.iter()).fold(options, UndoOptions::conversation);
    let options = options
        .dry_run(args.dry_run)
        .force(args.force)
        .progress(progress::show);
    let (files, commits) = if args.dry_run {
        ("would change", would)
    } else {
        ("restored", did)
    };
    let words = Words {
        files,
        commits: Some(commits),
    };
    commit(
        &args.bounds,
        args.json,
        args.dry_run,
        &words,
        |kit, cancel, _| work(kit, options.cancel(cancel.clone())),
    )
}

/// Does the work under a guard against Ctrl-C, and reports it with the keys of a run that apply.
fn commit(
    bounds: &Bounds,
    json: bool,
    is_dry: bool,
    words: &Words,
    work: impl FnOnce(&Kit, &Cancel, &mut Outcome) -> Result<Applied, RunError>,
) -> Exit {
    let interrupt = Interrupt::catch();
    let mut outcome = Outcome::without_program();
    let mut commits = Vec::new();
    let kit = bounds.kit().map_err(RunError::from);
    match kit.and_then(|kit| work(&kit, &interrupt.cancel, &mut outcome)) {
        Ok(applied) => {
            commits.clone_from(&applied.commits);
            outcome.land(applied);
            outcome.committed &= !is_dry;
        }
        Err(error) => outcome.fail(error),
    }
    let printed = if json {
        console::print_json(&json!({
            "schema": outcome.schema, "status": outcome.status, "changes": outcome.changes,
            "committed": outcome.committed, "commit": outcome.commit, "commits": commits,
            "diff": outcome.diff, "warnings": outcome.warnings, "error": outcome.error,
        }))
    } else {
        let printed = console::print_diff(&outcome.diff);
        outcome.warnings.iter().for_each(|text| console::warn(text));
        if let Some(error) = &outcome.error {
            console::failure(&error.report);
            console::note(&outcome.aftermath());
        } else {
            if let Some(did) = words.commits.filter(|_| !commits.is_empty()) {
                let noun = if commits.len() == 1 {
                    "commit"
                } else {
                    "commits"
                };
                let numbers = Vec::from_iter(commits.iter().map(u64::to_string));
                console::say(&format!("{did} {noun} {}", numbers.join(", ")));
            }
            console::summarise(&outcome.changes, words.files);
        }
        printed
    };
    if is_dry || outcome.error.is_some() {
        interrupt.pass_on();
        printed?;
    }
    Ok(code(outcome.status))
}
