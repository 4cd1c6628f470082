//! [`Reversal`]: works out, in memory, what the tree is to be without some of its [`Past`].
//!
//! It goes through each one's steps backwards, newest first, and each step meets the tree as the ones
//! before it have left it. Take a commit that changed line 2 of `a`:
//!
//! | `a` is now | it becomes |
//! |---|---|
//! | as the commit left it | the old file |
//! | as it was before this commit, or before an older one | itself |
//! | edited in line 9 | a merge: the old line 2, and the new line 9 |
//! | edited in line 2, or deleted | a conflict, and under `force` the old file |

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::merge::merge;
use super::past::{self, Past};
use crate::base::{NameMatch, paths};
use crate::workspace::commit::journal::Step;
use crate::workspace::commit::{Home, Result, Watch, at};
use crate::workspace::node::{File, Node, State};
use crate::workspace::overlay::Overlay;
use crate::workspace::plan::Edit;
use crate::workspace::{Kind, Policy, names};

/// Its paths start from the home.
pub struct Reversal<'a> {
    home: &'a Home,
    policy: &'a Policy,
    watch: Watch,
    files: Overlay,
    /// The key of each path that the commits made.
    made: HashSet<String>,
    /// Where each file that goes back to its old path comes from.
    pub moves: BTreeMap<String, String>,
    /// Paths whose later state stands in the way. The edits replace it, so they must not land without `force`.
    pub conflicts: BTreeSet<String>,
    /// Paths whose old file the history no longer has. They stay as they are.
    pub lost: BTreeSet<String>,
    pub merged: BTreeSet<String>,
    /// Folders that stay, since they hold later work.
    pub stayed: BTreeSet<String>,
}

