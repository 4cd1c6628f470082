//! The operations of [`Number`]s. Each finds the exact result, and then makes it fit the [`Settings`].
//!
//! Where the exact result has no end, one that rounds alike stands for it: more digits than are kept,
//! and then a 1 for all that follow. To two digits, 1 / 3 is found as 0.3331.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::context::{REACH, Rounding, Settings};
use super::number::{Form, Number, shifted};
use super::{DIVISION_BY_ZERO, DIVISION_IMPOSSIBLE, DIVISION_UNDEFINED, INVALID_OPERATION, signal};
use crate::runtime::prelude::*;
use crate::runtime::types::int::long;

/// The result, if an operand is a NaN.
pub(super) fn from_nan(operands: &[&Number], settings: Settings) -> Option<Result<Number>> {
    if operands.iter().any(|it| it.form == Form::SignalingNan) {
        return Some(signal(&INVALID_OPERATION));
    }
    let first = operands.iter().find(|it| it.is_nan())?;
    Some(Number::clone(first).fitted(settings))
}

/// `left <op> right`, for an operator of arithmetic.
pub(super) fn calculate(op: BinaryOp, left: &Number, right: &Number) -> Result<Number> {
    let settings = Settings::current();
    meter::charge(8)?;
    meter::charge_bytes(left.size() + right.size())?;
    from_nan(&[left, right], settings).unwrap_or_else(|| match op {
        BinaryOp::Add => add(left, right, settings),
        BinaryOp::Sub => add(left, &right.with_sign(!right.is_negative), settings),
        BinaryOp::Mul => multiply(left, right, settings),
        BinaryOp::Div => divide(left, right, settings),
        BinaryOp::FloorDiv if left.is_infinite() || right.is_zero() => {
            divide(left, right, settings)
        }
        BinaryOp::FloorDiv => Ok(divide_whole(left, right, settings)?.0),
        BinaryOp::Mod => divide_whole(left, right, settings)?.1.fitted(settings),
        _ => power(left, right, settings),
    })
}

fn add(left: &Number, right: &Number, settings: Settings) -> Result<Number> {
    let signs_differ = left.is_negative != right.is_negative;
    match (left.is_infinite(), right.is_infinite()) {
        (true, true) if signs_differ => return signal(&INVALID_OPERATION),
        (true, _) => return Ok(left.clone()),
        (_, true) => return Ok(right.clone()),
        _ => {}
    }
    let (coarse, fine) = match left.exponent < right.exponent {
        true => (right, left),
        false => (left, right),
    };
    // Far enough below what is kept, any number rounds as a single digit there does.
    let below = (coarse.exponent).min(coarse.adjusted()? - settings.precision - 1) - 1;
    let fine = match !coarse.is_zero() && fine.adjusted()? < below {
        true => &Number::finite(fine.is_negative, fine.coefficient.signum(), below),
        false => fine,
    };
    let (first, second, exponent) = coarse.aligned(fine)?;
    let sum = coarse.signed(first) + fine.signed(second);
    let is_negative = match (sum.is_zero(), signs_differ) {
        (false, _) => sum.is_negative(),
        (true, true) => settings.rounding == Rounding::Floor,
        (true, false) => left.is_negative,
    };
    Number::finite(is_negative, sum.abs(), exponent).fitted(settings)
}

fn multiply(left: &Number, right: &Number, settings: Settings) -> Result<Number> {
    let is_negative = left.is_negative != right.is_negative;
    if left.is_infinite() || right.is_infinite() {
        return match left.is_zero() || right.is_zero() {
            true => signal(&INVALID_OPERATION),
            false => Ok(Number::special(Form::Infinite, is_negative)),
        };
    }
    let product = long::multiply(&left.coefficient, &right.coefficient)?;
    Number::finite(is_negative, product, left.exponent + right.exponent).fitted(settings)
}

/// A result that was found with `extra` more digits than `ideal` as its exponent would give it.
fn settled(whole: BigInt, is_exact: bool, ideal: i64, extra: i64) -> Result<Number> {
    match is_exact {
        true if whole.is_zero() => Ok(Number::finite(false, whole, ideal)),
        true => Number::finite(false, whole, ideal - extra).trimmed(ideal),
        false => Ok(Number::finite(false, whole * 10 + 1, ideal - extra - 1)),
    }
}

fn divide(left: &Number, right: &Number, settings: Settings) -> Result<Number> {
    let is_negative = left.is_negative != right.is_negative;
    match (left.is_infinite(), right.is_infinite()) {
        (true, true) => return signal(&INVALID_OPERATION),
        (true, false) => return Ok(Number::special(Form::Infinite, is_negative)),
        (false, true) => return Number::finite(is_negative, 0.into(), i64::MIN).fitted(settings),
        _ if right.is_zero() && left.is_zero() => return signal(&DIVISION_UNDEFINED),
        _ if right.is_zero() => return signal(&DIVISION_BY_ZERO),
        _ => {}
    }
    let extra = (right.digits()? - left.digits()? + settings.precision + 1).max(0);
    let (whole, rest) = long::divide(&shifted(&left.coefficient, extra)?, &right.coefficient)?;
    let quotient = settled(whole, rest.is_zero(), left.exponent - right.exponent, extra)?;
    quotient.with_sign(is_negative).fitted(settings)
}

