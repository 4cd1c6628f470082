//! The `decimal` module. No crate has the arithmetic that it specifies, so that is written here on
//! the runtime's big integers, which charge for their work before they do it.
//!
//! | file | its job |
//! |---|---|
//! | `number` | what a decimal is, and how it is rounded, compared and converted |
//! | `arithmetic` | the operators |
//! | `text`, `tuples` | its other forms |
//! | `context` | the precision and the way of rounding |
//! | `class` | `Decimal`, as a program sees it |

mod arithmetic;
mod class;
mod context;
mod number;
mod text;
mod tuples;

pub use arithmetic::{quotient_of, root_of};
pub use class::{DECIMAL, Decimal};
pub use context::ContextScope;
pub use number::Number;

use self::context::Rounding;
use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    functions: natives! {
        "getcontext" => (context::Context::current)(),
        "localcontext" => (context::localcontext)(ctx = None, *, prec = None, rounding = None),
    },
    values: natives! {
        "MAX_PREC" => (|| context::WIDEST)(),
        "ROUND_05UP" => (|| Rounding::Up05.name())(),
        "ROUND_CEILING" => (|| Rounding::Ceiling.name())(),
        "ROUND_DOWN" => (|| Rounding::Down.name())(),
        "ROUND_FLOOR" => (|| Rounding::Floor.name())(),
        "ROUND_HALF_DOWN" => (|| Rounding::HalfDown.name())(),
        "ROUND_HALF_EVEN" => (|| Rounding::HalfEven.name())(),
        "ROUND_HALF_UP" => (|| Rounding::HalfUp.name())(),
        "ROUND_UP" => (|| Rounding::Up.name())(),
    },
    types: &[
        &DECIMAL,
        &EXCEPTION,
        &INVALID_OPERATION,
        &CONVERSION_SYNTAX,
        &DIVISION_IMPOSSIBLE,
        &DIVISION_UNDEFINED,
        &DIVISION_BY_ZERO,
        &OVERFLOW,
    ],
    ..Module::named("decimal")
};

const fn exception(name: &'static str, base: &'static Type) -> Type {
    Type {
        module: Some("decimal"),
        ..Type::extending(name, base)
    }
}

static EXCEPTION: Type = exception("DecimalException", &exc::ARITHMETIC_ERROR);
static INVALID_OPERATION: Type = exception("InvalidOperation", &EXCEPTION);
static CONVERSION_SYNTAX: Type = exception("ConversionSyntax", &INVALID_OPERATION);
static DIVISION_IMPOSSIBLE: Type = exception("DivisionImpossible", &INVALID_OPERATION);
static DIVISION_UNDEFINED: Type = Type {
    mixin: Some(&exc::ZERO_DIVISION_ERROR),
    ..exception("DivisionUndefined", &INVALID_OPERATION)
};
static DIVISION_BY_ZERO: Type = Type {
    mixin: Some(&exc::ZERO_DIVISION_ERROR),
    ..exception("DivisionByZero", &EXCEPTION)
};
static OVERFLOW: Type = exception("Overflow", &EXCEPTION);

/// A kind of `InvalidOperation` is raised as that class, and only named in its argument.
fn signal<T>(condition: &'static Type) -> Result<T> {
    let class = match condition.is_subtype(&INVALID_OPERATION) {
        true => &INVALID_OPERATION,
        false => condition,
    };
    Err(Exception::new(class, [Value::list([condition])]).into())
}
