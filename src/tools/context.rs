//! [`Context`]: what a tool works with, whether it is scantpy's own or a host's.

use std::path::PathBuf;
use std::time::Instant;

use super::edit::NearMisses;
use super::open::OpenFiles;
use crate::base::paths::Cwd;
use crate::base::{Budget, ToolError};
use crate::workspace::{TextOptions, Workspace, WritePath};

/// The run that calls a [`crate::Tool`]: its clock, and the files as its program sees them.
///
/// Files are read with the program's pending edits, and what is written lands with them or not at all.
/// Each path is checked against the scope and the program's grade, so declare it in the tool's
/// [`crate::Signature`]. A denial ends the run if the tool passes it on.
pub struct Context<'a> {
    pub(crate) workspace: &'a mut Workspace,
    pub(crate) state: &'a mut State,
    pub(crate) budget: &'a Budget,
    /// Whether the program is at level 3, where a short or failed search must not pass unnoticed.
    pub(crate) can_write: bool,
}

/// What the tools keep between one program's calls.
#[derive(Default)]
pub struct State {
    pub files: OpenFiles,
    pub(super) near_misses: NearMisses,
    /// The program's current folder, where that is not the root.
    pub(super) cwd: Option<String>,
    /// The one time of the whole run.
    pub(super) now: jiff::Timestamp,
    /// Whether the run's writes have landed already, so that no more can join them.
    is_committed: bool,
}

impl State {
    pub fn new(cwd: Option<&Cwd>, now: jiff::Timestamp) -> Self {
        Self {
            now,
            cwd: cwd.map(|cwd| cwd.as_str().to_owned()),
            ..Self::default()
        }
    }

    /// For a deferred call.
    pub fn committed() -> Self {
        Self {
            is_committed: true,
            ..Self::default()
        }
    }
}

impl Context<'_> {
    /// Fails once the run is cancelled or out of time. A slow tool asks now and then.
    pub fn check(&self) -> Result<(), ToolError> {
        Ok(self.budget.check()?)
    }

    /// When the run is out of time, if ever. A tool that waits should not wait longer.
    pub fn deadline(&self) -> Option<Instant> {
        self.budget.deadline()
    }

    /// Adds a warning to the outcome.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.workspace.warn(warning);
    }

    /// A file's text, as `read_file` gives it.
    pub fn read_text(&mut self, path: &str) -> Result<String, ToolError> {
        let path = self.workspace.readable(path)?;
        Ok(self
            .workspace
            .read_text(&path, TextOptions::default())?
            .into_owned())
    }

    /// A file's bytes.
    pub fn read_bytes(&mut self, path: &str) -> Result<Vec<u8>, ToolError> {
        let path = self.workspace.readable(path)?;
        Ok(self.workspace.read_bytes(&path)?.into_owned())
    }

    /// Creates or replaces a file, as `write_file` does. It keeps its encoding and line endings.
    pub fn write_text(&mut self, path: &str, text: &str) -> Result<(), ToolError> {
        let path = self.writable(path)?;
        self.workspace
            .write_text(&path, text, TextOptions::default())
    }

    /// Creates or replaces a file, with exactly these bytes.
    pub fn write_bytes(&mut self, path: &str, bytes: &[u8]) -> Result<(), ToolError> {
        let path = self.writable(path)?;
        self.workspace.write_bytes(&path, bytes)
    }

    /// Whether the program has changed anything at or below this path, which the disk does not show yet.
    pub fn is_pending(&mut self, path: &str) -> bool {
        self.workspace.is_pending(path)
    }

    /// Where a path argument is on the disk, for a tool that opens it by itself. The program's
    /// pending edits are not there yet. Only the declared arguments have been checked.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.workspace.policy().on_disk(path)
    }

    fn writable(&mut self, path: &str) -> Result<WritePath, ToolError> {
        if self.state.is_committed {
            return Err(ToolError::denied(format!(
                "a deferred tool runs after the commit, so it cannot add {path} to it"
            )));
        }
        self.workspace.writable(path)
    }
}
