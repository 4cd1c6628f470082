//! [`Disk`]: the real files, reached only through the handles of the root and the read roots.
//!
//! Every path here is *real*: `access` has already followed its links. So no call follows one, and a
//! folder that is swapped for a link meanwhile is a dead end, wherever the link leads.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::sync::Arc;

use super::node::{Kind, State};
use super::{Policy, names};
use crate::base::{NameMatch, paths};
use crate::sys::{self, Dir, DirAccess, OsError, Stat};

/// A clone shares the roots' handles, and can go to another thread.
#[derive(Clone, Debug)]
pub struct Disk {
    root: Arc<Dir>,
    read_roots: Arc<[ReadRoot]>,
    /// The folder last opened. Paths tend to come in order, so most calls need no other.
    recent: Option<(String, Arc<Dir>)>,
}

#[derive(Debug)]
struct ReadRoot {
    given: String,
    real: String,
    /// The folder of `handle`: `real`, or its parent if that is a file.
    folder: String,
    handle: Dir,
}

impl Disk {
    /// Opens one folder as the root.
    pub fn at(folder: &std::path::Path) -> io::Result<Self> {
        let root = Dir::open(folder)?;
        Ok(Self {
            root: Arc::new(root),
            read_roots: Arc::new([]),
            recent: None,
        })
    }

    /// Opens the root and the read roots. One of those that does not exist is empty.
    pub fn open(policy: &Policy) -> io::Result<Self> {
        let mut read_roots = Vec::new();
        for given in &policy.read_roots {
            let named = |error: io::Error| {
                io::Error::new(
                    error.kind(),
                    format!("the read root {}: {error}", given.display()),
                )
            };
            let Some(real) =
                unless_missing(policy.absolute(given).canonicalize()).map_err(named)?
            else {
                continue;
            };
            let folder = real.parent().filter(|_| !real.is_dir()).unwrap_or(&real);
            let handle = Dir::open(folder).map_err(named)?;
            read_roots.push(ReadRoot {
                given: policy.spell(given),
                real: policy.spell(&real),
                folder: policy.spell(folder),
                handle,
            });
        }
        Ok(Self {
            read_roots: read_roots.into(),
            ..Self::at(&policy.folder())?
        })
    }

    pub fn root(&self) -> &Dir {
        &self.root
    }

    /// The real name of a read root that was given by way of a link.
    pub fn real_name(&self, path: &str) -> Option<&str> {
        let root = self
            .read_roots
            .iter()
            .find(|root| root.given == path && paths::is_outside(path))?;
        Some(&root.real)
    }