/// The quotient towards zero, and the exact remainder.
fn divide_whole(left: &Number, right: &Number, settings: Settings) -> Result<(Number, Number)> {
    if left.is_zero() && right.is_zero() {
        return signal(&DIVISION_UNDEFINED);
    } else if left.is_infinite() || right.is_zero() {
        return signal(&INVALID_OPERATION);
    }
    let quotient = |whole| Number::finite(left.is_negative != right.is_negative, whole, 0);
    let gap = left.adjusted()? - right.adjusted()?;
    if right.is_infinite() || gap < 0 && left.exponent <= right.exponent {
        return Ok((quotient(BigInt::ZERO), left.clone()));
    } else if gap > settings.precision && !left.is_zero() {
        return signal(&DIVISION_IMPOSSIBLE);
    }
    let (dividend, divisor, exponent) = left.aligned(right)?;
    let (whole, rest) = long::divide(&dividend, &divisor)?;
    match quotient(whole) {
        whole if whole.digits()? > settings.precision => signal(&DIVISION_IMPOSSIBLE),
        whole => Ok((whole, Number::finite(left.is_negative, rest, exponent))),
    }
}

fn power(base: &Number, exponent: &Number, settings: Settings) -> Result<Number> {
    let one = Number::of_integer(&1.into());
    let is_whole = !exponent.is_infinite()
        && (exponent.exponent >= 0
            || (exponent.rescaled(0, Rounding::Down)?.order(exponent)?).is_eq());
    if base.is_zero() && exponent.is_zero() || base.is_negative && !base.is_zero() && !is_whole {
        return signal(&INVALID_OPERATION);
    } else if !is_whole {
        return Err(Error::new(
            &exc::NOT_IMPLEMENTED_ERROR,
            "a power of a Decimal needs a whole exponent here; use .sqrt(), or floats",
        ));
    }
    let count = exponent.to_integer(Rounding::Down)?.abs();
    let is_negative = base.is_negative && count.is_odd();
    if count.is_zero() {
        return Ok(one);
    } else if base.is_zero() || base.is_infinite() {
        let grows = base.is_infinite() != exponent.is_negative;
        let form = if grows { Form::Infinite } else { Form::Finite };
        return Ok(Number::special(form, is_negative));
    }
    // CPython's last digit is that of squaring and multiplying with just these guard digits.
    let working = Settings {
        precision: settings.precision + exponent.adjusted()? + 3 + i64::from(exponent.is_negative),
        rounding: Rounding::HalfEven,
    };
    let factor = match exponent.is_negative {
        true => &divide(&one, base, working)?,
        false => base,
    };
    let mut result = factor.clone();
    for bit in (0..count.bits() - 1).rev() {
        result = multiply(&result, &result, working)?;
        if count.bit(bit) {
            result = multiply(&result, factor, working)?;
        }
    }
    result.fitted(settings)
}

/// The root of `above / below`, which is positive, before it is made to fit.
fn root(above: &Number, below: &Number, settings: Settings) -> Result<Number> {
    let (ideal, odd) = above.exponent.div_mod_floor(&2);
    let extra = (settings.precision + 2 + (below.digits()? - above.digits()?) / 2).max(0);
    let scaled = shifted(&above.coefficient, 2 * extra + odd)?;
    let (whole, is_exact) = long::root_of_ratio(&scaled, &below.coefficient)?;
    settled(whole, is_exact, ideal, extra)
}

pub(super) fn square_root(number: &Number, settings: Settings) -> Result<Number> {
    let settings = settings.rounding(Some(Rounding::HalfEven));
    from_nan(&[number], settings).unwrap_or_else(|| match number.form {
        _ if number.is_negative && !number.is_zero() => signal(&INVALID_OPERATION),
        Form::Infinite => Ok(number.clone()),
        _ => root(number, &Number::of_integer(&1.into()), settings)?
            .with_sign(number.is_negative)
            .fitted(settings),
    })
}

/// `above / below`, for `statistics`.
pub fn quotient_of(above: &BigInt, below: &BigInt) -> Result<Number> {
    let [above, below] = [above, below].map(Number::of_integer);
    calculate(BinaryOp::Div, &above, &below)
}

/// The nearest number to the root of `above / below`, for `statistics`.
pub fn root_of(above: &BigInt, below: &BigInt) -> Result<Number> {
    if above.is_zero() {
        return Ok(Number::finite(false, BigInt::ZERO, -1));
    }
    let settings = Settings::current().rounding(Some(Rounding::HalfEven));
    // Rounding twice may miss by a digit, but where it does not, it decides the spelling.
    let twice = square_root(&quotient_of(above, below)?, settings)?;
    let [above, below] = [above, below].map(Number::of_integer);
    let once = root(&above, &below, settings)?.fitted(settings)?;
    Ok(if once.order(&twice)?.is_eq() {
        twice
    } else {
        once
    })
}

/// `+x`, `-x` or `abs(x)`, given the sign that it would have.
pub(super) fn with_sign_fitted(number: &Number, is_negative: bool) -> Result<Number> {
    let settings = Settings::current();
    let may_be_negative = !number.is_zero() || settings.rounding == Rounding::Floor;
    from_nan(&[number], settings)
        .unwrap_or_else(|| (number.with_sign(is_negative && may_be_negative)).fitted(settings))
}

pub(super) fn quantize(number: &Number, pattern: &Number, settings: Settings) -> Result<Number> {
    if let Some(result) = from_nan(&[number, pattern], settings) {
        return result;
    } else if number.is_infinite() && pattern.is_infinite() {
        return Ok(number.clone());
    }
    let fits = |it: &Number| {
        let adjusted = if it.is_zero() {
            pattern.exponent
        } else {
            it.adjusted()?
        };
        Ok::<_, Error>(adjusted <= REACH && adjusted - pattern.exponent < settings.precision)
    };
    let is_in_range = (settings.least_exponent()..=REACH).contains(&pattern.exponent);
    if !number.is_infinite() && !pattern.is_infinite() && is_in_range && fits(number)? {
        let result = number.rescaled(pattern.exponent, settings.rounding)?;
        if fits(&result)? {
            return Ok(result);
        }
    }
    signal(&INVALID_OPERATION)
}
