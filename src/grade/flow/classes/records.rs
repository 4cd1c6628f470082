//! Making the instances of data classes and named tuples, and the functions of `dataclasses`.

use std::rc::Rc;

use super::fields::Column;
use super::{Root, Shape};
use crate::check::FieldKind;
use crate::grade::flow::arguments::Args;
use crate::grade::flow::heap::{Kind, Role};
use crate::grade::flow::value::{Atom, Value};
use crate::grade::flow::{At, Flow};

impl Flow<'_> {
    /// The `__init__` that `dataclass` wrote for a class.
    pub(in crate::grade::flow) fn written_init(&mut self, class: usize, args: &Args, at: At) {
        let shape = self.shape(class);
        let receiver = self.argument(args, Some(0), Some("self"), &Value::Empty, at);
        let (mut extra, mut is_watched) = (Vec::new(), false);
        for (column, mut value) in self.field_values(&shape, (args, 1), at) {
            if column.kind == FieldKind::InitVar {
                extra.push(value);
                continue;
            }
            // An earlier field's setter sees the default.
            if is_watched {
                value.join(&self.default_of(column.owner, &column.name));
            }
            for class in receiver
                .objects()
                .map(|it| self.heap.class_of(it))
                .collect::<Vec<_>>()
            {
                let members = self.inherited(class, &column.name, false).0;
                is_watched |= members.any(|atom| self.role(atom).is_some());
            }
            self.set_attribute(&receiver, &column.name, Some(&value), at);
        }
        self.call_method(&receiver, "__post_init__", &Args::of(extra), at);
    }

    pub(super) fn named_tuple(&mut self, class: usize, args: &Args, at: At) -> Value {
        let shape = self.shape(class);
        let mut items = Vec::from_iter(
            (self.field_values(&shape, (args, 0), at).into_iter()).map(|(_, value)| value),
        );
        items.resize(shape.columns.len(), Value::Empty);
        self.heap
            .named_tuple(self.site(at, 0), class, &items, at.span)
    }

    /// `collections.namedtuple(name, fields)`, if the program spells the fields out.
    fn define_named_tuple(&mut self, name: &Value, fields: &Value, at: At) -> Option<Value> {
        let names = match fields.exact() {
            Some(text) => Vec::from_iter(text.replace(',', " ").split_whitespace().map(Rc::from)),
            None => {
                let items = self.common_items(fields)?.into_iter();
                items
                    .map(|item| Some(Rc::from(item.exact()?)))
                    .collect::<Option<Vec<_>>>()?
            }
        };
        self.heap.work += names.len();
        let class = self.heap.object(self.site(at, 0), Kind::Class, None);
        let column = |name| Column {
            name,
            owner: class,
            kind: FieldKind::Plain,
            is_keyword_only: false,
        };
        let shape = Shape {
            base: None,
            root: Root::Tuple,
            sure: Default::default(),
            is_record: true,
            columns: names.iter().cloned().map(column).collect(),
            has_written_init: false,
        };
        let first = self.classes.shapes.entry(class).or_insert(Rc::new(shape));
        if !first.stored().eq(names.iter().map(|name| &**name)) {
            return None;
        }
        self.heap.fill(class, "__name__", name, at.span);
        Some(Atom::Object(class).into())
    }

    /// The functions of `dataclasses`, and the methods of a named tuple.
    pub(super) fn record_function(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        let (first, is_alone) = (args.positional.first(), args.positional.len() == 1);
        let is_alone = is_alone && args.rest.is_none();
        Some(match (name, &args.positional[..]) {
            ("dataclasses.field", []) if args.is_plain() => {
                let field = self
                    .heap
                    .object(self.site(at, 0), Kind::Wrapper(Role::Field), None);
                for (name, value) in &args.keywords {
                    self.heap.fill(field, name, value, at.span);
                }
                Atom::Object(field).into()
            }
            ("dataclasses.replace" | "typing.NamedTuple._replace", _) if is_alone => {
                let replace = |atom: &Atom| self.replaced(atom, args, at);
                first?.atoms().iter().map(replace).collect()
            }
            _ if !args.names_only(&[]) => return None,
            ("collections.namedtuple", [name, fields]) => {
                self.define_named_tuple(name, fields, at)?
            }
            ("typing.NamedTuple._make", [classes, items]) => {
                let mut args = Args::default();
                self.spread_into(&mut args, items, at);
                self.call(classes, &args, at)
            }
            ("typing.NamedTuple._asdict", [tuples]) => self.as_dict(tuples, at),
            ("dataclasses.asdict" | "dataclasses.astuple", [records]) => {
                self.unwrapped(records, name == "dataclasses.asdict", at)
            }
            ("dataclasses.fields", [records]) => {
                for object in records.objects() {
                    let class = self.heap.class_of(object).unwrap_or(object);
                    let shape = self.classes.shapes.get(&class).cloned();
                    for column in shape.iter().flat_map(|shape| &shape.columns) {
                        let shown = self.shown_field(column);
                        self.heap.escape(&shown, at.span);
                    }
                }
                at.unmodelled()
            }
            _ => return None,
        })
    }
}
