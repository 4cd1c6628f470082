//! Data classes and named tuples: the classes whose instances are made of a list of fields.

use std::rc::Rc;

use foldhash::HashMap;

use super::{Root, Shape};
use crate::check::{Class, Constant, Expr, ExprKind, FieldKind};
use crate::grade::flow::arguments::Args;
use crate::grade::flow::heap::{Hazard, Kind, Role};
use crate::grade::flow::loss::Sort;
use crate::grade::flow::value::{Atom, Value};
use crate::grade::flow::wrappers::FUNCTION;
use crate::grade::flow::{At, Flow};

/// A field.
#[derive(Clone)]
pub(super) struct Column {
    pub name: Rc<str>,
    /// The class that declares it.
    pub owner: usize,
    kind: FieldKind,
    is_keyword_only: bool,
}

/// What `@dataclass(...)` was told.
#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    pub writes_init: bool,
    is_keyword_only: bool,
}

impl Options {
    /// Any other use of `dataclass` has no model, so that a class's shape never changes.
    pub fn of_decorator(decorator: &Expr) -> Option<Self> {
        let (callee, keywords) = match &decorator.kind {
            ExprKind::Call { callee, args } if args.positional.is_empty() => {
                (&**callee, &args.keywords[..])
            }
            _ => (decorator, &[][..]),
        };
        let mut options = Self {
            writes_init: true,
            is_keyword_only: false,
        };
        for keyword in keywords {
            let ExprKind::Constant(Constant::Bool(flag)) = keyword.value.kind else {
                return None;
            };
            match keyword.name.as_deref()? {
                "init" => options.writes_init = flag,
                "match_args" if !flag => return None,
                "kw_only" => options.is_keyword_only = flag,
                _ => {}
            }
        }
        (callee.predefined_path()? == "dataclasses.dataclass").then_some(options)
    }
}

impl Shape {
    pub(super) fn add_columns(&mut self, class: &Class, owner: usize, options: Options) {
        let inherited = self.columns.iter().map(|column| column.name.clone());
        let positions: HashMap<_, usize> = inherited.zip(0..).collect();
        let mut is_keyword_only = options.is_keyword_only;
        for field in &class.fields {
            is_keyword_only |= field.kind == FieldKind::KwOnly;
            let column = Column {
                name: Rc::from(&*field.name),
                owner,
                kind: field.kind,
                is_keyword_only,
            };
            match positions.get(&column.name) {
                _ if field.kind == FieldKind::KwOnly => {}
                Some(&position) => self.columns[position] = column,
                None => self.columns.push(column),
            }
        }
    }

    pub(super) fn column(&self, name: &str) -> Option<(usize, &Column)> {
        let mut columns = self.columns.iter().enumerate();
        columns.find(|(_, column)| &*column.name == name)
    }

    /// The names of the fields that an instance keeps.
    pub(super) fn stored(&self) -> impl Iterator<Item = &str> {
        let stored = self.columns.iter().filter(|it| it.kind == FieldKind::Plain);
        stored.map(|column| &*column.name)
    }
}

/// All that the class body may have said of a field.
#[derive(Default)]
struct Declaration {
    default: Value,
    factory: Value,
    /// Whether `__init__` may take it by position, may take it by name alone, and may not take it.
    is_positional: bool,
    is_named: bool,
    is_left_out: bool,
}

/// The slot of a class for what its body binds a field's name to. An instance's own value hides that.
fn declared(name: &str) -> String {
    format!("({name}=)")
}

/// Whether a flag may be true, and whether it may be false.
fn outcomes(flag: &Value, default: bool) -> (bool, bool) {
    let may_be = |wanted: bool| match flag {
        Value::Empty => default == wanted,
        _ => flag.any(|atom| *atom != Atom::Bool(!wanted)),
    };
    (may_be(true), may_be(false))
}

