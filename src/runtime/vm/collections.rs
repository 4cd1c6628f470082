//! Making collections from displays, and taking them apart again.

use super::Frame;
use crate::runtime::code::{Operands, Register, Source};
use crate::runtime::prelude::*;

#[inline(never)]
pub(super) fn iterate(frame: &mut Frame, to: Register, iterable: Source) -> Result<()> {
    let iterator = frame.take(iterable).iter()?;
    frame.set(to, Value::Iter(iterator));
    Ok(())
}

#[inline(never)]
pub(super) fn make_list(frame: &mut Frame, to: Register, items: Operands) {
    let mut list = Vec::with_capacity(items.len as usize);
    for item in frame.take_all(items) {
        list.push(item);
    }
    frame.set(to, list.into());
}

#[inline(never)]
pub(super) fn make_tuple(frame: &mut Frame, to: Register, items: Operands) {
    let tuple: Tuple = match *frame.sources(items) {
        [a, b] => [frame.take(a), frame.take(b)].into(),
        [a, b, c] => [frame.take(a), frame.take(b), frame.take(c)].into(),
        _ => frame.take_all(items).collect(),
    };
    frame.set(to, tuple.into());
}

pub(super) fn make_set(frame: &mut Frame, items: Operands) -> Result<Set> {
    let mut table = Table::new();
    table.reserve(items.len as usize)?;
    frame
        .take_all(items)
        .try_for_each(|item| table.insert(item, ()).map(drop))?;
    Ok(Set::new(table, false))
}

pub(super) fn make_dict(frame: &mut Frame, items: Operands) -> Result<Dict> {
    let mut table = Table::new();
    table.reserve(items.len as usize / 2)?;
    for pair in frame.sources(items).chunks_exact(2) {
        table.insert(frame.take(pair[0]), frame.take(pair[1]))?;
    }
    Ok(table.into())
}

#[inline(always)]
fn add_to(collection: &Value, item: Value) -> Result<()> {
    match collection {
        Value::List(list) => list.push(item),
        Value::Set(set) => set.add(item),
        _ => unreachable!("a display adds to a list or a set"),
    }
}

#[inline(always)]
pub(super) fn push(frame: &mut Frame, collection: Source, item: Source) -> Result<()> {
    let item = frame.take(item);
    add_to(frame.get(collection), item)
}

