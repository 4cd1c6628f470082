//! [`Found`]: one entry of a [`super::Walk`], which a visitor can read in its own thread.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::{MutexGuard, PoisonError};

use super::queue::MAX_THREADS;
use super::rules::Work;
use super::{Ground, Spot};
use crate::base::{Stop, text};
use crate::sys::{Dir, Stat};
use crate::workspace::disk::Disk;
use crate::workspace::node::{Body, Node};
use crate::workspace::{Kind, Result, names};

/// Nearly every source file fits in this, and so needs no `stat`.
const ROOM: usize = 128 << 10;
/// The size of the first read, after which most binary files are dropped.
const HEAD: usize = 16 << 10;
/// The most that is read between two looks at the clock.
const PIECE: u64 = 16 << 20;

/// An entry that a walk has selected.
pub struct Found<'a, 'w> {
    pub(super) spot: &'a Spot,
    pub(super) kind: Kind,
    pub(super) folder: Option<&'a Dir>,
    pub(super) reader: &'a mut Reader<'w>,
}

/// One thread's buffer, and what it has to report.
pub(super) struct Reader<'w> {
    pub ground: Ground<'w>,
    pub disk: Disk,
    pub work: Work<'w>,
    pub unreadable: Vec<(String, String)>,
    pub warnings: Vec<String>,
    buffer: Vec<u8>,
    turn: Option<MutexGuard<'w, ()>>,
}

impl<'w> Reader<'w> {
    pub fn new(ground: Ground<'w>) -> Self {
        Self {
            ground,
            disk: ground.overlay.disk.clone(),
            work: Work::new(ground.budget),
            unreadable: Vec::new(),
            warnings: Vec::new(),
            buffer: Vec::new(),
            turn: None,
        }
    }

    pub fn report(&mut self, path: &str, error: &io::Error) {
        let error = error.to_string();
        let why = error.split(" (os error").next().unwrap_or_default();
        self.unreadable.push((path.to_owned(), why.to_owned()));
    }

    /// Reads a file into the buffer and returns its length, unless its start shows it to be binary.
    fn fill(&mut self, mut file: std::fs::File) -> Result<io::Result<Option<usize>>, Stop> {
        if self.buffer.len() < ROOM {
            self.buffer = vec![0; ROOM];
        }
        let mut filled = 0;
        while filled < ROOM {
            let end = if filled == 0 { HEAD } else { ROOM };
            match file.read(&mut self.buffer[filled..end]) {
                Ok(0) => return Ok(Ok(Some(filled))),
                Ok(count)
                    if filled == 0 && text::starts_binary(&self.buffer[..count.min(HEAD / 16)]) =>
                {
                    return Ok(Ok(None));
                }
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Ok(Err(error)),
            }
        }
        self.buffer.truncate(ROOM);
        if text::starts_binary(&self.buffer) {
            return Ok(Ok(None));
        }
        loop {
            self.ground.budget.check()?;
            // A file can grow while it is read.
            let size = Stat::of(&file).map_or(0, |stat| stat.size);
            let wanted = size.max(self.buffer.len() as u64) + 1;
            self.make_room(wanted)?;
            let more = wanted as usize - self.buffer.len();
            let reserved = self.buffer.try_reserve_exact(more).map_err(io::Error::from);
            match reserved.and_then(|()| (&file).take(PIECE).read_to_end(&mut self.buffer)) {
                Ok(count) if (count as u64) < PIECE => break,
                Ok(_) => {}
                Err(error) => return Ok(Err(error)),
            }
        }
        if self.turn.is_some() && text::plain(&self.buffer).is_none() {
            // Its text is a second copy.
            self.make_room(2 * self.buffer.len() as u64)?;
        }
        Ok(Ok(Some(self.buffer.len())))
    }

    /// Fails unless a file of this size fits in the run's memory. If one in each thread would not,
    /// the threads take turns, so that the outcome does not depend on their timing.
    fn make_room(&mut self, bytes: u64) -> Result<(), Stop> {
        let Ground {
            budget, large_file, ..
        } = self.ground;
        if bytes > budget.limits().max_memory / (4 * MAX_THREADS as u64) && self.turn.is_none() {
            self.turn = Some(large_file.lock().unwrap_or_else(PoisonError::into_inner));
        }
        budget.fits(bytes)
    }

    /// Ends a visit. A large file leaves memory before the next thread reads one.
    pub fn put_down(&mut self) {
        if self.turn.is_some() {
            self.buffer = Vec::new();
            self.turn = None;
        }
    }
}

impl Found<'_, '_> {
    /// The path, relative to the root.
    pub fn path(&self) -> &str {
        &self.spot.named
    }

    /// The kind of entry.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The path, and the text as `read_file` gives it.
    ///
    /// `None` for a binary file, for what is not a file, and for one that cannot be read, which the walk reports.
    pub fn text(&mut self) -> Result<Option<(&str, Cow<'_, str>)>> {
        let Ground {
            budget, overlay, ..
        } = self.reader.ground;
        budget.check()?;
        let (path, real) = (self.spot.named.as_str(), self.spot.real());
        let text = match overlay.written(real) {
            _ if self.kind != Kind::File => None,
            Some(Node::File(file)) => match &file.body {
                Body::Text(view) if view.format().answers(None) => Some(Cow::Borrowed(view.text())),
                Body::Bytes(bytes) => text::peek(bytes),
                body => {
                    budget.fits(body.size())?;
                    let bytes = body
                        .bytes()
                        .inspect_err(|why| self.reader.report(path, why));
                    (bytes.ok()).and_then(|bytes| Some(text::peek(&bytes)?.into_owned().into()))
                }
            },
            _ => {
                let file = match self.folder {
                    Some(folder) => folder.open_entry(names::to_os(names::split(real).1)),
                    None => self.reader.disk.open_file(real).map(|(file, _)| file),
                };
                let filled = match file {
                    Ok(file) => self.reader.fill(file)?,
                    Err(error) => Err(error),
                };
                let filled = filled.unwrap_or_else(|error| {
                    self.reader.report(path, &error);
                    None
                });
                if let Some(length @ ROOM..) = filled {
                    let bytes = &self.reader.buffer[..length];
                    let decoded = text::most_decoded(bytes, None, Default::default());
                    self.reader.make_room(if decoded > length {
                        (length + decoded) as u64
                    } else {
                        0
                    })?;
                }
                filled.and_then(|length| text::peek(&self.reader.buffer[..length]))
            }
        };
        Ok(text.map(|text| (path, text)))
    }
}
