//! The lexer's string literals. It decodes each run of adjacent ones to a [`Literal`].
//!
//! The parser is shown a stand-in that covers the same text: an empty string or, if there are
//! fields, a set with one parenthesised element for each. `lower` joins the two again.

use rustpython_parser::text_size::TextRange;
use rustpython_parser::{StringKind, Tok};

use super::{Lexer, Literal, Part, Stretch};
use crate::base::Span;
use crate::syntax::error::{Parsed, invalid};
use crate::syntax::{Conversion, with_stack};

/// How deeply format specs may nest, as in CPython.
const MAX_SPEC_DEPTH: usize = 2;

/// One literal's prefix and quotes.
#[derive(Clone, Copy)]
pub(super) struct Quote {
    start: usize,
    prefix: usize,
    mark: &'static str,
    raw: bool,
    bytes: bool,
    formatted: bool,
}

/// A run that is being read.
struct LiteralRun {
    start: usize,
    literal: Literal,
}

impl Lexer<'_> {
    /// The literal that starts here, if one does.
    pub(super) fn opening_quote(&self) -> Option<Quote> {
        let rest = self.rest();
        let prefix = rest
            .bytes()
            .take(3)
            .position(|byte| matches!(byte, b'"' | b'\''))?;
        let letters = rest[..prefix].to_ascii_lowercase();
        matches!(
            &*letters,
            "" | "r" | "u" | "b" | "f" | "rb" | "br" | "rf" | "fr"
        )
        .then_some(())?;
        let marks = ["\"\"\"", "'''", "\"", "'"];
        Some(Quote {
            start: self.at,
            prefix,
            mark: marks
                .into_iter()
                .find(|mark| rest[prefix..].starts_with(mark))?,
            raw: letters.contains('r'),
            bytes: letters.contains('b'),
            formatted: letters.contains('f'),
        })
    }

    pub(super) fn strings(&mut self) -> Parsed<()> {
        let mut run = LiteralRun {
            start: self.at,
            literal: Literal::default(),
        };
        let (mut parts, mut end) = (Vec::new(), self.at);
        // Asked now, since the stand-in's own brace does not join lines.
        let in_brackets = self.layout.bracket_depth() > 0;
        while let Some(quote) = self.opening_quote() {
            if quote.start > run.start && quote.bytes != run.literal.is_bytes {
                return invalid(
                    self.since(run.start),
                    "cannot mix bytes and nonbytes literals",
                );
            }
            run.literal.is_bytes = quote.bytes;
            run.literal.is_formatted |= quote.formatted;
            self.at += quote.prefix + quote.mark.len();
            self.content(quote, 0, &mut run, &mut parts)?;
            end = self.at;
            self.skip(in_brackets)?;
        }
        let LiteralRun { start, literal } = run;
        let span = Span::new(start, end);
        if literal.has_fields {
            self.emit(Tok::Rbrace, Span::new(end, end))?;
        } else {
            let kind = StringKind::String;
            self.emit(
                Tok::String {
                    value: String::new(),
                    kind,
                    triple_quoted: false,
                },
                span,
            )?;
        }
        self.tokens
            .literals
            .insert(span.start, Literal { parts, ..literal });
        Ok(())
    }

    /// Reads past the closing quote or, in a format spec (`depth` above 0), up to the closing brace.
    fn content(
        &mut self,
        quote: Quote,
        depth: usize,
        run: &mut LiteralRun,
        parts: &mut Vec<Part>,
    ) -> Parsed<()> {
        loop {
            let (start, mut stretch) = (self.at, Stretch::default());
            self.stretch(quote, depth, &mut stretch)?;
            run.literal.has_surrogate |= !stretch.surrogates.is_empty();
            stretch.span = self.since(start);
            // CPython's token ends at `{{`, `}}` or `\N{...}`, and it drops a next one that is empty.
            let unjoined = self.text[start..self.at].trim_end_matches("\\\n");
            if !quote.raw && unjoined.ends_with(['{', '}']) {
                stretch.span = Span::new(start, start + unjoined.len());
            }
            if !quote.formatted {
                stretch.span = Span::new(quote.start, self.at + quote.mark.len());
                stretch.has_u = self.text[quote.start..].starts_with('u');
            }
            if !quote.formatted || !stretch.is_empty() {
                stretch.join(parts);
            }
            match self.peek() {
                _ if self.eat(quote.mark) => {
                    return match depth {
                        0 => Ok(()),
                        _ => self.unclosed_field(),
                    };
                }
                Some(b'{') => {
                    let nesting = self.layout.bracket_depth();
                    with_stack(nesting, || self.field(quote, depth, run, parts))?;
                }
                _ => return self.skip_blanks(),
            }
        }
    }

    /// Reads up to the closing quote, a field, or the end of a format spec.
    fn stretch(&mut self, quote: Quote, depth: usize, stretch: &mut Stretch) -> Parsed<()> {
        loop {
            let rest = self.rest();
            let plain = rest.bytes().position(|byte| {
                matches!(byte, b'\\' | b'\n' | b'"' | b'\'')
                    || (quote.formatted && matches!(byte, b'{' | b'}'))
            });
            let plain = &rest[..plain.unwrap_or(rest.len())];
            if quote.bytes && !plain.is_ascii() {
                let message = "bytes can only contain ASCII literal characters";
                return invalid(self.since(quote.start), message);
            }
            stretch.text.push_str(plain);
            self.at += plain.len();
            match self.peek() {
                _ if self.rest().starts_with(quote.mark) => return Ok(()),
                Some(b'\n') if quote.mark.len() == 1 && depth > 0 => return Ok(()),
                Some(b'\n') if quote.mark.len() == 1 => return self.unterminated(quote),
                None => return self.unterminated(quote),
                Some(b'\\') => self.escape(quote, stretch)?,
                Some(b'}') if depth > 0 => return Ok(()),
                Some(b'{') if depth == 0 && self.eat("{{") => stretch.text.push('{'),
                Some(b'}') if self.eat("}}") => stretch.text.push('}'),
                Some(b'}') => return invalid(self.here(), "f-string: single '}' is not allowed"),
                Some(b'{') => return Ok(()),
                Some(_) => {
                    stretch.text.push_str(&self.rest()[..1]);
                    self.at += 1;
                }
            }
        }
    }

    fn unterminated(&self, quote: Quote) -> Parsed<()> {
        let triple = if quote.mark.len() == 3 {
            "triple-quoted "
        } else {
            ""
        };
        let kind = if quote.formatted {
            "f-string"
        } else {
            "string"
        };
        let line = self.line_number(self.at.min(self.text.len() - 1));
        let message = format!("unterminated {triple}{kind} literal (detected at line {line})");
        invalid(Span::new(quote.start, quote.start + 1), message)
    }

    fn unclosed_field(&self) -> Parsed<()> {
        invalid(self.here(), "f-string: expecting '}'")
    }

    fn escape(&mut self, quote: Quote, stretch: &mut Stretch) -> Parsed<()> {
        let start = self.at;
        self.at += 2;
        let code = match self.text.as_bytes().get(start + 1) {
            Some(b'\\' | b'\'' | b'"' | b'\n') if quote.raw => {
                stretch.text.push_str(&self.text[start..self.at]);
                return Ok(());
            }
            _ if quote.raw => None,
            Some(b'\n') => return Ok(()),
            Some(&same @ (b'\\' | b'\'' | b'"')) => Some(same.into()),
            Some(b'a') => Some(0x07),
            Some(b'b') => Some(0x08),
            Some(b't') => Some(0x09),
            Some(b'n') => Some(0x0a),
            Some(b'v') => Some(0x0b),
            Some(b'f') => Some(0x0c),
            Some(b'r') => Some(0x0d),
            Some(b'0'..=b'7') => {
                self.at -= 1;
                let (code, _) = self.code(8, 3);
                Some(if quote.bytes { code & 0xff } else { code })
            }
            Some(b'x') => Some(self.hex_escape(start, 2)?),
            Some(b'u') if !quote.bytes => Some(self.hex_escape(start, 4)?),
            Some(b'U') if !quote.bytes => Some(self.hex_escape(start, 8)?),
            Some(b'N') if !quote.bytes => Some(self.named_escape(start)?),
            _ => None,
        };
        match code.map(|code| char::from_u32(code).ok_or(code)) {
            Some(Ok(decoded)) => stretch.text.push(decoded),
            Some(Err(code)) => stretch.surrogates.push((stretch.text.len(), code)),
            None => {
                self.at = start + 1;
                stretch.text.push('\\');
            }
        }
        Ok(())
    }

    /// Reads up to `most` digits, and gives their value and their number.
    fn code(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let digits = self
            .rest()
            .chars()
            .take(most)
            .map_while(|digit| digit.to_digit(radix));
        let (code, count) = digits.fold((0, 0), |(code, count), digit| {
            (code * radix + digit, count + 1)
        });
        self.at += count;
        (code, count)
    }

    fn hex_escape(&mut self, start: usize, length: usize) -> Parsed<u32> {
        let (code, count) = self.code(16, length);
        let problem = if count < length {
            format!(
                "truncated {}{} escape",
                &self.text[start..start + 2],
                "X".repeat(length)
            )
        } else if code > u32::from(char::MAX) {
            "illegal Unicode character".to_owned()
        } else {
            return Ok(code);
        };
        invalid(self.since(start), format!("(unicode error) {problem}"))
    }

    fn named_escape(&mut self, start: usize) -> Parsed<u32> {
        let name = self
            .rest()
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'));
        let Some((name, _)) = name else {
            return invalid(
                self.since(start),
                "(unicode error) malformed \\N character escape",
            );
        };
        self.at += name.len() + 2;
        let plausible = name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.len() < 100;
        match plausible.then(|| unicode_names2::character(name)).flatten() {
            Some(named) => Ok(named.into()),
            None => invalid(
                self.since(start),
                "(unicode error) unknown Unicode character name",
            ),
        }
    }

    /// Reads `{value=!conversion:spec}`.
    fn field(
        &mut self,
        quote: Quote,
        depth: usize,
        run: &mut LiteralRun,
        parts: &mut Vec<Part>,
    ) -> Parsed<()> {
        if depth > MAX_SPEC_DEPTH {
            return invalid(self.here(), "f-string: expressions nested too deeply");
        }
        if !std::mem::replace(&mut run.literal.has_fields, true) {
            self.emit(Tok::Lbrace, Span::new(run.start, run.start))?;
        }
        self.at += 1;
        let start = self.at;
        self.field_expression(quote)?;
        let echoed = self.eat("=");
        self.skip_blanks()?;
        if echoed {
            self.echo(start).join(parts);
        }
        let mut conversion = self.conversion()?;
        let (mut spec, mut spec_span, colon) = (Vec::new(), None, self.at);
        if self.eat(":") {
            self.content(quote, depth + 1, run, &mut spec)?;
            spec_span = Some(self.since(colon));
        } else if echoed {
            conversion = conversion.or(Some(Conversion::Repr));
        }
        parts.push(Part::Field {
            span: Span::new(start - 1, self.at + 1),
            echoed,
            conversion,
            spec,
            spec_span,
        });
        if self.eat("}") {
            Ok(())
        } else {
            self.unclosed_field()
        }
    }

    /// What `{value=}` repeats: the source since `start`, without its comments.
    fn echo(&self, start: usize) -> Stretch {
        let (span, comments) = (self.since(start), &self.tokens.comments);
        let (mut text, mut done) = (String::new(), start);
        for comment in &comments[comments.partition_point(|it| it.start < span.start)..] {
            text.push_str(&self.text[done..comment.start as usize]);
            done = comment.end as usize;
        }
        Stretch {
            text: text + &self.text[done..self.at],
            span,
            ..Stretch::default()
        }
    }

    /// Emits a field's expression as `(expression),`. The brackets take no room, and touch it.
    fn field_expression(&mut self, quote: Quote) -> Parsed<()> {
        self.emit(Tok::Lpar, self.since(self.at))?;
        let (depth, first) = (self.layout.bracket_depth(), self.tokens.stream.len());
        loop {
            self.skip_blanks()?;
            let outermost = self.layout.bracket_depth() == depth;
            match self.rest().as_bytes() {
                [] => return self.unterminated(quote),
                [b'!' | b'=', b'=', ..] => self.token()?,
                [b'}' | b':' | b'!' | b'=', ..] if outermost => break,
                [b')' | b']', ..] if outermost => {
                    let message = format!("f-string: unmatched '{}'", &self.rest()[..1]);
                    return invalid(self.here(), message);
                }
                _ => self.token()?,
            }
        }
        if self.tokens.stream.len() == first {
            let message = format!(
                "f-string: valid expression required before '{}'",
                &self.rest()[..1]
            );
            return invalid(self.here(), message);
        }
        let stream = &mut self.tokens.stream;
        stream[first - 1].1 = TextRange::empty(stream[first].1.start());
        let end = stream[stream.len() - 1].1.end().into();
        self.emit(Tok::Rpar, Span::new(end, end))?;
        self.emit(Tok::Comma, self.since(self.at))
    }

    fn conversion(&mut self) -> Parsed<Option<Conversion>> {
        if !self.eat("!") {
            return Ok(None);
        }
        let conversion = match self.peek() {
            Some(b's') => Conversion::Str,
            Some(b'r') => Conversion::Repr,
            Some(b'a') => Conversion::Ascii,
            _ => {
                let message = "f-string: invalid conversion character: expected 's', 'r', or 'a'";
                return invalid(self.here(), message);
            }
        };
        self.at += 1;
        self.skip_blanks()?;
        Ok(Some(conversion))
    }
}
