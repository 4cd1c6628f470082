//! What becomes of objects and functions that are handed to code without a model.

use super::{Heap, Kind, Role};
use crate::base::Span;
use crate::grade::flow::loss::{Cause, Loss, Sort};
use crate::grade::flow::value::{Atom, Value};

/// What an unknown value may be or do, beyond the usual, since something has escaped. Few programs
/// raise one, so the others need not allow for it.
#[derive(Clone, Copy)]
pub enum Hazard {
    /// It may be a method or a property, which gets the instance that it is looked up on.
    Binding,
    /// It may swallow an exception in a `with`, or set attributes that the program never names.
    Meddling,
    /// It may equal a string and yet print as another, as a member of a `(str, Enum)` does.
    Impostor,
    /// It may be the `obj` of an `AttributeError`, which is whatever lacked an attribute.
    Inspecting,
    /// The rest need no escape. Reading an attribute may run a property.
    Computing,
    /// The program may ask an unknown value for its `obj`.
    Prying,
    /// A known path may be a `PurePath`, which is no instance of `Path`.
    Pure,
}

impl Heap {
    pub fn raise_hazard(&mut self, hazard: Hazard, span: Span) {
        self.write(
            self.hazards[hazard as usize],
            &Value::unknown(span, Cause::Unmodelled),
            span,
        );
    }

    /// The values that raised it.
    pub fn culprits(&mut self, hazard: Hazard) -> Value {
        self.read(self.hazards[hazard as usize])
    }

    pub fn has_hazard(&mut self, hazard: Hazard) -> bool {
        !self.culprits(hazard).is_empty()
    }

    /// Hands a value to code that may keep it, change it or call it, then or at any later time.
    pub fn escape(&mut self, value: &Value, span: Span) {
        self.escape_for(value, Loss::new(span, Cause::Escaped));
    }

    /// The same, with the loss that will stand for what that code does.
    pub fn escape_for(&mut self, value: &Value, loss: Loss) {
        let references = value.atoms().iter().filter(|atom| atom.is_reference());
        self.escaping
            .extend(references.map(|atom| (atom.clone(), loss)));
        if std::mem::replace(&mut self.is_draining, true) {
            return;
        }
        while let Some((atom, mut loss)) = self.escaping.pop() {
            self.work += 1;
            match atom {
                Atom::Closure(closure) => {
                    if loss.cause == Cause::Escaped {
                        loss.cause = Cause::Callback;
                    }
                    self.escaped_closures.entry(closure).or_insert(loss);
                    self.raise_hazard(Hazard::Binding, loss.span);
                }
                Atom::Object(object) if self.objects[object].escaped.is_none() => {
                    self.release(object, loss)
                }
                Atom::Builtin(_) => [Hazard::Binding, Hazard::Meddling, Hazard::Impostor]
                    .into_iter()
                    .for_each(|hazard| self.raise_hazard(hazard, loss.span)),
                _ => {}
            }
        }
        self.is_draining = false;
    }

    fn release(&mut self, index: usize, mut loss: Loss) {
        let held = &self.cells[self.objects[index].all.0].value;
        // A copy of a list of instances would not keep them from escaping.
        if loss.cause == Cause::Escaped
            && held
                .objects()
                .chain([index])
                .any(|it| self.has_attributes(it))
        {
            loss.cause = Cause::Exposed;
        }
        let object = &mut self.objects[index];
        let (kind, class, changes, span) = (object.kind, object.class, object.changes, loss.span);
        object.escaped = Some(loss);
        let mut cells = vec![object.keys, object.all];
        if !kind.is_mapping() {
            cells.extend(object.fields.values());
        }
        for cell in cells {
            self.escape_for(&self.cells[cell.0].value.clone(), loss);
        }
        self.escape_for(&class.map(Atom::Object).into_iter().collect(), loss);
        let unknown = loss.giving(Sort::Any);
        match kind {
            Kind::List => self.add(index, &unknown, span),
            Kind::Mixed => {
                let impostors = self.hazards[Hazard::Impostor as usize];
                self.write(impostors, &Atom::Object(index).into(), span);
            }
            Kind::Wrapper(Role::Manager | Role::Suppressor) => {
                self.raise_hazard(Hazard::Meddling, span)
            }
            Kind::Caught { has_obj: true } => self.raise_hazard(Hazard::Inspecting, span),
            _ if kind.is_mapping() => return self.store(index, &unknown, &unknown, span),
            _ => {}
        }
        if matches!(kind, Kind::Wrapper(role) if role != Role::Partial) {
            self.raise_hazard(Hazard::Binding, span);
        }
        self.write(changes, &unknown, span);
    }

    /// An unknown value if unmodelled code holds this object, which is no mapping, and else nothing.
    pub fn exposure(&mut self, object: usize) -> Value {
        self.read(self.objects[object].changes)
    }

    /// Lets what the containers hold escape, but not the containers.
    pub fn spill(&mut self, value: &Value, span: Span) {
        for object in value.objects() {
            let held = self.elements(object).or(&self.values(object));
            self.escape(&held, span);
        }
    }
}
