//! What is made of a data class's or a named tuple's fields: a changed copy, a dict or a tuple.

use std::rc::Rc;

use foldhash::HashMap;

use super::{Root, Shape};
use crate::grade::flow::arguments::Args;
use crate::grade::flow::heap::Kind;
use crate::grade::flow::value::{Atom, Value};
use crate::grade::flow::{At, Flow};

impl Flow<'_> {
    /// The object, its class and the class's shape, if it has fields.
    fn as_record(&self, atom: &Atom) -> Option<(usize, usize, Rc<Shape>)> {
        let Atom::Object(object) = *atom else {
            return None;
        };
        let class = self.heap.class_of(object)?;
        Some((object, class, self.shape(class))).filter(|(.., shape)| shape.is_record)
    }

    /// Whether a plain call of `dataclass` may have given an object's class fields that are in no shape.
    fn has_hidden_fields(&mut self, object: usize) -> bool {
        // Only unmodelled code can leave something under a name that no attribute has.
        let class = self.heap.class_of(object);
        !self.inherited(class, "(fields)", false).0.is_empty()
    }

    /// `replace(original, **changes)`, which calls the class again.
    pub(super) fn replaced(&mut self, original: &Atom, changes: &Args, at: At) -> Value {
        let record = self.as_record(original);
        let Some((object, class, shape)) = record.filter(|it| !self.has_hidden_fields(it.0)) else {
            self.heap.escape(&original.clone().into(), at.span);
            return self.call_unknown(changes, at);
        };
        let mut args = Args {
            keywords: changes.keywords.clone(),
            mappings: changes.mappings.clone(),
            ..Args::default()
        };
        let items = self.heap.items(object);
        for (index, column) in shape.columns.iter().enumerate() {
            if changes.keyword(&column.name).is_none() {
                let old = match &items {
                    Some(items) => items[index].clone(),
                    None => self.member(object, &column.name, None, at),
                };
                let new = self.argument(changes, None, Some(&column.name), &old, at);
                args.keywords.push((&column.name, new));
            }
        }
        self.construct(class, &args, at)
    }

    /// `tuples._asdict()`.
    pub(super) fn as_dict(&mut self, tuples: &Value, at: At) -> Value {
        let dict = self.heap.object(self.site(at, 0), Kind::Dict, None);
        for atom in tuples.atoms() {
            let entries = self.as_record(atom).and_then(|(object, _, shape)| {
                let names = shape.stored().map(Value::from);
                Some(Vec::from_iter(names.zip(self.heap.items(object)?)))
            });
            for (name, item) in entries.unwrap_or(vec![(at.unmodelled(), at.unmodelled())]) {
                self.heap.store(dict, &name, &item, at.span);
            }
        }
        Atom::Object(dict).into()
    }

    /// `asdict(value)`, or `astuple(value)`.
    pub(super) fn unwrapped(&mut self, value: &Value, is_dict: bool, at: At) -> Value {
        self.unwrap_all(value, is_dict, &mut HashMap::default(), at)
    }

    /// `twins` has what has become of each object so far.
    fn unwrap_all(
        &mut self,
        value: &Value,
        is_dict: bool,
        twins: &mut HashMap<usize, Value>,
        at: At,
    ) -> Value {
        let unwrap = |atom: &Atom| match *atom {
            Atom::Object(object) if let Some(twin) = twins.get(&object) => twin.clone(),
            Atom::Object(object) => {
                self.descend(at.span, |flow| flow.unwrap_one(object, is_dict, twins, at))
            }
            _ => atom.clone().into(),
        };
        value.atoms().iter().map(unwrap).collect()
    }

    fn unwrap_one(
        &mut self,
        object: usize,
        is_dict: bool,
        twins: &mut HashMap<usize, Value>,
        at: At,
    ) -> Value {
        let (itself, kind) = (Atom::Object(object), self.heap.kind(object));
        if self.has_hidden_fields(object) {
            return self.call_unknown(&Args::of(vec![itself.into()]), at);
        }
        let shape = self.as_record(&itself).map(|(.., shape)| shape);
        let entries = match &shape {
            Some(shape) if shape.root != Root::Tuple => {
                let field = |name| (Value::from(name), self.member(object, name, None, at));
                shape.stored().map(field).collect()
            }
            _ if kind.is_mapping() => {
                let entries = self.heap.entries(object, at.span).into_iter();
                entries.map(|(_, key, value)| (key, value)).collect()
            }
            _ if kind.is_sequence() => vec![(Value::Empty, self.heap.values(object))],
            _ => return self.copied(&itself.into(), at),
        };
        let is_mapping = kind.is_mapping() || (is_dict && !kind.is_sequence());
        let twin_kind = if is_mapping { Kind::Dict } else { Kind::List };
        // A copy of a copy is made at the same place, or a loop would make them without end.
        let part = if self.heap.is_derived(object) {
            0
        } else {
            object + 1
        };
        let twin = self.heap.object(self.site(at, part), twin_kind, None);
        self.heap.mark_derived(twin);
        let mut result = Value::from(Atom::Object(twin));
        // A container keeps its type. Its own object stands for what that adds.
        if kind == Kind::DefaultDict || (kind == Kind::Tuple && shape.is_some()) {
            result.join(&itself.into());
        }
        twins.insert(object, result.clone());
        for (key, value) in entries {
            let [key, value] = [key, value].map(|part| self.unwrap_all(&part, is_dict, twins, at));
            match is_mapping {
                true => self.heap.store(twin, &key, &value, at.span),
                false => self.heap.add(twin, &value, at.span),
            }
        }
        result
    }
}
