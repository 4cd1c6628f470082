//! [`Value`], and the storage of each built-in type.
//!
//! A value is two words. Anything larger sits behind a handle ([`Str`], [`List`], ...) that is
//! cheap to clone, charges its memory to `meter` when it is made and refunds it when it is dropped.
//! What values do is in `types`.
//!
//! A class cannot define `__eq__` or the like, so hashing, comparing and printing a value never run
//! the program's code. They need no VM, and are safe while a container is borrowed.

mod attributes;
mod big;
mod bytes;
mod class;
mod compare;
mod convert;
mod copier;
mod dict;
mod exception;
mod function;
mod hash;
pub mod heap;
mod iter;
mod list;
mod object;
mod own_class;
mod positions;
mod range;
mod repr;
mod set;
mod table;
mod text;
mod text_data;
mod tuple;
mod word;

pub use crate::syntax::{BinaryOp, UnaryOp};
pub use attributes::Attributes;
pub use big::Big;
pub use bytes::Bytes;
pub use class::{Family, Module, Type};
pub use compare::Comparison;
pub use copier::Copier;
pub use dict::{Dict, DictKind, DictPart};
pub use exception::Exception;
pub use function::{Function, Method, Variable};
pub use iter::{Generator, Iter};
pub use list::List;
pub use object::{Collection, Instance, Numeric, Obj, Object};
pub use own_class::{Ancestry, Class, ClassInstance};
pub use range::{Range, Slice};
pub use repr::Repr;
pub use set::Set;
pub use table::Table;
pub use text::{Str, push_text, same_bytes};
pub use tuple::{NamedTupleClass, Tuple};
pub use word::{Counted, Real, Truth};

use std::rc::Rc;

use super::error::{Error, Result};
use super::native::Native;
use super::types::singleton;

/// A Python value. Variants that own nothing come first, so that one comparison tells them from the
/// rest.
#[derive(Default)]
#[repr(u64)]
pub enum Value {
    /// An empty register or table entry. A program never sees it.
    Unbound,
    #[default]
    None,
    Bool(Truth),
    Int(i64),
    Float(Real),
    Ellipsis,
    Builtin(&'static Native),
    Type(&'static Type),
    Module(&'static Module),
    /// An integer that does not fit `Int`.
    Big(Big),
    Bytes(Bytes),
    Str(Str),
    List(List),
    Tuple(Tuple),
    Dict(Dict),
    /// A `set` or a `frozenset`.
    Set(Set),
    Function(Rc<Function>),
    /// An instance of any other native type.
    Object(Obj),
    Range(Counted<Range>),
    Slice(Counted<Slice>),
    Method(Counted<Method>),
    Exception(Exception),
    Iter(Iter),
    /// A variable that an inner function shares. A program never sees it.
    Variable(Variable),
}

const _: () = assert!(size_of::<Value>() == 16 && size_of::<Result<Option<Value>>>() == 16);

/// Written out so that the commonest cases are two comparisons, and not a jump through a table.
impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        match self {
            Value::Str(text) => Value::Str(text.clone()),
            Value::Int(number) => Value::Int(*number),
            _ => self.clone_other(),
        }
    }
}

macro_rules! clone_variants {
    ($value:expr, [$($unit:ident)*], [$($holder:ident)*]) => {
        match $value {
            $(Value::$unit => Value::$unit,)*
            $(Value::$holder(it) => Value::$holder(Clone::clone(it)),)*
        }
    };
}

impl Value {
    #[inline(never)]
    fn clone_other(&self) -> Value {
        clone_variants!(self, [Unbound None Ellipsis], [
            Bool Int Float Builtin Type Module Big Str Bytes List Tuple Dict Set Range Slice Function Method Exception
            Iter Variable Object
        ])
    }

    /// Whether it can hold other values, and so be part of a cycle.
    #[inline(always)]
    pub(super) fn holds_values(&self) -> bool {
        !self.is_plain() && !matches!(self, Value::Big(_) | Value::Str(_) | Value::Bytes(_))
    }

    /// Whether dropping the value does nothing.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        use Value::*;
        matches!(
            self,
            Unbound
                | None
                | Bool(_)
                | Int(_)
                | Float(_)
                | Ellipsis
                | Builtin(_)
                | Type(_)
                | Module(_)
        )
    }

