//! The check of every path that a program names: against the root, the scope and the footprint, both
//! as it is spelt and where its links lead. Nothing else can make a [`ReadPath`] or a [`WritePath`].

use std::io;

use super::node::{Kind, Node};
use super::{Policy, Result, Workspace, names};
use crate::base::{NameMatch, ToolError, paths};
use crate::sys::OsError;

/// How many links one path may pass through, as on Linux.
const MAX_LINKS: usize = 40;
const MAX_NAME: usize = 255;

/// A path that may be read.
#[derive(Clone, Debug)]
pub struct ReadPath(pub(super) Place);

/// A path that may be written.
#[derive(Clone, Debug)]
pub struct WritePath(pub(super) Place);

impl ReadPath {
    /// The path as the program named it, relative to the root.
    pub fn as_str(&self) -> &str {
        &self.0.named
    }

    /// The same with its links followed, and its names as the disk spells them.
    pub fn real(&self) -> &str {
        &self.0.real
    }
}

/// One path in its three spellings.
#[derive(Clone, Debug)]
pub(super) struct Place {
    /// As the program wrote it. Python's errors quote this.
    pub given: String,
    /// Normalised.
    pub named: String,
    /// With its links followed.
    pub real: String,
}

impl Place {
    pub fn error(&self, error: impl Into<io::Error>) -> ToolError {
        ToolError::os(error, &self.given)
    }

    /// Whether the spelling can only mean a folder.
    pub fn wants_folder(&self) -> bool {
        self.given.ends_with('/') || self.given.ends_with("/.")
    }

    /// The entry `name` of this folder.
    pub fn child(&self, name: &str) -> Self {
        let named = paths::join(&self.named, name);
        Self {
            given: named.clone(),
            named,
            real: paths::join(&self.real, name),
        }
    }

    /// A denial of the path that this one leads to.
    fn denied_target(&self, why: impl std::fmt::Display) -> ToolError {
        let (named, real) = (&self.named, &self.real);
        ToolError::Denied(match names::same_folded(named, real) {
            true => format!("{named} is {real} on this disk; {why}"),
            false => format!("{named} leads through a link to {real}; {why}"),
        })
    }
}

/// Whether a link at the end of a path is followed. One on the way always is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Last {
    Follow,
    Keep,
}

impl Workspace {
    /// Checks `path` for reading.
    pub fn readable(&mut self, path: &str) -> Result<ReadPath> {
        self.place_to_read(path, Last::Follow).map(ReadPath)
    }

    /// Checks `path` for writing.
    pub fn writable(&mut self, path: &str) -> Result<WritePath> {
        self.place_to_write(path, Last::Follow).map(WritePath)
    }

    /// As [`Workspace::writable`], but a protected file passes for now, since a sweep often writes
    /// each file back as it was. [`Workspace::ensure_protected`] denies the run if it changes.
    pub fn rewritable(&mut self, path: &str) -> Result<WritePath> {
        let denial = match self.writable(path) {
            Err(denial @ ToolError::Denied(_)) => denial,
            other => return other,
        };
        let named = self.name(path)?;
        // A file that cannot be read must not tell whether a guess at it is right.
        let is_open = |policy: &Policy, path: &str| {
            policy.write.allows(path) && policy.may_read(path) && !paths::is_outside(path)
        };
        if !is_open(&self.policy, &named) || !self.policy.writes.matches(&named) {
            return Err(denial);
        }
        let place = self.resolve(path, named, Last::Follow)?;
        let is_protected = [&place.named, &place.real]
            .iter()
            .any(|path| self.policy.check_unprotected(path).is_err());
        if !is_protected
            || !is_open(&self.policy, &place.real)
            || self.kind(&place)? != Some(Kind::File)
        {
            return Err(denial);
        }
        self.notes.must_stay.insert(place.real.clone(), denial);
        Ok(WritePath(place))
    }

    /// Denies the run if a protected file is not as it was. It must come before a plan is made.
    pub fn ensure_protected(&self) -> Result<()> {
        let has_changed = |path: &String| {
            self.overlay
                .slots()
                .get(path)
                .is_some_and(|slot| !slot.now.same_as(&slot.before))
        };
        match self
            .notes
            .must_stay
            .iter()
            .find(|(path, _)| has_changed(path))
        {
            Some((_, denial)) => Err(denial.clone()),
            None => Ok(()),
        }
    }

