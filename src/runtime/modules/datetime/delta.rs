//! [`Delta`]: `timedelta`. Its arithmetic is that of `int` on its microseconds, so it is exact, and
//! raises what that does.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::{DAY, HOUR, MINUTE, SECOND, split_clock};
use crate::runtime::prelude::*;
use crate::runtime::types::{float, int, number};

const MOST_DAYS: i128 = 999_999_999;

pub static TIMEDELTA: Type = Type {
    constructor: Some(native!(
        "timedelta" => (|days, seconds, microseconds, milliseconds, minutes, hours, weeks| new([
            ("microseconds", 1, microseconds),
            ("milliseconds", 1000, milliseconds),
            ("seconds", SECOND, seconds),
            ("minutes", MINUTE, minutes),
            ("hours", HOUR, hours),
            ("days", DAY, days),
            ("weeks", 7 * DAY, weeks),
        ]))(days?, seconds?, microseconds?, milliseconds?, minutes?, hours?, weeks?)
    )),
    methods: natives! { "total_seconds" => (Delta::total_seconds)(self) },
    getters: natives! {
        "days" => (Delta::days)(self),
        "seconds" => (|it: &Delta| it.rest() / SECOND)(self),
        "microseconds" => (|it: &Delta| it.rest() % SECOND)(self),
    },
    constants: natives! {
        "min" => (|| Delta(-MOST_DAYS * DAY as i128))(),
        "max" => (|| Delta((MOST_DAYS + 1) * DAY as i128 - 1))(),
        "resolution" => (|| Delta(1))(),
    },
    ..Type::named("datetime.timedelta")
};

/// A length of time, in microseconds.
#[derive(Clone, Copy, PartialEq)]
pub struct Delta(i128);

impl From<i64> for Delta {
    fn from(microseconds: i64) -> Delta {
        Delta(microseconds.into())
    }
}

/// An operator of two numbers.
fn calculate(left: impl Into<Value>, op: BinaryOp, right: impl Into<Value>) -> Result<Value> {
    number::binary(op, &left.into(), &right.into()).map(Option::unwrap_or_default)
}

/// Each part has its name, its unit and its amount. What floats leave below a microsecond is added
/// up in their order, and rounded once.
fn new(parts: [(&str, i64, Option<&Value>); 7]) -> Result<Delta> {
    let (mut total, mut crumbs) = (Value::Int(0), 0.0_f64);
    for (name, unit, amount) in parts {
        let whole = match amount {
            None => continue,
            Some(Value::Float(amount)) => {
                let (whole, rest) = (int::from_float(amount.get())?, amount.get().fract());
                let rest = rest * unit as f64;
                crumbs += rest.fract();
                total = calculate(total, BinaryOp::Add, rest as i64)?;
                whole
            }
            Some(amount) => amount.to_integer().map_err(|_| {
                Error::type_error(format!(
                    "unsupported type for timedelta {name} component: {}",
                    amount.type_name()
                ))
            })?,
        };
        total = calculate(total, BinaryOp::Add, calculate(whole, BinaryOp::Mul, unit)?)?;
    }
    // A tie goes to whichever makes the total even.
    let parity = f64::from(calculate(&total, BinaryOp::BitAnd, 1)?.truth());
    let rounded = match crumbs.fract().abs() {
        0.5 => (crumbs + parity).round_ties_even() - parity,
        _ => crumbs.round(),
    };
    Delta::checked(&calculate(total, BinaryOp::Add, rounded as i64)?)
}

/// The integer nearest to a quotient, with ties to even.
fn nearest(dividend: BigInt, divisor: BigInt) -> Result<Value> {
    let (floor, rest) = int::arithmetic::divmod(&dividend, &divisor)?;
    let is_up = match (rest.magnitude() * 2u8).cmp(divisor.magnitude()) {
        Ordering::Equal => floor.is_odd(),
        other => other.is_gt(),
    };
    Ok((floor + u8::from(is_up)).into())
}

impl Delta {
    pub(super) fn of_seconds(seconds: i64) -> Delta {
        Delta(i128::from(seconds) * i128::from(SECOND))
    }

    fn checked(microseconds: &Value) -> Result<Delta> {
        let count = int::to_big(microseconds).and_then(|count| count.to_i128());
        let count = count.unwrap_or(i128::MAX);
        let days = Value::from(count.div_euclid(DAY.into())).to_c_int()?;
        if i128::from(days).abs() > MOST_DAYS {
            return Err(Error::overflow_error(format!(
                "days={days}; must have magnitude <= {MOST_DAYS}"
            )));
        }
        Ok(Delta(count))
    }

