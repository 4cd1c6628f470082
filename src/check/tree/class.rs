//! [`Class`], the checked form of a `class` statement.
//!
//! A private name like `__x` is `_Owner__x` already, wherever CPython would respell it.

use super::{Expr, FieldKind, Name, ScopeId, Stmt, Symbol};
use crate::base::Span;

/// The bases are evaluated, and the body runs like a function without parameters. The class is made
/// of the members that are bound by then, and stored in `cell`. Only then are its decorators applied.
#[derive(Debug)]
pub struct Class {
    pub span: Span,
    pub name: Symbol,
    /// None or one, or two as in `(str, Enum)`, where the first is the builtin `str` or `int`.
    pub bases: Vec<Expr>,
    /// The frame of the body, which captures variables as a function's does.
    pub scope: ScopeId,
    /// Its `__doc__`, with the indentation taken off.
    pub doc: Option<Symbol>,
    /// It holds no `Return` or `Yield`, and no `Break` or `Continue` that would leave it.
    pub body: Vec<Stmt>,
    /// What the body binds, in the order written. Each is a `Slot::Local` of `scope`, which no inner
    /// scope sees. The only `__x__` are `__init__`, `__post_init__`, `__slots__` and `__match_args__`.
    pub members: Vec<(Symbol, Name)>,
    /// The annotated names, in order and each once. A field's default is the member of its name.
    pub fields: Vec<Field>,
    /// The `Slot::Cell` of `scope` in which a bare `super()` finds this class, if there is one.
    pub cell: Option<Name>,
}

/// `name: annotation` or `name: annotation = value`, in a class body.
#[derive(Debug, Clone)]
pub struct Field {
    pub name: Symbol,
    pub kind: FieldKind,
}
