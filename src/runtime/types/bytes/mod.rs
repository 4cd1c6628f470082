//! `bytes`: its constructor, operators and table of methods. Those that `str` has too are in `text`.

pub mod hex;

use super::sequence::{self, Selection};
use super::text::edit::{self, Fill};
use super::text::{self, Same, StrOrBytes, charge_characters, search, split};
use super::{codecs, format};
use crate::runtime::builtins::REVERSED;
use crate::runtime::prelude::*;

pub static BYTES: Type = Type {
    constructor: Some(native!("bytes" => new(vm, source?, encoding?, errors?))),
    methods: METHODS,
    class_methods: natives! { "fromhex" => (hex::fromhex)(cls, string, /) },
    static_methods: natives! { maketrans(frm, to, /) },
    ..Type::named("bytes")
};

const METHODS: &[Native] = natives! {
    "capitalize" => (|bytes| recase(bytes, |previous, _| previous.is_none()))(self),
    "center" => (edit::center::<Bytes>)(self, width, fillchar = Fill::SPACE, /),
    "count" => (search::count::<Bytes>)(self, sub, start = None, end = None, /),
    "decode" => (codecs::decode)(self, encoding = "utf-8", errors = "strict"),
    "endswith" => (search::has_affix::<Bytes, true>)(self, suffix, start = None, end = None, /),
    "expandtabs" => (edit::expandtabs::<Bytes>)(self, tabsize = 8),
    "find" => (search::find::<Bytes, false>)(self, sub, start = None, end = None, /),
    "hex" => (hex::hex)(self, sep?, bytes_per_sep = 1),
    "index" => (search::index::<Bytes, false>)(self, sub, start = None, end = None, /),
    "isalnum" => (|bytes| consists_of(bytes, u8::is_ascii_alphanumeric))(self),
    "isalpha" => (|bytes| consists_of(bytes, u8::is_ascii_alphabetic))(self),
    isascii(self),
    "isdigit" => (|bytes| consists_of(bytes, u8::is_ascii_digit))(self),
    "islower" => (|bytes| is_cased(bytes, |_, _| false))(self),
    "isspace" => (|bytes| consists_of(bytes, |&byte| Bytes::is_space(byte.into())))(self),
    "istitle" => (|bytes| is_cased(bytes, starts_word))(self),
    "isupper" => (|bytes| is_cased(bytes, |_, _| true))(self),
    "join" => (edit::join::<Bytes>)(vm, self, iterable_of_bytes, /),
    "ljust" => (edit::ljust::<Bytes>)(self, width, fillchar = Fill::SPACE, /),
    "lower" => (|bytes| recase(bytes, |_, _| false))(self),
    "lstrip" => (split::strip::<Bytes, true, false>)(self, bytes = None, /),
    "partition" => (split::partition::<Bytes, false>)(self, sep, /),
    "removeprefix" => (search::remove_affix::<Bytes, false>)(self, prefix, /),
    "removesuffix" => (search::remove_affix::<Bytes, true>)(self, suffix, /),
    "replace" => (edit::replace::<Bytes>)(self, old, new, count = -1, /),
    "rfind" => (search::find::<Bytes, true>)(self, sub, start = None, end = None, /),
    "rindex" => (search::index::<Bytes, true>)(self, sub, start = None, end = None, /),
    "rjust" => (edit::rjust::<Bytes>)(self, width, fillchar = Fill::SPACE, /),
    "rpartition" => (split::partition::<Bytes, true>)(self, sep, /),
    "rsplit" => (split::rsplit::<Bytes>)(self, sep = None, maxsplit = -1),
    "rstrip" => (split::strip::<Bytes, false, true>)(self, bytes = None, /),
    "split" => (split::split::<Bytes>)(self, sep = None, maxsplit = -1),
    "splitlines" => (split::splitlines::<Bytes>)(self, keepends = false),
    "startswith" => (search::has_affix::<Bytes, false>)(self, prefix, start = None, end = None, /),
    "strip" => (split::strip::<Bytes, true, true>)(self, bytes = None, /),
    "swapcase" => (|bytes| recase(bytes, |_, byte| byte.is_ascii_lowercase()))(self),
    "title" => (|bytes| recase(bytes, starts_word))(self),
    translate(self, table, /, delete?),
    "upper" => (|bytes| recase(bytes, |_, _| true))(self),
    "zfill" => (edit::zfill::<Bytes>)(self, width, /),
};

