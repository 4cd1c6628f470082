//! [`Decoder`], which is `json.JSONDecoder`, and the [`JsonParser`] that reads one document with its
//! options.

use super::strings::{plain_run, unescaped};
use super::{Options, decode_error};
use crate::runtime::prelude::*;
use crate::runtime::types::int;

/// Documents repeat their keys and many short values, so recent ones are kept and shared.
const MAX_SHARED_BYTES: usize = 24;
const MAX_RECENT: usize = 1024;
const TEXT_BYTES_PER_RECENT: usize = 64;
/// A longer string with escapes keeps the buffer that it was put together in.
const MAX_COPIED_BYTES: usize = 1024;

const BYTES_PER_STEP: usize = 8;
const CHARGED_AT_ONCE: usize = 1024;

pub(super) static DECODER: Type = Type {
    module: Some("json.decoder"),
    constructor: Some(native!("JSONDecoder" => (Decoder::new)(**options))),
    methods: natives! { decode(vm, self, s), raw_decode(vm, self, s, idx = 0) },
    ..Type::named("JSONDecoder")
};

pub(super) struct Decoder {
    object_hook: Option<Value>,
    object_pairs_hook: Option<Value>,
    parse_float: Option<Value>,
    parse_int: Option<Value>,
    parse_constant: Option<Value>,
    allows_control_characters: bool,
}

impl Decoder {
    pub fn new(options: Keywords) -> Result<Decoder> {
        const NAMES: [&str; 6] = [
            "object_hook",
            "parse_float",
            "parse_int",
            "parse_constant",
            "strict",
            "object_pairs_hook",
        ];
        let options = Options::new(&DECODER, &NAMES, options)?;
        Ok(Decoder {
            object_hook: options.get("object_hook"),
            object_pairs_hook: options.get("object_pairs_hook"),
            parse_float: options.get("parse_float"),
            parse_int: options.get("parse_int"),
            parse_constant: options.get("parse_constant"),
            allows_control_characters: !options.flag("strict", true),
        })
    }
}

impl Instance for Decoder {
    const NAME: &'static str = "JSONDecoder";
}

impl Object for Decoder {
    fn class(&self) -> &'static Type {
        &DECODER
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }
}

pub(super) fn decode(vm: &mut Vm, decoder: &Decoder, text: &Str) -> Result<Value> {
    let mut parser = JsonParser::new(decoder, text, 0);
    parser.skip_space();
    let value = parser.value(vm)?;
    let extra = parser.skip_space();
    parser.charge()?;
    match extra {
        Some(_) => Err(parser.error("Extra data", parser.at)),
        None => Ok(value),
    }
}

fn raw_decode(vm: &mut Vm, decoder: &Decoder, text: &Str, idx: i64) -> Result<(Value, usize)> {
    let start = usize::try_from(idx).map_err(|_| Error::value_error("idx cannot be negative"))?;
    if start > text.char_len() {
        return Err(decode_error("Expecting value", text, idx).into());
    }
    let mut parser = JsonParser::new(decoder, text, text.byte_offset(start));
    let value = parser.value(vm)?;
    parser.charge()?;
    Ok((value, text.char_offset(parser.at)))
}

struct JsonParser<'a> {
    options: &'a Decoder,
    text: &'a Str,
    bytes: &'a [u8],
    at: usize,
    /// How much of the text has been charged for.
    charged: usize,
    /// The items of the arrays and objects that are open, so that each is made once, at its final
    /// size.
    pending: Vec<Value>,
    /// Short strings, each in the place that its hash picks. The length is a power of two.
    recent: Vec<Option<Str>>,
    /// Where a string with escapes is put together.
    unescaped: String,
}

