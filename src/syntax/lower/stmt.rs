//! Lowering of statements.

use rustpython_parser::ast as py;

use super::targets::TargetUse;
use super::{Lower, expr, span_of};
use crate::base::Span;
use crate::syntax::ParamKind;
use crate::syntax::ast::{
    Alias, Except, Expr, Foreign, Function, Ident, Import, Loop, Stmt, StmtKind, Try,
};
use crate::syntax::error::Parsed;

impl Lower {
    pub(super) fn block(&mut self, body: Vec<py::Stmt>) -> Parsed<Vec<Stmt>> {
        body.into_iter().map(|stmt| self.stmt(stmt)).collect()
    }

    fn stmt(&mut self, stmt: py::Stmt) -> Parsed<Stmt> {
        let span = span_of(&stmt);
        let kind = self.nested(span, |lower| lower.stmt_kind(stmt, span))?;
        Ok(Stmt { span, kind })
    }

    fn stmt_kind(&mut self, stmt: py::Stmt, span: Span) -> Parsed<StmtKind> {
        let within =
            |construct, kind| StmtKind::Foreign(construct, vec![], vec![Stmt { span, kind }]);
        Ok(match stmt {
            py::Stmt::Pass(_) => StmtKind::Pass,
            py::Stmt::Break(_) => StmtKind::Break,
            py::Stmt::Continue(_) => StmtKind::Continue,
            py::Stmt::Expr(it) => StmtKind::Expr(self.expr(*it.value)?),
            py::Stmt::Assign(it) => StmtKind::Assign(
                self.targets(it.targets, TargetUse::Assign)?,
                self.expr(*it.value)?,
            ),
            py::Stmt::AugAssign(it) => StmtKind::AugAssign(
                self.target(*it.target, TargetUse::Augment)?,
                expr::binary_op(it.op),
                self.expr(*it.value)?,
            ),
            py::Stmt::AnnAssign(it) => {
                let target = self.target(*it.target, TargetUse::Annotate)?;
                let annotation = self.expr(*it.annotation)?;
                // The crate calls `(x): int` simple too.
                if target.span.start == span.start {
                    self.note_annotation(&target, &annotation);
                }
                StmtKind::AnnAssign(target, self.optional(it.value)?)
            }
            py::Stmt::Delete(it) => StmtKind::Delete(self.targets(it.targets, TargetUse::Delete)?),
            py::Stmt::Return(it) => StmtKind::Return(self.optional(it.value)?),
            py::Stmt::Raise(it) => {
                StmtKind::Raise(self.optional(it.exc)?, self.optional(it.cause)?)
            }
            py::Stmt::Assert(it) => StmtKind::Assert(self.expr(*it.test)?, self.optional(it.msg)?),
            py::Stmt::If(it) => self.branches(it)?,
            py::Stmt::While(it) => self.looping(None, *it.test, it.body, it.orelse)?,
            py::Stmt::For(it) => self.looping(Some(*it.target), *it.iter, it.body, it.orelse)?,
            py::Stmt::AsyncFor(it) => within(
                Foreign::Async,
                self.looping(Some(*it.target), *it.iter, it.body, it.orelse)?,
            ),
            py::Stmt::With(it) => self.with(it.items, it.body)?,
            py::Stmt::AsyncWith(it) => within(Foreign::Async, self.with(it.items, it.body)?),
            py::Stmt::Try(it) => self.guarded(it.handlers, [it.body, it.orelse, it.finalbody])?,
            py::Stmt::TryStar(it) => {
                let kind = self.guarded(it.handlers, [it.body, it.orelse, it.finalbody])?;
                within(Foreign::ExceptStar, kind)
            }
            py::Stmt::FunctionDef(it) => {
                self.optional(it.returns)?;
                self.def(it.name, span, it.decorator_list, *it.args, it.body)?
            }
            py::Stmt::AsyncFunctionDef(it) => within(
                Foreign::Async,
                self.def(it.name, span, it.decorator_list, *it.args, it.body)?,
            ),
            py::Stmt::ClassDef(it) => self.class(it, span)?,
            py::Stmt::Match(it) => self.matching(it, span)?,
            py::Stmt::TypeAlias(it) => {
                let names = it
                    .name
                    .name_expr()
                    .map(|name| self.ident(name.id.clone(), span_of(&name)));
                self.expr(*it.value)?;
                StmtKind::Foreign(Foreign::TypeAlias, names.into_iter().collect(), vec![])
            }
            py::Stmt::Global(it) => StmtKind::Global(self.declared(it.names, span)),
            py::Stmt::Nonlocal(it) => StmtKind::Nonlocal(self.declared(it.names, span)),
            py::Stmt::Import(it) => self.import(None, it.names),
            py::Stmt::ImportFrom(it) => {
                let dots = ".".repeat(it.level.map_or(0, |level| level.to_usize()));
                self.import(
                    Some(dots + it.module.as_deref().unwrap_or_default()),
                    it.names,
                )
            }
        })
    }

    fn targets(&mut self, targets: Vec<py::Expr>, usage: TargetUse) -> Parsed<Vec<Expr>> {
        targets
            .into_iter()
            .map(|target| self.target(target, usage))
            .collect()
    }

