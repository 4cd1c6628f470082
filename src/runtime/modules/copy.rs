//! The `copy` module. The work is the [`Copier`]'s.

use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    functions: natives! {
        "copy" => (|vm, value| Copier::shallow().copy(vm, value))(vm, x),
        "deepcopy" => (|vm, value, memo| Copier::deep(memo).copy(vm, value))(vm, x, memo = None),
    },
    ..Module::named("copy")
};
