//! What an open file or folder carries besides its bytes, and their way to the device.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use rustix::fs::{self, Gid, Timespec, Timestamps, Uid, XattrFlags};
use rustix::io::Errno;

use super::dir::mode;

/// The kernel drops or recomputes these when a file is written.
const NOT_KEPT: [&[u8]; 5] = [
    b"security.capability",
    b"security.ima",
    b"security.evm",
    b"com.apple.macl",
    b"com.apple.provenance",
];
const ACL: &[u8] = b"system.posix_acl_access";

/// Does nothing on a file system that has no modes.
pub fn set_mode(file: impl AsFd, bits: u32) -> io::Result<()> {
    match fs::fchmod(file, mode(bits)) {
        Err(Errno::PERM | Errno::NOTSUP) => Ok(()),
        result => Ok(result?),
    }
}

/// Whether the file now has this owner and group. If only the group can be set, it is.
pub fn set_owner(file: impl AsFd, present: (u32, u32), (user, group): (u32, u32)) -> bool {
    let new_user = Some(Uid::from_raw_unchecked(user));
    let new_group = Some(Gid::from_raw_unchecked(group));
    if present == (user, group) || fs::fchown(&file, new_user, new_group).is_ok() {
        return true;
    }
    let _ = fs::fchown(&file, None, new_group);
    false
}

/// Sets both times, from seconds and nanoseconds since 1970.
pub fn set_time(file: &File, (seconds, nanoseconds): (i64, i64)) -> io::Result<()> {
    let time = Timespec {
        tv_sec: seconds,
        tv_nsec: nanoseconds as _,
    };
    let times = Timestamps {
        last_access: time,
        last_modification: time,
    };
    Ok(fs::futimens(file, &times)?)
}

/// Gives `new` the extended attributes of `old`. Returns whether it could have them all.
pub fn copy_extended(old: &File, new: &File) -> io::Result<bool> {
    let list = read_sized(fs::flistxattr_query(old), |buffer| {
        fs::flistxattr(old, buffer)
    })?;
    let names: Vec<&[u8]> = list
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .collect();
    if !names.contains(&ACL) {
        // The folder in which it was made may have handed one down.
        let _ = fs::fremovexattr(new, ACL);
    }
    let mut kept_all = true;
    for name in names.into_iter().filter(|name| !NOT_KEPT.contains(name)) {
        let value = read_sized(fs::fgetxattr_query(old, name), |buffer| {
            fs::fgetxattr(old, name, buffer)
        })?;
        match fs::fsetxattr(new, name, &value, XattrFlags::empty()) {
            Ok(()) => {}
            Err(Errno::PERM | Errno::ACCESS | Errno::NOTSUP) => kept_all = false,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(kept_all)
}

/// Lets `call` fill a buffer of the size that a query gave.
fn read_sized(
    size: Result<usize, Errno>,
    call: impl Fn(&mut [u8]) -> Result<usize, Errno>,
) -> io::Result<Vec<u8>> {
    let mut buffer = match size {
        Ok(0) | Err(Errno::NOTSUP) => return Ok(Vec::new()),
        size => vec![0; size?],
    };
    let size = call(&mut buffer)?;
    buffer.truncate(size);
    Ok(buffer)
}

/// Sends a file to the device without waiting, so that the syncs which follow overlap.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn start_writing(file: &File) {
    #[cfg(target_os = "linux")]
    let _ = fs::fadvise(file, 0, None, fs::Advice::DontNeed);
}

/// Waits until the device has the file. On macOS, std's `sync_all` would also empty the drive's cache, each time.
pub fn sync(file: &File) -> io::Result<()> {
    Ok(fs::fsync(file)?)
}

/// Waits until all that was synced to the file's device would outlast a power cut. Only macOS has to be
/// asked: its `fsync` leaves data in the drive's cache, which may write it in any order.
#[cfg_attr(not(target_os = "macos"), expect(unused_variables))]
pub fn flush_device(file: &File) {
    // Some file systems lack the call, and then the sync is all that can be had.
    #[cfg(target_os = "macos")]
    let _ = fs::fcntl_fullfsync(file);
}
