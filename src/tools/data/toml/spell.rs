//! [`Toml`]: the text of keys, values and whole tables, in TOML 1.0 and in the habits of one file.

use crate::base::{ToolError, Value};
use crate::tools::Result;
use crate::tools::data::sheet::Sheet;
use crate::tools::data::tree::{Form, Node};
use crate::tools::data::values::{contents, double_quoted, str_key, type_error};

/// A new array that is longer gets a line for each item.
const LONGEST_ARRAY: usize = 72;

pub struct Toml<'a> {
    /// One level of indentation in an array.
    unit: &'a str,
    equals: &'static str,
    /// What is inside the braces of an inline table.
    padding: &'static str,
    quote: char,
}

impl<'a> Toml<'a> {
    pub fn of(sheet: &Sheet<'a>, root: &Node) -> Self {
        let text = sheet.text;
        let unit = root.find(&|parent, item| {
            let is_shown = parent.form == Form::Inline && sheet.starts_line(item.start);
            is_shown.then(|| {
                sheet
                    .indent(item.start)
                    .strip_prefix(sheet.indent(parent.span.start))
            })?
        });
        let is_tight = root.find(&|_, pair| {
            let key = pair
                .key
                .as_ref()
                .filter(|_| pair.node.form == Form::Inline)?;
            Some(key.span.end + 1 == pair.node.span.start)
        });
        let is_unpadded = root.find(&|parent, _| {
            (parent.form == Form::Inline && parent.is_map())
                .then(|| !text[parent.span.start + 1..].starts_with(char::is_whitespace))
        });
        Self {
            unit: unit.unwrap_or("    "),
            equals: if is_tight == Some(true) { "=" } else { " = " },
            padding: if is_unpadded == Some(true) { "" } else { " " },
            quote: root
                .find(&|_, member| member.node.quote(text))
                .unwrap_or('"'),
        }
    }

    /// A key after the dotted keys of `path`.
    pub(super) fn joined(&self, path: &str, key: &Value) -> Result<String> {
        let key = str_key(key, "TOML")?;
        let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let dot = if path.is_empty() { "" } else { "." };
        Ok(match !key.is_empty() && key.chars().all(is_bare) {
            true => format!("{path}{dot}{key}"),
            false => format!("{path}{dot}{}", string(key, self.quote)),
        })
    }

    /// `indent` is that of its line, unless it must stay on one.
    pub(super) fn pair(
        &self,
        sheet: &Sheet,
        key: &str,
        value: &Value,
        indent: Option<&str>,
    ) -> Result<String> {
        sheet.tally.keep(key.len())?;
        Ok(format!(
            "{key}{}{}",
            self.equals,
            self.written(sheet, value, None, indent)?
        ))
    }

    /// A value in the style of `model`, which it replaces or stands beside.
    pub(super) fn written(
        &self,
        sheet: &Sheet,
        value: &Value,
        model: Option<&Node>,
        indent: Option<&str>,
    ) -> Result<String> {
        let spelt = model.map_or("", |model| &sheet.text[model.span.clone()]);
        let quote = model
            .and_then(|it| it.quote(sheet.text))
            .unwrap_or(self.quote);
        Ok(match value {
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}").to_lowercase(),
            Value::Opaque(date) => date.clone(),
            Value::Str(text) => {
                let was_long = spelt.starts_with("\"\"\"") || spelt.starts_with("'''");
                match indent.is_some() && text.contains('\n') && (was_long || spelt.is_empty()) {
                    true => long_string(text, quote),
                    false => string(text, quote),
                }
            }
            Value::Dict(pairs) if pairs.is_empty() => "{}".to_owned(),
            Value::Dict(pairs) => {
                let pair = |(key, value): &(Value, Value)| {
                    self.pair(sheet, &self.joined("", key)?, value, None)
                };
                let pairs = pairs.iter().map(pair).collect::<Result<Vec<_>>>()?;
                format!("{{{0}{1}{0}}}", self.padding, pairs.join(", "))
            }
            Value::List(items) => {
                let items = items
                    .iter()
                    .map(|item| self.written(sheet, item, None, None));
                let items = items.collect::<Result<Vec<_>>>()?;
                let one_line = format!("[{}]", items.join(", "));
                let has_lines =
                    one_line.len() > LONGEST_ARRAY || spelt.starts_with("[\n") && !items.is_empty();
                let Some(indent) = indent.filter(|_| has_lines) else {
                    return Ok(one_line);
                };
                let mut out = String::from('[');
                for item in items {
                    out += &format!(
                        "{}{item},",
                        sheet.new_line(&format!("{indent}{}", self.unit))?
                    );
                }
                format!("{out}\n{indent}]")
            }
            Value::None => {
                return Err(type_error(
                    "TOML has no None; leave the key out, or remove it with delete_key",
                ));
            }
            Value::BigInt(_) => {
                return Err(ToolError::value(
                    "an integer in TOML must fit in 64 bits; use a str",
                ));
            }
            _ => return Err(type_error("TOML has no bytes; decode them to a str")),
        })
    }

    /// A table, or an array of them, under headers. Each part is whole lines.
    pub(super) fn sections(&self, sheet: &Sheet, path: &str, value: &Value) -> Result<Vec<String>> {
        let Value::List(tables) = value else {
            return self.section(sheet, path, format!("[{path}]\n"), value);
        };
        let all = tables
            .iter()
            .map(|table| self.section(sheet, path, format!("[[{path}]]\n"), table));
        Ok(all.collect::<Result<Vec<_>>>()?.concat())
    }

    fn section(
        &self,
        sheet: &Sheet,
        path: &str,
        header: String,
        table: &Value,
    ) -> Result<Vec<String>> {
        sheet.tally.keep(4 * header.len())?;
        let (mut pairs, mut below) = (String::new(), Vec::new());
        for (key, value) in contents(table) {
            let key = key.unwrap_or(&Value::None);
            if matches!(value, Value::Dict(_)) && !holds_dependencies(path) {
                below.extend(self.sections(sheet, &self.joined(path, key)?, value)?);
            } else {
                pairs += &(self.pair(sheet, &self.joined("", key)?, value, Some(""))? + "\n");
            }
        }
        if !pairs.is_empty() || below.is_empty() || header.starts_with("[[") {
            below.insert(0, header + &pairs);
        }
        Ok(below)
    }
}

/// Cargo and Poetry write each dependency on one line.
pub(super) fn holds_dependencies(path: &str) -> bool {
    path.ends_with("dependencies")
}

/// Whether a value can be written as `[[headers]]`.
pub(super) fn is_tables(items: &[Value]) -> bool {
    !items.is_empty() && items.iter().all(|item| matches!(item, Value::Dict(_)))
}

fn string(text: &str, quote: char) -> String {
    match quote == '\'' && !text.contains(|c: char| c == '\'' || c.is_control()) {
        true => format!("'{text}'"),
        false => double_quoted(text, |_| false),
    }
}

fn long_string(text: &str, quote: char) -> String {
    let has_controls = text.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
    if quote == '\'' && !has_controls && !text.contains("''") && !text.ends_with('\'') {
        return format!("'''\n{text}'''");
    }
    let has_safe_quotes = !text.contains("\"\"") && !text.ends_with('"');
    let lines = text.split('\n').map(|line| {
        let pieces = line.split('"').map(|piece| {
            let quoted = double_quoted(piece, |_| false);
            quoted[1..quoted.len() - 1].to_owned()
        });
        Vec::from_iter(pieces).join(if has_safe_quotes { "\"" } else { "\\\"" })
    });
    format!("\"\"\"\n{}\"\"\"", Vec::from_iter(lines).join("\n"))
}
