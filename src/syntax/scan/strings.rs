//! The [`Scanner`]'s strings. A plain one is a token, and an f-string is several:
//!
//! ```text
//! f"a{{b{x:>{w}}"   is   f"  a{  b  {  x  :  >  {  w  }  (empty)  }  "
//! ```

use super::{Lexeme, Position, ScanError, Scanned, Scanner, SyntaxErrorKind, TokenType};

/// How many fields of one f-string, and how many f-strings, may be open, as in CPython.
const MAX_FIELDS: usize = 3;
const MAX_FORMATTED: usize = 149;

/// How a string was opened.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    start: Position,
    prefix: usize,
    mark: &'static str,
    is_raw: bool,
    is_formatted: bool,
}

/// An f-string that is open.
pub(super) struct Formatted {
    quote: Quote,
    within: Within,
    fields: usize,
    /// The open brackets, with the braces of the fields.
    brackets: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Text,
    /// A format spec, before its first field.
    Spec,
    Code,
}

impl Scanner {
    /// The string whose text is being read.
    pub(super) fn open_quote(&self) -> Option<Quote> {
        let formatted = self.formatted.last().filter(|it| it.within != Within::Code);
        self.string.or(formatted.map(|it| it.quote))
    }

    pub(super) fn opening_quote(&mut self) -> Option<Quote> {
        let rest = self.rest();
        let prefix = rest.iter().take(3).position(|byte| b"'\"".contains(byte))?;
        let (is_raw, is_formatted) = match &rest[..prefix].to_ascii_lowercase()[..] {
            b"" | b"u" | b"b" => (false, false),
            b"r" | b"rb" | b"br" => (true, false),
            b"f" => (false, true),
            b"rf" | b"fr" => (true, true),
            _ => return None,
        };
        let mut marks = ["\"\"\"", "'''", "\"", "'"].into_iter();
        Some(Quote {
            mark: marks.find(|mark| rest[prefix..].starts_with(mark.as_bytes()))?,
            start: self.position(self.at),
            prefix,
            is_raw,
            is_formatted,
        })
    }

    pub(super) fn open_string(&mut self, quote: Quote) -> Scanned {
        let start = self.at;
        self.at += quote.prefix + quote.mark.len();
        if !quote.is_formatted {
            self.string = Some(quote);
            return self.plain(quote, start);
        }
        if self.formatted.len() == MAX_FORMATTED {
            return self.fail("too many nested f-strings");
        }
        self.formatted.push(Formatted {
            quote,
            within: Within::Text,
            fields: 0,
            brackets: 0,
        });
        Ok(self.since(start, TokenType::FStringStart))
    }

    /// Reads on in the string that is open.
    pub(super) fn quoted(&mut self, quote: Quote) -> Scanned {
        let start = self.at;
        let Some(it) = self.formatted.last().filter(|_| quote.is_formatted) else {
            return self.plain(quote, start);
        };
        let (in_spec, in_field) = (it.within == Within::Spec, it.fields > 0);
        if self.begun.is_none() && self.eat(quote.mark) {
            self.formatted.pop();
            return Ok(self.since(start, TokenType::FStringEnd));
        }
        let mut in_name = false;
        let is_doubled = loop {
            match *self.rest() {
                [] => return Ok(self.suspend(start, TokenType::FStringMiddle)),
                _ if self.rest().starts_with(quote.mark.as_bytes()) => break false,
                [b'\n', ..] if quote.mark.len() == 1 && in_spec => {
                    self.at += 1;
                    return self.fail(
                        "f-string: newlines are not allowed in format specifiers \
                         for single quoted f-strings",
                    );
                }
                [b'\n', ..] if quote.mark.len() == 1 => return self.unterminated(quote),
                [b'}', ..] if in_name => {
                    self.at += 1;
                    break false;
                }
                [b'{', b'{', ..] if !in_spec => break true,
                [b'}', b'}', ..] if !in_field => break true,
                [b'{', next, ..] => {
                    let is_empty = self.at == start && self.begun.is_none() && next != b'{';
                    self.open_field()?;
                    if is_empty {
                        return Ok(None);
                    }
                    break false;
                }
                [b'}', ..] => {
                    self.go_within(Within::Code);
                    break false;
                }
                [b'\\', b'N', b'{', ..] if !quote.is_raw => {
                    (self.at, in_name) = (self.at + 3, true)
                }
                [b'\\', b'{' | b'}', ..] => self.at += 1,
                _ => self.pass_character(),
            }
        };
        self.at += usize::from(is_doubled);
        let token = self.finish(start, TokenType::FStringMiddle);
        self.at += usize::from(is_doubled);
        Ok(token)
    }

