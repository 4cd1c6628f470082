//! The calls that look at, make, move, copy and delete entries of folders. Each checks every path
//! that it reaches, and one that fails changes nothing.

use super::access::{Last, Place};
use super::node::{DirAttributes, File, Kind, Node};
use super::{Result, Workspace, WritePath, names};
use crate::base::{ToolError, glob, paths};
use crate::sys::OsError;

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Info {
    /// Its kind.
    pub kind: Kind,
    /// Its size in bytes. A folder has none.
    pub size: u64,
}

/// How far a move or a copy may go.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transfer {
    /// A file at the target is replaced. A folder there is copied into; a move needs it to be empty.
    pub overwrite: bool,
    /// The source may be a folder.
    pub recursive: bool,
}

impl Workspace {
    /// What is at `path`, if anything. With `follow`, a link that leads nowhere is nothing.
    pub fn stat(&mut self, path: &str, follow: bool) -> Result<Option<Info>> {
        let place = match self.place_to_see(path, if follow { Last::Follow } else { Last::Keep }) {
            Err(error) if names_nothing(&error) => return Ok(None),
            place => place?,
        };
        if !self.policy.reads.may_match_under(&place.named) {
            self.admit_to_footprint(&place.named)?;
        }
        self.notes.read(&place.named);
        self.info(&place)
    }

    /// What a write would replace, if anything is there.
    pub fn replaced_by(&mut self, path: &WritePath) -> Result<Option<Info>> {
        self.info(&path.0)
    }

    /// Fails as Python's `open` does if the folder that is to hold `path` is missing.
    pub fn expect_parent(&mut self, path: &WritePath) -> Result<()> {
        self.expect_parent_at(&path.0)
    }

    /// The same for an entry that is to be made or replaced itself, even if it is a link.
    pub fn expect_parent_of(&mut self, path: &str) -> Result<()> {
        let place = self.place_to_write(path, Last::Keep)?;
        self.expect_parent_at(&place)
    }

    fn expect_parent_at(&mut self, place: &Place) -> Result<()> {
        match self
            .overlay
            .kind(names::split(&place.real).0)
            .map_err(|error| place.error(error))?
        {
            Some(Kind::Dir) => Ok(()),
            _ => Err(self.missing(place)),
        }
    }

    fn info(&mut self, place: &Place) -> Result<Option<Info>> {
        let found = match self.overlay.written(&place.real) {
            Some(Node::File(file)) => Some((Kind::File, file.body.size())),
            Some(Node::Link(target)) => Some((Kind::Link, names::to_os(target).len() as u64)),
            Some(node) => node.kind().map(|kind| (kind, 0)),
            None => {
                let stat = self
                    .overlay
                    .disk
                    .stat(&place.real)
                    .map_err(|error| place.error(error))?;
                stat.map(|stat| {
                    (
                        stat.kind,
                        if stat.kind == Kind::Dir { 0 } else { stat.size },
                    )
                })
            }
        };
        let found = found.filter(|&(kind, _)| kind == Kind::Dir || !place.wants_folder());
        Ok(found.map(|(kind, size)| Info { kind, size }))
    }

    /// The entries of a folder that are in the read scope, or lead to it, sorted by name.
    pub fn list(&mut self, path: &str) -> Result<Vec<(String, Kind)>> {
        let place = self.place_to_see(path, Last::Follow)?;
        self.expect_folder(&place)?;
        self.notes
            .globs_read
            .insert(paths::join(&glob::escape(&place.named), "*"));
        let mut shown = Vec::new();
        for (name, kind) in self.entries(&place)? {
            let child = place.child(&name);
            let may_see = |path: &str| self.policy.may_see(&self.policy.root.normalize(path), kind);
            if may_see(&child.named) && may_see(&child.real) {
                if kind != Kind::Dir || !self.policy.reads.may_match_under(&child.named) {
                    self.admit_to_footprint(&child.named)?;
                }
                shown.push((name, kind));
            }
        }
        Ok(shown)
    }