impl Vm<'_> {
    /// `*items`, in a display or a call.
    pub(super) fn extend(&mut self, collection: &Value, items: &Value) -> Result<()> {
        let items = match (collection, items.try_iter()?) {
            (_, Some(items)) => items,
            (Value::Set(_), None) => items.iter()?,
            _ => {
                return Err(Error::type_error(format!(
                    "Value after * must be an iterable, not {}",
                    items.type_name()
                )));
            }
        };
        if let Value::List(_) = collection {
            meter::reserve_values(items.size_hint())?;
        }
        while let Some(item) = items.next(self)? {
            add_to(collection, item)?;
        }
        Ok(())
    }

    /// The entries that `**mapping` stands for, or `None` if it is not a mapping.
    pub fn entries(&mut self, mapping: &Value) -> Result<Option<Vec<(Value, Value)>>> {
        if let Value::Dict(dict) = mapping {
            meter::charge(dict.len())?;
            meter::reserve_values(dict.len() * 2)?;
            return Ok(Some(
                dict.borrow()
                    .iter()
                    .map(|(key, value)| (key.clone(), value.clone()))
                    .collect(),
            ));
        }
        let Some(keys) = self.try_attr(mapping, "keys")? else {
            return Ok(None);
        };
        let keys = self.call(&keys, &[])?.iter()?.collect(self)?;
        keys.into_iter()
            .map(|key| self.get_item(mapping, &key).map(|value| Some((key, value))))
            .collect()
    }

    /// `**mapping`, in a display.
    pub(super) fn merge(&mut self, dict: &Value, mapping: &Value) -> Result<()> {
        let Some(entries) = self.entries(mapping)? else {
            return Err(Error::type_error(format!(
                "'{}' object is not a mapping",
                mapping.type_name()
            )));
        };
        entries
            .into_iter()
            .try_for_each(|(key, value)| self.set_item(dict, &key, value))
    }

    /// Puts the halves of an iterator's next pair in two registers. Returns whether there was one.
    #[inline(never)]
    pub(super) fn unpack_next(
        &mut self,
        frame: &mut Frame,
        iterator: Source,
        halves: [Register; 2],
    ) -> Result<bool> {
        let Value::Iter(iterator) = frame.get(iterator) else {
            unreachable!("a loop's register holds an iterator");
        };
        let Some([first, second]) = iterator.next_pair(self)? else {
            return Ok(false);
        };
        frame.set(halves[0], first);
        frame.set(halves[1], second);
        Ok(true)
    }

    #[inline(never)]
    pub(super) fn unpack(
        &mut self,
        frame: &mut Frame,
        from: Source,
        targets: Operands,
    ) -> Result<()> {
        let (mut whole, targets) = (frame.take(from), frame.sources(targets));
        if let Value::Tuple(tuple) = &mut whole
            && tuple.len() == targets.len()
            && let Some(items) = tuple.spent_items()
        {
            for (target, item) in targets.iter().zip(items) {
                frame.set(target.0, std::mem::replace(item, Value::Unbound));
            }
            whole.discard();
            return Ok(());
        }
        match &whole {
            Value::Tuple(items) if items.len() == targets.len() => spread(frame, targets, items),
            Value::List(items) if items.len() == targets.len() => {
                spread(frame, targets, &items.borrow())
            }
            _ => spread(frame, targets, &self.exact_items(&whole, targets.len())?),
        }
        whole.discard();
        Ok(())
    }

    #[inline(never)]
    fn exact_items(&mut self, whole: &Value, count: usize) -> Result<Vec<Value>> {
        let (items, rest) = self.leading_items(whole, count, "", count)?;
        if rest.next(self)?.is_some() {
            return Err(Error::value_error(format!(
                "too many values to unpack (expected {count})"
            )));
        }
        Ok(items)
    }

    pub(super) fn unpack_starred(
        &mut self,
        frame: &mut Frame,
        from: Source,
        targets: Operands,
        star: usize,
    ) -> Result<()> {
        let (whole, targets) = (frame.take(from), frame.sources(targets));
        let (least, after) = (targets.len() - 1, targets.len() - 1 - star);
        let (head, rest) = self.leading_items(&whole, star, "at least ", least)?;
        let mut middle = rest.collect(self)?;
        let Some(split) = middle.len().checked_sub(after) else {
            return Err(too_few("at least ", least, star + middle.len()));
        };
        let tail = middle.split_off(split);
        let items = head.into_iter().chain([middle.into()]).chain(tail);
        targets
            .iter()
            .zip(items)
            .for_each(|(target, item)| frame.set(target.0, item));
        Ok(())
    }

    /// The first `count` items, and the iterator of the rest. `bound` and `expected` are for the
    /// message.
    fn leading_items(
        &mut self,
        whole: &Value,
        count: usize,
        bound: &str,
        expected: usize,
    ) -> Result<(Vec<Value>, Iter)> {
        let Some(iter) = whole.try_iter()? else {
            return Err(Error::type_error(format!(
                "cannot unpack non-iterable {} object",
                whole.type_name()
            )));
        };
        let items = (0..count).map(|got| {
            iter.next(self)?
                .ok_or_else(|| too_few(bound, expected, got))
        });
        Ok((items.collect::<Result<_>>()?, iter))
    }
}

#[cold]
fn too_few(bound: &str, expected: usize, got: usize) -> Error {
    Error::value_error(format!(
        "not enough values to unpack (expected {bound}{expected}, got {got})"
    ))
}

#[inline(always)]
fn spread(frame: &mut Frame, targets: &[Source], items: &[Value]) {
    for (target, item) in targets.iter().zip(items) {
        frame.set(target.0, item.clone());
    }
}
