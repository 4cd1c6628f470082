//! How a [`Spec`] writes integers and floats: their digits, sign, prefix, grouping and padding.

use std::borrow::Cow;

use num_traits::Signed;

use super::spec::{Align, Spec};
use super::unknown_code;
use crate::runtime::prelude::*;
use crate::runtime::types::float::decimal;
use crate::runtime::types::text::{StrOrBytes, charge_characters};
use crate::runtime::types::{int, str};

impl Spec {
    pub(super) fn write_int(&self, out: &mut String, value: &Value) -> Result<()> {
        self.check_grouping('d')?;
        match self.code {
            None | Some('b' | 'c' | 'd' | 'n' | 'o' | 'x' | 'X') => {}
            Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%') => {
                return self.write_float(out, value.to_float()?);
            }
            Some(code) => return Err(unknown_code(code, value)),
        }
        Err(Error::value_error(match *self {
            Spec {
                precision: Some(_), ..
            } => "Precision not allowed in integer format specifier",
            Spec {
                no_negative_zero: true,
                ..
            } => "Negative zero coercion (z) not allowed in integer format specifier",
            Spec {
                code: Some('c'),
                sign: Some(_),
                ..
            } => "Sign not allowed with integer format specifier 'c'",
            Spec {
                code: Some('c'),
                alternate: true,
                ..
            } => "Alternate form (#) not allowed with integer format specifier 'c'",
            Spec {
                code: Some('c'), ..
            } => return self.write_character(out, value),
            _ => return self.write_digits(out, value),
        }))
    }

    fn write_character(&self, out: &mut String, value: &Value) -> Result<()> {
        let code = value
            .as_int()
            .ok_or_else(|| Error::overflow_error("Python int too large to convert to C long"))?;
        self.write_text(
            out,
            character(code)?.encode_utf8(&mut [0; 4]),
            1,
            Align::Right,
        )
    }

    /// Appends an integer in the base of the code. Only `%` has a precision here: the least number of digits.
    pub(super) fn write_digits(&self, out: &mut String, value: &Value) -> Result<()> {
        let (radix, prefix) = match self.code {
            Some('b') => (2, "0b"),
            Some('o') => (8, "0o"),
            Some('x') => (16, "0x"),
            Some('X') => (16, "0X"),
            _ => (10, ""),
        };
        let mut buffer = itoa::Buffer::new();
        let (is_negative, mut digits) = match value.as_int() {
            Some(number) if radix == 10 => (
                number < 0,
                Cow::Borrowed(buffer.format(number.unsigned_abs())),
            ),
            _ => {
                let number = int::to_big(value).unwrap_or_default();
                (
                    number.is_negative(),
                    Cow::Owned(int::digits(&number, radix)?),
                )
            }
        };
        if self.code == Some('X') {
            digits.to_mut().make_ascii_uppercase();
        }
        if let Some(least) = self.precision.filter(|&least| least > digits.len()) {
            meter::reserve(least)?;
            digits = Cow::Owned("0".repeat(least - digits.len()) + &digits);
        }
        let prefix = if self.alternate { prefix } else { "" };
        self.write_number(out, is_negative, prefix, &digits, digits.len())
    }

    pub(super) fn write_float(&self, out: &mut String, number: f64) -> Result<()> {
        let precision = self.precision.unwrap_or(6);
        if precision > i32::MAX as usize {
            return Err(Error::value_error("precision too big"));
        }
        let magnitude = if self.code == Some('%') {
            number.abs() * 100.0
        } else {
            number.abs()
        };
        if self.alternate || !matches!(self.code, None | Some('g' | 'G' | 'n')) {
            meter::reserve(precision)?;
            charge_characters(precision)?;
        }
        let mut body = String::with_capacity(32);
        match self.code {
            _ if !magnitude.is_finite() => decimal::write_repr(&mut body, magnitude),
            None if self.precision.is_none() => decimal::write_repr(&mut body, magnitude),
            Some('f' | 'F' | '%') => decimal::write_fixed(&mut body, magnitude, precision),
            Some('e' | 'E') => decimal::write_scientific(&mut body, magnitude, precision),
            code => decimal::write_general(
                &mut body,
                magnitude,
                precision,
                self.alternate,
                code.is_none(),
            ),
        }
        let whole = body.bytes().take_while(u8::is_ascii_digit).count();
        if self.alternate && whole > 0 && !body[whole..].starts_with('.') {
            body.insert(whole, '.');
        }
        let shows_zero = || whole > 0 && !body.contains(|it| matches!(it, '1'..='9'));
        let is_negative = number.is_sign_negative()
            && !number.is_nan()
            && !(self.no_negative_zero && shows_zero());
        match self.code {
            Some('%') => body.push('%'),
            Some('E' | 'F' | 'G') => body.make_ascii_uppercase(),
            _ => {}
        }
        self.write_number(out, is_negative, "", &body, whole)
    }

    /// Appends a number whose `body` starts with `whole` digits that may be grouped.
    #[inline]
    pub fn write_number(
        &self,
        out: &mut String,
        is_negative: bool,
        prefix: &str,
        body: &str,
        whole: usize,
    ) -> Result<()> {
        let sign = match self.sign {
            _ if is_negative => "-",
            Some('+') => "+",
            Some(' ') => " ",
            _ => "",
        };
        let head = if prefix.is_empty() {
            sign
        } else {
            &[sign, prefix].concat()
        };
        let align = self.align.unwrap_or(if self.zero {
            Align::AfterSign
        } else {
            Align::Right
        });
        let body = match self.grouping {
            Some(mark) if whole > 0 => {
                // Zeros that pad a number are digits like the others, and are grouped with them.
                let is_zero_padded = self.fill == '0' && align == Align::AfterSign;
                let least = if is_zero_padded {
                    self.width.saturating_sub(head.len() + body.len() - whole)
                } else {
                    0
                };
                let size = if matches!(self.code, Some('b' | 'o' | 'x' | 'X')) {
                    4
                } else {
                    3
                };
                &(grouped(&body[..whole], mark, size, least)? + &body[whole..])
            }
            _ => body,
        };
        self.write_padded(out, align, head, body, head.len() + body.len())
    }
}

/// Digits with a mark between groups, and enough leading zeros to make `least` characters.
fn grouped(digits: &str, mark: char, size: usize, least: usize) -> Result<String> {
    let count = digits
        .len()
        .max(least - least.saturating_sub(1) / (size + 1));
    let mut out = Str::buffer(count + count / size)?;
    charge_characters(count)?;
    for (nth, digit) in std::iter::repeat_n('0', count - digits.len())
        .chain(digits.chars())
        .enumerate()
    {
        if nth > 0 && (count - nth).is_multiple_of(size) {
            out.push(mark);
        }
        out.push(digit);
    }
    Ok(out)
}

/// The character that the code `c` shows for a number.
pub(super) fn character(code: i64) -> Result<char> {
    str::character(code)?.ok_or_else(|| Error::overflow_error("%c arg not in range(0x110000)"))
}
