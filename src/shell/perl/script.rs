//! [`Statement`]: `s/old/new/` or `print`, perhaps with `if /pattern/` or `unless /pattern/`.

use super::pattern;
use crate::shell::Refusal;
use crate::shell::regex::{Node, Replacement, Substitution};

pub struct Statement {
    /// `None` is `print`.
    pub substitution: Option<Substitution>,
    /// A pattern, and whether it must match or must not.
    pub condition: Option<(bool, Node)>,
}

pub fn code() -> Refusal {
    Refusal::of("perl that is more than substitutions of plain text")
}

/// What is left of a source.
pub struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    pub fn take(&mut self) -> Result<char, Refusal> {
        let c = self.0.chars().next().ok_or_else(code)?;
        self.0 = &self.0[c.len_utf8()..];
        Ok(c)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let rest = self.0.strip_prefix(text);
        rest.inspect(|rest| self.0 = rest).is_some()
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let end = self.0.find(|c| !test(c)).unwrap_or(self.0.len());
        let taken;
        (taken, self.0) = self.0.split_at(end);
        taken
    }

    fn blanks(&mut self) {
        self.take_while(|c| c.is_ascii_whitespace());
    }

    /// Whether an `@` that was just read names an array.
    pub fn is_at_array(&self) -> bool {
        self.0
            .starts_with(|c: char| c.is_alphanumeric() || "_:'{$+-".contains(c))
    }

    /// The byte that an escape stands for in both a pattern and a replacement. Its letter was just read.
    pub fn escaped(&mut self, letter: char) -> Result<char, Refusal> {
        let byte = match letter {
            'n' => Some(b'\n'),
            'r' => Some(b'\r'),
            't' => Some(b'\t'),
            'f' => Some(0x0c),
            'e' => Some(0x1b),
            'x' if self.eat("{") => {
                let digits = self.take_while(|c| c.is_ascii_hexdigit());
                u8::from_str_radix(digits, 16)
                    .ok()
                    .filter(|_| self.eat("}"))
            }
            'x' => {
                let is_hex = |digits: &&str| digits.bytes().all(|b| b.is_ascii_hexdigit());
                let digits = self.0.get(..2).filter(is_hex);
                let digits = digits.filter(|digits| self.eat(digits));
                digits.and_then(|digits| u8::from_str_radix(digits, 16).ok())
            }
            _ if letter.is_ascii_punctuation() || letter == ' ' => Some(letter as u8),
            _ => None,
        };
        let message = || format!(r"this use of `\{letter}` in a perl script is not taken");
        byte.map(char::from)
            .ok_or_else(|| Refusal::new("an escape of perl", message()))
    }

    /// What stands between two delimiters, of which the first was just read.
    fn delimited(&mut self, open: char) -> Result<String, Refusal> {
        let close = match open {
            '{' => '}',
            _ if "/#|!,:~%@=;".contains(open) => open,
            _ => return Err(Refusal::of("an unusual delimiter in perl")),
        };
        let (mut text, mut depth) = (String::new(), 0);
        loop {
            let c = self.take()?;
            match c {
                '\\' => match self.take()? {
                    // Perl drops this backslash before it reads the text.
                    c if c == open && open == close => text.push(c),
                    c => text.extend(['\\', c]),
                },
                _ if c == close && depth == 0 => return Ok(text),
                _ => {
                    depth += i32::from(c == open) - i32::from(c == close);
                    text.push(c);
                }
            }
        }
    }

    fn flags(&mut self, known: &str) -> Result<&'a str, Refusal> {
        let flags = self.take_while(|c| c.is_ascii_alphanumeric());
        match flags.chars().find(|&flag| !known.contains(flag)) {
            Some(flag) => {
                let message = format!("the flag {flag:?} of a perl pattern is not taken");
                Err(Refusal::new("a flag of a perl pattern", message))
            }
            None => Ok(flags),
        }
    }
}

