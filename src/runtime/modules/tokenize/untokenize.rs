//! `tokenize.untokenize`. Whole tokens are put where their places say. From the first pair of a type
//! and a text on, places are ignored, and spaces go only where two tokens could run together.

use crate::base::unicode::is_space;
use crate::runtime::prelude::*;
use crate::runtime::types::{self, codecs, sequence};
use crate::syntax::scan::TokenType::{self, *};

/// The types that are not simply written out.
const SPECIAL: [TokenType; 12] = [
    EndMarker,
    Name,
    Number,
    Quoted,
    Newline,
    Indent,
    Dedent,
    FStringStart,
    FStringMiddle,
    FStringEnd,
    Blank,
    Encoding,
];

#[derive(Default)]
struct Untokenizer {
    out: String,
    encoding: Option<Str>,
    margins: Vec<Str>,
    starts_line: bool,
    ignores_places: bool,
    open_f_strings: i64,
    /// Of the token before: its type, its end and its line, and whether it was a lone brace.
    previous: Option<TokenType>,
    end: (i64, i64),
    line: Option<Str>,
    brace: Option<char>,
}

pub fn untokenize(vm: &mut Vm, tokens: Iter) -> Result<Value> {
    let mut it = Untokenizer {
        end: (1, 0),
        ..Untokenizer::default()
    };
    while let Some(token) = tokens.next(vm)? {
        let parts = sequence::items_of(vm, &token)?;
        if parts.len() == 2 && !std::mem::replace(&mut it.ignores_places, true) {
            (it.margins, it.starts_line) = (Vec::new(), false);
        }
        let wanted = if it.ignores_places { 2 } else { 5 };
        if parts.len() < wanted || parts.len() > 5 && !it.ignores_places {
            return Err(Error::value_error("a token has 2 or 5 items"));
        }
        let is_it = |kind: &TokenType| parts[0].as_int() == Some(*kind as i64);
        let kind = SPECIAL.into_iter().find(is_it).unwrap_or(Operator);
        if kind == EndMarker && !it.ignores_places {
            break;
        }
        meter::reserve(it.out.len() + size_of_val(&it.margins[..]))?;
        it.token(vm, kind, &parts)?;
    }
    let text = Str::from(it.out);
    Ok(match it.encoding {
        Some(encoding) => codecs::encode(&text, &encoding, "strict")?.into(),
        None => text.into(),
    })
}

fn text_of(value: &Value) -> Result<Str> {
    match value.as_str() {
        Some(_) => value.to_str(),
        None => Err(Error::type_error(format!(
            "expected str instance, {} found",
            value.type_name()
        ))),
    }
}

fn place_of(vm: &mut Vm, value: &Value) -> Result<(i64, i64)> {
    match &sequence::items_of(vm, value)?[..] {
        [row, column] => Ok((row.to_c_int()?.into(), column.to_c_int()?.into())),
        _ => Err(Error::value_error("a token's place has 2 items")),
    }
}

/// The text of an f-string as its source has it: with doubled braces, but for those of `\N{...}`.
fn with_doubled_braces(text: &str) -> String {
    let (mut out, mut in_name) = (String::new(), false);
    for character in text.chars() {
        let is_doubled = match character {
            '{' => {
                let before = out.strip_suffix('N').unwrap_or_default();
                let names = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
                in_name |= names;
                !names
            }
            '}' => !std::mem::take(&mut in_name),
            _ => false,
        };
        out.extend(std::iter::repeat_n(character, 1 + usize::from(is_doubled)));
    }
    out
}

