//! The [`Checker`]'s expressions. Its `names`, `attributes` and `calls` have files of their own.

use super::checker::{Checker, Position, REFUSED};
use super::tree::{Clause, Comprehension, DictItem, Element, Expr, ExprKind, FStringPart, Output};
use crate::base::Span;
use crate::syntax::ast::{self, ComprehensionKind, ExprKind as Py};

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        if let Some(node) = node_name(&expr.kind) {
            self.allow(node, expr.span);
        }
        let kind = self.expr_kind(&expr.kind, expr.span);
        self.node(expr.span, kind)
    }

    pub(super) fn boxed(&mut self, expr: &ast::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub(super) fn optional(&mut self, expr: &Option<ast::Expr>) -> Option<Expr> {
        expr.as_ref().map(|expr| self.expr(expr))
    }

    pub(super) fn exprs(&mut self, exprs: &[ast::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr_kind(&mut self, kind: &Py, span: Span) -> ExprKind {
        match kind {
            Py::Constant(constant) => ExprKind::Constant(constant.clone()),
            Py::FString(pieces) => ExprKind::FString(self.pieces(pieces)),
            Py::Name(ident) => self.name(ident),
            Py::List(items) => ExprKind::List(self.elements(items)),
            Py::Tuple(items) => ExprKind::Tuple(self.elements(items)),
            Py::Set(items) => ExprKind::Set(self.elements(items)),
            Py::Dict(entries) => {
                let item = |(key, value): &_| DictItem {
                    key: self.optional(key),
                    value: self.expr(value),
                };
                ExprKind::Dict(entries.iter().map(item).collect())
            }
            Py::Starred(inner) => {
                let help = "put it in a list or a tuple: `[*values]`";
                self.error("syntax", span, "can't use starred expression here", help);
                self.expr(inner).kind
            }
            Py::Comprehension(it) => ExprKind::Comprehension(Box::new(self.comprehension(it))),
            Py::Lambda(it) => ExprKind::Lambda(Box::new(self.function(it, span))),
            Py::Unary(op, operand) => {
                self.allow(op.node_name(), span);
                ExprKind::Unary {
                    op: *op,
                    operand: self.boxed(operand),
                }
            }
            Py::Binary(left, op, right) => {
                self.allow(op.node_name(), span);
                ExprKind::Binary {
                    left: self.boxed(left),
                    op: *op,
                    right: self.boxed(right),
                }
            }
            Py::Bool(op, operands) => {
                self.allow(op.node_name(), span);
                ExprKind::Bool {
                    op: *op,
                    operands: self.exprs(operands),
                }
            }
            Py::Compare(left, rest) => {
                rest.iter()
                    .for_each(|(op, _)| self.allow(op.node_name(), span));
                let left = self.boxed(left);
                let rest = rest
                    .iter()
                    .map(|(op, operand)| (*op, self.expr(operand)))
                    .collect();
                ExprKind::Compare { left, rest }
            }
            Py::Conditional(parts) => {
                let [then, test, orelse] = parts.each_ref().map(|part| self.boxed(part));
                ExprKind::Conditional { test, then, orelse }
            }
            Py::Walrus(name, value) => {
                if self.position.in_iterable {
                    let message = "assignment expression cannot be used in a comprehension iterable expression";
                    self.error("syntax", span, message, "assign it on the line before");
                }
                ExprKind::Walrus {
                    value: self.boxed(value),
                    name: self.binding(name),
                }
            }
            Py::Yield(value) => {
                self.yielding("yield", span);
                ExprKind::Yield(value.as_ref().map(|value| self.boxed(value)))
            }
            Py::YieldFrom(value) => {
                self.yielding("yield from", span);
                ExprKind::YieldFrom(self.boxed(value))
            }
            Py::Attribute(object, label) => self.attribute(object, label, false),
            Py::Subscript(object, index) => ExprKind::Subscript {
                object: self.boxed(object),
                index: self.boxed(index),
            },
            Py::Slice(parts) => {
                let [lower, upper, step] = parts
                    .each_ref()
                    .map(|part| self.optional(part).map(Box::new));
                ExprKind::Slice { lower, upper, step }
            }
            Py::Call(call) => self.call(call),
            Py::Foreign(construct, operands) => {
                self.foreign(*construct, span);
                self.elements(operands);
                REFUSED
            }
        }
    }

    /// The items of a display or a call, which are the only places for a star.
    pub(super) fn elements(&mut self, items: &[ast::Expr]) -> Vec<Element> {
        let element = |item: &ast::Expr| match &item.kind {
            Py::Starred(inner) => {
                self.allow("Starred", item.span);
                Element {
                    value: self.expr(inner),
                    starred: true,
                }
            }
            _ => Element {
                value: self.expr(item),
                starred: false,
            },
        };
        items.iter().map(element).collect()
    }

    fn pieces(&mut self, pieces: &[ast::Piece]) -> Vec<FStringPart> {
        let part = |piece: &ast::Piece| match piece {
            ast::Piece::Text(text) => FStringPart::Text(text.clone()),
            ast::Piece::Field(field) => FStringPart::Field {
                value: self.expr(&field.value),
                conversion: field.conversion,
                spec: self.pieces(&field.spec),
            },
        };
        pieces.iter().map(part).collect()
    }

    fn comprehension(&mut self, it: &ast::Comprehension) -> Comprehension {
        let outer = self.position;
        self.position.comprehension = Some(match it.kind {
            ComprehensionKind::List => "list comprehension",
            ComprehensionKind::Set => "set comprehension",
            ComprehensionKind::Dict(_) => "dict comprehension",
            ComprehensionKind::Generator => "generator expression",
        });
        if matches!(it.kind, ComprehensionKind::Generator) {
            self.position.receiver = None;
        }
        let clause = |(index, (target, iter, conditions)): (usize, &(_, _, Vec<_>))| {
            let iterable = Position {
                in_iterable: true,
                ..if index == 0 { outer } else { self.position }
            };
            Clause {
                iter: self.at(iterable, |checker| checker.expr(iter)),
                target: self.target(target),
                conditions: self.exprs(conditions),
            }
        };
        let clauses = it.clauses.iter().enumerate().map(clause).collect();
        let output = match &it.kind {
            ComprehensionKind::List => Output::List(self.expr(&it.element)),
            ComprehensionKind::Set => Output::Set(self.expr(&it.element)),
            ComprehensionKind::Dict(key) => Output::Dict {
                key: self.expr(key),
                value: self.expr(&it.element),
            },
            ComprehensionKind::Generator => Output::Generator {
                element: self.expr(&it.element),
                scope: self.resolution.scope_of(it.block),
            },
        };
        self.position = outer;
        Comprehension {
            clauses,
            output,
            variables: self.resolution.bound_in(it.block),
        }
    }
}

/// An expression's class in Python's `ast`, unless no grammar can allow it.
fn node_name(kind: &Py) -> Option<&'static str> {
    Some(match kind {
        Py::Constant(_) => "Constant",
        Py::FString(_) => "JoinedStr",
        Py::Name(_) => "Name",
        Py::List(_) => "List",
        Py::Tuple(_) => "Tuple",
        Py::Set(_) => "Set",
        Py::Dict(_) => "Dict",
        Py::Comprehension(it) => match it.kind {
            ComprehensionKind::List => "ListComp",
            ComprehensionKind::Set => "SetComp",
            ComprehensionKind::Dict(_) => "DictComp",
            ComprehensionKind::Generator => "GeneratorExp",
        },
        Py::Lambda(_) => "Lambda",
        Py::Unary(..) => "UnaryOp",
        Py::Binary(..) => "BinOp",
        Py::Bool(..) => "BoolOp",
        Py::Compare(..) => "Compare",
        Py::Conditional(_) => "IfExp",
        Py::Walrus(..) => "NamedExpr",
        Py::Yield(_) => "Yield",
        Py::YieldFrom(_) => "YieldFrom",
        Py::Attribute(..) => "Attribute",
        Py::Subscript(..) => "Subscript",
        Py::Slice(_) => "Slice",
        Py::Call(_) => "Call",
        Py::Starred(_) | Py::Foreign(..) => return None,
    })
}
