//! The files that a patch names.

use super::loss::{Cause, Loss};
use super::tools::{Extent, Place};
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::kit::Access;
use crate::patch::{FileOperation, PatchSet};

/// How many bytes of a patch are read for one unit of toil.
const BYTES_PER_UNIT: usize = 32;

impl Flow<'_> {
    pub(super) fn patched(&mut self, patches: &Value, access: Access, at: At) -> Vec<Place> {
        let lost = |cause| vec![Place::Lost(Loss::new(at.span, cause))];
        let mut places = Vec::new();
        // Anything but text raises, and so does a patch that does not parse.
        let may_be_text =
            |atom: &&Atom| atom.as_path().is_some() || matches!(atom, Atom::Unknown(_));
        for atom in patches.atoms().iter().filter(may_be_text) {
            let Some(text) = atom.exact() else {
                return lost(Cause::Patch);
            };
            if !self.toil(text.len() / BYTES_PER_UNIT, at.span) {
                return lost(Cause::Budget);
            }
            for diff in PatchSet::parse(&text).map_or(Vec::new(), |set| set.files) {
                let only_reads_source =
                    access == Access::Write && diff.operation == FileOperation::Copy;
                let paths = diff
                    .paths()
                    .into_iter()
                    .flatten()
                    .skip(usize::from(only_reads_source));
                places.extend(paths.map(|path| Place::Named(path.into(), Extent::File)));
            }
        }
        places
    }
}
