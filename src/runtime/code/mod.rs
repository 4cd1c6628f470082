//! [`Compiled`], a program as bytecode: what `compiler` makes and `vm` runs. The instructions are
//! in [`op`].

mod op;

pub use op::{Call, Callee, Op, Operands, Register, Shared, Source};

use super::native::Native;
use super::types::format::Spec;
use super::value::{Module, Type};
use crate::base::Span;
use crate::check::{Constant, Conversion, Symbol};

/// A compiled program. It holds no values, so it can run many times and on any thread.
#[derive(Default)]
pub struct Compiled {
    /// Indexed by scope, so the module's is the first.
    pub(super) codes: Vec<Code>,
    pub(super) literals: Vec<Literal>,
    /// Lists of parameter or keyword names, each as the position of its literal. The first list is
    /// empty.
    pub(super) names: Vec<Vec<u32>>,
    /// The name at each place that uses an attribute. A run keeps a cache for each.
    pub(super) attributes: Vec<Symbol>,
    /// The name of each variable, for messages.
    pub(super) variables: Vec<Symbol>,
    /// For each global, what it gives while it is unbound.
    pub(super) fallbacks: Vec<Option<Source>>,
}

impl std::fmt::Debug for Compiled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compiled").finish_non_exhaustive()
    }
}

/// A value that is known before the run.
pub enum Literal {
    Constant(Constant),
    /// Each item is an earlier literal.
    Tuple(Vec<Source>),
    Builtin(&'static Native),
    Type(&'static Type),
    Module(&'static Module),
}

/// The code of the module, a function or a generator expression.
///
/// Its registers are, in order: locals, cells, captured cells, the globals that only the module
/// mentions, and temporaries.
#[derive(Default)]
pub struct Code {
    /// As a traceback shows it.
    pub name: Symbol,
    /// Where a function's text starts.
    pub start: u32,
    /// A function's `__doc__`.
    pub doc: Option<Symbol>,
    pub ops: Vec<Op>,
    /// One for each instruction.
    pub origins: Vec<Origin>,
    /// What [`Operands`] refer to.
    pub operands: Vec<Source>,
    pub fields: Vec<Field>,
    pub parameters: Parameters,
    /// Where the frame around it keeps each cell that it captures.
    pub captures: Vec<Register>,
    pub first_captured: usize,
    pub first_temporary: usize,
    pub registers: usize,
    /// Whether it is a generator that must be closed when it is dropped.
    pub needs_closing: bool,
    /// Whether it has a `yield from`.
    pub delegates: bool,
    /// Whether it can pause in a `try` or a `with`.
    pub pauses_in_block: bool,
}

/// What a call or a turn of a loop costs: a step, and more if its body is very long, so that the
/// clock is read in time.
#[inline(always)]
pub fn steps_of(ops: usize) -> usize {
    1 + ops / 256
}

/// Where an instruction came from, and where its exceptions go.
#[derive(Clone, Copy)]
pub struct Origin {
    pub span: Span,
    pub handler: Option<Handler>,
}

/// An exception is put in `register`, and the code goes on at `target`.
#[derive(Clone, Copy)]
pub struct Handler {
    pub target: u32,
    pub register: Register,
}

/// A function's parameters. Each arrives in the register of its position.
#[derive(Default)]
pub struct Parameters {
    /// A position in `Compiled::names`.
    pub names: u32,
    pub count: usize,
    pub positional_only: usize,
    /// Those that can be given by position. The rest are `*args`, keyword-only, and `**kwargs`.
    pub positional: usize,
    pub has_rest: bool,
    pub has_keyword_rest: bool,
    /// The positions of those with a default.
    pub defaulted: Vec<usize>,
}

/// A field of an f-string, with the text around it.
pub struct Field {
    pub before: Box<str>,
    pub conversion: Option<Conversion>,
    pub format: Format,
    pub after: Box<str>,
}

/// A field's format spec.
pub enum Format {
    Plain,
    /// With its text, since an object may read that in its own way.
    Fixed(Spec, Box<str>),
    Computed(Source),
}
