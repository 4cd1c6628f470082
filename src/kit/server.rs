//! [`Server`]: another MCP server, as a `[server.NAME]` table defines it. `tools::servers` starts it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::KitErrorKind::Invalid;
use super::definition::{expand_home, seconds};
use super::sandbox::{ensure_variable, variables};
use super::{KitError, command, pin};
use crate::syntax::is_usable_name;

const PATIENCE: Duration = Duration::from_secs(60);

/// A word with one of these endings is taken for code, if there is such a file.
const SCRIPTS: [&str; 11] = [
    "py", "pyz", "js", "mjs", "cjs", "ts", "sh", "rb", "pl", "php", "jar",
];

/// Another MCP server. It speaks on standard input and output, and runs outside the sandbox.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServerTable {
    /// The words that start it.
    command: Vec<String>,
    /// The tools that programs may call, by the server's names for them, each with its effect.
    #[schemars(with = "std::collections::BTreeMap<String, OfferEntry>")]
    tools: IndexMap<String, OfferEntry>,
    /// Variables to set.
    #[schemars(with = "Option<std::collections::BTreeMap<String, String>>")]
    env: Option<IndexMap<String, String>>,
    /// Variables to pass on from scantpy's own environment.
    pass_env: Option<Vec<String>>,
    /// The folder in the root that it starts in. By default it starts outside the project.
    cwd: Option<String>,
    /// Seconds that its start, or one call, may take.
    timeout: Option<f64>,
}

/// A tool's effect, alone or with the name that programs call it by.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected \"read\", \"write\", or a table like { effect = \"read\", as = \"NAME\" }"
)]
enum OfferEntry {
    Plain(Impact),
    Renamed {
        effect: Impact,
        #[serde(rename = "as")]
        name: Option<String>,
    },
}

/// Whether a tool only looks at the world, or changes it in a way that cannot be rolled back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    Read,
    Write,
}

/// A server, and the tools of it that the kit offers.
#[derive(Debug)]
pub struct Server {
    pub name: String,
    pub command: Vec<String>,
    pub offers: Vec<Offer>,
    pub env: IndexMap<String, String>,
    pub pass_env: Vec<String>,
    /// Normalised, and empty for the root.
    pub cwd: Option<String>,
    pub timeout: Duration,
    /// The kit file that defines it.
    pub kit: PathBuf,
    /// Its table as the kit spells it, without the time limit.
    pub written: toml::Table,
}

/// One of a server's tools.
#[derive(Debug)]
pub struct Offer {
    /// The server's name for it.
    pub remote: String,
    /// The name that programs call.
    pub name: String,
    pub impact: Impact,
}

impl Server {
    pub(super) fn new(
        name: &str,
        table: ServerTable,
        kit: Option<&Path>,
    ) -> Result<Self, KitError> {
        let Some(kit) = kit else {
            return Err(Invalid
                .because("a server's tools are stored beside its kit, so save the kit as a file"));
        };
        if table.command.is_empty() || table.tools.is_empty() {
            return Err(Invalid
                .because("it needs the words of its `command`, and at least one of its `tools`"));
        }
        let mut written = pin::table(&table);
        written.remove("timeout");
        let offer = |(remote, entry): (String, OfferEntry)| {
            let (impact, name) = match entry {
                OfferEntry::Plain(impact) => (impact, None),
                OfferEntry::Renamed { effect, name } => (effect, name),
            };
            match name.unwrap_or_else(|| usable(&remote)) {
                name if is_usable_name(&name) => Ok(Offer {
                    remote,
                    name,
                    impact,
                }),
                name => Err(KitError::unwritable_name(&name)),
            }
        };
        let pass_env = table.pass_env.unwrap_or_default();
        pass_env.iter().try_for_each(|name| ensure_variable(name))?;
        Ok(Self {
            name: name.to_owned(),
            command: table.command,
            offers: table
                .tools
                .into_iter()
                .map(offer)
                .collect::<Result<_, _>>()?,
            env: variables(table.env.iter().flatten())?,
            pass_env,
            cwd: (table.cwd.as_deref().map(command::folder).transpose()?)
                .map(Option::unwrap_or_default),
            timeout: table.timeout.map_or(Ok(PATIENCE), seconds)?,
            kit: kit.to_owned(),
            written,
        })
    }

    /// The file that holds its tools' signatures.
    pub fn store(&self) -> PathBuf {
        self.kit.with_extension("servers.json")
    }

    /// The words that start it, with each path made absolute, since it starts elsewhere.
    pub fn words(&self, root: &Path) -> Vec<PathBuf> {
        let place = |(index, word): (usize, &String)| {
            let path = expand_home(word);
            let is_path = matches!(word.split('/').next(), Some("." | ".." | "~"))
                || index == 0 && word.contains('/')
                || is_script(&path) && root.join(&path).is_file();
            // A word with a space may be a shell's script.
            match is_path && (!word.contains(' ') || index == 0 || root.join(&path).exists()) {
                true => root.join(path).components().collect(),
                false => PathBuf::from(word),
            }
        };
        self.command.iter().enumerate().map(place).collect()
    }

    /// The files in the root that its command runs, as far as its words show.
    pub fn code(&self, root: &Path) -> Vec<PathBuf> {
        let is_code = |(index, word): &(usize, PathBuf)| {
            let is_inside = word.starts_with(root)
                || word.canonicalize().is_ok_and(|real| real.starts_with(root));
            let is_program = |stat: crate::sys::Stat| stat.mode & 0o111 != 0;
            word.is_absolute()
                && is_inside
                && word.is_file()
                && (*index == 0
                    || is_script(word)
                    || crate::sys::Stat::at(word).is_ok_and(is_program))
        };
        let words = self.words(root).into_iter().enumerate();
        words.filter(is_code).map(|(_, word)| word).collect()
    }

    /// The end of a message that asks for a sync. It shows what that would run.
    pub fn ask_for_sync(&self, root: &Path) -> String {
        format!(
            "someone who trusts its command, {:?}, must run `scantpy kit sync {}` in {}, which starts it outside the sandbox",
            self.command,
            self.kit.strip_prefix(root).unwrap_or(&self.kit).display(),
            root.display()
        )
    }
}

fn is_script(path: &Path) -> bool {
    SCRIPTS
        .iter()
        .any(|ending| path.extension() == Some(ending.as_ref()))
}

/// A server's name for a tool or a parameter, as a program can write it: `get-sum` is `get_sum`, and `from` is `from_`.
pub(super) fn usable(remote: &str) -> String {
    let plain = remote.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let forms = [remote.to_owned(), plain.clone(), format!("{plain}_")];
    (forms.into_iter().find(|form| is_usable_name(form))).unwrap_or_else(|| format!("x{plain}"))
}
