//! A [`Kit`]'s way to the history of its project: [`Kit::log`], [`Kit::show`], [`Kit::undo`] and [`Kit::redo`].

use std::path::Path;

use super::plan::{policy, writing_policy};
use super::{Applied, Change, Grade, Kit, RunError};
use crate::base::Cancel;
use crate::workspace::{self, Logged, Phase, UndoRequest, Watch, Which};

/// One commit in the history.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Commit {
    /// Its number. A project's commits count from 1.
    pub id: u64,
    /// When it was made, in seconds since 1970.
    pub time: u64,
    /// What the run gave as [`crate::RunOptions::message`].
    pub message: Option<String>,
    /// What the run gave as [`crate::RunOptions::turn`].
    pub turn: Option<String>,
    /// What the run gave as [`crate::RunOptions::conversation`].
    pub conversation: Option<String>,
    /// The name of its program, or of its plan's file.
    pub program: Option<String>,
    /// The program's text. It is withheld if the commit changed a file that this kit may not read.
    pub text: Option<String>,
    /// The program's grade, without its diagnostics.
    pub grade: Option<Grade>,
    /// What it changed, sorted by path. A path outside the root starts with `..`.
    pub changes: Vec<Change>,
    /// Whether it has been undone. [`Kit::log`] leaves such commits out.
    pub undone: bool,
    pub(crate) is_withheld: bool,
}

/// What [`Kit::log`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct History {
    /// Newest first.
    pub commits: Vec<Commit>,
    /// What could not be read, and what was recovered first.
    pub warnings: Vec<String>,
}

/// What [`Kit::show`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShownCommit {
    /// The commit.
    pub commit: Commit,
    /// Its changes, in the form that `git apply` takes. A file outside the read scope is only named.
    pub diff: String,
    /// What was recovered first.
    pub warnings: Vec<String>,
}

/// What to undo, and how. By default it is the newest commit that lies wholly in the root.
///
/// ```
/// use scantpy::{Kit, Program, RunOptions, UndoOptions};
///
/// let root = tempfile::tempdir()?;
/// let kit = Kit::load("edit", root.path())?;
/// for name in ["a", "b"] {
///     let program = Program::builder(&kit).param("name", name).build("write_file(name, 'x')");
///     program.run_with(RunOptions::default().message(format!("Add {name}")));
/// }
/// assert_eq!(kit.log()?.commits[1].message.as_deref(), Some("Add a"));
///
/// assert_eq!(kit.undo_with(UndoOptions::default().commit(1))?.changes[0].path, "a");
/// assert!(!root.path().join("a").exists() && root.path().join("b").exists());
///
/// assert_eq!(kit.redo()?.commit, Some(1));
/// assert!(kit.show(1)?.diff.contains("+x"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct UndoOptions(UndoRequest);

impl UndoOptions {
    /// Takes the commit that has this number, whoever made it.
    pub fn commit(mut self, id: u64) -> Self {
        self.0.which = Which::Commit(id);
        self
    }

    /// Takes all the commits of this turn.
    pub fn turn(mut self, id: impl Into<String>) -> Self {
        self.0.which = Which::Turn(Some(id.into()));
        self
    }

    /// Takes all the commits of the newest commit's turn.
    pub fn last_turn(mut self) -> Self {
        self.0.which = Which::Turn(None);
        self
    }

    /// Passes over what other conversations did, unless a commit is named by its number.
    pub fn conversation(mut self, id: impl Into<String>) -> Self {
        self.0.conversation = Some(id.into());
        self
    }

    /// Whether to write nothing, and give a diff.
    pub fn dry_run(mut self, is_dry: bool) -> Self {
        self.0.is_dry = is_dry;
        self
    }

    /// Whether to replace later work that cannot be merged. A redo brings it back.
    pub fn force(mut self, is_forced: bool) -> Self {
        self.0.is_forced = is_forced;
        self
    }

    /// A handle that stops the work, or the wait for another commit.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.0.watch.cancel = cancel;
        self
    }

    pub(crate) fn progress(mut self, report: fn(Phase)) -> Self {
        self.0.watch.report = Some(report);
        self
    }
}

impl Kit {
    /// The folder whose history this kit uses: the nearest at or above the root that holds `.git` and
    /// has the root's owner, or else the root.
    pub fn project(&self) -> &Path {
        super::project_of(self.root())
    }

    /// The project's commits.
    pub fn log(&self) -> Result<History, RunError> {
        let (commits, warnings) = workspace::log(&policy(self)?, &Watch::default())?;
        let commits = commits.into_iter().map(commit).collect();
        Ok(History { commits, warnings })
    }

    /// One commit, with its diff.
    pub fn show(&self, id: u64) -> Result<ShownCommit, RunError> {
        let (logged, diff, said) = workspace::show(&policy(self)?, id, &Watch::default())?;
        Ok(ShownCommit {
            commit: commit(logged),
            diff,
            warnings: Vec::from_iter(said),
        })
    }

    /// Takes back the newest commit that lies wholly in the root, and keeps later edits to other lines.
    /// It refuses later edits to the same lines, and paths outside this kit's write scope. It can be repeated.
    ///
    /// If it finds a commit that was cut short, it recovers from that and does nothing more.
    pub fn undo(&self) -> Result<Applied, RunError> {
        self.undo_with(UndoOptions::default())
    }

    /// As [`Kit::undo`], with a choice of what and how.
    pub fn undo_with(&self, options: UndoOptions) -> Result<Applied, RunError> {
        let undone = writing_policy(self).and_then(|it| Ok(workspace::undo(&it, &options.0)?));
        Ok(undone.map_err(|error| self.naming_mode(error))?.into())
    }

    /// Takes back the newest undo in the root, which brings back all that it replaced.
    pub fn redo(&self) -> Result<Applied, RunError> {
        self.redo_with(UndoOptions::default())
    }

    /// As [`Kit::redo`]. A commit or a turn in the options is not consulted.
    pub fn redo_with(&self, options: UndoOptions) -> Result<Applied, RunError> {
        let redone = writing_policy(self).and_then(|it| Ok(workspace::redo(&it, &options.0)?));
        Ok(redone.map_err(|error| self.naming_mode(error))?.into())
    }
}

fn commit(logged: Logged) -> Commit {
    let about = logged.about;
    Commit {
        id: logged.id,
        time: logged.time,
        message: about.message,
        turn: about.turn,
        conversation: about.conversation,
        program: about.program,
        text: about.text,
        grade: (about.grade).and_then(|grade| serde_json::from_value(grade).ok()),
        changes: logged.changes,
        undone: logged.is_undone,
        is_withheld: logged.is_withheld,
    }
}
