//! [`Field`], [`Object`] and [`List`]: JSON that is borrowed from its line and forgives its type.
//!
//! Hosts reuse a key with other types in other records, so a value of the wrong type is absent
//! and not an error. A field is not decoded until it is asked for.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::ratchet::time::Time;

/// Any value, undecoded. `null` is absent.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    /// Whether the record has this field.
    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    /// This field if it is present, or else another.
    pub fn or(self, other: Field<'a>) -> Field<'a> {
        Field(self.0.or(other.0))
    }

    /// The value as JSON, or nothing.
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    /// The value of a string, the JSON of anything else, or nothing.
    pub fn text(self) -> Cow<'a, str> {
        let json = self.json();
        match json
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
        {
            Some(quoted) if quoted.contains('\\') => unescape(json).into(),
            Some(quoted) => quoted.into(),
            None => json.into(),
        }
    }

    /// The text of a tool's result: a string, or a list of blocks with `text`.
    pub fn prose(self) -> Cow<'a, str> {
        #[derive(Default, serde::Deserialize)]
        #[serde(default)]
        struct Block<'a> {
            #[serde(borrow)]
            text: Field<'a>,
        }
        match self.items::<Block>() {
            Some(blocks) => {
                let texts: Vec<_> = blocks.iter().map(|block| block.text.text()).collect();
                texts.join("\n").into()
            }
            None => self.text(),
        }
    }

    /// The items of a list, if all are `T`s.
    pub fn items<T: Deserialize<'a>>(self) -> Option<Vec<T>> {
        let json = Some(self.json()).filter(|json| json.starts_with('['))?;
        serde_json::from_str(json).ok()
    }

    /// Whether it is this string.
    pub fn is(self, text: &str) -> bool {
        self.text() == text
    }

    /// A count, or zero. It is capped so that no sum of counts overflows.
    pub fn count(self) -> u64 {
        self.number().map_or(0, |number| u64::from(number as u32))
    }

    /// A number that is not negative, also when it is quoted.
    pub fn number(self) -> Option<f64> {
        let number: f64 = self.text().trim().parse().ok()?;
        (number.is_finite() && number >= 0.0).then_some(number)
    }

    /// A truth value, also as SQL tools and spreadsheets spell it.
    pub fn flag(self) -> Option<bool> {
        let text = self.text();
        let is = |words: [&str; 3]| {
            words
                .iter()
                .any(|word| text.trim().eq_ignore_ascii_case(word))
        };
        let truth = is(["true", "1", "yes"]);
        (truth || is(["false", "0", "no"])).then_some(truth)
    }

    /// A moment.
    pub fn time(self) -> Option<Time> {
        Time::parse(&self.text())
    }
}

/// Decodes a JSON string through bytes, since hosts cut texts in the middle of surrogate pairs.
fn unescape(json: &str) -> String {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;
        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string")
        }
        fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(super::lines::utf8(bytes).into_owned())
        }
    }
    let decoded = serde_json::Deserializer::from_str(json).deserialize_bytes(Lossy);
    decoded.unwrap_or_default()
}

/// A `T`, if the value is an object.
pub type Object<T> = Shaped<T, true>;
/// A list of `T`s, if the value is a list.
pub type List<T> = Shaped<Vec<T>, false>;

/// A `T` that is read only from an object, or only from a list.
pub struct Shaped<T, const OBJECT: bool>(pub Option<T>);

impl<T, const OBJECT: bool> Default for Shaped<T, OBJECT> {
    fn default() -> Self {
        Shaped(None)
    }
}

impl<'de, T: Deserialize<'de>, const OBJECT: bool> Deserialize<'de> for Shaped<T, OBJECT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(ShapeVisitor::<T, OBJECT>(PhantomData))
            .map(Shaped)
    }
}

struct ShapeVisitor<T, const OBJECT: bool>(PhantomData<T>);

macro_rules! absent {
    ($($visit:ident($($type:ty)?)),*) => {$(
        fn $visit<E: de::Error>(self $(, _: $type)?) -> Result<Option<T>, E> {
            Ok(None)
        }
    )*};
}

impl<'de, T: Deserialize<'de>, const OBJECT: bool> Visitor<'de> for ShapeVisitor<T, OBJECT> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Option<T>, A::Error> {
        if OBJECT {
            T::deserialize(MapAccessDeserializer::new(map)).map(Some)
        } else {
            IgnoredAny.visit_map(map).map(|_| None)
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Option<T>, A::Error> {
        if OBJECT {
            IgnoredAny.visit_seq(seq).map(|_| None)
        } else {
            T::deserialize(SeqAccessDeserializer::new(seq)).map(Some)
        }
    }

    absent!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}
