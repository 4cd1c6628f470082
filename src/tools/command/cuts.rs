//! [`Cuts`]: keeps a command's output from landing in a file with its middle cut.
//!
//! The line that stands for the middle holds a count of bytes, so no other text is likely to have it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use memchr::memmem;

use crate::base::ToolError;
use crate::tools::Result;
use crate::workspace::{Pending, Workspace};

/// The lines that stand for what was cut in this run, each with its tool and whether that passed.
#[derive(Default)]
pub struct Cuts(pub(super) BTreeMap<String, (String, bool)>);

impl Cuts {
    /// Denies the run if a pending file holds such a line. A log only warns: that is a `.log` file, or a
    /// failed command's output.
    pub fn ensure_unwritten(&self, workspace: &mut Workspace) -> Result<()> {
        for (line, (tool, passed)) in &self.0 {
            for path in holders(workspace, line)? {
                let why = format!(
                    "{tool}'s output was truncated, and {path} would hold {line:?} in place of its middle; raise the tool's `max_output` in the kit, or have the command write the file and name that in `keep`"
                );
                if *passed && !path.ends_with(".log") {
                    return Err(ToolError::Denied(why));
                }
                workspace.warn(why);
            }
        }
        Ok(())
    }
}

/// The pending files that hold `line`.
fn holders(workspace: &Workspace, line: &str) -> Result<Vec<String>> {
    let mut holders = Vec::new();
    for (path, pending) in workspace.pending() {
        let Pending::File { content, .. } = pending else {
            continue;
        };
        workspace.budget().check()?;
        let mut search = Search {
            wanted: line.as_bytes(),
            window: Vec::new(),
            is_found: false,
        };
        // A file that cannot be read was only moved, and the commit deals with it.
        if content.write_to(&mut search).is_ok() && search.is_found {
            holders.push(workspace.policy().spell(&path));
        }
    }
    Ok(holders)
}

/// Looks through a file in pieces, since one that was moved may not fit in memory.
struct Search<'a> {
    wanted: &'a [u8],
    window: Vec<u8>,
    is_found: bool,
}

impl Write for Search<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(64 << 10)];
        self.window.extend(piece);
        self.is_found |= memmem::find(&self.window, self.wanted).is_some();
        let seen = self.window.len().saturating_sub(self.wanted.len());
        self.window.drain(..seen);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
