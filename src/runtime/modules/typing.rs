//! `cast`, and the two names of `typing` that make classes. As in CPython each is a function, which a
//! `class` statement can also name as its base. The rest of the module is for annotations, which are ignored.

use super::collections::named_tuple;
use crate::runtime::prelude::*;
use crate::runtime::types::dict::DICT;
use crate::runtime::types::sequence;
use crate::runtime::types::tuple::TUPLE;

pub static MODULE: Module = Module {
    functions: natives! {
        "NamedTuple" => named_tuple_of(vm, typename, fields?, /),
        "TypedDict" => typed_dict(typename, fields?, /, *, total = true),
        "cast" => (|_: &Value, value: Value| value)(typ, val),
    },
    ..Module::named("typing")
};

/// What a named tuple has of its own, and so its class cannot define.
const RESERVED: [&str; 7] = [
    "__init__",
    "__slots__",
    "_asdict",
    "_field_defaults",
    "_fields",
    "_make",
    "_replace",
];

fn is_member(value: &Value, name: &str) -> bool {
    MODULE.fixed_member(name).is_some_and(|it| it.is(value))
}

pub fn is_named_tuple(base: &Value) -> bool {
    is_member(base, "NamedTuple")
}

pub fn is_typed_dict(base: &Value) -> bool {
    is_member(base, "TypedDict")
}

fn typed_dict(name: &Str, _fields: Option<&Value>, _total: bool) -> Result<Class> {
    Class::new(name.clone(), name.clone(), Ancestry::of_native(&DICT))
}

/// `NamedTuple("Point", [("x", int), ("y", int)])`.
fn named_tuple_of(vm: &mut Vm, name: &Value, fields: Option<&Value>) -> Result<NamedTupleClass> {
    let mut names = Vec::new();
    for pair in fields.map_or(Ok(Vec::new()), |fields| sequence::items_of(vm, fields))? {
        let [name, _] = &sequence::items_of(vm, &pair)?[..] else {
            return Err(Error::value_error(
                "each field of a NamedTuple must be a pair of a name and a type",
            ));
        };
        names.push(name.clone());
    }
    named_tuple::define(vm, name, &names.into(), false, None, None)
}

/// What `class name(NamedTuple)` extends. The fields' defaults move there from `members`.
pub fn named_tuple_ancestry(
    vm: &mut Vm,
    name: &Str,
    annotations: &Dict,
    members: &mut Table<Value>,
) -> Result<Ancestry> {
    if let Some(taken) = RESERVED.iter().find(|it| members.get_str(it).is_some()) {
        return Err(Error::attribute_error(format!(
            "Cannot overwrite NamedTuple attribute {taken}"
        )));
    }
    let (mut defaulted, mut defaults) = (Vec::new(), Vec::new());
    for field in annotations.borrow().keys() {
        if let Some(default) = members.remove(field)? {
            defaulted.push(field.to_str()?.to_string());
            defaults.push(default);
        } else if !defaulted.is_empty() {
            return Err(Error::type_error(format!(
                "Non-default namedtuple field {} cannot follow default field{} {}",
                field.to_str()?,
                if defaulted.len() > 1 { "s" } else { "" },
                defaulted.join(", ")
            )));
        }
    }
    let (fields, defaults) = (annotations.clone().into(), defaults.into());
    let shape = named_tuple::define(vm, &name.into(), &fields, false, Some(&defaults), None)?;
    Ok(Ancestry {
        shape: Some(Obj::new(shape)),
        ..Ancestry::of_native(&TUPLE)
    })
}
