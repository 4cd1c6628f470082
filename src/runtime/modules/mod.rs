//! The preloaded modules. Each is a static [`Module`], listed in [`ALL`].

pub mod ast;
pub mod base64;
mod checksums;
pub mod collections;
pub mod csv;
pub mod datetime;
pub mod decimal;
mod fnmatch;
pub mod functools;
mod hashlib;
pub mod html;
pub mod io;
pub mod itertools;
pub mod json;
mod math;
pub mod os;
pub mod path;
pub mod re;
mod statistics;
pub mod string;
pub mod sys;
pub mod textwrap;
pub mod tomllib;

use super::value::Module;

/// The modules that a program can name. `os.path` is one of the `values` of `os`.
pub static ALL: &[&Module] = &[
    // One to a line, in alphabetical order.
    &ast::MODULE,
    &base64::MODULE,
    &checksums::BINASCII,
    &collections::MODULE,
    &csv::MODULE,
    &datetime::MODULE,
    &decimal::MODULE,
    &fnmatch::MODULE,
    &functools::MODULE,
    &hashlib::MODULE,
    &html::MODULE,
    &io::MODULE,
    &itertools::MODULE,
    &json::MODULE,
    &math::MODULE,
    &os::MODULE,
    &re::MODULE,
    &statistics::MODULE,
    &string::MODULE,
    &sys::MODULE,
    &textwrap::MODULE,
    &tomllib::MODULE,
    &checksums::ZLIB,
];

/// The module of this name.
pub fn lookup(name: &str) -> Option<&'static Module> {
    ALL.iter().copied().find(|module| module.name == name)
}
