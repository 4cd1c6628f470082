//! The `%` operator of `str` and `bytes`. [`Percent`] turns each directive into a [`Spec`].
//!
//! `bytes` are formatted as the Latin-1 text with the same numbers.

use super::ROOM_FOR_VALUES;
use super::numbers::character;
use super::spec::{Align, Spec, take};
use crate::runtime::prelude::*;
use crate::runtime::types::int;
use crate::runtime::types::text::{StrOrBytes, charge_characters};

/// `template % values`.
pub fn percent(vm: &mut Vm, template: &str, values: &Value) -> Result<Str> {
    Percent::new(template, values, false).render(vm)
}

/// `template % values`, for `bytes`.
pub fn percent_bytes(vm: &mut Vm, template: &[u8], values: &Value) -> Result<Bytes> {
    Ok(narrow(
        &Percent::new(&widen(template)?, values, true).render(vm)?,
    ))
}

fn widen(bytes: &[u8]) -> Result<String> {
    meter::reserve(bytes.len())?;
    charge_characters(bytes.len())?;
    Ok(bytes.iter().copied().map(char::from).collect())
}

fn narrow(text: &str) -> Bytes {
    text.chars().map(|it| it as u8).collect::<Vec<u8>>().into()
}

struct Percent<'a> {
    template: &'a str,
    rest: &'a str,
    is_bytes: bool,
    /// The right operand, if it can be subscripted and is not a tuple or text.
    mapping: Option<&'a Value>,
    unused: &'a [Value],
    /// What the directive's key named. It takes the place of `unused`.
    keyed: Option<Value>,
}

impl<'a> Percent<'a> {
    fn new(template: &'a str, values: &'a Value, is_bytes: bool) -> Self {
        let is_mapping = match values {
            Value::Dict(_) | Value::List(_) | Value::Range(_) => true,
            Value::Bytes(_) => !is_bytes,
            _ => values.type_name() == "re.Match",
        };
        let unused = values
            .as_tuple()
            .map_or(std::slice::from_ref(values), |items| items);
        Percent {
            template,
            rest: template,
            is_bytes,
            mapping: is_mapping.then_some(values),
            unused,
            keyed: None,
        }
    }

    fn render(self, vm: &mut Vm) -> Result<Str> {
        Str::build(self.rest.len() + ROOM_FOR_VALUES, |out| {
            self.write_all(vm, out)
        })
    }

    fn write_all(mut self, vm: &mut Vm, out: &mut String) -> Result<()> {
        while let Some(at) = memchr::memchr(b'%', self.rest.as_bytes()) {
            meter::charge(1)?;
            out.push_str(&self.rest[..at]);
            self.rest = &self.rest[at + 1..];
            if self.take('%') {
                out.push('%');
                continue;
            }
            if self.take('(') {
                self.look_up_key(vm)?;
            }
            let spec = self.take_spec()?;
            let value = self.next_value()?;
            self.write(out, spec, &value)?;
        }
        if !self.unused.is_empty() && self.mapping.is_none() {
            let kind = if self.is_bytes { "bytes" } else { "string" };
            return Err(Error::type_error(format!(
                "not all arguments converted during {kind} formatting"
            )));
        }
        out.push_str(self.rest);
        Ok(())
    }

    fn take(&mut self, mark: char) -> bool {
        take(&mut self.rest, |it| it == mark).is_some()
    }

    fn next_value(&mut self) -> Result<Value> {
        let value = self
            .keyed
            .take()
            .or_else(|| self.unused.split_off_first().cloned());
        value.ok_or_else(|| Error::type_error("not enough arguments for format string"))
    }

    fn look_up_key(&mut self, vm: &mut Vm) -> Result<()> {
        let mapping = self
            .mapping
            .ok_or_else(|| Error::type_error("format requires a mapping"))?;
        let mut depth = 1;
        let end = self.rest.bytes().position(|byte| {
            depth += i64::from(byte == b'(') - i64::from(byte == b')');
            depth == 0
        });
        let end = end.ok_or_else(|| Error::value_error("incomplete format key"))?;
        let key = if self.is_bytes {
            narrow(&self.rest[..end]).into()
        } else {
            self.rest[..end].into()
        };
        (self.keyed, self.unused, self.rest) = (
            Some(vm.get_item(mapping, &key)?),
            &[],
            &self.rest[end + 1..],
        );
        Ok(())
    }

    fn take_spec(&mut self) -> Result<Spec> {
        let mut spec = Spec::PLAIN;
        while let Some(flag) = take(&mut self.rest, |it| {
            matches!(it, '-' | '+' | ' ' | '#' | '0')
        }) {
            match flag {
                '-' => spec.align = Some(Align::Left),
                '#' => spec.alternate = true,
                '0' => spec.zero = true,
                _ => spec.sign = spec.sign.max(Some(flag)),
            }
        }
        let width = self.take_count("width", i64::MAX, "ssize_t")?;
        spec.width = width.unsigned_abs() as usize;
        if width < 0 {
            spec.align = Some(Align::Left);
        }
        if self.take('.') {
            let name = if self.is_bytes { "prec" } else { "precision" };
            spec.precision = Some(self.take_count(name, i32::MAX.into(), "int")?.max(0) as usize);
        }
        take(&mut self.rest, |it| matches!(it, 'h' | 'l' | 'L'));
        spec.code = Some(
            take(&mut self.rest, |_| true)
                .ok_or_else(|| Error::value_error("incomplete format"))?,
        );
        Ok(spec)
    }

