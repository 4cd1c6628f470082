//! [`Diagnostic`], a problem found in a [`Source`], and its rendering as an excerpt.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shown::{escape, misleads};
use super::{Audience, Help, Remedy, Source, Span, one_line, printable};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The program will not run.
    Error,
    /// The program runs, but may not do what was meant.
    Warning,
    /// Advice.
    Note,
}

/// A problem with a program, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Diagnostic {
    /// A stable name for this kind of problem, such as `unknown-name`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    #[serde(skip)]
    pub(crate) span: Span,
    /// What `help` is worded from.
    #[serde(skip)]
    advice: Option<Help>,
}

/// An excerpt shows this many bytes on each side of its mark, so that a huge line stays readable.
const EXCERPT_REACH: usize = 200;

impl Diagnostic {
    /// An error at a span. Stages work with spans; the engine calls [`Self::locate`] once, at the end.
    pub(crate) fn error(code: &str, span: Span, message: impl Into<String>) -> Self {
        Self {
            code: code.to_owned(),
            severity: Severity::Error,
            message: message.into(),
            help: None,
            line: 1,
            column: 1,
            span,
            advice: None,
        }
    }

    pub(crate) fn warning(code: &str, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(code, span, message)
        }
    }

    pub(crate) fn note(code: &str, span: Span, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Note,
            ..Self::error(code, span, message)
        }
    }

    pub(crate) fn with_help(mut self, help: impl Into<Help>) -> Self {
        self.advice = Some(help.into());
        self.word_for(Audience::default());
        self
    }

    /// Has the help name the ways out that this audience has.
    pub(crate) fn word_for(&mut self, audience: Audience) {
        self.help = self.advice.as_ref().map(|advice| advice.worded(audience));
    }

    /// Has the help give this text for a remedy.
    pub(crate) fn spell_out(&mut self, remedy: &Remedy, text: impl Fn() -> String) {
        if let Some(advice) = &mut self.advice {
            advice.spell_out(remedy, text);
            self.word_for(Audience::default());
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Fills in the line and the column from the span.
    pub(crate) fn locate(&mut self, source: &Source) {
        (self.line, self.column) = source.locate(self.span.start);
    }

    /// The message with an excerpt of the source, its help, and any further notes.
    pub(crate) fn render(&self, source: &Source, notes: &[String], colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let line = source.line_number(self.span.start);
        let text = source.line(line);
        let start = source.offset_in_line(self.span.start);
        let end = text.floor_char_boundary(start + self.span.range().len().min(EXCERPT_REACH));
        let from = if start > 20 * EXCERPT_REACH {
            text.floor_char_boundary(start - EXCERPT_REACH)
        } else {
            0
        };
        let shown = &text[from..text.floor_char_boundary(end + EXCERPT_REACH)];
        let snippet = Snippet::source(shown)
            .path(one_line(source.name()))
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(start - from..end - from));
        let help = self
            .help
            .iter()
            .map(|help| Level::HELP.message(printable(help)));
        let notes = notes
            .iter()
            .map(|note| Level::NOTE.message(printable(note)));
        let group = level
            .primary_title(printable(&self.message))
            .id(self.code.as_str())
            .elements((!source.text().is_empty()).then_some(snippet))
            .elements(help.chain(notes));
        let renderer = if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        // The excerpt is the source as it is, and the renderer lets some of these through.
        escape(&renderer.render(&[group]), misleads).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_marks_the_span() {
        let source = Source::new("edit.py", "x = 1\né = fle(2)\n");
        let found = Diagnostic::error("unknown-name", Span::new(11, 14), "`fle` is unknown");
        let text = found.with_help("write `file`").render(&source, &[], false);
        assert!(
            text.starts_with("error[unknown-name]: `fle` is unknown\n --> edit.py:2:5"),
            "{text}"
        );
        assert!(text.contains("2 | é = fle(2)\n  |     ^^^\n"), "{text}");
        assert!(text.ends_with("= help: write `file`"), "{text}");
    }

    #[test]
    fn any_span_renders_briefly() {
        let long = "é+".repeat(100_000);
        for text in ["", "\n", "é", long.as_str()] {
            for (start, end) in [(0, 0), (1, 1), (1, 9), (150_001, 400_000)] {
                let found = Diagnostic::error("e", Span::new(start, end), "m");
                assert!(found.render(&Source::new("p", text), &[], false).len() < 2000);
            }
        }
    }
}
