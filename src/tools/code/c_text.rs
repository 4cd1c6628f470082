//! C as mere tokens. Macros keep most real files from parsing whole, and tokens do not mind them.

use std::ops::Range;

use unicode_ident::is_xid_continue;

fn is_letter(c: char) -> bool {
    is_xid_continue(c) || c == '$'
}

/// The words, numbers, strings and signs. Comments are left out, and so are the name of a directive,
/// the file of an `#include <...>` and the prose of an `#error`.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut starts_line, mut is_continued) = (0, true, false);
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &text[at..]);
            let first = rest.chars().next()?;
            let (length, is_token) = match first {
                '/' if rest.starts_with("//") => (rest.find('\n'), false),
                '/' if rest.starts_with("/*") => (rest[2..].find("*/").map(|end| end + 4), false),
                '#' if starts_line => (directive(rest), false),
                '"' | '\'' => (quoted(rest, first), true),
                '0'..='9' => (rest.find(|c| !is_letter(c) && c != '.'), true),
                _ if is_letter(first) => (rest.find(|c| !is_letter(c)), true),
                _ => (Some(first.len_utf8()), !first.is_whitespace()),
            };
            at += length.unwrap_or(rest.len());
            starts_line |= first == '\n' && !is_continued;
            is_continued = first == '\\' || is_continued && first == '\r';
            if is_token {
                starts_line = false;
                return Some(start..at);
            }
        }
    })
}

/// How much of a directive is no code.
fn directive(text: &str) -> Option<usize> {
    let named = text[1..].trim_start_matches([' ', '\t']);
    let (name, rest) = named.split_at(named.find(|c| !is_letter(c))?);
    let is_file = name.starts_with("include") && rest.trim_start().starts_with('<');
    let skipped = match name {
        "error" | "warning" => rest.find('\n')?,
        _ if is_file => rest.find(['>', '\n'])?,
        _ => 0,
    };
    Some(text.len() - rest.len() + skipped)
}

/// The length of a string. One that is not closed ends with its line.
fn quoted(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let end = text[1..].find(|c| {
        let ends = (c == quote || c == '\n') && !is_escaped;
        is_escaped = if is_escaped { c == '\r' } else { c == '\\' };
        ends
    })?;
    Some(1 + end + usize::from(text[1 + end..].starts_with(quote)))
}

/// Where the first bracket is that has no partner.
pub fn lone_bracket(text: &str) -> Option<usize> {
    let (bytes, mut open) = (text.as_bytes(), Vec::new());
    for Range { start, .. } in tokens(text) {
        let opener = match bytes[start] {
            b'(' | b'[' | b'{' => {
                open.push(start);
                continue;
            }
            b')' => b'(',
            b']' => b'[',
            b'}' => b'{',
            _ => continue,
        };
        match open.pop() {
            Some(at) if bytes[at] == opener => {}
            Some(at) if bytes[at] != b'{' => return Some(at),
            _ => return Some(start),
        }
    }
    open.pop()
}
