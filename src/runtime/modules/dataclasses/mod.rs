//! `dataclasses`. `decorate` is the decorator, `init` the `__init__` that it adds, and `field` a
//! field's description. This file has the functions that take an instance apart.

mod decorate;
mod field;
mod init;

use self::field::{Field, Missing};
use crate::check::FieldKind;
use crate::runtime::prelude::*;
use crate::runtime::types::classes::generated;
use crate::runtime::types::classes::lookup::Holder;
use crate::runtime::types::dict::DICT;
use crate::runtime::types::tuple::TUPLE;

pub static MODULE: Module = Module {
    functions: natives! {
        "asdict" => (|vm, obj, factory| Conversion { factory, has_names: true }.start(vm, obj))(
            vm, obj, *, dict_factory = Value::Type(&DICT)
        ),
        "astuple" => (|vm, obj, factory| Conversion { factory, has_names: false }.start(vm, obj))(
            vm, obj, *, tuple_factory = Value::Type(&TUPLE)
        ),
        "dataclass" => (decorate::dataclass)(vm, class = None, /, **options),
        "field" => (Field::new)(**options),
        fields(class_or_instance),
        "is_dataclass" => (|value| described(class_in(value)).is_some())(obj),
        replace(vm, obj, /, **changes),
    },
    values: natives! { "MISSING" => (|| Missing)() },
    types: &[&field::FIELD, &FROZEN_INSTANCE_ERROR],
    ..Module::named("dataclasses")
};

pub static FROZEN_INSTANCE_ERROR: Type = Type {
    module: Some("dataclasses"),
    ..Type::extending("FrozenInstanceError", &exc::ATTRIBUTE_ERROR)
};

/// The member that holds every [`Field`] of a data class, the `ClassVar`s and `InitVar`s too.
const FIELDS: &str = "__dataclass_fields__";

/// The fields that `repr` shows, if the value is of a data class that has its own.
pub fn shown_fields(value: &Value) -> Result<Option<Vec<(Str, Value)>>> {
    Holder::of(value).map_or(Ok(None), generated::shown_fields)
}

/// The class that the value is, or is an instance of.
fn class_in(value: &Value) -> Option<&Class> {
    value.downcast().or_else(|| value.own_class())
}

fn described(class: Option<&Class>) -> Option<Tuple> {
    class?.inherited(FIELDS)?.as_tuple().cloned()
}

fn each(fields: &[Value]) -> impl Iterator<Item = &Field> + Clone {
    fields.iter().filter_map(Value::downcast)
}

fn fields(value: &Value) -> Result<Tuple> {
    let all = described(class_in(value))
        .ok_or_else(|| Error::type_error("must be called with a dataclass type or instance"))?;
    meter::charge(all.len())?;
    let is_stored = |it: &&Value| it.downcast().is_some_and(Field::is_stored);
    Ok(all.iter().filter(is_stored).cloned().collect())
}

fn of_instance(value: &Value, function: &str) -> Result<Tuple> {
    described(value.own_class()).ok_or_else(|| {
        Error::type_error(format!(
            "{function}() should be called on dataclass instances"
        ))
    })
}

fn replace(vm: &mut Vm, object: &Value, changes: Keywords) -> Result<Value> {
    let (mut names, mut values): (Vec<Str>, Vec<Value>) = changes.into_iter().unzip();
    let changed = names.len();
    for field in each(&of_instance(object, "replace")?) {
        meter::charge(1 + changed)?;
        let name = &field.name;
        let fault = match (field.kind, field.init, names[..changed].contains(name)) {
            (FieldKind::ClassVar, ..) | (_, false, false) | (_, true, true) => continue,
            (_, false, true) => format!("field {name} is declared with init=False, it cannot"),
            (FieldKind::InitVar, ..) if field.default.is_none() => format!("InitVar '{name}' must"),
            _ => {
                values.push(vm.get_attr(object, name)?);
                names.push(name.clone());
                continue;
            }
        };
        return Err(Error::type_error(format!(
            "{fault} be specified with replace()"
        )));
    }
    let (values, names) = (&values, &names);
    vm.call_with(&object.type_of(), Args { values, names })
}

/// One call of `asdict` or `astuple`.
struct Conversion {
    factory: Value,
    has_names: bool,
}

impl Conversion {
    fn start(&self, vm: &mut Vm, value: &Value) -> Result<Value> {
        of_instance(value, if self.has_names { "asdict" } else { "astuple" })?;
        self.convert(vm, value)
    }

    fn convert(&self, vm: &mut Vm, value: &Value) -> Result<Value> {
        let _nested = meter::nest("")?;
        meter::charge(1)?;
        let parts = List::new();
        if let Some(fields) = described(value.own_class()) {
            for field in each(&fields).filter(|field| field.is_stored()) {
                let part = vm.get_attr(value, &field.name)?;
                let part = self.convert(vm, &part)?;
                parts.push(if self.has_names {
                    (&field.name, part).into()
                } else {
                    part
                })?;
            }
            return vm.call(&self.factory, &[parts.into()]);
        }
        let items = match value {
            Value::List(_) | Value::Tuple(_) => value.iter()?,
            Value::Dict(dict) => Iter::over_dict(dict, DictPart::Items),
            _ => return Copier::deep(None).copy(vm, value),
        };
        while let Some(item) = items.next(vm)? {
            parts.push(self.convert(vm, &item)?)?;
        }
        match value {
            Value::List(_) => Ok(parts.into()),
            Value::Dict(dict) if dict.kind() == DictKind::Default => {
                vm.call(&value.type_of(), &[dict.factory(), parts.into()])
            }
            Value::Tuple(tuple) if let Some(class) = tuple.named_class() => {
                Ok(Tuple::named(class.clone(), parts.to_vec()?).into())
            }
            _ => vm.call(&value.type_of(), &[parts.into()]),
        }
    }
}
