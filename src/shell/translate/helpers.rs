//! The functions that a translation calls, as Python. A program holds only those that it needs.
//!
//! A command's helper returns its status, and words its errors as the GNU tool does. Paths start where
//! the line started, and `sh_here` is the part that a message leaves out.

/// How the error starts with which a program gives up, having met what it cannot do exactly.
pub const LEFT_TO_THE_SHELL: &str = "left to the shell: ";

/// Two blank lines stand between two helpers.
const SOURCES: [&str; 3] = [
    include_str!("helpers/shell.txt"),
    include_str!("helpers/content.txt"),
    include_str!("helpers/files.txt"),
];

/// Each helper's name and text.
fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let texts = SOURCES.iter().flat_map(|source| source.split("\n\n\n"));
    texts.filter_map(|text| Some((text.split_once("def ")?.1.split_once('(')?.0, text)))
}

pub fn named(name: &str) -> &'static str {
    all()
        .find(|(known, _)| *known == name)
        .map_or("", |(_, text)| text)
}

pub fn called_by(name: &str) -> impl Iterator<Item = &'static str> {
    let text = named(name);
    let is_called = move |other: &&str| *other != name && text.contains(&format!("{other}("));
    all().map(|(other, _)| other).filter(is_called)
}
