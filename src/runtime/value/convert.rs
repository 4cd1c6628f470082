//! Conversions between [`Value`] and Rust's types: `into()` one way, and `as_*` the other.

use num_bigint::BigInt;

use super::{
    Bytes, Counted, Dict, Exception, Instance, Iter, List, Module, Obj, Range, Real, Set, Slice,
    Str, Truth, Tuple, Type, Value,
};
use crate::runtime::error::{Error, Result};

macro_rules! into_value {
    ($($from:ty => |$it:pat_param| $value:expr,)*) => {$(
        impl From<$from> for Value {
            #[inline]
            fn from($it: $from) -> Value {
                $value
            }
        }
    )*};
}

into_value! {
    () => |()| Value::None,
    bool => |it| Value::Bool(Truth::new(it)),
    i64 => |it| Value::Int(it),
    i32 => |it| Value::Int(it.into()),
    u32 => |it| Value::Int(it.into()),
    u64 => |it| i64::try_from(it).map_or_else(|_| BigInt::from(it).into(), Value::Int),
    usize => |it| (it as u64).into(),
    i128 => |it| i64::try_from(it).map_or_else(|_| BigInt::from(it).into(), Value::Int),
    f64 => |it| Value::Float(Real::new(it)),
    char => |it| Value::Str(it.into()),
    &str => |it| Value::Str(it.into()),
    String => |it| Value::Str(it.into()),
    Str => |it| Value::Str(it),
    &Str => |it| Value::Str(it.clone()),
    Bytes => |it| Value::Bytes(it),
    List => |it| Value::List(it),
    Vec<Value> => |it| Value::List(it.into()),
    Tuple => |it| Value::Tuple(it),
    Dict => |it| Value::Dict(it),
    Set => |it| Value::Set(it),
    Range => |it| Value::Range(Counted::new(it)),
    Slice => |it| Value::Slice(Counted::new(it)),
    Exception => |it| Value::Exception(it),
    Iter => |it| it.into_value(),
    Obj => |it| Value::Object(it),
    &'static Type => |it| Value::Type(it),
    &'static Module => |it| Value::Module(it),
    &Value => |it| it.clone(),
}

impl<T: Instance> From<T> for Value {
    fn from(object: T) -> Value {
        Value::Object(Obj::new(object))
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::None, Into::into)
    }
}

impl<A: Into<Value>, B: Into<Value>> From<(A, B)> for Value {
    fn from((a, b): (A, B)) -> Value {
        Value::Tuple([a.into(), b.into()].into())
    }
}

impl<A: Into<Value>, B: Into<Value>, C: Into<Value>> From<(A, B, C)> for Value {
    fn from((a, b, c): (A, B, C)) -> Value {
        Value::Tuple([a.into(), b.into(), c.into()].into())
    }
}

impl Value {
    /// A list of the items.
    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
        items
            .into_iter()
            .map(Into::into)
            .collect::<Vec<Value>>()
            .into()
    }

    /// A tuple of the items.
    pub fn tuple<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
        Value::Tuple(items.into_iter().map(Into::into).collect())
    }

    /// A `str`, or the text of a member of an enumeration that extends `str`.
    #[inline]
    pub fn as_text(&self) -> Option<&Str> {
        match self {
            Value::Str(text) => Some(text),
            _ => self.text_of_member(),
        }
    }

    #[cold]
    fn text_of_member(&self) -> Option<&Str> {
        match self.plain() {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Str::as_str)
    }

    pub fn as_tuple(&self) -> Option<&Tuple> {
        if let Value::Tuple(tuple) = self {
            Some(tuple)
        } else {
            None
        }
    }

    /// An `int` that fits 64 bits, or a `bool`.
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(*number),
            Value::Bool(truth) => Some(i64::from(truth.get())),
            Value::Object(object) => object.integer(),
            _ => None,
        }
    }

    /// The value as a count or a position, with CPython's errors for anything else.
    #[inline]
    pub fn to_index(&self) -> Result<i64> {
        self.as_int().ok_or_else(|| self.not_an_index())
    }

    /// [`Value::to_index`], for the few arguments that CPython keeps in 32 bits.
    pub fn to_c_int(&self) -> Result<i32> {
        let number = if let Value::Big(_) = self {
            i64::MAX
        } else {
            self.to_index()?
        };
        i32::try_from(number)
            .map_err(|_| Error::overflow_error("Python int too large to convert to C int"))
    }

    /// The value as an `int` of any size, with CPython's error for anything else. A `bool` becomes
    /// one.
    pub fn to_integer(&self) -> Result<Value> {
        match self {
            Value::Big(_) => Ok(self.clone()),
            _ => self.to_index().map(Value::Int),
        }
    }

    #[cold]
    fn not_an_index(&self) -> Error {
        match self {
            Value::Big(_) => Error::overflow_error("Python int too large to convert to C ssize_t"),
            _ => Error::type_error(format!(
                "'{}' object cannot be interpreted as an integer",
                self.type_name()
            )),
        }
    }

    /// Any number as a float, with CPython's errors for anything else.
    pub fn to_float(&self) -> Result<f64> {
        match self {
            Value::Float(number) => Ok(number.get()),
            Value::Big(number) => num_traits::ToPrimitive::to_f64(&**number)
                .filter(|float| float.is_finite())
                .ok_or_else(|| Error::overflow_error("int too large to convert to float")),
            _ => match self.as_int() {
                Some(number) => Ok(number as f64),
                None if let Some(float) = self.numeric(super::Numeric::Float)? => float.to_float(),
                None => Err(Error::type_error(format!(
                    "must be real number, not {}",
                    self.type_name()
                ))),
            },
        }
    }
}
