//! Python's literals, for text that has to stay text in a translation.

use std::fmt::Write;

/// A `str` literal on one line.
pub fn string(text: &str) -> String {
    let quote = if text.contains('"') && !text.contains('\'') {
        '\''
    } else {
        '"'
    };
    let mut literal = String::from(quote);
    for c in text.chars() {
        push(&mut literal, c, c == quote);
    }
    literal.push(quote);
    literal
}

/// A `bytes` literal on one line.
pub fn bytes(bytes: &[u8]) -> String {
    let escaped = bytes.escape_ascii().to_string();
    // Each `'` has a backslash of its own, just before it.
    format!("b\"{}\"", escaped.replace("\\'", "'"))
}

/// An expression for the text's UTF-8, which shows it as text.
pub fn encoded(text: &str) -> String {
    match text.is_ascii() {
        true => bytes(text.as_bytes()),
        false => format!("{}.encode()", string(text)),
    }
}

/// A `str` literal that shows the text's lines as lines. They must not be indented.
pub fn lines(text: &str) -> String {
    let mut literal = String::from("\"\"\"\\\n");
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\n' | '\t' => literal.push(c),
            _ => {
                let may_close = c == '"' && matches!(chars.peek(), None | Some('"'));
                push(&mut literal, c, may_close);
            }
        }
    }
    literal + "\"\"\""
}

fn push(literal: &mut String, c: char, is_quote: bool) {
    match c {
        '\n' => literal.push_str("\\n"),
        '\r' => literal.push_str("\\r"),
        '\t' => literal.push_str("\\t"),
        _ if is_quote || c == '\\' => literal.extend(['\\', c]),
        '"' | '\'' => literal.push(c),
        // What does not print could hide the rest of the line from whoever reads it.
        _ if c.escape_debug().len() == 1 => literal.push(c),
        '\0'..='\u{ff}' => drop(write!(literal, "\\x{:02x}", c as u32)),
        _ => drop(write!(literal, "\\U{:08x}", c as u32)),
    }
}
