//! Lowering of expressions. String literals get back what the lexer decoded.

use rustpython_parser::ast as py;

use super::targets::{self, TargetUse};
use super::{Lower, span_of};
use crate::base::Span;
use crate::syntax::ast::{
    Call, Comprehension, ComprehensionKind, Expr, ExprKind, Field, Foreign, Label, Piece, Stmt,
    StmtKind,
};
use crate::syntax::error::{MAX_DEPTH, Parsed, invalid, too_deep};
use crate::syntax::lex::{Literal, Part};
use crate::syntax::{BinaryOp, BoolOp, CompareOp, Constant, UnaryOp};

impl Lower {
    pub(super) fn expr(&mut self, expr: py::Expr) -> Parsed<Expr> {
        let span = span_of(&expr);
        let kind = self.nested(span, |lower| lower.expr_kind(expr, span))?;
        Ok(Expr { span, kind })
    }

    pub(super) fn exprs(&mut self, exprs: impl IntoIterator<Item = py::Expr>) -> Parsed<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn optional(&mut self, expr: Option<Box<py::Expr>>) -> Parsed<Option<Expr>> {
        expr.map(|expr| self.expr(*expr)).transpose()
    }

    pub(super) fn target(&mut self, target: py::Expr, usage: TargetUse) -> Parsed<Expr> {
        let target = self.expr(target)?;
        targets::validate(&target, usage)?;
        Ok(target)
    }

    fn boxed(&mut self, expr: py::Expr) -> Parsed<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    fn expr_kind(&mut self, expr: py::Expr, span: Span) -> Parsed<ExprKind> {
        use py::Expr as Py;
        Ok(match expr {
            Py::Constant(it) => match self.tokens.literals.remove(&span.start) {
                Some(literal) => join_literal(literal, vec![]),
                None => constant(it.value),
            },
            Py::Set(it) => match self.tokens.literals.remove(&span.start) {
                Some(literal) => join_literal(literal, self.exprs(it.elts)?),
                None => ExprKind::Set(self.exprs(it.elts)?),
            },
            Py::Name(it) => ExprKind::Name(self.ident(it.id, span)),
            Py::List(it) => ExprKind::List(self.exprs(it.elts)?),
            Py::Tuple(it) => ExprKind::Tuple(self.exprs(it.elts)?),
            Py::Dict(it) => self.dict(it)?,
            Py::Starred(it) => ExprKind::Starred(self.boxed(*it.value)?),
            Py::ListComp(it) => {
                self.comprehension(ComprehensionKind::List, *it.elt, it.generators)?
            }
            Py::SetComp(it) => {
                self.comprehension(ComprehensionKind::Set, *it.elt, it.generators)?
            }
            Py::GeneratorExp(it) => {
                self.comprehension(ComprehensionKind::Generator, *it.elt, it.generators)?
            }
            Py::DictComp(it) => {
                let kind = ComprehensionKind::Dict(self.expr(*it.key)?);
                self.comprehension(kind, *it.value, it.generators)?
            }
            Py::Lambda(it) => self.lambda(it)?,
            Py::UnaryOp(it) => ExprKind::Unary(unary_op(it.op), self.boxed(*it.operand)?),
            Py::BinOp(it) => ExprKind::Binary(
                self.boxed(*it.left)?,
                binary_op(it.op),
                self.boxed(*it.right)?,
            ),
            Py::BoolOp(it) => {
                let op = if it.op.is_and() {
                    BoolOp::And
                } else {
                    BoolOp::Or
                };
                ExprKind::Bool(op, self.exprs(it.values)?)
            }
            Py::Compare(it) => {
                let left = self.boxed(*it.left)?;
                let ops = it.ops.into_iter().map(compare_op);
                ExprKind::Compare(left, ops.zip(self.exprs(it.comparators)?).collect())
            }
            Py::IfExp(it) => ExprKind::Conditional(Box::new([
                self.expr(*it.body)?,
                self.expr(*it.test)?,
                self.expr(*it.orelse)?,
            ])),
            Py::NamedExpr(it) => match self.expr(*it.target)?.kind {
                ExprKind::Name(name) => ExprKind::Walrus(name, self.boxed(*it.value)?),
                _ => return invalid(span, "cannot use assignment expressions with this target"),
            },
            Py::Attribute(it) => {
                let label = Label {
                    name: self.respelt(it.attr.into()),
                    span: self.name_before(span.end),
                };
                ExprKind::Attribute(self.boxed(*it.value)?, label)
            }
            Py::Subscript(it) => self.subscript(it)?,
            Py::Slice(it) => ExprKind::Slice(Box::new([
                self.optional(it.lower)?,
                self.optional(it.upper)?,
                self.optional(it.step)?,
            ])),
            Py::Call(it) => self.call(it)?,
            Py::Await(it) => ExprKind::Foreign(Foreign::Async, self.exprs([*it.value])?),
            Py::Yield(it) => ExprKind::Yield(self.optional(it.value)?.map(Box::new)),
            Py::YieldFrom(it) => ExprKind::YieldFrom(self.boxed(*it.value)?),
            // The lexer gives the parser no f-string to make these from.
            Py::JoinedStr(_) | Py::FormattedValue(_) => return invalid(span, "invalid syntax"),
        })
    }

