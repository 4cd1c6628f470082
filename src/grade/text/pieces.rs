//! The pieces of a [`Text`]: characters, slices, and what `split` and `partition` give.

use super::names::{
    Side, cut_end, cut_start, few_parts, may_be_none, peel, put_name, shortened, spell_some,
    take_name, untouched,
};
use super::{MAX_BYTES, Makeup, Part, Text, Texts, each, is_plain, spell};

/// The longest string whose characters are followed one by one.
const MAX_CHARACTERS: usize = 64;

/// What iterating over it gives.
pub fn characters(text: &Text) -> Texts {
    if let Some(exact) = text.exact().filter(|exact| exact.len() <= MAX_CHARACTERS) {
        let each = exact.split_inclusive(|_| true).map(|c| text.becomes(c));
        return Some(each.collect::<Option<Vec<_>>>()?.concat());
    }
    let Makeup { slash, dot, .. } = Makeup::of(text);
    let marks = [(slash, "/"), (dot, ".")].into_iter().filter(|mark| mark.0);
    let marks = marks.map(|(_, mark)| Text::derived(mark));
    Some(marks.chain(Makeup::default().texts()?).collect())
}

/// `text[index]`. The program has not spelt out the characters that an unknown index may give.
pub fn character(text: &Text, index: Option<i64>) -> Texts {
    match (text.exact(), index) {
        (Some(exact), Some(index)) => {
            let end = index.checked_add(1).filter(|end| *end != 0);
            slice(
                Text::computed(&exact)?.first()?,
                Some(Some(index)),
                Some(end),
            )
        }
        (Some(exact), None) => characters(Text::computed(&exact)?.first()?),
        (None, _) => characters(text),
    }
}

/// `text[start:end]`. A bound that is not known is the outer `None`.
pub fn slice(text: &Text, start: Option<Option<i64>>, end: Option<Option<i64>>) -> Texts {
    let known = start
        .zip(end)
        .and_then(|(start, end)| known_slice(text, start.unwrap_or(0), end));
    known.or_else(|| {
        let (own, is_head) = (Makeup::of(text), matches!(start, Some(None | Some(0))));
        let mut piece = own.thinned();
        if let (true, Some(Some(length @ 1..))) = (is_head, end) {
            piece.empty = own.empty;
            piece.dots_only &= length <= 2 || own.dots_only;
        }
        piece
            .texts()
            .or_else(|| is_head.then(|| heads(text, None, Side::Start).0)?)
    })
}

fn known_slice(text: &Text, start: i64, end: Option<i64>) -> Texts {
    let count = |index: i64| usize::try_from(index.unsigned_abs()).ok();
    if let Some(exact) = text.exact().filter(|exact| exact.len() <= MAX_BYTES) {
        let range = bounds(exact.chars().count(), Some(start), end);
        let piece = String::from_iter(exact.chars().take(range.end).skip(range.start));
        return if exact.is_ascii() {
            text.becomes(&piece)
        } else {
            Text::computed(&piece)
        };
    }
    let head = match end {
        None => vec![text.clone()],
        Some(end @ ..0) => cut_end(text, |ending| {
            Some(&ending[..ending.char_indices().nth_back(count(end)? - 1)?.0])
        })?,
        Some(_) => return None,
    };
    match start {
        0 => Some(head),
        1.. => each(&head, |head| {
            cut_start(head, |beginning| {
                let (at, last) = beginning.char_indices().nth(count(start)? - 1)?;
                Some(&beginning[at + last.len_utf8()..])
            })
        }),
        _ => None,
    }
}

/// The places that `[start:end]` takes from a sequence.
pub fn bounds(length: usize, start: Option<i64>, end: Option<i64>) -> std::ops::Range<usize> {
    let place = |index: i64| {
        let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
        if index < 0 {
            length.saturating_sub(distance)
        } else {
            length.min(distance)
        }
    };
    let start = start.map_or(0, place);
    start..end.map_or(length, place).max(start)
}

