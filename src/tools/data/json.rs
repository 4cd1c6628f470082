//! JSON, with comments or as JSON5.

use std::rc::Rc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

use super::brackets::{Brackets, Comments};
use super::sheet::{Alteration, Notation, Sheet};
use super::tree::{Form, Member, NODE_BYTES, Node, Shape, Step, Tally, Unread, too_deep};
use super::values::{
    self, check_digits, contents, double_quoted, is_collection, parse_whole, str_key, type_error,
    whole,
};
use super::{DataFormat, ParseFault};
use crate::base::{ToolError, Value};
use crate::tools::Result;

/// A new list that is longer gets a line for each item.
const LONGEST_LIST: usize = 60;

/// A text with no value gives an empty `None` at its end.
pub fn read(text: &str, tally: &Tally) -> std::result::Result<Rc<Node>, Unread> {
    let nodes = text.bytes().filter(|byte| b",:[{".contains(byte)).count();
    tally.keep(nodes * NODE_BYTES + 2 * text.len())?;
    Ok(match DataFormat::Json5.parse_json(text)? {
        Some(value) => node(text, value, Value::MAX_DEPTH)?,
        None => Node::scalar(text, text.len()..text.len(), Value::None)?,
    })
}

fn node(text: &str, value: ast::Value, room: usize) -> std::result::Result<Rc<Node>, ParseFault> {
    let span = value.start()..value.end();
    let inner = |value| match room {
        0 => Err(too_deep(text, span.start)),
        _ => node(text, value, room - 1),
    };
    let shape = match value {
        ast::Value::NullKeyword(_) => Shape::Scalar(Value::None),
        ast::Value::BooleanLit(flag) => Shape::Scalar(flag.value.into()),
        ast::Value::StringLit(string) => Shape::Scalar(string.value.into_owned().into()),
        ast::Value::NumberLit(digits) => {
            check_digits(text, &span)?;
            let invalid = || ParseFault::at(text, span.start, "invalid number");
            Shape::Scalar(number(digits.value).ok_or_else(invalid)?)
        }
        ast::Value::Array(array) => {
            let items =
                (array.elements.into_iter()).map(|item| Ok(Member::new(None, inner(item)?)));
            Shape::List(items.collect::<std::result::Result<_, ParseFault>>()?)
        }
        ast::Value::Object(object) => {
            let members =
                object
                    .properties
                    .into_iter()
                    .map(|ast::ObjectProp { name, value, .. }| {
                        let key =
                            Node::scalar(text, name.start()..name.end(), name.as_str().into())?;
                        Ok(Member::new(Some(key), inner(value)?))
                    });
            Shape::Map(members.collect::<std::result::Result<_, ParseFault>>()?)
        }
    };
    Node::new(text, span, Form::Inline, shape).map(Rc::new)
}

fn number(text: &str) -> Option<Value> {
    let number = match text.split_once(['x', 'X']) {
        Some((lead, digits)) => parse_whole(&format!("{lead}{digits}"), 16),
        None => parse_whole(text, 10),
    };
    (number.as_ref().map(whole)).or_else(|| text.parse().ok().map(Value::Float))
}

/// The habits of one file.
pub struct Json<'a> {
    /// One level of indentation.
    unit: &'a str,
    colon: &'a str,
    comma: &'static str,
    has_single_quotes: bool,
    has_bare_keys: bool,
    has_last_commas: bool,
    /// Whether a short list of scalars is on one line, as Prettier has it and npm does not.
    has_short_lists: bool,
    /// Whether all that is not ASCII is escaped, as `json.dump` does.
    is_ascii: bool,
}

impl<'a> Json<'a> {
    pub fn of(sheet: &Sheet<'a>, root: &Node) -> Self {
        let text = sheet.text;
        let unit = root.find(&|parent, member| {
            let own = sheet
                .starts_line(member.start)
                .then(|| sheet.indent(member.start))?;
            own.strip_prefix(sheet.indent(parent.span.start))
        });
        let colon = root.find(&|_, member| {
            let colon = &text[member.key.as_ref()?.span.end..member.node.span.start];
            matches!(colon, ":" | ": " | " : ").then_some(colon)
        });
        let has_last_comma = |node: &Node| {
            let next = Comments::Slashes.skip(text, node.members().last()?.node.span.end);
            Some(text[next..].starts_with(','))
        };
        let has_bare_keys =
            root.find(&|_, member| Some(member.key.as_ref()?.quote(text).is_none()));
        let has_short_lists = root.find(&|_, Member { node, .. }| {
            (node.is_list() && !node.members().is_empty()).then(|| is_one_line(sheet, node))
        });
        Self {
            has_short_lists: has_short_lists == Some(true),
            unit: unit.unwrap_or("  "),
            colon: colon.unwrap_or(": "),
            comma: if colon == Some(":") { "," } else { ", " },
            has_single_quotes: root.find(&|_, member| member.node.quote(text)) == Some('\''),
            has_bare_keys: has_bare_keys == Some(true),
            has_last_commas: has_last_comma(root) == Some(true),
            is_ascii: text.is_ascii() && escapes_unicode(text),
        }
    }