    fn plain(&mut self, quote: Quote, start: usize) -> Scanned {
        while !self.eat(quote.mark) {
            match self.rest() {
                [] => return Ok(self.suspend(start, TokenType::Quoted)),
                [b'\n', ..] if quote.mark.len() == 1 => return self.unterminated(quote),
                _ => self.pass_character(),
            }
        }
        self.string = None;
        Ok(self.finish(start, TokenType::Quoted))
    }

    /// Passes a byte, or a `\` and what it escapes.
    fn pass_character(&mut self) {
        self.at += match self.rest() {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            _ => 1,
        };
    }

    /// The token that ends here, with what earlier lines hold of it.
    fn finish(&mut self, start: usize, kind: TokenType) -> Option<Lexeme> {
        let last = self.since(start, kind)?;
        let Some(mut token) = self.begun.take() else {
            return Some(last);
        };
        token.text.push_str(&last.text);
        token.end = last.end;
        let given = self.line.len() - usize::from(self.is_unended);
        token.lines.as_mut()?.push_str(&self.line[..given]);
        Some(token)
    }

    /// Keeps a token that goes on in the next line.
    fn suspend(&mut self, start: usize, kind: TokenType) -> Option<Lexeme> {
        self.begun = self.finish(start, kind);
        let lines = self.begun.as_mut()?.lines.get_or_insert_default();
        if lines.is_empty() {
            lines.push_str(&self.line);
        } else if self.is_unended {
            lines.push('\n');
        }
        None
    }

    pub(super) fn unterminated<T>(&self, quote: Quote) -> Scanned<T> {
        let is_around = |it: &Formatted| it.quote.mark == quote.mark;
        let detected = |what| {
            format!(
                "unterminated {what} literal (detected at line {})",
                self.row
            )
        };
        let message = match (quote.is_formatted, quote.mark.len()) {
            (true, 1) => detected("f-string"),
            (true, _) => detected("triple-quoted f-string"),
            _ if self.formatted.last().is_some_and(is_around) => "f-string: expecting '}'".into(),
            (false, 1) => detected("string"),
            (false, _) => "EOF in multi-line string".into(),
        };
        Err(ScanError {
            kind: SyntaxErrorKind::Syntax,
            message,
            place: (quote.start.0, quote.start.1 + 1),
        })
    }

    fn go_within(&mut self, within: Within) {
        if let Some(it) = self.formatted.last_mut() {
            it.within = within;
        }
    }

    fn open_field(&mut self) -> Scanned<()> {
        match self.formatted.last_mut() {
            Some(it) if it.fields < MAX_FIELDS => {
                (it.fields, it.within) = (it.fields + 1, Within::Code);
                Ok(())
            }
            _ => self.fail("f-string: expressions nested too deeply"),
        }
    }

    /// Whether this byte is the colon before a format spec, which is then entered.
    pub(super) fn starts_spec(&mut self, byte: u8) -> bool {
        let is_outermost = |it: &Formatted| it.fields > 0 && it.brackets == it.fields;
        let starts = byte == b':' && self.formatted.last().is_some_and(is_outermost);
        if starts {
            self.go_within(Within::Spec);
        }
        starts
    }

    /// Takes account of an operator that may be a bracket in a field.
    pub(super) fn follow_field(&mut self, operator: u8) -> Scanned<()> {
        let Some(it) = self.formatted.last_mut() else {
            return Ok(());
        };
        match operator {
            b'(' | b'[' | b'{' => it.brackets += 1,
            b'}' if it.brackets == 0 => return self.fail("f-string: single '}' is not allowed"),
            b')' | b']' if it.brackets == 0 => {
                return self.fail(format!("f-string: unmatched '{}'", char::from(operator)));
            }
            b'}' if it.brackets == it.fields => {
                (it.brackets, it.fields) = (it.brackets - 1, it.fields - 1);
                it.within = Within::Text;
            }
            b')' | b']' | b'}' => it.brackets -= 1,
            _ => {}
        }
        Ok(())
    }
}
