//! The patterns and the results of `find_files(like=...)`, which follows Python's own globs.

use super::names::Side;
use super::{Part, Text, Texts, each, paths, spell, strings};
use crate::base::glob::without_alternatives;

/// A glob in our dialect that matches all that a pattern does in Python's.
pub fn translate(pattern: &Text) -> Texts {
    let parts = pattern.parts();
    let is_plain =
        |part: &&Part| matches!(part, Part::Fixed(text) if !text.contains(['*', '?', '[']));
    let (head, tail) = parts.split_at(parts.iter().take_while(is_plain).count());
    // Around these, the spelling of a result depends on where the first wildcard is.
    let has_doubled_slash = parts.iter().skip(1).rev().skip(1).any(|part| part.is(""));
    if has_doubled_slash || tail.iter().any(|part| part.is(".") || part.is("..")) {
        return None;
    }
    let mut globs = Vec::new();
    for part in head.iter().chain(tail) {
        globs.push(match part {
            Part::Fixed(text) => without_alternatives(text),
            // A name from the disk may itself hold wildcards, or be `**`.
            Part::Wild(_) | Part::Word | Part::Deep => "**".to_owned(),
        });
    }
    Some(vec![Text::from(globs.join("/").as_str())])
}

/// The results: the folder and the translated pattern as they were written, with the wildcards filled in.
pub fn found(folder: &Text, pattern: &Text) -> Texts {
    let parts: Vec<Part> = pattern
        .as_literal()?
        .split('/')
        .map(Part::parse)
        .collect::<Option<_>>()?;
    let mut lists = vec![parts.clone()];
    if parts.last() == Some(&Part::Deep) {
        // A final `**` gives each folder with a slash after it.
        lists = vec![
            [&parts[..], &[Part::any()]].concat(),
            [&parts[..], &[Part::fixed("")]].concat(),
        ];
    }
    let (below, start) = (spell(lists, false)?, folder.parts());
    let joined = || each(&below, |path| paths::join(folder, path));
    match &start[..] {
        [only] if only.is(".") => Some(below),
        [first, Part::Deep] if first.is(".") => Some([joined()?, below].concat()),
        [.., before, last] if before.is("") && last.is("") => None,
        _ => joined(),
    }
}

/// `Path.glob` gives the folder that `**` starts from without a slash after it.
pub fn as_pathlib(found: &Text) -> Texts {
    match found.exact().as_deref() {
        Some("") => Some(vec![Text::derived(".")]),
        _ => strings::strip(found, &[Side::End], Some("/")),
    }
}