/// A method that gives a list or a tuple of strings, on a known string. `limit` is `maxsplit`.
pub fn split<'t>(
    text: &'t str,
    method: &str,
    separator: Option<&'t str>,
    limit: Option<usize>,
) -> Option<Vec<&'t str>> {
    let most = limit.map_or(usize::MAX, |limit| limit.saturating_add(1));
    Some(match (method, separator, limit) {
        _ if !is_plain(text) || separator == Some("") => return None,
        ("splitlines", None, None) => text.lines().collect(),
        ("split" | "rsplit", None, None) => text.split_ascii_whitespace().collect(),
        ("split", Some(separator), _) => text.splitn(most, separator).collect(),
        ("rsplit", Some(separator), _) => {
            let mut pieces: Vec<&str> = text.rsplitn(most, separator).collect();
            pieces.reverse();
            pieces
        }
        ("partition", Some(at), None) => text
            .split_once(at)
            .map_or(vec![text, "", ""], |(a, b)| vec![a, at, b]),
        ("rpartition", Some(at), None) => text
            .rsplit_once(at)
            .map_or(vec!["", "", text], |(a, b)| vec![a, at, b]),
        _ => return None,
    })
}

/// Each piece of a text, which may be any at all, that is split at every separator.
pub fn pieces(text: Option<&Text>, separator: char) -> Texts {
    match text {
        Some(text) if separator == '/' => {
            let name = |part| {
                vec![if part == Part::Deep {
                    Part::any()
                } else {
                    part
                }]
            };
            spell(text.parts().into_iter().map(name), false)
        }
        _ => text
            .map_or(Makeup::ANY, Makeup::of)
            .thinned()
            .without(separator)
            .texts(),
    }
}

/// `text.split(separator)[index]`.
pub fn piece(text: &Text, separator: char, index: i64) -> Texts {
    let (side, before) = match index {
        0.. => (Side::Start, index),
        _ => (Side::End, -(index + 1)),
    };
    if separator == '/' {
        let ways = peel(text.parts(), side, usize::try_from(before).ok()?)?;
        let names = ways.into_iter().flat_map(|[_, rest]| take_name(rest, side));
        return spell(names.map(|(name, _)| vec![name]), false);
    }
    let Halves { head, tail, whole } = halves(Some(text), &separator.to_string(), side);
    let outer = if side == Side::Start { head } else { tail };
    Some([outer.filter(|_| before == 0)?, whole?].concat())
}

/// `separator.join(text.split(separator)[start:end])`.
pub fn section(text: &Text, separator: char, start: Option<i64>, end: Option<i64>) -> Texts {
    let start = start.unwrap_or(0);
    if separator != '/' {
        let Halves { head, whole, .. } = halves(Some(text), &separator.to_string(), Side::End);
        let none = (!whole?.is_empty()).then(|| Text::derived(""));
        return Some(
            head.filter(|_| (start, end) == (0, Some(-1)))?
                .into_iter()
                .chain(none)
                .collect(),
        );
    }
    // Each step takes some names off one side, and keeps those or the rest.
    let (taken, rest) = (0, 1);
    let steps = match (start, end) {
        (0.., None) => vec![(Side::Start, start, rest)],
        (0.., Some(end @ 0..)) => vec![(Side::Start, end, taken), (Side::Start, start, rest)],
        (0.., Some(end)) => vec![(Side::End, end, rest), (Side::Start, start, rest)],
        (_, None) => vec![(Side::End, start, taken)],
        (_, Some(end @ ..0)) => vec![(Side::End, start, taken), (Side::End, end, rest)],
        _ => return None,
    };
    let mut lists = vec![text.parts()];
    for (side, count, kept) in steps {
        let count = usize::try_from(count.unsigned_abs()).ok()?;
        let ways = lists.into_iter().map(|parts| peel(parts, side, count));
        let ways = ways.collect::<Option<Vec<_>>>()?.into_iter().flatten();
        lists = ways.map(|mut way| std::mem::take(&mut way[kept])).collect();
    }
    let none = lists.iter().any(|parts| may_be_none(parts));
    spell_some(lists.into_iter().chain(none.then(|| vec![Part::fixed("")])))
}

