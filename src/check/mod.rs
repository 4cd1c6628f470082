//! The whitelist. [`check`] turns a parsed program into a [`Checked`] tree, or lists every problem.

mod advice;
mod attributes;
mod calls;
mod checked;
mod checker;
mod classes;
mod expr;
mod functions;
pub mod modules;
mod names;
mod nesting;
mod patterns;
mod rules;
mod stmt;
mod survey;
#[cfg(test)]
mod tests;
mod tree;

pub use checked::Checked;
pub use classes::can_ask_for;
pub use names::{has_dunder_ends, is_dunder};
pub use tree::*;

use crate::base::{Diagnostic, Span};
use crate::kit::{Grammar, Rules, Signature};
use crate::syntax::{self, ast::Module};

/// What a program is checked against.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub grammar: &'a Grammar,
    pub rules: &'a Rules,
    /// For messages.
    pub kit_name: &'a str,
    /// The kit's tools. A tool call holds an index into them.
    pub tools: &'a [Signature],
    /// Names of tools that exist, whether or not the kit has them. For messages.
    pub other_tools: &'a [&'a str],
    /// The names of the globals that are bound before the run. No name comes twice.
    pub params: &'a [&'a str],
    /// The attributes that their values are known to have.
    pub attributes: &'a [String],
}

/// How a text came from the one that its author wrote.
pub trait Rewriting {
    /// The place in the author's text from which a place in this one comes.
    fn origin(&self, span: Span) -> Span;

    /// What could not be rewritten, and any warnings, at their places in the author's text.
    fn diagnostics(&self) -> &[Diagnostic];

    /// The globals that got other names: the author's, and the new one.
    fn renamed(&self) -> &[(String, String)];

    /// The members of a module that it rewrites, and that the author may so use.
    fn members(&self, module: &str) -> Vec<&'static str>;
}

/// Parses a program, which must do something, and be small enough for the stages that follow.
pub fn parse(text: &str, most_tokens: usize) -> Result<Module, Vec<Diagnostic>> {
    let module = syntax::parse_at_most(text, most_tokens).map_err(|error| vec![error.into()])?;
    if module.body.is_empty() {
        let error = Diagnostic::error("empty-program", Span::default(), "the program is empty");
        return Err(vec![
            error.with_help("write at least one statement, such as `print(1 + 1)`"),
        ]);
    }
    nesting::bound(&module).map_err(|refusal| vec![refusal])?;
    Ok(module)
}

/// Checks a program. Every span in the result refers to the author's text, even after a `rewriting`.
pub fn check(
    module: &Module,
    context: &Context<'_>,
    rewriting: Option<&dyn Rewriting>,
) -> Result<Checked, Vec<Diagnostic>> {
    checker::run(module, context, rewriting)
}
