//! `math`. The functions of one or two floats are here, those of integers in `integer`, those of
//! many numbers in `sums`, and `gamma` has a file to itself.
//!
//! Where Rust's standard library calls the C library, as CPython does, it is used, so that the last
//! digits agree. The `libm` crate has the rest.

mod gamma;
mod integer;
pub mod sums;

use std::f64::consts::{E, PI, TAU};

use num_traits::{Signed, ToPrimitive};

use crate::runtime::prelude::*;
use crate::runtime::types::{int, sequence};

pub static MODULE: Module = Module {
    functions: natives! {
        "acos" => (|x| with_poles(x, f64::acos))(x, /),
        "acosh" => (|x| with_poles(x, libm::acosh))(x, /),
        "asin" => (|x| with_poles(x, f64::asin))(x, /),
        "asinh" => (libm::asinh)(x, /),
        "atan" => (f64::atan)(x, /),
        "atan2" => (f64::atan2)(y, x, /),
        "atanh" => (|x| with_poles(x, libm::atanh))(x, /),
        "cbrt" => (f64::cbrt)(x, /),
        "ceil" => (|x| whole(x, Numeric::Ceil, f64::ceil))(x, /),
        "comb" => (integer::comb)(vm, n, k, /),
        "copysign" => (f64::copysign)(x, y, /),
        "cos" => (|x| with_poles(x, f64::cos))(x, /),
        "cosh" => (|x| growing(x, f64::cosh))(x, /),
        "degrees" => (|x: f64| x * (180.0 / PI))(x, /),
        "dist" => (sums::dist)(vm, p, q, /),
        "erf" => (libm::erf)(x, /),
        "erfc" => (libm::erfc)(x, /),
        "exp" => (|x| growing(x, f64::exp))(x, /),
        "exp2" => (|x| growing(x, f64::exp2))(x, /),
        "expm1" => (|x| growing(x, f64::exp_m1))(x, /),
        "fabs" => (f64::abs)(x, /),
        "factorial" => (integer::factorial)(vm, n, /),
        "floor" => (|x| whole(x, Numeric::Floor, f64::floor))(x, /),
        fma(x, y, z, /),
        "fmod" => (|x, y| defined(x % y, &[x, y]))(x, y, /),
        "frexp" => (libm::frexp)(x, /),
        "fsum" => (sums::fsum)(vm, seq, /),
        "gamma" => (gamma::gamma)(x, /),
        "gcd" => (integer::gcd)(vm, *integers),
        "hypot" => (sums::hypot)(*coordinates),
        isclose(a, b, *, rel_tol = 1e-9, abs_tol = 0.0),
        "isfinite" => (f64::is_finite)(x, /),
        "isinf" => (f64::is_infinite)(x, /),
        "isnan" => (f64::is_nan)(x, /),
        "isqrt" => (integer::isqrt)(vm, n, /),
        "lcm" => (integer::lcm)(vm, *integers),
        ldexp(x, i, /),
        "lgamma" => (gamma::lgamma)(x, /),
        log(x, base?, /),
        "log10" => (|x| logarithm(x, f64::log10))(x, /),
        "log1p" => (|x| with_poles(x, f64::ln_1p))(x, /),
        "log2" => (|x| logarithm(x, f64::log2))(x, /),
        "modf" => (libm::modf)(x, /),
        nextafter(x, y, /, *, steps = None),
        "perm" => (integer::perm)(vm, n, k = None, /),
        pow(x, y, /),
        "prod" => (sums::prod)(vm, iterable, /, *, start = Value::Int(1)),
        "radians" => (|x: f64| x * (PI / 180.0))(x, /),
        "remainder" => (|x, y| defined(libm::remainder(x, y), &[x, y]))(x, y, /),
        "sin" => (|x| with_poles(x, f64::sin))(x, /),
        "sinh" => (|x| growing(x, f64::sinh))(x, /),
        "sqrt" => (|x| with_poles(x, f64::sqrt))(x, /),
        "sumprod" => (sums::sumprod)(vm, p, q, /),
        "tan" => (|x| with_poles(x, f64::tan))(x, /),
        "tanh" => (f64::tanh)(x, /),
        trunc(x, /),
        ulp(x, /),
    },
    values: natives! {
        "e" => (|| E)(),
        "inf" => (|| f64::INFINITY)(),
        "nan" => (|| f64::NAN)(),
        "pi" => (|| PI)(),
        "tau" => (|| TAU)(),
    },
    ..Module::named("math")
};

fn domain_error() -> Error {
    Error::value_error("math domain error")
}

fn range_error() -> Error {
    Error::overflow_error("math range error")
}

/// A result that may be NaN only if an argument was.
fn defined(result: f64, args: &[f64]) -> Result<f64> {
    if result.is_nan() && !args.iter().any(|arg| arg.is_nan()) {
        Err(domain_error())
    } else {
        Ok(result)
    }
}

/// A function for which an infinite result means that `x` is outside the domain.
fn with_poles(x: f64, function: fn(f64) -> f64) -> Result<f64> {
    growing(x, function).map_err(|_| domain_error())
}

