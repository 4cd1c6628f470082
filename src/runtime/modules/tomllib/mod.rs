//! The `tomllib` module. `cursor` reads keys, strings and numbers, and `document` builds the
//! tables.
//!
//! Programs call `tomllib` mostly to check an edit, and print the error. The `toml` crate would not do:
//! it reads TOML 1.1, so it passes files that Python 3.13 refuses, it words each error differently and
//! places two in five elsewhere, and it cannot be charged or stopped.

mod cursor;
mod dates;
mod document;

use crate::runtime::prelude::*;
use crate::runtime::types::codecs;

pub static MODULE: Module = Module {
    functions: natives! { load(vm, fp, /, *, parse_float?), loads(vm, s, /, *, parse_float?) },
    types: &[&DECODE_ERROR],
    ..Module::named("tomllib")
};

static DECODE_ERROR: Type = Type {
    module: Some("tomllib"),
    ..Type::extending("TOMLDecodeError", &exc::VALUE_ERROR)
};

fn load(vm: &mut Vm, file: &Value, parse_float: Option<&Value>) -> Result<Dict> {
    let Value::Bytes(bytes) = vm.call_method(file, "read", &[])? else {
        return Err(Error::type_error(
            "File must be opened in binary mode, e.g. use `open('foo.toml', 'rb')`",
        ));
    };
    loads(vm, &codecs::decode(&bytes, "utf-8", "strict")?, parse_float)
}

fn loads(vm: &mut Vm, text: &str, parse_float: Option<&Value>) -> Result<Dict> {
    meter::reserve(2 * text.len())?;
    meter::charge(text.len() / 8)?;
    document::parse(vm, &text.replace("\r\n", "\n"), parse_float)
}
