//! The quick paths of `object[key]`. Whatever they do not answer goes to the operand's `Object`.

use super::Frame;
use super::arithmetic::joins_long_text;
use crate::runtime::code::{Register, Source};
use crate::runtime::prelude::*;

/// The position that an index means. It is past the end if the index is out of range.
#[inline(always)]
fn position(index: i64, len: usize) -> usize {
    if index < 0 {
        len.wrapping_add(index as usize)
    } else {
        index as usize
    }
}

#[inline(always)]
fn copy_at(items: &[Value], index: i64) -> Option<Value> {
    Some(items.get(position(index, items.len()))?.clone())
}

#[inline(never)]
fn item_at(object: &Value, index: i64) -> Option<Value> {
    match object {
        Value::Tuple(items) => copy_at(items, index),
        Value::Str(text) => Some(text.char_at(position(index, text.char_len()))?.into()),
        _ => None,
    }
}

/// The position that a slice's bound means, if it is a small integer or `None`.
#[inline]
fn clamp(bound: &Value, len: usize, default: usize) -> Option<usize> {
    match *bound {
        Value::None => Some(default),
        Value::Int(index) if index < 0 => Some(len.saturating_sub(index.unsigned_abs() as usize)),
        Value::Int(index) => Some(len.min(index as usize)),
        _ => None,
    }
}

impl Vm<'_> {
    #[inline(always)]
    pub(super) fn read_item(
        &mut self,
        frame: &mut Frame,
        to: Register,
        object: Source,
        key: Source,
    ) -> Result<()> {
        let item = match (frame.get(object), frame.get(key)) {
            (Value::List(list), &Value::Int(index)) => {
                // With no call while the list is borrowed, the borrow costs one comparison.
                let items = list.borrow();
                match items.get(index as usize) {
                    Some(&Value::Int(number)) => {
                        drop(items);
                        frame.set(to, Value::Int(number));
                        return Ok(());
                    }
                    _ => copy_at(&items, index),
                }
            }
            (Value::Dict(dict), Value::Str(key)) => dict.get_text(key),
            (object, &Value::Int(index)) => item_at(object, index),
            _ => None,
        };
        let Some(item) = item else {
            return self.read_other_item(frame, to, object, key);
        };
        frame.set(to, item);
        Ok(())
    }

    #[inline(never)]
    fn read_other_item(
        &mut self,
        frame: &mut Frame,
        to: Register,
        object: Source,
        key: Source,
    ) -> Result<()> {
        let (object, key) = (frame.get(object), frame.get(key));
        let known = match (object, key) {
            (Value::Dict(_), Value::Str(_)) => None,
            (Value::Dict(dict), _) => dict.borrow().get(key)?.cloned(),
            _ => None,
        };
        let item = match known {
            Some(item) => item,
            None => self.get_item(object, key)?,
        };
        frame.set(to, item);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn read_slice(
        &mut self,
        frame: &mut Frame,
        to: Register,
        object: Source,
        start: Source,
        stop: Source,
    ) -> Result<()> {
        let (object, start, stop) = (frame.get(object), frame.get(start), frame.get(stop));
        if let Value::Str(text) = object
            && let len = text.char_len()
            && let (Some(start), Some(stop)) = (clamp(start, len, 0), clamp(stop, len, len))
        {
            return frame.store(to, text.characters(start..stop.max(start)));
        }
        let slice = Slice {
            start: start.clone(),
            stop: stop.clone(),
            step: Value::None,
        };
        frame.store(to, self.get_item(object, &slice.into()))
    }

    #[inline(always)]
    pub(super) fn write_item(
        &mut self,
        frame: &mut Frame,
        object: Source,
        key: Source,
        value: Source,
    ) -> Result<()> {
        let value = frame.take(value);
        let (object, key) = (frame.get(object), frame.get(key));
        match (object, key) {
            (Value::Dict(dict), _) => dict.set(key, value),
            (Value::List(list), &Value::Int(index))
                if let len = list.len()
                    && position(index, len) < len =>
            {
                list.replace(position(index, len), value).discard();
                Ok(())
            }
            _ => self.set_item(object, key, value),
        }
    }

    /// As `Vm::release`, for an item.
    pub(super) fn release_item(
        &mut self,
        frame: &Frame,
        object: Source,
        key: Source,
        left: Register,
        right: Source,
    ) -> Result<()> {
        let (object, key) = (frame.get(object), frame.get(key));
        if matches!(object, Value::Dict(_) | Value::List(_))
            && joins_long_text(frame.get(Source(left)), frame.get(right))
        {
            self.set_item(object, key, Value::None)?;
        }
        Ok(())
    }
}
