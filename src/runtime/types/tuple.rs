//! The behaviour of `tuple`. What a named tuple adds is in `modules::collections::named_tuple`.

use super::sequence::{self, Bound, Subscript};
use crate::runtime::builtins::REVERSED;
use crate::runtime::modules::collections::named_tuple;
use crate::runtime::prelude::*;

pub static TUPLE: Type = Type {
    constructor: Some(native!("tuple" => new(vm, iterable?, /))),
    methods: natives! {
        count(self, value, /),
        index(self, value, start = Bound::START, stop = Bound::END, /),
    },
    ..Type::named("tuple")
};

fn new(vm: &mut Vm, iterable: Option<&Value>) -> Result<Tuple> {
    match iterable {
        None => Ok(Tuple::empty()),
        Some(Value::Tuple(tuple)) if tuple.named_class().is_none() => Ok(tuple.clone()),
        Some(iterable) => sequence::items_of(vm, iterable).map(Tuple::from),
    }
}

fn count(tuple: &Tuple, value: &Value) -> Result<usize> {
    sequence::count(tuple.iter(), value)
}

fn index(tuple: &Tuple, value: &Value, start: Bound, stop: Bound) -> Result<usize> {
    let span = start.until(stop, tuple.len());
    match sequence::find(&tuple[span.clone()], value)? {
        Some(offset) => Ok(span.start + offset),
        None => Err(Error::value_error("tuple.index(x): x not in tuple")),
    }
}

impl Object for Tuple {
    fn class(&self) -> &'static Type {
        &TUPLE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        if let Some(shape) = self.shape() {
            return named_tuple::repr(Value::from(self.clone()).type_name(), shape, self, out);
        }
        out.container(self.id(), "(...)", |out| {
            out.push("(");
            out.items(self.iter())?;
            out.push(if self.len() == 1 { ",)" } else { ")" });
            Ok(())
        })
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        let items = match (op, left, right) {
            (BinaryOp::Add, Value::Tuple(left), Value::Tuple(right)) => {
                sequence::joined(left, right)?
            }
            (BinaryOp::Mul, Value::Tuple(tuple), times)
            | (BinaryOp::Mul, times, Value::Tuple(tuple)) => {
                let Some(times) = sequence::repetitions(times)? else {
                    return Ok(None);
                };
                sequence::repeated(tuple, times)?
            }
            _ => return Ok(None),
        };
        Ok(Some(Tuple::from(items).into()))
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        Ok(Some(sequence::find(self.iter(), item)?.is_some()))
    }

    fn get_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        match Subscript::of(key, self.len(), "tuple")? {
            Subscript::One(Some(at)) => Ok(self[at].clone()),
            Subscript::One(None) => Err(Error::index_error("tuple index out of range")),
            Subscript::Many(selection) => Ok(Tuple::from(selection.pick(self)?).into()),
        }
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        named_tuple::attribute(vm, self, name)
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        let tuple = self.clone();
        Ok(Some(sequence::backwards(
            &REVERSED,
            self.len(),
            move |at| tuple.get(at).cloned(),
        )))
    }
}
