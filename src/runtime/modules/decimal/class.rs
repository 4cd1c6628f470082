//! [`Decimal`]: its constructor, methods and operators.

use std::borrow::Cow;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::arithmetic::{self, calculate, from_nan, with_sign_fitted};
use super::context::{Context, REACH, Rounding, Settings};
use super::number::{Form, Number, shifted, take_out};
use super::{INVALID_OPERATION, signal, text, tuples};
use crate::runtime::prelude::*;
use crate::runtime::types::int::{self, long};

/// Numbers hash to their value modulo this prime.
const MODULUS: i64 = (1 << 61) - 1;

pub static DECIMAL: Type = Type {
    constructor: Some(native!("Decimal" => new(value?, context = None))),
    methods: natives! {
        "adjusted" => (|Operand(it)| if it.is_nan() { Ok(0) } else { it.adjusted() })(self),
        as_integer_ratio(self),
        "as_tuple" => (|Operand(it)| tuples::write(&it))(self),
        compare(self, other, context = None),
        "copy_abs" => (|Operand(it)| it.with_sign(false))(self),
        "copy_negate" => (|Operand(it)| it.with_sign(!it.is_negative))(self),
        "copy_sign" => (|Operand(it), Operand(other), _: Option<&Context>| {
            it.with_sign(other.is_negative)
        })(self, other, context = None),
        "is_finite" => (|Operand(it)| it.form == Form::Finite)(self),
        "is_infinite" => (|Operand(it)| it.is_infinite())(self),
        "is_nan" => (|Operand(it)| it.is_nan())(self),
        "is_signed" => (|Operand(it)| it.is_negative)(self),
        "is_zero" => (|Operand(it)| it.is_zero())(self),
        "max" => (|it, other, context| extreme(it, other, context, true))(
            self, other, context = None
        ),
        "min" => (|it, other, context| extreme(it, other, context, false))(
            self, other, context = None
        ),
        normalize(self, context = None),
        "quantize" => (|Operand(it), Operand(pattern), rounding, context| {
            arithmetic::quantize(&it, &pattern, Settings::of(context).rounding(rounding))
        })(self, exp, rounding = None, context = None),
        scaleb(self, other, context = None),
        "sqrt" => (|Operand(it), context| arithmetic::square_root(&it, Settings::of(context)))(
            self, context = None
        ),
        to_integral(self, rounding = None, context = None),
        "to_integral_exact" => to_integral(self, rounding = None, context = None),
        "to_integral_value" => to_integral(self, rounding = None, context = None),
    },
    class_methods: natives! { from_float(cls, f, /) },
    ..Type::named("decimal.Decimal")
};

pub struct Decimal {
    pub number: Number,
    _held: meter::Held,
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        let _held = meter::Held::new(number.size());
        Decimal { number, _held }.into()
    }
}

/// A `Decimal` or an `int`.
struct Operand<'a>(Cow<'a, Number>);

