//! [`Tag`], and the value of a scalar that has one.

use crate::base::yaml::{Stamp, TAG_PREFIX, Unquoted, unsigned};
use crate::runtime::modules::base64;
use crate::runtime::modules::datetime::Moment;
use crate::runtime::prelude::*;
use crate::runtime::types::{float, int};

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
        let short = full_name.strip_prefix(TAG_PREFIX);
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
            _ => format!("{TAG_PREFIX}{}", self.short_name()),
        }
    }

    /// The type of text that has no quotes and no tag.
    pub fn of_plain(text: &str) -> Tag {
        match Unquoted::of(text) {
            Unquoted::Null => Tag::Null,
            Unquoted::Bool => Tag::Bool,
            Unquoted::Int => Tag::Int,
            Unquoted::Float => Tag::Float,
            Unquoted::Timestamp => Tag::Timestamp,
            Unquoted::Merge => Tag::Merge,
            Unquoted::Value => Tag::Value,
            Unquoted::Str => Tag::Str,
        }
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
    crate::base::yaml::real(text, |part| {
        vm.call(&(&float::FLOAT).into(), &[part.into()])?.to_float()
    })
}
