//! The tools that know a program's structure. Without the feature `code` they are still declared,
//! so that kits load, and a call fails.
//!
//! `parse` and `nodes` are tree-sitter, and `file` joins them to the workspace. `pattern` and `matching`
//! are ast-grep, for `find` and `rewrite`. `outline` and `lead` find what `redefine` replaces. `block`
//! indents new code, and `c_text` reads C without a parser.

#[cfg(feature = "code")]
mod block;
#[cfg(feature = "code")]
pub mod c_text;
#[cfg(feature = "code")]
mod file;
#[cfg(feature = "code")]
mod find;
mod language;
#[cfg(feature = "code")]
mod lead;
#[cfg(feature = "code")]
mod matching;
#[cfg(feature = "code")]
mod nodes;
#[cfg(feature = "code")]
mod outline;
#[cfg(feature = "code")]
pub mod parse;
#[cfg(feature = "code")]
mod pattern;
#[cfg(feature = "code")]
mod redefine;
#[cfg(feature = "code")]
mod rename;
#[cfg(feature = "code")]
mod replacement;
#[cfg(feature = "code")]
mod rewrite;

pub use language::Language;

use super::native::FromArg;
use super::search::{MATCH_FIELDS, RESULT_FIELDS};
use super::{Context, Native, Result};
use crate::base::Value;
use crate::kit::{Access, Reach, Returns, Signature, Type};

const OUTLINE_FIELDS: [&str; 4] = ["kind", "name", "line", "end_line"];

/// What a match has besides the fields of `search`'s.
const CODE_FIELDS: [&str; 2] = ["text", "captures"];

pub(super) fn tools() -> Vec<Native> {
    let find = Signature::native(
        "find_code",
        "As search, for an ast-grep pattern like `f($A, $$$REST)`. Adds {text, captures}.\n\
         `captures` maps each name, without its `$`, to its text. There is no cap, and errors are raised. \
         The languages are python, javascript, typescript, tsx, rust, go, java and c.",
    )
    .param("pattern", Type::Str)
    .optional("root", Type::Path, ".")
    .keyword("include", Type::Strs, Value::None)
    .keyword("language", Type::Str, Value::None)
    .touches(Access::Read, "root", Reach::Grep { include: "include" })
    .returns(Returns::Matches)
    .fields(RESULT_FIELDS.into_iter().chain(MATCH_FIELDS).chain(CODE_FIELDS));
    let outline = of_file(
        "outline",
        "[{kind, name, line, end_line}] of definitions.\n\
         They are the functions and types, in order, with names like `Cart.total`. `line` is that of the first decorator.",
        &[],
    )
    .fields(OUTLINE_FIELDS);
    let rewrite = of_file(
        "replace_code",
        "Rewrites each match of find_code's pattern.\n\
         Returns the count. `$A` in the replacement is what `$A` matched. No match is a `ValueError`.",
        &["pattern", "replacement"],
    )
    .writes("path");
    let rename = of_file(
        "rename_symbol",
        "Renames in code, not strings or comments. Knows no scopes.\n\
         Every identifier, field and type of that name changes. Returns the count, which may be 0.",
        &["old", "new"],
    )
    .writes("path");
    let redefine = of_file(
        "replace_definition",
        "Replaces one like `Cart.total`, indenting to fit.\n\
         Its comment, decorators and `export` stay unless `text` has its own. No such name, or several, is a \
         `ValueError` that lists the candidates; `Cart.total:12` is the one at line 12.",
        &["name", "text"],
    )
    .writes("path");
    natives([find, outline, rewrite, rename, redefine])
}

/// A tool that reads one file, and takes these strings after its path.
fn of_file(name: &'static str, doc: &'static str, strings: &[&'static str]) -> Signature {
    let start = Signature::native(name, doc).param("path", Type::Path);
    (strings.iter())
        .fold(start, |signature, name| signature.param(*name, Type::Str))
        .keyword("language", Type::Str, Value::None)
        .reads("path")
}

#[cfg(feature = "code")]
fn natives([find, outline, rewrite, rename, redefine]: [Signature; 5]) -> Vec<Native> {
    vec![
        Native::new(find::find_code, find),
        Native::new(outline::outline, outline),
        Native::new(rewrite::replace_code, rewrite),
        Native::new(rename::rename_symbol, rename),
        Native::new(redefine::replace_definition, redefine),
    ]
}

#[cfg(not(feature = "code"))]
fn natives(signatures: [Signature; 5]) -> Vec<Native> {
    let absent = |signature: Signature| {
        let why = format!(
            "{} needs the parsers, and this scantpy was built without its feature `code`\nuse search and edit_file",
            signature.name()
        );
        let error = crate::base::ToolError::raise("NotImplementedError", why);
        Native {
            signature,
            run: Box::new(move |_, _| Err(error.clone())),
            admit: None,
        }
    };
    signatures.map(absent).into()
}

impl FromArg for Language {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        Self::named(&String::from_value(value, cx)?)
    }
}
