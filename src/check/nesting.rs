//! Bounds on the few shapes whose cost to the later stages is more than their size.
//!
//! A name is looked up in, and captured by, each function around it. A `return` or a `break` repeats
//! the clean-up of each `with` and `try` around it. So 1,000 names inside 300 lambdas cost 300,000.

use crate::base::{Diagnostic, Span};
use crate::syntax::ast::{Class, Comprehension, Expr, ExprKind, Function, Module, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};
use crate::syntax::with_stack;

/// Each keyword of a call is compared with each parameter.
const MAX_PARAMS: usize = 1_000;
/// Levels of nesting that cost nothing, so that a long program of the usual shape never adds up.
const FREE_LEVELS: usize = 4;
const MAX_COST: usize = 250_000;

/// Refuses a program that is past a bound.
pub(super) fn bound(module: &Module) -> Result<(), Diagnostic> {
    let mut nesting = Nesting::default();
    with_stack(module.depth, || nesting.block(&module.body));
    nesting.refusal.map_or(Ok(()), Err)
}

#[derive(Default)]
struct Nesting {
    scopes: usize,
    clean_ups: usize,
    cost: usize,
    refusal: Option<Diagnostic>,
}

impl Nesting {
    fn charge(&mut self, levels: usize, span: Span) {
        self.cost += levels.saturating_sub(FREE_LEVELS);
        if self.cost > MAX_COST {
            let message = "too much of this program is deep inside functions, `with` or `try`";
            self.refuse(
                span,
                message,
                "move the inner parts to functions at the top level",
            );
        }
    }

    fn refuse(&mut self, span: Span, message: &str, help: &str) {
        let refusal = || Diagnostic::error("too-large", span, message).with_help(help);
        self.refusal.get_or_insert_with(refusal);
    }

    fn in_scope(&mut self, walk: impl FnOnce(&mut Self)) {
        let outside = std::mem::take(&mut self.clean_ups);
        self.scopes += 1;
        walk(self);
        self.scopes -= 1;
        self.clean_ups = outside;
    }
}

impl<'t> Visitor<'t> for Nesting {
    fn stmt(&mut self, stmt: &'t Stmt) {
        let more = match &stmt.kind {
            StmtKind::With(items, _) => items.len(),
            StmtKind::Try(_) => 1,
            StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue => {
                self.charge(self.clean_ups, stmt.span);
                0
            }
            StmtKind::Nonlocal(names) => {
                names
                    .iter()
                    .for_each(|name| self.charge(self.scopes, name.span));
                0
            }
            _ => 0,
        };
        self.clean_ups += more;
        visit::walk_stmt(self, stmt);
        self.clean_ups -= more;
    }

    fn expr(&mut self, expr: &'t Expr) {
        if let ExprKind::Name(_) = expr.kind {
            self.charge(self.scopes, expr.span);
        }
        visit::walk_expr(self, expr);
    }

    fn function(&mut self, function: &'t Function) {
        if let Some((name, ..)) = function.params.get(MAX_PARAMS) {
            let message = format!("a function has more than {MAX_PARAMS} parameters");
            self.refuse(name.span, &message, "take `*args` or `**kwargs`");
        }
        self.in_scope(|nesting| visit::walk_function(nesting, function));
    }

    fn class(&mut self, class: &'t Class) {
        self.in_scope(|nesting| nesting.block(&class.body));
    }

    fn comprehension(&mut self, comprehension: &'t Comprehension) {
        self.in_scope(|nesting| visit::walk_comprehension(nesting, comprehension));
    }
}
