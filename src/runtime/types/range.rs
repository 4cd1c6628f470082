//! The behaviour of `range` and `slice`.
//!
//! A range whose bounds fit 64 bits is a `Range`, which loops quickly. Any other is a [`Steps`],
//! whose arithmetic on integers of any size serves the methods of both.

use super::{int, number, sequence};
use crate::runtime::prelude::*;

const ZERO: Value = Value::Int(0);
const ONE: Value = Value::Int(1);

pub static RANGE: Type = Type {
    constructor: Some(native!("range" => new_range(first, stop?, step = &ONE, /))),
    methods: natives! {
        count(self, value, /),
        index(self, value, /),
    },
    getters: natives! {
        "start" => (|steps: Steps| steps.start)(self),
        "step" => (|steps: Steps| steps.step)(self),
        "stop" => (|steps: Steps| steps.stop)(self),
    },
    ..Type::named("range")
};

pub static SLICE: Type = Type {
    constructor: Some(native!("slice" => new_slice(first, stop?, step = Value::None, /))),
    methods: natives! { indices(self, length, /) },
    getters: natives! {
        "start" => (|slice: &Slice| slice.start.clone())(self),
        "step" => (|slice: &Slice| slice.step.clone())(self),
        "stop" => (|slice: &Slice| slice.stop.clone())(self),
    },
    ..Type::named("slice")
};

static LONG_ITERATOR: Type = Type::named("longrange_iterator");

/// The integers from `start` up to `stop`, `step` apart. `step` is never zero.
#[derive(Clone)]
struct Steps {
    start: Value,
    stop: Value,
    step: Value,
}

/// `left <op> right` for two integers.
fn compute(left: &Value, op: BinaryOp, right: &Value) -> Result<Value> {
    Ok(number::binary(op, left, right)?.unwrap_or_default())
}

/// An index that counts from the end if it is negative, counted from the start.
fn from_start(index: Value, len: &Value) -> Result<Value> {
    if index.less_than(&ZERO)? {
        compute(&index, BinaryOp::Add, len)
    } else {
        Ok(index)
    }
}

#[inline]
fn new_range(first: &Value, stop: Option<&Value>, step: &Value) -> Result<Value> {
    let (start, stop) = stop.map_or((&ZERO, first), |stop| (first, stop));
    if let (&Value::Int(start), &Value::Int(stop), &Value::Int(step @ (..=-1 | 1..))) =
        (start, stop, step)
    {
        return Ok(Range { start, stop, step }.into());
    }
    let steps = Steps {
        start: start.to_integer()?,
        stop: stop.to_integer()?,
        step: step.to_integer()?,
    };
    if !steps.step.truth() {
        return Err(Error::value_error("range() arg 3 must not be zero"));
    }
    Ok(steps.into_range())
}

impl From<&Range> for Steps {
    fn from(range: &Range) -> Steps {
        Steps {
            start: range.start.into(),
            stop: range.stop.into(),
            step: range.step.into(),
        }
    }
}

impl FromArg<'_> for Steps {
    fn from_arg(value: &Value, place: Place) -> Result<Steps> {
        Steps::of(value).ok_or_else(|| place.mismatch("range", value))
    }
}

impl Steps {
    fn of(value: &Value) -> Option<Steps> {
        match value {
            Value::Range(range) => Some(Steps::from(&**range)),
            _ => value.downcast().cloned(),
        }
    }

    /// The positions that a slice picks from `len` items.
    fn picked_by(slice: &Slice, len: &Value) -> Result<Steps> {
        // It has the errors for a wrong type and for a step of zero.
        sequence::Selection::of(slice, 0)?;
        let step = if slice.step.is_none() {
            ONE
        } else {
            slice.step.to_integer()?
        };
        let is_forwards = ZERO.less_than(&step)?;
        let low = if is_forwards { ZERO } else { Value::Int(-1) };
        let high = compute(len, BinaryOp::Add, &low)?;
        let place = |bound: &Value, is_low: bool| -> Result<Value> {
            if bound.is_none() {
                return Ok((if is_low { &low } else { &high }).clone());
            }
            let position = from_start(bound.to_integer()?, len)?;
            let below = if high.less_than(&position)? {
                &high
            } else {
                &position
            };
            Ok((if below.less_than(&low)? { &low } else { below }).clone())
        };
        Ok(Steps {
            start: place(&slice.start, is_forwards)?,
            stop: place(&slice.stop, !is_forwards)?,
            step,
        })
    }

    fn into_range(self) -> Value {
        match self {
            Steps {
                start: Value::Int(start),
                stop: Value::Int(stop),
                step: Value::Int(step),
            } => Range { start, stop, step }.into(),
            _ => self.into(),
        }
    }

    fn len(&self) -> Result<Value> {
        // Floor division of the negated distance rounds the count up.
        let back = compute(&self.start, BinaryOp::Sub, &self.stop)?;
        let negated = compute(&back, BinaryOp::FloorDiv, &self.step)?;
        if negated.less_than(&ZERO)? {
            compute(&ZERO, BinaryOp::Sub, &negated)
        } else {
            Ok(ZERO)
        }
    }

    fn holds_position(&self, position: &Value) -> Result<bool> {
        Ok(!position.less_than(&ZERO)? && position.less_than(&self.len()?)?)
    }

    fn at(&self, position: &Value) -> Result<Value> {
        compute(
            &self.start,
            BinaryOp::Add,
            &compute(position, BinaryOp::Mul, &self.step)?,
        )
    }

