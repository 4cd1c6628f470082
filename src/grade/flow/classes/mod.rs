//! The program's own classes: the `class` statement, and the making of an instance.
//!
//! A class and its instances are objects in the heap, with a slot for each attribute. In
//!
//! ```python
//! class Job:
//!     def __init__(self, path): self.path = path
//!     def do(self): delete_file(self.path)
//! Job("a").do()
//! Job("b")
//! ```
//!
//! each call of `Job` has its own instance, and its own frame for `__init__`. The method is called
//! with the first, so `b` is not in the footprint.
//!
//! A class whose base has no model is not followed: its members escape, and it is unknown. The same
//! goes for a class once an instance escapes, since `type` leads to it, but that one is still
//! followed beside the unknown calls of its methods.

mod attributes;
mod copies;
mod enums;
mod fields;
mod records;
mod visitors;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::arguments::Args;
use super::heap::{Hazard, Kind};
use super::loss::{Cause, Loss, Sort};
use super::value::{Atom, Value};
use super::{At, Flow, modelled};
use crate::check::{Class, Expr, StmtKind, TargetKind, VarId};
use enums::Mixin;
use fields::{Column, Options};

/// The built-in class that a line of bases ends in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Object,
    Exception,
    Visitor,
    Tuple,
    Enum(Mixin),
}

/// What is fixed about a class.
struct Shape {
    base: Option<usize>,
    root: Root,
    /// The members that its body is sure to bind, and which so hide those of its bases.
    sure: HashSet<Rc<str>>,
    /// Whether it is a data class or a named tuple, and its fields with those that it inherits.
    is_record: bool,
    columns: Vec<Column>,
    /// Whether an instance gets its fields from the `__init__` that `dataclass` writes.
    has_written_init: bool,
}

#[derive(Default)]
pub(super) struct Classes {
    /// By the class's object.
    shapes: HashMap<usize, Rc<Shape>>,
    /// Whether some enum's members are also strings or integers.
    has_mixed: bool,
    /// The last pass in which each visitor was sent over a tree.
    visited: HashMap<usize, u32>,
}

/// What a class body leaves.
type Members<'a> = Vec<(&'a str, Value)>;

/// Slots that no attribute can name.
const BASE: &str = "(base)";
const ARGS: &str = "(args)";

/// The members that a body binds whichever way it goes.
fn sure_members(class: &Class) -> HashSet<Rc<str>> {
    let mut bound = HashSet::default();
    for stmt in &class.body {
        match &stmt.kind {
            StmtKind::Def { name, .. } | StmtKind::Class { name, .. } => {
                bound.insert(name.variable);
            }
            StmtKind::Assign { targets, .. } => {
                bound.extend(targets.iter().filter_map(|target| match target.kind {
                    TargetKind::Name(name) => Some(name.variable),
                    _ => None,
                }))
            }
            StmtKind::Pass | StmtKind::Expr(_) | StmtKind::AugAssign { .. } => {}
            // It may unbind a name.
            _ => bound.clear(),
        }
    }
    let members = class.members.iter();
    members
        .filter(|(_, name)| bound.contains(&name.variable))
        .map(|(member, _)| Rc::from(&**member))
        .collect()
}

impl<'a> Flow<'a> {
    pub(super) fn class_statement(&mut self, decorators: &'a [Expr], class: &'a Class) -> Value {
        let at = At {
            // No expression has this number.
            expression: u32::MAX - 1 - class.scope.0,
            span: class.bases.last().map_or(class.span, |base| base.span),
        };
        let options = decorators.last().and_then(Options::of_decorator);
        let decorators = &decorators[..decorators.len() - usize::from(options.is_some())];
        self.decorated(decorators, |flow| {
            let bases = Vec::from_iter(class.bases.iter().map(|base| flow.eval(base)));
            flow.in_scope(class.scope, at, |flow| {
                let start = flow.variables.mark();
                flow.block(&class.body);
                let rebound = flow.variables.rebound_since(start);
                let members = class.members.iter();
                let members = members.map(|(member, name)| (&**member, flow.load(*name)));
                let members = Vec::from_iter(members);
                let made = flow.make_class(class, &bases, options, &members, &rebound, at);
                if let Some(cell) = class.cell {
                    flow.assign(cell, made.clone(), at.span);
                }
                made
            })
        })
    }

