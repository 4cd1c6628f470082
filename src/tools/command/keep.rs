//! Takes the writes of a command that its `keep` names into the run, and warns of the others.
//!
//! It goes down from the root, and enters a path only if the workspace has a real folder there, or
//! nothing. So no link is ever followed, whatever the command has put in its place.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::ToolError;
use crate::base::glob::Scope;
use crate::sandbox::{Left, Written};
use crate::sys::Stat;
use crate::tools::Result;
use crate::workspace::{Kind, Workspace, listed};

/// One call of a command.
pub struct Call<'a> {
    pub tool: &'a str,
    pub keep: Option<&'a Scope>,
    pub started: SystemTime,
    pub was_killed: bool,
}

/// Why a change is dropped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    NotNamed,
    Killed,
    Link,
    Protected,
    OutsideWrite,
    OutsideRead,
    InTheWay,
}

impl Reason {
    fn words(self) -> &'static str {
        match self {
            Self::NotNamed => {
                "a command's writes are kept only where its `keep` in the kit names them"
            }
            Self::Killed => "it was killed or ran out of time, so they may be half done",
            Self::Link => "links and special files are never kept",
            Self::Protected => "protected paths are never kept",
            Self::OutsideWrite => "they are outside the write scope",
            Self::OutsideRead => "the read scope hid from it what is there",
            Self::InTheWay => "what stood there could not be removed",
        }
    }
}

/// All of the writes that may be kept join the run, or none does. Returns the paths of the others.
pub fn take(workspace: &mut Workspace, written: &Written, call: &Call) -> Result<BTreeSet<String>> {
    let mut children: BTreeMap<&Path, Vec<(&Path, Left)>> = BTreeMap::new();
    for (path, left) in &written.entries {
        if let Some(parent) = path.parent() {
            children.entry(parent).or_default().push((path, *left));
        }
    }
    let dropped = workspace.batch(|workspace| {
        let mut taker = Taker {
            workspace,
            written,
            children,
            call,
            dropped: BTreeMap::new(),
            has_deleted: false,
        };
        taker.take_all().map(|()| taker.dropped)
    })?;
    let files = written.entries.iter();
    let files = files.filter(|(_, left)| !matches!(left, Left::Folder { .. }));
    let unnamed = files
        .map(|(path, _)| workspace.policy().spell(path))
        .filter(|path| !call.keep.is_some_and(|keep| keep.allows(path)));
    let all = unnamed.chain(dropped.values().flatten().cloned()).collect();
    for (reason, paths) in dropped {
        workspace.warn(format!(
            "{}'s changes to {} were dropped: {}",
            call.tool,
            listed(paths),
            reason.words()
        ));
    }
    Ok(all)
}

struct Taker<'a> {
    workspace: &'a mut Workspace,
    written: &'a Written,
    children: BTreeMap<&'a Path, Vec<(&'a Path, Left)>>,
    call: &'a Call<'a>,
    dropped: BTreeMap<Reason, BTreeSet<String>>,
    has_deleted: bool,
}

