//! [`Template`]: a replacement such as `new(\1, \g<rest>)`, parsed for one `Pattern`.

use super::error::{ErrorKind, PatternError};
use super::parse::cursor::{Cursor, Parsed, Token, quote};
use super::parse::escape::{Numbered, control};
use super::{Captures, Encoding, Pattern};

/// A parsed replacement.
#[derive(Debug)]
pub struct Template {
    pieces: Vec<TemplatePiece>,
}

#[derive(Debug)]
enum TemplatePiece {
    Text(Vec<u8>),
    Group(usize),
}

impl Template {
    /// Parses `source`, which is text or bytes.
    pub fn new(source: &[u8], encoding: Encoding, pattern: &Pattern) -> Result<Self, PatternError> {
        if !source.contains(&b'\\') {
            return Ok(Self {
                pieces: vec![TemplatePiece::Text(source.to_vec())],
            });
        }
        let cursor = Cursor::new(source, encoding)?;
        let mut reader = TemplateReader {
            cursor,
            pattern,
            pieces: Vec::new(),
        };
        while let Some(token) = reader.cursor.take()? {
            reader.read(token)?;
        }
        Ok(Self {
            pieces: reader.pieces,
        })
    }

    /// How many texts and groups it is made of.
    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    /// Each of those: a text, or else the number of a group.
    pub fn outline(&self) -> impl Iterator<Item = Result<&[u8], usize>> {
        self.pieces.iter().map(|piece| match piece {
            TemplatePiece::Text(text) => Ok(&text[..]),
            TemplatePiece::Group(group) => Err(*group),
        })
    }

    /// The parts of the replacement for one match in `subject`. An unmatched group is empty.
    pub fn expand<'a>(
        &'a self,
        subject: &'a [u8],
        captures: &'a Captures,
    ) -> impl Iterator<Item = &'a [u8]> {
        self.pieces.iter().filter_map(|piece| match piece {
            TemplatePiece::Text(text) => Some(&text[..]),
            TemplatePiece::Group(group) => captures.get(*group).map(|span| &subject[span]),
        })
    }
}

struct TemplateReader<'a> {
    cursor: Cursor,
    pattern: &'a Pattern,
    pieces: Vec<TemplatePiece>,
}

impl TemplateReader<'_> {
    fn read(&mut self, token: Token) -> Parsed<()> {
        let start = self.cursor.position - token.len();
        match token {
            Token::Plain(c) => self.push(c),
            Token::Escaped('g') => self.bracketed_group()?,
            Token::Escaped('0') => {
                let code = self.cursor.escaped_code('0')?;
                self.push(char::from(code as u8));
            }
            Token::Escaped(digit @ '1'..='9') => match self.cursor.numbered(digit)? {
                Numbered::Octal(code) => self.push(char::from(code as u8)),
                Numbered::Group(group) => self.push_group(group, start + 1)?,
            },
            Token::Escaped(letter) => match control(letter) {
                Some(c) => self.push(c),
                None if letter.is_ascii_alphabetic() => return Err(self.cursor.bad_escape(letter)),
                None => {
                    self.push('\\');
                    self.push(letter);
                }
            },
        }
        Ok(())
    }

    /// Reads what follows `\g`.
    fn bracketed_group(&mut self) -> Parsed<()> {
        if !self.cursor.eat('<')? {
            return Err(self.cursor.error_here("missing <"));
        }
        let name = self.cursor.name('>', "group name")?;
        let number = self.cursor.group_number(&name)?;
        let group = number
            .or_else(|| self.pattern.group_named(&name.text))
            .ok_or_else(|| {
                let message = format!("unknown group name {}", quote(&name.text));
                PatternError::new(ErrorKind::UnknownGroup, message)
            })?;
        self.push_group(group, name.position)
    }

    fn push_group(&mut self, group: usize, position: usize) -> Parsed<()> {
        if group > self.pattern.groups() {
            return Err(self.cursor.invalid_reference(group, position));
        }
        self.pieces.push(TemplatePiece::Group(group));
        Ok(())
    }

    fn push(&mut self, c: char) {
        if !matches!(self.pieces.last(), Some(TemplatePiece::Text(_))) {
            self.pieces.push(TemplatePiece::Text(Vec::new()));
        }
        if let Some(TemplatePiece::Text(text)) = self.pieces.last_mut() {
            self.cursor.encoding.push(c, text);
        }
    }
}
