//! Reading and writing the content of a file, as text or as bytes. [`View`] keeps a file's encoding,
//! mark and line endings across a write, as far as the program's `looks` ask for.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::access::Place;
use super::decoding::{TextOptions, editable, restored, text_error, view_of};
use super::looks::Looks;
use super::node::{Body, File, Node};
use super::{ReadPath, Result, Workspace, WritePath};
use crate::base::ToolError;
use crate::base::text::{self, Codec, Format, Index, Newline, View};
use crate::sys::{self, OsError};

impl Workspace {
    /// The bytes of a file.
    pub fn read_bytes(&mut self, path: &ReadPath) -> Result<Cow<'_, [u8]>> {
        self.expect_file(&path.0)?;
        let body = body_of(self.overlay.read(&path.0.real, &path.0.given)?, &path.0)?;
        let bytes = body.bytes().map_err(|error| path.0.error(error))?;
        self.notes.looks.note_bytes(&path.0.real, bytes.len());
        Ok(bytes)
    }

    /// The text of a file. A binary file is an error, unless an encoding is named.
    pub fn read_text(&mut self, path: &ReadPath, options: TextOptions) -> Result<Cow<'_, str>> {
        self.text_of(path, options, |_, _| {})
    }

    /// The same, for a program that may edit the text and write it back.
    pub fn read_view(&mut self, path: &ReadPath, encoding: Option<Codec>) -> Result<Cow<'_, str>> {
        let options = TextOptions {
            encoding,
            ..TextOptions::default()
        };
        self.text_of(path, options, |looks, format| {
            looks.note_view(&path.0.real, encoding, format)
        })
    }

    fn text_of(
        &mut self,
        path: &ReadPath,
        options: TextOptions,
        note: impl FnOnce(&mut Looks, &Format),
    ) -> Result<Cow<'_, str>> {
        let place = &path.0;
        self.expect_file(place)?;
        let body = body_of(self.overlay.read(&place.real, &place.given)?, place)?;
        if let Body::Bytes(bytes) = body
            && options.encoding.is_none_or(|codec| codec == Codec::UTF_8)
            && let Some(text) = text::plain(bytes)
        {
            return Ok(Cow::Borrowed(text));
        }
        let view = view_of(body, options, place, &self.budget)?;
        note(&mut self.notes.looks, view.format());
        self.notes.note_guess(&view, &place.named);
        Ok(match (view, options.newline) {
            (Cow::Borrowed(view), Newline::Keep) => Cow::Borrowed(view.text()),
            (Cow::Owned(view), Newline::Keep) => Cow::Owned(view.into_text()),
            (view, _) => Cow::Owned(view.untranslated().into_owned()),
        })
    }

    /// Where the first two matches of a string start in what [`Workspace::read_text`] gives.
    pub fn first_two(
        &mut self,
        path: &ReadPath,
        needle: &str,
        options: TextOptions,
    ) -> Result<Vec<usize>> {
        let place = &path.0;
        self.expect_file(place)?;
        if let Body::Text(view) = body_of(self.overlay.read(&place.real, &place.given)?, place)?
            && view.format().answers(options.encoding)
        {
            return Ok(view.first_two(needle));
        }
        let text = self.read_text(path, options)?;
        Ok(Index::default().first_two(text.as_bytes(), needle.as_bytes()))
    }

    /// Replaces the text of a file, or makes the file and its folders.
    pub fn write_text(&mut self, path: &WritePath, text: &str, options: TextOptions) -> Result<()> {
        let place = &path.0;
        let old = self.file_to_write(place)?;
        // In another encoding the text is also held as bytes, up to four for each character.
        let is_recoded = options.encoding.is_some_and(|codec| codec != Codec::UTF_8);
        self.budget
            .fits(text.len() as u64 * if is_recoded { 4 } else { 1 })?;
        if let Some(Body::Bytes(bytes)) = old.as_ref().map(|file| &file.body) {
            // The old text is decoded to learn its form.
            let decoded = text::most_decoded(bytes, None, Default::default());
            self.budget.fits(if decoded > bytes.len() {
                decoded as u64
            } else {
                0
            })?;
        }
        self.ensure_no_blind_guess(place, old.as_ref(), text, options)?;
        let look = self.notes.looks.get(&place.real);
        let (model, encoding) = look.model(options.encoding, || {
            match old.as_ref().map(|file| &file.body) {
                Some(Body::Text(view)) => Cow::Borrowed(&**view),
                Some(Body::Bytes(bytes)) if text::plain(bytes).is_none() => {
                    Cow::Owned(View::detect(bytes).unwrap_or_default())
                }
                _ => Cow::default(),
            }
        });
        let view = match look.mixed(options.encoding, options.newline) {
            Some(mixed) => {
                let text = restored(mixed, text, &self.budget)?;
                model.rewritten(&text, encoding, options.errors, Newline::Verbatim)
            }
            None => {
                self.forget_endings(place);
                let newline = look.newline(options.encoding, options.newline);
                model.rewritten(text, encoding, options.errors, newline)
            }
        };
        let view = view.map_err(|error| text_error(error, place))?;
        if self.policy.may_read(&place.real) {
            self.notes.note_guess(&view, &place.named);
        }
        self.replace(place, old, view.into())
    }

    /// Replaces the bytes of a file, or makes the file and its folders.
    pub fn write_bytes(&mut self, path: &WritePath, bytes: &[u8]) -> Result<()> {
        let old = self.file_to_write(&path.0)?;
        self.budget.fits(bytes.len() as u64)?;
        self.forget_endings(&path.0);
        self.notes
            .looks
            .note_bytes_written(&path.0.real, bytes.len());
        self.replace(&path.0, old, bytes.to_vec().into())
    }

    /// Adds text to the end of a file, which is made if it is missing.
    pub fn append_text(
        &mut self,
        path: &WritePath,
        text: &str,
        options: TextOptions,
    ) -> Result<()> {
        let place = &path.0;
        match self.file_to_write(place)? {
            Some(old) if old.body.weight() > 0 => {
                self.ensure_no_blind_guess(place, Some(&old), text, options)?
            }
            // A file with no text yet can still take a byte order mark.
            _ => return self.write_text(path, text, options),
        }
        let look = self.notes.looks.get(&place.real);
        let newline = look.newline(options.encoding, options.newline);
        let options = TextOptions { newline, ..options };
        self.overlay
            .change(&place.real, &place.given, text.len(), |body| {
                match editable(body, options, place, &self.budget) {
                    Ok(view) => {
                        return (view.append(text, options.errors, options.newline))
                            .map_err(|error| text_error(error, place));
                    }
                    Err(stop @ ToolError::Stop(_)) => return Err(stop),
                    Err(_) => {}
                }
                // What is there need not be text, in this encoding or in any, for more to follow it.
                let tail = View::default().rewritten(
                    text,
                    options.encoding,
                    options.errors,
                    options.newline,
                );
                let tail = tail.map_err(|error| text_error(error, place))?;
                extend(body, &tail.to_bytes()[tail.format().mark().len()..], place)
            })
    }

    /// Adds bytes to the end of a file, which is made if it is missing.
    pub fn append_bytes(&mut self, path: &WritePath, bytes: &[u8]) -> Result<()> {
        if self
            .file_to_write(&path.0)?
            .is_none_or(|file| file.body.weight() == 0)
        {
            return self.write_bytes(path, bytes);
        }
        self.overlay
            .change(&path.0.real, &path.0.given, bytes.len(), |body| {
                extend(body, bytes, &path.0)
            })
    }

    /// Puts `new` in the place of each range of what [`Workspace::read_text`] gives with the same options.
    ///
    /// The ranges count bytes, are in order, and do not overlap.
    pub fn splice(
        &mut self,
        path: &WritePath,
        ranges: &[Range<usize>],
        new: &str,
        options: TextOptions,
    ) -> Result<()> {
        let place = &path.0;
        if self.file_to_write(place)?.is_none() {
            return Err(self.missing(place));
        }
        let mut changes_nothing = false;
        let growth = new.len().saturating_mul(ranges.len());
        self.overlay
            .change(&place.real, &place.given, growth, |body| {
                let view = editable(body, options, place, &self.budget)?;
                let in_order = ranges.is_sorted_by(|a, b| a.end <= b.start);
                if !in_order
                    || ranges
                        .iter()
                        .any(|range| view.text().get(range.clone()).is_none())
                {
                    return Err(ToolError::value(format!(
                        "an edit lies outside the text of {}",
                        place.named
                    )));
                }
                changes_nothing = ranges
                    .iter()
                    .all(|range| view.text()[range.clone()] == *new);
                view.splice(ranges, new, options.errors)
                    .map_err(|error| text_error(error, place))
            })?;
        if changes_nothing {
            self.notes.unchanged.insert(place.real.clone());
        }
        Ok(())
    }

    /// Fails as Python's `open` does, unless a file is there.
    pub(super) fn expect_file(&mut self, place: &Place) -> Result<()> {
        match self.overlay.read(&place.real, &place.given)? {
            Node::Absent => Err(self.missing(place)),
            Node::File(_) if place.wants_folder() => Err(place.error(OsError::NotAFolder)),
            node => body_of(node, place).map(drop),
        }
    }

    /// The file that a write is about to change, if there is one.
    pub(super) fn file_to_write(&mut self, place: &Place) -> Result<Option<File>> {
        self.note_endings(place)?;
        self.overlay.node(&place.real, &place.given)?;
        self.file_to_replace(place)
    }

    /// The same for a caller that needs nothing of the old content.
    pub(super) fn file_to_replace(&mut self, place: &Place) -> Result<Option<File>> {
        let file = match self.overlay.entry(&place.real, &place.given)? {
            _ if place.wants_folder() => return Err(place.error(OsError::IsAFolder)),
            Node::Absent => return Ok(None),
            Node::File(file) => file.clone(),
            node => return body_of(node, place).map(|_| None),
        };
        let on_disk = file.origin.as_deref().filter(|_| file.is_as_read());
        self.check_writable(
            place,
            file.mode,
            on_disk.map(|origin| (&*origin.path, origin.stat.owner)),
        )?;
        Ok(Some(file))
    }

    /// Refuses what is read-only, to root as well. A rename would not.
    pub(super) fn check_writable(
        &mut self,
        place: &Place,
        mode: Option<u32>,
        on_disk: Option<(&str, (u32, u32))>,
    ) -> Result<()> {
        if mode.is_some_and(|mode| mode & 0o200 == 0) {
            let note = "the file or its folder is read-only, which scantpy respects even as root; `chmod u+w` lifts that";
            return Err(place.error(OsError::Forbidden).with_note(note));
        }
        match on_disk {
            Some((path, (owner, _))) if owner != sys::user() => self
                .overlay
                .disk
                .may_write(path)
                .map_err(|error| place.error(error)),
            _ => Ok(()),
        }
    }

    pub(super) fn replace(&mut self, place: &Place, old: Option<File>, body: Body) -> Result<()> {
        let Some(old) = old else {
            return self.create(place, Node::File(File::new(body)));
        };
        // Emptying a file is how a file object starts, and its text is yet to come.
        if body.weight() > 0 && self.policy.may_read(&place.real) && old.body.same_as(&body) {
            self.notes.unchanged.insert(place.real.clone());
            return self.overlay.read(&place.real, &place.given).map(drop);
        }
        self.overlay
            .put(&place.real, &place.given, Node::File(File { body, ..old }))
    }
}

pub(super) fn body_of<'a>(node: &'a Node, place: &Place) -> Result<&'a Body> {
    match node {
        Node::File(file) => Ok(&file.body),
        Node::Dir(_) => Err(place.error(OsError::IsAFolder)),
        Node::Link(_) => Err(place.error(OsError::LinkLoop)),
        Node::Absent => Err(place.error(OsError::NotFound)),
    }
}

fn extend(body: &mut Body, more: &[u8], place: &Place) -> Result<()> {
    match body {
        Body::Bytes(bytes) => Arc::make_mut(bytes).extend_from_slice(more),
        _ => {
            let old = body.bytes().map_err(|error| place.error(error))?;
            *body = [&old, more].concat().into();
        }
    }
    Ok(())
}
