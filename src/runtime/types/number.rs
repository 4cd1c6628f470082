//! Arithmetic on any numbers. [`binary`] and the builtins' functions pick between the code of `int` and of `float`.

use std::borrow::Cow;

use num_bigint::BigInt;
use num_traits::Signed;

use super::text::charge_characters;
use super::{float, int};
use crate::base::unicode;
use crate::runtime::prelude::*;

/// Two numbers, in the narrowest form that holds both.
enum Pair<'a> {
    Small(i64, i64),
    Big(Cow<'a, BigInt>, Cow<'a, BigInt>),
    Float(f64, f64),
}

fn is_number(value: &Value) -> bool {
    matches!(
        value.plain(),
        Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_)
    )
}

fn has_float(left: &Value, right: &Value) -> bool {
    matches!((left, right), (Value::Float(_), _) | (_, Value::Float(_)))
}

impl<'a> Pair<'a> {
    #[inline]
    fn of(left: &'a Value, right: &'a Value) -> Result<Option<Pair<'a>>> {
        Ok(match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => Some(Pair::Small(left, right)),
            _ if !is_number(left) || !is_number(right) => None,
            _ if has_float(left, right) => Some(Pair::Float(left.to_float()?, right.to_float()?)),
            _ => int::to_big(left)
                .zip(int::to_big(right))
                .map(|(left, right)| Pair::Big(left, right)),
        })
    }
}

/// `left <op> right`, or `None` unless both are numbers that have the operator.
pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Result<Option<Value>> {
    use BinaryOp::*;
    match (op, left, right) {
        (MatMul, ..) => return Ok(None),
        (LShift | RShift | BitAnd | BitOr | BitXor, ..) if has_float(left, right) => {
            return Ok(None);
        }
        (BitAnd, Value::Bool(left), Value::Bool(right)) => {
            return Ok(Some((left.get() & right.get()).into()));
        }
        (BitOr, Value::Bool(left), Value::Bool(right)) => {
            return Ok(Some((left.get() | right.get()).into()));
        }
        (BitXor, Value::Bool(left), Value::Bool(right)) => {
            return Ok(Some((left.get() ^ right.get()).into()));
        }
        _ => {}
    }
    match Pair::of(left, right)? {
        Some(Pair::Small(left, right)) => match int::arithmetic::small(op, left, right) {
            None => int::arithmetic::big(op, &left.into(), &right.into()),
            result => Ok(result),
        },
        Some(Pair::Big(left, right)) => int::arithmetic::big(op, &left, &right),
        Some(Pair::Float(left, right)) => {
            Ok(float::arithmetic::binary(op, left, right)?.map(Value::from))
        }
        None => Ok(None),
    }
}

/// `divmod(left, right)`.
pub fn divmod(left: &Value, right: &Value) -> Result<Value> {
    match Pair::of(left, right)? {
        Some(Pair::Small(left, right)) => match int::arithmetic::small_divmod(left, right) {
            Some(both) => Ok(both.into()),
            None => int::arithmetic::divmod(&left.into(), &right.into()).map(Value::from),
        },
        Some(Pair::Big(left, right)) => int::arithmetic::divmod(&left, &right).map(Value::from),
        Some(Pair::Float(_, 0.0)) => Err(Error::zero_division_error("float divmod()")),
        Some(Pair::Float(left, right)) => Ok(float::arithmetic::divmod(left, right).into()),
        None if let Some(both) = left.numeric(Numeric::DivMod(left, right))? => Ok(both),
        None if let Some(both) = right.numeric(Numeric::DivMod(left, right))? => Ok(both),
        None => {
            let (left, right) = (left.type_name(), right.type_name());
            Err(Error::type_error(format!(
                "unsupported operand type(s) for divmod(): '{left}' and '{right}'"
            )))
        }
    }
}

