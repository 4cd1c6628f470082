//! Cuts a long `str` after its lines and spaces, and a long `bytes` after every fourth byte.

use std::ops::Range;

use crate::base::unicode::is_space;
use crate::runtime::prelude::*;
use crate::runtime::types::text::scan;

/// The `repr` of each piece, within `room` columns and with `tail` to spare after the last. `None` means
/// that the value stays whole.
pub fn pieces(value: &Value, room: i64, tail: i64) -> Result<Option<Vec<Str>>> {
    let mut pieces = Vec::new();
    if let Value::Bytes(bytes) = value {
        let ends = (4..bytes.len()).step_by(4).chain([bytes.len()]);
        // CPython forgets the tail when the last group is a full one.
        let tail = if bytes.len() % 4 == 0 { 0 } else { tail };
        let part = |part: Range<usize>| Value::Bytes(bytes[part].into());
        fill(ends, part, room, (bytes.len(), tail), &mut pieces)?;
        return Ok((bytes.len() > 4).then_some(pieces));
    }
    let text = value.as_str().unwrap_or_default();
    for place in scan::lines(text.as_bytes(), true, true) {
        let tail = if place.end == text.len() { tail } else { 0 };
        let line = &text[place];
        let starts_word =
            |&(at, it): &(usize, char)| !is_space(it) && line[..at].ends_with(is_space);
        let ends = line.char_indices().filter(starts_word).map(|(at, _)| at);
        let (ends, part) = (ends.chain([line.len()]), |part| Value::from(&line[part]));
        fill(ends, part, room, (line.len(), tail), &mut pieces)?;
    }
    Ok((pieces.len() > 1).then_some(pieces))
}

/// Adds the longest pieces that fit and stop at one of `ends`. The one that stops at `last` needs `tail`
/// more columns.
fn fill(
    ends: impl Iterator<Item = usize>,
    part: impl Fn(Range<usize>) -> Value,
    room: i64,
    (last, tail): (usize, i64),
    pieces: &mut Vec<Str>,
) -> Result<()> {
    let count = pieces.len();
    let shown = |range: Range<usize>| {
        meter::charge(1 + range.len() / 16)?;
        meter::reserve_values(count)?;
        part(range).repr().map(Str::from)
    };
    let fits = |piece: &Str, end| piece.char_len() as i64 + tail * i64::from(end == last) <= room;
    let whole = shown(0..last)?;
    if fits(&whole, last) {
        pieces.push(whole);
        return Ok(());
    }
    let mut piece = 0..0;
    for end in ends {
        if !piece.is_empty() && !fits(&shown(piece.start..end)?, end) {
            pieces.push(shown(piece.clone())?);
            piece.start = piece.end;
        }
        piece.end = end;
    }
    pieces.push(shown(piece)?);
    Ok(())
}
