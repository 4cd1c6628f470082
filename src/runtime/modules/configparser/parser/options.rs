//! [`new`] makes a [`Parser`] from the arguments of its class.

use std::cell::RefCell;

use super::{DEFAULT_SECTION, LOWER, Parser, lower};
use crate::runtime::modules::configparser::interpolation::Interpolation;
use crate::runtime::modules::configparser::items_of;
use crate::runtime::modules::configparser::read::{self, Dialect};
use crate::runtime::native::unexpected_keyword;
use crate::runtime::prelude::*;

const OPTIONS: &str = "delimiters comment_prefixes inline_comment_prefixes strict \
    empty_lines_in_values default_section interpolation converters allow_unnamed_section";

pub fn new<const IS_RAW: bool>(
    vm: &mut Vm,
    defaults: Option<&Value>,
    _dict_type: Option<&'static Type>,
    allows_no_value: bool,
    options: Keywords,
) -> Result<Parser> {
    let mut parser = Parser {
        is_raw: IS_RAW,
        dialect: Dialect::new(allows_no_value),
        interpolation: Interpolation::Plain,
        default_section: RefCell::new(DEFAULT_SECTION.into()),
        optionxform: RefCell::new(Value::Builtin(&LOWER)),
        defaults: Dict::new(),
        sections: Dict::new(),
    };
    let mut interpolation = if IS_RAW {
        Interpolation::Plain
    } else {
        Interpolation::Basic
    };
    for (name, value) in options {
        match name.as_str() {
            "delimiters" => parser.dialect.delimiters = texts(vm, &value)?,
            "comment_prefixes" => parser.dialect.comments = texts(vm, &value)?,
            "inline_comment_prefixes" => parser.dialect.inline_comments = texts(vm, &value)?,
            "strict" => parser.dialect.is_strict = value.truth(),
            "empty_lines_in_values" => parser.dialect.keeps_empty_lines = value.truth(),
            "default_section" => parser.default_section = value.into(),
            "interpolation" => interpolation = interpolation_of(&value)?,
            "converters" | "allow_unnamed_section" if !value.truth() => {}
            "converters" | "allow_unnamed_section" => {
                let instead = if name.as_str() == "converters" {
                    "convert what `get` returns"
                } else {
                    "put a header before the text"
                };
                let message = format!("configparser has no {name}= here; {instead}");
                return Err(Error::new(&exc::NOT_IMPLEMENTED_ERROR, message));
            }
            _ => {
                let fault = unexpected_keyword(&name, OPTIONS.split(' '));
                return Err(Error::type_error(format!(
                    "RawConfigParser.__init__() {fault}"
                )));
            }
        }
    }
    match defaults.filter(|defaults| defaults.truth()) {
        Some(defaults) if IS_RAW => {
            for (name, value) in items_of(vm, defaults)? {
                parser.defaults.insert(lower(&name)?, value)?;
            }
        }
        Some(defaults) => {
            let section = parser.default_section.borrow().clone();
            read::sections(vm, &parser, vec![(section, defaults.clone())], None)?;
        }
        None => {}
    }
    // Only now, since the defaults are not checked for its syntax.
    parser.interpolation = interpolation;
    Ok(parser)
}

fn texts(vm: &mut Vm, given: &Value) -> Result<Vec<Str>> {
    if !given.truth() {
        return Ok(Vec::new());
    }
    given
        .iter()?
        .collect(vm)?
        .iter()
        .map(Value::to_str)
        .collect()
}

fn interpolation_of(given: &Value) -> Result<Interpolation> {
    match given.downcast::<Interpolation>() {
        Some(interpolation) => Ok(*interpolation),
        None if given.is_none() => Ok(Interpolation::Plain),
        None => Err(Error::type_error(format!(
            "interpolation= must be None or an instance of Interpolation; got an object of type {}",
            given.type_of().repr()?
        ))),
    }
}