    /// The position of the number that equals `value`.
    fn find(&self, value: &Value) -> Result<Option<Value>> {
        let number = match value.plain() {
            Value::Float(float) if float.get().fract() == 0.0 => int::from_float(float.get())?,
            Value::Bool(_) | Value::Int(_) | Value::Big(_) => value.to_integer()?,
            _ if let Some(number) = value.as_int() => number.into(),
            _ => match value.numeric(Numeric::Trunc) {
                Ok(Some(whole)) if value.equals(&whole)? => whole,
                Err(stop) if stop.exception().is_none() => return Err(stop),
                _ => return Ok(None),
            },
        };
        let offset = compute(&number, BinaryOp::Sub, &self.start)?;
        let position = compute(&offset, BinaryOp::FloorDiv, &self.step)?;
        let is_hit = self.holds_position(&position)? && self.at(&position)?.equals(&number)?;
        Ok(is_hit.then_some(position))
    }

    fn slice(&self, slice: &Slice) -> Result<Steps> {
        let picked = Steps::picked_by(slice, &self.len()?)?;
        Ok(Steps {
            start: self.at(&picked.start)?,
            stop: self.at(&picked.stop)?,
            step: compute(&self.step, BinaryOp::Mul, &picked.step)?,
        })
    }

    /// What equal ranges have in common.
    fn essence(&self) -> Result<Value> {
        let len = self.len()?;
        let (start, step) = (
            len.truth().then_some(&self.start),
            ONE.less_than(&len)?.then_some(&self.step),
        );
        Ok((len, start, step).into())
    }

    fn items(self) -> Result<Iter> {
        let (
            mut remaining,
            Steps {
                start: mut next,
                step,
                ..
            },
        ) = (self.len()?, self);
        Ok(Iter::from_fn(&LONG_ITERATOR, move |_| {
            if !remaining.truth() {
                return Ok(None);
            }
            remaining = compute(&remaining, BinaryOp::Sub, &ONE)?;
            let following = compute(&next, BinaryOp::Add, &step)?;
            Ok(Some(std::mem::replace(&mut next, following)))
        }))
    }
}

fn count(steps: Steps, value: &Value) -> Result<i64> {
    Ok(steps.find(value)?.is_some().into())
}

fn index(steps: Steps, value: &Value) -> Result<Value> {
    match steps.find(value)? {
        Some(position) => Ok(position),
        None if value.to_integer().is_ok() => Err(Error::value_error(format!(
            "{} is not in range",
            value.repr()?
        ))),
        None => Err(Error::value_error("sequence.index(x): x not in sequence")),
    }
}

impl Instance for Steps {
    const NAME: &'static str = "range";
}

impl Object for Steps {
    fn class(&self) -> &'static Type {
        &RANGE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let shown = if self.step.equals(&ONE)? { 2 } else { 3 };
        out.push("range(");
        out.items(
            [&self.start, &self.stop, &self.step]
                .into_iter()
                .take(shown),
        )?;
        out.push(")");
        Ok(())
    }

    fn length(&self) -> Option<usize> {
        let small = self.len().ok().and_then(|len| len.as_int());
        Some(small.map_or(usize::MAX, |len| len as usize))
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        self.essence()?.hash().map(Some)
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let other = Steps::of(other).filter(|_| op == Comparison::Eq);
        other
            .map(|other| self.essence()?.equals(&other.essence()?))
            .transpose()
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        Ok(Some(self.find(item)?.is_some()))
    }

    fn get_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        if let Value::Slice(slice) = key {
            return self.slice(slice).map(Steps::into_range);
        }
        let index = key
            .to_integer()
            .map_err(|_| sequence::wrong_key("range", key))?;
        let position = from_start(index, &self.len()?)?;
        if !self.holds_position(&position)? {
            return Err(Error::index_error("range object index out of range"));
        }
        self.at(&position)
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        self.clone().items().map(Some)
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        let backwards = Slice {
            start: Value::None,
            stop: Value::None,
            step: Value::Int(-1),
        };
        self.slice(&backwards)?.items().map(Some)
    }
}

impl Object for Range {
    fn class(&self) -> &'static Type {
        &RANGE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        Steps::from(self).repr(out)
    }

    fn length(&self) -> Option<usize> {
        Some(self.count() as usize)
    }

    fn has_item(&self, vm: &mut Vm, item: &Value) -> Result<Option<bool>> {
        match (item, self.step) {
            (Value::Int(number), 1) => Ok(Some((self.start..self.stop).contains(number))),
            _ => Steps::from(self).has_item(vm, item),
        }
    }

    fn get_item(&self, vm: &mut Vm, this: &Value, key: &Value) -> Result<Value> {
        match *key {
            Value::Int(index @ 0..) if (index as u64) < self.count() => {
                Ok(self.at(index as u64).into())
            }
            _ => Steps::from(self).get_item(vm, this, key),
        }
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        let last = self.at(self.count().saturating_sub(1));
        Ok(Some(Iter::counting(
            last,
            self.step.wrapping_neg(),
            self.count(),
        )))
    }
}

fn new_slice(first: Value, stop: Option<Value>, step: Value) -> Slice {
    match stop {
        Some(stop) => Slice {
            start: first,
            stop,
            step,
        },
        None => Slice {
            start: Value::None,
            stop: first,
            step,
        },
    }
}

fn indices(slice: &Slice, length: &Value) -> Result<(Value, Value, Value)> {
    let length = length.to_integer()?;
    if length.less_than(&ZERO)? {
        return Err(Error::value_error("length should not be negative"));
    }
    let Steps { start, stop, step } = Steps::picked_by(slice, &length)?;
    Ok((start, stop, step))
}

impl Object for Slice {
    fn class(&self) -> &'static Type {
        &SLICE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push("slice(");
        out.items([&self.start, &self.stop, &self.step])?;
        out.push(")");
        Ok(())
    }
}
