//! [`Flattener`] writes a value on one line. It differs from `repr` in plain dicts, lists and tuples: it
//! sorts keys, stops at a depth, and names a container that holds itself.

use std::collections::HashSet;

use super::Settings;
use crate::runtime::builtins;
use crate::runtime::prelude::*;
use crate::runtime::types::{format, sequence, sort};

pub struct Flattener {
    pub settings: Settings,
    /// The containers that the value in hand is inside. Their number is its level.
    pub open: HashSet<usize>,
    /// Whether all that was written so far could be read back as Python.
    pub is_readable: bool,
    pub is_recursive: bool,
}

/// The positions of values in sorted order. Those that cannot be compared go by the names of their types.
pub fn order(values: &[Value]) -> Result<Vec<usize>> {
    sort::order_of(values, false, |left, right| match left.less_than(right) {
        Err(error) if error.is(&exc::TYPE_ERROR) => {
            Ok(left.type_of().repr()? < right.type_of().repr()?)
        }
        is_less => is_less,
    })
}

impl Flattener {
    pub fn new(settings: Settings) -> Flattener {
        Flattener {
            settings,
            open: HashSet::new(),
            is_readable: true,
            is_recursive: false,
        }
    }

    pub fn text(&mut self, vm: &mut Vm, value: &Value) -> Result<String> {
        let mut out = Repr::default();
        self.write(vm, value, &mut out).map(|()| out.text)
    }

    pub fn is_open(&self, value: &Value) -> bool {
        // The identity of a number is its value, which could be some container's address.
        !value.is_plain() && self.open.contains(&value.id())
    }

    /// What stands for a container within itself.
    pub fn recursion(&mut self, vm: &mut Vm, value: &Value) -> Result<String> {
        (self.is_readable, self.is_recursive) = (false, true);
        let (name, id) = (value.short_type_name(), builtins::id(vm, value)?);
        Ok(format!("<Recursion on {name} with id={id}>"))
    }

    /// A dict's entries, in the order in which they are shown.
    pub fn entries(&self, dict: &Dict) -> Result<Vec<(Value, Value)>> {
        sequence::afford(4 * dict.len())?;
        let table = dict.borrow();
        let keys: Vec<Value> = table.keys().cloned().collect();
        let values: Vec<&Value> = table.values().collect();
        let entry = |at: usize| (keys[at].clone(), values[at].clone());
        Ok(if self.settings.sorts_dicts {
            order(&keys)?.into_iter().map(entry).collect()
        } else {
            (0..keys.len()).map(entry).collect()
        })
    }

    fn write(&mut self, vm: &mut Vm, value: &Value, out: &mut Repr) -> Result<()> {
        let [opening, closing] = match value {
            Value::Int(_) | Value::Big(_) if self.settings.groups_digits => {
                return format::write(&mut out.text, value, "_d");
            }
            Value::Dict(dict) if matches!(dict.kind(), DictKind::Plain | DictKind::Record) => {
                ["{", "}"]
            }
            Value::List(_) => ["[", "]"],
            Value::Tuple(tuple) if tuple.named_class().is_none() => {
                ["(", if tuple.len() == 1 { ",)" } else { ")" }]
            }
            _ => {
                let start = out.text.len();
                out.value(value)?;
                self.is_readable &= !out.text[start..].starts_with('<');
                return Ok(());
            }
        };
        let _nested = meter::nest("")?;
        meter::charge(1)?;
        meter::reserve(out.text.len())?;
        if !value.truth() {
            write!(out, "{opening}{closing}");
        } else if self.open.len() as i64 >= self.settings.depth {
            write!(out, "{opening}...{closing}");
        } else if self.open.insert(value.id()) {
            out.push(opening);
            self.write_items(vm, value, out)?;
            out.push(closing);
            self.open.remove(&value.id());
        } else {
            out.push(&self.recursion(vm, value)?);
        }
        Ok(())
    }

    fn write_items(&mut self, vm: &mut Vm, container: &Value, out: &mut Repr) -> Result<()> {
        let mut gap = "";
        if let Value::Dict(dict) = container {
            for (key, value) in self.entries(dict)? {
                out.push(std::mem::replace(&mut gap, ", "));
                self.write(vm, &key, out)?;
                out.push(": ");
                self.write(vm, &value, out)?;
            }
            return Ok(());
        }
        let items = container.iter()?;
        while let Some(item) = items.next(vm)? {
            out.push(std::mem::replace(&mut gap, ", "));
            self.write(vm, &item, out)?;
        }
        Ok(())
    }
}
