//! [`Subject`]: a `str` or a `bytes`, seen as the bytes that `crate::pattern` works on.

use std::ops::Range;

use crate::pattern::Encoding;
use crate::runtime::prelude::*;

/// Text to search, a pattern's source, or a replacement.
#[derive(Clone)]
pub(super) enum Subject {
    Str(Str),
    Bytes(Bytes),
}

impl Subject {
    #[inline]
    pub fn of(value: &Value) -> Option<Subject> {
        match value {
            Value::Str(text) => Some(Subject::Str(text.clone())),
            Value::Bytes(bytes) => Some(Subject::Bytes(bytes.clone())),
            _ => value.as_text().cloned().map(Subject::Str),
        }
    }

    /// The value as something that a pattern of this encoding can search.
    #[inline]
    pub fn searchable(value: &Value, encoding: Encoding) -> Result<Subject> {
        Subject::of(value)
            .filter(|subject| subject.encoding() == encoding)
            .ok_or_else(|| {
                Error::type_error(match value {
                    Value::Str(_) => {
                        "cannot use a bytes pattern on a string-like object".to_owned()
                    }
                    Value::Bytes(_) => {
                        "cannot use a string pattern on a bytes-like object".to_owned()
                    }
                    _ => format!(
                        "expected string or bytes-like object, got '{}'",
                        value.type_name()
                    ),
                })
            })
    }

    #[inline]
    pub fn encoding(&self) -> Encoding {
        match self {
            Subject::Str(_) => Encoding::Utf8,
            Subject::Bytes(_) => Encoding::Latin1,
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Subject::Str(text) => text.as_bytes(),
            Subject::Bytes(bytes) => bytes,
        }
    }

    pub fn value(&self) -> Value {
        match self {
            Subject::Str(text) => text.into(),
            Subject::Bytes(bytes) => bytes.clone().into(),
        }
    }

    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Result<Value> {
        meter::reserve(range.len())?;
        Ok(match self {
            Subject::Str(text) => text.slice(range).into(),
            Subject::Bytes(bytes) => Bytes::from(&bytes[range]).into(),
        })
    }

    /// A value of this subject's type. For a `str`, `bytes` must be whole characters.
    pub fn like(&self, bytes: Vec<u8>) -> Value {
        match self {
            Subject::Str(_) => String::from_utf8(bytes)
                .expect("matches begin and end between characters")
                .into(),
            Subject::Bytes(_) => Bytes::from(bytes).into(),
        }
    }

    /// The byte offset of Python's index, which is clamped to the subject.
    #[inline]
    pub fn offset(&self, index: i64) -> usize {
        let len = self.bytes().len();
        match (self, usize::try_from(index).unwrap_or(0)) {
            // The usual bounds need no count of characters.
            (Subject::Str(text), index) if index > 0 && index < len => text.byte_offset(index),
            (_, index) => index.min(len),
        }
    }

    /// Python's index of a byte offset.
    #[inline]
    pub fn index(&self, offset: usize) -> i64 {
        match self {
            Subject::Str(text) if offset > 0 => text.char_offset(offset) as i64,
            _ => offset as i64,
        }
    }
}

/// The error for a template, or for text to escape, that is neither `str` nor `bytes`.
pub(super) fn not_decodable(value: &Value) -> Error {
    Error::type_error(format!(
        "decoding to str: need a bytes-like object, {} found",
        value.type_name()
    ))
}