    /// The base among the program's classes and the root, if both have a model.
    fn lineage(&self, bases: &[Value]) -> Option<(Option<usize>, Root)> {
        let builtin = |base: &Value| match base {
            Value::One(Atom::Builtin(builtin)) => Some(builtin.name),
            _ => None,
        };
        let root = match bases {
            [] => Root::Object,
            [Value::One(Atom::Object(base))] => {
                return Some((Some(*base), self.classes.shapes.get(base)?.root));
            }
            [base] => match builtin(base)? {
                "object" => Root::Object,
                "Exception" => Root::Exception,
                "ast.NodeVisitor" => Root::Visitor,
                "typing.NamedTuple" => Root::Tuple,
                "enum.Enum" => Root::Enum(Mixin::None),
                "enum.IntEnum" => Root::Enum(Mixin::Int),
                "enum.StrEnum" => Root::Enum(Mixin::StrEnum),
                _ => return None,
            },
            [mixin, base] => match (builtin(mixin)?, builtin(base)?) {
                ("str", "enum.Enum") => Root::Enum(Mixin::Str),
                ("int", "enum.Enum") => Root::Enum(Mixin::Int),
                _ => return None,
            },
            _ => return None,
        };
        Some((None, root))
    }

    fn make_class(
        &mut self,
        class: &'a Class,
        bases: &[Value],
        options: Option<Options>,
        members: &Members,
        rebound: &HashSet<VarId>,
        at: At,
    ) -> Value {
        if bases.iter().any(Value::is_empty) {
            return Value::Empty;
        }
        let is_followed = |(_, root): &(_, Root)| match root {
            Root::Enum(_) => options.is_none() && enums::is_plain(class),
            Root::Tuple => options.is_none(),
            _ => true,
        };
        let Some((base, root)) = self.lineage(bases).filter(is_followed) else {
            return self.foreign_class(bases, members, at);
        };
        // One statement can make classes of several bases, each with its own shape.
        let part = base.map_or(root.number(), |base| Root::COUNT + base);
        let object = self.heap.object(self.site(at, part), Kind::Class, None);
        let itself = Value::from(Atom::Object(object));
        let inherited = base.map(|base| self.shape(base));
        let has_own_init = members.iter().any(|(name, _)| *name == "__init__");
        let has_written_init = !has_own_init
            && match options {
                Some(options) => options.writes_init,
                None => inherited.as_ref().is_some_and(|base| base.has_written_init),
            };
        let mut shape = Shape {
            base,
            root,
            sure: sure_members(class),
            is_record: options.is_some()
                || root == Root::Tuple
                || inherited.as_ref().is_some_and(|base| base.is_record),
            columns: inherited.map_or(Vec::new(), |base| base.columns.clone()),
            has_written_init,
        };
        if options.is_some() || (root == Root::Tuple && base.is_none()) {
            shape.add_columns(class, object, options.unwrap_or_default());
        }
        if options.is_some_and(|options| options.writes_init)
            && shape.sure.insert("__init__".into())
        {
            self.write_init(object, at);
        }
        self.heap.work += shape.columns.len() + members.len();
        let columns = shape.columns.iter().filter(|column| column.owner == object);
        let columns: HashSet<_> = columns.map(|column| column.name.clone()).collect();
        self.classes.shapes.insert(object, Rc::new(shape));

        let base = base.map(Atom::Object).into_iter().collect();
        self.heap.fill(object, BASE, &base, at.span);
        self.heap
            .fill(object, "__name__", &Value::from(&*class.name), at.span);
        if let Root::Enum(mixin) = root {
            self.fill_enum(object, class, mixin, members, rebound, at);
            return itself;
        }
        for (name, value) in members {
            match columns.contains(*name) {
                true => self.fill_column(object, name, value, at),
                false => self.heap.fill(object, name, value, at.span),
            }
        }
        itself
    }

