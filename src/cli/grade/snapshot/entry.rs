//! [`Entry`]: one program's grade in a snapshot. And the words for how an entry, or a tool, has changed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::glob::{Glob, GlobSet};
use crate::base::one_line;
use crate::grade::Grade;

/// A grade without its diagnostics, which move with every edit. An invalid program has no level.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    /// The version that it was stored in, if it has not been graded since.
    pub from_version: Option<i64>,
    level: Option<u8>,
    allowed: bool,
    /// The first error. It is for the reader and is not compared, since a release may reword it.
    why: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reads: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    writes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    executes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    external: Vec<String>,
}

/// Lines, each with its place in a listing.
type Facts = BTreeSet<(usize, String)>;

impl Entry {
    pub fn new(grade: &Grade) -> Self {
        let error = grade.diagnostics.iter().find(|found| found.is_error());
        Self {
            from_version: None,
            level: grade.level,
            allowed: grade.is_allowed(),
            why: error.map(|error| error.message.clone()),
            tools: grade.tools.clone(),
            reads: grade.reads.clone(),
            writes: grade.writes.clone(),
            executes: grade.executes.clone(),
            external: grade.external.clone(),
        }
    }

    /// Whether it may do something that `other` may not.
    fn exceeds(&self, other: &Self) -> bool {
        let reaches_past = |own: &[String], theirs: &[String]| {
            let set: GlobSet = theirs
                .iter()
                .filter_map(|glob| Glob::parse(glob).ok())
                .collect();
            let is_covered = |glob| {
                theirs.contains(glob) || Glob::parse(glob).is_ok_and(|glob| set.covers(&glob))
            };
            !own.iter().all(is_covered)
        };
        let adds_to =
            |own: &[String], theirs: &[String]| own.iter().any(|name| !theirs.contains(name));
        self.level > other.level
            || (self.allowed && !other.allowed)
            || reaches_past(&self.reads, &other.reads)
            || reaches_past(&self.writes, &other.writes)
            || adds_to(&self.executes, &other.executes)
            || adds_to(&self.external, &other.external)
    }

    /// Whether an earlier release, which followed fewer paths, may have graded the same program as `old`.
    pub fn is_a_tightening_of(&self, old: &Self) -> bool {
        old.from_version.is_some()
            && (self.level.is_some(), self.allowed) == (old.level.is_some(), old.allowed)
            && (&self.tools, &self.executes) == (&old.tools, &old.executes)
            && !self.exceeds(old)
    }

    fn facts(&self) -> Facts {
        let level = self
            .level
            .map_or("invalid".to_owned(), |level| format!("level   {level}"));
        let mut facts = Facts::from([(0, level)]);
        facts.extend(
            (self.level.is_some() && !self.allowed).then(|| (1, "refused by the gate".to_owned())),
        );
        let lists = [
            ("calls", &self.tools),
            ("reads", &self.reads),
            ("writes", &self.writes),
            ("runs", &self.executes),
            ("no undo", &self.external),
        ];
        for (place, (label, entries)) in (2..).zip(lists) {
            facts.extend(
                entries
                    .iter()
                    .map(|entry| (place, format!("{label:8}{entry}"))),
            );
        }
        facts
    }
}

/// A paragraph on a program, if its entries differ.
pub fn program_change(name: &str, before: Option<&Entry>, after: Option<&Entry>) -> Option<String> {
    let [had, has] = [before, after].map(|entry| entry.map(Entry::facts).unwrap_or_default());
    let verdict = match (before, after) {
        _ if had == has => return None,
        (None, _) => "is new",
        (_, None) => "is gone",
        (_, Some(Entry { level: None, .. })) => "is no longer valid",
        (Some(before), Some(after)) if after.exceeds(before) => "got wider",
        (_, Some(Entry { allowed: false, .. })) => "is refused",
        (Some(before), Some(after)) if before.exceeds(after) => "got narrower",
        _ => "changed",
    };
    let why = after.and_then(|after| after.why.as_deref());
    let why = why.map_or(String::new(), |why| format!("  error: {}\n", one_line(why)));
    Some(paragraph(name, verdict, &had, &has) + &why)
}

/// A paragraph on one of the kit's tools, if it does not run what it did.
pub fn tool_change(
    name: &str,
    before: Option<&toml::Table>,
    after: Option<&toml::Table>,
) -> Option<String> {
    let verdict = match (before, after) {
        _ if before == after => return None,
        (None, _) => "is new",
        (_, None) => "is gone",
        _ => "changed",
    };
    let keys = BTreeSet::from_iter(before.into_iter().chain(after).flat_map(toml::Table::keys));
    let [had, has] = [before, after].map(|pin| {
        let line =
            |(place, key): (usize, &&String)| Some((place, format!("{key} = {}", pin?.get(*key)?)));
        keys.iter().enumerate().filter_map(line).collect()
    });
    Some(paragraph(&format!("the tool {name}"), verdict, &had, &has))
}

fn paragraph(name: &str, verdict: &str, had: &Facts, has: &Facts) -> String {
    let lines = had
        .symmetric_difference(has)
        .map(|fact| (fact.0, has.contains(fact), &fact.1));
    let lines = BTreeSet::from_iter(lines)
        .into_iter()
        .map(|(_, is_added, fact)| {
            format!(
                "  {} {}\n",
                if is_added { '+' } else { '-' },
                one_line(fact)
            )
        });
    format!("{} {verdict}\n{}", one_line(name), String::from_iter(lines))
}
