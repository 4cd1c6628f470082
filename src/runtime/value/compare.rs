//! Equality and order of values: [`Value::equals`] and [`Value::compare`].

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed};

use super::{Dict, DictKind, Set, Value};
use crate::runtime::error::{Error, Result};
use crate::runtime::meter;

/// A comparison operator.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Comparison {
    // The bits say whether it holds for less, equal and greater.
    Lt = 0b001,
    Eq = 0b010,
    Le = 0b011,
    Gt = 0b100,
    Ne = 0b101,
    Ge = 0b110,
}

impl Comparison {
    /// Whether the comparison is true of two operands that are ordered so.
    #[inline]
    pub fn holds(self, ordering: Ordering) -> bool {
        (self as u8 >> (ordering as i8 + 1)) & 1 == 1
    }

    /// The comparison that means the same with the operands swapped.
    pub fn mirrored(self) -> Comparison {
        match self {
            Comparison::Lt => Comparison::Gt,
            Comparison::Le => Comparison::Ge,
            Comparison::Gt => Comparison::Lt,
            Comparison::Ge => Comparison::Le,
            Comparison::Eq | Comparison::Ne => self,
        }
    }

    /// The comparison that holds of two integers when this one does not.
    pub fn negated(self) -> Comparison {
        match self {
            Comparison::Lt => Comparison::Ge,
            Comparison::Le => Comparison::Gt,
            Comparison::Gt => Comparison::Le,
            Comparison::Ge => Comparison::Lt,
            Comparison::Eq => Comparison::Ne,
            Comparison::Ne => Comparison::Eq,
        }
    }

    pub fn symbol(self) -> &'static str {
        ["<", "==", "<=", ">", "!=", ">="][self as usize - 1]
    }

    /// Compares two sequences item by item, as tuples do.
    pub fn of_sequences(self, left: &[Value], right: &[Value]) -> Result<bool> {
        let is_equality = matches!(self, Comparison::Eq | Comparison::Ne);
        if is_equality && left.len() != right.len() {
            return Ok(self == Comparison::Ne);
        }
        let _nested = meter::nest(" in comparison")?;
        for (left, right) in left.iter().zip(right) {
            meter::charge(1)?;
            match quick_order(left, right) {
                Some(Ordering::Equal) => {}
                Some(ordering) => return Ok(self.holds(ordering)),
                None if left.same_or_equal(right)? => {}
                None if is_equality => return Ok(self == Comparison::Ne),
                None => return left.compare(self, right),
            }
        }
        Ok(self.holds(left.len().cmp(&right.len())))
    }
}

impl Value {
    /// `self == other`.
    #[inline]
    pub fn equals(&self, other: &Value) -> Result<bool> {
        match (self, other) {
            (Value::Int(left), Value::Int(right)) => Ok(left == right),
            (Value::Str(left), Value::Str(right)) => Ok(left == right),
            _ => Ok(compare_others(self, Comparison::Eq, other)?.unwrap_or_else(|| self.is(other))),
        }
    }

    /// `self is other or self == other`, which is how containers compare their items.
    #[inline]
    pub fn same_or_equal(&self, other: &Value) -> Result<bool> {
        match self {
            Value::Int(_) | Value::Str(_) => self.equals(other),
            _ => Ok(self.is(other) || self.equals(other)?),
        }
    }

    /// Whether it is a dict or a set that is looking for a key, in order to change. Comparing the keys
    /// can lead back to it, through a field that a data class compares but does not hash.
    #[inline]
    pub fn is_changing(&self) -> bool {
        match self {
            Value::Dict(dict) => dict.is_changing(),
            Value::Set(set) => set.is_changing(),
            _ => false,
        }
    }

    /// The error for comparing a value that [`Value::is_changing`].
    #[cold]
    pub fn held_by_key() -> Error {
        Error::runtime_error(
            "a dict or a set cannot change while its keys are compared by a field that holds it; give that field `compare=False`",
        )
    }

    /// `self < other`.
    #[inline]
    pub fn less_than(&self, other: &Value) -> Result<bool> {
        self.compare(Comparison::Lt, other)
    }

    /// `self <op> other`.
    #[inline]
    pub fn compare(&self, op: Comparison, other: &Value) -> Result<bool> {
        match op {
            Comparison::Eq => self.equals(other),
            Comparison::Ne => Ok(!self.equals(other)?),
            _ => match quick_order(self, other) {
                Some(ordering) => Ok(op.holds(ordering)),
                None => compare_others(self, op, other)?.ok_or_else(|| unordered(self, op, other)),
            },
        }
    }
}

#[inline]
fn quick_order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(right)),
        // UTF-8 sorts in the order of its code points.
        (Value::Str(left), Value::Str(right)) => {
            Some(order_bytes(left.as_bytes(), right.as_bytes()))
        }
        _ => None,
    }
}

#[inline]
fn order_bytes(left: &[u8], right: &[u8]) -> Ordering {
    meter::charge_later(left.len().min(right.len()));
    left.cmp(right)
}

