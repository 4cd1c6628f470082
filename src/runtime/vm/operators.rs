//! Operators on any values: each asks the operands' `Object`, and words CPython's error if neither
//! answers. The interpreter's loop has quicker paths for the commonest operands.

use crate::runtime::prelude::*;
use crate::runtime::types;

impl Vm<'_> {
    /// `left <op> right`.
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        self.try_binary(op, left, right)?
            .ok_or_else(|| unsupported(op, "", left, right))
    }

    /// The value that `left <op>= right` assigns.
    pub fn in_place(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        let _nested = meter::nest("")?;
        if left.object().in_place(self, op, right)? {
            return Ok(left.clone());
        }
        self.try_binary(op, left, right)?
            .ok_or_else(|| unsupported(op, "=", left, right))
    }

    /// `left <op> right`, or `None` if neither operand has the operator.
    pub fn try_binary(
        &mut self,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        // A `Counter` adds its values, which may be counters.
        let _nested = meter::nest("")?;
        match left.object().binary(self, op, left, right)? {
            None => right.object().binary(self, op, left, right),
            answer => Ok(answer),
        }
    }

    /// `<op> operand`.
    pub fn unary(&mut self, op: UnaryOp, operand: &Value) -> Result<Value> {
        operand.object().unary(op)?.ok_or_else(|| {
            let symbol = op.symbol();
            Error::type_error(format!(
                "bad operand type for unary {symbol}: '{}'",
                operand.type_name()
            ))
        })
    }

    /// `item in container`.
    #[inline(always)]
    pub fn contains(&mut self, container: &Value, item: &Value) -> Result<bool> {
        match (container, item) {
            (Value::Str(text), Value::Str(part)) => Ok(types::str::contains(text, part)),
            (Value::Dict(dict), Value::Str(key)) => Ok(dict.has_text(key)),
            _ => self.other_contains(container, item),
        }
    }

    fn other_contains(&mut self, container: &Value, item: &Value) -> Result<bool> {
        if let Some(answer) = container.object().has_item(self, item)? {
            return Ok(answer);
        }
        let Some(items) = container.try_iter()? else {
            return Err(Error::type_error(format!(
                "argument of type '{}' is not iterable",
                container.type_name()
            )));
        };
        while let Some(candidate) = items.next(self)? {
            if candidate.same_or_equal(item)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `object[key]`.
    pub fn get_item(&mut self, object: &Value, key: &Value) -> Result<Value> {
        object.object().get_item(self, object, key)
    }

    /// `object[key] = value`.
    pub fn set_item(&mut self, object: &Value, key: &Value, value: Value) -> Result<()> {
        object.object().set_item(self, object, key, value)
    }

    /// `del object[key]`.
    pub fn del_item(&mut self, object: &Value, key: &Value) -> Result<()> {
        object.object().del_item(self, object, key)
    }
}

#[cold]
fn unsupported(op: BinaryOp, assigns: &str, left: &Value, right: &Value) -> Error {
    let is_sequence = |value: &Value| {
        matches!(
            value,
            Value::Str(_) | Value::Bytes(_) | Value::List(_) | Value::Tuple(_)
        ) || value.class().short_name() == "deque"
    };
    let (left_name, right_name) = (left.type_name(), right.type_name());
    Error::type_error(match op {
        BinaryOp::Add if matches!(left, Value::Bytes(_)) => {
            format!("can't concat {right_name} to bytes")
        }
        BinaryOp::Add if is_sequence(left) => {
            let own = left.class().short_name();
            format!("can only concatenate {own} (not \"{right_name}\") to {own}")
        }
        BinaryOp::Mul if is_sequence(left) || is_sequence(right) => {
            let count = if is_sequence(left) {
                right_name
            } else {
                left_name
            };
            format!("can't multiply sequence by non-int of type '{count}'")
        }
        _ => {
            let also = if op == BinaryOp::Pow && assigns.is_empty() {
                " or pow()"
            } else {
                assigns
            };
            format!(
                "unsupported operand type(s) for {}{also}: '{left_name}' and '{right_name}'",
                op.symbol()
            )
        }
    })
}
