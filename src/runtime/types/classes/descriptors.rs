//! The members of a class that are not read as they are stored: functions, which become a
//! [`BoundMethod`], and `property`, `cached_property`, `staticmethod` and `classmethod`.

use super::lookup::Holder;
use crate::runtime::prelude::*;

/// What reading the member `name` of `class` gives, through an instance or on the class itself.
pub fn bind(
    vm: &mut Vm,
    member: Value,
    name: &Str,
    instance: Option<&Value>,
    class: &Class,
) -> Result<Value> {
    let bound = |function: &Value, receiver: Value| {
        let function = function.clone();
        Ok(BoundMethod { function, receiver }.into())
    };
    if let Some(Marked { kind, function }) = member.downcast() {
        return match instance {
            _ if *kind == &STATIC_METHOD => Ok(function.clone()),
            _ if *kind == &CLASS_METHOD => bound(function, class.clone().into()),
            Some(instance) => compute_once(vm, function, instance, name),
            None => Ok(member),
        };
    }
    match (instance, member.downcast::<Property>()) {
        (Some(instance), Some(property)) => property.read(vm, instance, name),
        (Some(instance), None) if member.object().binds_receiver() => {
            bound(&member, instance.clone())
        }
        _ => Ok(member),
    }
}

/// Whether [`bind`] can give anything but the member itself.
pub fn is_descriptor(member: &Value) -> bool {
    member.object().binds_receiver()
        || member.downcast::<Marked>().is_some()
        || member.downcast::<Property>().is_some()
}

/// The function under `staticmethod` or its kin, or else the member itself.
pub fn unmarked(member: &Value) -> &Value {
    member.downcast().map_or(member, |it: &Marked| &it.function)
}

fn compute_once(vm: &mut Vm, function: &Value, instance: &Value, name: &Str) -> Result<Value> {
    let Some(holder) = Holder::of(instance) else {
        return Err(Error::type_error(format!(
            "No '__dict__' attribute on '{}' instance to cache '{name}' property.",
            instance.type_name()
        )));
    };
    let value = vm.call(function, std::slice::from_ref(instance))?;
    holder.set(name, value.clone()).map(|()| value)
}

#[cold]
fn lacks(name: &str, instance: &Value, what: &str) -> Error {
    let owner = instance.own_class().map_or("", |class| &class.qualified);
    Error::attribute_error(format!(
        "property '{name}' of '{owner}' object has no {what}"
    ))
}

/// `__name__` and the like of something that stands for a function.
pub fn described_by(vm: &mut Vm, function: &Value, name: &str) -> Result<Option<Value>> {
    let _nested = meter::nest("")?;
    match name {
        "__name__" | "__qualname__" | "__doc__" => vm.try_attr(function, name),
        _ => Ok(None),
    }
}

pub static PROPERTY: Type = Type {
    constructor: Some(
        native!("property" => (|get, set, delete, doc| Property { get, set, delete, doc })(
            fget = Value::None, fset = Value::None, fdel = Value::None, doc = Value::None
        )),
    ),
    methods: natives! {
        "deleter" => (|it: &Property, delete| Property { delete, ..it.clone() })(self, function, /),
        "getter" => (|it: &Property, get| Property { get, ..it.clone() })(self, function, /),
        "setter" => (|it: &Property, set| Property { set, ..it.clone() })(self, function, /),
    },
    getters: natives! {
        "fdel" => (|it: &Property| it.delete.clone())(self),
        "fget" => (|it: &Property| it.get.clone())(self),
        "fset" => (|it: &Property| it.set.clone())(self),
    },
    ..Type::named("property")
};

/// Each part is `None` if it was not given.
#[derive(Clone)]
pub struct Property {
    get: Value,
    set: Value,
    delete: Value,
    doc: Value,
}

impl Property {
    pub fn read(&self, vm: &mut Vm, this: &Value, name: &str) -> Result<Value> {
        match &self.get {
            Value::None => Err(lacks(name, this, "getter")),
            get => vm.call(get, std::slice::from_ref(this)),
        }
    }

