//! Tests of a value's class: `isinstance`, class patterns and handlers.
//!
//! `fix` writes `move_file(x, y) if isinstance(x, Path) else x.rename(y)` for a program that has a
//! method `rename` of its own. Each arm must then see only its own values.

use super::heap::{Hazard, Kind};
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::check::{Element, Expr, ExprKind, Predefined};
use crate::kit::Grammar;

/// The arguments of a call of `isinstance`.
pub(super) fn class_test(test: &Expr) -> Option<[&Expr; 2]> {
    let ExprKind::Call { callee, args } = &test.kind else {
        return None;
    };
    match (&callee.kind, &args.positional[..]) {
        (ExprKind::Predefined(Predefined::Builtin(name)), [subject, classes])
            if &**name == "isinstance" && args.keywords.is_empty() =>
        {
            let plain = |arg: &Element| !arg.starred;
            (plain(subject) && plain(classes)).then_some([&subject.value, &classes.value])
        }
        _ => None,
    }
}

impl Flow<'_> {
    /// Whether none of these built-in types has an attribute.
    pub(super) fn lacks(&mut self, types: &[&str], name: &str) -> bool {
        self.heap.toil += 64;
        let mut attributes = Grammar::standard().methods();
        !attributes.any(|(owner, own)| own == name && types.contains(&owner))
    }

    /// The classes in a value that may also be a tuple of them.
    pub(super) fn each_class(&mut self, classes: &Value, at: At) -> Value {
        let tuples = self.heap.those(classes, |kind| kind == Kind::Tuple);
        let others = classes.filter(|atom| !tuples.covers(atom));
        others.or(&self.elements(&tuples, at))
    }

    /// Those of some values that may be instances of one of these classes.
    pub(super) fn instances_among(&mut self, values: &Value, classes: &Value) -> Value {
        let mut found = Vec::new();
        for class in classes.atoms() {
            self.heap.work += values.atoms().len();
            found.push(match *class {
                Atom::Object(class) if self.heap.kind(class) == Kind::Class => {
                    self.own_instances(values, class)
                }
                Atom::Builtin(builtin) if matches!(builtin.name, "Path" | "PurePath") => {
                    values.filter(|atom| matches!(atom, Atom::Path(_) | Atom::Unknown(_)))
                }
                Atom::Builtin(builtin) if builtin.name == "str" => {
                    values.filter(|atom| match *atom {
                        Atom::Object(object) => self.heap.kind(object) == Kind::Mixed,
                        _ => matches!(atom, Atom::Str(_) | Atom::Unknown(_)),
                    })
                }
                _ => return values.clone(),
            });
        }
        found.into_iter().collect()
    }

    fn own_instances(&mut self, values: &Value, class: usize) -> Value {
        let mut found = Vec::new();
        for object in values.objects() {
            if (self.heap.class_of(object)).is_some_and(|own| self.derives(own, class)) {
                found.push(Value::from(Atom::Object(object)));
            }
        }
        // An unknown value is no instance of a class that has not escaped.
        if values.loss().is_some() {
            found.push(self.heap.exposure(class));
        }
        found.into_iter().collect()
    }

    /// Those of some values that may be instances of none of the classes that are written out here.
    fn others_among(&mut self, values: &Value, classes: &Expr) -> Value {
        let names = match &classes.kind {
            ExprKind::Tuple(classes) => {
                Vec::from_iter(classes.iter().map(|it| it.value.predefined_path()))
            }
            _ => vec![classes.predefined_path()],
        };
        let has = |wanted: &str| names.iter().any(|name| name.as_deref() == Some(wanted));
        let has_paths = has("PurePath") || (has("Path") && !self.heap.has_hazard(Hazard::Pure));
        self.heap.work += values.atoms().len();
        values.filter(|atom| match atom {
            Atom::Str(text) => !(has("str") && text.is_never_bytes()),
            Atom::Path(_) => !has_paths,
            _ => true,
        })
    }

    /// Narrows a variable, given the outcome of the `isinstance` that has just been evaluated.
    pub(super) fn assume_instance(
        &mut self,
        [subject, classes]: [&Expr; 2],
        is_true: bool,
    ) -> Option<()> {
        let ExprKind::Name(name) = subject.kind else {
            return None;
        };
        let now = self.own_value(name)?;
        let narrowed = if is_true {
            let classes = self.each_class(&self.operand(classes)?, subject.into());
            self.instances_among(&now, &classes)
        } else {
            self.others_among(&now, classes)
        };
        if narrowed != now {
            self.variables.set(name.variable, narrowed);
        }
        Some(())
    }

    /// Whether a test that has just been evaluated is an `isinstance` that the program's objects all fail.
    /// Any other arm counts, whether or not a run takes it.
    pub(super) fn is_never_true(&mut self, test: &Expr) -> bool {
        let values = class_test(test).and_then(|[a, b]| self.operand(a).zip(self.operand(b)));
        let Some((subject, classes)) = values else {
            return false;
        };
        let classes = self.each_class(&classes, test.into());
        (subject.is_empty() || subject.objects().any(|it| self.heap.has_attributes(it)))
            && self.instances_among(&subject, &classes).is_empty()
    }
}