fn new(
    vm: &mut Vm,
    source: Option<&Value>,
    encoding: Option<&str>,
    errors: Option<&str>,
) -> Result<Bytes> {
    match (source.map(Value::plain), encoding) {
        (Some(Value::Str(text)), Some(encoding)) => {
            codecs::encode(text, encoding, errors.unwrap_or("strict"))
        }
        (Some(Value::Str(_)), None) => {
            Err(Error::type_error("string argument without an encoding"))
        }
        (_, Some(_)) => Err(Error::type_error("encoding without a string argument")),
        _ if errors.is_some() => Err(Error::type_error("errors without a string argument")),
        (None, _) => Ok(Vec::new().into()),
        (Some(Value::Big(_)), _) => Err(text::oversized(&exc::OVERFLOW_ERROR)),
        (Some(source), _) => match source.as_int().map(usize::try_from) {
            Some(Ok(count)) => meter::reserve(count).map(|()| vec![0; count].into()),
            Some(Err(_)) => Err(Error::value_error("negative count")),
            None => from_iterable(vm, source),
        },
    }
}

/// The bytes of a `bytes`, or of an iterable of numbers.
pub fn from_iterable(vm: &mut Vm, source: &Value) -> Result<Bytes> {
    let items = match source {
        Value::Bytes(bytes) => return Ok(bytes.clone()),
        Value::Str(_) => None,
        _ => source.try_iter()?,
    };
    let items = items.ok_or_else(|| {
        Error::type_error(format!(
            "cannot convert '{}' object to bytes",
            source.type_name()
        ))
    })?;
    let mut bytes = Vec::new();
    while let Some(item) = items.next(vm)? {
        let byte = if let Value::Big(_) = item {
            None
        } else {
            u8::try_from(item.to_index()?).ok()
        };
        meter::reserve(bytes.len())?;
        bytes.push(byte.ok_or_else(|| Error::value_error("bytes must be in range(0, 256)"))?);
    }
    Ok(bytes.into())
}

fn consists_of(bytes: &Bytes, test: impl Fn(&u8) -> bool) -> Result<bool> {
    charge_characters(bytes.len())?;
    Ok(!bytes.is_empty() && bytes.iter().all(test))
}

fn isascii(bytes: &Bytes) -> Result<bool> {
    meter::charge_bytes(bytes.len())?;
    Ok(bytes.is_ascii())
}

fn starts_word(previous: Option<u8>, _: u8) -> bool {
    !previous.is_some_and(|byte| byte.is_ascii_alphabetic())
}

/// The bytes, with each letter in the case that `is_upper` picks from the previous byte and this one.
fn cased(bytes: &[u8], is_upper: impl Fn(Option<u8>, u8) -> bool) -> impl Iterator<Item = u8> {
    let mut previous = None;
    bytes.iter().map(move |&byte| {
        if is_upper(previous.replace(byte), byte) {
            byte.to_ascii_uppercase()
        } else {
            byte.to_ascii_lowercase()
        }
    })
}

fn recase(bytes: &Bytes, is_upper: impl Fn(Option<u8>, u8) -> bool) -> Result<Bytes> {
    meter::reserve(bytes.len())?;
    Ok(cased(bytes, is_upper).collect::<Vec<u8>>().into())
}

/// Whether there are letters, and [`recase`] would change none.
fn is_cased(bytes: &Bytes, is_upper: impl Fn(Option<u8>, u8) -> bool) -> Result<bool> {
    charge_characters(bytes.len())?;
    Ok(bytes.iter().any(u8::is_ascii_alphabetic)
        && cased(bytes, is_upper).eq(bytes.iter().copied()))
}

