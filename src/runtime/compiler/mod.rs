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
use crate::check::{Checked, ScopeId, VarId};

/// What the program does with a variable, beyond binding and reading it.
#[derive(Clone, Copy, Default)]
struct VariableUse {
    /// It is a global that cannot live in the module's frame.
    shared: bool,
    /// `:=` binds it.
    volatile: bool,
    /// `del` or the end of an `except` unbinds it.
    deleted: bool,
    /// It is a parameter that an inner frame uses.
    captured_parameter: bool,
    /// A function or a class inside its own uses it.
    enclosed: bool,
    /// What binds it, if anything but a call's argument does.
    binder: Option<Binder>,
}

/// What gives a variable all of its values.
#[derive(Clone, Copy, PartialEq)]
enum Binder {
    /// The `def` of a generator function, with no decorator.
    Generator,
    Other,
}

impl VariableUse {
    fn note_binder(&mut self, binder: Binder) {
        let agrees = self.binder.is_none_or(|earlier| earlier == binder);
        self.binder = Some(if agrees { binder } else { Binder::Other });
    }

    /// A parameter that never changes can be copied into the generator expressions that use it.
    fn needs_cell(&self) -> bool {
        !self.captured_parameter || self.binder.is_some() || self.deleted || self.enclosed
    }

    /// What a pass must know beforehand for its code to be right.
    fn exceptions(&self) -> [bool; 4] {
        [
            self.shared,
            self.volatile,
            self.deleted,
            self.captured_parameter,
        ]
    }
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
    /// For each `yield from`, the variable whose call it draws on, if it is a call.
    delegates: Vec<Option<VarId>>,
}

impl Pass<'_> {
    /// Whether a program could tell that a generator was dropped without being closed: one can pause
    /// in a `try` or a `with`, or would close something that may be no generator, such as a file.
    fn closing_shows(&self) -> bool {
        let is_generator = |it: VarId| self.usage[it.0 as usize].binder == Some(Binder::Generator);
        self.compiled.codes.iter().any(|code| code.pauses_in_block)
            || !self.delegates.iter().all(|it| it.is_some_and(is_generator))
    }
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
        if position < shared || checked.fallback(*global).is_some() {
            assumed[global.0 as usize].shared = true;
            assumed[global.0 as usize].note_binder(Binder::Other);
        }
    }
    checked.with_stack(|| {
        let first = pass(checked, assumed.clone(), false);
        let tidies = first.closing_shows();
        let noted = first.usage.iter().map(VariableUse::exceptions);
        let mut last = if noted.eq(assumed.iter().map(VariableUse::exceptions)) && !tidies {
            first
        } else {
            pass(checked, first.usage, tidies)
        };
        last.compiled.literals = last.literals.into_vec();
        last.compiled
    })
}

fn pass(checked: &Checked, usage: Vec<VariableUse>, tidies: bool) -> Pass<'_> {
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
        delegates: Vec::new(),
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
    pass
}
