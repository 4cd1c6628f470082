//! Ordinary Python to the language, source to source. [`fix`] makes a [`Fixed`] text.
//!
//! `facts` learns what each name stands for. `walk` then goes through the tree with a `rewriter`, which
//! collects `edits` from `imports`, `loops` and the `rules` for calls. Text that no edit covers is copied,
//! so layout and comments survive. Nothing here is trusted: the result is checked like any program.

mod call_site;
mod documents;
mod edits;
mod facts;
mod growth;
mod helpers;
mod holders;
mod imports;
mod loops;
mod modules;
mod namesakes;
mod params;
mod renames;
mod rewriter;
mod rules;
mod template;
mod walk;

use crate::base::{Diagnostic, Span};
use crate::check::Rewriting;
use crate::syntax::{self, ast::Module};
pub use modules::is_available as is_module_available;

/// A program after [`fix`].
#[derive(Debug)]
pub struct Fixed {
    /// The new source, which still has to be checked.
    pub text: String,
    /// What could not be rewritten, and any warnings. The spans refer to the original.
    pub diagnostics: Vec<Diagnostic>,
    origins: edits::Origins,
    renamed: Vec<(String, String)>,
}

impl Rewriting for Fixed {
    fn origin(&self, span: Span) -> Span {
        self.origins.of(span)
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    fn renamed(&self) -> &[(String, String)] {
        &self.renamed
    }

    fn members(&self, module: &str) -> Vec<&'static str> {
        rules::members(module)
    }
}

/// Rewrites a program whose `params` are bound before it runs.
pub fn fix(text: &str, params: &[&str]) -> Fixed {
    fix_file(text, params, None)
}

/// The same, where `file` is what `__file__` is. A relative path is from the current folder.
pub fn fix_file(text: &str, params: &[&str], file: Option<&str>) -> Fixed {
    match syntax::parse(text) {
        Ok(module) => rewrite(text, &module, params, file),
        Err(error) => Fixed {
            text: text.to_owned(),
            diagnostics: vec![error.into()],
            origins: Default::default(),
            renamed: Vec::new(),
        },
    }
}

/// The same, for a text that has been parsed already.
pub fn rewrite(text: &str, module: &Module, params: &[&str], file: Option<&str>) -> Fixed {
    syntax::with_stack(module.depth, || {
        let resolution = syntax::resolve(module, params);
        let mut facts = facts::Facts::of(module, &resolution, params.len(), rules::params_of);
        facts.file = file;
        let (mut edits, diagnostics) = walk::run(text, module, &facts);
        let renamed = std::mem::take(&mut edits.renamed);
        let (text, origins) = edits.apply(text);
        Fixed {
            text,
            diagnostics,
            origins,
            renamed,
        }
    })
}
