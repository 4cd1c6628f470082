//! The attributes of an instance of a program's class.
//!
//! As in CPython, `job.path` is a `property` of the class, or else what is stored in `job`, or else
//! any other member of the class. What the built-in base has comes last, from `Vm::native_attr`.

use std::rc::Rc;

use super::descriptors::{self, Property};
use crate::runtime::builtins;
use crate::runtime::modules::{dataclasses, enums};
use crate::runtime::prelude::*;
use crate::runtime::types::sequence;
use crate::runtime::types::singleton::OBJECT;
use crate::runtime::vm::{Member, find_member};

/// The member that names the only attributes that instances may have.
pub const SLOTS: &str = "__slots__";
/// The member of a frozen data class. It holds the names of its fields.
pub const FROZEN: &str = "__setattr__";

/// `super(class, receiver).name`.
pub static SUPER: Native = native!("super" => of_super(vm, class, receiver, name, /));

/// A value in which a program's class can store attributes.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Instance(&'a ClassInstance),
    Exception(&'a Exception),
}

impl<'a> Holder<'a> {
    #[inline]
    pub fn of(value: &'a Value) -> Option<Holder<'a>> {
        match value {
            Value::Exception(exception) => Some(Holder::Exception(exception)),
            _ => value.downcast().map(Holder::Instance),
        }
    }

    #[inline]
    pub fn class(self) -> Option<&'a Class> {
        match self {
            Holder::Instance(instance) => instance.own_class.as_ref(),
            Holder::Exception(exception) => exception.own_class(),
        }
    }

    #[inline]
    pub fn get(self, name: &Str) -> Option<Value> {
        match self {
            Holder::Instance(instance) => instance.attributes.borrow().get_text(name).cloned(),
            Holder::Exception(exception) => exception.own_attribute(name),
        }
    }

    #[inline]
    pub fn set(self, name: &Str, value: Value) -> Result<()> {
        match self {
            Holder::Instance(instance) => instance.set_text(name, value),
            Holder::Exception(exception) => exception.set_attr(name, value).map(drop),
        }
    }

    /// Returns whether it was there.
    fn remove(self, name: &Str) -> Result<bool> {
        Ok(match self {
            Holder::Instance(it) => it.attributes.borrow_mut().remove(&name.into())?.is_some(),
            Holder::Exception(it) => it.state_mut().attributes.remove(name),
        })
    }
}

/// The two places where an attribute can be. A tuple stores none.
#[inline]
fn places(this: &Value) -> (Option<Holder<'_>>, Option<&Class>) {
    match Holder::of(this) {
        Some(holder) => (Some(holder), holder.class()),
        None => (None, this.own_class()),
    }
}

#[inline]
fn as_property(member: &Option<Value>) -> Option<&Property> {
    member.as_ref()?.downcast()
}

/// `instance.name`, if that is quickly seen to be what is stored there.
#[inline(always)]
pub fn stored(instance: &ClassInstance, name: &Str) -> Option<Value> {
    match &instance.own_class {
        Some(class) if class.may_hold_object(name) => None,
        _ => Some(instance.attributes.borrow().get_text(name)?.clone()),
    }
}

/// Whether it is quickly seen that the class has no say in `instance.name = value`.
#[inline(always)]
pub fn stores_freely(instance: &ClassInstance, name: &Str) -> bool {
    instance.own_class.as_ref().is_some_and(|class| {
        class.ancestry.native == &OBJECT
            && !class.may_hold_object(name)
            && !class.lineage().any(|class| class.is_guarded.get())
    })
}

/// `this.name`, unless only the built-in base can have it.
#[inline]
pub fn get(vm: &mut Vm, this: &Value, name: &Str) -> Result<Option<Value>> {
    let (holder, class) = places(this);
    let member = class.and_then(|class| class.find(name));
    if let Some(property) = as_property(&member) {
        return property.read(vm, this, name).map(Some);
    }
    if let Some(stored) = holder.and_then(|holder| holder.get(name)) {
        return Ok(Some(stored));
    }
    match class.zip(member) {
        Some((class, _)) if enums::is_hidden_from_members(class, name) => Ok(None),
        Some((class, member)) => descriptors::bind(vm, member, name, Some(this), class).map(Some),
        None => Ok(None),
    }
}

/// The function behind `this.name`, if that is a plain method.
#[inline]
pub fn method(this: &Value, name: &Str) -> Option<Rc<Function>> {
    let (holder, class) = places(this);
    match class?.find(name)? {
        Value::Function(function) if holder.and_then(|it| it.get(name)).is_none() => Some(function),
        _ => None,
    }
}

/// `this.name = value`, or without a value `del this.name`. Returns whether it could be done.
pub fn change(vm: &mut Vm, this: &Value, name: &Str, value: Option<Value>) -> Result<bool> {
    let guarded = this.own_class().into_iter().flat_map(Class::lineage);
    for (distance, class) in guarded.enumerate() {
        if class.is_guarded.get()
            && let Some(Value::Tuple(fields)) = class.own(FROZEN)
            && (distance == 0 || sequence::find(fields.iter(), &name.into())?.is_some())
        {
            let verb = if value.is_some() {
                "assign to"
            } else {
                "delete"
            };
            let message = format!("cannot {verb} field '{name}'");
            return Err(Error::new(&dataclasses::FROZEN_INSTANCE_ERROR, message));
        }
    }
    change_frozen(vm, this, name, value)
}

