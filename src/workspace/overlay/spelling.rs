//! Gives each entry one spelling, on a disk that answers to several.
//!
//! Where the disk lists `README.md`, a program that names `readme.md` means that file. Without this,
//! the two would get a slot each, and a read of one would miss a write to the other. A name that the
//! disk lacks keeps the spelling that the run first wrote it with.

use std::io;

use foldhash::HashMap;

use super::Overlay;
use crate::base::{NameMatch, paths};
use crate::sys::OsError;
use crate::workspace::{disk, names};

/// The listings are dropped when they hold more names than this.
const MOST_LISTED: usize = 100_000;

#[derive(Default)]
pub(super) struct Spellings {
    pub rule: NameMatch,
    /// The paths that have had a slot, by their key.
    written: HashMap<String, Vec<String>>,
    /// The names in each folder of the disk that was looked at, by their key.
    listed: HashMap<String, HashMap<String, Vec<String>>>,
    listed_names: usize,
}

impl Spellings {
    pub fn note_slot(&mut self, path: &str) {
        if self.rule != NameMatch::Exact {
            let twins = self.written.entry(self.rule.key(path).into()).or_default();
            if !twins.iter().any(|twin| twin == path) {
                twins.push(path.to_owned());
            }
        }
    }
}

impl Overlay {
    /// This overlay, for a disk that compares names so.
    pub fn comparing(mut self, rule: NameMatch) -> Self {
        self.spellings.rule = rule;
        self
    }

    /// The one spelling of `path`, whose folder has its own already.
    pub fn spelling(&mut self, path: String) -> io::Result<String> {
        let rule = self.spellings.rule;
        if rule == NameMatch::Exact || path == "." || paths::is_outside(&path) {
            return Ok(path);
        }
        let twins = self.spellings.written.get(&*rule.key(&path));
        let mut is_freed = false;
        for twin in twins.into_iter().flatten() {
            match self.written(twin).map(|node| node.kind()) {
                Some(Some(_)) => return Ok(twin.clone()),
                Some(None) => is_freed = true,
                None => {}
            }
        }
        if is_freed {
            self.assume_absent(&path);
            return Ok(path);
        }
        if self.disk.stat(&path)?.is_none() {
            return Ok(path);
        }
        let (folder, name) = names::split(&path);
        let mut found = self.listed_as(folder, name);
        if found.is_none() {
            self.list_spellings(folder)?;
            found = self.listed_as(folder, name);
        }
        // The disk answers to a name of which we know nothing, like FAT's `PROGRA~1`. No scope would hold.
        Ok(paths::join(folder, &found.ok_or(OsError::BadName)?))
    }

    fn listed_as(&self, folder: &str, name: &str) -> Option<String> {
        let Spellings { rule, listed, .. } = &self.spellings;
        let twins = listed.get(folder)?.get(&*rule.key(name))?;
        let exact = twins.iter().find(|twin| *twin == name);
        exact.or(twins.first()).cloned()
    }

    fn list_spellings(&mut self, folder: &str) -> io::Result<()> {
        let entries = disk::unless_missing(self.disk.list(folder))?.unwrap_or_default();
        let spellings = &mut self.spellings;
        if spellings.listed_names > MOST_LISTED {
            (spellings.listed, spellings.listed_names) = Default::default();
        }
        spellings.listed_names += entries.len();
        let mut by_key = HashMap::<String, Vec<String>>::default();
        for (name, _) in entries {
            let key = spellings.rule.key(&name).into_owned();
            by_key.entry(key).or_default().push(name);
        }
        spellings.listed.insert(folder.to_owned(), by_key);
        Ok(())
    }
}
