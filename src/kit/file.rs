//! [`KitFile`]: one kit as it is written in TOML. [`super::load`] folds a chain of them into a
//! [`super::Definition`]. The doc comments here become the JSON Schema's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::KitError;
use super::KitErrorKind::{Syntax, Version};
use super::modes::{ControllerTable, ModeTable};
use super::server::ServerTable;
use super::tool_table::ToolTable;
use crate::base::{parse_size, suggest};

/// The newest version of the format that this build reads.
const VERSION: i64 = 1;

/// A kit: the tools, scopes and limits that programs get.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Kit")]
pub struct KitFile {
    /// What messages and logs call the kit.
    pub name: String,
    /// The version of the file format. It is 1.
    pub version: Option<i64>,
    /// One line on what the kit is for.
    pub description: Option<String>,
    /// The kit whose tools this one adds to, and whose other keys it may replace.
    pub extends: Option<String>,
    /// `standard`, `lackpy`, or a grammar file beside the kit.
    pub grammar: Option<String>,
    /// The built-in tools that programs may call.
    #[serde(default)]
    pub tools: Vec<String>,
    /// The highest level that may run, from 0 to 3.
    pub max_level: Option<u8>,
    /// Globs of what may be read. A leading `!` excludes.
    pub read: Option<Vec<String>>,
    /// Globs of what may be written. A leading `!` excludes.
    pub write: Option<Vec<String>>,
    /// Folders outside the root that may be read.
    pub read_roots: Option<Vec<String>>,
    /// Protected names that may be written after all.
    pub unprotect: Option<Vec<String>>,
    /// Whether every program goes through `fix`.
    pub fix: Option<bool>,
    /// `none`, `principle`, or a sentence of your own, to end the kit's prompt with.
    pub strategy: Option<String>,
    /// The mode to start in, unless `--mode` picks another.
    pub mode: Option<String>,
    /// Ways to narrow the kit, by name.
    #[serde(default)]
    #[schemars(with = "std::collections::BTreeMap<String, ModeTable>")]
    pub modes: IndexMap<String, ModeTable>,
    /// Has the MCP server and a session switch modes by counting calls.
    pub controller: Option<ControllerTable>,
    /// Whether an answer may carry a line of advice.
    pub coach: Option<bool>,
    /// The tools whose calls are test runs. The default is `run_tests`.
    pub test_tools: Option<Vec<String>>,
    /// What follows when a file parsed before a run and does not after it.
    pub check_syntax: Option<SyntaxCheck>,
    /// Bounds on each run.
    #[serde(default)]
    pub limits: LimitsTable,
    /// Further demands on a program's shape.
    #[serde(default)]
    pub rules: RulesTable,
    /// What command tools can see.
    #[serde(default)]
    pub sandbox: SandboxTable,
    /// The kit's own tools: commands and saved programs.
    #[serde(default)]
    #[schemars(with = "std::collections::BTreeMap<String, ToolTable>")]
    pub tool: IndexMap<String, ToolTable>,
    /// Other MCP servers, whose tools programs may call.
    #[serde(default)]
    #[schemars(with = "std::collections::BTreeMap<String, ServerTable>")]
    pub server: IndexMap<String, ServerTable>,
}

/// What follows when an edit breaks a file's syntax.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum SyntaxCheck {
    /// Nothing. No file is parsed.
    Off,
    /// A warning.
    #[default]
    Warn,
    /// The run fails, and changes nothing.
    Error,
}

/// A count of bytes, or a size like `"256MiB"`.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a count of bytes, or a size like \"256MiB\""
)]
pub enum Size {
    Bytes(u64),
    Text(String),
}

impl Size {
    pub fn bytes(&self) -> Result<u64, KitError> {
        match self {
            Self::Bytes(bytes) => Ok(*bytes),
            Self::Text(text) => Ok(parse_size(text)?),
        }
    }
}

/// Bounds on each run.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LimitsTable {
    /// Loop turns, calls, and units of work inside builtins.
    pub max_steps: Option<u64>,
    /// Memory for values and pending writes.
    pub max_memory: Option<Size>,
    /// Standard output and standard error together.
    pub max_output: Option<Size>,
    /// Calls of tools.
    pub max_tool_calls: Option<u64>,
    /// Seconds.
    pub timeout: Option<f64>,
}

/// Further demands on a program's shape.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RulesTable {
    /// Refuse `for` statements.
    pub no_loops: Option<bool>,
    /// How deep blocks may nest.
    pub max_depth: Option<usize>,
    /// How many calls the text may hold.
    pub max_calls: Option<usize>,
    /// Refuse a call that is an argument of a call.
    pub no_nested_calls: Option<bool>,
}

/// What command tools can see, beyond the system and the root.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SandboxTable {
    /// More folders to show. What a command writes there is discarded.
    pub folders: Option<Vec<String>>,
    /// Variables to set. A leading `~/` in a value, or in an entry of `PATH`, is the home folder.
    #[schemars(with = "Option<std::collections::BTreeMap<String, String>>")]
    pub env: Option<IndexMap<String, String>>,
    /// Variables to pass on from scantpy's own environment.
    pub pass_env: Option<Vec<String>>,
    /// Seconds that one command may take.
    pub timeout: Option<f64>,
    /// How much of one command's output is kept.
    pub max_output: Option<Size>,
    /// The memory that all the processes of one command may hold together.
    pub max_memory: Option<Size>,
    /// Seconds of CPU that they may take together.
    pub max_cpu: Option<f64>,
    /// If false, a command that passes `max_memory` or `max_cpu` is only logged. It stays isolated.
    pub enforce: Option<bool>,
    /// Must be false: a network would let effects escape.
    pub network: Option<bool>,
    /// Must be empty: a writable folder would let effects escape.
    pub writable: Option<Vec<String>>,
}

impl KitFile {
    /// Reads a kit's text. The error shows the place, and suggests a name for a misspelt one.
    pub fn parse(text: &str) -> Result<Self, KitError> {
        let parsed = toml::from_str::<Self>(text);
        let version = match &parsed {
            Ok(file) => file.version,
            // A newer file may have keys that this build does not know: its version is the cause.
            Err(_) => text
                .parse::<toml::Table>()
                .ok()
                .and_then(|table| table.get("version")?.as_integer()),
        };
        if let Some(version) = version.filter(|version| *version != VERSION) {
            return Err(Version.because(format!(
                "it has version {version}, and this scantpy reads version {VERSION} of the format; upgrade scantpy, or write `version = {VERSION}`"
            )));
        }
        parsed.map_err(|error| Syntax.because(explain(&error)))
    }
}

/// serde lists the unknown name first and then the known ones, each in backquotes.
fn explain(error: &toml::de::Error) -> String {
    let text = error.to_string().trim_end().to_owned();
    let mut names = error.message().split('`').skip(1).step_by(2);
    let unknown = names
        .next()
        .filter(|_| error.message().starts_with("unknown "));
    match unknown.and_then(|name| suggest::closest(name, names)) {
        Some(nearest) => format!("{text}\ndid you mean `{nearest}`?"),
        None => text,
    }
}
