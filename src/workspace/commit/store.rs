//! [`Store`]: the folder `.scantpy/state` of a locked [`Home`].
//!
//! Each commit, undo and redo is a folder with a journal and slots, and its name is its stage in life:
//!
//! | name | it is |
//! |---|---|
//! | `commit`, `undo`, `redo` | under way |
//! | `done-N-BYTES` | commit N, which holds so many bytes |
//! | `undone-N-K-BYTES` | the Kth undo since commit N. Its journal names the commits that it took back. |
//! | `kept-N` | one that holds files which nothing brings back, left for the user |

use std::io::{self, Write};
use std::path::Path;

use super::journal::{self, Act};
use super::project::Home;
use super::{CommitError, Result, at, fault, parallel};
use crate::sys::{self, Dir, DirAccess, OsError, Rename, Stat, attributes};
use crate::workspace::disk;
use crate::workspace::{Kind, names};

pub const STATE: &str = ".scantpy/state";
/// The history keeps this many commits, as long as they fit in this many bytes.
const MAX_COMMITS: usize = 1_000;
const MAX_BYTES: u64 = 256 << 20;
/// Freeing a file can take as long as a commit. So this many commits are dropped at a time, on several
/// threads, or a sixteenth of the bytes.
const BATCH: usize = 64;
/// A file whose room an undo takes for its journal, when the disk is full.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 64 << 10;

pub struct Store<'a> {
    folder: Dir,
    pub home: &'a Home,
    /// Who gets all that is made here, if this process is root in another's tree.
    pub heir: Option<(u32, u32)>,
}

/// A commit or an undo in the history, as its folder's name has it.
#[derive(Clone)]
pub struct Filed {
    pub name: String,
    /// The commit's number, or for an undo that of the commit before it.
    pub number: u64,
    /// 0 for a commit.
    undo: u64,
    pub bytes: u64,
}

impl Filed {
    fn new(number: u64, undo: u64, bytes: u64) -> Self {
        let name = match undo {
            0 => format!("done-{number}-{bytes}"),
            _ => format!("undone-{number}-{undo}-{bytes}"),
        };
        Self {
            name,
            number,
            undo,
            bytes,
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let mut parts = name.split('-');
        let is_undo = match parts.next()? {
            "done" => false,
            "undone" => true,
            _ => return None,
        };
        let mut next = || parts.next()?.parse().ok();
        Some(Self {
            number: next()?,
            undo: if is_undo { next()? } else { 0 },
            bytes: next()?,
            name: name.to_owned(),
        })
    }

    pub fn is_commit(&self) -> bool {
        self.undo == 0
    }
}

impl<'a> Store<'a> {
    /// Whether [`Store::is_busy`] cannot hold for a home in this folder. Every run asks, so it opens nothing.
    pub fn is_idle(folder: &Path) -> bool {
        let is_absent =
            |path: &Path| Stat::at(path).is_err_and(|why| why.kind() == io::ErrorKind::NotFound);
        let state = folder.join(STATE);
        is_absent(&state) || (Act::ALL.iter()).all(|act| is_absent(&state.join(act.name())))
    }

    /// Whether something is under way, or was cut short. It needs no lock.
    pub fn is_busy(home: &Home) -> bool {
        let state = home.disk.root().below(STATE, DirAccess::Pass);
        state.is_ok_and(|state| {
            (Act::ALL.iter()).any(|act| matches!(state.stat(act.name()), Ok(Some(_))))
        })
    }

    /// `None` if nothing was ever written in this home, or it is a project that keeps this user out.
    pub fn open(home: &'a Home) -> Result<Option<Self>> {
        match disk::unless_missing(Self::try_open(home)) {
            Err(_) if !home.is_root() => Ok(None),
            opened => opened.map_err(unwritable(home)),
        }
    }

    fn try_open(home: &'a Home) -> io::Result<Self> {
        Ok(Self {
            folder: home.disk.open_folder(STATE)?,
            home,
            heir: match sys::user() {
                0 => Some(Stat::of(home.disk.root())?.owner).filter(|owner| owner.0 != 0),
                _ => None,
            },
        })
    }

