//! [`Module`], the syntax tree of ordinary Python. `fix` rewrites it and `check` narrows it.
//!
//! Annotations are dropped, and what nobody looks inside is a [`Foreign`] node. Within `class C`, a
//! variable or an attribute that is written `__x` has the name `_C__x`.

use super::{
    BinaryOp, BoolOp, CompareOp, Constant, Conversion, FieldKind, ParamKind, Symbol, UnaryOp,
};
use crate::base::Span;

/// A parsed program.
#[derive(Debug)]
pub struct Module {
    pub body: Vec<Stmt>,
    /// The place of each comment, in order.
    pub comments: Vec<Span>,
    /// How deeply its nodes nest.
    pub depth: usize,
    pub(super) ident_count: usize,
    pub(super) block_count: usize,
}

/// A mention of a name that is a variable, or could be one.
#[derive(Debug)]
pub struct Ident {
    pub name: Symbol,
    pub span: Span,
    pub(super) index: usize,
}

/// The number of a function, a class or a comprehension, each of which has its own names. The module is 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct BlockId(pub(super) usize);

#[derive(Debug)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Debug)]
pub enum StmtKind {
    Pass,
    Break,
    Continue,
    Expr(Expr),
    Assign(Vec<Expr>, Expr),
    AugAssign(Expr, BinaryOp, Expr),
    AnnAssign(Expr, Option<Expr>),
    Delete(Vec<Expr>),
    Return(Option<Expr>),
    /// The exception and its cause.
    Raise(Option<Expr>, Option<Expr>),
    /// The test and the message.
    Assert(Expr, Option<Expr>),
    /// The test and the body of the `if` and of each `elif`, then the `else`.
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    /// A `for` if it has a target, or else a `while`.
    Loop(Box<Loop>),
    /// Each context with its target, then the body.
    With(Vec<(Expr, Option<Expr>)>, Vec<Stmt>),
    Try(Box<Try>),
    Def(Ident, Box<Function>),
    Class(Ident, Box<Class>),
    Match(Expr, Vec<Case>),
    Global(Vec<Ident>),
    Nonlocal(Vec<Ident>),
    Import(Import),
    /// The names that it binds, and the statements within that share this scope.
    Foreign(Foreign, Vec<Ident>, Vec<Stmt>),
}

/// Python that is neither in the language nor rewritten into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    Async,
    ExceptStar,
    TypeAlias,
    Complex,
    Surrogate,
}

