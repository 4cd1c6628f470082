//! [`DataFile`]: one file's documents, and the check that an edit gave the value that was meant.

use std::rc::Rc;

use super::change::Editor;
use super::json::{self, Json};
use super::lookup::Walk;
use super::sheet::{Notation, Sheet, ending_near, unwritable, with_newlines};
use super::toml::{self, Toml};
use super::tree::{Form, Node, Shape, Tally, Unread};
use super::values::{difference, is_collection, same, shown_keys};
use super::yaml::{self, LongText, Yaml};
use super::{DataFormat, ParseFault};
use crate::base::{ToolError, Value, one_line};
use crate::tools::Result;

/// How much of the line of a fault is shown.
const SHOWN_BYTES: usize = 120;

pub enum Request {
    Set(Value),
    Delete,
}

pub struct DataFile<'a> {
    format: DataFormat,
    /// With the file's own line ends.
    saved: &'a str,
    /// With `\n` for each, the last included.
    text: String,
    documents: Vec<Rc<Node>>,
    /// The document that the keys are in.
    chosen: usize,
    tally: &'a Tally<'a>,
    pub warnings: Vec<String>,
}

fn read(
    format: DataFormat,
    text: &str,
    tally: &Tally,
) -> std::result::Result<Vec<Rc<Node>>, Unread> {
    match format {
        DataFormat::Yaml => yaml::read(text, tally),
        DataFormat::Toml => Ok(vec![toml::read(text, tally)?]),
        _ => Ok(vec![json::read(text, tally)?]),
    }
}

impl<'a> DataFile<'a> {
    pub fn new(
        format: DataFormat,
        saved: &'a str,
        document: Option<i64>,
        tally: &'a Tally<'a>,
    ) -> Result<Self> {
        tally.keep(4 * saved.len())?;
        let mut text = with_newlines(saved).into_owned();
        let documents = read(format, &text, tally).map_err(|unread| match unread {
            Unread::Fault(fault) => unparsed(format, &text, &fault),
            Unread::Stopped(stop) => stop.into(),
        })?;
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        Ok(Self {
            format,
            saved,
            text,
            chosen: choose(&documents, document)?,
            documents,
            tally,
            warnings: Vec::new(),
        })
    }

    pub fn get(&mut self, keys: &[Value]) -> Result<Value> {
        let walk = Walk::new(&self.text, &self.documents[self.chosen], keys, self.tally)?;
        let node = walk.found(keys, self.tally)?;
        let (value, keys) = (node.value(self.tally)?, shown_keys(keys));
        if has_odd_key(&value) {
            return Err(ToolError::value(format!(
                "{keys} holds a key that is a list or a map, as `{{{{ name }}}}` without quotes is; get a part that does not"
            )));
        }
        if node.foreign_tags > 0 {
            self.warnings.push(format!(
                "{keys} holds a tag such as !Ref, which its value leaves out"
            ));
        }
        Ok(value)
    }

    /// The text after an edit, unless it stays as it is.
    pub fn edited(&mut self, keys: &[Value], request: &Request) -> Result<Option<String>> {
        let first = self.attempt(keys, request, LongText::Block);
        match first {
            Err(ToolError::Raise(raise))
                if raise.code == Some("unsafe-edit") && self.format == DataFormat::Yaml =>
            {
                self.attempt(keys, request, LongText::Quoted)
            }
            other => other,
        }
    }

    fn attempt(
        &mut self,
        keys: &[Value],
        request: &Request,
        long_text: LongText,
    ) -> Result<Option<String>> {
        let (root, format) = (&self.documents[self.chosen], self.format);
        let (mut sheet, mut warnings) = (Sheet::new(&self.text, self.tally), Vec::new());
        let notation: Box<dyn Notation> = match format {
            DataFormat::Yaml => {
                let walk = Walk::new(&self.text, root, keys, self.tally)?;
                let old = (walk.trail.len() == keys.len()).then(|| walk.reached());
                Box::new(Yaml::of(&sheet, root, old, long_text))
            }
            DataFormat::Toml => Box::new(Toml::of(&sheet, root)),
            _ => Box::new(Json::of(&sheet, root)),
        };
        let mut editor = Editor {
            format,
            notation: &*notation,
            sheet: &mut sheet,
            warnings: &mut warnings,
        };
        let meant = match request {
            Request::Set(value) => {
                self.tally.keep(4 * value.weight())?;
                editor.set(root, keys, value.clone())?
            }
            Request::Delete => editor.delete(root, keys)?,
        };

        if sheet.is_untouched() {
            return Ok(None);
        }
        self.tally.keep(meant.weight())?;
        let is_ended = self.saved.is_empty() || self.saved.ends_with(['\n', '\r']);
        let ending = if is_ended {
            ""
        } else {
            ending_near(self.saved, self.saved.len())
        };
        let whole = sheet.spliced(&format!("{}{ending}", self.saved))?;
        // A file keeps its lack of a last line end, unless block text now needs one.
        let unended = whole
            .strip_suffix(ending_near(&whole, whole.len()))
            .filter(|_| !is_ended);
        let (text, new_root) =
            match unended.map(|text| self.verified(text, &meant).map(|root| (text, root))) {
                Some(Ok(found)) => found,
                Some(Err(error @ ToolError::Stop(_))) => return Err(error),
                _ => (&*whole, self.verified(&whole, &meant)?),
            };
        if matches!(request, Request::Set(_)) && new_root.foreign_tags < root.foreign_tags {
            let keys = shown_keys(keys);
            warnings.push(format!(
                "{keys} held a tag such as !Ref, which went with the old value"
            ));
        }
        self.warnings = warnings;
        Ok(Some(text.to_owned()))
    }

