//! [`Prelude`]: the text before a session's program, which binds the names that it reads.
//!
//! After `import glob`, `limit = 3` and `def first(n=limit): ...`, the program `first()` becomes:
//!
//! ```text
//! import glob                 if `first` reads it
//! def first(n=kept_0): ...    `kept_0` is a parameter, and holds the default
//! first()
//! ```
//!
//! So the checker, the grader and the compiler see one ordinary program, and an earlier function is
//! graded with whatever its names stand for now. No user's value is ever written into the text.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::names::{Bundle, Entry, Names, Written};
use super::reach::Reach;
use super::script::{Agenda, Script};
use crate::base::{Span, Value};
use crate::runtime::Item;

#[derive(Default)]
pub struct Prelude {
    pub text: String,
    /// The parameters that the text reads: their names, and as much as the grade may know of them.
    pub outlines: Vec<(String, Value)>,
    /// Their values, each with the position of its bundle.
    pub params: Vec<(usize, Item)>,
    /// The names that it binds to values.
    pub bound: Vec<String>,
    /// The other members of their bundles.
    pub passengers: Vec<(String, usize, Item)>,
    pieces: Vec<Piece>,
    prefix: String,
}

/// A stretch of the text.
pub struct Piece {
    start: u32,
    /// The name that it binds.
    pub name: String,
    /// The place in the program that needs it.
    pub cause: Span,
    /// The earlier script that it repeats, and from where.
    copy: Option<(Arc<Script>, u32)>,
}

/// Where a place in the prelude and the program comes from.
pub enum Home<'a> {
    Program(Span),
    Prelude(&'a Piece, Option<(&'a Arc<Script>, Span)>),
}

impl Prelude {
    pub fn of(names: &Names, reach: &Reach, agenda: &Agenda, params: &[&str]) -> Self {
        let mut prelude = Self {
            prefix: "kept_".to_owned(),
            ..Self::default()
        };
        let taken = || {
            let used = (reach.read.keys().chain(&reach.bound)).chain(agenda.imports.keys());
            (used.map(|name| &**name)).chain(names.keys().map(|name| &**name))
        };
        while taken().any(|name| name.starts_with(&prelude.prefix)) {
            prelude.prefix.push('_');
        }
        // Only a run shows whether an import or another binding comes last. If the name is read, `fix`
        // turns the import into an assignment, whose value is kept like any other.
        for name in &reach.bound {
            let cause = reach.read.get(name);
            let was_import = matches!(names.get(&**name), Some(Entry::Import(_)));
            if agenda.imports.contains_key(name) || (was_import && cause.is_some()) {
                let cause = cause.copied().unwrap_or_default();
                prelude.write(name, cause, &format!("if 0: {name}\n"));
            }
        }
        for (name, &cause) in &reach.read {
            if let Some(Entry::Import(statement)) = names.get(&**name) {
                prelude.write(name, cause, &format!("{statement}\n"));
            }
        }
        // An import leaves no value that would replace the old one.
        let is_replaced = |name: &str| {
            params.contains(&name)
                || (agenda.imports.contains_key(name) && !reach.read.contains_key(name))
        };
        for (position, bundle) in reach.bundles.iter().enumerate() {
            let live = bundle.entries().enumerate().filter(|(_, (name, entry))| {
                matches!(entry, Entry::Value(..))
                    && names.get(*name) == Some(entry)
                    && !is_replaced(name)
            });
            let live: Vec<_> = live.map(|(member, (name, _))| (member, name)).collect();
            prelude.bundle(position, bundle, &live, reach);
        }
        prelude
    }

