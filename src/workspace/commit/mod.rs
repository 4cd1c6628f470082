//! The commit protocol, with recovery.
//!
//! A commit is a list of steps, each for one path. A step that changes a file has a *slot*, a name in
//! the commit's own folder, and does nothing but swap the slot with the path, in one rename.
//!
//! Invariant: of a step's old and new file, one is at the path and the other is in the slot. It holds
//! from the moment that the journal is synced, since the slots were filled before that and a rename is
//! atomic. So no content is ever lost, a slot shows whether its step was taken, and a rollback is the
//! same swaps again. Recovery keeps no record of its own, and can be cut short any number of times.
//!
//! 1. Lock the project (`project`), and recover if the last holder died (`recovery`).
//! 2. Check that all that the plan relies on is as it was.
//! 3. Fill the slots, write the journal, and sync both (`stage`).
//! 4. Take the steps (`swap`). If one fails, take them back.
//! 5. Rename the folder into the history (`store`). **This is the commit point.**
//!
//! The slots now hold the old files. An undo and a redo, which `history` works out from them, land by
//! the same protocol.

mod copies;
mod fault;
pub(super) mod journal;
mod parallel;
mod project;
mod recovery;
mod stage;
mod store;
mod swap;
#[cfg(test)]
mod tests;
mod watch;

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use journal::About;
pub(super) use journal::Header;
pub(super) use project::Home;
pub use project::project_of;
pub(super) use recovery::{Ending, lock_and_recover};
pub use recovery::{Recovery, recover};
pub(super) use store::{Filed, STATE, Store};
pub use watch::{Phase, Watch};

use super::disk::Disk;
use super::node::{Seen, State};
use super::{Change, Plan, names};
use crate::base::{Denial, one_line};
use crate::sys::{Dir, Stat};
use journal::{Act, Purpose};
use swap::Swapper;

/// Why a commit, an undo or a recovery was not made. Unless it is `Torn`, nothing of it remains.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommitError {
    /// It names a path that is outside the root or the scope, or is protected.
    #[error("{0}")]
    Denied(String),
    /// The files changed meanwhile, or the system refused a step.
    #[error("{0}")]
    Conflict(String),
    /// The plan is damaged, or from a newer version.
    #[error("{0}")]
    Invalid(String),
    /// The disk has no room for it.
    #[error("{0}")]
    Full(String),
    /// It failed, and could not be wholly taken back.
    #[error("{why}")]
    Torn {
        why: String,
        /// The changes that may have stayed.
        left: Vec<Change>,
    },
    /// It failed after a recovery, which stands.
    #[error("{1}")]
    After(Recovery, Box<Self>),
    /// The history has nothing of the kind that was asked for.
    #[error("{0}")]
    Nothing(String),
    /// The host or the user asked to stop.
    #[error("the commit was cancelled")]
    Cancelled,
}

impl CommitError {
    pub(super) fn after(self, recovery: &Option<Recovery>) -> Self {
        match recovery {
            Some(recovery) => Self::After(recovery.clone(), Box::new(self)),
            None => self,
        }
    }
}

impl From<io::Error> for CommitError {
    fn from(error: io::Error) -> Self {
        Self::Conflict(error.to_string())
    }
}

impl From<Denial> for CommitError {
    fn from(denial: Denial) -> Self {
        Self::Denied(denial.to_string())
    }
}

pub(super) type Result<T, E = CommitError> = std::result::Result<T, E>;

/// What a commit, an undo or a redo did.
#[derive(Debug, Default)]
pub struct Landed {
    pub changes: Vec<Change>,
    /// The commit that it made, or those that it took back or brought back, newest first.
    pub commits: Vec<u64>,
    pub warnings: Vec<String>,
    pub recovery: Option<Recovery>,
    /// Of an undo or a redo that was only previewed.
    pub diff: String,
}

/// A plan on its way into a [`Store`].
pub(super) struct Job<'a> {
    pub plan: &'a Plan,
    /// The folder that the plan's paths start from, as the store's home names it.
    pub prefix: &'a str,
    /// Where files come from, if their origins do not tell.
    pub moves: &'a BTreeMap<String, String>,
    pub purpose: Purpose,
    /// Old files are taken out of the history, and nothing is copied.
    pub is_short_of_room: bool,
}

/// What the check found at each path that a plan changes.
type Present = Vec<(State, Option<Stat>)>;

/// Names the path that an error is about.
pub(super) fn at(path: &str) -> impl Fn(io::Error) -> CommitError {
    move |error| {
        let why = format!("cannot change {}: {error}", one_line(path));
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => CommitError::Full(why),
            _ => CommitError::Conflict(why),
        }
    }
}

pub(super) fn changed_meanwhile<S: AsRef<str>>(paths: impl IntoIterator<Item = S>) -> CommitError {
    let paths = names::listed(paths);
    CommitError::Conflict(format!(
        "{paths} changed after the program ran; run it again on the files as they are now"
    ))
}

