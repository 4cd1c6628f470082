//! Text to a tree-sitter tree, within the run's limits.

use std::cell::Cell;
use std::ops::ControlFlow;

use ast_grep_language::{LanguageExt, SupportLang};
use tree_sitter::{Node, ParseOptions, Parser, Tree};

use super::Language;
use crate::base::{Budget, Stop, format_size};

/// The largest text that is parsed.
pub const LARGEST: usize = 16 << 20;

/// What a tree takes in memory, for each byte of dense code.
const TREE_BYTES: u64 = 64;

/// The parser gets the text in pieces, so that a lexer that reads it over and over is charged too.
const PIECE: usize = 4096;

/// The charge for one piece, or for the hundred operations between two reports of progress.
const STEPS_PER_REPORT: u64 = 100;

/// Real code needs a report for some fifty bytes.
const MOST_REPORTS_PER_BYTE: usize = 1;
const FEWEST_REPORTS: usize = 1000;

/// How deep brackets may nest. If a text ends inside a nest that can be read in two ways, such as
/// Java's `a<a<a<`, tree-sitter takes time and memory by the square of its depth, and reports no progress.
const DEEPEST_NEST: usize = 2000;
const NEST_BYTES: u64 = 64;

/// Why a text has no tree. A syntax error is no reason: the tree then has nodes that say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unparsed {
    #[error("it is larger than {}", format_size(LARGEST as u64))]
    TooLarge,
    #[error("its brackets nest more than {DEEPEST_NEST} deep")]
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
    budget
        .fits(text.len() as u64 * TREE_BYTES + (depth * depth) as u64 * NEST_BYTES)
        .map_err(Unparsed::Stopped)?;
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
        if let Err(stop) = budget.charge_steps(STEPS_PER_REPORT) {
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
/// too. A `<` is a bracket until its statement ends, in the languages where it may be one.
fn nesting(text: &str, language: Language) -> Option<usize> {
    let has_angles = !matches!(language, Language::Python | Language::Go | Language::C);
    let (mut open, mut deepest) = (Vec::new(), 0);
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' | b'{' => open.push(byte),
            b'<' if has_angles => open.push(byte),
            b'>' => drop(open.pop_if(|last| *last == b'<')),
            b')' | b']' | b'}' | b';' => {
                while open.pop_if(|last| *last == b'<').is_some() {}
                open.pop_if(|_| byte != b';');
            }
            _ => continue,
        }
        deepest = deepest.max(open.len());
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
