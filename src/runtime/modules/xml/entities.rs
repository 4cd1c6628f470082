//! [`Entities`]: those that a document declares, and the [`Piece`]s that `&...;` cuts a text into.
//!
//! An external entity or DTD is never read. As in CPython, a reference to one is an error.

use foldhash::{HashMap, HashSet};
use xmlparser::XmlCharExt;

use super::fault::{Problem, end_of_name};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

/// Entities may expand to this many bytes, or else to `MAX_GROWTH` times the document, as in expat.
const FREE_EXPANSION: usize = 8 << 20;
const MAX_GROWTH: usize = 100;

pub enum Piece<'a> {
    Text(&'a str),
    Character(char),
    Entity(&'a str),
}

/// The first piece of a text that is not empty, and its length. Otherwise, a problem and its offset.
pub fn first_piece(text: &str) -> Result<(Piece<'_>, usize), (Problem, usize)> {
    if !text.starts_with('&') {
        let length = text.find('&').unwrap_or(text.len());
        return Ok((Piece::Text(&text[..length]), length));
    }
    let (start, radix) = match text.as_bytes() {
        [_, b'#', b'x', ..] => (3, Some(16)),
        [_, b'#', ..] => (2, Some(10)),
        _ => (1, None),
    };
    let end = match radix {
        Some(radix) => {
            text.len()
                - text[start..]
                    .trim_start_matches(|c: char| c.is_digit(radix))
                    .len()
        }
        None => text[..end_of_name(text, start)]
            .split(':')
            .next()
            .map_or(0, str::len),
    };
    if end == start || !text[end..].starts_with(';') {
        return Err((Problem::InvalidToken, end));
    }
    let piece = match radix {
        Some(radix) => {
            let c = u32::from_str_radix(&text[start..end], radix)
                .ok()
                .and_then(char::from_u32);
            Piece::Character(
                c.filter(XmlCharExt::is_xml_char)
                    .ok_or((Problem::InvalidCharacter, 0))?,
            )
        }
        None => Piece::Entity(&text[start..end]),
    };
    Ok((piece, end + 1))
}

impl Piece<'_> {
    /// The character, if this is one of the entities that need no declaration.
    pub fn resolved(self) -> Self {
        Piece::Character(match self {
            Piece::Entity("amp") => '&',
            Piece::Entity("lt") => '<',
            Piece::Entity("gt") => '>',
            Piece::Entity("quot") => '"',
            Piece::Entity("apos") => '\'',
            _ => return self,
        })
    }
}

#[derive(Default)]
pub struct Entities {
    /// An external one has no text.
    declared: HashMap<String, Option<Str>>,
    /// Those that are being expanded.
    open: HashSet<String>,
    expanded: usize,
    /// Whether a DTD that is not read might declare more.
    pub may_be_more: bool,
    held: Held,
}

/// What a name stands for.
pub enum Meaning {
    Text(Str),
    External,
    /// The DTD that is not read might declare it.
    Unknown,
    Fault(Problem),
}

impl Entities {
    /// The first declaration of a name holds.
    pub fn declare(&mut self, name: &str, text: Option<Str>) -> Result<()> {
        self.held.grow(128 + 2 * name.len())?;
        self.declared.entry(name.to_owned()).or_insert(text);
        Ok(())
    }

    /// After [`Meaning::Text`], the caller reads the text and then calls [`Entities::leave`].
    pub fn enter(&mut self, name: &str, document: &str) -> Result<Meaning> {
        let text = match self.declared.get(name) {
            Some(Some(text)) => text.clone(),
            Some(None) => return Ok(Meaning::External),
            None if self.may_be_more => return Ok(Meaning::Unknown),
            None => return Ok(Meaning::Fault(Problem::UndefinedEntity)),
        };
        meter::charge(8 + text.len() / 8)?;
        self.expanded += text.len();
        Ok(
            if self.expanded > FREE_EXPANSION.max(MAX_GROWTH * document.len()) {
                Meaning::Fault(Problem::Amplification)
            } else if self.open.insert(name.to_owned()) {
                Meaning::Text(text)
            } else {
                Meaning::Fault(Problem::RecursiveEntity)
            },
        )
    }

    pub fn leave(&mut self, name: &str) {
        self.open.remove(name);
    }
}