    /// Whoever may write in the home may use its state folder, whoever makes that.
    pub fn create(home: &'a Home) -> Result<Self> {
        if let Some(store) = Self::open(home)? {
            return Ok(store);
        }
        let make = |path| {
            let like = Stat::of(home.disk.root())?;
            let (parent, name) = home.disk.afresh().parent(path)?;
            fault::point()?;
            parent.create_dir(&name, 0o777)?;
            let made = parent.below(&name, DirAccess::Whole)?;
            attributes::set_owner(&made, Stat::of(&made)?.owner, like.owner);
            attributes::set_mode(&made, like.mode | 0o700)
        };
        let in_the_way = [OsError::Exists, OsError::NotAFolder, OsError::LinkLoop];
        for path in [".scantpy", STATE] {
            match make(path) {
                Err(error) if !OsError::is_one_of(&error, &in_the_way) => {
                    return Err(at(&home.spell(path))(error));
                }
                _ => {}
            }
        }
        Self::open(home)?.ok_or_else(|| {
            CommitError::Conflict(format!(
                "{STATE} must be a real folder, with no link or file on the way"
            ))
        })
    }

    /// An entry's path, for a message.
    pub fn spell(&self, name: &str) -> String {
        self.home.spell(&format!("{STATE}/{name}"))
    }

    /// Names the state folder in an error.
    pub fn failed(&self) -> impl Fn(io::Error) -> CommitError + use<'a> {
        unwritable(self.home)
    }

    /// Makes a file that is the tree's owner's, even if root makes it.
    pub fn create_file(&self, folder: &Dir, name: &str, mode: u32) -> io::Result<std::fs::File> {
        fault::point()?;
        let file = folder.create_file(name, mode)?;
        (self.heir).inspect(|&heir| _ = attributes::set_owner(&file, (0, 0), heir));
        Ok(file)
    }

    /// Makes the folder of what is about to be done.
    pub fn begin(&self, act: Act) -> Result<Dir> {
        let begin = || {
            if (self.folder.stat(".gitignore")?).is_none_or(|stat| stat.size == 0) {
                disk::unless_missing(self.folder.remove_file(".gitignore"))?;
                (self.create_file(&self.folder, ".gitignore", 0o666)?).write_all(b"*\n")?;
            }
            fault::point()?;
            // An old file may have been private only through the folder that it was in.
            self.folder.create_dir(act.name(), 0o700)?;
            let folder = self.enter(act.name())?;
            if let Some(heir) = self.heir {
                attributes::set_owner(&self.folder, (0, 0), heir);
                attributes::set_owner(&folder, (0, 0), heir);
            }
            Ok(folder)
        };
        begin().map_err(self.failed())
    }

    pub fn enter(&self, name: &str) -> io::Result<Dir> {
        self.folder.below(name, DirAccess::Whole)
    }

    pub fn sync(&self) -> io::Result<()> {
        sync_folder(&self.folder)
    }

    /// What has begun and not ended.
    pub fn under_way(&self) -> io::Result<Option<(Act, Dir)>> {
        for act in Act::ALL {
            if let Some(folder) = disk::unless_missing(self.enter(act.name()))? {
                return Ok(Some((act, folder)));
            }
        }
        Ok(None)
    }

    /// Puts what is under way in the history as a commit, with a number above `floor`, and returns that.
    pub fn file_commit(&self, act: Act, bytes: u64, floor: u64) -> io::Result<u64> {
        let mut history = self.history()?;
        let last = history.first().map_or(0, |newest| newest.number);
        let filed = Filed::new(last.max(floor).saturating_add(1), 0, bytes);
        self.rename(act.name(), &filed.name)?;
        history.insert(0, filed);
        self.prune(&history);
        self.keep_reserve();
        Ok(history[0].number)
    }

