//! The behaviour of `dict`. Its views are in `view`, and the methods of the types that extend it in
//! `modules::collections`.

use super::sequence;
use super::view::{self, View};
use crate::runtime::modules::collections::{DEFAULT_DICT, ORDERED_DICT, counter};
use crate::runtime::prelude::*;

pub static DICT: Type = Type {
    constructor: Some(native!("dict" => new_plain(vm, source?, /, **kwargs))),
    methods: natives! {
        get(self, key, default?, /),
        "items" => (|dict| View::new(dict, DictPart::Items))(self),
        "keys" => (|dict| View::new(dict, DictPart::Keys))(self),
        "values" => (|dict| View::new(dict, DictPart::Values))(self),
        "clear" => (|dict: &Dict| dict.borrow_mut().clear())(self),
        copy(self),
        pop(self, key, default?, /),
        popitem(self),
        setdefault(self, key, default = &Value::None, /),
        update(vm, self, source?, /, **kwargs),
    },
    class_methods: natives! { fromkeys(vm, cls, iterable, value = &Value::None, /) },
    ..Type::named("dict")
};

/// `dict(source, **keywords)`, or the same for another kind.
pub fn new(
    vm: &mut Vm,
    kind: DictKind,
    source: Option<&Value>,
    keywords: Keywords,
) -> Result<Dict> {
    let dict = Dict::of_kind(kind, Table::new());
    update(vm, &dict, source, keywords)?;
    Ok(dict)
}

fn new_plain(vm: &mut Vm, source: Option<&Value>, keywords: Keywords) -> Result<Dict> {
    new(vm, DictKind::Plain, source, keywords)
}

pub fn fromkeys(vm: &mut Vm, class: &'static Type, keys: Iter, value: &Value) -> Result<Dict> {
    let kind = match () {
        () if class == &DEFAULT_DICT => DictKind::Default,
        () if class == &ORDERED_DICT => DictKind::Ordered,
        () => DictKind::Plain,
    };
    let mut table = Table::new();
    while let Some(key) = keys.next(vm)? {
        table.insert(key, value.clone())?;
    }
    Ok(Dict::of_kind(kind, table))
}

#[inline]
fn get(dict: &Dict, key: &Value, default: Option<&Value>) -> Result<Value> {
    Ok(dict
        .borrow()
        .get(key)?
        .or(default)
        .cloned()
        .unwrap_or_default())
}

fn copy(dict: &Dict) -> Result<Dict> {
    copy_as(dict, dict)
}

/// The entries of `dict` in a new dict of the same type as `model`.
fn copy_as(dict: &Dict, model: &Dict) -> Result<Dict> {
    sequence::afford(dict.len())?;
    let copy = Dict::of_kind(model.kind(), dict.borrow().try_clone()?);
    if model.kind() == DictKind::Default {
        copy.set_factory(model.factory());
    }
    Ok(copy)
}

pub fn pop(dict: &Dict, key: &Value, default: Option<&Value>) -> Result<Value> {
    // CPython does not hash the key when the dict is empty.
    let removed = if dict.is_empty() {
        None
    } else {
        dict.borrow_mut().remove(key)?
    };
    removed
        .or_else(|| default.cloned())
        .ok_or_else(|| Error::key_error(key))
}

fn popitem(dict: &Dict) -> Result<(Value, Value)> {
    dict.borrow_mut()
        .pop_last()
        .ok_or_else(|| Error::key_error("popitem(): dictionary is empty"))
}

pub fn setdefault(dict: &Dict, key: &Value, default: &Value) -> Result<Value> {
    Ok(dict
        .borrow_mut()
        .get_or_insert_with(key, || default.clone())?
        .clone())
}

/// `dict.update(source, **keywords)`.
pub fn update(vm: &mut Vm, dict: &Dict, source: Option<&Value>, keywords: Keywords) -> Result<()> {
    match source {
        Some(Value::Dict(other)) => merge(dict, other)?,
        Some(other) => match vm.entries(other)? {
            Some(entries) => entries
                .into_iter()
                .try_for_each(|(key, value)| dict.insert(key, value))?,
            None => insert_pairs(vm, dict, &other.iter()?)?,
        },
        None => {}
    }
    keywords
        .into_iter()
        .try_for_each(|(name, value)| dict.insert(name, value))
}

fn merge(dict: &Dict, other: &Dict) -> Result<()> {
    if dict.id() == other.id() {
        return Ok(());
    }
    meter::charge(other.len())?;
    let mut table = dict.borrow_mut();
    if table.is_empty() {
        table.reserve(other.len())?;
    }
    other
        .borrow()
        .iter()
        .try_for_each(|(key, value)| table.insert(key.clone(), value.clone()).map(drop))
}

fn insert_pairs(vm: &mut Vm, dict: &Dict, pairs: &Iter) -> Result<()> {
    let mut number = 0;
    while let Some(pair) = pairs.next(vm)? {
        let collected;
        let items: &[Value] = match &pair {
            Value::Tuple(items) => items,
            _ => {
                let items = pair
                    .try_iter()?
                    .ok_or_else(|| not_a_pair(dict, number, &pair, None))?;
                collected = items.collect(vm)?;
                &collected
            }
        };
        let [key, value] = items else {
            return Err(not_a_pair(dict, number, &pair, Some(items.len())));
        };
        dict.insert(key, value)?;
        number += 1;
    }
    Ok(())
}

