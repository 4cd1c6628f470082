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
//!
//! A class is repeated in the same way. Its instances can be made only after that, by a parameter that is a
//! function: `kept_0 = kept_0(Job)`, and then `jobs = kept_0[0]`. The grade takes its result for unknown.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::names::{Entry, Names, Written};
use super::reach::Reach;
use super::script::{Agenda, Script};
use crate::base::{Span, Value};
use crate::runtime::{Item, Parcel};

#[derive(Default)]
pub struct Prelude {
    pub text: String,
    /// The parameters that the text reads: their names, and as much as the grade may know of them.
    pub outlines: Vec<(String, Value)>,
    /// Their values, each with the position of its bundle.
    pub params: Vec<(usize, Parcel)>,
    /// The names that it binds to values.
    pub bound: Vec<String>,
    /// The other members of their bundles.
    pub passengers: Vec<(String, usize, Item)>,
    pub classes: Vec<ClassText>,
    /// The attributes that those values have, of which the text may name none.
    pub attributes: Vec<String>,
    pieces: Vec<Piece>,
    prefix: String,
}

/// A `class` statement that a later program can repeat.
pub struct ClassText {
    /// Its offset in the prelude and the program.
    pub start: u32,
    pub written: Written,
    /// The globals that hold its inputs.
    pub inputs: Vec<String>,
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
            prelude.bundle(position, &live, names, reach);
        }
        prelude
    }

    fn bundle(&mut self, position: usize, live: &[(usize, &str)], names: &Names, reach: &Reach) {
        let (bundle, cause) = (&reach.bundles[position], reach.causes[position]);
        let (first, classes) = (self.params.len(), bundle.classes(names));
        for (name, class, written) in &classes {
            let input = |item| match bundle.group.class_name(item) {
                Some(class) => class.to_owned(),
                None => self.param(position, item),
            };
            let inputs = class.inputs.iter().map(input).collect();
            self.class(name, written, inputs, cause);
        }
        if bundle.group.waits_for_classes() {
            let (prefix, number) = (&self.prefix, self.params.len());
            let is_shown = |&(member, name): &(usize, &str)| {
                reach.read.contains_key(name)
                    && bundle.group.class_name(bundle.item(member)) != Some(name)
            };
            // The arguments tell the grade whose instances the program may meet.
            let gives_any =
                live.iter().any(is_shown) || classes.iter().any(|it| !it.1.state.is_empty());
            let given = classes.iter().map(|(name, ..)| *name).filter(|_| gives_any);
            let given = Vec::from_iter(given).join(", ");
            self.write(
                "",
                cause,
                &format!("{prefix}{number} = {prefix}{number}({given})\n"),
            );
            let classes = classes.iter().map(|(_, class, _)| class.member).collect();
            self.params.push((
                position,
                Parcel::Waiting {
                    classes,
                    items: Vec::new(),
                },
            ));
        }
        for (name, class, _) in &classes {
            for (attribute, item) in &class.state {
                let param = self.param(position, item);
                self.write(name, cause, &format!("{name}.{attribute} = {param}\n"));
            }
        }
        self.members(position, live, reach);
        (self.attributes).extend(
            bundle
                .group
                .attribute_names()
                .into_iter()
                .map(str::to_owned),
        );
        let ready = self.params[first..]
            .iter()
            .filter_map(|(_, parcel)| match parcel {
                Parcel::Ready(item) => Some(item),
                Parcel::Waiting { .. } => None,
            });
        let outlines = bundle.group.outline(&Vec::from_iter(ready)).into_iter();
        let numbered =
            (first..self.params.len()).zip(outlines.chain([Value::Opaque(String::new())]));
        let prefix = &self.prefix;
        (self.outlines).extend(numbered.map(|(number, it)| (format!("{prefix}{number}"), it)));
    }

    /// Binds those of a bundle's variables and functions that are read.
    fn members(&mut self, position: usize, live: &[(usize, &str)], reach: &Reach) {
        let bundle = &reach.bundles[position];
        let mut functions = BTreeMap::<usize, Vec<(usize, &str)>>::new();
        for &(member, name) in live {
            let item = bundle.item(member);
            if let Some((number, ..)) = bundle.function(member) {
                functions.entry(number).or_default().push((member, name));
            } else if bundle.group.class_name(item) == Some(name) {
                self.bound.push(name.to_owned());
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
    }

    /// The text that gives an item of a bundle.
    fn param(&mut self, bundle: usize, item: &Item) -> String {
        let count = self.params.len();
        if let Some((owner, Parcel::Waiting { items, .. })) = self.params.last_mut()
            && *owner == bundle
        {
            items.push(item.clone());
            return format!("{}{}[{}]", self.prefix, count - 1, items.len() - 1);
        }
        self.params.push((bundle, Parcel::Ready(item.clone())));
        format!("{}{count}", self.prefix)
    }

    /// Repeats a function's text, with parameters for its defaults, and binds these names to it.
    fn function(&mut self, written: &Written, names: &[&str], defaults: &[String], cause: Span) {
        let (definition, text) = (written.definition(), written.script.source.text());
        let own_name = definition.name.map(|name| &text[name.range()]);
        let name = own_name.filter(|it| names.contains(it)).unwrap_or(names[0]);
        let defaults = (definition.defaults.iter().copied()).zip(defaults.iter().map(|it| &**it));
        let gaps = definition
            .name
            .map(|it| (it, name))
            .into_iter()
            .chain(defaults);
        if own_name.is_some() {
            self.statement(written, name, gaps, cause);
        } else {
            self.write(name, cause, &format!("{name} = ("));
            self.repeat(written, name, gaps, cause);
            self.write(name, cause, ")\n");
        }
        for &alias in names {
            if alias != name {
                self.write(alias, cause, &format!("{alias} = {name}\n"));
            }
            self.bound.push(alias.to_owned());
        }
    }

    /// Repeats a class's text, with these names for its inputs.
    fn class(&mut self, name: &str, written: &Written, inputs: Vec<String>, cause: Span) {
        let gaps = written
            .inputs()
            .map(|it| it.span)
            .zip(inputs.iter().map(|it| &**it));
        let start = self.statement(written, name, gaps, cause);
        self.classes.push(ClassText {
            start,
            written: written.clone(),
            inputs,
        });
    }

    fn statement<'g>(
        &mut self,
        written: &Written,
        name: &str,
        gaps: impl Iterator<Item = (Span, &'g str)>,
        cause: Span,
    ) -> u32 {
        let (start, source) = (written.definition().span.start, &written.script.source);
        let margin = &source.text()[start as usize - source.offset_in_line(start)..start as usize];
        // Its lines cannot lose their margin, since some may be those of a string.
        if !margin.is_empty() {
            self.write(name, cause, &format!("if 1:\n{margin}"));
        }
        let start = self.repeat(written, name, gaps, cause);
        self.write(name, cause, "\n");
        start
    }

    /// Copies a definition, with other text in its gaps. It gives the offset that stands for `written.start`.
    fn repeat<'g>(
        &mut self,
        written: &Written,
        name: &str,
        gaps: impl Iterator<Item = (Span, &'g str)>,
        cause: Span,
    ) -> u32 {
        let (span, text) = (written.definition().span, written.script.source.text());
        let end = Span {
            start: span.end,
            ..span
        };
        let (mut from, mut start) = (span.start, 0);
        for (gap, filling) in gaps.chain([(end, "")]) {
            if (from..gap.start).contains(&written.start) {
                start = self.text.len() as u32 + written.start - from;
            }
            self.write(name, cause, &text[from as usize..gap.start as usize]);
            if let Some(piece) = self.pieces.last_mut() {
                piece.copy = Some((Arc::clone(&written.script), from));
            }
            self.write(name, cause, filling);
            from = gap.end;
        }
        start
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
