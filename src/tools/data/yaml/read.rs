//! The trees of a YAML text. An alias shares the node that it stands for.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use libyaml_safer::{EventData, MappingStyle, ScalarStyle, SequenceStyle};
use num_bigint::BigInt;

use super::events::{each_event, properties, skip_gap, skip_property};
use crate::base::Value;
use crate::base::yaml::{TAG_PREFIX, Unquoted, unsigned};
use crate::tools::data::ParseFault;
use crate::tools::data::tree::{Form, Member, NODE_BYTES, Node, Shape, Tally, Unread};
use crate::tools::data::values::{check_digits, parse_whole, whole};

/// One tree for each document. A text with none gives an empty `None` at its end.
pub fn read(text: &str, tally: &Tally) -> Result<Vec<Rc<Node>>, Unread> {
    tally.keep(4 * text.len())?;
    let mut reader = Reader {
        text,
        open: Vec::new(),
        anchors: HashMap::default(),
        documents: Vec::new(),
    };
    each_event(text, |event, span| {
        tally.keep(NODE_BYTES)?;
        Ok::<_, Unread>(reader.take(event, span)?)
    })?;
    if reader.documents.is_empty() {
        return Ok(vec![Node::scalar(
            text,
            text.len()..text.len(),
            Value::None,
        )?]);
    }
    Ok(reader.documents)
}

struct Reader<'a> {
    text: &'a str,
    open: Vec<Collection>,
    anchors: HashMap<String, Rc<Node>>,
    documents: Vec<Rc<Node>>,
}

/// One whose end is still to come.
struct Collection {
    start: usize,
    content: usize,
    form: Form,
    is_map: bool,
    anchor: Option<String>,
    has_foreign_tag: bool,
    members: Vec<Member>,
    /// The key whose value is still to come.
    key: Option<Rc<Node>>,
}

impl Reader<'_> {
    fn take(&mut self, event: EventData, span: Range<usize>) -> Result<(), ParseFault> {
        let text = self.text;
        let is_map = matches!(event, EventData::MappingStart { .. });
        let is_flow = matches!(
            event,
            EventData::MappingStart {
                style: MappingStyle::Flow,
                ..
            } | EventData::SequenceStart {
                style: SequenceStyle::Flow,
                ..
            }
        );
        let node = match event {
            EventData::Alias { anchor } => {
                let holds_itself = || {
                    ParseFault::at(
                        text,
                        span.start,
                        format!("*{anchor} is inside its own anchor"),
                    )
                };
                let target = self.anchors.get(&anchor).ok_or_else(holds_itself)?;
                Node::new(text, span, Form::Inline, Shape::Alias(target.clone()))?
            }
            EventData::Scalar {
                anchor,
                tag,
                value,
                style,
                ..
            } => {
                let mut node = self.scalar(span, tag.as_deref(), value, style)?;
                node.anchor = anchor;
                node
            }
            EventData::SequenceStart { anchor, tag, .. }
            | EventData::MappingStart { anchor, tag, .. } => {
                let properties = anchor.iter().chain(&tag);
                let content = properties.fold(span.start, |at, _| skip_property(text, at).1);
                let name = tag.as_ref().map(|tag| tag.trim_start_matches(TAG_PREFIX));
                if let Some(anchor) = &anchor {
                    self.anchors.remove(anchor);
                }
                self.open.push(Collection {
                    start: span.start,
                    content,
                    form: if is_flow { Form::Inline } else { Form::Block },
                    is_map,
                    anchor,
                    has_foreign_tag: !matches!(name, None | Some("!" | "map" | "seq")),
                    members: Vec::new(),
                    key: None,
                });
                return Ok(());
            }
            EventData::SequenceEnd | EventData::MappingEnd => match self.open.pop() {
                Some(collection) => collection.close(text, span.end)?,
                None => return Ok(()),
            },
            _ => return Ok(()),
        };
        let node = Rc::new(node);
        if let Some(anchor) = &node.anchor {
            self.anchors.insert(anchor.clone(), node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.add(text, node),
            None => self.documents.push(node),
        }
        Ok(())
    }

    fn scalar(
        &self,
        mut span: Range<usize>,
        tag: Option<&str>,
        own: String,
        style: ScalarStyle,
    ) -> Result<Node, ParseFault> {
        let text = self.text;
        let key = self.open.last().and_then(|parent| parent.key.as_ref());
        if let Some(key) = key.filter(|_| span.is_empty()) {
            // The parser may put an empty value at the next token.
            let colon = skip_gap(text, key.span.end);
            let at = if text[colon..].starts_with(':') {
                colon + 1
            } else {
                key.span.end
            };
            span = at..at;
        }
        let content = span.start + properties(&text[span.clone()]).1;
        let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
        if is_block {
            span.end = content + block_length(&text[content..span.end], &own);
        }
        let name = tag.map(|tag| tag.strip_prefix(TAG_PREFIX).ok_or(tag));
        let kind = match name {
            Some(Ok("null")) => Unquoted::Null,
            Some(Ok("bool")) => Unquoted::Bool,
            Some(Ok("int")) => Unquoted::Int,
            Some(Ok("float")) => Unquoted::Float,
            Some(Ok("timestamp")) => Unquoted::Timestamp,
            None if style == ScalarStyle::Plain => Unquoted::of(&own),
            Some(Err("!")) => Unquoted::of(&own),
            _ => Unquoted::Str,
        };
        if kind == Unquoted::Int {
            check_digits(text, &span)?;
        }
        let digits = || own.replace('_', "");
        let value = match (kind, name) {
            (Unquoted::Null, _) => Some(Value::None),
            (Unquoted::Bool, _) => match own.to_lowercase().as_str() {
                "yes" | "true" | "on" => Some(true.into()),
                "no" | "false" | "off" => Some(false.into()),
                _ => None,
            },
            (Unquoted::Int, _) => integer(&digits()).as_ref().map(whole),
            (Unquoted::Float, _) => real(&digits().to_lowercase()).map(Value::Float),
            (Unquoted::Timestamp, _) => Some(Value::Opaque(own.clone())),
            (_, Some(Ok("binary"))) => {
                let letters = String::from_iter(own.split_whitespace());
                data_encoding::BASE64
                    .decode(letters.as_bytes())
                    .ok()
                    .map(Value::Bytes)
            }
            (_, None | Some(Ok("str") | Err("!"))) => Some(own.as_str().into()),
            _ => None,
        };
        let foreign_tags = usize::from(value.is_none() && tag.is_some());
        let form = if is_block { Form::Block } else { Form::Inline };
        let mut node = Node::new(text, span, form, Shape::Scalar(value.unwrap_or(own.into())))?;
        (node.content, node.foreign_tags) = (content, foreign_tags);
        Ok(node)
    }
}

