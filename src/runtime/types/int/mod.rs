//! `int` and `bool`: their constructors and methods. An `int` is a `Value::Int`, or a `Value::Big` beyond 64 bits.

pub mod arithmetic;
pub mod long;
mod text;

pub use text::{digits, parse, prefixed};

use std::borrow::Cow;

use num_bigint::{BigInt, Sign};
use num_traits::{FromPrimitive, Signed, Zero};

use super::{bytes, number};
use crate::runtime::prelude::*;

pub static INT: Type = Type {
    constructor: Some(native!("int" => new(x?, /, base?))),
    methods: natives! {
        "as_integer_ratio" => (|number| (plain(number), 1))(self),
        "bit_count" => (|Integer(number)| number.magnitude().count_ones())(self),
        "bit_length" => (|Integer(number)| number.bits())(self),
        "conjugate" => plain(self),
        "is_integer" => (|_: &Value| true)(self),
        to_bytes(self, length = 1, byteorder = "big", *, signed = false),
    },
    getters: natives! {
        "denominator" => (|_: &Value| 1)(self),
        "imag" => (|_: &Value| 0)(self),
        "numerator" => plain(self),
        "real" => plain(self),
    },
    class_methods: natives! { from_bytes(vm, cls, bytes, byteorder = "big", *, signed = false) },
    ..Type::named("int")
};

pub static BOOL: Type = Type {
    constructor: Some(native!("bool" => (|x: bool| x)(x = false, /))),
    ..Type::extending("bool", &INT)
};

/// An integer of any size, as an argument. Taking it is charged, as for one pass over its digits.
struct Integer<'a>(Cow<'a, BigInt>);

impl<'a> FromArg<'a> for Integer<'a> {
    fn from_arg(value: &'a Value, place: Place) -> Result<Self> {
        let number = to_big(value).ok_or_else(|| place.mismatch("int", value))?;
        meter::charge_bytes(number.bits() as usize / 8)?;
        Ok(Integer(number))
    }
}

/// The number of an `int` or a `bool`.
pub fn to_big(value: &Value) -> Option<Cow<'_, BigInt>> {
    match value {
        Value::Big(number) => Some(Cow::Borrowed(number)),
        _ => value.as_int().map(|number| Cow::Owned(number.into())),
    }
}

/// The same number, as an `int` if it was a `bool`.
pub(super) fn plain(number: &Value) -> Value {
    number.as_int().map_or_else(|| number.clone(), Value::Int)
}

/// `int(number)`.
pub fn from_float(number: f64) -> Result<Value> {
    if let Some(small) = i64::from_f64(number) {
        return Ok(Value::Int(small));
    }
    match BigInt::from_f64(number) {
        Some(big) => Ok(big.into()),
        None if number.is_nan() => Err(Error::value_error("cannot convert float NaN to integer")),
        None => Err(Error::overflow_error(
            "cannot convert float infinity to integer",
        )),
    }
}

fn new(x: Option<&Value>, base: Option<&Value>) -> Result<Value> {
    let Some(x) = x else {
        return base.map_or(Ok(Value::Int(0)), |_| {
            Err(Error::type_error("int() missing string argument"))
        });
    };
    let radix = match base {
        None => 10,
        Some(Value::Big(_)) => i64::MAX,
        Some(base) => base.to_index()?,
    };
    if !matches!(radix, 0 | 2..=36) {
        return Err(Error::value_error(
            "int() base must be >= 2 and <= 36, or 0",
        ));
    }
    match (number::numeral(x)?, x) {
        (Some(numeral), _) => {
            text::read(numeral, radix as u32)?.ok_or_else(|| text::invalid(x, radix as u32))
        }
        _ if base.is_some() => Err(Error::type_error(
            "int() can't convert non-string with explicit base",
        )),
        (_, Value::Bool(_) | Value::Int(_) | Value::Big(_)) => Ok(plain(x)),
        (_, Value::Object(object)) if let Some(number) = object.integer() => Ok(number.into()),
        (_, Value::Float(number)) => from_float(number.get()),
        _ if let Some(whole) = x.numeric(Numeric::Trunc)? => Ok(whole),
        _ => Err(Error::type_error(format!(
            "int() argument must be a string, a bytes-like object or a real number, not '{}'",
            x.type_name()
        ))),
    }
}

fn is_little_endian(byteorder: &str) -> Result<bool> {
    match byteorder {
        "little" | "big" => Ok(byteorder == "little"),
        _ => Err(Error::value_error(
            "byteorder must be either 'little' or 'big'",
        )),
    }
}

fn to_bytes(Integer(number): Integer, length: i64, byteorder: &str, signed: bool) -> Result<Bytes> {
    let is_little = is_little_endian(byteorder)?;
    let length = usize::try_from(length)
        .map_err(|_| Error::value_error("length argument must be non-negative"))?;
    meter::reserve(length)?;
    let mut bytes = match () {
        () if number.is_zero() => Vec::new(),
        () if signed => number.to_signed_bytes_le(),
        () if number.is_negative() => {
            return Err(Error::overflow_error(
                "can't convert negative int to unsigned",
            ));
        }
        () => number.magnitude().to_bytes_le(),
    };
    if bytes.len() > length {
        return Err(Error::overflow_error("int too big to convert"));
    }
    bytes.resize(length, if number.is_negative() { 0xff } else { 0 });
    if !is_little {
        bytes.reverse();
    }
    Ok(bytes.into())
}

fn from_bytes(
    vm: &mut Vm,
    class: &'static Type,
    source: &Value,
    byteorder: &str,
    signed: bool,
) -> Result<Value> {
    let is_little = is_little_endian(byteorder)?;
    let bytes = bytes::from_iterable(vm, source)?;
    meter::charge_bytes(bytes.len())?;
    meter::reserve(bytes.len())?;
    let number = match (signed, is_little) {
        (true, true) => BigInt::from_signed_bytes_le(&bytes),
        (true, false) => BigInt::from_signed_bytes_be(&bytes),
        (false, true) => BigInt::from_bytes_le(Sign::Plus, &bytes),
        (false, false) => BigInt::from_bytes_be(Sign::Plus, &bytes),
    };
    Ok(if class == &BOOL {
        Value::from(!number.is_zero())
    } else {
        number.into()
    })
}

impl Object for bool {
    fn class(&self) -> &'static Type {
        &BOOL
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push(if *self { "True" } else { "False" });
        Ok(())
    }

    fn truth(&self) -> bool {
        *self
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        i64::from(*self).unary(op)
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        number::binary(op, left, right)
    }
}

impl Object for i64 {
    fn class(&self) -> &'static Type {
        &INT
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push(itoa::Buffer::new().format(*self));
        Ok(())
    }

    fn truth(&self) -> bool {
        *self != 0
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        Ok(Some(match op {
            UnaryOp::Neg => (-i128::from(*self)).into(),
            UnaryOp::Pos => Value::Int(*self),
            UnaryOp::Invert => Value::Int(!*self),
            UnaryOp::Not => return Ok(None),
        }))
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        number::binary(op, left, right)
    }
}

impl Object for Big {
    fn class(&self) -> &'static Type {
        &INT
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push(if self.is_negative() { "-" } else { "" });
        out.push(&digits(self, 10)?);
        Ok(())
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        meter::reserve(self.bits() as usize / 8)?;
        Ok(Some(match op {
            UnaryOp::Neg => (-&**self).into(),
            UnaryOp::Pos => Value::Big(self.clone()),
            UnaryOp::Invert => (!&**self).into(),
            UnaryOp::Not => return Ok(None),
        }))
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        number::binary(op, left, right)
    }
}
