//! [`Edits`] turn the original text into the new one, and [`Origins`] lead back.

use std::cmp::Reverse;

use crate::base::Span;

/// A part of a replacement.
pub enum EditPiece {
    Text(String),
    /// This part of the original, with the edits inside it applied.
    Copy(Span),
}

impl<T: Into<String>> From<T> for EditPiece {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

struct TextEdit {
    span: Span,
    /// Where an error in the new text is shown.
    anchor: Span,
    pieces: Vec<EditPiece>,
}

/// Replacements, any two of which are apart or nested.
#[derive(Default)]
pub struct Edits {
    /// The globals that these edits give other names, old and new.
    pub renamed: Vec<(String, String)>,
    prelude: Vec<(Span, String)>,
    edits: Vec<TextEdit>,
}

impl Edits {
    pub fn replace(&mut self, span: Span, pieces: Vec<EditPiece>) {
        self.replace_for(span, span, pieces);
    }

    /// Replaces `span` on behalf of its part `anchor`.
    pub fn replace_for(&mut self, span: Span, anchor: Span, pieces: Vec<EditPiece>) {
        self.edits.push(TextEdit {
            span,
            anchor,
            pieces,
        });
    }

    /// Puts whole lines before the program, on behalf of `anchor`.
    pub fn prepend(&mut self, anchor: Span, lines: String) {
        if self.prelude.iter().all(|(_, known)| *known != lines) {
            self.prelude.push((anchor, lines));
        }
    }

    pub fn count(&self) -> usize {
        self.edits.len()
    }

    pub fn apply(mut self, original: &str) -> (String, Origins) {
        // The sort is stable, so of two edits of one span the outer, which was made first, leads.
        self.edits
            .sort_by_key(|edit| (edit.span.start, Reverse(edit.span.end)));
        let mut writer = Applier {
            original,
            edits: &self.edits,
            text: String::new(),
            origins: Origins::default(),
        };
        for (anchor, lines) in &self.prelude {
            writer.push(lines, *anchor, false);
        }
        writer.copy(Span::new(0, original.len()), 0);
        (writer.text, writer.origins)
    }
}

struct Applier<'a> {
    original: &'a str,
    edits: &'a [TextEdit],
    text: String,
    origins: Origins,
}

impl Applier<'_> {
    fn push(&mut self, text: &str, from: Span, is_copy: bool) {
        if !text.is_empty() {
            self.origins.0.push(Stretch {
                start: self.text.len() as u32,
                from,
                is_copy,
            });
            self.text.push_str(text);
        }
    }

    fn verbatim(&mut self, start: u32, end: u32) {
        let span = Span { start, end };
        self.push(&self.original[span.range()], span, true);
    }

    /// Writes a part of the original, applying the edits from index `first` on.
    fn copy(&mut self, span: Span, first: usize) {
        let (edits, mut at) = (self.edits, span.start);
        let next =
            |at: u32, first: usize| first.max(edits.partition_point(|edit| edit.span.start < at));
        let mut index = next(at, first);
        while let Some(edit) = edits.get(index).filter(|edit| edit.span.end <= span.end) {
            self.verbatim(at, edit.span.start);
            for piece in &edit.pieces {
                match piece {
                    EditPiece::Text(text) => self.push(text, edit.anchor, false),
                    EditPiece::Copy(part) => self.copy(*part, index + 1),
                }
            }
            at = edit.span.end;
            index = next(at, index + 1);
        }
        self.verbatim(at, span.end);
    }
}

/// Where each stretch of the new text comes from.
#[derive(Debug, Default)]
pub struct Origins(Vec<Stretch>);

#[derive(Debug)]
struct Stretch {
    /// Its offset in the new text.
    start: u32,
    from: Span,
    /// Whether it repeats `from` byte for byte.
    is_copy: bool,
}

impl Origins {
    pub fn of(&self, span: Span) -> Span {
        let last = span.end.saturating_sub(1).max(span.start);
        match (self.byte(span.start), self.byte(last)) {
            (Some(first), Some(last)) => first.cover(last),
            _ => span,
        }
    }

    fn byte(&self, offset: u32) -> Option<Span> {
        let count = self.0.partition_point(|stretch| stretch.start <= offset);
        let stretch = self.0[..count].last()?;
        let start = (stretch.from.start + (offset - stretch.start)).min(stretch.from.end);
        let byte = Span {
            start,
            end: stretch.from.end.min(start + 1),
        };
        Some(if stretch.is_copy { byte } else { stretch.from })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_edits_apply_within_copies_and_lead_back() {
        let mut edits = Edits::default();
        let (receiver, argument) = (Span::new(4, 5), Span::new(8, 11));
        let call = vec![
            "g(".into(),
            EditPiece::Copy(argument),
            ", ".into(),
            EditPiece::Copy(receiver),
            ")".into(),
        ];
        edits.replace(Span::new(4, 12), call);
        edits.replace(receiver, vec!["own".into()]);
        edits.prepend(receiver, "top\n".into());
        let (text, origins) = edits.apply("x = a.f(arg) + 1");
        assert_eq!(text, "top\nx = g(arg, own) + 1");
        assert_eq!(origins.of(Span::new(10, 13)), argument);
        assert_eq!(origins.of(Span::new(8, 19)), Span::new(4, 12));
        assert_eq!(origins.of(Span::new(22, 23)), Span::new(15, 16));
    }
}
