//! [`Plan`]: every change of one run, with the content before and after. `diff` shows it, `json`
//! stores it, and `commit` lands it.

pub(super) mod binary;
mod diff;
mod json;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::node::{Node, Seen, State};
use super::{Policy, Workspace, names};

/// The changes that a program would make. They land together or not at all.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) policy: Arc<Policy>,
    pub(super) disk: Disk,
    /// Sorted by path, so a folder comes before its entries.
    pub(super) edits: Vec<Edit>,
    /// What the program read by name, sorted by path.
    pub(super) reads: Vec<(String, Seen)>,
}

#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub path: String,
    pub before: Node,
    pub after: Node,
}

impl Edit {
    /// Whether the old file has UTF-8's byte order mark, and the new one has not.
    fn drops_mark(&self) -> bool {
        let has_mark = |node: &Node| {
            Some(
                node.file()?
                    .body
                    .bytes()
                    .ok()?
                    .starts_with("\u{feff}".as_bytes()),
            )
        };
        has_mark(&self.before) == Some(true) && has_mark(&self.after) == Some(false)
    }

    /// If the new file is the old one with more after it, that part.
    fn appended(&self) -> Option<Vec<u8>> {
        let (old, new) = (
            self.before.file()?,
            self.after.file().filter(|new| new.keeps_old)?,
        );
        let (old, new) = (old.body.bytes().ok()?, new.body.bytes().ok()?);
        Some(new.strip_prefix(&*old)?.to_vec())
    }
}

/// A file that had other content, here or where it was moved from.
pub struct Rewrite<'a> {
    pub path: &'a str,
    /// Its bytes before and after, unless one of them was left on the disk for its size.
    pub texts: Option<[Cow<'a, [u8]>; 2]>,
}

/// One changed path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The path, relative to the root.
    pub path: String,
    /// What happens to it.
    pub kind: ChangeKind,
}

/// What happens to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It did not exist.
    Created,
    /// It has other content.
    Modified,
    /// It no longer exists.
    Deleted,
}

impl std::fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
        })
    }
}

/// What stands at a path, as far as a list of changes cares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Nothing,
    Folder,
    /// A file or a link.
    Leaf,
}

impl From<&Node> for Shape {
    fn from(node: &Node) -> Self {
        match node {
            Node::Absent => Self::Nothing,
            Node::Dir(_) => Self::Folder,
            Node::File(_) | Node::Link(_) => Self::Leaf,
        }
    }
}

/// Lists the changes from each path's shape before and after. A folder that they imply is left out.
pub(super) fn changes<'a>(
    shapes: impl Iterator<Item = (&'a str, Shape, Shape)> + Clone,
) -> Vec<Change> {
    let parents: BTreeSet<&str> = shapes
        .clone()
        .map(|(path, ..)| names::split(path).0)
        .collect();
    let change = |(path, before, after): (&str, Shape, Shape)| {
        let kind = match (before, after) {
            (Shape::Leaf, Shape::Leaf) => ChangeKind::Modified,
            (Shape::Leaf, _) => ChangeKind::Deleted,
            (_, Shape::Leaf) => ChangeKind::Created,
            _ if parents.contains(path) => return None,
            (Shape::Folder, _) => ChangeKind::Deleted,
            _ => ChangeKind::Created,
        };
        Some(Change {
            path: path.to_owned(),
            kind,
        })
    };
    let mut changes: Vec<Change> = shapes.filter_map(change).collect();
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

impl Workspace {
    /// The pending writes that change something.
    pub fn plan(&mut self) -> Plan {
        let mut edits = Vec::new();
        let mut split = BTreeSet::new();
        for (path, slot) in self.overlay.slots() {
            let mut after = slot.now.clone();
            if let Node::File(file) = &mut after {
                file.body = file.body.encoded();
            }
            // Whether a write changed a file outside the read scope would confirm a guess at it.
            let is_blind =
                after.file().is_some_and(|file| !file.keeps_old) && !self.policy.may_read(path);
            if !is_blind && after.same_as(&slot.before) {
                if after.file().is_some_and(|file| !file.is_as_read()) {
                    self.notes.unchanged.insert(path.clone());
                }
                continue;
            }
            let origin = after.file().and_then(|file| file.origin.as_deref());
            split.extend(
                origin
                    .filter(|origin| origin.stat.links > 1)
                    .map(|origin| origin.path.clone()),
            );
            edits.push(Edit {
                path: path.clone(),
                before: slot.before.clone(),
                after,
            });
        }
        if !split.is_empty() {
            let paths = names::listed(&split);
            self.warn(format!(
                "a hard link is split: the other names of {paths} keep the old content"
            ));
        }
        let unmarked = edits
            .iter()
            .filter(|edit| self.notes.looks.hid_encoding(&edit.path) && edit.drops_mark());
        let unmarked = names::listed(unmarked.map(|edit| &edit.path));
        if !unmarked.is_empty() {
            self.warn(format!(
                "the byte order mark of {unmarked} was hidden from the program, and is now gone; \
                 to keep it, write the text back to the same file"
            ));
        }
        let mut reads = Vec::new();
        if !edits.is_empty() {
            reads.extend(
                self.overlay
                    .seen()
                    .map(|(path, seen)| (path.clone(), seen.clone())),
            );
            reads.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        }
        Plan {
            policy: self.policy.clone(),
            disk: self.overlay.disk.afresh(),
            edits,
            reads,
        }
    }
}

impl Plan {
    /// A plan that no program made. The edits are sorted by path.
    pub(super) fn of_edits(policy: Arc<Policy>, disk: Disk, edits: Vec<Edit>) -> Self {
        Self {
            policy,
            disk,
            edits,
            reads: Vec::new(),
        }
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// The changed paths, sorted. A folder is listed only if no change below it implies it.
    pub fn changes(&self) -> Vec<Change> {
        changes(
            self.edits
                .iter()
                .map(|edit| (&*edit.path, (&edit.before).into(), (&edit.after).into())),
        )
    }

    /// The paths that the program read by name, but for the links on its way.
    pub fn paths_read(&self) -> impl Iterator<Item = &str> {
        let read = self
            .reads
            .iter()
            .filter(|(_, seen)| !matches!(seen.state, State::Link { .. }));
        read.map(|(path, _)| &**path)
    }

    /// The files that get other content, among those that may be read and whose path is wanted.
    pub fn rewrites(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Rewrite<'_>> {
        let edits = self.edits.iter().filter(|edit| is_wanted(&edit.path));
        Vec::from_iter(edits.filter_map(|edit| {
            let new = edit.after.file()?;
            let (source, old) = match (edit.before.file(), new.moved_from(&edit.path)) {
                (Some(old), _) => (&edit.path, &old.body),
                (None, origin) => origin.map(|origin| (&origin.path, &origin.body))?,
            };
            let is_readable = self.policy.may_read(source) && self.policy.may_read(&edit.path);
            if !is_readable || old.is(&new.body) {
                return None;
            }
            let texts = (!old.is_unread() && !new.body.is_unread())
                .then(|| Some([old.bytes().ok()?, new.body.bytes().ok()?]));
            Some(Rewrite {
                path: &edit.path,
                texts: texts.flatten(),
            })
        }))
    }

    fn edit(&self, path: &str) -> Option<&Edit> {
        let index = self
            .edits
            .binary_search_by(|edit| edit.path.as_str().cmp(path))
            .ok()?;
        Some(&self.edits[index])
    }
}
