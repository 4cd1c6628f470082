//! [`Launch`]: how a server is started, and whether this user has agreed to that.
//!
//! A program can write a kit file, and a cloned repository brings its own, store and all. So neither
//! file says that a server may run. A sync leaves a mark among the user's own state, named by a digest
//! of the root, the server's table and the code in the root that it names. A run needs that mark.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::fault::Fault;
use crate::base::ToolError;
use crate::kit::Server;
use crate::sys;

/// What a server gets of scantpy's environment without asking. The rest can hold secrets.
const PASSED: [&str; 9] = [
    "HOME", "LANG", "LC_ALL", "LOGNAME", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
];

pub struct Launch<'a> {
    pub server: &'a Server,
    root: PathBuf,
}

impl<'a> Launch<'a> {
    pub fn new(server: &'a Server, root: &Path) -> Self {
        let root = root.to_owned();
        Self { server, root }
    }

    pub fn ensure_approved(&self) -> Result<(), ToolError> {
        if self.mark().is_ok_and(|mark| mark.is_file()) {
            return Ok(());
        }
        Err(ToolError::Denied(format!(
            "the server {} was not started: this user has not synced it in this root, or its table or code has changed since; {}",
            self.server.name,
            self.server.ask_for_sync(&self.root)
        )))
    }

    pub fn approve(&self) -> io::Result<()> {
        let note = format!("{} in {}\n", self.server.name, self.server.kit.display());
        sys::create_private_folders(&home()?)?;
        sys::replace_file(&self.mark()?, note)
    }

    fn mark(&self) -> io::Result<PathBuf> {
        let mut hasher = blake3::Hasher::new();
        let mut add = |bytes: &[u8]| {
            hasher.update(blake3::hash(bytes).as_bytes());
        };
        add(self.server.written.to_string().as_bytes());
        for path in self.server.words(&self.root).iter().chain([&self.root]) {
            add(path.as_os_str().as_encoded_bytes());
        }
        for file in self.server.code(&self.root) {
            let real = file.canonicalize()?;
            add(real.as_os_str().as_encoded_bytes());
            if real.starts_with(&self.root) {
                add(blake3::Hasher::new()
                    .update_reader(std::fs::File::open(real)?)?
                    .finalize()
                    .as_bytes());
            }
        }
        Ok(home()?.join(hasher.finalize().to_hex().as_str()))
    }

    /// By default, nothing in the root can stand in for the server's own code or settings: it does
    /// not start there, its `PATH` does not lead there, and Python does not import from beside a script.
    pub fn command(&self) -> Result<Command, Fault> {
        let (server, mut words) = (self.server, self.server.words(&self.root).into_iter());
        let named = words.next().unwrap_or_default();
        let unstarted = |why| Fault::Unstarted(named.display().to_string(), why);
        let path =
            (server.env.get("PATH").map(OsString::from)).or_else(|| std::env::var_os("PATH"));
        let is_outside = |folder: &PathBuf| {
            folder.is_absolute()
                && folder
                    .canonicalize()
                    .is_ok_and(|real| !real.starts_with(&self.root) || self.root == Path::new("/"))
        };
        let folders = Vec::from_iter(
            path.iter()
                .flat_map(std::env::split_paths)
                .filter(is_outside),
        );
        let mut found = folders.iter().map(|folder| folder.join(&named));
        let program = match named.is_absolute() {
            true => named.clone(),
            false => (found.find(|path| path.is_file()))
                .ok_or_else(|| Fault::Missing(named.display().to_string()))?,
        };
        let cwd = match &server.cwd {
            Some(folder) => self.root.join(folder),
            None => {
                let folder = home().map_err(unstarted)?.join("work");
                sys::create_private_folders(&folder).map_err(unstarted)?;
                folder
            }
        };
        let passed = PASSED
            .into_iter()
            .chain(server.pass_env.iter().map(String::as_str));
        let mut command = Command::new(program);
        command
            .args(words)
            .current_dir(cwd)
            .env_clear()
            .env("PYTHONSAFEPATH", "1");
        command.envs(passed.filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
            .envs(&server.env)
            .env("PATH", std::env::join_paths(folders).unwrap_or_default());
        Ok(command)
    }
}

/// No program can read or write below a `.scantpy/state`, even if its root is the home folder.
fn home() -> io::Result<PathBuf> {
    let state = sys::state_folder()
        .ok_or_else(|| io::Error::other("there is no home folder; set XDG_STATE_HOME"))?;
    Ok(state.join("servers/.scantpy/state"))
}
