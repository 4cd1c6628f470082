//! [`FileState`]: the content of a file object, and how far it has been decoded, read and saved.

use super::buffer::Buffer;
use super::savepoint::Mark;
use crate::base::{OpenFile, one_line};
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;

#[derive(Default)]
pub struct FileState {
    pub buffer: Buffer,
    pub is_closed: bool,
    /// Whether standard input was fetched.
    pub is_loaded: bool,
    /// A file that did not decode, with the charge for its bytes. The buffer is empty until it is read.
    pub undecoded: Option<Box<(OpenFile, meter::Held)>>,
    pub is_flushed_whole: bool,
    /// The bytes before the buffer: a file that is only appended to is never read.
    pub unread: usize,
    /// How much of the buffer the host has.
    pub saved: usize,
    /// Whether some of that has changed.
    pub is_rewritten: bool,
    /// Whether the file is in [`super::Unsaved`].
    pub is_listed: bool,
    /// How far CPython would have read a text file by now.
    pub read_ahead: usize,
    /// CPython cannot tell the position of a text file in the middle of a loop over it.
    pub is_iterating: bool,
    /// Whether a write inside such a loop has jumped over text, which CPython would still read.
    pub has_skipped: bool,
    /// How it was before each open savepoint that has changed it, innermost last.
    pub marks: Vec<Mark>,
}

impl FileState {
    pub fn closed() -> Self {
        Self {
            is_closed: true,
            ..Self::default()
        }
    }

    /// Takes what the file holds.
    pub fn load(&mut self, content: Vec<u8>) -> Result<()> {
        self.saved = content.len();
        self.buffer = Buffer::new(content)?;
        Ok(())
    }

    /// Settles what a file that did not decode holds, before its content is first needed.
    #[inline]
    pub fn decode(&mut self, vm: &mut Vm) -> Result<()> {
        let Some((file, _)) = self.undecoded.as_deref() else {
            return Ok(());
        };
        let is_strict = file.errors.as_deref().is_none_or(|name| name == "strict");
        if is_strict && (file.encoding.is_some() || vm.handles_decode_errors()) {
            let encoding = file.encoding.as_deref().unwrap_or("utf-8");
            meter::reserve(file.content.len())?;
            codecs::decode(&file.content[..].into(), encoding, "strict").map_err(|error| {
                error.with_note(format!("in the file {}", one_line(&file.name)))
            })?;
        }
        meter::settle()?;
        let text = vm.host.guess_text(file)?;
        self.undecoded = None;
        self.load(text.into_bytes())
    }
}
