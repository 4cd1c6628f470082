//! [`Domain`]: what a parameter may be, given the values that agents put in its place.
//!
//! No list can name every command that runs its argument. So a parameter takes free text only where
//! that is known to be data. Elsewhere it takes numbers or paths if it always did, and else just the
//! words that were seen: `tool check` and `tool lint` give no way to `tool exec`.

use std::path::Path;

use indexmap::IndexSet;

/// A path as it is spelt, like `./...`, that stays below the folder.
const DOTTED: &str = r"(?!/|(.*/)?\.\.(/|$))[\w./-]+";
/// The same with wildcards, which the command itself expands.
const GLOB: &str = r"(?!/|(.*/)?\.\.(/|$))[\w./*{},-]+";
const VERSION: &str = r"v?\d+(\.\d+)*";
/// The prompt lists them all.
const MOST_CHOICES: usize = 20;

/// The values of a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Domain {
    Int,
    Path,
    Text,
    Pattern(&'static str),
    Choices(Vec<String>),
}

impl Domain {
    /// The domain that these values suggest, unless one of them may be a program.
    pub(super) fn of(values: &[&str], is_data: bool, root: &Path) -> Option<Self> {
        let all = |test: &dyn Fn(&str) -> bool| values.iter().all(|value| test(value));
        let names_a_path = |text: &str| is_path(text, root);
        let is_dotted = |text: &str| text.starts_with("./") && is_plain(text, "");
        let is_glob = |text: &str| {
            text.contains("*.")
                && is_plain(text, "*{},")
                && !text.starts_with('/')
                && !text.contains("..")
        };
        Some(match () {
            () if all(&is_number) => Self::Int,
            () if all(&names_a_path) => Self::Path,
            () if is_data => Self::Text,
            () if all(&is_version) => Self::Pattern(VERSION),
            () if all(&|text| is_dotted(text) || is_plain(text, "") && names_a_path(text)) => {
                Self::Pattern(DOTTED)
            }
            () if all(&|text| is_glob(text) || is_plain(text, "") && names_a_path(text)) => {
                Self::Pattern(GLOB)
            }
            () if all(&|text| is_plain(text, ":,=+@") || names_a_path(text)) => {
                let distinct = IndexSet::<&str>::from_iter(values.iter().copied());
                let latest = distinct.into_iter().take(MOST_CHOICES);
                Self::Choices(latest.map(str::to_owned).collect())
            }
            () => return None,
        })
    }

    /// The domain for a variable of `make`, which pastes it into a shell line: a path may hold a `;`.
    pub(super) fn for_a_shell(self) -> Self {
        match self {
            Self::Path => Self::Pattern(DOTTED),
            other => other,
        }
    }

    /// Whether its values name files or folders.
    pub(super) fn is_place(&self) -> bool {
        matches!(self, Self::Path | Self::Pattern(DOTTED | GLOB))
    }

    /// Its keys in a parameter's table.
    pub(super) fn keys(&self) -> String {
        match self {
            Self::Int => "type = \"int\"".to_owned(),
            Self::Path => "type = \"path\"".to_owned(),
            Self::Text => "type = \"str\"".to_owned(),
            Self::Pattern(pattern) => format!("type = \"pattern\", pattern = '{pattern}'"),
            Self::Choices(choices) => {
                let choices = toml::Value::from(choices.clone());
                format!("type = \"choice\", choices = {choices}")
            }
        }
    }
}

pub(super) fn is_number(text: &str) -> bool {
    text.parse::<u32>()
        .is_ok_and(|number| number.to_string() == text)
}

fn is_version(text: &str) -> bool {
    let mut parts = text.strip_prefix('v').unwrap_or(text).split('.');
    parts.all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_plain(text: &str, more: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "_-./".contains(c) || more.contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
}

/// A slash alone proves nothing: `s/a/b/` has one. A `path` is normalised, which would break `./...`.
fn is_path(text: &str, root: &Path) -> bool {
    if text.is_empty() || text.starts_with("./") || text.starts_with('/') || text.contains("..") {
        return false;
    }
    let ending = Path::new(text).extension().and_then(|it| it.to_str());
    let has_ending = ending.is_some_and(|it| it.len() <= 4 && it.starts_with(char::is_alphabetic));
    let has_folder = || (text.split_once('/')).is_some_and(|(first, _)| root.join(first).is_dir());
    root.join(text).exists() || is_plain(text, "") && (has_ending || has_folder())
}