    /// The chosen document of a new text, if that holds what was meant and the others are as they were.
    fn verified(&self, text: &str, meant: &Value) -> Result<Rc<Node>> {
        let mut documents = match read(self.format, &with_newlines(text), self.tally) {
            Ok(documents) if documents.len() == self.documents.len() => documents,
            Err(Unread::Stopped(stop)) => return Err(stop.into()),
            Err(Unread::Fault(ParseFault { message, .. })) => {
                let message =
                    format!("after this edit the file could not be read: {message}\nuse edit_file");
                return Err(ToolError::value(message).with_code("unsafe-edit"));
            }
            Ok(_) => return Err(unwritable()),
        };
        for (index, (old, new)) in self.documents.iter().zip(&documents).enumerate() {
            let found = new.value(self.tally)?;
            if index == self.chosen && !same(meant, &found) {
                return Err(self.side_effect(&difference(meant, &found))?);
            }
            if index != self.chosen && !same(&old.value(self.tally)?, &found) {
                return Err(unwritable());
            }
        }
        Ok(documents.swap_remove(self.chosen))
    }

    /// The error for an edit that would leave another value than was meant at these keys.
    fn side_effect(&self, keys: &[Value]) -> Result<ToolError> {
        let walk = Walk::new(&self.text, &self.documents[self.chosen], keys, self.tally)?;
        let (node, place) = (walk.reached(), shown_keys(keys));
        let is_shared = node.members().iter().any(|member| member.is_merge)
            || (walk.trail.iter())
                .any(|it| it.index.is_none() || matches!(it.member.node.shape, Shape::Alias(_)));
        if is_shared {
            let message = format!(
                "an alias or a merge would leave {place} with a value that was not asked for\n\
                 to change every place that shares the text, use edit_file; or first give {place} a value of its own"
            );
            return Ok(ToolError::value(message).with_code("shared-key"));
        }
        if node.form == Form::Block
            && node.as_str().is_some()
            && self.text[node.span.end..].trim().is_empty()
            && !self.saved.ends_with(['\n', '\r'])
        {
            let message = format!(
                "the file has no final newline, so a line after {place} would add one to that text\n\
                 if that does no harm, first append_file(path, \"\\n\")"
            );
            return Ok(ToolError::value(message).with_code("unsafe-edit"));
        }
        Ok(unwritable())
    }
}

/// Empty documents, as after a last `---`, leave no doubt.
fn choose(documents: &[Rc<Node>], document: Option<i64>) -> Result<usize> {
    let count = documents.len() as i64;
    let mut filled = (0..documents.len()).filter(|&index| !documents[index].span.is_empty());
    match (document, filled.next(), filled.next()) {
        (Some(index), ..) if (-count..count).contains(&index) => {
            Ok(index.rem_euclid(count) as usize)
        }
        (Some(index), ..) => {
            let message = format!(
                "there is no document {index}; they count from 0, and the last is {}",
                count - 1
            );
            Err(ToolError::raise("IndexError", message).with_code("no-key"))
        }
        (None, first, None) => Ok(first.unwrap_or(0)),
        (None, ..) => Err(ToolError::value(format!(
            "it holds {count} documents; choose one, from document=0 to document={}",
            count - 1
        ))),
    }
}

/// Whether a key could not be one of a Python dict.
fn has_odd_key(value: &Value) -> bool {
    matches!(value, Value::Dict(pairs) if pairs.iter().any(|(key, _)| is_collection(key)))
        || value.parts().any(has_odd_key)
}

fn unparsed(format: DataFormat, text: &str, fault: &ParseFault) -> ToolError {
    let (before, after) = text.split_at(fault.offset);
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let start = start.max(text.floor_char_boundary(fault.offset.saturating_sub(SHOWN_BYTES / 2)));
    let end = fault.offset + after.find('\n').unwrap_or(after.len());
    let line = &text[start..end.min(text.floor_char_boundary(start + SHOWN_BYTES))];
    let advice = match format == DataFormat::Yaml && text.contains("{{") {
        true => "a template is not YAML until it is rendered; use read_file and edit_file",
        false => "use read_file and edit_file",
    };
    ToolError::value(format!(
        "it cannot be read as {}: {}\nline {}: {}\n{advice}",
        format.name(),
        one_line(&fault.message),
        before.matches('\n').count() + 1,
        one_line(line.trim()),
    ))
    .with_code("unparsed")
}
