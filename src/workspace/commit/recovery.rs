//! Ends what is under way: [`finish`] after its last step, [`abort`] after a failure, and [`recover`]
//! after the death of its process.

use std::collections::HashMap;
use std::io;

use super::journal::{self, Act, Direction, Journal, Purpose, Unreadable};
use super::project::{Home, project_of};
use super::store::Store;
use super::swap::Swapper;
use super::{CommitError, Result, Watch};
use crate::sys::{Dir, Rename};
use crate::workspace::{Change, Policy, names};

/// What was done about a commit, an undo or a redo that was cut short.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recovery {
    /// What to tell the user.
    pub said: String,
    /// What the recovery itself changed.
    pub changes: Vec<Change>,
    /// False if all that it found lies outside the root, and had to be left as it is.
    pub has_acted: bool,
}

/// Where [`finish`] put the folder.
pub enum Ending {
    Commit(u64),
    /// The path at which a forced redo's slots stay.
    Kept(String),
    Other,
}

/// How far a rollback got.
struct RolledBack {
    changes: Vec<Change>,
    /// The paths that others had changed since, and where their old files are.
    spared: Option<(Vec<Change>, String)>,
}

/// The locked homes of a root, with nothing under way in them.
pub fn lock_and_recover(policy: &Policy, watch: &Watch) -> Result<(Vec<Home>, Option<Recovery>)> {
    let (mut homes, mut all) = (Vec::new(), Vec::new());
    for home in Home::lock_all(Home::all(policy)?, watch)? {
        if let Some(store) = Store::open(&home)? {
            match recover_store(&store, policy, watch, &mut all) {
                // The root's own state serves, until someone who can comes to the project.
                Err(error) if !home.is_root() && !may_be_torn(&store) => {
                    all.push(Recovery {
                        said: error.to_string(),
                        ..Recovery::default()
                    });
                    continue;
                }
                result => result?,
            }
        }
        homes.push(home);
    }
    let recovery = all.into_iter().reduce(|mut all, next| {
        all.said = format!("{}; {}", all.said, next.said);
        all.changes.extend(next.changes);
        all.has_acted |= next.has_acted;
        all
    });
    Ok((homes, recovery))
}

/// Ends whatever was cut short in the root's project, if anything was.
pub fn recover(policy: &Policy, watch: &Watch) -> Result<Option<Recovery>> {
    let root = policy.folder();
    let project = Some(project_of(&root)).filter(|project| *project != root);
    let is_idle = Store::is_idle(&root) && project.is_none_or(Store::is_idle);
    if is_idle || !Home::all(policy)?.iter().any(Store::is_busy) {
        return Ok(None);
    }
    // The lock tells a commit that is under way from one whose process is dead.
    Ok(lock_and_recover(&policy.with_real_names(), watch)?.1)
}

/// Whether what is under way may have touched the root.
fn may_be_torn(store: &Store<'_>) -> bool {
    let Ok(Some((_, folder))) = store.under_way() else {
        return true;
    };
    match Journal::read(&folder) {
        Ok(journal) => (journal.steps.iter()).any(|step| store.home.inside(&step.path).is_some()),
        Err(why) => !matches!(why, Unreadable::Missing),
    }
}

