//! [`Found`]: a match of a regular expression, which is the values of its groups.

use std::rc::Rc;

use super::arguments::Args;
use super::heap::Kind;
use super::loss::Cause;
use super::regex::Trial;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::{self, Makeup, Part, Text, Texts, names, pieces, strings};
use crate::pattern::{Captures, Mode, Stretch};

/// The most names that are read off a pattern.
const MAX_SPELT: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Found {
    /// From the whole match on. `None` is among the atoms of one that may be left out.
    groups: Vec<Vec<Atom>>,
    names: Vec<(String, usize)>,
    /// Whether the texts of the whole match cover the subject.
    pub is_whole: bool,
}

pub(super) fn all(value: &Value) -> impl Iterator<Item = &Found> {
    value.atoms().iter().filter_map(|atom| match atom {
        Atom::Match(found) => Some(&**found),
        _ => None,
    })
}

/// What it cost to spell out a value's texts, and the groups of its matches.
pub(super) fn weight(value: &Value) -> usize {
    let groups = all(value).flat_map(|found| found.groups.iter().flatten());
    let texts = groups.chain(value.atoms()).filter_map(Atom::as_path);
    texts.map(Text::cutting_weight).sum()
}

impl Found {
    pub(super) fn len(&self) -> usize {
        self.groups.len()
    }

    /// A group, with what stands for it if it is left out.
    pub(super) fn group_or(&self, group: usize, default: &Value) -> Value {
        let atoms = self.groups.get(group).into_iter().flatten();
        let value = |atom: &Atom| match atom {
            // An unknown value has absorbed `None`.
            Atom::Unknown(_) => Value::from(atom.clone()).or(default),
            Atom::None => default.clone(),
            _ => atom.clone().into(),
        };
        atoms.map(value).collect()
    }

    /// `found[key]`.
    pub(super) fn get(&self, key: &Value) -> Value {
        let numbers = |key: &Atom| match (key, key.exact()) {
            (Atom::Int(number), _) => Vec::from_iter(usize::try_from(*number).ok()),
            (_, Some(name)) => self
                .names
                .iter()
                .filter(|own| own.0 == name)
                .map(|own| own.1)
                .collect(),
            _ => (0..self.len()).collect(),
        };
        let groups = key.atoms().iter().flat_map(numbers);
        groups
            .map(|group| self.group_or(group, &Value::NONE))
            .collect()
    }
}

fn makeup_of(stretch: Stretch) -> Makeup {
    Makeup {
        slash: stretch.may_hold('/'),
        dot: stretch.may_hold('.'),
        empty: stretch.may_be_empty(),
        dots_only: stretch.may_be_only('.'),
    }
}

/// The paths of a stretch that spells out each of its slashes: `docs/\w+\.md` is `docs/*.md`.
fn spelt_out(stretch: Stretch) -> Texts {
    if stretch.split('/').count() > MAX_SPELT {
        return None;
    }
    names::paths_of(stretch.split('/').map(|name| match name.ending() {
        (all, true) => Some(vec![Part::Fixed(all)]),
        (ending, false) => (!name.may_hold('/')).then(|| makeup_of(name).names(&ending)),
    }))
}

impl Trial<'_> {
    /// What a group can hold.
    pub(super) fn captured(&self, group: usize) -> Makeup {
        let own = self.pattern.stretch(group).map_or(Makeup::ANY, makeup_of);
        own.and(self.subject.makeup().thinned())
    }

    fn is_anchored(&self) -> bool {
        self.mode != Mode::Anywhere || self.pattern.is_at_the_start()
    }

    /// Whether each match ends just where the subject does.
    pub(super) fn reaches_the_end(&self) -> bool {
        let may_end_a_line = self.subject.text().is_none_or(Text::may_end_a_line);
        self.mode == Mode::Whole || (self.pattern.is_at_the_end() && !may_end_a_line)
    }

    /// What is left of a text that ends with the subject, when all from a stretch on is cut off.
    pub(super) fn up_to(&self, text: &Text, last: Stretch) -> Texts {
        match last.ending() {
            (suffix, true) if self.reaches_the_end() => strings::remove_suffix(text, &suffix),
            _ => pieces::slice(text, Some(None), None),
        }
    }

    /// What a group holds, if it takes part.
    pub(super) fn group_texts(&self, group: usize) -> Texts {
        let by_place = || {
            let (subject, [before, after]) = (self.subject.text()?, self.pattern.around(group)?);
            match before.ending() {
                (prefix, true) if self.is_anchored() => {
                    let rests = strings::remove_prefix(subject, &prefix)?;
                    text::each(&rests, |rest| self.up_to(rest, after))
                }
                (ending, _) => pieces::from_a_name(subject).filter(|_| ending.ends_with('/')),
            }
        };
        (self.captured(group).texts())
            .or_else(|| spelt_out(self.pattern.stretch(group)?))
            .or_else(by_place)
    }

    pub(super) fn group(&self, group: usize, at: At) -> Value {
        let value = self.subject.gives(self.group_texts(group), Cause::Cut, at);
        if self.pattern.may_skip(group) {
            value.or(&Value::NONE)
        } else {
            value
        }
    }

    /// Each match that there may be.
    pub(super) fn found(&self, at: At) -> Value {
        let pattern = self.pattern;
        // One name is still one with a newline after it.
        let is_one_name = pattern.is_at_the_end() && !self.captured(0).slash;
        let is_whole = self.is_anchored() && (is_one_name || self.reaches_the_end());
        let found = |group: &dyn Fn(usize) -> Value| {
            Atom::Match(Rc::new(Found {
                groups: (0..=pattern.groups())
                    .map(|number| group(number).atoms().to_vec())
                    .collect(),
                names: pattern
                    .group_names()
                    .map(|(name, group)| (name.to_owned(), group))
                    .collect(),
                is_whole,
            }))
        };
        let Some((text, all)) = &self.known else {
            return found(&|group| self.group(group, at)).into();
        };
        let known = |captures: &Captures| {
            found(&|group| {
                captures.get(group).map_or(Value::NONE, |span| {
                    self.subject
                        .gives(Text::computed(&text[span]), Cause::Cut, at)
                })
            })
        };
        all.iter().map(known).collect()
    }
}

impl Flow<'_> {
    pub(super) fn match_method(
        &mut self,
        found: &Found,
        name: &str,
        args: &Args,
        at: At,
    ) -> Option<Value> {
        let default = args.positional.first().unwrap_or(&Value::NONE);
        self.heap.work += found.len();
        Some(match (name, &args.positional[..]) {
            _ if !args.names_only(&[]) => return None,
            ("start" | "end", _) => Value::NUMBER,
            ("span", _) => self.tuple(&[Value::NUMBER, Value::NUMBER], at),
            ("group", []) => found.group_or(0, &Value::NONE),
            ("group", [key]) => found.get(key),
            ("group", keys) => {
                self.tuple(&Vec::from_iter(keys.iter().map(|key| found.get(key))), at)
            }
            ("groups", _) => {
                let groups = (1..found.len()).map(|group| found.group_or(group, default));
                self.tuple(&Vec::from_iter(groups), at)
            }
            ("groupdict", _) => {
                let dict = self.heap.object(self.site(at, 0), Kind::Dict, None);
                for (name, group) in &found.names {
                    let key = Atom::Str(Text::derived(name)).into();
                    self.heap
                        .store(dict, &key, &found.group_or(*group, default), at.span);
                }
                Atom::Object(dict).into()
            }
            _ => return None,
        })
    }
}
