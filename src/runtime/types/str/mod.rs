//! `str`: its constructor, operators and table of methods. Those that `bytes` has too are in `text`.

pub mod case;
mod repr;
mod translate;

pub use repr::{escape_non_ascii, write_bytes_repr, write_escape, write_repr};
pub use text::edit::expandtabs;

use super::sequence::{self, Selection};
use super::text::edit::{self, Fill};
use super::text::{self, scan, search, split};
use super::{codecs, format};
use crate::base::unicode::{self, Case, Class};
use crate::runtime::builtins::REVERSED;
use crate::runtime::prelude::*;

pub static STR: Type = Type {
    constructor: Some(native!("str" => new(object?, encoding?, errors?))),
    methods: METHODS,
    static_methods: natives! { "maketrans" => (translate::maketrans)(x, y?, z?, /) },
    ..Type::named("str")
};

const METHODS: &[Native] = natives! {
    "capitalize" => (case::capitalize)(self),
    "casefold" => (|text| case::convert(text, Case::Folded))(self),
    "center" => (edit::center::<Str>)(self, width, fillchar = Fill::SPACE, /),
    "count" => (search::count::<Str>)(self, sub, start = None, end = None, /),
    "encode" => (codecs::encode)(self, encoding = "utf-8", errors = "strict"),
    "endswith" => (search::has_affix::<Str, true>)(self, suffix, start = None, end = None, /),
    "expandtabs" => (edit::expandtabs::<Str>)(self, tabsize = 8),
    "find" => (search::find::<Str, false>)(self, sub, start = None, end = None, /),
    "format" => (format::with_arguments)(vm, self, *args, **kwargs),
    "format_map" => (format::with_mapping)(vm, self, mapping, /),
    "index" => (search::index::<Str, false>)(self, sub, start = None, end = None, /),
    "isalnum" => (|text| consists_of(text, |it| Class::ALNUM.contains(it)))(self),
    "isalpha" => (|text| consists_of(text, |it| Class::ALPHA.contains(it)))(self),
    "isascii" => (Str::is_ascii)(self),
    "isdecimal" => (|text| consists_of(text, |it| Class::DECIMAL.contains(it)))(self),
    "isdigit" => (|text| consists_of(text, |it| Class::DIGIT.contains(it)))(self),
    isidentifier(self),
    "islower" => (|text| case::is_all(text, Class::LOWER))(self),
    "isnumeric" => (|text| consists_of(text, |it| Class::NUMERIC.contains(it)))(self),
    isprintable(self),
    "isspace" => (|text| consists_of(text, unicode::is_space))(self),
    "istitle" => (case::istitle)(self),
    "isupper" => (|text| case::is_all(text, Class::UPPER))(self),
    "join" => (edit::join::<Str>)(vm, self, iterable, /),
    "ljust" => (edit::ljust::<Str>)(self, width, fillchar = Fill::SPACE, /),
    "lower" => (|text| case::convert(text, Case::Lower))(self),
    "lstrip" => (split::strip::<Str, true, false>)(self, chars = None, /),
    "partition" => (split::partition::<Str, false>)(self, sep, /),
    "removeprefix" => (search::remove_affix::<Str, false>)(self, prefix, /),
    "removesuffix" => (search::remove_affix::<Str, true>)(self, suffix, /),
    "replace" => (edit::replace::<Str>)(self, old, new, /, count = -1),
    "rfind" => (search::find::<Str, true>)(self, sub, start = None, end = None, /),
    "rindex" => (search::index::<Str, true>)(self, sub, start = None, end = None, /),
    "rjust" => (edit::rjust::<Str>)(self, width, fillchar = Fill::SPACE, /),
    "rpartition" => (split::partition::<Str, true>)(self, sep, /),
    "rsplit" => (split::rsplit::<Str>)(self, sep = None, maxsplit = -1),
    "rstrip" => (split::strip::<Str, false, true>)(self, chars = None, /),
    "split" => (split::split::<Str>)(self, sep = None, maxsplit = -1),
    "splitlines" => (split::splitlines::<Str>)(self, keepends = false),
    "startswith" => (search::has_affix::<Str, false>)(self, prefix, start = None, end = None, /),
    "strip" => (split::strip::<Str, true, true>)(self, chars = None, /),
    "swapcase" => (case::swapcase)(self),
    "title" => (case::title)(self),
    "translate" => (translate::translate)(vm, self, table, /),
    "upper" => (|text| case::convert(text, Case::Upper))(self),
    "zfill" => (edit::zfill::<Str>)(self, width, /),
};

