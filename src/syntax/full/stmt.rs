//! The [`Flattener`]'s statements.

use rustpython_parser::ast::{self as py, Ranged};

use super::expr::fields;
use super::{Flattener, Item, Kind, span_of};
use crate::base::Span;
use crate::syntax::Constant;

impl Flattener<'_> {
    pub(super) fn block(&mut self, body: &[py::Stmt]) {
        self.list(body, Self::stmt);
    }

    fn stmt(&mut self, stmt: &py::Stmt) {
        use py::Stmt as Py;
        let kind = match stmt {
            Py::Pass(_) => Kind::Pass,
            Py::Break(_) => Kind::Break,
            Py::Continue(_) => Kind::Continue,
            Py::Expr(it) => fields!(self, Expr, expr it.value),
            Py::Return(it) => fields!(self, Return, optional it.value),
            Py::Delete(it) => fields!(self, Delete, exprs it.targets),
            Py::Assign(it) => fields!(self, Assign, exprs it.targets, expr it.value, none),
            Py::AugAssign(it) => {
                fields!(self, AugAssign, expr it.target, operator it.op, expr it.value)
            }
            Py::AnnAssign(it) => {
                fields!(self, AnnAssign, expr it.target, expr it.annotation, optional it.value);
                let is_simple = it.simple && it.target.start() == it.start();
                self.constant(Constant::Int(is_simple.into()));
                Kind::AnnAssign
            }
            Py::TypeAlias(it) => {
                fields!(self, TypeAlias, expr it.name, type_params it.type_params, expr it.value)
            }
            Py::Raise(it) => fields!(self, Raise, optional it.exc, optional it.cause),
            Py::Assert(it) => fields!(self, Assert, expr it.test, optional it.msg),
            Py::Global(it) => fields!(self, Global, names it.names),
            Py::Nonlocal(it) => fields!(self, Nonlocal, names it.names),
            Py::Import(it) => fields!(self, Import, aliases it.names),
            Py::ImportFrom(it) => {
                fields!(self, ImportFrom, optional_name it.module, aliases it.names);
                let level = it.level.map_or(0, |level| level.to_u32());
                self.constant(Constant::Int(level.into()));
                Kind::ImportFrom
            }
            Py::If(it) => return self.branches(it),
            _ => return self.compound(stmt),
        };
        self.node(kind, span_of(stmt));
    }

    fn compound(&mut self, stmt: &py::Stmt) {
        use py::Stmt as Py;
        // The crate has a type for each twin, with the same fields.
        macro_rules! twin {
            (def $kind:ident $it:ident) => {
                fields!(
                    self, $kind, name $it.name, params $it.args, block $it.body,
                    exprs $it.decorator_list, optional $it.returns, none, type_params $it.type_params
                )
            };
            (for $kind:ident $it:ident) => {
                fields!(self, $kind, expr $it.target, expr $it.iter, block $it.body, block $it.orelse, none)
            };
            (try $kind:ident $it:ident) => {
                fields!(
                    self, $kind,
                    block $it.body, handlers $it.handlers, block $it.orelse, block $it.finalbody
                )
            };
        }
        let kind = match stmt {
            Py::FunctionDef(it) => twin!(def FunctionDef it),
            Py::AsyncFunctionDef(it) => twin!(def AsyncFunctionDef it),
            Py::For(it) => twin!(for For it),
            Py::AsyncFor(it) => twin!(for AsyncFor it),
            Py::Try(it) => twin!(try Try it),
            Py::TryStar(it) => twin!(try TryStar it),
            Py::With(it) => fields!(self, With, contexts it.items, block it.body, none),
            Py::AsyncWith(it) => fields!(self, AsyncWith, contexts it.items, block it.body, none),
            Py::While(it) => fields!(self, While, expr it.test, block it.body, block it.orelse),
            Py::Match(it) => fields!(self, Match, subject it, cases it.cases),
            Py::ClassDef(it) => fields!(
                self, ClassDef, name it.name, exprs it.bases, keywords it.keywords, block it.body,
                exprs it.decorator_list, type_params it.type_params
            ),
            _ => return self.none(),
        };
        self.node(kind, self.with_semicolon(stmt));
    }

    /// The place of what ends in a block. A last `;` is part of it.
    fn with_semicolon(&self, node: &impl Ranged) -> Span {
        let span = span_of(node);
        let mut rest = &self.text[span.end as usize..];
        while let [b' ' | b'\t' | b'\x0c', more @ ..] | [b'\\', b'\n', more @ ..] = rest {
            rest = more;
        }
        match rest {
            [b';', more @ ..] => Span::new(span.start as usize, self.text.len() - more.len()),
            _ => span,
        }
    }

    /// It loops, since a chain of `elif`s may be far deeper than any other tree.
    fn branches(&mut self, mut branch: &py::StmtIf) {
        let (mut starts, end) = (Vec::new(), self.with_semicolon(branch).end);
        loop {
            self.expr(&branch.test);
            self.block(&branch.body);
            starts.push(branch.start().into());
            match &branch.orelse[..] {
                [py::Stmt::If(next)] => branch = next,
                orelse => break self.block(orelse),
            }
        }
        while let Some(start) = starts.pop() {
            self.node(Kind::If, Span { start, end });
            if !starts.is_empty() {
                self.items.push(Item::List(1));
            }
        }
    }

    fn aliases(&mut self, aliases: &[py::Alias]) {
        self.list(aliases, |flat, it| {
            let kind = fields!(flat, alias, name it.name, optional_name it.asname);
            flat.node(kind, span_of(it));
        });
    }

    fn contexts(&mut self, items: &[py::WithItem]) {
        self.list(items, |flat, it| {
            let kind = fields!(flat, withitem, expr it.context_expr, optional it.optional_vars);
            flat.mark(kind);
        });
    }

    fn handlers(&mut self, handlers: &[py::ExceptHandler]) {
        self.list(handlers, |flat, py::ExceptHandler::ExceptHandler(it)| {
            let kind = fields!(
                flat, ExceptHandler, optional it.type_, optional_name it.name, block it.body
            );
            flat.node(kind, flat.with_semicolon(it));
        });
    }

    fn cases(&mut self, cases: &[py::MatchCase]) {
        self.list(cases, |flat, it| {
            let kind =
                fields!(flat, match_case, unstarred it.pattern, optional it.guard, block it.body);
            flat.mark(kind);
        });
    }

    /// The crate gives the tuple of `match a, b:` the statement's place, and that of `match a,:` none.
    fn subject(&mut self, stmt: &py::StmtMatch) {
        let items = match &*stmt.subject {
            py::Expr::Tuple(it) if it.start() == stmt.start() => &it.elts[..],
            other => std::slice::from_ref(other),
        };
        let after_keyword = stmt.start().to_u32() + "match".len() as u32;
        let (start, _) = self.marks_from(after_keyword).next().unwrap_or_default();
        let end = items.last().map_or(start, |last| self.end_of(last));
        let tail = self.marks_from(end).take_while(|&(_, byte)| byte != b':');
        let last = tail.last();
        let end = last.map_or(end, |(at, _)| at + 1);
        match (items, last) {
            ([only], Some((_, b','))) => self.wrapped(only, Span { start, end }),
            ([only], _) => self.expr(only),
            _ => {
                self.expr(&stmt.subject);
                self.move_to(Span { start, end });
            }
        }
    }

    /// The lexer has made each default the bound of one more parameter, which starts at the `=`.
    fn type_params(&mut self, params: &[py::TypeParam]) {
        let text = self.text;
        let groups = params.chunk_by(|_, next| text[next.start().to_usize()] == b'=');
        self.list(groups, |flat, group| {
            let kind = match &group[0] {
                py::TypeParam::TypeVar(it) => {
                    fields!(flat, TypeVar, name it.name, optional it.bound)
                }
                py::TypeParam::ParamSpec(it) => fields!(flat, ParamSpec, name it.name),
                py::TypeParam::TypeVarTuple(it) => fields!(flat, TypeVarTuple, name it.name),
            };
            let mut span = span_of(&group[0]);
            if let Some(py::TypeParam::TypeVar(default)) = group.get(1) {
                span.end = default.end().into();
                flat.optional(&default.bound);
                let first = flat.marks_from(default.start().to_u32() + 1).next();
                let is_starred = matches!(first, Some((_, b'*')));
                if group.len() > 2 || is_starred && kind != Kind::TypeVarTuple {
                    flat.refuse(span, "invalid syntax");
                }
                if let Some((start, b'*')) = first {
                    flat.mark(Kind::Load);
                    flat.node(Kind::Starred, Span { start, ..span });
                }
            } else {
                flat.none();
            }
            flat.node(kind, span);
        });
    }
}
