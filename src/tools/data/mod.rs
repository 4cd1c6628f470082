//! The tools that read and change one key of a JSON, TOML or YAML file.
//!
//! Each format is read into one kind of `tree`, which knows where every value is written. `change` decides what to
//! replace, add and remove, and the format's `Notation` splices that into the text, so no other byte can move.
//! Then `file` reads the result again, and refuses it unless it holds the value that was meant.

mod brackets;
mod change;
mod file;
mod format;
mod json;
mod lookup;
mod sheet;
mod toml;
mod tree;
mod update;
mod values;
mod yaml;

pub use format::{DataFormat, ParseFault};

use self::file::{DataFile, Request};
use self::tree::Tally;
use super::{Context, Native, Result};
use crate::base::text::Codec;
use crate::base::{ToolError, Value, one_line};
use crate::kit::{Signature, Type};
use crate::workspace::{ReadPath, TextOptions};

pub(super) fn tools() -> Vec<Native> {
    let keyed = |name, summary| {
        Signature::native(name, summary)
            .param("path", Type::Path)
            .param("keys", Type::Any)
    };
    let with_options = |signature: Signature| {
        signature
            .keyword("document", Type::Int, Value::None)
            .keyword("format", Type::Str, Value::None)
            .keyword("encoding", Type::Str, Value::None)
            .reads("path")
    };
    let get = keyed(
        "get_key",
        "A value in JSON, TOML or YAML; keys is a list.\n\
         A missing key is a `KeyError` that lists those that are there. `document` chooses among YAML's documents, \
         and `format` is for a file whose name does not tell it.",
    );
    let set = keyed(
        "set_key",
        "Sets it, keeping comments.\n\
         Missing parents are made, and a list's length as the index appends. Every other byte stays.",
    );
    let delete = keyed(
        "delete_key",
        "Removes it.\nIts comma and its own lines go with it.",
    );
    vec![
        Native::new(get_key, with_options(get)),
        Native::new(
            set_key,
            with_options(set.param("value", Type::Any)).writes("path"),
        ),
        Native::new(delete_key, with_options(delete).writes("path")),
    ]
}

/// The keywords that the three tools share.
struct Options {
    document: Option<i64>,
    format: Option<String>,
    encoding: Option<Codec>,
}

fn get_key(
    cx: &mut Context,
    path: ReadPath,
    keys: Value,
    document: Option<i64>,
    format: Option<String>,
    encoding: Option<Codec>,
) -> Result<Value> {
    let keys = lookup::admit_keys(keys)?;
    let options = Options {
        document,
        format,
        encoding,
    };
    with_file(cx, &path, &options, |file, _| file.get(&keys))
}

fn set_key(
    cx: &mut Context,
    path: String,
    keys: Value,
    value: Value,
    document: Option<i64>,
    format: Option<String>,
    encoding: Option<Codec>,
) -> Result<Value> {
    let keys = lookup::admit_keys(keys)?;
    let request = Request::Set(values::admit(value)?);
    let options = Options {
        document,
        format,
        encoding,
    };
    edit(cx, &path, &keys, &request, &options)
}

fn delete_key(
    cx: &mut Context,
    path: String,
    keys: Value,
    document: Option<i64>,
    format: Option<String>,
    encoding: Option<Codec>,
) -> Result<Value> {
    let keys = lookup::admit_keys(keys)?;
    if keys.is_empty() {
        return Err(ToolError::value(
            "delete_key needs at least one key; to remove the file, use delete_file",
        ));
    }
    let options = Options {
        document,
        format,
        encoding,
    };
    edit(cx, &path, &keys, &Request::Delete, &options)
}

fn edit(
    cx: &mut Context,
    path: &str,
    keys: &[Value],
    request: &Request,
    options: &Options,
) -> Result<Value> {
    let (target, source) = (cx.workspace.writable(path)?, cx.workspace.readable(path)?);
    let splice = with_file(cx, &source, options, |file, old| {
        Ok(file.edited(keys, request)?.map(|new| differing(old, &new)))
    })?;
    if let Some((range, new)) = splice {
        cx.workspace
            .splice(&target, &[range], &new, options.for_text())?;
    }
    Ok(Value::None)
}

/// The part of `old` between what it shares with `new` at both ends, and what takes its place.
fn differing(old: &str, new: &str) -> (std::ops::Range<usize>, String) {
    let start = old.floor_char_boundary(
        old.bytes()
            .zip(new.bytes())
            .take_while(|(a, b)| a == b)
            .count(),
    );
    let ends = old[start..].bytes().rev().zip(new[start..].bytes().rev());
    let end = old.ceil_char_boundary(old.len() - ends.take_while(|(a, b)| a == b).count());
    (
        start..end,
        new[start..new.len() - (old.len() - end)].to_owned(),
    )
}

/// Runs `work` on a file and its text, and puts the file's name before each error and warning.
fn with_file<T>(
    cx: &mut Context,
    path: &ReadPath,
    options: &Options,
    work: impl FnOnce(&mut DataFile, &str) -> Result<T>,
) -> Result<T> {
    let (name, tally) = (one_line(path.as_str()), Tally::new(cx.budget));
    let text = cx.workspace.read_text(path, options.for_text())?;
    let done = options.format(path.as_str()).and_then(|format| {
        let mut file = DataFile::new(format, &text, options.document, &tally)?;
        Ok((work(&mut file, &text)?, file.warnings))
    });
    let (result, warnings) = done.map_err(|mut error| {
        if let ToolError::Raise(raise) = &mut error {
            raise.message = format!("{name}: {}", raise.message);
        }
        error
    })?;
    for warning in warnings {
        cx.warn(format!("{name}: {warning}"));
    }
    Ok(result)
}

impl Options {
    fn for_text(&self) -> TextOptions {
        TextOptions {
            encoding: self.encoding,
            ..TextOptions::default()
        }
    }

    fn format(&self, path: &str) -> Result<DataFormat> {
        let choices = "pass format=\"json\", \"toml\" or \"yaml\", or use read_file and edit_file";
        let format = match &self.format {
            Some(name) => DataFormat::of(&format!(".{name}"))
                .filter(|_| name.chars().all(char::is_alphanumeric)),
            None => DataFormat::of(path),
        };
        let message = match (format, &self.format) {
            (Some(DataFormat::JsonLines), _) => {
                "JSON Lines has a value on each line, and no keys of its own; use json.loads on each line".to_owned()
            }
            (Some(format), _) => return Ok(format),
            (None, Some(name)) => format!("there is no format {}; {choices}", values::shown(&name.as_str().into())),
            (None, None) => format!("its name does not tell its format; {choices}"),
        };
        Err(ToolError::value(message).with_code("unknown-format"))
    }
}
