//! The methods of `str` that change a [`Text`]'s case or its ends, and the tests that narrow one.

use super::names::{
    Side, cut_end, cut_start, fixed_start, loosely, map_name, map_names, may_be_none, peel,
    put_name, shortened, spell_some, take_name,
};
use super::{
    MAX_BYTES, MAX_CONTENT, Makeup, Part, Text, Texts, each, is_plain, spell, with_last_name,
};
use crate::base::unicode;

/// The most names that `strip` is followed through, at one side.
const MAX_STRIPPED: usize = 6;

/// A method that changes case. No character's other case is empty, or holds a dot or a slash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Casing {
    Lower,
    Upper,
    Folded,
    Swapped,
    Title,
    Capitalized,
}

impl Casing {
    pub fn of_method(name: &str) -> Option<Self> {
        Some(match name {
            "lower" => Self::Lower,
            "upper" => Self::Upper,
            "casefold" => Self::Folded,
            "swapcase" => Self::Swapped,
            "title" => Self::Title,
            "capitalize" => Self::Capitalized,
            _ => return None,
        })
    }

    fn of_ascii(self, text: &str) -> String {
        let mut before: Option<char> = None;
        let change = |c: char| {
            let is_upper = match self {
                Self::Lower | Self::Folded => false,
                Self::Upper => true,
                Self::Swapped => c.is_ascii_lowercase(),
                Self::Title => !before.is_some_and(|before| before.is_ascii_alphabetic()),
                Self::Capitalized => before.is_none(),
            };
            before = Some(c);
            if is_upper {
                c.to_ascii_uppercase()
            } else {
                c.to_ascii_lowercase()
            }
        };
        text.chars().map(change).collect()
    }

    fn of_name(self, name: &Part) -> Vec<Part> {
        // What stands before a letter may decide its case.
        let ending = name.ending().trim_start_matches(char::is_alphabetic);
        match name {
            Part::Fixed(name) if name.is_ascii() => vec![Part::Fixed(self.of_ascii(name))],
            _ if ending.is_ascii() => Makeup::of_part(name).names(&self.of_ascii(ending)),
            _ => Makeup::of_part(name).names(""),
        }
    }
}

pub fn change_case(text: &Text, casing: Casing) -> Texts {
    match (text.exact(), casing) {
        (Some(exact), _) if exact.len() > MAX_BYTES => None,
        (Some(exact), Casing::Lower | Casing::Upper) if exact.is_ascii() => {
            text.becomes(&casing.of_ascii(&exact))
        }
        (_, Casing::Capitalized) => each(&change_case(text, Casing::Lower)?, |lower| {
            map_name(lower, Side::Start, |name| casing.of_name(name))
        }),
        _ => map_names(text, |name| casing.of_name(name)),
    }
}

/// `strip`, `lstrip` or `rstrip`, of these characters or of white space.
pub fn strip(text: &Text, sides: &[Side], set: Option<&str>) -> Texts {
    let strips = |c: char| set.map_or(unicode::is_space(c), |set| set.contains(c));
    if set.is_some_and(|set| set.len() > MAX_BYTES) {
        return None;
    }
    if let Some(exact) = text.exact() {
        let exact = Some(exact).filter(|exact| exact.len() <= MAX_CONTENT)?;
        let kept = sides.iter().fold(&*exact, |kept, side| match side {
            Side::Start => kept.trim_start_matches(strips),
            Side::End => kept.trim_end_matches(strips),
        });
        return match text.is_literal() && is_plain(&exact) {
            true => Some(vec![kept.into()]),
            false => Text::computed(kept),
        };
    }
    let spares_names = set.is_some_and(|set| set.chars().all(|c| c == '/'));
    sides.iter().try_fold(vec![text.clone()], |texts, &side| {
        each(&texts, |text| strip_side(text, side, &strips, spares_names))
    })
}

fn strip_side(text: &Text, side: Side, strips: &dyn Fn(char) -> bool, spares_names: bool) -> Texts {
    let (mut wanted, mut lists, mut done) = (vec![text.parts()], Vec::new(), 0);
    while let Some(parts) = wanted.get(done).cloned() {
        done = (done < MAX_STRIPPED).then_some(done + 1)?;
        for (name, others) in take_name(parts, side) {
            let left = match spares_names {
                true => vec![name],
                false => stripped(&name, side, strips),
            };
            for name in left {
                if !(name.is("") && strips('/')) {
                    lists.push(put_name(name, &others, side));
                    continue;
                }
                lists.extend(may_be_none(&others).then(|| vec![name]));
                if !wanted.contains(&others) {
                    wanted.push(others.clone());
                }
            }
        }
    }
    spell(lists, false)
}

fn stripped(name: &Part, side: Side, strips: &dyn Fn(char) -> bool) -> Vec<Part> {
    let mut rest = Makeup::of_part(name).thinned();
    rest.dots_only &= !strips('.');
    let (beginning, ending) = (name.beginning(), name.ending());
    match (name, side) {
        (Part::Fixed(name), Side::Start) => vec![Part::fixed(name.trim_start_matches(strips))],
        (Part::Fixed(name), Side::End) => vec![Part::fixed(name.trim_end_matches(strips))],
        (Part::Wild(glob), Side::Start) if !beginning.chars().all(strips) => {
            loosely(glob.trim_start_matches(strips))
        }
        (_, Side::Start) => rest.names(ending.trim_start_matches(strips)),
        (_, Side::End) => match ending.trim_end_matches(strips) {
            "" => rest.names(""),
            kept => shortened(name, kept),
        },
    }
}

