//! The values that the key tools compare, take from a program and show in messages.

use std::ops::Range;

use num_bigint::BigInt;

use super::ParseFault;
use crate::base::{ToolError, Value, one_line};
use crate::tools::Result;

/// Python refuses a longer number too, since reading one takes quadratic time.
const MAX_DIGITS: usize = 4300;

/// A longer key is cut in a message.
const SHOWN_BYTES: usize = 80;

/// Bytes that are equal for equal values. The order of a dict's keys does not count, `1` is neither
/// `1.0` nor `True`, and `nan` is itself.
pub fn canonical(value: &Value) -> Vec<u8> {
    let (kind, body): (u8, Vec<u8>) = match value {
        Value::Bool(flag) => (b'b', vec![u8::from(*flag)]),
        Value::Int(number) => (b'i', number.to_le_bytes().into()),
        Value::BigInt(digits) => (b'I', digits.as_bytes().into()),
        Value::Float(number) if number.is_nan() => (b'f', Vec::new()),
        Value::Float(number) => (b'f', number.to_le_bytes().into()),
        Value::Str(text) => (b's', text.as_bytes().into()),
        Value::Opaque(date) => (b't', date.as_bytes().into()),
        Value::Bytes(bytes) => (b'y', bytes.clone()),
        Value::List(items) => (b'l', Vec::from_iter(items.iter().map(canonical)).concat()),
        Value::Dict(pairs) => {
            let pair = |(key, value): &(Value, Value)| [canonical(key), canonical(value)].concat();
            let mut pairs = Vec::from_iter(pairs.iter().map(pair));
            pairs.sort_unstable();
            (b'd', pairs.concat())
        }
        _ => (b'n', Vec::new()),
    };
    [&[kind][..], &body.len().to_le_bytes(), &body].concat()
}

pub fn same(one: &Value, other: &Value) -> bool {
    canonical(one) == canonical(other)
}

/// The keys that lead to the first place where two values differ.
pub fn difference(one: &Value, other: &Value) -> Vec<Value> {
    let differing = match (one, other) {
        (Value::List(ours), Value::List(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.iter().zip(theirs).enumerate();
            (pairs.find(|(_, (a, b))| !same(a, b))).map(|(index, (a, b))| (index.into(), a, b))
        }
        (Value::Dict(ours), Value::Dict(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.iter().zip(theirs);
            (pairs.find(|(a, b)| same(&a.0, &b.0) && !same(&a.1, &b.1)))
                .map(|(a, b)| (a.0.clone(), &a.1, &b.1))
        }
        _ => None,
    };
    differing.map_or_else(Vec::new, |(key, a, b)| {
        [vec![key], difference(a, b)].concat()
    })
}

pub fn is_collection(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Dict(_))
}

/// A collection's values, each with its key if it has one.
pub fn contents(value: &Value) -> Vec<(Option<&Value>, &Value)> {
    match value {
        Value::List(items) => items.iter().map(|item| (None, item)).collect(),
        Value::Dict(pairs) => pairs.iter().map(|(key, it)| (Some(key), it)).collect(),
        _ => Vec::new(),
    }
}

/// Calls `visit` for each scalar, keys included.
pub fn each_scalar(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::List(items) => items.iter_mut().for_each(|item| each_scalar(item, visit)),
        Value::Dict(pairs) => (pairs.iter_mut().flat_map(|(key, value)| [key, value]))
            .for_each(|part| each_scalar(part, visit)),
        scalar => visit(scalar),
    }
}

/// Digits with perhaps a sign.
pub fn parse_whole(digits: &str, radix: u32) -> Option<BigInt> {
    BigInt::parse_bytes(digits.as_bytes(), radix)
}

pub fn whole(number: &BigInt) -> Value {
    i64::try_from(number).map_or_else(|_| Value::BigInt(number.to_string()), Value::Int)
}

/// Fails if the whole number at `span` has too many digits to read.
pub fn check_digits(text: &str, span: &Range<usize>) -> std::result::Result<(), ParseFault> {
    if span.len() > MAX_DIGITS {
        let message = format!("a number has more than {MAX_DIGITS} digits");
        return Err(ParseFault::at(text, span.start, message));
    }
    Ok(())
}

