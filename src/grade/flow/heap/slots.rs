//! The named slots of the objects that are no mappings: an instance's attributes, a class's members,
//! a wrapper's function.
//!
//! Unmodelled code does not set attributes. So when such an object escapes, a slot becomes unknown
//! only if the program assigns to an attribute of that name on some unknown value.

use std::rc::Rc;

use super::{Birthplace, Hazard, Heap, Kind};
use crate::base::Span;
use crate::grade::flow::calls::MODULE;
use crate::grade::flow::loss::Cause;
use crate::grade::flow::value::{Atom, Value};

/// The sets of slots of which a program has one each.
#[derive(Clone, Copy)]
pub enum Table {
    /// The names that are assigned to, or deleted, on unknown values.
    Strays,
    /// The attributes of all functions together, since `functools.wraps` copies them about.
    Functions,
    /// What is kept for the handlers.
    Exceptions,
}

impl Heap {
    pub fn table(&mut self, table: Table) -> usize {
        self.singleton(table as usize, Kind::Instance)
    }

    /// An object that no expression makes.
    pub fn singleton(&mut self, part: usize, kind: Kind) -> usize {
        let site = Birthplace {
            frame: MODULE,
            expression: u32::MAX,
            part,
        };
        self.object(site, kind, None)
    }

    pub fn class_of(&self, object: usize) -> Option<usize> {
        self.objects[object].class
    }

    /// Whether it is a class or an instance.
    pub fn has_attributes(&self, object: usize) -> bool {
        self.class_of(object).is_some() || matches!(self.kind(object), Kind::Instance | Kind::Class)
    }

    /// What the followed code puts in a slot.
    pub fn slot(&mut self, object: usize, name: &str) -> Value {
        let cell = self.field(object, name);
        self.read(cell)
    }

    pub fn fill(&mut self, object: usize, name: &str, value: &Value, span: Span) {
        let cell = self.field(object, name);
        self.hold(object, cell, value, span);
    }

    /// The slots that are ever filled, and maybe others.
    pub fn slot_names(&mut self, object: usize) -> Vec<Rc<str>> {
        // A slot that is made later takes over this reading.
        self.read(self.objects[object].keys);
        let names = Vec::from_iter(self.objects[object].fields.keys().cloned());
        self.work += names.len();
        names.iter().for_each(|name| _ = self.slot(object, name));
        names
    }

    /// What any code puts in a slot.
    pub fn attribute(&mut self, object: usize, name: &str) -> Value {
        let (own, strays) = (self.slot(object, name), self.table(Table::Strays));
        let exposure = self.exposure(object);
        let may_change = !exposure.is_empty()
            && (!self.slot(strays, name).is_empty() || self.has_hazard(Hazard::Meddling));
        if may_change { own.or(&exposure) } else { own }
    }

    /// Notes that an attribute of this name may change on any object that has escaped.
    pub fn stray(&mut self, name: &str, span: Span) {
        let strays = self.table(Table::Strays);
        self.fill(strays, name, &Value::unknown(span, Cause::Exposed), span);
    }

    /// The objects in a value that are of a kind.
    pub fn those(&self, value: &Value, test: impl Fn(Kind) -> bool) -> Value {
        value.filter(|atom| matches!(atom, Atom::Object(object) if test(self.kind(*object))))
    }
}
