//! How the layers of an overlay mount spell a deletion, and which folders can hold one that is written.

use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use rustix::fs::{CWD, FileType, Mode};

/// Makes the entry that stands for a deletion: a character device numbered 0.
pub fn whiteout(path: &Path) -> io::Result<()> {
    let kind = FileType::CharacterDevice;
    Ok(rustix::fs::mknodat(CWD, path, kind, Mode::empty(), 0)?)
}

pub fn is_whiteout(path: &Path) -> bool {
    let found = path.symlink_metadata();
    found.is_ok_and(|found| found.file_type().is_char_device() && found.rdev() == 0)
}

/// Whether this folder hides the one below it, as a folder does that was deleted and made again.
pub fn is_opaque(folder: &Path) -> bool {
    let mut value = [0_u8; 1];
    rustix::fs::lgetxattr(folder, "user.overlay.opaque", &mut value[..]).is_ok() && value == *b"y"
}

/// How well a folder suits a layer that is written, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fitness {
    /// In memory, with room for a build.
    Memory,
    /// The kernel syncs this whole file system when the command ends.
    Disk,
    /// In memory, with little room, as `/dev/shm` is in a container.
    Cramped,
    /// The kernel refuses it.
    Unfit,
}

pub fn fitness(folder: &Path) -> Fitness {
    const TMPFS: u64 = 0x0102_1994;
    const OVERLAY_NFS_FUSE: [u64; 3] = [0x794c_7630, 0x6969, 0x6573_5546];
    const ROOM: u64 = 1 << 30;
    let Ok(system) = rustix::fs::statfs(folder) else {
        return Fitness::Unfit;
    };
    match system.f_type as u64 {
        TMPFS if system.f_bavail.saturating_mul(system.f_bsize as u64) >= ROOM => Fitness::Memory,
        TMPFS => Fitness::Cramped,
        kind if OVERLAY_NFS_FUSE.contains(&kind) => Fitness::Unfit,
        _ => Fitness::Disk,
    }
}
