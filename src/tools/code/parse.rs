//! Text to a tree-sitter tree, within the run's limits.

use std::cell::Cell;
use std::ops::ControlFlow;

use ast_grep_language::{LanguageExt, SupportLang};
use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::Language;
use crate::base::{Budget, Stop, format_size};

/// The largest text that is parsed.
pub const LARGEST: usize = 16 << 20;

/// About how much the tree grows between two reports of progress.
const BYTES_PER_REPORT: u64 = 8 << 10;

/// The parser gets the text in pieces, so that a lexer that reads it over and over is charged too.
const PIECE: usize = 4096;

/// The charge for one piece, or for the hundred operations between two reports of progress.
const STEPS_PER_REPORT: u64 = 100;

/// Real code needs a report for some fifty bytes.
const MOST_REPORTS_PER_BYTE: usize = 1;
const FEWEST_REPORTS: usize = 1000;

/// How deep brackets may nest. If a text ends inside a nest that can be read in two ways, such as
/// Java's `a<a<a<` or `(a)-(a)-`, tree-sitter takes time and memory by the square of its depth, and
/// reports no progress.
const DEEPEST_NEST: usize = 2000;
const NEST_BYTES: u64 = 160;

/// Why a text has no tree. A syntax error is no reason: the tree then has nodes that say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unparsed {
    #[error("it is larger than {}", format_size(LARGEST as u64))]
    TooLarge,
    #[error("it nests more than {DEEPEST_NEST} deep")]
    TooDeep,
    #[error("the parser does not get through it")]
    TooHard,
    #[error("{0}")]
    Stopped(Stop),
}

pub(super) fn grammar(language: Language) -> SupportLang {
    match language {
        Language::Python => SupportLang::Python,
        Language::JavaScript => SupportLang::JavaScript,
        Language::TypeScript => SupportLang::TypeScript,
        Language::Tsx => SupportLang::Tsx,
        Language::Rust => SupportLang::Rust,
        Language::Go => SupportLang::Go,
        Language::Java => SupportLang::Java,
        Language::C => SupportLang::C,
    }
}

/// Parses a text, whose lines end in LF or CRLF. It may be called on any thread.
pub fn parse(text: &str, language: Language, budget: &Budget) -> Result<Tree, Unparsed> {
    if text.len() > LARGEST {
        return Err(Unparsed::TooLarge);
    }
    let depth = nesting(text, language).ok_or(Unparsed::TooDeep)?;
    let size = Cell::new((depth * depth) as u64 * NEST_BYTES);
    let mut parser = Parser::new();
    parser
        .set_language(&grammar(language).get_ts_language())
        .map_err(|_| Unparsed::TooHard)?;
    let reports_left = Cell::new(FEWEST_REPORTS + text.len() * MOST_REPORTS_PER_BYTE);
    let failure = Cell::new(None);
    let may_go_on = || {
        match reports_left.get().checked_sub(1) {
            None => failure.set(Some(Unparsed::TooHard)),
            Some(left) => reports_left.set(left),
        }
        size.set(size.get() + BYTES_PER_REPORT);
        if let Err(stop) = (budget.charge_steps(STEPS_PER_REPORT)).and(budget.fits(size.get())) {
            failure.set(Some(Unparsed::Stopped(stop)));
        }
        failure.get().is_none()
    };
    let mut read = |at: usize, _| match text.as_bytes().get(at..) {
        Some(rest) if may_go_on() => &rest[..rest.len().min(PIECE)],
        _ => &[],
    };
    let mut progress = |_: &_| match may_go_on() {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    match failure.get() {
        Some(failure) => Err(failure),
        None => tree.ok_or(Unparsed::TooHard),
    }
}

/// About how deep the brackets nest, unless that is too deep. Those in strings and comments count
/// too. So does a `<` that may be a bracket, and a sign that may follow a cast, until its statement ends.
fn nesting(text: &str, language: Language) -> Option<usize> {
    let has_angles = !matches!(language, Language::Python | Language::Go | Language::C);
    let has_casts = matches!(language, Language::Java | Language::C);
    let (mut open, mut deepest, mut previous) = (Vec::new(), 0, b' ');
    for byte in text.bytes().filter(|byte| !byte.is_ascii_whitespace()) {
        match byte {
            b'(' | b'[' | b'{' => open.push(byte),
            b'<' if has_angles => open.push(byte),
            b'+' | b'-' if has_casts && previous == b')' => open.push(b'-'),
            b'>' => {
                open.pop_if(|last| *last == b'<');
            }
            b',' => while open.pop_if(|last| *last == b'-').is_some() {},
            b')' | b']' | b'}' | b';' => {
                while open.pop_if(|last| matches!(last, b'<' | b'-')).is_some() {}
                open.pop_if(|_| byte != b';');
            }
            _ => {}
        }
        (deepest, previous) = (deepest.max(open.len()), byte);
        if deepest > DEEPEST_NEST {
            return None;
        }
    }
    Some(deepest)
}

/// The first place that does not parse: a node that is missing, or the innermost that is in error.
pub fn first_error(tree: &Tree) -> Option<Node<'_>> {
    let mut node = Some(tree.root_node()).filter(Node::has_error)?;
    let mut cursor = tree.walk();
    while let Some(child) = node.children(&mut cursor).find(Node::has_error) {
        node = child;
    }
    Some(node)
}
