//! A program's own classes: how a `class` statement makes one, and what it does as a value.
//!
//! | file | its job |
//! |---|---|
//! | `lookup` | reading, setting and deleting an instance's attributes, and `super()` |
//! | `descriptors` | `property` and its kin, and bound methods |
//! | `instance` | what an instance does as a value |
//! | `generated` | the printing, comparing and hashing that `dataclass` asks for |

pub mod descriptors;
pub mod generated;
mod instance;
pub mod lookup;

use super::class::{TYPE, Union};
use super::dict::DICT;
use super::singleton::OBJECT;
use super::tuple::TUPLE;
use crate::runtime::modules::{enums, typing};
use crate::runtime::prelude::*;
use crate::runtime::vm::{FEW_ARGUMENTS, Member, after_receiver, find_member, lending};

/// The member that maps each annotated name to its `FieldKind`, as a number.
pub const ANNOTATIONS: &str = "__annotations__";

/// What a `class` statement calls, once its body has run. See `compiler::classes`.
pub static DEFINE: Native =
    native!("class" => define(vm, start, qualified, bases, fields, body, /));

/// In `fields` and `body`, names alternate with values. `body` starts with the cell for `super()`.
fn define(
    vm: &mut Vm,
    start: i64,
    qualified: &Str,
    bases: &Tuple,
    fields: &Tuple,
    body: &Tuple,
) -> Result<Class> {
    meter::charge(fields.len() + body.len())?;
    let name = qualified.part(qualified.rsplit('.').next().unwrap_or_default());
    let (mut members, annotations) = (Table::new(), Dict::new());
    for pair in body[1..].chunks_exact(2) {
        if !matches!(pair[1], Value::Unbound) {
            members.set(&pair[0], pair[1].clone())?;
        }
    }
    for pair in fields.chunks_exact(2) {
        annotations.insert(&pair[0], &pair[1])?;
    }
    let ancestry = match &bases[..] {
        [] => Ancestry::of_native(&OBJECT),
        [base] if typing::is_named_tuple(base) => {
            typing::named_tuple_ancestry(vm, &name, &annotations, &mut members)?
        }
        [base] => ancestry_of(base)?,
        [mixin, .., base] => enums::mixed(mixin, ancestry_of(base)?)?,
    };
    members.set(&ANNOTATIONS.into(), annotations.into())?;
    let class = Class::new(name, qualified.clone(), ancestry)?;
    class.fill(members);
    class.start.set(start.try_into().ok());
    if let Value::Variable(cell) = &body[0] {
        cell.replace(class.clone().into());
    }
    if let Some(slots) = class.own(lookup::SLOTS) {
        lookup::take_slots(vm, &class, &slots)?;
    }
    if enums::is_enum(class.ancestry.native) {
        enums::make_members(vm, &class, &Value::Int(1))?;
    }
    Ok(class)
}

pub fn ancestry_of(base: &Value) -> Result<Ancestry> {
    match base {
        Value::Type(native) if native.is_extensible() => Ok(Ancestry::of_native(native)),
        Value::Object(shape) if shape.downcast::<NamedTupleClass>().is_some() => Ok(Ancestry {
            shape: Some(shape.clone()),
            ..Ancestry::of_native(&TUPLE)
        }),
        _ if let Some(parent) = base.downcast::<Class>() => Ok(Ancestry {
            parent: Some(parent.clone()),
            ..parent.ancestry.clone()
        }),
        _ if typing::is_typed_dict(base) => Ok(Ancestry::of_native(&DICT)),
        Value::Type(native) => Err(Error::type_error(format!(
            "a class cannot extend '{}' here; keep such a value in an attribute",
            native.name
        ))),
        _ => Err(Error::type_error(format!(
            "a base must be a class, not '{}'",
            base.type_name()
        ))),
    }
}

/// `callee(receiver, *args)`.
pub fn call_with_receiver(
    vm: &mut Vm,
    callee: &Value,
    receiver: &Value,
    args: Args,
) -> Result<Value> {
    // In a chain of bound methods, each link copies one more.
    let mut held = meter::Held::default();
    if args.values.len() >= FEW_ARGUMENTS {
        meter::charge(args.values.len())?;
        held.grow(size_of_val(args.values))?;
    }
    if let Value::Function(function) = callee {
        return vm.call_bound(function, receiver, args);
    }
    let names = args.names;
    lending(after_receiver(receiver, args.values), |values| {
        vm.call_with(callee, Args { values, names })
    })
}

/// Runs `__init__` on a new instance, and returns the instance.
pub fn initialize(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let class = this.own_class();
    let result = match class.zip(class.and_then(|class| class.inherited("__init__"))) {
        Some((_, init)) if init.object().binds_receiver() => {
            call_with_receiver(vm, &init, &this, args)?
        }
        Some((class, other)) => {
            let init = descriptors::bind(vm, other, &"__init__".into(), Some(&this), class)?;
            vm.call_with(&init, args)?
        }
        None => match find_member(this.class(), "__init__") {
            Some((_, native, _)) => call_with_receiver(vm, &Value::Builtin(native), &this, args)?,
            None => Value::None,
        },
    };
    if !result.is_none() {
        return Err(Error::type_error(format!(
            "__init__() should return None, not '{}'",
            result.type_name()
        )));
    }
    Ok(this)
}

