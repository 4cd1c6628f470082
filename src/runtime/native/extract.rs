//! [`FromArg`] and [`Returned`]: the Rust types that a native can take and give.

use super::bind::Signature;
use crate::runtime::error::{Error, Result};
use crate::runtime::value::{
    Bytes, Dict, Exception, Instance, Iter, List, Range, Set, Slice, Str, Tuple, Type, Value,
};

/// Which parameter of which native an argument is for.
#[derive(Clone, Copy)]
pub struct Place {
    signature: &'static Signature,
    position: usize,
}

impl Place {
    #[inline(always)]
    pub(super) fn new(signature: &'static Signature, position: usize) -> Place {
        Place {
            signature,
            position,
        }
    }

    /// The name of the native.
    pub fn function(self) -> &'static str {
        self.signature.name
    }

    /// The error "f() argument 1 must be `expected`, not int".
    #[cold]
    pub fn mismatch(self, expected: &str, given: &Value) -> Error {
        let it = self.signature;
        let which = if self.position >= it.positional_only {
            format!(" '{}'", it.name_at(self.position))
        } else if it.named == it.receivers + 1 {
            String::new()
        } else {
            format!(" {}", self.position + 1 - it.receivers)
        };
        let given = if given.is_none() {
            "None"
        } else {
            given.type_name()
        };
        Error::type_error(format!(
            "{}() argument{which} must be {expected}, not {given}",
            it.name
        ))
    }
}

/// A type that a native's parameter can have. Implement it for a wrapper to take other types, or to
/// word the error.
pub trait FromArg<'a>: Sized {
    fn from_arg(value: &'a Value, place: Place) -> Result<Self>;
}

macro_rules! from_variant {
    ($($to:ty: $variant:ident is $name:literal,)*) => {$(
        impl<'a> FromArg<'a> for $to {
            #[inline]
            fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
                match value {
                    Value::$variant(it) => Ok(it),
                    _ => Err(place.mismatch($name, value)),
                }
            }
        }
    )*};
}

from_variant! {
    &'a Bytes: Bytes is "bytes",
    &'a List: List is "list",
    &'a Tuple: Tuple is "tuple",
    &'a Dict: Dict is "dict",
    &'a Set: Set is "set",
    &'a Range: Range is "range",
    &'a Slice: Slice is "slice",
    &'a Exception: Exception is "an exception",
    &'static Type: Type is "a type",
}

impl<'a> FromArg<'a> for &'a Str {
    #[inline]
    fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
        value.as_text().ok_or_else(|| place.mismatch("str", value))
    }
}

impl<'a> FromArg<'a> for &'a str {
    #[inline]
    fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
        <&Str>::from_arg(value, place).map(Str::as_str)
    }
}

macro_rules! from_any {
    ($($to:ty => |$value:ident| $convert:expr,)*) => {$(
        impl<'a> FromArg<'a> for $to {
            #[inline]
            fn from_arg($value: &'a Value, _: Place) -> Result<Self> {
                $convert
            }
        }
    )*};
}

from_any! {
    &'a Value => |value| Ok(value),
    Value => |value| Ok(value.clone()),
    bool => |value| Ok(value.truth()),
    i64 => |value| value.to_index(),
    i32 => |value| value.to_c_int(),
    f64 => |value| value.to_float(),
    Iter => |value| value.iter(),
}

impl<'a, T: Instance> FromArg<'a> for &'a T {
    fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
        value
            .downcast()
            .ok_or_else(|| place.mismatch(T::NAME, value))
    }
}

impl<'a, T: FromArg<'a>> FromArg<'a> for Option<T> {
    #[inline]
    fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
        if value.is_none() {
            Ok(None)
        } else {
            T::from_arg(value, place).map(Some)
        }
    }
}

/// A type that a native can return.
pub trait Returned {
    fn into_result(self) -> Result<Value>;
}

impl<T: Into<Value>> Returned for T {
    #[inline]
    fn into_result(self) -> Result<Value> {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Returned for Result<T> {
    #[inline]
    fn into_result(self) -> Result<Value> {
        self.map(Into::into)
    }
}
