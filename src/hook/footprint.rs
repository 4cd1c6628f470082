//! [`Footprint`]: the paths of a program or of shell edits, and what among them a run would be denied.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Blocker;
use crate::base::glob::Glob;
use crate::base::paths;
use crate::engine::{Kit, Program};

/// What is in these folders differs from one process to the next.
const NOT_FILES: [&str; 3] = ["/dev", "/proc", "/sys"];
/// A line that names more is no edit of the project.
pub const MOST_OPENED: usize = 8;

/// What a program would read and write, in the root or not.
pub struct Footprint<'a> {
    pub kit: &'a Kit,
    pub reads: Vec<Glob>,
    pub writes: Vec<Glob>,
}

impl<'a> Footprint<'a> {
    pub fn of(program: &Program, kit: &'a Kit) -> Self {
        let [reads, writes] = program.intentions();
        Footprint { kit, reads, writes }
    }

    /// The files and folders outside the root that the run must read, of its own and of `named`,
    /// unless it would be denied all the same.
    pub fn to_open(
        &self,
        mut named: BTreeSet<String>,
        most: usize,
    ) -> Result<Vec<PathBuf>, Blocker> {
        if self.writes.iter().any(Glob::is_absolute) {
            return Err(Blocker::Outside);
        }
        if (self.writes.iter()).any(|glob| self.kit.protects(&glob.prefix())) {
            return Err(Blocker::Protected);
        }
        let mut globs = self.reads.iter().chain(&self.writes);
        if globs.any(|glob| glob.prefix().len() > paths::MAX_PATH) {
            return Err(Blocker::Denied);
        }
        if self.crosses_link() {
            return Err(Blocker::Link);
        }
        let outside = self.reads.iter().filter(|glob| glob.is_absolute());
        named.extend(outside.map(Glob::prefix));
        let is_given = |path: &&String| {
            let mut roots = self.kit.read_roots().iter();
            roots.any(|root| paths::strip_folder(path, root).is_some())
        };
        let missing = named.iter().filter(|path| !is_given(path));
        let opened: Option<_> = missing.map(|path| openable(Path::new(path))).collect();
        (opened.filter(|_| named.len() <= most)).ok_or(Blocker::Unopened)
    }

    /// Whether it writes what git ignores. Of a glob, one name that it matches is tried.
    pub fn writes_ignored(&self) -> bool {
        let example = |glob: &Glob| match glob.is_literal() {
            true => glob.prefix(),
            false => glob.to_string().trim_end_matches("/**").replace('*', "x"),
        };
        self.kit.ignores_any(self.writes.iter().map(example))
    }

    /// Whether git ignores the nearest entry, at or above a written path, that passes `test`.
    pub fn writes_in_ignored(&self, test: fn(&Path) -> bool) -> bool {
        let is_there = |path: &&Path| test(&self.kit.root().join(path));
        let nearest = |glob: &Glob| {
            let prefix = glob.prefix();
            let found = Path::new(&prefix).ancestors().find(is_there)?.to_str()?;
            (!matches!(found, "" | ".")).then(|| found.to_owned())
        };
        self.kit.ignores_any(self.writes.iter().filter_map(nearest))
    }

    /// Whether the fixed part of some glob leads through a link: out of the root, or for a write, at all.
    fn crosses_link(&self) -> bool {
        let root = self.kit.root();
        let link_in = |glob: &Glob| {
            let path = root.join(Some(glob).filter(|glob| !glob.is_absolute())?.prefix());
            let (spelt, real) = path
                .ancestors()
                .find_map(|known| Some((known, known.canonicalize().ok()?)))?;
            (real != spelt).then_some(real)
        };
        let mut read_through = self.reads.iter().filter_map(link_in);
        read_through.any(|real| !real.starts_with(root))
            || self.writes.iter().any(|glob| link_in(glob).is_some())
    }
}

/// The path itself or, where an earlier command is yet to make it, the nearest folder above it.
fn openable(path: &Path) -> Option<PathBuf> {
    let found = path.ancestors().find(|known| known.exists())?;
    let real = found.canonicalize().ok()?;
    let is_special = NOT_FILES
        .iter()
        .any(|top| path.starts_with(top) || real.starts_with(top));
    (!is_special && (found.is_file() || found.is_dir())).then(|| found.to_owned())
}