/// A function for which an infinite result means an overflow.
fn growing(x: f64, function: impl FnOnce(f64) -> f64) -> Result<f64> {
    let result = defined(function(x), &[x])?;
    if result.is_infinite() && x.is_finite() {
        Err(range_error())
    } else {
        Ok(result)
    }
}

fn whole(x: &Value, op: Numeric, round: fn(f64) -> f64) -> Result<Value> {
    match x {
        Value::Big(_) => Ok(x.clone()),
        _ if let Some(whole) = x.numeric(op)? => Ok(whole),
        _ => x.as_int().map_or_else(
            || int::from_float(round(x.to_float()?)),
            |small| Ok(small.into()),
        ),
    }
}

fn trunc(x: &Value) -> Result<Value> {
    if let Some(whole) = x.numeric(Numeric::Trunc)? {
        return Ok(whole);
    }
    if x.as_int().is_none() && !matches!(x, Value::Big(_) | Value::Float(_)) {
        return Err(Error::type_error(format!(
            "type {} doesn't define __trunc__ method",
            x.type_name()
        )));
    }
    whole(x, Numeric::Trunc, f64::trunc)
}

fn fma(x: f64, y: f64, z: f64) -> Result<f64> {
    let result = defined(x.mul_add(y, z), &[x, y, z])
        .map_err(|_| Error::value_error("invalid operation in fma"))?;
    if result.is_infinite() && [x, y, z].iter().all(|arg| arg.is_finite()) {
        return Err(Error::overflow_error("overflow in fma"));
    }
    Ok(result)
}

fn isclose(a: f64, b: f64, relative: f64, absolute: f64) -> Result<bool> {
    if relative < 0.0 || absolute < 0.0 {
        return Err(Error::value_error("tolerances must be non-negative"));
    }
    let gap = (a - b).abs();
    let is_near = gap <= (relative * a).abs() || gap <= (relative * b).abs() || gap <= absolute;
    Ok(a == b || a.is_finite() && b.is_finite() && is_near)
}

fn ldexp(x: f64, exponent: &Value) -> Result<f64> {
    let exponent = sequence::clamped(exponent);
    let exponent = exponent
        .ok_or_else(|| Error::type_error("Expected an int as second argument to ldexp."))?;
    growing(x, |x| {
        libm::ldexp(x, exponent.clamp(-10_000, 10_000) as i32)
    })
}

/// It takes integers of any size.
pub fn logarithm(x: &Value, function: fn(f64) -> f64) -> Result<f64> {
    match (x, x.to_float()) {
        (Value::Big(big), Err(_)) if big.is_positive() => {
            // The lowest bit stands for all that were cut off, so that the rest rounds as the whole would.
            let cut = big.bits() - 64;
            meter::charge_bytes(cut as usize / 8)?;
            let top =
                (&**big >> cut).to_u64().unwrap_or(0) | u64::from(big.trailing_zeros() < Some(cut));
            let (fraction, exponent) = libm::frexp(top as f64);
            Ok(function(fraction) + function(2.0) * (cut + exponent as u64) as f64)
        }
        (Value::Big(_), Err(_)) => Err(domain_error()),
        (_, float) => with_poles(float?, function),
    }
}

fn log(x: &Value, base: Option<&Value>) -> Result<f64> {
    let natural = logarithm(x, f64::ln)?;
    match base.map(|base| logarithm(base, f64::ln)).transpose()? {
        Some(0.0) => Err(Error::zero_division_error("float division by zero")),
        Some(divisor) => Ok(natural / divisor),
        None => Ok(natural),
    }
}

fn nextafter(x: f64, y: f64, steps: Option<integer::Integer>) -> Result<f64> {
    let steps = match steps {
        Some(steps) if steps.is_negative() => {
            return Err(Error::value_error("steps must be a non-negative integer"));
        }
        Some(steps) if steps.saturated() == i64::MAX => i128::MAX,
        Some(steps) => steps.saturated().into(),
        None => 1,
    };
    if steps == 0 || x.is_nan() || y.is_nan() {
        return Ok(if steps == 0 { x } else { x + y });
    }
    // Neighbouring floats have neighbouring ranks, and the two zeros share one.
    let rank = |float: f64| i128::from(float.abs().to_bits()) * if float < 0.0 { -1 } else { 1 };
    let distance = rank(y) - rank(x);
    if distance.abs() <= steps && (distance == 0 || y != 0.0) {
        return Ok(y);
    }
    let reached = rank(x) + steps.min(distance.abs()) * distance.signum();
    let sign = if reached == 0 { x } else { reached as f64 };
    Ok(f64::from_bits(reached.unsigned_abs() as u64).copysign(sign))
}

fn pow(x: f64, y: f64) -> Result<f64> {
    let result = defined(x.powf(y), &[x, y])?;
    if result.is_infinite() && x.is_finite() && y.is_finite() {
        return Err(if x == 0.0 {
            domain_error()
        } else {
            range_error()
        });
    }
    Ok(result)
}

fn ulp(x: f64) -> f64 {
    match x.abs() {
        x if !x.is_finite() => x,
        f64::MAX => f64::MAX - f64::MAX.next_down(),
        x => x.next_up() - x,
    }
}