fn maketrans(Same(from): Same<Bytes>, Same(to): Same<Bytes>) -> Result<Bytes> {
    if from.len() != to.len() {
        return Err(Error::value_error(
            "maketrans arguments must have same length",
        ));
    }
    charge_characters(from.len())?;
    let mut table: Vec<u8> = (0..=u8::MAX).collect();
    from.iter()
        .zip(to.iter())
        .for_each(|(&from, &to)| table[usize::from(from)] = to);
    Ok(table.into())
}

fn translate(
    bytes: &Bytes,
    table: Option<Same<Bytes>>,
    delete: Option<Same<Bytes>>,
) -> Result<Bytes> {
    if table.as_ref().is_some_and(|Same(table)| table.len() != 256) {
        return Err(Error::value_error(
            "translation table must be 256 characters long",
        ));
    }
    let delete = delete.map_or(&[][..], |Same(delete)| delete);
    charge_characters(bytes.len() + delete.len())?;
    let mut becomes: [Option<u8>; 256] = std::array::from_fn(|byte| {
        Some(table.as_ref().map_or(byte as u8, |Same(table)| table[byte]))
    });
    delete
        .iter()
        .for_each(|&byte| becomes[usize::from(byte)] = None);
    let mut out = Bytes::buffer(bytes.len())?;
    out.extend(bytes.iter().filter_map(|&byte| becomes[usize::from(byte)]));
    Ok(out.into())
}

fn slice(bytes: &Bytes, slice: &Slice) -> Result<Bytes> {
    let selection = Selection::of(slice, bytes.len())?;
    meter::reserve(selection.count)?;
    if let Some(positions) = selection.contiguous() {
        return Ok(bytes.piece(positions));
    }
    charge_characters(selection.count)?;
    let picked: Vec<u8> = selection
        .positions()
        .map(|position| bytes[position])
        .collect();
    Ok(picked.into())
}

impl Object for Bytes {
    fn class(&self) -> &'static Type {
        &BYTES
    }

    fn iterate_back(&self, _: &Value) -> Result<Option<Iter>> {
        let bytes = self.clone();
        let byte = move |at: usize| Some(Value::Int(bytes[at].into()));
        Ok(Some(sequence::backwards(&REVERSED, self.len(), byte)))
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        super::str::write_bytes_repr(&mut out.text, self)
    }

    fn length(&self) -> Option<usize> {
        Some(self.len())
    }

    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        match (op, left, right) {
            (BinaryOp::Add, Value::Bytes(left), Value::Bytes(right)) => {
                meter::reserve(left.len() + right.len())?;
                Ok(Some(Value::Bytes(
                    [left.raw(), right.raw()].concat().into(),
                )))
            }
            (BinaryOp::Add, Value::Bytes(_), _) => Err(Error::type_error(format!(
                "can't concat {} to bytes",
                right.type_name()
            ))),
            (BinaryOp::Mul, Value::Bytes(bytes), count)
            | (BinaryOp::Mul, count, Value::Bytes(bytes)) => {
                edit::repeat(bytes, count, |count| bytes.repeat(count))
            }
            (BinaryOp::Mod, Value::Bytes(template), values) => {
                Ok(Some(format::percent_bytes(vm, template, values)?.into()))
            }
            _ => Ok(None),
        }
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        let needle = match item.plain() {
            Value::Bytes(needle) => needle,
            Value::Bool(_) | Value::Int(_) | Value::Big(_) => search::one_byte(item)?,
            _ => return Err(text::not_bytes(item)),
        };
        Ok(Some(search::first(self, needle).is_some()))
    }

    fn get_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        match key.plain() {
            Value::Slice(key) => slice(self, key).map(Value::Bytes),
            Value::Big(_) => Err(text::oversized(&exc::INDEX_ERROR)),
            Value::Int(_) | Value::Bool(_) => sequence::position_of_key(key, self.len())
                .map(|position| Value::Int(self[position].into()))
                .ok_or_else(|| Error::index_error("index out of range")),
            _ => Err(Error::type_error(format!(
                "byte indices must be integers or slices, not {}",
                key.type_name()
            ))),
        }
    }
}
