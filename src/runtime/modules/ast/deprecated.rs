//! The classes that `Constant` replaced, and `Index`. CPython 3.13 still has them, and scripts still
//! test for them. No node is of one, but `isinstance` goes by a constant's value.

use std::sync::OnceLock;

use super::node::{Node, class_of};
use crate::runtime::prelude::*;
use crate::runtime::types::str::STR;
use crate::syntax::full::Kind;

/// A class, by its name and the name of its one field.
struct Deprecated(&'static str, Option<&'static str>);

static ALL: [Deprecated; 6] = [
    Deprecated("Bytes", Some("s")),
    Deprecated("Ellipsis", None),
    Deprecated("Index", None),
    Deprecated("NameConstant", Some("value")),
    Deprecated("Num", Some("n")),
    Deprecated("Str", Some("s")),
];

pub fn class_named(name: &str) -> Option<&'static Type> {
    static CLASSES: [OnceLock<Box<Type>>; 6] = [const { OnceLock::new() }; 6];
    let (class, it) = CLASSES.iter().zip(&ALL).find(|(_, it)| it.0 == name)?;
    let base = if name == "Index" {
        Kind::AST
    } else {
        Kind::Constant
    };
    Some(class.get_or_init(|| {
        Box::new(Type {
            module: Some("ast"),
            family: Some(it),
            ..Type::extending(it.0, class_of(base))
        })
    }))
}

/// The name of the class that a constant with this value once had.
pub fn name_for(value: &Value) -> Option<&'static str> {
    Some(match value.type_name() {
        "bool" | "NoneType" => "NameConstant",
        "int" | "float" | "complex" => "Num",
        "bytes" => "Bytes",
        "ellipsis" => "Ellipsis",
        _ if value.is_instance(&STR) => "Str",
        _ => return None,
    })
}

impl Family for Deprecated {
    fn construct(&self, args: Args) -> Result<Value> {
        match (self.0, args.values) {
            ("Index", [value, ..]) => Ok(value.clone()),
            ("Index", []) => Err(Error::type_error("Index() needs a value")),
            ("Ellipsis", values) => {
                let values = &[&[Value::Ellipsis], values].concat();
                Kind::Constant.shape().construct(Args { values, ..args })
            }
            _ => Kind::Constant.shape().construct(args),
        }
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        match name {
            "_fields" if self.0 != "NameConstant" => Some(Value::tuple(self.1)),
            _ if self.0 == "Index" => Kind::AST.shape().attribute(name),
            _ => Kind::Constant.shape().attribute(name),
        }
    }

    fn claims(&self, value: &Value) -> bool {
        let held = Node::of_kind(value, Kind::Constant).and_then(|node| node.get("value"));
        held.is_some_and(|held| name_for(&held) == Some(self.0))
    }
}