    /// Whether the read scope holds `path`, by its name alone.
    pub fn may_read(&self, path: &str) -> bool {
        self.policy.may_read(&self.policy.root.normalize(path))
    }

    pub(super) fn place_to_read(&mut self, path: &str, last: Last) -> Result<Place> {
        let named = self.name(path)?;
        self.policy.check_read(&named)?;
        let place = self.resolve(path, named, last)?;
        self.admit_read(&place)?;
        Ok(place)
    }

    pub(super) fn place_to_write(&mut self, path: &str, last: Last) -> Result<Place> {
        let named = self.name(path)?;
        self.policy.check_write(&named)?;
        let place = self.resolve(path, named, last)?;
        self.admit_write(&place)?;
        Ok(place)
    }

    /// For a look at a path that reads no content. A folder on the way to the scope may be seen too.
    pub(super) fn place_to_see(&mut self, path: &str, last: Last) -> Result<Place> {
        let named = self.name(path)?;
        if !self.policy.may_enter(&named) {
            self.policy.check_read(&named)?;
        }
        let place = self.resolve(path, named, last)?;
        let on_the_way = self.policy.may_enter(&place.real)
            && matches!(self.kind(&place), Ok(None | Some(Kind::Dir)));
        if !on_the_way {
            self.admit_scope(&place)?;
        }
        Ok(place)
    }

    /// The kind of a `.git` that a read scope hides, or `None` for any other path. Programs look for
    /// one to find the top of a project. Unlike [`Workspace::stat`], this admits nothing else.
    pub fn hidden_git_kind(&mut self, path: &str, follow: bool) -> Option<Option<Kind>> {
        let named = self.name(path).ok()?;
        if !self.policy.is_hidden_git_entry(&named) {
            return None;
        }
        let last = if follow { Last::Follow } else { Last::Keep };
        let place = self.resolve(path, named, last).ok()?;
        let kind = self
            .kind(&place)
            .ok()
            .filter(|_| place.real == place.named)?;
        Some(kind.filter(|kind| *kind == Kind::Dir || !place.wants_folder()))
    }

    fn admit_scope(&self, place: &Place) -> Result<()> {
        self.policy.check_read(&place.named)?;
        if place.real != place.named {
            self.policy
                .check_read(&place.real)
                .map_err(|why| place.denied_target(why))?;
        }
        Ok(())
    }

    pub(super) fn admit_read(&mut self, place: &Place) -> Result<()> {
        self.admit_scope(place)?;
        self.admit_to_footprint(&place.named)?;
        self.notes.read(&place.named);
        if place.real != place.named {
            self.notes.read(&place.real);
        }
        Ok(())
    }

    /// Checks a path that is shown to the program. The footprint says nothing of what is out of scope.
    pub(super) fn admit_to_footprint(&mut self, path: &str) -> Result<()> {
        if self.policy.reads.matches(path) || !self.policy.may_read(path) {
            return Ok(());
        }
        Err(breach("read", path))
    }

    pub(super) fn admit_write(&mut self, place: &Place) -> Result<()> {
        self.policy.check_write(&place.named)?;
        if !self.policy.writes.matches(&place.named) {
            return Err(breach("write", &place.named));
        }
        if place.real != place.named {
            self.policy
                .check_write(&place.real)
                .map_err(|why| place.denied_target(why))?;
            let is_respelt = self.policy.name_match.same(&place.named, &place.real);
            if !is_respelt && !self.policy.writes.matches(&place.real) {
                let why = "that is outside the program's write footprint, so name it directly";
                return Err(place.denied_target(why));
            }
            self.notes.wrote(&place.real);
        }
        self.notes.wrote(&place.named);
        Ok(())
    }

    pub(super) fn kind(&mut self, place: &Place) -> Result<Option<Kind>> {
        self.overlay
            .kind(&place.real)
            .map_err(|error| place.error(error))
    }

