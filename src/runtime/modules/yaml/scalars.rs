//! [`Tag`], and what unquoted text means in YAML 1.1: `no` is false, `010` is 8 and `1:30` is 90.

use crate::runtime::modules::base64;
use crate::runtime::modules::datetime::Moment;
use crate::runtime::prelude::*;
use crate::runtime::types::{float, int};

const PREFIX: &str = "tag:yaml.org,2002:";

/// The type of a node.
#[derive(Clone, PartialEq)]
pub enum Tag {
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    Binary,
    Str,
    Seq,
    Omap,
    Pairs,
    Tuple,
    Map,
    Set,
    /// The key `<<`.
    Merge,
    /// A lone `=`.
    Value,
    Other(Str),
}

const NAMES: [(Tag, &str); 15] = [
    (Tag::Null, "null"),
    (Tag::Bool, "bool"),
    (Tag::Int, "int"),
    (Tag::Float, "float"),
    (Tag::Timestamp, "timestamp"),
    (Tag::Binary, "binary"),
    (Tag::Str, "str"),
    (Tag::Seq, "seq"),
    (Tag::Omap, "omap"),
    (Tag::Pairs, "pairs"),
    (Tag::Tuple, "python/tuple"),
    (Tag::Map, "map"),
    (Tag::Set, "set"),
    (Tag::Merge, "merge"),
    (Tag::Value, "value"),
];

impl Tag {
    pub fn named(full_name: &str) -> Tag {
        let short = full_name.strip_prefix(PREFIX);
        let known = NAMES.into_iter().find(|(_, name)| Some(*name) == short);
        known.map_or_else(|| Tag::Other(full_name.into()), |(tag, _)| tag)
    }

    /// What follows `!!`.
    pub fn short_name(&self) -> &'static str {
        let known = NAMES.into_iter().find(|(tag, _)| tag == self);
        known.map_or("", |(_, name)| name)
    }

    pub fn full_name(&self) -> String {
        match self {
            Tag::Other(name) => name.to_string(),
            _ => format!("{PREFIX}{}", self.short_name()),
        }
    }

    /// The type of text that has no quotes and no tag.
    pub fn of_plain(text: &str) -> Tag {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Tag::Null,
            "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Tag::Bool,
            "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Tag::Bool,
            ".nan" | ".NaN" | ".NAN" => Tag::Float,
            "<<" => Tag::Merge,
            "=" => Tag::Value,
            _ if !text.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.')) => Tag::Str,
            _ if is_float(text) => Tag::Float,
            _ if is_int(unsigned(text)) => Tag::Int,
            // A date alone must have all its zeros.
            _ if Stamp::of(text).is_some_and(|it| it.time.is_some() || text.len() == 10) => {
                Tag::Timestamp
            }
            _ => Tag::Str,
        }
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// Digits and underscores, or nothing.
fn is_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|c| c == '_' || c.is_digit(radix))
}

/// A decimal number, perhaps with more digits in base 60 after it: `190:20:30`.
fn is_whole(text: &str) -> bool {
    let mut parts = text.split(':');
    text.starts_with(|c: char| c.is_ascii_digit())
        && parts.next().is_some_and(|first| is_digits(first, 10))
        && parts.all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn is_int(text: &str) -> bool {
    match text.as_bytes() {
        [b'0', b'b', _, ..] => is_digits(&text[2..], 2),
        [b'0', b'x', _, ..] => is_digits(&text[2..], 16),
        [b'0', ..] => is_digits(text, 8),
        _ => is_whole(text),
    }
}

/// A float needs its point, and an exponent its sign: `1e3` is a string.
fn is_float(text: &str) -> bool {
    let Some((whole, rest)) = unsigned(text).split_once('.') else {
        return false;
    };
    let fraction = match rest.split_once(['e', 'E']) {
        Some((fraction, exponent)) => {
            let digits = unsigned(exponent);
            let is_signed = digits.len() < exponent.len();
            let is_number = !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit());
            if !is_signed || !is_number || whole.contains(':') {
                return false;
            }
            fraction
        }
        None => rest,
    };
    match whole {
        "" if matches!(rest, "inf" | "Inf" | "INF") => true,
        "" => {
            text.starts_with('.')
                && fraction.starts_with(|c: char| c.is_ascii_digit())
                && is_digits(fraction, 10)
        }
        _ => is_whole(whole) && is_digits(fraction, 10),
    }
}

