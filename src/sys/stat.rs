//! [`Stat`] and [`Kind`]: what the system says of an entry.

use std::io;
use std::os::fd::AsFd;
use std::time::SystemTime;

use rustix::fs::FileType;

/// The coarsest clock of a file system in common use, in seconds.
const CLOCK_TICK: i64 = 2;

/// The kind of an entry in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Dir,
    /// A symbolic link.
    Link,
    /// A FIFO, a socket or a device.
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match kind {
            FileType::RegularFile => Self::File,
            FileType::Directory => Self::Dir,
            FileType::Symlink => Self::Link,
            _ => Self::Other,
        }
    }
}

/// What `stat` says of an entry.
#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    pub mode: u32,
    pub owner: (u32, u32),
    pub links: u64,
    pub inode: (u64, u64),
    pub modified: (i64, i64),
    pub changed: (i64, i64),
    /// The last change was long enough ago that another would show in the times.
    pub was_settled: bool,
}

impl From<rustix::fs::Stat> for Stat {
    #[allow(
        clippy::unnecessary_cast,
        reason = "the fields' types differ between systems"
    )]
    fn from(stat: rustix::fs::Stat) -> Self {
        let now = SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |since| since.as_secs() as i64);
        Self {
            kind: FileType::from_raw_mode(stat.st_mode).into(),
            size: stat.st_size as u64,
            mode: stat.st_mode as u32 & 0o7777,
            owner: (stat.st_uid, stat.st_gid),
            links: stat.st_nlink as u64,
            inode: (stat.st_dev as u64, stat.st_ino as u64),
            modified: (stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: (stat.st_ctime as i64, stat.st_ctime_nsec as i64),
            was_settled: (stat.st_ctime as i64).saturating_add(CLOCK_TICK) < now,
        }
    }
}

impl Stat {
    pub fn of(file: impl AsFd) -> io::Result<Self> {
        Ok(rustix::fs::fstat(file)?.into())
    }

    /// It follows no link at the end of the path.
    pub fn at(path: &std::path::Path) -> io::Result<Self> {
        Ok(rustix::fs::lstat(path)?.into())
    }

    /// Whether this is the same file with no sign of a write. A rename does not count.
    pub fn is_same_file(&self, other: &Self) -> bool {
        (self.inode, self.size, self.modified, self.mode)
            == (other.inode, other.size, other.modified, other.mode)
    }

    /// Whether nothing at all has happened to the file.
    pub fn is_untouched(&self, other: &Self) -> bool {
        self.is_same_file(other) && self.changed == other.changed
    }
}