    fn name(&self, path: &str) -> Result<String> {
        if path.is_empty() {
            return Err(ToolError::os(OsError::NotFound, path));
        }
        if path.contains('\0') {
            return Err(ToolError::value("embedded null byte"));
        }
        if !names::is_canonical(path) {
            return Err(ToolError::os(OsError::BadName, path));
        }
        let too_long = |name: &str| name.len() > MAX_NAME && names::to_os(name).len() > MAX_NAME;
        if path.len() > paths::MAX_PATH || paths::parts(path).any(too_long) {
            return Err(ToolError::os(OsError::NameTooLong, path));
        }
        Ok(self.policy.root.normalize(path).into_owned())
    }

    /// Follows the links in `named`, pending ones included. It looks at nothing outside the roots.
    pub(super) fn resolve(&mut self, given: &str, named: String, last: Last) -> Result<Place> {
        let failed = |error: io::Error| ToolError::os(error, given);
        if self.policy.name_match == NameMatch::Exact && self.overlay.is_plain(&named) {
            return Ok(Place {
                given: given.to_owned(),
                real: named.clone(),
                named,
            });
        }
        let start = |path: &str| if paths::is_outside(path) { "/" } else { "." };
        let mut real = self.policy.root.normalize(start(&named)).into_owned();
        let mut rest: Vec<String> = paths::parts(&named).rev().map(str::to_owned).collect();
        let mut links = 0;
        let mut own_names = rest.len();
        while let Some(name) = rest.pop() {
            let is_from_link = rest.len() >= own_names;
            own_names = own_names.min(rest.len());
            let next = paths::join(&real, &name);
            let next = self.policy.root.normalize(&next);
            let next = self
                .overlay
                .disk
                .real_name(&next)
                .unwrap_or(&next)
                .to_owned();
            let next = self.overlay.spelling(next).map_err(failed)?;
            let stays = rest.is_empty() && last == Last::Keep;
            let kind = if stays {
                None
            } else {
                self.overlay.kind(&next).map_err(failed)?
            };
            if kind != Some(Kind::Link) {
                // A write makes the folders that the program names, but not those that a link names.
                if is_from_link
                    && !rest.is_empty()
                    && kind != Some(Kind::Dir)
                    && !paths::is_outside(&next)
                {
                    return Err(failed(
                        kind.map_or(OsError::NotFound, |_| OsError::NotAFolder)
                            .into(),
                    ));
                }
                real = next;
                continue;
            }
            links += 1;
            let Node::Link(target) = self.overlay.read(&next, given)? else {
                return Err(failed(OsError::TryAgain.into()));
            };
            if links > MAX_LINKS {
                return Err(failed(OsError::LinkLoop.into()));
            }
            if paths::is_outside(target) {
                real = self.policy.root.normalize("/").into_owned();
            }
            rest.extend(paths::parts(target).rev().map(str::to_owned));
        }
        Ok(Place {
            given: given.to_owned(),
            named,
            real,
        })
    }

    /// `place`, with the one spelling of its real path. Its links are followed already.
    pub(super) fn as_spelt(&mut self, place: Place) -> Result<Place> {
        if self.policy.name_match == NameMatch::Exact {
            return Ok(place);
        }
        let mut real = ".".to_owned();
        for name in paths::parts(&place.real) {
            let spelt = self.overlay.spelling(paths::join(&real, name));
            real = spelt.map_err(|error| place.error(error))?;
        }
        Ok(Place { real, ..place })
    }

    /// Python's error for a path at which there is nothing.
    pub(super) fn missing(&mut self, place: &Place) -> ToolError {
        let mut folders = names::ancestors(&place.real);
        let blocked = folders.any(|folder| {
            matches!(
                self.overlay.kind(folder),
                Ok(Some(Kind::File | Kind::Other))
            )
        });
        place.error(if blocked {
            OsError::NotAFolder
        } else {
            OsError::NotFound
        })
    }
}

/// A sound grade never lets this happen.
fn breach(verb: &str, path: &str) -> ToolError {
    ToolError::Denied(format!(
        "cannot {verb} {path}: it is outside the footprint in the program's grade"
    ))
}