    fn string(&self, text: &str) -> String {
        let quoted = double_quoted(text, |c| self.is_ascii && !c.is_ascii());
        match self.has_single_quotes && !text.contains(['\'', '"']) {
            true => format!("'{}'", &quoted[1..quoted.len() - 1]),
            false => quoted,
        }
    }

    fn member(
        &self,
        sheet: &Sheet,
        key: Option<&Value>,
        value: &Value,
        indent: Option<&str>,
    ) -> Result<String> {
        let value = self.written(sheet, value, indent)?;
        let Some(key) = key else { return Ok(value) };
        let key = str_key(key, "JSON")?;
        let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic())
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let key = if self.has_bare_keys && is_word {
            key.to_owned()
        } else {
            self.string(key)
        };
        Ok(format!("{key}{}{value}", self.colon))
    }

    /// With an `indent`, a collection has a line for each member.
    fn written(&self, sheet: &Sheet, value: &Value, indent: Option<&str>) -> Result<String> {
        let (open, close) = match value {
            Value::List(_) => ('[', ']'),
            Value::Dict(_) => ('{', '}'),
            Value::None => return Ok("null".to_owned()),
            Value::Bool(flag) => return Ok(flag.to_string()),
            Value::Int(number) => return Ok(number.to_string()),
            Value::BigInt(digits) => return Ok(digits.clone()),
            Value::Float(number) if number.is_finite() => return Ok(format!("{number:?}")),
            Value::Float(_) => {
                return Err(ToolError::value(
                    "JSON has no nan or infinity; use None or a str",
                ));
            }
            Value::Str(text) => return Ok(self.string(text)),
            Value::Opaque(date) => {
                let date = values::shown(&date.as_str().into());
                return Err(type_error(format!("JSON has no dates; use the str {date}")));
            }
            _ => return Err(type_error("JSON has no bytes; decode them to a str")),
        };
        if self.has_short_lists
            && indent.is_some()
            && open == '['
            && !value.parts().any(is_collection)
        {
            let line = self.written(sheet, value, None)?;
            if line.len() <= LONGEST_LIST {
                return Ok(line);
            }
        }
        let inner = indent.map(|indent| format!("{indent}{}", self.unit));
        let mut members = Vec::new();
        for (key, value) in contents(value) {
            let lead = inner
                .as_ref()
                .map_or(Ok(String::new()), |it| sheet.new_line(it))?;
            members.push(lead + &self.member(sheet, key, value, inner.as_deref())?);
        }
        Ok(match indent.filter(|_| !members.is_empty()) {
            Some(indent) => {
                let comma = if self.has_last_commas { "," } else { "" };
                format!(
                    "{open}{}{comma}{}{close}",
                    members.join(","),
                    sheet.new_line(indent)?
                )
            }
            None => format!("{open}{}{close}", members.join(self.comma)),
        })
    }
}

/// Whether the text has a `\u` escape of a character that is not ASCII.
fn escapes_unicode(text: &str) -> bool {
    let code = |rest: &str| u16::from_str_radix(rest.get(..4)?, 16).ok();
    text.split("\\u")
        .skip(1)
        .any(|rest| code(rest) > Some(0x7f))
}

/// Whether a collection has members, and all on one line.
fn is_one_line(sheet: &Sheet, node: &Node) -> bool {
    !node.members().is_empty() && !sheet.text[node.span.clone()].contains('\n')
}

impl Notation for Json<'_> {
    fn replace(&self, sheet: &mut Sheet, trail: &[Step], node: &Node, new: &Value) -> Result<()> {
        let has_lines = match node.members() {
            [] => trail
                .last()
                .is_none_or(|step| sheet.starts_line(step.member.start)),
            _ => !is_one_line(sheet, node),
        };
        let new = self.written(sheet, new, has_lines.then(|| sheet.indent(node.span.start)))?;
        match node.span.is_empty() {
            true => sheet.insert(sheet.text.len(), new + "\n"),
            false => sheet.splice(node.span.clone(), new),
        }
        Ok(())
    }

    fn alter(&self, sheet: &mut Sheet, _: &[Step], node: &Node, change: &Alteration) -> Result<()> {
        let brackets = Brackets {
            comma: self.comma,
            ..Brackets::of(node, Comments::Slashes)
        };
        brackets.alter(sheet, change, &|sheet, new, neighbour, indent| {
            let model = neighbour.map(|index| &node.members()[index].node);
            let is_row = node.is_list() && model.is_some_and(|model| is_one_line(sheet, model));
            self.member(
                sheet,
                new.key.as_ref(),
                &new.value,
                indent.filter(|_| !is_row),
            )
        })
    }

    fn is_date(&self, _: &str) -> bool {
        false
    }
}
