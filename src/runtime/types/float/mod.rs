//! `float`: its constructor and methods.

pub mod arithmetic;
pub mod decimal;
mod hex;

pub use decimal::{parse, write_repr};

use num_bigint::BigInt;
use num_traits::Float;

use super::number;
use crate::runtime::prelude::*;

pub static FLOAT: Type = Type {
    constructor: Some(native!("float" => new(x?, /))),
    methods: natives! {
        as_integer_ratio(self),
        "conjugate" => (|number: f64| number)(self),
        "hex" => (hex::hex)(self),
        "is_integer" => (|number: f64| number.fract() == 0.0)(self),
    },
    getters: natives! {
        "imag" => (|_: f64| 0.0)(self),
        "real" => (|number: f64| number)(self),
    },
    class_methods: natives! { "fromhex" => (hex::fromhex)(cls, string, /) },
    ..Type::named("float")
};

fn new(x: Option<&Value>) -> Result<f64> {
    let Some(x) = x else { return Ok(0.0) };
    match (number::numeral(x)?.map(parse), x) {
        (Some(Some(number)), _) => Ok(number),
        (Some(None), _) => Err(Error::value_error(format!(
            "could not convert string to float: {}",
            x.repr()?
        ))),
        (None, Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_)) => x.to_float(),
        (None, _) if let Some(float) = x.numeric(Numeric::Float)? => float.to_float(),
        (None, _) => {
            let given = x.type_name();
            Err(Error::type_error(format!(
                "float() argument must be a string or a real number, not '{given}'"
            )))
        }
    }
}

pub fn as_integer_ratio(number: f64) -> Result<(BigInt, BigInt)> {
    if number.is_nan() {
        return Err(Error::value_error("cannot convert NaN to integer ratio"));
    }
    if number.is_infinite() {
        return Err(Error::overflow_error(
            "cannot convert Infinity to integer ratio",
        ));
    }
    if number == 0.0 {
        return Ok((0.into(), 1.into()));
    }
    let (mantissa, exponent, sign) = number.integer_decode();
    let exponent = i32::from(exponent) + mantissa.trailing_zeros() as i32;
    let odd = BigInt::from(mantissa >> mantissa.trailing_zeros()) * sign;
    Ok((
        odd << exponent.max(0),
        BigInt::from(1) << (-exponent).max(0),
    ))
}

impl Object for Real {
    fn class(&self) -> &'static Type {
        &FLOAT
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write_repr(&mut out.text, self.get());
        Ok(())
    }

    fn truth(&self) -> bool {
        self.get() != 0.0
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        Ok(match op {
            UnaryOp::Neg => Some(Value::from(-self.get())),
            UnaryOp::Pos => Some(Value::Float(*self)),
            UnaryOp::Invert | UnaryOp::Not => None,
        })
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
