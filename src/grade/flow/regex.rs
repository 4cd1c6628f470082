//! The `re` module. On a known string the pattern is run. On any other, what it can match bounds the
//! result: `[^a-z]+` takes every slash, so what `sub` leaves is one name.

use std::rc::Rc;

use foldhash::HashMap;

use super::arguments::Args;
use super::heap::Kind;
use super::matches::{self, Found};
use super::strings::Subject;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::base::{Budget, Cancel, Limits};
use crate::grade::text::Text;
use crate::pattern::{Captures, Flags, Matcher, Mode, Pattern, Search};

/// The most patterns that are followed, and the most bytes and groups in one.
const MAX_PATTERNS: usize = 128;
pub const MAX_SOURCE: usize = 1024;
const MAX_GROUPS: usize = 16;
const MAX_FLAG_SETS: usize = 4;
/// The most pairs of a pattern and a subject in one call.
const MAX_PAIRS: usize = 256;
/// Patterns are run on no longer a subject, for no more matches, and for no more steps in all.
pub const MAX_SUBJECT: usize = 1024;
const MAX_MATCHES: usize = 64;
const MAX_STEPS: u64 = 200_000;
/// The weight of the longest path.
const MAX_PATH_WEIGHT: usize = 128;

/// A compiled pattern.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Regex {
    source: Rc<str>,
    flags: u32,
}

#[derive(Default)]
pub struct Regexes {
    /// `None` for one that is wrong.
    compiled: HashMap<Regex, Option<Rc<Pattern>>>,
    steps: u64,
}

/// One pattern on one subject.
pub(super) struct Trial<'t> {
    pub pattern: &'t Pattern,
    pub subject: Subject<'t>,
    pub mode: Mode,
    /// The subject and all of its matches, if they are known.
    pub known: Option<(String, Vec<Captures>)>,
}

/// The flag that a member of `re` is.
pub(super) fn flag(name: &str) -> Option<Atom> {
    let Flags(bits) = match name {
        "NOFLAG" => Flags::NONE,
        "A" | "ASCII" => Flags::ASCII,
        "I" | "IGNORECASE" => Flags::IGNORECASE,
        "M" | "MULTILINE" => Flags::MULTILINE,
        "S" | "DOTALL" => Flags::DOTALL,
        "U" | "UNICODE" => Flags::UNICODE,
        "X" | "VERBOSE" => Flags::VERBOSE,
        _ => return None,
    };
    Some(Atom::Flags(bits))
}

/// The sets of flags that a value may be, if they are known and few.
pub(super) fn flag_sets(value: &Value) -> Option<Vec<u32>> {
    let bits = |atom: &Atom| match *atom {
        _ if value.atoms().len() > MAX_FLAG_SETS => None,
        Atom::Flags(bits) => Some(bits),
        Atom::Int(bits @ 0..512) => Some(bits as u32),
        _ => None,
    };
    value.atoms().iter().map(bits).collect()
}

/// The patterns that `re.compile(source, flags)` gives.
fn regexes(source: &Value, flags: &Value) -> Option<Vec<Regex>> {
    let flag_sets = flag_sets(flags)?;
    let ignores_case = |&bits: &u32| Flags(bits).has(Flags::IGNORECASE);
    let mut regexes = Vec::new();
    for atom in source.atoms() {
        if let Atom::Regex(regex) = atom {
            regexes.push(regex.clone());
            continue;
        }
        let source: Rc<str> = atom
            .exact()
            .filter(|source| source.len() <= MAX_SOURCE)?
            .into();
        // Ignoring the case of a wide range of characters takes milliseconds to compile.
        let is_wide = !source.is_ascii()
            || [r"\u", r"\U", r"\N"]
                .iter()
                .any(|code| source.contains(code));
        if is_wide && (source.contains("(?") || flag_sets.iter().any(ignores_case)) {
            return None;
        }
        regexes.extend(flag_sets.iter().map(|&flags| Regex {
            source: source.clone(),
            flags,
        }));
    }
    Some(regexes)
}

