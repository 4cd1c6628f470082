//! The unary and binary operators, and the combining of two sets of texts.

use super::heap::Kind;
use super::loss::Sort;
use super::regex::flag_sets;
use super::value::{Atom, MAX_ATOMS, Value};
use super::{At, Flow};
use crate::check::{BinaryOp, UnaryOp};
use crate::grade::text::{self, Text, Texts, names, paths};

/// What an operation on two texts costs, in the units of `Heap::work`.
const TEXT_WORK: usize = 4;
/// The most texts that are each compared with the rest.
const MAX_PRUNED: usize = 32;

pub(super) fn unary(op: UnaryOp, operand: &Value) -> Value {
    let apply = |atom: &Atom| match (op, atom) {
        (UnaryOp::Neg, Atom::Int(number)) => number.checked_neg().map_or(Atom::Number, Atom::Int),
        (UnaryOp::Neg | UnaryOp::Pos | UnaryOp::Invert, Atom::Unknown(_)) => atom.clone(),
        _ => Atom::Number,
    };
    operand.atoms().iter().map(apply).collect()
}

fn arithmetic(left: &Value, op: BinaryOp, right: &Value) -> Value {
    let exact = left
        .as_int()
        .zip(right.as_int())
        .and_then(|(left, right)| match op {
            BinaryOp::Add => left.checked_add(right),
            BinaryOp::Sub => left.checked_sub(right),
            BinaryOp::Mul => left.checked_mul(right),
            _ => None,
        });
    exact.map_or(Atom::Number, Atom::Int).into()
}

/// `Path(folder, name)`.
pub(super) fn join_path(folder: &Text, name: &Text) -> Texts {
    text::each(&paths::join(folder, name)?, paths::normal)
}

fn is_str(atom: &Atom) -> bool {
    matches!(atom, Atom::Str(_))
}

fn is_path(atom: &Atom) -> bool {
    matches!(atom, Atom::Path(_))
}

