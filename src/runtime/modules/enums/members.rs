//! Turns what the body of an enumeration bound into its members.
//!
//! The body runs as any other, so `A = auto(); B = A` binds one [`Auto`] twice. It gets its value
//! when `A` is made and keeps it, which makes `B` an alias.

use std::cell::RefCell;

use super::{NAME, ROSTER, Roster, STR_ENUM, VALUE};
use crate::check::has_dunder_ends;
use crate::runtime::prelude::*;
use crate::runtime::types::classes::{self, descriptors};
use crate::runtime::types::sequence;

const NEXT_VALUE: &str = "_generate_next_value_";

pub(super) static AUTO: Type = Type {
    module: Some("enum"),
    constructor: Some(native!("auto" => (Auto::default)())),
    ..Type::named("auto")
};

#[derive(Default)]
struct Auto(RefCell<Option<Value>>);

impl Instance for Auto {
    const NAME: &'static str = "auto";
    const HOLDS_VALUES: bool = true;
}

impl Object for Auto {
    fn class(&self) -> &'static Type {
        &AUTO
    }

    fn repr(&self, _: &mut Repr) -> Result<()> {
        Err(too_early())
    }

    fn compare(&self, _: Comparison, _: &Value) -> Result<Option<bool>> {
        Err(too_early())
    }

    fn binary(&self, _: &mut Vm, _: BinaryOp, _: &Value, _: &Value) -> Result<Option<Value>> {
        Err(too_early())
    }

    fn drop_values(&self) {
        self.0.take();
    }
}

fn too_early() -> Error {
    Error::type_error(
        "auto() has no value here until the body of its enumeration has run; write the value out",
    )
}

/// `Enum("Color", "RED GREEN")`. The names can also be a list, pairs or a dict.
pub(super) fn from_names(
    vm: &mut Vm,
    ancestry: Ancestry,
    name: &Str,
    names: &Value,
    start: &Value,
) -> Result<Class> {
    let items = match names {
        Value::Str(_) => {
            let spaced = vm.call_method(names, "replace", &[",".into(), " ".into()])?;
            vm.call_method(&spaced, "split", &[])?
        }
        Value::Dict(_) => vm.call_method(names, "items", &[])?,
        _ => names.clone(),
    };
    let class = Class::new(name.clone(), name.clone(), ancestry)?;
    for item in sequence::items_of(vm, &items)? {
        meter::charge(1)?;
        let pair = match item.as_text() {
            Some(name) => vec![name.into(), Auto::default().into()],
            None => sequence::items_of(vm, &item)?,
        };
        let [Value::Str(name), value] = &pair[..] else {
            return Err(Error::type_error(
                "each member must be a name, or a pair of a name and a value",
            ));
        };
        if name.is_empty() || has_dunder_ends(name) {
            let message = format!("invalid enum member name(s) '{name}'");
            return Err(Error::value_error(message));
        }
        if let Some(earlier) = class.own(name) {
            let message = format!("'{name}' already defined as {}", earlier.repr()?);
            return Err(Error::type_error(message));
        }
        class.set(name, value)?;
    }
    make_members(vm, &class, start).map(|()| class)
}

/// Whether what the body bound is a member, and not a method, a private name or an inner class.
fn is_member(class: &Class, name: &str, value: &Value) -> Result<bool> {
    let is_wrapped = |mark| name.len() > 2 && name.starts_with(mark) && name.ends_with(mark);
    if is_wrapped("__") || matches!(name, "_missing_" | NEXT_VALUE) {
        return Ok(false);
    }
    if name.starts_with(&format!("_{}__", class.name)) {
        return Ok(false);
    }
    if is_wrapped("_") && !name.starts_with("__") && !name.ends_with("__") {
        return Err(Error::value_error(format!(
            "an enumeration cannot define '{name}' here; \
             of names like _x_ there are only _missing_ and {NEXT_VALUE}"
        )));
    }
    let is_inner = value
        .downcast::<Class>()
        .is_some_and(|inner| *inner.qualified == format!("{}.{}", class.qualified, inner.name));
    Ok(!is_inner && !descriptors::is_descriptor(value))
}

