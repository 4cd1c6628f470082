//! [`parse`]: the lexer's tokens go through the parser crate's grammar, and `lower` makes our tree.

use rustpython_parser::ast::{Mod, Stmt};
use rustpython_parser::lexer::LexicalErrorType;
use rustpython_parser::{Mode, ParseError, ParseErrorType, Tok};

use super::ast::Module;
use super::error::{MAX_BYTES, SyntaxError, SyntaxErrorKind};
use super::{lex, lower, stack, with_stack};
use crate::base::{Limits, Span};

/// Parses any Python 3.13 module whose lines end in `\n`, as a `Source`'s do.
pub fn parse(text: &str) -> Result<Module, SyntaxError> {
    parse_at_most(text, Limits::default().most_tokens())
}

/// The same, for a caller that has time and memory for this many tokens.
pub fn parse_at_most(text: &str, most_tokens: usize) -> Result<Module, SyntaxError> {
    parse_then(text, most_tokens, lower::lower)
}

/// Hands the crate's tree to `finish`, on a stack that is deep enough to walk it.
pub(super) fn parse_then<T>(
    text: &str,
    most_tokens: usize,
    finish: impl FnOnce(Vec<Stmt>, lex::Tokens) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    use SyntaxErrorKind::{TooComplex, TooLarge};
    if text.len() > MAX_BYTES {
        let message = format!("the source is larger than {} MiB", MAX_BYTES >> 20);
        return Err(TooComplex.at(Span::default(), message));
    }
    let (mut tokens, lexical) = lex::tokenize(text, most_tokens);
    if let Some(error) = lexical
        .as_ref()
        .filter(|it| matches!(it.kind, TooComplex | TooLarge))
    {
        return Err(error.clone());
    }
    if !stack::fits(tokens.depth) {
        let message = "the source nests too deeply for the memory that `ulimit` leaves";
        return Err(TooComplex.at(Span::default(), message));
    }
    with_stack(tokens.depth, || {
        let stream = std::mem::take(&mut tokens.stream).into_iter().map(Ok);
        let parsed = rustpython_parser::parse_tokens(stream, Mode::Module, "");
        match (parsed, lexical) {
            (Ok(Mod::Module(module)), None) => finish(module.body, tokens),
            (Ok(_), lexical) => Err(lexical.unwrap_or_else(|| describe_end(text))),
            (Err(error), Some(lexical)) if !outranks(&error, &lexical, text) => Err(lexical),
            (Err(error), _) => Err(describe(&error, text)),
        }
    })
}

/// Whether CPython reports the parser's error although the lexer has one too.
fn outranks(error: &ParseError, lexical: &SyntaxError, text: &str) -> bool {
    let is_earlier = error.offset.to_u32() < lexical.span.start;
    match &error.error {
        ParseErrorType::UnrecognizedToken(Tok::Indent, _) => is_earlier,
        // As in `def f(:`, where CPython stops before it misses the bracket.
        ParseErrorType::UnrecognizedToken(Tok::Colon, _)
            if !is_earlier && lexical.kind == SyntaxErrorKind::Unclosed =>
        {
            !text[lexical.span.start as usize..error.offset.to_usize()].contains('\n')
        }
        ParseErrorType::UnrecognizedToken(..) => {
            is_earlier && lexical.kind != SyntaxErrorKind::Syntax
        }
        _ => false,
    }
}

fn describe_end(text: &str) -> SyntaxError {
    let end = text.trim_end().len();
    SyntaxErrorKind::Syntax.at(Span::new(end, end), "invalid syntax")
}

fn describe(error: &ParseError, text: &str) -> SyntaxError {
    use SyntaxErrorKind::{Indentation, Syntax};
    let start = error.offset.to_usize().min(text.len().saturating_sub(1));
    let span = Span::new(
        text.floor_char_boundary(start),
        text.ceil_char_boundary(start + 1),
    );
    match &error.error {
        ParseErrorType::UnrecognizedToken(Tok::Indent, _) => {
            Indentation.at(span, "unexpected indent")
        }
        ParseErrorType::UnrecognizedToken(_, Some(expected)) if expected == "Indent" => {
            Indentation.at(span, "expected an indented block")
        }
        ParseErrorType::Lexical(LexicalErrorType::IndentationError) => {
            Indentation.at(span, "expected an indented block")
        }
        ParseErrorType::UnrecognizedToken(Tok::Dedent, _) => {
            Indentation.at(span, "unexpected unindent")
        }
        ParseErrorType::UnrecognizedToken(Tok::Newline, _)
            if opens_block(&text[..span.start as usize]) =>
        {
            Syntax.at(span, "expected ':'")
        }
        ParseErrorType::Lexical(LexicalErrorType::DefaultArgumentError) => Syntax.at(
            span,
            "parameter without a default follows parameter with a default",
        ),
        ParseErrorType::Lexical(other) => Syntax.at(span, other.to_string()),
        _ => Syntax.at(span, "invalid syntax"),
    }
}

/// Whether the last line starts a compound statement and has not ended with its colon.
fn opens_block(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap_or_default().trim();
    let word = line
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .unwrap_or_default();
    let openers = [
        "if", "elif", "else", "for", "while", "def", "class", "with", "try", "except", "finally",
    ];
    openers.contains(&word) && !line.contains(": ")
}
