//! [`Words`]: a command tool's fixed words, with places for its parameters.
//!
//! An argument is put into one word as it is, and is never read again, so it cannot split the word
//! or name another parameter. One that starts a word cannot start with a character that programs
//! take for an option.

use super::KitError;
use super::KitErrorKind::Invalid;
use super::{Constraint, Signature, Type};
use crate::base::{ToolError, Value, suggest};
use crate::syntax::is_usable_name;

/// `-x` and `+x` are options, and `@file` makes many programs read options from a file.
const OPTION_MARKS: [char; 3] = ['-', '+', '@'];

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

/// The words of a command, and its input.
#[derive(Clone, Debug)]
pub struct Words {
    written: Vec<String>,
    words: Vec<Vec<Piece>>,
    stdin: Option<Vec<Piece>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Param(usize),
}

impl Words {
    pub(super) fn parse(
        written: &[String],
        stdin: Option<&str>,
        signature: &Signature,
        constraints: &[Constraint],
    ) -> Result<Self, KitError> {
        let words = written
            .iter()
            .map(|word| pieces(word, signature))
            .collect::<Result<Vec<_>, _>>()?;
        let is_free_text = |piece: &Piece| {
            matches!(*piece, Piece::Param(index)
                if matches!(constraints[index].kind(&signature.params[index]), Type::Str | Type::Path) && constraints[index].choices.is_none())
        };
        match words.first() {
            None => return Err(Invalid.because("`command` is empty; list its words")),
            Some(program) if program.iter().any(|piece| matches!(piece, Piece::Param(_))) => {
                return Err(Invalid.because(
                    "the first word of `command` names the program, so it cannot hold a parameter",
                ));
            }
            Some(_) => {}
        }
        if shell_script(written).is_some_and(|at| words[at].iter().any(is_free_text)) {
            return Err(Invalid.because("a shell would run the argument as code; pass it as a later word, and write \"$1\" in the script"));
        }
        let stdin = stdin.map(|text| pieces(text, signature)).transpose()?;
        let lists = |pieces: &Vec<Piece>| {
            params(pieces)
                .filter(|&at| constraints[at].item.is_some())
                .count()
        };
        if words.iter().any(|word| lists(word) > 1) || stdin.iter().any(|text| lists(text) > 0) {
            return Err(Invalid.because("a list gives a word for each item, so a word holds at most one list, and `stdin` none"));
        }
        let is_used = |index| {
            words
                .iter()
                .chain(&stdin)
                .flatten()
                .any(|piece| *piece == Piece::Param(index))
        };
        if let Some((_, unused)) = signature
            .params
            .iter()
            .enumerate()
            .find(|(index, _)| !is_used(*index))
        {
            return Err(Invalid.because(format!(
                "no word of `command` uses `{0}`; write \"{{{0}}}\" where it goes",
                unused.name
            )));
        }
        Ok(Self {
            written: written.to_vec(),
            words,
            stdin,
        })
    }

    /// The words as the kit spells them.
    pub fn written(&self) -> &[String] {
        &self.written
    }

    /// The words of one call. A word is dropped if it holds `None`, or a flag that is off, and is
    /// repeated for each item if it holds a list.
    pub fn fill(
        &self,
        signature: &Signature,
        constraints: &[Constraint],
        args: &[Value],
    ) -> Result<Vec<String>, ToolError> {
        let mut filled = Vec::new();
        for pieces in &self.words {
            let list = params(pieces).find(|&at| constraints[at].item.is_some());
            for turn in 0..list.map_or(1, |at| items(&args[at]).len()) {
                let value = |at: usize| &items(&args[at])[if list == Some(at) { turn } else { 0 }];
                filled.extend(fill_word(pieces, signature, constraints, value)?);
            }
        }
        Ok(filled)
    }

    /// The standard input of one call, if the command has any.
    pub fn stdin(&self, constraints: &[Constraint], args: &[Value]) -> Option<String> {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Param(at) => spell(&args[*at], &constraints[*at]),
        };
        Some(self.stdin.as_ref()?.iter().filter_map(text).collect())
    }
}

