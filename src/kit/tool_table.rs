//! [`ToolTable`]: a `[tool.NAME]` table as it is written. The doc comments become the JSON Schema's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::Size;
use crate::base::Value;

/// A command tool or a saved program.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolTable {
    /// One line on what the tool does.
    pub description: Option<String>,
    /// The command's words. `{name}` stands for a parameter.
    pub command: Option<Vec<String>>,
    /// The saved program's file, beside the kit.
    pub program: Option<String>,
    /// Seconds that this command may take, in place of the sandbox's.
    pub timeout: Option<f64>,
    /// How much of this command's output is kept, in place of the sandbox's.
    pub max_output: Option<Size>,
    /// The memory that this command's processes may hold together, in place of the sandbox's.
    pub max_memory: Option<Size>,
    /// Seconds of CPU that they may take together, in place of the sandbox's.
    pub max_cpu: Option<f64>,
    /// Whether passing `max_memory` or `max_cpu` stops this command, in place of the sandbox's.
    pub enforce: Option<bool>,
    /// Globs of the command's writes that join the run. A leading `!` excludes. All others are dropped.
    pub keep: Option<Vec<String>>,
    /// Variables to set for this command, over the sandbox's.
    #[schemars(with = "Option<std::collections::BTreeMap<String, String>>")]
    pub env: Option<IndexMap<String, String>>,
    /// The folder in the root that the command starts in.
    pub cwd: Option<String>,
    /// The command's standard input. `{name}` stands for a parameter.
    pub stdin: Option<String>,
    /// The parameters, in order.
    #[serde(default)]
    #[schemars(with = "std::collections::BTreeMap<String, ParamTable>")]
    pub params: IndexMap<String, ParamTable>,
}

/// A parameter of a kit's own tool.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ParamTable {
    /// What it takes. The default is `str`.
    #[serde(rename = "type", default)]
    pub kind: ParamKind,
    /// For a command: whether it takes a list of that type. Its word is repeated for each item.
    pub list: Option<bool>,
    /// What it is for.
    pub description: Option<String>,
    /// Its value when it is left out.
    pub default: Option<Literal>,
    /// Whether it may be left out though it has no default. A command then omits its word.
    #[serde(default)]
    pub optional: bool,
    /// The only values that it takes.
    pub choices: Option<Vec<String>>,
    /// A regular expression that the whole value must match.
    pub pattern: Option<String>,
    /// For a command's `bool`: the word that stands for true. False omits it.
    pub flag: Option<String>,
}

/// The type of a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ParamKind {
    #[default]
    Str,
    Int,
    Bool,
    Path,
    Choice,
    Pattern,
}

/// A parameter's default.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a string, an integer, a boolean or a list"
)]
pub enum Literal {
    Bool(bool),
    Int(i64),
    Str(String),
    List(Vec<Literal>),
}

impl Literal {
    pub fn value(&self) -> Value {
        match self {
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Int(number) => Value::Int(*number),
            Self::Str(text) => Value::Str(text.clone()),
            Self::List(items) => Value::List(items.iter().map(Self::value).collect()),
        }
    }
}