    /// Sets it, or without a value deletes it.
    pub fn change(
        &self,
        vm: &mut Vm,
        this: &Value,
        name: &str,
        value: Option<Value>,
    ) -> Result<()> {
        let (function, what) = match value {
            Some(_) => (&self.set, "setter"),
            None => (&self.delete, "deleter"),
        };
        if function.is_none() {
            return Err(lacks(name, this, what));
        }
        super::call_with_receiver(vm, function, this, Args::of(value.as_slice())).map(drop)
    }
}

impl Instance for Property {
    const NAME: &'static str = "property";
}

impl Object for Property {
    fn class(&self) -> &'static Type {
        &PROPERTY
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        match name {
            "__doc__" if !self.doc.is_none() || self.get.is_none() => Ok(Some(self.doc.clone())),
            _ => described_by(vm, &self.get, name),
        }
    }
}

pub static STATIC_METHOD: Type = Type {
    constructor: Some(
        native!("staticmethod" => (|function| Marked { kind: &STATIC_METHOD, function })(function, /)),
    ),
    ..Type::named("staticmethod")
};

pub static CLASS_METHOD: Type = Type {
    constructor: Some(
        native!("classmethod" => (|function| Marked { kind: &CLASS_METHOD, function })(function, /)),
    ),
    ..Type::named("classmethod")
};

pub static CACHED_PROPERTY: Type = Type {
    module: Some("functools"),
    constructor: Some(
        native!("cached_property" => (|function| Marked { kind: &CACHED_PROPERTY, function })(func)),
    ),
    getters: natives! { "func" => (|it: &Marked| it.function.clone())(self) },
    ..Type::named("cached_property")
};

/// A function under `staticmethod`, `classmethod` or `cached_property`.
struct Marked {
    kind: &'static Type,
    function: Value,
}

impl Instance for Marked {
    const NAME: &'static str = "a descriptor";
}

impl Object for Marked {
    fn class(&self) -> &'static Type {
        self.kind
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        if self.kind == &CACHED_PROPERTY {
            out.push("<functools.cached_property object>");
        } else {
            write!(out, "<{}(", self.kind.name);
            out.value(&self.function)?;
            out.push(")>");
        }
        Ok(())
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        described_by(vm, &self.function, name)
    }

    fn is_callable(&self) -> bool {
        self.kind == &STATIC_METHOD
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        if !self.is_callable() {
            let name = self.kind.name;
            return Err(Error::type_error(format!(
                "'{name}' object is not callable"
            )));
        }
        vm.call_with(&self.function, args)
    }
}

static METHOD: Type = Type::named("method");

/// A function with its first argument.
pub struct BoundMethod {
    function: Value,
    receiver: Value,
}

impl Instance for BoundMethod {
    const NAME: &'static str = "method";
}

impl Object for BoundMethod {
    fn class(&self) -> &'static Type {
        &METHOD
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let name = match &self.function {
            Value::Function(function) => &function.name,
            _ => "?",
        };
        write!(out, "<bound method {name} of ");
        out.value(&self.receiver)?;
        out.push(">");
        Ok(())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Ok(Some(
            self.function.hash()? ^ (self.receiver.id() >> 4) as i64,
        ))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        match other.downcast::<BoundMethod>() {
            Some(other) if op == Comparison::Eq => Ok(Some(
                self.receiver.is(&other.receiver)
                    && self.function.same_or_equal(&other.function)?,
            )),
            _ => Ok(None),
        }
    }

    fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        let _nested = meter::nest("")?;
        vm.try_attr(&self.function, name)
    }

    fn duplicate(&self, vm: &mut Vm, _: &Value, copier: &mut Copier) -> Result<Value> {
        let (function, receiver) = (self.function.clone(), copier.part(vm, &self.receiver)?);
        Ok(BoundMethod { function, receiver }.into())
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        super::call_with_receiver(vm, &self.function, &self.receiver, args)
    }
}
