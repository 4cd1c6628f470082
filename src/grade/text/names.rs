//! Takes a pattern apart, name by name. The methods of `str` are built on this.

use super::{MAX_PARTS, Part, Text, Texts, is_solid_glob, spell, with_first_name, with_last_name};

/// The most names that are counted off a pattern, and the most ways in which that may go.
const MAX_PEELED: (usize, usize) = (12, 64);

/// Whatever matches a glob, proper or not.
pub(super) fn loosely(glob: &str) -> Vec<Part> {
    let improper = ["", ".", ".."].into_iter().filter(|_| !is_solid_glob(glob));
    improper
        .map(Part::fixed)
        .chain([Part::Wild(glob.to_owned())])
        .collect()
}

/// An end of a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Start,
    End,
}

/// The ways to take the name at one side off some parts. `**` alone is taken to hold a name.
pub(super) fn take_name(parts: Vec<Part>, side: Side) -> Vec<(Part, Vec<Part>)> {
    let lists = match side {
        Side::Start => with_first_name(parts),
        Side::End => with_last_name(parts),
    };
    let take = |mut parts: Vec<Part>| match side {
        Side::Start if !parts.is_empty() => Some((parts.remove(0), parts)),
        _ => Some((parts.pop()?, parts)),
    };
    lists.into_iter().filter_map(take).collect()
}

pub(super) fn put_name(name: Part, others: &[Part], side: Side) -> Vec<Part> {
    match side {
        Side::Start => [&[name], others].concat(),
        Side::End => [others, &[name]].concat(),
    }
}

/// Whether some parts may stand for no name at all.
pub(super) fn may_be_none(parts: &[Part]) -> bool {
    parts.iter().all(|part| *part == Part::Deep)
}

/// The texts of the lists, as far as they hold a name.
pub(super) fn spell_some(lists: impl IntoIterator<Item = Vec<Part>>) -> Texts {
    let named = lists.into_iter().filter(|parts| !parts.is_empty());
    let with_a_name = |parts: Vec<Part>| match may_be_none(&parts) {
        true => vec![Part::Deep, Part::any()],
        false => parts,
    };
    spell(named.map(with_a_name), false)
}

/// The ways to take `count` names off one side, as the names taken and the rest. Where the parts run
/// out, fewer are taken.
pub(super) fn peel(parts: Vec<Part>, side: Side, count: usize) -> Option<Vec<[Vec<Part>; 2]>> {
    let mut ways = vec![[Vec::new(), parts]];
    for _ in 0..(count <= MAX_PEELED.0).then_some(count)? {
        let mut next = Vec::new();
        for [taken, rest] in ways {
            next.extend(may_be_none(&rest).then(|| [taken.clone(), Vec::new()]));
            for (name, rest) in take_name(rest, side) {
                let taken = match side {
                    Side::Start => put_name(name, &taken, Side::End),
                    Side::End => put_name(name, &taken, Side::Start),
                };
                next.push([taken, rest]);
            }
        }
        ways = (next.len() <= MAX_PEELED.1).then_some(next)?;
    }
    Some(ways)
}

/// The parts of a text, unless it has more than a path does.
pub(super) fn few_parts(text: &Text) -> Option<Vec<Part>> {
    Some(text.parts()).filter(|parts| parts.len() <= MAX_PARTS)
}

/// Changes the name at one side.
pub(super) fn map_name(text: &Text, side: Side, change: impl Fn(&Part) -> Vec<Part>) -> Texts {
    let mut lists = Vec::new();
    for (name, others) in take_name(text.parts(), side) {
        let names = change(&name).into_iter();
        lists.extend(names.map(|name| put_name(name, &others, side)));
    }
    spell(lists, false)
}

/// Changes every name. A change that may make one of the names in `**` improper has no bound.
pub(super) fn map_names(text: &Text, change: impl Fn(&Part) -> Vec<Part>) -> Texts {
    paths_of(few_parts(text)?.into_iter().map(|part| match part {
        Part::Deep => (change(&Part::any()).iter().all(Part::is_proper)).then(|| vec![Part::Deep]),
        name => Some(change(&name)),
    }))
}

/// The paths that have, in each place, one of the names given for it. `None` stands for any text.
pub fn paths_of(places: impl Iterator<Item = Option<Vec<Part>>>) -> Texts {
    let mut lists = vec![Vec::new()];
    for (at, names) in places.enumerate() {
        let names = names?;
        let longer = |list: &Vec<Part>| {
            Vec::from_iter(
                names
                    .iter()
                    .map(|name| put_name(name.clone(), list, Side::End)),
            )
        };
        lists = lists.iter().flat_map(longer).collect();
        if lists.len() > MAX_PEELED.1 || at == MAX_PARTS {
            return None;
        }
    }
    spell(lists, false)
}

