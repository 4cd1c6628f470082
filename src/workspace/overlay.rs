//! [`Overlay`]: a run's pending writes, above the [`Disk`]. Its paths are real and already checked.
//!
//! Invariant: when a folder is removed or moved, each entry below it has a slot of its own. So a
//! look-up needs only the slot of its path, or failing that the disk, and never the slots above it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use super::disk::{self, Disk};
use super::node::{Body, File, Kind, Node, Origin, Seen};
use super::unread::Unread;
use super::{Result, Workspace, names, policy};
use crate::base::{Budget, Stop, ToolError, paths};
use crate::sys::OsError;

/// About what a slot costs beyond its path and its content.
const SLOT_WEIGHT: usize = 400;
/// Of the files that are only moved or deleted, this much is loaded, so that the diff and the plan of an
/// ordinary run hold their text. The rest stay on the disk.
const SHOWN_BYTES: u64 = 4 << 20;

pub struct Overlay {
    pub disk: Disk,
    pub budget: Arc<Budget>,
    slots: BTreeMap<String, Slot>,
    /// For each open batch, what stood at the paths that it has changed.
    batches: Vec<HashMap<String, Node>>,
    /// The file last read from the disk, since a write to it usually follows.
    recent: Option<(String, Node)>,
    /// What the run first saw at each path that it read. A run that cannot write keeps none.
    seen: Option<HashMap<String, Seen>>,
    /// What is left of [`SHOWN_BYTES`].
    room_to_show: u64,
}

/// A path that the run has written.
#[derive(Clone, Debug)]
pub struct Slot {
    pub before: Node,
    pub now: Node,
    /// The bytes charged to the budget.
    held: u64,
}

/// What is to stand at a path once the run commits.
#[derive(Debug)]
pub enum Pending<'a> {
    /// Nothing, here or below.
    Deleted,
    /// A folder.
    Dir,
    /// A regular file.
    File {
        /// Its content.
        bytes: Cow<'a, [u8]>,
        /// Its permission bits, unless they are left to the umask.
        mode: Option<u32>,
    },
    /// A link with this target.
    Link(PathBuf),
}

impl Workspace {
    /// The pending writes, by path from the root. A folder comes before its entries.
    pub fn pending(&self) -> Result<Vec<(PathBuf, Pending<'_>)>> {
        let slots = &self.overlay.slots;
        let (mut pending, mut loaded) = (Vec::new(), 0);
        for (path, slot) in slots {
            let parent = slots.get(names::split(path).0);
            if slot.now.same_as(&slot.before)
                || parent.is_some_and(|slot| slot.now.kind() != Some(Kind::Dir))
            {
                continue;
            }
            let entry = match &slot.now {
                Node::Absent => Pending::Deleted,
                Node::Dir(_) => Pending::Dir,
                Node::File(file) => {
                    if let Body::Unread(unread) = &file.body {
                        loaded += unread.size;
                        self.budget.fits(loaded)?;
                    }
                    Pending::File {
                        bytes: (file.body.bytes()).map_err(|error| ToolError::os(error, path))?,
                        mode: file.mode,
                    }
                }
                Node::Link(target) => Pending::Link(names::to_os(target).into_owned().into()),
            };
            pending.push((names::to_os(path).into_owned().into(), entry));
        }
        Ok(pending)
    }
}