/// `pow(base, exponent, modulus)`.
pub fn pow_mod(base: &Value, exponent: &Value, modulus: &Value) -> Result<Value> {
    let operands = [base, exponent, modulus];
    if let [Some(base), Some(exponent), Some(modulus)] = operands.map(int::to_big) {
        return int::arithmetic::pow_mod(&base, &exponent, &modulus).map(Value::from);
    }
    if operands
        .iter()
        .any(|operand| matches!(operand, Value::Float(_)))
    {
        return Err(Error::type_error(
            "pow() 3rd argument not allowed unless all arguments are integers",
        ));
    }
    let names = operands.map(Value::type_name).join("', '");
    Err(Error::type_error(format!(
        "unsupported operand type(s) for ** or pow(): '{names}'"
    )))
}

/// `round(number, ndigits)`.
pub fn round(number: &Value, ndigits: Option<&Value>) -> Result<Value> {
    if let Some(rounded) = number.numeric(Numeric::Round(ndigits))? {
        return Ok(rounded);
    }
    if !is_number(number) {
        return Err(Error::type_error(format!(
            "type {} doesn't define __round__ method",
            number.type_name()
        )));
    }
    let places = match ndigits {
        None | Some(Value::None) => None,
        Some(Value::Big(big)) => Some(if big.is_negative() {
            i64::MIN
        } else {
            i64::MAX
        }),
        Some(other) => Some(other.to_index()?),
    };
    match (number, places) {
        (Value::Float(number), None) => int::from_float(number.get().round_ties_even()),
        (Value::Float(number), Some(places)) => {
            float::arithmetic::round(number.get(), places).map(Value::from)
        }
        (_, Some(places @ ..0)) => int::arithmetic::round(
            &int::to_big(number).unwrap_or_default(),
            places.unsigned_abs(),
        )
        .map(Value::from),
        _ => Ok(int::plain(number)),
    }
}

/// `abs(number)`.
pub fn abs(number: &Value) -> Result<Value> {
    match number {
        Value::Float(number) => Ok(number.get().abs().into()),
        Value::Big(number) => Ok(number.abs().into()),
        _ => match number.as_int() {
            Some(number) => Ok(number.unsigned_abs().into()),
            None if let Some(size) = number.numeric(Numeric::Abs)? => Ok(size),
            None => Err(Error::type_error(format!(
                "bad operand type for abs(): '{}'",
                number.type_name()
            ))),
        },
    }
}

/// The text that `int()` and `float()` read from a `str` or `bytes`, or `None` for any other type.
pub(super) fn numeral(value: &Value) -> Result<Option<&str>> {
    let text = match value.plain() {
        Value::Str(text) => text,
        // Other scripts' digits count only in a `str`, and the empty text is no number.
        Value::Bytes(bytes) => std::str::from_utf8(bytes)
            .ok()
            .filter(|text| text.is_ascii())
            .unwrap_or_default(),
        _ => return Ok(None),
    };
    charge_characters(text.len())?;
    Ok(Some(text))
}

/// A numeral without the space around it, and with the digits of every script in ASCII.
pub fn normalize(text: &str) -> Cow<'_, str> {
    // Unlike `str.strip`, this keeps U+001C to U+001F.
    let text = text.trim_matches(|it| unicode::is_space(it) && !('\x1c'..='\x1f').contains(&it));
    if text.is_ascii() {
        return text.into();
    }
    text.chars()
        .map(|it| {
            unicode::decimal_value(it)
                .and_then(|digit| char::from_digit(digit, 10))
                .unwrap_or(it)
        })
        .collect()
}

/// Digits without their underscores, or `None` if one of those does not stand between two digits.
pub(super) fn without_underscores(text: &str, radix: u32) -> Option<Cow<'_, str>> {
    if !text.as_bytes().contains(&b'_') {
        return Some(text.into());
    }
    let is_digit = |it: char| it.is_digit(radix);
    let is_between_digits =
        |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    text.match_indices('_')
        .all(is_between_digits)
        .then(|| text.replace('_', "").into())
}

/// Splits a leading sign from a numeral, and tells whether it is a minus.
pub fn split_sign(text: &str) -> (bool, &str) {
    (
        text.starts_with('-'),
        text.strip_prefix(['+', '-']).unwrap_or(text),
    )
}
