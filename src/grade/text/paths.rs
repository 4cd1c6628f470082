//! `os.path` and `Path` on a [`Text`].

use super::{Part, Text, Texts, each, is_solid, is_solid_glob, spell, with_last_name};

/// How many ways the `..` parts of one pattern may be read.
const MAX_CLIMBS: usize = 32;

pub(super) fn is_absolute(parts: &[Part]) -> bool {
    parts.len() > 1 && parts[0].is("")
}

/// `os.path.join(folder, name)`.
pub fn join(folder: &Text, name: &Text) -> Texts {
    let (mut parts, more) = (folder.parts(), name.parts());
    if is_absolute(&more) {
        return Some(vec![name.clone()]);
    }
    parts.pop_if(|last| last.is(""));
    parts.extend(more);
    spell([parts], folder.is_literal() && name.is_literal())
}

/// The path and everything below it, as `os.walk` spells folders.
pub fn with_descendants(path: &Text) -> Texts {
    let mut parts = path.parts();
    if parts.pop_if(|last| last.is("")).is_some() {
        parts.extend([Part::Deep, Part::any()]);
        return spell([path.parts(), parts], false);
    }
    parts.push(Part::Deep);
    spell([parts], false)
}

/// `str(Path(path))`: no `.` and no doubled slash, but `..` stays.
pub fn normal(path: &Text) -> Texts {
    let parts = path.parts();
    let names = parts.iter().filter(|part| !part.is("") && !part.is("."));
    respell(&parts, vec![names.cloned().collect()], path.is_literal())
}

/// `os.path.normpath(path)`.
pub fn normpath(path: &Text) -> Texts {
    let parts = path.parts();
    respell(&parts, without_climbs(&parts)?, path.is_literal())
}

/// Spells lists of names as paths that start where `original` does.
fn respell(original: &[Part], lists: Vec<Vec<Part>>, literal: bool) -> Texts {
    let absolute = is_absolute(original);
    // POSIX lets exactly two leading slashes mean something else, so Python keeps them.
    if absolute
        && original.len() > 2
        && original[1..]
            .iter()
            .find(|part| **part != Part::Deep)?
            .is("")
    {
        return None;
    }
    let lists = lists.into_iter().flat_map(|names| match names[..] {
        [Part::Deep, ..] if names.iter().all(|name| *name == Part::Deep) => {
            with_last_name(vec![Part::Deep])
        }
        _ => vec![names],
    });
    let spelt = lists.map(|names| match (absolute, names.is_empty()) {
        (true, true) => vec![Part::fixed(""), Part::fixed("")],
        (true, false) => [vec![Part::fixed("")], names].concat(),
        (false, true) => vec![Part::fixed(".")],
        (false, false) => names,
    });
    spell(spelt, literal)
}

/// The names that remain when each `..` has taken the name before it. A relative path may still
/// start with some.
pub(super) fn without_climbs(parts: &[Part]) -> Option<Vec<Vec<Part>>> {
    let mut lists = vec![Vec::new()];
    for part in parts.iter().filter(|part| !part.is("") && !part.is(".")) {
        if !part.is("..") {
            lists.iter_mut().for_each(|names| names.push(part.clone()));
            continue;
        }
        let mut climbed = Vec::new();
        for mut names in lists {
            // `**` gives up one of its own names, or else it had none.
            while names.last() == Some(&Part::Deep) {
                climbed.push(names.clone());
                names.pop();
            }
            if names.pop_if(|last| !last.is("..")).is_none() && !is_absolute(parts) {
                names.push(part.clone());
            }
            climbed.push(names);
        }
        if climbed.len() > MAX_CLIMBS {
            return None;
        }
        lists = climbed;
    }
    Some(lists)
}

/// `os.path.dirname(path)`.
pub fn dirname(path: &Text) -> Texts {
    let mut lists = Vec::new();
    for mut parts in with_last_name(path.parts()) {
        parts.pop();
        let names = parts
            .iter()
            .rposition(|part| !part.is(""))
            .map_or(0, |last| last + 1);
        match &parts[..names] {
            [] => parts.push(Part::fixed("")),
            [Part::Deep] if names == parts.len() => {
                lists.push(vec![Part::fixed("")]);
                parts.push(Part::any());
            }
            // Whether more slashes go depends on whether `**` is empty.
            [.., before, Part::Deep] if before.is("") => return None,
            _ => parts.truncate(names),
        }
        lists.push(parts);
    }
    spell(lists, path.is_literal())
}

