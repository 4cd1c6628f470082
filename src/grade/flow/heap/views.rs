//! Objects that the [`Heap`] knows more of for as long as nothing changes them: lists of a text's pieces,
//! slices, and records that have passed a test. A change after such a reading spoils the pass.

use super::{Birthplace, Heap, Kind};
use crate::base::Span;
use crate::grade::flow::value::{Atom, Value};

impl Heap {
    /// The list of the pieces between the separators of a text.
    pub fn pieces(
        &mut self,
        site: Birthplace,
        kind: Kind,
        (separator, whole): (char, &Value),
        elements: &Value,
        span: Span,
    ) -> Value {
        let object = self.object(site, kind, None);
        let (_, cell) = match self.objects[object].whole {
            Some(known) => known,
            None => (separator, self.cell()),
        };
        self.objects[object].whole = Some((separator, cell));
        self.write(cell, whole, span);
        self.hold(object, self.objects[object].all, elements, span);
        Atom::Object(object).into()
    }

    /// The separator and the texts, if this is a list of their pieces that nothing ever changes.
    pub fn whole(&mut self, object: usize) -> Option<(char, Value)> {
        let (separator, cell) = self.objects[object].whole?;
        let is_unchanged = self.read(self.objects[object].loose).is_empty();
        is_unchanged.then(|| (separator, self.read(cell)))
    }

    /// Marks an object that is made of another, as a slice is. What is made of it in turn is followed
    /// less closely, or `rest = rest[1:]` would never settle.
    pub fn mark_derived(&mut self, object: usize) {
        self.objects[object].is_derived = true;
    }

    pub fn is_derived(&self, object: usize) -> bool {
        self.objects[object].is_derived
    }

    /// Stands for those of a tool's records whose field is as `narrow` leaves it, if none is ever changed.
    pub fn narrowed_record(
        &mut self,
        site: Birthplace,
        record: usize,
        field: &str,
        narrow: impl Fn(&Value) -> Value,
        span: Span,
    ) -> Value {
        let original = self.objects[record].original.unwrap_or(record);
        let (Kind::Record(known), true) = (
            self.kind(record),
            self.read(self.objects[original].changes).is_empty(),
        ) else {
            return Atom::Object(record).into();
        };
        let values = Vec::from_iter(known.iter().map(|&name| {
            let value = self.lookup(record, &name.into(), span);
            if name == field { narrow(&value) } else { value }
        }));
        let view = self.record(
            Birthplace {
                part: original + 1,
                ..site
            },
            known,
            &values,
            span,
        );
        view.objects()
            .for_each(|view| self.objects[view].original = Some(original));
        view
    }
}
