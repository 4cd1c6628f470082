//! The `str` methods that change or test letter case, over the tables of `base::unicode`.

use crate::base::unicode::{Case, Class};
use crate::runtime::prelude::*;
use crate::runtime::types::text::{StrOrBytes, charge_characters, scan};

/// `lower`, `upper` and `casefold`.
#[inline]
pub fn convert(text: &Str, case: Case) -> Result<Str> {
    let change = |run: &mut str| match case {
        Case::Upper => run.make_ascii_uppercase(),
        _ => run.make_ascii_lowercase(),
    };
    if text.is_ascii() {
        meter::reserve(text.len())?;
        return Ok(Str::recased(text, change));
    }
    Str::build(text.len(), |out| {
        let mut done = 0;
        loop {
            let (start, at) = (out.len(), scan::skip_plain(text.as_bytes(), done, 0));
            out.push_str(&text[done..at]);
            change(&mut out[start..]);
            let Some((character, width)) = text.after(at) else {
                return Ok(());
            };
            meter::charge(1)?;
            meter::reserve(out.len().saturating_sub(text.len()))?;
            push(out, case, character, || ends_word(text, at));
            done = at + width;
        }
    })
}

#[inline]
fn push(out: &mut String, case: Case, character: char, ends_word: impl Fn() -> bool) {
    if case == Case::Lower && character == 'Σ' && ends_word() {
        out.push('ς')
    } else {
        case.push(character, out)
    }
}

pub fn capitalize(text: &str) -> Result<Str> {
    recase(text, |previous, _| {
        Some(if previous.is_none() {
            Case::Title
        } else {
            Case::Lower
        })
    })
}

pub fn title(text: &str) -> Result<Str> {
    let is_in_word = |previous: Option<char>| previous.is_some_and(|it| Class::CASED.contains(it));
    recase(text, |previous, _| {
        Some(if is_in_word(previous) {
            Case::Lower
        } else {
            Case::Title
        })
    })
}

pub fn swapcase(text: &str) -> Result<Str> {
    recase(text, |_, character| {
        match Class::UPPER.contains(character) {
            true => Some(Case::Lower),
            false => Class::LOWER.contains(character).then_some(Case::Upper),
        }
    })
}

/// Puts each character in the case that `choose` picks from the previous character and this one.
fn recase(text: &str, choose: impl Fn(Option<char>, char) -> Option<Case>) -> Result<Str> {
    meter::reserve(text.len())?;
    charge_characters(text.len())?;
    let (mut out, mut previous) = (String::with_capacity(text.len()), None);
    for (offset, character) in text.char_indices() {
        match choose(previous.replace(character), character) {
            Some(case) => push(&mut out, case, character, || ends_word(text, offset)),
            None => out.push(character),
        }
        if out.len() > text.len() {
            meter::reserve(out.len())?;
        }
    }
    Ok(out.into())
}

/// Unicode's Final_Sigma condition, for the sigma at `offset`.
fn ends_word(text: &str, offset: usize) -> bool {
    let counts = |character: &char| !Class::CASE_IGNORABLE.contains(*character);
    let is_cased = |character: Option<char>| character.is_some_and(|it| Class::CASED.contains(it));
    is_cased(text[..offset].chars().rfind(counts))
        && !is_cased(text[offset..].chars().skip(1).find(counts))
}

/// `islower` and `isupper`: there are cased characters, and all are of one class.
pub fn is_all(text: &str, class: Class) -> Result<bool> {
    charge_characters(text.len())?;
    let mut cased = text
        .chars()
        .filter(|&it| Class::CASED.contains(it))
        .peekable();
    Ok(cased.peek().is_some() && cased.all(|it| class.contains(it)))
}

pub fn istitle(text: &str) -> Result<bool> {
    charge_characters(text.len())?;
    let (mut any_cased, mut is_in_word) = (false, false);
    for character in text.chars() {
        let is_cased = Class::CASED.contains(character);
        if is_cased && Class::UPPER_OR_TITLE.contains(character) == is_in_word {
            return Ok(false);
        }
        (any_cased, is_in_word) = (any_cased || is_cased, is_cased);
    }
    Ok(any_cased)
}
