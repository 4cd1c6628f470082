//! [`Scanner`] splits lines into the tokens of Python's `tokenize`.
//!
//! It is not the parser's lexer, because it keeps comments and line endings, decodes nothing, works
//! a line at a time, and takes much that is no Python, such as `$`, `007` or a lone `)`.

mod numbers;
mod strings;

use super::error::{MAX_BRACKETS, MAX_INDENTS, SyntaxErrorKind};
use super::lex;
use strings::{Formatted, Quote};

/// The types of token, with CPython's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenType {
    EndMarker = 0,
    Name = 1,
    Number = 2,
    /// A string that is no f-string.
    Quoted = 3,
    Newline = 4,
    Indent = 5,
    Dedent = 6,
    Operator = 55,
    FStringStart = 59,
    FStringMiddle = 60,
    FStringEnd = 61,
    Comment = 62,
    /// A line ending that ends no statement.
    Blank = 63,
    Encoding = 65,
}

/// A line, counted from 1, and a column in characters, counted from 0.
pub type Position = (usize, usize);

pub struct Lexeme {
    pub kind: TokenType,
    pub text: String,
    pub start: Position,
    pub end: Position,
    /// The lines that it lies in, if it began before the current one.
    pub lines: Option<String>,
}

pub struct ScanError {
    pub kind: SyntaxErrorKind,
    pub message: String,
    /// With its column counted from 1.
    pub place: Position,
}

type Scanned<T = Option<Lexeme>> = Result<T, ScanError>;

/// The width of a margin with tab stops every 8 columns, and with tabs as one column.
type Margin = (usize, usize);

#[derive(Default)]
pub struct Scanner {
    /// It ends in `\n`, unless it is empty because the text has ended.
    line: String,
    /// Whether that `\n` was added here.
    is_unended: bool,
    row: usize,
    at: usize,
    /// An offset in the line and its column, so that a long line is counted once.
    counted: (usize, usize),
    margins: Vec<Margin>,
    /// The margin before a `\` that starts a line.
    carried: Option<Margin>,
    dedents: usize,
    brackets: usize,
    /// Whether the margin has been read, and whether a statement follows it.
    is_past_margin: bool,
    has_statement: bool,
    /// The plain string that is being read, and the f-strings around it.
    string: Option<Quote>,
    formatted: Vec<Formatted>,
    /// The part of a token that earlier lines hold.
    begun: Option<Lexeme>,
}

impl Scanner {
    /// Takes the next line. An empty one ends the text.
    pub fn feed(&mut self, line: &str) -> Scanned<()> {
        if line.is_empty() {
            self.check_end()?;
            self.dedents = std::mem::take(&mut self.margins).len();
        }
        line.clone_into(&mut self.line);
        self.is_unended = !line.is_empty() && !line.ends_with('\n');
        if self.is_unended {
            self.line.push('\n');
        }
        (self.row, self.at, self.counted) = (self.row + 1, 0, (0, 0));
        match line.contains('\0') {
            true => self.fail("source code cannot contain null bytes"),
            false => Ok(()),
        }
    }

    /// The bytes that it holds.
    pub fn size(&self) -> usize {
        let begun = self.begun.as_ref().and_then(|it| it.lines.as_ref());
        self.line.len() + 2 * begun.map_or(0, String::len)
    }

    fn check_end(&mut self) -> Scanned<()> {
        if let Some(quote) = self.open_quote() {
            return self.unterminated(quote);
        }
        if self.brackets > 0 && !self.is_past_margin {
            (self.at, self.counted) = (0, (0, 0));
        }
        match self.brackets > 0 || self.is_past_margin || self.carried.is_some() {
            true => self.fail("unexpected EOF in multi-line statement"),
            false => Ok(()),
        }
    }

    /// The next token, or `None` if it needs another line.
    pub fn advance(&mut self) -> Scanned {
        loop {
            if self.dedents > 0 {
                self.dedents -= 1;
                return Ok(self.since(self.at, TokenType::Dedent));
            }
            let token = match self.open_quote() {
                _ if self.line.is_empty() && self.row > 0 => self.since(0, TokenType::EndMarker),
                _ if self.rest().is_empty() => return Ok(None),
                Some(quote) => self.quoted(quote)?,
                None if self.is_past_margin => self.token()?,
                None => self.margin()?,
            };
            if token.is_some() {
                return Ok(token);
            }
        }
    }

    fn rest(&self) -> &[u8] {
        &self.line.as_bytes()[self.at..]
    }

