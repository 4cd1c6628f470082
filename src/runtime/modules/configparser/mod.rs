//! The `configparser` module. A `parser` holds the sections, which `read` fills and `interpolation`
//! expands. `mapping` lets a parser and each `section` be used as a dict.
//!
//! No INI crate has Python's rules for continued lines, comments and `DEFAULT`, and they are the whole job.

mod errors;
mod interpolation;
mod mapping;
mod parser;
mod read;
mod section;
mod values;

pub use self::errors::message;
use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    values: natives! {
        "DEFAULTSECT" => (|| parser::DEFAULT_SECTION)(),
        "MAX_INTERPOLATION_DEPTH" => (|| interpolation::MAX_DEPTH)(),
    },
    types: &[
        &parser::CONFIG_PARSER,
        &parser::RAW_CONFIG_PARSER,
        &section::SECTION_PROXY,
        &interpolation::PLAIN,
        &interpolation::BASIC,
        &interpolation::EXTENDED,
        &errors::ERROR,
        &errors::NO_SECTION,
        &errors::NO_OPTION,
        &errors::DUPLICATE_SECTION,
        &errors::DUPLICATE_OPTION,
        &errors::INTERPOLATION,
        &errors::INTERPOLATION_DEPTH,
        &errors::INTERPOLATION_MISSING,
        &errors::INTERPOLATION_SYNTAX,
        &errors::PARSING,
        &errors::MISSING_HEADER,
        &errors::CONTINUATION,
    ],
    ..Module::named("configparser")
};

/// The items of a mapping.
fn items_of(vm: &mut Vm, mapping: &Value) -> Result<Vec<(Value, Value)>> {
    vm.entries(mapping)?.ok_or_else(|| lacks(mapping, "items"))
}

/// What CPython's code raises when it is handed a value of another type than it expects.
fn lacks(value: &Value, attribute: &str) -> Error {
    let class = value.type_name();
    Error::attribute_error(format!("'{class}' object has no attribute '{attribute}'"))
}
