//! The `match` statement: what each pattern captures, and what it leaves of its subject.

use std::collections::BTreeMap;

use super::arguments::Args;
use super::heap::Kind;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::check::{Case, Constant, Expr, ExprKind, Name, Pattern, PatternKind, VarId};

/// The most subjects that are matched one by one, so that `["copy", path]` takes only its own paths.
const MAX_SUBJECTS: usize = 64;

type Captures = BTreeMap<VarId, (Name, Value)>;

fn capture(captures: &mut Captures, name: Name, value: &Value) {
    let (_, all) = captures
        .entry(name.variable)
        .or_insert((name, Value::Empty));
    all.join(value);
}

/// The strings of a pattern that is nothing but literal strings.
fn literals(pattern: &Pattern) -> Option<Value> {
    match &pattern.kind {
        PatternKind::Value(Expr {
            kind: ExprKind::Constant(Constant::Str(text)),
            ..
        }) => Some(Value::from(&**text)),
        PatternKind::Or(patterns) => patterns.iter().map(literals).collect(),
        PatternKind::As { pattern, .. } => literals(pattern.as_ref()?),
        _ => None,
    }
}

/// Whether nothing fails a case.
pub(super) fn is_total(case: &Case) -> bool {
    case.guard.is_none() && matches!(case.pattern.kind, PatternKind::As { pattern: None, .. })
}

impl<'a> Flow<'a> {
    pub(super) fn match_statement(&mut self, subject: &'a Expr, cases: &'a [Case]) {
        let (at, value) = (At::from(subject), self.eval(subject));
        let subjects = match value.atoms() {
            atoms if (2..=MAX_SUBJECTS).contains(&atoms.len()) && self.can_afford(4) => {
                Vec::from_iter(atoms.iter().cloned().map(Value::from))
            }
            _ => vec![value],
        };
        let (mut outcomes, mut is_rebound) = (Vec::new(), false);
        for case in cases {
            let (mark, mut captures) = (self.variables.mark(), Captures::new());
            for subject in &subjects {
                let mut own = Captures::new();
                let fits = !self.fit(&case.pattern, subject, &mut own, at).is_empty();
                for (name, value) in own.into_values() {
                    capture(&mut captures, name, &value.filter(|_| fits));
                }
            }
            // An earlier case may have bound the subject's variable before its guard failed.
            if let Some(texts) = literals(&case.pattern).filter(|_| !is_rebound) {
                self.assume_among(subject, texts, at);
            }
            let narrowed = self.variables.mark();
            for (name, value) in captures.into_values() {
                let value = self.heap.bounded(value, case.pattern.span);
                self.assign(name, value, case.pattern.span);
            }
            let guard = case.guard.as_ref().map(|guard| (guard, self.test(guard)));
            let left_behind = guard.map(|_| self.assigned_since(narrowed, at.span));
            if let Some((guard, true)) = guard {
                self.assume(guard, true);
            }
            self.block(&case.body);
            let outcome = self.variables.take_branch(mark);
            outcomes.extend((!self.always_leaves(&case.body)).then_some(outcome));
            let left_behind = left_behind.unwrap_or_default();
            is_rebound |= !left_behind.is_empty();
            self.widen_variables(left_behind, at.span);
        }
        outcomes.extend((!cases.last().is_some_and(is_total)).then(Default::default));
        self.join_branches(outcomes, at.span);
    }

    /// The part of a subject that may match. Every name of the pattern gets an entry in `captures`.
    fn fit(
        &mut self,
        pattern: &'a Pattern,
        subject: &Value,
        captures: &mut Captures,
        at: At,
    ) -> Value {
        let at = At {
            span: pattern.span,
            ..at
        };
        let subject = &self.with_shadows(subject.clone());
        self.descend(at.span, |flow| match &pattern.kind {
            PatternKind::Value(expr) => {
                let wanted = flow.eval(expr);
                flow.equal_to(subject, wanted)
            }
            PatternKind::Singleton(_) => subject.clone(),
            PatternKind::As { pattern, name } => {
                let fitting = match pattern {
                    Some(pattern) => flow.fit(pattern, subject, captures, at),
                    None => subject.clone(),
                };
                name.iter()
                    .for_each(|name| capture(captures, *name, &fitting));
                fitting
            }
            PatternKind::Or(patterns) => {
                let fit = |pattern| flow.fit(pattern, subject, captures, at);
                patterns.iter().map(fit).collect()
            }
            PatternKind::Sequence { items, star } => {
                let mut sequences = flow.heap.those(subject, Kind::is_sequence);
                sequences.join(&subject.filter(|atom| matches!(atom, Atom::Unknown(_))));
                let values = flow.unpack(&sequences, items.len(), *star, at);
                flow.fit_parts(sequences, items.iter().zip(values), captures, at)
            }
            PatternKind::Mapping { entries, rest } => {
                let mut mappings = flow.heap.those(subject, Kind::is_mapping);
                mappings.join(&subject.filter(|atom| matches!(atom, Atom::Unknown(_))));
                let parts = Vec::from_iter(entries.iter().map(|(key, pattern)| {
                    let key = flow.eval(key);
                    (pattern, flow.get_item(&mappings, &key, at))
                }));
                if let Some(rest) = rest {
                    let others = flow.apart(at, at.span.start as usize, |flow| {
                        flow.merged(&mappings, at)
                    });
                    capture(captures, *rest, &others);
                }
                flow.fit_parts(mappings, parts, captures, at)
            }
            PatternKind::Class {
                class,
                positional,
                keywords,
            } => {
                let (at, classes) = (At::from(class), flow.eval(class));
                let instances = flow.instances_among(subject, &classes);
                let values = flow.positional_parts(&classes, &instances, positional.len(), at);
                let mut parts = Vec::from_iter(positional.iter().zip(values));
                for (name, pattern) in keywords {
                    parts.push((pattern, flow.attribute(&instances, name, at)));
                }
                flow.fit_parts(instances, parts, captures, at)
            }
        })
    }

    /// `whole`, unless one of its parts cannot match.
    fn fit_parts(
        &mut self,
        whole: Value,
        parts: impl IntoIterator<Item = (&'a Pattern, Value)>,
        captures: &mut Captures,
        at: At,
    ) -> Value {
        let fit = |(pattern, part)| self.fit(pattern, &part, captures, at);
        let misfits = parts.into_iter().map(fit).filter(Value::is_empty).count();
        if misfits == 0 { whole } else { Value::Empty }
    }

    /// What the positional patterns of a class pattern are matched with.
    fn positional_parts(
        &mut self,
        classes: &Value,
        instances: &Value,
        count: usize,
        at: At,
    ) -> Vec<Value> {
        let mut values = vec![Value::Empty; count];
        for class in classes.atoms().iter().filter(|_| count > 0) {
            let names = match *class {
                Atom::Object(class) if self.heap.kind(class) == Kind::Class => {
                    self.match_args(class)
                }
                _ => None,
            };
            // `str(text)` and its like take the subject itself.
            let takes_itself =
                matches!(class, Atom::Builtin(builtin) if !builtin.name.contains('.'));
            for (index, all) in values.iter_mut().enumerate() {
                all.join(&match names.as_ref().and_then(|names| names.get(index)) {
                    Some(name) => self.attribute(instances, name, at),
                    None if takes_itself => instances.clone(),
                    None => self.call_unknown(&Args::of(vec![instances.clone()]), at),
                });
            }
        }
        values
    }
}