    /// Puts the undo that is under way in the history. It drops nothing, so that undos can go on.
    pub fn file_undo(&self, bytes: u64) -> io::Result<()> {
        let history = self.history()?;
        let (number, undo) = (history.first()).map_or((0, 0), |last| (last.number, last.undo));
        let filed = Filed::new(number, undo.saturating_add(1), bytes);
        self.rename(Act::Undo.name(), &filed.name)
    }

    /// Keeps what is under way where nothing will touch it. Returns its path.
    pub fn set_aside(&self, act: Act) -> io::Result<String> {
        let mut number = 1;
        while self.folder.stat(format!("kept-{number}"))?.is_some() {
            number += 1;
        }
        let name = format!("kept-{number}");
        self.rename(act.name(), &name)?;
        Ok(self.spell(&name))
    }

    /// The commits and the undos, newest first.
    pub fn history(&self) -> io::Result<Vec<Filed>> {
        let mut history = Vec::new();
        self.enter(".")?.list(|name, kind| {
            let name = str::from_utf8(name).ok().filter(|_| kind == Kind::Dir);
            history.extend(name.and_then(Filed::parse));
        })?;
        history.sort_unstable_by_key(|filed| std::cmp::Reverse((filed.number, filed.undo)));
        Ok(history)
    }

    /// As [`Store::history`], without those that only wait to be dropped.
    pub fn kept(&self) -> io::Result<Vec<Filed>> {
        let mut history = self.history()?;
        history.truncate(fitting(&history, MAX_COMMITS, u64::MAX));
        Ok(history)
    }

    /// Drops the oldest, but never the newest. What it cannot drop is left for the next time.
    fn prune(&self, history: &[Filed]) {
        if fitting(history, MAX_COMMITS + BATCH, MAX_BYTES) == history.len() {
            return;
        }
        let dropped = &history[fitting(history, MAX_COMMITS, MAX_BYTES / 16 * 15)..];
        // A commit goes before the undo that took it back, or it would seem to be in force again.
        let (commits, undos): (Vec<_>, _) = dropped.iter().partition(|filed| filed.is_commit());
        for group in [commits, undos] {
            let Ok(()) = parallel::wait_for_each(&group, |filed| {
                let _ = self.remove(&filed.name);
                Ok::<_, std::convert::Infallible>(())
            });
        }
    }

    fn keep_reserve(&self) {
        if let Ok(mut file) = self.create_file(&self.folder, RESERVE, 0o600)
            && file.write_all(&vec![1; RESERVE_BYTES]).is_err()
        {
            self.spend_reserve();
        }
    }

    pub fn spend_reserve(&self) {
        let _ = self.folder.remove_file(RESERVE);
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        let folder = self.enter(name)?;
        journal::forget(&folder)?;
        parallel::wait_for_each(&disk::list(&folder)?, |(entry, kind)| {
            fault::point()?;
            folder.remove_all(&names::to_os(entry), *kind)
        })?;
        fault::point()?;
        self.folder.remove_dir(name)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fault::point()?;
        self.folder.rename(from, &self.folder, to, Rename::Replace)
    }
}

/// How many of the newest fit in these bounds. The very newest always does.
fn fitting(history: &[Filed], most_commits: usize, most_bytes: u64) -> usize {
    let (mut commits, mut bytes) = (0, 0u64);
    let fit = history.iter().take_while(|filed| {
        commits += usize::from(filed.is_commit());
        bytes = bytes.saturating_add(filed.bytes);
        commits <= most_commits && bytes <= most_bytes
    });
    fit.count().max(1)
}

fn unwritable(home: &Home) -> impl Fn(io::Error) -> CommitError {
    move |error| {
        let state = home.spell(STATE);
        match error.kind() {
            io::ErrorKind::PermissionDenied => CommitError::Conflict(format!(
                "cannot use {state}: {error}; if another user made it, `chown -R` it to yourself"
            )),
            _ => at(&state)(error),
        }
    }
}

pub fn sync_folder(folder: &Dir) -> io::Result<()> {
    fault::point()?;
    folder.sync()
}