/// `start` is the value of a first `auto()`.
pub fn make_members(vm: &mut Vm, class: &Class, start: &Value) -> Result<()> {
    if let Some(parent) = &class.ancestry.parent
        && super::members(parent).is_some_and(|members| !members.is_empty())
    {
        return Err(Error::type_error(format!(
            "<enum '{}'> cannot extend <enum '{}'>",
            class.name, parent.name
        )));
    }
    let mut numbering = Numbering {
        class,
        start,
        earlier: List::new(),
        highest: None,
        compared: 0,
    };
    let (mut given, mut has_auto) = (Vec::new(), false);
    for (name, value) in class.entries()? {
        meter::charge(1)?;
        has_auto |= value.downcast::<Auto>().is_some();
        if has_auto && &*name == NEXT_VALUE {
            let message = format!("{NEXT_VALUE} must be defined before members");
            return Err(Error::type_error(message));
        }
        if is_member(class, &name, &value)? {
            class.remove(&name)?;
            let value = numbering.resolve(vm, &name, &value, given.len())?;
            given.push((name, value));
        }
    }
    let roster = Roster {
        distinct: List::new(),
        by_name: Dict::new(),
        by_value: Dict::new(),
    };
    class.set(ROSTER, roster.clone())?;
    for (name, value) in given {
        meter::charge(1)?;
        let made = new_member(vm, class, &name, value)?;
        let value = super::stored(&made, VALUE);
        let member = match super::by_value(class, &value)? {
            Some(earlier) => earlier,
            None => {
                roster.distinct.push(made.clone())?;
                match roster.by_value.insert(value, &made) {
                    Err(error) if !error.is(&exc::TYPE_ERROR) => return Err(error),
                    _ => made,
                }
            }
        };
        roster.by_name.insert(&name, &member)?;
        class.set(name, member)?;
    }
    Ok(())
}

fn new_member(vm: &mut Vm, class: &Class, name: &Str, value: Value) -> Result<Value> {
    let native = class.ancestry.native;
    let args = value
        .as_tuple()
        .map_or(std::slice::from_ref(&value), |it| it);
    if let (true, [only]) = (native == &STR_ENUM, args)
        && only.as_str().is_none()
    {
        return Err(Error::type_error(format!(
            "{} is not a string",
            only.repr()?
        )));
    }
    let plain = native.mixin.map(|mixin| vm.call(&Value::Type(mixin), args));
    let member = ClassInstance {
        plain: plain.transpose()?,
        ..ClassInstance::new(native, Some(class.clone()))
    };
    if let Some(Value::Big(_)) = member.plain {
        return Err(Error::overflow_error(
            "a member that is an int must fit 64 bits here; extend Enum alone",
        ));
    }
    member.set(VALUE, member.plain.as_ref().unwrap_or(&value))?;
    member.set(NAME, name)?;
    classes::initialize(vm, member.into(), Args::of(args))
}

/// Gives each `auto()` its value.
struct Numbering<'a> {
    class: &'a Class,
    start: &'a Value,
    /// The values so far.
    earlier: List,
    /// The highest of the first `compared` of them.
    highest: Option<Value>,
    compared: usize,
}

impl Numbering<'_> {
    /// The value, with no `auto()` left in it or directly in its tuple.
    fn resolve(&mut self, vm: &mut Vm, name: &Str, value: &Value, count: usize) -> Result<Value> {
        let is_auto = |value: &Value| value.downcast::<Auto>().is_some();
        let mut settle = |item: &Value| {
            let Some(Auto(slot)) = item.downcast() else {
                return Ok(item.clone());
            };
            let known = slot.borrow().clone();
            let value = known.map_or_else(|| self.next(vm, name, count), Ok)?;
            slot.replace(Some(value.clone()));
            self.earlier.push(value.clone()).map(|()| value)
        };
        match value {
            Value::Tuple(items) if items.iter().any(is_auto) => {
                let items = items.iter().map(settle).collect::<Result<Vec<_>>>()?;
                Ok(match value.as_tuple().and_then(Tuple::named_class) {
                    Some(class) => Tuple::named(class.clone(), items).into(),
                    None => Value::tuple(items),
                })
            }
            _ if is_auto(value) => settle(value),
            _ => self.earlier.push(value.clone()).map(|()| value.clone()),
        }
    }

    fn next(&mut self, vm: &mut Vm, name: &Str, count: usize) -> Result<Value> {
        if let Some(own) = self.class.inherited(NEXT_VALUE) {
            let earlier = self.earlier.to_vec()?.into();
            return vm.call(
                &own,
                &[name.into(), self.start.clone(), count.into(), earlier],
            );
        }
        if self.class.ancestry.native == &STR_ENUM {
            return vm.call_method(&name.into(), "lower", &[]);
        }
        let reword = |error: Error, message: String| match error.is(&exc::TYPE_ERROR) {
            true => Error::type_error(message),
            false => error,
        };
        while let Some(value) = self.earlier.get(self.compared) {
            self.compared += 1;
            let is_higher = self
                .highest
                .as_ref()
                .map_or(Ok(true), |it| it.less_than(&value));
            if is_higher.map_err(|it| reword(it, "unable to sort non-numeric values".into()))? {
                self.highest = Some(value);
            }
        }
        let Some(highest) = &self.highest else {
            return Ok(self.start.clone());
        };
        vm.binary(BinaryOp::Add, highest, &Value::Int(1))
            .map_err(|error| reword(error, format!("unable to increment {highest:?}")))
    }
}
