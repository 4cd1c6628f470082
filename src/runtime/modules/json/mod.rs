//! The `json` module. `decode` and `encode` do the work; this file takes their options from
//! keywords.

mod decode;
mod encode;
mod encoder_class;
mod strings;

use self::decode::Decoder;
use self::encode::Encoder;
use crate::runtime::native::unexpected_keyword;
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;

pub static MODULE: Module = Module {
    functions: natives! {
        loads(vm, s, *, cls = None, **options),
        load(vm, fp, *, cls = None, **options),
        dumps(vm, obj, *, cls = None, **options),
        dump(vm, obj, fp, *, cls = None, **options),
        "detect_encoding" => (|bytes: &Bytes| encoding_of(bytes))(b),
    },
    values: natives! { "decoder" => (|| &DECODER_MODULE)() },
    types: &[&DECODE_ERROR, &decode::DECODER, &encoder_class::ENCODER],
    ..Module::named("json")
};

/// Programs often spell the exception `json.decoder.JSONDecodeError`.
static DECODER_MODULE: Module = Module {
    types: &[&DECODE_ERROR, &decode::DECODER],
    ..Module::named("json.decoder")
};

static DECODE_ERROR: Type = Type {
    module: Some("json.decoder"),
    constructor: Some(native!("JSONDecodeError" => decode_error(msg, doc, pos))),
    attributes: &["msg", "doc", "pos", "lineno", "colno"],
    ..Type::extending("JSONDecodeError", &exc::VALUE_ERROR)
};

/// `pos` counts characters.
fn decode_error(msg: &str, doc: &Str, pos: i64) -> Exception {
    let before = &doc[..doc.byte_offset(pos.max(0) as usize)];
    let line = bytecount::count(before.as_bytes(), b'\n') + 1;
    let column = pos.saturating_sub(
        before
            .rfind('\n')
            .map_or(-1, |at| doc.char_offset(at) as i64),
    );
    Exception::new(
        &DECODE_ERROR,
        [format!("{msg}: line {line} column {column} (char {pos})").into()],
    )
    .with("msg", msg)
    .with("doc", doc)
    .with("pos", pos)
    .with("lineno", line)
    .with("colno", column)
}

/// The keyword arguments of a class, which `dumps` and `loads` pass on.
struct Options(Keywords);

impl Options {
    fn new(class: &Type, known: &[&str], given: Keywords) -> Result<Options> {
        if let Some((name, _)) = given
            .iter()
            .find(|(name, _)| !known.contains(&name.as_str()))
        {
            let fault = unexpected_keyword(name, known.iter().copied());
            return Err(Error::type_error(format!(
                "{}.__init__() {fault}",
                class.name
            )));
        }
        Ok(Options(given))
    }

    fn find(&self, wanted: &str) -> Option<&Value> {
        self.0
            .iter()
            .find(|(name, _)| name.as_str() == wanted)
            .map(|(_, value)| value)
    }

    /// An option that is neither left out nor `None`.
    fn get(&self, name: &str) -> Option<Value> {
        self.find(name).filter(|value| !value.is_none()).cloned()
    }

    fn flag(&self, name: &str, default: bool) -> bool {
        self.find(name).map_or(default, Value::truth)
    }
}

fn loads(vm: &mut Vm, s: &Value, cls: Option<&Value>, options: Keywords) -> Result<Value> {
    let text = match s.plain() {
        Value::Str(text) if text.starts_with('\u{feff}') => {
            return Err(
                decode_error("Unexpected UTF-8 BOM (decode using utf-8-sig)", text, 0).into(),
            );
        }
        Value::Str(text) => text.clone(),
        Value::Bytes(bytes) => codecs::decode(bytes, encoding_of(bytes), "strict")?,
        _ => {
            let given = s.short_type_name();
            return Err(Error::type_error(format!(
                "the JSON object must be str, bytes or bytearray, not {given}"
            )));
        }
    };
    if cls.is_some_and(|given| !given.is(&Value::Type(&decode::DECODER))) {
        return Err(Error::type_error(
            "cls must be None or json.JSONDecoder; use the hooks, like object_hook=",
        ));
    }
    decode::decode(vm, &Decoder::new(options)?, &text)
}

/// A document begins with ASCII, so without a byte order mark its zeros tell the encoding.
fn encoding_of(bytes: &[u8]) -> &'static str {
    match bytes {
        [0, 0, 0xfe, 0xff, ..] | [0xff, 0xfe, 0, 0, ..] => "utf-32",
        [0xfe, 0xff, ..] | [0xff, 0xfe, ..] => "utf-16",
        [0xef, 0xbb, 0xbf, ..] => "utf-8-sig",
        [0, 0, _, _, ..] => "utf-32-be",
        [0, _, _, _, ..] | [0, _] => "utf-16-be",
        [_, 0, 0, 0, ..] => "utf-32-le",
        [_, 0, _, _, ..] | [_, 0] => "utf-16-le",
        _ => "utf-8",
    }
}

fn load(vm: &mut Vm, fp: &Value, cls: Option<&Value>, options: Keywords) -> Result<Value> {
    let text = vm.call_method(fp, "read", &[])?;
    loads(vm, &text, cls, options)
}

/// `cls(**options)`. As in CPython, it is given every option.
fn encoder_of(vm: &mut Vm, cls: &Value, options: Keywords) -> Result<Value> {
    let (names, values): (Vec<_>, Vec<_>) =
        encoder_class::with_defaults(options).into_iter().unzip();
    let (values, names) = (&values, &names);
    vm.call_with(cls, Args { values, names })
}

fn dumps(vm: &mut Vm, obj: &Value, cls: Option<&Value>, options: Keywords) -> Result<Value> {
    if let Some(cls) = cls {
        let encoder = encoder_of(vm, cls, options)?;
        return vm.call_method(&encoder, "encode", std::slice::from_ref(obj));
    }
    let encoder = Encoder::new(vm, options)?;
    encode::encode(vm, &encoder, obj).map(Value::from)
}

fn dump(
    vm: &mut Vm,
    obj: &Value,
    fp: &Value,
    cls: Option<&Value>,
    options: Keywords,
) -> Result<()> {
    if let Some(cls) = cls {
        let encoder = encoder_of(vm, cls, options)?;
        let chunks = vm
            .call_method(&encoder, "iterencode", std::slice::from_ref(obj))?
            .iter()?;
        while let Some(chunk) = chunks.next(vm)? {
            vm.call_method(fp, "write", &[chunk])?;
        }
        return Ok(());
    }
    let (text, outcome) = Encoder::new(vm, options)?.write(vm, obj);
    // CPython writes as it goes, so what came before an exception is in the file.
    if !text.is_empty()
        && outcome
            .as_ref()
            .err()
            .is_none_or(|error| error.exception().is_some())
    {
        vm.call_method(fp, "write", &[text.into()])?;
    }
    outcome
}
