//! What CPython's parser refuses and the crate takes, and the syntax that an older Python lacks.

use rustpython_parser::ast as py;

use super::{Flattener, Item, Kind, LATEST, span_of};
use crate::base::Span;
use crate::syntax::{Constant, SyntaxErrorKind};

impl Flattener<'_> {
    /// Notes an error. The first one counts.
    pub(super) fn refuse(&mut self, span: Span, message: &str) {
        (self.refusal).get_or_insert_with(|| SyntaxErrorKind::Syntax.at(span, message));
    }

    /// Refuses what came with Python 3.`minor`, if an older one is asked for.
    pub(super) fn needs(&mut self, minor: u8, what: &str, Span { end, .. }: Span) {
        if self.minor < minor {
            let message = format!("{what} only supported in Python 3.{minor} and greater");
            self.refuse(Span { start: end, end }, &message);
        }
    }

    /// For a node whose fields are the latest items.
    pub(super) fn check_version(&mut self, kind: Kind, span: Span) {
        match kind {
            Kind::NamedExpr => self.needs(8, "Assignment expressions are", span),
            Kind::Match => self.needs(10, "Pattern matching is", span),
            Kind::TryStar => self.needs(11, "Exception groups are", span),
            Kind::TypeAlias => self.needs(12, "Type statement is", span),
            Kind::TypeVar | Kind::ParamSpec | Kind::TypeVarTuple => {
                if !matches!(self.items.last(), Some(Item::Constant(Constant::None))) {
                    self.needs(LATEST, "Type parameter defaults are", span);
                }
                self.needs(12, "Type parameter lists are", span);
            }
            _ => {}
        }
    }

    /// For a pattern that is no item of a sequence.
    pub(super) fn unstarred(&mut self, pattern: &py::Pattern) {
        if pattern.is_match_star() {
            let message = "a starred name must be in a sequence pattern";
            self.refuse(span_of(pattern), message);
        }
        self.pattern(pattern);
    }

    /// A value or a key of a pattern.
    pub(super) fn compared(&mut self, value: &py::Expr) {
        if let py::Expr::BinOp(sum) = value {
            let left = sum
                .left
                .as_unary_op_expr()
                .map_or(&sum.left, |it| &it.operand);
            if left
                .as_constant_expr()
                .is_some_and(|it| it.value.is_complex())
            {
                self.refuse(span_of(&**left), "real number required in complex literal");
            }
        }
        self.expr(value);
    }
}