impl Flow<'_> {
    /// Applies an operation to each string or path in a value. Other atoms are type errors.
    pub(super) fn map_text(
        &mut self,
        value: &Value,
        operation: impl Fn(&Text) -> Texts,
        kind: fn(Text) -> Atom,
        at: At,
    ) -> Value {
        if let Some(loss) = value.loss() {
            return loss.giving(Sort::of(kind));
        }
        self.heap.work += TEXT_WORK * value.atoms().len();
        let texts: Vec<Text> = value
            .atoms()
            .iter()
            .filter_map(Atom::as_path)
            .cloned()
            .collect();
        if !self.toil(texts.iter().map(Text::path_weight).sum(), at.span) {
            return Value::Empty;
        }
        Value::of_texts(text::each(&texts, operation), kind, at.span)
    }

    /// The same for each pair from two values.
    pub(super) fn combine(
        &mut self,
        [left, right]: [&Value; 2],
        operation: impl Fn(&Text, &Text) -> Texts,
        kind: fn(Text) -> Atom,
        at: At,
    ) -> Value {
        let is_large = left.atoms().len() * right.atoms().len() > MAX_ATOMS;
        let [left, right] = [left, right].map(|value| match is_large {
            true => value
                .filter(|atom| !atom.is_reference())
                .generalised(at.span),
            false => value.clone(),
        });
        if let Some(loss) = left.loss().or(right.loss()) {
            // `Path(x)` is `.` joined to `x`.
            let is_alone =
                matches!(&left, Value::One(Atom::Path(start)) if start.as_literal() == Some("."));
            return if is_alone { loss } else { loss.joined() }.giving(Sort::of(kind));
        }
        let seconds: Vec<Text> = right
            .atoms()
            .iter()
            .filter_map(Atom::as_path)
            .cloned()
            .collect();
        self.heap.work += TEXT_WORK * left.atoms().len() * seconds.len();
        let weight = |text: &Text| 1 + text.path_weight();
        let firsts: usize = left
            .atoms()
            .iter()
            .filter_map(Atom::as_path)
            .map(weight)
            .sum();
        let pairs =
            firsts * seconds.len() + left.atoms().len() * seconds.iter().map(weight).sum::<usize>();
        if !self.toil(pairs, at.span) {
            return Value::Empty;
        }
        let result = self.map_text(
            &left,
            |first| text::each(&seconds, |second| operation(first, second)),
            kind,
            at,
        );
        self.heap.bounded(result, at.span)
    }

    pub(super) fn concat(&mut self, left: &Value, right: &Value, at: At) -> Value {
        let texts = self.combine([left, right], Text::concat, Atom::Str, at);
        if !(2..=MAX_PRUNED).contains(&texts.atoms().len()) {
            return texts;
        }
        // `*-` covers `.-` and `..-`, which would multiply with each further piece.
        self.heap.toil += texts.atoms().len().pow(2) / 4;
        let all = || texts.atoms().iter().filter_map(Atom::as_path);
        let is_covered = |text: &Text| {
            all().any(|other| {
                other != text && names::covers(other, text) && !names::covers(text, other)
            })
        };
        texts.filter(|atom| !atom.as_path().is_some_and(is_covered))
    }

    pub(super) fn binary(&mut self, left: &Value, op: BinaryOp, right: &Value, at: At) -> Value {
        if left.is_empty() || right.is_empty() {
            return Value::Empty;
        }
        let mut result = self.binary_scalars(left, op, right, at);
        if op == BinaryOp::Mod {
            return result.or(&self.percent(left, right, at));
        }
        let objects: Value = left
            .objects()
            .chain(right.objects())
            .map(Atom::Object)
            .collect();
        // `Job | None` is a type.
        if objects
            .objects()
            .any(|it| self.heap.kind(it) == Kind::Class)
        {
            result.join(&at.unmodelled());
        }
        let objects = self.heap.those(&objects, Kind::is_container);
        let mappings = self.heap.those(&objects, Kind::is_mapping);
        if mappings != objects {
            let mut elements = self.elements(left, at);
            if op != BinaryOp::Sub {
                elements.join(&self.elements(right, at));
            }
            result.join(&self.collection(&elements, at));
        }
        if !mappings.is_empty() {
            if result.loss().is_some() {
                self.heap.spill(&mappings, at.span);
            }
            result.join(&self.merged(&mappings, at));
        }
        result
    }

    fn binary_scalars(&mut self, left: &Value, op: BinaryOp, right: &Value, at: At) -> Value {
        if let Some(loss) = left.loss().or(right.loss()) {
            let is_all =
                |value: &Value, test: &dyn Fn(&Atom) -> bool| value.atoms().iter().all(test);
            let is_counted = is_all(left, &Atom::is_number) || is_all(right, &Atom::is_number);
            return match op {
                BinaryOp::Add | BinaryOp::Sub if is_counted => Value::NUMBER,
                BinaryOp::Mod if is_all(left, &is_str) => Value::Empty,
                BinaryOp::Add | BinaryOp::Mod if is_all(left, &|atom| Sort::Text.admits(atom)) => {
                    loss.joined().giving(Sort::Text)
                }
                BinaryOp::Div if is_all(left, &|atom| Sort::Path.admits(atom)) => {
                    loss.joined().giving(Sort::Path)
                }
                _ => loss.joined().giving(Sort::Any),
            };
        }
        let either = |test: fn(&Atom) -> bool| left.any(test) || right.any(test);
        let mut result = match op {
            BinaryOp::BitOr
                if either(|atom| matches!(atom, Atom::Flags(_)))
                    && let Some((own, theirs)) = flag_sets(left).zip(flag_sets(right)) =>
            {
                let with = |own: u32| theirs.iter().map(move |theirs| Atom::Flags(own | theirs));
                own.into_iter().flat_map(with).collect()
            }
            BinaryOp::Add | BinaryOp::Sub if left == right && *left == Atom::Date.into() => {
                left.clone()
            }
            // `int | None` is a type.
            _ if either(|atom| matches!(atom, Atom::Builtin(_) | Atom::Flags(_) | Atom::Date)) => {
                at.unmodelled()
            }
            BinaryOp::Mul if either(is_str) => at.unmodelled(),
            BinaryOp::Add if either(is_str) => {
                self.concat(&left.filter(is_str), &right.filter(is_str), at)
            }
            BinaryOp::Div if either(is_path) => {
                self.combine([left, right], join_path, Atom::Path, at)
            }
            _ => Value::Empty,
        };
        // What stands for a character of a name is a number if the name is `bytes`.
        let may_be_a_byte = |atom: &Atom| is_str(atom) && atom.as_literal().is_none();
        let counts = |value: &Value| value.any(|atom| atom.is_number() || may_be_a_byte(atom));
        if counts(left) && counts(right) && (op != BinaryOp::Add || either(Atom::is_number)) {
            result.join(&arithmetic(left, op, right));
        }
        result
    }

    /// `left op= right`, which changes a list, a set or a dict for all who hold it.
    pub(super) fn in_place(&mut self, left: &Value, op: BinaryOp, right: &Value, at: At) -> Value {
        if left.loss().is_some() {
            self.heap.spill(right, at.span);
        }
        let mut changed = Vec::new();
        for object in left.objects() {
            match self.heap.kind(object) {
                Kind::List => {
                    let added = if op == BinaryOp::Sub {
                        Value::Empty
                    } else {
                        self.elements(right, at)
                    };
                    self.heap.add(object, &added, at.span);
                }
                kind if kind.is_mapping() && op == BinaryOp::BitOr => self.merge(object, right, at),
                // `mapping &= view` falls back on the view's operator.
                _ => continue,
            }
            changed.push(Atom::Object(object));
        }
        let others = left.filter(|atom| changed.binary_search(atom).is_err());
        let result = self
            .binary(&others, op, right, at)
            .or(&changed.into_iter().collect());
        self.heap.bounded(result, at.span)
    }
}
