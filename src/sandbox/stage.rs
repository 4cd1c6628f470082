//! [`Stage`]: the root as a command should see it, with the pending edits and without what is out of scope.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::scratch::{Scratch, unstaged};
use super::survey::survey;
use crate::base::ToolError;
use crate::base::glob::Scope;
use crate::sys::{self, Kind, OsError, Stat, symlink};
use crate::workspace::{Pending, Workspace};

/// The most that is copied between two looks at the clock.
const PIECE: u64 = 16 << 20;

pub struct Stage<'a> {
    pub workspace: &'a Workspace,
    pub root: &'a Path,
    /// Folders in the root that the kit shows to commands, though the read scope may not.
    pub shown: &'a [PathBuf],
    /// Real paths that are hidden, whatever their names.
    pub secrets: &'a [PathBuf],
}

impl Stage<'_> {
    /// A layer to put over the root. Every folder is listed for it, since any may hold a state folder.
    ///
    /// It fails if the command could not write all that is in `keep`.
    pub fn changes(&self, keep: Option<&Scope>) -> Result<Scratch, ToolError> {
        let layer = Scratch::outside(self.root).map_err(unstaged)?;
        let hide = |path: &Path| {
            let place = layer.path().join(path);
            if !is_plain_folder(layer.path(), path) {
                return Ok(());
            }
            remove(&place)?;
            fs::create_dir_all(place.parent().unwrap_or(layer.path()))?;
            sys::layers::whiteout(&place)
        };
        self.lay_pending(layer.path(), hide)?;
        let secrets = self.secrets_in(self.root);
        let closed = survey(self.root, self.workspace.budget(), |path, kind| {
            let is_visible = !secrets.contains(&path) && self.is_visible(path, kind);
            if !is_visible {
                hide(path).map_err(unstaged)?;
            } else if let Some(keep) = keep {
                self.ensure_own(path, kind, keep)?;
            }
            Ok(is_visible)
        })?;
        // A command could still open their entries by name.
        (closed.iter().try_for_each(|folder| hide(folder))).map_err(unstaged)?;
        Ok(layer)
    }

    /// The sandbox knows one user and one group, and an overlay cannot change what another owns.
    fn ensure_own(&self, path: &Path, kind: Kind, keep: &Scope) -> Result<(), ToolError> {
        let name = self.workspace.policy().spell(path);
        let matters = keep.allows(&name) || kind == Kind::Dir && keep.may_allow_under(&name);
        let is_foreign = |stat: Stat| stat.owner != (sys::user(), sys::group());
        match matters && Stat::at(&self.root.join(path)).is_ok_and(is_foreign) {
            true => Err(ToolError::os(OsError::Forbidden, &name)),
            false => Ok(()),
        }
    }

    /// A whole copy of the root.
    pub fn copy(&self) -> Result<Scratch, ToolError> {
        let copy = self.copy_of(self.root, |path, kind| self.is_visible(path, kind))?;
        self.lay_pending(copy.path(), |path| remove(&copy.path().join(path)))?;
        Ok(copy)
    }

    /// A copy of what is wanted in a folder, without the secrets, and without what this user cannot read.
    pub fn copy_of(
        &self,
        folder: &Path,
        is_wanted: impl Fn(&Path, Kind) -> bool + Sync,
    ) -> Result<Scratch, ToolError> {
        let (copy, secrets) = (
            Scratch::outside(self.root).map_err(unstaged)?,
            self.secrets_in(folder),
        );
        survey(folder, self.workspace.budget(), |path, kind| {
            let (from, to) = (folder.join(path), copy.path().join(path));
            let copied = match kind {
                _ if secrets.contains(&path) || !is_wanted(path, kind) => return Ok(false),
                Kind::Dir => fs::create_dir(to),
                Kind::Link => from.read_link().and_then(|target| symlink(target, to)),
                Kind::File => self.copy_file(&from, &to),
                Kind::Other => Ok(()),
            };
            match copied.as_ref().map_err(io::Error::kind) {
                Err(io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound) => Ok(false),
                _ => copied.map(|()| true).map_err(unstaged),
            }
        })?;
        self.workspace.budget().check()?;
        Ok(copy)
    }

    /// It ends early once the run is stopped.
    fn copy_file(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (source, mut target) = (File::open(from)?, File::create(to)?);
        while io::copy(&mut (&source).take(PIECE), &mut target)? == PIECE
            && self.workspace.budget().check().is_ok()
        {}
        let metadata = source.metadata()?;
        target.set_permissions(metadata.permissions())?;
        // Build tools go by the times.
        target.set_modified(metadata.modified()?)
    }

    fn secrets_in(&self, folder: &Path) -> Vec<&Path> {
        let secrets = self.secrets.iter();
        secrets.flat_map(|path| path.strip_prefix(folder)).collect()
    }

    fn lay_pending(
        &self,
        folder: &Path,
        delete: impl Fn(&Path) -> io::Result<()>,
    ) -> Result<(), ToolError> {
        let lay = |path: &Path, change| {
            let place = folder.join(path);
            let is_folder = place.symlink_metadata().is_ok_and(|found| found.is_dir());
            if !matches!(change, Pending::Dir) || !is_folder {
                remove(&place)?;
            }
            fs::create_dir_all(place.parent().unwrap_or(folder))?;
            match change {
                Pending::Dir => fs::create_dir_all(place),
                Pending::Link(target) if self.is_visible(path, Kind::Link) => {
                    symlink(target, place)
                }
                Pending::File { content, mode } if self.is_visible(path, Kind::File) => {
                    content.write_to(&mut fs::File::create(&place)?)?;
                    mode.map_or(Ok(()), |mode| sys::set_mode(&place, mode & 0o777))
                }
                _ => delete(path),
            }
        };
        for (path, change) in self.workspace.pending() {
            self.workspace.budget().check()?;
            // Below a file, a link or a deletion there is nothing more to say, and no link is followed.
            if is_plain_folder(folder, &path) {
                lay(&path, change).map_err(unstaged)?;
            }
        }
        Ok(())
    }

    fn is_visible(&self, path: &Path, kind: Kind) -> bool {
        let policy = self.workspace.policy();
        let (scope, name) = (&policy.read, policy.spell(path));
        let is_shown = |shown: &PathBuf| path.starts_with(shown) || shown.starts_with(path);
        !policy.is_hidden_history(&name)
            && (scope.allows(&name)
                || kind == Kind::Dir && scope.may_allow_under(&name)
                || self.shown.iter().any(is_shown))
    }
}

/// Whether each parent of `path` below `folder` is a real folder, or absent.
fn is_plain_folder(folder: &Path, path: &Path) -> bool {
    path.ancestors().skip(1).all(|parent| {
        folder
            .join(parent)
            .symlink_metadata()
            .ok()
            .is_none_or(|found| found.is_dir())
    })
}

fn remove(place: &Path) -> io::Result<()> {
    match place.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(place),
        Ok(_) => fs::remove_file(place),
        Err(_) => Ok(()),
    }
}