    /// The handle that `path` lies under, and the rest of the path.
    fn anchor<'a>(&self, path: &'a str) -> io::Result<(&Dir, &'a str)> {
        if !paths::is_outside(path) {
            return Ok((&self.root, path));
        }
        let found = (self.read_roots.iter())
            .filter(|root| path == root.folder || paths::strip_folder(path, &root.real).is_some())
            .find_map(|root| Some((&root.handle, paths::strip_folder(path, &root.folder)?)));
        Ok(found.ok_or(OsError::NotFound)?)
    }

    /// Opens a folder so that it can be listed, locked or synced.
    pub fn open_folder(&self, path: &str) -> io::Result<Dir> {
        let (anchor, rest) = self.anchor(path)?;
        anchor.below(names::to_os(rest), DirAccess::Whole)
    }

    /// The folder that holds `path`, and its name there.
    pub fn parent<'a>(
        &mut self,
        path: &'a str,
    ) -> io::Result<(Arc<Dir>, std::borrow::Cow<'a, OsStr>)> {
        let (folder, name) = match self.anchor(path)? {
            (_, ".") => (path, "."),
            _ => names::split(path),
        };
        let handle = match &self.recent {
            _ if folder == "." => self.root.clone(),
            Some((recent, handle)) if recent == folder => handle.clone(),
            _ => {
                let (anchor, rest) = self.anchor(folder)?;
                let handle = Arc::new(anchor.below(names::to_os(rest), DirAccess::Pass)?);
                self.recent = Some((folder.to_owned(), handle.clone()));
                handle
            }
        };
        Ok((handle, names::to_os(name)))
    }

    /// This disk, with no memory of a folder that may since have been removed.
    pub fn afresh(&self) -> Self {
        Self {
            recent: None,
            ..self.clone()
        }
    }

    /// `None` if nothing is at `path`.
    pub fn stat(&mut self, path: &str) -> io::Result<Option<Stat>> {
        match unless_missing(self.parent(path))? {
            Some((folder, name)) => folder.stat(name),
            None => Ok(None),
        }
    }

    pub fn read_link(&mut self, path: &str) -> io::Result<String> {
        let (folder, name) = self.parent(path)?;
        read_link(&folder, &name)
    }

    /// Opens a regular file for reading.
    pub fn open_file(&mut self, path: &str) -> io::Result<(std::fs::File, Stat)> {
        let (folder, name) = self.parent(path)?;
        open_regular(&folder, &name)
    }

    /// Whether the system would let this user write to `path`.
    pub fn may_write(&mut self, path: &str) -> io::Result<()> {
        let (folder, name) = self.parent(path)?;
        folder.may_write(name)
    }

    /// The entries of a folder, in no order.
    pub fn list(&self, path: &str) -> io::Result<Vec<(String, Kind)>> {
        list(&self.open_folder(path)?)
    }

    /// Whether `path` is spelt as its folders list it. It may not be where letter case is ignored.
    pub fn is_listed(&self, path: &str) -> io::Result<bool> {
        for (folder, name) in names::ancestors(path).chain([path]).map(names::split) {
            if !self.list(folder)?.iter().any(|entry| entry.0 == name) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn state(&mut self, path: &str) -> io::Result<State> {
        match unless_missing(self.parent(path))? {
            Some((folder, name)) => state(&folder, &name),
            None => Ok(State::Absent),
        }
    }
}

/// How a folder compares names. It ignores letter case if it answers to one of its names in the other
/// case, which it does not list.
pub fn name_match(folder: &std::path::Path) -> NameMatch {
    let ask = || -> io::Result<Option<bool>> {
        let folder = Dir::open(folder)?.below(".", DirAccess::Whole)?;
        let mut other = None;
        folder.list_while(|name, _| {
            let cases = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
            other = cases.into_iter().find(|other| other != name);
            other.is_none()
        })?;
        let Some(other) = other.map(sys::name_from_bytes) else {
            return Ok(None);
        };
        if folder.stat(&other)?.is_none() {
            return Ok(Some(false));
        }
        let mut is_listed = false;
        (folder.below(".", DirAccess::Whole)?)
            .list(|name, _| is_listed |= name == other.as_encoded_bytes())?;
        Ok(Some(!is_listed))
    };
    match ask().ok().flatten().unwrap_or(sys::IS_MACOS) {
        true => NameMatch::AnyCase,
        false if sys::IS_MACOS => NameMatch::AnyForm,
        false => NameMatch::Exact,
    }
}

/// Turns the errors that mean "no such entry" into `None`. A link where a folder should be is one.
pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error)
            if OsError::is_one_of(
                &error,
                &[OsError::NotFound, OsError::NotAFolder, OsError::LinkLoop],
            ) =>
        {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

pub fn open_regular(folder: &Dir, name: &OsStr) -> io::Result<(std::fs::File, Stat)> {
    let file = folder.open_entry(name)?;
    let stat = Stat::of(&file)?;
    match stat.kind {
        Kind::File => Ok((file, stat)),
        Kind::Dir => Err(OsError::IsAFolder.into()),
        _ => Err(not_regular()),
    }
}

pub fn not_regular() -> io::Error {
    io::Error::other("not a regular file, but a FIFO, a socket or a device")
}

/// Reads a file that `stat` found to hold `size` bytes, and stops at `most`.
pub fn read_all(file: &std::fs::File, size: u64, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // The spare byte lets the read that finds the end do so without growing the buffer.
    bytes.try_reserve_exact(size.min(most) as usize + 1)?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_link(folder: &Dir, name: &OsStr) -> io::Result<String> {
    Ok(names::from_os(folder.read_link(name)?.as_encoded_bytes()).into_owned())
}

/// The state of an entry. A file is hashed as it streams by.
pub fn state(folder: &Dir, name: &OsStr) -> io::Result<State> {
    let Some(stat) = folder.stat(name)? else {
        return Ok(State::Absent);
    };
    Ok(match stat.kind {
        Kind::Dir => State::Dir {
            attributes: Some(stat.into()),
        },
        Kind::Link => State::Link {
            target: read_link(folder, name)?,
        },
        Kind::Other => State::Other,
        Kind::File => {
            let mut hasher = blake3::Hasher::new();
            hasher.update_reader(folder.open_entry(name)?)?;
            State::file(hasher.finalize(), stat.mode)
        }
    })
}

/// The entries of a folder that has just been opened, in no order.
pub fn list(folder: &Dir) -> io::Result<Vec<(String, Kind)>> {
    let mut entries = Vec::new();
    folder.list(|name, kind| entries.push((names::from_os(name).into_owned(), kind)))?;
    Ok(entries)
}