/// The value of a scalar. After an explicit tag, the text may be anything.
pub fn value(vm: &mut Vm, tag: &Tag, text: &Str) -> Result<Value> {
    match tag {
        Tag::Null => Ok(Value::None),
        Tag::Bool => match text.to_lowercase().as_str() {
            "yes" | "true" | "on" => Ok(true.into()),
            "no" | "false" | "off" => Ok(false.into()),
            other => Err(Error::key_error(other)),
        },
        Tag::Int => integer(vm, &text.replace('_', "")),
        Tag::Float => real(vm, &text.replace('_', "").to_lowercase()).map(Value::from),
        Tag::Binary => vm.call_method(&(&base64::MODULE).into(), "b64decode", &[text.into()]),
        Tag::Timestamp => match Stamp::of(text) {
            Some(Stamp {
                date, time: None, ..
            }) => Moment::date(date).map(Value::from),
            Some(Stamp {
                date,
                time: Some(time),
                offset,
            }) => Moment::datetime(date, time, offset).map(Value::from),
            None => Err(Error::value_error(format!("'{text}' is not a timestamp"))),
        },
        _ => Ok(text.into()),
    }
}

fn integer(vm: &mut Vm, text: &str) -> Result<Value> {
    let digits = unsigned(text);
    let size = match digits.as_bytes() {
        [b'0', b'b', ..] => int::parse(&digits[2..], 2)?,
        [b'0', b'x', ..] => int::parse(&digits[2..], 16)?,
        [b'0', ..] => int::parse(digits, 8)?,
        _ => digits.split(':').try_fold(Value::Int(0), |sum, part| {
            meter::charge(1)?;
            let shifted = vm.binary(BinaryOp::Mul, &sum, &Value::Int(60))?;
            vm.binary(BinaryOp::Add, &shifted, &int::parse(part, 10)?)
        })?,
    };
    if text.starts_with('-') {
        vm.unary(UnaryOp::Neg, &size)
    } else {
        Ok(size)
    }
}

fn real(vm: &mut Vm, text: &str) -> Result<f64> {
    let size = match unsigned(text) {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        digits => {
            // The smallest part is added first, which decides the last bit.
            let (mut sum, mut weight) = (0.0, 1.0);
            for part in digits.rsplit(':') {
                let part = vm.call(&(&float::FLOAT).into(), &[part.into()])?;
                sum += part.to_float()? * weight;
                weight *= 60.0;
            }
            sum
        }
    };
    Ok(if text.starts_with('-') { -size } else { size })
}

/// The numbers of `2001-12-14 21:59:43.10 -5`.
struct Stamp {
    date: [i64; 3],
    /// The last is microseconds.
    time: Option<[i64; 4]>,
    /// In seconds.
    offset: Option<i64>,
}

impl Stamp {
    fn of(text: &str) -> Option<Stamp> {
        const BLANKS: [char; 2] = [' ', '\t'];
        let rest = &mut &*text;
        let date = [
            field(rest, "", 4, 4)?,
            field(rest, "-", 1, 2)?,
            field(rest, "-", 1, 2)?,
        ];
        if rest.is_empty() {
            return Some(Stamp {
                date,
                time: None,
                offset: None,
            });
        }
        *rest = match rest.strip_prefix(['T', 't']) {
            Some(time) => time,
            None => rest.strip_prefix(BLANKS)?.trim_start_matches(BLANKS),
        };
        let mut time = [
            field(rest, "", 1, 2)?,
            field(rest, ":", 2, 2)?,
            field(rest, ":", 2, 2)?,
            0,
        ];
        if let Some(fraction) = rest.strip_prefix('.') {
            *rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &fraction[..fraction.len() - rest.len()];
            time[3] = format!("{digits:0<6.6}").parse().ok()?;
        }
        let zone = &mut rest.trim_start_matches(BLANKS);
        let offset = match *zone {
            _ if rest.is_empty() => None,
            "Z" => Some(0),
            _ => {
                let (sign, unit) = if zone.starts_with('-') {
                    ("-", -60)
                } else {
                    ("+", 60)
                };
                let hours = field(zone, sign, 1, 2)?;
                let minutes = if zone.is_empty() {
                    0
                } else {
                    field(zone, ":", 2, 2)?
                };
                Some(zone.is_empty().then_some((hours * 60 + minutes) * unit)?)
            }
        };
        Some(Stamp {
            date,
            time: Some(time),
            offset,
        })
    }
}

/// Takes `lead` and a number of so many digits from the front of `rest`.
fn field(rest: &mut &str, lead: &str, fewest: usize, most: usize) -> Option<i64> {
    let text = rest.strip_prefix(lead)?;
    let count = text
        .bytes()
        .take(most)
        .take_while(u8::is_ascii_digit)
        .count();
    *rest = &text[count..];
    text[..count].parse().ok().filter(|_| count >= fewest)
}