    /// A width or a precision: digits, or `*` for the next value. CPython keeps it in a `c_type`.
    fn take_count(&mut self, name: &str, most: i64, c_type: &str) -> Result<i64> {
        if self.take('*') {
            return match self.next_value()?.plain() {
                value @ (Value::Bool(_) | Value::Int(_) | Value::Big(_)) => value
                    .as_int()
                    .filter(|count| (!most..=most).contains(count))
                    .ok_or_else(|| {
                        Error::overflow_error(format!(
                            "Python int too large to convert to C {c_type}"
                        ))
                    }),
                _ => Err(Error::type_error("* wants int")),
            };
        }
        let digits;
        (digits, self.rest) = self
            .rest
            .split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        let count = if digits.is_empty() {
            Some(0)
        } else {
            digits.parse().ok().filter(|&count| count <= most)
        };
        count.ok_or_else(|| Error::value_error(format!("{name} too big")))
    }

    fn write(&self, out: &mut String, mut spec: Spec, value: &Value) -> Result<()> {
        let code = spec.code.unwrap_or_default();
        let numeric = Spec {
            fill: if spec.zero && spec.align.is_none() {
                '0'
            } else {
                ' '
            },
            ..spec
        };
        let text: Str = match (code, value) {
            ('d' | 'i' | 'u' | 'o' | 'x' | 'X', _) => {
                return numeric.write_digits(out, &self.integer(code, value)?);
            }
            ('e' | 'E' | 'f' | 'F' | 'g' | 'G', _) => {
                return numeric.write_float(out, self.float(value)?);
            }
            ('s' | 'b', Value::Bytes(bytes)) if self.is_bytes => widen(bytes)?.into(),
            ('s' | 'b', _) if self.is_bytes => {
                return Err(Error::type_error(format!(
                    "%b requires a bytes-like object, or an object that implements __bytes__, not '{}'",
                    value.type_name()
                )));
            }
            ('s', _) if spec.width == 0 && spec.precision.is_none() => return value.write_str(out),
            ('s', _) => value.to_str()?,
            ('r', _) if !self.is_bytes => value.repr()?.into(),
            ('r' | 'a', _) => super::ascii(value)?.into(),
            ('c', _) => {
                spec.precision = None;
                self.character(value)?.into()
            }
            _ => {
                let position = self.template[..self.template.len() - self.rest.len()]
                    .chars()
                    .count()
                    - 1;
                let is_shown = ('\x1f'..='~').contains(&code) || self.is_bytes;
                let (shown, number) = (if is_shown { code } else { '?' }, u32::from(code));
                let message = format!(
                    "unsupported format character '{shown}' ({number:#x}) at index {position}"
                );
                return Err(Error::value_error(message));
            }
        };
        spec.write_text(out, &text, text.char_len(), Align::Right)
    }

    fn integer(&self, code: char, value: &Value) -> Result<Value> {
        let is_decimal = matches!(code, 'd' | 'i' | 'u');
        match value.plain() {
            whole @ (Value::Bool(_) | Value::Int(_) | Value::Big(_)) => Ok(whole.clone()),
            Value::Float(number) if is_decimal => int::from_float(number.get()),
            _ if is_decimal && let Some(whole) = value.numeric(Numeric::Trunc)? => Ok(whole),
            _ => {
                let code = if self.is_bytes && code == 'i' {
                    'd'
                } else {
                    code
                };
                let wanted = if is_decimal {
                    "a real number"
                } else {
                    "an integer"
                };
                Err(Error::type_error(format!(
                    "%{code} format: {wanted} is required, not {}",
                    value.type_name()
                )))
            }
        }
    }

    fn float(&self, value: &Value) -> Result<f64> {
        value.to_float().map_err(|error| match self.is_bytes {
            true => Error::type_error(format!(
                "float argument required, not {}",
                value.type_name()
            )),
            false => error,
        })
    }

    fn character(&self, value: &Value) -> Result<char> {
        let code = value.as_int().unwrap_or(-1);
        match (value.plain(), self.is_bytes) {
            (Value::Bool(_) | Value::Int(_) | Value::Big(_), false) => character(code),
            (Value::Bool(_) | Value::Int(_) | Value::Big(_), true) => u8::try_from(code)
                .map(char::from)
                .map_err(|_| Error::overflow_error("%c arg not in range(256)")),
            (Value::Bytes(bytes), true) if bytes.len() == 1 => Ok(bytes[0].into()),
            (_, true) => Err(Error::type_error(
                "%c requires an integer in range(256) or a single byte",
            )),
            (_, false) => {
                let only = value.as_str().and_then(|text| text.parse().ok());
                only.ok_or_else(|| Error::type_error("%c requires int or char"))
            }
        }
    }
}
