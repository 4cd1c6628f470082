//! [`Loss`]: where and why the analysis stopped knowing a value, and what it still knows of its type.

use super::value::{Atom, Value};
use crate::base::Span;
use crate::grade::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loss {
    pub span: Span,
    pub cause: Cause,
    pub sort: Sort,
    /// Whether the value has since been joined to other text. The advice depends on it.
    pub is_part: bool,
}

/// The reasons for a [`Loss`]. Each has its own way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// It comes from outside the program.
    Input,
    /// It is the result of an operation that has no model.
    Unmodelled,
    /// Text was taken out of a path, which may have left `..`.
    Cut,
    /// Slashes were put into a name.
    Slashes,
    /// It is a glob that the program computes.
    Glob,
    /// It is a patch that the program computes or reads.
    Patch,
    /// Its container was handed to an operation that has no model.
    Escaped,
    /// Its function was.
    Callback,
    /// An instance or a class was.
    Exposed,
    /// It belongs to a class whose base has no model.
    Inherited,
    /// There were too many possibilities.
    Budget,
    /// The rest lose nothing: the paths are known to be anywhere. These were listed from the root.
    Listing,
    /// They are names from elsewhere, with no folder before them.
    Unplaced,
    /// They climb to the root, and go down from there.
    Climb,
    /// The tool declares all of the root.
    Declared,
}

/// The type of an unknown value. Only where it is known are the value's attributes those of `str`
/// or of `Path`, since a program can put a function of its own in a record, as `replace`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Any,
    /// `str`, `bytes`, a number or `None`.
    Text,
    /// `Path` or `None`.
    Path,
}

impl Sort {
    /// That of the atoms which a constructor makes.
    pub(super) fn of(kind: fn(Text) -> Atom) -> Self {
        match kind("".into()) {
            Atom::Str(_) => Self::Text,
            Atom::Path(_) => Self::Path,
            _ => Self::Any,
        }
    }

    pub(super) fn admits(self, atom: &Atom) -> bool {
        match atom {
            _ if self == Self::Any => true,
            Atom::Unknown(loss) => loss.sort == self,
            Atom::None => true,
            Atom::Path(_) => self == Self::Path,
            _ => self == Self::Text && (atom.is_number() || matches!(atom, Atom::Str(_))),
        }
    }
}

impl Loss {
    pub fn new(span: Span, cause: Cause) -> Self {
        Self {
            span,
            cause,
            sort: Sort::Any,
            is_part: false,
        }
    }

    /// An unknown value that was made of the lost one.
    pub(super) fn giving(self, sort: Sort) -> Value {
        Atom::Unknown(Self { sort, ..self }).into()
    }

    pub(super) fn joined(self) -> Self {
        Self {
            is_part: true,
            ..self
        }
    }
}
