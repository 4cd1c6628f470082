//! Expands words as bash does: braces, then `~` and variables, then splitting, then globs.

use super::escapes::{self, Dialect};
use super::parameter::name_length;
use super::text::{Arg, Part, Text};
use super::{Refusal, Result, Translator, braces};

/// A word, once its quotes are read and its variables filled in.
#[derive(Clone, PartialEq, Eq)]
pub enum Atom {
    /// A character that may be a wildcard.
    Bare(char),
    Quoted(char),
    /// Quotes, which make a word even if nothing is in them.
    Quotes,
    /// A blank in a variable's value, where the word is split.
    Gap,
    Late(String),
}

/// Where a text stands, which decides what is special in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Argument,
    /// An assignment or a here-string, which is not split.
    Value,
    DoubleQuotes,
    HereDocument,
}

pub fn text_of(atoms: &[Atom]) -> Text {
    let mut text = Text::default();
    for atom in atoms {
        match atom {
            Atom::Bare(c) | Atom::Quoted(c) => text.push_str(c.encode_utf8(&mut [0; 4])),
            Atom::Late(expression) => text.push_late(expression.clone()),
            Atom::Quotes | Atom::Gap => {}
        }
    }
    text
}

fn unclosed() -> Refusal {
    Refusal::new("syntax", "a quote or a brace is not closed")
}

impl Translator<'_> {
    /// The arguments that a word becomes.
    pub(super) fn arguments(&mut self, word: &str) -> Result<Vec<Arg>> {
        let mut args = Vec::new();
        for word in braces::expand(word)? {
            let atoms = self.atoms(&word, Context::Argument)?;
            // bash does not split some such words.
            if atoms.contains(&Atom::Gap) && atoms.contains(&Atom::Bare('$')) {
                return Err(Refusal::of("a lone `$` in a word that is split"));
            }
            for field in atoms.split(|atom| *atom == Atom::Gap) {
                if !field.is_empty() {
                    args.push(self.glob(field)?);
                }
            }
        }
        Ok(args)
    }

    /// The value of an assignment or a here-string.
    pub(super) fn value(&mut self, word: &str) -> Result<Text> {
        Ok(text_of(&self.atoms(word, Context::Value)?))
    }

    /// The text of a here-document whose tag has no quotes.
    pub(super) fn here_document(&mut self, body: &str) -> Result<Text> {
        Ok(text_of(&self.atoms(body, Context::HereDocument)?))
    }

    fn atoms(&mut self, word: &str, context: Context) -> Result<Vec<Atom>> {
        self.charge(word.len())?;
        let mut atoms = Vec::new();
        let rest = match (word.strip_prefix('~'), self.home) {
            _ if context == Context::HereDocument => word,
            (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
                atoms.extend(home.chars().map(Atom::Quoted));
                rest
            }
            _ => word,
        };
        self.read(rest, context, &mut atoms)?;
        Ok(atoms)
    }

    /// Reads to the end of the text or of its double quotes, and returns what follows.
    fn read<'t>(
        &mut self,
        mut text: &'t str,
        context: Context,
        atoms: &mut Vec<Atom>,
    ) -> Result<&'t str> {
        let is_quoted = matches!(context, Context::DoubleQuotes | Context::HereDocument);
        while let Some(c) = text.chars().next() {
            text = &text[c.len_utf8()..];
            match c {
                '\\' => text = backslash(text, context, atoms)?,
                '`' => return Err(Refusal::of("a command substitution")),
                '$' => text = self.dollar(text, context, atoms)?,
                '"' if context == Context::DoubleQuotes => return Ok(text),
                _ if is_quoted => atoms.push(Atom::Quoted(c)),
                '"' => {
                    atoms.push(Atom::Quotes);
                    text = self.read(text, Context::DoubleQuotes, atoms)?;
                }
                '\'' => {
                    let (inside, rest) = text.split_once('\'').ok_or_else(unclosed)?;
                    atoms.push(Atom::Quotes);
                    atoms.extend(inside.chars().map(Atom::Quoted));
                    text = rest;
                }
                '~' if matches!(
                    atoms.last(),
                    None | Some(Atom::Bare('=' | ':') | Atom::Quoted('=' | ':'))
                ) =>
                {
                    return Err(Refusal::of("this use of `~`"));
                }
                // bash would make it a part of a file's name, which nobody means.
                '\r' => return Err(Refusal::of("a line that ends in CRLF")),
                // The parser takes some of what ends a word in bash for a part of it.
                '(' | ')' | ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' => {
                    return Err(Refusal::new(
                        "syntax",
                        format!("{c:?} in a word cannot be translated"),
                    ));
                }
                _ => atoms.push(Atom::Bare(c)),
            }
        }
        match context {
            Context::DoubleQuotes => Err(unclosed()),
            _ => Ok(text),
        }
    }

    /// Reads what follows a `$`, and returns the rest.
    fn dollar<'t>(
        &mut self,
        text: &'t str,
        context: Context,
        atoms: &mut Vec<Atom>,
    ) -> Result<&'t str> {
        let is_quoted = matches!(context, Context::DoubleQuotes | Context::HereDocument);
        let (inside, rest) = match text.as_bytes() {
            [b'{', ..] => text[1..].split_once('}').ok_or_else(unclosed)?,
            [b'(', b'(', ..] | [b'[', ..] => return Err(Refusal::of("arithmetic")),
            [b'(', ..] => return Err(Refusal::of("a command substitution")),
            [b'\'', ..] if !is_quoted => return ansi_c(&text[1..], atoms),
            [b'"', ..] if !is_quoted => return Err(Refusal::of("`$\"...\"`")),
            [
                b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!',
                ..,
            ] => text.split_at(1),
            _ => text.split_at(name_length(text)),
        };
        if rest.starts_with("\\\n") {
            return Err(Refusal::of("a continued line after `$`"));
        }
        if inside.is_empty() && !text.starts_with('{') {
            atoms.push(if is_quoted {
                Atom::Quoted('$')
            } else {
                Atom::Bare('$')
            });
            return Ok(rest);
        }
        let splits = context == Context::Argument;
        for part in self.parameter(inside)?.parts() {
            match part {
                Part::Known(known) if splits && known.contains('\\') => {
                    return Err(Refusal::of("a backslash in a variable without quotes"));
                }
                Part::Known(known) => atoms.extend(known.chars().map(|c| match c {
                    _ if !splits => Atom::Quoted(c),
                    ' ' | '\t' | '\n' => Atom::Gap,
                    _ => Atom::Bare(c),
                })),
                Part::Late(expression) => {
                    if splits {
                        self.code.run("sh_unsplit", expression);
                    }
                    atoms.push(Atom::Late(expression.clone()));
                }
            }
        }
        Ok(rest)
    }
}

