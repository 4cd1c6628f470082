//! The `base64` module. `data-encoding` converts bases 16, 32 and 64, once what Python forgives has
//! been taken out here. Base 85 is in `base85`.

mod base85;

use std::borrow::Cow;
use std::sync::LazyLock;

use data_encoding::{BASE32, BASE32HEX, BASE64, Encoding, HEXUPPER};

use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    functions: natives! {
        b64encode(s, altchars = None),
        b64decode(s, altchars = None, validate = false),
        "standard_b64encode" => (|s| b64encode(s, None))(s),
        "standard_b64decode" => (|s| b64decode(s, None, false))(s),
        "urlsafe_b64encode" => (|s| b64encode(s, Some(Payload(b"-_"))))(s),
        "urlsafe_b64decode" => (|s| b64decode(s, Some(Digits::of(b"-_")), false))(s),
        encodebytes(s),
        "decodebytes" => (|Payload(s)| b64decode(Digits::of(s), None, false))(s),
        "b32encode" => (|Payload(s)| encode(s, &BASE32))(s),
        "b32hexencode" => (|Payload(s)| encode(s, &BASE32HEX))(s),
        b32decode(s, casefold = false, map01 = None),
        "b32hexdecode" => (|s: Digits, casefold| {
            decode_32(&s.folded(casefold).0, &LAX_32_HEX)
        })(s, casefold = false),
        "b16encode" => (|Payload(s)| encode(s, &HEXUPPER))(s),
        b16decode(s, casefold = false),
        "a85encode" => (base85::a85encode)(
            b, *, foldspaces = false, wrapcol = 0, pad = false, adobe = false
        ),
        "a85decode" => (base85::a85decode)(
            b, *, foldspaces = false, adobe = false, ignorechars = Payload(b" \t\n\r\x0b")
        ),
        "b85encode" => (|Payload(b), pad| base85::GIT.encode(b, pad))(b, pad = false),
        "b85decode" => (|b: Digits| base85::GIT.decode(&b.0))(b),
        "z85encode" => (|Payload(s)| base85::ZEROMQ.encode(s, false))(s),
        "z85decode" => (|s: Digits| base85::ZEROMQ.decode(&s.0))(s),
    },
    ..Module::named("base64")
};

pub(super) static ERROR: Type = Type {
    module: Some("binascii"),
    ..Type::extending("Error", &exc::VALUE_ERROR)
};

static LAX_64: LazyLock<Encoding> = LazyLock::new(|| lax(BASE64));
static LAX_32: LazyLock<Encoding> = LazyLock::new(|| lax(BASE32));
static LAX_32_HEX: LazyLock<Encoding> = LazyLock::new(|| lax(BASE32HEX));

/// A decoder of digits without padding, which ignores the last digit's spare bits as Python does.
fn lax(strict: Encoding) -> Encoding {
    let mut rules = strict.specification();
    (rules.padding, rules.check_trailing_bits) = (None, false);
    rules.encoding().unwrap_or(strict)
}

/// Bytes to encode.
pub(super) struct Payload<'a>(pub &'a [u8]);

/// Digits to decode, from `bytes` or from a `str` of ASCII.
pub(super) struct Digits<'a>(pub Cow<'a, [u8]>);

/// Charges for turning `bytes` into up to four times as many, with a copy on the way.
fn charged(bytes: &[u8]) -> Result<&[u8]> {
    meter::reserve(5 * bytes.len())?;
    meter::charge(bytes.len() / 8).map(|()| bytes)
}

impl<'a> FromArg<'a> for Payload<'a> {
    fn from_arg(value: &'a Value, _: Place) -> Result<Self> {
        match value {
            Value::Bytes(bytes) => charged(bytes).map(Payload),
            _ => Err(Error::type_error(format!(
                "a bytes-like object is required, not '{}'",
                value.type_name()
            ))),
        }
    }
}

impl<'a> FromArg<'a> for Digits<'a> {
    fn from_arg(value: &'a Value, _: Place) -> Result<Self> {
        match value.plain() {
            Value::Bytes(bytes) => charged(bytes).map(Digits::of),
            Value::Str(text) if text.is_ascii() => charged(text.as_bytes()).map(Digits::of),
            Value::Str(_) => Err(Error::value_error(
                "string argument should contain only ASCII characters",
            )),
            _ => Err(Error::type_error(format!(
                "argument should be a bytes-like object or ASCII string, not '{}'",
                value.short_type_name()
            ))),
        }
    }
}

