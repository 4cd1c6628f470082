//! The methods that cut a text into pieces: `split`, `splitlines`, `partition` and `strip`.

use std::ops::Range;

use super::{Same, StrOrBytes, charge_characters_later, scan, search};
use crate::runtime::prelude::*;

/// Room for the words of a short line.
const FEW: usize = 8;

/// A list of parts of one text, charged as it grows.
struct Pieces<'a, T> {
    text: &'a T,
    items: Vec<Value>,
}

impl<'a, T: StrOrBytes> Pieces<'a, T> {
    fn of(text: &'a T) -> Result<Self> {
        meter::charge_bytes(text.size())?;
        meter::reserve(text.size())?;
        Ok(Pieces {
            text,
            items: Vec::with_capacity(FEW),
        })
    }

    #[inline(always)]
    fn push(&mut self, bytes: Range<usize>) -> Result<()> {
        meter::charge(1)?;
        if self.items.len() == self.items.capacity() {
            meter::reserve_values(self.items.len() * 2)?;
        }
        self.items.push(self.text.piece(bytes).into());
        Ok(())
    }
}

fn separator<T: StrOrBytes>(sep: &T) -> Result<&[u8]> {
    if sep.size() == 0 {
        Err(Error::value_error("empty separator"))
    } else {
        Ok(sep.raw())
    }
}

/// The offset after the characters from `at` on that pass a test.
#[inline(always)]
fn skip<T: StrOrBytes>(text: &T, mut at: usize, test: impl Fn(char) -> bool) -> usize {
    while let Some((_, width)) = text.after(at).filter(|&(character, _)| test(character)) {
        at += width;
    }
    at
}

/// The offset before the characters up to `at` that pass a test.
#[inline(always)]
fn skip_back<T: StrOrBytes>(text: &T, mut at: usize, test: impl Fn(char) -> bool) -> usize {
    while let Some((_, width)) = text.before(at).filter(|&(character, _)| test(character)) {
        at -= width;
    }
    at
}

#[inline]
fn end_of_word<T: StrOrBytes>(text: &T, mut at: usize) -> usize {
    loop {
        at = scan::skip_plain(text.raw(), at, b'!');
        match text.after(at) {
            Some((character, width)) if !T::is_space(character) => at += width,
            _ => return at,
        }
    }
}

pub fn split<T: StrOrBytes>(text: &T, sep: Option<Same<T>>, maxsplit: i64) -> Result<Vec<Value>> {
    let most = usize::try_from(maxsplit).unwrap_or(usize::MAX);
    let (mut pieces, mut start) = (Pieces::of(text)?, 0);
    if let Some(Same(sep)) = sep {
        for found in scan::matches(text.raw(), separator(sep)?).take(most) {
            pieces.push(start..found)?;
            start = found + sep.size();
        }
        pieces.push(start..text.size())?;
        return Ok(pieces.items);
    }
    loop {
        start = skip(text, start, T::is_space);
        if start == text.size() {
            return Ok(pieces.items);
        }
        let end = if pieces.items.len() == most {
            text.size()
        } else {
            end_of_word(text, start)
        };
        pieces.push(start..end)?;
        start = end;
    }
}

pub fn rsplit<T: StrOrBytes>(text: &T, sep: Option<Same<T>>, maxsplit: i64) -> Result<Vec<Value>> {
    let most = usize::try_from(maxsplit).unwrap_or(usize::MAX);
    let (mut pieces, mut end) = (Pieces::of(text)?, text.size());
    if let Some(Same(sep)) = sep {
        let sep = separator(sep)?;
        while pieces.items.len() < most
            && let Some(found) = scan::find_last(&text.raw()[..end], sep)
        {
            pieces.push(found + sep.len()..end)?;
            end = found;
        }
        pieces.push(0..end)?;
    } else {
        end = skip_back(text, end, T::is_space);
        while end > 0 {
            let start = if pieces.items.len() == most {
                0
            } else {
                skip_back(text, end, |it| !T::is_space(it))
            };
            pieces.push(start..end)?;
            end = skip_back(text, start, T::is_space);
        }
    }
    pieces.items.reverse();
    Ok(pieces.items)
}

pub fn splitlines<T: StrOrBytes>(text: &T, keepends: bool) -> Result<Vec<Value>> {
    let mut pieces = Pieces::of(text)?;
    scan::lines(text.raw(), !T::IS_BYTES, keepends).try_for_each(|line| pieces.push(line))?;
    Ok(pieces.items)
}

/// `partition`, or `rpartition` if `LAST`.
pub fn partition<T: StrOrBytes, const LAST: bool>(
    text: &T,
    Same(sep): Same<T>,
) -> Result<(T, T, T)> {
    let find = if LAST { search::last } else { search::first };
    Ok(match find(text.raw(), separator(sep)?) {
        Some(at) => (
            text.piece(0..at),
            sep.clone(),
            text.piece(at + sep.size()..text.size()),
        ),
        None if LAST => (text.piece(0..0), text.piece(0..0), text.clone()),
        None => (text.clone(), text.piece(0..0), text.piece(0..0)),
    })
}

/// `strip`, `lstrip` and `rstrip`.
#[inline]
pub fn strip<T: StrOrBytes, const LEFT: bool, const RIGHT: bool>(
    text: &T,
    chars: Option<Same<T>>,
) -> Result<T> {
    let Some(Same(chars)) = chars else {
        return Ok(strip_spaces::<T, LEFT, RIGHT>(text));
    };
    if chars.size() <= 64 {
        return Ok(trim::<T, LEFT, RIGHT>(
            text,
            |character| match u8::try_from(character) {
                Ok(byte) if T::IS_BYTES || byte.is_ascii() => chars.raw().contains(&byte),
                _ => {
                    scan::find(chars.raw(), character.encode_utf8(&mut [0; 4]).as_bytes()).is_some()
                }
            },
        ));
    }
    // Searching a long set for each character would take the product of the two lengths.
    let (mut set, mut at) = (foldhash::HashSet::default(), 0);
    while let Some((character, width)) = chars.after(at) {
        meter::charge(1)?;
        set.insert(character);
        at += width;
    }
    Ok(trim::<T, LEFT, RIGHT>(text, |character| {
        set.contains(&character)
    }))
}

/// [`strip`] without an argument.
#[inline(always)]
pub fn strip_spaces<T: StrOrBytes, const LEFT: bool, const RIGHT: bool>(text: &T) -> T {
    trim::<T, LEFT, RIGHT>(text, T::is_space)
}

#[inline(always)]
fn trim<T: StrOrBytes, const LEFT: bool, const RIGHT: bool>(
    text: &T,
    test: impl Fn(char) -> bool + Copy,
) -> T {
    let start = if LEFT { skip(text, 0, test) } else { 0 };
    let end = if RIGHT && start < text.size() {
        skip_back(text, text.size(), test)
    } else {
        text.size()
    };
    if end - start == text.size() {
        return text.clone();
    }
    charge_characters_later(text.size() - (end - start));
    text.piece(start..end)
}
