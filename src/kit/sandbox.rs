//! [`Sandbox`]: what a kit lets its command tools see. `sandbox` builds it with bubblewrap.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;

use super::KitErrorKind::{Invalid, Name, Unconfined};
use super::definition::{expand_home, seconds, set};
use super::file::{SandboxTable, Size};
use super::{KitError, pin};

/// Folders through which a command could reach devices, the kernel or other processes.
const LIVE_FOLDERS: [&str; 5] = ["/proc", "/sys", "/dev", "/run", "/var/run"];

/// The declared part of a command's world.
#[derive(Clone, Debug)]
pub struct Sandbox {
    /// Absolute, or relative to the root.
    pub folders: Vec<PathBuf>,
    pub env: IndexMap<String, String>,
    pub pass_env: Vec<String>,
    pub timeout: Duration,
    pub max_output: u64,
    pub ceilings: Ceilings,
    /// The table, as the kit and its parents spell it.
    pub(super) written: toml::Table,
}

/// What all the processes of one command may use together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ceilings {
    pub max_memory: Option<u64>,
    pub max_cpu: Option<Duration>,
    /// Whether passing one stops the command. It is logged either way.
    pub enforce: bool,
}

/// The keys of [`Ceilings`] that one table sets.
#[derive(Clone, Copy, Debug)]
pub(super) struct CeilingKeys {
    max_memory: Option<u64>,
    max_cpu: Option<Duration>,
    enforce: Option<bool>,
}

impl CeilingKeys {
    pub(super) fn new(
        max_memory: Option<&Size>,
        max_cpu: Option<f64>,
        enforce: Option<bool>,
    ) -> Result<Self, KitError> {
        let bytes = |size: &Size| match size.bytes().map_err(|why| why.at("in `max_memory`"))? {
            0 => Err(Invalid.because("`max_memory` is 0; for no limit, leave the key out")),
            bytes => Ok(bytes),
        };
        let time = |value| {
            let why = format!("`max_cpu` is a positive number of seconds, not {value}");
            seconds(value).map_err(|_| Invalid.because(why))
        };
        Ok(Self {
            max_memory: max_memory.map(bytes).transpose()?,
            max_cpu: max_cpu.map(time).transpose()?,
            enforce,
        })
    }

    pub(super) fn over(self, below: Ceilings) -> Ceilings {
        Ceilings {
            max_memory: self.max_memory.or(below.max_memory),
            max_cpu: self.max_cpu.or(below.max_cpu),
            enforce: self.enforce.unwrap_or(below.enforce),
        }
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self {
            folders: Vec::new(),
            env: IndexMap::new(),
            pass_env: Vec::new(),
            timeout: Duration::from_secs(120),
            max_output: 64 << 10,
            ceilings: Ceilings {
                max_memory: None,
                max_cpu: None,
                enforce: true,
            },
            written: toml::Table::new(),
        }
    }
}

impl Sandbox {
    pub(super) fn extend(&mut self, table: SandboxTable) -> Result<(), KitError> {
        pin::merge(&mut self.written, pin::table(&table));
        if table.network == Some(true) {
            return Err(escape(
                "`network = true`",
                "fetch what the command needs beforehand",
            ));
        }
        if table.writable.is_some_and(|folders| !folders.is_empty()) {
            return Err(escape(
                "`writable`",
                "list the folders in `folders`, where writes are discarded",
            ));
        }
        if let Some(folders) = table.folders {
            self.folders = folders.iter().map(|folder| expand_home(folder)).collect();
            self.folders
                .iter()
                .try_for_each(|folder| ensure_inert(folder))?;
        }
        let env = variables(table.env.iter().flatten());
        self.env.extend(env.map_err(|why| why.at("[sandbox]"))?);
        let keys = CeilingKeys::new(table.max_memory.as_ref(), table.max_cpu, table.enforce);
        self.ceilings = keys.map_err(|why| why.at("[sandbox]"))?.over(self.ceilings);
        set(&mut self.pass_env, table.pass_env);
        set(&mut self.timeout, table.timeout.map(seconds).transpose()?);
        set(
            &mut self.max_output,
            table.max_output.map(|size| size.bytes()).transpose()?,
        );
        (self
            .pass_env
            .iter()
            .try_for_each(|name| ensure_variable(name)))
        .map_err(|why| why.at("[sandbox]"))
    }
}

/// Checks an `env` table, and reads a `~` at the start of a value, or after a `:`, as the home folder.
pub(super) fn variables<'a>(
    table: impl Iterator<Item = (&'a String, &'a String)>,
) -> Result<IndexMap<String, String>, KitError> {
    let expand = |entry| expand_home(entry).display().to_string();
    table
        .map(|(name, value)| {
            ensure_variable(name)?;
            Ok((
                name.clone(),
                Vec::from_iter(value.split(':').map(expand)).join(":"),
            ))
        })
        .collect()
}

pub(super) fn ensure_variable(name: &str) -> Result<(), KitError> {
    match name.is_empty() || name.contains(['=', '\0']) {
        true => Err(Name.because(format!("`{name}` cannot name an environment variable"))),
        false => Ok(()),
    }
}

fn escape(what: &str, advice: &str) -> KitError {
    Unconfined.because(format!(
        "[sandbox]: {what} would let a command's effects escape, which is level 4; {advice}"
    ))
}

/// Refuses a folder that is, holds or lies in one of the [`LIVE_FOLDERS`].
pub fn ensure_inert(folder: &Path) -> Result<(), KitError> {
    let real = folder
        .is_absolute()
        .then(|| folder.canonicalize().ok())
        .flatten();
    let plain = (!folder.components().any(|part| part == Component::ParentDir)).then_some(folder);
    let is_live = |path: &Path| {
        path.is_absolute()
            && LIVE_FOLDERS
                .iter()
                .any(|live| path.starts_with(live) || Path::new(live).starts_with(path))
    };
    if real.as_deref().into_iter().chain(plain).any(is_live) {
        let what = format!("showing {}, with its sockets or devices,", folder.display());
        return Err(escape(&what, "name a narrower folder"));
    }
    Ok(())
}
