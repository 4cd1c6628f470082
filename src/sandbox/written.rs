//! [`Written`]: what a command did to the root, read from the overlay's top layer or from the copy.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::scratch::{Scratch, unstaged};
use super::survey::survey;
use crate::base::{Budget, ToolError};
use crate::sys::{Dir, DirAccess, Kind, Stat, layers};

/// What stands at a path that a command has touched. It may be just what stood there before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    Nothing,
    File,
    Folder {
        /// Whether its old entries are gone, though no mark says so.
        is_fresh: bool,
    },
    /// A link, a FIFO, a socket, or something that this user may not look into.
    Other,
}

/// A command's writes. The folders that lead to one are listed too.
pub struct Written {
    top: Dir,
    /// By path from the root.
    pub entries: BTreeMap<PathBuf, Left>,
    _scratch: Scratch,
}

/// The entries of a copy of the root, before the command.
pub struct Baseline(BTreeMap<PathBuf, Option<Stat>>);

impl Baseline {
    pub fn of(copy: &Path, budget: &Budget) -> Result<Self, ToolError> {
        let found = look(copy, budget, |path, _| Stat::at(path).ok())?;
        // File times move in ticks, and a write within the last one might not show.
        let last = clock(copy).map_err(unstaged)?;
        while clock(copy).map_err(unstaged)? == last {
            budget.check()?;
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(Self(found))
    }
}

impl Written {
    /// `upper` is in `scratch`.
    pub fn of_layer(scratch: Scratch, upper: &Path, budget: &Budget) -> Result<Self, ToolError> {
        let found = look(upper, budget, |path, kind| match kind {
            Kind::File => Some(Left::File),
            Kind::Dir => Some(Left::Folder {
                is_fresh: layers::is_opaque(path),
            }),
            _ => layers::is_whiteout(path).then_some(Left::Nothing),
        })?;
        let entries = found
            .into_iter()
            .map(|(path, left)| (path, left.unwrap_or(Left::Other)));
        Ok(Self {
            top: Dir::open(upper).map_err(unstaged)?,
            entries: entries.collect(),
            _scratch: scratch,
        })
    }

    pub fn of_copy(
        copy: Scratch,
        Baseline(before): Baseline,
        budget: &Budget,
    ) -> Result<Self, ToolError> {
        let after = look(copy.path(), budget, |path, _| Stat::at(path).ok())?;
        let folder = Left::Folder { is_fresh: false };
        let mut entries = BTreeMap::new();
        let mut note = |path: &Path, left| {
            for parent in path.ancestors().skip(1).filter(|parent| *parent != "") {
                entries.entry(parent.to_owned()).or_insert(folder);
            }
            entries.insert(path.to_owned(), left);
        };
        for (path, now) in &after {
            match (before.get(path).copied().flatten(), now) {
                (Some(old), Some(now)) if old.is_untouched(now) => {}
                (
                    _,
                    Some(Stat {
                        kind: Kind::File, ..
                    }),
                ) => note(path, Left::File),
                (
                    _,
                    Some(Stat {
                        kind: Kind::Dir, ..
                    }),
                ) => note(path, folder),
                _ => note(path, Left::Other),
            }
        }
        let is_folder = |path: &Path| {
            path == ""
                || matches!(
                    after.get(path),
                    Some(Some(Stat {
                        kind: Kind::Dir,
                        ..
                    }))
                )
        };
        for path in before.keys() {
            if !after.contains_key(path) && path.parent().is_some_and(is_folder) {
                note(path, Left::Nothing);
            }
        }
        Ok(Self {
            top: Dir::open(copy.path()).map_err(unstaged)?,
            entries,
            _scratch: copy,
        })
    }

    /// Opens a [`Left::File`]. It follows no link.
    pub fn open(&self, path: &Path) -> io::Result<(File, Stat)> {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let folder = self.top.below(folder, DirAccess::Pass)?;
        let file = folder.open_entry(path.file_name().unwrap_or_default())?;
        match Stat::of(&file)? {
            stat if stat.kind == Kind::File => Ok((file, stat)),
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }
}

/// What `describe` says of each entry below `top`. A folder that cannot be listed gets `None`.
fn look<T: Send>(
    top: &Path,
    budget: &Budget,
    describe: impl Fn(&Path, Kind) -> Option<T> + Sync,
) -> Result<BTreeMap<PathBuf, Option<T>>, ToolError> {
    let found = Mutex::new(Vec::new());
    let closed = survey(top, budget, |path, kind| {
        let entry = (path.to_owned(), describe(&top.join(path), kind));
        found
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(entry);
        Ok(true)
    })?;
    let mut found = BTreeMap::from_iter(found.into_inner().unwrap_or_else(PoisonError::into_inner));
    found.extend(closed.into_iter().map(|folder| (folder, None)));
    Ok(found)
}

/// The time that a file in this folder would get now.
fn clock(folder: &Path) -> io::Result<(i64, i64)> {
    Ok(Stat::of(tempfile::tempfile_in(folder)?)?.changed)
}