impl Plan {
    /// Commits the changes.
    pub fn commit(&self, about: &About, watch: &Watch) -> Result<Landed> {
        if self.is_empty() {
            return Ok(Landed::default());
        }
        let (homes, recovery) = lock_and_recover(&self.policy, watch)?;
        let commit = || {
            let present = check(self, watch)?;
            let (store, folder) = begin(&homes)?;
            let job = Job {
                plan: self,
                prefix: &store.home.root,
                moves: &BTreeMap::new(),
                purpose: Purpose::Commit(about.clone()),
                is_short_of_room: false,
            };
            transact(&job, present, &store, &folder, floor(&homes, &store), watch)
        };
        let (ending, warnings) = commit().map_err(|error| error.after(&recovery))?;
        Ok(Landed {
            changes: self.changes(),
            commits: match ending {
                Ending::Commit(id) => vec![id],
                _ => Vec::new(),
            },
            warnings,
            recovery,
            diff: String::new(),
        })
    }
}

/// Makes a commit's folder in the first home that takes it. Only trying tells, since a sandbox around
/// this process may refuse what the modes allow.
fn begin(homes: &[Home]) -> Result<(Store<'_>, Dir)> {
    let mut begun = Err(CommitError::Cancelled);
    for home in homes {
        begun = Store::create(home).and_then(|store| Ok((store.begin(Act::Commit)?, store)));
        if !matches!(begun, Err(CommitError::Conflict(_))) {
            break;
        }
    }
    begun.map(|(folder, store)| (store, folder))
}

/// The highest number in the root's other store, which a new commit should not repeat.
fn floor(homes: &[Home], store: &Store<'_>) -> u64 {
    let others = homes.iter().filter(|home| home.root != store.home.root);
    let newest = |home| Some(Store::open(home).ok()??.history().ok()?.first()?.number);
    others.filter_map(newest).max().unwrap_or(0)
}

/// Steps 3 to 5, in the folder that [`Store::begin`] made. Returns warnings too.
pub(super) fn transact(
    job: &Job<'_>,
    present: Present,
    store: &Store<'_>,
    folder: &Dir,
    floor: u64,
    watch: &Watch,
) -> Result<(Ending, Vec<String>)> {
    let act = job.purpose.act();
    // The next command clears what this cannot.
    let staged = stage::stage(job, present, store, folder, watch)
        .inspect_err(|_| _ = store.remove(act.name()))?;
    let journal = &staged.journal;
    let swap = || {
        Swapper::new(store.home, folder, journal)
            .take_all(&staged.displaced, watch)
            .and_then(|()| recovery::finish(store, folder, journal, floor).map_err(store.failed()))
            .map_err(|error| recovery::abort(error, store, act, folder, journal, watch))
    };
    // Whoever caught a panic further up would take the tree for untouched.
    let ending = catch_unwind(AssertUnwindSafe(swap)).unwrap_or_else(|_| {
        let why = "scantpy failed (please report it) while it was replacing files";
        Err(recovery::left_torn(why, store, journal))
    })?;
    // Otherwise an edit in place would change the history too.
    let mut disk = store.home.disk.afresh();
    for path in &staged.taken_out {
        let _ = disk
            .parent(path)
            .and_then(|(folder, name)| folder.remove_file(name));
    }
    Ok((ending, staged.warnings))
}

/// Checks every path that the plan read or changes.
pub(super) fn check(plan: &Plan, watch: &Watch) -> Result<Present> {
    let phase = watch.begin("checking", Some(plan.edits.len() + plan.reads.len()));
    let edits = parallel::map(&plan.edits, &plan.disk, |disk, _, edit| {
        phase.step()?;
        let seen = Seen::from(&edit.before);
        let (holds, stat) =
            still_holds(disk, &edit.path, &seen, State::matches).map_err(at(&edit.path))?;
        Ok((holds, seen.state, stat))
    })?;
    let reads = parallel::map(&plan.reads, &plan.disk, |disk, _, (path, seen)| {
        phase.step()?;
        // A file that is about to be changed has just been checked.
        if let Ok(index) = plan.edits.binary_search_by(|edit| edit.path.cmp(path)) {
            return Ok(edits[index].1.same_content(&seen.state));
        }
        Ok(still_holds(disk, path, seen, State::same_content)
            .map_err(at(path))?
            .0)
    })?;
    let edited = plan
        .edits
        .iter()
        .zip(&edits)
        .map(|(edit, found)| (&edit.path, found.0));
    let read = plan.reads.iter().map(|(path, _)| path).zip(reads);
    let changed: std::collections::BTreeSet<_> = edited
        .chain(read)
        .filter(|entry| !entry.1)
        .map(|entry| entry.0)
        .collect();
    if !changed.is_empty() {
        return Err(changed_meanwhile(changed));
    }
    Ok(edits
        .into_iter()
        .map(|(_, state, stat)| (state, stat))
        .collect())
}

/// Whether `path` is still as it was seen, and what `stat` says of it.
fn still_holds(
    disk: &mut Disk,
    path: &str,
    seen: &Seen,
    agree: fn(&State, &State) -> bool,
) -> io::Result<(bool, Option<Stat>)> {
    let stat = disk.stat(path)?;
    let holds = match (&stat, &seen.stat) {
        (None, _) => seen.state == State::Absent,
        (Some(now), Some(then)) if now.is_untouched(then) => true,
        // Where letter case is ignored, the entry may be one that the same commit takes away.
        (Some(_), _) if seen.state == State::Absent => !disk.is_listed(path)?,
        (Some(_), _) => agree(&disk.state(path)?, &seen.state),
    };
    Ok((holds, stat))
}