impl<'a> Operand<'a> {
    fn of(value: &'a Value) -> Option<Operand<'a>> {
        Some(Operand(match value.downcast::<Decimal>() {
            Some(decimal) => Cow::Borrowed(&decimal.number),
            None => Cow::Owned(Number::of_integer(&*int::to_big(value)?)),
        }))
    }

    fn required(value: &'a Value) -> Result<Operand<'a>> {
        let operand = Operand::of(value).ok_or_else(|| {
            let name = value.type_name();
            Error::type_error(format!(
                "conversion from {name} to Decimal is not supported"
            ))
        })?;
        meter::charge_bytes(operand.0.size()).map(|()| operand)
    }
}

impl<'a> FromArg<'a> for Operand<'a> {
    fn from_arg(value: &'a Value, _: Place) -> Result<Self> {
        Operand::required(value)
    }
}

fn new(value: Option<&Value>, _: Option<&Context>) -> Result<Number> {
    match value.unwrap_or(&Value::Int(0)) {
        Value::Float(float) => Number::of_float(float.get()),
        Value::Tuple(parts) => tuples::read(parts),
        Value::List(parts) => tuples::read(&parts.borrow()),
        other if let Some(text) = other.as_str() => text::read(text),
        other => Ok(Operand::required(other)?.0.into_owned()),
    }
}

fn from_float(_: &Value, value: &Value) -> Result<Number> {
    match (value, int::to_big(value)) {
        (Value::Float(_), _) | (_, Some(_)) => new(Some(value), None),
        _ => Err(Error::type_error("argument must be int or float")),
    }
}

fn as_integer_ratio(Operand(number): Operand) -> Result<(BigInt, BigInt)> {
    number.check_finite("integer ratio")?;
    let places = if number.is_zero() {
        0
    } else {
        (-number.exponent).max(0)
    };
    let mut above = shifted(&number.coefficient, number.exponent)?;
    let twos = places - take_out(&mut above, 2, places)?;
    let fives = places - take_out(&mut above, 5, places)?;
    let [twos, fives] = [(2, twos), (5, fives)].map(|(it, n)| long::power(&it.into(), n as u64));
    Ok((number.signed(above), long::multiply(&twos?, &fives?)?))
}

fn compare(
    Operand(left): Operand,
    Operand(right): Operand,
    context: Option<&Context>,
) -> Result<Number> {
    from_nan(&[&left, &right], Settings::of(context))
        .unwrap_or_else(|| Ok(Number::of_integer(&(left.order(&right)? as i8).into())))
}

/// `max` or `min`. A quiet NaN loses, and equal values are ordered by sign and then by exponent.
fn extreme(
    Operand(left): Operand,
    Operand(right): Operand,
    context: Option<&Context>,
    wants_greater: bool,
) -> Result<Number> {
    let rank = |it: &Number| {
        (
            !it.is_negative,
            if it.is_negative {
                -it.exponent
            } else {
                it.exponent
            },
        )
    };
    let takes_right = match (left.form, right.form) {
        (Form::SignalingNan, _) | (_, Form::SignalingNan) => return signal(&INVALID_OPERATION),
        (_, Form::Nan) => false,
        (Form::Nan, _) => true,
        _ => (left.order(&right)?.then(rank(&left).cmp(&rank(&right)))).is_lt() == wants_greater,
    };
    let chosen = if takes_right { right } else { left };
    chosen.into_owned().fitted(Settings::of(context))
}

fn normalize(Operand(number): Operand, context: Option<&Context>) -> Result<Number> {
    let settings = Settings::of(context);
    from_nan(&[&number], settings).unwrap_or_else(|| {
        match Number::clone(&number).fitted(settings)? {
            zero if zero.is_zero() => Ok(Number::special(Form::Finite, zero.is_negative)),
            other => other.trimmed(REACH),
        }
    })
}

fn scaleb(
    Operand(number): Operand,
    Operand(by): Operand,
    context: Option<&Context>,
) -> Result<Number> {
    let settings = Settings::of(context);
    let most = 2 * (REACH + settings.precision);
    let places = (by.parts().filter(|(_, exponent)| *exponent == 0))
        .and_then(|(places, _)| places.to_i64())
        .filter(|places| (-most..=most).contains(places));
    from_nan(&[&number, &by], settings).unwrap_or_else(|| match (places, Number::clone(&number)) {
        (None, _) => signal(&INVALID_OPERATION),
        (_, infinite) if infinite.is_infinite() => Ok(infinite),
        (Some(places), mut finite) => {
            finite.exponent += places;
            finite.fitted(settings)
        }
    })
}

fn to_integral(
    Operand(number): Operand,
    rounding: Option<Rounding>,
    context: Option<&Context>,
) -> Result<Number> {
    let settings = Settings::of(context).rounding(rounding);
    from_nan(&[&number], settings).unwrap_or_else(|| match number.exponent {
        0.. => Ok(Number::clone(&number)),
        _ => number.rescaled(0, settings.rounding),
    })
}

fn to_float(number: &Number) -> Result<f64> {
    if number.form == Form::SignalingNan {
        return Err(Error::value_error("cannot convert signaling NaN to float"));
    }
    let float = text::write(number)?.parse().unwrap_or(f64::NAN);
    Ok(float.copysign(if number.is_negative { -1.0 } else { 1.0 }))
}

impl Instance for Decimal {
    const NAME: &'static str = "decimal.Decimal";
}

impl Object for Decimal {
    fn class(&self) -> &'static Type {
        &DECIMAL
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        text::write(&self.number).map(|text| write!(out, "Decimal('{text}')"))
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        text::write(&self.number).map(|text| out.push(&text))
    }