    /// Makes a folder and those above it. Returns `false` if it was there already.
    pub fn make_dir(&mut self, path: &str) -> Result<bool> {
        let place = self.place_to_write(path, Last::Keep)?;
        let kind = match self.kind(&place)? {
            None => return self.create(&place, Node::Dir(None)).map(|()| true),
            Some(Kind::Link) => match self.place_to_write(path, Last::Follow) {
                Err(error) if names_nothing(&error) => None,
                target => self.kind(&target?)?,
            },
            kind => kind,
        };
        if kind == Some(Kind::Dir) {
            Ok(false)
        } else {
            Err(place.error(OsError::Exists))
        }
    }

    /// Deletes a file or a link.
    pub fn delete_file(&mut self, path: &str) -> Result<()> {
        let place = self.place_to_write(path, Last::Keep)?;
        match self.kind(&place)? {
            None => Err(self.missing(&place)),
            Some(Kind::Dir) => Err(place
                .error(OsError::IsAFolder)
                .with_note("delete_dir deletes a folder")),
            Some(_) if place.wants_folder() => Err(place.error(OsError::NotAFolder)),
            Some(_) => self.remove(&place),
        }
    }

    /// Deletes a folder. It must be empty, unless `recursive`.
    pub fn delete_dir(&mut self, path: &str, recursive: bool) -> Result<()> {
        let place = self.place_to_write(path, Last::Keep)?;
        self.expect_folder(&place)?;
        if !recursive && !self.entries(&place)?.is_empty() {
            return Err(place
                .error(OsError::NotEmpty)
                .with_note("recursive=True deletes its entries too"));
        }
        let tree = self.tree(&place, |this, place| this.admit_write(place))?;
        self.batch(|this| tree.iter().rev().try_for_each(|place| this.remove(place)))
    }

    /// Moves a file, a link or a folder. The target is its new path, never the folder to put it in.
    pub fn move_path(&mut self, source: &str, target: &str, how: Transfer) -> Result<()> {
        let source = self.place_to_write(source, Last::Keep)?;
        self.admit_read(&source)?;
        let target = self.place_to_write(target, Last::Keep)?;
        // A fixed program's move is taken to be of a file if either path ends like a file's name.
        let way_out =
            "with `shutil.move` or `os.rename`, pass both paths as strings that end in `/`";
        let kind = self.check_transfer(&source, &target, how, way_out)?;
        if let Some(real) = self.new_spelling(&source, &target) {
            return self.respell(&source, &Place { real, ..target });
        }
        if source.real == target.real && how.overwrite {
            return Ok(());
        }
        if self.check_target(kind, &target, how)? == Some(Kind::Dir)
            && !self.entries(&target)?.is_empty()
        {
            return Err(target.error(OsError::NotEmpty));
        }
        if self.notes.meant_unchanged.contains(&source.real) {
            self.notes.meant_unchanged.insert(target.real.clone());
        }
        let tree = self.tree(&source, Self::admit_move)?;
        self.batch(|this| {
            for from in &tree {
                let to = this.as_spelt(counterpart(from, &source, &target))?;
                this.admit_write(&to)?;
                let node = this.overlay.entry(&from.real, &from.given)?.clone();
                this.create(&to, node)?;
            }
            tree.iter().rev().try_for_each(|place| this.remove(place))
        })
    }

    fn admit_move(&mut self, source: &Place) -> Result<()> {
        self.admit_read(source)?;
        self.admit_write(source)
    }

    /// The real path of `target`, if the disk takes that for `source` and only the spelling changes.
    fn new_spelling(&mut self, source: &Place, target: &Place) -> Option<String> {
        let (folder, old) = names::split(&source.real);
        let new = names::split(&target.named).1;
        if source.real == target.real {
            let is_new = old != new && source.named != target.named;
            return (is_new && names::same_folded(old, new)).then(|| paths::join(folder, new));
        }
        // A folder may ignore letter case though the root does not.
        let is_source = names::same_folded(&source.real, &target.real)
            && self.overlay.written(&target.real).is_none()
            && matches!(self.kind(target), Ok(Some(_)))
            && matches!(self.overlay.disk.is_listed(&target.real), Ok(false));
        is_source.then(|| target.real.clone())
    }

