//! [`Overlay`]: a run's pending writes, above the [`Disk`]. Its paths are real and already checked.
//!
//! Invariant: when a folder is removed or moved, each entry below it has a slot of its own. So a
//! look-up needs only the slot of its path, or failing that the disk, and never the slots above it.

mod spelling;
mod writes;

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::sync::Arc;

use foldhash::HashMap;

use super::batches::Trail;
use super::disk::{self, Disk};
use super::node::{Body, File, Kind, Node, Origin, Seen};
use super::unread::Unread;
use super::{Result, names, policy};
use crate::base::{Budget, ToolError, paths};

/// Of the files that are only moved or deleted, this much is loaded, so that the diff and the plan of an
/// ordinary run hold their text. The rest stay on the disk.
const SHOWN_BYTES: u64 = 4 << 20;

pub struct Overlay {
    pub disk: Disk,
    pub budget: Arc<Budget>,
    slots: BTreeMap<String, Slot>,
    /// What each path's slot held before a batch changed it, if it had one.
    trail: Trail<Option<Node>>,
    /// The file last read from the disk, since a write to it usually follows.
    recent: Option<(String, Node)>,
    /// What the run first saw at each path that it read. A run that cannot write keeps none.
    seen: Option<HashMap<String, Seen>>,
    /// What is left of [`SHOWN_BYTES`].
    room_to_show: u64,
    spellings: spelling::Spellings,
}

/// A path that the run has written.
#[derive(Clone, Debug)]
pub struct Slot {
    pub before: Node,
    pub now: Node,
    /// The bytes charged to the budget.
    held: u64,
}

impl Overlay {
    pub fn new(disk: Disk, budget: Arc<Budget>, remembers_reads: bool) -> Self {
        let seen = remembers_reads.then(HashMap::default);
        Self {
            disk,
            budget,
            slots: BTreeMap::new(),
            trail: Trail::default(),
            recent: None,
            seen,
            room_to_show: SHOWN_BYTES,
            spellings: Default::default(),
        }
    }

    pub fn slots(&self) -> &BTreeMap<String, Slot> {
        &self.slots
    }

    pub fn seen(&self) -> impl Iterator<Item = (&String, &Seen)> {
        self.seen.iter().flatten()
    }

    /// The node at `path`, if the run has written there.
    pub fn written(&self, path: &str) -> Option<&Node> {
        self.slots.get(path).map(|slot| &slot.now)
    }

    /// The node at `path`, if it is in memory.
    fn loaded(&self, path: &str) -> Option<&Node> {
        let recent = self.recent.as_ref().filter(|recent| recent.0 == path);
        self.written(path).or(recent.map(|recent| &recent.1))
    }

    pub fn kind(&mut self, path: &str) -> io::Result<Option<Kind>> {
        match self.loaded(path) {
            Some(node) => Ok(node.kind()),
            None => Ok(self.disk.stat(path)?.map(|stat| stat.kind)),
        }
    }

    /// Whether `path` is known to hold no link, without a look at each folder on the way.
    pub fn is_plain(&mut self, path: &str) -> bool {
        // The disk finds nothing behind a link, and a pending link leaves nothing behind itself.
        match self.kind(path) {
            _ if paths::is_outside(path) => false,
            Ok(None) => matches!(self.kind(names::split(path).0), Ok(Some(Kind::Dir))),
            found => matches!(found, Ok(Some(Kind::File | Kind::Dir))),
        }
    }

