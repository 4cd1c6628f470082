//! [`apply`] enforces a kit's [`Rules`], and those restrictions of a grammar that concern a
//! program's shape. They have lackpy's meaning, so that its users get the verdicts that they know.

use super::Context;
use super::stmt::keyword;
use crate::base::{Diagnostic, Span};
use crate::kit::{Restriction, Rules};
use crate::syntax::ast::{Call, Expr, ExprKind, Module, Piece, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};

/// Every breach in a program.
pub(super) fn apply(module: &Module, context: &Context<'_>) -> Vec<Diagnostic> {
    let mut judge = Judge {
        context,
        depth: 0,
        calls: 0,
        key: None,
        breaches: Vec::new(),
    };
    if *context.rules != Rules::default() || context.grammar.has_restrictions() {
        judge.block(&module.body);
    }
    judge.breaches
}

struct Judge<'a> {
    context: &'a Context<'a>,
    depth: usize,
    calls: usize,
    /// The place of the `key=` argument that is about to be visited.
    key: Option<Span>,
    breaches: Vec<Diagnostic>,
}

impl Judge<'_> {
    fn breach(&mut self, code: &str, span: Span, demand: &str, help: &str) {
        let message = format!("the kit `{}` allows {demand}", self.context.kit_name);
        self.breaches
            .push(Diagnostic::error(code, span, message).with_help(help));
    }

    fn restrict(&mut self, restriction: Restriction, span: Span, demand: &str, help: &str) {
        let grammar = self.context.grammar;
        if grammar.restricts(restriction) {
            let message = format!("the `{}` grammar allows {demand}", grammar.name());
            self.breaches
                .push(Diagnostic::error("not-in-grammar", span, message).with_help(help));
        }
    }

    fn descend(&mut self, span: Span) {
        if self.context.rules.max_depth == Some(self.depth) {
            let demand = format!("`if`, `for` and `with` to nest only {} deep", self.depth);
            self.breach(
                "max-depth",
                span,
                &demand,
                "join the conditions with `and`, or use a comprehension",
            );
        }
        self.depth += 1;
    }

    fn text(&mut self, text: &str, span: Span) {
        if text.contains("__") {
            let help = "build the text from parts, as in `\"_\" * 2`";
            self.restrict(
                Restriction::NoDunderStrings,
                span,
                "no `__` in a string",
                help,
            );
        }
    }

    fn pieces(&mut self, pieces: &[Piece], span: Span) {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.text(text, span),
                Piece::Field(field) => self.pieces(&field.spec, span),
            }
        }
    }

    fn call(&mut self, call: &Call, span: Span) {
        let rules = self.context.rules;
        if rules.max_calls == Some(self.calls) {
            let demand = format!("only {} calls in a program's text", self.calls);
            self.breach(
                "max-calls",
                span,
                &demand,
                "loop over a list, or split the program in two",
            );
        }
        self.calls += 1;
        self.expr(&call.callee);
        let keywords = call
            .keywords
            .iter()
            .map(|(label, value)| (label.as_ref(), value));
        for (label, argument) in call.args.iter().map(|value| (None, value)).chain(keywords) {
            if rules.no_nested_calls && argument.as_call().is_some() {
                let help = "assign the inner call to a variable first";
                self.breach(
                    "no-nested-calls",
                    argument.span,
                    "no call as an argument of a call",
                    help,
                );
            }
            self.key = label
                .filter(|label| &*label.name == "key")
                .map(|_| argument.span);
            self.expr(argument);
        }
    }
}

impl<'t> Visitor<'t> for Judge<'_> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        let outer = self.depth;
        match &stmt.kind {
            StmtKind::If(branches, orelse) => {
                for (test, body) in branches {
                    self.descend(test.span);
                    self.expr(test);
                    self.block(body);
                }
                self.block(orelse);
            }
            StmtKind::Loop(it) if it.target.is_some() => {
                let span = keyword(stmt.span, "for");
                if self.context.rules.no_loops {
                    self.breach(
                        "no-loops",
                        span,
                        "no `for` loop",
                        "use a comprehension, or write each call out",
                    );
                }
                if !matches!(it.subject.kind, ExprKind::Name(_) | ExprKind::Call(_)) {
                    let demand = "a `for` only over a name or a call";
                    self.restrict(
                        Restriction::ForOverNameOrCall,
                        it.subject.span,
                        demand,
                        "assign it to a variable first",
                    );
                }
                self.descend(span);
                visit::walk_stmt(self, stmt);
            }
            StmtKind::With(..) => {
                self.descend(keyword(stmt.span, "with"));
                visit::walk_stmt(self, stmt);
            }
            StmtKind::Match(..) => {
                self.descend(keyword(stmt.span, "match"));
                visit::walk_stmt(self, stmt);
            }
            _ => visit::walk_stmt(self, stmt),
        }
        self.depth = outer;
    }

    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Call(call) => return self.call(call, expr.span),
            ExprKind::FString(pieces) => self.pieces(pieces, expr.span),
            ExprKind::Lambda(_) if self.key != Some(expr.span) => {
                let demand = "a `lambda` only as a `key=` argument";
                self.restrict(
                    Restriction::LambdaOnlyAsKey,
                    expr.span,
                    demand,
                    "write the expression where it is needed",
                );
            }
            _ => self.text(expr.as_str().unwrap_or_default(), expr.span),
        }
        visit::walk_expr(self, expr);
    }
}
