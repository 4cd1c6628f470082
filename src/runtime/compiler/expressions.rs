//! Expressions, apart from `conditions`, `collections`, `calls` and `functions`.

use super::Builder;
use crate::check::{Expr, ExprKind, FStringPart, Predefined};
use crate::runtime::code::{Field, Format, Op, Register, Source};
use crate::runtime::exc;
use crate::runtime::types::format::Spec;
use crate::runtime::value::{BinaryOp, UnaryOp};

/// The room that an f-string starts with for each of its fields.
const BYTES_PER_FIELD: usize = 12;

impl Builder<'_, '_> {
    /// The expression's value, where it already is or else in a new temporary.
    pub fn operand(&mut self, expr: &Expr) -> Source {
        self.existing(expr)
            .unwrap_or_else(|| Source(self.computed(expr)))
    }

    /// The expression's value in a new temporary.
    pub fn computed(&mut self, expr: &Expr) -> Register {
        let to = self.temporary();
        self.evaluate(expr, to);
        to
    }

    /// The first operand of an instruction that writes `to`. A chain like `a + b + c` then needs
    /// one temporary.
    pub fn first_operand(&mut self, expr: &Expr, to: Register) -> Source {
        if !self.is_temporary(to) {
            return self.operand(expr);
        }
        self.existing(expr).unwrap_or_else(|| {
            self.evaluate(expr, to);
            Source(to)
        })
    }

    /// A literal, or a variable that can be read in place.
    fn existing(&mut self, expr: &Expr) -> Option<Source> {
        let ExprKind::Name(name) = expr.kind else {
            return self.pass.literals.of(expr);
        };
        let mut register = None;
        self.at(expr.span, |this| register = this.read_in_place(name));
        register.map(Source)
    }

    /// Builds a value in several steps. A variable must not see it before the last.
    pub fn build(&mut self, to: Register, steps: impl FnOnce(&mut Self, Register)) {
        let scratch = if self.is_temporary(to) {
            to
        } else {
            self.temporary()
        };
        steps(self, scratch);
        if scratch != to {
            self.emit(Op::Move {
                to,
                from: Source(scratch),
            });
        }
    }

    /// Puts the expression's value in `to`.
    pub fn evaluate(&mut self, expr: &Expr, to: Register) {
        self.at(expr.span, |this| match this.pass.literals.of(expr) {
            Some(from) => this.emit(Op::Copy { to, from }),
            None => this.compute(&expr.kind, to),
        });
        if let ExprKind::Call { .. } | ExprKind::ToolCall { .. } | ExprKind::Comprehension(_) =
            expr.kind
            && !self.has_measured_variable()
        {
            self.tidy();
        }
    }

    /// Whether the last instruction is `len` of a variable, which can have dropped nothing.
    fn has_measured_variable(&self) -> bool {
        matches!(self.code.ops.last(), Some(Op::Length { operand, .. }) if !self.is_temporary(operand.0))
    }

    fn compute(&mut self, kind: &ExprKind, to: Register) {
        match kind {
            ExprKind::Constant(constant) => {
                let from = self.pass.literals.constant(constant);
                self.emit(Op::Copy { to, from });
            }
            ExprKind::Predefined(Predefined::Builtin(name) | Predefined::Module(name)) => {
                let message = self
                    .pass
                    .literals
                    .text(&format!("name '{name}' is not defined"));
                self.raise(&exc::NAME_ERROR, Some(message));
            }
            ExprKind::Name(name) => self.read(*name, to),
            ExprKind::FString(parts) => self.build(to, |this, to| this.f_string(parts, to)),
            ExprKind::List(elements) => {
                self.display(elements, to, |to, items| Op::MakeList { to, items })
            }
            ExprKind::Set(elements) => {
                self.display(elements, to, |to, items| Op::MakeSet { to, items })
            }
            ExprKind::Tuple(elements) => self.tuple(elements, to),
            ExprKind::Dict(items) => self.dict(items, to),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, to),
            ExprKind::Lambda(function) => self.function(function, to, None),
            ExprKind::Member { name, otherwise } => self.member(*name, otherwise.as_deref(), to),
            ExprKind::Super {
                class,
                receiver,
                name,
            } => self.of_super(class, receiver, name, to),
            ExprKind::Unary { op, operand } => self.unary(*op, operand, to),
            ExprKind::Binary { left, op, right } => {
                let (left, right) = (self.first_operand(left, to), self.operand(right));
                self.arithmetic(*op, false, to, left, right);
            }
            ExprKind::Bool { op, operands } => {
                self.build(to, |this, to| this.short_circuit(*op, operands, to))
            }
            ExprKind::Compare { left, rest } => self.comparison(left, rest, to),
            ExprKind::Conditional { test, then, orelse } => {
                self.conditional(test, then, orelse, to)
            }
            ExprKind::Walrus { value, name } => self.build(to, |this, to| {
                this.usage(*name).volatile = true;
                this.evaluate(value, to);
                let copy = this.temporary();
                this.emit(Op::Copy {
                    to: copy,
                    from: Source(to),
                });
                this.bind(*name, Source(copy));
            }),
            ExprKind::Yield(value) => self.yield_item(value.as_deref(), Some(to)),
            ExprKind::YieldFrom(iterable) => self.yield_from(iterable, to),
            ExprKind::Attribute { object, name } => {
                let (object, attribute) = (self.first_operand(object, to), self.attribute(name));
                self.emit(Op::GetAttribute {
                    to,
                    object,
                    attribute,
                });
            }
            ExprKind::Subscript { object, index } => self.subscript(object, index, to),
            ExprKind::Slice { lower, upper, step } => {
                let [start, stop, step] =
                    [lower, upper, step].map(|bound| self.bound(bound.as_deref()));
                self.emit(Op::MakeSlice {
                    to,
                    start,
                    stop,
                    step,
                });
            }
            ExprKind::Call { callee, args } => self.call(callee, args, to),
            ExprKind::ToolCall { tool, args } => self.call_tool(*tool, args, to),
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr, to: Register) {
        let operand = self.first_operand(operand, to);
        self.emit(match op {
            UnaryOp::Not => Op::Not { to, operand },
            op => Op::Unary { op, to, operand },
        });
    }