    /// Lays the pending writes over the entries that the disk has in `folder`.
    pub fn merge(&self, folder: &str, entries: &mut Vec<(String, Kind)>) {
        // For a new folder, the disk can only have answered with one that is spelt otherwise.
        if (self.slots.get(folder)).is_some_and(|slot| slot.before.kind().is_none()) {
            entries.clear();
        }
        let prefix = paths::join(folder, "");
        let mut written = BTreeMap::new();
        let mut from = prefix.clone();
        // The slots below a subfolder are jumped over, so that a walk stays linear.
        'jump: loop {
            for (path, slot) in self
                .slots
                .range::<str, _>((Bound::Included(&*from), Bound::Unbounded))
            {
                let Some(name) = path.strip_prefix(&prefix) else {
                    break;
                };
                if let Some((subfolder, _)) = name.split_once('/') {
                    // `0` is the character after `/`.
                    from = format!("{prefix}{subfolder}0");
                    continue 'jump;
                }
                written.insert(name, slot.now.kind());
            }
            break;
        }
        if !written.is_empty() {
            entries.retain(|(name, _)| !written.contains_key(name.as_str()));
            entries.extend(
                written
                    .into_iter()
                    .filter_map(|(name, kind)| Some((name.to_owned(), kind?))),
            );
        }
    }

    /// The entries of a folder, sorted. scantpy's state is not among them, nor a `.scantpy` that holds
    /// nothing else, so they are never copied, and never keep a folder from being moved or deleted.
    pub fn list(&self, folder: &str) -> io::Result<Vec<(String, Kind)>> {
        let mut entries = disk::unless_missing(self.disk.list(folder))?.unwrap_or_default();
        self.merge(folder, &mut entries);
        entries.retain(|(name, kind)| {
            let path = || paths::join(folder, name);
            match &**name {
                _ if *kind != Kind::Dir => true,
                "state" => !policy::is_state(&path()),
                ".scantpy" => !self.holds_only_state(&path()),
                _ => true,
            }
        });
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    /// Whether the folder at `path` is a `.scantpy` that is there for the state alone.
    pub fn holds_only_state(&self, path: &str) -> bool {
        names::split(path).1 == ".scantpy"
            && self.written(path).is_none()
            && self.list(path).is_ok_and(|inside| inside.is_empty())
    }

    /// The node at `path`, read from the disk if need be. Errors name `shown`.
    pub fn node(&mut self, path: &str, shown: &str) -> Result<&Node> {
        if let Some(slot) = self.slots.get_mut(path) {
            slot.load(path, shown, &self.budget)?;
        } else if self.loaded(path).is_none_or(Node::is_unread) {
            self.recent = None;
            self.recent = Some((path.to_owned(), self.load(path, shown, u64::MAX)?));
        }
        Ok(self.loaded(path).unwrap_or(&Node::Absent))
    }

    /// As [`Overlay::node`], for a caller that does not look into a file. Its body may be [`Unread`].
    pub fn entry(&mut self, path: &str, shown: &str) -> Result<&Node> {
        if self.loaded(path).is_none() {
            self.recent = None;
            let node = self.load(path, shown, self.room_to_show)?;
            let weight = node.file().map_or(0, |file| file.body.weight());
            self.room_to_show = self.room_to_show.saturating_sub(weight as u64);
            self.recent = Some((path.to_owned(), node));
        }
        Ok(self.loaded(path).unwrap_or(&Node::Absent))
    }

    /// As [`Overlay::node`], and the commit will be refused if the disk no longer agrees.
    pub fn read(&mut self, path: &str, shown: &str) -> Result<&Node> {
        self.node(path, shown)?;
        if let (Some(seen), Some((recent, node))) = (&mut self.seen, &self.recent)
            && recent == path
            && !seen.contains_key(path)
        {
            seen.insert(path.to_owned(), node.into());
        }
        // A file that the run changes is checked anyway, unless the change is taken back.
        if let (Some(seen), Some(slot)) = (&mut self.seen, self.slots.get(path))
            && self.trail.depth() > 0
            && let Some(origin) = slot.now.file().and_then(|file| file.origin.as_deref())
            && !seen.contains_key(&origin.path)
        {
            seen.insert(origin.path.clone(), origin.into());
        }
        self.node(path, shown)
    }

    /// A file of more than `largest` bytes stays unread.
    fn load(&mut self, path: &str, shown: &str, largest: u64) -> Result<Node> {
        let failed = |error: io::Error| ToolError::os(error, shown);
        let Some(stat) = self.disk.stat(path).map_err(failed)? else {
            return Ok(Node::Absent);
        };
        match stat.kind {
            Kind::Dir => return Ok(Node::Dir(Some(stat.into()))),
            Kind::Link => return Ok(Node::Link(self.disk.read_link(path).map_err(failed)?)),
            Kind::Other => return Err(failed(disk::not_regular())),
            Kind::File => {}
        }
        let (file, stat) = self.disk.open_file(path).map_err(failed)?;
        let body = if stat.size > largest {
            let go_on = || Ok(self.budget.check().map_err(|_| io::ErrorKind::TimedOut)?);
            let unread = Unread::of(&self.disk, path, (&file, stat.size), go_on);
            self.budget.check()?;
            Body::Unread(Arc::new(unread.map_err(failed)?))
        } else {
            self.budget.fits(stat.size)?;
            let most = self.budget.limits().max_memory.saturating_add(1);
            let bytes = disk::read_all(&file, stat.size, most).map_err(failed)?;
            self.budget.fits(bytes.len() as u64)?;
            bytes.into()
        };
        Ok(Node::File(File {
            mode: Some(stat.mode),
            origin: Some(Origin::new(path.to_owned(), stat, body.clone())),
            keeps_old: true,
            ..File::new(body)
        }))
    }

    /// A pending write at one of these paths stays, and then meets a conflict.
    pub fn forget<'a>(&mut self, paths: impl Iterator<Item = &'a str>) {
        (self.recent, self.disk) = (None, self.disk.afresh());
        let Some(seen) = &mut self.seen else { return };
        for top in paths {
            if seen.remove(top).is_none_or(|seen| seen.state.is_dir()) {
                seen.retain(|path, _| paths::strip_folder(path, top).is_none());
            }
        }
    }
}
