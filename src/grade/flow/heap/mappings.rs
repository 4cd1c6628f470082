//! The entries of dicts and records.

use super::{Heap, Kind, Object};
use crate::base::Span;
use crate::grade::flow::loss::Cause;
use crate::grade::flow::value::{Atom, Value};
use crate::grade::text::Text;

impl Heap {
    /// `mapping[key] = value`.
    pub fn store(&mut self, object: usize, key: &Value, value: &Value, span: Span) {
        if let Kind::Record(_) = self.kind(object) {
            let original = self.objects[object].original.unwrap_or(object);
            self.write(self.objects[original].changes, &Value::NONE, span);
        }
        self.put(object, key, value, span);
    }

    pub(super) fn put(&mut self, object: usize, key: &Value, value: &Value, span: Span) {
        let Object {
            keys, all, loose, ..
        } = self.objects[object];
        for atom in key.atoms() {
            let cell = atom.exact().map_or(loose, |name| self.field(object, &name));
            self.write(cell, value, span);
        }
        self.hold(object, keys, key, span);
        self.hold(object, all, value, span);
    }

    /// Lets a mapping give this value for any key.
    pub fn store_default(&mut self, object: usize, value: &Value, span: Span) {
        self.write(self.objects[object].loose, value, span);
        self.hold(object, self.objects[object].all, value, span);
    }

    /// `mapping[key]`.
    pub fn lookup(&mut self, object: usize, key: &Value, span: Span) -> Value {
        let Object {
            kind, all, loose, ..
        } = self.objects[object];
        let mut found = self.read(loose);
        for atom in key.atoms() {
            let name = atom.exact();
            let name = name.as_deref();
            let cell = name.map_or(all, |name| self.field(object, name));
            found.join(&self.read(cell));
            if matches!(kind, Kind::Record(known) if !name.is_some_and(|name| known.contains(&name)))
            {
                found.join(&Value::unknown(span, Cause::Input));
            }
        }
        found
    }

    /// Pairs of keys and values that cover a mapping, each with a number that names it in every pass.
    pub fn entries(&mut self, object: usize, span: Span) -> Vec<(usize, Value, Value)> {
        let Object {
            kind, keys, loose, ..
        } = self.objects[object];
        let mut entries = vec![(loose.0, self.read(keys), self.read(loose))];
        if let Kind::Record(_) = kind {
            let unknown = Value::unknown(span, Cause::Input);
            entries.push((keys.0, unknown.clone(), unknown));
        }
        for (name, cell) in self.objects[object].fields.clone() {
            let computed = Text::computed(&name)
                .and_then(|mut only| only.pop())
                .map(Atom::Str);
            let key = computed.filter(|key| entries[0].1.atoms().binary_search(key).is_ok());
            entries.push((
                cell.0,
                key.map_or_else(|| Value::from(&*name), Value::from),
                self.read(cell),
            ));
        }
        self.work += entries.len();
        entries.retain(|(_, _, value)| !value.is_empty());
        entries
    }
}
