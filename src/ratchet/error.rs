//! [`Error`]: why a step of the ratchet could not be done.

use std::io;
use std::path::{Path, PathBuf};

use super::terminal::count;
use crate::kit::KitError;

/// A step's failure. Its message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A named file could not be read or written.
    #[error("cannot {verb} {}: {source}", path.display())]
    Io {
        /// What was tried.
        verb: &'static str,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// None of the default logs exists.
    #[error("found no logs{}; name the files or folders to read", places(.0))]
    NoLogs(Vec<PathBuf>),
    /// The temporary file for the texts of calls failed.
    #[error(
        "cannot keep the calls' texts in a temporary file: {0}; set TMPDIR to a folder with room"
    )]
    Spool(io::Error),
    /// A kit does not load.
    #[error(transparent)]
    Kit(#[from] KitError),
    /// No call has the pattern.
    #[error("the logs have no pattern `{pattern}`; {hint}`scantpy ratchet discover` lists them")]
    NoPattern {
        /// What was asked for.
        pattern: String,
        /// The nearest pattern, as a clause, or nothing.
        hint: String,
    },
    /// The pattern makes no tool.
    #[error("cannot promote `{0}`: {1}")]
    CannotPromote(String, Obstacle),
    /// The new tool's name is in use.
    #[error("`{0}` is a tool of the kit already; choose another with --name")]
    NameTaken(String),
    /// A program could not write the new tool's name.
    #[error("`{0}` is not a Python name; choose another with --name")]
    BadName(String),
    /// The kit has no file to add to.
    #[error("the kit `{0}` is built in; give --kit the name of a kit of your own, or a new name")]
    BuiltInKit(String),
    /// The new tool's program would replace a file.
    #[error("{} exists; choose another name with --name", .0.display())]
    FileExists(PathBuf),
    /// The new tool would break the kit.
    #[error("nothing was changed, since the kit would not load with\n\n{table}\n{why}")]
    WouldNotLoad {
        /// The tool's TOML.
        table: String,
        /// What is wrong with it.
        why: String,
    },
    /// An export would mix with other files.
    #[error("{0} holds other files than an export; name a new or empty folder")]
    ForeignFolder(String),
    /// Calibrated kits would replace these files.
    #[error(
        "no kit was written{}, since a file is there; remove it, or give -o another folder",
        places(.0)
    )]
    KitsExist(Vec<PathBuf>),
    /// A kit has nothing to replay.
    #[error(
        "the kit `{0}` has no controller to replay; give it a [controller] table, a first `mode`, and [modes.debug] or [modes.plan]"
    )]
    NoController(String),
    /// There is nothing to tighten a kit to.
    #[error(
        "the logs hold no successful run of scantpy; run some programs first, with SCANTPY_LOG not `off`"
    )]
    NoRuns,
    /// Each successful run was only a preview.
    #[error(
        "each successful run was a dry run whose plan was never applied; run a program without --dry-run, or apply a plan"
    )]
    OnlyPreviews,
    /// One kit cannot keep to the modes of several.
    #[error("the kits {} have different modes; choose one with --kit", .0.join(" and "))]
    ModesDiffer([String; 2]),
    /// The successful runs are all of other roots or kits.
    #[error(
        "no successful run matches, in {}; for the {} elsewhere or with other kits, change --root or --kit, or pass --all-roots",
        root.display(),
        count(*others, "run")
    )]
    NoMatchingRuns {
        /// The root that was asked for.
        root: PathBuf,
        /// How many other runs succeeded.
        others: u64,
    },
}

/// Why a pattern cannot become a tool.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("a built-in tool does that already; teach agents {0}")]
    BuiltIn(&'static str),
    #[error(
        "the argument of `{0}` is a program, so a tool would run any code that it is given; put the one program that is needed in a script, and write a [tool] table for that"
    )]
    TakesProgram(String),
    #[error(
        "an argument that varied, such as {0:?}, may be a program, so a tool might run any code; if it is only data, write the [tool] table yourself"
    )]
    MayTakeProgram(String),
    #[error(
        "it rewrites files, and a command tool's writes are dropped unless its `keep` names them; write its [tool] table yourself, with `keep = [GLOB]`"
    )]
    Formats,
    #[error("that is all inline Python; name one of the `program-` patterns")]
    AllPython,
    #[error("{0}")]
    NeedsShell(&'static str),
    #[error("each of its calls failed")]
    AllFailed,
    #[error("the shell expands some word in each of its calls")]
    Expanded,
    #[error("none of its programs could be read")]
    Unreadable,
    #[error("it uses `sys.argv` as a whole, and a tool has named parameters")]
    WholeArgv,
    /// With the first error that `fix` found.
    #[error("{0}")]
    Rejected(String),
}

fn places(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!(" in {}", names.join(" or "))
    }
}

impl Error {
    /// Turns an IO error into one that names its file.
    pub fn io(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io {
            verb,
            path: path.to_owned(),
            source,
        }
    }
}