/// The files that one commit deleted, each with what it has since become at the path it was moved to.
type Deleted<'a> = HashMap<&'a str, (&'a Step, Option<Node>)>;

impl<'a> Reversal<'a> {
    /// `pasts` are of one store, and newest first.
    pub fn of(
        first: &Past<'a>,
        pasts: &[Past<'_>],
        policy: &'a Policy,
        watch: &Watch,
    ) -> Result<Self> {
        let mut this = Self {
            home: first.store.home,
            policy,
            watch: watch.clone(),
            files: past::files_for(first.store, pasts, watch),
            made: (pasts.iter().flat_map(|past| &past.journal.steps))
                .filter(|step| step.before == State::Absent)
                .map(|step| NameMatch::AnyCase.key(&step.path).into_owned())
                .collect(),
            moves: BTreeMap::new(),
            conflicts: BTreeSet::new(),
            lost: BTreeSet::new(),
            merged: BTreeSet::new(),
            stayed: BTreeSet::new(),
        };
        let count = pasts.iter().map(|past| past.journal.steps.len()).sum();
        let phase = watch.begin("comparing", Some(count));
        for past in pasts {
            let steps = past.journal.steps.iter();
            let mut deleted: Deleted = (steps.clone())
                .filter(|step| step.before.is_leaf() && step.after == State::Absent)
                .map(|step| (&*step.path, (step, None)))
                .collect();
            for step in steps.rev() {
                phase.step()?;
                // What is not inside is a folder on the way to the root.
                let inside = this.home.inside(&step.path);
                if let Some(path) = inside.or(this.home.is_root().then_some(&step.path)) {
                    policy.check_change(path, step.before.is_dir() || step.after.is_dir())?;
                    this.take_back(past, step, &mut deleted)?;
                }
            }
        }
        // A file that is as it was before a whole turn fits none of the turn's later commits, and loses nothing.
        let slots = this.files.slots();
        let changes = |path: &String| {
            slots
                .get(path)
                .is_some_and(|slot| !slot.now.same_as(&slot.before))
        };
        this.conflicts.retain(changes);
        this.merged.retain(changes);
        Ok(this)
    }

    /// Sorted by path.
    pub fn edits(&self) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        for (path, slot) in self.files.slots() {
            if !slot.now.same_as(&slot.before) {
                let is_folder = !slot.before.is_leaf() && !slot.now.is_leaf();
                self.policy
                    .check_change(&self.home.spell(path), is_folder)?;
                edits.push(Edit {
                    path: path.clone(),
                    before: slot.before.clone(),
                    after: slot.now.clone(),
                });
            }
        }
        Ok(edits)
    }

    fn take_back(&mut self, past: &Past<'_>, step: &Step, deleted: &mut Deleted<'_>) -> Result<()> {
        let path = &step.path;
        let now = self.present(step)?;
        let state = now.state();
        match (&step.before, &step.after, &now) {
            (_, State::Dir { .. }, Node::Dir(_)) if self.entries(path)?.is_empty() => {
                self.stayed.remove(path);
                self.put(path, Node::Absent)
            }
            (_, State::Dir { .. }, Node::Dir(_)) => {
                self.stayed.insert(path.clone());
                Ok(())
            }
            // What it made is gone already.
            (_, State::Dir { .. }, _) | (State::Absent, _, Node::Absent | Node::Dir(_)) => Ok(()),
            (State::Absent, ..) => {
                let is_edited = !state.same_content(&step.after);
                let source = step.from.as_ref().and_then(|from| deleted.get_mut(&**from));
                let mut is_carried = false;
                if let Some((source, carried)) = source {
                    let first = self.moves.remove(path).unwrap_or_else(|| path.clone());
                    self.moves.insert(source.path.clone(), first);
                    // Later text must not move from a hidden file to one that may be read.
                    if !state.matches(&step.after)
                        && self.policy.may_read(&self.home.spell(path))
                        && matches!(self.present(source)?, Node::Absent)
                    {
                        *carried = self.merged(past, source, step, &now)?;
                        is_carried = carried.is_some();
                    }
                }
                if is_edited && !is_carried {
                    self.conflicts.insert(path.clone());
                }
                self.put(path, Node::Absent)
            }
            (before, State::Absent, _) if state.same_content(before) => Ok(()),
            (before, ..) if state.matches(before) => Ok(()),
            (_, after, _) => {
                let carried = deleted.get_mut(&**path).and_then(|entry| entry.1.take());
                let node = match state.matches(after) {
                    true => carried,
                    false => self.merged(past, step, step, &now)?,
                };
                let is_in_the_way = node.is_none() && !state.matches(after);
                if is_in_the_way && past.is_preceded_by(path, &state, &self.watch) {
                    return Ok(());
                }
                let Some(node) =
                    node.map_or_else(|| past.old(step, &mut self.files), |node| Ok(Some(node)))?
                else {
                    self.lost.insert(path.clone());
                    return Ok(());
                };
                if is_in_the_way {
                    self.conflicts.insert(path.clone());
                }
                self.restore(path, node)
            }
        }
    }

    fn present(&mut self, step: &Step) -> Result<Node> {
        let path = &step.path;
        // Where letter case is ignored, the disk answers to a deleted name with the file's new one.
        if step.after == State::Absent
            && self.files.written(path).is_none()
            && self.made.contains(&*NameMatch::AnyCase.key(path))
            && self.files.kind(path).map_err(at(path))?.is_some()
            && matches!(self.files.disk.is_listed(path), Ok(false))
        {
            self.files.assume_absent(path);
        }
        past::load(&mut self.files, path)
    }

    /// `now`, without the change from what was before `first` to what `last` left. `None` is a conflict.
    fn merged(
        &mut self,
        past: &Past<'_>,
        first: &Step,
        last: &Step,
        now: &Node,
    ) -> Result<Option<Node>> {
        let (
            State::File { mode: old_mode, .. },
            State::File {
                mode: left_mode, ..
            },
            Node::File(file),
        ) = (&first.before, &last.after, now)
        else {
            return Ok(None);
        };
        let state = now.state();
        let body = if first.before.same_content(&last.after) || state.same_content(&first.before) {
            file.body.clone()
        } else {
            let Some(Node::File(old)) = past.old(first, &mut self.files)? else {
                return Ok(None);
            };
            if state.same_content(&last.after) {
                old.body
            } else {
                let Some(Node::File(left)) = past.left(last, &mut self.files)? else {
                    return Ok(None);
                };
                let bodies = [&left.body, &old.body, &file.body];
                let [left, old, now] = past::bytes_of(bodies, &self.files, &last.path)?;
                let Some(bytes) = merge(&left, &old, &now) else {
                    return Ok(None);
                };
                self.merged.insert(first.path.clone());
                bytes.into()
            }
        };
        // Each bit of the mode that the commit changed goes back.
        let changed = (old_mode ^ left_mode) & 0o777;
        let mode = file.mode.map(|mode| mode & !changed | old_mode & changed);
        Ok(Some(Node::File(File {
            body,
            mode,
            ..file.clone()
        })))
    }

    /// Puts `node` at `path`, with the folders that lead there, whatever is in the way.
    fn restore(&mut self, path: &str, node: Node) -> Result<()> {
        for folder in names::ancestors(path) {
            match self.files.kind(folder).map_err(at(folder))? {
                Some(Kind::Dir) => continue,
                Some(_) => _ = self.conflicts.insert(folder.to_owned()),
                None => {}
            }
            self.put(folder, Node::Dir(None))?;
        }
        let mut doomed = vec![(path.to_owned(), self.files.kind(path).map_err(at(path))?)];
        while let Some((entry, kind)) = doomed.pop() {
            if kind == Some(Kind::Dir) {
                self.stayed.remove(&entry);
                let entries = self.entries(&entry)?.into_iter();
                doomed.extend(entries.map(|(name, kind)| (paths::join(&entry, &name), Some(kind))));
            }
            if entry != path {
                self.put(&entry, Node::Absent)?;
            }
        }
        let is_folder = matches!(node, Node::Dir(_));
        self.put(path, node)?;
        if !self.made.contains(&*NameMatch::AnyCase.key(path)) {
            return Ok(());
        }
        let is_twin = |other: &&String| self.policy.name_match.same(other, path);
        match self.stayed.iter().find(is_twin).cloned() {
            Some(twin) => self.vacate(twin, path, is_folder),
            None => Ok(()),
        }
    }

    /// Removes the folder `twin`, which the disk takes for `path`. Its later work moves there, if that
    /// is a folder too.
    fn vacate(&mut self, twin: String, path: &str, is_folder: bool) -> Result<()> {
        if !is_folder {
            self.conflicts.insert(twin.clone());
        }
        let mut pending = vec![(twin, path.to_owned())];
        while let Some((from, to)) = pending.pop() {
            let node = past::load(&mut self.files, &from)?;
            if matches!(node, Node::Dir(_)) {
                self.stayed.remove(&from);
                for (name, _) in self.entries(&from)? {
                    pending.push((paths::join(&from, &name), paths::join(&to, &name)));
                }
            } else if is_folder {
                self.moves.insert(to.clone(), from.clone());
            }
            if is_folder && to != path {
                self.files.assume_absent(&to);
                self.put(&to, node)?;
            }
            self.put(&from, Node::Absent)?;
        }
        Ok(())
    }

    fn entries(&self, folder: &str) -> Result<Vec<(String, Kind)>> {
        self.files.list(folder).map_err(at(folder))
    }

    fn put(&mut self, path: &str, node: Node) -> Result<()> {
        self.files
            .put(path, path, node)
            .map_err(past::unloadable(path))
    }
}