    fn dict(&mut self, dict: py::ExprDict) -> Parsed<ExprKind> {
        let mut entries = Vec::with_capacity(dict.values.len());
        for (key, value) in dict.keys.into_iter().zip(dict.values) {
            entries.push((
                key.map(|key| self.expr(key)).transpose()?,
                self.expr(value)?,
            ));
        }
        Ok(ExprKind::Dict(entries))
    }

    fn lambda(&mut self, lambda: py::ExprLambda) -> Parsed<ExprKind> {
        let function = self.function(*lambda.args, |lower| {
            let value = lower.expr(*lambda.body)?;
            Ok(vec![Stmt {
                span: value.span,
                kind: StmtKind::Return(Some(value)),
            }])
        })?;
        Ok(ExprKind::Lambda(Box::new(function)))
    }

    fn subscript(&mut self, subscript: py::ExprSubscript) -> Parsed<ExprKind> {
        let object = self.boxed(*subscript.value)?;
        let mut index = self.expr(*subscript.slice)?;
        if index.is_starred() {
            index = Expr {
                span: index.span,
                kind: ExprKind::Tuple(vec![index]),
            };
        }
        Ok(ExprKind::Subscript(object, Box::new(index)))
    }

    fn call(&mut self, call: py::ExprCall) -> Parsed<ExprKind> {
        let (callee, args) = (self.expr(*call.func)?, self.exprs(call.args)?);
        if args.len() + call.keywords.len() > 1
            && let Some(arg) = args.iter().find(|arg| is_bare_generator(arg))
        {
            return invalid(arg.span, "Generator expression must be parenthesized");
        }
        let mut keywords = Vec::with_capacity(call.keywords.len());
        for keyword in call.keywords {
            let span = self.name_after(span_of(&keyword).start);
            let label = keyword.arg.map(|name| Label {
                name: String::from(name).into(),
                span,
            });
            keywords.push((label, self.expr(keyword.value)?));
        }
        Ok(ExprKind::Call(Box::new(Call {
            callee,
            args,
            keywords,
        })))
    }

    fn comprehension(
        &mut self,
        kind: ComprehensionKind,
        element: py::Expr,
        generators: Vec<py::Comprehension>,
    ) -> Parsed<ExprKind> {
        let element = self.expr(element)?;
        let span = element.span;
        if element.is_starred() {
            return invalid(span, "iterable unpacking cannot be used in comprehension");
        }
        // Each clause is a loop within the one before, and later stages recurse through them.
        self.depth = self.depth.max(self.level + generators.len());
        if self.depth > MAX_DEPTH + 1 {
            return too_deep(span);
        }
        let is_async = generators.iter().any(|clause| clause.is_async);
        let mut clauses = Vec::with_capacity(generators.len());
        for clause in generators {
            let target = self.target(clause.target, TargetUse::Assign)?;
            clauses.push((target, self.expr(clause.iter)?, self.exprs(clause.ifs)?));
        }
        let block = self.new_block();
        let kind = ExprKind::Comprehension(Box::new(Comprehension {
            block,
            kind,
            element,
            clauses,
        }));
        Ok(if is_async {
            ExprKind::Foreign(Foreign::Async, vec![Expr { span, kind }])
        } else {
            kind
        })
    }
}

