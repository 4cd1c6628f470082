//! A file's text as Python's `open` reads it. What the program saw goes into its `looks`.

use std::sync::Arc;

use super::access::Place;
use super::content::body_of;
use super::decoding::{TextOptions, view_of};
use super::looks::OpenRead;
use super::node::Body;
use super::{ReadPath, Result, Workspace, WritePath};
use crate::base::ToolError;
use crate::base::text::{self, Codec, Newline, View, endings};

/// What a text file holds when it is opened.
pub enum Opened {
    /// Its text.
    Text(String),
    /// Bytes that Python would fail to decode, or that are no text. Nothing is said until they are read.
    Undecoded(Vec<u8>),
}

impl Workspace {
    /// Reads a file without a guess. With `shows_mark` the text starts with U+FEFF where Python's would.
    pub fn open_text(
        &mut self,
        path: &ReadPath,
        options: TextOptions,
        shows_mark: bool,
    ) -> Result<Opened> {
        let place = &path.0;
        self.expect_file(place)?;
        let body = body_of(self.overlay.read(&place.real, &place.given)?, place)?.clone();
        let bytes = body.bytes().map_err(|error| place.error(error))?;
        if options.encoding.is_none_or(|codec| codec == Codec::UTF_8)
            && let Some(text) = text::plain(&bytes).filter(|text| !text.contains('\r'))
        {
            self.forget_endings(place);
            return Ok(Opened::Text(text.to_owned()));
        }
        let is_utf8_text = || !bytes.contains(&0) && simdutf8::basic::from_utf8(&bytes).is_ok();
        if options.named().is_some() || is_utf8_text() {
            match view_of(&body, options, place, &self.budget) {
                Ok(view) => {
                    return self
                        .shown(path, &view, options, shows_mark)
                        .map(Opened::Text);
                }
                Err(ToolError::Raise(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Opened::Undecoded(bytes.into_owned()))
    }

    /// The text of what [`Workspace::open_text`] left undecoded, by a guess if no encoding is named.
    pub fn guess_text(
        &mut self,
        path: &ReadPath,
        bytes: Vec<u8>,
        options: TextOptions,
    ) -> Result<String> {
        let body = Body::from(bytes);
        let view = view_of(&body, options, &path.0, &self.budget)?;
        self.notes.note_guess(&view, &path.0.named);
        self.shown(path, &view, options, false)
    }

    /// Whether a write finds each line's old ending, for which it needs the whole text at once.
    pub fn restores_endings(&self, path: &WritePath, options: TextOptions) -> bool {
        let look = self.notes.looks.get(&path.0.real);
        look.mixed(options.encoding, options.newline).is_some()
    }

    pub(super) fn forget_endings(&mut self, place: &Place) {
        self.budget
            .release(self.notes.looks.forget_endings(&place.real));
    }

    fn shown(
        &mut self,
        path: &ReadPath,
        view: &View,
        options: TextOptions,
        shows_mark: bool,
    ) -> Result<String> {
        let (format, named) = (view.format(), options.named());
        let shows_mark =
            shows_mark && !format.mark().is_empty() && !named.is_some_and(Codec::is_signed);
        let (mut text, mixed) = match options.newline {
            Newline::Keep if view.text().contains('\r') => {
                // Only a write needs the old endings, which are a third copy.
                let may_write = !self.policy.writes.is_empty();
                self.budget
                    .fits((2 + u64::from(may_write)) * view.text().len() as u64)?;
                let saved = view.untranslated();
                (
                    endings::universal(&saved),
                    may_write.then(|| Arc::<str>::from(saved)),
                )
            }
            Newline::Keep => (view.text().to_owned(), None),
            _ => (view.untranslated().into_owned(), None),
        };
        if shows_mark {
            text.insert(0, '\u{feff}');
        }
        self.forget_endings(&path.0);
        self.budget
            .hold(mixed.as_ref().map_or(0, |text| text.len() as u64))?;
        let (looks, real) = (&mut self.notes.looks, &path.0.real);
        looks.note_open(
            real,
            OpenRead {
                format,
                named,
                newline: options.newline,
                shows_mark,
                mixed,
            },
        );
        Ok(text)
    }
}
