//! [`compare`]: whether a file's new text has a syntax error where its old text had none.
//!
//! The old text is parsed only if the new one fails, so a sound edit costs one parse.

use std::fmt;

use super::code::Language;
use super::data::DataFormat;
use crate::base::{Budget, Source, Stop, one_line, text};
use crate::syntax::{SyntaxErrorKind, full};
use crate::workspace::Rewrite;

/// The largest file that is checked.
pub const LARGEST: usize = 4 << 20;

/// What a parser may take in memory, for each byte of text.
const TREE_BYTES: u64 = 64;

/// How many characters of a line are shown on each side of the fault.
const REACH: usize = 60;

/// What an edit did to a file's syntax.
pub enum Finding {
    /// The file parses, or it did not before either.
    Nothing,
    Broken(Breakage),
    /// One of its texts is too large or too deep to tell.
    TooLarge,
}

/// The first place at which a text does not parse. It shows as what follows a path and a colon.
pub struct Breakage {
    line: usize,
    why: String,
    excerpt: String,
}

#[derive(Clone, Copy)]
enum Dialect {
    Code(Language),
    Data(DataFormat),
}

/// Whether a file's name says how to parse it.
pub fn knows(path: &str) -> bool {
    Dialect::of(path).is_some()
}

pub fn compare(file: &Rewrite, budget: &Budget) -> Result<Finding, Stop> {
    let Some(dialect) = Dialect::of(file.path) else {
        return Ok(Finding::Nothing);
    };
    let Some([old, new]) = &file.texts else {
        return Ok(Finding::TooLarge);
    };
    let after = dialect.judge(new, budget)?;
    if !matches!(after, Finding::Broken(_)) {
        return Ok(after);
    }
    Ok(match (dialect.judge(old, budget)?, dialect) {
        (Finding::Nothing, _) => after,
        (Finding::TooLarge, _) => Finding::TooLarge,
        // A `.json` file that had comments is held to JSON with comments.
        (Finding::Broken(_), Dialect::Data(format)) => {
            match text::decode(old).and_then(|text| format.fitting(&text)) {
                Some(looser) => Dialect::Data(looser).judge(new, budget)?,
                None => Finding::Nothing,
            }
        }
        (Finding::Broken(_), Dialect::Code(_)) => Finding::Nothing,
    })
}

impl Dialect {
    fn of(path: &str) -> Option<Self> {
        let has_parser = |it: &Language| cfg!(feature = "code") || *it == Language::Python;
        let code = Language::of_path(path).filter(has_parser).map(Self::Code);
        code.or_else(|| DataFormat::of(path).map(Self::Data))
    }

    fn judge(self, bytes: &[u8], budget: &Budget) -> Result<Finding, Stop> {
        budget.check()?;
        if bytes.len() > LARGEST || budget.fits(bytes.len() as u64 * TREE_BYTES).is_err() {
            return Ok(Finding::TooLarge);
        }
        let Some(text) = text::decode(bytes) else {
            let source = Source::new("", "");
            return Ok(broken(&source, 0, "it is no longer text".to_owned()));
        };
        let source = Source::new("", &text);
        Ok(match self {
            Self::Code(Language::Python) => python(&source, budget),
            #[cfg(feature = "code")]
            Self::Code(language) => other_code(&source, language, budget)?,
            #[cfg(not(feature = "code"))]
            Self::Code(_) => Finding::Nothing,
            Self::Data(format) => match format.fault(source.text()) {
                Some(fault) => broken(&source, fault.offset, fault.message),
                None => Finding::Nothing,
            },
        })
    }
}

/// tree-sitter takes wrong indentation, the commonest way to break Python, so our own parser reads it.
fn python(source: &Source, budget: &Budget) -> Finding {
    let most_tokens = budget.limits().most_tokens();
    match full::parse(source.text(), full::Mode::Module, full::LATEST, most_tokens) {
        Ok(_) => Finding::Nothing,
        Err(error) => match error.kind {
            SyntaxErrorKind::TooComplex | SyntaxErrorKind::TooLarge => Finding::TooLarge,
            _ => broken(source, error.span.start as usize, error.message),
        },
    }
}

#[cfg(feature = "code")]
fn other_code(source: &Source, language: Language, budget: &Budget) -> Result<Finding, Stop> {
    use super::code::parse::{Unparsed, first_error, parse};

    let tree = match parse(source.text(), language, budget) {
        Ok(tree) => tree,
        Err(Unparsed::Stopped(stop @ (Stop::Cancelled | Stop::Timeout(_)))) => return Err(stop),
        Err(_) => return Ok(Finding::TooLarge),
    };
    Ok(first_error(&tree).map_or(Finding::Nothing, |node| {
        let why = match (node.is_missing(), node.is_named()) {
            (true, true) => format!("missing {}", node.kind().replace('_', " ")),
            (true, false) => format!("missing '{}'", node.kind()),
            (false, _) => "it stops parsing here, or further on".to_owned(),
        };
        broken(source, node.start_byte(), why)
    }))
}

fn broken(source: &Source, offset: usize, why: String) -> Finding {
    // A fault at the very end is shown on the last line that has text.
    let offset = offset.min(source.text().trim_end().len());
    let (line, column) = source.locate(offset as u32);
    let row = source.line(line);
    let skipped = column.saturating_sub(REACH + 1);
    let shown: String = row.chars().skip(skipped).take(2 * REACH).collect();
    let mark = |is_cut| if is_cut { "…" } else { "" };
    let (head, tail) = (mark(skipped > 0), mark(!row.ends_with(&shown)));
    let excerpt = format!("{head}{}{tail}", shown.trim());
    Finding::Broken(Breakage { line, why, excerpt })
}

impl fmt::Display for Breakage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, one_line(&self.why))?;
        match self.excerpt.is_empty() {
            true => Ok(()),
            false => write!(f, ", in `{}`", one_line(&self.excerpt)),
        }
    }
}
