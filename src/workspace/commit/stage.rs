//! Fills a commit's slots with the new files, writes its journal, and syncs both. The tree is not yet
//! touched, so a full disk is met here.

use std::io::{self, Write};

use super::copies::Copies;
use super::journal::{FileMark, Journal, Step};
use super::store::{self, Store};
use super::{Job, Present, Result, Watch, at, fault, parallel};
use crate::base::paths;
use crate::sys::attributes::{self, start_writing};
use crate::sys::{Dir, Stat};
use crate::workspace::disk::Disk;
use crate::workspace::node::{Body, File, Node, Origin, State};
use crate::workspace::plan::Edit;
use crate::workspace::{names, policy};

/// Up to this many files are synced one by one. More are synced with their whole file system, which
/// is one call but also waits for what other programs have written.
const SYNCED_SINGLY: usize = 512;
/// The least that a file or a folder takes of the disk.
const BLOCK: u64 = 4096;

pub struct Staged {
    pub journal: Journal,
    /// For each step, the file that the check found at its path.
    pub displaced: Vec<Option<Stat>>,
    /// The history's files that the slots are other names of.
    pub taken_out: Vec<String>,
    pub warnings: Vec<String>,
}

/// What [`Filler::fill`] put in a slot.
pub struct Filled {
    pub state: State,
    pub stat: Option<Stat>,
    kept_all: bool,
}

pub fn stage(
    job: &Job<'_>,
    present: Present,
    store: &Store<'_>,
    folder: &Dir,
    watch: &Watch,
) -> Result<Staged> {
    let plan = job.plan;
    let mut files = Vec::from_iter(plan.edits.iter().enumerate());
    files.retain(|(_, edit)| edit.after.file().is_some());
    let filler = Filler {
        folder,
        watch,
        syncs_singly: files.len() <= SYNCED_SINGLY || !Dir::SYNCS_FILE_SYSTEMS,
        is_short_of_room: job.is_short_of_room,
    };
    let phase = watch.begin("writing", Some(plan.edits.len()));
    let filled = parallel::map(&plan.edits, &plan.disk, |disk, slot, edit| {
        phase.step()?;
        let filled = filler.fill(disk, &slot.to_string(), &edit.path, &edit.after);
        watch.check()?;
        filled.map_err(at(&edit.path))
    })?;

    let copies = Copies::of(job, &present, &filled, store.heir);
    let (mut removals, mut additions) = ((Vec::new(), Vec::new()), Vec::new());
    let mut bereft = Vec::new();
    let mut saved_bytes = 2 * BLOCK + copies.length;
    for (slot, ((edit, (before, stat)), filled)) in
        plan.edits.iter().zip(present).zip(filled).enumerate()
    {
        let old_bytes = edit.before.file().map(|file| file.body.size());
        saved_bytes += old_bytes.unwrap_or(0).next_multiple_of(BLOCK);
        bereft.extend((!filled.kept_all).then_some(&edit.path));
        let mut step = Step {
            path: paths::join(job.prefix, &edit.path),
            slot,
            before,
            after: State::Absent,
            from: None,
            copy: None,
            mark: None,
        };
        if step.before != State::Absent && !(step.before.is_leaf() && filled.state.is_leaf()) {
            removals.extend([(step.clone(), stat)]);
            step.before = State::Absent;
        }
        if filled.state != State::Absent {
            step.after = filled.state;
            step.from = source(job, edit).map(|from| paths::join(job.prefix, from));
            step.copy = copies.places[slot];
            step.mark = filled.stat.map(FileMark::from);
            additions.push((step, stat));
        }
    }
    // A folder is emptied before it is removed, and made before it is filled.
    removals.0.reverse();
    removals.1.reverse();
    removals.extend(additions);
    let (steps, displaced) = removals;
    let journal = Journal::new(steps, saved_bytes, job.purpose.clone(), Stat::of(folder)?);
    let written = journal.write(store, folder).map_err(store.failed())?;

    start_writing(&written);
    if filler.syncs_singly {
        parallel::wait_for_each(&files, |(slot, edit)| {
            watch.check()?;
            let file = folder.open_entry(slot.to_string());
            file.and_then(|file| sync_file(&file))
                .map_err(at(&edit.path))
        })?;
    } else {
        folder.sync_file_system().map_err(store.failed())?;
    }
    let synced = sync_file(&written)
        .and_then(|()| store::sync_folder(folder))
        .and_then(|()| store.sync())
        .inspect(|()| attributes::flush_device(&written))
        // These need no sync, since nothing is lost with them, and a digest tells if they are whole.
        .and_then(|()| copies.write(store, folder, watch));
    watch.check()?;
    synced.map_err(store.failed())?;

    let warning = format!(
        "this user cannot keep the owner or an extended attribute of {}",
        names::listed(&bereft)
    );
    let taken_out = files
        .iter()
        .filter_map(|(_, edit)| filler.to_take_out(edit.after.file()?));
    Ok(Staged {
        journal,
        displaced,
        taken_out: taken_out.map(|origin| origin.path.clone()).collect(),
        warnings: Vec::from_iter((!bereft.is_empty()).then_some(warning)),
    })
}

