//! [`tokenize`] turns text into the [`Tokens`] that the parser crate takes.
//!
//! The crate's own lexer predates Python 3.12's f-strings, refuses some valid indentation, changes
//! surrogates silently and bounds nothing, so only its grammar is used. String literals are decoded
//! here (see [`strings`]), and the tree's depth is bounded before the tree is built.

mod layout;
mod literal;
mod numbers;
mod params;
mod strings;
mod words;

use foldhash::HashMap;
use rustpython_parser::Tok;
use rustpython_parser::text_size::TextRange;
use unicode_normalization::UnicodeNormalization;

use super::error::{Parsed, SyntaxError, SyntaxErrorKind, invalid};
use crate::base::Span;
use layout::Layout;
pub use literal::{Literal, Part, Stretch};
pub use words::{is_keyword, is_usable_name, operator};

/// A text's tokens, and what the parser's tree will not say.
#[derive(Default)]
pub struct Tokens {
    pub stream: Vec<(Tok, TextRange)>,
    /// Each run of adjacent string literals, by its start.
    pub literals: HashMap<u32, Literal>,
    /// The place of each name, in order.
    pub names: Vec<Span>,
    /// The place of each comment, in order.
    pub comments: Vec<Span>,
    /// The start of each `match` whose subject ends in a comma, in order.
    pub comma_matches: Vec<u32>,
    /// About how deep the parser's tree will be, in levels that cost as much stack as ours.
    pub depth: usize,
}

/// Splits a text into tokens. On an error they end just before it, as the parser may find an
/// earlier one.
pub fn tokenize(text: &str, most_tokens: usize) -> (Tokens, Option<SyntaxError>) {
    let mut lexer = Lexer {
        text,
        at: 0,
        count: 0,
        most_tokens,
        tokens: Tokens::default(),
        layout: Layout::default(),
    };
    lexer.tokens.stream.reserve(text.len().min(4096) / 3);
    let error = lexer.module().err();
    lexer.tokens.depth = lexer.layout.deepest();
    (lexer.tokens, error)
}

struct Lexer<'s> {
    text: &'s str,
    at: usize,
    /// The tokens and comments so far.
    count: usize,
    most_tokens: usize,
    tokens: Tokens,
    layout: Layout,
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn since(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    /// The next character's place.
    fn here(&self) -> Span {
        Span::new(self.at, self.text.ceil_char_boundary(self.at + 1))
    }

    fn count_one(&mut self, span: Span) -> Parsed<()> {
        self.count += 1;
        if self.count > self.most_tokens {
            let message = format!("the source has more than {} tokens", self.most_tokens);
            return Err(SyntaxErrorKind::TooLarge.at(span, message));
        }
        Ok(())
    }

    fn emit(&mut self, token: Tok, span: Span) -> Parsed<()> {
        self.count_one(span)?;
        self.layout.note(&token, span)?;
        self.tokens
            .stream
            .push((token, TextRange::new(span.start.into(), span.end.into())));
        Ok(())
    }

    fn module(&mut self) -> Parsed<()> {
        if let Some(at) = memchr::memchr(0, self.text.as_bytes()) {
            return invalid(
                Span::new(at, at + 1),
                "source code string cannot contain null bytes",
            );
        }
        while self.peek().is_some() {
            self.logical_line()?;
        }
        let end = self.text.trim_end().len();
        (0..self.layout.open_blocks()).try_for_each(|_| self.emit(Tok::Dedent, Span::new(end, end)))
    }

    fn logical_line(&mut self) -> Parsed<()> {
        // A `\` in the first column leaves the margin to the next line.
        while self.rest().len() > 2 && self.eat("\\\n") {}
        let start = self.at;
        let margin = self
            .rest()
            .bytes()
            .take_while(|byte| b" \t\x0c".contains(byte))
            .count();
        self.skip_blanks()?;
        if self.peek().is_none() || self.eat("\n") {
            return Ok(());
        }
        let margin = Span::new(start, start + margin);
        for token in self.layout.indent(&self.text[margin.range()], margin)? {
            self.emit(
                token,
                Span {
                    start: margin.end,
                    ..margin
                },
            )?;
        }
        let first = self.tokens.stream.len();
        while !matches!(self.peek(), None | Some(b'\n')) {
            self.token()?;
            self.skip_blanks()?;
        }
        self.layout.end_line(&self.tokens.stream[first].0, margin)?;
        words::demote_soft_keywords(&mut self.tokens.stream[first..]);
        if let [(Tok::Match, at), .., (Tok::Comma, _), (Tok::Colon, _)] =
            &self.tokens.stream[first..]
        {
            self.tokens.comma_matches.push(at.start().into());
        }
        params::adapt(&mut self.tokens.stream, first)?;
        let end = self.at;
        self.eat("\n");
        self.emit(Tok::Newline, self.since(end))
    }

    /// Skips spaces, comments and joined line endings, and within brackets every line ending.
    fn skip_blanks(&mut self) -> Parsed<()> {
        self.skip(self.layout.bracket_depth() > 0)
    }

    fn skip(&mut self, in_brackets: bool) -> Parsed<()> {
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\x0c') => self.at += 1,
                Some(b'\n') if in_brackets => self.at += 1,
                Some(b'#') => {
                    let start = self.at;
                    self.at += self.rest().find('\n').unwrap_or(self.rest().len());
                    self.count_one(self.since(start))?;
                    self.tokens.comments.push(self.since(start));
                }
                Some(b'\\') if matches!(self.rest(), "\\" | "\\\n") => {
                    return invalid(self.here(), "unexpected EOF while parsing");
                }
                Some(b'\\') if self.eat("\\\n") => {}
                Some(b'\\') => {
                    self.at += 1;
                    let message = "unexpected character after line continuation character";
                    return invalid(self.here(), message);
                }
                _ => return Ok(()),
            }
        }
    }

    /// Reads one token, or one run of string literals.
    fn token(&mut self) -> Parsed<()> {
        let start = self.at;
        match self.rest().as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            _ if self.opening_quote().is_some() => self.strings(),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => self.word(),
            rest => match words::operator(rest) {
                Some((token, length)) => {
                    self.at += length;
                    self.emit(token, self.since(start))
                }
                None => self.stray_character(),
            },
        }
    }

    fn word(&mut self) -> Parsed<()> {
        let start = self.at;
        let Some(word) = words::leading(self.rest()) else {
            return self.stray_character();
        };
        self.at += word.len();
        let span = self.since(start);
        let token = words::keyword(word).unwrap_or_else(|| Tok::Name {
            name: if word.is_ascii() {
                word.to_owned()
            } else {
                word.nfkc().collect()
            },
        });
        if matches!(token, Tok::Name { .. } | Tok::Match | Tok::Case | Tok::Type) {
            self.tokens.names.push(span);
        }
        self.emit(token, span)
    }

    fn stray_character(&self) -> Parsed<()> {
        let stray = self.rest().chars().next().unwrap_or_default();
        let code = u32::from(stray);
        let message = if stray.is_ascii_graphic() {
            "invalid syntax".to_owned()
        } else if stray.escape_debug().len() == 1 {
            format!("invalid character '{stray}' (U+{code:04X})")
        } else {
            format!("invalid non-printable character U+{code:04X}")
        };
        invalid(self.here(), message)
    }

    fn line_number(&self, offset: usize) -> usize {
        bytecount::count(&self.text.as_bytes()[..offset], b'\n') + 1
    }
}
