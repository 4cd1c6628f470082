//! The flags that several commands share, and the [`Kit`] that they make.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use crate::base::{Value, parse_size};
use crate::engine::{Kit, Program, ProgramBuilder};
use crate::kit::{self, KitError};

// The folder to work in.
#[derive(Args)]
pub struct Root {
    /// The folder that paths are relative to, and that nothing leaves
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub root: PathBuf,
}

// A kit, and the flags that narrow it.
#[derive(Args)]
#[command(next_help_heading = "Kit")]
pub struct KitFlags {
    /// A built-in kit (pure, read, edit, lackpy), one in .scantpy/kits/, or a file
    #[arg(long, value_name = "KIT", default_value = "edit")]
    pub kit: String,
    /// One of the kit's modes, in place of its first
    #[arg(long, value_name = "NAME")]
    pub mode: Option<String>,
    /// Refuse programs above this level
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=3))]
    pub max_level: Option<u8>,
    /// Read only what these globs match; a leading ! excludes
    #[arg(long, value_name = "GLOB")]
    pub read: Vec<String>,
    /// Write only what these globs match; a leading ! excludes
    #[arg(long, value_name = "GLOB")]
    pub write: Vec<String>,
    /// Open another folder, or one file, for reading
    #[arg(long, value_name = "PATH")]
    pub read_root: Vec<PathBuf>,
}

impl KitFlags {
    pub fn kit_in(&self, root: &Path) -> Result<Kit, KitError> {
        let mut kit = Kit::load(&self.kit, root)?.with_max_level(self.max_level.unwrap_or(u8::MAX));
        kit = self
            .mode
            .iter()
            .try_fold(kit, |kit, it| kit.with_mode(it))?;
        if !self.read.is_empty() {
            kit = kit.with_read_scope(&self.read)?;
        }
        if !self.write.is_empty() {
            kit = kit.with_write_scope(&self.write)?;
        }
        self.read_root.iter().try_fold(kit, Kit::with_read_root)
    }

    /// The flags that give a run in any folder the same scopes and read roots.
    pub fn scope_words(&self) -> Vec<String> {
        let reads = self.read.iter().map(|glob| format!("--read={glob}"));
        let writes = self.write.iter().map(|glob| format!("--write={glob}"));
        let folders = self.read_root.iter().flat_map(std::path::absolute);
        let folders = folders.map(|folder| format!("--read-root={}", folder.display()));
        reads.chain(writes).chain(folders).collect()
    }
}

// A kit in its root.
#[derive(Args)]
pub struct Bounds {
    #[command(flatten)]
    pub flags: KitFlags,
    #[command(flatten)]
    pub root: Root,
    /// The program's current folder, within the root
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
}

impl Bounds {
    pub fn kit(&self) -> Result<Kit, KitError> {
        let kit = self.flags.kit_in(&self.root.root)?;
        self.cwd.iter().try_fold(kit, Kit::with_cwd)
    }
}

// What a program's grade depends on, besides its text and its kit.
#[derive(Args)]
#[command(next_help_heading = "Program")]
pub struct Bindings {
    /// Bind the variable NAME to a string
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_param)]
    pub param: Vec<(String, String)>,
    /// Bind the variable NAME to a list, a number or any other JSON
    #[arg(long, value_name = "NAME=JSON", value_parser = parse_json_param)]
    pub param_json: Vec<(String, Value)>,
    /// Rewrite ordinary Python (imports, open, pathlib, while) into the language first
    #[arg(long)]
    pub fix: bool,
}

impl Bindings {
    pub fn builder(&self, kit: &Kit) -> ProgramBuilder {
        self.values().fold(
            Program::builder(kit).fix(self.fix),
            |builder, (name, value)| builder.value(name, value),
        )
    }

    /// Of two with one name, the later counts.
    pub fn values(&self) -> impl Iterator<Item = (&str, Value)> {
        let strings = (self.param.iter()).map(|(name, text)| (&**name, Value::from(&**text)));
        strings.chain((self.param_json.iter()).map(|(name, value)| (&**name, value.clone())))
    }
}

/// Why a flag's value cannot be used.
#[derive(Debug, thiserror::Error)]
enum BadValue {
    #[error("`{0}` cannot name a variable; use letters, digits and `_`")]
    Name(String),
    #[error("write it as NAME=VALUE")]
    NoEquals,
    #[error("the value cannot be read as JSON: {0}; for plain text, use --param")]
    NotJson(#[from] serde_json::Error),
    #[error("write a number of seconds, like 30 or 0.5")]
    NotANumber,
}

fn parse_param(text: &str) -> Result<(String, String), BadValue> {
    match text.split_once('=') {
        Some((name, value)) if crate::syntax::is_usable_name(name) => {
            Ok((name.to_owned(), value.to_owned()))
        }
        Some((name, _)) => Err(BadValue::Name(name.to_owned())),
        None => Err(BadValue::NoEquals),
    }
}

fn parse_json_param(text: &str) -> Result<(String, Value), BadValue> {
    let (name, json) = parse_param(text)?;
    Ok((name, Value::from_json(&json)?))
}

// A kit for commands that run programs, with the flags that replace its limits.
#[derive(Args)]
pub struct Runs {
    #[command(flatten)]
    pub bounds: Bounds,
    /// Loop turns, calls and work inside builtins
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_steps: Option<u64>,
    /// Memory for values and pending writes, like 256MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_memory: Option<u64>,
    /// Standard output and standard error together
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_output: Option<u64>,
    /// Calls of tools
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_tool_calls: Option<u64>,
    /// Time until the commit starts
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Limits")]
    timeout: Option<Duration>,
}

impl Runs {
    pub fn kit(&self) -> Result<Kit, KitError> {
        let kit = self.bounds.kit()?;
        let mut limits = kit.limits();
        limits.max_steps = self.max_steps.unwrap_or(limits.max_steps);
        limits.max_memory = self.max_memory.unwrap_or(limits.max_memory);
        limits.max_output = self.max_output.unwrap_or(limits.max_output);
        limits.max_tool_calls = self.max_tool_calls.unwrap_or(limits.max_tool_calls);
        limits.timeout = self.timeout.unwrap_or(limits.timeout);
        Ok(kit.with_limits(limits))
    }
}

fn parse_seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(kit::seconds(
        text.parse().map_err(|_| BadValue::NotANumber)?,
    )?)
}
