//! What it takes to make a command's writes the run's own. Each path is normalised and passes through
//! no link. The program has not looked at these files, so its `looks` stay as they are.

use super::node::{Body, File, Kind, Node};
use super::{Result, Workspace};
use crate::base::ToolError;

impl Workspace {
    /// What is at a path, whatever the read scope. It is not for a program to see.
    pub fn kind_at(&mut self, path: &str) -> Result<Option<Kind>> {
        (self.overlay.kind(path)).map_err(|error| ToolError::os(error, path))
    }

    /// Whether a folder has no entries, whatever the read scope.
    pub fn is_empty(&self, folder: &str) -> Result<bool> {
        let entries = self.overlay.list(folder);
        Ok(entries
            .map_err(|error| ToolError::os(error, folder))?
            .is_empty())
    }

    /// Whether a file in the read scope has these bytes and these permission bits.
    pub fn holds_file(&mut self, path: &str, bytes: &[u8], mode: u32) -> Result<bool> {
        let holds = |file: &File| file.body.bytes().is_ok_and(|own| own == bytes);
        Ok(self.policy.may_read(path)
            && self.overlay.node(path, path)?.file().is_some_and(holds)
            && self.mode(path)? == mode)
    }

    /// Gives a file in the read scope these bytes and these permission bits, or makes a file.
    pub fn put_file(&mut self, path: &str, bytes: Vec<u8>, mode: u32) -> Result<()> {
        let place = self.writable(path)?.0;
        let body = Body::from(bytes);
        let Some(is_same) = self
            .overlay
            .node(&place.real, path)?
            .file()
            .map(|old| old.body.same_as(&body))
        else {
            // An undo has to read it.
            let mode = Some(mode | 0o400);
            return self.create(
                &place,
                Node::File(File {
                    mode,
                    ..File::new(body)
                }),
            );
        };
        if !is_same {
            // A command that has changed the mode has dealt with any write protection.
            if self.mode(path)? != mode {
                self.set_mode(path, mode | 0o600)?;
            }
            let old = self.file_to_write(&place)?;
            self.forget_endings(&place);
            self.replace(&place, old, body)?;
        }
        self.set_mode(path, mode)
    }
}
