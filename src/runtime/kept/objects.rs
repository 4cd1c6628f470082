//! The [`Freezer`]'s classes, instances and named tuples.
//!
//! A class is code, so a later run repeats its statement. That must make the same class and do nothing
//! else. The session has seen that the text only builds values; here the values themselves are judged.

use super::freeze::{Freezer, Refusal, shell};
use super::{InputUse, Item, Kind, Same};
use crate::check::has_dunder_ends;
use crate::runtime::modules::enums;
use crate::runtime::prelude::*;
use crate::runtime::types::classes::descriptors;
use crate::runtime::types::classes::generated::HASH;

/// A tuple that nests deeper is not taken for a constant, so that the test stays quick.
const DEEPEST_CONSTANT: usize = 3;

/// A node's kind, and the items that it needs at once.
type Made = Result<(Kind, Vec<Item>), Refusal>;

/// Whether nothing can change it, and it needs no class.
fn is_constant(value: &Value, room: usize) -> Result<bool> {
    meter::charge(1)?;
    let all = |items: &mut dyn Iterator<Item = &Value>| {
        for item in items {
            if room == 0 || !is_constant(item, room - 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    match value {
        Value::Unbound | Value::Function(_) => Ok(false),
        _ if shell(value).is_some() || value.own_class().is_some() => Ok(false),
        Value::Tuple(tuple) => all(&mut tuple.iter()),
        Value::Set(set) => all(&mut set.borrow().keys()),
        _ if let Some(shape) = value.downcast::<NamedTupleClass>() => {
            all(&mut shape.defaults.iter())
        }
        _ => Ok(value.downcast::<Class>().is_none() && value.downcast::<ClassInstance>().is_none()),
    }
}

/// Whether the statement would make it again as it is, but for its [`state`].
fn is_repeatable(class: &Class, inputs: &[(&Value, InputUse)]) -> Result<bool> {
    let mut constants = Vec::new();
    for &(value, usage) in inputs {
        match value.downcast::<Class>() {
            Some(other) if usage == InputUse::Whole || enums::is_enum(other.ancestry.native) => {}
            _ => constants.push(value.clone()),
        }
    }
    let shape = class.ancestry.shape.as_ref();
    constants.extend(shape.map(|shape| Value::from(shape.clone())));
    for member in enums::members(class).map_or(Ok(Vec::new()), |it| it.to_vec())? {
        let attributes = member
            .downcast()
            .map_or(Ok(Vec::new()), ClassInstance::entries)?;
        let hooks = ["__init__", "_generate_next_value_"];
        if attributes.len() != 2 || hooks.iter().any(|it| class.inherited(it).is_some()) {
            return Ok(false);
        }
        let found = enums::by_value(class, &attributes[0].1)?;
        if !found.is_some_and(|it| it.is(&member)) {
            return Ok(false);
        }
        constants.extend(attributes.into_iter().map(|(_, value)| value));
    }
    for value in &constants {
        if !is_constant(value, DEEPEST_CONSTANT)? {
            return Ok(false);
        }
    }
    // A default can be a list that the class holds, of which a later run would have two.
    let has_state = |(_, member): &(Str, Value)| match descriptors::unmarked(member) {
        Value::Function(it) => {
            !it.attributes().borrow().is_empty() || it.defaults.iter().any(|it| shell(it).is_some())
        }
        _ => false,
    };
    let can_be_set = |name: &Value| {
        name.as_str()
            .is_some_and(|it| !has_dunder_ends(it) && class.own(it).is_some())
    };
    Ok(class.changed.borrow().keys().all(can_be_set) && !class.entries()?.iter().any(has_state))
}

/// The names and values of the members that the statement might not give again.
fn state(class: &Class) -> Result<Vec<Value>> {
    let mut state = Vec::new();
    for (name, value) in class.entries()? {
        let is_container = matches!(value, Value::Tuple(_)) || shell(&value).is_some();
        let can_change =
            is_container && !has_dunder_ends(&name) && !is_constant(&value, DEEPEST_CONSTANT)?;
        if can_change || class.changed.borrow().get_str(&name).is_some() {
            state.extend([name.into(), value]);
        }
    }
    Ok(state)
}

fn attributes(instance: &ClassInstance) -> Result<Vec<Value>> {
    let entries = instance.entries()?.into_iter();
    Ok(entries
        .flat_map(|(name, value)| [name.into(), value])
        .collect())
}

fn is_hashed(instance: &ClassInstance) -> bool {
    let fields = instance
        .own_class
        .as_ref()
        .and_then(|class| class.inherited(HASH));
    fields.is_some_and(|fields| !fields.is_none())
}

/// The items that a class or an instance gets after it is made, so that they may hold it in turn.
pub(super) fn later_items(value: &Value) -> Result<Option<Vec<Value>>> {
    match value.downcast::<ClassInstance>() {
        Some(it) if is_hashed(it) || enums::is_enum(it.native) => Ok(None),
        Some(it) => attributes(it).map(Some),
        None => value.downcast().map(state).transpose(),
    }
}

impl Freezer<'_> {
    /// The node for a value, if it is one of these.
    pub(super) fn object(&mut self, value: &Value) -> Option<Made> {
        Some(match value {
            Value::Tuple(tuple) => {
                let class = Value::from(tuple.named_class()?.clone());
                let items = self.all([&class].into_iter().chain(tuple.iter()));
                items.map(|items| (Kind::NamedTuple, items))
            }
            _ if let Some(class) = value.downcast() => self.class(class),
            _ if let Some(shape) = value.downcast() => self.shape(shape),
            _ => self.instance(value.downcast()?),
        })
    }

    fn class(&mut self, class: &Class) -> Made {
        let (name, sites) = (&class.name, self.class_inputs);
        let refuse = |why| Err(Refusal::NotData(format!("the class `{name}`, {why}")));
        let start = class.start.get();
        let (start, inputs) = match start.and_then(|start| sites.get_key_value(&start)) {
            Some((start, inputs)) if is_repeatable(class, inputs)? => (start, inputs),
            _ => return refuse("which its statement alone would not make again"),
        };
        if self.roots.get(name.as_str()).and_then(|it| it.downcast()) != Some(class) {
            return refuse("whose name now stands for something else");
        }
        let kind = Kind::Class {
            number: *start as usize,
            name: name.as_str().into(),
            inputs: inputs.len(),
        };
        Ok((kind, self.all(inputs.iter().map(|&(value, _)| value))?))
    }

    fn shape(&mut self, shape: &NamedTupleClass) -> Made {
        if shape.members.is_some() {
            return Err(Refusal::NotData(format!(
                "the library's named tuple `{}`",
                shape.name
            )));
        }
        let names = Vec::from_iter(
            [&shape.name]
                .into_iter()
                .chain(&shape.fields)
                .map(Value::from),
        );
        let items = self.all(names.iter().chain(&shape.defaults))?;
        Ok((Kind::Shape(shape.fields.len()), items))
    }

    fn instance(&mut self, instance: &ClassInstance) -> Made {
        let mut items = vec![Value::from(instance.own_class.clone())];
        if enums::is_enum(instance.native) {
            items.extend(instance.get(enums::NAME));
            return Ok((Kind::EnumMember, self.all(&items)?));
        }
        let (native, is_hashed) = (Same(instance.native), is_hashed(instance));
        if is_hashed {
            items.extend(attributes(instance)?);
        }
        Ok((Kind::Instance { native, is_hashed }, self.all(&items)?))
    }
}
