//! The modules of Python's library that the language lacks, and their other names.

use crate::check::modules::{is_rewritten, module_of};
use crate::kit::Grammar;

/// The modules that every CPython has and the language lacks, and whose import does nothing that a program could see.
const HARMLESS: &str = "abc argparse array asyncio atexit calendar cmath concurrent email errno \
    filecmp fractions gc getopt getpass gzip http importlib ipaddress linecache locale logging \
    mimetypes multiprocessing numbers pickle pkgutil platform queue random runpy secrets signal \
    socket struct subprocess tarfile threading timeit traceback unittest urllib uuid warnings \
    weakref xml zipfile";

/// Other names for what the language has.
const SYNONYMS: &[(&str, &str)] = &[
    ("pathlib.Path", "Path"),
    ("pathlib.PosixPath", "Path"),
    ("pathlib.PurePath", "PurePath"),
    ("pathlib.PurePosixPath", "PurePosixPath"),
    ("posixpath", "os.path"),
    ("io.open", "open"),
    ("os.error", "OSError"),
    ("codecs.BOM_UTF8", r#"b"\xef\xbb\xbf""#),
    ("codecs.BOM_UTF16_LE", r#"b"\xff\xfe""#),
    ("codecs.BOM_UTF16_BE", r#"b"\xfe\xff""#),
    ("typing.TYPE_CHECKING", "False"),
];

/// The first part of a dotted name.
pub fn top(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or_default()
}

/// Whether a dotted name is in a module that is preloaded or rewritten.
pub fn is_available(dotted: &str) -> bool {
    let module = module_of(dotted);
    is_rewritten(module) || Grammar::standard().has_module(module)
}

/// Whether an import of this dotted name can go if nothing uses it.
pub fn is_harmless(dotted: &str) -> bool {
    HARMLESS.split(' ').any(|module| module == top(dotted))
}

/// The name by which the language or the rules know something.
pub fn usual_spelling(dotted: String) -> String {
    if let Some(bits) = dotted.strip_prefix("stat.S_I").and_then(mode_bits) {
        return format!("{bits:#o}");
    }
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == dotted);
    synonym.map_or(dotted, |(_, usual)| (*usual).to_owned())
}

/// The value of one of `stat`'s constants, by its name after `S_I`.
fn mode_bits(name: &str) -> Option<u32> {
    let permissions = "XOTH WOTH ROTH XGRP WGRP RGRP XUSR WUSR RUSR SVTX SGID SUID";
    let bit = permissions.split(' ').position(|known| known == name);
    bit.map(|bit| 1 << bit).or(match name {
        "RWXO" => Some(0o7),
        "RWXG" => Some(0o70),
        "RWXU" => Some(0o700),
        "EXEC" => Some(0o100),
        "WRITE" => Some(0o200),
        "READ" => Some(0o400),
        "FDIR" => Some(0o040_000),
        "FREG" => Some(0o100_000),
        "FLNK" => Some(0o120_000),
        _ => None,
    })
}

/// Whether a name is Python's own, and so is no tool.
pub fn is_known(dotted: &str) -> bool {
    dotted.contains('.')
        || ["input", "now", "super"].contains(&dotted)
        || Grammar::standard().has_builtin(dotted)
}

/// Whether the language has a value by this dotted name.
pub fn is_value(dotted: &str) -> bool {
    let grammar = Grammar::standard();
    match dotted.rsplit_once('.') {
        Some((module, member)) => grammar.has_member(module, member),
        None => grammar.has_module(dotted) || is_path_class(dotted),
    }
}

/// Whether this is a class of `pathlib` that is a builtin here.
pub fn is_path_class(name: &str) -> bool {
    matches!(name, "Path" | "PurePath" | "PurePosixPath")
}
