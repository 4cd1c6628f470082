//! Quick answers to the commonest calls of methods and builtins.
//!
//! `line.startswith("#")` compiles to a `Shortcut` and then the ordinary call. If both operands are
//! strings, the shortcut answers from where they lie, with no search for the method and no list of
//! arguments, and the call is skipped. For anything else, errors included, the call runs.

use crate::runtime::prelude::*;
use crate::runtime::types::text::{search, split};

/// What a name in a call stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Method,
    Builtin,
}

/// If the call has fewer than three operands, its first is repeated.
type Shortcut = fn(&Value, &Value, &Value) -> Option<Value>;

/// Each with its number of operands, of which a receiver is the first.
const SHORTCUTS: [(Kind, &str, usize, Shortcut); 12] = [
    (Kind::Method, "startswith", 2, has_affix::<false>),
    (Kind::Method, "endswith", 2, has_affix::<true>),
    (Kind::Method, "strip", 1, strip::<true, true>),
    (Kind::Method, "lstrip", 1, strip::<true, false>),
    (Kind::Method, "rstrip", 1, strip::<false, true>),
    (Kind::Method, "get", 2, |dict, key, _| {
        get(dict, key, &Value::None)
    }),
    (Kind::Method, "get", 3, get),
    (Kind::Builtin, "isinstance", 2, isinstance),
    (Kind::Builtin, "min", 2, min),
    (Kind::Builtin, "min", 3, min),
    (Kind::Builtin, "max", 2, max),
    (Kind::Builtin, "max", 3, max),
];

/// The position of the shortcut for a call without keywords.
pub fn find(kind: Kind, name: &str, operands: usize) -> Option<u8> {
    let position =
        (SHORTCUTS.iter()).position(|it| (it.0, it.1, it.2) == (kind, name, operands))?;
    Some(position as u8)
}

#[inline(always)]
pub(super) fn at(position: u8) -> Shortcut {
    SHORTCUTS[usize::from(position)].3
}

fn has_affix<const AT_END: bool>(text: &Value, affix: &Value, _: &Value) -> Option<Value> {
    let (Value::Str(text), Value::Str(affix)) = (text, affix) else {
        return None;
    };
    Some(search::is_affix::<AT_END>(text.as_bytes(), affix.as_bytes()).into())
}

fn strip<const LEFT: bool, const RIGHT: bool>(text: &Value, _: &Value, _: &Value) -> Option<Value> {
    let Value::Str(text) = text else { return None };
    Some(split::strip_spaces::<Str, LEFT, RIGHT>(text).into())
}

fn get(dict: &Value, key: &Value, default: &Value) -> Option<Value> {
    let (Value::Dict(dict), Value::Str(key)) = (dict, key) else {
        return None;
    };
    Some(dict.borrow().get_text(key).unwrap_or(default).clone())
}

fn isinstance(value: &Value, class: &Value, _: &Value) -> Option<Value> {
    let Value::Type(class) = class else {
        return None;
    };
    Some((value.is_instance(class) || class.claims(value)).into())
}

fn min(a: &Value, b: &Value, c: &Value) -> Option<Value> {
    integers(a, b, c).map(|[a, b, c]| Value::Int(a.min(b).min(c)))
}

fn max(a: &Value, b: &Value, c: &Value) -> Option<Value> {
    integers(a, b, c).map(|[a, b, c]| Value::Int(a.max(b).max(c)))
}

#[inline(always)]
fn integers(a: &Value, b: &Value, c: &Value) -> Option<[i64; 3]> {
    match (a, b, c) {
        (&Value::Int(a), &Value::Int(b), &Value::Int(c)) => Some([a, b, c]),
        _ => None,
    }
}
