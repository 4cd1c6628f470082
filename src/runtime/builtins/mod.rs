//! The builtins: [`lookup`] finds one by name when a program is loaded.
//!
//! Those that consume an iterable are in `reduce`, the lazy ones in `lazy`, and those that ask
//! about one value in `inspect`.

mod inspect;
mod lazy;
mod reduce;

pub use inspect::{id, isinstance, issubclass};
pub use lazy::{ENUMERATE, REVERSED, ZIP, filtering};
pub use reduce::sum;

use super::modules::{io, sys};
use super::native::find;
use super::prelude::*;
use super::types::{self, format, int, number};

pub static FUNCTIONS: &[Native] = natives! {
    "abs" => (number::abs)(x, /),
    "all" => (reduce::all)(vm, iterable, /),
    "any" => (reduce::any)(vm, iterable, /),
    "ascii" => (format::ascii)(obj, /),
    "bin" => (|number| int::prefixed(number, 2))(number, /),
    "callable" => (Value::is_callable)(obj, /),
    "chr" => (inspect::chr)(i, /),
    "compile" => (super::modules::ast::compile::compile)(
        source, filename, mode, flags = 0, dont_inherit = false, optimize = -1
    ),
    "divmod" => (number::divmod)(x, y, /),
    "exit" => (sys::exit_with_code)(code = Value::None),
    "format" => (format::format)(value, format_spec = "", /),
    "hasattr" => (inspect::hasattr)(vm, obj, name, /),
    "hash" => (inspect::hash)(vm, obj, /),
    "hex" => (|number| int::prefixed(number, 16))(number, /),
    "id" => (inspect::id)(vm, obj, /),
    "isinstance" => (inspect::isinstance)(obj, class_or_tuple, /),
    "issubclass" => (inspect::issubclass)(class, class_or_tuple, /),
    "iter" => (lazy::iter)(object, sentinel?, /),
    "len" => (Value::length)(obj, /),
    "max" => (reduce::max)(vm, *args, key = None, default?),
    "min" => (reduce::min)(vm, *args, key = None, default?),
    "next" => (lazy::next)(vm, iterator, default?, /),
    "oct" => (|number| int::prefixed(number, 8))(number, /),
    "ord" => (inspect::ord)(c, /),
    pow(vm, base, exp, mod = None),
    "print" => (io::print)(vm, *args, sep = None, end = None, file = None, flush = false),
    "quit" => (sys::exit_with_code)(code = Value::None),
    "repr" => (Value::repr)(obj, /),
    "round" => (number::round)(number, ndigits = None),
    "savepoint" => (io::savepoint)(),
    "sorted" => (reduce::sorted)(vm, iterable, /, *, key = None, reverse = false),
    "sum" => (reduce::sum)(vm, iterable, /, start = Value::Int(0)),
};

pub static CLASSES: &[&Type] = &[
    &lazy::ENUMERATE,
    &lazy::FILTER,
    &lazy::MAP,
    &lazy::REVERSED,
    &lazy::ZIP,
    &super::modules::path::PATH,
    &super::modules::path::PURE_PATH,
    &super::modules::path::PURE_POSIX_PATH,
    &types::bytes::BYTES,
    &types::class::TYPE,
    &types::classes::descriptors::CLASS_METHOD,
    &types::classes::descriptors::PROPERTY,
    &types::classes::descriptors::STATIC_METHOD,
    &types::dict::DICT,
    &types::float::FLOAT,
    &types::int::BOOL,
    &types::int::INT,
    &types::list::LIST,
    &types::range::RANGE,
    &types::range::SLICE,
    &types::set::FROZENSET,
    &types::set::SET,
    &types::singleton::OBJECT,
    &types::str::STR,
    &types::tuple::TUPLE,
];

/// The builtin of this name.
pub fn lookup(name: &str) -> Option<Value> {
    let class = || {
        CLASSES
            .iter()
            .copied()
            .find(|class| class.short_name() == name)
    };
    match find(FUNCTIONS, name) {
        Some(function) => Some(Value::Builtin(function)),
        None if name == "Ellipsis" => Some(Value::Ellipsis),
        None => class().or_else(|| exc::named(name)).map(Value::Type),
    }
}

fn pow(vm: &mut Vm, base: &Value, exponent: &Value, modulus: Option<&Value>) -> Result<Value> {
    match modulus {
        Some(modulus) => number::pow_mod(base, exponent, modulus),
        None => vm.binary(BinaryOp::Pow, base, exponent),
    }
}