fn new(object: Option<&Value>, encoding: Option<&str>, errors: Option<&str>) -> Result<Str> {
    match object {
        None => Ok(Str::empty()),
        Some(object) if encoding.is_none() && errors.is_none() => object.to_str(),
        Some(Value::Bytes(bytes)) => codecs::decode(
            bytes,
            encoding.unwrap_or("utf-8"),
            errors.unwrap_or("strict"),
        ),
        Some(Value::Str(_)) => Err(Error::type_error("decoding str is not supported")),
        Some(other) => Err(Error::type_error(format!(
            "decoding to str: need a bytes-like object, {} found",
            other.type_name()
        ))),
    }
}

/// Whether there are characters, and all pass the test.
#[inline]
fn consists_of(text: &str, test: impl Fn(char) -> bool) -> Result<bool> {
    let stop = text.find(|character| !test(character));
    text::charge_characters(stop.unwrap_or(text.len()))?;
    Ok(stop.is_none() && !text.is_empty())
}

fn isidentifier(text: &str) -> Result<bool> {
    text::charge_characters(text.len())?;
    Ok(unicode::is_identifier(text))
}

fn isprintable(text: &str) -> Result<bool> {
    Ok(text.is_empty() || consists_of(text, |it| Class::PRINTABLE.contains(it))?)
}

/// `needle in text`.
#[inline(never)]
pub fn contains(text: &str, needle: &str) -> bool {
    search::first(text.as_bytes(), needle.as_bytes()).is_some()
}

/// The lines of `str.splitlines`.
pub fn lines(text: &str, keepends: bool) -> impl Iterator<Item = &str> {
    scan::lines(text.as_bytes(), true, keepends).map(|line| &text[line])
}

/// `text[slice]`.
pub fn slice(text: &Str, slice: &Slice) -> Result<Str> {
    let selection = Selection::of(slice, text.char_len())?;
    if let Some(positions) = selection.contiguous() {
        return text.characters(positions);
    }
    meter::reserve(selection.count)?;
    let stride = selection.step.unsigned_abs() as usize;
    // Unless the step is long, walking is quicker than finding each character by its position.
    if stride > 16 || selection.count == 0 {
        meter::charge(selection.count)?;
        return Ok(selection
            .positions()
            .filter_map(|at| text.char_at(at))
            .collect::<String>()
            .into());
    }
    text::charge_characters(selection.count * stride)?;
    let mut out = String::with_capacity(selection.count);
    if selection.step > 0 {
        let from_start = text[text.byte_offset(selection.start)..].chars();
        out.extend(from_start.step_by(stride).take(selection.count));
    } else {
        let from_start = text[..text.byte_offset(selection.start + 1)].chars().rev();
        out.extend(from_start.step_by(stride).take(selection.count));
    }
    Ok(out.into())
}

/// The character with a code point, for `%c` and the like. `None` if the number is beyond Unicode.
pub fn character(code: i64) -> Result<Option<char>> {
    if (0xd800..0xe000).contains(&code) {
        return Err(Error::value_error(format!(
            "U+{code:04X} is a lone surrogate, which a str cannot hold here"
        )));
    }
    Ok(u32::try_from(code).ok().and_then(char::from_u32))
}

impl Object for Str {
    fn class(&self) -> &'static Type {
        &STR
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        let (text, mut end) = (self.clone(), self.len());
        Ok(Some(Iter::from_fn(&REVERSED, move |_| {
            let last = text[..end].chars().next_back();
            end -= last.map_or(0, char::len_utf8);
            Ok(last.map(Value::from))
        })))
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        repr::reserve(out.text.len(), self.as_bytes())?;
        write_repr(&mut out.text, self);
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        meter::reserve(out.text.len() + self.len())?;
        out.push(self);
        Ok(())
    }

    fn length(&self) -> Option<usize> {
        Some(self.char_len())
    }

    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        match (op, left, right) {
            (BinaryOp::Add, Value::Str(left), Value::Str(right)) => {
                Ok(Some(left.joined(right)?.into()))
            }
            (BinaryOp::Mul, Value::Str(text), count) | (BinaryOp::Mul, count, Value::Str(text)) => {
                edit::repeat(text, count, |count| text.repeat(count))
            }
            (BinaryOp::Mod, Value::Str(template), values) => {
                Ok(Some(format::percent(vm, template, values)?.into()))
            }
            _ => Ok(None),
        }
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        let Some(needle) = item.as_text() else {
            let given = item.type_name();
            return Err(Error::type_error(format!(
                "'in <string>' requires string as left operand, not {given}"
            )));
        };
        Ok(Some(contains(self, needle)))
    }

    fn get_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        match key.plain() {
            Value::Slice(key) => slice(self, key).map(Value::Str),
            Value::Big(_) => Err(text::oversized(&exc::INDEX_ERROR)),
            Value::Int(_) | Value::Bool(_) => sequence::position_of_key(key, self.char_len())
                .and_then(|position| self.char_at(position))
                .map(Value::from)
                .ok_or_else(|| Error::index_error("string index out of range")),
            _ => Err(Error::type_error(format!(
                "string indices must be integers, not '{}'",
                key.type_name()
            ))),
        }
    }
}