    /// Moves a tree to another spelling of its own name. The old one goes first, since the disk answers
    /// to both with it.
    fn respell(&mut self, source: &Place, target: &Place) -> Result<()> {
        let tree = self.tree(source, Self::admit_move)?;
        self.batch(|this| {
            let mut moved = Vec::new();
            for from in tree.iter().rev() {
                moved.push((from, this.overlay.entry(&from.real, &from.given)?.clone()));
                this.remove(from)?;
            }
            moved.into_iter().rev().try_for_each(|(from, node)| {
                let to = counterpart(from, source, target);
                this.admit_write(&to)?;
                this.overlay.assume_absent(&to.real);
                this.create(&to, node)
            })
        })
    }

    /// Copies a file, or a folder with its entries. A link in a folder is copied as a link.
    pub fn copy_path(&mut self, source: &str, target: &str, how: Transfer) -> Result<()> {
        let source = self.place_to_read(source, Last::Follow)?;
        let target = self.place_to_write(target, Last::Follow)?;
        self.check_transfer(&source, &target, how, "so does `shutil.copytree`")?;
        if source.real == target.real && how.overwrite {
            let message = format!(
                "'{}' and '{}' are the same file",
                source.given, target.given
            );
            return Err(ToolError::raise("OSError", message));
        }
        let tree = self.tree(&source, |this, place| this.admit_read(place))?;
        self.batch(|this| {
            tree.iter().try_for_each(|from| {
                let to = this.as_spelt(counterpart(from, &source, &target))?;
                this.copy_one(from, &to, how)
            })
        })
    }

    fn copy_one(&mut self, from: &Place, to: &Place, how: Transfer) -> Result<()> {
        self.admit_write(to)?;
        let node = self.overlay.read(&from.real, &from.given)?.clone();
        let kind = node.kind().ok_or_else(|| from.error(OsError::NotFound))?;
        let copy = match (node, self.check_target(kind, to, how)?) {
            (Node::Dir(_), Some(_)) => return Ok(()),
            (Node::Dir(attributes), None) => {
                // The copy has to take entries, whatever the mode of its source.
                Node::Dir(attributes.map(|old| DirAttributes {
                    mode: old.mode | 0o700,
                    owner: None,
                }))
            }
            (Node::File(file), Some(Kind::File)) => {
                let old = self
                    .file_to_write(to)?
                    .ok_or_else(|| to.error(OsError::NotFound))?;
                Node::File(File {
                    body: file.body,
                    ..old
                })
            }
            (Node::File(file), _) => Node::File(File {
                mode: file.mode.map(|mode| mode & 0o777),
                ..File::new(file.body)
            }),
            (node, _) => node,
        };
        self.create(to, copy)
    }

    /// The checks that a move and a copy share. Returns the source's kind.
    /// `way_out` is how ordinary Python, which has no `recursive`, takes a folder.
    fn check_transfer(
        &mut self,
        source: &Place,
        target: &Place,
        how: Transfer,
        way_out: &str,
    ) -> Result<Kind> {
        match self.kind(source)? {
            None => Err(self.missing(source)),
            Some(Kind::Dir) if !how.recursive => Err(source.error(OsError::IsAFolder).with_note(
                format!("recursive=True takes a folder with all that is in it; {way_out}"),
            )),
            Some(Kind::Dir)
                if paths::strip_folder(&target.real, &source.real)
                    .is_some_and(|rest| rest != ".") =>
            {
                Err(target
                    .error(OsError::Invalid)
                    .with_note("a folder cannot go inside itself"))
            }
            Some(Kind::Dir) => Ok(Kind::Dir),
            Some(_) if source.wants_folder() => Err(source.error(OsError::NotAFolder)),
            Some(_) if target.wants_folder() => Err(into_folder(target)),
            Some(kind) => Ok(kind),
        }
    }

    /// Checks that an entry of this kind may land on `target`. Returns what is there.
    fn check_target(&mut self, kind: Kind, target: &Place, how: Transfer) -> Result<Option<Kind>> {
        let present = self.kind(target)?;
        match present {
            None => {}
            Some(Kind::Dir) if kind != Kind::Dir => return Err(into_folder(target)),
            Some(_) if !how.overwrite => {
                return Err(target
                    .error(OsError::Exists)
                    .with_note("overwrite=True replaces it"));
            }
            Some(Kind::Dir) => {}
            Some(_) if kind == Kind::Dir => return Err(target.error(OsError::NotAFolder)),
            Some(Kind::Link) => {}
            Some(_) => drop(self.file_to_replace(target)?),
        }
        Ok(present)
    }