    fn skip(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| test(byte)).count();
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected.as_bytes());
        self.at += if found { expected.len() } else { 0 };
        found
    }

    /// Offsets must be asked for in order.
    fn position(&mut self, offset: usize) -> Position {
        let (done, column) = self.counted;
        let column = column + bytecount::num_chars(&self.line.as_bytes()[done..offset]);
        self.counted = (offset, column);
        (self.row, column)
    }

    fn since(&mut self, start: usize, kind: TokenType) -> Option<Lexeme> {
        Some(Lexeme {
            kind,
            text: self.line[start..self.at].to_owned(),
            start: self.position(start),
            end: self.position(self.at),
            lines: None,
        })
    }

    /// Fails at the last character that was read.
    fn fail<T>(&mut self, message: impl Into<String>) -> Scanned<T> {
        self.fail_as(SyntaxErrorKind::Syntax, message)
    }

    fn fail_as<T>(&mut self, kind: SyntaxErrorKind, message: impl Into<String>) -> Scanned<T> {
        Err(ScanError {
            kind,
            message: message.into(),
            place: self.position(self.at),
        })
    }

    fn margin(&mut self) -> Scanned {
        let (start, mut own) = (self.at, (0, 0));
        self.skip(|byte| b" \t\x0c".contains(&byte));
        for byte in self.line[start..self.at].bytes() {
            own = match byte {
                b' ' => (own.0 + 1, own.1 + 1),
                b'\t' => (own.0 + 8 - own.0 % 8, own.1 + 1),
                _ => (0, 0),
            };
        }
        let margin = self.carried.take().filter(|it| it.0 > 0).unwrap_or(own);
        if self.eat("\\\n") || self.eat("\\\r\n") {
            self.carried = Some((margin.0, margin.0));
            return Ok(None);
        }
        if self.rest().starts_with(b"\\") {
            return self.token();
        }
        self.is_past_margin = true;
        self.has_statement = !matches!(self.rest(), [b'#' | b'\n', ..] | [b'\r', b'\n', ..]);
        if !self.has_statement || self.brackets > 0 {
            return Ok(None);
        }
        while self.margins.pop_if(|open| margin.0 < open.0).is_some() {
            self.dedents += 1;
        }
        let open = self.margins.last().copied().unwrap_or_default();
        let (kind, message) = match margin.0 > open.0 {
            true if self.dedents > 0 => (
                SyntaxErrorKind::Indentation,
                "unindent does not match any outer indentation level",
            ),
            true if self.margins.len() + 1 == MAX_INDENTS => (
                SyntaxErrorKind::Indentation,
                "too many levels of indentation",
            ),
            true if margin.1 > open.1 => {
                self.margins.push(margin);
                return Ok(self.since(start, TokenType::Indent));
            }
            false if margin.1 == open.1 => return Ok(None),
            _ => (
                SyntaxErrorKind::Tab,
                "inconsistent use of tabs and spaces in indentation",
            ),
        };
        self.at = self.line.len();
        self.fail_as(kind, message)
    }

    fn token(&mut self) -> Scanned {
        self.skip(|byte| b" \t\x0c".contains(&byte));
        let start = self.at;
        if self.eat("\n") || self.eat("\r\n") {
            return Ok(self.line_end(start));
        }
        if self.eat("\\\n") || self.eat("\\\r\n") {
            return Ok(None);
        }
        if let Some(quote) = self.opening_quote() {
            return self.open_string(quote);
        }
        let is_word = |byte: u8| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let kind = match *self.rest() {
            [b'#', ..] => {
                self.skip(|byte| !matches!(byte, b'\n' | b'\r'));
                TokenType::Comment
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                self.number()?;
                TokenType::Number
            }
            [first, ..] if is_word(first) => {
                self.skip(is_word);
                TokenType::Name
            }
            [b'\\', ..] => {
                self.at = self.line.len();
                return self.fail("unexpected character after line continuation character");
            }
            _ => {
                self.operator()?;
                TokenType::Operator
            }
        };
        Ok(self.since(start, kind))
    }

    fn line_end(&mut self, start: usize) -> Option<Lexeme> {
        self.is_past_margin = false;
        let kind = match self.has_statement && self.brackets == 0 {
            true => TokenType::Newline,
            false => TokenType::Blank,
        };
        let mut token = self.since(start, kind)?;
        if self.is_unended && self.rest().is_empty() {
            let kept = if kind == TokenType::Newline {
                token.text.len() - 1
            } else {
                0
            };
            token.text.truncate(kept);
        }
        Some(token)
    }

    fn operator(&mut self) -> Scanned<()> {
        // A lone `\r` ends no line. It makes an operator of whatever follows it.
        self.eat("\r");
        let first = self.rest()[0];
        if self.starts_spec(first) {
            self.at += 1;
            return Ok(());
        }
        let length = lex::operator(self.rest()).map_or(1, |(_, length)| length);
        self.at = self.line.ceil_char_boundary(self.at + length);
        match first {
            b'(' | b'[' | b'{' if self.brackets == MAX_BRACKETS => {
                return self.fail("too many nested parentheses");
            }
            b'(' | b'[' | b'{' => self.brackets += 1,
            b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
            _ if first.is_ascii_control() => {
                return self.fail(format!("invalid non-printable character U+{first:04X}"));
            }
            _ => {}
        }
        self.follow_field(first)
    }
}
