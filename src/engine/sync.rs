//! [`Kit::sync`]: the one step that starts a kit's MCP servers without a run.

use std::path::Path;

use super::Kit;
use crate::kit::{self, KitError};
use crate::tools::servers;

impl Kit {
    /// Starts the MCP servers of a kit, stores their tools' signatures beside it, and records that this
    /// user lets runs in this root start them. It returns a report for a person.
    ///
    /// It runs the kit's commands outside the sandbox, so call it only for a kit that you trust.
    pub fn sync(name: &str, root: impl AsRef<Path>) -> Result<String, KitError> {
        let mut report = String::new();
        Self::new(root.as_ref(), |folder| {
            let definition = kit::load_unsynced(name, folder)?;
            report =
                servers::sync(&definition, folder).map_err(|why| why.in_kit(&definition.name))?;
            kit::load(name, folder)
        })?;
        Ok(report)
    }
}
