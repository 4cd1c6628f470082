//! [`text_of`] decodes a document, by its byte order mark or its declaration.

use xmlparser::{Token, Tokenizer};

use super::fault::Problem;
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;

/// The text, with no byte order mark and only `\n` for line ends. `encoding` overrides the declared one.
pub fn text_of(document: &Value, encoding: Option<&str>) -> Result<Str> {
    let text = match (document, document.as_str()) {
        (Value::Bytes(bytes), _) => decode(bytes, encoding)?,
        (_, Some(_)) => document.to_str()?,
        _ => return Err(crate::runtime::types::text::not_bytes(document)),
    };
    meter::charge(text.len() / 8)?;
    meter::reserve(2 * text.len())?;
    let unmarked = text.strip_prefix('\u{feff}').unwrap_or(&text);
    Ok(if unmarked.contains('\r') {
        unmarked.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.part(unmarked)
    })
}

fn decode(bytes: &Bytes, encoding: Option<&str>) -> Result<Str> {
    let unmarked = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let head = unmarked
        .utf8_chunks()
        .next()
        .map_or("", |chunk| chunk.valid());
    let head = head.split_inclusive('>').next().unwrap_or_default();
    // The tokenizer knows a declaration only by a space after its name.
    let spaced = head.replacen(['\t', '\n', '\r', ' '], " ", 1);
    let encoding = match (&bytes[..], encoding, Tokenizer::from(&*spaced).next()) {
        ([0xff, 0xfe, ..] | [1..=0x7f, 0, ..], ..) => "utf-16-le",
        ([0xfe, 0xff, ..] | [0, 1..=0x7f, ..], ..) => "utf-16-be",
        (_, Some(encoding), _) => encoding,
        (
            ..,
            Some(Ok(Token::Declaration {
                encoding: Some(name),
                ..
            })),
        ) => {
            if name.to_lowercase().starts_with("utf-16") {
                return Err(Problem::WrongEncoding.at(head, name.start()));
            }
            name.as_str()
        }
        _ => "utf-8",
    };
    let bytes = Bytes::from(unmarked);
    codecs::decode(&bytes, encoding, "strict").or_else(|error| {
        let Some(start) = error.exception().and_then(|it| it.field("start")?.as_int()) else {
            return Err(error);
        };
        let before = codecs::decode(&bytes[..start as usize].into(), encoding, "replace")?;
        Err(Problem::InvalidToken.at(&before, before.len()))
    })
}
