//! Printing, comparing and hashing the instances of a data class.
//!
//! Where CPython writes a method, `dataclass` here stores the names of the fields that the method
//! would read: `@dataclass(order=True) class P: x: int` has the member `__lt__ = ("x",)`. So they
//! are inherited as methods are, and yet run none of the program's code.

use super::descriptors;
use super::lookup::Holder;
use crate::runtime::prelude::*;

pub const REPR: &str = "__repr__";
pub const EQUALITY: &str = "__eq__";
pub const ORDER: &str = "__lt__";
/// It is `None` in a class whose instances cannot be hashed.
pub const HASH: &str = "__hash__";

/// The class, and the fields that one of its generated methods reads.
fn fields_for<'a>(holder: Holder<'a>, method: &str) -> Option<(&'a Class, Tuple)> {
    let class = holder.class()?;
    Some((class, class.inherited(method)?.as_tuple()?.clone()))
}

fn field(holder: Holder, class: &Class, name: &Value) -> Result<Value> {
    meter::charge(1)?;
    let name = name.to_str()?;
    let member = class.find(&name);
    let is_computed = member.as_ref().is_some_and(descriptors::is_descriptor);
    match (holder.get(&name), member) {
        (Some(stored), _) => Ok(stored),
        (None, Some(_)) if is_computed => Err(Error::type_error(format!(
            "the field '{name}' of '{}' is computed, so it cannot be printed, compared or hashed \
             here; store its value, or give the property another name",
            class.name
        ))),
        (None, Some(default)) => Ok(default),
        (None, None) => match holder {
            Holder::Exception(exception) => exception.field(&name),
            Holder::Instance(_) => None,
        }
        .ok_or_else(|| {
            let owner = &class.name;
            Error::attribute_error(format!("'{owner}' object has no attribute '{name}'"))
        }),
    }
}

fn values(holder: Holder, class: &Class, names: &[Value]) -> Result<Vec<Value>> {
    names
        .iter()
        .map(|name| field(holder, class, name))
        .collect()
}

/// The fields that `repr` shows, if the value is of a data class that has its own.
pub fn shown_fields(holder: Holder) -> Result<Option<Vec<(Str, Value)>>> {
    let Some((class, names)) = fields_for(holder, REPR) else {
        return Ok(None);
    };
    let shown = |name: &Value| Ok((name.to_str()?, field(holder, class, name)?));
    names.iter().map(shown).collect::<Result<_>>().map(Some)
}

/// Returns whether there is a generated `repr`.
pub fn repr(holder: Holder, out: &mut Repr) -> Result<bool> {
    let (Some(class), Some(fields)) = (holder.class(), shown_fields(holder)?) else {
        return Ok(false);
    };
    let id = match holder {
        Holder::Instance(instance) => instance.address(),
        Holder::Exception(exception) => exception.id(),
    };
    out.container(id, "...", |out| write_call(out, &class.qualified, &fields))?;
    Ok(true)
}

/// Writes `name(a=1, b=2)`.
pub fn write_call(out: &mut Repr, name: &str, fields: &[(Str, Value)]) -> Result<()> {
    write!(out, "{name}(");
    for (position, (name, value)) in fields.iter().enumerate() {
        write!(out, "{}{name}=", if position > 0 { ", " } else { "" });
        out.value(value)?;
    }
    out.push(")");
    Ok(())
}

pub fn compare(holder: Holder, op: Comparison, other: &Value) -> Result<Option<bool>> {
    let method = if op == Comparison::Eq {
        EQUALITY
    } else {
        ORDER
    };
    let (Some((class, names)), Some(other)) = (fields_for(holder, method), Holder::of(other))
    else {
        return Ok(None);
    };
    if other.class() != Some(class) {
        return Ok(None);
    }
    if op != Comparison::Eq {
        let (left, right) = (
            values(holder, class, &names)?,
            values(other, class, &names)?,
        );
        return op.of_sequences(&left, &right).map(Some);
    }
    let is_same = match (holder, other) {
        (Holder::Instance(left), Holder::Instance(right)) => std::ptr::eq(left, right),
        (Holder::Exception(left), Holder::Exception(right)) => left.id() == right.id(),
        _ => false,
    };
    for name in names.iter().filter(|_| !is_same) {
        if !field(holder, class, name)?.equals(&field(other, class, name)?)? {
            return Ok(Some(false));
        }
    }
    Ok(Some(true))
}

pub fn hash(holder: Holder) -> Result<Option<i64>> {
    let Some(class) = holder.class() else {
        return Ok(None);
    };
    match class.inherited(HASH) {
        Some(Value::Tuple(names)) => Value::tuple(values(holder, class, &names)?)
            .hash()
            .map(Some),
        Some(_) => Err(Error::unhashable(&class.name)),
        None => Ok(None),
    }
}
