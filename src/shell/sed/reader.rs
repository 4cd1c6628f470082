//! [`Reader`]: the words of a script, which are its numbers, labels, texts and what stands between slashes.

use super::escapes::{self, Place};
use crate::shell::Refusal;

pub struct Reader<'a> {
    /// The scripts of all `-e`, a line each.
    source: &'a str,
    /// Where the newlines are that were put between them.
    joints: Vec<usize>,
    pub at: usize,
}

/// A script that `sed` itself would reject, or that is too odd to be sure of.
pub fn malformed(what: &str) -> Refusal {
    Refusal::new(
        "a malformed sed script",
        format!("the sed script has {what}"),
    )
}

impl<'a> Reader<'a> {
    /// `source` is `parts`, joined by newlines.
    pub fn new(source: &'a str, parts: &[&str]) -> Self {
        let ends = parts.iter().scan(0, |start, part| {
            *start += part.len() + 1;
            Some(*start - 1)
        });
        let joints = ends.collect();
        Self {
            source,
            joints,
            at: 0,
        }
    }

    pub fn peek(&self) -> Option<char> {
        self.source[self.at..].chars().next()
    }

    pub fn take(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    pub fn eat(&mut self, c: char) -> bool {
        self.peek() == Some(c) && self.take().is_some()
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        while self.peek().is_some_and(&test) {
            self.take();
        }
        self.since(start)
    }

    pub fn since(&self, start: usize) -> &'a str {
        &self.source[start..self.at]
    }

    /// Whether a block comes next, and starts with this text.
    pub fn sees_block_with(&self, text: &str) -> bool {
        let inside = self.source[self.at..].strip_prefix('{');
        inside.is_some_and(|inside| {
            inside
                .trim_start_matches([' ', '\t', '\n'])
                .starts_with(text)
        })
    }

    pub fn blanks(&mut self) {
        self.take_while(|c| matches!(c, ' ' | '\t'));
    }

    pub fn number(&mut self) -> Result<usize, Refusal> {
        let number = self.take_while(|c| c.is_ascii_digit()).parse::<u32>();
        number
            .map(|number| number as usize)
            .map_err(|_| malformed("a bad number"))
    }

    pub fn label(&mut self) -> &'a str {
        self.blanks();
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    pub fn end_of_command(&mut self) -> Result<(), Refusal> {
        self.blanks();
        match self.peek() {
            None | Some(';' | '\n' | '}' | '#') => Ok(()),
            Some(c) => Err(malformed(&format!("{c:?} after a command"))),
        }
    }

    pub fn delimiter(&mut self) -> Result<char, Refusal> {
        let is_usual = |c: &char| c.is_ascii_punctuation() && !r"\[]".contains(*c);
        self.take()
            .filter(is_usual)
            .ok_or_else(|| malformed("an unusual delimiter"))
    }

    /// What stands before the next delimiter, without the backslashes that only hid one.
    pub fn delimited(&mut self, delimiter: char, place: Place) -> Result<String, Refusal> {
        let mut text = String::new();
        loop {
            match self.on_line()? {
                c if c == delimiter => return Ok(text),
                '[' if place == Place::Pattern => text += self.brackets()?,
                '\\' if !self.joints.contains(&self.at) && self.eat('\n') => text.push('\n'),
                '\\' => match self.on_line()? {
                    '&' if place == Place::Replacement => text += r"\&",
                    c if c == delimiter => text.push(c),
                    c => text.extend(['\\', c]),
                },
                c => text.push(c),
            }
        }
    }

    fn on_line(&mut self) -> Result<char, Refusal> {
        let c = self.take().filter(|&c| c != '\n');
        c.ok_or_else(|| malformed("an unterminated command"))
    }

    /// A bracket expression, whose `[` was just read. A delimiter does not count inside it.
    fn brackets(&mut self) -> Result<&'a str, Refusal> {
        let start = self.at - 1;
        self.eat('^');
        self.eat(']');
        loop {
            match (self.on_line()?, self.peek()) {
                (']', _) => return Ok(self.since(start)),
                ('[', Some(':' | '.' | '=')) => while self.on_line()? != ']' {},
                _ => {}
            }
        }
    }

    /// The text of `a`, `i` or `c`, with its last newline.
    ///
    /// Blanks before it are dropped, up to a first backslash. The character after that backslash
    /// is taken as it is, so `a\tx` adds `tx`, and `a\\tx` adds a tab and `x`.
    pub fn text(&mut self) -> Result<String, Refusal> {
        self.blanks();
        let mut text = String::new();
        match (self.eat('\\'), self.peek()) {
            (false, None | Some('\n')) => return Err(malformed("a command without its text")),
            (false, _) => {}
            (true, None) => return Ok(text),
            (true, _) => text.extend(self.take().filter(|&c| c != '\n')),
        }
        while let Some(c) = self.take().filter(|&c| c != '\n') {
            match (c, self.peek()) {
                ('\\', None) if text.contains('\\') => {
                    return Err(malformed("a backslash at the end of its text"));
                }
                ('\\', _) if self.joints.contains(&self.at) => text.extend(self.take()),
                ('\\', _) => text.extend([c].into_iter().chain(self.take())),
                _ => text.push(c),
            }
        }
        escapes::resolve(&(text + "\n"), Place::Text)
    }
}
