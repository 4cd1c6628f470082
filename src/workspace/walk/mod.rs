//! [`Walk`]: a parallel pass over the files that a [`Selection`] names, pending writes included.
//!
//! It goes from handle to handle, like the rest of the workspace, so it cannot be led out of the
//! root. `walker` lists the folders, `queue` shares out the work, and a visitor reads each file
//! through [`Found`]. `ignores` says what git would pass over, from `rules`, `index` and `git_folders`.

mod found;
mod git_folders;
mod held;
mod ignores;
mod index;
mod queue;
mod rules;
mod walker;

use std::sync::{Arc, Mutex};

pub use found::Found;
pub use git_folders::GitFolders;
pub(super) use index::Indexes;
pub use queue::Queue;

use super::access::{Last, Place};
use super::entries::names_nothing;
use super::overlay::Overlay;
use super::{Policy, Result, Workspace, names};
use crate::base::glob::Selection;
use crate::base::{Budget, ToolError, paths};
use walker::{Start, Walker};

/// What to walk.
#[derive(Clone, Copy, Debug)]
pub struct Walk<'a> {
    /// The paths to visit.
    pub selection: &'a Selection,
    /// The folder or file that the program named. It is walked even if it is ignored or a link.
    pub base: &'a str,
    /// Whether to visit `.git`, what git ignores, and other worktrees.
    pub ignored: bool,
    /// The kinds to visit.
    pub kinds: Kinds,
}

/// The kinds of entry that a walk visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kinds {
    /// Regular files.
    Files,
    /// Folders.
    Dirs,
    /// Those, links and the rest.
    Any,
}

/// The result of a walk.
#[derive(Debug)]
pub struct Walked<T> {
    /// What the visitor returned, sorted by path.
    pub found: Vec<(String, T)>,
    /// The files and folders that could not be read, sorted. A warning has been given.
    pub unreadable: Vec<String>,
}

/// A path as the program sees it, and where it really is if a link led there.
#[derive(Clone)]
struct Spot {
    named: String,
    real: Option<String>,
}

/// What all of a walk's threads read.
#[derive(Clone, Copy)]
struct Ground<'a> {
    policy: &'a Policy,
    budget: &'a Arc<Budget>,
    overlay: &'a Overlay,
    indexes: &'a Indexes,
    /// Taken by the thread that holds a large file.
    large_file: &'a Mutex<()>,
}

impl Spot {
    fn real(&self) -> &str {
        self.real.as_deref().unwrap_or(&self.named)
    }

    fn child(&self, name: &str) -> Self {
        Self {
            named: paths::join(&self.named, name),
            real: self.real.as_ref().map(|real| paths::join(real, name)),
        }
    }

    fn both(&self, test: impl Fn(&str) -> bool) -> bool {
        test(&self.named) && self.real.as_deref().is_none_or(test)
    }
}

impl From<&Place> for Spot {
    fn from(place: &Place) -> Self {
        Self {
            named: place.named.clone(),
            real: (place.real != place.named).then(|| place.real.clone()),
        }
    }
}

impl Workspace {
    /// Visits each selected entry in the read scope. `visitor` makes one visitor for each thread.
    pub fn walk<T, V>(
        &mut self,
        walk: &Walk<'_>,
        visitor: impl Fn() -> V + Sync,
    ) -> Result<Walked<T>>
    where
        T: Send,
        V: FnMut(&mut Found<'_, '_>) -> Result<Option<T>>,
    {
        let mut starts = Vec::new();
        for start in walk.selection.starts() {
            self.budget.check()?;
            starts.extend(self.start(walk, &start)?);
        }
        self.notes
            .globs_read
            .extend(walk.selection.footprint().map(|glob| glob.to_string()));
        let large_file = &Mutex::default();
        let ground = self.ground(large_file);
        let (mut found, mut unreadable, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for part in Walker::run(walk, ground, starts, visitor) {
            let part = part?;
            (part.stray).map_or(Ok(()), |path| self.admit_to_footprint(&path))?;
            found.extend(part.found);
            unreadable.extend(part.unreadable);
            warnings.extend(part.warnings);
        }
        warnings.sort_unstable();
        self.notes.warnings.extend(warnings);
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        unreadable.sort_unstable();
        unreadable.dedup();
        if !unreadable.is_empty() {
            let reasons = unreadable
                .iter()
                .map(|(path, why)| format!("{path} ({why})"));
            self.warn(format!(
                "skipped what could not be read: {}",
                names::listed(reasons)
            ));
        }
        Ok(Walked {
            found,
            unreadable: unreadable.into_iter().map(|(path, _)| path).collect(),
        })
    }

    /// Whether git passes over an entry, by its real path.
    pub fn is_ignored(&self, path: &str, kind: super::Kind) -> Result<bool> {
        let large_file = &Mutex::default();
        let mut reader = found::Reader::new(self.ground(large_file));
        let (_, verdict) = ignores::Ignores::above(path, kind, ".", &mut reader)?;
        Ok(verdict == ignores::Verdict::Hidden)
    }

    fn ground<'a>(&'a self, large_file: &'a Mutex<()>) -> Ground<'a> {
        Ground {
            policy: &self.policy,
            budget: &self.budget,
            overlay: &self.overlay,
            indexes: &self.indexes,
            large_file,
        }
    }

    /// What is at one of the selection's fixed prefixes.
    fn start(&mut self, walk: &Walk<'_>, start: &str) -> Result<Option<Start>> {
        if !paths::is_outside(start) && !self.policy.may_enter(start) {
            return Ok(None);
        }
        let base = self.policy.root.normalize(walk.base).into_owned();
        let descends = walk.selection.may_match_under(start);
        let last = if descends || start == base {
            Last::Follow
        } else {
            Last::Keep
        };
        let place = match self.place_to_see(start, last) {
            // A walk passes over what is out of scope. Only a way out of the roots is an error.
            Err(ToolError::Denied(_)) if self.stays_inside(start, last) => return Ok(None),
            Err(error) if names_nothing(&error) => return Ok(None),
            place => place?,
        };
        let spot = Spot::from(&place);
        Ok(self.kind(&place)?.map(|kind| Start {
            // The program named the link, so the place that it leads to is walked as `base` is.
            base: spot.real.clone().unwrap_or(base),
            spot,
            kind,
            descends,
        }))
    }

    fn stays_inside(&mut self, path: &str, last: Last) -> bool {
        self.resolve(path, path.to_owned(), last)
            .is_ok_and(|place| !paths::is_outside(&place.real))
    }
}
