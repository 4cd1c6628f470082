//! The `shlex` module. Its rules are not quite the shell's: `#` starts a comment even inside a word, and
//! a backslash before a newline keeps the newline.

use std::str::Chars;

use crate::runtime::prelude::*;
use crate::runtime::types::text::charge_characters;

pub static MODULE: Module = Module {
    functions: natives! {
        join(vm, split_command),
        quote(s),
        split(vm, s, comments = false, posix = true),
    },
    ..Module::named("shlex")
};

fn quote(word: &Value) -> Result<Str> {
    if !word.truth() {
        return Ok("''".into());
    }
    let Some(text) = word.as_str() else {
        return Err(Error::type_error(match word {
            Value::Bytes(_) => "cannot use a string pattern on a bytes-like object".to_owned(),
            _ => format!(
                "expected string or bytes-like object, got '{}'",
                word.type_name()
            ),
        }));
    };
    charge_characters(text.len())?;
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"_@%+=:,./-".contains(&byte);
    if text.bytes().all(is_safe) {
        return Ok(text.into());
    }
    meter::reserve(text.len() + 4 * bytecount::count(text.as_bytes(), b'\''))?;
    Str::concat(&["'", &text.replace('\'', r#"'"'"'"#), "'"])
}

fn join(vm: &mut Vm, words: Iter) -> Result<Value> {
    let quoted = List::new();
    while let Some(word) = words.next(vm)? {
        quoted.push(quote(&word)?.into())?;
    }
    vm.call_method(&' '.into(), "join", &[quoted.into()])
}

fn split(vm: &mut Vm, source: &Value, comments: bool, posix: bool) -> Result<List> {
    let text = match source {
        Value::None => return Err(Error::value_error("s argument must not be None")),
        _ if source.as_str().is_some() => source.clone(),
        _ => vm.call_method(source, "read", &[])?,
    };
    let text = text
        .as_str()
        .ok_or_else(|| Error::type_error("split() needs a str, or a file of text"))?;
    charge_characters(text.len())?;
    meter::reserve(text.len())?;
    let mut reader = WordReader {
        rest: text.chars(),
        comments,
        posix,
    };
    let words = List::new();
    while let Some(word) = reader.word()? {
        meter::charge(1)?;
        words.push(word.into())?;
    }
    Ok(words)
}

struct WordReader<'a> {
    rest: Chars<'a>,
    comments: bool,
    /// Without it, nothing is escaped, quotes count only at the start of a word, and they stay in it.
    posix: bool,
}

impl WordReader<'_> {
    fn word(&mut self) -> Result<Option<String>> {
        let mut word: Option<String> = None;
        while let Some(next) = self.rest.next() {
            match next {
                ' ' | '\t' | '\r' | '\n' if word.is_some() => break,
                ' ' | '\t' | '\r' | '\n' => {}
                '#' if self.comments => {
                    self.rest.find(|&skipped| skipped == '\n');
                    if self.posix && word.is_some() {
                        break;
                    }
                }
                '\\' if self.posix => word.get_or_insert_default().push(self.escaped()?),
                '\'' | '"' if self.posix => self.quoted(next, word.get_or_insert_default())?,
                '\'' | '"' if word.is_none() => {
                    let mut inner = String::new();
                    self.quoted(next, &mut inner)?;
                    return Ok(Some(format!("{next}{inner}{next}")));
                }
                _ => word.get_or_insert_default().push(next),
            }
        }
        Ok(word)
    }

    fn escaped(&mut self) -> Result<char> {
        let escaped = self.rest.next();
        escaped.ok_or_else(|| Error::value_error("No escaped character"))
    }

    /// Adds what stands before the closing quote.
    fn quoted(&mut self, quote: char, word: &mut String) -> Result<()> {
        loop {
            match self.rest.next() {
                None => return Err(Error::value_error("No closing quotation")),
                Some(next) if next == quote => return Ok(()),
                Some('\\') if self.posix && quote == '"' => match self.escaped()? {
                    special @ ('\\' | '"') => word.push(special),
                    other => word.extend(['\\', other]),
                },
                Some(next) => word.push(next),
            }
        }
    }
}
