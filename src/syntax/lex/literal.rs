//! [`Literal`]: a run of adjacent string literals, as the lexer decodes it.

use crate::base::Span;
use crate::syntax::Conversion;

/// The decoded content of a run of literals.
#[derive(Default)]
pub struct Literal {
    /// For `bytes`, each character stands for one byte.
    pub parts: Vec<Part>,
    pub is_bytes: bool,
    pub is_formatted: bool,
    pub has_surrogate: bool,
    pub(super) has_fields: bool,
}

/// Text, or what surrounds the next field's expression.
pub enum Part {
    Text(Stretch),
    Field {
        /// With its braces.
        span: Span,
        echoed: bool,
        conversion: Option<Conversion>,
        spec: Vec<Part>,
        /// From the colon on, if there is one.
        spec_span: Option<Span>,
    },
}

/// The text between two fields. It is empty if only empty plain strings lie there.
#[derive(Default)]
pub struct Stretch {
    pub text: String,
    /// The surrogates, each with the offset in `text` that it comes before.
    pub surrogates: Vec<(usize, u32)>,
    /// With the quotes of plain strings, and without those of f-strings.
    pub span: Span,
    /// Whether it starts with the prefix `u`.
    pub has_u: bool,
}

impl Stretch {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.surrogates.is_empty()
    }

    /// Adds it to the parts, as the end of the last if that is text too.
    pub(super) fn join(self, parts: &mut Vec<Part>) {
        let Some(Part::Text(last)) = parts.last_mut() else {
            parts.reserve_exact(usize::from(parts.is_empty()));
            return parts.push(Part::Text(self));
        };
        let moved = |&(at, code): &(usize, u32)| (last.text.len() + at, code);
        last.surrogates.extend(self.surrogates.iter().map(moved));
        last.text.push_str(&self.text);
        last.span.end = self.span.end;
    }
}
