//! [`Object`], the behaviour of a type, and [`Obj`], the handle of a native object.
//!
//! Every type implements `Object`, the built-in ones too; `vm::dispatch` calls it after its fast
//! paths. Methods and computed attributes are not here but in the tables of the `Type`.

use std::any::Any;
use std::ops::Deref;
use std::rc::Rc;

use super::heap::{self, Clear};
use super::{Comparison, Copier, Exception, Iter, Repr, Str, Type, Value};
use crate::runtime::error::{Error, Result};
use crate::runtime::meter;
use crate::runtime::native::Args;
use crate::runtime::types::singleton::NoneObject;
use crate::runtime::vm::Vm;
use crate::syntax::{BinaryOp, UnaryOp};

/// What a type does. Every default means "not supported", and the caller then raises CPython's
/// usual error.
///
/// `this` is the value that holds `self`.
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait Object: Any {
    fn class(&self) -> &'static Type;

    /// `repr(self)`.
    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "<{} object>", self.class().full_name());
        Ok(())
    }

    /// `str(self)`.
    fn display(&self, out: &mut Repr) -> Result<()> {
        self.repr(out)
    }

    /// `format(self, spec)` of an [`Obj`], for a spec that is not empty.
    fn format(&self, spec: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// `len(self)`.
    fn length(&self) -> Option<usize> {
        None
    }

    /// `bool(self)`.
    fn truth(&self) -> bool {
        self.length() != Some(0)
    }

    /// The number that an [`Obj`] stands for, if its type extends `int`.
    fn integer(&self) -> Option<i64> {
        None
    }

    /// What `is` compares, if several [`Obj`]s can stand for one object.
    fn identity(&self) -> Option<usize> {
        None
    }

    /// `hash(self)` of an [`Obj`]. `None` hashes by identity; an unhashable type returns
    /// [`Error::unhashable`].
    fn hash_code(&self) -> Result<Option<i64>> {
        Ok(None)
    }

    /// `self <op> other`, tried on the left operand and then, mirrored, on the right. `!=` arrives
    /// as `==`.
    ///
    /// Numbers, text, lists, tuples, sets, ranges and plain dicts are compared with their own kind
    /// by `compare`, which never asks here. Where neither side answers, `==` is identity.
    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        Ok(None)
    }

    /// `<op> self`. `not` never asks here.
    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        Ok(None)
    }

    /// `left <op> right`, tried on the left operand and then on the right, so `self` may be either.
    ///
    /// The caller words the errors of `+` and `*` on sequences ("can only concatenate ...").
    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        Ok(None)
    }

    /// A builtin function of numbers, for an [`Obj`].
    fn numeric(&self, op: Numeric) -> Result<Option<Value>> {
        Ok(None)
    }

    /// `self <op>= right`, by changing `self`. After `false` the caller tries [`Object::binary`].
    fn in_place(&self, vm: &mut Vm, op: BinaryOp, right: &Value) -> Result<bool> {
        Ok(false)
    }

    /// `item in self`. After `None` the caller iterates.
    fn has_item(&self, vm: &mut Vm, item: &Value) -> Result<Option<bool>> {
        Ok(None)
    }

    /// `self[key]`, where `key` may be a `Slice`.
    fn get_item(&self, vm: &mut Vm, this: &Value, key: &Value) -> Result<Value> {
        Err(Error::type_error(format!(
            "'{}' object is not subscriptable",
            this.type_name()
        )))
    }

    /// `self[key] = value`.
    fn set_item(&self, vm: &mut Vm, this: &Value, key: &Value, value: Value) -> Result<()> {
        Err(Error::type_error(format!(
            "'{}' object does not support item assignment",
            this.type_name()
        )))
    }

    /// `del self[key]`.
    fn del_item(&self, vm: &mut Vm, this: &Value, key: &Value) -> Result<()> {
        let verb = if self.length().is_some() && key.as_int().is_some() {
            "doesn't"
        } else {
            "does not"
        };
        Err(Error::type_error(format!(
            "'{}' object {verb} support item deletion",
            this.type_name()
        )))
    }

    /// An attribute that is not in the type's tables. Those of a named tuple come before its
    /// tables.
    fn attribute(&self, vm: &mut Vm, this: &Value, name: &str) -> Result<Option<Value>> {
        Ok(None)
    }

    /// `self.name = value`. Returns whether that can be set.
    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        Ok(false)
    }

    /// `del self.name`. Returns whether that can be deleted.
    fn del_attr(&self, name: &str) -> Result<bool> {
        Ok(false)
    }

    /// `iter(self)` of an [`Obj`] that is not its own iterator.
    fn iterate(&self, this: &Value) -> Result<Option<Iter>> {
        Ok(None)
    }

    /// `reversed(self)`.
    fn iterate_back(&self, this: &Value) -> Result<Option<Iter>> {
        Ok(None)
    }

    /// Whether this is its own iterator, like a file. One without attributes is simpler as
    /// `Iter::from_fn`.
    fn is_iterator(&self) -> bool {
        false
    }

    /// `next(self)`, if [`Object::is_iterator`].
    fn advance(&self, vm: &mut Vm) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The most items that one loop may take from an iterator that the program can rewind.
    fn most_items(&self) -> Option<u64> {
        None
    }

    fn is_callable(&self) -> bool {
        false
    }

    /// Whether, as a member of a class, it takes the instance as its first argument.
    fn binds_receiver(&self) -> bool {
        false
    }

    /// `self(...)`, if [`Object::is_callable`].
    fn call(&self, vm: &mut Vm, this: &Value, args: Args) -> Result<Value> {
        Err(Error::type_error(format!(
            "'{}' object is not callable",
            this.type_name()
        )))
    }

    /// Starts `with self`, and returns what `as` binds.
    fn enter(&self, vm: &mut Vm, this: &Value) -> Result<Value> {
        Err(Error::type_error(format!(
            "'{}' object does not support the context manager protocol",
            this.type_name()
        )))
    }

    /// Ends `with self`. Returns whether to swallow `raised`.
    fn exit(&self, vm: &mut Vm, raised: Option<&Exception>) -> Result<bool> {
        Ok(false)
    }

    /// `copy.copy(self)` or `copy.deepcopy(self)`. What hashes by its value cannot change, and so is
    /// its own copy.
    fn duplicate(&self, vm: &mut Vm, this: &Value, copier: &mut Copier) -> Result<Value> {
        match self.hash_code() {
            Ok(Some(_)) => Ok(this.clone()),
            Err(stop) if stop.exception().is_none() => Err(stop),
            _ => Err(Copier::refuse(this)),
        }
    }

    /// `os.fspath(self)`: how a tool sees a `Path`.
    fn path_text(&self) -> Option<Str> {
        None
    }

    /// Drops every value that was stored after the object was made. See [`Instance::HOLDS_VALUES`].
    fn drop_values(&self) {}

    /// Which patterns of `match` take an [`Obj`] apart.
    fn collection(&self) -> Option<Collection> {
        None
    }
}

