//! How the [`Overlay`]'s slots are changed, charged to the budget, and taken back.

use super::{Overlay, Slot};
use crate::base::{Budget, Stop, ToolError};
use crate::sys::OsError;
use crate::workspace::Result;
use crate::workspace::node::{Body, Node};

/// About what a slot costs beyond its path and its content.
const SLOT_WEIGHT: usize = 400;
/// The bytes that are copied in one step.
const BYTES_PER_STEP: usize = 256;

impl Overlay {
    /// Takes `path` to be free, though the disk answers to it with an entry in another letter case.
    pub fn assume_absent(&mut self, path: &str) {
        if !self.slots.contains_key(path) {
            self.recent = Some((path.to_owned(), Node::Absent));
            // It fails only at a limit, which the next charge meets too.
            let _ = self.slot(path, path);
        }
    }

    /// The slot of `path`, ready to be changed. The caller must then charge it.
    fn slot(&mut self, path: &str, shown: &str) -> Result<&mut Slot> {
        let is_new = !self.slots.contains_key(path);
        if is_new {
            let node = self.entry(path, shown)?.clone();
            self.recent = None;
            self.spellings.note_slot(path);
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
        if self.trail.lacks(path) {
            // The note keeps the content alive, so it takes over the charge.
            let passed = slot.held.min(slot.new_weight() as u64);
            let old = (!is_new).then(|| slot.now.clone());
            self.trail.note(path, old, passed, &self.budget)?;
            slot.held -= passed;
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
        let makes_copy = self.trail.lacks(path);
        let slot = self.slot(path, shown)?;
        if makes_copy {
            slot.charge(path, &budget)?;
            budget.charge_steps((slot.new_weight() / BYTES_PER_STEP) as u64)?;
        }
        budget.fits(growth as u64)?;
        let Node::File(file) = &mut slot.now else {
            return Err(ToolError::os(OsError::NotFound, shown));
        };
        change(&mut file.body)?;
        Ok(slot.charge(path, &budget)?)
    }

    pub fn begin(&mut self) {
        self.trail.begin();
    }

    /// Ends the innermost batch, and takes its writes back unless they are to be kept.
    pub fn end(&mut self, keep: bool) {
        for (path, old) in self.trail.end(keep, &self.budget) {
            if let (Some(node), Some(slot)) = (old, self.slots.get_mut(&path)) {
                slot.now = node;
                // If the older content no longer fits, the next charge says so.
                let _ = slot.charge(&path, &self.budget);
            } else if let Some(slot) = self.slots.remove(&path) {
                self.budget.release(slot.held);
            }
        }
    }
}

impl Slot {
    /// Brings a file that was moved here into memory.
    pub(super) fn load(&mut self, path: &str, shown: &str, budget: &Budget) -> Result<()> {
        if let Node::File(file) = &mut self.now
            && file.body.is_unread()
        {
            budget.fits(file.body.size())?;
            file.load().map_err(|error| ToolError::os(error, shown))?;
            self.charge(path, budget)?;
        }
        Ok(())
    }

    /// The memory that its content takes, unless that is shared with the old file.
    fn new_weight(&self) -> usize {
        (self.now.file())
            .filter(|now| self.before.file().is_none_or(|old| !now.body.is(&old.body)))
            .map_or(0, |file| file.body.weight())
    }

    fn charge(&mut self, path: &str, budget: &Budget) -> Result<(), Stop> {
        let before = self.before.file().map_or(0, |file| file.body.weight());
        let weight = (SLOT_WEIGHT + path.len() + before + self.new_weight()) as u64;
        match weight.checked_sub(self.held) {
            Some(more) => budget.hold(more)?,
            None => budget.release(self.held - weight),
        }
        self.held = weight;
        Ok(())
    }
}
