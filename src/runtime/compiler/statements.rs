//! Statements. Those that guard a body (`try`, `with`) and the jumps out of them are in `guards`.

use super::builder::Label;
use super::guards::{BlockKind, Leaving};
use super::{Binder, Builder};
use crate::check::{BinaryOp, Branch, Expr, ExprKind, Stmt, StmtKind, Target, TargetKind};
use crate::runtime::code::{Call, Op, Register, Source};
use crate::runtime::exc;
use crate::runtime::value::Type;

impl Builder<'_, '_> {
    /// The top level, whose last expression is the result.
    pub fn module(&mut self, body: &[Stmt]) {
        let value = match body.split_last() {
            Some((
                Stmt {
                    kind: StmtKind::Expr(result),
                    span,
                },
                before,
            )) => {
                self.statements(before);
                self.span = *span;
                self.operand(result)
            }
            _ => {
                self.statements(body);
                self.pass.literals.none()
            }
        };
        self.emit(Op::Return { value });
    }

    pub fn statements(&mut self, body: &[Stmt]) {
        self.tidy();
        for statement in body {
            let outer = std::mem::take(&mut self.reach);
            self.at(statement.span, |this| this.statement(&statement.kind));
            // Each way through an `if` with an `else` has ended with one.
            if !matches!(&statement.kind, StmtKind::If { orelse, .. } if !orelse.is_empty()) {
                self.tidy();
            }
            self.reach = self.reach.max(outer);
        }
    }

    fn statement(&mut self, statement: &StmtKind) {
        match statement {
            StmtKind::Pass => {}
            StmtKind::Expr(Expr {
                kind: ExprKind::Yield(value),
                ..
            }) => self.yield_item(value.as_deref(), None),
            StmtKind::Expr(expr) => _ = self.operand(expr),
            StmtKind::Assign { value, targets } => self.assignment(value, targets),
            StmtKind::AugAssign { target, op, value } => self.update(target, *op, true, value),
            StmtKind::Delete(targets) => targets.iter().for_each(|target| self.delete(target)),
            StmtKind::If { branches, orelse } => self.choice(branches, orelse),
            StmtKind::For {
                iter,
                target,
                body,
                orelse,
            } => {
                let (iterator, end) = (self.iterator(iter), self.label());
                self.each(iterator, iter, target, |this, next| {
                    this.within(
                        BlockKind::Loop {
                            iterator,
                            next,
                            end,
                        },
                        None,
                        |this| this.statements(body),
                    );
                });
                self.perhaps(|this| this.statements(orelse));
                self.place(end);
            }
            StmtKind::Break => self.leave(Leaving::Break),
            StmtKind::Continue => self.leave(Leaving::Continue),
            StmtKind::Def {
                decorators,
                function,
                name,
            } => {
                let binder = if function.is_generator {
                    Binder::Generator
                } else {
                    Binder::Other
                };
                self.decorated(decorators, (binder, *name), |this, to| {
                    this.function(function, to, Some(*name))
                })
            }
            StmtKind::Class {
                decorators,
                class,
                name,
            } => self.decorated(decorators, (Binder::Other, *name), |this, to| {
                this.class(class, to, *name)
            }),
            StmtKind::Return(value) => self.return_statement(value.as_ref()),
            StmtKind::Try {
                body,
                handlers,
                orelse,
                finally,
            } => self.try_statement(body, handlers, orelse, finally),
            StmtKind::Raise {
                exception: None, ..
            } => self.emit(Op::RaiseAgain),
            StmtKind::Raise {
                exception: Some(exception),
                cause,
            } => {
                let exception = self.operand(exception);
                let cause = cause.as_ref().map(|cause| self.operand(cause));
                self.emit(
                    cause.map_or(Op::Raise { exception }, |cause| Op::RaiseFrom {
                        exception,
                        cause,
                    }),
                );
            }
            StmtKind::Assert { test, message } => {
                let holds = self.label();
                self.branch(test, true, holds);
                self.perhaps(|this| {
                    let message = message.as_ref().map(|message| this.operand(message));
                    this.raise(&exc::ASSERTION_ERROR, message);
                });
                self.place(holds);
            }
            StmtKind::Match { subject, cases } => self.match_statement(subject, cases),
            StmtKind::With { items, body } => self.with_statement(items, body),
        }
    }

