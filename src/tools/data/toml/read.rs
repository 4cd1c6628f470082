//! The tree of a TOML text.

use std::ops::Range;
use std::rc::Rc;

use toml::de::DeValue;

use crate::base::Value;
use crate::tools::data::ParseFault;
use crate::tools::data::format::parse_toml;
use crate::tools::data::tree::{Form, Member, NODE_BYTES, Node, Shape, Tally, Unread, too_deep};
use crate::tools::data::values::{check_digits, parse_whole, whole};

/// The parser keeps a token and an event for each piece of white space too.
const BYTES_PER_BYTE: usize = 48;

pub fn read(text: &str, tally: &Tally) -> Result<Rc<Node>, Unread> {
    let nodes = text.bytes().filter(|byte| b",=.[{".contains(byte)).count();
    tally.keep(2 * nodes * NODE_BYTES + BYTES_PER_BYTE * text.len())?;
    let root = DeValue::Table(parse_toml(text)?);
    Ok(node(text, 0..0, root, Value::MAX_DEPTH)?)
}

fn node(
    text: &str,
    span: Range<usize>,
    value: DeValue,
    room: usize,
) -> Result<Rc<Node>, ParseFault> {
    let inner = |value: toml::Spanned<DeValue>| match room {
        0 => Err(too_deep(text, value.span().start)),
        _ => node(text, value.span(), value.into_inner(), room - 1),
    };
    let invalid = || ParseFault::at(text, span.start, "invalid number");
    let scalar = match value {
        DeValue::String(string) => string.into_owned().into(),
        DeValue::Boolean(flag) => flag.into(),
        DeValue::Datetime(_) => Value::Opaque(text[span.clone()].to_owned()),
        DeValue::Float(number) => Value::Float(number.as_str().parse().map_err(|_| invalid())?),
        DeValue::Integer(number) => {
            check_digits(text, &span)?;
            whole(&parse_whole(number.as_str(), number.radix()).ok_or_else(invalid)?)
        }
        DeValue::Array(items) => {
            let items = items
                .into_iter()
                .map(|item| Ok(Member::new(None, inner(item)?)));
            let items = items.collect::<Result<Vec<_>, ParseFault>>()?;
            let has_headers = items.first().is_some_and(|it| it.node.form == Form::Block);
            let form = if has_headers {
                Form::Sections
            } else {
                Form::Inline
            };
            return Node::new(text, span, form, Shape::List(items)).map(Rc::new);
        }
        DeValue::Table(table) => {
            let members = table.into_iter().map(|(key, value)| {
                let key = Node::scalar(text, key.span(), key.into_inner().into_owned().into())?;
                Ok(Member::new(Some(key), inner(value)?))
            });
            let mut members = members.collect::<Result<Vec<_>, ParseFault>>()?;
            members.sort_by_cached_key(|member| extent(&member.node).start);
            let is_pair = |it: &Member| matches!(it.node.form, Form::Inline | Form::Dotted);
            let form = match text[span.clone()].chars().next() {
                Some('{') => Form::Inline,
                Some('[') | None => Form::Block,
                _ if members.iter().any(is_pair) => Form::Dotted,
                _ => Form::Implied,
            };
            return Node::new(text, span, form, Shape::Map(members)).map(Rc::new);
        }
    };
    Node::scalar(text, span, scalar)
}

/// From the first to the last of the headers and values that make up a node.
pub(super) fn extent(node: &Node) -> Range<usize> {
    let own = matches!(node.form, Form::Inline | Form::Block).then(|| node.span.clone());
    let members = node.members().iter().filter(|_| node.form != Form::Inline);
    let all = own
        .into_iter()
        .chain(members.map(|member| extent(&member.node)));
    all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or_default()
}
