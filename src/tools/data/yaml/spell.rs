//! [`Yaml`]: the text of a value, in the habits of one file.

use foldhash::HashMap;

use crate::base::Value;
use crate::base::yaml::{Traits, Unquoted, is_printable, is_written_break, unsigned};
use crate::tools::Result;
use crate::tools::data::sheet::{BLANKS, Sheet};
use crate::tools::data::tree::{Form, Member, Node, Shape};
use crate::tools::data::values::{canonical, contents, double_quoted, is_collection, type_error};

/// How a string of several lines is written.
#[derive(Clone, Copy, PartialEq)]
pub enum LongText {
    Block,
    /// For where a block would take in the comment or the blanks after it. No empty line is added either.
    Quoted,
}

pub struct Yaml {
    /// How much further in than its key a map is.
    map_indent: usize,
    /// The same for the dashes of a list.
    list_indent: usize,
    quote: char,
    pub(super) long_text: LongText,
    /// How the old value spelt what is not a string, by whether it is a key. If these are moved or written
    /// anew, `on` must not become `true`, nor `3.10` become `3.1`. Two spellings of one value give none.
    spellings: HashMap<(Role, Vec<u8>), Option<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Key,
    Value,
}

/// What a value follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lead {
    Key,
    Dash,
    /// An anchor after a dash. A key on that line would take it for its own.
    Anchor,
}

/// Whether a scalar is inside brackets, where more characters have a meaning.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Within {
    Block,
    Flow,
}

impl Yaml {
    /// `old` is the value that is to change, if there is one.
    pub fn of(sheet: &Sheet, root: &Node, old: Option<&Node>, long_text: LongText) -> Self {
        let indent_of = |is_kind: fn(&Node) -> bool| {
            root.find(&|parent, member| {
                let is_shown =
                    parent.is_map() && member.node.form == Form::Block && is_kind(&member.node);
                let first = member.node.members().first().filter(|_| is_shown)?;
                sheet
                    .column(first.start)
                    .checked_sub(sheet.column(member.start))
            })
        };
        let map_indent = indent_of(Node::is_map).unwrap_or(2);
        let mut yaml = Self {
            map_indent,
            list_indent: indent_of(Node::is_list).unwrap_or(map_indent),
            quote: root
                .find(&|_, member| member.node.quote(sheet.text))
                .unwrap_or('"'),
            long_text,
            spellings: HashMap::default(),
        };
        old.into_iter()
            .for_each(|old| yaml.note_spellings(sheet.text, old));
        yaml
    }

    fn note_spellings(&mut self, text: &str, node: &Node) {
        for member in node.members() {
            let key = member.key.iter().map(|key| (Role::Key, key));
            for (role, part) in key.chain([(Role::Value, &member.node)]) {
                if let Shape::Scalar(value) = &part.shape
                    && value.as_str().is_none()
                    && part.content == part.span.start
                    && !part.span.is_empty()
                {
                    let spelt = &text[part.span.clone()];
                    let known = self.spellings.entry((role, canonical(value)));
                    known
                        .or_insert_with(|| Some(spelt.to_owned()))
                        .take_if(|known| known != spelt);
                }
            }
            self.note_spellings(text, &member.node);
        }
    }

    fn spelling(&self, role: Role, value: &Value) -> Option<String> {
        let scalar = Some(value).filter(|it| !is_collection(it) && it.as_str().is_none())?;
        self.spellings.get(&(role, canonical(scalar)))?.clone()
    }

    fn key(
        &self,
        sheet: &Sheet,
        key: &Value,
        model: Option<&Node>,
        within: Within,
    ) -> Result<String> {
        self.spelling(Role::Key, key)
            .map_or_else(|| self.inline(sheet, key, model, within), Ok)
    }

