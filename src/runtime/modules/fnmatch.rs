//! The `fnmatch` module. Paths are POSIX, so case always counts.

use super::re;
use crate::base::glob::{Dialect, Wildcard};
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;
use crate::runtime::types::text::charge_characters;

pub static MODULE: Module = Module {
    functions: natives! {
        fnmatch(name, pat),
        "fnmatchcase" => (fnmatch)(name, pat),
        filter(vm, names, pat),
        translate(pat),
    },
    ..Module::named("fnmatch")
};

/// Reads a pattern, within the run's limits.
pub fn wildcard(pattern: &str, dialect: Dialect) -> Result<Wildcard> {
    meter::reserve(pattern.len().saturating_mul(Wildcard::BYTES_PER_BYTE))?;
    meter::charge(pattern.len())?;
    Ok(Wildcard::new(pattern, dialect))
}

/// Matches a text, within the run's limits.
pub fn is_match(wildcard: &Wildcard, text: &str) -> Result<bool> {
    meter::charge(1 + text.len())?;
    Ok(meter::with_budget(|budget| wildcard.matches(text, budget))?)
}

/// The text of a name or a pattern. Each byte of a `bytes` is a character.
fn text_of(value: &Value, pattern: &Value) -> Result<Str> {
    match (value, pattern) {
        (Value::Bytes(bytes), Value::Bytes(_)) => codecs::decode(bytes, "latin-1", "strict"),
        (Value::Bytes(_), _) => Err(Error::type_error(
            "cannot use a string pattern on a bytes-like object",
        )),
        (_, Value::Bytes(_)) => Err(Error::type_error(
            "cannot use a bytes pattern on a string-like object",
        )),
        _ => value.path_text().ok_or_else(|| {
            Error::type_error(format!(
                "expected str, bytes or os.PathLike object, not {}",
                value.type_name()
            ))
        }),
    }
}

fn fnmatch(name: &Value, pattern: &Value) -> Result<bool> {
    let name = text_of(name, pattern)?;
    is_match(
        &wildcard(&text_of(pattern, pattern)?, Dialect::FNMATCH)?,
        &name,
    )
}

fn filter(vm: &mut Vm, names: &Value, pattern: &Value) -> Result<List> {
    let wildcard = wildcard(&text_of(pattern, pattern)?, Dialect::FNMATCH)?;
    let (names, found) = (names.iter()?, List::new());
    while let Some(name) = names.next(vm)? {
        if is_match(&wildcard, &text_of(&name, pattern)?)? {
            found.push(name)?;
        }
    }
    Ok(found)
}

/// The regular expression for a pattern. What stands between two stars is an atomic group, so that
/// `*a*b` is `(?s:(?>.*?a).*b)\Z` and cannot take exponential time.
fn translate(pattern: &str) -> Result<String> {
    charge_characters(pattern.len())?;
    meter::reserve(32 * pattern.len())?;
    let last_bracket = pattern.rfind(']');
    let (mut stretches, mut stretch, mut rest) = (Vec::new(), String::new(), pattern);
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        let may_close = last_bracket.is_some_and(|at| at >= pattern.len() - rest.len());
        match next {
            '*' if stretch.is_empty() && !stretches.is_empty() => {}
            '*' => stretches.push(std::mem::take(&mut stretch)),
            '?' => stretch.push('.'),
            '[' if may_close && let Some(end) = end_of_class(rest) => {
                stretch += &class(&rest[..end]);
                rest = &rest[end + 1..];
            }
            _ => {
                stretch.extend(u8::try_from(next).is_ok_and(re::is_special).then_some('\\'));
                stretch.push(next);
            }
        }
    }
    Ok(match stretches.split_first() {
        None => format!(r"(?s:{stretch})\Z"),
        Some((first, inner)) => {
            let inner: String = inner.iter().flat_map(|it| ["(?>.*?", it, ")"]).collect();
            format!(r"(?s:{first}{inner}.*{stretch})\Z")
        }
    })
}

/// Where the `]` is in what follows a `[`. One that comes first is a member.
fn end_of_class(text: &str) -> Option<usize> {
    let members = text.strip_prefix('!').unwrap_or(text);
    let others = members.strip_prefix(']').unwrap_or(members);
    Some(text.len() - others.len() + others.find(']')?)
}

/// The expression for what stands between a pattern's brackets.
fn class(text: &str) -> String {
    let members = text.strip_prefix('!').unwrap_or(text);
    let mut body = text[..text.len() - members.len()].to_owned();
    let add = |body: &mut String, member: char| {
        body.extend(r"\-&~|".contains(member).then_some('\\'));
        body.push(member);
    };
    let mut members = members.chars();
    while let Some(low) = members.next() {
        let mut ahead = members.clone();
        let (Some('-'), Some(high)) = (ahead.next(), ahead.next()) else {
            add(&mut body, low);
            continue;
        };
        members = ahead;
        // `re` would refuse a backwards range, which here matches nothing.
        if low <= high {
            add(&mut body, low);
            body.push('-');
            add(&mut body, high);
        }
    }
    match body.strip_prefix('!') {
        Some("") => ".".into(),
        Some(excluded) => format!("[^{excluded}]"),
        None if body.is_empty() => "(?!)".into(),
        None if body.starts_with(['^', '[']) => format!(r"[\{body}]"),
        None => format!("[{body}]"),
    }
}
