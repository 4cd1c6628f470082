//! [`Number`]: a sign, a coefficient and an exponent. `-1.50` is 150 with the exponent -2.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Float, Signed, ToPrimitive, Zero};

use super::context::{REACH, Rounding, Settings};
use super::{OVERFLOW, signal};
use crate::runtime::prelude::*;
use crate::runtime::types::int::long::{divide, multiply, power};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Finite,
    Infinite,
    Nan,
    SignalingNan,
}

/// It is plain data, so a session can keep it. `==` compares the spelling, and not the value.
#[derive(Clone, PartialEq)]
pub struct Number {
    pub(super) form: Form,
    pub(super) is_negative: bool,
    /// Never negative. That of a NaN is its payload.
    pub(super) coefficient: BigInt,
    pub(super) exponent: i64,
}

/// `number * 10 ** zeros`.
pub(super) fn shifted(number: &BigInt, zeros: i64) -> Result<BigInt> {
    match zeros {
        _ if zeros <= 0 || number.is_zero() => Ok(number.clone()),
        ..=38 => multiply(number, &10u128.pow(zeros as u32).into()),
        _ => multiply(number, &power(&10.into(), zeros as u64)?),
    }
}

pub(super) fn ten_to(zeros: i64) -> Result<BigInt> {
    shifted(&1.into(), zeros)
}

/// Divides by `factor` as often as that is exact, up to `most` times, and says how often.
pub(super) fn take_out(number: &mut BigInt, factor: u8, most: i64) -> Result<i64> {
    let most = most.min(number.bits() as i64 / i64::from(factor.ilog2()));
    let (mut taken, mut step) = (0, 1);
    // The steps double while they succeed, and halve when they fail.
    while step > 0 {
        if taken + step <= most
            && let (whole, rest) = divide(number, &power(&factor.into(), step as u64)?)?
            && rest.is_zero()
        {
            (*number, taken, step) = (whole, taken + step, 2 * step);
        } else {
            step /= 2;
        }
    }
    Ok(taken)
}

impl Number {
    pub(super) fn finite(is_negative: bool, coefficient: BigInt, exponent: i64) -> Number {
        Number {
            form: Form::Finite,
            is_negative,
            coefficient,
            exponent,
        }
    }

    pub(super) fn special(form: Form, is_negative: bool) -> Number {
        Number {
            form,
            ..Number::finite(is_negative, BigInt::ZERO, 0)
        }
    }

    pub(super) fn of_integer(integer: &BigInt) -> Number {
        meter::charge_later(integer.bits() as usize / 8);
        Number::finite(integer.is_negative(), integer.abs(), 0)
    }

    /// Its exact value, since a half is five tenths.
    pub(super) fn of_float(float: f64) -> Result<Number> {
        let is_negative = float.is_sign_negative();
        let (mantissa, twos, _) = float.integer_decode();
        let zeros = mantissa.trailing_zeros() % 64;
        let (odd, twos) = (mantissa >> zeros, i64::from(twos) + i64::from(zeros));
        Ok(match float {
            0.0 => Number::special(Form::Finite, is_negative),
            _ if float.is_nan() => Number::special(Form::Nan, false),
            _ if float.is_infinite() => Number::special(Form::Infinite, is_negative),
            _ if twos >= 0 => Number::finite(is_negative, BigInt::from(odd) << twos, 0),
            _ => Number::finite(is_negative, power(&5.into(), -twos as u64)? * odd, twos),
        })
    }

    pub(super) fn with_sign(&self, is_negative: bool) -> Number {
        meter::charge_later(self.size());
        Number {
            is_negative,
            ..self.clone()
        }
    }

    /// The bytes of its coefficient.
    pub fn size(&self) -> usize {
        self.coefficient.bits().div_ceil(64) as usize * 8
    }

    /// If it is finite, its coefficient with its sign, and its exponent.
    pub fn parts(&self) -> Option<(BigInt, i64)> {
        (self.form == Form::Finite).then(|| (self.signed(self.coefficient.clone()), self.exponent))
    }

    pub(super) fn signed(&self, magnitude: BigInt) -> BigInt {
        if self.is_negative {
            -magnitude
        } else {
            magnitude
        }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.form == Form::Finite && self.coefficient.is_zero()
    }

    pub(super) fn is_infinite(&self) -> bool {
        self.form == Form::Infinite
    }

    pub(super) fn is_nan(&self) -> bool {
        self.form >= Form::Nan
    }

    /// How many digits its coefficient has.
    pub(super) fn digits(&self) -> Result<i64> {
        if let Some(small) = self.coefficient.to_u128() {
            return Ok(small.checked_ilog10().map_or(1, |log| i64::from(log) + 1));
        }
        // Its bits leave two counts possible.
        let fewer = ((self.coefficient.bits() - 1) as f64 * std::f64::consts::LOG10_2) as i64 + 1;
        Ok(fewer + i64::from(self.coefficient >= ten_to(fewer)?))
    }

