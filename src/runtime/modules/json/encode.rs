//! [`Encoder`], the options of `json.dumps`, and the [`JsonWriter`] that writes one document with them.

use super::Options;
use super::encoder_class::ENCODER;
use super::strings::write_quoted;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::float;

/// An escape can be six times as long as its character.
const MOST_PER_BYTE: usize = 6;

pub(super) const NAMES: [&str; 8] = [
    "skipkeys",
    "ensure_ascii",
    "check_circular",
    "allow_nan",
    "sort_keys",
    "indent",
    "separators",
    "default",
];

#[cold]
pub(super) fn not_serializable(value: &Value) -> Error {
    let name = value.short_type_name();
    Error::type_error(format!("Object of type {name} is not JSON serializable"))
}

pub(super) struct Encoder {
    skip_keys: bool,
    ensure_ascii: bool,
    check_circular: bool,
    allow_nan: bool,
    sort_keys: bool,
    indent: Option<Str>,
    pub item_separator: Str,
    pub key_separator: Str,
    default: Option<Value>,
}

impl Encoder {
    pub fn new(vm: &mut Vm, options: Keywords) -> Result<Encoder> {
        let options = Options::new(&ENCODER, &NAMES, options)?;
        let indent = match &options.get("indent") {
            Some(indent) if let Some(text) = indent.as_text() => Some(text.clone()),
            Some(width) => Some(vm.binary(BinaryOp::Mul, &' '.into(), width)?.to_str()?),
            None => None,
        };
        let (item_separator, key_separator) = match &options.get("separators") {
            Some(pair) => separators(vm, pair)?,
            None => (
                if indent.is_some() { "," } else { ", " }.into(),
                ": ".into(),
            ),
        };
        Ok(Encoder {
            skip_keys: options.flag("skipkeys", false),
            ensure_ascii: options.flag("ensure_ascii", true),
            check_circular: options.flag("check_circular", true),
            allow_nan: options.flag("allow_nan", true),
            sort_keys: options.flag("sort_keys", false),
            indent,
            item_separator,
            key_separator,
            default: options.get("default"),
        })
    }

    /// The document, or as much of it as came before an error.
    pub fn write(&self, vm: &mut Vm, value: &Value) -> (String, Result<()>) {
        let line_start = if self.indent.is_some() { "\n" } else { "" }.to_owned();
        let mut writer = JsonWriter {
            options: self,
            out: String::new(),
            line_start,
            open: Vec::new(),
            held: Held::default(),
        };
        let outcome = writer.value(vm, value);
        (writer.out, outcome)
    }

    /// What stands for a value that JSON does not have.
    fn substitute(&self, vm: &mut Vm, value: &Value) -> Result<Value> {
        let default = self
            .default
            .as_ref()
            .ok_or_else(|| not_serializable(value))?;
        vm.call(default, std::slice::from_ref(value))
    }
}

fn separators(vm: &mut Vm, pair: &Value) -> Result<(Str, Str)> {
    let not_iterable = || {
        Error::type_error(format!(
            "cannot unpack non-iterable {} object",
            pair.type_name()
        ))
    };
    match &pair.try_iter()?.ok_or_else(not_iterable)?.collect(vm)?[..] {
        [Value::Str(item), Value::Str(key)] => Ok((item.clone(), key.clone())),
        [_, _] => Err(Error::type_error("separators must be a pair of str")),
        [_, _, ..] => Err(Error::value_error("too many values to unpack (expected 2)")),
        few => Err(Error::value_error(format!(
            "not enough values to unpack (expected 2, got {})",
            few.len()
        ))),
    }
}

pub(super) fn encode(vm: &mut Vm, encoder: &Encoder, value: &Value) -> Result<String> {
    let (text, outcome) = encoder.write(vm, value);
    outcome.map(|()| text)
}

struct JsonWriter<'a> {
    options: &'a Encoder,
    out: String,
    /// A newline and the present indentation, or nothing for a document on one line.
    line_start: String,
    /// The containers that are being written.
    open: Vec<usize>,
    held: Held,
}

