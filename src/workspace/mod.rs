//! [`Workspace`]: the user's files as one run sees them. No other folder touches those files.
//!
//! A [`Policy`] says what may be reached, and `access` checks each path against it. Writes gather in
//! the `overlay`, above the `disk`, and become a [`Plan`]. Only `commit` changes the disk, and
//! `history` reads what it has kept.

mod access;
mod adopt;
mod batches;
mod commit;
mod content;
mod decoding;
mod disk;
mod entries;
mod history;
mod like_shell;
mod looks;
mod modes;
mod names;
mod node;
mod opening;
mod overlay;
mod pending;
mod plan;
mod policy;
#[cfg(test)]
mod tests;
mod unread;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use indexmap::IndexSet;

pub use access::{ReadPath, WritePath};
pub use commit::{About, CommitError, Landed, Phase, Recovery, Watch, project_of, recover};
pub use decoding::TextOptions;
pub use entries::{Info, Transfer};
pub use history::{Logged, UndoRequest, Which, log, redo, show, undo};
pub use like_shell::Writing;
pub use names::listed;
pub use node::Kind;
pub use opening::Opened;
pub use pending::Pending;
pub use plan::binary::blob_id;
pub use plan::{Change, ChangeKind, Plan, Rewrite};
pub use policy::Policy;
pub use walk::{Found, GitFolders, Kinds, Queue, Walk};

use crate::base::{Budget, ToolError, glob, one_line, paths};
use disk::Disk;
use overlay::Overlay;

type Result<T, E = ToolError> = std::result::Result<T, E>;

/// The files under a root, with one run's pending writes on top.
pub struct Workspace {
    policy: Arc<Policy>,
    budget: Arc<Budget>,
    overlay: Overlay,
    indexes: walk::Indexes,
    notes: Notes,
}

/// What a run has to report.
#[derive(Default)]
struct Notes {
    warnings: IndexSet<String>,
    /// Files that a write left as they were.
    unchanged: BTreeSet<String>,
    /// Files for which that is no sign of a miss, since a shell command wrote them.
    meant_unchanged: BTreeSet<String>,
    /// Files whose encoding was guessed, with the guess.
    guessed: BTreeSet<(&'static str, String)>,
    /// Protected files that were written, and so must end as they were, with the denial if they do not.
    must_stay: BTreeMap<String, ToolError>,
    looks: looks::Looks,
    /// The old line endings that `looks` had for a file, before a batch wrote it.
    endings: batches::Trail<Option<Arc<str>>>,
    globs_read: Touched,
    globs_written: Touched,
}

/// Globs for what a run has touched. Past some 80,000 of them, it is `**`.
#[derive(Default)]
struct Touched {
    globs: BTreeSet<String>,
    weight: usize,
}

impl Touched {
    const HEAVIEST: usize = 8 << 20;

    fn insert(&mut self, glob: String) {
        let weight = 64 + glob.len();
        if self.weight <= Self::HEAVIEST && self.globs.insert(glob) {
            self.weight += weight;
            if self.weight > Self::HEAVIEST {
                self.globs = BTreeSet::from(["**".to_owned()]);
            }
        }
    }

    fn extend(&mut self, globs: impl Iterator<Item = String>) {
        globs.for_each(|glob| self.insert(glob));
    }
}

impl Workspace {
    /// Opens the root and the read roots. Call [`recover`] first.
    pub fn open(policy: &Policy, budget: Arc<Budget>) -> io::Result<Self> {
        let remembers_reads = !policy.writes.is_empty();
        let overlay = Overlay::new(Disk::open(policy)?, budget.clone(), remembers_reads);
        let policy = Arc::new(policy.with_real_names());
        Ok(Self {
            overlay: overlay.comparing(policy.name_match),
            policy,
            budget,
            indexes: walk::Indexes::default(),
            notes: Notes::default(),
        })
    }

    /// What this run may reach.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The run's meter.
    pub fn budget(&self) -> &Arc<Budget> {
        &self.budget
    }

    /// Runs `look` on the files as they are on the disk.
    pub fn without_pending<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let bare = Overlay::new(self.overlay.disk.afresh(), self.budget.clone(), false);
        let pending = std::mem::replace(&mut self.overlay, bare);
        let result = look(self);
        self.overlay = pending;
        result
    }

    /// Whether the run has written at or below `path`, if it may read there.
    pub fn is_pending(&mut self, path: &str) -> bool {
        self.readable(path).is_ok_and(|path| {
            let (real, slots) = (&path.0.real, self.overlay.slots());
            let below = if real == "." {
                String::new()
            } else {
                format!("{real}/")
            };
            let next = slots.range(below.clone()..).next();
            slots.contains_key(real) || next.is_some_and(|(path, _)| path.starts_with(&below))
        })
    }

    /// Drops what was read at or below these paths, which a tool has changed on the disk.
    pub fn forget(&mut self, paths: &[WritePath]) {
        self.overlay.forget(paths.iter().map(|path| &*path.0.real));
    }

    /// Adds a warning, on one line. One that was already given is dropped.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.notes
            .warnings
            .insert(one_line(&warning.into()).into_owned());
    }

    /// The warnings so far. [`Workspace::plan`] adds the last of them.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let notes = &mut self.notes;
        let guessed = Vec::from_iter(std::mem::take(&mut notes.guessed));
        for group in guessed.chunk_by(|a, b| a.0 == b.0) {
            notes.warnings.insert(format!(
                "not UTF-8, so read as {}, which is a guess; pass encoding= to be sure: {}",
                group[0].0,
                names::listed(group.iter().map(|(_, path)| path)),
            ));
        }
        let unchanged = &std::mem::take(&mut notes.unchanged) - &notes.meant_unchanged;
        if !unchanged.is_empty() {
            notes.warnings.insert(format!(
                "a write changed nothing in {}; did a replacement miss?{}",
                names::listed(&unchanged),
                notes.looks.advice(&unchanged),
            ));
        }
        notes.warnings.drain(..).collect()
    }

    /// Globs for what the run has read, listed or walked.
    pub fn globs_read(&self) -> Vec<String> {
        self.notes.globs_read.globs.iter().cloned().collect()
    }

    /// Counts all below a path as read, for a tool that reads it through git.
    pub fn note_read_below(&mut self, path: &str) {
        let below = paths::join(&glob::escape(path), "**");
        self.notes.globs_read.insert(below);
    }

    /// Globs for what the run has written, each of one path.
    pub fn globs_written(&self) -> Vec<String> {
        self.notes.globs_written.globs.iter().cloned().collect()
    }
}

impl Notes {
    fn note_guess(&mut self, view: &crate::base::text::View, path: &str) {
        let guess = view.format().guess();
        self.guessed
            .extend(guess.map(|codec| (codec.name(), path.to_owned())));
    }

    fn read(&mut self, path: &str) {
        self.globs_read.insert(glob::escape(path));
    }

    fn wrote(&mut self, path: &str) {
        self.globs_written.insert(glob::escape(path));
    }
}
