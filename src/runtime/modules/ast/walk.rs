//! `walk`, `iter_child_nodes` and `iter_fields`. Each looks at a node as late as CPython's does,
//! which matters to a loop that changes the tree.

use std::collections::VecDeque;

use super::node::Node;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::generator::GENERATOR;

pub fn walk(root: Value) -> Iter {
    let (mut queue, mut held) = (VecDeque::from([root]), Held::default());
    Iter::from_fn(&GENERATOR, move |_| {
        let Some(node) = queue.pop_front() else {
            return Ok(None);
        };
        queue.extend(Node::of(&node)?.children()?);
        held.resize(queue.capacity() * size_of::<Value>())?;
        Ok(Some(node))
    })
}

/// The next field that a node has, from position `next` on.
fn next_field(node: &Value, next: &mut usize) -> Result<Option<(&'static str, Value)>> {
    let node = Node::of(node)?;
    let mut fields = node.shape().fields[*next..].iter();
    Ok(fields.find_map(|&(name, _)| {
        *next += 1;
        Some((name, node.get(name)?))
    }))
}

pub fn iter_fields(node: Value) -> Iter {
    let mut next = 0;
    Iter::from_fn(&GENERATOR, move |_| {
        Ok(next_field(&node, &mut next)?.map(Value::from))
    })
}

pub fn iter_child_nodes(node: Value) -> Iter {
    let (mut next, mut list) = (0, None::<Iter>);
    Iter::from_fn(&GENERATOR, move |vm| {
        loop {
            let item = list.as_ref().map(|items| items.next(vm)).transpose()?;
            let value = match item.flatten() {
                Some(item) => item,
                None => match next_field(&node, &mut next)? {
                    Some((_, items @ Value::List(_))) => {
                        list = Some(items.iter()?);
                        continue;
                    }
                    Some((_, value)) => value,
                    None => return Ok(None),
                },
            };
            if value.downcast::<Node>().is_some() {
                return Ok(Some(value));
            }
        }
    })
}
