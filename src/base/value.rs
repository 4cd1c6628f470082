//! [`Value`]: the owned data that crosses between a program and its tools or its host.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

/// A Python value, owned, so that it can leave a run or a thread.
///
/// A `Path` leaves a program as a [`Value::Str`], and a set or a range as a [`Value::List`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `None`.
    #[default]
    None,
    /// A `bool`.
    Bool(bool),
    /// An `int` that fits in 64 bits.
    Int(i64),
    /// A larger `int`, in decimal.
    BigInt(String),
    /// A `float`.
    Float(f64),
    /// A `str`.
    Str(String),
    /// `bytes`.
    Bytes(Vec<u8>),
    /// A `list`.
    List(Vec<Value>),
    /// A `tuple`.
    Tuple(Vec<Value>),
    /// A `dict`, in order.
    Dict(Vec<(Value, Value)>),
    /// A dict that also answers `.field`.
    Record(Vec<(Cow<'static, str>, Value)>),
    /// The `repr` of something that is not data, such as a function.
    Opaque(String),
}

impl Value {
    /// How deep a value may nest. Hosts drop and serialise it by recursion, on a stack of unknown size.
    pub(crate) const MAX_DEPTH: usize = 100;

    /// Reads JSON as Python's `json.loads` does, so a whole number of any size stays exact.
    pub(crate) fn from_json(text: &str) -> serde_json::Result<Self> {
        Self::from_raw(serde_json::from_str(text)?, Self::MAX_DEPTH)
    }

    fn from_raw(raw: &RawValue, room: usize) -> serde_json::Result<Self> {
        let (text, inner) = (raw.get(), |raw| Self::from_raw(raw, room - 1));
        let is_digit = |byte: u8| byte.is_ascii_digit() || byte == b'-';
        Ok(if room == 0 && text.starts_with(['[', '{']) {
            let why = format!("it nests more than {} deep", Self::MAX_DEPTH);
            return Err(serde::de::Error::custom(why));
        } else if text.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            Self::List(items.into_iter().map(inner).collect::<Result<_, _>>()?)
        } else if text.starts_with('{') {
            let fields: IndexMap<String, &RawValue> = serde_json::from_str(text)?;
            let pairs = (fields.into_iter()).map(|(key, raw)| Ok((key.into(), inner(raw)?)));
            Self::Dict(pairs.collect::<serde_json::Result<_>>()?)
        } else if text.bytes().all(is_digit) {
            (text.parse()).map_or_else(|_| Self::BigInt(text.to_owned()), Self::Int)
        } else {
            serde_json::from_str::<Json>(text)?.into()
        })
    }

    /// The values directly inside it, keys included.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        let (items, pairs, fields): (&[_], &[_], &[_]) = match self {
            Self::List(items) | Self::Tuple(items) => (items, &[], &[]),
            Self::Dict(pairs) => (&[], pairs, &[]),
            Self::Record(fields) => (&[], &[], fields),
            _ => (&[], &[], &[]),
        };
        let pairs = pairs.iter().flat_map(|(key, value)| [key, value]);
        (items.iter().chain(pairs)).chain(fields.iter().map(|(_, value)| value))
    }

    /// About how many bytes it takes.
    pub(crate) fn weight(&self) -> usize {
        let own = match self {
            Self::Str(text) | Self::Opaque(text) | Self::BigInt(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Record(fields) => fields.iter().map(|(name, _)| name.len()).sum(),
            _ => 0,
        };
        2 * size_of::<Self>() + own + self.parts().map(Self::weight).sum::<usize>()
    }

    /// Why a host's value cannot be given to a program, if it cannot.
    pub(crate) fn flaw(&self) -> Option<String> {
        self.flaw_within(Self::MAX_DEPTH)
    }

    fn flaw_within(&self, room: usize) -> Option<String> {
        match self {
            Self::Opaque(shown) => Some(format!("it holds {shown}, which is not data")),
            _ => self.parts().find_map(|part| match room {
                0 => Some(format!("it nests more than {} deep", Self::MAX_DEPTH)),
                _ => part.flaw_within(room - 1),
            }),
        }
    }

    /// A record with these fields.
    pub fn record(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        Self::Record(
            fields
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        )
    }

    /// The text, if this is a `str`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    /// Python's name for the value's type.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::BigInt(_) => "int",
            Self::Float(_) => "float",
            Self::Str(_) => "str",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dict(_) | Self::Record(_) => "dict",
            Self::Opaque(_) => "object",
        }
    }

    /// The value as JSON spells a key: a string as it is, and anything else as its JSON text.
    fn key(&self) -> Cow<'_, str> {
        match self {
            Self::Str(text) | Self::Opaque(text) => Cow::Borrowed(text),
            other => Cow::Owned(serde_json::to_string(other).unwrap_or_default()),
        }
    }
}

/// As JSON. What JSON lacks becomes a string: `"inf"`, `"nan"`, and `"b'..'"` for bytes.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::None => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::BigInt(digits) => match RawValue::from_string(digits.clone()) {
                Ok(number) => number.serialize(serializer),
                Err(_) => serializer.serialize_str(digits),
            },
            Self::Float(number) if number.is_finite() => serializer.serialize_f64(*number),
            Self::Float(number) => serializer.serialize_str(&number.to_string().to_lowercase()),
            Self::Str(text) | Self::Opaque(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => {
                serializer.collect_str(&format_args!("b'{}'", bytes.escape_ascii()))
            }
            Self::List(items) | Self::Tuple(items) => serializer.collect_seq(items),
            Self::Dict(pairs) => serializer.collect_map(pairs.iter().map(|(k, v)| (k.key(), v))),
            Self::Record(fields) => {
                let mut map = serializer.serialize_map(Some(fields.len()))?;
                for (name, value) in fields {
                    map.serialize_entry(name, value)?;
                }
                map.end()
            }
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

/// An object becomes a `dict`, and an array a `list`.
impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::None,
            Json::Bool(flag) => flag.into(),
            Json::Number(number) => match (number.as_i64(), number.as_f64()) {
                (Some(whole), _) => whole.into(),
                (None, Some(float)) if number.is_f64() => float.into(),
                _ => Self::BigInt(number.to_string()),
            },
            Json::String(text) => text.into(),
            Json::Array(items) => items.into(),
            Json::Object(fields) => {
                let pairs = fields.into_iter();
                Self::Dict(pairs.map(|(key, it)| (key.into(), it.into())).collect())
            }
        }
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Self {
        i64::try_from(number).map_or_else(|_| Self::BigInt(number.to_string()), Self::Int)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Str(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.to_owned())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::None, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_has_a_json_form() {
        let value = Value::Dict(vec![
            (
                Value::Int(1),
                Value::BigInt("123456789012345678901234567890".into()),
            ),
            (
                Value::None,
                Value::Tuple(vec![Value::Float(f64::NAN), Value::Bytes(vec![97, 255])]),
            ),
        ]);
        let json = r#"{"1":123456789012345678901234567890,"null":["nan","b'a\\xff'"]}"#;
        assert_eq!(serde_json::to_string(&value).unwrap(), json);
    }
}
