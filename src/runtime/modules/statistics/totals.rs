//! [`Totals`]: the exact sum of some numbers, and of their squares.
//!
//! Both are integers, in units of the finest number so far. After `3` and `0.25` the unit is a
//! quarter, the sum is 12 + 1, and the squares are 144 + 1 sixteenths.

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use crate::runtime::modules::decimal::{self, DECIMAL, Decimal};
use crate::runtime::prelude::*;
use crate::runtime::types::int::long::{divide, multiply, power, root_of_ratio};
use crate::runtime::types::{float, int};

#[derive(Default)]
pub struct Totals {
    pub count: i64,
    /// `float` or `Decimal`, once there has been one. Results are of that type.
    class: Option<&'static Type>,
    /// The unit is this many places after the point: binary ones, or decimal ones for `Decimal`.
    places: u64,
    sum: BigInt,
    squares: BigInt,
    /// The sum of the infinities and NaNs, which is then every result.
    not_finite: Option<Value>,
}

/// A numerator and a positive denominator.
pub struct Ratio(BigInt, BigInt);

impl Totals {
    fn is_decimal(&self) -> bool {
        self.class == Some(&DECIMAL)
    }

    /// Moves the point of a number to the right.
    fn shifted(&self, number: &BigInt, places: u64) -> Result<BigInt> {
        meter::charge_bytes(number.bits() as usize / 8)?;
        match places {
            0 => Ok(number.clone()),
            _ if self.is_decimal() => multiply(number, &power(&10.into(), places)?),
            _ => Ok(number << places),
        }
    }

    pub fn add(&mut self, vm: &mut Vm, item: &Value) -> Result<()> {
        meter::charge(4 + self.squares.bits() as usize / 512)?;
        self.count += 1;
        let parts = match item {
            _ if let Some(integer) = int::to_big(item) => return self.add_exact(&integer, 0),
            Value::Float(number) if number.get().is_finite() => {
                let (above, below) = float::as_integer_ratio(number.get())?;
                Some((above, 1 - below.bits() as i64))
            }
            Value::Float(_) => None,
            _ if let Some(decimal) = item.downcast::<Decimal>() => decimal.number.parts(),
            _ => {
                return Err(Error::type_error(format!(
                    "can't convert type '{}' to numerator/denominator",
                    item.class().short_name()
                )));
            }
        };
        if *self.class.get_or_insert(item.class()) != item.class() {
            return Err(Error::type_error(
                "don't know how to coerce Decimal and float",
            ));
        }
        let Some((coefficient, exponent)) = parts else {
            let earlier = self.not_finite.take().unwrap_or(Value::Int(0));
            self.not_finite = Some(vm.binary(BinaryOp::Add, &earlier, item)?);
            return Ok(());
        };
        self.add_exact(&coefficient, exponent)
    }

    fn add_exact(&mut self, coefficient: &BigInt, exponent: i64) -> Result<()> {
        if coefficient.is_zero() {
            return Ok(());
        }
        if let finer @ 1.. = -exponent - self.places as i64 {
            self.sum = self.shifted(&self.sum, finer as u64)?;
            self.squares = self.shifted(&self.squares, 2 * finer as u64)?;
            self.places += finer as u64;
        }
        let units = self.shifted(coefficient, self.places.saturating_add_signed(exponent))?;
        self.squares += multiply(&units, &units)?;
        self.sum += units;
        Ok(())
    }

    /// The sum, divided by `count`.
    pub fn sum(&self, count: i64) -> Result<Ratio> {
        Ok(Ratio(
            self.sum.clone(),
            self.shifted(&count.into(), self.places)?,
        ))
    }

    /// The sum of the squared distances from the mean, divided by `count`.
    pub fn squared_deviations(&self, count: i64) -> Result<Ratio> {
        let above = &self.squares * self.count - multiply(&self.sum, &self.sum)?;
        let below = BigInt::from(self.count) * count;
        Ok(Ratio(above, self.shifted(&below, 2 * self.places)?))
    }

    /// A result in the type of the data. Of integers it is one, if it is whole.
    pub fn quotient(&self, Ratio(above, below): &Ratio) -> Result<Value> {
        if let Some(not_finite) = &self.not_finite {
            return Ok(not_finite.clone());
        } else if self.is_decimal() {
            return decimal::quotient_of(above, below).map(Value::from);
        }
        match divide(above, below)? {
            (whole, rest) if self.class.is_none() && rest.is_zero() => Ok(whole.into()),
            _ => int::arithmetic::big(BinaryOp::Div, above, below).map(Value::from),
        }
    }

    /// The nearest `Decimal` or `float` to the square root of a result.
    pub fn root(&self, Ratio(above, below): &Ratio) -> Result<Value> {
        if self.not_finite.is_some() {
            return Err(Error::value_error("inf or nan encountered in data"));
        } else if self.is_decimal() {
            return decimal::root_of(above, below).map(Value::from);
        }
        // Scaled by this power of two, the root has some 61 bits: more than a float keeps.
        let exponent = (above.bits() as i64 - below.bits() as i64) / 2 - 61;
        let (whole, is_exact) = root_of_ratio(
            &(above << (-2 * exponent).max(0)),
            &(below << (2 * exponent).max(0)),
        )?;
        let mantissa = whole.to_u64().unwrap_or(u64::MAX) | u64::from(!is_exact);
        (float::arithmetic::compose(mantissa, exponent).map(Value::from))
            .ok_or_else(|| Error::overflow_error("integer division result too large for a float"))
    }
}
