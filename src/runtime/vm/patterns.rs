//! The instructions of `match` that take a subject apart.

use super::Frame;
use crate::check::has_dunder_ends;
use crate::runtime::builtins::isinstance;
use crate::runtime::code::{Op, Operands, Register, Source};
use crate::runtime::prelude::*;
use crate::runtime::types::{self, bytes, dict, float, int, list, set, tuple};

/// Whether the subject is of this kind, with `least` items, or more unless `is_exact`.
fn is_collection(subject: &Value, kind: Collection, least: u32, is_exact: bool) -> Result<bool> {
    let found = match subject {
        Value::List(_) | Value::Tuple(_) | Value::Range(_) => Some(Collection::Sequence),
        Value::Dict(_) => Some(Collection::Mapping),
        _ => subject.object().collection(),
    };
    Ok(found == Some(kind)
        && match (least as usize, is_exact) {
            (0, false) => true,
            (least, false) => subject.length()? >= least,
            (count, true) => subject.length()? == count,
        })
}

impl Vm<'_> {
    /// [`Vm::perform`] for these instructions.
    pub(super) fn perform_match(&mut self, frame: &mut Frame, op: &Op) -> Result<Option<u32>> {
        let (has_matched, target) = match *op {
            Op::JumpUnlessCollection {
                kind,
                is_exact,
                subject,
                least,
                target,
            } => (
                is_collection(frame.get(Source(subject)), kind, least, is_exact)?,
                target,
            ),
            Op::MatchKeys {
                first,
                subject,
                keys,
                target,
            } => (self.match_keys(frame, first, subject, keys)?, target),
            Op::MatchClass {
                class,
                subject,
                positional,
                names,
                target,
            } => {
                let keywords = &self.program.names[names as usize];
                (
                    self.match_class(frame, class, subject, positional as usize, keywords)?,
                    target,
                )
            }
            _ => unreachable!("only the instructions of `match` come here"),
        };
        Ok((!has_matched).then_some(target))
    }

    /// Puts the value of each key in a register, from `first` on.
    fn match_keys(
        &mut self,
        frame: &mut Frame,
        first: Register,
        subject: Register,
        keys: Operands,
    ) -> Result<bool> {
        let (subject, mut seen) = (frame.get(Source(subject)).clone(), Table::new());
        meter::charge(keys.len as usize)?;
        for (to, &key) in (first..).zip(frame.sources(keys)) {
            let key = frame.get(key);
            if keys.len > 1 && seen.insert(key.clone(), ())?.is_some() {
                return Err(Error::value_error(format!(
                    "mapping pattern checks duplicate key ({})",
                    key.repr()?
                )));
            }
            // Not by subscript alone, which a `defaultdict` would answer with a new entry.
            let value = match &subject {
                Value::Dict(dict) => dict.get(key)?,
                other if self.contains(other, key)? => Some(self.get_item(other, key)?),
                _ => None,
            };
            let Some(value) = value else {
                return Ok(false);
            };
            frame.set(to, value);
        }
        Ok(true)
    }

    /// Puts the attribute for each part of a class pattern in a register, from after `class` on.
    fn match_class(
        &mut self,
        frame: &mut Frame,
        class: Register,
        subject: Register,
        positional: usize,
        keywords: &[Str],
    ) -> Result<bool> {
        let first = class + 1;
        let (class, subject) = (
            frame.take(Source(class)),
            frame.get(Source(subject)).clone(),
        );
        if !class.is_class() {
            return Err(Error::type_error("called match pattern must be a class"));
        }
        if !isinstance(&subject, &class)? {
            return Ok(false);
        }
        let by_position = match positional {
            0 => Vec::new(),
            _ => self.positional_names(&class, &subject, positional)?,
        };
        let by_keyword = keywords.iter().map(|name| Some(name.clone().into()));
        let mut seen = Table::new();
        meter::charge(positional + keywords.len())?;
        for (to, name) in (first..).zip(by_position.into_iter().chain(by_keyword)) {
            let Some(name) = name else {
                frame.set(to, subject.clone());
                continue;
            };
            let Some(text) = name.as_str() else {
                return Err(Error::type_error(format!(
                    "__match_args__ elements must be strings (got {})",
                    name.type_name()
                )));
            };
            if has_dunder_ends(text) {
                return Err(Error::type_error(format!(
                    "__match_args__ cannot name '{text}' here; name a plain attribute"
                )));
            }
            // The checker has seen that no keyword comes twice.
            if positional > 0 && seen.insert(name.clone(), ())?.is_some() {
                let problem = format!("got multiple sub-patterns for attribute {}", name.repr()?);
                return Err(self.bad_pattern(&class, &format!("() {problem}")));
            }
            match self.try_attr(&subject, text) {
                Ok(Some(value)) => frame.set(to, value),
                Err(error) if !error.is(&exc::ATTRIBUTE_ERROR) => return Err(error),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The attribute that each position stands for. `None` is the subject itself, as in `int(n)`.
    fn positional_names(
        &mut self,
        class: &Value,
        subject: &Value,
        count: usize,
    ) -> Result<Vec<Option<Value>>> {
        let native = match class {
            Value::Type(native) => *native,
            _ => subject.class(),
        };
        let names: Vec<_> = match &self.try_attr(class, "__match_args__")? {
            Some(Value::Tuple(names)) => names.iter().take(count).cloned().map(Some).collect(),
            Some(other) => {
                let problem = format!(
                    ".__match_args__ must be a tuple (got {})",
                    other.type_name()
                );
                return Err(self.bad_pattern(class, &problem));
            }
            None if matches_itself(native) => vec![None],
            None => Vec::new(),
        };
        if names.len() < count {
            let (most, plural) = (names.len(), if names.len() == 1 { "" } else { "s" });
            let problem =
                format!("() accepts {most} positional sub-pattern{plural} ({count} given)");
            return Err(self.bad_pattern(class, &problem));
        }
        Ok(names)
    }

    /// An error that starts with the name of the class.
    #[cold]
    fn bad_pattern(&mut self, class: &Value, problem: &str) -> Error {
        let name = match class {
            Value::Type(native) => Ok(native.name.into()),
            _ => (self.get_attr(class, "__name__")).and_then(|name| name.to_str()),
        };
        name.map_or_else(
            |error| error,
            |name: Str| Error::type_error(format!("{name}{problem}")),
        )
    }
}

fn matches_itself(class: &Type) -> bool {
    [
        &bytes::BYTES,
        &dict::DICT,
        &float::FLOAT,
        &int::INT,
        &list::LIST,
        &set::FROZENSET,
        &set::SET,
        &types::str::STR,
        &tuple::TUPLE,
    ]
    .iter()
    .any(|base| class.is_subtype(base))
}
