//! Percent-encoding: `quote`, `unquote` and their kin.

use crate::runtime::prelude::*;
use crate::runtime::types::codecs;
use crate::runtime::types::text::charge_characters;

/// The bytes of a `bytes`, or those of a `str` in UTF-8.
pub fn raw(value: &Value) -> Option<&[u8]> {
    match value {
        Value::Bytes(bytes) => Some(bytes),
        _ => value.as_str().map(str::as_bytes),
    }
}

fn text_or_bytes<'a>(value: &'a Value, name: &str) -> Result<&'a [u8]> {
    raw(value).ok_or_else(|| {
        let given = value.type_name();
        Error::type_error(format!("{name} must be str or bytes, not {given}"))
    })
}

/// The argument that says which characters not to escape.
pub struct Safe<'a>(pub &'a [u8]);

impl<'a> FromArg<'a> for Safe<'a> {
    fn from_arg(value: &'a Value, _: Place) -> Result<Safe<'a>> {
        text_or_bytes(value, "safe").map(Safe)
    }
}

/// Writes each byte as `%XX`, but for those that a URL never needs escaped and the ASCII of `safe`.
pub fn escaped(bytes: &[u8], safe: &[u8]) -> Result<String> {
    charge_characters(bytes.len() + safe.len())?;
    meter::reserve(3 * bytes.len())?;
    let mut is_safe = [false; 256];
    for &byte in safe.iter().chain(b"_.-~").filter(|byte| byte.is_ascii()) {
        is_safe[usize::from(byte)] = true;
    }
    let digit = |half: u8| char::from(b"0123456789ABCDEF"[usize::from(half)]);
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        if byte.is_ascii_alphanumeric() || is_safe[usize::from(byte)] {
            text.push(char::from(byte));
        } else {
            text.extend(['%', digit(byte >> 4), digit(byte & 15)]);
        }
    }
    Ok(text)
}

/// Undoes [`escaped`]. A `%` without two hexadecimal digits stays.
pub fn unescaped(mut rest: &[u8]) -> Result<Bytes> {
    charge_characters(rest.len())?;
    meter::reserve(rest.len())?;
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, others @ ..] = rest {
        if let [b'%', high, low, after @ ..] = rest
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push((high << 4 | low) as u8);
            rest = after;
        } else {
            bytes.push(*first);
            rest = others;
        }
    }
    Ok(bytes.into())
}

pub fn quote_from_bytes(bytes: &Value, safe: Safe) -> Result<String> {
    match bytes {
        Value::Bytes(bytes) => escaped(bytes, safe.0),
        _ => Err(Error::type_error("quote_from_bytes() expected bytes")),
    }
}

pub fn quote(
    given: &Value,
    safe: Safe,
    encoding: Option<&str>,
    errors: Option<&str>,
) -> Result<String> {
    let needless = match given.as_str() {
        Some("") => return Ok(String::new()),
        Some(text) => {
            let (encoding, errors) = (encoding.unwrap_or("utf-8"), errors.unwrap_or("strict"));
            let bytes = codecs::encode(&text.into(), encoding, errors)?;
            return quote_from_bytes(&bytes.into(), safe);
        }
        None if encoding.is_some() => "encoding",
        None if errors.is_some() => "errors",
        None => return quote_from_bytes(given, safe),
    };
    Err(Error::type_error(format!(
        "quote() doesn't support '{needless}' for bytes"
    )))
}

pub fn quote_plus(
    given: &Value,
    safe: Safe,
    encoding: Option<&str>,
    errors: Option<&str>,
) -> Result<String> {
    if raw(given).is_some_and(|bytes| !bytes.contains(&b' ')) {
        return quote(given, safe, encoding, errors);
    }
    let safe = [safe.0, b" "].concat();
    Ok(quote(given, Safe(&safe), encoding, errors)?.replace(' ', "+"))
}

/// How the bytes that escapes stand for become text.
#[derive(Clone, Copy)]
pub struct Codec<'a> {
    pub encoding: Option<&'a str>,
    pub errors: Option<&'a str>,
}

impl Codec<'_> {
    fn decode(self, escaped: &[u8]) -> Result<Str> {
        let encoding = self.encoding.unwrap_or("utf-8");
        let errors = self.errors.unwrap_or("replace");
        codecs::decode(&unescaped(escaped)?, encoding, errors)
    }

    /// What is beyond ASCII is text already, so each stretch of ASCII is decoded by itself.
    pub fn unquote(self, mut rest: &str) -> Result<Str> {
        charge_characters(rest.len())?;
        if !rest.contains('%') {
            return Ok(rest.into());
        }
        let mut text = Str::empty();
        while let Some(first) = rest.chars().next() {
            meter::charge(1)?;
            let end = rest.find(|it: char| it.is_ascii() != first.is_ascii());
            let (stretch, after) = rest.split_at(end.unwrap_or(rest.len()));
            if first.is_ascii() {
                text.append(&self.decode(stretch.as_bytes())?)?;
            } else {
                text.append(&stretch.into())?;
            }
            rest = after;
        }
        Ok(text)
    }
}

pub fn unquote(given: &Value, encoding: Option<&str>, errors: Option<&str>) -> Result<Str> {
    let codec = Codec { encoding, errors };
    match given.as_str() {
        Some(text) => codec.unquote(text),
        None => codec.decode(text_or_bytes(given, "string")?),
    }
}

pub fn unquote_plus(text: &str, encoding: Option<&str>, errors: Option<&str>) -> Result<Str> {
    Codec { encoding, errors }.unquote(&text.replace('+', " "))
}

pub fn unquote_to_bytes(given: &Value) -> Result<Bytes> {
    unescaped(text_or_bytes(given, "string")?)
}