#[cold]
fn not_a_pair(dict: &Dict, number: usize, pair: &Value, len: Option<usize>) -> Error {
    let element = format!("dictionary update sequence element #{number}");
    match (dict.kind(), len) {
        (DictKind::Ordered, None) => {
            Error::type_error(format!("'{}' object is not iterable", pair.type_name()))
        }
        (DictKind::Ordered, Some(0)) => Error::value_error("need more than 0 values to unpack"),
        (DictKind::Ordered, Some(1)) => Error::value_error("need more than 1 value to unpack"),
        (DictKind::Ordered, Some(_)) => {
            Error::value_error("too many values to unpack (expected 2)")
        }
        (_, None) => Error::type_error(format!("cannot convert {element} to a sequence")),
        (_, Some(len)) => Error::value_error(format!("{element} has length {len}; 2 is required")),
    }
}

/// `left | right`. It is a `defaultdict` or an `OrderedDict` if either operand is.
fn union(left: &Dict, right: &Dict) -> Result<Dict> {
    let keeps_type = |dict: &&Dict| matches!(dict.kind(), DictKind::Default | DictKind::Ordered);
    let union = copy_as(
        left,
        [left, right]
            .into_iter()
            .find(keeps_type)
            .unwrap_or(&Dict::new()),
    )?;
    merge(&union, right)?;
    Ok(union)
}

/// The value of a key that the dict does not have.
fn missing(vm: &mut Vm, dict: &Dict, key: &Value) -> Result<Value> {
    match (dict.kind(), dict.factory()) {
        (DictKind::Counter, _) => Ok(Value::Int(0)),
        (_, Value::None) => Err(Error::key_error(key)),
        (_, factory) => {
            let value = vm.call(&factory, &[])?;
            dict.insert(key, &value)?;
            Ok(value)
        }
    }
}

/// Writes entries as `{key: value, ...}`.
pub fn write_entries<'a>(
    out: &mut Repr,
    entries: impl Iterator<Item = (&'a Value, &'a Value)>,
) -> Result<()> {
    out.push("{");
    for (position, (key, value)) in entries.enumerate() {
        if position > 0 {
            out.push(", ");
        }
        out.value(key)?;
        out.push(": ");
        out.value(value)?;
    }
    out.push("}");
    Ok(())
}

impl Object for Dict {
    #[inline]
    fn class(&self) -> &'static Type {
        match self.kind() {
            DictKind::Plain | DictKind::Record => &DICT,
            DictKind::Default => &DEFAULT_DICT,
            DictKind::Counter => &counter::COUNTER,
            DictKind::Ordered => &ORDERED_DICT,
        }
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let entries = |out: &mut Repr| write_entries(out, self.borrow().iter());
        match self.kind() {
            DictKind::Plain | DictKind::Record => out.container(self.id(), "{...}", entries),
            DictKind::Counter => counter::repr(self, out),
            DictKind::Default => {
                out.push("defaultdict(");
                out.value(&self.factory())?;
                out.push(", ");
                out.container(self.id(), "{...}", entries)?;
                out.push(")");
                Ok(())
            }
            DictKind::Ordered => out.container(self.id(), "...", |out| {
                out.push("OrderedDict(");
                if !self.is_empty() {
                    entries(out)?;
                }
                out.push(")");
                Ok(())
            }),
        }
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        match other {
            Value::Dict(other) if counter::are_both(self, other) => {
                counter::compare(self, op, other).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        if self.kind() == DictKind::Counter {
            counter::unary(self, op)
        } else {
            Ok(None)
        }
    }

    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        let (Value::Dict(left), Value::Dict(right)) = (left, right) else {
            return Ok(None);
        };
        if counter::are_both(left, right) {
            let result = copy(left)?;
            return Ok(
                counter::combine(vm, &result, op, &right.clone().into())?.then(|| result.into())
            );
        }
        (op == BinaryOp::BitOr)
            .then(|| union(left, right).map(Value::from))
            .transpose()
    }

    fn in_place(&self, vm: &mut Vm, op: BinaryOp, right: &Value) -> Result<bool> {
        match (self.kind(), op) {
            (DictKind::Counter, _) => counter::combine(vm, self, op, right),
            (_, BinaryOp::BitOr) => update(vm, self, Some(right), Vec::new()).map(|()| true),
            _ => Ok(false),
        }
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        self.borrow().contains(item).map(Some)
    }

    fn get_item(&self, vm: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        self.get(key)?.map_or_else(|| missing(vm, self, key), Ok)
    }

    fn set_item(&self, _: &mut Vm, _: &Value, key: &Value, value: Value) -> Result<()> {
        self.insert(key, value)
    }

    fn del_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<()> {
        let removed = self.borrow_mut().remove(key)?;
        if removed.is_none() && self.kind() != DictKind::Counter {
            return Err(Error::key_error(key));
        }
        Ok(())
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(if self.kind() == DictKind::Record {
            self.get_str(name)
        } else {
            None
        })
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        let is_settable = self.kind() == DictKind::Default && name == "default_factory";
        if is_settable {
            self.set_factory(value);
        }
        Ok(is_settable)
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        Ok(Some(view::backwards(self, DictPart::Keys)))
    }
}
