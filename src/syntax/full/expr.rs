//! The [`Flattener`]'s expressions, parameters and patterns.

use rustpython_parser::ast::{self as py, Ranged};

use super::{Flattener, Item, Kind, span_of};
use crate::base::Span;
use crate::syntax::Constant;

/// The [`Kind`] that has the name of a variant of one of the crate's enums.
macro_rules! namesake {
    ($value:expr, $enum:ident: $($name:ident)*) => {
        match $value { $(py::$enum::$name => Kind::$name,)* }
    };
}

/// Flattens the fields of a node, each with the method that is named, and gives its kind.
macro_rules! fields {
    ($flat:ident, $kind:ident $(, $method:ident $($field:expr)?)*) => {{
        $($flat.$method($(&$field)?);)*
        Kind::$kind
    }};
}
pub(super) use fields;

impl Flattener<'_> {
    pub(super) fn expr(&mut self, expr: &py::Expr) {
        use py::Expr as Py;
        let mut span = span_of(expr);
        let literal = || self.tokens.literals.get(&span.start);
        let kind = match expr {
            Py::Constant(it) => match literal() {
                Some(literal) => self.literal(literal, &[]),
                None => fields!(self, Constant, value it.value, none),
            },
            Py::Set(it) => match literal() {
                Some(literal) => self.literal(literal, &it.elts),
                None => fields!(self, Set, exprs it.elts),
            },
            Py::Name(it) => fields!(self, Name, name it.id, context it.ctx),
            Py::Attribute(it) => {
                fields!(self, Attribute, expr it.value, name it.attr, context it.ctx)
            }
            Py::Subscript(it) => {
                fields!(self, Subscript, expr it.value, index it.slice, context it.ctx)
            }
            Py::Slice(it) => {
                fields!(self, Slice, optional it.lower, optional it.upper, optional it.step)
            }
            Py::Starred(it) => fields!(self, Starred, expr it.value, context it.ctx),
            Py::List(it) => fields!(self, List, exprs it.elts, context it.ctx),
            Py::Tuple(it) => fields!(self, Tuple, exprs it.elts, context it.ctx),
            Py::Dict(it) => {
                self.list(&it.keys, |flat, key| flat.maybe(key.as_ref()));
                fields!(self, Dict, exprs it.values)
            }
            Py::ListComp(it) => fields!(self, ListComp, expr it.elt, clauses it.generators),
            Py::SetComp(it) => fields!(self, SetComp, expr it.elt, clauses it.generators),
            Py::GeneratorExp(it) => fields!(self, GeneratorExp, expr it.elt, clauses it.generators),
            Py::DictComp(it) => {
                fields!(self, DictComp, expr it.key, expr it.value, clauses it.generators)
            }
            Py::BoolOp(it) => {
                self.mark(namesake!(it.op, BoolOp: And Or));
                fields!(self, BoolOp, exprs it.values)
            }
            Py::UnaryOp(it) => {
                self.mark(namesake!(it.op, UnaryOp: Invert Not UAdd USub));
                fields!(self, UnaryOp, expr it.operand)
            }
            Py::BinOp(it) => fields!(self, BinOp, expr it.left, operator it.op, expr it.right),
            Py::Compare(it) => {
                self.expr(&it.left);
                self.list(&it.ops, |flat, op| {
                    flat.mark(namesake!(op, CmpOp: Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn));
                });
                fields!(self, Compare, exprs it.comparators)
            }
            Py::NamedExpr(it) => {
                span.end = self.end_of(expr);
                fields!(self, NamedExpr, expr it.target, expr it.value)
            }
            Py::Lambda(it) => fields!(self, Lambda, params it.args, expr it.body),
            Py::IfExp(it) => fields!(self, IfExp, expr it.test, expr it.body, expr it.orelse),
            Py::Await(it) => fields!(self, Await, expr it.value),
            Py::Yield(it) => fields!(self, Yield, optional it.value),
            Py::YieldFrom(it) => fields!(self, YieldFrom, expr it.value),
            Py::Call(it) => fields!(self, Call, expr it.func, arguments it, keywords it.keywords),
            // The lexer gives the parser no f-string to make these from.
            Py::JoinedStr(_) | Py::FormattedValue(_) => return self.none(),
        };
        self.node(kind, span);
    }

    pub(super) fn exprs(&mut self, exprs: &[py::Expr]) {
        self.list(exprs, Self::expr);
    }

    fn maybe(&mut self, expr: Option<&py::Expr>) {
        match expr {
            Some(expr) => self.expr(expr),
            None => self.none(),
        }
    }

    pub(super) fn optional(&mut self, expr: &Option<Box<py::Expr>>) {
        self.maybe(expr.as_deref());
    }

    fn value(&mut self, value: &py::Constant) {
        let constant = match value {
            py::Constant::Complex { imag, .. } => return self.items.push(Item::Imaginary(*imag)),
            py::Constant::Ellipsis => Constant::Ellipsis,
            py::Constant::Bool(flag) => Constant::Bool(*flag),
            py::Constant::Float(number) => Constant::Float(*number),
            py::Constant::Int(number) => i64::try_from(number)
                .map_or_else(|_| Constant::BigInt(number.clone().into()), Constant::Int),
            _ => Constant::None,
        };
        self.constant(constant);
    }

    fn context(&mut self, context: &py::ExprContext) {
        self.mark(namesake!(context, ExprContext: Load Store Del));
    }

    pub(super) fn operator(&mut self, op: &py::Operator) {
        self.mark(namesake!(
            op, Operator: Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv
        ));
    }

    /// A tuple of one item, where the crate has only the item.
    pub(super) fn wrapped(&mut self, item: &py::Expr, span: Span) {
        self.list([item], Self::expr);
        self.mark(Kind::Load);
        self.node(Kind::Tuple, span);
    }

    fn index(&mut self, index: &py::Expr) {
        match index {
            py::Expr::Starred(it) => self.wrapped(index, span_of(it)),
            _ => self.expr(index),
        }
    }

    /// Gives the latest node another place.
    pub(super) fn move_to(&mut self, place: Span) {
        if let Some(Item::Node(_, span)) = self.items.last_mut() {
            *span = place;
        }
    }

    /// A generator that has no brackets of its own takes those of the call.
    fn arguments(&mut self, call: &py::ExprCall) {
        self.list(&call.args, |flat, arg| {
            flat.expr(arg);
            if let py::Expr::GeneratorExp(it) = arg
                && !flat.is_enclosed(span_of(it), &it.elt)
            {
                let mut after = flat.marks_from(call.func.end().into());
                let start = after.find(|&(_, byte)| byte == b'(').unwrap_or_default().0;
                drop(after);
                let next = flat.marks_from(it.end().into()).next();
                if let Some((_, b',')) = next {
                    flat.refuse(span_of(it), "Generator expression must be parenthesized");
                }
                flat.move_to(Span {
                    start,
                    ..span_of(call)
                });
            }
        });
    }

    pub(super) fn keywords(&mut self, keywords: &[py::Keyword]) {
        self.list(keywords, |flat, it| {
            let kind = fields!(flat, keyword, optional_name it.arg, expr it.value);
            flat.node(kind, span_of(it));
        });
    }

    fn clauses(&mut self, clauses: &[py::Comprehension]) {
        self.list(clauses, |flat, it| {
            let kind = fields!(flat, comprehension, expr it.target, expr it.iter, exprs it.ifs);
            flat.constant(Constant::Int(it.is_async.into()));
            flat.mark(kind);
        });
    }

    fn param(&mut self, param: Option<&py::Arg>) {
        let Some(it) = param else {
            return self.none();
        };
        let kind = fields!(self, arg, name it.arg, optional it.annotation, none);
        self.node(kind, span_of(it));
    }

    pub(super) fn params(&mut self, it: &py::Arguments) {
        let named = |flat: &mut Self, param: &py::ArgWithDefault| flat.param(Some(&param.def));
        if let Some(last) = it.posonlyargs.last() {
            self.needs(8, "Positional-only parameters are", span_of(&last.def));
        }
        self.list(&it.posonlyargs, named);
        self.list(&it.args, named);
        self.param(it.vararg.as_deref());
        self.list(&it.kwonlyargs, named);
        self.list(&it.kwonlyargs, |flat, param| flat.optional(&param.default));
        self.param(it.kwarg.as_deref());
        let positional = it.posonlyargs.iter().chain(&it.args);
        let defaults = positional.filter_map(|param| param.default.as_deref());
        self.list(defaults, Self::expr);
        self.mark(Kind::arguments);
    }

    fn patterns(&mut self, patterns: &[py::Pattern]) {
        self.list(patterns, Self::unstarred);
    }

    pub(super) fn names(&mut self, names: &[py::Identifier]) {
        self.list(names, |flat, name| flat.name(name));
    }

    pub(super) fn pattern(&mut self, pattern: &py::Pattern) {
        use py::Pattern as Py;
        let kind = match pattern {
            Py::MatchValue(it) => fields!(self, MatchValue, compared it.value),
            Py::MatchSingleton(it) => fields!(self, MatchSingleton, value it.value),
            Py::MatchSequence(it) => {
                self.list(&it.patterns, Self::pattern);
                Kind::MatchSequence
            }
            Py::MatchOr(it) => fields!(self, MatchOr, patterns it.patterns),
            Py::MatchStar(it) => fields!(self, MatchStar, optional_name it.name),
            Py::MatchMapping(it) => {
                self.list(&it.keys, Self::compared);
                fields!(self, MatchMapping, patterns it.patterns, optional_name it.rest)
            }
            Py::MatchClass(it) => fields!(
                self, MatchClass,
                expr it.cls, patterns it.patterns, names it.kwd_attrs, patterns it.kwd_patterns
            ),
            Py::MatchAs(it) => {
                match &it.pattern {
                    Some(inner) => self.unstarred(inner),
                    None => self.none(),
                }
                fields!(self, MatchAs, optional_name it.name)
            }
        };
        self.node(kind, span_of(pattern));
    }
}
