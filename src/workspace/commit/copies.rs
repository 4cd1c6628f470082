//! [`Copies`]: the new content that the history keeps of a commit, for a later merge or diff.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use super::journal::{self, Act};
use super::stage::{Filled, write_body};
use super::store::Store;
use super::{Job, Present, Watch, fault};
use crate::sys::Dir;
use crate::workspace::node::Body;
use crate::workspace::plan::Edit;

/// The content of [`journal::COPIES`]: each new file's, unless a slot will have it as an old file's.
pub struct Copies<'a> {
    pieces: Vec<&'a Body>,
    /// For each edit.
    pub places: Vec<Option<(u64, u64)>>,
    pub length: u64,
    /// It holds a file that the tree's owner may not read.
    is_secret: bool,
}

impl<'a> Copies<'a> {
    pub fn of(
        job: &Job<'a>,
        present: &Present,
        filled: &[Filled],
        heir: Option<(u32, u32)>,
    ) -> Self {
        let olds: HashSet<_> = present
            .iter()
            .filter_map(|(state, _)| state.digest())
            .collect();
        let mut copies = Self {
            pieces: Vec::new(),
            places: Vec::new(),
            length: 0,
            is_secret: false,
        };
        for (edit, filled) in job.plan.edits.iter().zip(filled) {
            let is_needed = may_be_read(job, edit)
                && filled
                    .state
                    .digest()
                    .is_some_and(|digest| !olds.contains(digest));
            let place = edit.after.file().filter(|_| is_needed).map(|file| {
                let place = (copies.length, file.body.size());
                copies.length += place.1;
                copies.pieces.push(&file.body);
                place
            });
            copies.places.push(place);
            copies.is_secret |= (heir.zip(filled.stat))
                .is_some_and(|(heir, stat)| stat.owner.0 != heir.0 && stat.mode & 0o004 == 0);
        }
        copies
    }

    pub fn write(&self, store: &Store<'_>, folder: &Dir, watch: &Watch) -> io::Result<()> {
        let mut file = BufWriter::new(match self.is_secret {
            true => folder.create_file(journal::COPIES, 0o600)?,
            false => store.create_file(folder, journal::COPIES, 0o600)?,
        });
        fault::point()?;
        self.pieces
            .iter()
            .try_for_each(|body| write_body(body, &mut file, watch))?;
        file.flush()
    }
}

/// Whether a merge or a diff may ever ask for what this edit leaves.
fn may_be_read(job: &Job<'_>, edit: &Edit) -> bool {
    match job.purpose.act() {
        _ if job.is_short_of_room => false,
        Act::Commit => true,
        // Where an undo brings back a deleted file, a redo deletes it and merges nothing.
        Act::Undo => edit.before.is_leaf() || job.moves.contains_key(&edit.path),
        // It does not stay in the history.
        Act::Redo => false,
    }
}