impl Collection {
    fn add(&mut self, text: &str, node: Rc<Node>) {
        if self.is_map && self.key.is_none() {
            self.key = Some(node);
            return;
        }
        let mut member = Member::new(self.key.take(), node);
        if self.form == Form::Block {
            // That is the dash, or the `?` before a key.
            let after = self
                .members
                .last()
                .map(|it| skip_gap(text, it.node.span.end));
            member.start = member.start.min(after.unwrap_or(self.content));
        } else if let Some(before) = text[..member.start].trim_end_matches(' ').strip_suffix('?') {
            member.start = before.len();
        }
        member.is_merge = member
            .key
            .as_ref()
            .is_some_and(|key| &text[key.span.clone()] == "<<")
            && member.merged().iter().all(|merged| merged.is_map());
        self.members.push(member);
    }

    fn close(self, text: &str, end: usize) -> Result<Node, ParseFault> {
        let has_brackets = self.form == Form::Inline
            && self
                .members
                .first()
                .is_none_or(|it| it.start > self.content);
        let end = self
            .members
            .last()
            .filter(|_| !has_brackets)
            .map_or(end, |it| it.node.span.end);
        let shape = if self.is_map {
            Shape::Map(self.members)
        } else {
            Shape::List(self.members)
        };
        let mut node = Node::new(text, self.start..end, self.form, shape)?;
        (node.content, node.anchor) = (self.content, self.anchor);
        node.foreign_tags = node
            .foreign_tags
            .saturating_add(self.has_foreign_tag.into());
        Ok(node)
    }
}

/// Where the last line of block text ends. The blank lines after it are its own only if its value has them.
fn block_length(spelt: &str, value: &str) -> usize {
    const BLANK: [char; 3] = [' ', '\t', '\n'];
    let last_line = value
        .strip_suffix('\n')
        .unwrap_or(value)
        .rsplit('\n')
        .next();
    if !value.is_empty() && last_line.is_some_and(|line| line.trim_matches(BLANK).is_empty()) {
        return spelt.strip_suffix('\n').unwrap_or(spelt).len();
    }
    let end = spelt.trim_end_matches(BLANK).len();
    spelt[end..]
        .find('\n')
        .map_or(spelt.len(), |rest| end + rest)
}

fn integer(text: &str) -> Option<BigInt> {
    let digits = unsigned(text);
    let size = match digits.as_bytes() {
        [b'0', b'b', ..] => parse_whole(&digits[2..], 2)?,
        [b'0', b'x', ..] => parse_whole(&digits[2..], 16)?,
        [b'0', ..] => parse_whole(digits, 8)?,
        _ => (digits.split(':')).try_fold(BigInt::ZERO, |sum, part| {
            Some(sum * 60 + parse_whole(part, 10)?)
        })?,
    };
    Some(if text.starts_with('-') { -size } else { size })
}

fn real(text: &str) -> Option<f64> {
    crate::base::yaml::real(text, str::parse).ok()
}
