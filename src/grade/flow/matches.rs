//! [`Found`]: a match of a regular expression, which is the values of its groups.

use std::rc::Rc;

use super::arguments::Args;
use super::heap::Kind;
use super::loss::Cause;
use super::regex::Trial;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::{Makeup, Text, pieces};
use crate::pattern::{Captures, Mode};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Found {
    /// From the whole match on. `None` is among the atoms of one that may be left out.
    groups: Vec<Vec<Atom>>,
    names: Vec<(String, usize)>,
    /// Whether it is all of the subject, but for a final newline.
    pub is_whole: bool,
}

pub(super) fn all(value: &Value) -> impl Iterator<Item = &Found> {
    value.atoms().iter().filter_map(|atom| match atom {
        Atom::Match(found) => Some(&**found),
        _ => None,
    })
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

impl Trial<'_> {
    /// What a group can hold.
    pub(super) fn captured(&self, group: usize) -> Makeup {
        let own = Makeup {
            slash: self.pattern.may_capture(group, '/'),
            dot: self.pattern.may_capture(group, '.'),
            empty: self.pattern.may_capture_nothing(group),
            dots_only: self.pattern.may_capture_only(group, '.'),
        };
        Makeup {
            dots_only: own.dots_only && own.dot,
            ..own
        }
        .and(self.subject.makeup().thinned())
    }

    pub(super) fn group(&self, group: usize, at: At) -> Value {
        let texts = self.captured(group).texts().or_else(|| {
            let is_at_a_name = self
                .pattern
                .starts_after(group, '/', self.mode != Mode::Anywhere);
            pieces::from_a_name(self.subject.text().filter(|_| is_at_a_name)?)
        });
        let value = self.subject.gives(texts, Cause::Cut, at);
        if self.pattern.may_skip(group) {
            value.or(&Value::NONE)
        } else {
            value
        }
    }

    /// Each match that there may be.
    pub(super) fn found(&self, at: At) -> Value {
        let pattern = self.pattern;
        let is_anchored = self.mode == Mode::AtStart || pattern.is_at_the_start();
        let found = |group: &dyn Fn(usize) -> Value| {
            Atom::Match(Rc::new(Found {
                groups: (0..=pattern.groups())
                    .map(|number| group(number).atoms().to_vec())
                    .collect(),
                names: pattern
                    .group_names()
                    .map(|(name, group)| (name.to_owned(), group))
                    .collect(),
                is_whole: self.mode == Mode::Whole || (is_anchored && pattern.is_at_the_end()),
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
