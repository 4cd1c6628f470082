//! [`Pending`]: a run's writes so far, for a sandbox to lay over the disk.

use std::io::{self, Write};
use std::path::PathBuf;

use super::node::{Body, Kind, Node};
use super::{Workspace, names};

/// What is to stand at a path once the run commits.
#[derive(Debug)]
pub enum Pending<'a> {
    /// Nothing, here or below.
    Deleted,
    /// A folder.
    Dir,
    /// A regular file.
    File {
        content: PendingContent<'a>,
        /// Its permission bits, unless they are left to the umask.
        mode: Option<u32>,
    },
    /// A link with this target.
    Link(PathBuf),
}

/// The bytes of a pending file. Those of one that was only moved may still be on the disk.
#[derive(Debug)]
pub struct PendingContent<'a>(&'a Body);

impl PendingContent<'_> {
    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        self.0.stream(|piece| out.write_all(piece))
    }
}

impl Workspace {
    /// The pending writes, by path from the root. A folder comes before its entries.
    pub fn pending(&self) -> impl Iterator<Item = (PathBuf, Pending<'_>)> {
        let slots = self.overlay.slots();
        slots.iter().filter_map(|(path, slot)| {
            let parent = slots.get(names::split(path).0);
            if slot.now.same_as(&slot.before)
                || parent.is_some_and(|slot| slot.now.kind() != Some(Kind::Dir))
            {
                return None;
            }
            let entry = match &slot.now {
                Node::Absent => Pending::Deleted,
                Node::Dir(_) => Pending::Dir,
                Node::File(file) => Pending::File {
                    content: PendingContent(&file.body),
                    mode: file.mode,
                },
                Node::Link(target) => Pending::Link(names::to_os(target).into_owned().into()),
            };
            Some((names::to_os(path).into_owned().into(), entry))
        })
    }
}
