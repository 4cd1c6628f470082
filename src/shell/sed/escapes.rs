//! The escapes that `sed` resolves before it reads a pattern, a replacement or a text, and the rest of
//! a replacement.

use crate::shell::Refusal;
use crate::shell::regex::{Node, Replacement, is_stand_in};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Pattern,
    Replacement,
    /// After `a`, `i` or `c`.
    Text,
}

/// Resolves `\t`, `\x27` and their kin. A text loses its other backslashes, and the rest keep theirs.
pub fn resolve(source: &str, place: Place) -> Result<String, Refusal> {
    let mut resolved = Vec::with_capacity(source.len());
    let mut bytes = source.bytes().peekable();
    while let Some(byte) = bytes.next() {
        let Some(letter) = bytes.next_if(|_| byte == b'\\') else {
            resolved.push(byte);
            continue;
        };
        let (radix, most) = match letter {
            b'd' => (10, 3),
            b'o' => (8, 3),
            b'x' => (16, 2),
            b'c' => return Err(unknown('c')),
            _ => {
                let control = b"afnrtv\n".iter().position(|&known| known == letter);
                match control {
                    Some(index) => resolved.push(b"\x07\x0c\n\r\t\x0b\n"[index]),
                    None if place == Place::Text => resolved.push(letter),
                    None => resolved.extend([byte, letter]),
                }
                continue;
            }
        };
        let digit = |byte: u8| char::from(byte).to_digit(radix);
        let digits = std::iter::from_fn(|| bytes.next_if(|&b| digit(b).is_some()).and_then(digit));
        let code = digits.take(most).reduce(|code, digit| code * radix + digit);
        let is_plain = |code: &u8| match place {
            Place::Pattern => !br"\.[]*^$+?(){}|-:".contains(code),
            Place::Replacement => !br"\&".contains(code),
            Place::Text => true,
        };
        let code = match code {
            None if place != Place::Pattern => Some(letter),
            code => code.and_then(|code| u8::try_from(code).ok()),
        };
        resolved.push(
            code.filter(is_plain)
                .ok_or_else(|| unknown(letter.into()))?,
        );
    }
    let text = String::from_utf8(resolved).ok();
    let text = text.filter(|text| !text.contains(is_stand_in));
    text.ok_or_else(|| Refusal::of("a sed script with bytes that are not text"))
}

pub fn unknown(letter: char) -> Refusal {
    let message = format!(r"this use of `\{letter}` in a sed script is not taken");
    Refusal::new("an escape of sed", message)
}

/// Reads what `s` puts in the place of a match of `pattern`.
pub fn replacement(source: &str, pattern: &Node) -> Result<Replacement, Refusal> {
    let source = resolve(source, Place::Replacement)?;
    let mut replacement = Replacement::default();
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        match c {
            '&' => replacement.push_group(0, pattern)?,
            '\\' => match chars.next().unwrap_or(c) {
                digit @ '0'..='9' => replacement.push_group(digit as usize - 48, pattern)?,
                letter @ ('U' | 'L' | 'E' | 'u' | 'l') => replacement.change_case(letter)?,
                c if c.is_ascii() => replacement.push(c)?,
                c => return Err(unknown(c)),
            },
            _ => replacement.push(c)?,
        }
    }
    Ok(replacement)
}

/// Reads one side of `y`.
pub fn characters(source: &str) -> Result<String, Refusal> {
    let mut chars = source.chars();
    while chars.any(|c| c == '\\') {
        if let Some(letter) = chars.next().filter(|&letter| !r"nt\".contains(letter)) {
            return Err(unknown(letter));
        }
    }
    resolve(source, Place::Text)
}