impl JsonWriter<'_> {
    /// Makes room for `more` bytes, with some to spare for punctuation and numbers.
    #[inline(always)]
    fn room(&mut self, more: usize) -> Result<()> {
        let wanted = self.out.len() + more + 64;
        if wanted <= self.held.bytes() {
            Ok(())
        } else {
            self.grow(wanted)
        }
    }

    #[cold]
    fn grow(&mut self, wanted: usize) -> Result<()> {
        self.held.resize(wanted + wanted / 2)?;
        self.out.reserve_exact(self.held.bytes() - self.out.len());
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, value: &Value) -> Result<()> {
        match value {
            Value::Str(text) => self.string(text),
            _ => self.other_value(vm, value),
        }
    }

    /// A container stays borrowed while it is written, unless `default` could change it meanwhile.
    fn other_value(&mut self, vm: &mut Vm, value: &Value) -> Result<()> {
        let may_change = self.options.default.is_some();
        match value {
            Value::List(list) if may_change => self.array(vm, list.id(), &list.to_vec()?),
            Value::List(list) => self.array(vm, list.id(), &list.borrow()),
            Value::Tuple(tuple) => self.array(vm, tuple.id(), tuple),
            Value::Dict(dict) if may_change || self.options.sort_keys => {
                let entries = self.copied_entries(vm, dict)?;
                self.object(
                    vm,
                    dict.id(),
                    entries.iter().map(|(key, value)| (key, value)),
                )
            }
            Value::Dict(dict) => self.object(vm, dict.id(), dict.borrow().iter()),
            _ if self.scalar(value)? => Ok(()),
            _ if let Some(text) = value.as_str() => self.string(text),
            _ => self.substitute(vm, value),
        }
    }

    fn copied_entries(&self, vm: &mut Vm, dict: &Dict) -> Result<Vec<(Value, Value)>> {
        meter::reserve_values(3 * dict.len())?;
        let keys: List = dict.borrow().keys().cloned().collect::<Vec<Value>>().into();
        if self.options.sort_keys {
            vm.call_method(&keys.clone().into(), "sort", &[])?;
        }
        let entry = |key: &Value| Ok((key.clone(), dict.get(key)?.into()));
        keys.borrow().iter().map(entry).collect()
    }

    #[inline]
    fn string(&mut self, text: &str) -> Result<()> {
        self.room(text.len())?;
        if text.len() > 1024 {
            let escaped = text
                .bytes()
                .filter(|byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f..))
                .count();
            meter::reserve(escaped * MOST_PER_BYTE)?;
            meter::charge(escaped)?;
        }
        if self.options.ensure_ascii {
            write_quoted::<true>(&mut self.out, text);
        } else {
            write_quoted::<false>(&mut self.out, text);
        }
        Ok(())
    }

    /// Writes a number, a `bool` or `None`. Returns whether it was one.
    fn scalar(&mut self, value: &Value) -> Result<bool> {
        let out = &mut self.out;
        match value {
            Value::None => out.push_str("null"),
            Value::Bool(truth) => out.push_str(if truth.get() { "true" } else { "false" }),
            Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
            Value::Big(_) => value.write_str(out)?,
            Value::Float(number) if number.get().is_finite() => {
                float::write_repr(out, number.get())
            }
            Value::Float(_) if !self.options.allow_nan => {
                return Err(Error::value_error(format!(
                    "Out of range float values are not JSON compliant: {value:?}"
                )));
            }
            Value::Float(number) if number.get().is_nan() => out.push_str("NaN"),
            Value::Float(number) => out.push_str(if number.get() > 0.0 {
                "Infinity"
            } else {
                "-Infinity"
            }),
            _ => {
                return value
                    .as_int()
                    .map_or(Ok(false), |number| self.scalar(&number.into()));
            }
        }
        Ok(true)
    }

    #[inline]
    fn enter(&mut self, id: usize) -> Result<meter::Nested> {
        meter::charge(self.open.len() / 16)?;
        if self.options.check_circular && self.open.contains(&id) {
            return Err(Error::value_error("Circular reference detected"));
        }
        self.open.push(id);
        meter::nest(" while encoding a JSON object")
    }

    #[cold]
    fn substitute(&mut self, vm: &mut Vm, value: &Value) -> Result<()> {
        let _nested = self.enter(value.id())?;
        let substitute = self.options.substitute(vm, value)?;
        self.value(vm, &substitute)?;
        self.open.pop();
        Ok(())
    }

    /// Opens a container that has items.
    #[inline]
    fn begin(&mut self, id: usize, bracket: char) -> Result<meter::Nested> {
        let nested = self.enter(id)?;
        if let Some(indent) = &self.options.indent {
            self.room(self.line_start.len() + indent.len())?;
            self.line_start.push_str(indent);
        }
        self.out.push(bracket);
        self.out.push_str(&self.line_start);
        Ok(nested)
    }

    #[inline]
    fn separate(&mut self) -> Result<()> {
        self.room(self.options.item_separator.len() + self.line_start.len())?;
        push_short(&mut self.out, &self.options.item_separator);
        self.out.push_str(&self.line_start);
        Ok(())
    }

    #[inline]
    fn end(&mut self, bracket: char) -> Result<()> {
        self.open.pop();
        if let Some(indent) = &self.options.indent {
            self.line_start
                .truncate(self.line_start.len() - indent.len());
            self.room(self.line_start.len())?;
            self.out.push_str(&self.line_start);
        }
        self.out.push(bracket);
        Ok(())
    }

    fn array(&mut self, vm: &mut Vm, id: usize, items: &[Value]) -> Result<()> {
        let Some((first, rest)) = items.split_first() else {
            self.out.push_str("[]");
            return Ok(());
        };
        meter::charge(items.len())?;
        let _nested = self.begin(id, '[')?;
        self.value(vm, first)?;
        for item in rest {
            self.separate()?;
            self.value(vm, item)?;
        }
        self.end(']')
    }

    fn object<'v>(
        &mut self,
        vm: &mut Vm,
        id: usize,
        entries: impl Iterator<Item = (&'v Value, &'v Value)>,
    ) -> Result<()> {
        let _nested = self.begin(id, '{')?;
        let mut is_first = true;
        for (key, value) in entries {
            meter::charge(1)?;
            is_first &= !self.entry(vm, key, value, is_first)?;
        }
        if is_first {
            // With no key, or every key skipped, there are no lines inside the braces.
            self.out.truncate(self.out.len() - self.line_start.len());
            let closing = self.out.len();
            self.end('}')?;
            self.out.replace_range(closing.., "}");
            return Ok(());
        }
        self.end('}')
    }

    /// Returns whether the entry was written, and not skipped.
    #[inline]
    fn entry(&mut self, vm: &mut Vm, key: &Value, value: &Value, is_first: bool) -> Result<bool> {
        let spelt;
        let name = match key.as_str() {
            Some(name) => name,
            None => {
                spelt = self.other_key(key)?;
                let Some(name) = &spelt else { return Ok(false) };
                name
            }
        };
        if !is_first {
            self.separate()?;
        }
        self.string(name)?;
        push_short(&mut self.out, &self.options.key_separator);
        self.value(vm, value).map(|()| true)
    }

    /// The spelling of a key that is not a string, or `None` to skip it.
    #[cold]
    fn other_key(&mut self, key: &Value) -> Result<Option<String>> {
        let start = self.out.len();
        if self.scalar(key)? {
            Ok(Some(self.out.split_off(start)))
        } else if self.options.skip_keys {
            Ok(None)
        } else {
            let name = key.short_type_name();
            Err(Error::type_error(format!(
                "keys must be str, int, float, bool or None, not {name}"
            )))
        }
    }
}

/// `push_str`, without a call of `memcpy` for the usual separators.
#[inline(always)]
fn push_short(out: &mut String, text: &str) {
    match text {
        "," => out.push(','),
        ", " => out.push_str(", "),
        ": " => out.push_str(": "),
        _ => out.push_str(text),
    }
}