pub fn remove_suffix(text: &Text, suffix: &str) -> Texts {
    if let Some(exact) = text.exact() {
        return text.becomes(exact.strip_suffix(suffix).unwrap_or(&exact));
    }
    if suffix.contains('/') {
        return (!Makeup::of(text).slash).then(|| vec![text.clone()]);
    }
    cut_end(text, |end| end.strip_suffix(suffix)).or_else(|| {
        map_name(text, Side::End, |name| {
            match name.ending().strip_suffix(suffix) {
                Some(kept) => shortened(name, kept),
                None if name.is_fixed() || !suffix.ends_with(name.ending()) => vec![name.clone()],
                None => Makeup::of_part(name).thinned().names(""),
            }
        })
    })
}

pub fn remove_prefix(text: &Text, prefix: &str) -> Texts {
    if let Some(exact) = text.exact() {
        return text.becomes(exact.strip_prefix(prefix).unwrap_or(&exact));
    }
    if let Some(cut) = cut_start(text, |start| start.strip_prefix(prefix)) {
        return Some(cut);
    }
    let mut texts = vec![text.clone()];
    let (folders, _) = fixed_start(&text.parts());
    if prefix.starts_with(&folders) || folders.starts_with(prefix) {
        let start = prefix.rsplit('/').next()?;
        let ways = peel(text.parts(), Side::Start, prefix.matches('/').count())?;
        let rests = spell_some(ways.into_iter().map(|[_, rest]| rest))?;
        texts.extend(each(&rests, |rest| {
            map_name(rest, Side::Start, |name| match name {
                Part::Fixed(own) => vec![Part::fixed(own.strip_prefix(start).unwrap_or(own))],
                _ if start.is_empty() => vec![name.clone()],
                _ => stripped_of(name, start),
            })
        })?);
    }
    Some(texts)
}

/// A name that may have lost this start.
fn stripped_of(name: &Part, start: &str) -> Vec<Part> {
    let kept = name.ending().trim_start_matches(|c| start.contains(c));
    Makeup::of_part(name).thinned().names(kept)
}

/// How `zfill`, `ljust`, `rjust`, `center` or a format's width fills.
#[derive(Clone, Copy)]
pub struct Padding {
    pub sides: &'static [Side],
    pub fill: char,
    pub width: Option<i64>,
    /// Whether a sign stays in front.
    pub is_numeric: bool,
}

pub fn pad(text: &Text, padding: Padding) -> Texts {
    let Padding { fill, sides, .. } = padding;
    if let (Some(exact), Some(width), [side]) = (text.exact(), padding.width, sides) {
        let width = usize::try_from(width).unwrap_or(0).min(MAX_BYTES + 1);
        let filling = String::from(fill).repeat(width.saturating_sub(exact.chars().count()));
        let (before, after) = exact.split_at(match side {
            Side::Start => usize::from(padding.is_numeric && exact.starts_with(['+', '-'])),
            Side::End => exact.len(),
        });
        return Text::computed(&[before, &filling, after].concat());
    }
    let padded = |name: &Part, side| {
        let mut makeup = Makeup::of_part(name);
        makeup.dots_only = fill == '.' && (makeup.dots_only || makeup.empty);
        (makeup.empty, makeup.dot) = (false, makeup.dot || fill == '.');
        let kept = match side {
            Side::Start => name.ending().trim_start_matches(['+', '-']),
            Side::End => "",
        };
        [makeup.names(kept), vec![name.clone()]].concat()
    };
    let texts = (fill != '/').then(|| vec![text.clone()])?;
    sides.iter().try_fold(texts, |texts, &side| {
        each(&texts, |text| {
            map_name(text, side, |name| padded(name, side))
        })
    })
}

/// A test of one string against another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Equals,
    StartsWith,
    EndsWith,
}

/// Texts that cover those strings of `text` which pass the test.
pub fn passing(text: &Text, test: Test, operand: &str) -> Vec<Text> {
    let passes = |literal: &str| match test {
        Test::Equals => literal == operand,
        Test::StartsWith => literal.starts_with(operand),
        Test::EndsWith => literal.ends_with(operand),
    };
    let narrow_last = |mut parts: Vec<Part>| {
        match parts.last_mut()? {
            Part::Fixed(name) if !passes(name) => return None,
            last if *last == Part::any() => *last = last.glued(&Part::fixed(operand)),
            _ => {}
        }
        Some(parts)
    };
    let narrowed = match (text.exact(), test) {
        (Some(exact), _) => Some(Vec::from_iter(passes(&exact).then(|| text.clone()))),
        (_, Test::StartsWith) => within_folder(text, operand),
        _ if operand.contains('/') => None,
        (_, Test::Equals) => (*text == Text::name()).then(|| vec![Text::derived(operand)]),
        (_, Test::EndsWith) => spell(
            with_last_name(text.parts())
                .into_iter()
                .filter_map(narrow_last),
            false,
        ),
    };
    narrowed.unwrap_or_else(|| vec![text.clone()])
}

/// The paths of `a/**/name` that are in the folder which `start` begins with.
fn within_folder(text: &Text, start: &str) -> Texts {
    let (parts, (folder, _)) = (text.parts(), start.rsplit_once('/')?);
    let (own, rest) = fixed_start(&parts);
    if !start.starts_with(&own) && !own.starts_with(start) {
        return Some(Vec::new());
    }
    let rest = match rest {
        [Part::Deep, _] if folder.starts_with(&own) => rest,
        [Part::Fixed(name), Part::Deep] if folder.starts_with(&format!("{own}{name}/")) => {
            &rest[1..]
        }
        _ => return None,
    };
    spell([[&Text::derived(folder).parts(), rest].concat()], false)
}
