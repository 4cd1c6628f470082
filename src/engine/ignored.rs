//! Whether git would ignore a path in a [`Kit`]'s root, for a front end that decides before any run.

use std::sync::Arc;

use super::Kit;
use super::plan::unchecked_policy;
use crate::base::{Budget, Cancel};
use crate::workspace::{Kind, Workspace};

impl Kit {
    /// Whether git ignores one of these normalised paths. What does not exist yet may become a folder.
    pub(crate) fn ignores_any(&self, mut paths: impl Iterator<Item = String>) -> bool {
        let budget = Arc::new(Budget::new(self.limits(), Cancel::default()));
        Workspace::open(&unchecked_policy(self), budget).is_ok_and(|workspace| {
            paths.any(|path| {
                let is_a_file = self.root().join(&path).is_file();
                let kind = if is_a_file { Kind::File } else { Kind::Dir };
                workspace.is_ignored(&path, kind).unwrap_or(false)
            })
        })
    }
}
