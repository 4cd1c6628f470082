//! The `re` module, over `crate::pattern`. Each function finds its [`Regex`] in the run's cache and
//! calls a method.

mod flag;
mod found;
mod regex;
mod replace;
mod subject;

use std::cell::RefCell;

use hashbrown::HashTable;

use self::flag::{FlagBits, RegexFlag};
use self::regex::Regex;
use self::subject::Subject;
use crate::pattern::{Flags, Mode};
use crate::runtime::prelude::*;

pub use self::regex::new_error;

/// As many patterns as CPython keeps.
const MAX_CACHED: usize = 512;

pub static MODULE: Module = Module {
    functions: natives! {
        compile(vm, pattern, flags = FlagBits::NONE),
        "search" => (first(Mode::Anywhere))(vm, pattern, string, flags = FlagBits::NONE),
        "match" => (first(Mode::AtStart))(vm, pattern, string, flags = FlagBits::NONE),
        "fullmatch" => (first(Mode::Whole))(vm, pattern, string, flags = FlagBits::NONE),
        findall(vm, pattern, string, flags = FlagBits::NONE),
        finditer(vm, pattern, string, flags = FlagBits::NONE),
        split(vm, pattern, string, maxsplit = 0, flags = FlagBits::NONE),
        sub(vm, pattern, repl, string, count = 0, flags = FlagBits::NONE),
        subn(vm, pattern, repl, string, count = 0, flags = FlagBits::NONE),
        escape(pattern),
        purge(vm),
    },
    values: natives! {
        "NOFLAG" => (|| RegexFlag(Flags::NONE))(),
        "A" => (|| RegexFlag(Flags::ASCII))(),
        "ASCII" => (|| RegexFlag(Flags::ASCII))(),
        "I" => (|| RegexFlag(Flags::IGNORECASE))(),
        "IGNORECASE" => (|| RegexFlag(Flags::IGNORECASE))(),
        "L" => (|| RegexFlag(Flags::LOCALE))(),
        "LOCALE" => (|| RegexFlag(Flags::LOCALE))(),
        "M" => (|| RegexFlag(Flags::MULTILINE))(),
        "MULTILINE" => (|| RegexFlag(Flags::MULTILINE))(),
        "S" => (|| RegexFlag(Flags::DOTALL))(),
        "DOTALL" => (|| RegexFlag(Flags::DOTALL))(),
        "U" => (|| RegexFlag(Flags::UNICODE))(),
        "UNICODE" => (|| RegexFlag(Flags::UNICODE))(),
        "X" => (|| RegexFlag(Flags::VERBOSE))(),
        "VERBOSE" => (|| RegexFlag(Flags::VERBOSE))(),
        "error" => (|| &exc::PATTERN_ERROR)(),
    },
    types: &[
        &regex::PATTERN,
        &found::MATCH,
        &flag::REGEX_FLAG,
        &exc::PATTERN_ERROR,
    ],
    ..Module::named("re")
};

/// The patterns that this run has compiled.
#[derive(Default)]
struct Cache(RefCell<HashTable<Cached>>);

struct Cached {
    hash: u64,
    source: Value,
    flags: Flags,
    regex: Regex,
}

fn compile(vm: &mut Vm, source: &Value, FlagBits(flags): FlagBits) -> Result<Regex> {
    if let Some(regex) = source.downcast::<Regex>() {
        if flags != Flags::NONE {
            return Err(Error::value_error(
                "cannot process flags argument with a compiled pattern",
            ));
        }
        return Ok(regex.clone());
    }
    let hash = source.hash()? as u64 ^ u64::from(flags.0);
    let cache = vm.state::<Cache>();
    let mut cache = cache.0.borrow_mut();
    let is_wanted =
        |it: &Cached| it.flags == flags && it.source.same_or_equal(source).unwrap_or(false);
    if let Some(known) = cache.find(hash, is_wanted) {
        return Ok(known.regex.clone());
    }
    let regex = Regex::new(source, flags)?;
    if cache.len() >= MAX_CACHED {
        cache.clear();
    }
    cache.insert_unique(
        hash,
        Cached {
            hash,
            source: source.clone(),
            flags,
            regex: regex.clone(),
        },
        |it| it.hash,
    );
    Ok(regex)
}

fn purge(vm: &mut Vm) {
    vm.state::<Cache>().0.take();
}

fn first(mode: Mode) -> impl Fn(&mut Vm, &Value, &Value, FlagBits) -> Result<Value> {
    move |vm, pattern, string, flags| compile(vm, pattern, flags)?.first(mode, string, 0, i64::MAX)
}

fn findall(vm: &mut Vm, pattern: &Value, string: &Value, flags: FlagBits) -> Result<List> {
    compile(vm, pattern, flags)?.findall(string, 0, i64::MAX)
}

fn finditer(vm: &mut Vm, pattern: &Value, string: &Value, flags: FlagBits) -> Result<Iter> {
    compile(vm, pattern, flags)?.finditer(string, 0, i64::MAX)
}

fn split(
    vm: &mut Vm,
    pattern: &Value,
    string: &Value,
    maxsplit: i64,
    flags: FlagBits,
) -> Result<List> {
    compile(vm, pattern, flags)?.split(string, maxsplit)
}

fn sub(
    vm: &mut Vm,
    pattern: &Value,
    repl: &Value,
    string: &Value,
    count: i64,
    flags: FlagBits,
) -> Result<Value> {
    subn(vm, pattern, repl, string, count, flags).map(|(text, _)| text)
}

fn subn(
    vm: &mut Vm,
    pattern: &Value,
    repl: &Value,
    string: &Value,
    count: i64,
    flags: FlagBits,
) -> Result<(Value, usize)> {
    let regex = compile(vm, pattern, flags)?;
    replace::subn(vm, &regex, repl, string, count)
}

/// Whether `re.escape` puts a backslash before it.
pub fn is_special(byte: u8) -> bool {
    b"()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(&byte)
}

fn escape(pattern: &Value) -> Result<Value> {
    let text = Subject::of(pattern).ok_or_else(|| subject::not_decodable(pattern))?;
    meter::reserve(2 * text.bytes().len())?;
    let mut escaped = Vec::with_capacity(text.bytes().len() + 8);
    for &byte in text.bytes() {
        if is_special(byte) {
            escaped.push(b'\\');
        }
        escaped.push(byte);
    }
    Ok(text.like(escaped))
}

/// The source and the flags of a compiled pattern.
pub fn pattern_parts(value: &Value) -> Option<(Value, u32)> {
    let regex = value.downcast::<Regex>()?;
    Some((regex.source(), regex.pattern().flags().0))
}

/// Undoes [`pattern_parts`].
pub fn pattern_of(source: &Value, flags: u32) -> Result<Value> {
    Regex::new(source, Flags(flags)).map(Value::from)
}

/// The number of a flag such as `re.I`.
pub fn flag_bits(value: &Value) -> Option<u32> {
    value.downcast::<RegexFlag>().map(|flag| flag.0.0)
}

/// Undoes [`flag_bits`].
pub fn flag_of(bits: u32) -> Value {
    RegexFlag(Flags(bits)).into()
}
