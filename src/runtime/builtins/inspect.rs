//! The builtins that ask something of one value: its class, its identity, its code point.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types;
use crate::runtime::types::class::Union;

pub fn chr(code: &Value) -> Result<char> {
    let code = if let Value::Big(_) = code {
        -1
    } else {
        code.to_index()?
    };
    types::str::character(code)?
        .ok_or_else(|| Error::value_error("chr() arg not in range(0x110000)"))
}

pub fn ord(value: &Value) -> Result<u32> {
    let (first, len) = match value.plain() {
        Value::Str(text) => (text.chars().next().map(u32::from), text.char_len()),
        Value::Bytes(bytes) => (bytes.first().copied().map(u32::from), bytes.len()),
        _ => {
            let given = value.type_name();
            return Err(Error::type_error(format!(
                "ord() expected string of length 1, but {given} found"
            )));
        }
    };
    first.filter(|_| len == 1).ok_or_else(|| {
        Error::type_error(format!(
            "ord() expected a character, but string of length {len} found"
        ))
    })
}

pub fn hasattr(vm: &mut Vm, value: &Value, name: &Value) -> Result<bool> {
    let Some(name) = name.as_str() else {
        return Err(Error::type_error(format!(
            "attribute name must be string, not '{}'",
            name.type_name()
        )));
    };
    // No program can use these attributes, but asking for them is a common test of a value's kind.
    let class = value.class();
    let is_any = |names: &[&str]| {
        class
            .lineage()
            .any(|class| names.contains(&class.short_name()))
    };
    match name {
        "__iter__" => return Ok(value.try_iter()?.is_some()),
        "__next__" => return Ok(value.is_iterator()),
        "__len__" => return Ok(value.object().length().is_some()),
        "__name__" if matches!(value, Value::Module(_)) => return Ok(true),
        "__call__" => return Ok(value.is_callable()),
        "__getitem__" => {
            return Ok(is_any(&[
                "str",
                "bytes",
                "list",
                "tuple",
                "dict",
                "range",
                "deque",
                "Match",
                "mappingproxy",
                "Element",
                "RawConfigParser",
                "SectionProxy",
                "EnumType",
            ]));
        }
        "__fspath__" => return Ok(value.object().path_text().is_some() && value.as_str().is_none()),
        // `fix` rewrites the calls of these.
        "chmod" | "exists" | "glob" | "is_dir" | "is_file" | "is_symlink" | "iterdir" | "mkdir"
        | "open" | "read_bytes" | "read_text" | "rename" | "replace" | "resolve" | "rglob"
        | "rmdir" | "stat" | "touch" | "unlink" | "walk" | "write_bytes" | "write_text"
            if is_any(&["PosixPath"]) =>
        {
            return Ok(true);
        }
        _ if !crate::check::can_ask_for(name) => {
            return Err(Error::value_error(format!(
                "hasattr() cannot ask for '{name}' here; test the type with isinstance()"
            )));
        }
        _ => {}
    }
    match vm.try_attr(value, name) {
        Err(error) if error.is(&exc::ATTRIBUTE_ERROR) => Ok(false),
        found => Ok(found?.is_some()),
    }
}

/// The values that `id` was asked about. Each is kept, so that its address is not used again.
#[derive(Default)]
struct Identities {
    known: HashMap<(Discriminant<Value>, usize), (usize, Value)>,
    held: Held,
}

/// Values are numbered in the order of asking, since an address would differ from run to run.
pub fn id(vm: &mut Vm, value: &Value) -> Result<usize> {
    let identities = vm.state::<RefCell<Identities>>();
    let Identities { known, held } = &mut *identities.borrow_mut();
    let next = known.len() + 1;
    held.resize(next * 64)?;
    Ok(known
        .entry((discriminant(value), value.id()))
        .or_insert_with(|| (next, value.clone()))
        .0)
}

/// A value that is hashed by its address gives its `id`, which is the same in every run.
pub fn hash(vm: &mut Vm, value: &Value) -> Result<i64> {
    use Value::{Builtin, Exception, Function, Iter, Module, Object, Type};
    let code = value.hash()?;
    match value {
        Builtin(_) | Exception(_) | Function(_) | Iter(_) | Module(_) | Object(_) | Type(_)
            if value.object().hash_code()?.is_none() =>
        {
            id(vm, value).map(|number| number as i64)
        }
        _ => Ok(code),
    }
}

/// A class as far as subclass tests go: a static type, and the classes that extend it.
#[derive(Clone, Copy)]
struct Descent<'a> {
    native: &'static Type,
    shape: Option<&'a Obj>,
    own: Option<&'a Class>,
    /// The value that `isinstance` asks about.
    instance: Option<&'a Value>,
}

impl<'a> Descent<'a> {
    fn new(native: &'static Type, shape: Option<&'a Obj>, own: Option<&'a Class>) -> Descent<'a> {
        let ancestry = own.map(|class| &class.ancestry);
        Descent {
            native: ancestry.map_or(native, |it| it.native),
            shape: ancestry.map_or(shape, |it| it.shape.as_ref()),
            own,
            instance: None,
        }
    }

    /// Whether it extends a class, a union or any class of a tuple. `complaint` is for anything else.
    fn extends(self, classes: &Value, complaint: &str) -> Result<bool> {
        match classes {
            Value::Type(class) => {
                Ok(self.native.is_subtype(class)
                    || self.instance.is_some_and(|it| class.claims(it)))
            }
            Value::Tuple(choices) => self.extends_any(choices, complaint),
            _ if let Some(class) = classes.downcast::<Class>() => match class.is_typed_dict() {
                true => Err(Error::type_error(
                    "TypedDict does not support instance and class checks",
                )),
                false => Ok(self.own.is_some_and(|own| own.extends(class))),
            },
            Value::Object(class) if class.downcast::<NamedTupleClass>().is_some() => {
                Ok(self.shape.is_some_and(|own| own.id() == class.id()))
            }
            _ => match classes.downcast::<Union>() {
                Some(union) => self.extends_any(&union.0, complaint),
                None => Err(Error::type_error(complaint)),
            },
        }
    }

    fn extends_any(self, choices: &[Value], complaint: &str) -> Result<bool> {
        let _nested = meter::nest(" in __instancecheck__")?;
        for choice in choices {
            meter::charge(1)?;
            if self.extends(choice, complaint)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[inline]
pub fn isinstance(value: &Value, classes: &Value) -> Result<bool> {
    if let Value::Type(class) = classes {
        return Ok(value.is_instance(class) || class.claims(value));
    }
    let shape = value.as_tuple().and_then(Tuple::named_class);
    let descent = Descent {
        instance: Some(value),
        ..Descent::new(value.class(), shape, value.own_class())
    };
    descent.extends(
        classes,
        "isinstance() arg 2 must be a type, a tuple of types, or a union",
    )
}

pub fn issubclass(class: &Value, classes: &Value) -> Result<bool> {
    let class = match class {
        Value::Type(class) => Descent::new(class, None, None),
        Value::Object(made) if class.is_class() => {
            Descent::new(&types::tuple::TUPLE, Some(made), made.downcast())
        }
        _ => return Err(Error::type_error("issubclass() arg 1 must be a class")),
    };
    class.extends(
        classes,
        "issubclass() arg 2 must be a class, a tuple of classes, or a union",
    )
}
