//! [`compile`]: from the checked tree to register bytecode, with a [`Builder`] for each frame.
//!
//! An instruction reads a variable straight from its register, which is only right if the variable
//! stays put: no other frame reaches it, nothing rebinds it in the middle of an expression, and
//! nothing unbinds it. The first pass assumes so and notes each exception to it in [`VariableUse`]. If it
//! noted any, a second pass compiles with that knowledge.

mod builder;
mod calls;
mod classes;
mod collections;
mod conditions;
mod expressions;
mod functions;
mod generators;
mod guards;
mod literals;
mod patterns;
mod statements;
mod variables;

use builder::Builder;
use literals::Literals;

use super::code::{Code, Compiled};
use crate::check::{Checked, ScopeId};

/// What the program does with a variable, beyond binding and reading it.
#[derive(Clone, Copy, Default, PartialEq)]
struct VariableUse {
    /// It is a global that cannot live in the module's frame.
    shared: bool,
    /// `:=` binds it.
    volatile: bool,
    /// `del` or the end of an `except` unbinds it.
    deleted: bool,
}

/// One pass over a program.
struct Pass<'a> {
    checked: &'a Checked,
    compiled: Compiled,
    literals: Literals,
    usage: Vec<VariableUse>,
    /// Whether each variable is certain to be bound where the code has got to.
    bound: Vec<bool>,
    /// Whether to emit [`Builder::tidy`], which only the second pass can know.
    tidies: bool,
}

/// Compiles a checked program. It cannot fail.
pub fn compile(checked: &Checked) -> Compiled {
    compile_sharing(checked, checked.params().len())
}

/// The same, for a run that keeps its globals. They must outlive the module's frame.
pub fn compile_keeping(checked: &Checked) -> Compiled {
    compile_sharing(checked, checked.globals().len())
}

/// The first `shared` globals do not live in the module's frame.
fn compile_sharing(checked: &Checked, shared: usize) -> Compiled {
    let mut assumed = vec![VariableUse::default(); checked.variables().len()];
    for (position, global) in checked.globals().iter().enumerate() {
        assumed[global.0 as usize].shared =
            position < shared || checked.fallback(*global).is_some();
    }
    checked.with_stack(|| {
        let (compiled, usage) = pass(checked, assumed.clone(), false);
        let tidies = compiled.codes.iter().any(|code| code.needs_closing);
        if usage == assumed && !tidies {
            compiled
        } else {
            pass(checked, usage, tidies).0
        }
    })
}

fn pass(checked: &Checked, usage: Vec<VariableUse>, tidies: bool) -> (Compiled, Vec<VariableUse>) {
    let compiled = Compiled {
        codes: checked.scopes().iter().map(|_| Code::default()).collect(),
        variables: checked
            .variables()
            .iter()
            .map(|variable| variable.name.clone())
            .collect(),
        names: vec![Vec::new()],
        ..Compiled::default()
    };
    let mut pass = Pass {
        checked,
        compiled,
        literals: Literals::default(),
        bound: vec![false; usage.len()],
        usage,
        tidies,
    };
    let mut module = Builder::new(&mut pass, ScopeId::MODULE, "<module>", String::new());
    module.module(checked.body());
    module.finish();
    for global in checked.globals() {
        let fallback = checked
            .fallback(*global)
            .and_then(|predefined| pass.literals.predefined(predefined));
        pass.compiled.fallbacks.push(fallback);
    }
    pass.compiled.literals = pass.literals.into_vec();
    (pass.compiled, pass.usage)
}
