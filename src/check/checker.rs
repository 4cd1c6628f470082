//! [`Checker`] copies the syntax tree into the checked tree, and notes what has no place there.
//!
//! A refused node leaves a stand-in and the walk goes on, so that one pass finds every problem.
//! The walk starts in `stmt` and `expr`, and the other files hold its parts.

use super::survey::Survey;
use super::tree::{Expr, ExprId, ExprKind, Name, Stmt};
use super::{Checked, Context, Rewriting, advice, rules};
use crate::base::{Diagnostic, Help, Remedy, Span};
use crate::syntax::{self, Constant, Resolution, ast};

/// More problems than this are not listed, so that refusing a huge text is quick.
const MOST_PROBLEMS: usize = 1000;

pub(super) struct Checker<'a> {
    pub context: &'a Context<'a>,
    pub resolution: Resolution<'a>,
    pub survey: Survey<'a>,
    pub position: Position,
    /// Whether the function in hand has had a `yield`.
    pub has_yielded: bool,
    /// Whether each of the kit's tools is called.
    pub called: Vec<bool>,
    pub rewriting: Option<&'a dyn Rewriting>,
    diagnostics: Vec<Diagnostic>,
    /// The unknown attributes that a value from a refused module could have.
    doubts: Vec<Diagnostic>,
    expression_count: u32,
}

/// What surrounds the node that is being checked.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub in_function: bool,
    pub in_loop: bool,
    /// Within the iterable of a comprehension, where CPython refuses `:=`.
    pub in_iterable: bool,
    /// What CPython calls the comprehension around it, within this function.
    pub comprehension: Option<&'static str>,
    /// The function's first parameter, where a bare `super()` can take it.
    pub receiver: Option<Name>,
}

pub(super) fn run(
    module: &ast::Module,
    context: &Context<'_>,
    rewriting: Option<&dyn Rewriting>,
) -> Result<Checked, Vec<Diagnostic>> {
    syntax::with_stack(module.depth, || {
        let mut resolution = syntax::resolve(module, context.params);
        let misuses = std::mem::take(&mut resolution.errors);
        let mut checker = Checker {
            context,
            survey: Survey::of(module, &resolution),
            resolution,
            position: Position::default(),
            has_yielded: false,
            doubts: Vec::new(),
            called: vec![false; context.tools.len()],
            rewriting,
            diagnostics: Vec::new(),
            expression_count: 0,
        };
        (checker.survey.attributes).extend(context.attributes.iter().map(|name| &**name));
        misuses
            .into_iter()
            .for_each(|misuse| checker.report(misuse.into()));
        let body = checker.block(&module.body);
        rules::apply(module, context)
            .into_iter()
            .for_each(|broken| checker.report(broken));
        checker.finish(body, module.depth)
    })
}

