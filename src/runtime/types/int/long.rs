//! The operations on big integers that take more than linear time.
//!
//! Each is charged in full before it starts, and then runs in pieces, so that a timeout or Ctrl-C is noticed in time.

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, Signed};

use crate::runtime::prelude::*;

/// The work in one piece, in products of two words. It takes some tens of milliseconds.
const PIECE: f64 = 2e7;
const PRODUCTS_PER_STEP: f64 = 8.0;

fn words(bits: u64) -> f64 {
    bits.div_ceil(64) as f64
}

/// Karatsuba's method multiplies pieces of the shorter length in the time of that length to the power 1.585.
fn work_of_product(left_bits: u64, right_bits: u64) -> f64 {
    let (short, long) = (
        words(left_bits.min(right_bits)),
        words(left_bits.max(right_bits)),
    );
    long * if short < 32.0 {
        short
    } else {
        4.0 * short.powf(0.585)
    }
}

fn work_of_quotient(dividend_bits: u64, divisor_bits: u64) -> f64 {
    (words(dividend_bits.saturating_sub(divisor_bits)) + 1.0) * words(divisor_bits)
}

fn charge(work: f64, result_bits: u64) -> Result<()> {
    // The parts of a result take about as much again while they are put together.
    meter::reserve(result_bits as usize / 4)?;
    meter::charge(1 + (work / PRODUCTS_PER_STEP) as usize)
}

/// The bits from `at` up, and those below.
fn split(number: &BigUint, at: u64) -> (BigUint, BigUint) {
    let high = number >> at;
    let low = number - (&high << at);
    (high, low)
}

/// `left * right`.
pub fn multiply(left: &BigInt, right: &BigInt) -> Result<BigInt> {
    charge(
        work_of_product(left.bits(), right.bits()),
        left.bits() + right.bits(),
    )?;
    Ok(BigInt::from_biguint(
        left.sign() * right.sign(),
        product(left.magnitude(), right.magnitude(), PIECE)?,
    ))
}

fn product(left: &BigUint, right: &BigUint, piece: f64) -> Result<BigUint> {
    if work_of_product(left.bits(), right.bits()) <= piece {
        return Ok(left * right);
    }
    meter::settle()?;
    let half = left.bits().max(right.bits()) / 2;
    let ((left_high, left_low), (right_high, right_low)) = (split(left, half), split(right, half));
    let (high, low) = (
        product(&left_high, &right_high, piece)?,
        product(&left_low, &right_low, piece)?,
    );
    let middle = product(&(left_high + left_low), &(right_high + right_low), piece)? - &high - &low;
    Ok((((high << half) + middle) << half) + low)
}

/// The floor of a quotient, and the remainder. `divisor` is not zero.
pub fn divide(dividend: &BigInt, divisor: &BigInt) -> Result<(BigInt, BigInt)> {
    charge(
        work_of_quotient(dividend.bits(), divisor.bits()),
        dividend.bits(),
    )?;
    let (whole, rest) = quotient(dividend.magnitude(), divisor.magnitude(), PIECE)?;
    let whole = BigInt::from_biguint(dividend.sign() * divisor.sign(), whole);
    let rest = BigInt::from_biguint(dividend.sign(), rest);
    Ok(if rest.sign() == -divisor.sign() {
        (whole - 1, rest + divisor)
    } else {
        (whole, rest)
    })
}

fn quotient(dividend: &BigUint, divisor: &BigUint, piece: f64) -> Result<(BigUint, BigUint)> {
    let half = dividend.bits().saturating_sub(divisor.bits()) / 2;
    if half < 64 || work_of_quotient(dividend.bits(), divisor.bits()) <= piece {
        return Ok(dividend.div_rem(divisor));
    }
    meter::settle()?;
    let (high, low) = split(dividend, half);
    let (upper, rest) = quotient(&high, divisor, piece)?;
    let (lower, rest) = quotient(&((rest << half) + low), divisor, piece)?;
    Ok(((upper << half) + lower, rest))
}

/// `base ** exponent`.
pub fn power(base: &BigInt, exponent: u64) -> Result<BigInt> {
    // The factors of two are only a shift.
    let twos = base.trailing_zeros().unwrap_or(0);
    let odd = base.magnitude() >> twos;
    let odd_bits = if odd.is_one() {
        0
    } else {
        odd.bits().saturating_mul(exponent)
    };
    let shift = twos.saturating_mul(exponent);
    charge(
        2.0 * work_of_product(odd_bits / 2, odd_bits / 2),
        odd_bits.saturating_add(shift),
    )?;
    let mut result = BigUint::one();
    for bit in (0..u64::BITS - exponent.leading_zeros()).rev() {
        result = product(&result, &result, PIECE)?;
        if exponent >> bit & 1 == 1 {
            result = product(&result, &odd, PIECE)?;
        }
    }
    let sign = if base.is_negative() && exponent.is_odd() {
        Sign::Minus
    } else {
        Sign::Plus
    };
    Ok(BigInt::from_biguint(sign, result << shift))
}

/// The floor of the square root of `above / below`, and whether it is exact. Neither is negative.
pub fn root_of_ratio(above: &BigInt, below: &BigInt) -> Result<(BigInt, bool)> {
    let (square, rest) = divide(above, below)?;
    // Newton's method comes down to the root from any start above it.
    let mut root = BigInt::one() << square.bits().div_ceil(2);
    while root.is_positive()
        && let nearer = (divide(&square, &root)?.0 + &root) >> 1u8
        && nearer < root
    {
        root = nearer;
    }
    let is_exact = !rest.is_positive() && multiply(&root, &root)? == square;
    Ok((root, is_exact))
}

/// `pow(base, exponent, modulus)`, where `base` is already reduced and `exponent` is not negative.
pub fn modular_power(base: &BigInt, exponent: &BigInt, modulus: &BigInt) -> Result<BigInt> {
    let work = 4.0 * exponent.bits() as f64 * (words(modulus.bits()) + 2.0).powi(2);
    if work <= PIECE {
        charge(work, modulus.bits())?;
        return Ok(base.modpow(exponent, modulus));
    }
    let mut result = divide(&BigInt::one(), modulus)?.1;
    for bit in (0..exponent.bits()).rev() {
        result = divide(&multiply(&result, &result)?, modulus)?.1;
        if exponent.bit(bit) {
            result = divide(&multiply(&result, base)?, modulus)?.1;
        }
    }
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_in_pieces_gives_the_same_results() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let mut number =
                || BigUint::new((0..random.usize(1..200)).map(|_| random.u32(1..)).collect());
            let (left, right) = (number(), number());
            assert_eq!(product(&left, &right, 20.0).unwrap(), &left * &right);
            assert_eq!(quotient(&left, &right, 20.0).unwrap(), left.div_rem(&right));
        }
    }
}