pub fn parse(source: &str) -> Result<Vec<Statement>, Refusal> {
    let source: String = source.bytes().map(char::from).collect();
    let mut cursor = Cursor(&source);
    let mut statements = Vec::new();
    loop {
        cursor.take_while(|c| c.is_ascii_whitespace() || c == ';');
        if cursor.0.is_empty() {
            return Ok(statements);
        }
        let substitution = match cursor.eat("print") {
            true if cursor.0.starts_with(char::is_alphabetic) => return Err(code()),
            true => None,
            false => Some(substitution(&mut cursor)?),
        };
        cursor.blanks();
        let wanted = cursor.eat("if");
        let mut condition = None;
        if wanted || cursor.eat("unless") {
            cursor.blanks();
            let wanted = wanted != cursor.eat("!");
            let open = Some(cursor.take()?)
                .filter(|&c| c == '/')
                .ok_or_else(code)?;
            let source = cursor.delimited(open)?;
            condition = Some((wanted, pattern::parse(&source, cursor.flags("ims")?)?));
            cursor.blanks();
        }
        if !cursor.0.is_empty() && !cursor.eat(";") {
            return Err(code());
        }
        statements.push(Statement {
            substitution,
            condition,
        });
    }
}

fn substitution(cursor: &mut Cursor) -> Result<Substitution, Refusal> {
    let start = cursor.0;
    if !cursor.eat("s") || cursor.0.starts_with("=>") {
        return Err(code());
    }
    let open = cursor.take()?;
    let pattern = cursor.delimited(open)?;
    if open == '{' {
        cursor.blanks();
        if !cursor.eat("{") {
            return Err(code());
        }
    }
    let new = cursor.delimited(open)?;
    let flags = cursor.flags("gims")?;
    let (pattern, keeps) = pattern::parse_keeping(&pattern, flags)?;
    let written = start[..start.len() - cursor.0.len()].chars();
    let written: Vec<_> = written.map(|c| c as u8).collect();
    Ok(Substitution {
        source: String::from_utf8_lossy(&written).into_owned(),
        replacement: replacement(Cursor(&new), &pattern, keeps)?,
        pattern,
        first: 1,
        global: flags.contains('g'),
    })
}

/// `keeps` says whether group 1 is what comes before `\K`.
fn replacement(mut cursor: Cursor, pattern: &Node, keeps: bool) -> Result<Replacement, Refusal> {
    let mut replacement = Replacement::default();
    if keeps {
        replacement.keep(1);
    }
    // Perl nests changes of case, so only one at a time is taken.
    let mut is_changing = false;
    while let Ok(c) = cursor.take() {
        let group: usize = match c {
            '$' if !keeps && cursor.eat("&") => 0,
            '$' => {
                let is_braced = cursor.eat("{");
                let digits = cursor.take_while(|c| c.is_ascii_digit());
                if digits.starts_with('0') || (is_braced && !cursor.eat("}")) {
                    return Err(code());
                }
                digits.parse().map_err(|_| code())?
            }
            '@' if cursor.is_at_array() => return Err(code()),
            '\\' => match cursor.take()? {
                digit @ '1'..='9' if !cursor.0.starts_with(|c: char| c.is_ascii_digit()) => {
                    digit as usize - 48
                }
                letter @ ('U' | 'L' | 'E' | 'u' | 'l') => {
                    let is_empty = letter != 'E' && cursor.0.starts_with('\\');
                    if is_changing != (letter == 'E')
                        || is_empty
                        || cursor.0.is_empty() && letter != 'E'
                    {
                        return Err(Refusal::of("nested changes of case in perl"));
                    }
                    is_changing = matches!(letter, 'U' | 'L');
                    replacement.change_case(letter)?;
                    continue;
                }
                letter => {
                    replacement.push(cursor.escaped(letter)?)?;
                    continue;
                }
            },
            _ => {
                replacement.push(c)?;
                continue;
            }
        };
        // These would index a variable.
        if ["[", "{", "->[", "->{"]
            .iter()
            .any(|text| cursor.0.starts_with(text))
        {
            return Err(code());
        }
        replacement.push_group(group.saturating_add(keeps.into()), pattern)?;
    }
    Ok(replacement)
}
