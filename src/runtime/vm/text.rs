//! F-strings, which are written field by field into one buffer.

use super::Frame;
use crate::check::Conversion;
use crate::runtime::code::{Field, Format, Register, Source};
use crate::runtime::prelude::*;
use crate::runtime::types::{self, format};

#[inline(never)]
pub(super) fn write_field(
    frame: &mut Frame,
    text: Register,
    field: u32,
    value: Source,
) -> Result<()> {
    let Value::Str(mut buffer) = frame.take(Source(text)) else {
        unreachable!("an f-string's register holds text")
    };
    buffer.edit(|out| {
        write(
            out,
            frame,
            &frame.code.fields[field as usize],
            frame.get(value),
        )
    })?;
    frame.set(text, buffer.into());
    Ok(())
}

#[inline(always)]
fn write(out: &mut String, frame: &Frame, field: &Field, value: &Value) -> Result<()> {
    let converted: Option<Value> = match field.conversion {
        None => None,
        Some(Conversion::Str) => Some(value.to_str()?.into()),
        Some(Conversion::Repr) => Some(value.repr()?.into()),
        Some(Conversion::Ascii) => Some(types::str::escape_non_ascii(&value.repr()?).into()),
    };
    let value = converted.as_ref().unwrap_or(value);
    push_text(out, &field.before);
    match &field.format {
        Format::Plain => value.write_str(out)?,
        Format::Fixed(_, spec) if matches!(value, Value::Object(_)) => {
            format::write(out, value, spec)?
        }
        Format::Fixed(spec, _) => spec.write(out, value)?,
        Format::Computed(spec) => {
            format::write(out, value, frame.get(*spec).as_str().unwrap_or_default())?
        }
    }
    push_text(out, &field.after);
    Ok(())
}