impl Checker<'_> {
    /// The place in the text that the program's author wrote.
    pub fn place(&self, span: Span) -> Span {
        self.rewriting.map_or(span, |it| it.origin(span))
    }

    pub fn is_full(&self) -> bool {
        self.diagnostics.len() >= MOST_PROBLEMS
    }

    /// Whether to go on looking for what [`Self::doubt`] takes.
    pub fn has_room_for_doubt(&self) -> bool {
        self.doubts.len() < MOST_PROBLEMS
    }

    /// An error that is left out if it may only follow from another.
    pub fn doubt(&mut self, error: Diagnostic) {
        self.doubts.push(error);
    }

    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        let span = self.place(diagnostic.span);
        diagnostic.span = span;
        let has_room =
            self.diagnostics.len() < MOST_PROBLEMS / if diagnostic.is_error() { 1 } else { 2 };
        // What a rewriting left in place it has explained already, and better.
        let explains =
            |found: &Diagnostic| found.is_error() && found.span.cover(span) == found.span;
        if has_room && !self.found_by_rewriting().iter().any(explains) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn found_by_rewriting(&self) -> &[Diagnostic] {
        self.rewriting.map_or(&[], |it| it.diagnostics())
    }

    pub fn error(
        &mut self,
        code: &str,
        span: Span,
        message: impl Into<String>,
        help: impl Into<Help>,
    ) {
        self.report(Diagnostic::error(code, span, message).with_help(help));
    }

    /// Refuses a node that the kit's grammar lacks. `node` is its class in Python's `ast`.
    pub fn allow(&mut self, node: &str, span: Span) {
        let grammar = self.context.grammar;
        if !grammar.allows_node(node) {
            let (what, help) = advice::node(node);
            let message = format!("{what} is not in the `{}` grammar", grammar.name());
            self.error("not-in-grammar", span, message, help);
        }
    }

    /// Refuses Python that no grammar has.
    pub fn foreign(&mut self, construct: ast::Foreign, span: Span) {
        let (code, message, help) = advice::foreign(construct);
        self.error(code, span, message, help);
    }

    /// Advice for something that `fix` can rewrite.
    pub fn or_fix(&self, help: impl Into<Help>) -> Help {
        if self.rewriting.is_some() || !self.context.grammar.has_module("os") {
            return help.into();
        }
        help.into().then(Help::with("; or ", Remedy::Fix))
    }

    pub fn node(&mut self, span: Span, kind: ExprKind) -> Expr {
        self.expression_count += 1;
        Expr {
            id: ExprId(self.expression_count - 1),
            span: self.place(span),
            kind,
        }
    }

    /// Checks something in another position.
    pub fn at<T>(&mut self, position: Position, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.position, position);
        let checked = check(self);
        self.position = outer;
        checked
    }

    fn finish(mut self, body: Vec<Stmt>, depth: usize) -> Result<Checked, Vec<Diagnostic>> {
        let is_explained = self.found_by_rewriting().iter().any(Diagnostic::is_error)
            || self.survey.lacks_module && self.diagnostics.iter().any(Diagnostic::is_error);
        if !is_explained {
            for doubt in std::mem::take(&mut self.doubts) {
                self.report(doubt);
            }
        }
        let is_cut = self.is_full();
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        let unfixed = self.found_by_rewriting().iter();
        diagnostics.extend(unfixed.take(MOST_PROBLEMS).cloned());
        for found in &mut diagnostics {
            found.spell_out(&Remedy::Commands, || advice::commands(self.context.tools));
        }
        diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
        diagnostics.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        if let Some(last) = diagnostics.last().filter(|_| is_cut) {
            let message = format!("only {MOST_PROBLEMS} problems are listed");
            diagnostics.push(Diagnostic::note("too-many-problems", last.span, message));
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(diagnostics);
        }
        let fallback = |&global: &syntax::VarId| {
            Some((
                global,
                self.predefined(&self.resolution.variables[global.0 as usize].name)?,
            ))
        };
        let fallbacks = self
            .resolution
            .globals
            .iter()
            .filter_map(fallback)
            .collect();
        // Messages and sessions go by the author's names. A helper that took one gets the other.
        for (old, new) in self.rewriting.map_or(&[][..], |it| it.renamed()) {
            for global in &self.resolution.globals {
                let name = &mut self.resolution.variables[global.0 as usize].name;
                if **name == **new {
                    *name = old.as_str().into();
                } else if **name == **old {
                    *name = new.as_str().into();
                }
            }
        }
        Ok(Checked {
            body,
            fallbacks,
            scopes: self.resolution.scopes,
            variables: self.resolution.variables,
            globals: self.resolution.globals,
            param_count: self.context.params.len(),
            tools: (0..self.called.len())
                .filter(|&tool| self.called[tool])
                .collect(),
            expression_count: self.expression_count,
            depth,
            warnings: diagnostics,
        })
    }
}

/// What stands where an expression was refused. No such tree leaves the checker.
pub(super) const REFUSED: ExprKind = ExprKind::Constant(Constant::None);