impl Flow<'_> {
    pub(super) fn fill_column(&mut self, class: usize, name: &str, value: &Value, at: At) {
        self.heap.fill(class, &declared(name), value, at.span);
        // An instance's own value does not hide a property.
        let unhidden = self.default_of(class, name).filter(|atom| {
            matches!(atom, Atom::Unknown(_)) || matches!(self.role(atom), Some((_, Role::Property)))
        });
        self.heap.fill(class, name, &unhidden, at.span);
    }

    pub(super) fn write_init(&mut self, class: usize, at: At) {
        let init = self
            .heap
            .object(self.site(at, class), Kind::Wrapper(Role::Init), None);
        self.heap
            .fill(init, FUNCTION, &Atom::Object(class).into(), at.span);
        self.heap
            .fill(class, "__init__", &Atom::Object(init).into(), at.span);
    }

    /// The default that a class's own body gives a field.
    pub(super) fn default_of(&mut self, class: usize, name: &str) -> Value {
        let written = self.heap.slot(class, &declared(name));
        let default = |atom: &Atom| match self.role(atom) {
            Some((field, Role::Field)) => self.heap.slot(field, "default"),
            _ => atom.clone().into(),
        };
        written.atoms().iter().map(default).collect()
    }

    fn declaration(&mut self, column: &Column) -> Declaration {
        let (owner, name) = (self.shape(column.owner), &*column.name);
        let mut written = self.heap.slot(column.owner, &declared(name));
        let (mut all, is_sure) = (Declaration::default(), owner.sure.contains(name));
        if !is_sure && owner.root != Root::Tuple {
            written.join(&self.inherited(owner.base, name, true).0);
        }
        let mut ways = Vec::from_iter((!is_sure).then_some([Value::Empty, Value::Empty]));
        for atom in written.atoms() {
            let value = Value::from(atom.clone());
            let (default, flags) = match (atom, self.role(atom)) {
                (_, Some((field, Role::Field))) => {
                    all.factory.join(&self.heap.slot(field, "default_factory"));
                    let flags = ["init", "kw_only"].map(|flag| self.heap.slot(field, flag));
                    (self.heap.slot(field, "default"), flags)
                }
                // It may be a `field` that has escaped.
                (Atom::Unknown(loss), _)
                    if loss.sort == Sort::Any && self.heap.has_hazard(Hazard::Binding) =>
                {
                    (value.clone(), [value.clone(), value])
                }
                _ => (value, Default::default()),
            };
            all.default.join(&default);
            ways.push(flags);
        }
        for [init, kw_only] in ways {
            let (is_taken, is_left_out) = outcomes(&init, true);
            let (is_named, is_positional) = outcomes(&kw_only, column.is_keyword_only);
            all.is_positional |= is_taken && is_positional;
            all.is_named |= is_taken && is_named;
            all.is_left_out |= is_left_out;
        }
        all
    }

    /// Whether each instance has its own value of a field before any of the program's code sees it.
    pub(super) fn is_always_set(&mut self, shape: &Shape, name: &str) -> bool {
        let Some((_, column)) = shape
            .column(name)
            .filter(|it| it.1.kind == FieldKind::Plain)
        else {
            return false;
        };
        shape.root == Root::Tuple
            || (shape.has_written_init && !self.declaration(column).is_left_out)
    }

    /// The value of each field that is no class variable. The arguments start at `first`.
    fn field_values<'s>(
        &mut self,
        shape: &'s Shape,
        (args, mut first): (&Args, usize),
        at: At,
    ) -> Vec<(&'s Column, Value)> {
        let (mut values, mut last) = (Vec::new(), first);
        self.heap.work += shape.columns.len();
        self.heap.toil += shape.columns.len() * (1 + args.keywords.len() / 8);
        let columns = shape
            .columns
            .iter()
            .filter(|it| it.kind != FieldKind::ClassVar);
        for (index, column) in columns.enumerate() {
            let (name, field) = (Some(&*column.name), self.declaration(column));
            let has_one_place = field.is_positional && !field.is_named && !field.is_left_out;
            let is_given = !field.is_left_out
                && (args.keyword(&column.name).is_some()
                    || (has_one_place && last < args.positional.len()));
            let mut default = field.default;
            if !is_given && !field.factory.is_empty() {
                let made = self.apart(at, index, |flow| {
                    flow.call(&field.factory, &Args::default(), at)
                });
                default.join(&made);
            }
            let mut value = if field.is_left_out {
                default.clone()
            } else {
                Value::Empty
            };
            let places = (first..=last).filter(|_| field.is_positional).map(Some);
            for place in places.chain(field.is_named.then_some(None)) {
                value.join(&self.argument(args, place, name, &default, at));
            }
            (first, last) = (
                first + usize::from(has_one_place),
                last + usize::from(field.is_positional),
            );
            values.push((column, value));
        }
        values
    }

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
            ("dataclasses.replace" | "copy.replace" | "typing.NamedTuple._replace", _)
                if is_alone =>
            {
                let replace = |atom: &Atom| self.replaced(atom, args, at);
                first?.atoms().iter().map(replace).collect()
            }
            _ if !args.names_only(&[]) => return None,
            ("collections.namedtuple", [name, fields]) => {
                self.define_named_tuple(name, fields, at)?
            }
            ("typing.NamedTuple._make", [classes, items]) => {
                let mut args = Args::default();
                match self.common_items(items) {
                    Some(items) => args.positional = items,
                    None => args.rest = Some(self.elements(items, at)),
                }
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
                        let written = self.heap.slot(column.owner, &declared(&column.name));
                        let default = self.declaration(column).default;
                        self.heap.escape(&written.or(&default), at.span);
                    }
                }
                at.unmodelled()
            }
            _ => return None,
        })
    }

    /// The fields by which a class pattern takes positional patterns, if they are certain.
    pub(in crate::grade::flow) fn match_args(&mut self, class: usize) -> Option<Vec<Rc<str>>> {
        let (written, _) = self.inherited(Some(class), "__match_args__", false);
        let shape = self.shape(class);
        if !written.is_empty() {
            let names = self
                .common_items(&written)
                .filter(|_| shape.columns.is_empty())?;
            return names
                .iter()
                .map(|name| Some(Rc::from(name.exact()?)))
                .collect();
        }
        let mut names = Vec::new();
        for column in shape
            .columns
            .iter()
            .filter(|it| it.kind != FieldKind::ClassVar)
        {
            let field = self.declaration(column);
            match (field.is_positional, field.is_named || field.is_left_out) {
                (true, true) => return None,
                (true, false) => names.push(column.name.clone()),
                (false, _) => {}
            }
        }
        Some(names)
    }
}