fn recover_store(
    store: &Store<'_>,
    policy: &Policy,
    watch: &Watch,
    all: &mut Vec<Recovery>,
) -> Result<()> {
    while let Some((act, folder)) = store.under_way().map_err(store.failed())? {
        let (what, mut changes) = (act.name(), Vec::new());
        let read = Journal::read(&folder);
        if let Ok(journal) = &read {
            check_paths(store, act, journal, policy)?;
        }
        let how = match read {
            // No step is taken before there is a journal, or after it is removed.
            Err(Unreadable::Missing) => {
                store.remove(what).map_err(store.failed())?;
                if act != Act::Commit {
                    continue;
                }
                "was rolled back".to_owned()
            }
            Err(Unreadable::Damaged(why)) => format!(
                "cannot be taken back, since its journal is damaged ({why}); some files may be old \
                 and some new, so check the tree; the files that it had saved are in {}",
                store.set_aside(act).map_err(store.failed())?
            ),
            Err(Unreadable::Refused(why)) => {
                let path = store.spell(what);
                return Err(CommitError::Conflict(format!(
                    "cannot roll back the {what} in {path}: {why}"
                )));
            }
            Ok(journal) if is_complete(store, act, &folder, &journal)? => {
                let ending = finish(store, &folder, &journal, 0).map_err(store.failed())?;
                "had reached every file, so it counts".to_owned()
                    + &match ending {
                        Ending::Commit(id) => format!(", as commit {id}"),
                        Ending::Kept(path) => format!("; what it replaced is in {path}"),
                        Ending::Other => String::new(),
                    }
            }
            Ok(journal) => {
                let rolled = roll_back(store, act, &folder, &journal, watch)?;
                changes = rolled.changes;
                match rolled.spared {
                    None => "was rolled back".to_owned(),
                    Some((spared, kept)) => only_partly(&spared, &kept),
                }
            }
        };
        let said = format!("an interrupted {what} {how}");
        all.push(Recovery {
            said,
            changes,
            has_acted: true,
        });
    }
    Ok(())
}

fn only_partly(spared: &[Change], kept: &str) -> String {
    format!(
        "was only partly rolled back: {} changed since, and stayed so; the files that it had saved are in {kept}",
        names::listed(spared.iter().map(|change| &change.path))
    )
}

/// Whether nothing is left to do but to file it.
fn is_complete(store: &Store<'_>, act: Act, folder: &Dir, journal: &Journal) -> Result<bool> {
    if journal.purpose.act() != act {
        return Ok(false);
    }
    if let Purpose::Redo { undo, .. } = &journal.purpose
        && find_undo(store, undo).map_err(store.failed())?.is_none()
    {
        return Ok(true);
    }
    let is_complete = Swapper::new(store.home, folder, journal).is_complete();
    is_complete.map_err(store.failed())
}

/// A rollback has to finish a wider run's work, so it knows no scope. But it writes nothing protected.
fn check_paths(store: &Store<'_>, act: Act, journal: &Journal, policy: &Policy) -> Result<()> {
    let home = store.home;
    let root = Policy::name_root(&home.folder, &home.folder);
    let around = Policy {
        unprotect: policy.unprotect.clone(),
        protect: policy
            .protect
            .iter()
            .map(|path| policy.absolute(path))
            .collect(),
        ..Policy::new(root)
    };
    for step in &journal.steps {
        let checked = match home.inside(&step.path) {
            Some(path) => policy.check_stored(path),
            None => around.check_stored(&step.path),
        };
        checked.map_err(|why| {
            let (what, path) = (act.name(), store.spell(act.name()));
            CommitError::Denied(format!(
                "cannot roll back the {what} in {path}: {why}; that takes the kit and the root that made it, or else someone must delete {path}"
            ))
        })?;
    }
    Ok(())
}

fn roll_back(
    store: &Store<'_>,
    act: Act,
    folder: &Dir,
    journal: &Journal,
    watch: &Watch,
) -> Result<RolledBack> {
    let is_old_undo = act == Act::Undo && journal.purpose.act() == Act::Commit;
    let taken = match is_old_undo {
        true => Direction::Backward,
        false => Direction::Forward,
    };
    let back = Swapper::new(store.home, folder, journal).take_back(taken, watch)?;
    let spared = store.home.changes(back.spared.iter().copied(), taken);
    let kept = match back.spared.is_empty() {
        false => store.set_aside(act).map(Some),
        true if is_old_undo => store.file_commit(act, journal.saved_bytes, 0).map(|_| None),
        true => store.remove(act.name()).map(|()| None),
    };
    Ok(RolledBack {
        changes: (store.home).changes(back.restored.iter().copied(), taken.opposite()),
        spared: kept.map_err(store.failed())?.map(|kept| (spared, kept)),
    })
}

