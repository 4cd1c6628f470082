//! [`changed`] cuts a text down to the top-level items that an edit touched.
//!
//! ```text
//! old              new              changed
//! import a         import a         import a
//! def f(): pass    def f(): pass
//! def g(): pass    def g(x): pass   def g(x): pass
//! ```
//!
//! A file parses if each of its items does. Only a file that parsed before is ever reported, so an
//! item that was there before needs no second look. A place where items might meet, but need not, is
//! left uncut, which only costs time.

use foldhash::HashSet;
use memchr::{memchr, memmem};

use crate::tools::code::Language::{self, C, Go, Java, JavaScript, Python, Rust, Tsx, TypeScript};

/// Words that go on with the item before them.
const SEQUELS: &str =
    "as catch elif else except extends finally from implements in instanceof satisfies where";

/// A text that parses only if `new` does, given that `old` did. `None` if it would be no shorter.
pub fn changed(old: &str, new: &str, language: Language) -> Option<String> {
    // The preprocessor ties the items of C together, and a file of Java is mostly one item.
    if matches!(language, C | Java) {
        return None;
    }
    // A first item may start with `#!`, which is an error anywhere else.
    let known = HashSet::from_iter(items(old, language)?.into_iter().skip(1));
    let items = items(new, language)?.into_iter().enumerate();
    let kept = items.filter(|(index, item)| *index == 0 || !known.contains(item));
    Some(String::from_iter(kept.map(|(_, item)| item))).filter(|text| text.len() < new.len())
}

/// Cuts before each line that starts an item. `None` if brackets or quotes do not seem to pair.
fn items(text: &str, language: Language) -> Option<Vec<&str>> {
    let bytes = text.as_bytes();
    let is_script = matches!(language, JavaScript | TypeScript | Tsx);
    let (mut items, mut start, mut at) = (Vec::new(), 0, 0);
    // What closes each open bracket. A backtick stands for the `}` that leads back into a template.
    let mut open = Vec::new();
    // The first byte of the latest statement of Python, and the end of the latest code.
    let (mut first, mut end, mut starts_line) = (0, 0, true);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        if byte.is_ascii_whitespace() {
            starts_line |= byte == b'\n' && open.is_empty();
            at += 1;
            continue;
        }
        if let Some(length) = comment(rest, language) {
            at += length;
            continue;
        }
        if std::mem::take(&mut starts_line) {
            let has_ended = match (language, &bytes[..end]) {
                (Python, _) => !matches!(first, b'@' | b'\\'),
                (Go, [.., b')']) | (_, [.., b'}' | b';']) => true,
                _ => false,
            };
            if has_ended && bytes[..at].ends_with(b"\n") && starts_item(rest, language) {
                items.push(&text[start..at]);
                start = at;
            }
            first = byte;
        }
        at += match byte {
            b'(' | b'[' | b'{' => {
                open.push(if byte == b'(' { b')' } else { byte + 2 });
                1
            }
            b'}' if open.pop_if(|it| *it == b'`').is_some() => template(rest, &mut open)?,
            b')' | b']' | b'}' => open.pop_if(|it| *it == byte).map(|_| 1)?,
            b'`' if is_script => template(rest, &mut open)?,
            b'`' if language == Go => memchr(b'`', &rest[1..])? + 2,
            b'"' | b'\'' if language == Python => python_string(&bytes[..at], rest)?,
            b'"' | b'\'' if language == Rust => rust_string(&bytes[..at], &text[at..])?,
            b'"' | b'\'' => quoted(rest, &rest[..1], Reach::Line)?,
            b'/' if is_script && expects_value(&bytes[..end]) => regex(rest).unwrap_or(1),
            // The text of JSX can look like items, unless brackets hold it together.
            b'<' if is_script && open.is_empty() && rest.starts_with(b"</") => return None,
            b'\\' if rest.starts_with(b"\\\n") => 2,
            _ => word(rest).len().max(1),
        };
        end = at;
    }
    items.push(&text[start..]);
    open.is_empty().then_some(items)
}

