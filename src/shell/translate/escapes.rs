//! Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.

use super::{Refusal, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// That of `$'...'`, and of a format of `printf`.
    C,
    /// That of `echo -e` and `%b`.
    Echo,
}

/// Reads what follows a backslash. Returns the byte that it stands for, and the rest of the text.
pub fn escape(text: &[u8], dialect: Dialect) -> Result<(u8, &[u8])> {
    let odd = || {
        let letter = text.first().map_or(' ', |&letter| letter.into());
        Refusal::new(
            "an escape",
            format!("this use of `\\{letter}` cannot be translated"),
        )
    };
    let number = |start: usize, radix: u32, most: usize| {
        let digits = text[start..].iter().take(most);
        let digits = Vec::from_iter(digits.map_while(|&byte| char::from(byte).to_digit(radix)));
        let value = digits.iter().fold(0, |value, digit| value * radix + digit);
        Ok((
            u8::try_from(value).map_err(|_| odd())?,
            &text[start + digits.len()..],
        ))
    };
    let byte = match (text, dialect) {
        ([b'a', ..], _) => 7,
        ([b'b', ..], _) => 8,
        ([b'e' | b'E', ..], _) => 27,
        ([b'f', ..], _) => 12,
        ([b'n', ..], _) => b'\n',
        ([b'r', ..], _) => b'\r',
        ([b't', ..], _) => b'\t',
        ([b'v', ..], _) => 11,
        ([byte @ b'\\', ..], _) | ([byte @ (b'\'' | b'"' | b'?'), ..], Dialect::C) => *byte,
        ([b'x', digit, ..], _) if digit.is_ascii_hexdigit() => return number(1, 16, 2),
        ([b'0'..=b'7', ..], Dialect::C) => return number(0, 8, 3),
        ([b'0', ..], Dialect::Echo) => return number(1, 8, 3),
        ([b'1'..=b'7' | b'x' | b'c' | b'u' | b'U', ..], _) => return Err(odd()),
        _ => return Ok((b'\\', text)),
    };
    Ok((byte, &text[1..]))
}

/// Reads every escape of a text.
pub fn unescaped(text: &str, dialect: Dialect) -> Result<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let [byte, after @ ..] = rest {
        let (byte, after) = match byte {
            b'\\' => escape(after, dialect)?,
            _ => (*byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
    Ok(bytes)
}
