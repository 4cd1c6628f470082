//! Attributes and methods: those of a program's class, then the tables of a value's `Type`, and then
//! `Object::attribute`.

use smallvec::SmallVec;

use super::Frame;
use crate::runtime::code::{Register, Source};
use crate::runtime::native::find;
use crate::runtime::prelude::*;
use crate::runtime::types::classes::lookup;

/// A longer literal is unlikely to be the name of an attribute, and not worth hashing.
const LONGEST_NAME: usize = 48;

/// Which of a `Type`'s tables holds a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Member {
    Method,
    Getter,
    ClassMethod,
    StaticMethod,
    Constant,
}

/// A member of a class or of one that it extends, with the class that has it.
pub fn find_member(
    class: &'static Type,
    name: &str,
) -> Option<(Member, &'static Native, &'static Type)> {
    class.lineage().find_map(|owner| {
        if name == "__init__" {
            return Some((Member::Method, owner.initializer.as_ref()?, owner));
        }
        let tables = [
            (Member::Method, owner.methods),
            (Member::Getter, owner.getters),
            (Member::ClassMethod, owner.class_methods),
            (Member::StaticMethod, owner.static_methods),
            (Member::Constant, owner.constants),
        ];
        tables
            .into_iter()
            .find_map(|(member, table)| Some((member, find(table, name)?, owner)))
    })
}

/// Whether a name can hide one in the type's tables, as a named tuple's `count` field must.
#[inline]
pub(super) fn has_own_names(value: &Value) -> bool {
    match value {
        Value::Tuple(tuple) => tuple.named_class().is_some(),
        Value::Exception(exception) => exception.own_class().is_some(),
        _ => value.downcast::<ClassInstance>().is_some(),
    }
}

