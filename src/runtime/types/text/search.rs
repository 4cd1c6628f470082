//! The methods that look for one text in another: `find`, `count`, `startswith` and their kin.

use std::marker::PhantomData;
use std::ops::Range;

use num_traits::Signed;

use super::{Same, StrOrBytes, not_bytes, scan};
use crate::runtime::prelude::*;

/// A `start` or an `end`, which is read as in a slice.
#[derive(Clone, Copy)]
pub struct Bound(i64);

impl FromArg<'_> for Bound {
    #[inline]
    fn from_arg(value: &Value, _: Place) -> Result<Bound> {
        match value {
            Value::Big(big) => Ok(Bound(if big.is_negative() {
                i64::MIN
            } else {
                i64::MAX
            })),
            _ => value.as_int().map(Bound).ok_or_else(|| {
                Error::type_error(
                    "slice indices must be integers or None or have an __index__ method",
                )
            }),
        }
    }
}

/// What to look for. In `bytes` it may be given as one byte's number.
pub struct Needle<'a, T>(&'a [u8], PhantomData<T>);

impl<'a, T: StrOrBytes> FromArg<'a> for Needle<'a, T> {
    #[inline]
    fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
        let bytes = match value.plain() {
            Value::Bool(_) | Value::Int(_) | Value::Big(_) if T::IS_BYTES => one_byte(value)?,
            _ if T::IS_BYTES && T::of(value).is_none() => {
                let name = value.type_name();
                return Err(Error::type_error(format!(
                    "argument should be integer or bytes-like object, not '{name}'"
                )));
            }
            _ => Same::<T>::from_arg(value, place)?.0.raw(),
        };
        Ok(Needle(bytes, PhantomData))
    }
}

/// The byte with this number, as a needle.
pub fn one_byte(number: &Value) -> Result<&'static [u8]> {
    static BYTES: [u8; 256] = {
        let (mut bytes, mut at) = ([0; 256], 0);
        while at < bytes.len() {
            bytes[at] = at as u8;
            at += 1;
        }
        bytes
    };
    let byte = number
        .as_int()
        .and_then(|number| BYTES.get(usize::try_from(number).ok()?));
    byte.map(std::slice::from_ref)
        .ok_or_else(|| Error::value_error("byte must be in range(0, 256)"))
}

/// The bytes between two bounds, or `None` if they are in the wrong order.
#[inline]
fn window<T: StrOrBytes>(
    text: &T,
    start: Option<Bound>,
    end: Option<Bound>,
) -> Option<Range<usize>> {
    if start.is_none() && end.is_none() {
        return Some(0..text.size());
    }
    let len = text.units() as i64;
    let resolve = |Bound(at)| if at < 0 { (at + len).max(0) } else { at };
    let (start, end) = (start.map_or(0, resolve), end.map_or(len, resolve).min(len));
    (start <= end).then(|| text.offset(start as usize)..text.offset(end as usize))
}

/// [`scan::find`], charged by the distance covered, so that a loop of searches through one text stays linear.
#[inline]
pub fn first(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let found = scan::find(haystack, needle);
    meter::charge_later(found.unwrap_or(haystack.len()) + needle.len());
    found
}

/// [`scan::find_last`], charged like [`first`].
pub fn last(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let found = scan::find_last(haystack, needle);
    meter::charge_later(haystack.len() - found.unwrap_or(0) + needle.len());
    found
}

/// `find`, or `rfind` if `LAST`.
pub fn find<T: StrOrBytes, const LAST: bool>(
    text: &T,
    sub: Needle<T>,
    start: Option<Bound>,
    end: Option<Bound>,
) -> i64 {
    let found = window(text, start, end).and_then(|window| {
        let haystack = &text.raw()[window.clone()];
        Some(
            window.start
                + if LAST {
                    last(haystack, sub.0)
                } else {
                    first(haystack, sub.0)
                }?,
        )
    });
    found.map_or(-1, |offset| text.position(offset) as i64)
}

/// `index`, or `rindex` if `LAST`.
pub fn index<T: StrOrBytes, const LAST: bool>(
    text: &T,
    sub: Needle<T>,
    start: Option<Bound>,
    end: Option<Bound>,
) -> Result<i64> {
    match find::<T, LAST>(text, sub, start, end) {
        -1 => Err(Error::value_error(if T::IS_BYTES {
            "subsection not found"
        } else {
            "substring not found"
        })),
        position => Ok(position),
    }
}

pub fn count<T: StrOrBytes>(
    text: &T,
    sub: Needle<T>,
    start: Option<Bound>,
    end: Option<Bound>,
) -> Result<usize> {
    let Some(window) = window(text, start, end) else {
        return Ok(0);
    };
    meter::charge_bytes(window.len() + sub.0.len())?;
    match *sub.0 {
        [] => Ok(text.position(window.end) - text.position(window.start) + 1),
        [byte] => Ok(bytecount::count(&text.raw()[window], byte)),
        _ => scan::matches(&text.raw()[window], sub.0)
            .try_fold(0, |count, _| meter::charge(1).map(|()| count + 1)),
    }
}

/// `startswith`, or `endswith` if `AT_END`.
#[inline]
pub fn has_affix<T: StrOrBytes, const AT_END: bool>(
    text: &T,
    affixes: &Value,
    start: Option<Bound>,
    end: Option<Bound>,
) -> Result<bool> {
    let within = window(text, start, end).map(|window| &text.raw()[window]);
    let has = |affix: &T| within.is_some_and(|within| is_affix::<AT_END>(within, affix.raw()));
    if let Some(affix) = T::of(affixes) {
        return Ok(has(affix));
    }
    let method = if AT_END { "endswith" } else { "startswith" };
    let Some(affixes) = affixes.as_tuple() else {
        let (kind, given) = (
            if T::IS_BYTES { "bytes" } else { "str" },
            affixes.type_name(),
        );
        return Err(Error::type_error(format!(
            "{method} first arg must be {kind} or a tuple of {kind}, not {given}"
        )));
    };
    for affix in affixes.iter() {
        meter::charge(1)?;
        match T::of(affix) {
            Some(affix) if has(affix) => return Ok(true),
            Some(_) => {}
            None if T::IS_BYTES => return Err(not_bytes(affix)),
            None => {
                let given = affix.type_name();
                return Err(Error::type_error(format!(
                    "tuple for {method} must only contain str, not {given}"
                )));
            }
        }
    }
    Ok(false)
}

#[inline(always)]
pub fn is_affix<const AT_END: bool>(text: &[u8], affix: &[u8]) -> bool {
    let Some(spare) = text.len().checked_sub(affix.len()) else {
        return false;
    };
    let part = if AT_END {
        &text[spare..]
    } else {
        &text[..affix.len()]
    };
    // Most tests fail at the first byte.
    part.first() == affix.first() && same_bytes(part, affix)
}

/// `removeprefix`, or `removesuffix` if `AT_END`.
pub fn remove_affix<T: StrOrBytes, const AT_END: bool>(text: &T, Same(affix): Same<T>) -> T {
    match is_affix::<AT_END>(text.raw(), affix.raw()) {
        false => text.clone(),
        true if AT_END => text.piece(0..text.size() - affix.size()),
        true => text.piece(affix.size()..text.size()),
    }
}
