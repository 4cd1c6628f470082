//! [`KitError`]: why a kit cannot be used, as a [`KitErrorKind`] and a message.

use std::fmt::Display;

use super::GrammarError;
use crate::base::SizeError;
use crate::base::glob::GlobError;

/// Why a kit cannot be used. The message names the cause and the way out.
///
/// ```
/// use scantpy::{Kit, KitErrorKind};
///
/// let error = Kit::load("edti", ".").unwrap_err();
/// assert_eq!(error.kind(), KitErrorKind::NotFound);
/// assert!(error.to_string().contains("did you mean `edit`"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct KitError {
    kind: KitErrorKind,
    message: String,
}

/// What is wrong, in a [`KitError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KitErrorKind {
    /// There is no kit, grammar or built-in tool of that name.
    NotFound,
    /// A file or a folder cannot be read.
    Unreadable,
    /// A file is not in its format.
    Syntax,
    /// A file is in a version of its format that this release does not read.
    Version,
    /// A name is taken, or a program could not write it.
    Name,
    /// A key, a flag or a tool's declaration has a value that is not allowed.
    Invalid,
    /// Kits extend each other, or saved programs call each other, in a circle.
    Cycle,
    /// A saved program is not in the language.
    Rejected,
    /// The kit would let a command's effects escape the sandbox.
    Unconfined,
    /// The stored tools of one of the kit's MCP servers are missing or stale. [`crate::Kit::sync`] mends that.
    Unsynced,
    /// One of the kit's MCP servers did not list its tools.
    Server,
}

impl KitErrorKind {
    pub(crate) fn because(self, why: impl Display) -> KitError {
        KitError {
            kind: self,
            message: why.to_string(),
        }
    }
}

impl KitError {
    /// What is wrong.
    pub fn kind(&self) -> KitErrorKind {
        self.kind
    }

    /// Says where the fault is.
    pub(crate) fn at(self, place: impl Display) -> Self {
        self.kind.because(format_args!("{place}: {self}"))
    }

    pub(crate) fn in_kit(self, kit: impl Display) -> Self {
        self.at(format_args!("in the kit {kit}"))
    }

    pub(crate) fn unwritable_name(name: &str) -> Self {
        KitErrorKind::Name.because(format_args!(
            "`{name}` is not a name that a program can write; use letters, digits and `_`"
        ))
    }
}

impl From<GlobError> for KitError {
    fn from(error: GlobError) -> Self {
        KitErrorKind::Invalid.because(error)
    }
}

impl From<SizeError> for KitError {
    fn from(error: SizeError) -> Self {
        KitErrorKind::Invalid.because(error)
    }
}

impl From<GrammarError> for KitError {
    fn from(error: GrammarError) -> Self {
        let kind = match error {
            GrammarError::Toml(_) => KitErrorKind::Syntax,
            GrammarError::Version(_) => KitErrorKind::Version,
            GrammarError::Wider { .. } => KitErrorKind::Invalid,
        };
        kind.because(error)
    }
}
