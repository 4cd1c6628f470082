//! The [`Checker`]'s functions, with their decorators, docstrings and `yield`s.

use super::checker::{Checker, Position};
use super::tree::{Expr, Function, Param, ParamKind, Stmt, Symbol};
use crate::base::Span;
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn decorators(&mut self, written: &[ast::Expr]) -> Vec<Expr> {
        let decorator = |decorator: &ast::Expr| {
            self.allow("Decorator", decorator.span);
            self.allow_callee(decorator);
            self.expr(decorator)
        };
        written.iter().map(decorator).collect()
    }

    pub(super) fn function(&mut self, function: &ast::Function, span: Span) -> Function {
        let param = |(ident, kind, default): &(ast::Ident, _, _)| Param {
            name: ident.name.clone(),
            kind: *kind,
            binding: self.binding(ident),
            default: self.optional(default),
        };
        let params: Vec<Param> = function.params.iter().map(param).collect();
        // The parser cannot see that `__a` is `_Owner__a`. Each new name is a later variable.
        for (pair, (ident, ..)) in params.windows(2).zip(function.params.iter().skip(1)) {
            if pair[1].binding.variable <= pair[0].binding.variable {
                let message = format!("duplicate argument '{}' in function definition", ident.name);
                self.error("syntax", ident.span, message, "give it another name");
            }
        }
        let is_positional =
            |it: &&Param| matches!(it.kind, ParamKind::PositionalOnly | ParamKind::Ordinary);
        let inside = Position {
            in_function: true,
            in_iterable: self.position.in_iterable,
            receiver: params.first().filter(is_positional).map(|it| it.binding),
            ..Position::default()
        };
        let outer_has_yielded = std::mem::take(&mut self.has_yielded);
        let body = self.at(inside, |checker| {
            match (&*function.name, &function.body[..]) {
                // A lambda's `return` was never written, so no grammar can refuse it.
                ("<lambda>", [ast::Stmt { span, kind }]) => {
                    vec![Stmt {
                        kind: checker.stmt_kind(kind, *span),
                        span: checker.place(*span),
                    }]
                }
                (_, body) => checker.block(body),
            }
        });
        Function {
            span: self.place(span),
            name: function.name.clone(),
            scope: self.resolution.scope_of(function.block),
            params,
            doc: docstring(&function.body),
            is_generator: std::mem::replace(&mut self.has_yielded, outer_has_yielded),
            body,
        }
    }

    /// Takes note of a `yield` or a `yield from`.
    pub(super) fn yielding(&mut self, word: &str, span: Span) {
        self.has_yielded = true;
        if let Some(comprehension) = self.position.comprehension {
            let message = format!("'yield' inside {comprehension}");
            self.error("syntax", span, message, "write a `for` statement");
        } else if !self.position.in_function {
            let message = format!("'{word}' outside function");
            self.error("syntax", span, message, "put this code in a `def`");
        }
    }
}

/// A body's `__doc__`. Since 3.13, it lacks the margin that its lines after the first share.
pub(super) fn docstring(body: &[ast::Stmt]) -> Option<Symbol> {
    let ast::StmtKind::Expr(first) = &body.first()?.kind else {
        return None;
    };
    let text = expand_tabs(first.as_str()?);
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let lines = || text.split_inclusive('\n');
    let filled = lines()
        .skip(1)
        .filter(|line| !matches!(&line[indent(line)..], "" | "\n"));
    let margin = filled.map(indent).min().unwrap_or(0);
    let widths = std::iter::once(usize::MAX).chain(std::iter::repeat(margin));
    let cut = lines()
        .zip(widths)
        .map(|(line, most)| &line[indent(line).min(most)..]);
    Some(cut.collect())
}

fn expand_tabs(text: &str) -> String {
    let (mut expanded, mut column) = (String::with_capacity(text.len()), 0);
    for c in text.chars() {
        let (shown, times) = if c == '\t' {
            (' ', 8 - column % 8)
        } else {
            (c, 1)
        };
        expanded.extend(std::iter::repeat_n(shown, times));
        column = if matches!(c, '\n' | '\r') {
            0
        } else {
            column + times
        };
    }
    expanded
}