/// An attribute that a class has from the built-in class that it extends.
fn native_attribute(vm: &mut Vm, class: &Class, name: &str) -> Result<Option<Value>> {
    let Ancestry { native, shape, .. } = &class.ancestry;
    if let Some(shape) = shape.as_ref().and_then(Obj::downcast::<NamedTupleClass>)
        && let Some(found) = shape.shared_attribute(&class.clone().into(), name)?
    {
        return Ok(Some(found));
    }
    match find_member(native, name) {
        Some((Member::Getter, ..)) | None => Ok(None),
        Some(_) => vm.try_attr(&Value::Type(native), name),
    }
}

impl Class {
    fn is_enum(&self) -> bool {
        enums::is_enum(self.ancestry.native)
    }

    /// Whether it extends `TypedDict`, and so makes plain dicts.
    pub fn is_typed_dict(&self) -> bool {
        self.ancestry.native == &DICT
    }

    /// `del Class.name`. Returns whether it was there.
    pub fn delete(&self, name: &str) -> Result<bool> {
        if enums::has_member(self, name) {
            return Err(Error::attribute_error(format!(
                "'{}' cannot delete member '{name}'.",
                self.name
            )));
        }
        self.note_change(name)?;
        Ok(self.remove(&name.into())?.is_some())
    }
}

impl Instance for Class {
    const NAME: &'static str = "type";
}

impl Object for Class {
    fn class(&self) -> &'static Type {
        if self.is_enum() {
            &enums::ENUM_TYPE
        } else {
            &TYPE
        }
    }

    fn identity(&self) -> Option<usize> {
        Some(self.id())
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        if self.is_enum() {
            write!(out, "<enum '{}'>", self.name);
        } else {
            write!(out, "<class '__main__.{}'>", self.qualified);
        }
        Ok(())
    }

    fn truth(&self) -> bool {
        true
    }

    fn length(&self) -> Option<usize> {
        enums::members(self).map(|members| members.len())
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        enums::members(self)
            .map(|members| Value::from(members).iter())
            .transpose()
    }

    fn iterate_back(&self, this: &Value) -> Result<Option<Iter>> {
        enums::members(self).map_or(Ok(None), |members| members.iterate_back(this))
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        let found = self.is_enum().then(|| enums::by_value(self, item));
        Ok(found.transpose()?.map(|member| member.is_some()))
    }

    /// `Pair[int]` is `Pair`, as `list[int]` is `list`.
    fn get_item(&self, _: &mut Vm, this: &Value, key: &Value) -> Result<Value> {
        if self.is_enum() {
            return enums::by_name(self, key);
        }
        if self.ancestry.shape.is_some() || self.is_typed_dict() {
            return Ok(this.clone());
        }
        Err(Error::type_error(format!(
            "type '{}' is not subscriptable",
            self.name
        )))
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        Union::of(op, left, right)
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        match name {
            "__name__" => return Ok(Some((&self.name).into())),
            "__qualname__" => return Ok(Some((&self.qualified).into())),
            "__doc__" => return Ok(Some(self.own(name).into())),
            "__members__" => return Ok(enums::names_and_members(self)),
            _ => {}
        }
        let name = Str::from(name);
        match self.find(&name) {
            Some(member) => descriptors::bind(vm, member, &name, None, self).map(Some),
            None => native_attribute(vm, self, &name),
        }
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        if enums::has_member(self, name) {
            return Err(Error::attribute_error(format!(
                "cannot reassign member '{name}'"
            )));
        }
        if matches!(name, "__name__" | "__qualname__") {
            return Err(Error::type_error("a class cannot be renamed here"));
        }
        self.note_change(name)?;
        self.set(name, value).map(|()| true)
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, this: &Value, args: Args) -> Result<Value> {
        let Ancestry { native, shape, .. } = &self.ancestry;
        let instance = if *native == &OBJECT {
            ClassInstance::new(native, Some(self.clone())).into()
        } else if let Some(shape) = shape {
            shape.call(vm, this, args)?
        } else if native.is_subtype(&exc::BASE_EXCEPTION) {
            // An `OSError` takes its arguments only when it is initialized.
            let waits = native.is_subtype(&exc::OS_ERROR);
            let given = if waits { &[] } else { args.positional() };
            Exception::of_class(native, Some(self.clone()), given).into()
        } else if self.is_enum() {
            return enums::call(vm, self, args);
        } else if self.is_typed_dict() {
            return vm.call_with(&Value::Type(&DICT), args);
        } else {
            ClassInstance::new(native, Some(self.clone())).into()
        };
        initialize(vm, instance, args)
    }
}
