//! [`File`]: any file object, text or binary, whether its [`Backing`] is memory, a file or a stream.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use super::buffer::{Buffer, Measure};
use super::state::FileState;
use super::text::{self, NewlineMode, TextCoding};
use super::{Unsaved, methods, savepoint, unsupported};
use crate::base::{Flush, OpenFile};
use crate::runtime::Stream;
use crate::runtime::prelude::*;

/// How much CPython's text files read at once. A write after a read lands behind all of it.
const CHUNK: usize = 8192;

/// Where a file's bytes come from and go to.
#[derive(Clone, Copy, PartialEq)]
pub enum Backing {
    Memory,
    /// A file that the host has opened, with its handle.
    Disk(usize),
    Input,
    Output(Stream),
}

pub struct File {
    pub backing: Backing,
    pub name: Str,
    pub mode: Str,
    /// `None` for a binary file.
    pub text: Option<RefCell<TextCoding>>,
    pub readable: bool,
    pub writable: bool,
    appends: bool,
    /// A standard stream's `buffer`, which shares its state.
    pub binary: Option<Value>,
    state: Rc<RefCell<FileState>>,
}

impl File {
    fn new(
        backing: Backing,
        name: &str,
        mode: &str,
        text: Option<TextCoding>,
        state: Rc<RefCell<FileState>>,
    ) -> File {
        File {
            backing,
            name: name.into(),
            mode: mode.into(),
            text: text.map(RefCell::new),
            readable: mode.contains(['r', '+']),
            writable: mode.contains(['w', 'a', 'x', '+']),
            appends: mode.contains('a'),
            binary: None,
            state,
        }
    }

    /// A `StringIO`, or without `text` a `BytesIO`.
    pub fn in_memory(content: Vec<u8>, text: Option<TextCoding>) -> Result<File> {
        let state = FileState {
            buffer: Buffer::new(content)?,
            ..FileState::default()
        };
        Ok(File::new(
            Backing::Memory,
            "",
            "r+",
            text,
            Rc::new(state.into()),
        ))
    }

    /// A standard stream: an output, or else the input.
    pub fn standard(stream: Option<Stream>) -> File {
        let (backing, name, mode) = match stream {
            None => (Backing::Input, "<stdin>", "r"),
            Some(Stream::Out) => (Backing::Output(Stream::Out), "<stdout>", "w"),
            Some(Stream::Err) => (Backing::Output(Stream::Err), "<stderr>", "w"),
        };
        let mut text = TextCoding::new(NewlineMode::Lf);
        if stream == Some(Stream::Err) {
            (text.errors, text.line_buffering) = (Some("backslashreplace".into()), true);
        }
        let state = Rc::default();
        let binary = File::new(backing, name, &format!("{mode}b"), None, Rc::clone(&state));
        File {
            binary: Some(binary.into()),
            ..File::new(backing, name, mode, Some(text), state)
        }
    }

    pub fn opened(vm: &mut Vm, file: OpenFile) -> Result<File> {
        let has = |letter| file.mode.contains(letter);
        let newline =
            NewlineMode::parse(file.newline.as_deref()).unwrap_or(NewlineMode::Translated);
        let text = (!has('b')).then(|| TextCoding {
            encoding: file.encoding.as_deref().map(Str::from),
            errors: file.errors.as_deref().map(Str::from),
            ..TextCoding::new(newline)
        });
        // CPython respells the mode of a binary file, and keeps that of a text file.
        let mode = match (has('a'), has('x'), has('r') || has('+')) {
            _ if text.is_some() => file.mode.clone(),
            (appends, creates, reads) => {
                let kind = [(appends, 'a'), (creates, 'x'), (reads, 'r')]
                    .into_iter()
                    .find(|(is_it, _)| *is_it);
                format!(
                    "{}b{}",
                    kind.map_or('w', |(_, letter)| letter),
                    if has('+') { "+" } else { "" }
                )
            }
        };
        let (unread, is_flushed_whole) =
            (if has('+') { 0 } else { file.size }, file.is_flushed_whole);
        let state = FileState {
            is_flushed_whole,
            ..FileState::default()
        };
        let opened = File::new(
            Backing::Disk(file.handle),
            &file.name,
            &mode,
            text,
            Rc::new(state.into()),
        );
        let mut state = opened.state()?;
        if file.is_undecoded {
            let mut held = meter::Held::default();
            held.grow(file.content.len())?;
            state.undecoded = Some(Box::new((file, held)));
        } else {
            state.load(file.content)?;
        }
        if opened.appends {
            state.decode(vm)?;
            state.unread = unread;
            state.buffer.position = state.buffer.len();
            state.read_ahead = state.buffer.len();
        }
        if opened.writable {
            savepoint::note_opening(vm, &opened.state, &mut state)?;
        }
        drop(state);
        Ok(opened)
    }

