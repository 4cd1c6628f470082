//! The `keyword` module.

use crate::runtime::prelude::*;

const HARD: &str = "False None True and as assert async await break class continue def del elif \
    else except finally for from global if import in is lambda nonlocal not or pass raise return \
    try while with yield";
const SOFT: &str = "_ case match type";

pub static MODULE: Module = Module {
    functions: natives! {
        "iskeyword" => (|word| is_among(HARD, word))(word, /),
        "issoftkeyword" => (|word| is_among(SOFT, word))(word, /),
    },
    values: natives! {
        "kwlist" => (|| Value::list(HARD.split(' ')))(),
        "softkwlist" => (|| Value::list(SOFT.split(' ')))(),
    },
    ..Module::named("keyword")
};

fn is_among(words: &str, word: &Value) -> Result<bool> {
    // CPython asks a set, which refuses what has no hash.
    word.hash()?;
    Ok(words.split(' ').any(|it| word.as_str() == Some(it)))
}