    fn foreign_class(&mut self, bases: &[Value], members: &Members, at: At) -> Value {
        let loss = Loss::new(at.span, Cause::Inherited);
        let members = members.iter().map(|(_, value)| value);
        for value in bases.iter().chain(members) {
            self.heap.escape_for(value, loss);
        }
        match bases {
            [Value::One(Atom::Builtin(base))]
                if matches!(base.name, "typing.TypedDict" | "dict") =>
            {
                return modelled::named("dict", at.span);
            }
            [_, _] => self.heap.raise_hazard(Hazard::Impostor, at.span),
            _ => {}
        }
        loss.giving(Sort::Any)
    }

    fn shape(&self, class: usize) -> Rc<Shape> {
        self.classes.shapes[&class].clone()
    }

    /// Whether a class is the other one, or derives from it.
    pub(super) fn derives(&mut self, class: usize, ancestor: usize) -> bool {
        let mut next = Some(class);
        while let Some(class) = next.filter(|class| *class != ancestor) {
            self.heap.work += 1;
            next = self.classes.shapes[&class].base;
        }
        next.is_some()
    }

    /// A call of a class.
    pub(super) fn construct(&mut self, class: usize, args: &Args, at: At) -> Value {
        let (root, site) = (self.shape(class).root, self.site(at, 0));
        let instance = match root {
            Root::Enum(_) => return self.call_enum(class, args, at),
            Root::Tuple => self.named_tuple(class, args, at),
            _ => Atom::Object(self.heap.instance(site, Kind::Instance, None, Some(class))).into(),
        };
        if root == Root::Exception {
            self.keep_exception(&instance, at.span);
            self.keep_args(&instance, &args.all_from(0), at);
        }
        self.call_method(&instance, "__init__", args, at);
        instance
    }

    fn keep_args(&mut self, exceptions: &Value, args: &Value, at: At) {
        if exceptions.loss().is_some() {
            self.heap.escape(args, at.span);
        }
        for exception in exceptions.objects() {
            self.heap.fill(exception, ARGS, args, at.span);
        }
    }

    /// The builtins that make or take classes and instances, and the methods of the roots.
    pub(super) fn class_function(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        Some(match (name, &args.positional[..]) {
            ("object.__init__" | "Exception.add_note" | "ast.NodeVisitor.__init__", _) => {
                Value::NONE
            }
            ("Exception.__init__", [exception, ..]) => {
                self.keep_args(exception, &args.all_from(1), at);
                Value::NONE
            }
            (_, [visitor, ..]) if name.starts_with("ast.NodeVisitor.") => {
                self.visit(visitor, args, at)
            }
            ("types.SimpleNamespace", []) if args.is_plain() => {
                let object = self.heap.object(self.site(at, 0), Kind::Instance, None);
                for (name, value) in &args.keywords {
                    self.heap.fill(object, name, value, at.span);
                }
                Atom::Object(object).into()
            }
            ("enum.unique", [class]) => class.clone(),
            ("enum.Enum" | "enum.IntEnum", _) if !args.names_only(&["names", "start"]) => {
                self.heap.raise_hazard(Hazard::Impostor, at.span);
                return None;
            }
            ("type", [value]) if args.names_only(&[]) => {
                // The type of a property makes more of them.
                let wrappers = self
                    .heap
                    .those(value, |kind| matches!(kind, Kind::Wrapper(_)));
                self.heap.escape(&wrappers, at.span);
                let type_of = |atom: &Atom| match atom {
                    Atom::Object(object) if let Some(class) = self.heap.class_of(*object) => {
                        Atom::Object(class).into()
                    }
                    _ => at.unmodelled(),
                };
                value.atoms().iter().map(type_of).collect()
            }
            _ => return self.record_function(name, args, at),
        })
    }
}

impl Root {
    const COUNT: usize = 8;

    fn number(self) -> usize {
        match self {
            Self::Object => 0,
            Self::Exception => 1,
            Self::Visitor => 2,
            Self::Tuple => 3,
            Self::Enum(mixin) => 4 + mixin as usize,
        }
    }
}
