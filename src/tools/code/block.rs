//! Indenting code without changing its strings.
//!
//! Code is moved as bytes in which each line break inside a string is [`SHIELD`], which UTF-8 never
//! holds. So `f("""a⏎b""",⏎x)` has two lines here and not three, and only `x` moves with it. Offsets
//! stay as they are, pieces can be cut and joined freely, and [`unshielded`] gives text again.

use std::ops::Range;

use tree_sitter::Tree;

use super::Language;
use super::nodes::{Preorder, is_string};

const SHIELD: u8 = 0xFF;

/// A Python docstring is not shielded: it is indented with its code, and Python takes that off again.
pub fn shielded(text: &str, tree: &Tree, language: Language) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let mut nodes = Preorder::new(tree.root_node());
    while let Some(node) = nodes.next() {
        if !is_string(node) {
            continue;
        }
        nodes.skip_children();
        let is_docstring = language == Language::Python
            && nodes.parent().is_some_and(|parent| {
                parent.kind() == "expression_statement" && parent.child_count() == 1
            });
        if !is_docstring {
            let inside = bytes.get_mut(node.byte_range()).unwrap_or_default();
            for byte in inside.iter_mut().filter(|byte| **byte == b'\n') {
                *byte = SHIELD;
            }
        }
    }
    bytes
}

pub fn unshielded(mut code: Vec<u8>) -> String {
    for byte in code.iter_mut().filter(|byte| **byte == SHIELD) {
        *byte = b'\n';
    }
    String::from_utf8_lossy(&code).into_owned()
}

/// Code that a program gave: with LFs, and without the blank lines around it.
pub fn tidied(text: &str) -> String {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let text = text.trim_end().replace("\r\n", "\n");
    let first = text.len() - text.trim_start().len();
    text[line_start(text.as_bytes(), first)..].to_owned()
}

pub fn line_start(code: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &code[..at]).map_or(0, |end| end + 1)
}

/// The blanks that it starts with.
pub fn margin(line: &[u8]) -> &[u8] {
    let blanks = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    &line[..blanks.count()]
}

/// The indentation of the line that holds this offset.
pub fn margin_at(code: &[u8], at: usize) -> &[u8] {
    margin(&code[line_start(code, at)..])
}

/// Whether nothing but blanks stands before the first line break.
pub fn ends_line(rest: &[u8]) -> bool {
    matches!(rest.get(margin(rest).len()), None | Some(b'\r' | b'\n'))
}

/// What goes when a range is taken out: its lines, if it has them to itself.
pub fn with_own_lines(code: &[u8], range: Range<usize>) -> Range<usize> {
    let blanks = (code[..range.start].iter().rev()).take_while(|byte| matches!(byte, b' ' | b'\t'));
    let first = range.start - blanks.count();
    if first > 0 && code[first - 1] != b'\n' || !ends_line(&code[range.end..]) {
        return range;
    }
    first..memchr::memchr(b'\n', &code[range.end..]).map_or(code.len(), |at| range.end + at + 1)
}

pub fn count_lines(code: &[u8]) -> usize {
    1 + bytecount::count(code, b'\n')
}

/// Appends code, with `to` in the place of `from` at the start of each line but the first. A blank
/// line stays as it is, and so does one that is less indented than `from`.
pub fn push_shifted(out: &mut Vec<u8>, code: &[u8], from: &[u8], to: &[u8]) {
    for (index, line) in code.split_inclusive(|byte| *byte == b'\n').enumerate() {
        let is_blank = line.ends_with(b"\n") && ends_line(line);
        match line.strip_prefix(from) {
            Some(rest) if index > 0 && !is_blank => out.extend([to, rest].into_iter().flatten()),
            _ => out.extend(line),
        }
    }
    if from.is_empty() && code.ends_with(b"\n") {
        out.extend(to);
    }
}

/// Code without the indentation of its first line.
pub fn dedented(code: &[u8]) -> Vec<u8> {
    let (mut out, from) = (Vec::new(), margin(code));
    push_shifted(&mut out, &code[from.len()..], from, b"");
    out
}

/// One level of this code's indentation. The lines of a `/* */` comment are one off, and do not count.
pub fn level(code: &[u8]) -> Option<&[u8]> {
    (code.split(|byte| *byte == b'\n'))
        .filter(|line| !ends_line(line) && !line.trim_ascii_start().starts_with(b"*"))
        .map(margin)
        .find(|margin| !margin.is_empty())
}

/// Code with `new` for each level of `old` in its indentation.
pub fn relevelled(code: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    for mut line in code.split_inclusive(|byte| *byte == b'\n') {
        while let Some(rest) = line.strip_prefix(old) {
            out.extend(new);
            line = rest;
        }
        out.extend(line);
    }
    out
}