/// Whether it is a generator expression without parentheses of its own.
pub(super) fn is_bare_generator(arg: &Expr) -> bool {
    matches!(&arg.kind, ExprKind::Comprehension(it) if it.element.span.start == arg.span.start)
}

/// Joins a literal's decoded parts with the expressions of its fields.
fn join_literal(mut literal: Literal, fields: Vec<Expr>) -> ExprKind {
    if literal.has_surrogate {
        return ExprKind::Foreign(Foreign::Surrogate, fields);
    }
    if literal.is_formatted {
        return ExprKind::FString(pieces(literal.parts, &mut fields.into_iter()));
    }
    let text = match literal.parts.pop() {
        Some(Part::Text(it)) => it.text,
        _ => String::new(),
    };
    ExprKind::Constant(if literal.is_bytes {
        Constant::Bytes(text.chars().map(|byte| byte as u8).collect())
    } else {
        Constant::Str(text.into())
    })
}

fn pieces(parts: Vec<Part>, fields: &mut std::vec::IntoIter<Expr>) -> Vec<Piece> {
    let piece = |part| match part {
        Part::Text(it) => (!it.is_empty()).then(|| Piece::Text(it.text.into())),
        Part::Field {
            echoed,
            conversion,
            spec,
            ..
        } => {
            let value = fields.next()?;
            let spec = pieces(spec, fields);
            Some(Piece::Field(Box::new(Field {
                value,
                echoed,
                conversion,
                spec,
            })))
        }
    };
    parts.into_iter().filter_map(piece).collect()
}

fn constant(value: py::Constant) -> ExprKind {
    ExprKind::Constant(match value {
        py::Constant::None => Constant::None,
        py::Constant::Ellipsis => Constant::Ellipsis,
        py::Constant::Bool(flag) => Constant::Bool(flag),
        py::Constant::Float(number) => Constant::Float(number),
        py::Constant::Int(number) => match i64::try_from(&number) {
            Ok(small) => Constant::Int(small),
            Err(_) => Constant::BigInt(Box::new(number)),
        },
        _ => return ExprKind::Foreign(Foreign::Complex, vec![]),
    })
}

pub(super) fn binary_op(op: py::Operator) -> BinaryOp {
    match op {
        py::Operator::Add => BinaryOp::Add,
        py::Operator::Sub => BinaryOp::Sub,
        py::Operator::Mult => BinaryOp::Mul,
        py::Operator::MatMult => BinaryOp::MatMul,
        py::Operator::Div => BinaryOp::Div,
        py::Operator::FloorDiv => BinaryOp::FloorDiv,
        py::Operator::Mod => BinaryOp::Mod,
        py::Operator::Pow => BinaryOp::Pow,
        py::Operator::LShift => BinaryOp::LShift,
        py::Operator::RShift => BinaryOp::RShift,
        py::Operator::BitOr => BinaryOp::BitOr,
        py::Operator::BitXor => BinaryOp::BitXor,
        py::Operator::BitAnd => BinaryOp::BitAnd,
    }
}

fn unary_op(op: py::UnaryOp) -> UnaryOp {
    match op {
        py::UnaryOp::Not => UnaryOp::Not,
        py::UnaryOp::USub => UnaryOp::Neg,
        py::UnaryOp::UAdd => UnaryOp::Pos,
        py::UnaryOp::Invert => UnaryOp::Invert,
    }
}

fn compare_op(op: py::CmpOp) -> CompareOp {
    match op {
        py::CmpOp::Eq => CompareOp::Eq,
        py::CmpOp::NotEq => CompareOp::NotEq,
        py::CmpOp::Lt => CompareOp::Lt,
        py::CmpOp::LtE => CompareOp::LtE,
        py::CmpOp::Gt => CompareOp::Gt,
        py::CmpOp::GtE => CompareOp::GtE,
        py::CmpOp::Is => CompareOp::Is,
        py::CmpOp::IsNot => CompareOp::IsNot,
        py::CmpOp::In => CompareOp::In,
        py::CmpOp::NotIn => CompareOp::NotIn,
    }
}