    fn format(&self, spec: &str) -> Result<Option<String>> {
        text::format(&self.number, spec).map(Some)
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }

    fn truth(&self) -> bool {
        !self.number.is_zero()
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        let Some((coefficient, exponent)) = self.number.parts() else {
            return match self.number.form {
                Form::Infinite => Value::from(to_float(&self.number)?).hash().map(Some),
                Form::Nan => Ok(None),
                _ => Err(Error::type_error("Cannot hash a signaling NaN value")),
            };
        };
        // By Fermat's little theorem the powers of ten repeat, which covers the negative ones too.
        let exponent = exponent.rem_euclid(MODULUS - 1).into();
        let scale = long::modular_power(&10.into(), &exponent, &MODULUS.into())?;
        Value::from(coefficient * scale).hash().map(Some)
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let other = match (other, Operand::of(other)) {
            (Value::Float(float), _) => Cow::Owned(Number::of_float(float.get())?),
            (_, Some(Operand(other))) => other,
            _ => return Ok(None),
        };
        match self.number.form.max(other.form) {
            Form::Nan if op == Comparison::Eq => Ok(Some(false)),
            Form::Nan | Form::SignalingNan => signal(&INVALID_OPERATION),
            _ => Ok(Some(op.holds(self.number.order(&other)?))),
        }
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        let is_negative = self.number.is_negative != (op == UnaryOp::Neg);
        (op != UnaryOp::Invert)
            .then(|| with_sign_fitted(&self.number, is_negative).map(Value::from))
            .transpose()
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        use BinaryOp::{Add, Div, FloorDiv, Mod, Mul, Pow, Sub};
        (Operand::of(left).zip(Operand::of(right)))
            .filter(|_| matches!(op, Add | Sub | Mul | Div | FloorDiv | Mod | Pow))
            .map(|(left, right)| calculate(op, &left.0, &right.0).map(Value::from))
            .transpose()
    }

    fn numeric(&self, op: Numeric) -> Result<Option<Value>> {
        let number = &self.number;
        Ok(Some(match op {
            Numeric::Abs => with_sign_fitted(number, false)?.into(),
            Numeric::Float => to_float(number)?.into(),
            Numeric::Trunc => number.to_integer(Rounding::Down)?.into(),
            Numeric::Floor => number.to_integer(Rounding::Floor)?.into(),
            Numeric::Ceil => number.to_integer(Rounding::Ceiling)?.into(),
            Numeric::Round(None) => number.to_integer(Rounding::HalfEven)?.into(),
            Numeric::Round(Some(places)) => {
                let pattern = Number::finite(false, 1.into(), places.to_index()?.saturating_neg());
                arithmetic::quantize(number, &pattern, Settings::current())?.into()
            }
            Numeric::DivMod(left, right) => {
                let Some((left, right)) = Operand::of(left).zip(Operand::of(right)) else {
                    return Ok(None);
                };
                let rest = calculate(BinaryOp::Mod, &left.0, &right.0)?;
                (calculate(BinaryOp::FloorDiv, &left.0, &right.0)?, rest).into()
            }
        }))
    }
}
