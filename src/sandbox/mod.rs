//! Runs a command on the pending edits: `stage` lays them out, `outside` says what else is shown,
//! `bubblewrap` confines the command, [`process`] waits for it, `monitor` measures it, and `written` says
//! what it changed.
//!
//! No command ever runs outside the sandbox, and [`probe`] says why one cannot run.

mod bubblewrap;
mod monitor;
mod outside;
mod probe;
pub mod process;
mod python;
mod scratch;
mod stage;
mod survey;
mod written;

use std::io::{Seek, Write};

pub use probe::{Obstacle, probe};
pub use written::{Left, Written};

use self::bubblewrap::{Bubblewrap, Complaint, RootMount};
use self::outside::Outside;
use self::process::Finished;
use self::scratch::{Scratch, unstaged};
use self::stage::Stage;
use self::written::Baseline;
use crate::base::ToolError;
use crate::base::glob::Scope;
use crate::kit::Sandbox;
use crate::sys::layers::Fitness;
use crate::workspace::Workspace;

/// Why a command did not run to an end of its own.
#[derive(Debug)]
pub enum SandboxError {
    /// No command can run on this machine.
    Unavailable(Obstacle),
    /// The sandbox does not show the program. It holds what bubblewrap said.
    NoCommand(String),
    /// The sandbox does not show the folder to start in.
    NoFolder,
    /// A limit, a folder that may not be shown, or a failure of the system.
    Other(ToolError),
}

impl From<ToolError> for SandboxError {
    fn from(error: ToolError) -> Self {
        Self::Other(error)
    }
}

/// One call of a command.
pub struct Job<'a> {
    pub sandbox: &'a Sandbox,
    pub words: &'a [String],
    /// The folder that it starts in, from the root.
    pub cwd: Option<&'a str>,
    pub stdin: Option<&'a str>,
    /// The writes that are needed, even if that takes a copy of the root.
    pub keep: Option<&'a Scope>,
}

/// Runs a command in the root as the workspace has it. What it writes stays in the [`Written`], which
/// only a job that keeps nothing can lack.
pub fn run(workspace: &Workspace, job: &Job) -> Result<(Finished, Option<Written>), SandboxError> {
    let (root, budget) = (&workspace.policy().folder(), workspace.budget());
    let program = probe::find_bubblewrap(root).map_err(SandboxError::Unavailable)?;
    let cwd = &job.cwd.map_or_else(|| root.clone(), |cwd| root.join(cwd));
    let started = cwd.join(job.words.first().map_or("", String::as_str));
    let (outside, inside) = Outside::of(workspace, job.sandbox, root, &started)?;
    let bubblewrap = Bubblewrap {
        program,
        sandbox: job.sandbox,
        root,
        cwd,
        outside: &outside,
        words: job.words,
    };
    let attempt = |mount: RootMount| {
        let mut command = bubblewrap.command(mount);
        if let Some(text) = job.stdin {
            command.stdin(file_of(text).map_err(unstaged)?);
        }
        process::run(command, job.sandbox, budget)
    };
    let stage = Stage {
        workspace,
        root,
        shown: &inside,
        secrets: &outside.secrets,
    };
    let (finished, written) = match on_overlay(&stage, job.keep, &attempt)? {
        Some(ran) => ran,
        None => on_copy(&stage, &outside, &attempt)?,
    };
    match Complaint::of(&finished) {
        None => Ok((finished, written)),
        Some(Complaint::NoCommand(said)) => Err(SandboxError::NoCommand(said)),
        Some(Complaint::NoFolder) => Err(SandboxError::NoFolder),
        Some(Complaint::Setup(said)) => Err(SandboxError::Unavailable(match probe(root) {
            Ok(()) | Err(Obstacle::NoOverlay(_)) => Obstacle::Other(said),
            Err(obstacle) => obstacle,
        })),
    }
}

type Attempt<'a> = dyn Fn(RootMount) -> Result<Finished, ToolError> + 'a;

/// `None` if no overlay can be mounted.
fn on_overlay(
    stage: &Stage,
    keep: Option<&Scope>,
    attempt: &Attempt,
) -> Result<Option<(Finished, Option<Written>)>, ToolError> {
    let keeps = keep.is_some();
    let Ok(changes) = stage.changes(keep) else {
        return Ok(None);
    };
    let mounted = |written| {
        let finished = attempt(RootMount::Overlay {
            changes: changes.path(),
            written,
        })?;
        let has_failed = matches!(Complaint::of(&finished), Some(Complaint::Setup(_)));
        Ok::<_, ToolError>((!has_failed).then_some(finished))
    };
    // A warning is not worth a build that runs out of room.
    let least = if keeps {
        Fitness::Cramped
    } else {
        Fitness::Disk
    };
    let folders;
    if let Some(scratch) = Scratch::for_writes(stage.root, least) {
        folders = ["upper", "work"].map(|name| scratch.path().join(name));
        folders
            .iter()
            .try_for_each(std::fs::create_dir)
            .map_err(unstaged)?;
        if let Some(finished) = mounted(Some(&folders))? {
            let written = Written::of_layer(scratch, &folders[0], stage.workspace.budget())?;
            return Ok(Some((finished, Some(written))));
        }
    }
    match keeps {
        true => Ok(None),
        false => Ok(mounted(None)?.map(|finished| (finished, None))),
    }
}

fn on_copy(
    stage: &Stage,
    outside: &Outside,
    attempt: &Attempt,
) -> Result<(Finished, Option<Written>), ToolError> {
    let budget = stage.workspace.budget();
    let git = outside.git.as_deref();
    let git = git.map(|git| stage.copy_of(git, |_, _| true)).transpose()?;
    let copy = stage.copy()?;
    let before = Baseline::of(copy.path(), budget)?;
    let finished = attempt(RootMount::Copy {
        git: git.as_ref().map(Scratch::path),
        root: copy.path(),
        live: &outside.live_entries(stage.workspace)?,
    })?;
    Ok((finished, Some(Written::of_copy(copy, before, budget)?)))
}

/// A file without a name, so that nobody has to feed a pipe.
fn file_of(text: &str) -> std::io::Result<std::fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind().map(|()| file)
}
