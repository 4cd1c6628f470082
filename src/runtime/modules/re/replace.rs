//! `sub` and `subn`: a `Scan` whose matches are replaced, by a [`Replacement`] or by a function, in
//! an [`Output`].

use super::found::Match;
use super::regex::{Regex, raise};
use super::subject::{Subject, not_decodable};
use crate::pattern::{Captures, Encoding, Pattern, Template};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

/// What parsing may take for each byte of a template.
const BYTES_PER_BYTE: usize = 16;

pub(super) fn sub(
    vm: &mut Vm,
    regex: &Regex,
    repl: &Value,
    string: &Value,
    count: i64,
) -> Result<Value> {
    subn(vm, regex, repl, string, count).map(|(text, _)| text)
}

pub(super) fn subn(
    vm: &mut Vm,
    regex: &Regex,
    repl: &Value,
    string: &Value,
    count: i64,
) -> Result<(Value, usize)> {
    let template = if repl.is_callable() {
        None
    } else {
        Some(regex.replacement(repl)?)
    };
    let mut scan = regex.scan(string, 0, i64::MAX)?;
    let subject = scan.subject.clone();
    let mut output = Output::new(&subject);
    let (mut done, mut rest) = (0, 0);
    while (count == 0 || done < count)
        && let Some(captures) = scan.next()?
    {
        let span = captures.span();
        if done == 0 {
            output.grow(subject.bytes().len())?;
        }
        output.keep(&subject.bytes()[rest..span.start])?;
        match &template {
            Some(template) => template.write(&captures, &mut output)?,
            None => output.insert(&vm.call(repl, &[Match::new(scan.clone(), captures).into()])?)?,
        }
        (done, rest) = (done + 1, span.end);
    }
    if done == 0 {
        return Ok((string.clone(), 0));
    }
    output.keep(&subject.bytes()[rest..])?;
    Ok((output.finish(), done as usize))
}

/// A template, parsed for one pattern.
pub(super) struct Replacement {
    pub source: Value,
    encoding: Encoding,
    template: Template,
    _held: Held,
}

impl Replacement {
    pub fn new(source: &Value, pattern: &Pattern) -> Result<Replacement> {
        let text = Subject::of(source)
            .ok_or_else(|| source.hash().err().unwrap_or_else(|| not_decodable(source)))?;
        let escapes = text.bytes().contains(&b'\\');
        let mut held = Held::default();
        held.grow(text.bytes().len() * if escapes { BYTES_PER_BYTE } else { 1 })?;
        let template = Template::new(text.bytes(), text.encoding(), pattern)
            .map_err(|error| raise(error, &text))?;
        Ok(Replacement {
            source: source.clone(),
            encoding: text.encoding(),
            template,
            _held: held,
        })
    }

    #[inline]
    pub fn write(&self, captures: &Captures, output: &mut Output) -> Result<()> {
        if self.encoding != output.subject.encoding() {
            return output.insert(&self.source);
        }
        output.pieces += 1;
        meter::charge(self.template.pieces() / 4)?;
        self.template
            .expand(output.subject.bytes(), captures)
            .try_for_each(|piece| output.push(piece))
    }
}

/// A new text of the subject's type, charged as it grows.
pub(super) struct Output<'a> {
    subject: &'a Subject,
    bytes: Vec<u8>,
    /// CPython joins a list of pieces, and its error numbers the one of the wrong type.
    pieces: usize,
    held: Held,
}

impl<'a> Output<'a> {
    pub fn new(subject: &'a Subject) -> Output<'a> {
        Output {
            subject,
            bytes: Vec::new(),
            pieces: 0,
            held: Held::default(),
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<()> {
        let wanted = self.bytes.len() + more;
        let capacity = wanted + wanted / if self.bytes.is_empty() { 8 } else { 2 } + 16;
        self.held.resize(capacity)?;
        self.bytes.reserve_exact(capacity - self.bytes.len());
        Ok(())
    }

    #[inline]
    fn push(&mut self, piece: &[u8]) -> Result<()> {
        if self.bytes.capacity() - self.bytes.len() < piece.len() {
            self.grow(piece.len())?;
        }
        self.bytes.extend_from_slice(piece);
        Ok(())
    }

    /// Adds a part of the subject.
    #[inline]
    fn keep(&mut self, part: &[u8]) -> Result<()> {
        self.pieces += usize::from(!part.is_empty());
        self.push(part)
    }

    /// Adds a replacement. `None` is nothing.
    fn insert(&mut self, value: &Value) -> Result<()> {
        let piece = match (self.subject, value.plain()) {
            (_, Value::None) => return Ok(()),
            (Subject::Str(_), Value::Str(text)) => text.as_bytes(),
            (Subject::Bytes(_), Value::Bytes(bytes)) => bytes,
            (subject, _) => {
                let wanted = if let Subject::Str(_) = subject {
                    "str instance"
                } else {
                    "a bytes-like object"
                };
                let (item, found) = (self.pieces, value.type_name());
                return Err(Error::type_error(format!(
                    "sequence item {item}: expected {wanted}, {found} found"
                )));
            }
        };
        self.pieces += 1;
        self.push(piece)
    }

    pub fn finish(self) -> Value {
        let Output {
            subject,
            mut bytes,
            held,
            ..
        } = self;
        drop(held);
        if bytes.capacity() / 2 > bytes.len() + 16 {
            bytes.shrink_to_fit();
        }
        subject.like(bytes)
    }
}
