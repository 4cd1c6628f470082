//! The [`Builder`]'s work on `&...;`: in text, in attributes and in the DTD that declares entities.

use xmlparser::{EntityDefinition, Tokenizer, XmlCharExt};

use super::Builder;
use crate::runtime::modules::xml::entities::{Meaning, Piece, first_piece};
use crate::runtime::modules::xml::fault::Problem;
use crate::runtime::prelude::*;

impl Builder<'_, '_> {
    /// Calls `take` for each piece of a text that starts at the byte `at`, with the piece's own byte.
    fn pieces(
        &mut self,
        mut text: &str,
        mut at: usize,
        mut take: impl FnMut(&mut Self, Piece, usize) -> Result<()>,
    ) -> Result<()> {
        while !text.is_empty() {
            meter::charge(1)?;
            let (piece, length) = first_piece(text).map_err(|(problem, offset)| {
                if at + offset == self.document.len() {
                    self.fault(Problem::UnclosedToken, at)
                } else {
                    self.fault(problem, at + offset)
                }
            })?;
            take(self, piece, at)?;
            (text, at) = (&text[length..], at + length);
        }
        Ok(())
    }

    /// Lets `read` read the text of an entity that was named at `at`.
    fn expand(
        &mut self,
        name: &str,
        at: usize,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let _nested = meter::nest(" while expanding an entity")?;
        let outer = self.reference;
        self.reference = outer.or(Some(at));
        read(self)?;
        self.reference = outer;
        self.entities.leave(name);
        Ok(())
    }

    pub(super) fn content(&mut self, text: &str, start: usize) -> Result<()> {
        self.pieces(text, start, |this, piece, at| match piece.resolved() {
            Piece::Text(text) => this.add_text(text),
            Piece::Character(c) => this.add_text(c.encode_utf8(&mut [0; 4])),
            Piece::Entity(name) => match this.entities.enter(name, this.document)? {
                Meaning::Text(text) => this.expand(name, at, |this| {
                    this.read(&text, Tokenizer::from_fragment(&text, 0..text.len()))
                }),
                Meaning::Fault(problem) => Err(this.fault(problem, at)),
                Meaning::External | Meaning::Unknown => {
                    let at = this.reference.unwrap_or(at);
                    Err(Problem::UndefinedEntity.about(&format!(" &{name};"), this.document, at))
                }
            },
        })
    }

    /// White space that is written as itself becomes a space.
    pub(super) fn attribute_value(
        &mut self,
        text: &str,
        start: usize,
        tag: usize,
        out: &mut String,
    ) -> Result<()> {
        self.pieces(text, start, |this, piece, at| {
            meter::reserve(2 * out.len())?;
            match piece.resolved() {
                Piece::Text(text) if text.contains('<') => {
                    return Err(this.fault(Problem::InvalidToken, at));
                }
                Piece::Text(text) => out.extend(text.chars().map(|c| c.max(' '))),
                Piece::Character(c) => out.push(c),
                Piece::Entity(name) => match this.entities.enter(name, this.document)? {
                    Meaning::Text(text) => {
                        this.expand(name, at, |this| this.attribute_value(&text, 0, tag, out))?
                    }
                    Meaning::Fault(problem) => return Err(this.fault(problem, tag)),
                    Meaning::External => return Err(this.fault(Problem::ExternalInAttribute, at)),
                    Meaning::Unknown => {}
                },
            }
            Ok(())
        })
    }

    /// A character's number is replaced at once, and an entity's name only when the text is used.
    pub(super) fn declare(&mut self, name: &str, definition: EntityDefinition) -> Result<()> {
        let EntityDefinition::EntityValue(value) = definition else {
            return self.entities.declare(name, None);
        };
        if let Some(at) = value.find(|c: char| c == '%' || !c.is_xml_char()) {
            return Err(self.fault(Problem::InvalidToken, value.start() + at));
        }
        let mut text = String::new();
        self.pieces(&value, value.start(), |_, piece, _| {
            match piece {
                Piece::Text(piece) => text.push_str(piece),
                Piece::Character(c) => text.push(c),
                Piece::Entity(name) => text.extend(["&", name, ";"]),
            }
            Ok(())
        })?;
        self.entities.declare(name, Some(text.into()))
    }
}

/// The tokenizer skips `<!ATTLIST ...>`, from which CPython would fill in attributes.
pub(super) fn refuse_defaults(subset: &str) -> Result<()> {
    let mut lists = subset.split("<!ATTLIST").skip(1);
    if lists.any(|list| {
        list.split('>')
            .next()
            .is_some_and(|it| it.contains(['"', '\'']))
    }) {
        return Err(Error::new(
            &exc::NOT_IMPLEMENTED_ERROR,
            "this document's DTD gives attributes default values, which are not applied here; \
             take its <!ATTLIST ...> out of the text before parsing it",
        ));
    }
    Ok(())
}
