//! What [`gnu`](super::gnu) and [`git`](super::git) share: lines as bytes, the search outward from a
//! guess, and the [`Transcript`] of what a program would do.

use std::ops::RangeInclusive;

use super::{BYTES_PER_LINE, HunkLine};
use crate::base::{Budget, Stop};

/// Why a program's work is not done in its place.
pub enum Hindrance {
    /// It might go otherwise, for this reason.
    Unlike(String),
    Stopped(Stop),
}

impl From<Stop> for Hindrance {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// A file's content and its permission bits.
#[derive(Clone)]
pub struct FileState {
    pub bytes: Vec<u8>,
    pub mode: u32,
}

/// All that a program would print and change.
#[derive(Default)]
pub struct Transcript {
    pub has_failed: bool,
    pub stdout: String,
    pub stderr: String,
    pub written: Vec<(String, FileState)>,
    pub removed: Vec<String>,
}

/// A line of a file or of a hunk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RawLine<'a> {
    pub text: &'a [u8],
    pub is_unended: bool,
}

impl<'a> From<&HunkLine<'a>> for RawLine<'a> {
    fn from(line: &HunkLine<'a>) -> Self {
        Self {
            text: line.text.as_bytes(),
            is_unended: line.is_unended,
        }
    }
}

pub fn split<'a>(bytes: &'a [u8], budget: &Budget) -> Result<Vec<RawLine<'a>>, Stop> {
    let count = bytecount::count(bytes, b'\n');
    budget.fits((count * BYTES_PER_LINE + 2 * bytes.len()) as u64)?;
    budget.charge_steps((count / 4 + bytes.len() / 256) as u64)?;
    let lines = bytes
        .split_inclusive(|byte| *byte == b'\n')
        .map(|line| RawLine {
            text: line.strip_suffix(b"\n").unwrap_or(line),
            is_unended: !line.ends_with(b"\n"),
        });
    Ok(lines.collect())
}

pub fn join(lines: &[RawLine]) -> Result<Vec<u8>, Hindrance> {
    if lines.iter().rev().skip(1).any(|line| line.is_unended) {
        return Err(Hindrance::Unlike(
            "a line without a newline would not be the last".into(),
        ));
    }
    let mut bytes = Vec::new();
    for line in lines {
        bytes.extend(line.text);
        bytes.extend((!line.is_unended).then_some(b'\n'));
    }
    Ok(bytes)
}

/// The place nearest to `guess` where each wanted line `agrees` with the file's, the later of two.
pub fn nearest(
    guess: usize,
    places: RangeInclusive<usize>,
    wanted: &[RawLine],
    agrees: impl Fn(usize, &RawLine) -> bool,
    budget: &Budget,
) -> Result<Option<usize>, Stop> {
    let (first, last) = places.into_inner();
    let mut later = (guess.max(first)..=last).peekable();
    let mut earlier = (first..guess.min(last + 1)).rev().peekable();
    let mut work = 0;
    loop {
        let next = match (later.peek(), earlier.peek()) {
            (Some(late), Some(early)) if late - guess > guess - early => earlier.next(),
            _ => later.next().or_else(|| earlier.next()),
        };
        let is_found = next.is_none_or(|place| {
            wanted.iter().enumerate().all(|(offset, line)| {
                work += 1 + line.text.len() as u64 / 256;
                agrees(place + offset, line)
            })
        });
        if is_found || work > 4096 {
            budget.charge_steps(std::mem::take(&mut work) / 4)?;
        }
        if is_found {
            return Ok(next);
        }
    }
}
