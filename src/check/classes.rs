//! The [`Checker`]'s classes.
//!
//! Hashing, comparing, printing and the operators run no code of the program. So a class has no special
//! methods but those that fill a new object.

use foldhash::HashMap;

use super::advice;
use super::checker::{Checker, Position, REFUSED};
use super::functions::docstring;
use super::names::has_dunder_ends;
use super::names::is_dunder;
use super::tree::{
    Class, Constant, Expr, ExprKind, Field, Name, Stmt, StmtKind, Target, TargetKind,
};
use crate::base::Span;
use crate::syntax::ast::{self, Ident};

pub(super) const INITIALISERS: [&str; 2] = ["__init__", "__post_init__"];

/// The special members that are only data.
const SETTINGS: [&str; 2] = ["__slots__", "__match_args__"];
/// The settings of an `Enum` that are left out.
const ENUM_SETTINGS: [&str; 2] = ["_ignore_", "_order_"];

/// The builtins and modules' members that can be extended, besides those that are named like exceptions.
const BASES: &str = "Dumper SafeDumper \
    object Enum IntEnum StrEnum NamedTuple TypedDict SimpleNamespace JSONEncoder NodeVisitor \
    NodeTransformer error GeneratorExit KeyboardInterrupt StopAsyncIteration StopIteration SystemExit \
    UnsupportedOperation";

/// Whether `hasattr` knows what CPython would answer for this name.
pub fn can_ask_for(name: &str) -> bool {
    const KNOWN: &str = "__call__ __dataclass_fields__ __fspath__ __getitem__ __iter__ __len__ \
        __match_args__ __members__ __name__ __next__ __qualname__";
    !has_dunder_ends(name) || KNOWN.split(' ').any(|it| it == name)
}

