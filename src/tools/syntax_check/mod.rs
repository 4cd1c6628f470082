//! [`compare`]: whether a file's new text has a syntax error where its old text had none.
//!
//! Most edits are sound, and are cleared by parsing only what they touched. Whatever is reported comes
//! from the whole of both texts.

mod items;
mod renaming;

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

/// A fault that shows within this many lines of the edit needs no pointer to it.
const NEAR: usize = 2;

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
    /// The first and the last line that changed, if the fault shows far from them.
    edited: Option<[usize; 2]>,
}

#[derive(Clone, Copy)]
enum Dialect {
    Code(Language),
    Data(DataFormat),
    /// Only the brackets of C.
    Brackets,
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
    if dialect.clears(old, new, budget)? {
        return Ok(Finding::Nothing);
    }
    let mut finding = dialect.compare(old, new, budget)?;
    if let Finding::Broken(place) = &mut finding {
        let is_far =
            |[first, last]: &[usize; 2]| place.line + NEAR < *first || last + NEAR < place.line;
        place.edited = edited_lines(old, new).filter(is_far);
    }
    Ok(finding)
}

/// The first and the last line of the new text that differ from the old.
fn edited_lines(old: &[u8], new: &[u8]) -> Option<[usize; 2]> {
    let (old, new) = (text::decode(old)?, text::decode(new)?);
    let [old, new] = [&old, &new].map(|text| Vec::from_iter(text.trim_end().lines()));
    let pairs = old.iter().zip(&new);
    let before = pairs.take_while(|(a, b)| a == b).count();
    let pairs = old[before..].iter().rev().zip(new[before..].iter().rev());
    let after = pairs.take_while(|(a, b)| a == b).count();
    Some([before + 1, (new.len() - after).max(before + 1)])
}

impl Dialect {
    fn of(path: &str) -> Option<Self> {
        let has_parser = |it: &Language| cfg!(feature = "code") || *it == Language::Python;
        let code = Language::of_path(path).filter(has_parser).map(Self::Code);
        code.or_else(|| DataFormat::of(path).map(Self::Data))
    }

    /// Whether a quick look shows that the new text parses if the old one did.
    fn clears(self, old: &[u8], new: &[u8], budget: &Budget) -> Result<bool, Stop> {
        budget.check()?;
        let Self::Code(language) = self else {
            return Ok(false);
        };
        let source = |bytes| match is_too_large(bytes, budget) {
            true => None,
            false => Some(Source::new("", &text::decode(bytes)?)),
        };
        let (Some(old), Some(new)) = (source(old), source(new)) else {
            return Ok(false);
        };
        if language == Language::Python && renaming::is_renaming(old.text(), new.text()) {
            return Ok(true);
        }
        let Some(changed) = items::changed(old.text(), new.text(), language) else {
            return Ok(false);
        };
        // A `Source` drops one BOM, and a second one in the file is an error.
        let changed = Source::new("", &format!("\u{feff}{changed}"));
        Ok(matches!(self.parse(&changed, budget)?, Finding::Nothing))
    }

    fn compare(self, old: &[u8], new: &[u8], budget: &Budget) -> Result<Finding, Stop> {
        let after = self.judge(new, budget)?;
        let Finding::Broken(place) = &after else {
            return Ok(after);
        };
        Ok(match (self.judge(old, budget)?, self) {
            (Finding::TooLarge, _) => Finding::TooLarge,
            // Macros keep most of C from parsing, but leave its brackets in pairs.
            (before, Self::Code(Language::C))
                if matches!(before, Finding::Broken(_)) || place.may_be_a_macro() =>
            {
                Self::Brackets.compare(old, new, budget)?
            }
            (Finding::Nothing, _) => after,
            // A `.json` file that had comments is held to JSON with comments.
            (Finding::Broken(_), Self::Data(format)) => {
                match text::decode(old).and_then(|text| format.fitting(&text)) {
                    Some(looser) => Self::Data(looser).judge(new, budget)?,
                    None => Finding::Nothing,
                }
            }
            (Finding::Broken(_), _) => Finding::Nothing,
        })
    }

    fn judge(self, bytes: &[u8], budget: &Budget) -> Result<Finding, Stop> {
        budget.check()?;
        if is_too_large(bytes, budget) {
            return Ok(Finding::TooLarge);
        }
        let Some(text) = text::decode(bytes) else {
            let source = Source::new("", "");
            return Ok(broken(&source, 0, "it is no longer text".to_owned()));
        };
        self.parse(&Source::new("", &text), budget)
    }

    fn parse(self, source: &Source, budget: &Budget) -> Result<Finding, Stop> {
        Ok(match self {
            Self::Code(Language::Python) => python(source, budget),
            #[cfg(feature = "code")]
            Self::Code(language) => other_code(source, language, budget)?,
            #[cfg(feature = "code")]
            Self::Brackets => match super::code::c_text::lone_bracket(source.text()) {
                Some(at) => broken(
                    source,
                    at,
                    format!("unmatched '{}'", &source.text()[at..=at]),
                ),
                None => Finding::Nothing,
            },
            #[cfg(not(feature = "code"))]
            Self::Code(_) | Self::Brackets => Finding::Nothing,
            Self::Data(format) => match format.fault(source.text()) {
                Some(fault) => broken(source, fault.offset, fault.message),
                None => Finding::Nothing,
            },
        })
    }
}

fn is_too_large(bytes: &[u8], budget: &Budget) -> bool {
    bytes.len() > LARGEST || budget.fits(bytes.len() as u64 * TREE_BYTES).is_err()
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

/// Sound syntax that a grammar lacks, and text of the same length that it takes in its place.
#[cfg(feature = "code")]
fn gaps(language: Language) -> &'static [[&'static str; 2]] {
    match language {
        Language::JavaScript | Language::TypeScript | Language::Tsx => &[
            // As in `<a href="?a&b">R&D</a>`. In code, `|` may stand wherever `&` may.
            ["&", "|"],
            ["export type *", "export      *"],
            ["<typeof import(", "<             ("],
        ],
        Language::Rust => &[[" safe fn ", "      fn "]],
        _ => &[],
    }
}

#[cfg(feature = "code")]
fn other_code(source: &Source, language: Language, budget: &Budget) -> Result<Finding, Stop> {
    use super::code::parse::{Unparsed, first_error, parse};

    let mut text = source.text().to_owned();
    for [lacking, taken] in gaps(language) {
        text = text.replace(lacking, taken);
    }
    let tree = match parse(&text, language, budget) {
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
    Finding::Broken(Breakage {
        line,
        why,
        excerpt,
        edited: None,
    })
}

impl Breakage {
    /// Whether its line of C looks like one of the preprocessor's, or like the use of a macro.
    fn may_be_a_macro(&self) -> bool {
        let line = &self.excerpt;
        let is_macro = |word: &str| {
            let is_capital = word.len() > 2
                && word.starts_with(char::is_uppercase)
                && !word.contains(char::is_lowercase);
            is_capital && word != "NULL" || word.starts_with("__") || word == "va_arg"
        };
        line.starts_with('#')
            || line.ends_with('\\')
            || line.ends_with('{') && self.why == "missing ';'"
            || line
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(is_macro)
    }
}

impl fmt::Display for Breakage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, one_line(&self.why))?;
        if !self.excerpt.is_empty() {
            write!(f, ", in `{}`", one_line(&self.excerpt))?;
        }
        match self.edited {
            Some([first, last]) if first == last => write!(f, "; the edit is at line {first}"),
            Some([first, last]) => write!(f, "; the edit is in lines {first} to {last}"),
            None => Ok(()),
        }
    }
}
