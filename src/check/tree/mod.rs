//! [`Stmt`] and [`Expr`], the nodes of a [`Checked`](super::Checked) program.
//!
//! There is no node for anything forbidden, and annotations are gone. Every misplaced `return`,
//! `yield`, `break`, `continue` or star has been refused. Fields are in the order of evaluation.

mod class;
mod pattern;

pub use class::{Class, Field};
pub use pattern::{Case, Pattern, PatternKind};

use crate::base::Span;
pub use crate::syntax::{
    BinaryOp, BoolOp, CompareOp, Constant, Conversion, FieldKind, Name, ParamKind, Scope, ScopeId,
    Slot, Symbol, UnaryOp, VarId, Variable,
};

/// An expression's number, unique in its program and below `Checked::expression_count`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub u32);

/// A statement and its place.
#[derive(Debug)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

/// The statements of the language. `pass`, `global`, `nonlocal` and a bare annotation are `Pass`.
#[derive(Debug)]
pub enum StmtKind {
    Pass,
    Expr(Expr),
    /// `a = b = value`, stored from left to right.
    Assign {
        value: Expr,
        targets: Vec<Target>,
    },
    /// `target += value`. The target is never `Unpack`.
    AugAssign {
        target: Target,
        op: BinaryOp,
        value: Expr,
    },
    /// `del a, b[i]`, flattened: no target is `Unpack`.
    Delete(Vec<Target>),
    /// `if` and each `elif` after it, so that a long chain is wide and not deep.
    If {
        branches: Vec<Branch>,
        orelse: Vec<Stmt>,
    },
    For {
        iter: Expr,
        target: Target,
        body: Vec<Stmt>,
        orelse: Vec<Stmt>,
    },
    Break,
    Continue,
    /// The decorators are evaluated from the top, and then applied from the bottom.
    Def {
        decorators: Vec<Expr>,
        function: Box<Function>,
        name: Name,
    },
    Class {
        decorators: Vec<Expr>,
        class: Box<Class>,
        name: Name,
    },
    /// Only the last case can be one that nothing fails.
    Match {
        subject: Expr,
        cases: Vec<Case>,
    },
    Return(Option<Expr>),
    Try {
        body: Vec<Stmt>,
        handlers: Vec<Handler>,
        orelse: Vec<Stmt>,
        finally: Vec<Stmt>,
    },
    /// `raise exception from cause`. There is no cause without an exception.
    Raise {
        exception: Option<Expr>,
        cause: Option<Expr>,
    },
    Assert {
        test: Expr,
        message: Option<Expr>,
    },
    With {
        items: Vec<WithItem>,
        body: Vec<Stmt>,
    },
}

/// `if test: body`, or the same with `elif`.
#[derive(Debug)]
pub struct Branch {
    pub test: Expr,
    pub body: Vec<Stmt>,
}

/// `except class as name: body`. The name is unbound again when the body is left.
#[derive(Debug)]
pub struct Handler {
    pub span: Span,
    pub class: Option<Expr>,
    pub name: Option<Name>,
    pub body: Vec<Stmt>,
}

/// `context as target`, in a `with`.
#[derive(Debug)]
pub struct WithItem {
    pub context: Expr,
    pub target: Option<Target>,
}

/// Something that is assigned to or deleted, and its place.
#[derive(Debug)]
pub struct Target {
    pub span: Span,
    pub kind: TargetKind,
}

/// The forms of a [`Target`].
#[derive(Debug)]
pub enum TargetKind {
    Name(Name),
    /// `object[index]`, where the index may be a `Slice`.
    Subscript {
        object: Box<Expr>,
        index: Box<Expr>,
    },
    Attribute {
        object: Box<Expr>,
        name: Symbol,
    },
    /// `a, *b, c`. `star` is the position of the starred target.
    Unpack {
        targets: Vec<Target>,
        star: Option<usize>,
    },
}

/// A `def`, or a `lambda`, whose name is `<lambda>` and whose body is one `Return`.
#[derive(Debug)]
pub struct Function {
    pub span: Span,
    pub name: Symbol,
    pub scope: ScopeId,
    /// In the order written, so that `params[i]` arrives in `Slot::Local(i)`.
    pub params: Vec<Param>,
    /// Its `__doc__`, with the indentation taken off. The string is still the body's first statement.
    pub doc: Option<Symbol>,
    /// Whether the body itself holds a `Yield` or a `YieldFrom`. A lambda's can.
    pub is_generator: bool,
    pub body: Vec<Stmt>,
}

/// A function's parameter.
#[derive(Debug)]
pub struct Param {
    pub name: Symbol,
    pub kind: ParamKind,
    /// Its slot is `Local`, or `Cell` if the argument must be moved into a cell on entry.
    pub binding: Name,
    /// Evaluated once, in the scope around the function.
    pub default: Option<Expr>,
}

/// An expression and its place.
#[derive(Debug)]
pub struct Expr {
    pub id: ExprId,
    pub span: Span,
    pub kind: ExprKind,
}