    /// The exponent of its first digit.
    pub(super) fn adjusted(&self) -> Result<i64> {
        Ok(self.exponent + self.digits()? - 1)
    }

    /// The same finite number with another exponent, padded or rounded.
    pub(super) fn rescaled(&self, exponent: i64, rounding: Rounding) -> Result<Number> {
        let with = |coefficient| Number::finite(self.is_negative, coefficient, exponent);
        if exponent <= self.exponent || self.is_zero() {
            return shifted(&self.coefficient, self.exponent - exponent).map(with);
        }
        // To drop more than all digits and a zero changes nothing.
        let unit = ten_to((exponent - self.exponent).min(self.digits()? + 1))?;
        let (kept, dropped) = divide(&self.coefficient, &unit)?;
        let against_half = (&dropped * 2u8).cmp(&unit);
        let goes_up = match rounding {
            _ if dropped.is_zero() => false,
            Rounding::Ceiling => !self.is_negative,
            Rounding::Floor => self.is_negative,
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::HalfUp => against_half.is_ge(),
            Rounding::HalfDown => against_half.is_gt(),
            Rounding::HalfEven => against_half.is_gt() || against_half.is_eq() && kept.is_odd(),
            Rounding::Up05 => (&kept % 5u8).is_zero(),
        };
        Ok(with(kept + u8::from(goes_up)))
    }

    /// [`Number::rescaled`] to this many digits, also where `9.99` carries over to `10.0`.
    pub(super) fn with_digits(&self, digits: i64, rounding: Rounding) -> Result<Number> {
        let once = self.rescaled(self.adjusted()? + 1 - digits, rounding)?;
        match once.digits()? > digits {
            true => once.rescaled(once.exponent + 1, rounding),
            false => Ok(once),
        }
    }

    /// An exact result, made to fit the settings.
    pub(super) fn fitted(mut self, settings: Settings) -> Result<Number> {
        let least = settings.least_exponent();
        if self.is_nan() && self.digits()? > settings.precision {
            self.coefficient = divide(&self.coefficient, &ten_to(settings.precision)?)?.1;
        } else if self.is_zero() {
            self.exponent = self.exponent.clamp(least, REACH);
        } else if self.form == Form::Finite {
            if self.exponent < least && self.adjusted()? < -REACH {
                self = self.rescaled(least, settings.rounding)?;
            } else if self.digits()? > settings.precision {
                self = self.with_digits(settings.precision, settings.rounding)?;
            }
            if self.adjusted()? > REACH {
                return signal(&OVERFLOW);
            }
        }
        Ok(self)
    }

    /// Drops zeros from its end, but does not raise its exponent past `exponent`.
    pub(super) fn trimmed(mut self, exponent: i64) -> Result<Number> {
        self.exponent += take_out(&mut self.coefficient, 10, exponent - self.exponent)?;
        Ok(self)
    }

    /// The coefficients of two finite numbers, at the lesser of their exponents.
    pub(super) fn aligned(&self, other: &Number) -> Result<(BigInt, BigInt, i64)> {
        let exponent = self.exponent.min(other.exponent);
        let at = |it: &Number| shifted(&it.coefficient, it.exponent - exponent);
        Ok((at(self)?, at(other)?, exponent))
    }

    /// Compares the values. Neither is a NaN.
    pub(super) fn order(&self, other: &Number) -> Result<Ordering> {
        meter::charge_bytes(self.size() + other.size())?;
        let sign = |it: &Number| i8::from(!it.is_zero()) * if it.is_negative { -1 } else { 1 };
        if sign(self) != sign(other) || self.is_zero() {
            return Ok(sign(self).cmp(&sign(other)));
        }
        let mut sizes = (self.form, self.adjusted()?).cmp(&(other.form, other.adjusted()?));
        if sizes.is_eq() {
            let (own, others, _) = self.aligned(other)?;
            sizes = own.cmp(&others);
        }
        Ok(if self.is_negative {
            sizes.reverse()
        } else {
            sizes
        })
    }

    /// Fails as a conversion to `target` does, unless it is finite.
    pub(super) fn check_finite(&self, target: &str) -> Result<()> {
        match self.form {
            Form::Finite => Ok(()),
            Form::Infinite => Err(Error::overflow_error(format!(
                "cannot convert Infinity to {target}"
            ))),
            _ => Err(Error::value_error(format!(
                "cannot convert NaN to {target}"
            ))),
        }
    }

    pub(super) fn to_integer(&self, rounding: Rounding) -> Result<BigInt> {
        self.check_finite("integer")?;
        Ok(self.signed(self.rescaled(0, rounding)?.coefficient))
    }
}