#[derive(Debug)]
pub struct Loop {
    pub target: Option<Expr>,
    /// What a `for` iterates over, or a `while` tests.
    pub subject: Expr,
    pub body: Vec<Stmt>,
    pub orelse: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Try {
    pub body: Vec<Stmt>,
    pub handlers: Vec<Except>,
    pub orelse: Vec<Stmt>,
    pub finally: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Except {
    pub span: Span,
    pub class: Option<Expr>,
    pub name: Option<Ident>,
    pub body: Vec<Stmt>,
}

/// Either form of `import`.
#[derive(Debug)]
pub struct Import {
    /// The module after `from`, with any leading dots.
    pub from: Option<Symbol>,
    /// Empty for `from module import *`.
    pub aliases: Vec<Alias>,
}

/// One imported name.
#[derive(Debug)]
pub struct Alias {
    pub span: Span,
    /// The dotted name that is imported, with the module of a `from` in front.
    pub path: Symbol,
    /// What the bound name stands for: `os` after `import os.path`, and otherwise `path`.
    pub meaning: Symbol,
    pub binding: Ident,
}

/// A `def` or a `lambda`, whose body is one `return`.
#[derive(Debug)]
pub struct Function {
    pub block: BlockId,
    /// As it is written, or `<lambda>`.
    pub name: Symbol,
    pub decorators: Vec<Expr>,
    pub params: Vec<(Ident, ParamKind, Option<Expr>)>,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Class {
    pub block: BlockId,
    /// As it is written.
    pub name: Symbol,
    pub decorators: Vec<Expr>,
    pub bases: Vec<Expr>,
    /// The values of `metaclass=` and the like.
    pub keywords: Vec<Expr>,
    pub body: Vec<Stmt>,
    pub annotated: Vec<Annotated>,
}

/// A name that a class body annotates.
#[derive(Debug)]
pub struct Annotated {
    pub label: Label,
    pub kind: FieldKind,
    /// Whether it is under an `if` or in another block, which a run may skip.
    pub is_nested: bool,
}

#[derive(Debug)]
pub struct Case {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Pattern {
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Debug)]
pub enum PatternKind {
    Value(Expr),
    Singleton(Constant),
    /// A capture has only the name, and `_` has neither.
    As(Option<Box<Pattern>>, Option<Ident>),
    Star(Option<Ident>),
    Or(Vec<Pattern>),
    Sequence(Vec<Pattern>),
    /// The entries, and the name after `**`.
    Mapping(Vec<(Expr, Pattern)>, Option<Ident>),
    Class(Expr, Vec<Pattern>, Vec<(Label, Pattern)>),
}

#[derive(Debug)]
pub struct Expr {
    /// Without any parentheses around it, unless it is a tuple or a generator expression.
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Constant(Constant),
    FString(Vec<Piece>),
    Name(Ident),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Set(Vec<Expr>),
    /// An entry without a key is `**value`.
    Dict(Vec<(Option<Expr>, Expr)>),
    Starred(Box<Expr>),
    Comprehension(Box<Comprehension>),
    Lambda(Box<Function>),
    Unary(UnaryOp, Box<Expr>),
    Binary(Box<Expr>, BinaryOp, Box<Expr>),
    Bool(BoolOp, Vec<Expr>),
    Compare(Box<Expr>, Vec<(CompareOp, Expr)>),
    /// `a if b else c`, in that order.
    Conditional(Box<[Expr; 3]>),
    Walrus(Ident, Box<Expr>),
    Yield(Option<Box<Expr>>),
    YieldFrom(Box<Expr>),
    Attribute(Box<Expr>, Label),
    Subscript(Box<Expr>, Box<Expr>),
    Slice(Box<[Option<Expr>; 3]>),
    Call(Box<Call>),
    /// With its operands.
    Foreign(Foreign, Vec<Expr>),
}

/// A name that is no variable: an attribute, or a keyword in a call.
#[derive(Debug)]
pub struct Label {
    pub name: Symbol,
    pub span: Span,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Expr,
    pub args: Vec<Expr>,
    /// A keyword without a label is `**value`.
    pub keywords: Vec<(Option<Label>, Expr)>,
}

/// A piece of an f-string.
#[derive(Debug)]
pub enum Piece {
    Text(Box<str>),
    Field(Box<Field>),
}

#[derive(Debug)]
pub struct Field {
    pub value: Expr,
    /// Whether it was `{value=}`, so that the text before it repeats its source.
    pub echoed: bool,
    pub conversion: Option<Conversion>,
    pub spec: Vec<Piece>,
}

#[derive(Debug)]
pub struct Comprehension {
    pub block: BlockId,
    pub kind: ComprehensionKind,
    /// The element, or the value of a dict.
    pub element: Expr,
    /// The target, the iterable and the conditions of each `for`.
    pub clauses: Vec<(Expr, Expr, Vec<Expr>)>,
}

#[derive(Debug)]
pub enum ComprehensionKind {
    List,
    Set,
    /// With its key.
    Dict(Expr),
    Generator,
}

impl Expr {
    /// The text, if this is a string literal.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Constant(Constant::Str(text)) => Some(text),
            _ => None,
        }
    }

    /// The name, if this is one.
    pub fn as_name(&self) -> Option<&Ident> {
        match &self.kind {
            ExprKind::Name(ident) => Some(ident),
            _ => None,
        }
    }

    /// The call, if this is one.
    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Whether this is `*value`.
    pub fn is_starred(&self) -> bool {
        matches!(self.kind, ExprKind::Starred(_))
    }

    /// The text of `a.b.c`, if this is a name or a chain of attributes of one.
    pub fn dotted(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Attribute(object, label) => Some(object.dotted()? + "." + &label.name),
            _ => Some(self.as_name()?.name.to_string()),
        }
    }

    /// The name at the right of `a.b.c`. It is empty for what is no name or attribute.
    pub fn last_name(&self) -> &str {
        match &self.kind {
            ExprKind::Name(Ident { name, .. }) | ExprKind::Attribute(_, Label { name, .. }) => name,
            _ => "",
        }
    }

    /// The name in `super(...)`, if this is such a call.
    pub fn as_super(&self) -> Option<(&Ident, &Call)> {
        let call = self.as_call()?;
        let ident = call.callee.as_name()?;
        (&*ident.name == "super").then_some((ident, call))
    }

    /// The name at the left of `a.b.c`.
    pub fn root_name(&self) -> Option<&Ident> {
        let mut expr = self;
        while let ExprKind::Attribute(object, _) = &expr.kind {
            expr = object;
        }
        expr.as_name()
    }
}

impl Call {
    /// The argument with this keyword.
    pub fn keyword(&self, name: &str) -> Option<&Expr> {
        let is_named = |label: &Option<Label>| label.as_ref().is_some_and(|it| &*it.name == name);
        let (_, value) = self.keywords.iter().find(|(label, _)| is_named(label))?;
        Some(value)
    }

    /// The argument that is given at this position or with this keyword.
    pub fn argument(&self, position: usize, name: &str) -> Option<&Expr> {
        self.args.get(position).or_else(|| self.keyword(name))
    }

    /// Whether it has a `*` or `**` argument.
    pub fn spreads(&self) -> bool {
        self.args.iter().any(Expr::is_starred)
            || self.keywords.iter().any(|(label, _)| label.is_none())
    }
}
