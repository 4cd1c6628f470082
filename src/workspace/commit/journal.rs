//! [`Journal`]: the steps of one commit, stored beside their slots. It is written once, and is not
//! trusted when it is read, since a state folder can arrive with a clone or an archive.
//!
//! Version 1 lacks the fields that have a default here. Its undo wrote no journal, but took the
//! commit's own steps backwards, in the commit's own folder.

use std::io::{self, BufWriter};

use serde::{Deserialize, Serialize};

use super::fault;
use super::store::Store;
use crate::sys::{Dir, Rename, Stat};
use crate::workspace::disk;
use crate::workspace::node::State;
use crate::workspace::plan::{self, Change, Shape};

pub const NAME: &str = "journal.json";
const DRAFT: &str = "journal.draft";
/// The new files' content, end to end. A merge needs it once they have been edited, and so does a diff.
/// It is made after the journal and removed before it.
pub const COPIES: &str = "new";
const FORMAT: &str = "scantpy-journal";
const VERSION: u32 = 2;
/// Some three million steps.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Journal {
    format: String,
    version: u32,
    /// Seconds since 1970.
    pub time: u64,
    /// About how much of the disk its folder takes.
    pub saved_bytes: u64,
    pub steps: Vec<Step>,
    #[serde(default)]
    pub purpose: Purpose,
    /// The inode of its folder. In a copy of the tree that is another, and the steps' marks mean nothing.
    #[serde(default)]
    pub folder: Option<u64>,
}

/// The change of one path. If one side is a folder, the other is nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub path: String,
    /// The number that names its slot.
    pub slot: usize,
    pub before: State,
    pub after: State,
    /// The path that the new file was moved from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Where the new content starts in [`COPIES`], and its length. It is not there if a slot has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<(u64, u64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<FileMark>,
}

/// A new file's inode and time, which tell it from a later file that has the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileMark(u64, i64, i64);

impl From<Stat> for FileMark {
    fn from(stat: Stat) -> Self {
        Self(stat.inode.1, stat.modified.0, stat.modified.1)
    }
}

/// Why the steps are taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Purpose {
    Commit(About),
    Undo {
        commits: Vec<u64>,
        /// The root that it was made in, since it may have no step to tell by.
        root: String,
        conversation: Option<String>,
    },
    Redo {
        /// The folder of the undo that it takes back.
        undo: String,
        /// It replaces later work, so its slots must be kept.
        is_forced: bool,
    },
}

impl Default for Purpose {
    fn default() -> Self {
        Self::Commit(About::default())
    }
}

/// What the history says of a commit, besides its changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub message: Option<String>,
    pub turn: Option<String>,
    pub conversation: Option<String>,
    /// The name of the program, or of the plan's file.
    pub program: Option<String>,
    pub text: Option<String>,
    /// As `grade --json` prints it.
    pub grade: Option<serde_json::Value>,
}

/// The kind of a [`Purpose`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Commit,
    Undo,
    Redo,
}

impl Act {
    pub const ALL: [Self; 3] = [Self::Commit, Self::Undo, Self::Redo];

    /// Its name, which is also that of its folder while it is under way.
    pub fn name(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Undo => "undo",
            Self::Redo => "redo",
        }
    }
}

impl Purpose {
    pub fn act(&self) -> Act {
        match self {
            Self::Commit(_) => Act::Commit,
            Self::Undo { .. } => Act::Undo,
            Self::Redo { .. } => Act::Redo,
        }
    }
}

/// Which way the steps are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    pub fn opposite(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }
}

/// Why there is no journal to act on.
pub enum Unreadable {
    /// It was not yet written, or the folder was being removed.
    Missing,
    Damaged(String),
    /// It may be sound, but it is from a newer version or the system would not read it.
    Refused(String),
}

