//! [`Pattern`]: Python's regular expressions, for the `re` module and the `search` tool.
//!
//! `parse` reads a pattern into a `tree`, and `compile` turns that into a program for the
//! backtracking `matcher`, which alone decides what matches. The rest only spares it work:
//! `literals` says where a match can begin, and `automaton` rules out lines and hopeless searches
//! in linear time. An automaton is built on first need, so compiling takes microseconds.

mod automaton;
mod behind;
mod class;
mod compile;
mod error;
mod flags;
mod lines;
mod literals;
mod matcher;
mod outline;
mod parse;
mod search;
mod set;
mod template;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::OnceLock;

use memchr::memmem::Finder;

use self::automaton::{Automaton, Unit};
use self::compile::MatchProgram;
pub use self::error::{ErrorKind, PatternError, Place};
pub use self::flags::Flags;
pub use self::lines::LineMatch;
use self::literals::Start;
pub use self::matcher::Matcher;
pub use self::outline::Stretch;
use self::parse::Syntax;
pub use self::search::{Captures, Mode, Search};
pub use self::template::Template;
pub use self::tree::Encoding;
use crate::base::{Budget, Stop};

/// A compiled pattern. Threads can share it.
#[derive(Debug)]
pub struct Pattern {
    syntax: Syntax,
    program: MatchProgram,
    start: Start,
    /// ASCII that every match holds.
    required: Option<Finder<'static>>,
    text_automaton: OnceLock<Option<Automaton>>,
    line_automaton: OnceLock<Option<Automaton>>,
}

impl Pattern {
    /// What compiling may take for each byte of a pattern.
    pub const BYTES_PER_BYTE: usize = 256;
    pub const STEPS_PER_BYTE: usize = 16;

    /// Compiles a pattern for text.
    pub fn new(source: &str, flags: Flags) -> Result<Self, PatternError> {
        Self::with_encoding(source.as_bytes(), Encoding::Utf8, flags)
    }

    /// Compiles a pattern for text or for bytes. Its source is of the same kind.
    pub fn with_encoding(
        source: &[u8],
        encoding: Encoding,
        flags: Flags,
    ) -> Result<Self, PatternError> {
        let syntax = parse::parse(source, encoding, flags)?;
        let program = MatchProgram::new(&syntax);
        Ok(Self {
            start: Start::new(&syntax.root, encoding, program.next_bytes[0]),
            required: literals::required(&syntax.root, encoding),
            syntax,
            program,
            text_automaton: OnceLock::new(),
            line_automaton: OnceLock::new(),
        })
    }

    /// Whether it is for text or for bytes.
    pub fn encoding(&self) -> Encoding {
        self.syntax.encoding
    }

    /// The flags that were given, those at the pattern's start, and `UNICODE` where it is implied.
    pub fn flags(&self) -> Flags {
        self.syntax.flags
    }

    /// How many groups capture, the whole match aside.
    pub fn groups(&self) -> usize {
        self.syntax.groups
    }

    /// The number of the group called `name`.
    pub fn group_named(&self, name: &str) -> Option<usize> {
        self.syntax.names.get(name).copied()
    }

    /// The named groups with their numbers, in order.
    pub fn group_names(&self) -> impl Iterator<Item = (&str, usize)> {
        self.syntax
            .names
            .iter()
            .map(|(name, &group)| (name.as_str(), group))
    }

    /// False only if no text decoded from `raw` can match. The encoding must extend ASCII.
    pub fn may_match(&self, raw: &[u8]) -> bool {
        self.required
            .as_ref()
            .is_none_or(|literal| literal.find(raw).is_some())
    }

    /// Whether `re.search` would find a match in `text`.
    pub fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Stop> {
        let text = text.as_bytes();
        // This is asked of many files, which repays an automaton where no literal leads the way.
        if self.required.is_none()
            && let Some(automaton) = self.text_automaton()
            && automaton.candidate(text, 0).is_none()
        {
            return budget.check().map(|()| false);
        }
        let mut matcher = Matcher::default();
        let found = matcher.find(
            self,
            text,
            Search::new(0..text.len(), Mode::Anywhere),
            budget,
        )?;
        budget.charge_steps(matcher.take_steps())?;
        Ok(found.is_some())
    }

    fn text_automaton(&self) -> Option<&Automaton> {
        let build = || Automaton::new(&self.syntax.root, self.encoding(), Unit::Text);
        self.text_automaton.get_or_init(build).as_ref()
    }

    fn line_automaton(&self) -> Option<&Automaton> {
        let build = || Automaton::new(&self.syntax.root, self.encoding(), Unit::Line);
        self.line_automaton.get_or_init(build).as_ref()
    }
}
