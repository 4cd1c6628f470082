//! [`Args`]: the arguments of a call, with `*` and `**` unfolded as far as they are known.

use super::loss::{Cause, Sort};
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::check::{Arguments, Element};

#[derive(Clone, Default)]
pub struct Args<'a> {
    pub positional: Vec<Value>,
    /// What any number of further positional arguments may be.
    pub rest: Option<Value>,
    /// The same as they were written, each with whether it has a star.
    pub tail: Vec<(Value, bool)>,
    pub keywords: Vec<(&'a str, Value)>,
    /// The mappings after `**`.
    pub mappings: Option<Value>,
}

impl<'a> Args<'a> {
    pub fn of(positional: Vec<Value>) -> Self {
        Self {
            positional,
            ..Self::default()
        }
    }

    /// The same, after a method's receiver.
    pub fn after(&self, receiver: Value) -> Args<'a> {
        Self {
            positional: [receiver]
                .into_iter()
                .chain(self.positional.iter().cloned())
                .collect(),
            ..self.clone()
        }
    }

    /// Whether each argument is known by its position or name.
    pub fn is_plain(&self) -> bool {
        self.rest.is_none() && self.mappings.is_none()
    }

    /// Whether the arguments are plain, and have no names but these.
    pub fn names_only(&self, names: &[&str]) -> bool {
        self.is_plain() && self.keywords.iter().all(|(name, _)| names.contains(name))
    }

    pub fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| value)
    }

    /// Any positional argument from this one on.
    pub fn all_from(&self, index: usize) -> Value {
        let values = self.positional.iter().skip(index).chain(&self.rest);
        values.flat_map(Value::atoms).cloned().collect()
    }

    /// Any argument that is not positional, or a mapping of such.
    pub fn named(&self) -> Value {
        self.keywords
            .iter()
            .map(|(_, value)| value)
            .chain(&self.mappings)
            .cloned()
            .collect()
    }
}

impl<'a> Flow<'a> {
    pub(super) fn positional(&mut self, elements: &'a [Element]) -> Args<'a> {
        let mut args = Args::default();
        for Element {
            value: expr,
            starred,
        } in elements
        {
            let value = self.eval(expr);
            match (&mut args.rest, starred) {
                (None, false) => args.positional.push(value.clone()),
                (Some(rest), false) => _ = rest.join(&value),
                (None, true) if let Some(items) = self.common_items(&value) => {
                    args.positional.extend(items)
                }
                (rest, true) => {
                    _ = rest
                        .get_or_insert_default()
                        .join(&self.elements(&value, expr.into()))
                }
            }
            if args.rest.is_some() {
                args.tail.push((value, *starred));
            }
        }
        args
    }

    /// Makes `*iterable` the only positional arguments.
    pub(super) fn spread_into(&mut self, args: &mut Args, iterable: &Value, at: At) {
        match self.common_items(iterable) {
            Some(items) => args.positional = items,
            None => {
                args.rest = Some(self.elements(iterable, at));
                args.tail = vec![(iterable.clone(), true)];
            }
        }
    }

    pub(super) fn arguments(&mut self, arguments: &'a Arguments, at: At) -> Args<'a> {
        let mut args = self.positional(&arguments.positional);
        self.add_keywords(&mut args, arguments, at);
        args
    }

    pub(super) fn add_keywords(&mut self, args: &mut Args<'a>, arguments: &'a Arguments, at: At) {
        for keyword in &arguments.keywords {
            let value = self.eval(&keyword.value);
            match &keyword.name {
                Some(name) => args.keywords.push((name, value)),
                None => {
                    let value = self.as_mappings(&value, at);
                    args.mappings = Some(
                        self.heap
                            .bounded(args.mappings.take().unwrap_or_default().or(&value), at.span),
                    )
                }
            }
        }
    }

    /// What a parameter receives. It has a `position` or a `name` if it can be given by one.
    pub(super) fn argument(
        &mut self,
        args: &Args,
        position: Option<usize>,
        name: Option<&str>,
        default: &Value,
        at: At,
    ) -> Value {
        let given = position
            .and_then(|index| args.positional.get(index))
            .or_else(|| args.keyword(name?));
        if let Some(given) = given {
            return given.clone();
        }
        let mut value = default.clone();
        if let (Some(rest), Some(_)) = (&args.rest, position) {
            value.join(rest);
        }
        if let (Some(mappings), Some(name)) = (&args.mappings, name) {
            for atom in mappings.atoms() {
                value.join(&match *atom {
                    Atom::Object(mapping) => self.heap.lookup(mapping, &name.into(), at.span),
                    Atom::Unknown(_) => atom.clone().into(),
                    _ => continue,
                });
            }
        }
        self.heap.bounded(value, at.span)
    }

    /// Models a call of which nothing is known.
    pub(super) fn call_unknown(&mut self, args: &Args, at: At) -> Value {
        let given = args.all_from(0).or(&args.named());
        self.heap.escape(&given, at.span);
        // What is parsed from a file would not be known if the parser had a model.
        match given.loss().filter(|loss| loss.cause == Cause::Input) {
            Some(loss) => loss.giving(Sort::Any),
            None if given.any(|atom| matches!(atom, Atom::File(_))) => at.input(),
            None => at.unmodelled(),
        }
    }
}