/// [`change`], even if the instance is frozen.
pub fn change_frozen(vm: &mut Vm, this: &Value, name: &Str, value: Option<Value>) -> Result<bool> {
    let (holder, class) = places(this);
    let member = class.and_then(|class| class.find(name));
    if let Some(property) = as_property(&member) {
        return property.change(vm, this, name, value).map(|()| true);
    }
    let Some(holder) = holder else {
        return Ok(false);
    };
    if let Some(class) = class
        && class.ancestry.native != &OBJECT
        && let Some((Member::Getter, ..)) = find_member(class.ancestry.native, name)
    {
        return Ok(false);
    }
    match value {
        Some(_) if !class.map_or(Ok(true), |class| has_room(class, name))? => Ok(false),
        Some(value) => holder.set(name, value).map(|()| true),
        None => holder.remove(name),
    }
}

/// Whether instances can store this attribute. They cannot if every class has slots and none names it.
#[inline]
fn has_room(class: &Class, name: &Str) -> Result<bool> {
    for class in class.lineage() {
        let slots = class.is_guarded.get().then(|| class.own(SLOTS));
        let Some(Value::Tuple(slots)) = slots.flatten() else {
            return Ok(true);
        };
        meter::charge(slots.len())?;
        let private = name.strip_prefix('_').and_then(|rest| {
            rest.strip_prefix(class.name.trim_start_matches('_'))
                .filter(|rest| rest.starts_with("__"))
        });
        let names_it = |slot: &str| slot == &**name || slot == "__dict__" || Some(slot) == private;
        if slots.iter().filter_map(Value::as_str).any(names_it) {
            return Ok(true);
        }
    }
    Ok(class.ancestry.native != &OBJECT)
}

/// Gives `twin`, a new copy of `original`, its copies of these attributes.
pub fn fill_copy(
    vm: &mut Vm,
    copier: &mut Copier,
    original: &Value,
    twin: Value,
    attributes: Vec<(Str, Value)>,
) -> Result<Value> {
    copier.remember(vm, original, &twin)?;
    if let Some(holder) = Holder::of(&twin) {
        for (name, value) in attributes {
            holder.set(&name, copier.part(vm, &value)?)?;
        }
    }
    Ok(twin)
}

/// Makes `__slots__` take effect.
pub fn take_slots(vm: &mut Vm, class: &Class, given: &Value) -> Result<()> {
    let slots = match given {
        Value::Str(_) => vec![given.clone()],
        _ => sequence::items_of(vm, given)?,
    };
    for slot in &slots {
        let Some(name) = slot.as_str() else {
            return Err(Error::type_error(format!(
                "__slots__ items must be strings, not '{}'",
                slot.type_name()
            )));
        };
        if class.own(name).is_some() {
            return Err(Error::value_error(format!(
                "'{name}' in __slots__ conflicts with class variable"
            )));
        }
    }
    class.is_guarded.set(true);
    class.set(SLOTS, Tuple::from(slots))
}

fn of_super(vm: &mut Vm, class: &Value, receiver: &Value, name: &Str) -> Result<Value> {
    if let (Some(class), Some(owner)) = (class.downcast::<Class>(), receiver.own_class())
        && owner.extends(class)
        && let Some(member) = class.ancestry.parent.as_ref().and_then(|it| it.find(name))
    {
        return descriptors::bind(vm, member, name, Some(receiver), owner);
    }
    if !class.is_class() {
        return Err(Error::type_error(format!(
            "super() argument 1 must be a type, not {}",
            class.type_name()
        )));
    }
    let instance = Some(receiver).filter(|it| !it.is_class());
    let owner = instance.map_or_else(|| receiver.clone(), Value::type_of);
    if !builtins::issubclass(&owner, class)? {
        let mut name_of = |class| vm.get_attr(class, "__name__")?.to_str();
        return Err(Error::type_error(format!(
            "super(type, obj): obj ({} {}) is not an instance or subtype of type ({}).",
            instance.map_or("type", |_| "instance of"),
            name_of(&owner)?,
            name_of(class)?
        )));
    }
    let found = match (class, class.downcast::<Class>(), owner.downcast::<Class>()) {
        (_, Some(class), Some(owner)) => {
            let parent = class.ancestry.parent.as_ref();
            match (parent.and_then(|parent| parent.find(name)), instance) {
                (Some(member), _) => Some(descriptors::bind(vm, member, name, instance, owner)?),
                (None, Some(instance)) => vm.native_attr(instance, name)?,
                (None, None) => super::native_attribute(vm, owner, name)?,
            }
        }
        // As in `super(Exception, self).__init__(message)`.
        (Value::Type(native), ..) => match find_member(native.base.unwrap_or(&OBJECT), name) {
            Some((Member::Method, native, owner)) => Some(Value::Method(Counted::new(Method {
                native,
                owner,
                receiver: instance.cloned(),
            }))),
            _ => None,
        },
        _ => None,
    };
    found.ok_or_else(|| Error::attribute_error(format!("'super' object has no attribute '{name}'")))
}
