//! The `urllib` module, which has only `parse`: nothing here reaches a network.
//!
//! The `url` crate follows the standard of browsers, which rewrites what it reads. Python only cuts a
//! URL at its punctuation, and that is in `address`.

mod address;
mod query;
mod quoting;
mod results;

use self::quoting::Safe;
pub use self::quoting::escaped;
use self::results::Form;
use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    values: natives! { "parse" => (|| &PARSE)() },
    ..Module::named("urllib")
};

const QUOTE_PLUS: Native = native!(
    "quote_plus" => (quoting::quote_plus)(string, safe = Safe(b""), encoding = None, errors = None)
);
static DEFAULT_QUOTER: Native = QUOTE_PLUS;

macro_rules! query_parser {
    ($name:literal, $gather:expr) => {
        native!($name => (|text, keeps_blanks, is_strict, encoding, errors, most_fields, separator| {
            let codec = quoting::Codec { encoding, errors };
            query::Options { keeps_blanks, is_strict, codec, most_fields, separator }
                .pairs(text)
                .and_then($gather)
        })(
            qs, keep_blank_values = false, strict_parsing = false, encoding = None, errors = None,
            max_num_fields = None, separator = '&'.into()
        ))
    };
}

static PARSE: Module = Module {
    functions: &[
        query_parser!("parse_qs", query::by_name),
        query_parser!("parse_qsl", Ok),
        native!("quote" => (quoting::quote)(string, safe = Safe(b"/"), encoding = None, errors = None)),
        native!("quote_from_bytes" => (quoting::quote_from_bytes)(bs, safe = Safe(b"/"))),
        QUOTE_PLUS,
        native!("unquote" => (quoting::unquote)(string, encoding = None, errors = None)),
        native!("unquote_plus" => (quoting::unquote_plus)(string, encoding = None, errors = None)),
        native!("unquote_to_bytes" => (quoting::unquote_to_bytes)(string)),
        native!("urldefrag" => (results::defragment)(vm, url)),
        native!("urlencode" => (query::encode)(
            vm, query, doseq = false, safe = "".into(), encoding = Value::None, errors = Value::None,
            quote_via = Value::Builtin(&DEFAULT_QUOTER)
        )),
        native!("urljoin" => (results::join)(vm, base, url, allow_fragments = true)),
        native!("urlparse" => (|vm, url, scheme, fragments| Form::Parse.read(vm, url, scheme, fragments))(
            vm, url, scheme = "".into(), allow_fragments = true
        )),
        native!("urlsplit" => (|vm, url, scheme, fragments| Form::Split.read(vm, url, scheme, fragments))(
            vm, url, scheme = "".into(), allow_fragments = true
        )),
        native!("urlunparse" => (|vm, parts| Form::Parse.write(vm, parts))(vm, components)),
        native!("urlunsplit" => (|vm, parts| Form::Split.write(vm, parts))(vm, components)),
    ],
    values: natives! {
        "DefragResult" => (|vm| Form::Defrag.class(vm, false))(vm),
        "DefragResultBytes" => (|vm| Form::Defrag.class(vm, true))(vm),
        "ParseResult" => (|vm| Form::Parse.class(vm, false))(vm),
        "ParseResultBytes" => (|vm| Form::Parse.class(vm, true))(vm),
        "SplitResult" => (|vm| Form::Split.class(vm, false))(vm),
        "SplitResultBytes" => (|vm| Form::Split.class(vm, true))(vm),
    },
    ..Module::named("urllib.parse")
};
