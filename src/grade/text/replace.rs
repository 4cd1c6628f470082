//! `str.replace` and `re.sub` on a [`Text`].
//!
//! They also strike inside the names that are not known. Taking `.py` out of `src/**/*.py` can give
//! `src/../..`, from the folder `...py`, so that has no bound. Putting `.txt` in its place has one.

use super::names::{
    Side, cut_end, cut_start, fixed_start, glued_with, map_name, map_names, untouched,
};
use super::{MAX_BYTES, Makeup, Part, Text, Texts, each, is_solid, spell};

/// What is known of a replacement, if not its text.
#[derive(Clone, Copy)]
pub struct Rewrite {
    /// What is put in.
    pub new: Makeup,
    /// Whether no dot is left, and whether no slash is.
    pub takes_dots: bool,
    pub takes_slashes: bool,
}

impl Rewrite {
    pub fn putting(new: Makeup) -> Self {
        Self {
            new,
            takes_dots: false,
            takes_slashes: false,
        }
    }

    /// The result on any string of a makeup.
    pub fn of(self, old: Makeup) -> Makeup {
        let dot = (old.dot && !self.takes_dots) || self.new.dot;
        Makeup {
            slash: (old.slash && !self.takes_slashes) || self.new.slash,
            dot,
            empty: old.empty || self.new.empty,
            dots_only: dot && (old.dots_only || !self.new.is_proper()),
        }
    }

    /// The result on a text of whose names each is rewritten by itself, or only the last.
    /// `kept` gets a name's ending, and whether that is all of it. It gives how many of its last bytes
    /// stay, or `None` if the name stays as it is.
    pub fn of_names(
        self,
        text: &Text,
        only_last: bool,
        kept: impl Fn(&str, bool) -> Option<usize>,
    ) -> Texts {
        let change = |name: &Part| match kept(name.ending(), name.is_fixed()) {
            Some(kept) => self
                .of(Makeup::of_part(name))
                .names(&name.ending()[name.ending().len() - kept..]),
            None => vec![name.clone()],
        };
        match only_last {
            _ if self.new.slash => None,
            true => map_name(text, Side::End, change),
            false => map_names(text, change),
        }
    }
}

/// `text.replace(old, new, count)`, where the text may be any at all. A negative count is none.
pub fn replace(text: Option<&Text>, old: &str, new: &str, count: Option<i64>) -> Texts {
    let is_all = count.is_some_and(|count| count < 0);
    let rewrite = Rewrite {
        new: Makeup::of_str(new),
        takes_dots: is_all && old == ".",
        takes_slashes: is_all && old == "/",
    };
    let Some(text) = text else {
        return rewrite.of(Makeup::ANY).texts();
    };
    if let (Some(exact), Some(count)) = (text.exact(), count) {
        let is_short = exact.len().max(new.len()) <= MAX_BYTES
            && exact.matches(old).count() * new.len() <= MAX_BYTES;
        return match usize::try_from(count) {
            _ if !is_short => None,
            Ok(count) => Text::computed(&exact.replacen(old, new, count)),
            Err(_) => text.becomes(&exact.replace(old, new)),
        };
    }
    if count == Some(1)
        && let Some(swapped) = swap(text, Side::Start, old, new)
    {
        return Some(swapped);
    }
    match old {
        "" => None,
        "/" if is_all && !new.contains('/') => glued_with(text, new),
        _ if old.contains('/') && !Makeup::of(text).slash => Some(vec![text.clone()]),
        _ if old.contains('/') || new.contains('/') => across_names(text, old, new, is_all),
        _ => map_names(text, |name| {
            // An earlier match cannot swallow the final one unless `old` overlaps itself.
            let overlaps =
                (1..old.len()).any(|at| old.as_bytes().starts_with(&old.as_bytes()[at..]));
            let rewritten = rewrite.of(Makeup::of_part(name));
            match name {
                Part::Fixed(name) if is_all || !name.contains(old) => {
                    vec![Part::Fixed(name.replace(old, new))]
                }
                _ if is_all && name.ending().ends_with(old) && !overlaps => rewritten.names(new),
                _ => rewritten.names(untouched(name.ending(), old)),
            }
        }),
    }
}

/// The text with `new` for the `old` that it is sure to have at one side.
pub fn swap(text: &Text, side: Side, old: &str, new: &str) -> Texts {
    let new = Text::derived(new);
    match side {
        Side::Start => each(&cut_start(text, |start| start.strip_prefix(old))?, |rest| {
            new.concat(rest)
        }),
        Side::End => each(&cut_end(text, |end| end.strip_suffix(old))?, |rest| {
            rest.concat(&new)
        }),
    }
}

/// A replacement with a slash in it. Each name that it makes must be proper, whatever stands beside it.
fn across_names(text: &Text, old: &str, new: &str, is_all: bool) -> Texts {
    let (parts, pieces) = (text.parts(), Vec::from_iter(new.split('/')));
    // Beyond a slash of `old` stands a whole name, which an empty piece is glued to.
    let is_safe = |(at, piece): (usize, &&str)| {
        let leans =
            (at == 0 && old.starts_with('/')) || (at + 1 == pieces.len() && old.ends_with('/'));
        is_solid(piece) || (piece.is_empty() && leans)
    };
    if !pieces.iter().enumerate().all(is_safe) || !parts.iter().all(Part::is_proper) {
        return None;
    }
    let (start, _) = fixed_start(&parts);
    let start = match start.split_once(old) {
        Some((before, _)) if is_all => [before, new].concat(),
        _ => {
            let may_match =
                |at: &usize| old.starts_with(&start[*at..]) || start[*at..].starts_with(old);
            let first = start.char_indices().map(|(at, _)| at).find(may_match);
            start[..first.unwrap_or(start.len())].to_owned()
        }
    };
    let mut names = Text::derived(&start).parts();
    names.pop();
    let last = Part::any().glued(&Part::fixed(untouched(parts.last()?.ending(), old)));
    spell([[names, vec![Part::Deep, last]].concat()], false)
}
