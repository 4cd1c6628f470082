//! The `operator` module: the operators as functions, and the callable objects of `getters`.

mod getters;

use crate::runtime::prelude::*;
use crate::runtime::types::{number, sort};

/// The functions of each binary operator and comparison, and then the others.
macro_rules! functions {
    ([$($plain:literal $assigning:literal $op:ident,)*] [$($test:literal $comparison:ident,)*] $($others:tt)*) => {
        natives! {
            $(
                $plain => (|vm: &mut Vm, a, b| vm.binary(BinaryOp::$op, a, b))(vm, a, b, /),
                $assigning => (|vm: &mut Vm, a, b| vm.in_place(BinaryOp::$op, a, b))(vm, a, b, /),
            )*
            $($test => (|vm, a, b| sort::compare(vm, a, Comparison::$comparison, b))(vm, a, b, /),)*
            $($others)*
        }
    };
}

pub static MODULE: Module = Module {
    functions: functions! {
        [
            "add" "iadd" Add,
            "and_" "iand" BitAnd,
            "floordiv" "ifloordiv" FloorDiv,
            "lshift" "ilshift" LShift,
            "matmul" "imatmul" MatMul,
            "mod" "imod" Mod,
            "mul" "imul" Mul,
            "or_" "ior" BitOr,
            "pow" "ipow" Pow,
            "rshift" "irshift" RShift,
            "sub" "isub" Sub,
            "truediv" "itruediv" Div,
            "xor" "ixor" BitXor,
        ]
        ["eq" Eq, "ge" Ge, "gt" Gt, "le" Le, "lt" Lt, "ne" Ne,]
        "abs" => (number::abs)(a, /),
        call(vm, obj, /, *args, **kwargs),
        "concat" => (|vm: &mut Vm, a, b| vm.binary(BinaryOp::Add, sequence(a)?, b))(vm, a, b, /),
        "contains" => (Vm::contains)(vm, a, b, /),
        "countOf" => count_of(vm, a, b, /),
        "delitem" => (Vm::del_item)(vm, a, b, /),
        "getitem" => (Vm::get_item)(vm, a, b, /),
        "iconcat" => (|vm: &mut Vm, a, b| vm.in_place(BinaryOp::Add, sequence(a)?, b))(vm, a, b, /),
        "index" => (Value::to_integer)(a, /),
        "indexOf" => index_of(vm, a, b, /),
        "inv" => (|vm: &mut Vm, a| vm.unary(UnaryOp::Invert, a))(vm, a, /),
        "invert" => (|vm: &mut Vm, a| vm.unary(UnaryOp::Invert, a))(vm, a, /),
        "is_" => (Value::is)(a, b, /),
        "is_not" => (|a: &Value, b| !a.is(b))(a, b, /),
        "neg" => (|vm: &mut Vm, a| vm.unary(UnaryOp::Neg, a))(vm, a, /),
        "not_" => (|a: bool| !a)(a, /),
        "pos" => (|vm: &mut Vm, a| vm.unary(UnaryOp::Pos, a))(vm, a, /),
        "setitem" => (Vm::set_item)(vm, a, b, c, /),
        "truth" => (Value::truth)(a, /),
    },
    types: &[
        &getters::ATTRIBUTE_GETTER,
        &getters::ITEM_GETTER,
        &getters::METHOD_CALLER,
    ],
    ..Module::named("operator")
};

fn call(vm: &mut Vm, function: &Value, args: &[Value], keywords: Keywords) -> Result<Value> {
    meter::charge(args.len() + keywords.len())?;
    let (names, named): (Vec<Str>, Vec<Value>) = keywords.into_iter().unzip();
    // `call(call, call, ...)` holds a copy of the arguments at each level.
    let mut held = meter::Held::default();
    held.grow(size_of_val(args) + size_of_val(&names[..]) + size_of_val(&named[..]))?;
    let (values, names) = (&[args, &named].concat(), &names);
    vm.call_with(function, Args { values, names })
}

/// The left operand of a concatenation, which must not be a number.
fn sequence(value: &Value) -> Result<&Value> {
    if value.object().length().is_none() || matches!(value, Value::Dict(_) | Value::Set(_)) {
        return Err(Error::type_error(format!(
            "'{}' object can't be concatenated",
            value.type_name()
        )));
    }
    Ok(value)
}

fn searched(container: &Value) -> Result<Iter> {
    container.try_iter()?.ok_or_else(|| {
        Error::type_error(format!(
            "argument of type '{}' is not iterable",
            container.type_name()
        ))
    })
}

/// Takes items up to the next that equals `wanted`, and says how many came before it.
fn skip_to(vm: &mut Vm, items: &Iter, wanted: &Value) -> Result<Option<usize>> {
    let mut skipped = 0;
    while let Some(item) = items.next(vm)? {
        if item.same_or_equal(wanted)? {
            return Ok(Some(skipped));
        }
        skipped += 1;
    }
    Ok(None)
}

fn count_of(vm: &mut Vm, container: &Value, wanted: &Value) -> Result<usize> {
    let (items, mut count) = (searched(container)?, 0);
    while skip_to(vm, &items, wanted)?.is_some() {
        count += 1;
    }
    Ok(count)
}

fn index_of(vm: &mut Vm, container: &Value, wanted: &Value) -> Result<usize> {
    skip_to(vm, &searched(container)?, wanted)?
        .ok_or_else(|| Error::value_error("sequence.index(x): x not in sequence"))
}