/// The items of a list, or else the one value.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::List(items) => items,
        one => std::slice::from_ref(one),
    }
}

fn params(pieces: &[Piece]) -> impl Iterator<Item = usize> {
    pieces.iter().filter_map(|piece| match piece {
        Piece::Param(index) => Some(*index),
        Piece::Text(_) => None,
    })
}

fn fill_word<'a>(
    pieces: &[Piece],
    signature: &Signature,
    constraints: &[Constraint],
    value: impl Fn(usize) -> &'a Value,
) -> Result<Option<String>, ToolError> {
    let mut word = String::new();
    for piece in pieces {
        let index = match piece {
            Piece::Text(text) => {
                word.push_str(text);
                continue;
            }
            Piece::Param(index) => *index,
        };
        let (param, constraint) = (&signature.params[index], &constraints[index]);
        let Some(text) = spell(value(index), constraint) else {
            return Ok(None);
        };
        let is_the_kits = constraint.flag.is_some()
            || constraint.choices.is_some()
            || (param.default.as_ref())
                .is_some_and(|default| items(default).contains(value(index)));
        let refuse = |why| {
            ToolError::value(format!(
                "{}() argument '{}' {why}",
                signature.name, param.name
            ))
            .with_code("bad-argument")
        };
        if text.contains('\0') {
            return Err(refuse("holds a null character".to_owned()));
        }
        if !is_the_kits && makes_an_option(&word, &text, constraint.kind(param)) {
            return Err(refuse(format!(
                "is {text:?}, which the command would take for an option"
            )));
        }
        word.push_str(&text);
    }
    Ok(Some(word))
}

/// Whether `text`, put after the start of a word, would choose an option. `-{count}` may take a number.
fn makes_an_option(start: &str, text: &str, kind: Type) -> bool {
    match start {
        "" => text.starts_with(OPTION_MARKS),
        "-" | "--" => kind != Type::Int,
        _ => false,
    }
}

fn spell(value: &Value, constraint: &Constraint) -> Option<String> {
    match (value, &constraint.flag) {
        (Value::Bool(on), Some(flag)) => on.then(|| flag.clone()),
        (Value::Bool(on), None) => Some(on.to_string()),
        (Value::Int(number), _) => Some(number.to_string()),
        (Value::Str(text), _) => Some(text.clone()),
        _ => None,
    }
}

/// The index of the word that a shell among these would run as its script.
fn shell_script(words: &[String]) -> Option<usize> {
    let shell = words
        .iter()
        .position(|word| SHELLS.contains(&word.rsplit('/').next().unwrap_or(word)))?;
    let is_dash_c =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let option = shell + words[shell..].iter().position(is_dash_c)?;
    (option + 1..words.len()).find(|&at| !words[at].starts_with('-'))
}

/// `{name}` is a parameter and `{{name}}` is the text `{name}`. `${name}` and all other braces are text.
fn pieces(word: &str, signature: &Signature) -> Result<Vec<Piece>, KitError> {
    let mut found = Vec::new();
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('{') {
        let escaped = after
            .strip_prefix('{')
            .and_then(|inner| inner.split_once("}}"));
        let (piece, tail) = match (escaped, after.split_once('}')) {
            (Some((name, tail)), _) if is_usable_name(name) => {
                (Piece::Text(format!("{{{name}}}")), tail)
            }
            (_, Some((name, tail))) if is_usable_name(name) && !before.ends_with('$') => {
                let index = signature.position(name).ok_or_else(|| {
                    let hint = suggest::hint(name, signature.params.iter().map(|param| &*param.name));
                    Invalid.because(format!("`{{{name}}}` is not in `params` ({hint}); for the text itself, write `{{{{{name}}}}}`"))
                })?;
                (Piece::Param(index), tail)
            }
            _ => (Piece::Text("{".to_owned()), after),
        };
        found.extend([Piece::Text(before.to_owned()), piece]);
        rest = tail;
    }
    found.push(Piece::Text(rest.to_owned()));
    Ok(found)
}