/// The expressions of the language. `__name__` has become the constant `"__main__"`.
#[derive(Debug)]
pub enum ExprKind {
    Constant(Constant),
    FString(Vec<FStringPart>),
    /// A variable. A global that is unbound gives its `Checked::fallback`, if it has one.
    Name(Name),
    /// A class body reads one of its own [`Class::members`]. While that is unbound, as in `x = x`,
    /// it gives `otherwise`, which is a global's `Name` or a `Predefined`, or else a `NameError`.
    Member {
        name: Name,
        otherwise: Option<Box<Expr>>,
    },
    /// A builtin or a module whose name the program does not bind.
    Predefined(Predefined),
    List(Vec<Element>),
    Tuple(Vec<Element>),
    Set(Vec<Element>),
    Dict(Vec<DictItem>),
    Comprehension(Box<Comprehension>),
    Lambda(Box<Function>),
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        left: Box<Expr>,
        op: BinaryOp,
        right: Box<Expr>,
    },
    /// Two or more operands.
    Bool {
        op: BoolOp,
        operands: Vec<Expr>,
    },
    /// `left < a <= b`
    Compare {
        left: Box<Expr>,
        rest: Vec<(CompareOp, Expr)>,
    },
    /// `then if test else orelse`
    Conditional {
        test: Box<Expr>,
        then: Box<Expr>,
        orelse: Box<Expr>,
    },
    /// `name := value`
    Walrus {
        value: Box<Expr>,
        name: Name,
    },
    /// Only directly in a function: never in a comprehension, apart from its first `iter`.
    Yield(Option<Box<Expr>>),
    YieldFrom(Box<Expr>),
    /// `object.name`. The only `__x__` are `__name__`, `__qualname__`, `__doc__` and `__members__`, and
    /// as a callee, `__init__` and `__post_init__`. `x.__class__.__name__` has become `type(x).__name__`.
    Attribute {
        object: Box<Expr>,
        name: Symbol,
    },
    /// `super(class, receiver).name`, which is the only use of `super`. After a bare `super()`,
    /// they are the `Name`s of [`Class::cell`] and of the function's first parameter.
    Super {
        class: Box<Expr>,
        receiver: Box<Expr>,
        name: Symbol,
    },
    Subscript {
        object: Box<Expr>,
        index: Box<Expr>,
    },
    /// Only as the index of a subscript, or in a tuple that is one.
    Slice {
        lower: Option<Box<Expr>>,
        upper: Option<Box<Expr>>,
        step: Option<Box<Expr>>,
    },
    Call {
        callee: Box<Expr>,
        args: Arguments,
    },
    /// A call of the kit's tool with this index. It is the only way to reach a tool. Unless the
    /// arguments hold `*` or `**`, they are known to bind to the tool's signature.
    ToolCall {
        tool: usize,
        args: Arguments,
    },
}

/// What a name means when the program does not bind it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Predefined {
    /// Such as `len`, `ValueError` or `Path`.
    Builtin(Symbol),
    /// Such as `re` or `os`. `os.path` is an attribute of `os`.
    Module(Symbol),
}

/// `value` or `*value`, in a display or a call.
#[derive(Debug)]
pub struct Element {
    pub value: Expr,
    pub starred: bool,
}

/// `key: value`, or `**value` when there is no key.
#[derive(Debug)]
pub struct DictItem {
    pub key: Option<Expr>,
    pub value: Expr,
}

/// A call's arguments. As in CPython, all positional ones are evaluated first.
#[derive(Debug)]
pub struct Arguments {
    pub positional: Vec<Element>,
    pub keywords: Vec<Keyword>,
}

/// `name=value`, or `**value` when there is no name. No name is written twice in a call.
#[derive(Debug)]
pub struct Keyword {
    pub name: Option<Symbol>,
    pub value: Expr,
}

/// A piece of an f-string. `{x=}` has become the text `x=` and a field.
#[derive(Debug)]
pub enum FStringPart {
    Text(Box<str>),
    /// `{value!conversion:spec}`. No parts in `spec` means no format spec.
    Field {
        value: Expr,
        conversion: Option<Conversion>,
        spec: Vec<FStringPart>,
    },
}

/// A comprehension or a generator expression.
#[derive(Debug)]
pub struct Comprehension {
    /// One or more. The first one's `iter` is evaluated at once, outside the comprehension.
    pub clauses: Vec<Clause>,
    pub output: Output,
    /// The variables that its clauses bind. Each evaluation starts with them unbound, and with
    /// new cells for those that are cells.
    pub variables: Vec<Name>,
}

/// `for target in iter if condition if condition`
#[derive(Debug)]
pub struct Clause {
    pub iter: Expr,
    pub target: Target,
    pub conditions: Vec<Expr>,
}

/// What a [`Comprehension`] makes.
#[derive(Debug)]
pub enum Output {
    List(Expr),
    Set(Expr),
    Dict {
        key: Expr,
        value: Expr,
    },
    /// Lazy, so all but the first `iter` runs in a frame of its own, which has no parameters.
    Generator {
        element: Expr,
        scope: ScopeId,
    },
}

/// No member has more dots in its name. Each link of a longer chain would spell all before it again.
const LONGEST_PATH: usize = 8;

impl Expr {
    /// The dotted name of a builtin, a module or a member of one: `len`, `os.path.join`.
    pub fn predefined_path(&self) -> Option<String> {
        self.predefined_path_within(LONGEST_PATH)
    }

    fn predefined_path_within(&self, attributes: usize) -> Option<String> {
        match &self.kind {
            ExprKind::Predefined(Predefined::Builtin(name) | Predefined::Module(name)) => {
                Some(name.to_string())
            }
            ExprKind::Attribute { object, name } => {
                let owner = object.predefined_path_within(attributes.checked_sub(1)?)?;
                Some(format!("{owner}.{name}"))
            }
            _ => None,
        }
    }
}