/// The folders that a pattern is sure to start with, each with its slash, and the rest.
pub(super) fn fixed_start(parts: &[Part]) -> (String, &[Part]) {
    let fixed = parts
        .iter()
        .take_while(|part| matches!(part, Part::Fixed(_)));
    // No slash follows the last part, nor the one before a final `**` that is empty.
    let last = parts.iter().rposition(|part| *part != Part::Deep);
    let (folders, rest) = parts.split_at(fixed.count().min(last.unwrap_or(0)));
    let start = folders.iter().flat_map(|part| [part.ending(), "/"]);
    (start.collect(), rest)
}

/// Shortens the text that a pattern is sure to start with.
pub(super) fn cut_start(text: &Text, cut: impl Fn(&str) -> Option<&str>) -> Texts {
    let parts = text.parts();
    let (folders, rest) = fixed_start(&parts);
    let beginning = rest[0].beginning();
    let start = folders + beginning;
    let kept = cut(&start)?;
    if let Some(folders) = kept.strip_suffix(beginning) {
        return Text::derived(folders).concat(&Text::Pattern(rest.into()));
    }
    let names = match &rest[0] {
        Part::Wild(glob) => loosely(&glob[beginning.len() - kept.len()..]),
        _ => vec![Part::fixed(kept)],
    };
    let lists = names
        .into_iter()
        .map(|name| put_name(name, &rest[1..], Side::Start));
    spell(lists, false)
}

/// A name whose fixed ending has been shortened to `kept`.
pub(super) fn shortened(name: &Part, kept: &str) -> Vec<Part> {
    match name {
        _ if kept.len() == name.ending().len() => vec![name.clone()],
        Part::Wild(glob) => loosely(&glob[..glob.len() - name.ending().len() + kept.len()]),
        _ => vec![Part::fixed(kept)],
    }
}

/// Shortens the text that a pattern is sure to end with.
pub(super) fn cut_end(text: &Text, cut: impl Fn(&str) -> Option<&str>) -> Texts {
    let mut lists = Vec::new();
    for (last, before) in take_name(text.parts(), Side::End) {
        let names = shortened(&last, cut(last.ending())?).into_iter();
        lists.extend(names.map(|name| put_name(name, &before, Side::End)));
    }
    spell(lists, false)
}

/// A name's ending, if no occurrence of `text` can reach into it.
pub fn untouched<'a>(ending: &'a str, text: &str) -> &'a str {
    let overlaps = |(at, _)| ending.starts_with(&text[at..]) || text[at..].starts_with(ending);
    match ending.contains(text) || text.char_indices().any(overlaps) {
        true => "",
        false => ending,
    }
}

/// The names of a path with something other than a slash between them. It is a proper name, unless
/// all of them are spelt out.
pub(super) fn glued_with(text: &Text, separator: &str) -> Texts {
    let mut names: Vec<Option<Part>> = vec![None];
    for part in text.parts() {
        let next = if part == Part::Deep {
            Part::any()
        } else {
            part.clone()
        };
        let glue = |name: &Option<Part>| match name {
            Some(name) => Some(name.glued(&Part::fixed(separator)).glued(&next)),
            None => Some(next.clone()),
        };
        let longer = Vec::from_iter(names.iter().map(glue));
        names.retain(|_| part == Part::Deep);
        names.extend(longer);
        if names.len() > MAX_PEELED.1 {
            return None;
        }
    }
    spell(names.into_iter().flatten().map(|name| vec![name]), false)
}

/// Whether each string of the second text is plainly one of the first.
pub fn covers(text: &Text, other: &Text) -> bool {
    let (Text::Pattern(own), Text::Pattern(theirs)) = (text, other) else {
        return false;
    };
    let is_plain = |glob: &str| !glob.contains(['?', '[']);
    let covers_name = |(own, theirs): (&Part, &Part)| match (own, theirs) {
        _ if own == theirs => true,
        (Part::Wild(glob), Part::Fixed(name) | Part::Wild(name)) => {
            theirs.is_proper() && is_plain(glob) && is_plain(name) && stars_match(glob, name)
        }
        _ => *own == Part::any() && *theirs == Part::Word,
    };
    own.len() == theirs.len() && own.iter().zip(theirs.iter()).all(covers_name)
}

/// Whether a glob, whose only wildcard is `*`, matches a text.
fn stars_match(glob: &str, text: &str) -> bool {
    let mut pieces = glob.split('*');
    let inner = (pieces.next().zip(pieces.next_back()))
        .and_then(|(first, last)| text.strip_prefix(first)?.strip_suffix(last));
    inner.is_some_and(|inner| {
        let rest = pieces.try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1));
        rest.is_some()
    })
}