impl<'a> JsonParser<'a> {
    fn new(options: &'a Decoder, text: &'a Str, at: usize) -> JsonParser<'a> {
        let places = (text.len() / TEXT_BYTES_PER_RECENT)
            .min(MAX_RECENT)
            .next_power_of_two();
        JsonParser {
            options,
            text,
            bytes: text.as_bytes(),
            at,
            charged: at,
            pending: Vec::new(),
            recent: vec![None; places],
            unescaped: String::new(),
        }
    }

    #[cold]
    fn error(&self, message: &str, at: usize) -> Error {
        meter::charge_later(at);
        decode_error(message, self.text, self.text.char_offset(at) as i64).into()
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    /// Moves to the next byte that is not white space, and returns it.
    #[inline(always)]
    fn skip_space(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                b'\n' => {
                    self.at += 1;
                    self.skip_indentation();
                }
                b' ' | b'\t' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn skip_indentation(&mut self) {
        while let Some(&word) = self.bytes[self.at..].first_chunk() {
            let others = u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8]);
            self.at += others.trailing_zeros() as usize / 8;
            if others != 0 {
                return;
            }
        }
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.bytes[self.at..].starts_with(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    /// Charges for the text that has been read since the last charge.
    fn charge(&mut self) -> Result<()> {
        let start = std::mem::replace(&mut self.charged, self.at);
        meter::charge((self.at - start) / BYTES_PER_STEP)
    }

    #[inline(always)]
    fn value(&mut self, vm: &mut Vm) -> Result<Value> {
        if self.at - self.charged >= CHARGED_AT_ONCE {
            self.charge()?;
        }
        match self.peek() {
            Some(b'"') => self.string().map(Value::Str),
            Some(b'{') => self.object(vm),
            Some(b'[') => self.array(vm),
            Some(b'n') if self.eat("null") => Ok(Value::None),
            Some(b't') if self.eat("true") => Ok(true.into()),
            Some(b'f') if self.eat("false") => Ok(false.into()),
            _ => self.number(vm),
        }
    }

    #[inline(always)]
    fn keep(&mut self, item: Value) -> Result<()> {
        if self.pending.len() == self.pending.capacity() {
            meter::reserve_values(2 * self.pending.len())?;
        }
        self.pending.push(item);
        Ok(())
    }

    /// Steps over an opening bracket, and over the closing one if it follows. Returns whether an
    /// item comes.
    #[inline(always)]
    fn first_item(&mut self, close: u8) -> bool {
        self.at += 1;
        let is_empty = self.skip_space() == Some(close);
        self.at += usize::from(is_empty);
        !is_empty
    }

    /// Steps over a comma or the closing bracket. Returns whether an item comes.
    #[inline(always)]
    fn next_item(&mut self, close: u8) -> Result<bool> {
        let (byte, at) = (self.skip_space(), self.at);
        self.at += 1;
        match byte {
            Some(b',') if self.skip_space() != Some(close) => Ok(true),
            Some(b',') if close == b']' => {
                Err(self.error("Illegal trailing comma before end of array", at))
            }
            Some(b',') => Err(self.error("Illegal trailing comma before end of object", at)),
            _ if byte == Some(close) => Ok(false),
            _ => Err(self.error("Expecting ',' delimiter", at)),
        }
    }

    #[inline(never)]
    fn array(&mut self, vm: &mut Vm) -> Result<Value> {
        let _nested = meter::nest(" while decoding a JSON array from a unicode string")?;
        let start = self.pending.len();
        let mut more = self.first_item(b']');
        while more {
            let item = self.value(vm)?;
            self.keep(item)?;
            more = self.next_item(b']')?;
        }
        Ok(self.pending.split_off(start).into())
    }

    #[inline(never)]
    fn object(&mut self, vm: &mut Vm) -> Result<Value> {
        let _nested = meter::nest(" while decoding a JSON object from a unicode string")?;
        let start = self.pending.len();
        let mut more = self.first_item(b'}');
        while more {
            let key = self.key()?;
            self.keep(key.into())?;
            if self.skip_space() != Some(b':') {
                return Err(self.error("Expecting ':' delimiter", self.at));
            }
            self.at += 1;
            self.skip_space();
            let value = self.value(vm)?;
            self.keep(value)?;
            more = self.next_item(b'}')?;
        }
        self.finish_object(vm, start)
    }

    #[inline(never)]
    fn finish_object(&mut self, vm: &mut Vm, start: usize) -> Result<Value> {
        let mut items = self.pending.drain(start..);
        let count = items.len() / 2;
        let pairs = std::iter::from_fn(|| Some((items.next()?, items.next()?)));
        if let Some(hook) = &self.options.object_pairs_hook {
            return vm.call(hook, &[Value::list(pairs)]);
        }
        let mut table = Table::new();
        table.reserve(count)?;
        for (key, value) in pairs {
            table.insert(key, value)?;
        }
        let object = Dict::from(table).into();
        match &self.options.object_hook {
            Some(hook) => vm.call(hook, &[object]),
            None => Ok(object),
        }
    }

    #[inline]
    fn key(&mut self) -> Result<Str> {
        if self.peek() != Some(b'"') {
            return Err(self.error("Expecting property name enclosed in double quotes", self.at));
        }
        self.string()
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Str> {
        let Some(text) = self.plain_string() else {
            return self.escaped_string();
        };
        if text.len() > MAX_SHARED_BYTES {
            return Ok(self.text.part(text));
        }
        let place = Str::hash_of(text) as usize & (self.recent.len() - 1);
        Ok(match &mut self.recent[place] {
            Some(known) if same_bytes(known.as_bytes(), text.as_bytes()) => known.clone(),
            place => place.insert(self.text.part(text)).clone(),
        })
    }

    /// Reads the string that begins here, if it has no escapes.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let start = self.at + 1;
        let end = start + plain_run::<false>(&self.bytes[start..]);
        (self.bytes.get(end) == Some(&b'"')).then(|| {
            self.at = end + 1;
            &self.text.as_str()[start..end]
        })
    }

    fn escaped_string(&mut self) -> Result<Str> {
        let quote = self.at;
        let mut text = std::mem::take(&mut self.unescaped);
        text.clear();
        self.at += 1;
        loop {
            let stop = self.at + plain_run::<false>(&self.bytes[self.at..]);
            text.push_str(&self.text[self.at..stop]);
            self.at = stop + 1;
            match self.bytes[stop..] {
                [b'"', ..] if text.len() > MAX_COPIED_BYTES => return Ok(text.into()),
                [b'"', ..] => {
                    self.unescaped = text;
                    return Ok(self.unescaped.as_str().into());
                }
                [] | [b'\\'] => return Err(self.error("Unterminated string starting at", quote)),
                [b'\\', b'u', ..] => text.push(self.unicode_escape()?),
                [b'\\', letter, ..] => {
                    text.push(
                        unescaped(letter).ok_or_else(|| self.error("Invalid \\escape", stop))?,
                    );
                    self.at += 1;
                }
                [control, ..] if self.options.allows_control_characters => {
                    text.push(char::from(control))
                }
                _ => return Err(self.error("Invalid control character at", stop)),
            }
        }
    }

    /// Reads from the `u` of an escape, and goes on to the second half of a surrogate pair.
    fn unicode_escape(&mut self) -> Result<char> {
        let start = self.at - 1;
        let first = self.code_unit()?;
        let is_paired =
            (0xd800..0xdc00).contains(&first) && self.bytes[self.at..].starts_with(b"\\u");
        self.at += usize::from(is_paired);
        let second = is_paired.then(|| self.code_unit()).transpose()?;
        char::decode_utf16([first].into_iter().chain(second))
            .next()
            .and_then(|it| it.ok())
            .ok_or_else(|| {
                // The document is valid, so this is not the error that programs catch to skip a bad
                // one.
                let at = self.text.char_offset(start);
                Error::value_error(format!(
                    "a str cannot hold the lone surrogate \\u{first:04x} (char {at})"
                ))
            })
    }

    fn code_unit(&mut self) -> Result<u16> {
        let digits = self.bytes.get(self.at + 1..self.at + 5);
        let add = |unit: u16, &digit: &u8| Some(unit << 4 | char::from(digit).to_digit(16)? as u16);
        let unit = digits.and_then(|digits| digits.iter().try_fold(0, add));
        let unit = unit.ok_or_else(|| self.error("Invalid \\uXXXX escape", self.at))?;
        self.at += 5;
        Ok(unit)
    }

    fn digits_end(&self, start: usize) -> usize {
        start
            + self.bytes[start..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count()
    }

    #[inline(never)]
    fn number(&mut self, vm: &mut Vm) -> Result<Value> {
        let start = self.at;
        let digits = start + usize::from(self.peek() == Some(b'-'));
        let whole = match self.bytes.get(digits) {
            Some(b'0') => digits + 1,
            Some(b'1'..=b'9') => self.digits_end(digits),
            _ => return self.constant(vm),
        };
        let fraction = match self.bytes[whole..] {
            [b'.', b'0'..=b'9', ..] => self.digits_end(whole + 1),
            _ => whole,
        };
        self.at = match self.bytes[fraction..] {
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                self.digits_end(fraction + 2)
            }
            _ => fraction,
        };
        let (text, is_whole) = (&self.text[start..self.at], self.at == whole);
        match if is_whole {
            &self.options.parse_int
        } else {
            &self.options.parse_float
        } {
            Some(hook) => vm.call(hook, &[text.into()]),
            None if is_whole => text
                .parse()
                .map(Value::Int)
                .or_else(|_| int::parse(text, 10)),
            None => text
                .parse::<f64>()
                .map(Value::from)
                .map_err(|_| self.error("Expecting value", start)),
        }
    }

    #[cold]
    fn constant(&mut self, vm: &mut Vm) -> Result<Value> {
        let constants = [
            ("NaN", f64::NAN),
            ("Infinity", f64::INFINITY),
            ("-Infinity", f64::NEG_INFINITY),
        ];
        match (
            constants.into_iter().find(|(name, _)| self.eat(name)),
            &self.options.parse_constant,
        ) {
            (Some((name, _)), Some(hook)) => vm.call(hook, &[name.into()]),
            (Some((_, number)), None) => Ok(number.into()),
            (None, _) => Err(self.error("Expecting value", self.at)),
        }
    }
}