fn word(text: &[u8]) -> &[u8] {
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    &text[..text.iter().take_while(is_letter).count()]
}

fn starts_item(line: &[u8], language: Language) -> bool {
    match word(line) {
        [] => line[0] == b'@' || line.starts_with(b"#[") && language == Rust,
        b"from" | b"while" => language == Python,
        word => !SEQUELS.split(' ').any(|it| it.as_bytes() == word),
    }
}

/// The length of the comment that starts a text, if one does.
fn comment(text: &[u8], language: Language) -> Option<usize> {
    match (language, text) {
        (Python, [b'/', ..]) => None,
        (Python, [b'#', ..]) | (_, [b'/', b'/', ..]) => memchr(b'\n', text).or(Some(text.len())),
        (_, [b'/', b'*', ..]) => {
            let (mut at, mut depth) = (2, 1);
            while depth > 0 && at < text.len() {
                (at, depth) = match &text[at..] {
                    [b'*', b'/', ..] => (at + 2, depth - 1),
                    [b'/', b'*', ..] if language == Rust => (at + 2, depth + 1),
                    _ => (at + 1, depth),
                };
            }
            Some(at)
        }
        _ => None,
    }
}

/// How far a string may run.
#[derive(PartialEq)]
enum Reach {
    Line,
    Lines,
}

/// The length of a string that starts and ends with `quote`.
fn quoted(text: &[u8], quote: &[u8], reach: Reach) -> Option<usize> {
    let mut at = quote.len();
    loop {
        at += match *text.get(at)? {
            b'\\' => 2,
            b'\n' if reach == Reach::Line => return None,
            byte if byte == quote[0] && text[at..].starts_with(quote) => {
                return Some(at + quote.len());
            }
            _ => 1,
        };
    }
}

fn python_string(before: &[u8], text: &[u8]) -> Option<usize> {
    let length = match text.starts_with(&[text[0]; 3]) {
        true => quoted(text, &text[..3], Reach::Lines)?,
        false => quoted(text, &text[..1], Reach::Line)?,
    };
    // The quote may open a string in a field, as in `f"{a["b"]}"`.
    let is_formatted = matches!(before, [.., b'f' | b'F'] | [.., b'f' | b'F', b'r' | b'R']);
    let count = |brace| bytecount::count(&text[..length], brace);
    (!is_formatted || count(b'{') == count(b'}')).then_some(length)
}

/// The length of a string or a character, or of the quote of a lifetime.
fn rust_string(before: &[u8], text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    if bytes[0] == b'\'' {
        let is_character = text.starts_with("'\\") || text.chars().nth(2) == Some('\'');
        return match is_character {
            true => quoted(bytes, b"'", Reach::Line),
            false => Some(1),
        };
    }
    let hashes = before.iter().rev().take_while(|it| **it == b'#').count();
    let (prefix, hashes) = before.split_at(before.len() - hashes);
    if !prefix.ends_with(b"r") {
        return quoted(bytes, b"\"", Reach::Lines);
    }
    let closer = [b"\"", hashes].concat();
    Some(1 + memmem::find(&bytes[1..], &closer)? + closer.len())
}

/// The length of a template's text, up to its end or into its next `${`.
fn template(text: &[u8], open: &mut Vec<u8>) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match text.get(at..)? {
            [b'`', ..] => return Some(at + 1),
            [b'$', b'{', ..] => {
                open.push(b'`');
                return Some(at + 2);
            }
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// Whether a `/` after this code starts a regular expression. Only a parser could be sure.
fn expects_value(code: &[u8]) -> bool {
    code.ends_with(b"return") || code.last().is_none_or(|it| b"(,=:[!&|?{;>".contains(it))
}

fn regex(text: &[u8]) -> Option<usize> {
    let (mut at, mut is_in_class) = (1, false);
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            b'/' if !is_in_class => return Some(at + 1),
            b'\\' => at += 1,
            byte @ (b'[' | b']') => is_in_class = byte == b'[',
            _ => {}
        }
        at += 1;
    }
}
