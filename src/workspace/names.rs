//! File names as text. A byte that is not UTF-8 is spelt as a private-use character, so that every
//! file has a name which a program can hold and hand back.

use std::borrow::Cow;
use std::ffi::OsStr;

/// The byte `b`, from 0x80 up, is spelt as the character `ESCAPE + b`.
const ESCAPE: u32 = 0x10_ff00;
/// The first byte of each of those characters in UTF-8.
const ESCAPE_LEAD: u8 = 0xf4;

fn escaped_byte(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(ESCAPE)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

/// The spelling of a name on the disk.
pub fn from_os(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = std::str::from_utf8(name)
        && !name.contains(&ESCAPE_LEAD)
    {
        return Cow::Borrowed(text);
    }
    let escape = |byte: &u8| char::from_u32(ESCAPE + u32::from(*byte));
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            match escaped_byte(character) {
                Some(_) => text.extend(character.to_string().as_bytes().iter().filter_map(escape)),
                None => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    Cow::Owned(text)
}

/// The name on the disk for a spelling.
pub fn to_os(text: &str) -> Cow<'_, OsStr> {
    if !text.as_bytes().contains(&ESCAPE_LEAD) {
        return Cow::Borrowed(OsStr::new(text));
    }
    let mut bytes = Vec::new();
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Cow::Owned(crate::sys::name_from_bytes(bytes))
}

/// Whether this is the only spelling of its name. A second one would slip past a scope.
pub fn is_canonical(text: &str) -> bool {
    !text.as_bytes().contains(&ESCAPE_LEAD) || from_os(to_os(text).as_encoded_bytes()) == text
}

/// The folder and the name of a normalised path.
pub fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => (".", path),
    }
}

/// The folders that lead to a normalised path, outermost first, without the root.
pub fn ancestors(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let ends = path.match_indices('/').map(|(at, _)| at);
    ends.filter(|&at| at > 0).map(|at| &path[..at])
}

/// Whether a file system that ignores letter case could take one name for the other.
pub fn same_folded(a: &str, b: &str) -> bool {
    crate::base::NameMatch::AnyCase.same(a, b)
}

/// The first few paths, for a message.
pub fn listed<S: AsRef<str>>(paths: impl IntoIterator<Item = S>) -> String {
    let mut paths = paths.into_iter();
    let first: Vec<String> = paths
        .by_ref()
        .take(5)
        .map(|path| crate::base::one_line(path.as_ref()).into_owned())
        .collect();
    match paths.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_has_exactly_one_spelling() {
        for name in [
            &b"caf\xe9"[..],
            "café".as_bytes(),
            "\u{10ffe9}\u{100000}".as_bytes(),
            b"\xf4",
        ] {
            let text = from_os(name);
            assert_eq!(to_os(&text).as_encoded_bytes(), name);
            assert!(is_canonical(&text));
        }
        assert!(!is_canonical("caf\u{10ffc3}\u{10ffa9}"));
    }
}