impl Flow<'_> {
    /// A function of `re`, or a method of `receiver`.
    pub(super) fn regex_call(
        &mut self,
        receiver: Option<&Regex>,
        name: &str,
        args: &Args,
        at: At,
    ) -> Option<Value> {
        let own: &[&str] = match name {
            _ if self.is_coarse => return None,
            "compile" if receiver.is_none() => &[],
            "match" | "fullmatch" | "search" | "findall" | "finditer" => &["string"],
            "split" => &["string", "maxsplit"],
            "sub" | "subn" => &["repl", "string", "count"],
            _ => return None,
        };
        let names = receiver.map_or_else(
            || [&["pattern"], own, &["flags"]].concat(),
            |_| own.to_vec(),
        );
        if !args.names_only(&names) || args.positional.len() > names.len() {
            return None;
        }
        let mut given = |wanted: &str| {
            let (position, zero) = (
                names.iter().position(|name| *name == wanted),
                Atom::Int(0).into(),
            );
            self.argument(args, position, Some(wanted), &zero, at)
        };
        let regexes = match receiver {
            Some(regex) => vec![regex.clone()],
            None => regexes(&given("pattern"), &given("flags"))?,
        };
        if name == "compile" {
            return Some(regexes.into_iter().map(Atom::Regex).collect());
        }
        let (string, repl) = (given("string"), given("repl"));
        let limit = given(if name == "split" { "maxsplit" } else { "count" }).as_int();
        if regexes.len() * string.atoms().len() > MAX_PAIRS || repl.loss().is_some() {
            return None;
        }
        let mut results = Vec::new();
        for regex in &regexes {
            let Some(pattern) = self.compiled(regex)? else {
                continue;
            };
            for subject in Subject::all(&string) {
                self.heap.work += 4 * (1 + pattern.groups());
                // Each group is looked for in the pattern, and cut out of the subject. Each character
                // of the subject's names is held against the pattern.
                let (size, text) = (regex.source.len(), subject.text());
                let per_group = size + 4 * text.map_or(0, Text::cutting_weight);
                let by_character = size * text.map_or(0, |text| text.weight().min(MAX_PATH_WEIGHT));
                if !self.toil(per_group * (1 + pattern.groups()) + by_character, at.span) {
                    return Some(Value::Empty);
                }
                let trial = self.trial(&pattern, subject, name);
                results.push(match name {
                    "sub" | "subn" => self.sub(&trial, &repl, limit, at),
                    "split" => trial.pieces(limit, at),
                    _ => trial.found(at),
                });
            }
        }
        let results: Value = results.into_iter().collect();
        self.heap.toil += matches::weight(&results);
        Some(match name {
            "sub" => results,
            "subn" => self.tuple(&[results, Value::NUMBER], at),
            "split" | "finditer" => self.collection(&results, at),
            "findall" => {
                let items = matches::all(&results)
                    .map(|found| self.findall_item(found, at))
                    .collect();
                self.collection(&items, at)
            }
            _ => results.or(&Value::NONE),
        })
    }

    /// The outer `None` says that it is not followed.
    fn compiled(&mut self, regex: &Regex) -> Option<Option<Rc<Pattern>>> {
        let all = &mut self.regexes.compiled;
        if !all.contains_key(regex) && all.len() < MAX_PATTERNS {
            let pattern = Pattern::new(&regex.source, Flags(regex.flags));
            all.insert(regex.clone(), pattern.ok().map(Rc::new));
        }
        let is_small = |pattern: &Rc<Pattern>| pattern.groups() <= MAX_GROUPS;
        all.get(regex)
            .filter(|pattern| pattern.as_ref().is_none_or(is_small))
            .cloned()
    }

    fn trial<'t>(&mut self, pattern: &'t Pattern, subject: Subject<'t>, name: &str) -> Trial<'t> {
        let (mode, wanted) = match name {
            "match" => (Mode::AtStart, 1),
            "fullmatch" => (Mode::Whole, 1),
            "search" => (Mode::Anywhere, 1),
            _ => (Mode::Anywhere, usize::MAX),
        };
        let text = subject.exact().filter(|text| text.len() <= MAX_SUBJECT);
        let known = text
            .filter(|_| self.regexes.steps < MAX_STEPS)
            .and_then(|text| {
                let limits = Limits {
                    max_steps: MAX_STEPS - self.regexes.steps,
                    ..*Budget::unlimited().limits()
                };
                let (budget, mut matcher) =
                    (Budget::new(limits, Cancel::default()), Matcher::default());
                let (mut search, mut all) = (Search::new(0..text.len(), mode), Vec::new());
                let is_complete = loop {
                    match matcher.find(pattern, text.as_bytes(), search, &budget) {
                        Ok(Some(found)) if all.len() < MAX_MATCHES => {
                            search.advance(&found);
                            all.push(found);
                        }
                        other => break matches!(other, Ok(None)),
                    }
                    if all.len() == wanted {
                        break true;
                    }
                };
                self.regexes.steps += budget.steps() + matcher.take_steps() + text.len() as u64;
                is_complete.then(|| (text.into_owned(), all))
            });
        Trial {
            pattern,
            subject,
            mode,
            known,
        }
    }

    fn findall_item(&mut self, found: &Found, at: At) -> Value {
        let or_empty = |group: usize| found.group_or(group, &Atom::Str(Text::derived("")).into());
        match found.len() {
            count @ (1 | 2) => or_empty(count - 1),
            count => {
                let items = Vec::from_iter((1..count).map(or_empty));
                self.heap
                    .sequence(self.site(at, 0), Kind::Tuple, &items, at.span)
            }
        }
    }
}
