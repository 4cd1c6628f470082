//! The behaviour of classes and modules, as values.

use super::{classes, exception, sequence};
use crate::runtime::native::find;
use crate::runtime::prelude::*;
use crate::runtime::vm::{Member, find_member};

pub static TYPE: Type = Type {
    constructor: Some(native!("type" => new(*args))),
    ..Type::named("type")
};
pub static MODULE: Type = Type::named("module");
static UNION: Type = Type::named("types.UnionType");

fn new(args: &[Value]) -> Result<Value> {
    match args {
        [value] => Ok(value.type_of()),
        [_, _, _] => Err(Error::type_error(
            "type() cannot make a class here; write a `class` statement",
        )),
        _ => Err(Error::type_error("type() takes 1 or 3 arguments")),
    }
}

impl Object for &'static Type {
    fn class(&self) -> &'static Type {
        &TYPE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<class '{}'>", self.full_name());
        Ok(())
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

    /// `list[str]` is `list`, so that type aliases run.
    fn get_item(&self, _: &mut Vm, this: &Value, _: &Value) -> Result<Value> {
        let is_container =
            |class: &Type| matches!(class.name, "list" | "tuple" | "dict" | "set" | "frozenset");
        if self.lineage().any(is_container)
            || matches!(self.short_name(), "deque" | "type" | "Pattern" | "Match")
        {
            return Ok(this.clone());
        }
        Err(Error::type_error(format!(
            "type '{}' is not subscriptable",
            self.name
        )))
    }

    fn attribute(&self, vm: &mut Vm, this: &Value, name: &str) -> Result<Option<Value>> {
        if matches!(name, "__name__" | "__qualname__") {
            return Ok(Some(self.short_name().into()));
        }
        if let Some((Member::Constant, native, _)) = find_member(self, name) {
            return (native.run)(vm, Args::of(&[])).map(Some);
        }
        if let Some(family) = self.family {
            return Ok(family.attribute(name));
        }
        Ok(find_member(self, name).map(|(member, native, owner)| {
            let receiver = (member == Member::ClassMethod).then(|| this.clone());
            match member {
                Member::StaticMethod => Value::Builtin(native),
                _ => Value::Method(Counted::new(Method {
                    native,
                    owner,
                    receiver,
                })),
            }
        }))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        match &self.constructor {
            Some(constructor) => (constructor.run)(vm, args),
            None if let Some(family) = self.family => family.construct(args),
            None if self.is_subtype(&exc::BASE_EXCEPTION) => {
                exception::new(self, self.name, args).map(Value::from)
            }
            None if self.is_extensible() => {
                classes::initialize(vm, ClassInstance::new(self, None).into(), args)
            }
            None => Err(Error::type_error(format!(
                "cannot create '{}' instances",
                self.name
            ))),
        }
    }
}

impl Object for Module {
    fn class(&self) -> &'static Type {
        &MODULE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<module '{}' (built-in)>", self.name);
        Ok(())
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        if let Some(member) = self.fixed_member(name) {
            return Ok(Some(member));
        }
        find(self.values, name)
            .map(|value| (value.run)(vm, Args::of(&[])))
            .transpose()
    }
}

impl Module {
    /// A function or a class of the module.
    pub fn fixed_member(&self, name: &str) -> Option<Value> {
        let class = || {
            self.types
                .iter()
                .find(|class| class.short_name() == name)
                .map(|class| Value::Type(class))
        };
        find(self.functions, name)
            .map(Value::Builtin)
            .or_else(class)
            .or_else(|| self.more?(name))
    }
}

/// `int | str`, as `isinstance` takes it. `None` has become `NoneType`.
pub struct Union(pub Tuple);

impl Union {
    pub fn of(op: BinaryOp, left: &Value, right: &Value) -> Result<Option<Value>> {
        let members = |value: &Value| match value {
            Value::None => Some(vec![value.type_of()]),
            _ if value.is_class() => Some(vec![value.clone()]),
            _ => value.downcast::<Union>().map(|union| union.0.to_vec()),
        };
        let (BinaryOp::BitOr, Some(mut classes), Some(more)) = (op, members(left), members(right))
        else {
            return Ok(None);
        };
        for class in more {
            if sequence::find(&classes, &class)?.is_none() {
                classes.push(class);
            }
        }
        Ok(Some(match &classes[..] {
            [only] => only.clone(),
            _ => Union(classes.into()).into(),
        }))
    }
}

impl Instance for Union {
    const NAME: &'static str = "types.UnionType";
}

impl Object for Union {
    fn class(&self) -> &'static Type {
        &UNION
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        for (position, class) in self.0.iter().enumerate() {
            out.push(if position > 0 { " | " } else { "" });
            match (class, class.downcast::<Class>()) {
                (Value::Type(class), _) => out.push(&class.full_name().replace("NoneType", "None")),
                (_, Some(class)) => write!(out, "__main__.{}", class.qualified),
                _ => out.push(class.repr()?.split('\'').nth(1).unwrap_or_default()),
            }
        }
        Ok(())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Ok(Some(self.0.len() as i64))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let Some(other) = other.downcast::<Union>().filter(|_| op == Comparison::Eq) else {
            return Ok(None);
        };
        for class in self.0.iter() {
            if sequence::find(other.0.iter(), class)?.is_none() {
                return Ok(Some(false));
            }
        }
        Ok(Some(self.0.len() == other.0.len()))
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
}
