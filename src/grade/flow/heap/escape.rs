//! What becomes of containers and functions that are handed to code without a model.

use super::{Heap, Kind, Object};
use crate::base::Span;
use crate::grade::flow::loss::Cause;
use crate::grade::flow::value::{Atom, Value};

impl Heap {
    /// Hands a value to code that may keep it, change it or call it, then or at any later time.
    pub fn escape(&mut self, value: &Value, span: Span) {
        let references = value.atoms().iter().filter(|atom| atom.is_reference());
        self.escaping
            .extend(references.map(|atom| (atom.clone(), span)));
        if std::mem::replace(&mut self.is_draining, true) {
            return;
        }
        while let Some((atom, span)) = self.escaping.pop() {
            self.work += 1;
            match atom {
                Atom::Closure(closure) => _ = self.escaped_closures.entry(closure).or_insert(span),
                Atom::Object(object) if self.objects[object].escaped.is_none() => {
                    self.release(object, span)
                }
                _ => {}
            }
        }
        self.is_draining = false;
    }

    fn release(&mut self, object: usize, span: Span) {
        self.objects[object].escaped = Some(span);
        let Object {
            kind, keys, all, ..
        } = self.objects[object];
        for cell in [keys, all] {
            self.escape(&self.cells[cell.0].value.clone(), span);
        }
        let unknown = Value::unknown(span, Cause::Escaped);
        match kind {
            Kind::Tuple => {}
            Kind::List => self.add(object, &unknown, span),
            _ => self.store(object, &unknown, &unknown, span),
        }
    }

    /// Lets what the containers hold escape, but not the containers.
    pub fn spill(&mut self, value: &Value, span: Span) {
        for object in value.objects() {
            let held = self.elements(object).or(&self.values(object));
            self.escape(&held, span);
        }
    }
}