/// `os.path.basename(path)`.
pub fn basename(path: &Text) -> Texts {
    let lasts = with_last_name(path.parts())
        .into_iter()
        .map(|mut parts| Vec::from_iter(parts.pop()));
    spell(lasts, path.is_literal())
}

/// `Path.parent`, of a path in normal form.
pub fn parent(path: &Text) -> Texts {
    each(&dirname(path)?, normal)
}

/// `Path.name`, of a path in normal form.
pub fn name(path: &Text) -> Texts {
    if matches!(&path.parts()[..], [only] if only.is(".")) {
        return spell([vec![Part::fixed("")]], path.is_literal());
    }
    basename(path)
}

/// Who splits off an extension. They differ on dots at the ends of a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Splitter {
    OsPath,
    Pathlib,
}

/// The path without its extension.
pub fn stem(path: &Text, splitter: Splitter) -> Texts {
    let mut lists = Vec::new();
    for parts in with_last_name(path.parts()) {
        let (last, before) = parts.split_last()?;
        lists.extend(
            split_name(last, splitter)
                .0
                .into_iter()
                .map(|stem| [before, &[stem]].concat()),
        );
    }
    spell(lists, path.is_literal())
}

/// The path's extension, with its dot.
pub fn extension(path: &Text, splitter: Splitter) -> Texts {
    let lists = with_last_name(path.parts());
    let found = lists
        .iter()
        .filter_map(|parts| parts.last())
        .flat_map(|last| split_name(last, splitter).1);
    spell(found.map(|extension| vec![extension]), path.is_literal())
}

/// The possible stems and extensions of a name.
fn split_name(name: &Part, splitter: Splitter) -> (Vec<Part>, Vec<Part>) {
    if *name == Part::Word {
        return (vec![Part::Word], vec![Part::fixed("")]);
    }
    let ending = name.ending();
    let Part::Wild(glob) = name else {
        let dot = ending.rfind('.').filter(|&dot| match splitter {
            Splitter::OsPath => is_solid(&ending[..dot]),
            Splitter::Pathlib => dot > 0 && dot + 1 < ending.len(),
        });
        let (stem, extension) = ending.split_at(dot.unwrap_or(ending.len()));
        return (vec![Part::fixed(stem)], vec![Part::fixed(extension)]);
    };
    let mut stems = vec![Part::any()];
    if splitter == Splitter::Pathlib {
        // The stem of `...py` is `..`.
        stems.extend([Part::fixed("."), Part::fixed("..")]);
    }
    let Some(extension) = ending
        .rfind('.')
        .map(|dot| &ending[dot..])
        .filter(|found| found.len() > 1)
    else {
        return (
            stems,
            vec![
                Part::fixed(""),
                Part::fixed("."),
                Part::Wild(".*".to_owned()),
            ],
        );
    };
    match &glob[..glob.len() - extension.len()] {
        stem if is_solid_glob(stem) => (
            vec![Part::Wild(stem.to_owned())],
            vec![Part::fixed(extension)],
        ),
        // `*.py` also matches `.py`, which has no extension.
        _ => (stems, vec![Part::fixed(extension), Part::fixed("")]),
    }
}

/// The path from `folder`, where it plainly lies below it. Both are in normal form.
pub fn below(path: &Text, folder: &Text) -> Texts {
    let (parts, mut start) = (path.parts(), folder.parts());
    start.retain(|part| !part.is("."));
    let is_plain = start.iter().all(|part| matches!(part, Part::Fixed(_)))
        && !parts.iter().any(|part| part.is(".."));
    if !is_plain || is_absolute(&parts) != is_absolute(&start) {
        return None;
    }
    let rest = parts.strip_prefix(&start[..])?;
    respell(
        &[],
        vec![rest.to_vec()],
        path.is_literal() && folder.is_literal(),
    )
}
