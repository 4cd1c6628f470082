//! [`Number`]s to and from text.

use num_bigint::BigInt;
use num_traits::Zero;

use super::context::{Settings, WIDEST};
use super::number::{Form, Number, shifted, ten_to};
use super::{CONVERSION_SYNTAX, INVALID_OPERATION, signal};
use crate::base::unicode::is_space;
use crate::runtime::prelude::*;
use crate::runtime::types::format::Spec;
use crate::runtime::types::int::long;
use crate::runtime::types::number::{normalize, split_sign};

/// More digits than this are converted in halves, which are charged and can be stopped.
const FEW_DIGITS: usize = 1000;

pub(super) fn read_digits(digits: &str) -> Result<BigInt> {
    if digits.len() <= FEW_DIGITS {
        meter::charge(1 + digits.len() / 4)?;
        return Ok(digits.parse().unwrap_or_default());
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Ok(shifted(&read_digits(high)?, low.len() as i64)? + read_digits(low)?)
}

pub(super) fn write_digits(number: &BigInt) -> Result<String> {
    let about = number.bits() as usize * 3 / 10;
    meter::reserve(2 * about)?;
    if about <= FEW_DIGITS {
        return meter::charge(1 + about / 4).map(|()| number.to_string());
    }
    let (high, low) = long::divide(number, &ten_to(about as i64 / 2)?)?;
    let (high, low) = (write_digits(&high)?, write_digits(&low)?);
    Ok(high + &zeros((about / 2 - low.len()) as i64)? + &low)
}

fn zeros(count: i64) -> Result<String> {
    let count = count.max(0) as usize;
    meter::reserve(count.saturating_mul(3))?;
    meter::charge_bytes(count).map(|()| "0".repeat(count))
}

/// Fails if no `Decimal` can have such an exponent.
pub(super) fn within_limits(number: Number) -> Result<Number> {
    match (1 - 2 * WIDEST..=WIDEST).contains(&number.exponent) && number.adjusted()? <= WIDEST {
        true => Ok(number),
        false => signal(&INVALID_OPERATION),
    }
}

/// `Decimal(text)`.
pub(super) fn read(text: &str) -> Result<Number> {
    meter::reserve(3 * text.len())?;
    meter::charge(text.len() / 4)?;
    let text = text.trim_matches(is_space);
    if text.contains(is_space) {
        return signal(&CONVERSION_SYNTAX);
    }
    let text = normalize(text).replace('_', "").to_ascii_lowercase();
    let (is_negative, text) = split_sign(&text);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if matches!(text, "inf" | "infinity") {
        return Ok(Number::special(Form::Infinite, is_negative));
    }
    for (word, form) in [("nan", Form::Nan), ("snan", Form::SignalingNan)] {
        if let Some(payload) = text.strip_prefix(word).filter(|rest| is_digits(rest)) {
            return Ok(Number {
                coefficient: read_digits(payload)?,
                ..Number::special(form, is_negative)
            });
        }
    }
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    if [&digits, split_sign(exponent).1]
        .iter()
        .any(|part| part.is_empty() || !is_digits(part))
    {
        return signal(&CONVERSION_SYNTAX);
    }
    let exponent = (exponent.parse().unwrap_or(i64::MIN)).saturating_sub(fraction.len() as i64);
    within_limits(Number::finite(is_negative, read_digits(&digits)?, exponent))
}

/// A number without its sign, in the notation of the code `e`, `f` or `g`, or their capitals.
fn unsigned(number: &Number, code: char, forces_point: bool) -> Result<String> {
    let digits = write_digits(&number.coefficient)?;
    let payload = if number.coefficient.is_zero() {
        ""
    } else {
        &digits
    };
    match number.form {
        Form::Finite => {}
        Form::Infinite => return Ok("Infinity".to_owned()),
        Form::Nan => return Ok(format!("NaN{payload}")),
        Form::SignalingNan => return Ok(format!("sNaN{payload}")),
    }
    // How many digits stand before the point when no exponent is written.
    let plain = number.exponent + digits.len() as i64;
    let before = match code {
        'f' | 'F' => plain,
        'g' | 'G' if number.exponent <= 0 && plain > -6 => plain,
        _ => 1,
    };
    let (whole, fraction) = digits.split_at(before.clamp(0, digits.len() as i64) as usize);
    let mut text = whole.to_owned() + &zeros(before.max(1) - whole.len() as i64)?;
    if forces_point || !fraction.is_empty() {
        text.extend([".", &zeros(-before)?, fraction]);
    }
    if before != plain || matches!(code, 'e' | 'E') {
        text.push(if code.is_lowercase() { 'e' } else { 'E' });
        text += &format!("{:+}", plain - before);
    }
    Ok(text)
}

/// `str(number)`.
pub(super) fn write(number: &Number) -> Result<String> {
    let sign = if number.is_negative { "-" } else { "" };
    Ok(sign.to_owned() + &unsigned(number, 'G', false)?)
}

/// `format(number, spec)`.
pub(super) fn format(number: &Number, spec: &str) -> Result<String> {
    let invalid = || Error::value_error("invalid format string");
    let is_zero_padded = (spec.rsplit(['<', '>', '^', '=']).next()).is_some_and(|rest| {
        rest.trim_start_matches(['+', '-', ' ', 'z', '#'])
            .starts_with('0')
    });
    let mut spec = Spec::parse(spec).ok_or_else(invalid)?;
    let code = match spec.code.unwrap_or('G') {
        _ if is_zero_padded && spec.align.is_some() => return Err(invalid()),
        'n' if spec.grouping.is_none() => 'g',
        '%' => 'f',
        code @ ('e' | 'E' | 'f' | 'F' | 'g' | 'G') => code,
        _ => return Err(invalid()),
    };
    let places = spec.precision.map(|places| places as i64);
    if places > Some(WIDEST) {
        return Err(invalid());
    }
    let (mut shown, rounding) = (number.clone(), Settings::current().rounding);
    let is_percent = spec.code == Some('%');
    shown.exponent += 2 * i64::from(is_percent);
    // A zero has no digits to pad, so the code `e` gets them as places, and its exponent afterwards.
    let mut power_of_zero = None;
    match (code, places) {
        _ if shown.form != Form::Finite && spec.zero => (spec.zero, spec.fill) = (false, ' '),
        _ if shown.form != Form::Finite => {}
        ('f' | 'F', Some(places)) => shown = shown.rescaled(-places, rounding)?,
        ('f' | 'F', None) if shown.is_zero() => shown.exponent = shown.exponent.min(0),
        ('e' | 'E', _) if shown.is_zero() => {
            power_of_zero = Some(shown.exponent + places.unwrap_or(0));
            shown.exponent = -places.unwrap_or(0);
        }
        ('e' | 'E', Some(places)) => shown = shown.with_digits(places + 1, rounding)?,
        ('g' | 'G', Some(most)) if shown.digits()? > most.max(1) => {
            shown = shown.with_digits(most.max(1), rounding)?;
        }
        _ => {}
    }
    let mut body = match power_of_zero {
        Some(power) => format!("{}{code}{power:+}", unsigned(&shown, 'f', spec.alternate)?),
        None => unsigned(&shown, code, spec.alternate)?,
    };
    body.extend(is_percent.then_some('%'));
    let is_negative = shown.is_negative && !(spec.no_negative_zero && shown.is_zero());
    let whole = body.bytes().take_while(u8::is_ascii_digit).count();
    let mut out = String::new();
    spec.write_number(&mut out, is_negative, "", &body, whole)?;
    Ok(out)
}
