//! [`Swapper`]: takes a [`Journal`]'s steps, and takes them back. Nothing else changes the user's tree.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io;

use super::journal::{self, Direction, Journal, Step};
use super::{CommitError, Home, Result, Watch, at, changed_meanwhile, fault, store};
use crate::base::{Remedy, one_line};
use crate::sys::{Dir, DirAccess, OsError, Rename, Stat, attributes};
use crate::workspace::disk::{self, Disk};
use crate::workspace::names;
use crate::workspace::node::{DirAttributes, State};

/// What the system answers when the tree is not as a step expects it.
const IN_THE_WAY: [OsError; 5] = [
    OsError::NotFound,
    OsError::NotAFolder,
    OsError::LinkLoop,
    OsError::Exists,
    OsError::NotEmpty,
];

pub struct Swapper<'a> {
    home: &'a Home,
    disk: Disk,
    slots: &'a Dir,
    journal: &'a Journal,
}

/// The steps that had been taken, after a rollback.
#[derive(Default)]
pub struct TakenBack<'a> {
    pub restored: Vec<&'a Step>,
    /// Someone has changed their paths since.
    pub spared: Vec<&'a Step>,
}

/// What a rollback did about one step.
enum Fate {
    NotNeeded,
    Restored,
    Spared,
}

impl<'a> Swapper<'a> {
    pub fn new(home: &'a Home, slots: &'a Dir, journal: &'a Journal) -> Self {
        Self {
            home,
            disk: home.disk.afresh(),
            slots,
            journal,
        }
    }

    /// Takes every step. `displaced` holds, for each, the file that was checked at its path.
    pub fn take_all(&mut self, displaced: &[Option<Stat>], watch: &Watch) -> Result<()> {
        let (home, steps) = (self.home, &self.journal.steps);
        let phase = watch.begin("replacing", Some(steps.len()));
        for (step, checked) in steps.iter().zip(displaced) {
            phase.step()?;
            let failed = |error| explained(home, &step.path, error);
            self.take(step, &step.before, &step.after).map_err(failed)?;
            // Other programs take no lock, so one may have saved the file since it was checked.
            if step.before.is_leaf()
                && !self
                    .slot_holds(step, &step.before, *checked)
                    .map_err(failed)?
            {
                return Err(changed_meanwhile([home.spell(&step.path)]));
            }
        }
        Ok(())
    }

