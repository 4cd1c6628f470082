//! The preloaded modules. Each is a static [`Module`], listed in [`ALL`].

pub mod ast;
pub mod base64;
mod bisect;
mod checksums;
pub mod collections;
pub mod configparser;
mod contextlib;
mod copy;
pub mod csv;
pub mod dataclasses;
pub mod datetime;
pub mod decimal;
mod difflib;
mod dir_entry;
pub mod enums;
mod fnmatch;
pub mod functools;
mod hashlib;
mod heapq;
pub mod html;
pub mod io;
pub mod itertools;
pub mod json;
mod keyword;
mod math;
pub mod namespace;
mod operator;
pub mod os;
pub mod path;
mod pprint;
mod py_compile;
pub mod re;
mod shlex;
mod statistics;
pub mod string;
pub mod sys;
pub mod textwrap;
pub mod tokenize;
pub mod tomllib;
pub mod typing;
mod unicodedata;
mod urllib;
mod xml;
mod yaml;

use super::value::Module;

/// The modules that a program can name. `os.path` is one of the `values` of `os`.
pub static ALL: &[&Module] = &[
    // One to a line, in alphabetical order.
    &ast::MODULE,
    &base64::MODULE,
    &bisect::MODULE,
    &checksums::BINASCII,
    &collections::MODULE,
    &configparser::MODULE,
    &contextlib::MODULE,
    &copy::MODULE,
    &csv::MODULE,
    &dataclasses::MODULE,
    &datetime::MODULE,
    &decimal::MODULE,
    &difflib::MODULE,
    &enums::MODULE,
    &fnmatch::MODULE,
    &functools::MODULE,
    &hashlib::MODULE,
    &heapq::MODULE,
    &html::MODULE,
    &io::MODULE,
    &itertools::MODULE,
    &json::MODULE,
    &keyword::MODULE,
    &math::MODULE,
    &operator::MODULE,
    &os::MODULE,
    &pprint::MODULE,
    &py_compile::MODULE,
    &re::MODULE,
    &shlex::MODULE,
    &statistics::MODULE,
    &string::MODULE,
    &sys::MODULE,
    &textwrap::MODULE,
    &tokenize::token::MODULE,
    &tokenize::MODULE,
    &tomllib::MODULE,
    &namespace::MODULE,
    &typing::MODULE,
    &unicodedata::MODULE,
    &urllib::MODULE,
    &xml::MODULE,
    &yaml::MODULE,
    &checksums::ZLIB,
];

/// The module of this name.
pub fn lookup(name: &str) -> Option<&'static Module> {
    ALL.iter().copied().find(|module| module.name == name)
}