/// A program's value with only lists and dicts for collections, and its dates as text.
pub fn admit(value: Value) -> Result<Value> {
    let pair = |(key, value)| match admit(key)? {
        key if is_collection(&key) => Err(type_error("a key cannot be a tuple; use a str")),
        key => Ok((key, admit(value)?)),
    };
    Ok(match value {
        Value::List(items) | Value::Tuple(items) => {
            Value::List(items.into_iter().map(admit).collect::<Result<_>>()?)
        }
        Value::Dict(pairs) => Value::Dict(pairs.into_iter().map(pair).collect::<Result<_>>()?),
        Value::Record(fields) => {
            let pairs = fields
                .into_iter()
                .map(|(name, it)| (Value::from(&*name), it));
            Value::Dict(pairs.map(pair).collect::<Result<_>>()?)
        }
        Value::Opaque(repr) => Value::Opaque(iso_date(&repr).ok_or_else(|| {
            type_error(format!(
                "{} is not plain data; make it a str, a number, a list or a dict",
                cut(&repr)
            ))
        })?),
        scalar => scalar,
    })
}

/// A date crosses to a tool as its `repr`: `datetime.date(2024, 1, 2)` gives `2024-01-02`.
fn iso_date(repr: &str) -> Option<String> {
    let (class, arguments) = repr
        .strip_prefix("datetime.")?
        .strip_suffix(')')?
        .split_once('(')?;
    let (numbers, zone) = match arguments.split_once(", tzinfo=datetime.timezone") {
        Some((numbers, zone)) => (numbers, iso_zone(zone)?),
        None => (arguments, String::new()),
    };
    let numbers = numbers.split(", ").map(|number| number.parse::<u32>().ok());
    let numbers = numbers.collect::<Option<Vec<_>>>()?;
    let time = |numbers: &[u32]| {
        let [hour, minute, second, micro] =
            [0, 1, 2, 3].map(|at| numbers.get(at).copied().unwrap_or(0));
        let time = format!("{hour:02}:{minute:02}:{second:02}.{micro:06}");
        time.trim_end_matches(".000000").to_owned()
    };
    match (class, &numbers[..]) {
        ("date", [year, month, day]) => Some(format!("{year:04}-{month:02}-{day:02}")),
        ("datetime", [year, month, day, rest @ ..]) => Some(format!(
            "{year:04}-{month:02}-{day:02}T{}{zone}",
            time(rest)
        )),
        ("time", numbers) if zone.is_empty() => Some(time(numbers)),
        _ => None,
    }
}

/// From `.utc`, or `(datetime.timedelta(days=-1, seconds=68400))`.
fn iso_zone(repr: &str) -> Option<String> {
    let mut seconds = 0;
    if repr != ".utc" {
        let fields = repr
            .strip_prefix("(datetime.timedelta(")?
            .split(')')
            .next()?;
        for field in fields.split(", ").filter(|field| *field != "0") {
            seconds += match field.split_once('=')? {
                ("days", "-1") => -86_400,
                ("seconds", count) => count.parse::<i64>().ok()?,
                _ => return None,
            };
        }
    }
    let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
    match seconds {
        0 => Some("Z".to_owned()),
        _ => (seconds % 60 == 0).then(|| format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60)),
    }
}

pub fn type_error(message: impl Into<String>) -> ToolError {
    ToolError::raise("TypeError", message)
}

/// The text of a key, in a format that has no other keys.
pub fn str_key<'v>(key: &'v Value, format: &str) -> Result<&'v str> {
    key.as_str().ok_or_else(|| {
        type_error(format!(
            "a key in {format} must be a str, not {}",
            shown(key)
        ))
    })
}

/// A string in double quotes, with the escapes that JSON, TOML and YAML share. `is_escaped` names more characters.
pub fn double_quoted(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if c.is_control() || is_escaped(c) => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    out += &format!("\\u{unit:04x}");
                }
            }
            _ => out.push(c),
        }
    }
    out + "\""
}

fn cut(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(SHOWN_BYTES)];
    format!(
        "{}{}",
        one_line(kept),
        if kept.len() < text.len() { "..." } else { "" }
    )
}

/// A key as a program would write it.
pub fn shown(key: &Value) -> String {
    match key {
        Value::None => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::BigInt(digits) => cut(digits),
        Value::Str(text) | Value::Opaque(text) => {
            format!(
                "'{}'",
                cut(&text.replace('\\', "\\\\").replace('\'', "\\'"))
            )
        }
        other => format!("a {}", other.type_name()),
    }
}

pub fn shown_keys<'v>(keys: impl IntoIterator<Item = &'v Value>) -> String {
    format!(
        "[{}]",
        Vec::from_iter(keys.into_iter().map(shown)).join(", ")
    )
}
