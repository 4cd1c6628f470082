//! The fields of data classes and named tuples: their order, their defaults, and which argument each gets.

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
    pub kind: FieldKind,
    pub is_keyword_only: bool,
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

    /// What `dataclasses.fields` shows of a field.
    pub(super) fn shown_field(&mut self, column: &Column) -> Value {
        let written = self.heap.slot(column.owner, &declared(&column.name));
        written.or(&self.declaration(column).default)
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
    pub(super) fn field_values<'s>(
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