/// A sequence has a length and takes indices, and a mapping has a length and keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    Sequence,
    Mapping,
}

/// What [`Object::numeric`] is asked for.
#[derive(Clone, Copy)]
pub enum Numeric<'a> {
    Abs,
    Float,
    /// `int` and `math.trunc`.
    Trunc,
    Floor,
    Ceil,
    /// With its `ndigits`.
    Round(Option<&'a Value>),
    /// With both operands, of which the object may be either.
    DivMod(&'a Value, &'a Value),
}

impl Value {
    /// [`Object::numeric`], or `None` for a value that is no [`Obj`].
    #[inline]
    pub fn numeric(&self, op: Numeric) -> Result<Option<Value>> {
        match self {
            Value::Object(object) => object.numeric(op),
            _ => Ok(None),
        }
    }
}

/// An [`Object`] that lives in an [`Obj`]. It can be a native's argument, as `&T`, and its result.
pub trait Instance: Object {
    /// The type's name, for "argument must be ...".
    const NAME: &'static str;
    /// Whether it can be changed to hold other values, and so join a cycle that
    /// [`Object::drop_values`] must break.
    const HOLDS_VALUES: bool = false;
}

/// A shared native object.
#[derive(Clone)]
pub struct Obj(Rc<Boxed>);

/// The second box keeps the handle one word wide.
struct Boxed(Box<dyn Object>);

impl Obj {
    pub fn new<T: Instance>(object: T) -> Obj {
        meter::allocate(64 + size_of::<T>());
        let shared = Rc::new(Boxed(Box::new(object)));
        if T::HOLDS_VALUES {
            heap::track(&shared);
        }
        Obj(shared)
    }

    #[inline(always)]
    pub fn downcast<T: Object>(&self) -> Option<&T> {
        (&**self as &dyn Any).downcast_ref()
    }

    #[inline(always)]
    pub(super) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// The object's identity.
    pub fn id(&self) -> usize {
        self.identity()
            .unwrap_or_else(|| Rc::as_ptr(&self.0).addr())
    }
}

impl Deref for Obj {
    type Target = dyn Object;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &*self.0.0
    }
}

impl Clear for Boxed {
    fn clear(&self) {
        self.0.drop_values();
    }
}

impl Drop for Boxed {
    fn drop(&mut self) {
        meter::refund(64 + size_of_val(&*self.0));
        heap::release(std::mem::replace(&mut self.0, Box::new(NoneObject)));
    }
}