    /// `top` and all below it, each folder before its entries. It follows no link.
    pub(super) fn tree(
        &mut self,
        top: &Place,
        admit: impl Fn(&mut Self, &Place) -> Result<()>,
    ) -> Result<Vec<Place>> {
        let mut tree = Vec::new();
        let mut pending = vec![(top.clone(), self.kind(top)?)];
        while let Some((place, kind)) = pending.pop() {
            self.budget.charge_steps(1)?;
            admit(self, &place)?;
            if kind == Some(Kind::Dir) {
                let entries = self.entries(&place)?.into_iter().rev();
                pending.extend(entries.map(|(name, kind)| (place.child(&name), Some(kind))));
            }
            tree.push(place);
        }
        Ok(tree)
    }

    fn entries(&self, folder: &Place) -> Result<Vec<(String, Kind)>> {
        self.overlay
            .list(&folder.real)
            .map_err(|error| folder.error(error))
    }

    fn expect_folder(&mut self, place: &Place) -> Result<()> {
        match self.kind(place)? {
            Some(Kind::Dir) => Ok(()),
            Some(_) => Err(place.error(OsError::NotAFolder)),
            None => Err(self.missing(place)),
        }
    }

    /// Puts `node` at `place`, and makes the folders that lead there.
    pub(super) fn create(&mut self, place: &Place, node: Node) -> Result<()> {
        self.budget.check()?;
        let mut missing = Vec::new();
        let mut folder = names::split(&place.real).0;
        while !self.check_folder(folder, place)? {
            missing.push(folder);
            folder = names::split(folder).0;
        }
        self.overlay.put(&place.real, &place.given, node)?;
        missing
            .iter()
            .try_for_each(|folder| self.overlay.put(folder, &place.given, Node::Dir(None)))
    }

    fn remove(&mut self, place: &Place) -> Result<()> {
        self.budget.check()?;
        if place.real == "." {
            return Err(place
                .error(OsError::Busy)
                .with_note("the root itself cannot be moved or deleted"));
        }
        self.check_folder(names::split(&place.real).0, place)?;
        self.overlay.put(&place.real, &place.given, Node::Absent)
    }

    /// Whether `folder` exists. It is an error if its entries cannot be changed, on behalf of `place`.
    fn check_folder(&mut self, folder: &str, place: &Place) -> Result<bool> {
        let is_on_disk = self.overlay.written(folder).is_none();
        let attributes = match self
            .overlay
            .kind(folder)
            .map_err(|error| place.error(error))?
        {
            None if folder != "." => return Ok(false),
            Some(Kind::Dir) => match self.overlay.node(folder, &place.given)? {
                Node::Dir(attributes) => *attributes,
                _ => None,
            },
            _ => return Err(place.error(OsError::NotAFolder)),
        };
        let owner = attributes
            .and_then(|attributes| attributes.owner)
            .filter(|_| is_on_disk);
        self.check_writable(
            place,
            attributes.map(|attributes| attributes.mode),
            owner.map(|owner| (folder, owner)),
        )?;
        Ok(true)
    }
}

/// Where `entry`, at or below `source`, goes when `source` goes to `target`.
pub(super) fn counterpart(entry: &Place, source: &Place, target: &Place) -> Place {
    match paths::strip_folder(&entry.real, &source.real) {
        None | Some(".") => target.clone(),
        Some(rest) => target.child(rest),
    }
}

fn into_folder(target: &Place) -> ToolError {
    target
        .error(OsError::IsAFolder)
        .with_note("the target is the new path in full, with the file's name")
}

/// Whether Python's `exists` would answer `False` in place of this error.
pub(super) fn names_nothing(error: &ToolError) -> bool {
    let errnos = [
        OsError::NotFound,
        OsError::NotAFolder,
        OsError::LinkLoop,
        OsError::NameTooLong,
        OsError::BadName,
    ]
    .map(|kind| Some(kind.number()));
    matches!(error, ToolError::Raise(raise) if raise.class == "ValueError" || errnos.contains(&raise.errno))
}
