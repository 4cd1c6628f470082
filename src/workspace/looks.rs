//! [`Looks`]: what a program has seen of each file's form, which is its line endings, its byte order
//! mark and its encoding.
//!
//! A write keeps the form for a program that never looked at it. One that did look is converting the
//! file, or is at least taking care of it, and gets the bytes that Python would write.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::text::{Codec, Format, Newline, View};

/// By real path. A file of plain UTF-8 lines has no form to keep, so a read of its text leaves nothing.
#[derive(Default)]
pub struct Looks {
    by_path: HashMap<String, Look>,
    /// The file whose bytes were read last, and their number.
    last_binary: Option<(String, usize)>,
}

#[derive(Clone, Default)]
pub struct Look {
    /// Whether a read showed the true line endings or the mark, or two reads differed in encoding.
    saw_form: bool,
    bytes: BytesUse,
    /// The encoding that Python's `open` read it under. `None` if it was detected.
    opened_as: Option<Codec>,
    /// Whether that read hid a mark or an encoding, which the program therefore cannot write back.
    hid_encoding: bool,
    /// The `encoding=` of `read_file`.
    viewed_as: Option<Codec>,
    /// Whether the program's text had other line endings than the file, or lacked its mark.
    was_translated: bool,
    /// The text with its endings, if they are mixed or lone CRs and were read as `\n`.
    mixed: Option<Arc<str>>,
}

/// What a program did with a file's bytes.
#[derive(Clone, Copy, Default, PartialEq)]
enum BytesUse {
    #[default]
    Unread,
    /// It wrote them straight to another file, as for a backup.
    Copied,
    Read,
}

impl Looks {
    pub fn get(&self, path: &str) -> Look {
        self.by_path.get(path).cloned().unwrap_or_default()
    }

    /// Whether `open` read the file without showing its mark or its encoding.
    pub fn hid_encoding(&self, path: &str) -> bool {
        self.by_path.get(path).is_some_and(|look| look.hid_encoding)
    }

    fn entry(&mut self, path: &str) -> &mut Look {
        self.by_path.entry(path.to_owned()).or_default()
    }

    pub fn note_bytes(&mut self, path: &str, size: usize) {
        let look = self.entry(path);
        look.saw_form |= look.bytes == BytesUse::Read;
        look.bytes = BytesUse::Read;
        self.last_binary = Some((path.to_owned(), size));
    }

    /// As many bytes as were just read, written to another file, are taken for a copy.
    pub fn note_bytes_written(&mut self, path: &str, size: usize) {
        let is_source = |(source, read): &mut (String, usize)| source != path && *read == size;
        if let Some((source, _)) = self.last_binary.take_if(is_source) {
            self.entry(&source).bytes = BytesUse::Copied;
        }
    }

    /// `read_file` asks for the view, whatever came before.
    pub fn note_view(&mut self, path: &str, encoding: Option<Codec>, format: &Format) {
        let look = self.entry(path);
        *look = Look {
            viewed_as: encoding,
            was_translated: format.hides_something(),
            mixed: look.mixed.take(),
            ..Look::default()
        };
    }

    /// Drops a file's old endings once it no longer has them, and gives the bytes that are freed.
    pub fn forget_endings(&mut self, path: &str) -> u64 {
        let mixed = self
            .by_path
            .get_mut(path)
            .and_then(|look| look.mixed.take());
        mixed.map_or(0, |text| text.len() as u64)
    }

    /// The text with its old endings, if a write is to take them from there.
    pub fn endings(&self, path: &str) -> Option<Arc<str>> {
        self.by_path.get(path)?.mixed.clone()
    }

    /// The file has those endings again.
    pub fn recall_endings(&mut self, path: &str, text: Arc<str>) {
        self.entry(path).mixed = Some(text);
    }

    /// Notes a read by Python's `open`.
    pub fn note_open(&mut self, path: &str, read: OpenRead) {
        let OpenRead {
            format,
            named,
            newline,
            shows_mark,
            mixed,
        } = read;
        let is_utf8 = format.codec() == Codec::UTF_8;
        let opened_as = named.or(is_utf8.then_some(Codec::UTF_8));
        let hides_mark =
            !format.mark().is_empty() && !shows_mark && !named.is_some_and(Codec::is_signed);
        let look = self.entry(path);
        let is_recoded = look
            .opened_as
            .zip(opened_as)
            .is_some_and(|(old, new)| old != new);
        *look = Look {
            saw_form: look.saw_form || shows_mark || is_recoded || newline != Newline::Keep,
            // The text comes from this read, and not from the bytes that were copied.
            bytes: if look.bytes == BytesUse::Read {
                BytesUse::Read
            } else {
                BytesUse::Unread
            },
            opened_as,
            hid_encoding: hides_mark || opened_as.is_none(),
            viewed_as: None,
            was_translated: format.hides_something() || mixed.is_some(),
            mixed,
        };
    }

    /// How to convert these files, if a write may have put back what the program meant to take out.
    pub fn advice<'a>(&self, unchanged: impl IntoIterator<Item = &'a String>) -> &'static str {
        let is_translated = |path| {
            self.by_path
                .get(path)
                .is_some_and(|look| look.was_translated)
        };
        if !unchanged.into_iter().any(is_translated) {
            return "";
        }
        " Line endings and a byte order mark are hidden and kept: to convert the endings, write with \
         newline=\"\\n\"; to drop the mark, read with encoding=\"utf-8-sig\" and write with encoding=\"utf-8\""
    }
}

/// One read of a file as text, by Python's `open`.
pub struct OpenRead<'a> {
    pub format: &'a Format,
    pub named: Option<Codec>,
    pub newline: Newline,
    pub shows_mark: bool,
    pub mixed: Option<Arc<str>>,
}

impl Look {
    /// Whether a write under this `encoding=` gives Python's bytes.
    fn wants_pythons(&self, encoding: Option<Codec>) -> bool {
        let is_recoded = |read| read != encoding.unwrap_or(Codec::UTF_8);
        self.saw_form || self.bytes != BytesUse::Unread || self.opened_as.is_some_and(is_recoded)
    }

    /// The text from which a write takes its endings, line by line.
    pub fn mixed(&self, encoding: Option<Codec>, newline: Newline) -> Option<&str> {
        let is_kept = newline == Newline::Keep && !self.wants_pythons(encoding);
        self.mixed.as_deref().filter(|_| is_kept)
    }

    /// What a write's `newline=` means for this file.
    pub fn newline(&self, encoding: Option<Codec>, newline: Newline) -> Newline {
        match newline {
            Newline::Keep if self.wants_pythons(encoding) => Newline::Verbatim,
            _ => newline,
        }
    }

    /// The text whose form a write takes, given the file's `present` one, and the write's encoding.
    pub fn model<'v>(
        &self,
        encoding: Option<Codec>,
        present: impl FnOnce() -> Cow<'v, View>,
    ) -> (Cow<'v, View>, Option<Codec>) {
        match self.viewed_as.zip(encoding) {
            _ if self.hid_encoding => (present(), encoding),
            _ if self.wants_pythons(encoding) => (Cow::default(), encoding),
            Some((read, written)) if read != written && read.is_signed() => {
                (Cow::Owned(present().unmarked()), encoding)
            }
            _ => (present(), encoding.or(self.opened_as)),
        }
    }
}