impl Checker<'_> {
    /// Refuses the calls of `type` and `hasattr` that would raise. A program without classes has
    /// always been free to hold one that it never reaches.
    pub(super) fn refuse_reflection(&mut self, callee: &Expr, call: &ast::Call) {
        if !self.survey.has_class() || call.spreads() {
            return;
        }
        match (callee.predefined_path().as_deref(), &call.args[..]) {
            (Some("type"), [_, _, _]) => {
                let message = "`type` cannot make a class";
                self.error(
                    "class",
                    call.callee.span,
                    message,
                    "write a `class` statement",
                );
            }
            (Some("hasattr"), [_, asked])
                if let Some(name) = asked.as_str().filter(|it| !can_ask_for(it)) =>
            {
                let message = format!("`hasattr` cannot ask for `{name}`");
                let help = "test the type with `isinstance` or `dataclasses.is_dataclass`";
                self.error("dunder", asked.span, message, help);
            }
            _ => {}
        }
    }

    pub(super) fn class(&mut self, class: &ast::Class, span: Span) -> Class {
        let bases = self.bases(class);
        let inside = Position::default();
        let body = self.at(inside, |checker| checker.block(&class.body));
        let variables = &self.resolution.variables;
        let member = |name: Name| (variables[name.variable.0 as usize].name.clone(), name);
        let members = self
            .resolution
            .bound_in(class.block)
            .into_iter()
            .map(member);
        Class {
            span: self.place(span),
            name: class.name.clone(),
            bases,
            scope: self.resolution.scope_of(class.block),
            doc: docstring(&class.body),
            body,
            members: members.collect(),
            cell: self.resolution.class_cell(class.block),
            fields: self.fields_of(class),
        }
    }

    fn bases(&mut self, class: &ast::Class) -> Vec<Expr> {
        // What a `TypedDict` requires is never checked.
        let is_typed_dict = |base: &ast::Expr| base.last_name() == "TypedDict";
        let is_idle = |keyword: &&ast::Expr| {
            matches!(keyword.kind, ast::ExprKind::Constant(Constant::Bool(_)))
                && class.bases.iter().any(is_typed_dict)
        };
        for keyword in class.keywords.iter().filter(|it| !is_idle(it)) {
            let message = "a class takes no keywords, such as `metaclass=`";
            self.error(
                "class",
                keyword.span,
                message,
                "remove it, and write a plain class",
            );
        }
        let bases = self.elements(&class.bases);
        let has_mixin = matches!(&bases[..], [first, _]
            if matches!(first.value.predefined_path().as_deref(), Some("str" | "int")));
        let proper = class.bases.iter().zip(&bases).skip(has_mixin.into());
        for (index, (written, base)) in proper.enumerate() {
            if index > 0 || base.starred {
                let help = "keep one, and move the methods of the others into it";
                self.error("class", written.span, "a class has only one base", help);
            } else if let Some(path) = base.value.predefined_path().filter(|it| self.is_closed(it))
            {
                let help = "write a class without a base, and keep such a value in an attribute";
                self.error(
                    "class",
                    written.span,
                    format!("a class cannot extend `{path}`"),
                    help,
                );
            }
        }
        bases.into_iter().map(|base| base.value).collect()
    }

    /// Whether it is a builtin or a module's member, and none that a class can extend.
    fn is_closed(&self, path: &str) -> bool {
        let (module, name) = path.rsplit_once('.').unwrap_or(("", path));
        let is_exception = ["Error", "Exception", "Warning"]
            .iter()
            .any(|end| name.ends_with(end));
        (module.is_empty() || self.context.grammar.has_member(module, name))
            && !is_exception
            && !BASES.split_whitespace().any(|base| base == name)
    }

    fn fields_of(&mut self, class: &ast::Class) -> Vec<Field> {
        let (mut fields, mut positions) = (Vec::<Field>::new(), HashMap::default());
        let can_matter = !class.decorators.is_empty() || !class.bases.is_empty();
        for ast::Annotated {
            label,
            kind,
            is_nested,
        } in &class.annotated
        {
            if *is_nested && can_matter {
                let message = "whether this is a field would be known only in the run";
                let help = "annotate it outside this block, or remove the annotation";
                self.error("class", label.span, message, help);
            }
            let position = *positions.entry(&label.name).or_insert(fields.len());
            match fields.get_mut(position) {
                Some(field) => field.kind = *kind,
                None => fields.push(Field {
                    name: label.name.clone(),
                    kind: *kind,
                }),
            }
        }
        fields
    }

    /// The name of a `def`.
    pub(super) fn definition(&mut self, ident: &Ident) -> Name {
        match self.resolution.name(ident) {
            Some(name)
                if self.resolution.is_member(name.variable)
                    && INITIALISERS.contains(&&*ident.name) =>
            {
                name
            }
            _ => self.binding(ident),
        }
    }

    /// Whether this binds a member to which Python gives a meaning. Most of those are refused.
    pub(super) fn is_special_member(&mut self, ident: &Ident) -> bool {
        let name = &*ident.name;
        let is_special = (is_dunder(name) || ENUM_SETTINGS.contains(&name))
            && (self.resolution.variable(ident)).is_some_and(|it| self.resolution.is_member(it));
        if is_special && !SETTINGS.contains(&name) {
            let message = format!("a class cannot define `{name}`");
            self.error("special-method", ident.span, message, advice::special(name));
        }
        is_special
    }

    /// A class body reads a name that it binds.
    pub(super) fn member(&mut self, ident: &Ident, name: Name) -> ExprKind {
        let global = self.resolution.global(&ident.name).map(ExprKind::Name);
        let otherwise = global.or_else(|| self.predefined(&ident.name).map(ExprKind::Predefined));
        ExprKind::Member {
            name,
            otherwise: otherwise.map(|kind| Box::new(self.node(ident.span, kind))),
        }
    }

    /// `x = x`, to go before a class body's `x += 1`, which may have to read the global.
    pub(super) fn seed_member(&mut self, stmt: &ast::Stmt) -> Option<Stmt> {
        let ast::StmtKind::AugAssign(target, ..) = &stmt.kind else {
            return None;
        };
        let ident = target.as_name()?;
        let name = self.resolution.name(ident);
        let name = name.filter(|name| self.resolution.is_member(name.variable))?;
        let (span, read) = (self.place(ident.span), self.member(ident, name));
        let kind = StmtKind::Assign {
            value: self.node(ident.span, read),
            targets: vec![Target {
                span,
                kind: TargetKind::Name(name),
            }],
        };
        Some(Stmt { span, kind })
    }

    /// The class and the receiver, if this is a call of the builtin `super`.
    pub(super) fn super_operands(&mut self, expr: &ast::Expr) -> Option<[Box<Expr>; 2]> {
        let (ident, call) = expr.as_super()?;
        let grammar = self.context.grammar;
        if self.resolution.name(ident).is_some()
            || self.tool("super").is_some()
            || grammar.reserves("super")
            || !grammar.allows_node("ClassDef")
        {
            return None;
        }
        let bare = self
            .resolution
            .class_of_super(ident)
            .zip(self.position.receiver);
        let kinds = match (&call.args[..], &call.keywords[..], bare) {
            ([class, receiver], [], _) => return Some([class, receiver].map(|it| self.boxed(it))),
            ([], [], Some((class, receiver))) => [class, receiver].map(ExprKind::Name),
            _ => {
                let message = "`super` cannot find the class and the object here";
                let help = "write `super(TheClass, self)`";
                self.error("class", expr.span, message, help);
                [REFUSED; 2]
            }
        };
        Some(kinds.map(|kind| Box::new(self.node(expr.span, kind))))
    }
}
