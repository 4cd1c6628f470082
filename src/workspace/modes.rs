//! Changes to a file that leave its content as it is: its permission bits, and its time.
//!
//! Like any change, each lands as a new file in the place of the old one. So it is a move to the same
//! path, and needs what a move needs: the right to read the file, and to change its folder.

use super::access::{Last, Place};
use super::node::{DirAttributes, File, Node};
use super::{Result, Workspace};
use crate::base::ToolError;
use crate::sys::{self, OsError};

impl Workspace {
    /// The permission bits of a file or a folder. Links are followed.
    pub fn mode(&mut self, path: &str) -> Result<u32> {
        let place = self.place_to_read(path, Last::Follow)?;
        let mode = match self.overlay.written(&place.real) {
            Some(node) => mode_of(node),
            None => (self.overlay.disk.stat(&place.real))
                .map_err(|error| place.error(error))?
                .map(|stat| stat.mode),
        };
        mode.map(|mode| mode & 0o777)
            .ok_or_else(|| self.missing(&place))
    }

    /// Sets the permission bits of a file, or of a folder that the run has made. Links are followed.
    pub fn set_mode(&mut self, path: &str, mode: u32) -> Result<()> {
        let (place, node) = self.node_to_restamp(path)?;
        let refused = |why: &str| Err(place.error(OsError::Unsupported).with_note(why));
        let was_folder = |this: &Self| {
            let slot = this.overlay.slots().get(&place.real);
            slot.is_none_or(|slot| matches!(slot.before, Node::Dir(_)))
        };
        let new = match node {
            Node::Absent => return Err(self.missing(&place)),
            _ if mode > 0o777 => {
                return Err(ToolError::value(format!(
                    "the mode {mode:#o} has more than permission bits; write it in octal, like 0o755"
                )));
            }
            _ if mode_of(&node).is_some_and(|old| old & 0o777 == mode) => return Ok(()),
            Node::File(_) if mode & 0o400 == 0 => {
                return refused("its owner must be able to read a file, or it could not be undone");
            }
            Node::File(file) => {
                let owner = file.origin.as_ref().map(|origin| origin.stat.owner.0);
                if owner.is_some_and(|owner| ![0, owner].contains(&sys::user())) {
                    let why = "only a file's owner can change its mode";
                    return Err(place.error(OsError::Forbidden).with_note(why));
                }
                Node::File(File {
                    mode: Some(mode),
                    ..file
                })
            }
            Node::Dir(old) if mode & 0o700 == 0o700 && !was_folder(self) => {
                let owner = old.and_then(|old| old.owner);
                Node::Dir(Some(DirAttributes { mode, owner }))
            }
            _ => {
                return refused(
                    "only a new folder can be given a mode, and its owner keeps every right; use the real chmod",
                );
            }
        };
        self.create(&place, new)
    }

    /// Makes an empty file, or gives a file the time of the commit. Links are followed.
    pub fn touch(&mut self, path: &str) -> Result<()> {
        let (place, node) = self.node_to_restamp(path)?;
        let file = match node {
            Node::File(file) => File {
                is_touched: true,
                ..file
            },
            Node::Absent if !place.wants_folder() => File::new(Vec::new().into()),
            Node::Absent => return Err(self.missing(&place)),
            _ => return Err(place.error(OsError::IsAFolder)),
        };
        self.create(&place, Node::File(file))
    }

    fn node_to_restamp(&mut self, path: &str) -> Result<(Place, Node)> {
        let place = self.place_to_write(path, Last::Follow)?;
        self.admit_read(&place)?;
        match self.overlay.entry(&place.real, &place.given)?.clone() {
            Node::File(_) if place.wants_folder() => Err(place.error(OsError::NotAFolder)),
            node => Ok((place, node)),
        }
    }
}

pub(super) fn mode_of(node: &Node) -> Option<u32> {
    match node {
        Node::File(file) => Some(file.mode.unwrap_or_else(|| 0o666 & !sys::umask())),
        Node::Dir(Some(attributes)) => Some(attributes.mode),
        Node::Dir(None) => Some(0o777 & !sys::umask()),
        Node::Absent | Node::Link(_) => None,
    }
}
