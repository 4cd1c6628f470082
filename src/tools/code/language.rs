//! [`Language`]: the programming languages that the code tools know, told by a name or by a path.

#![cfg_attr(not(feature = "code"), allow(dead_code))]

use crate::base::{ToolError, one_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    /// With JSX.
    JavaScript,
    TypeScript,
    Tsx,
    Rust,
    Go,
    Java,
    C,
}

impl Language {
    pub const ALL: [Self; 8] = [
        Self::Python,
        Self::JavaScript,
        Self::TypeScript,
        Self::Tsx,
        Self::Rust,
        Self::Go,
        Self::Java,
        Self::C,
    ];

    /// What `language=` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
            Self::Tsx => "tsx",
            Self::Rust => "rust",
            Self::Go => "go",
            Self::Java => "java",
            Self::C => "c",
        }
    }

    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Python => &["py", "pyi", "pyw"],
            Self::JavaScript => &["js", "jsx", "mjs", "cjs"],
            Self::TypeScript => &["ts", "mts", "cts"],
            Self::Tsx => &["tsx"],
            Self::Rust => &["rs"],
            Self::Go => &["go"],
            Self::Java => &["java"],
            Self::C => &["c", "h"],
        }
    }

    /// The language that a file's name says. Case counts, since `.C` is C++.
    pub fn of_path(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        Self::ALL
            .into_iter()
            .find(|language| language.extensions().contains(&extension))
    }

    /// The language that has this name or extension, in any case.
    pub fn named(name: &str) -> Result<Self, ToolError> {
        let lower = name.to_ascii_lowercase();
        let found = Self::ALL
            .into_iter()
            .find(|language| language.name() == lower || language.extensions().contains(&&*lower));
        found.ok_or_else(|| Self::unknown(format!("unknown language '{}'", one_line(name))))
    }

    /// The language of a file that a program named, and maybe gave a language for.
    pub(super) fn of_file(path: &str, given: Option<Self>) -> Option<Self> {
        match (given, Self::of_path(path)) {
            (Some(Self::TypeScript), Some(Self::Tsx)) => Some(Self::Tsx),
            (given, own) => given.or(own),
        }
    }

    /// Whether it is JavaScript or builds on it.
    pub(super) fn is_script(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    pub(super) fn not_told_by(path: &str) -> ToolError {
        Self::unknown(format!(
            "the name {} tells no known language",
            one_line(path)
        ))
    }

    /// An error that goes on to list the languages.
    fn unknown(cause: String) -> ToolError {
        let names = Self::ALL.map(Self::name).join(", ");
        ToolError::value(format!(
            "{cause}\nlanguage= is one of {names}; for any other, use search and edit_file"
        ))
        .with_code("unknown-language")
    }
}