    /// A value on one line, with the quotes of `model`.
    pub(super) fn inline(
        &self,
        sheet: &Sheet,
        value: &Value,
        model: Option<&Node>,
        within: Within,
    ) -> Result<String> {
        if let Some(spelt) = self.spelling(Role::Value, value) {
            return Ok(spelt);
        }
        Ok(match value {
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::BigInt(digits) => digits.clone(),
            Value::Float(number) => float(*number),
            Value::Bytes(bytes) => format!("!!binary \"{}\"", data_encoding::BASE64.encode(bytes)),
            Value::Opaque(date) if Unquoted::of(date) == Unquoted::Timestamp => date.clone(),
            Value::Opaque(_) => {
                return Err(type_error("YAML has no time without a date; use a str"));
            }
            Value::Str(text) => match model.and_then(|model| model.quote(sheet.text)) {
                None if can_be_plain(text, within) => text.clone(),
                quote => quoted(text, quote.unwrap_or(self.quote)),
            },
            Value::List(_) | Value::Dict(_) => {
                let first = model.and_then(|model| model.members().first());
                let members = (contents(value).into_iter())
                    .map(|(key, it)| self.flow_member(sheet, key, it, first));
                let members = members.collect::<Result<Vec<_>>>()?.join(", ");
                let is_padded = model.is_some_and(|it| {
                    matches!(sheet.text.as_bytes()[it.content..], [b'[' | b'{', b' ', ..])
                });
                let pad = if is_padded && !members.is_empty() {
                    " "
                } else {
                    ""
                };
                match value {
                    Value::List(_) => format!("[{pad}{members}{pad}]"),
                    _ => format!("{{{pad}{members}{pad}}}"),
                }
            }
            _ => "null".to_owned(),
        })
    }

    pub(super) fn flow_member(
        &self,
        sheet: &Sheet,
        key: Option<&Value>,
        value: &Value,
        neighbour: Option<&Member>,
    ) -> Result<String> {
        let (key_model, model) = models(neighbour);
        let value = self.inline(sheet, value, model, Within::Flow)?;
        Ok(match key {
            Some(key) => format!(
                "{}: {value}",
                self.key(sheet, key, key_model, Within::Flow)?
            ),
            None => value,
        })
    }

    /// A key or a dash at `column`, with its value.
    pub(super) fn block_member(
        &self,
        sheet: &Sheet,
        (key, value): (Option<&Value>, &Value),
        column: usize,
        neighbour: Option<&Member>,
    ) -> Result<String> {
        let (key_model, model) = models(neighbour);
        let (start, lead) = match key {
            Some(key) => (
                self.key(sheet, key, key_model, Within::Block)? + ":",
                Lead::Key,
            ),
            None => ("-".to_owned(), Lead::Dash),
        };
        Ok(start + &self.after(sheet, lead, column, value, model)?)
    }

    /// The members of a collection, of which the first is at `column` already.
    pub(super) fn block(&self, sheet: &Sheet, value: &Value, column: usize) -> Result<String> {
        let mut out = String::new();
        for member in contents(value) {
            if !out.is_empty() {
                out += &sheet.new_line(&" ".repeat(column))?;
            }
            out += &self.block_member(sheet, member, column, None)?;
        }
        Ok(out)
    }

    /// What follows the colon or the dash of a member at `column`, in the style of `model`.
    pub(super) fn after(
        &self,
        sheet: &Sheet,
        lead: Lead,
        column: usize,
        value: &Value,
        model: Option<&Node>,
    ) -> Result<String> {
        let is_list = matches!(value, Value::List(_));
        let usual = match lead {
            Lead::Key if is_list => self.list_indent,
            Lead::Key => self.map_indent,
            Lead::Dash | Lead::Anchor => 2,
        };
        if let Value::Str(text) = value
            && let Some(block) = self.block_text(sheet, text, column, usual, model)?
        {
            return Ok(block);
        }
        if !is_block(value, model) {
            return Ok(format!(
                " {}",
                self.inline(sheet, value, model, Within::Block)?
            ));
        }
        let like = model.filter(|model| model.form == Form::Block && model.is_list() == is_list);
        let first = like.and_then(|model| model.members().first());
        let inner = first.map_or(column + usual, |first| sheet.column(first.start));
        let gap =
            match lead == Lead::Dash && first.is_none_or(|first| !sheet.starts_line(first.start)) {
                true => " ".repeat(inner.saturating_sub(column + 1)),
                false => sheet.new_line(&" ".repeat(inner))?,
            };
        Ok(gap + &self.block(sheet, value, inner)?)
    }

