//! [`Unbuilt`]: a parsed text, and the making of its nodes.

use super::constants::{Complex, Surrogates};
use super::node::Node;
use crate::base::Source;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::syntax::Constant;
use crate::syntax::full::{Item, Kind};

pub struct Unbuilt {
    /// Without the root's own.
    items: Vec<Item>,
    source: Source,
    _held: Held,
}

impl Unbuilt {
    /// The root of the tree that the items describe.
    pub fn root(mut items: Vec<Item>, source: Source) -> Value {
        let Some(Item::Node(kind, _)) = items.pop() else {
            return Value::None;
        };
        items.shrink_to_fit();
        let _held = Held::new(size_of_val(&items[..]) + 3 * source.text().len());
        let unbuilt = Unbuilt {
            items,
            source,
            _held,
        };
        Node::root(kind, unbuilt).into()
    }

    /// The root's fields. They take no more than the parser did, so the next charge is soon enough
    /// to report a limit.
    pub fn build(self) -> Vec<Value> {
        let mut stack = Vec::new();
        // As in CPython, one `Load()` or `Add()` serves the whole tree.
        let mut shared: Vec<Option<Value>> = vec![None; Kind::COUNT];
        for item in self.items {
            let value = match item {
                Item::Constant(constant) => value_of(constant),
                Item::Imaginary(imag) => Complex { real: 0.0, imag }.into(),
                Item::Surrogates(codes) => Surrogates::new(codes).into(),
                Item::List(count) => stack
                    .drain(stack.len() - count..)
                    .collect::<Vec<_>>()
                    .into(),
                Item::Node(kind, span) => {
                    let shape = kind.shape();
                    let mut slots = Vec::with_capacity(shape.slots().count());
                    slots.extend(stack.drain(stack.len() - shape.fields.len()..));
                    for offset in [span.start, span.end]
                        .into_iter()
                        .filter(|_| shape.is_placed)
                    {
                        slots.push(self.source.line_number(offset).into());
                        slots.push(self.source.offset_in_line(offset).into());
                    }
                    match slots.is_empty() {
                        true => shared[kind as usize]
                            .get_or_insert_with(|| Node::new(kind, slots).into())
                            .clone(),
                        false => Node::new(kind, slots).into(),
                    }
                }
            };
            stack.push(value);
        }
        stack
    }
}

fn value_of(constant: Constant) -> Value {
    match constant {
        Constant::None => Value::None,
        Constant::Ellipsis => Value::Ellipsis,
        Constant::Bool(flag) => flag.into(),
        Constant::Int(number) => number.into(),
        Constant::BigInt(number) => (*number).into(),
        Constant::Float(number) => number.into(),
        Constant::Str(text) => (&*text).into(),
        Constant::Bytes(bytes) => Bytes::from(&*bytes).into(),
    }
}