impl Taker<'_> {
    fn take_all(&mut self) -> Result<()> {
        let mut folders = vec![(PathBuf::new(), false)];
        while let Some((folder, is_fresh)) = folders.pop() {
            let entries = self.children.remove(&*folder).unwrap_or_default();
            if is_fresh {
                let folder = self.workspace.policy().spell(&folder);
                let spell = |(path, _): &(&Path, Left)| self.workspace.policy().spell(path);
                let present = BTreeSet::from_iter(entries.iter().map(spell));
                for (path, kind) in self.entries_of(&folder)? {
                    if !present.contains(&path) {
                        self.remove(&path, kind)?;
                    }
                }
            }
            for (on_disk, left) in entries {
                self.workspace.budget().check()?;
                let path = self.workspace.policy().spell(on_disk);
                let old = self.workspace.kind_at(&path)?;
                match (left, old) {
                    (Left::Nothing, None) => {}
                    (Left::Nothing, Some(kind)) => self.remove(&path, kind)?,
                    (Left::Other, _) | (Left::File, Some(Kind::Link | Kind::Other)) => {
                        self.admits(&path, old, Some(Reason::Link))?;
                    }
                    (Left::File, _) => self.take_file(&path, on_disk, old)?,
                    (
                        Left::Folder {
                            is_fresh: is_marked,
                        },
                        _,
                    ) => {
                        if self.enters(&path, old)? {
                            let had_entries = old == Some(Kind::Dir);
                            folders
                                .push((on_disk.to_owned(), (is_fresh || is_marked) && had_entries));
                        }
                    }
                }
            }
        }
        if self.has_deleted {
            self.miss_new_files()?;
        }
        Ok(())
    }

    /// Reports the new files that `keep` does not name, since a deleted one may have been moved there.
    fn miss_new_files(&mut self) -> Result<()> {
        for (on_disk, left) in &self.written.entries {
            self.workspace.budget().check()?;
            let path = self.workspace.policy().spell(on_disk);
            if *left == Left::File
                && self.objection(&path, None, None) == Some(Reason::NotNamed)
                && self.workspace.policy().check_unprotected(&path).is_ok()
                && matches!(self.workspace.kind_at(&path), Ok(None))
                && matches!(self.workspace.is_ignored(&path, Kind::File), Ok(false))
            {
                self.drop_change(&path, Reason::NotNamed);
            }
        }
        Ok(())
    }

    /// Makes way for a folder. Returns whether anything in it is worth a look.
    fn enters(&mut self, path: &str, old: Option<Kind>) -> Result<bool> {
        let may_keep =
            (self.call.keep).is_some_and(|keep| keep.allows(path) || keep.may_allow_under(path));
        match old {
            Some(Kind::Dir) => return Ok(may_keep || !self.workspace.is_ignored(path, Kind::Dir)?),
            Some(kind) if !self.clears(path, kind)? => return Ok(false),
            _ => {}
        }
        if may_keep && self.objection(path, None, None).is_none() {
            self.workspace.make_dir(path)?;
        }
        Ok(may_keep)
    }

    fn take_file(&mut self, path: &str, on_disk: &Path, old: Option<Kind>) -> Result<()> {
        if old == Some(Kind::Dir) && !self.clears(path, Kind::Dir)? {
            return Ok(());
        }
        let old = old.filter(|kind| *kind == Kind::File);
        let objection = self.objection(path, old, None);
        if objection == Some(Reason::NotNamed) && !self.is_missed(path, old)? {
            return Ok(());
        }
        let read = |workspace: &Workspace| {
            let failed = |error| ToolError::os(error, path);
            let (file, stat) = self.written.open(on_disk).map_err(failed)?;
            workspace.budget().fits(stat.size)?;
            let mut bytes = Vec::new();
            file.take(stat.size)
                .read_to_end(&mut bytes)
                .map_err(failed)?;
            Result::Ok((bytes, stat.mode & 0o777))
        };
        let content = read(self.workspace);
        let Some(reason) = objection else {
            let (bytes, mode) = content?;
            self.ensure_undisturbed(path)?;
            return self.workspace.put_file(path, bytes, mode);
        };
        // What cannot be compared, or does not fit, is taken to differ.
        let is_same = |(bytes, mode): (Vec<u8>, u32)| {
            self.workspace
                .holds_file(path, &bytes, mode)
                .unwrap_or(false)
        };
        if !content.is_ok_and(is_same) {
            self.drop_change(path, reason);
        }
        Ok(())
    }

    /// Removes what is at a path, for something of another kind. Returns whether it is gone.
    fn clears(&mut self, path: &str, kind: Kind) -> Result<bool> {
        self.remove(path, kind)?;
        let is_gone = self.workspace.kind_at(path)?.is_none();
        if !is_gone && self.objection(path, Some(kind), None).is_none() {
            self.drop_change(path, Reason::InTheWay);
        }
        Ok(is_gone)
    }

    /// Deletes as much of a file or a tree as may be deleted.
    fn remove(&mut self, path: &str, kind: Kind) -> Result<()> {
        let (mut pending, mut folders) = (vec![(path.to_owned(), kind)], Vec::new());
        while let Some((path, kind)) = pending.pop() {
            self.workspace.budget().check()?;
            if kind == Kind::Dir {
                if self.enters(&path, Some(kind))? {
                    pending.extend(self.entries_of(&path)?);
                    folders.push(path);
                }
            } else if self.admits(
                &path,
                Some(kind),
                (kind != Kind::File).then_some(Reason::Link),
            )? {
                self.ensure_undisturbed(&path)?;
                self.workspace.delete_file(&path)?;
                self.has_deleted = true;
            }
        }
        for folder in folders.iter().rev() {
            if self.objection(folder, Some(Kind::Dir), None).is_none()
                && self.workspace.is_empty(folder)?
            {
                self.workspace.delete_dir(folder, false)?;
            }
        }
        Ok(())
    }

    /// What the command saw in a folder.
    fn entries_of(&mut self, folder: &str) -> Result<Vec<(String, Kind)>> {
        let entries = match self.workspace.list(folder) {
            Err(ToolError::Denied(_)) => Vec::new(),
            entries => entries?,
        };
        let join = |(name, kind): (String, Kind)| (crate::base::paths::join(folder, &name), kind);
        Ok(entries.into_iter().map(join).collect())
    }

    /// Whether a change may be kept. If not, it is reported, unless nobody would miss it.
    fn admits(&mut self, path: &str, old: Option<Kind>, flaw: Option<Reason>) -> Result<bool> {
        let Some(reason) = self.objection(path, old, flaw) else {
            return Ok(true);
        };
        if reason != Reason::NotNamed || self.is_missed(path, old)? {
            self.drop_change(path, reason);
        }
        Ok(false)
    }

    /// Whether a change that `keep` does not name is worth a warning. None tells of a hidden file.
    fn is_missed(&self, path: &str, old: Option<Kind>) -> Result<bool> {
        match old.filter(|_| self.workspace.may_read(path)) {
            Some(kind) => Ok(!self.workspace.is_ignored(path, kind)?),
            None => Ok(false),
        }
    }

    /// Why a change cannot be kept. `old` is what stands at the path.
    fn objection(&self, path: &str, old: Option<Kind>, flaw: Option<Reason>) -> Option<Reason> {
        let policy = self.workspace.policy();
        Some(match flaw {
            _ if !self.call.keep.is_some_and(|keep| keep.allows(path)) => Reason::NotNamed,
            _ if self.call.was_killed => Reason::Killed,
            Some(flaw) => flaw,
            None if policy.check_unprotected(path).is_err() => Reason::Protected,
            None if policy.check_write(path).is_err() => Reason::OutsideWrite,
            None if old.is_some() && !self.workspace.may_read(path) => Reason::OutsideRead,
            None => return None,
        })
    }

    fn drop_change(&mut self, path: &str, reason: Reason) {
        self.dropped
            .entry(reason)
            .or_default()
            .insert(path.to_owned());
    }

    /// The commit checks a file against what the run saw, which here is later than what the command saw.
    fn ensure_undisturbed(&self, path: &str) -> Result<()> {
        let changed = Stat::at(&self.workspace.policy().on_disk(path))
            .ok()
            .and_then(|stat| {
                let (seconds, nanoseconds) =
                    (stat.changed.0.try_into().ok()?, stat.changed.1 as u32);
                SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanoseconds))
            });
        match changed.filter(|time| (self.call.started..=SystemTime::now()).contains(time)) {
            Some(_) => Err(ToolError::raise(
                "OSError",
                format!("{path} changed on the disk while {} ran, so none of its writes were kept; call it again", self.call.tool),
            )
            .with_code("conflict")),
            None => Ok(()),
        }
    }
}
