//! [`Bubblewrap`]: the command line that confines one command.
//!
//! Invariant: nothing that the command does outlives it. It has its own network, process, IPC and
//! mount namespaces and no capabilities, and each mount is read-only or is thrown away afterwards.
//! An overlay also cuts off the sockets and FIFOs in a folder, which a read-only mount would not.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::outside::{Cover, Outside, SYSTEM};
use super::process::Finished;
use crate::kit::Sandbox;

/// What programs need from `/etc` to start. The rest of it can hold secrets.
const SETTINGS: [&str; 12] = [
    "alternatives",
    "group",
    "hosts",
    "ld.so.cache",
    "ld.so.conf",
    "ld.so.conf.d",
    "localtime",
    "mime.types",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "ssl/openssl.cnf",
];

const DEFAULT_ENV: [(&str, &str); 2] = [("PATH", "/usr/local/bin:/usr/bin:/bin"), ("HOME", "/tmp")];

/// How the root is shown.
#[derive(Clone, Copy)]
pub enum RootMount<'a> {
    /// The real root, under a folder of changes.
    Overlay {
        changes: &'a Path,
        /// The folder that takes the command's writes, and an empty one beside it for the kernel.
        /// Without them, the writes go where nobody sees them.
        written: Option<&'a [PathBuf; 2]>,
    },
    /// Copies, for systems that cannot mount an overlay.
    Copy {
        root: &'a Path,
        /// That of [`Outside::git`].
        git: Option<&'a Path>,
        live: &'a [Cover],
    },
}

/// What bubblewrap said, if it failed before the command started.
pub enum Complaint {
    NoCommand(String),
    NoFolder,
    Setup(String),
}

impl Complaint {
    /// It exits with 1 in each case, so only its first line tells them apart.
    pub fn of(finished: &Finished) -> Option<Self> {
        let line = finished
            .output
            .start()
            .split(|byte| *byte == b'\n')
            .next()?;
        let said = str::from_utf8(line).ok()?.strip_prefix("bwrap: ")?;
        (finished.code == Some(1)).then(|| match said {
            _ if said.starts_with("execvp") => Self::NoCommand(said.to_owned()),
            _ if said.starts_with("Can't chdir") => Self::NoFolder,
            _ => Self::Setup(said.to_owned()),
        })
    }
}

/// What stays the same however the root is shown.
pub struct Bubblewrap<'a> {
    pub program: PathBuf,
    pub sandbox: &'a Sandbox,
    pub root: &'a Path,
    /// The folder in the root that the command starts in.
    pub cwd: &'a Path,
    pub outside: &'a Outside,
    pub words: &'a [String],
}

impl Bubblewrap<'_> {
    pub fn command(&self, mount: RootMount) -> Command {
        let mut command = Command::new(&self.program);
        command.args([
            "--unshare-all",
            "--die-with-parent",
            "--new-session",
            "--cap-drop",
            "ALL",
        ]);
        self.set_environment(&mut command);
        mount_system(&mut command);
        // The root comes last, so that a declared folder around it cannot show what the scope hides.
        let Outside { folders, git, .. } = self.outside;
        let covers = self.outside.covers(self.root);
        match mount {
            RootMount::Overlay { changes, written } => {
                let folders = folders.iter().map(|folder| (&folder.real, &folder.at));
                for (real, at) in folders.chain(git.iter().zip(git)) {
                    option(&mut command, "--overlay-src", [real]);
                    option(&mut command, "--tmp-overlay", [at]);
                }
                mount_covers(&mut command, &covers);
                option(&mut command, "--overlay-src", [self.root]);
                option(&mut command, "--overlay-src", [changes]);
                match written {
                    Some([upper, work]) => {
                        option(&mut command, "--overlay", [upper, work, self.root])
                    }
                    None => option(&mut command, "--tmp-overlay", [self.root]),
                }
            }
            RootMount::Copy {
                root,
                git: copy,
                live,
            } => {
                for folder in folders {
                    option(&mut command, "--ro-bind", [&folder.real, &folder.at]);
                }
                mount_covers(&mut command, live);
                if let Some((copy, git)) = copy.zip(git.as_deref()) {
                    option(&mut command, "--bind", [copy, git]);
                }
                mount_covers(&mut command, &covers);
                option(&mut command, "--bind", [root, self.root]);
            }
        }
        for (at, target) in &self.outside.links {
            option(&mut command, "--symlink", [target, at]);
        }
        option(&mut command, "--chdir", [self.cwd]);
        command.arg("--").args(self.words);
        command.current_dir("/").stdin(Stdio::null());
        command
    }

    /// Passed variables may be secret, so they stay off the command line. The kit's own go there,
    /// where a name like `LD_LIBRARY_PATH` cannot act on bubblewrap itself.
    fn set_environment(&self, command: &mut Command) {
        let passed = || {
            self.sandbox
                .pass_env
                .iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?)))
        };
        command.env_clear().envs(passed());
        for (name, value) in DEFAULT_ENV {
            if !passed().any(|(passed, _)| passed == name) {
                option(command, "--setenv", [name, value]);
            }
        }
        for (name, value) in &self.sandbox.env {
            option(command, "--setenv", [name, value]);
        }
        // Like every other path in a kit, an entry of PATH starts from the root.
        if let Some(path) = self
            .sandbox
            .env
            .get("PATH")
            .filter(|_| self.cwd != self.root)
            && let Ok(path) =
                std::env::join_paths(path.split(':').map(|entry| self.root.join(entry)))
        {
            option(command, "--setenv", [OsStr::new("PATH"), &path]);
        }
    }
}

fn option<T: AsRef<OsStr>>(command: &mut Command, name: &str, values: impl IntoIterator<Item = T>) {
    command.arg(name).args(values);
}

fn mount_system(command: &mut Command) {
    for folder in SYSTEM.map(Path::new) {
        match folder.read_link() {
            Ok(target) => option(command, "--symlink", [&target, folder]),
            Err(_) => option(command, "--ro-bind-try", [folder, folder]),
        }
    }
    for path in SETTINGS.map(|name| Path::new("/etc").join(name)) {
        option(command, "--ro-bind-try", [&path, &path]);
    }
    command.args(["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]);
    // A command that is started by root could otherwise change the kernel's settings by their modes.
    for path in ["/proc/sys", "/proc/sysrq-trigger"] {
        option(command, "--ro-bind-try", [path, path]);
    }
}

fn mount_covers(command: &mut Command, covers: &[Cover]) {
    for Cover { at, is_folder } in covers {
        match is_folder {
            true => option(command, "--tmpfs", [at]),
            false => option(command, "--ro-bind", [Path::new("/dev/null"), at]),
        }
    }
}
