//! The encoding of Python source: UTF-8, unless a comment in its first two lines names another.

use crate::runtime::prelude::*;
use crate::runtime::types::codecs;

const BOM: &[u8] = b"\xef\xbb\xbf";

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::new(&exc::SYNTAX_ERROR, message))
}

/// The encoding, and the lines that were read to find it, without a BOM.
pub fn detect(mut read: impl FnMut() -> Result<Bytes>) -> Result<(String, Vec<Bytes>)> {
    let first = read()?;
    let has_bom = first.starts_with(BOM);
    let mut lines = vec![first.strip_prefix(BOM).unwrap_or(&first).into()];
    let mut named = declared(&lines[0])?;
    if named.is_none() && !lines[0].is_empty() && matches!(lines[0].trim_ascii(), [] | [b'#', ..]) {
        lines.push(read()?);
        named = declared(&lines[1])?;
    }
    lines.retain(|line: &Bytes| !line.is_empty());
    let encoding = match (named.as_deref().unwrap_or("utf-8"), has_bom) {
        ("utf-8", true) => "utf-8-sig",
        (_, true) => return refuse("encoding problem: utf-8"),
        (named, false) => named,
    };
    Ok((encoding.to_owned(), lines))
}

fn declared(line: &Bytes) -> Result<Option<String>> {
    meter::charge_bytes(8 * line.len())?;
    let Some(comment) = line.trim_ascii_start().strip_prefix(b"#") else {
        return Ok(None);
    };
    let name = memchr::memmem::find_iter(comment, "coding").find_map(|at| {
        let [b':' | b'=', rest @ ..] = &comment[at + "coding".len()..] else {
            return None;
        };
        let is_gap = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte);
        let word = rest.trim_ascii_start().split(is_gap).next()?;
        str::from_utf8(word).ok().filter(|word| !word.is_empty())
    });
    let Some(name) = name else {
        return Ok(None);
    };
    let plain = name.to_lowercase().replace('_', "-") + "-";
    let latin = ["latin-1-", "iso-8859-1-", "iso-latin-1-"];
    let name = match name {
        _ if plain.starts_with("utf-8-") => "utf-8",
        _ if latin.iter().any(|it| plain.starts_with(it)) => "iso-8859-1",
        _ => name,
    };
    match codecs::encode(&"#".into(), name, "strict") {
        Err(error) if error.is(&exc::LOOKUP_ERROR) => refuse(format!("unknown encoding: {name}")),
        outcome => outcome.map(|_| Some(name.to_owned())),
    }
}

/// The text of a whole file.
pub fn decode(bytes: &Bytes) -> Result<Str> {
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let (encoding, _) = detect(|| Ok(lines.next().unwrap_or_default().into()))?;
    codecs::decode(bytes, &encoding, "strict").or_else(|error| match error.exception() {
        Some(cause) => refuse(Value::from(cause.clone()).to_str()?.as_str()),
        None => Err(error),
    })
}
