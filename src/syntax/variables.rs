//! [`Scope`] and [`Variable`]: the tables that name resolution makes and the checked tree keeps.

use super::Symbol;

/// A variable's index among all of a program's variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

/// A scope's index among all of a program's scopes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub u32);

impl ScopeId {
    /// The program's top level.
    pub const MODULE: Self = Self(0);
}

/// Where a variable is, seen from the scope that mentions it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    /// An index into this scope's [`Scope::locals`].
    Local(u32),
    /// An index into this scope's [`Scope::cells`].
    Cell(u32),
    /// An index into this scope's [`Scope::free`].
    Free(u32),
    /// An index into the program's globals.
    Global(u32),
}

/// One mention of a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name {
    /// The same for every mention of the variable, in whatever scope.
    pub variable: VarId,
    pub slot: Slot,
}

/// A name that the program binds.
#[derive(Debug, Clone)]
pub struct Variable {
    pub name: Symbol,
    /// The scope that owns it.
    pub scope: ScopeId,
    /// Where it is in that scope: never `Free`.
    pub slot: Slot,
}

/// The variables of one frame: the module, a `def`, a `lambda`, a class body or a generator expression.
///
/// A list, set or dict comprehension has no frame, as in CPython 3.12. Its targets are variables
/// of their own in the frame around it, so even the module has locals and cells.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The parameters in the order written, then the variables that no inner scope uses. A
    /// parameter that an inner scope uses keeps its place here, where the argument arrives, and
    /// is also in `cells`, where every mention finds it.
    pub locals: Vec<VarId>,
    /// The variables that an inner scope uses.
    pub cells: Vec<VarId>,
    /// The variables that a closure captures, each with its `Cell` or `Free` slot in the parent.
    pub free: Vec<Name>,
}
