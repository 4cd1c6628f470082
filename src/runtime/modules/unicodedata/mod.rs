//! The `unicodedata` module, at CPython 3.13's Unicode 15.1.
//!
//! Names and normal forms come from crates with a later Unicode. Those never change for a character once
//! it is assigned, so it is enough to hide the newer characters. The other properties can change, and
//! come from `tables`.

mod tables;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use self::tables::{KINDS, NUMBERS, RUNS, VERSION};
use crate::base::unicode::{self, Class};
use crate::runtime::prelude::*;

/// CPython refuses a longer name before it looks for it.
const LONGEST_NAME: usize = 256;

pub static MODULE: Module = Module {
    functions: natives! {
        "bidirectional" => (|it: Character| property(it.0, 4..7))(chr, /),
        "category" => (|it: Character| property(it.0, 0..2))(chr, /),
        combining(chr, /),
        decimal(chr, default?, /),
        digit(chr, default?, /),
        "east_asian_width" => (|it: Character| property(it.0, 2..4))(chr, /),
        "is_normalized" => (|form, text: &str| normalize(form, text).map(|normal| normal == text))(form, unistr, /),
        lookup(name, /),
        "mirrored" => (|it: Character| i64::from(property(it.0, 7..8) == "1"))(chr, /),
        name(chr, default?, /),
        normalize(form, unistr, /),
        numeric(chr, default?, /),
    },
    values: natives! { "unidata_version" => (|| VERSION)() },
    ..Module::named("unicodedata")
};

/// An argument that must be a string of one character.
struct Character(char);

impl FromArg<'_> for Character {
    fn from_arg(value: &Value, place: Place) -> Result<Character> {
        let only = value.as_str().and_then(|text| text.parse().ok());
        only.map(Character)
            .ok_or_else(|| place.mismatch("a unicode character", value))
    }
}

/// These bytes of the character's entry in [`KINDS`].
fn property(character: char, bytes: std::ops::Range<usize>) -> &'static str {
    let run = RUNS[RUNS.partition_point(|run| run >> 8 <= u32::from(character)) - 1];
    let padded = str::from_utf8(&KINDS[run as usize & 0xff][bytes]);
    padded.unwrap_or_default().trim_end_matches('_')
}

fn is_assigned(character: char) -> bool {
    character.is_ascii() || property(character, 0..2) != "Cn"
}

fn combining(Character(it): Character) -> u32 {
    u32::from(canonical_combining_class(it)) * u32::from(is_assigned(it))
}

fn or_default(
    found: Option<impl Into<Value>>,
    default: Option<Value>,
    fault: &str,
) -> Result<Value> {
    (found.map(Into::into).or(default)).ok_or_else(|| Error::value_error(fault))
}

fn number(character: char) -> Option<f64> {
    let code = u32::from(character);
    unicode::decimal_value(character)
        .map(f64::from)
        .or_else(|| {
            let runs = &NUMBERS[..NUMBERS.partition_point(|run| run.0 <= code)];
            let &(first, count, numerator, denominator) = runs.last()?;
            let step = i64::from(code - first);
            (step < count.into()).then(|| (numerator + step) as f64 / f64::from(denominator))
        })
}

fn decimal(Character(it): Character, default: Option<Value>) -> Result<Value> {
    or_default(unicode::decimal_value(it), default, "not a decimal")
}

fn digit(Character(it): Character, default: Option<Value>) -> Result<Value> {
    let value = number(it).filter(|_| Class::DIGIT.contains(it));
    or_default(value.map(|value| value as i64), default, "not a digit")
}

fn numeric(Character(it): Character, default: Option<Value>) -> Result<Value> {
    or_default(number(it), default, "not a numeric character")
}

fn name(Character(it): Character, default: Option<Value>) -> Result<Value> {
    let name = unicode_names2::name(it).filter(|_| is_assigned(it));
    or_default(name.map(|name| name.to_string()), default, "no such name")
}

fn lookup(name: &str) -> Result<char> {
    if name.len() > LONGEST_NAME {
        return Err(Error::key_error("name too long"));
    }
    // The crate takes an ideograph's number with a zero before it.
    let found = unicode_names2::character(name);
    let is_padded = name
        .to_ascii_uppercase()
        .starts_with("CJK UNIFIED IDEOGRAPH-0");
    (found.filter(|&it| is_assigned(it) && !is_padded))
        .ok_or_else(|| Error::key_error(format!("undefined character name '{name}'")))
}

fn normalize(form: &str, text: &str) -> Result<String> {
    match form {
        "NFC" => Normalization::Nfc.apply(text),
        "NFD" => Normalization::Nfd.apply(text),
        "NFKC" => Normalization::Nfkc.apply(text),
        "NFKD" => Normalization::Nfkd.apply(text),
        _ if text.is_empty() => Ok(String::new()),
        _ => Err(Error::value_error("invalid normalization form")),
    }
}

#[derive(Clone, Copy)]
pub enum Normalization {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

impl Normalization {
    pub fn apply(self, text: &str) -> Result<String> {
        if text.is_ascii() {
            return meter::reserve(text.len()).map(|()| text.to_owned());
        }
        meter::charge(text.len())?;
        // The crate holds a whole run of accents while it sorts them.
        meter::reserve(8 * text.len())?;
        let mut normal = String::with_capacity(text.len());
        // An unassigned character stays as it is, and nothing joins or moves across it.
        for stretch in text.split_inclusive(|it| !is_assigned(it)) {
            let known = stretch.trim_end_matches(|it| !is_assigned(it));
            let characters: &mut dyn Iterator<Item = char> = match self {
                Normalization::Nfc => &mut known.nfc(),
                Normalization::Nfd => &mut known.nfd(),
                Normalization::Nfkc => &mut known.nfkc(),
                Normalization::Nfkd => &mut known.nfkd(),
            };
            for character in characters {
                meter::reserve(normal.len())?;
                normal.push(character);
            }
            normal.push_str(&stretch[known.len()..]);
        }
        Ok(normal)
    }
}