impl<'a> Digits<'a> {
    fn of(digits: &'a [u8]) -> Digits<'a> {
        Digits(digits.into())
    }

    fn folded(mut self, casefold: bool) -> Self {
        if casefold {
            self.0.to_mut().make_ascii_uppercase();
        }
        self
    }

    fn replace(&mut self, from: [u8; 2], to: [u8; 2]) {
        for digit in self.0.to_mut() {
            *digit = from
                .iter()
                .rposition(|from| from == digit)
                .map_or(*digit, |at| to[at]);
        }
    }
}

/// The bytes of an option that must have `N` of them.
fn exactly<const N: usize>(option: &[u8]) -> Result<[u8; N]> {
    option.try_into().map_err(|_| {
        Error::new(
            &exc::ASSERTION_ERROR,
            format!("{:?}", Value::from(Bytes::from(option))),
        )
    })
}

fn encode(data: &[u8], encoding: &Encoding) -> Bytes {
    encoding.encode(data).into_bytes().into()
}

/// Undoes [`encode`], for digits without padding.
fn decode(digits: &[u8], encoding: &Encoding) -> Result<Bytes> {
    encoding.decode(digits).map(Bytes::from).map_err(|_| {
        let (base, symbols) = (1 << encoding.bit_width(), encoding.specification().symbols);
        // The crate looks at the length first, and Python at the digits.
        let has_stray = digits
            .iter()
            .any(|digit| !symbols.as_bytes().contains(digit));
        match base {
            _ if has_stray => Error::new(&ERROR, format!("Non-base{base} digit found")),
            16 => Error::new(&ERROR, "Odd-length string"),
            _ => Error::new(&ERROR, "Incorrect padding"),
        }
    })
}

fn b64encode(Payload(data): Payload, altchars: Option<Payload>) -> Result<Bytes> {
    let mut digits = Digits(BASE64.encode(data).into_bytes().into());
    if let Some(Payload(altchars)) = altchars {
        digits.replace(*b"+/", exactly(altchars)?);
    }
    Ok(digits.0.into_owned().into())
}

fn encodebytes(Payload(data): Payload) -> Bytes {
    encode(data, &BASE64)
        .chunks(76)
        .flat_map(|line| [line, b"\n"])
        .collect::<Vec<_>>()
        .concat()
        .into()
}

fn b64decode(mut digits: Digits, altchars: Option<Digits>, validate: bool) -> Result<Bytes> {
    if let Some(altchars) = altchars {
        digits.replace(exactly(&altchars.0)?, *b"+/");
    }
    decode(&unpadded(&digits.0, validate)?, &LAX_64)
}

/// The digits of a base 64 text. Unless it is to be validated, other characters and misplaced
/// padding are skipped.
fn unpadded(text: &[u8], validate: bool) -> Result<Vec<u8>> {
    let mut digits = Vec::with_capacity(text.len());
    let mut padding = 0;
    for &byte in text {
        let in_group = digits.len() % 4;
        let is_digit = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
        let fault = match byte {
            _ if !validate => None,
            b'=' if digits.is_empty() => Some("Leading padding not allowed"),
            b'=' if in_group == 1 => break,
            b'=' if in_group == 0 || in_group + padding == 4 => Some("Excess padding not allowed"),
            b'=' => None,
            _ if !is_digit => Some("Only base64 data is allowed"),
            _ if in_group + padding == 4 => Some("Excess data after padding"),
            _ => (padding > 0).then_some("Discontinuous padding not allowed"),
        };
        if let Some(fault) = fault {
            return Err(Error::new(&ERROR, fault));
        }
        if is_digit {
            digits.push(byte);
            padding = 0;
        }
        padding += usize::from(byte == b'=');
    }
    match digits.len() % 4 {
        1 => Err(Error::new(
            &ERROR,
            format!(
                "Invalid base64-encoded string: number of data characters ({}) cannot be 1 \
             more than a multiple of 4",
                digits.len()
            ),
        )),
        in_group @ 2.. if in_group + padding < 4 => Err(Error::new(&ERROR, "Incorrect padding")),
        _ => Ok(digits),
    }
}

fn b32decode(mut digits: Digits, casefold: bool, map01: Option<Digits>) -> Result<Bytes> {
    if let Some(one) = map01 {
        digits.replace(*b"01", [b'O', exactly::<1>(&one.0)?[0]]);
    }
    decode_32(&digits.folded(casefold).0, &LAX_32)
}

fn decode_32(text: &[u8], encoding: &Encoding) -> Result<Bytes> {
    let padding = text.iter().rev().take_while(|&&byte| byte == b'=').count();
    let decoded = text
        .len()
        .is_multiple_of(8)
        .then(|| decode(&text[..text.len() - padding], encoding))
        .transpose()?;
    decoded
        .filter(|_| matches!(padding, 0 | 1 | 3 | 4 | 6))
        .ok_or_else(|| Error::new(&ERROR, "Incorrect padding"))
}

fn b16decode(digits: Digits, casefold: bool) -> Result<Bytes> {
    decode(&digits.folded(casefold).0, &HEXUPPER)
}
