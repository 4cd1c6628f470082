//! [`Case`] and [`Pattern`], the parts of a `match`.

use super::{Constant, Expr, Name, Stmt, Symbol};
use crate::base::Span;

/// `case pattern if guard: body`. As in CPython, the pattern's names are bound once all of it has
/// matched, and before the guard. It binds no name twice.
#[derive(Debug)]
pub struct Case {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Vec<Stmt>,
}

/// A pattern and its place.
#[derive(Debug)]
pub struct Pattern {
    pub span: Span,
    pub kind: PatternKind,
}

/// The forms of a [`Pattern`].
#[derive(Debug)]
pub enum PatternKind {
    /// A literal or a dotted name, compared with `==`.
    Value(Expr),
    /// `None`, `True` or `False`, compared with `is`.
    Singleton(Constant),
    /// `pattern as name`. A capture has only the name, and `_` has neither.
    As {
        pattern: Option<Box<Pattern>>,
        name: Option<Name>,
    },
    /// Two or more, which bind the same names, in any order.
    Or(Vec<Pattern>),
    /// `[a, *b, c]`. `star` is the position of the starred item, which is an `As` without a pattern.
    Sequence {
        items: Vec<Pattern>,
        star: Option<usize>,
    },
    /// `{key: pattern, **rest}`. No two literal keys are equal, but dotted names may prove to be.
    Mapping {
        entries: Vec<(Expr, Pattern)>,
        rest: Option<Name>,
    },
    /// `class(a, b, name=c)`. No keyword comes twice, and none is like `__x__`.
    Class {
        class: Expr,
        positional: Vec<Pattern>,
        keywords: Vec<(Symbol, Pattern)>,
    },
}