    /// Flattens a chain of `elif`s. An `if` that is alone in an `else` means the same.
    fn branches(&mut self, mut chain: py::StmtIf) -> Parsed<StmtKind> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.expr(*chain.test)?, self.block(chain.body)?));
            let is_chained = matches!(&chain.orelse[..], [py::Stmt::If(_)]);
            match chain.orelse.pop_if(|_| is_chained) {
                Some(py::Stmt::If(next)) => chain = next,
                _ => return Ok(StmtKind::If(branches, self.block(chain.orelse)?)),
            }
        }
    }

    fn looping(
        &mut self,
        target: Option<py::Expr>,
        subject: py::Expr,
        body: Vec<py::Stmt>,
        orelse: Vec<py::Stmt>,
    ) -> Parsed<StmtKind> {
        Ok(StmtKind::Loop(Box::new(Loop {
            target: target
                .map(|target| self.target(target, TargetUse::Assign))
                .transpose()?,
            subject: self.expr(subject)?,
            body: self.block(body)?,
            orelse: self.block(orelse)?,
        })))
    }

    fn with(&mut self, items: Vec<py::WithItem>, body: Vec<py::Stmt>) -> Parsed<StmtKind> {
        let mut lowered = Vec::new();
        for item in items {
            let context = self.expr(item.context_expr)?;
            let target = item
                .optional_vars
                .map(|target| self.target(*target, TargetUse::Assign));
            lowered.push((context, target.transpose()?));
        }
        Ok(StmtKind::With(lowered, self.block(body)?))
    }

    fn guarded(
        &mut self,
        clauses: Vec<py::ExceptHandler>,
        blocks: [Vec<py::Stmt>; 3],
    ) -> Parsed<StmtKind> {
        let [body, orelse, finally] = blocks;
        let body = self.block(body)?;
        let mut handlers = Vec::new();
        for py::ExceptHandler::ExceptHandler(clause) in clauses {
            let span = span_of(&clause);
            let class = self.optional(clause.type_)?;
            let class_end = class.as_ref().map_or(span.start, |class| class.span.end);
            let name = clause.name.map(|name| self.ident_after(name, class_end));
            handlers.push(Except {
                span,
                class,
                name,
                body: self.block(clause.body)?,
            });
        }
        let (orelse, finally) = (self.block(orelse)?, self.block(finally)?);
        Ok(StmtKind::Try(Box::new(Try {
            body,
            handlers,
            orelse,
            finally,
        })))
    }

    fn def(
        &mut self,
        name: py::Identifier,
        span: Span,
        decorators: Vec<py::Expr>,
        params: py::Arguments,
        body: Vec<py::Stmt>,
    ) -> Parsed<StmtKind> {
        let ident = self.ident_after(name.clone(), span.start);
        let decorators = self.exprs(decorators)?;
        let class_body = self.class_body.take();
        let function = self.function(params, |lower| lower.block(body))?;
        self.class_body = class_body;
        Ok(StmtKind::Def(
            ident,
            Box::new(Function {
                name: name.as_str().into(),
                decorators,
                ..function
            }),
        ))
    }

    pub(super) fn function(
        &mut self,
        written: py::Arguments,
        body: impl FnOnce(&mut Self) -> Parsed<Vec<Stmt>>,
    ) -> Parsed<Function> {
        let named = |args: Vec<py::ArgWithDefault>, kind| {
            args.into_iter()
                .map(move |arg| (arg.def, kind, arg.default))
        };
        let rest = |arg: Option<Box<py::Arg>>, kind| arg.map(|arg| (*arg, kind, None));
        let all = named(written.posonlyargs, ParamKind::PositionalOnly)
            .chain(named(written.args, ParamKind::Ordinary))
            .chain(rest(written.vararg, ParamKind::Rest))
            .chain(named(written.kwonlyargs, ParamKind::KeywordOnly))
            .chain(rest(written.kwarg, ParamKind::KeywordRest));
        let mut params = Vec::new();
        for (arg, kind, default) in all {
            let start = span_of(&arg).start;
            self.optional(arg.annotation)?;
            params.push((
                self.ident_after(arg.arg, start),
                kind,
                self.optional(default)?,
            ));
        }
        Ok(Function {
            block: self.new_block(),
            name: "<lambda>".into(),
            decorators: vec![],
            params,
            body: body(self)?,
        })
    }

    fn declared(&mut self, names: Vec<py::Identifier>, span: Span) -> Vec<Ident> {
        let mut offset = span.start;
        let place = |name| {
            let ident = self.ident_after(name, offset);
            offset = ident.span.end;
            ident
        };
        names.into_iter().map(place).collect()
    }

    fn import(&mut self, from: Option<String>, names: Vec<py::Alias>) -> StmtKind {
        let mut aliases = Vec::new();
        for alias in names.into_iter().filter(|alias| alias.name.as_str() != "*") {
            let span = span_of(&alias);
            let path = match &from {
                Some(module) => format!("{module}.{}", alias.name),
                None => alias.name.to_string(),
            };
            let first = alias.name.split('.').next().unwrap_or_default();
            let meaning = if from.is_none() && alias.asname.is_none() {
                first
            } else {
                &path
            }
            .into();
            let binding = match alias.asname {
                Some(name) => self.ident(name, self.name_before(span.end)),
                None => self.ident(first, self.name_after(span.start)),
            };
            aliases.push(Alias {
                span,
                path: path.into(),
                meaning,
                binding,
            });
        }
        StmtKind::Import(Import {
            from: from.map(Into::into),
            aliases,
        })
    }
}
