//! [`Layout`]: where the parts of a simple command stand in its line, so that it can be replaced.
//!
//! In `cat > a <<E && make`, followed by the rows `text` and `E`, the head is `cat > a <<E`, the
//! output is `> a`, and the one body is those two rows. The parser gives the places of words only,
//! so each operator is looked for before its word. If anything is not where it should be, the
//! command has no layout.

use std::ops::Range;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, IoRedirect};

use super::{Word, quoting};

/// Longer ones stand before those that they end in.
const OPERATORS: [&str; 10] = ["<<<", "<<-", "<<", ">>", ">&", "<&", ">|", "<>", ">", "<"];

/// The bytes of one command.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// From its first word or redirection to its last.
    pub head: Range<usize>,
    /// Its here-documents, each with its closing row.
    pub bodies: Vec<Range<usize>>,
    /// Its `>` or `>>`, if that is all that becomes of its standard output.
    pub output: Option<Target>,
    /// Whether it sends its standard error somewhere.
    pub redirects_errors: bool,
}

/// A `> FILE` or a `>> FILE`.
#[derive(Clone, Debug)]
pub struct Target {
    /// The operator and the word.
    pub span: Range<usize>,
    /// The word.
    pub file: Word,
    /// Whether it is `>>`.
    pub appends: bool,
}

/// How a command follows the one before it, where one command could stand for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Link {
    /// It is in a pipeline or the background, after `||`, or behind `!` or `time`.
    #[default]
    Apart,
    /// It starts a list, or follows `;` or a newline.
    Then,
    /// It follows `&&`.
    And,
}

impl Layout {
    /// `span_of` gives a word's bytes in `line`.
    pub(super) fn of(
        simple: &ast::SimpleCommand,
        line: &str,
        span_of: impl Fn(&ast::Word) -> Option<Range<usize>>,
    ) -> Option<Layout> {
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0);
        let mut spans = Vec::new();
        if let Some(name) = &simple.word_or_name {
            spans.push(span_of(name)?);
        }
        let (mut layout, mut outputs) = (Layout::default(), 0);
        for item in prefix.chain(suffix) {
            let redirect = match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    spans.push(span_of(word)?);
                    continue;
                }
                Item::ProcessSubstitution(..) => return None,
                Item::IoRedirect(redirect) => redirect,
            };
            let (number, word) = number_and_word(redirect)?;
            let file = span_of(word)?;
            let before = line[..file.start].trim_end_matches([' ', '\t']);
            let operator = OPERATORS.into_iter().find(|it| before.ends_with(it))?;
            let mut before = before.strip_suffix(operator)?;
            let is_both = matches!(redirect, IoRedirect::OutputAndError(..));
            if is_both {
                before = before.strip_suffix('&')?;
            } else if let Some(number) = number {
                before = before.strip_suffix(&number.to_string())?;
            }
            let span = before.len()..file.end;
            spans.push(span.clone());
            layout.redirects_errors |= is_both || number == Some(2);
            if let IoRedirect::HereDocument(_, here) = redirect {
                layout.bodies.push(body(here, line, span_of(&here.doc)?)?);
            } else if number.map_or(operator.starts_with('>'), |number| number == 1) {
                outputs += 1;
                let text = &line[file.clone()];
                layout.output = (matches!(operator, ">" | ">>") && !is_both).then(|| Target {
                    span,
                    file: Word {
                        text: text.to_owned(),
                        literal: quoting::literal(text),
                        span: file,
                    },
                    appends: operator == ">>",
                });
            }
        }
        layout.output = layout.output.filter(|_| outputs == 1);
        let start = spans.iter().map(|span| span.start).min()?;
        layout.head = start..spans.iter().map(|span| span.end).max()?;
        Some(layout)
    }
}

fn number_and_word(redirect: &IoRedirect) -> Option<(Option<ast::IoFd>, &ast::Word)> {
    use ast::IoFileRedirectTarget::{Duplicate, Filename};
    match redirect {
        IoRedirect::File(number, _, Filename(word) | Duplicate(word))
        | IoRedirect::HereString(number, word) => Some((*number, word)),
        IoRedirect::HereDocument(number, here) => Some((*number, &here.here_end)),
        IoRedirect::OutputAndError(word, _) => Some((None, word)),
        IoRedirect::File(..) => None,
    }
}

/// The rows of a here-document, counted back from its end, since a word's span skips leading blanks.
fn body(here: &ast::IoHereDocument, line: &str, span: Range<usize>) -> Option<Range<usize>> {
    let text = &line[..span.end];
    let text = text.strip_suffix('\n').unwrap_or(text);
    let rows = here.doc.value.matches('\n').count();
    let start = text.rmatch_indices('\n').nth(rows)?.0 + 1;
    let mut pairs = text[start..]
        .split('\n')
        .zip(here.doc.value.split_terminator('\n'));
    let is_same = |(written, read): (&str, &str)| written.ends_with(read);
    pairs.all(is_same).then_some(start..span.end)
}
