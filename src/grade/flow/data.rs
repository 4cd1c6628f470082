//! Data that is known before the run: parameters, and JSON in the program's own text.

use super::calls::MODULE;
use super::heap::{Birthplace, Hazard, Kind};
use super::loss::Cause;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::base::{self, Span};
use crate::grade::text::{Text, paths};

/// The most items that are followed in all the parameters together, or in one JSON text.
const MAX_ITEMS: usize = 4096;
const MAX_JSON_BYTES: usize = 1 << 16;

/// What a program's parameters are bound to, in order.
#[derive(Clone, Copy)]
pub enum Params<'a> {
    /// By the host.
    Given(&'a [&'a base::Value]),
    /// By the call of a saved program.
    Passed(&'a [Value]),
}

/// One walk over some data.
struct Import {
    /// That of the last container made.
    site: Birthplace,
    span: Span,
    items_left: usize,
    text: fn(&str, Span) -> Value,
}

impl Flow<'_> {
    pub(super) fn params(&mut self, params: Params) -> Vec<Value> {
        let mut import = Import {
            site: Birthplace {
                frame: MODULE,
                expression: u32::MAX,
                part: 0,
            },
            span: Span::default(),
            items_left: MAX_ITEMS,
            text: |text, _| text.into(),
        };
        match params {
            Params::Given(given) => given
                .iter()
                .map(|data| self.import(data, &mut import))
                .collect(),
            Params::Passed(values) => values.to_vec(),
        }
    }

    /// `json.loads(text)`. What only Python takes for JSON, such as `NaN`, is not followed.
    pub(super) fn json(&mut self, text: &Value, at: At) -> Option<Value> {
        let mut import = Import {
            site: self.site(at, 0),
            span: at.span,
            items_left: MAX_ITEMS,
            text: |text, span| Value::of_texts(Text::computed(text), Atom::Str, span),
        };
        let parse = |atom: &Atom| {
            let text = atom
                .exact()
                .filter(|text| text.len() <= MAX_JSON_BYTES && self.can_afford(2))?;
            self.heap.work += text.len() / 8;
            Some(self.import(&base::Value::from_json(&text).ok()?, &mut import))
        };
        text.atoms().iter().map(parse).collect()
    }

    fn import(&mut self, data: &base::Value, import: &mut Import) -> Value {
        let span = import.span;
        let length = match data {
            base::Value::None => return Value::NONE,
            base::Value::Bool(flag) => return Atom::Bool(*flag).into(),
            base::Value::Int(number) => return Atom::Int(*number).into(),
            base::Value::BigInt(_) | base::Value::Float(_) => return Value::NUMBER,
            base::Value::Str(text) => return (import.text)(text, span),
            // A session spells a kept `Path` so.
            base::Value::Opaque(path) if !path.is_empty() => {
                self.heap.raise_hazard(Hazard::Pure, span);
                return Value::of_texts(paths::normal(&path.as_str().into()), Atom::Path, span);
            }
            base::Value::Bytes(_) => return Value::unknown(span, Cause::Input),
            base::Value::Opaque(_) => {
                // It may be a module or a builtin that a session kept.
                self.heap.raise_hazard(Hazard::Binding, span);
                self.heap.raise_hazard(Hazard::Meddling, span);
                return Value::unknown(span, Cause::Input);
            }
            base::Value::List(items) | base::Value::Tuple(items) => items.len(),
            base::Value::Dict(pairs) => pairs.len(),
            base::Value::Record(fields) => fields.len(),
        };
        let Some(items_left) = import.items_left.checked_sub(length) else {
            return Value::unknown(span, Cause::Budget);
        };
        import.items_left = items_left;
        import.site.part += 1;
        let site = import.site;
        let mut inner = |data| self.descend(span, |flow| flow.import(data, import));
        let (kind, entries): (Kind, Vec<(Value, Value)>) = match data {
            base::Value::Dict(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| (inner(key), inner(value)));
                (Kind::Dict, pairs.collect())
            }
            base::Value::Record(fields) => {
                let fields = fields
                    .iter()
                    .map(|(name, value)| (Value::from(&**name), inner(value)));
                (Kind::Fields, fields.collect())
            }
            base::Value::List(items) => {
                let items: Vec<Value> = items.iter().map(inner).collect();
                return self.heap.sequence(site, Kind::List, &items, span);
            }
            base::Value::Tuple(items) => {
                let items: Vec<Value> = items.iter().map(inner).collect();
                return self.heap.sequence(site, Kind::Tuple, &items, span);
            }
            _ => unreachable!("only containers have a length"),
        };
        let dict = self.heap.object(site, kind, None);
        for (key, value) in &entries {
            self.heap.store(dict, key, value, span);
        }
        Atom::Object(dict).into()
    }
}