    /// The file that a method was called on.
    pub fn of(this: &Value) -> Result<&File> {
        this.downcast()
            .ok_or_else(|| Error::type_error(format!("expected a file, not {}", this.type_name())))
    }

    pub fn is_text(&self) -> bool {
        self.text.is_some()
    }

    pub fn is_disk(&self) -> bool {
        matches!(self.backing, Backing::Disk(_))
    }

    pub fn is_seekable(&self) -> bool {
        matches!(self.backing, Backing::Memory | Backing::Disk(_))
    }

    pub fn is_closed(&self) -> bool {
        self.state.borrow().is_closed
    }

    /// What positions count. Only those of a `StringIO` are characters.
    pub fn position_unit(&self) -> Measure {
        if self.is_text() && self.backing == Backing::Memory {
            Measure::Character
        } else {
            Measure::Byte
        }
    }

    /// The state of an open file.
    pub fn state(&self) -> Result<RefMut<'_, FileState>> {
        self.state_for("")
    }

    /// Like `state`. A closed binary file's error names the `action`.
    pub fn state_for(&self, action: &str) -> Result<RefMut<'_, FileState>> {
        let state = self.state.borrow_mut();
        if !state.is_closed {
            return Ok(state);
        }
        let is_memory = self.backing == Backing::Memory;
        Err(Error::value_error(match (self.is_text(), is_memory) {
            (false, false) if !action.is_empty() => format!("{action} closed file"),
            (true, true) => "I/O operation on closed file".to_owned(),
            _ => "I/O operation on closed file.".to_owned(),
        }))
    }

    /// The state of a file that can be read, with its content at hand.
    pub fn state_to_read(&self, vm: &mut Vm, action: &str) -> Result<RefMut<'_, FileState>> {
        let mut state = self.state_for(action)?;
        if !self.readable {
            return Err(unsupported(if self.is_text() {
                "not readable"
            } else {
                "read"
            }));
        }
        state.decode(vm)?;
        if state.has_skipped {
            return Err(unsupported(
                "the file was written in the middle of a loop over it; read all its lines first, then seek(0) and write",
            ));
        }
        if self.backing == Backing::Input && !state.is_loaded {
            state.is_loaded = true;
            let bytes = vm.host.read_stdin()?;
            state.buffer = Buffer::new(match &self.text {
                Some(text) => text.borrow().transcode(bytes)?,
                None => bytes,
            })?;
        }
        Ok(state)
    }

    /// `read(limit)`, or with `is_line` `readline(limit)`.
    pub fn read(&self, vm: &mut Vm, limit: Option<usize>, is_line: bool) -> Result<Value> {
        let state =
            &mut *self.state_to_read(vm, if is_line { "readline of" } else { "read of" })?;
        let Some(text) = &self.text else {
            let span = state
                .buffer
                .read(limit, Measure::Byte, is_line.then_some(NewlineMode::Lf));
            if self.is_disk() && !self.writable && span.len() == state.buffer.len() {
                return Ok(state.buffer.share().into());
            }
            meter::reserve(span.len())?;
            return Ok(Bytes::from(&state.buffer.bytes()[span]).into());
        };
        let span = state.buffer.read(
            limit,
            Measure::Character,
            is_line.then(|| text.borrow().newline),
        );
        let needed = span.end.max(span.start + usize::from(is_line));
        if needed > state.read_ahead && span.start < state.buffer.len() {
            let chunks = (needed - state.read_ahead).next_multiple_of(CHUNK);
            state.read_ahead = (state.read_ahead + chunks).min(state.buffer.len());
        }
        text::decode(&state.buffer.bytes()[span]).map(Value::from)
    }

    /// `this` is the value that holds the file.
    pub fn write_text(&self, vm: &mut Vm, this: &Value, content: &str) -> Result<()> {
        let Some(text) = self.text.as_ref().map(RefCell::borrow) else {
            return Err(Error::type_error(
                "a bytes-like object is required, not 'str'",
            ));
        };
        match self.backing {
            Backing::Memory => {
                let content = text.newline.incoming(content);
                self.write(vm, this, text.newline.outgoing(&content)?.as_bytes())
            }
            Backing::Output(_) if text.encoding.is_some() => {
                self.write(vm, this, &text.encode(&text.newline.outgoing(content)?)?)
            }
            Backing::Output(_) => self.write(vm, this, text.newline.outgoing(content)?.as_bytes()),
            Backing::Disk(_) | Backing::Input => {
                // The host encodes the text later, but the error belongs to this call.
                if self.writable && text.encoding.is_some() && !content.is_ascii() {
                    text.encode(content)?;
                }
                self.write(vm, this, content.as_bytes())
            }
        }
    }

    pub fn write(&self, vm: &mut Vm, this: &Value, data: &[u8]) -> Result<()> {
        let state = &mut *self.state_for("write to")?;
        if !self.writable {
            return Err(unsupported(if self.is_text() {
                "not writable"
            } else {
                "write"
            }));
        }
        if let Backing::Output(stream) = self.backing {
            meter::charge_bytes(data.len())?;
            return Ok(vm.host.write(stream, data)?);
        }
        if self.is_disk() && self.is_text() {
            state.decode(vm)?;
            self.note_position(vm, state)?;
            state.has_skipped |= state.is_iterating && state.buffer.position < state.read_ahead;
            state.buffer.position = state.buffer.position.max(state.read_ahead);
        }
        if data.is_empty() {
            return Ok(());
        }
        if self.appends {
            state.buffer.position = state.buffer.len();
        }
        self.note_change(vm, this, state, state.buffer.position)?;
        state.buffer.write(data, self.position_unit())?;
        state.read_ahead = state.buffer.position;
        Ok(())
    }

    /// Comes before a write or a cut moves the position, which a savepoint may have to put back.
    pub fn note_position(&self, vm: &mut Vm, state: &mut FileState) -> Result<()> {
        savepoint::note_change(vm, &self.state, state, usize::MAX)
    }

    /// Records that the bytes from `offset` on are about to change.
    pub fn note_change(
        &self,
        vm: &mut Vm,
        this: &Value,
        state: &mut FileState,
        offset: usize,
    ) -> Result<()> {
        state.is_rewritten |= offset < state.saved;
        if !self.is_disk() {
            return Ok(());
        }
        if !std::mem::replace(&mut state.is_listed, true) {
            vm.state::<Unsaved>().0.borrow_mut().push(this.clone());
        }
        savepoint::note_change(vm, &self.state, state, offset)
    }

    /// Hands the host the changes that it has not seen.
    pub fn save(&self, vm: &mut Vm) -> Result<()> {
        let (Backing::Disk(handle), state) = (self.backing, &mut *self.state.borrow_mut()) else {
            return Ok(());
        };
        let bytes = state.buffer.bytes();
        if state.is_rewritten || state.is_flushed_whole && bytes.len() > state.saved {
            meter::charge_bytes(bytes.len())?;
            vm.host.flush_file(handle, Flush::Replace(bytes))?;
        } else if bytes.len() > state.saved {
            vm.host
                .flush_file(handle, Flush::Append(&bytes[state.saved..]))?;
        }
        (state.saved, state.is_rewritten) = (bytes.len(), false);
        Ok(())
    }

    pub fn unlist(&self) {
        self.state.borrow_mut().is_listed = false;
    }

    /// As in CPython, the file is closed even if its last changes cannot be saved.
    pub fn close(&self, vm: &mut Vm) -> Result<()> {
        let saved = self.save(vm);
        self.state.replace(FileState::closed());
        saved
    }
}