/// A text that is split once.
pub struct Halves {
    /// What stands before and after the separator, where there is one.
    pub head: Texts,
    pub tail: Texts,
    /// The text, where there is none.
    pub whole: Texts,
}

/// Splits a text, which may be any at all, at the separator that is nearest to a side.
pub fn halves(text: Option<&Text>, separator: &str, side: Side) -> Halves {
    let ordered = |outer, inner, whole| match side {
        Side::Start => Halves {
            head: outer,
            tail: inner,
            whole,
        },
        Side::End => Halves {
            head: inner,
            tail: outer,
            whole,
        },
    };
    let Some(text) = text else {
        let name = || pieces(None, '/').filter(|_| separator == "/");
        return ordered(name(), None, name());
    };
    let (parts, own) = (text.parts(), Makeup::of(text));
    if separator == "/" {
        let ways = take_name(parts, side);
        let names = |is_wanted: fn(&[Part]) -> bool| {
            let wanted = ways.iter().filter(|(_, others)| is_wanted(others));
            spell(wanted.map(|(name, _)| vec![name.clone()]), false)
        };
        let others = spell_some(ways.iter().map(|(_, others)| others.clone()));
        return ordered(
            names(|others| !others.is_empty()),
            others,
            names(may_be_none),
        );
    }
    if separator.is_empty() || separator.contains('/') {
        let none = || (!own.slash).then(Vec::new);
        return ordered(none(), none(), Some(vec![text.clone()]));
    }
    let (head, is_found) = heads(text, Some(separator), side);
    let last = &parts[parts.len() - 1];
    let tail = match last.ending().rsplit_once(separator) {
        Some((_, tail)) if side == Side::End => Text::computed(tail),
        _ if own.slash => None,
        _ => spell_some(
            own.thinned()
                .names(untouched(last.ending(), separator))
                .into_iter()
                .map(|name| vec![name]),
        ),
    };
    let whole = match separator {
        _ if is_found => Some(Vec::new()),
        "." if *text == Text::name() => Makeup::default().texts(),
        _ => Some(vec![text.clone()]),
    };
    Halves { head, tail, whole }
}

/// What stands before the separator that is nearest to a side, and whether there is sure to be one.
/// It holds no slash. Without one, the text is cut anywhere.
fn heads(text: &Text, separator: Option<&str>, side: Side) -> (Texts, bool) {
    let Some(parts) = few_parts(text) else {
        return (None, false);
    };
    let (mut lists, mut is_found) = (Vec::new(), false);
    for (at, part) in parts.iter().enumerate() {
        let ending = part.ending();
        let place = separator.and_then(|separator| match side {
            Side::Start => ending.find(separator),
            Side::End => ending.rfind(separator),
        });
        let cut = Makeup::of_part(part).thinned();
        let names = match (place, separator) {
            (Some(place), _) if part.is_fixed() || side == Side::End => {
                shortened(part, &ending[..place])
            }
            (None, Some(_)) if part.is_fixed() => Vec::new(),
            (_, Some(".")) if side == Side::Start => cut.without('.').names(""),
            _ => cut.names(""),
        };
        is_found |= place.is_some();
        if place.is_some() && side == Side::End {
            lists.clear();
        }
        let before = &parts[..at + usize::from(*part == Part::Deep)];
        lists.extend(
            names
                .into_iter()
                .map(|name| put_name(name, before, Side::End)),
        );
        if is_found && side == Side::Start {
            break;
        }
    }
    (spell(lists, false), is_found)
}

/// Any stretch of a path that starts where one of its names does.
pub fn from_a_name(text: &Text) -> Texts {
    let (parts, last) = (text.parts(), Makeup::ANY.names(""));
    let lists = last.into_iter().map(|name| vec![Part::Deep, name]);
    spell(parts.iter().all(Part::is_proper).then_some(lists)?, false)
}

/// What is left of a path in normal form once some folders are taken off its start, or none.
pub fn tails(path: &Text) -> Texts {
    let parts = few_parts(path)?;
    let is_plain = parts.iter().all(|part| part.is_proper() || part.is("."));
    let tails = (0..parts.len()).map(|at| parts[at..].to_vec());
    spell_some(is_plain.then_some(tails)?)
}