/// Takes back what failed with `error`. If a part of it has to stay, the error that it returns says so.
pub fn abort(
    error: CommitError,
    store: &Store<'_>,
    act: Act,
    folder: &Dir,
    journal: &Journal,
    watch: &Watch,
) -> CommitError {
    let what = act.name();
    match roll_back(store, act, folder, journal, watch) {
        Ok(RolledBack { spared: None, .. }) => error,
        Ok(RolledBack {
            spared: Some((spared, kept)),
            ..
        }) => CommitError::Torn {
            why: format!("{error}; the {what} {}", only_partly(&spared, &kept)),
            left: spared,
        },
        Err(second) => {
            let why = format!("{error}; the rollback failed too ({second})");
            left_torn(&why, store, journal)
        }
    }
}

/// The error for steps that were begun, and are left to a recovery.
pub fn left_torn(why: &str, store: &Store<'_>, journal: &Journal) -> CommitError {
    CommitError::Torn {
        why: format!(
            "{why}, so the next scantpy command here will take the {} back, or count it if it is whole",
            journal.purpose.act().name()
        ),
        left: store.home.changes(journal.steps.iter(), Direction::Forward),
    }
}

/// The commit point. After an error, it has not been passed. A commit gets a number above `floor`.
pub fn finish(
    store: &Store<'_>,
    folder: &Dir,
    journal: &Journal,
    floor: u64,
) -> io::Result<Ending> {
    let journal_bytes = folder.stat(journal::NAME)?.map_or(0, |stat| stat.size);
    let bytes = journal.saved_bytes.saturating_add(journal_bytes);
    let (undo, is_forced) = match &journal.purpose {
        Purpose::Commit(_) => {
            return store
                .file_commit(Act::Commit, bytes, floor)
                .map(Ending::Commit);
        }
        Purpose::Undo { .. } => return store.file_undo(bytes).map(|()| Ending::Other),
        Purpose::Redo { undo, is_forced } => (undo, *is_forced),
    };
    let found = find_undo(store, undo)?;
    if let Some((undo_folder, commits)) = &found {
        journal::forget(undo_folder)?;
        let _ = give_back(store, folder, journal, commits);
        let _ = store.remove(undo);
    }
    let tidied = match is_forced {
        true => store.set_aside(Act::Redo).map(Ending::Kept),
        false => store.remove(Act::Redo.name()).map(|()| Ending::Other),
    };
    match found {
        // The next command tidies what this cannot.
        Some(_) => Ok(tidied.unwrap_or(Ending::Other)),
        None => tidied,
    }
}

/// The folder of an undo that is in the history, and the commits that it took back.
fn find_undo(store: &Store<'_>, name: &str) -> io::Result<Option<(Dir, Vec<u64>)>> {
    if !store.history()?.iter().any(|filed| filed.name == name) {
        return Ok(None);
    }
    let folder = store.enter(name)?;
    Ok(
        match Journal::read(&folder).map(|journal| journal.purpose) {
            Ok(Purpose::Undo { commits, .. }) => Some((folder, commits)),
            _ => None,
        },
    )
}

/// An undo may have taken an old file itself out of its commit's folder. The redo has it in a slot again.
fn give_back(store: &Store<'_>, slots: &Dir, redo: &Journal, commits: &[u64]) -> io::Result<()> {
    let mut replaced = HashMap::new();
    replaced.extend(
        (redo.steps.iter().filter(|step| step.before.is_leaf())).map(|step| (&step.path, step)),
    );
    let history = store.history()?;
    for filed in history
        .iter()
        .filter(|filed| filed.is_commit() && commits.contains(&filed.number))
    {
        let folder = store.enter(&filed.name)?;
        for step in Journal::read(&folder)
            .iter()
            .flat_map(|journal| &journal.steps)
        {
            if let Some(ours) = replaced
                .get(&step.path)
                .filter(|ours| ours.before == step.before)
                && folder.stat(step.slot())?.is_none()
            {
                slots.rename(ours.slot(), &folder, step.slot(), Rename::Replace)?;
            }
        }
    }
    Ok(())
}