    fn bundle(&mut self, position: usize, bundle: &Bundle, live: &[(usize, &str)], reach: &Reach) {
        let first = self.params.len();
        let mut functions = BTreeMap::<usize, Vec<(usize, &str)>>::new();
        for &(member, name) in live {
            let item = bundle.item(member);
            if let Some((number, ..)) = bundle.function(member) {
                functions.entry(number).or_default().push((member, name));
            } else if let Some(&cause) = reach.read.get(name) {
                let param = self.param(position, item);
                self.write(name, cause, &format!("{name} = {param}\n"));
                self.bound.push(name.to_owned());
            } else {
                (self.passengers).push((name.to_owned(), position, item.clone()));
            }
        }
        for aliases in functions.values() {
            let (member, names) = (aliases[0].0, aliases.iter().map(|(_, name)| *name));
            let cause = names.clone().find_map(|name| reach.read.get(name));
            if let (Some(&cause), Some((_, written, defaults))) = (cause, bundle.function(member)) {
                let defaults: Vec<_> = defaults.iter().map(|it| self.param(position, it)).collect();
                self.function(written, &Vec::from_iter(names), &defaults, cause);
            } else {
                let item = bundle.item(member);
                (self.passengers)
                    .extend(names.map(|name| (name.to_owned(), position, item.clone())));
            }
        }
        let items: Vec<&Item> = self.params[first..].iter().map(|(_, item)| item).collect();
        let numbered = (first..).zip(bundle.group.outline(&items));
        let prefix = &self.prefix;
        (self.outlines).extend(numbered.map(|(number, it)| (format!("{prefix}{number}"), it)));
    }

    fn param(&mut self, bundle: usize, item: &Item) -> String {
        self.params.push((bundle, item.clone()));
        format!("{}{}", self.prefix, self.params.len() - 1)
    }

    /// Repeats a function's text, with parameters for its defaults, and binds these names to it.
    fn function(&mut self, written: &Written, names: &[&str], defaults: &[String], cause: Span) {
        let (definition, source) = (written.definition(), &written.script.source);
        let (span, text) = (definition.span, source.text());
        let own_name = definition.name.map(|name| &text[name.range()]);
        let name = own_name.filter(|it| names.contains(it)).unwrap_or(names[0]);
        let margin =
            &text[span.start as usize - source.offset_in_line(span.start)..span.start as usize];
        let (opening, closing) = match own_name {
            None => (format!("{name} = ("), ")\n"),
            Some(_) if margin.is_empty() => (String::new(), "\n"),
            // Its lines cannot lose their margin, since some may be those of a string.
            Some(_) => (format!("if 1:\n{margin}"), "\n"),
        };
        self.write(name, cause, &opening);
        let defaults = (definition.defaults.iter().copied()).zip(defaults.iter().map(|it| &**it));
        let end = (
            Span {
                start: span.end,
                ..span
            },
            closing,
        );
        let mut from = span.start;
        for (gap, filling) in (definition.name.map(|it| (it, name)).into_iter())
            .chain(defaults)
            .chain([end])
        {
            self.write(name, cause, &text[from as usize..gap.start as usize]);
            if let Some(piece) = self.pieces.last_mut() {
                piece.copy = Some((Arc::clone(&written.script), from));
            }
            self.write(name, cause, filling);
            from = gap.end;
        }
        for &alias in names {
            if alias != name {
                self.write(alias, cause, &format!("{alias} = {name}\n"));
            }
            self.bound.push(alias.to_owned());
        }
    }

    fn write(&mut self, name: &str, cause: Span, text: &str) {
        self.pieces.push(Piece {
            start: Span::new(self.text.len(), 0).start,
            name: name.to_owned(),
            cause,
            copy: None,
        });
        self.text.push_str(text);
    }

    pub fn home(&self, span: Span) -> Home<'_> {
        let shifted = |from: u32, to: u32| Span {
            start: span.start - from + to,
            end: span.end.max(span.start) - from + to,
        };
        if span.start as usize >= self.text.len() {
            return Home::Program(shifted(self.text.len() as u32, 0));
        }
        let piece = &self.pieces[self.pieces.partition_point(|it| it.start <= span.start) - 1];
        let copy = piece.copy.as_ref();
        Home::Prelude(
            piece,
            copy.map(|(script, from)| (script, shifted(piece.start, *from))),
        )
    }
}