    /// `drop`, with no call for a value that owns nothing.
    #[inline(always)]
    pub fn discard(self) {
        if self.is_plain() {
            std::mem::forget(self);
        } else {
            self.discard_owner();
        }
    }

    /// Most values that are let go have another owner. Unlike the compiler's `drop`, this then needs
    /// no stack, and nor do its callers.
    #[inline(never)]
    fn discard_owner(self) {
        match self {
            Value::Str(it) if it.is_shared() => drop(it),
            Value::Str(it) => drop_last(it),
            _ => self.discard_other(),
        }
    }

    #[inline(never)]
    fn discard_other(self) {
        match self {
            Value::List(it) if it.is_shared() => drop(it),
            Value::Tuple(it) if it.is_shared() => drop(it),
            Value::Dict(it) if it.is_shared() => drop(it),
            Value::Set(it) if it.is_shared() => drop(it),
            Value::Function(it) if Rc::strong_count(&it) > 1 => drop(it),
            Value::Variable(it) if it.is_widely_shared() => drop(it),
            Value::Object(it) if it.is_shared() => drop(it),
            Value::Tuple(it) => drop_last(it),
            Value::List(it) => drop_last(it),
            _ => drop_last(self),
        }
    }

    /// `*self = value`, with the commonest cases inline.
    #[inline(always)]
    pub fn assign(&mut self, value: Value) {
        if self.is_plain() {
            std::mem::forget(std::mem::replace(self, value));
        } else {
            std::mem::replace(self, value).discard();
        }
    }

    /// `*self = value`, where `self` is known to be unbound.
    #[inline(always)]
    pub fn fill(&mut self, value: Value) {
        debug_assert!(matches!(self, Value::Unbound));
        std::mem::forget(std::mem::replace(self, value));
    }

    /// The value's behaviour.
    pub fn object(&self) -> &dyn Object {
        match self {
            Value::Unbound | Value::None | Value::Variable(_) => &singleton::NoneObject,
            Value::Ellipsis => &singleton::EllipsisObject,
            Value::Bool(it) if it.get() => &true,
            Value::Bool(_) => &false,
            Value::Int(it) => it,
            Value::Float(it) => it,
            Value::Builtin(it) => *it,
            Value::Type(it) => it,
            Value::Module(it) => *it,
            Value::Big(it) => it,
            Value::Str(it) => it,
            Value::Bytes(it) => it,
            Value::List(it) => it,
            Value::Tuple(it) => it,
            Value::Dict(it) => it,
            Value::Set(it) => it,
            Value::Range(it) => &**it,
            Value::Slice(it) => &**it,
            Value::Function(it) => &**it,
            Value::Method(it) => &**it,
            Value::Exception(it) => it,
            Value::Iter(it) => it,
            Value::Object(it) => &**it,
        }
    }

