//! The quick paths of arithmetic and comparison: small integers, floats, and joining text.

use super::Frame;
use crate::runtime::code::{Register, Source};
use crate::runtime::prelude::*;

/// Text shorter than this is cheaper to copy than to make unshared.
pub(super) const LONG_TEXT: usize = 256;

#[inline(always)]
pub(super) fn of_ints(
    frame: &Frame,
    left: Source,
    right: Source,
    op: impl FnOnce(i64, i64) -> Option<i64>,
) -> Option<i64> {
    match (frame.get(left), frame.get(right)) {
        (Value::Int(left), Value::Int(right)) => op(*left, *right),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn compare(frame: &Frame, op: Comparison, left: Source, right: Source) -> Result<bool> {
    match (frame.get(left), frame.get(right)) {
        (Value::Int(left), Value::Int(right)) => Ok(op.holds(left.cmp(right))),
        (Value::Str(left), Value::Str(right)) if matches!(op, Comparison::Eq | Comparison::Ne) => {
            Ok((left == right) == (op == Comparison::Eq))
        }
        (left, right) => compare_others(left, op, right),
    }
}

#[inline(never)]
pub(super) fn compare_others(left: &Value, op: Comparison, right: &Value) -> Result<bool> {
    match (left, right) {
        (Value::Float(left), Value::Float(right))
            if let Some(order) = left.get().partial_cmp(&right.get()) =>
        {
            Ok(op.holds(order))
        }
        _ => left.compare(op, right),
    }
}

#[inline(always)]
pub(super) fn of_small(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    match op {
        BinaryOp::Mul => left.checked_mul(right),
        BinaryOp::FloorDiv if right > 0 => Some(left.div_euclid(right)),
        BinaryOp::Mod if right > 0 => Some(left.rem_euclid(right)),
        BinaryOp::RShift if (0..64).contains(&right) => Some(left >> right),
        BinaryOp::BitAnd => Some(left & right),
        BinaryOp::BitOr => Some(left | right),
        BinaryOp::BitXor => Some(left ^ right),
        _ => None,
    }
}

#[inline(always)]
fn of_floats(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    match op {
        BinaryOp::Add => Some(left + right),
        BinaryOp::Sub => Some(left - right),
        BinaryOp::Mul => Some(left * right),
        BinaryOp::Div if right != 0.0 => Some(left / right),
        _ => None,
    }
}

impl Vm<'_> {
    #[inline(never)]
    pub(super) fn calculate(
        &mut self,
        frame: &mut Frame,
        op: BinaryOp,
        in_place: bool,
        to: Register,
        left: Source,
        right: Source,
    ) -> Result<()> {
        match (frame.get(left), frame.get(right)) {
            (Value::Float(a), Value::Float(b))
                if let Some(it) = of_floats(op, a.get(), b.get()) =>
            {
                frame.set(to, it.into())
            }
            (left, right) => {
                let result = if in_place {
                    self.in_place(op, left, right)
                } else {
                    self.binary(op, left, right)
                };
                frame.set(to, result?);
            }
        }
        Ok(())
    }

    /// `to = left + right`. Text that is about to be replaced by the sum grows in place.
    #[inline(never)]
    pub(super) fn add(
        &mut self,
        frame: &mut Frame,
        in_place: bool,
        to: Register,
        left: Source,
        right: Source,
        unused: Register,
    ) -> Result<()> {
        match (frame.get(left), frame.get(right)) {
            (Value::Str(head), Value::Str(tail)) if left == Source(to) => {
                let tail = tail.clone();
                // A spent temporary may be all that still shares the text.
                if head.is_shared() && head.len() > LONG_TEXT {
                    frame.registers[unused as usize..].fill(Value::Unbound);
                }
                if let Value::Str(head) = frame.slot(to) {
                    head.append(&tail)?;
                }
                return Ok(());
            }
            (Value::Str(head), Value::Str(tail)) => return frame.store(to, head.joined(tail)),
            (Value::Bytes(_), Value::Bytes(tail)) if left == Source(to) => {
                let tail = tail.clone();
                frame.registers[unused as usize..].fill(Value::Unbound);
                if let Value::Bytes(head) = frame.slot(to)
                    && head.append_in_place(&tail)?
                {
                    return Ok(());
                }
            }
            _ => {}
        }
        self.calculate(frame, BinaryOp::Add, in_place, to, left, right)
    }
}

/// Whether `left + right` cannot raise, and would gain by growing `left` in place.
pub(super) fn joins_long_text(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Str(head), Value::Str(_)) => head.len() > LONG_TEXT,
        (Value::Bytes(head), Value::Bytes(_)) => head.len() > LONG_TEXT,
        _ => false,
    }
}