    /// Whether every path has its new content, by these steps or otherwise, and no slot has another's work.
    pub fn is_complete(&mut self) -> io::Result<bool> {
        let mut seen = HashSet::new();
        for step in self.journal.in_order(Direction::Backward) {
            if seen.insert(&step.path) && !self.disk.state(&step.path)?.matches(&step.after) {
                return Ok(false);
            }
            let saved = disk::state(self.slots, step.slot().as_ref())?;
            let is_ours = saved.matches(&step.before) || saved.matches(&step.after);
            if step.before.is_leaf() && (!is_ours || self.slots.stat(spare(step))?.is_some()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes back those steps that were taken in `direction`. It cannot be stopped, but by a kill.
    pub fn take_back(&mut self, direction: Direction, watch: &Watch) -> Result<TakenBack<'a>> {
        let mut taken = TakenBack::default();
        let back = direction.opposite();
        let phase = watch.begin("rolling back", Some(self.journal.steps.len()));
        for step in self.journal.in_order(back) {
            phase.count();
            let (from, to) = step.sides(back);
            match self.restore(step, from, to) {
                Ok(Fate::NotNeeded) => {}
                Ok(Fate::Restored) => taken.restored.push(step),
                Err(error) if !OsError::is_one_of(&error, &IN_THE_WAY) => {
                    return Err(at(&self.home.spell(&step.path))(error));
                }
                Ok(Fate::Spared) | Err(_) => taken.spared.push(step),
            }
        }
        // The slots are about to go, and must not go before the swaps that emptied them.
        store::sync_folder(self.slots).map_err(at(store::STATE))?;
        Ok(taken)
    }

    /// Brings a path to `to`, if its step was taken.
    fn restore(&mut self, step: &Step, from: &State, to: &State) -> io::Result<Fate> {
        if from.is_dir() || to.is_dir() {
            let present = self.disk.state(&step.path)?;
            let fate = match present.matches(from) {
                true => self.take(step, from, to).map(|()| Fate::Restored)?,
                false if from.is_dir() || present.is_dir() => Fate::NotNeeded,
                false => return Ok(Fate::Spared),
            };
            return if to.is_dir() {
                self.put_state_back(step).map(|()| fate)
            } else {
                Ok(fate)
            };
        }
        self.mend(step)?;
        let saved = disk::state(self.slots, step.slot().as_ref())?;
        if !saved.is_leaf() && saved != State::Absent {
            return Ok(Fate::Spared);
        }
        // The slot is not compared with `to`, since it may hold what another program saved at the last moment.
        let was_taken = if to.is_leaf() {
            saved.is_leaf() && !saved.matches(from)
        } else {
            saved == State::Absent
        };
        if !was_taken {
            return Ok(Fate::NotNeeded);
        }
        let present = self.disk.state(&step.path)?;
        if present.matches(to) {
            return Ok(Fate::NotNeeded);
        }
        if !present.matches(from) || *from == step.after && self.was_replaced(step)? {
            return Ok(Fate::Spared);
        }
        self.take(step, from, to).map(|()| Fate::Restored)
    }

    /// Whether the file at a step's path is another than the step put there. In a copy of the tree, that cannot be told.
    fn was_replaced(&mut self, step: &Step) -> io::Result<bool> {
        let Some(now) = self.disk.stat(&step.path)? else {
            return Ok(false);
        };
        if let Some(folder) = self.journal.folder {
            return Ok(folder == Stat::of(self.slots)?.inode.1 && step.mark != Some(now.into()));
        }
        // Version 1 has no marks, but each of its new files is older than its journal.
        let written = self.slots.stat(journal::NAME)?.map(|stat| stat.modified);
        let is_genuine = |time: &(i64, i64)| time.0.abs_diff(self.journal.time.cast_signed()) <= 1;
        Ok(written
            .filter(is_genuine)
            .is_some_and(|written| now.modified > written))
    }

    /// Moves the state folder out of a folder that is to go, where scantpy once ran. No program can see or name it.
    fn take_state_out(&mut self, step: &Step) -> io::Result<()> {
        let path = leftover_state(step);
        let Some((holder, name)) = disk::unless_missing(self.disk.afresh().parent(&path))? else {
            return Ok(());
        };
        let aside = state_slot(step);
        disk::unless_missing(
            Entry(&holder, &name).move_to_free(Entry(self.slots, aside.as_ref())),
        )?;
        let holder = names::split(&path).0;
        if holder != step.path {
            let (folder, name) = self.disk.afresh().parent(holder)?;
            fault::point()?;
            folder.remove_dir(name)?;
        }
        Ok(())
    }

    fn put_state_back(&mut self, step: &Step) -> io::Result<()> {
        let (path, aside) = (leftover_state(step), state_slot(step));
        if self.slots.stat(&aside)?.is_none() {
            return Ok(());
        }
        let (folder, holder) = self.disk.afresh().parent(names::split(&path).0)?;
        if folder.stat(&holder)?.is_none() {
            make_folder(Entry(&folder, &holder), None)?;
        }
        let (holder, name) = self.disk.afresh().parent(&path)?;
        Entry(self.slots, aside.as_ref()).move_to_free(Entry(&holder, &name))
    }

    fn slot_holds(&self, step: &Step, state: &State, checked: Option<Stat>) -> io::Result<bool> {
        let slot = step.slot();
        let now = self.slots.stat(&slot)?;
        if now
            .zip(checked)
            .is_some_and(|(now, checked)| now.is_same_file(&checked))
        {
            return Ok(true);
        }
        Ok(disk::state(self.slots, slot.as_ref())?.matches(state))
    }

    fn take(&mut self, step: &Step, from: &State, to: &State) -> io::Result<()> {
        let (folder, name) = self.disk.parent(&step.path)?;
        let slot = step.slot();
        let (in_tree, in_slot) = (Entry(&folder, &name), Entry(self.slots, slot.as_ref()));
        match (from, to) {
            (_, State::Dir { attributes }) => make_folder(in_tree, *attributes),
            (State::Dir { .. }, _) => {
                fault::point()?;
                match folder.remove_dir(&name) {
                    Err(error) if OsError::is_one_of(&error, &[OsError::NotEmpty]) => {
                        self.take_state_out(step)?;
                        fault::point()?;
                        folder.remove_dir(&name)
                    }
                    result => result,
                }
            }
            (State::Absent, _) => in_slot.move_to_free(in_tree),
            (_, State::Absent) => in_tree.move_to_free(in_slot),
            _ => match in_slot.rename(in_tree, Rename::Exchange) {
                Err(error) if OsError::is_one_of(&error, &[OsError::Unsupported]) => {
                    exchange_slowly(in_tree, in_slot, Entry(self.slots, spare(step).as_ref()))
                }
                result => result,
            },
        }
    }

    /// Restores the invariant after [`exchange_slowly`] was cut short.
    fn mend(&mut self, step: &Step) -> io::Result<()> {
        let (slot, spare) = (step.slot(), spare(step));
        let (in_slot, in_spare) = (
            Entry(self.slots, slot.as_ref()),
            Entry(self.slots, spare.as_ref()),
        );
        if !disk::state(self.slots, spare.as_ref())?.is_leaf() {
            return Ok(());
        }
        if !in_slot.exists()? {
            return in_spare.move_to_free(in_slot);
        }
        let (folder, name) = self.disk.parent(&step.path)?;
        if !Entry(&folder, &name).exists()? {
            return in_spare.move_to_free(Entry(&folder, &name));
        }
        fault::point()?;
        self.slots.remove_file(spare)
    }
}

fn leftover_state(step: &Step) -> String {
    match names::split(&step.path).1 {
        ".scantpy" => format!("{}/state", step.path),
        _ => format!("{}/{}", step.path, store::STATE),
    }
}

fn state_slot(step: &Step) -> String {
    format!("{}.state", step.slot)
}

fn spare(step: &Step) -> String {
    format!("{}.old", step.slot)
}

/// A name in a folder.
#[derive(Clone, Copy)]
struct Entry<'a>(&'a Dir, &'a OsStr);

impl Entry<'_> {
    fn exists(self) -> io::Result<bool> {
        Ok(self.0.stat(self.1)?.is_some())
    }

    fn rename(self, to: Self, how: Rename) -> io::Result<()> {
        if fault::plain_renames() {
            return Err(OsError::Unsupported.into());
        }
        fault::point()?;
        self.0.rename(self.1, to.0, to.1, how)
    }

    fn replace(self, to: Self) -> io::Result<()> {
        fault::point()?;
        self.0.rename(self.1, to.0, to.1, Rename::Replace)
    }

    fn move_to_free(self, to: Self) -> io::Result<()> {
        match self.rename(to, Rename::IfFree) {
            Err(error) if !OsError::is_one_of(&error, &[OsError::Unsupported]) => Err(error),
            Err(_) if to.exists()? => Err(OsError::Exists.into()),
            Err(_) => self.replace(to),
            Ok(()) => Ok(()),
        }
    }
}

/// An exchange in three moves, for file systems that have none. [`Swapper::mend`] knows each stage.
fn exchange_slowly(in_tree: Entry<'_>, in_slot: Entry<'_>, spare: Entry<'_>) -> io::Result<()> {
    // With a hard link, the path is never empty.
    if fault::point()
        .and_then(|()| in_tree.0.hard_link(in_tree.1, spare.0, spare.1))
        .is_err()
    {
        in_tree.replace(spare)?;
    }
    in_slot.replace(in_tree)?;
    spare.replace(in_slot)
}

fn make_folder(entry: Entry<'_>, old: Option<DirAttributes>) -> io::Result<()> {
    // The folder has to take entries, whatever its mode was.
    let mode = old.map_or(0o777, |old| old.mode & 0o3777 | 0o700);
    fault::point()?;
    entry.0.create_dir(entry.1, mode)?;
    let Some(old) = old else {
        return Ok(());
    };
    let folder = entry.0.below(entry.1, DirAccess::Whole)?;
    let made = Stat::of(&folder)?;
    let inherited = match old.owner {
        Some(owner) => {
            attributes::set_owner(&folder, made.owner, owner);
            0
        }
        // A new folder in a shared one must go on handing down the group.
        None => made.mode & 0o2000,
    };
    // This only undoes the umask.
    attributes::set_mode(&folder, mode | inherited)
}

fn explained(home: &Home, path: &str, error: io::Error) -> CommitError {
    let path = one_line(&home.spell(path)).into_owned();
    if OsError::is_one_of(&error, &[OsError::OtherMount, OsError::Busy]) {
        return CommitError::Conflict(format!(
            "cannot change {path}: it is on another mount than the root, so it cannot be replaced in one step; {}",
            home.audience.word(&Remedy::OtherMount)
        ));
    }
    if OsError::is_one_of(&error, &IN_THE_WAY) {
        return CommitError::Conflict(format!(
            "cannot change {path}: it or its folder changed meanwhile ({error})"
        ));
    }
    at(&path)(error)
}
