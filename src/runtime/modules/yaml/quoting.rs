//! The five [`Style`]s of a scalar: which can hold a text, and how the [`Emitter`] writes each.
//!
//! All but the double-quoted style see a text as runs of spaces, of line breaks and of anything else.
//! A reader turns one line break into a space, so a lone space may be written as a break, and a real
//! break needs an empty line: at width 6, `one two three\nfour` is
//!
//! ```text
//! 'one two
//!   three
//!
//!   four'
//! ```

use super::emit::Emitter;
use crate::base::yaml::{is_printable, is_written_break};
use crate::runtime::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Single,
    Double,
    Literal,
    Folded,
}

impl Style {
    /// The style of a `default_style`.
    pub fn named(sign: &str) -> Style {
        match sign {
            "'" => Style::Single,
            "|" => Style::Literal,
            ">" => Style::Folded,
            _ => Style::Double,
        }
    }
}

/// Each run, with the text after it.
fn runs(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    let kind = |c| (c == ' ', is_written_break(c));
    std::iter::from_fn(move || {
        let first = kind(rest.chars().next()?);
        let run;
        (run, rest) = rest.split_at(rest.find(|c| kind(c) != first).unwrap_or(rest.len()));
        Some((run, rest))
    })
}

impl Emitter {
    /// `indent` is that of further lines, if there may be any.
    pub(super) fn styled(&mut self, text: &str, style: Style, indent: Option<usize>) -> Result<()> {
        match style {
            Style::Plain => self.inline(text, "", indent),
            Style::Single => self.inline(text, "'", indent),
            Style::Double => self.double_quoted(text, indent),
            Style::Literal | Style::Folded => self.block(text, style, indent.unwrap_or(0)),
        }
    }

    fn inline(&mut self, text: &str, quote: &str, indent: Option<usize>) -> Result<()> {
        self.word(quote);
        for (position, (run, rest)) in runs(text).enumerate() {
            let is_inner_space = run == " " && position > 0 && !rest.is_empty();
            match indent {
                Some(indent) if run.starts_with(is_written_break) => {
                    if run.starts_with('\n') {
                        self.end_line('\n');
                    }
                    run.chars().for_each(|ending| self.end_line(ending));
                    self.go_to(indent)?;
                }
                Some(indent) if is_inner_space && self.is_past_width() => self.go_to(indent)?,
                _ if quote.is_empty() => self.put(run),
                _ => self.put(&run.replace('\'', "''")),
            }
        }
        self.put(quote);
        Ok(())
    }

    fn block(&mut self, text: &str, style: Style, indent: usize) -> Result<()> {
        let is_folded = style == Style::Folded;
        self.word(if is_folded { ">" } else { "|" });
        if text.starts_with(|c| c == ' ' || is_written_break(c)) {
            self.put(&self.layout.step.to_string());
        }
        let last_line = text.strip_suffix(is_written_break);
        let keeps_breaks =
            last_line.is_some_and(|it| it.is_empty() || it.ends_with(is_written_break));
        self.put(match last_line {
            None => "-",
            Some(_) if keeps_breaks => "+",
            Some(_) => "",
        });
        self.end_line('\n');
        // A reader folds no break next to a line that starts with a space.
        let (mut starts_line, mut line_folds) = (true, false);
        for (run, rest) in runs(text) {
            if run.starts_with(is_written_break) {
                if line_folds && run.starts_with('\n') && !rest.is_empty() && !rest.starts_with(' ')
                {
                    self.end_line('\n');
                }
                run.chars().for_each(|ending| self.end_line(ending));
                starts_line = true;
                continue;
            }
            if std::mem::take(&mut starts_line) {
                self.go_to(indent)?;
                line_folds = is_folded && !run.starts_with(' ');
            }
            if is_folded && run == " " && self.is_past_width() {
                self.go_to(indent)?;
            } else {
                self.put(run);
            }
        }
        if last_line.is_none() {
            self.end_line('\n');
        }
        self.is_open_ended = keeps_breaks;
        Ok(())
    }

    /// A line is folded with a `\`, before a space or at an escape.
    fn double_quoted(&mut self, text: &str, indent: Option<usize>) -> Result<()> {
        self.word("\"");
        let mut follows_escape = false;
        for (at, c) in text.char_indices() {
            let rest = &text[at + c.len_utf8()..];
            let indent = indent.filter(|_| at > 0 && !rest.is_empty());
            if let Some(escape) = escape(c, self.layout.allows_unicode) {
                self.put(&escape);
                // PyYAML is one column more lenient here.
                if let Some(indent) = indent.filter(|_| self.column - 1 > self.layout.width) {
                    self.fold_quoted(indent, rest)?;
                }
                follows_escape = true;
                continue;
            }
            let can_fold = std::mem::take(&mut follows_escape) || c == ' ';
            if let Some(indent) = indent.filter(|_| can_fold && self.is_past_width()) {
                self.fold_quoted(indent, &text[at..])?;
            }
            self.put(c.encode_utf8(&mut [0; 4]));
        }
        self.put("\"");
        Ok(())
    }

    fn fold_quoted(&mut self, indent: usize, rest: &str) -> Result<()> {
        self.put("\\");
        self.go_to(indent)?;
        // A space that starts a line would be taken for indentation.
        self.put(if rest.starts_with(' ') { "\\" } else { "" });
        Ok(())
    }
}

fn escape(c: char, allows_unicode: bool) -> Option<String> {
    const NAMED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
    const LETTERS: &str = "0abtnvfre\"\\N_LP";
    let code = u32::from(c);
    if is_printable(c, allows_unicode)
        && code <= 0xffff
        && !is_written_break(c)
        && c != '"'
        && c != '\\'
    {
        return None;
    }
    let named = NAMED.chars().zip(LETTERS.chars()).find(|(it, _)| *it == c);
    Some(match (named, code) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        (None, ..=0xff) => format!("\\x{code:02X}"),
        (None, ..=0xffff) => format!("\\u{code:04X}"),
        (None, _) => format!("\\U{code:08X}"),
    })
}
