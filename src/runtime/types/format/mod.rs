//! Formatting. A [`Spec`] is what follows the colon in a field, and writes one value.
//!
//! f-strings and `format()` come through [`write`]. `template` is `str.format`, and `percent` is the `%` operator.

mod numbers;
mod percent;
mod spec;
mod template;

pub use percent::{percent, percent_bytes};
pub use spec::Spec;
pub use template::{with_arguments, with_mapping};

use super::text::{StrOrBytes, charge_characters};
use crate::runtime::prelude::*;
use spec::Align;

/// The bytes that a result starts with beyond those of its template.
const ROOM_FOR_VALUES: usize = 32;

/// `format(value, spec)`.
pub fn format(value: &Value, spec: &str) -> Result<Str> {
    if spec.is_empty() {
        return value.to_str();
    }
    Str::build(0, |out| write(out, value, spec))
}

/// Appends `format(value, spec)`.
pub fn write(out: &mut String, value: &Value, spec: &str) -> Result<()> {
    if spec.is_empty() {
        return value.write_str(out);
    }
    charge_characters(spec.len())?;
    if let Value::Object(object) = value
        && let Some(text) = object.format(spec)?
    {
        return meter::reserve(out.len() + text.len()).map(|()| out.push_str(&text));
    }
    match (Spec::read(spec), value) {
        (Ok(spec), _) => spec.write(out, value),
        (
            Err(flaw),
            Value::Str(_) | Value::Bool(_) | Value::Int(_) | Value::Big(_) | Value::Float(_),
        ) => Err(flaw.error(spec, value)),
        (Err(_), _) => Err(unsupported(value)),
    }
}

#[cold]
fn unsupported(value: &Value) -> Error {
    Error::type_error(format!(
        "unsupported format string passed to {}.__format__",
        value.type_name()
    ))
}

/// A code letter, as CPython's messages show it.
fn shown(code: char) -> String {
    if ('!'..='\x7f').contains(&code) {
        code.into()
    } else {
        format!("\\x{:x}", u32::from(code))
    }
}

#[cold]
fn unknown_code(code: char, value: &Value) -> Error {
    Error::value_error(format!(
        "Unknown format code '{}' for object of type '{}'",
        shown(code),
        value.type_name()
    ))
}

impl Spec {
    /// Appends the value in this format.
    pub fn write(&self, out: &mut String, value: &Value) -> Result<()> {
        match value {
            _ if self.is_empty => value.write_str(out),
            Value::Str(text) => {
                self.check_for_text(value)?;
                self.write_text(out, text, text.char_len(), Align::Left)
            }
            Value::Bool(_) | Value::Int(_) | Value::Big(_) => self.write_int(out, value),
            Value::Float(number) => {
                self.check_grouping('g')?;
                match self.code {
                    None | Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'n' | '%') => {
                        self.write_float(out, number.get())
                    }
                    Some(code) => Err(unknown_code(code, value)),
                }
            }
            _ => Err(unsupported(value)),
        }
    }

    /// Fails if digits cannot be grouped under the code, which is `default` if the spec has none.
    #[inline]
    fn check_grouping(&self, default: char) -> Result<()> {
        match (self.grouping, self.code.unwrap_or(default)) {
            (None, _)
            | (_, 'd' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%')
            | (Some('_'), 'b' | 'o' | 'x' | 'X') => Ok(()),
            (Some(mark), code) => Err(Error::value_error(format!(
                "Cannot specify '{mark}' with '{}'.",
                shown(code)
            ))),
        }
    }

    #[inline]
    fn check_for_text(&self, value: &Value) -> Result<()> {
        self.check_grouping('s')?;
        let refused = match *self {
            Spec {
                code: Some(code), ..
            } if code != 's' => return Err(unknown_code(code, value)),
            Spec {
                sign: Some(' '), ..
            } => "Space",
            Spec { sign: Some(_), .. } => "Sign",
            Spec {
                no_negative_zero: true,
                ..
            } => "Negative zero coercion (z)",
            Spec {
                alternate: true, ..
            } => "Alternate form (#)",
            Spec {
                align: Some(Align::AfterSign),
                ..
            } => "'=' alignment",
            _ => return Ok(()),
        };
        Err(Error::value_error(format!(
            "{refused} not allowed in string format specifier"
        )))
    }

    /// Appends text of `length` characters, cut to the precision and padded to the width.
    fn write_text(
        &self,
        out: &mut String,
        text: &str,
        length: usize,
        default: Align,
    ) -> Result<()> {
        let (text, length) = match self.precision {
            Some(most) if most < length => (
                &text[..text.char_indices().nth(most).map_or(0, |(at, _)| at)],
                most,
            ),
            _ => (text, length),
        };
        self.write_padded(out, self.align.unwrap_or(default), "", text, length)
    }

    /// Appends a sign or a prefix and then `body`, with the fill wherever `align` puts it. `length` counts both.
    #[inline]
    fn write_padded(
        &self,
        out: &mut String,
        align: Align,
        head: &str,
        body: &str,
        length: usize,
    ) -> Result<()> {
        let padding = self.width.saturating_sub(length);
        meter::reserve(
            padding
                .saturating_mul(self.fill.len_utf8())
                .saturating_add(out.len() + body.len()),
        )?;
        charge_characters(padding)?;
        let (before, between) = match align {
            Align::Left => (0, 0),
            Align::Center => (padding / 2, 0),
            Align::Right => (padding, 0),
            Align::AfterSign => (0, padding),
        };
        Str::fill(self.fill, before, out);
        if !head.is_empty() {
            out.push_str(head);
        }
        Str::fill(self.fill, between, out);
        out.push_str(body);
        Str::fill(self.fill, padding - before - between, out);
        Ok(())
    }
}

/// `ascii(value)`.
pub fn ascii(value: &Value) -> Result<String> {
    let text = value.repr()?;
    if text.is_ascii() {
        return Ok(text);
    }
    meter::reserve(text.len() * 3)?;
    Ok(super::str::escape_non_ascii(&text))
}