/// Reads what follows a backslash, and returns the rest.
fn backslash<'t>(text: &'t str, context: Context, atoms: &mut Vec<Atom>) -> Result<&'t str> {
    let next = text.chars().next().ok_or_else(unclosed)?;
    match (next, context) {
        // bash joins such lines before it looks for the tag, and the parser does not.
        ('\n', Context::HereDocument) => {
            return Err(Refusal::of(
                "a continued line in a here-document whose tag has no quotes",
            ));
        }
        ('\n', _) => {}
        ('$' | '`' | '\\', _)
        | ('"', Context::DoubleQuotes)
        | (_, Context::Argument | Context::Value) => {
            atoms.push(Atom::Quoted(next));
        }
        _ => atoms.extend([Atom::Quoted('\\'), Atom::Quoted(next)]),
    }
    Ok(&text[next.len_utf8()..])
}

/// Reads what follows `$'`, and returns the rest.
fn ansi_c<'t>(text: &'t str, atoms: &mut Vec<Atom>) -> Result<&'t str> {
    let mut is_escaped = false;
    let closes = |c| {
        let closes = c == '\'' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    };
    let (inside, rest) = text.split_once(closes).ok_or_else(unclosed)?;
    let value = String::from_utf8(escapes::unescaped(inside, Dialect::C)?).ok();
    let value = value.filter(|value| !value.contains('\0'));
    atoms.push(Atom::Quotes);
    let value = value.ok_or_else(|| Refusal::of("a word that is not text"))?;
    atoms.extend(value.chars().map(Atom::Quoted));
    Ok(rest)
}
