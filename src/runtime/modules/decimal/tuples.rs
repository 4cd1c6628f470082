//! [`Number`]s to and from the form of `as_tuple`: `(sign, digits, exponent)`.

use num_traits::Zero;

use super::number::{Form, Number};
use super::text;
use crate::runtime::modules::collections::named_tuple;
use crate::runtime::prelude::*;
use crate::runtime::types::int;

/// The letters that stand for an exponent in `as_tuple`.
const SPECIAL_EXPONENTS: [(Form, &str); 3] = [
    (Form::Infinite, "F"),
    (Form::Nan, "n"),
    (Form::SignalingNan, "N"),
];

pub(super) fn read(parts: &[Value]) -> Result<Number> {
    let complain = |message: &str| Err(Error::value_error(message));
    let [sign, digits, exponent] = parts else {
        return complain("argument must be a sequence of length 3");
    };
    let Some(sign @ (0 | 1)) = sign.as_int() else {
        return complain("sign must be an integer with the value 0 or 1");
    };
    let special = (SPECIAL_EXPONENTS.iter()).find(|it| exponent.as_str() == Some(it.1));
    let (form, exponent) = match (special, exponent) {
        (Some((form, _)), _) => (*form, 0),
        (None, Value::Str(_)) => {
            return complain("string argument in the third position must be 'F', 'n' or 'N'");
        }
        _ if int::to_big(exponent).is_none() => return complain("exponent must be an integer"),
        _ => (Form::Finite, exponent.to_index()?),
    };
    let spell = |digits: &[Value]| {
        meter::charge_later(64 * digits.len());
        let digit = |it: &Value| char::from_digit(it.as_int()?.try_into().ok()?, 10);
        digits.iter().map(digit).collect::<Option<String>>()
    };
    let digits = match digits {
        Value::Tuple(digits) => spell(digits),
        Value::List(digits) => spell(&digits.borrow()),
        _ => None,
    };
    let Some(digits) = digits else {
        return complain("coefficient must be a tuple of digits");
    };
    let digits = if form == Form::Infinite { "" } else { &digits };
    let number = Number::finite(sign == 1, text::read_digits(digits)?, exponent);
    text::within_limits(Number { form, ..number })
}

pub(super) fn write(number: &Number) -> Result<Tuple> {
    let digits = match number.is_nan() && number.coefficient.is_zero() {
        true => String::new(),
        false => text::write_digits(&number.coefficient)?,
    };
    meter::reserve_values(digits.len())?;
    let special = SPECIAL_EXPONENTS.iter().find(|it| it.0 == number.form);
    let items = vec![
        i64::from(number.is_negative).into(),
        Value::tuple(digits.bytes().map(|digit| i64::from(digit - b'0'))),
        special.map_or(number.exponent.into(), |it| it.1.into()),
    ];
    Ok(named_tuple::of(
        "DecimalTuple",
        "sign digits exponent",
        items,
    ))
}
