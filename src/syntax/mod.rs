//! Source text to our own syntax tree ([`parse`], [`ast`]), and name resolution ([`resolve`]).
//! Only this folder names the parser crate. `fix` and `check` read what it makes.

pub mod ast;
mod atoms;
mod error;
pub mod full;
mod lex;
mod lower;
mod parse;
mod resolution;
mod resolve;
pub mod scan;
mod stack;
mod variables;
pub mod visit;

pub use atoms::{
    BinaryOp, BoolOp, CompareOp, Constant, Conversion, FieldKind, ParamKind, Symbol, UnaryOp,
};
pub use error::{SyntaxError, SyntaxErrorKind};
pub use lex::{is_keyword, is_usable_name};
pub use parse::{parse, parse_at_most};
pub use resolution::Resolution;
pub use resolve::resolve;
pub use stack::with_stack;
pub use variables::{Name, Scope, ScopeId, Slot, VarId, Variable};