    pub fn arithmetic(
        &mut self,
        op: BinaryOp,
        in_place: bool,
        to: Register,
        left: Source,
        right: Source,
    ) {
        let amount = self.pass.literals.small(right).and_then(|number| match op {
            BinaryOp::Add => Some(number),
            BinaryOp::Sub => number.checked_neg(),
            _ => None,
        });
        self.emit(match op {
            op if let Some(amount) = amount => Op::Offset {
                op,
                in_place,
                to,
                left,
                right,
                amount,
            },
            BinaryOp::Add => Op::Add {
                in_place,
                to,
                left,
                right,
                unused: self.top,
            },
            BinaryOp::Sub => Op::Sub {
                in_place,
                to,
                left,
                right,
            },
            op => Op::Binary {
                op,
                in_place,
                to,
                left,
                right,
            },
        });
    }

    fn bound(&mut self, bound: Option<&Expr>) -> Source {
        match bound {
            Some(bound) => self.operand(bound),
            None => self.pass.literals.none(),
        }
    }

    fn subscript(&mut self, object: &Expr, index: &Expr, to: Register) {
        let object = self.first_operand(object, to);
        let op = match &index.kind {
            ExprKind::Slice {
                lower,
                upper,
                step: None,
            } => Op::GetSlice {
                to,
                object,
                start: self.bound(lower.as_deref()),
                stop: self.bound(upper.as_deref()),
            },
            _ => Op::GetItem {
                to,
                object,
                key: self.operand(index),
            },
        };
        self.emit(op);
    }

    /// Each field is written as soon as it is evaluated, since a later one may change it.
    fn f_string(&mut self, parts: &[FStringPart], to: Register) {
        let room = |part: &FStringPart| {
            if let FStringPart::Text(text) = part {
                text.len()
            } else {
                BYTES_PER_FIELD
            }
        };
        let capacity = u16::try_from(parts.iter().map(room).sum::<usize>()).unwrap_or(u16::MAX);
        let (mut text, mut last_field) = (String::new(), None);
        for part in parts {
            match part {
                FStringPart::Text(more) => text.push_str(more),
                FStringPart::Field {
                    value,
                    conversion,
                    spec,
                } => self.at(value.span, |this| {
                    let (value, format) = (this.operand(value), this.format(spec));
                    let (field, before) = (
                        this.code.fields.len() as u32,
                        std::mem::take(&mut text).into(),
                    );
                    this.code.fields.push(Field {
                        before,
                        conversion: *conversion,
                        format,
                        after: "".into(),
                    });
                    this.emit(match last_field.replace(field) {
                        None => Op::StartText {
                            capacity,
                            to,
                            field,
                            value,
                        },
                        Some(_) => Op::WriteField {
                            text: to,
                            field,
                            value,
                        },
                    });
                }),
            }
        }
        match last_field {
            Some(field) => self.code.fields[field as usize].after = text.into(),
            None => {
                let from = self.pass.literals.text(&text);
                self.emit(Op::Copy { to, from });
            }
        }
    }

    fn format(&mut self, spec: &[FStringPart]) -> Format {
        match spec {
            [] => Format::Plain,
            [FStringPart::Text(text)] if let Some(spec) = Spec::parse(text) => {
                Format::Fixed(spec, (**text).into())
            }
            _ => {
                let to = self.temporary();
                self.f_string(spec, to);
                Format::Computed(Source(to))
            }
        }
    }
}