    pub fn raise(&mut self, class: &'static Type, message: Option<Source>) {
        let callee = self.pass.literals.class(class);
        let (to, args) = (self.temporary(), self.operands(message));
        self.emit(Op::Call {
            callee,
            call: Call {
                to,
                args,
                keywords: 0,
            },
        });
        self.emit(Op::Raise {
            exception: Source(to),
        });
    }

    fn assignment(&mut self, value: &Expr, targets: &[Target]) {
        let [target] = targets else {
            let (shared, copy) = (self.computed(value), self.temporary());
            for target in targets {
                self.emit(Op::Copy {
                    to: copy,
                    from: Source(shared),
                });
                self.assign(target, Source(copy));
            }
            return self.emit(Op::Unbind { register: shared });
        };
        match (&target.kind, &value.kind) {
            // `s = s + x` grows the text in place, as `s += x` does.
            (
                TargetKind::Name(name),
                ExprKind::Binary {
                    left,
                    op: BinaryOp::Add,
                    right,
                },
            ) if matches!(left.kind, ExprKind::Name(read) if read == *name) => {
                self.at(value.span, |this| {
                    this.update(target, BinaryOp::Add, false, right)
                });
            }
            (TargetKind::Name(_), _) => {
                let to = self.landing(target);
                self.evaluate(value, to);
                self.assign(target, Source(to));
            }
            // `a, b = b, a` needs no tuple.
            (
                TargetKind::Unpack {
                    targets,
                    star: None,
                },
                ExprKind::Tuple(elements),
            ) if targets.len() == elements.len()
                && elements.iter().all(|element| !element.starred) =>
            {
                let values: Vec<Register> = elements
                    .iter()
                    .map(|element| self.computed(&element.value))
                    .collect();
                targets
                    .iter()
                    .zip(values)
                    .for_each(|(target, value)| self.assign(target, Source(value)));
            }
            _ => {
                let value = self.operand(value);
                self.assign(target, value);
            }
        }
    }

    fn choice(&mut self, branches: &[Branch], orelse: &[Stmt]) {
        let end = self.label();
        let arm = |this: &mut Self, otherwise: Label, position: usize| {
            this.perhaps(|this| this.statements(&branches[position].body));
            if position + 1 < branches.len() || !orelse.is_empty() {
                this.emit(Op::Jump { target: end });
            }
            this.place(otherwise);
        };
        // The first test always runs, so what it binds stays certain.
        let otherwise = self.label();
        self.branch(&branches[0].test, false, otherwise);
        arm(self, otherwise, 0);
        self.perhaps(|this| {
            for (position, branch) in branches.iter().enumerate().skip(1) {
                let otherwise = this.label();
                this.branch(&branch.test, false, otherwise);
                arm(this, otherwise, position);
            }
            this.statements(orelse);
        });
        self.place(end);
    }

    /// Puts `iter(iterable)` in a new temporary.
    pub fn iterator(&mut self, iterable: &Expr) -> Register {
        let to = self.temporary();
        self.at(iterable.span, |this| {
            let iterable = this.only_searched(iterable);
            this.emit(Op::Iterate { to, iterable });
        });
        to
    }

    /// A loop. Its test comes last, so that a turn takes one jump. `body` gets the label of the
    /// next turn.
    pub fn each(
        &mut self,
        iterator: Register,
        iterable: &Expr,
        target: &Target,
        body: impl FnOnce(&mut Self, Label),
    ) {
        let (start, next, to) = (self.label(), self.label(), self.landing(target));
        self.emit(Op::Jump { target: next });
        self.place(start);
        self.perhaps(|this| {
            this.assign(target, Source(to));
            body(this, next);
        });
        self.place(next);
        self.at(iterable.span, |this| {
            this.emit(Op::Next {
                steps: 0,
                to,
                iterator,
                target: start,
            })
        });
    }
}
