//! The `token` module, whose names `tokenize` has too.

use std::cell::OnceCell;

use crate::runtime::prelude::*;

/// By their numbers.
const NAMES: &str = "ENDMARKER NAME NUMBER STRING NEWLINE INDENT DEDENT LPAR RPAR LSQB RSQB COLON \
    COMMA SEMI PLUS MINUS STAR SLASH VBAR AMPER LESS GREATER EQUAL DOT PERCENT LBRACE RBRACE EQEQUAL \
    NOTEQUAL LESSEQUAL GREATEREQUAL TILDE CIRCUMFLEX LEFTSHIFT RIGHTSHIFT DOUBLESTAR PLUSEQUAL \
    MINEQUAL STAREQUAL SLASHEQUAL PERCENTEQUAL AMPEREQUAL VBAREQUAL CIRCUMFLEXEQUAL LEFTSHIFTEQUAL \
    RIGHTSHIFTEQUAL DOUBLESTAREQUAL DOUBLESLASH DOUBLESLASHEQUAL AT ATEQUAL RARROW ELLIPSIS \
    COLONEQUAL EXCLAMATION OP TYPE_IGNORE TYPE_COMMENT SOFT_KEYWORD FSTRING_START FSTRING_MIDDLE \
    FSTRING_END COMMENT NL ERRORTOKEN ENCODING N_TOKENS";
const NT_OFFSET: i64 = 256;

/// By their numbers, from that of `LPAR`.
const OPERATORS: &str = "( ) [ ] : , ; + - * / | & < > = . % { } == != <= >= ~ ^ << >> ** += -= *= \
    /= %= &= |= ^= <<= >>= **= // //= @ @= -> ... := !";
const LPAR: i64 = 7;

pub static MODULE: Module = Module {
    values: natives! { tok_name(vm), "EXACT_TOKEN_TYPES" => exact_types(vm) },
    more: Some(number_of),
    ..Module::named("token")
};

pub fn names() -> impl Iterator<Item = (&'static str, i64)> {
    NAMES.split(' ').zip(0..).chain([("NT_OFFSET", NT_OFFSET)])
}

pub fn operators() -> impl Iterator<Item = (&'static str, i64)> {
    OPERATORS.split(' ').zip(LPAR..)
}

pub fn number_of(name: &str) -> Option<Value> {
    names().find(|it| it.0 == name).map(|it| it.1.into())
}

/// The run's two dicts, since a loop over tokens asks for one at each turn.
#[derive(Default)]
struct TokenTables([OnceCell<Dict>; 2]);

fn table(vm: &mut Vm, which: usize, entries: impl Iterator<Item = [Value; 2]>) -> Result<Dict> {
    let tables = vm.state::<TokenTables>();
    let dict = tables.0[which].get_or_init(Dict::new);
    for [key, value] in entries.take(if dict.is_empty() { usize::MAX } else { 0 }) {
        dict.insert(key, value)?;
    }
    Ok(dict.clone())
}

pub fn tok_name(vm: &mut Vm) -> Result<Dict> {
    table(
        vm,
        0,
        names().map(|(name, number)| [number.into(), name.into()]),
    )
}

pub fn exact_types(vm: &mut Vm) -> Result<Dict> {
    let mut sorted: Vec<_> = operators().collect();
    sorted.sort_unstable();
    table(
        vm,
        1,
        sorted
            .into_iter()
            .map(|(text, number)| [text.into(), number.into()]),
    )
}