#[cold]
fn unordered(left: &Value, op: Comparison, right: &Value) -> Error {
    let (symbol, left, right) = (op.symbol(), left.type_name(), right.type_name());
    Error::type_error(format!(
        "'{symbol}' not supported between instances of '{left}' and '{right}'"
    ))
}

/// `None` if the types do not compare. `op` is never `Ne`.
fn compare_others(left: &Value, op: Comparison, right: &Value) -> Result<Option<bool>> {
    use Value::*;
    Ok(Some(match (left, right) {
        (Bool(_) | Int(_) | Big(_) | Float(_), Bool(_) | Int(_) | Big(_) | Float(_)) => {
            order_numbers(left, right).is_some_and(|ordering| op.holds(ordering))
        }
        (Bytes(left), Bytes(right)) => op.holds(order_bytes(left, right)),
        (Tuple(left), Tuple(right)) => op.of_sequences(left, right)?,
        (List(left), List(right)) => op.of_sequences(&left.borrow(), &right.borrow())?,
        _ if left.is_changing() || right.is_changing() => return Err(Value::held_by_key()),
        (Set(left), Set(right)) => compare_sets(left, op, right)?,
        (Dict(a), Dict(b)) if a.kind() == DictKind::Counter && b.kind() == DictKind::Counter => {
            return ask_objects(left, op, right);
        }
        (Dict(left), Dict(right)) if op == Comparison::Eq => dicts_equal(left, right)?,
        (Range(left), Range(right)) if op == Comparison::Eq => {
            let count = left.count();
            count == right.count()
                && (count == 0
                    || left.start == right.start && (count == 1 || left.step == right.step))
        }
        (Slice(left), Slice(right)) => {
            let [left, right] =
                [left, right].map(|it| [it.start.clone(), it.stop.clone(), it.step.clone()]);
            op.of_sequences(&left, &right)?
        }
        (Object(_) | Method(_) | Exception(_), _) | (_, Object(_)) => {
            return ask_objects(left, op, right);
        }
        _ => return Ok(Option::None),
    }))
}

fn ask_objects(left: &Value, op: Comparison, right: &Value) -> Result<Option<bool>> {
    let _nested = meter::nest(" in comparison")?;
    match left.object().compare(op, right)? {
        None => right.object().compare(op.mirrored(), left),
        answer => Ok(answer),
    }
}

/// The exact order of two numbers, or `None` if either is not a number or is NaN.
fn order_numbers(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Float(left), Value::Float(right)) => left.get().partial_cmp(&right.get()),
        (Value::Float(_), _) => order_numbers(right, left).map(Ordering::reverse),
        (Value::Big(left), Value::Float(right)) => order_big_and_float(left, right.get()),
        (_, Value::Float(right)) => match left.as_int()? {
            exact if exact.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => {
                (exact as f64).partial_cmp(&right.get())
            }
            large => order_big_and_float(&large.into(), right.get()),
        },
        (Value::Big(left), Value::Big(right)) => {
            meter::charge_later(left.bits().min(right.bits()) as usize / 8);
            Some(BigInt::cmp(left, right))
        }
        (Value::Big(left), _) => Some(if left.is_negative() {
            Ordering::Less
        } else {
            Ordering::Greater
        }),
        (_, Value::Big(_)) => order_numbers(right, left).map(Ordering::reverse),
        _ => Some(left.as_int()?.cmp(&right.as_int()?)),
    }
}

/// `integer` is so large that a float near it has no fraction.
fn order_big_and_float(integer: &BigInt, float: f64) -> Option<Ordering> {
    match BigInt::from_f64(float) {
        Some(whole) => Some(integer.cmp(&whole)),
        None => 0.0.partial_cmp(&float),
    }
}

fn compare_sets(left: &Set, op: Comparison, right: &Set) -> Result<bool> {
    if !op.holds(left.len().cmp(&right.len())) {
        return Ok(false);
    }
    let _nested = meter::nest(" in comparison")?;
    let (inner, outer) = if left.len() <= right.len() {
        (left, right)
    } else {
        (right, left)
    };
    for item in inner.borrow().keys() {
        meter::charge(1)?;
        if !outer.borrow().contains(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn dicts_equal(left: &Dict, right: &Dict) -> Result<bool> {
    if left.len() != right.len() {
        return Ok(false);
    }
    let _nested = meter::nest(" in comparison")?;
    let order_matters = left.kind() == DictKind::Ordered && right.kind() == DictKind::Ordered;
    let (left, right) = (left.borrow(), right.borrow());
    for ((key, value), key_in_same_place) in left.iter().zip(right.keys()) {
        meter::charge(1)?;
        let Some(other) = right.get(key)? else {
            return Ok(false);
        };
        if !value.same_or_equal(other)? || order_matters && !key.same_or_equal(key_in_same_place)? {
            return Ok(false);
        }
    }
    Ok(true)
}
