//! The behaviour of functions, natives and methods.

use smallvec::SmallVec;

use crate::runtime::prelude::*;

pub static FUNCTION: Type = Type::named("function");
pub static BUILTIN: Type = Type::named("builtin_function_or_method");
pub static DESCRIPTOR: Type = Type::named("method_descriptor");

impl Object for Function {
    fn class(&self) -> &'static Type {
        &FUNCTION
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<function {}>", self.name);
        Ok(())
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        let code = vm.compiled().codes.get(self.code);
        Ok(self.attributes().borrow().get(name).or_else(|| match name {
            "__name__" => Some((*code?.name).into()),
            "__qualname__" => Some((&self.name).into()),
            "__doc__" => Some(code?.doc.as_deref().into()),
            _ => None,
        }))
    }

    fn binds_receiver(&self) -> bool {
        true
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        self.attributes().borrow_mut().set(name, value);
        Ok(true)
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, this: &Value, args: Args) -> Result<Value> {
        vm.call_with(this, args)
    }
}

impl Object for Native {
    fn class(&self) -> &'static Type {
        &BUILTIN
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<built-in function {}>", self.name);
        Ok(())
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(matches!(name, "__name__" | "__qualname__").then(|| self.name.into()))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        (self.run)(vm, args)
    }
}

impl Object for Method {
    fn class(&self) -> &'static Type {
        if self.receiver.is_some() {
            &BUILTIN
        } else {
            &DESCRIPTOR
        }
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let name = self.native.name;
        match &self.receiver {
            Some(receiver) => write!(
                out,
                "<built-in method {name} of {} object>",
                receiver.type_name()
            ),
            None => write!(out, "<method '{name}' of '{}' objects>", self.owner.name),
        }
        Ok(())
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "__name__" => Some(self.native.name.into()),
            "__qualname__" => {
                Some(format!("{}.{}", self.owner.short_name(), self.native.name).into())
            }
            _ => None,
        })
    }

    fn binds_receiver(&self) -> bool {
        self.receiver.is_none()
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Ok(Some(
            Str::hash_of(self.native.name) ^ self.receiver.as_ref().map_or(0, Value::id) as i64,
        ))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let (Comparison::Eq, Value::Method(other)) = (op, other) else {
            return Ok(None);
        };
        let same_receiver = match (&self.receiver, &other.receiver) {
            (Some(own), Some(other)) => own.is(other),
            (own, other) => own.is_none() && other.is_none(),
        };
        Ok(Some(
            same_receiver && self.owner == other.owner && self.native.name == other.native.name,
        ))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        if let Some(receiver) = &self.receiver {
            let values: SmallVec<[Value; 4]> = std::iter::once(receiver)
                .chain(args.values)
                .cloned()
                .collect();
            return (self.native.run)(
                vm,
                Args {
                    values: &values,
                    names: args.names,
                },
            );
        }
        let (name, owner) = (self.native.name, self.owner.name);
        match args.positional().first() {
            Some(receiver) if receiver.is_instance(self.owner) => (self.native.run)(vm, args),
            Some(other) => Err(Error::type_error(format!(
                "descriptor '{name}' for '{owner}' objects doesn't apply to a '{}' object",
                other.type_name()
            ))),
            None => Err(Error::type_error(format!(
                "unbound method {owner}.{name}() needs an argument"
            ))),
        }
    }
}