impl Untokenizer {
    fn token(&mut self, vm: &mut Vm, kind: TokenType, parts: &[Value]) -> Result<()> {
        let mut text = text_of(&parts[1])?;
        meter::charge_bytes(text.len())?;
        let mut margin = None;
        match kind {
            Encoding => self.encoding = Some(text.clone()),
            Indent => self.margins.push(text.clone()),
            Dedent if self.margins.pop().is_none() => {
                return Err(Error::new(&exc::INDEX_ERROR, "pop from empty list"));
            }
            Dedent if !self.ignores_places => self.end = place_of(vm, &parts[3])?,
            Dedent => {}
            Newline | Blank => self.starts_line = true,
            _ if self.starts_line && !self.margins.is_empty() => {
                (margin, self.starts_line) = (self.margins.last().cloned(), false);
            }
            FStringMiddle => text = with_doubled_braces(&text).into(),
            _ => {}
        }
        match kind {
            Encoding | Indent | Dedent => return Ok(()),
            _ if self.ignores_places => self.spaced(kind, margin, &text),
            _ => self.placed(vm, kind, margin, &text, parts)?,
        }
        self.previous = Some(kind);
        Ok(())
    }

    fn spaced(&mut self, kind: TokenType, margin: Option<Str>, text: &str) {
        self.open_f_strings += i64::from(kind == FStringStart) - i64::from(kind == FStringEnd);
        let brace = text.parse().ok().filter(|it| matches!(it, '{' | '}'));
        let doubles = brace.is_some() && brace == self.brace && margin.is_none();
        let is_parted = doubles && self.open_f_strings != 0;
        let follows_string = matches!(self.previous, Some(Quoted | FStringEnd));
        let gaps = match kind {
            Quoted if self.previous == Some(kind) => 2,
            Quoted | FStringStart => usize::from(follows_string),
            _ => usize::from(is_parted),
        };
        let after = if matches!(kind, Name | Number) {
            " "
        } else {
            ""
        };
        let margin = margin.as_deref().unwrap_or_default();
        self.out.extend([margin, &"  "[..gaps], text, after]);
        self.brace = brace.filter(|_| !is_parted);
    }

    fn placed(
        &mut self,
        vm: &mut Vm,
        kind: TokenType,
        margin: Option<Str>,
        text: &str,
        parts: &[Value],
    ) -> Result<()> {
        let (start, mut end) = (place_of(vm, &parts[2])?, place_of(vm, &parts[3])?);
        if let Some(margin) = margin.filter(|it| start.1 >= it.char_len() as i64) {
            self.out.push_str(&margin);
            self.end.1 = margin.char_len() as i64;
        }
        if kind == FStringMiddle {
            // The token's end does not count the second of two braces.
            let last = types::str::lines(text, false).last().unwrap_or_default();
            end.1 += (last.matches("{{").count() + last.matches("}}").count()) as i64;
        }
        self.move_to(start)?;
        self.out.push_str(text);
        self.end = match kind {
            Newline | Blank => (end.0 + 1, 0),
            _ => end,
        };
        self.line = text_of(&parts[4]).ok();
        Ok(())
    }

    /// Lines that no token ended are joined with `\`.
    fn move_to(&mut self, (row, column): (i64, i64)) -> Result<()> {
        let (from_row, mut from_column) = self.end;
        if (row, column) < self.end {
            return Err(Error::value_error(format!(
                "start ({row},{column}) precedes previous end ({from_row},{from_column})"
            )));
        }
        let rows = (row - from_row) as usize;
        from_column = if rows > 0 { 0 } else { from_column };
        let columns = usize::try_from(column - from_column).unwrap_or(0);
        meter::reserve(self.out.len() + 3 * rows + columns)?;
        meter::charge_bytes(3 * rows + columns)?;
        if rows > 0 {
            let line = self.line.as_deref().unwrap_or_default();
            meter::charge_bytes(line.len())?;
            let joint = if line.ends_with("\r\n") {
                "\\\r\n"
            } else {
                "\\\n"
            };
            let code = line.trim_end_matches(['\\', '\r', '\n']);
            self.out
                .extend(code.chars().rev().take_while(|&it| is_space(it)));
            self.out.push_str(&joint.repeat(rows));
        }
        self.out.extend(std::iter::repeat_n(' ', columns));
        Ok(())
    }
}