/// The path that an edit's new file was moved from.
fn source<'a>(job: &Job<'a>, edit: &'a Edit) -> Option<&'a str> {
    let origin = edit.after.file()?.moved_from(&edit.path);
    let moved = origin
        .map(|origin| &origin.path)
        .filter(|path| !policy::is_state(path));
    job.moves.get(&edit.path).or(moved).map(|path| &**path)
}

struct Filler<'a> {
    folder: &'a Dir,
    watch: &'a Watch,
    syncs_singly: bool,
    is_short_of_room: bool,
}

impl Filler<'_> {
    /// Puts `node` in its slot.
    fn fill(&self, disk: &mut Disk, slot: &str, path: &str, node: &Node) -> io::Result<Filled> {
        match node {
            Node::File(file) => {
                let Some(origin) = self.to_take_out(file) else {
                    return self.fill_file(disk, slot, path, file);
                };
                let (history, name) = disk.parent(&origin.path)?;
                fault::point()?;
                history.hard_link(&name, self.folder, slot.as_ref())?;
                // Otherwise a build tool would take what it made from the newer file for current.
                // Another user's file may refuse, which is no reason not to put it back.
                let _ = self.folder.touch(slot);
            }
            Node::Link(target) => {
                fault::point()?;
                self.folder.create_link(slot, &names::to_os(target))?;
            }
            Node::Absent | Node::Dir(_) => {}
        }
        Ok(Filled {
            state: node.state(),
            stat: if node.is_leaf() {
                self.folder.stat(slot)?
            } else {
                None
            },
            kept_all: true,
        })
    }

    /// The history's own file, if that and no copy of it must go back: it has other names, or there is no room.
    fn to_take_out<'f>(&self, file: &'f File) -> Option<&'f Origin> {
        file.origin.as_deref().filter(|origin| {
            (self.is_short_of_room || origin.stat.links > 1)
                && policy::is_state(&origin.path)
                && file.is_as_read()
                && file.mode == Some(origin.stat.mode)
        })
    }

    fn fill_file(
        &self,
        disk: &mut Disk,
        slot: &str,
        path: &str,
        file: &File,
    ) -> io::Result<Filled> {
        fault::point()?;
        let mut new = match file.origin {
            Some(_) => self.folder.create_file(slot, 0o600)?,
            None => self.create_for(disk, slot, path)?,
        };
        fault::point()?;
        write_body(&file.body, &mut new, self.watch)?;
        let mut stat = Stat::of(&new)?;
        let mut mode = file.mode.unwrap_or(stat.mode);
        let mut kept_all = true;
        if let Some(origin) = &file.origin {
            let (old, old_stat) = disk.open_file(&origin.path)?;
            if !attributes::set_owner(&new, stat.owner, old_stat.owner) {
                // With another owner, these bits would grant other rights.
                mode &= 0o1777;
                kept_all = false;
            }
            fault::point()?;
            kept_all &= attributes::copy_extended(&old, &new)?;
            let is_moved = origin.path != path && !policy::is_state(&origin.path);
            let has_new_mode = origin.path == path && file.mode != Some(origin.stat.mode);
            if (is_moved || has_new_mode) && !file.is_touched && file.body.same_as(&origin.body) {
                attributes::set_time(&new, origin.stat.modified)?;
            }
        }
        if file.mode.is_some() || file.origin.is_some() {
            fault::point()?;
            attributes::set_mode(&new, mode)?;
            stat = Stat::of(&new)?;
        }
        if self.syncs_singly {
            start_writing(&new);
        }
        Ok(Filled {
            state: State::file(file.digest(), stat.mode),
            stat: Some(stat),
            kept_all,
        })
    }

    /// Makes a new file with what the nearest folder above `path` hands down.
    fn create_for(&self, disk: &mut Disk, slot: &str, path: &str) -> io::Result<std::fs::File> {
        let mut way = [path].into_iter().chain(names::ancestors(path).rev());
        match way.find_map(|path| disk.parent(path).ok()) {
            Some((home, _)) => self.folder.create_file_for(slot, &home),
            None => self.folder.create_file(slot, 0o666),
        }
    }
}

/// A file that is still on the disk may be of any size, so this fails as soon as the caller asks to stop.
pub fn write_body(body: &Body, out: &mut impl Write, watch: &Watch) -> io::Result<()> {
    body.stream(|piece| {
        watch.check().map_err(io::Error::other)?;
        out.write_all(piece)
    })
}

fn sync_file(file: &std::fs::File) -> io::Result<()> {
    fault::point()?;
    attributes::sync(file)
}