    pub(super) fn microseconds(&self) -> i128 {
        self.0
    }

    pub(super) fn days(&self) -> i64 {
        self.0.div_euclid(DAY.into()) as i64
    }

    /// The microseconds beyond its days, which are never negative.
    fn rest(&self) -> i64 {
        self.0.rem_euclid(DAY.into()) as i64
    }

    pub(super) fn total_seconds(&self) -> Result<Value> {
        calculate(self.0, BinaryOp::Div, SECOND)
    }

    /// Its microseconds after `*`, `/` or `//` with a number.
    fn scaled(&self, op: BinaryOp, by: &Value) -> Result<Option<Value>> {
        let own = BigInt::from(self.0);
        Ok(Some(match (op, by, int::to_big(by)) {
            (BinaryOp::Mul | BinaryOp::FloorDiv, _, Some(_)) => {
                calculate(self.0, op, by.to_integer()?)?
            }
            (BinaryOp::Div, _, Some(divisor)) => nearest(own, divisor.into_owned())?,
            (BinaryOp::Mul | BinaryOp::Div, Value::Float(by), _) => {
                match float::as_integer_ratio(by.get())? {
                    (above, below) if op == BinaryOp::Mul => nearest(own * above, below)?,
                    (above, below) => nearest(own * below, above)?,
                }
            }
            _ => return Ok(None),
        }))
    }
}

impl Instance for Delta {
    const NAME: &'static str = "datetime.timedelta";
}

impl Object for Delta {
    fn class(&self) -> &'static Type {
        &TIMEDELTA
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let parts = [
            ("days", self.days()),
            ("seconds", self.rest() / SECOND),
            ("microseconds", self.rest() % SECOND),
        ];
        let shown: Vec<String> = (parts.iter().filter(|(_, count)| *count != 0))
            .map(|(name, count)| format!("{name}={count}"))
            .chain((self.0 == 0).then(|| "0".to_owned()))
            .collect();
        write!(out, "datetime.timedelta({})", shown.join(", "));
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        match self.days() {
            0 => {}
            days @ (1 | -1) => write!(out, "{days} day, "),
            days => write!(out, "{days} days, "),
        }
        let [hours, minutes, seconds, microseconds] = split_clock(self.rest());
        write!(out, "{hours}:{minutes:02}:{seconds:02}");
        if microseconds > 0 {
            write!(out, ".{microseconds:06}");
        }
        Ok(())
    }

    fn truth(&self) -> bool {
        self.0 != 0
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        let parts = (self.days(), self.rest() / SECOND, self.rest() % SECOND);
        Value::from(parts).hash().map(Some)
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        Ok((other.downcast::<Delta>()).map(|other| op.holds(self.0.cmp(&other.0))))
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        Ok(match op {
            UnaryOp::Pos => Some((*self).into()),
            UnaryOp::Neg => Some(Delta::checked(&(-self.0).into())?.into()),
            _ => None,
        })
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        use BinaryOp::{Add, Div, FloorDiv, Mod, Mul, Sub};
        let microseconds = match (left.downcast::<Delta>(), op, right.downcast::<Delta>()) {
            (Some(left), Add | Sub | Mod, Some(right)) => Some(calculate(left.0, op, right.0)?),
            (Some(left), Div | FloorDiv, Some(right)) => {
                return calculate(left.0, op, right.0).map(Some);
            }
            (Some(_), _, None) => self.scaled(op, right)?,
            (None, Mul, Some(_)) => self.scaled(op, left)?,
            _ => None,
        };
        (microseconds.map(|count| Delta::checked(&count).map(Value::from))).transpose()
    }

    fn numeric(&self, op: Numeric) -> Result<Option<Value>> {
        Ok(match op {
            Numeric::Abs => Some(Delta(self.0.abs()).into()),
            Numeric::DivMod(left, right)
                if let (Some(Delta(left)), Some(Delta(right))) =
                    (left.downcast(), right.downcast()) =>
            {
                let (whole, rest) = int::arithmetic::divmod(&(*left).into(), &(*right).into())?;
                Some((whole, Delta::checked(&rest.into())?).into())
            }
            _ => None,
        })
    }
}