impl Instance for File {
    const NAME: &'static str = "a file";
}

impl Object for File {
    fn class(&self) -> &'static Type {
        match (self.backing, self.is_text()) {
            (Backing::Memory, true) => &methods::STRING_IO,
            (Backing::Memory, false) => &methods::BYTES_IO,
            (_, true) => &methods::TEXT_FILE,
            _ if !self.writable => &methods::BUFFERED_READER,
            _ if !self.readable => &methods::BUFFERED_WRITER,
            _ => &methods::BUFFERED_RANDOM,
        }
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<{}", self.class().name);
        if self.backing == Backing::Memory {
            out.push(" object>");
            return Ok(());
        }
        out.push(" name=");
        out.value(&(&self.name).into())?;
        if let Some(text) = &self.text {
            write!(
                out,
                " mode='{}' encoding='{}'",
                self.mode,
                text.borrow().encoding()
            );
        }
        out.push(">");
        Ok(())
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn advance(&self, vm: &mut Vm) -> Result<Option<Value>> {
        self.state.borrow_mut().is_iterating = true;
        let line = Some(self.read(vm, None, true)?).filter(Value::truth);
        self.state.borrow_mut().is_iterating = line.is_some();
        Ok(line)
    }

    fn most_items(&self) -> Option<u64> {
        let state = self.state.borrow();
        let undecoded = state.undecoded.as_ref().map_or(0, |it| it.0.content.len());
        Some(state.buffer.len().max(undecoded) as u64)
    }

    fn enter(&self, _: &mut Vm, this: &Value) -> Result<Value> {
        if self.is_closed() {
            return Err(Error::value_error("I/O operation on closed file."));
        }
        Ok(this.clone())
    }

    fn exit(&self, vm: &mut Vm, _: Option<&Exception>) -> Result<bool> {
        self.close(vm).map(|()| false)
    }
}