    /// A string as `|` and its lines, if it has several that this can hold.
    fn block_text(
        &self,
        sheet: &Sheet,
        text: &str,
        column: usize,
        usual: usize,
        model: Option<&Node>,
    ) -> Result<Option<String>> {
        let body = text.strip_suffix('\n').unwrap_or(text);
        let is_written =
            |c| c == '\t' || c == '\n' || is_printable(c, true) && !is_written_break(c);
        let is_fit = self.long_text == LongText::Block
            && text.contains('\n')
            && text.chars().all(is_written)
            && !text.starts_with([' ', '\t', '\n'])
            && !body.trim_end_matches(BLANKS).ends_with('\n');
        if !is_fit {
            return Ok(None);
        }
        let old = model.filter(|it| it.form == Form::Block && it.as_str().is_some());
        let old = old.map_or("", |old| &sheet.text[old.content..old.span.end]);
        let first_line = old.lines().skip(1).find(|line| !line.trim().is_empty());
        let indent = first_line.map(|line| line.len() - line.trim_start_matches(' ').len());
        let indent = " ".repeat(indent.filter(|it| *it > column).unwrap_or(column + usual));
        let sign = if old.starts_with('>') && !body.contains('\n') {
            '>'
        } else {
            '|'
        };
        let mut out = format!(" {sign}{}", if body.len() == text.len() { "-" } else { "" });
        for line in body.split('\n') {
            out += &(sheet.new_line(if line.is_empty() { "" } else { &indent })? + line);
        }
        Ok(Some(out))
    }
}

/// Whether a value gets a line for each member. An empty `[]` or `{}` only holds a place, so it sets no
/// style, but for a list of scalars.
pub(super) fn is_block(value: &Value, model: Option<&Node>) -> bool {
    let members = contents(value);
    let is_flat =
        matches!(value, Value::List(_)) && !members.iter().any(|(_, it)| is_collection(it));
    let is_flow = model.is_some_and(|model| {
        model.form == Form::Inline && (!model.members().is_empty() || model.is_list() && is_flat)
    });
    !members.is_empty() && !is_flow
}

/// The key and the value that a new neighbour takes its style from. In a map, only quotes that were
/// not needed show a habit.
fn models(neighbour: Option<&Member>) -> (Option<&Node>, Option<&Node>) {
    let is_habit = |node: &&Node| {
        node.as_str()
            .is_some_and(|text| can_be_plain(text, Within::Flow))
    };
    let (key, node) = (
        neighbour.and_then(|it| it.key.as_deref()),
        neighbour.map(|it| &*it.node),
    );
    (
        key.filter(is_habit),
        node.filter(|node| key.is_none() || is_habit(node)),
    )
}

fn can_be_plain(text: &str, within: Within) -> bool {
    // What PyYAML takes for text, but YAML 1.2 or Go's reader does not.
    let digits = unsigned(text).replace('_', "").to_lowercase();
    let has_radix = |(lead, radix)| {
        (digits.strip_prefix::<&str>(lead))
            .is_some_and(|rest| rest.chars().all(|c| c.is_digit(radix)))
    };
    let is_other = matches!(text, "y" | "Y" | "n" | "N")
        || digits.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && digits.parse::<f64>().is_ok()
        || [("0o", 8), ("0x", 16), ("0b", 2)]
            .into_iter()
            .any(has_radix);
    Traits::of(text, true).can_be_plain(within == Within::Flow)
        && Unquoted::of(text) == Unquoted::Str
        && !is_other
}

fn quoted(text: &str, quote: char) -> String {
    let is_escaped = |c| !is_printable(c, true) && c != char::MAX || is_written_break(c);
    match quote == '\'' && !text.contains(is_escaped) {
        true => format!("'{}'", text.replace('\'', "''")),
        false => double_quoted(text, is_escaped),
    }
}

/// In YAML 1.1 a float needs its point, and an exponent its sign.
fn float(number: f64) -> String {
    let text = format!("{number:?}");
    match text.split_once('e') {
        Some((digits, exponent)) => {
            let point = if digits.contains('.') { "" } else { ".0" };
            let sign = if exponent.starts_with('-') { "" } else { "+" };
            format!("{digits}{point}e{sign}{exponent}")
        }
        None => text.replace("inf", ".inf").replace("NaN", ".nan"),
    }
}