impl Overlay {
    pub fn new(disk: Disk, budget: Arc<Budget>, remembers_reads: bool) -> Self {
        let seen = remembers_reads.then(HashMap::default);
        Self {
            disk,
            budget,
            slots: BTreeMap::new(),
            batches: Vec::new(),
            recent: None,
            seen,
            room_to_show: SHOWN_BYTES,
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
        let origin = Origin {
            path: path.to_owned(),
            stat,
            body: body.clone(),
        };
        Ok(Node::File(File {
            body,
            mode: Some(stat.mode),
            origin: Some(Arc::new(origin)),
            keeps_old: true,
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

    /// Takes `path` to be free, though the disk answers to it with an entry in another letter case.
    pub fn assume_absent(&mut self, path: &str) {
        let slot = Slot {
            before: Node::Absent,
            now: Node::Absent,
            held: 0,
        };
        self.slots.entry(path.to_owned()).or_insert(slot);
        self.recent = None;
    }

    /// The slot of `path`, ready to be changed.
    fn slot(&mut self, path: &str, shown: &str) -> Result<&mut Slot> {
        if !self.slots.contains_key(path) {
            let node = self.entry(path, shown)?.clone();
            self.recent = None;
            self.slots.insert(
                path.to_owned(),
                Slot {
                    before: node.clone(),
                    now: node,
                    held: 0,
                },
            );
        }
        let slot = self
            .slots
            .get_mut(path)
            .ok_or_else(|| ToolError::os(OsError::NotFound, shown))?;
        if let Some(batch) = self.batches.last_mut()
            && !batch.contains_key(path)
        {
            batch.insert(path.to_owned(), slot.now.clone());
        }
        Ok(slot)
    }

    /// Puts `node` at `path`.
    pub fn put(&mut self, path: &str, shown: &str, mut node: Node) -> Result<()> {
        let budget = self.budget.clone();
        let slot = self.slot(path, shown)?;
        // A new file in the place of an old one is that file rewritten, whatever way it got there.
        if let (Node::File(new), Node::File(old)) = (&mut node, &slot.before)
            && new.origin.is_none()
        {
            new.mode = new.mode.or(old.mode);
            new.origin = old.origin.clone();
        }
        if let Node::File(new) = &mut node {
            new.keeps_old = slot
                .now
                .file()
                .is_some_and(|now| now.keeps_old && now.body.is(&new.body));
        }
        slot.now = node;
        Ok(slot.charge(path, &budget)?)
    }

    /// Changes the content of the file at `path` in place. It may grow by `growth` bytes.
    pub fn change(
        &mut self,
        path: &str,
        shown: &str,
        growth: usize,
        change: impl FnOnce(&mut Body) -> Result<()>,
    ) -> Result<()> {
        let budget = self.budget.clone();
        budget.fits(growth as u64)?;
        let slot = self.slot(path, shown)?;
        let Node::File(file) = &mut slot.now else {
            return Err(ToolError::os(OsError::NotFound, shown));
        };
        change(&mut file.body)?;
        Ok(slot.charge(path, &budget)?)
    }

    pub fn begin(&mut self) {
        self.batches.push(HashMap::default());
    }

    /// Ends the innermost batch, and takes its writes back unless they are to be kept.
    pub fn end(&mut self, keep: bool) {
        for (path, node) in self.batches.pop().unwrap_or_default() {
            if !keep && let Some(slot) = self.slots.get_mut(&path) {
                slot.now = node;
                // If the older content no longer fits, the next charge says so.
                let _ = slot.charge(&path, &self.budget);
            } else if let Some(outer) = self.batches.last_mut() {
                outer.entry(path).or_insert(node);
            }
        }
    }
}

impl Slot {
    /// Brings a file that was moved here into memory.
    fn load(&mut self, path: &str, shown: &str, budget: &Budget) -> Result<()> {
        if let Node::File(file) = &mut self.now
            && file.body.is_unread()
        {
            budget.fits(file.body.size())?;
            file.load().map_err(|error| ToolError::os(error, shown))?;
            self.charge(path, budget)?;
        }
        Ok(())
    }

    fn charge(&mut self, path: &str, budget: &Budget) -> Result<(), Stop> {
        let before = self.before.file().map_or(0, |file| file.body.weight());
        let now = self
            .now
            .file()
            .filter(|now| self.before.file().is_none_or(|old| !now.body.is(&old.body)))
            .map_or(0, |file| file.body.weight());
        let weight = (SLOT_WEIGHT + path.len() + before + now) as u64;
        match weight.checked_sub(self.held) {
            Some(more) => budget.hold(more)?,
            None => budget.release(self.held - weight),
        }
        self.held = weight;
        Ok(())
    }
}
