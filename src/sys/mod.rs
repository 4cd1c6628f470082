//! Every call to the operating system that is not portable, behind a small safe interface. A port to
//! another system changes this folder alone.
//!
//! [`Dir`] reaches entries from an open folder, and follows no link. `attributes` is what an open file
//! carries besides its bytes, and `paths` has the few calls that go by a whole path. A failure is an
//! `io::Error`, and [`OsError`] names the kinds that callers tell apart or raise themselves.

#[cfg(feature = "cli")]
mod allocator;
pub mod attributes;
mod dir;
mod error;
pub mod layers;
mod namespace;
mod outlet;
mod paths;
mod pipes;
#[cfg(feature = "cli")]
mod signals;
mod stat;
mod watchdog;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::LazyLock;

use rustix::fs::Mode;

#[cfg(feature = "cli")]
pub use allocator::Allocator;
pub use dir::{Dir, DirAccess, Rename};
pub use error::OsError;
pub use namespace::{Member, Namespace};
pub use outlet::Outlet;
pub use paths::{
    create_private, create_private_folders, open_log, replace_file, set_mode, symlink,
};
pub use pipes::TwoPipes;
#[cfg(feature = "cli")]
pub use signals::Interrupt;
pub use stat::{Kind, Stat};
pub use watchdog::Watchdog;

/// There, disks ignore the Unicode form of a name, and most its letter case. And there is no bubblewrap.
pub const IS_MACOS: bool = cfg!(target_os = "macos");

/// The name that has these bytes.
pub fn name_from_bytes(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

/// The user whose rights this process has.
pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// The permission bits that a new file or folder does not get.
pub fn umask() -> u32 {
    // It can only be read by setting it, so that is done once, and to a mask that gives nothing away.
    static UMASK: LazyLock<u32> = LazyLock::new(|| {
        let mask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
        rustix::process::umask(mask);
        mask.bits() as _
    });
    *UMASK
}

/// The group that this process's files get.
pub fn group() -> u32 {
    rustix::process::getegid().as_raw()
}

/// The process that started this one.
#[cfg(feature = "cli")]
pub fn parent_process() -> u32 {
    std::os::unix::process::parent_id()
}

/// Replaces this process by another program, and returns only if that fails.
#[cfg(feature = "cli")]
pub fn become_program(mut program: std::process::Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(&mut program)
}

/// The folder of what scantpy keeps for this user, outside any project.
pub fn state_folder() -> Option<std::path::PathBuf> {
    let named = std::env::var_os("XDG_STATE_HOME").map(std::path::PathBuf::from);
    let named = named.filter(|folder| folder.is_absolute());
    let state = named.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?;
    Some(state.join("scantpy"))
}

/// Whether AppArmor keeps user namespaces from programs that have no profile, as on Ubuntu 24.04.
pub fn apparmor_restricts_namespaces() -> bool {
    std::fs::read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
        .is_ok_and(|setting| setting.starts_with(b"1"))
}

/// Whether [`address_space_left`] has an answer. It allocates nothing.
#[cfg(feature = "cli")]
fn has_bounded_address_space() -> bool {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data]
        .into_iter()
        .any(|resource| getrlimit(resource).current.is_some())
}

/// About how many more bytes this process can map, if `ulimit -v` or `ulimit -d` bounds that.
pub fn address_space_left() -> Option<usize> {
    use rustix::process::{Resource, getrlimit};
    let left = |(resource, counter): (Resource, &str)| {
        let limit = usize::try_from(getrlimit(resource).current?).ok()?;
        // Only Linux says how much is in use, and only it enforces these limits.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let used = status.lines().find_map(|line| line.strip_prefix(counter));
        let kibibytes = used.and_then(|used| used.split_whitespace().next()?.parse().ok());
        Some(limit.saturating_sub(kibibytes.unwrap_or(0_usize) << 10))
    };
    let counters = [(Resource::As, "VmSize:"), (Resource::Data, "VmData:")];
    counters.into_iter().filter_map(left).min()
}
