//! [`Buffer`]: the bytes of a file object and the position in them. Text is UTF-8.

use std::ops::Range as Span;

use super::text::NewlineMode;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

/// What a size counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Byte,
    Character,
}

#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    /// The bytes, once [`Buffer::share`] has moved them here.
    shared: Option<Bytes>,
    /// It may be past the end, where a write first fills the gap with zeros.
    pub position: usize,
    /// Whether some byte may not be ASCII.
    is_wide: bool,
    held: Held,
}

impl Buffer {
    pub fn new(bytes: Vec<u8>) -> Result<Buffer> {
        let mut held = Held::default();
        held.grow(bytes.capacity())?;
        Ok(Buffer {
            is_wide: !bytes.is_ascii(),
            bytes,
            shared: None,
            position: 0,
            held,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        self.shared.as_deref().unwrap_or(&self.bytes)
    }

    /// All of the bytes, without a copy. The buffer must not be written after this.
    pub fn share(&mut self) -> Bytes {
        self.held = Held::default();
        let moved = || std::mem::take(&mut self.bytes).into();
        self.shared.get_or_insert_with(moved).clone()
    }

    pub fn len(&self) -> usize {
        self.bytes().len()
    }

    /// What is left to read.
    pub fn rest(&self) -> &[u8] {
        self.bytes().get(self.position..).unwrap_or_default()
    }

    /// The offset `count` units after `from`. Past the end, each unit is one byte.
    pub fn offset_after(&self, from: usize, count: usize, unit: Measure) -> usize {
        if unit == Measure::Byte || !self.is_wide {
            return from.saturating_add(count);
        }
        let mut remaining = count;
        let tail = self.bytes().get(from..).unwrap_or_default();
        let found = tail.iter().position(|&byte| {
            let starts_character = byte & 0xc0 != 0x80;
            let is_it = starts_character && remaining == 0;
            remaining -= usize::from(starts_character && !is_it);
            is_it
        });
        let skipped = found.unwrap_or(tail.len());
        meter::charge_later(skipped * 8);
        (from + skipped).saturating_add(remaining)
    }

    /// The number of units before the position.
    pub fn units_before(&self, unit: Measure) -> usize {
        if unit == Measure::Byte || !self.is_wide {
            return self.position;
        }
        let inside = self.position.min(self.len());
        meter::charge_later(inside);
        bytecount::num_chars(&self.bytes()[..inside]) + (self.position - inside)
    }

    /// Reads at most `limit` units, and with `line` no further than a line's end.
    pub fn read(
        &mut self,
        limit: Option<usize>,
        unit: Measure,
        line: Option<NewlineMode>,
    ) -> Span<usize> {
        let start = self.position.min(self.len());
        let mut end = self.len();
        // A character has at most four bytes, so a small limit bounds the search for the line's end.
        let horizon = limit.map_or(end, |limit| {
            start.saturating_add(limit.saturating_mul(4)).min(end)
        });
        if let Some(found) =
            line.and_then(|newline| newline.line_len(&self.bytes()[start..horizon]))
        {
            end = start + found;
        }
        if let Some(limit) = limit.filter(|&limit| limit < end - start) {
            end = end.min(self.offset_after(start, limit, unit));
        }
        self.position += end - start;
        start..end
    }

    /// Writes at the position, over as many units as `data` has.
    pub fn write(&mut self, data: &[u8], unit: Measure) -> Result<()> {
        let start = self.position;
        self.make_room(start.max(self.len()).saturating_add(data.len()))?;
        meter::charge_bytes(data.len())?;
        if start >= self.len() {
            self.bytes.resize(start, 0);
            self.bytes.extend_from_slice(data);
        } else {
            let count = if unit == Measure::Byte {
                data.len()
            } else {
                bytecount::num_chars(data)
            };
            let end = self.offset_after(start, count, unit).min(self.len());
            if end - start != data.len() {
                meter::charge_bytes(self.len() - end)?;
            }
            self.bytes.splice(start..end, data.iter().copied());
        }
        self.is_wide = self.is_wide || !data.is_ascii();
        self.position += data.len();
        Ok(())
    }

    /// Cuts the bytes, or pads them with zeros, to this length.
    pub fn set_len(&mut self, len: usize) -> Result<()> {
        self.make_room(len)?;
        meter::charge_bytes(len.saturating_sub(self.len()))?;
        self.bytes.resize(len, 0);
        Ok(())
    }

    fn make_room(&mut self, len: usize) -> Result<()> {
        if len > self.bytes.capacity() {
            let capacity = len.max(self.bytes.capacity() + self.bytes.capacity() / 2);
            self.held.resize(capacity)?;
            self.bytes.reserve_exact(capacity - self.len());
        }
        Ok(())
    }
}
