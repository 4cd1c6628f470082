//! [`Survey`]: what the checker must know of the whole program before it judges any one name.

use foldhash::HashSet;

use super::functions::docstring;
use super::modules::{is_rewritten, module_of};
use crate::kit::Grammar;
use crate::syntax::ast::{Call, Class, Expr, ExprKind, Function, Ident, Module, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};
use crate::syntax::{Resolution, VarId};

/// The functions whose second argument names the attributes of a new class.
const FACTORIES: [&str; 5] = ["namedtuple", "NamedTuple", "Enum", "IntEnum", "StrEnum"];

#[derive(Default)]
pub(super) struct Survey<'t> {
    /// Variables that a refused statement binds. One report of that statement is enough.
    pub foreign: HashSet<VarId>,
    /// Variables that may well hold a function: a `def`, a named `lambda` or a parameter.
    pub functions: HashSet<VarId>,
    /// Whether it uses a module or a class that the language lacks, whose values may have any attribute.
    pub lacks_module: bool,
    /// The attributes that it assigns to, and the names that its class bodies bind.
    pub attributes: indexmap::IndexSet<&'t str>,
    /// Whether it has a `SimpleNamespace` whose keywords cannot be seen.
    has_open_attributes: bool,
    /// The last name of each class, of each base, and of each method's first parameter.
    initialisable: HashSet<&'t str>,
    /// The classes for which Python would write a docstring, from their fields' annotations.
    pub undocumented: HashSet<&'t str>,
    /// The fields of the program's named tuples.
    fields: HashSet<&'t str>,
    /// Whether some named tuple's fields are computed, so that any attribute may exist.
    has_open_fields: bool,
}

impl<'t> Survey<'t> {
    pub fn of(module: &'t Module, resolution: &Resolution<'t>) -> Self {
        let mut surveyor = Surveyor {
            resolution,
            survey: Self::default(),
            is_updating: false,
        };
        surveyor.block(&module.body);
        surveyor.survey
    }

    pub fn may_have_field(&self, name: &str) -> bool {
        self.has_open_fields || self.fields.contains(name)
    }

    pub fn may_define(&self, name: &str) -> bool {
        self.has_open_attributes || self.attributes.contains(name)
    }

    pub fn has_class(&self) -> bool {
        !self.initialisable.is_empty()
    }

    /// Whether `object.__init__(...)` is about the program's own classes.
    pub fn can_initialise(&self, object: &Expr) -> bool {
        self.initialisable.contains(object.last_name())
    }

    fn add_fields(&mut self, call: &'t Call) {
        let names = match call.argument(1, "field_names").or(call.keyword("names")) {
            Some(Expr {
                kind: ExprKind::List(items) | ExprKind::Tuple(items),
                ..
            }) => items.iter().map(Expr::as_str).collect(),
            other => other.and_then(Expr::as_str).map(|text| vec![text]),
        };
        self.has_open_fields |= names.is_none() || call.keyword("rename").is_some();
        let is_gap = |c: char| c == ',' || c.is_whitespace();
        self.fields.extend(
            names
                .into_iter()
                .flatten()
                .flat_map(|text| text.split(is_gap)),
        );
    }
}

struct Surveyor<'r, 't> {
    resolution: &'r Resolution<'t>,
    survey: Survey<'t>,
    /// Whether the targets in hand are those of `+=` or `del`, which define nothing.
    is_updating: bool,
}

impl<'t> Surveyor<'_, 't> {
    fn variables(&self, idents: impl IntoIterator<Item = &'t Ident>) -> Vec<VarId> {
        idents
            .into_iter()
            .filter_map(|ident| self.resolution.variable(ident))
            .collect()
    }
}

impl<'t> Visitor<'t> for Surveyor<'_, 't> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        self.is_updating = matches!(stmt.kind, StmtKind::AugAssign(..) | StmtKind::Delete(_));
        match &stmt.kind {
            StmtKind::Import(import) => {
                let mut paths = import
                    .from
                    .iter()
                    .chain(import.aliases.iter().map(|it| &it.path));
                self.survey.lacks_module |= paths.any(|path| {
                    let module = module_of(path);
                    !Grammar::standard().has_module(module) && !is_rewritten(module)
                });
                let bound = self.variables(import.aliases.iter().map(|alias| &alias.binding));
                self.survey.foreign.extend(bound);
            }
            StmtKind::Foreign(_, names, _) => self.survey.foreign.extend(self.variables(names)),
            StmtKind::Def(name, _) | StmtKind::Class(name, _) => {
                self.survey.functions.extend(self.variables([name]))
            }
            StmtKind::Assign(
                targets,
                Expr {
                    kind: ExprKind::Lambda(_),
                    ..
                },
            ) => {
                let bound = self.variables(targets.iter().filter_map(Expr::as_name));
                self.survey.functions.extend(bound);
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn expr(&mut self, expr: &'t Expr) {
        if let Some(call) = expr
            .as_call()
            .filter(|call| FACTORIES.contains(&call.callee.last_name()))
        {
            self.survey.add_fields(call);
        }
        match expr
            .as_call()
            .filter(|call| call.callee.last_name() == "SimpleNamespace")
        {
            Some(call) if call.args.is_empty() && !call.spreads() => {
                for (label, value) in &call.keywords {
                    (self.survey.attributes).extend(label.as_ref().map(|it| &*it.name));
                    self.expr(value);
                }
                return;
            }
            _ => self.survey.has_open_attributes |= expr.last_name() == "SimpleNamespace",
        }
        visit::walk_expr(self, expr);
    }

    fn target(&mut self, target: &'t Expr) {
        if matches!(target.kind, ExprKind::Attribute(..)) && !self.is_updating {
            self.survey.attributes.insert(target.last_name());
        }
        visit::walk_target(self, target);
    }

    fn binding(&mut self, ident: &'t Ident) {
        if (self.resolution.variable(ident)).is_some_and(|it| self.resolution.is_member(it)) {
            self.survey.attributes.insert(&ident.name);
        }
    }

    fn class(&mut self, class: &'t Class) {
        let receivers = class.body.iter().filter_map(|stmt| match &stmt.kind {
            StmtKind::Def(_, method) => method.params.first().map(|(ident, ..)| &*ident.name),
            _ => None,
        });
        let bases = class
            .bases
            .iter()
            .map(Expr::last_name)
            .filter(|it| !it.is_empty());
        (self.survey.initialisable).extend(receivers.chain(bases).chain([&*class.name]));
        let makers = class.decorators.iter().chain(&class.bases);
        let mut makers = makers.map(|it| it.as_call().map_or(it, |call| &call.callee).last_name());
        if makers.any(|it| matches!(it, "dataclass" | "NamedTuple"))
            && docstring(&class.body).is_none()
        {
            self.survey.undocumented.insert(&class.name);
        }
        self.block(&class.body);
    }

    fn function(&mut self, function: &'t Function) {
        let bound = self.variables(function.params.iter().map(|(name, ..)| name));
        self.survey.functions.extend(bound);
        visit::walk_function(self, function);
    }
}
