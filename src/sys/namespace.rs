//! [`Namespace`]: the processes of a sandbox, as its own `/proc` lists them. Only Linux has one.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// `/proc` counts time in hundredths of a second, whatever the kernel's own tick.
const TICK_MS: u64 = 10;
/// `PF_FORKNOEXEC`, among a process's flags.
const FORKED: u64 = 0x40;

/// A PID namespace that has mounted a `/proc` of its own.
pub struct Namespace(PathBuf);

/// One process, with all of its threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Member {
    /// Its number in the namespace.
    pub id: u64,
    pub parent: u64,
    /// When it started, which tells it from a later one with its number.
    pub birth: u64,
    pub cpu: Duration,
    /// That of the ended processes that it has waited for.
    pub reaped_cpu: Duration,
    /// Whether it has started no program since its fork.
    pub is_fork: bool,
    pub page_faults: u64,
    pub address_space: u64,
}

/// The memory of a process that no file on a disk stands behind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Held {
    /// In memory or in swap.
    pub bytes: u64,
    /// Whether some of it is mapped in order to be shared.
    pub is_shared: bool,
}

impl Namespace {
    /// That of this process's child, once the child has its own `/proc`.
    pub fn below(process: u32) -> Option<Self> {
        let folder = PathBuf::from(format!("/proc/{}/root/proc", child_of(process)?));
        let device = |folder: &Path| Some(fs::metadata(folder.join("1")).ok()?.dev());
        let ours = fs::metadata("/proc").ok()?.dev();
        (device(&folder)? != ours).then_some(Self(folder))
    }

    /// Its processes, by rising number. None is left once it has ended.
    pub fn members(&self) -> Vec<Member> {
        members_in(&self.0)
    }

    /// What a process holds, with each page that it shares counted whole. This is a counter's value.
    pub fn held(&self, id: u64) -> Held {
        let text = self.account(id, "status", "RssAnon:").unwrap_or_default();
        Held {
            bytes: sum(&text, ["RssAnon:", "RssShmem:", "VmSwap:"]),
            is_shared: sum(&text, ["RssShmem:"]) > 0,
        }
    }

    /// The same bytes, with each page split among those that share it. The kernel visits every page for this.
    pub fn share(&self, id: u64) -> Option<u64> {
        let text = self.account(id, "smaps_rollup", "Pss_Anon:")?;
        Some(sum(&text, ["Pss_Anon:", "Pss_Shmem:", "SwapPss:"]))
    }

    /// A file of a process that has this key. If its first thread has ended, only the others have it.
    fn account(&self, id: u64, file: &str, key: &str) -> Option<String> {
        let of = |folder: PathBuf| read(&folder.join(file)).filter(|text| text.contains(key));
        let folder = self.0.join(id.to_string());
        of(folder.clone()).or_else(|| {
            let threads = fs::read_dir(folder.join("task")).ok()?;
            threads
                .flatten()
                .take(2)
                .find_map(|thread| of(thread.path()))
        })
    }
}

fn child_of(process: u32) -> Option<u64> {
    match read(format!("/proc/{process}/task/{process}/children").as_ref()) {
        Some(list) => list.split_whitespace().next()?.parse().ok(),
        // A kernel may be built without that file.
        None => (members_in("/proc".as_ref()).iter())
            .find(|member| member.parent == u64::from(process))
            .map(|member| member.id),
    }
}

fn members_in(folder: &Path) -> Vec<Member> {
    let member = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        parse_member(id, &read(&entry.path().join("stat"))?)
    };
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.map_while(Result::ok).filter_map(member).collect()
}

/// A process chooses its own name, which need not be UTF-8.
fn read(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
}

fn parse_member(id: u64, stat: &str) -> Option<Member> {
    let fields = Vec::from_iter(stat.rsplit_once(')')?.1.split_whitespace());
    // By the numbers in proc_pid_stat(5), where the name is the second field.
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let time = |user: usize| {
        let ticks = field(user)? + field(user + 1)?;
        Some(Duration::from_millis(ticks * TICK_MS))
    };
    Some(Member {
        id,
        parent: field(4)?,
        birth: field(22)?,
        cpu: time(14)?,
        reaped_cpu: time(16)?,
        is_fork: field(9)? & FORKED != 0,
        page_faults: field(10)?,
        address_space: field(23)?,
    })
}

/// The bytes in the lines that start with these keys.
fn sum<const N: usize>(text: &str, keys: [&str; N]) -> u64 {
    let kibibytes = |line: &str| {
        let rest = keys.iter().find_map(|key| line.strip_prefix(key))?;
        rest.split_whitespace().next()?.parse::<u64>().ok()
    };
    text.lines().filter_map(kibibytes).sum::<u64>() << 10
}
