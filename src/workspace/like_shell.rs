//! Writes and copies with the results that the shell and `cp` have, where those differ from Python's.
//!
//! A new file has the mode that the umask gives, even in the place of one that the run has deleted.
//! What cannot have the same result, such as a write to one name of a hard link, is an `OSError`.

use super::access::{Last, Place};
use super::entries::counterpart;
use super::modes::mode_of;
use super::node::{File, Kind, Node};
use super::{Result, Transfer, Workspace, WritePath, names};
use crate::base::ToolError;
use crate::sys::{self, OsError};

/// How a command writes a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    /// `>`
    Over,
    /// `>>`
    After,
    /// `sed -i`, which puts a new file in the place of a link or a read-only file too.
    Instead,
}

/// What is at a path, as `stat` tells it.
pub struct Details {
    pub kind: Kind,
    pub mode: u32,
    /// How many names a file has.
    pub links: u64,
    /// Its path from the root, with links followed.
    pub real: String,
}

fn unlike(place: &Place, why: &str) -> ToolError {
    ToolError::raise("OSError", format!("{} {why}", place.given))
}

impl Workspace {
    /// Fails as `stat` does if nothing is there.
    pub fn details(&mut self, path: &str, follow: bool) -> Result<Details> {
        self.stat(path, follow)?;
        let last = if follow || path.ends_with('/') {
            Last::Follow
        } else {
            Last::Keep
        };
        let place = self.place_to_see(path, last)?;
        match self.details_at(&place)? {
            Some(found) if found.kind != Kind::Dir && place.wants_folder() => {
                Err(place.error(OsError::NotAFolder))
            }
            Some(found) => Ok(found),
            None => Err(self.missing(&place)),
        }
    }

    fn details_at(&mut self, place: &Place) -> Result<Option<Details>> {
        let found = match self.overlay.written(&place.real) {
            Some(node) => {
                let origin = node.file().and_then(|file| file.origin.as_deref());
                let (mode, links) = (mode_of(node), origin.map(|origin| origin.stat.links));
                node.kind()
                    .map(|kind| (kind, mode.unwrap_or(0o777), links.unwrap_or(1)))
            }
            None => (self.overlay.disk.stat(&place.real))
                .map_err(|error| place.error(error))?
                .map(|stat| (stat.kind, stat.mode, stat.links)),
        };
        Ok(found.map(|(kind, mode, links)| Details {
            kind,
            mode,
            links: if kind == Kind::Dir { 1 } else { links },
            real: place.real.clone(),
        }))
    }

    /// What a write would land on, if anything.
    fn sole_name(&mut self, place: &Place) -> Result<Option<Details>> {
        self.notes.meant_unchanged.insert(place.real.clone());
        match self.details_at(place)? {
            Some(found) if found.links > 1 => {
                Err(unlike(place, "has a hard link, which a write would split"))
            }
            found => Ok(found),
        }
    }

    /// Why the pending writes would not land as the shell's would, if so.
    pub fn unlike_the_shell(&self) -> Option<String> {
        let bits = |node| mode_of(node).map(|mode| mode & 0o777);
        self.overlay.slots().iter().find_map(|(path, slot)| {
            let why = match (&slot.before, &slot.now) {
                (Node::Dir(_), Node::Dir(_)) if bits(&slot.before) != bits(&slot.now) => {
                    "would keep the mode of the folder that it replaces"
                }
                (Node::Dir(_), Node::Dir(_)) => return None,
                (_, Node::Dir(Some(new))) if new.mode & 0o700 != 0o700 => {
                    "would not stay read-only"
                }
                (before, now @ Node::File(file)) => {
                    let is_linked = file.origin.as_ref()?.stat.links > 1;
                    (is_linked && !now.same_as(before)).then_some("would lose a hard link")?
                }
                _ => return None,
            };
            Some(format!("{path} {why}"))
        })
    }

    /// Whether the run has changed a file with this name, in any folder.
    pub fn has_written_one_named(&self, name: &str) -> bool {
        let mut slots = self.overlay.slots().iter();
        slots.any(|(path, slot)| names::split(path).1 == name && !slot.now.same_as(&slot.before))
    }

