//! Runs a checked program: [`compile`] makes register bytecode, and [`run`] interprets it.
//!
//! Nothing here does IO. Tools and the standard streams come through a [`Host`].
//!
//! | module | its job |
//! |---|---|
//! | `value` | what values are made of, with their hashing, comparison and iteration |
//! | `types`, `builtins`, `modules` | what they do, as tables of `native` functions |
//! | `error`, `exc` | how things fail, and the exception classes |
//! | `meter` | steps, memory and depth |
//! | `code`, `compiler`, `vm` | the bytecode, its maker and its interpreter |
//! | `session` | one run from start to end, and what crosses its boundary |
//! | `kept` | values that outlive their run |

mod builtins;
mod code;
mod compiler;
mod error;
mod exc;
mod host;
mod kept;
mod meter;
mod modules;
mod native;
mod session;
#[cfg(test)]
mod tests;
mod types;
mod value;
mod vm;

pub use code::Compiled;
pub use compiler::{compile, compile_keeping};
pub use host::{Host, Stream};
pub use kept::{Carry, ClassSite, Group, InputUse, Item, Kept, KeptClass, Parcel, Provenance};
pub use session::{Call, Cause, Failure, Inputs, Link, Raised, heap_room, run};

/// What almost every file of natives needs.
mod prelude {
    pub use crate::runtime::error::{Error, Result};
    pub use crate::runtime::native::{Args, FromArg, Keywords, Native, Place};
    pub(crate) use crate::runtime::native::{native, natives};
    pub use crate::runtime::value::*;
    pub use crate::runtime::vm::Vm;
    pub(super) use crate::runtime::{exc, meter};
}
