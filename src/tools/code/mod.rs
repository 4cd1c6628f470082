//! The tools that know a program's structure, on tree-sitter and ast-grep.

mod language;
#[cfg(feature = "code")]
pub mod parse;

pub use language::Language;