impl<'a> Vm<'a> {
    /// The name at a place that uses an attribute, as a value.
    #[inline]
    pub(super) fn attribute_key(&self, attribute: u32) -> &'a Str {
        match self.program.attribute_keys[attribute as usize].get() {
            Some(key) => key,
            None => self.new_attribute_key(attribute),
        }
    }

    /// A class's members and fields are named by literals, so those are taken first.
    #[cold]
    fn new_attribute_key(&self, attribute: u32) -> &'a Str {
        let mut names = self.program.unique_names.borrow_mut();
        if names.is_empty() {
            let texts = self.program.literals.iter().filter_map(Value::as_text);
            names.extend(texts.filter(|text| text.len() <= LONGEST_NAME).cloned());
        }
        let name = Str::from(self.attribute_name(attribute));
        let name = names.get(&name).cloned().unwrap_or(name);
        names.insert(name.clone());
        self.program.attribute_keys[attribute as usize].get_or_init(|| name)
    }

    #[inline(never)]
    pub(super) fn get_attribute(
        &mut self,
        frame: &mut Frame,
        to: Register,
        object: Source,
        attribute: u32,
    ) -> Result<()> {
        let object = frame.get(object);
        let value = match object.downcast() {
            Some(instance)
                if let Some(it) = lookup::stored(instance, self.attribute_key(attribute)) =>
            {
                it
            }
            _ => self.read_attribute(object, attribute)?,
        };
        frame.set(to, value);
        Ok(())
    }

    /// [`Vm::get_attr`] for an instruction.
    #[inline(never)]
    pub(super) fn read_attribute(&mut self, value: &Value, attribute: u32) -> Result<Value> {
        let name = self.attribute_name(attribute);
        if has_own_names(value)
            && let Some(found) = lookup::get(self, value, self.attribute_key(attribute))?
        {
            return Ok(found);
        }
        self.native_attr(value, name)?
            .ok_or_else(|| no_attribute(value, name, ""))
    }

    #[inline(never)]
    pub(super) fn set_attribute(
        &mut self,
        frame: &mut Frame,
        object: Source,
        attribute: u32,
        value: Source,
    ) -> Result<()> {
        let value = frame.take(value);
        let to = frame.get(object);
        if let Some(instance) = to.downcast()
            && let name = self.attribute_key(attribute)
            && lookup::stores_freely(instance, name)
        {
            instance.set_text(name, value)
        } else if has_own_names(to) {
            self.change_own(to, self.attribute_key(attribute), Some(value))
        } else {
            self.set_attr(to, self.attribute_name(attribute), value)
        }
    }

    /// `value.name`.
    pub fn get_attr(&mut self, value: &Value, name: &str) -> Result<Value> {
        self.try_attr(value, name)?
            .ok_or_else(|| no_attribute(value, name, ""))
    }

    /// `value.name`, or `None` if there is no such attribute.
    pub fn try_attr(&mut self, value: &Value, name: &str) -> Result<Option<Value>> {
        if has_own_names(value)
            && let Some(found) = lookup::get(self, value, &name.into())?
        {
            return Ok(Some(found));
        }
        self.native_attr(value, name)
    }

    /// [`Vm::try_attr`], without what the program's classes add.
    pub fn native_attr(&mut self, value: &Value, name: &str) -> Result<Option<Value>> {
        if let Value::Tuple(tuple) = value
            && let Some(field) = tuple.attribute(self, value, name)?
        {
            return Ok(Some(field));
        }
        let class = value.class();
        let Some((member, native, owner)) = find_member(class, name) else {
            return value.object().attribute(self, value, name);
        };
        let bound = |receiver| {
            Value::Method(Counted::new(Method {
                native,
                owner,
                receiver: Some(receiver),
            }))
        };
        Ok(Some(match member {
            Member::Method => bound(value.clone()),
            Member::ClassMethod => bound(class.into()),
            Member::Getter => (native.run)(self, Args::of(std::slice::from_ref(value)))?,
            Member::StaticMethod => Value::Builtin(native),
            Member::Constant => (native.run)(self, Args::of(&[]))?,
        }))
    }

    /// `object.name = value`.
    pub fn set_attr(&mut self, object: &Value, name: &str, value: Value) -> Result<()> {
        if has_own_names(object) {
            self.change_own(object, &name.into(), Some(value))
        } else if object.object().set_attr(name, value)? {
            Ok(())
        } else {
            Err(self.read_only(object, name))
        }
    }

    /// `del object.name`.
    pub fn del_attr(&mut self, object: &Value, name: &str) -> Result<()> {
        match object {
            _ if has_own_names(object) => self.change_own(object, &name.into(), None),
            _ if let Some(class) = object.downcast::<Class>() => match class.delete(name)? {
                true => Ok(()),
                false => Err(no_attribute(object, name, "")),
            },
            Value::Exception(it) if it.state_mut().attributes.remove(name) => Ok(()),
            Value::Function(it) if it.attributes().borrow_mut().remove(name) => Ok(()),
            Value::Exception(_) | Value::Function(_) => Err(no_attribute(object, name, "")),
            _ if object.object().del_attr(name)? => Ok(()),
            _ => Err(self.read_only(object, name)),
        }
    }

    /// Sets an attribute of a value that [`has_own_names`], or without a value deletes it.
    fn change_own(&mut self, object: &Value, name: &Str, value: Option<Value>) -> Result<()> {
        let is_deleting = value.is_none();
        match lookup::change(self, object, name, value)? {
            true => Ok(()),
            false if is_deleting && object.as_tuple().is_none() => {
                Err(no_attribute(object, name, ""))
            }
            false => Err(self.read_only(object, name)),
        }
    }

    /// Why `object.name` cannot be set.
    #[cold]
    pub fn read_only(&mut self, object: &Value, name: &str) -> Error {
        let type_name = object.type_name();
        match (object, find_member(object.class(), name)) {
            (Value::Type(class), _) => Error::type_error(format!(
                "cannot set '{name}' attribute of immutable type '{}'",
                class.name
            )),
            (Value::Module(_), _) => Error::attribute_error(format!(
                "cannot set '{name}' on a {type_name} here; keep the value in a variable or a dict"
            )),
            (Value::Tuple(tuple), _)
                if matches!(tuple.attribute(self, object, name), Ok(Some(_))) =>
            {
                Error::attribute_error("can't set attribute")
            }
            _ if object
                .own_class()
                .is_some_and(|class| class.inherited(name).is_some()) =>
            {
                Error::attribute_error(format!(
                    "'{type_name}' object attribute '{name}' is read-only"
                ))
            }
            (_, Some((Member::Getter, ..))) => Error::attribute_error(format!(
                "attribute '{name}' of '{type_name}' objects is not writable"
            )),
            (_, Some(_)) => Error::attribute_error(format!(
                "'{type_name}' object attribute '{name}' is read-only"
            )),
            (_, None) => no_attribute(object, name, " and no __dict__ for setting new attributes"),
        }
    }

    /// `receiver.name(*args)`.
    pub fn call_method(&mut self, receiver: &Value, name: &str, args: &[Value]) -> Result<Value> {
        match find_member(receiver.class(), name) {
            Some((Member::Method, native, _)) if !has_own_names(receiver) => {
                let _nested = meter::nest("")?;
                let values: SmallVec<[Value; 4]> =
                    std::iter::once(receiver).chain(args).cloned().collect();
                (native.run)(self, Args::of(&values))
            }
            _ => {
                let method = self.get_attr(receiver, name)?;
                self.call(&method, args)
            }
        }
    }
}

#[cold]
fn no_attribute(value: &Value, name: &str, more: &str) -> Error {
    let owner = match value {
        Value::Module(module) => format!("module '{}'", module.name),
        Value::Type(class) => format!("type object '{}'", class.name),
        _ if let Some(class) = value.downcast::<Class>() => format!("type object '{}'", class.name),
        _ => format!("'{}' object", value.type_name()),
    };
    let message = format!("{owner} has no attribute '{name}'{more}");
    Exception::new(&exc::ATTRIBUTE_ERROR, [message.into()])
        .with("name", name)
        .with("obj", value)
        .into()
}