/// The two keys that every version of a stored format starts with.
#[derive(Deserialize)]
pub struct Header {
    format: String,
    version: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum HeaderError {
    #[error(transparent)]
    Syntax(#[from] serde_json::Error),
    #[error("its format is {0:?}")]
    Format(String),
    #[error("it has version {found}, and this scantpy reads version {known}; upgrade scantpy")]
    Version { found: u32, known: u32 },
}

impl Header {
    pub fn check(text: &str, format: &str, known: u32) -> Result<(), HeaderError> {
        let header: Self = serde_json::from_str(text)?;
        match header.version {
            _ if header.format != format => Err(HeaderError::Format(header.format)),
            found if !(1..=known).contains(&found) => Err(HeaderError::Version { found, known }),
            _ => Ok(()),
        }
    }
}

impl Step {
    /// The state that the step starts from, and the one that it leads to.
    pub fn sides(&self, direction: Direction) -> (&State, &State) {
        match direction {
            Direction::Forward => (&self.before, &self.after),
            Direction::Backward => (&self.after, &self.before),
        }
    }

    /// The name of its slot. One path has two steps when a file and a folder trade places, but only one of them has a file.
    pub fn slot(&self) -> String {
        self.slot.to_string()
    }

    fn is_well_formed(&self) -> bool {
        match (&self.before, &self.after) {
            (State::Absent, other) | (other, State::Absent) => *other != State::Absent,
            (before, after) => before.is_leaf() && after.is_leaf(),
        }
    }
}

impl Journal {
    pub fn new(steps: Vec<Step>, saved_bytes: u64, purpose: Purpose, folder: Stat) -> Self {
        let time = std::time::SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |since| since.as_secs());
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            time,
            saved_bytes,
            steps,
            purpose,
            folder: Some(folder.inode.1),
        }
    }

    /// The steps, in the order in which they are taken.
    pub fn in_order(&self, direction: Direction) -> impl Iterator<Item = &Step> {
        let count = self.steps.len();
        (0..count).map(move |at| match direction {
            Direction::Forward => &self.steps[at],
            Direction::Backward => &self.steps[count - 1 - at],
        })
    }

    /// Writes the journal so that a kill leaves all of it or none. Returns the file, to be synced.
    pub fn write(&self, store: &Store<'_>, folder: &Dir) -> io::Result<std::fs::File> {
        let mut file = BufWriter::with_capacity(64 << 10, store.create_file(folder, DRAFT, 0o666)?);
        fault::point()?;
        serde_json::to_writer(&mut file, self)?;
        let file = file.into_inner()?;
        fault::point()?;
        folder.rename(DRAFT, folder, NAME, Rename::Replace)?;
        Ok(file)
    }

    pub fn read(folder: &Dir) -> Result<Self, Unreadable> {
        let refused = |error: io::Error| Unreadable::Refused(error.to_string());
        let damaged = |why: &dyn std::fmt::Display| Unreadable::Damaged(why.to_string());
        let opened =
            disk::unless_missing(disk::open_regular(folder, NAME.as_ref())).map_err(refused)?;
        let Some((file, stat)) = opened else {
            return Err(match folder.stat(COPIES).map_err(refused)? {
                Some(_) => damaged(&"it was deleted"),
                None => Unreadable::Missing,
            });
        };
        if stat.size > MAX_BYTES {
            return Err(Unreadable::Refused("its journal is over 1 GiB".to_owned()));
        }
        let bytes = disk::read_all(&file, stat.size, stat.size).map_err(refused)?;
        let text = std::str::from_utf8(&bytes).map_err(|error| damaged(&error))?;
        Header::check(text, FORMAT, VERSION).map_err(|error| match error {
            HeaderError::Version { found, known } if found > known => {
                Unreadable::Refused(error.to_string())
            }
            _ => damaged(&error),
        })?;
        let journal: Self = serde_json::from_str(text).map_err(|error| damaged(&error))?;
        match journal.steps.iter().find(|step| !step.is_well_formed()) {
            Some(step) => Err(damaged(&format_args!(
                "the step for {:?} makes no sense",
                step.path
            ))),
            None => Ok(journal),
        }
    }
}

/// The changes that taking these steps makes.
pub fn changes<'a>(
    steps: impl Iterator<Item = &'a Step> + Clone,
    direction: Direction,
) -> Vec<Change> {
    let shape = |state: &State| match state {
        State::Absent => Shape::Nothing,
        State::Dir { .. } => Shape::Folder,
        _ => Shape::Leaf,
    };
    plan::changes(steps.map(|step| {
        let (from, to) = step.sides(direction);
        (&*step.path, shape(from), shape(to))
    }))
}

/// Removes a folder's journal, if it has one. Its slots are then mere debris.
pub fn forget(folder: &Dir) -> io::Result<()> {
    for name in [COPIES, NAME] {
        fault::point()?;
        disk::unless_missing(folder.remove_file(name))?;
    }
    Ok(())
}
