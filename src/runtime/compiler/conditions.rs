//! Comparisons and the operators that short-circuit, both as values and as jumps.

use super::Builder;
use super::builder::Label;
use crate::check::{BoolOp, CompareOp, Expr, ExprKind, UnaryOp};
use crate::runtime::code::{Op, Register, Source};
use crate::runtime::value::Comparison;

/// A comparison operator, by the instruction that it needs.
enum Test {
    Compare(Comparison),
    Is { negated: bool },
    In { negated: bool },
}

impl From<CompareOp> for Test {
    fn from(op: CompareOp) -> Test {
        match op {
            CompareOp::Eq => Test::Compare(Comparison::Eq),
            CompareOp::NotEq => Test::Compare(Comparison::Ne),
            CompareOp::Lt => Test::Compare(Comparison::Lt),
            CompareOp::LtE => Test::Compare(Comparison::Le),
            CompareOp::Gt => Test::Compare(Comparison::Gt),
            CompareOp::GtE => Test::Compare(Comparison::Ge),
            CompareOp::Is | CompareOp::IsNot => Test::Is {
                negated: op == CompareOp::IsNot,
            },
            CompareOp::In | CompareOp::NotIn => Test::In {
                negated: op == CompareOp::NotIn,
            },
        }
    }
}

impl Builder<'_, '_> {
    /// Jumps to `target` if the truth of `test` is `when`.
    pub fn branch(&mut self, test: &Expr, when: bool, target: Label) {
        self.at(test.span, |this| match &test.kind {
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => this.branch(operand, !when, target),
            ExprKind::Bool { op, operands } => {
                let (decisive, past) = (*op == BoolOp::Or, this.label());
                this.in_turn(operands, |this, operand, is_last| {
                    match is_last || when == decisive {
                        true => this.branch(operand, when, target),
                        false => this.branch(operand, decisive, past),
                    }
                });
                this.place(past);
            }
            ExprKind::Compare { left, rest } if let [(op, right)] = &rest[..] => {
                let (left, right) = (this.operand(left), this.right_side(*op, right));
                this.emit(match Test::from(*op) {
                    Test::Compare(op) if let Some(number) = this.pass.literals.small(right) => {
                        let jumps = if when { op } else { op.negated() };
                        Op::JumpIfNumber {
                            when,
                            op,
                            jumps,
                            left,
                            right,
                            number,
                            target,
                        }
                    }
                    Test::Compare(Comparison::Eq) => Op::JumpIfEqual {
                        when,
                        left,
                        right,
                        target,
                    },
                    Test::Compare(op) => Op::JumpIfCompare {
                        when,
                        op,
                        left,
                        right,
                        target,
                    },
                    Test::Is { negated } => Op::JumpIfIs {
                        when: when != negated,
                        left,
                        right,
                        target,
                    },
                    Test::In { negated } => Op::JumpIfIn {
                        when: when != negated,
                        item: left,
                        container: right,
                        target,
                    },
                });
            }
            kind => {
                let test = this.operand(test);
                if let ExprKind::Call { .. } = kind {
                    this.let_shortcut_jump(when, target);
                }
                this.emit(Op::JumpIf { when, test, target });
            }
        });
    }

    /// If the call that was just compiled has a shortcut, lets that do the `JumpIf` that comes next.
    fn let_shortcut_jump(&mut self, when: bool, target: Label) {
        let skipped = 2 + u8::from(self.pass.tidies);
        let Some(position) = self.code.ops.len().checked_sub(skipped.into()) else {
            return;
        };
        let Op::Shortcut {
            shortcut, operands, ..
        } = self.code.ops[position]
        else {
            return;
        };
        let is_spent = |it: &Source| it.literal().is_none() && self.is_temporary(it.0);
        let is_tidy = || matches!(self.code.ops.last(), Some(Op::Tidy { .. }));
        if !self.pass.tidies || is_tidy() && !operands.iter().any(is_spent) {
            self.code.ops[position] = Op::JumpIfShortcut {
                when,
                skipped,
                shortcut,
                operands,
                target,
            };
        }
    }

    /// Compiles steps of which only the first is certain to run. `step` is told whether it has the
    /// last.
    fn in_turn<T>(&mut self, items: &[T], mut step: impl FnMut(&mut Self, &T, bool)) {
        let Some((first, rest)) = items.split_first() else {
            return;
        };
        step(self, first, rest.is_empty());
        self.perhaps(|this| {
            (1..)
                .zip(rest)
                .for_each(|(count, item)| step(this, item, count == rest.len()))
        });
    }

    fn right_side(&mut self, op: CompareOp, right: &Expr) -> Source {
        if let Test::In { .. } = op.into() {
            self.only_searched(right)
        } else {
            self.operand(right)
        }
    }

    /// An operand that is only iterated or searched, so that a list of literals can be a tuple made
    /// once.
    pub fn only_searched(&mut self, expr: &Expr) -> Source {
        match &expr.kind {
            ExprKind::List(elements) if let Some(tuple) = self.pass.literals.tuple_of(elements) => {
                tuple
            }
            _ => self.operand(expr),
        }
    }

    fn compare(&mut self, op: CompareOp, to: Register, left: Source, right: Source) {
        self.emit(match op.into() {
            Test::Compare(op) => Op::Compare {
                op,
                to,
                left,
                right,
            },
            Test::Is { negated } => Op::Is {
                negated,
                to,
                left,
                right,
            },
            Test::In { negated } => Op::In {
                negated,
                to,
                item: left,
                container: right,
            },
        });
    }

    pub fn comparison(&mut self, left: &Expr, rest: &[(CompareOp, Expr)], to: Register) {
        let mut left = self.operand(left);
        if let [(op, right)] = rest {
            let right = self.right_side(*op, right);
            return self.compare(*op, to, left, right);
        }
        self.build(to, |this, to| {
            let end = this.label();
            this.in_turn(rest, |this, (op, right), is_last| {
                let right = this.operand(right);
                this.compare(*op, to, std::mem::replace(&mut left, right), right);
                if !is_last {
                    this.emit(Op::JumpIf {
                        when: false,
                        test: Source(to),
                        target: end,
                    });
                }
            });
            this.place(end);
        });
    }

    pub fn short_circuit(&mut self, op: BoolOp, operands: &[Expr], to: Register) {
        let end = self.label();
        self.in_turn(operands, |this, operand, is_last| {
            this.evaluate(operand, to);
            if !is_last {
                this.emit(Op::JumpIf {
                    when: op == BoolOp::Or,
                    test: Source(to),
                    target: end,
                });
            }
        });
        self.place(end);
    }

    pub fn conditional(&mut self, test: &Expr, then: &Expr, orelse: &Expr, to: Register) {
        let (otherwise, end) = (self.label(), self.label());
        self.branch(test, false, otherwise);
        self.perhaps(|this| this.evaluate(then, to));
        self.emit(Op::Jump { target: end });
        self.place(otherwise);
        self.perhaps(|this| this.evaluate(orelse, to));
        self.place(end);
    }
}
