//! The functions of `math` on many numbers. Those on floats round once, at the end.

use crate::runtime::prelude::*;
use crate::runtime::types::sequence;

/// An exact sum of finite floats, as parts that do not overlap, smallest first (Shewchuk's method).
#[derive(Default)]
struct ExactSum(Vec<f64>);

impl ExactSum {
    /// Returns `false` on an overflow, after which the sum means nothing.
    fn add(&mut self, mut term: f64) -> bool {
        self.0.retain_mut(|part| {
            let (large, small) = if term.abs() < part.abs() {
                (*part, term)
            } else {
                (term, *part)
            };
            term = large + small;
            *part = small - (term - large);
            *part != 0.0
        });
        if term != 0.0 {
            self.0.push(term);
        }
        term.is_finite()
    }

    fn add_product(&mut self, left: f64, right: f64) -> bool {
        let rounded = left * right;
        self.add(rounded) && self.add(left.mul_add(right, -rounded))
    }

    fn rounded(&self) -> f64 {
        let mut parts = self.0.iter().rev();
        let mut total = parts.next().copied().unwrap_or(0.0);
        while let Some(&part) = parts.next() {
            let lost = part - ((total + part) - total);
            total += part;
            if lost != 0.0 {
                // An exact tie went to the even side. If smaller parts tip it the other way, follow them.
                let is_tipped = parts
                    .next()
                    .is_some_and(|&next| (next < 0.0) == (lost < 0.0));
                let away = total + lost * 2.0;
                return if is_tipped && away - total == lost * 2.0 {
                    away
                } else {
                    total
                };
            }
        }
        total
    }
}

pub fn fsum(vm: &mut Vm, terms: Iter) -> Result<f64> {
    let (mut sum, mut infinities, mut has_nan) = (ExactSum::default(), 0.0_f64, false);
    while let Some(term) = terms.next(vm)? {
        let term = term.to_float()?;
        if !term.is_finite() {
            sum = ExactSum::default();
            has_nan |= term.is_nan();
            infinities += if term.is_nan() { 0.0 } else { term };
        } else if !sum.add(term) {
            return Err(Error::overflow_error("intermediate overflow in fsum"));
        }
    }
    match infinities {
        _ if infinities.is_nan() => Err(Error::value_error("-inf + inf in fsum")),
        _ if has_nan => Ok(f64::NAN),
        0.0 => Ok(sum.rounded()),
        _ => Ok(infinities),
    }
}

pub fn prod(vm: &mut Vm, factors: Iter, mut product: Value) -> Result<Value> {
    while let Some(factor) = factors.next(vm)? {
        product = vm.binary(BinaryOp::Mul, &product, &factor)?;
    }
    Ok(product)
}

/// As in CPython, only the first stretch of products that have a float in them is summed exactly.
pub fn sumprod(vm: &mut Vm, lefts: Iter, rights: Iter) -> Result<Value> {
    let next_pair = |vm: &mut Vm| match (lefts.next(vm)?, rights.next(vm)?) {
        (Some(left), Some(right)) => Ok(Some((left, right))),
        (None, None) => Ok(None),
        _ => Err(Error::value_error("Inputs are not the same length")),
    };
    let add_product = |vm: &mut Vm, total: &Value, (left, right): &(Value, Value)| {
        let product = vm.binary(BinaryOp::Mul, left, right)?;
        vm.binary(BinaryOp::Add, total, &product)
    };
    let (mut total, mut pair) = (Value::Int(0), next_pair(vm)?);
    while let Some(integers @ (Value::Int(_), Value::Int(_))) = &pair {
        total = add_product(vm, &total, integers)?;
        pair = next_pair(vm)?;
    }
    let (mut exact, mut stretch) = (ExactSum::default(), None);
    while let Some((Value::Float(float), other) | (other, Value::Float(float))) = &pair
        && !matches!(other, Value::Object(_))
        && other
            .to_float()
            .is_ok_and(|other| exact.add_product(float.get(), other))
    {
        stretch = Some(exact.rounded());
        pair = next_pair(vm)?;
    }
    if let Some(stretch) = stretch {
        total = vm.binary(BinaryOp::Add, &total, &stretch.into())?;
    }
    while let Some(others) = &pair {
        total = add_product(vm, &total, others)?;
        pair = next_pair(vm)?;
    }
    Ok(total)
}

/// The length of a vector.
fn norm(coordinates: &[f64]) -> Result<f64> {
    meter::charge(coordinates.len())?;
    let largest = coordinates
        .iter()
        .fold(0.0_f64, |largest, it| largest.max(it.abs()));
    if largest.is_finite() && coordinates.iter().any(|it| it.is_nan()) {
        return Ok(f64::NAN);
    }
    if largest == 0.0 || largest.is_infinite() {
        return Ok(largest);
    }
    // Scaling by a power of two is exact, and keeps the squares from overflowing.
    let (_, exponent) = libm::frexp(largest);
    let mut squares = ExactSum::default();
    for coordinate in coordinates {
        let scaled = libm::ldexp(*coordinate, -exponent);
        squares.add_product(scaled, scaled);
    }
    // One of Newton's steps makes up for the rounding before the root.
    let root = squares.rounded().sqrt();
    squares.add_product(-root, root);
    Ok(libm::ldexp(
        root + squares.rounded() / (2.0 * root),
        exponent,
    ))
}

pub fn hypot(coordinates: &[Value]) -> Result<f64> {
    norm(
        &coordinates
            .iter()
            .map(Value::to_float)
            .collect::<Result<Vec<_>>>()?,
    )
}

pub fn dist(vm: &mut Vm, from: &Value, to: &Value) -> Result<f64> {
    let (from, to) = (sequence::items_of(vm, from)?, sequence::items_of(vm, to)?);
    if from.len() != to.len() {
        return Err(Error::value_error(
            "both points must have the same number of dimensions",
        ));
    }
    let gaps = from
        .iter()
        .zip(&to)
        .map(|(from, to)| Ok(from.to_float()? - to.to_float()?));
    norm(&gaps.collect::<Result<Vec<_>>>()?)
}