    /// Whether a file has a backup like `a.~1~`, after which GNU's tools number the next one too.
    pub fn has_numbered_backup(&self, path: &str) -> bool {
        let path = self.policy.root.normalize(path);
        let (folder, name) = names::split(&path);
        let (start, entries) = (format!("{name}.~"), self.overlay.list(folder));
        (entries.iter().flatten()).any(|(other, _)| other.starts_with(&start))
    }

    /// Writes exactly these bytes. It makes no folder.
    pub fn write_like_shell(&mut self, path: &str, bytes: Vec<u8>, how: Writing) -> Result<()> {
        let last = if how == Writing::Instead {
            Last::Keep
        } else {
            Last::Follow
        };
        let place = self.place_to_write(path, last)?;
        self.expect_parent(&WritePath(place.clone()))?;
        if place.wants_folder() {
            return Err(place.error(OsError::IsAFolder));
        }
        self.budget.fits(bytes.len() as u64)?;
        let new = |mode, bytes: Vec<u8>| File {
            mode: Some(mode),
            ..File::new(bytes.into())
        };
        let file = match (self.sole_name(&place)?.map(|found| found.kind), how) {
            (None, _) => new(0o666 & !sys::umask(), bytes),
            (Some(Kind::Link), Writing::Instead) => new(self.mode(path)?, bytes),
            (_, Writing::Instead) => match self.overlay.node(&place.real, path)?.file() {
                Some(old) => File {
                    body: bytes.into(),
                    ..old.clone()
                },
                None => return Err(place.error(OsError::IsAFolder)),
            },
            (_, Writing::Over) => return self.write_bytes(&WritePath(place), &bytes),
            (_, Writing::After) => return self.append_bytes(&WritePath(place), &bytes),
        };
        self.create(&place, Node::File(file))
    }

    /// Makes an empty file, or gives a file a new time.
    pub fn touch_like_shell(&mut self, path: &str) -> Result<()> {
        let place = self.place_to_write(path, Last::Follow)?;
        if self.sole_name(&place)?.is_none() && !place.wants_folder() {
            self.write_like_shell(path, Vec::new(), Writing::Over)?;
        }
        self.touch(path)
    }

    /// Copies onto `target`, which is the new path in full. A new entry's mode is its source's less the
    /// umask, and an old one keeps its own. With `preserve`, each gets its source's.
    pub fn copy_like_shell(
        &mut self,
        source: &str,
        target: &str,
        recursive: bool,
        preserve: bool,
    ) -> Result<()> {
        let (top, new_top) = (
            self.place_to_read(source, Last::Follow)?,
            self.place_to_write(target, Last::Follow)?,
        );
        self.expect_parent(&WritePath(new_top.clone()))?;
        let tree = match recursive {
            true => self.tree(&top, |this, place| this.admit_read(place))?,
            false => vec![top.clone()],
        };
        let mut modes = Vec::new();
        for from in &tree {
            let to = self.as_spelt(counterpart(from, &top, &new_top))?;
            self.admit_write(&to)?;
            let found = self.details_at(from)?.ok_or_else(|| self.missing(from))?;
            let old = self.sole_name(&to)?;
            if old
                .as_ref()
                .is_some_and(|old| old.kind != found.kind || old.kind == Kind::Link)
            {
                return Err(unlike(
                    &to,
                    "is a link, or of another kind than what is copied onto it",
                ));
            }
            match (found.kind, old) {
                (Kind::Link, _) => {}
                _ if found.mode > 0o777 => {
                    return Err(unlike(from, "has more than permission bits"));
                }
                _ if preserve && found.links > 1 && tree.len() > 1 => {
                    return Err(unlike(from, "has a hard link, which `cp -a` would keep"));
                }
                _ if preserve => modes.push((to.named, found.mode)),
                (_, None) => modes.push((to.named, found.mode & !sys::umask())),
                (_, Some(_)) => {}
            }
        }
        let how = Transfer {
            overwrite: true,
            recursive,
        };
        self.batch(|this| {
            this.copy_path(source, target, how)?;
            modes
                .iter()
                .try_for_each(|(path, mode)| this.set_mode(path, *mode))
        })
    }
}