    /// The value's static type. That of a named tuple is `tuple`, and for a program's class it is
    /// the built-in one that it extends; see [`Value::type_of`].
    #[inline]
    pub fn class(&self) -> &'static Type {
        match self {
            Value::Str(text) => text.class(),
            Value::List(list) => list.class(),
            _ => self.class_of_other(),
        }
    }

    #[inline(never)]
    fn class_of_other(&self) -> &'static Type {
        match self {
            Value::Dict(dict) => dict.class(),
            Value::Int(number) => number.class(),
            Value::Object(object) => object.class(),
            _ => self.object().class(),
        }
    }

    /// `type(value)`.
    pub fn type_of(&self) -> Value {
        if let Some(class) = self.own_class() {
            return class.clone().into();
        }
        match self.as_tuple().and_then(Tuple::named_class) {
            Some(class) => Value::Object(class.clone()),
            None => Value::Type(self.class()),
        }
    }

    /// The name of the value's type, as error messages spell it.
    pub fn type_name(&self) -> &str {
        if let Some(class) = self.own_class() {
            return &class.name;
        }
        match self.as_tuple().and_then(Tuple::shape) {
            Some(shape) => &shape.name,
            None => self.class().name,
        }
    }

    /// `type(value).__name__`.
    pub fn short_type_name(&self) -> &str {
        self.type_name().rsplit('.').next().unwrap_or_default()
    }

    /// `isinstance(value, class)`, for a static type.
    #[inline]
    pub fn is_instance(&self, class: &Type) -> bool {
        self.class().is_subtype(class)
    }

    /// `value is None`.
    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Value::None)
    }

    /// `bool(value)`.
    #[inline(always)]
    pub fn truth(&self) -> bool {
        match self {
            Value::Bool(truth) => truth.get(),
            Value::Str(text) => !text.is_empty(),
            Value::Int(number) => *number != 0,
            _ => self.truth_of_other(),
        }
    }

    /// [`Value::truth`], for a value that is needed no more.
    #[inline(always)]
    pub fn into_truth(self) -> bool {
        #[inline(never)]
        fn of_other(value: Value) -> bool {
            value.truth()
        }
        let Value::Bool(truth) = self else {
            return of_other(self);
        };
        std::mem::forget(self);
        truth.get()
    }

    #[inline(never)]
    fn truth_of_other(&self) -> bool {
        match self {
            Value::None => false,
            Value::List(list) => !list.is_empty(),
            Value::Float(number) => number.get() != 0.0,
            _ => self.object().truth(),
        }
    }

    /// `len(value)`, which fits an `i64`.
    #[inline(always)]
    pub fn length(&self) -> Result<usize> {
        match self {
            Value::Str(text) => Ok(text.char_len()),
            Value::List(list) => Ok(list.len()),
            _ => self.length_of_other(),
        }
    }

    #[inline(never)]
    fn length_of_other(&self) -> Result<usize> {
        match self.object().length() {
            Some(len) if i64::try_from(len).is_ok() => Ok(len),
            Some(_) => Err(Error::overflow_error(
                "Python int too large to convert to C ssize_t",
            )),
            None => Err(self.no_length()),
        }
    }

    #[cold]
    fn no_length(&self) -> Error {
        Error::type_error(format!(
            "object of type '{}' has no len()",
            self.type_name()
        ))
    }

    /// `callable(value)`.
    pub fn is_callable(&self) -> bool {
        self.object().is_callable()
    }

    /// The text of a `str` or a `Path`, as from `os.fspath`.
    pub fn path_text(&self) -> Option<Str> {
        match self {
            Value::Str(text) => Some(text.clone()),
            _ => self.object().path_text(),
        }
    }

    /// The native object inside, if it is a `T`.
    #[inline(always)]
    pub fn downcast<T: Object>(&self) -> Option<&T> {
        match self {
            Value::Object(object) => object.downcast(),
            _ => None,
        }
    }

    /// A number that no other live value of the same variant has: an address, or the bits of an
    /// inline value.
    pub fn id(&self) -> usize {
        match self {
            Value::Unbound | Value::None | Value::Ellipsis => 0,
            Value::Bool(it) => usize::from(it.get()),
            Value::Int(it) => *it as usize,
            Value::Float(it) => it.get().to_bits() as usize,
            Value::Builtin(it) => std::ptr::from_ref(*it).addr(),
            Value::Type(it) => std::ptr::from_ref(*it).addr(),
            Value::Module(it) => std::ptr::from_ref(*it).addr(),
            Value::Big(it) => it.id(),
            Value::Str(it) => it.id(),
            Value::Bytes(it) => it.id(),
            Value::List(it) => it.id(),
            Value::Tuple(it) => it.id(),
            Value::Dict(it) => it.id(),
            Value::Set(it) => it.id(),
            Value::Range(it) => it.id(),
            Value::Slice(it) => it.id(),
            Value::Function(it) => Rc::as_ptr(it).addr(),
            Value::Method(it) => it.id(),
            Value::Exception(it) => it.id(),
            Value::Iter(it) => it.id(),
            Value::Variable(it) => it.id(),
            Value::Object(it) => it.id(),
        }
    }

    /// `self is other`.
    #[inline]
    pub fn is(&self, other: &Value) -> bool {
        if other.is_none() {
            return self.is_none();
        }
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.id() == other.id()
    }
}

#[inline(never)]
fn drop_last<T>(value: T) {
    drop(value);
}

/// Drops values in their order, quicker than a `Vec` would.
#[inline]
pub fn discard_all(values: Vec<Value>) {
    for value in values {
        value.discard();
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.repr().as_deref().unwrap_or("<unprintable>"))
    }
}
