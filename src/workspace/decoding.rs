//! A file's [`Body`] as a [`View`], under Python's [`TextOptions`] and within the run's limits.

use std::borrow::Cow;
use std::sync::Arc;

use super::access::Place;
use super::node::{Body, File};
use super::{Result, Workspace};
use crate::base::text::{self, Codec, CodecError, Errors, Newline, TextError, View, endings};
use crate::base::{Budget, ToolError, one_line};

/// The bytes that are decoded in one step.
const BYTES_PER_STEP: usize = 16;
/// The steps that it takes to find one line's old ending.
const STEPS_PER_LINE: usize = 8;

/// Python's `encoding=`, `errors=` and `newline=`. The default follows the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextOptions {
    /// The encoding, if the program names one.
    pub encoding: Option<Codec>,
    /// What to do with what does not convert.
    pub errors: Errors,
    /// How lines end. A read with any but the default sees the file's own endings.
    pub newline: Newline,
}

impl TextOptions {
    /// The encoding, unless it is to be detected.
    pub(super) fn named(self) -> Option<Codec> {
        // A handler for errors makes sense only of UTF-8, which is what Python would take.
        let lenient = (self.errors != Errors::Strict).then_some(Codec::UTF_8);
        self.encoding.or(lenient)
    }
}

impl Workspace {
    /// A guessed encoding takes only the characters that the file holds. For a file outside the read
    /// scope that would tell which those are, so it takes none but ASCII.
    pub(super) fn ensure_no_blind_guess(
        &self,
        place: &Place,
        old: Option<&File>,
        text: &str,
        options: TextOptions,
    ) -> Result<()> {
        if options.encoding.is_some() || self.policy.may_read(&place.real) || text.is_ascii() {
            return Ok(());
        }
        match old.map(|old| view_of(&old.body, TextOptions::default(), place, &self.budget)) {
            Some(Ok(view)) if view.format().guess().is_some() => Err(ToolError::raise(
                "UnicodeEncodeError",
                format!(
                    "cannot write {}: it is not UTF-8, and is outside the read scope; pass its encoding=",
                    one_line(&place.named)
                ),
            )),
            Some(Err(stop @ ToolError::Stop(_))) => Err(stop),
            _ => Ok(()),
        }
    }
}

pub fn view_of<'a>(
    body: &'a Body,
    options: TextOptions,
    place: &Place,
    budget: &Budget,
) -> Result<Cow<'a, View>> {
    if let Body::Text(view) = body
        && view.format().answers(options.encoding)
    {
        return Ok(Cow::Borrowed(view));
    }
    let bytes = body.bytes().map_err(|error| place.error(error))?;
    budget.fits(text::most_decoded(&bytes, options.encoding, options.errors) as u64)?;
    budget.charge_steps((bytes.len() / BYTES_PER_STEP) as u64)?;
    let view = match options.named() {
        Some(codec) => {
            View::decode(&bytes, codec, options.errors).map_err(|error| text_error(error, place))?
        }
        None => View::detect(&bytes).ok_or_else(|| {
            ToolError::raise(
                "UnicodeDecodeError",
                format!("{} is a binary file, not text", one_line(&place.named)),
            )
            .with_code("binary-file")
            .with_note("open_reader(path, \"rb\") reads its bytes")
        })?,
    };
    budget.check()?;
    Ok(Cow::Owned(view))
}

/// Turns `body` into text that can be edited, provided that the text gives the same bytes back.
pub fn editable<'a>(
    body: &'a mut Body,
    options: TextOptions,
    place: &Place,
    budget: &Budget,
) -> Result<&'a mut View> {
    if let Cow::Owned(view) = view_of(body, options, place, budget)? {
        if !view.spells(&body.bytes().map_err(|error| place.error(error))?) {
            return Err(lossy(place));
        }
        *body = view.into();
    }
    match body {
        Body::Text(view) => Ok(Arc::make_mut(view)),
        _ => Err(lossy(place)),
    }
}

fn lossy(place: &Place) -> ToolError {
    let path = one_line(&place.named);
    ToolError::value(format!(
        "in this encoding, an edit would also change other bytes of {path}"
    ))
    .with_note("leave encoding= out, and those bytes are kept")
}

pub fn text_error(error: TextError, place: &Place) -> ToolError {
    let (class, verb) = match error {
        TextError::Codec(CodecError::Decode { .. }) => ("UnicodeDecodeError", "read"),
        _ => ("UnicodeEncodeError", "write"),
    };
    ToolError::raise(
        class,
        format!("cannot {verb} {}: {error}", one_line(&place.named)),
    )
}

/// [`endings::restore`], within the limits.
pub fn restored(old: &str, new: &str, budget: &Budget) -> Result<String> {
    let count = |text: &str| memchr::memchr2_iter(b'\r', b'\n', text.as_bytes()).count();
    let lines = count(old) + count(new);
    budget.fits((lines * endings::BYTES_PER_LINE + new.len()) as u64)?;
    budget
        .charge_steps((lines * STEPS_PER_LINE + (old.len() + new.len()) / BYTES_PER_STEP) as u64)?;
    Ok(endings::restore(old, new))
}
