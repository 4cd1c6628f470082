//! The [`Checker`]'s statements and targets.

use super::advice;
use super::checker::{Checker, Position};
use super::tree::{Branch, Expr, ExprKind, Handler, Stmt, StmtKind, Target, TargetKind, WithItem};
use crate::base::Span;
use crate::syntax::ast::{self, StmtKind as Py};

/// The place of the keyword that a statement starts with.
pub(super) fn keyword(stmt: Span, word: &str) -> Span {
    Span {
        end: stmt.start + word.len() as u32,
        ..stmt
    }
}

impl Checker<'_> {
    pub(super) fn block(&mut self, body: &[ast::Stmt]) -> Vec<Stmt> {
        let mut checked = Vec::with_capacity(body.len());
        for stmt in body {
            checked.extend(self.seed_member(stmt));
            checked.push(self.stmt(stmt));
        }
        checked
    }

    fn stmt(&mut self, stmt: &ast::Stmt) -> Stmt {
        if let Some(node) = node_name(&stmt.kind) {
            self.allow(node, stmt.span);
        }
        Stmt {
            kind: self.stmt_kind(&stmt.kind, stmt.span),
            span: self.place(stmt.span),
        }
    }

    pub(super) fn stmt_kind(&mut self, kind: &Py, span: Span) -> StmtKind {
        match kind {
            Py::Pass | Py::Global(_) | Py::Nonlocal(_) => StmtKind::Pass,
            Py::Break => self.jump("break", span, StmtKind::Break),
            Py::Continue => self.jump("continue", span, StmtKind::Continue),
            Py::Expr(value) => {
                let value = self.expr(value);
                if let ExprKind::Call { callee, .. } = &value.kind {
                    self.refuse_savepoint(callee);
                }
                StmtKind::Expr(value)
            }
            Py::Assign(targets, value) => StmtKind::Assign {
                value: self.expr(value),
                targets: targets.iter().map(|target| self.target(target)).collect(),
            },
            Py::AugAssign(target, op, value) => {
                self.allow(op.node_name(), span);
                StmtKind::AugAssign {
                    target: self.target(target),
                    op: *op,
                    value: self.expr(value),
                }
            }
            Py::AnnAssign(target, value) => match (self.optional(value), self.target(target)) {
                (Some(value), target) => StmtKind::Assign {
                    value,
                    targets: vec![target],
                },
                (None, _) => StmtKind::Pass,
            },
            Py::Delete(written) => {
                let mut targets = Vec::new();
                written
                    .iter()
                    .for_each(|target| flatten(self.target(target), &mut targets));
                StmtKind::Delete(targets)
            }
            Py::Return(value) => {
                if !self.position.in_function {
                    let help = "end the program with `sys.exit()`, or put this code in a `def`";
                    self.error("syntax", span, "'return' outside function", help);
                }
                StmtKind::Return(self.optional(value))
            }
            Py::Raise(exception, cause) => StmtKind::Raise {
                exception: self.optional(exception),
                cause: self.optional(cause),
            },
            Py::Assert(test, message) => StmtKind::Assert {
                test: self.expr(test),
                message: self.optional(message),
            },
            Py::If(branches, orelse) => self.branches(branches, orelse),
            Py::Loop(it) => self.looping(it, span),
            Py::With(items, body) => self.with(items, body),
            Py::Try(it) => self.guarded(it),
            Py::Def(name, function) => StmtKind::Def {
                decorators: self.decorators(&function.decorators),
                function: Box::new(self.function(function, span)),
                name: self.definition(name),
            },
            Py::Class(name, class) => StmtKind::Class {
                decorators: self.decorators(&class.decorators),
                class: Box::new(self.class(class, span)),
                name: self.binding(name),
            },
            Py::Match(subject, cases) => self.matching(subject, cases),
            Py::Import(import) => self.import(import, span),
            Py::Foreign(construct, _, body) => {
                self.foreign(*construct, span);
                self.block(body);
                StmtKind::Pass
            }
        }
    }

    fn jump(&mut self, word: &str, span: Span, kind: StmtKind) -> StmtKind {
        if !self.position.in_loop {
            let help = "use `return` to leave a function, or `sys.exit()` to end the program";
            self.error("syntax", span, format!("'{word}' outside loop"), help);
        }
        kind
    }

    fn branches(
        &mut self,
        written: &[(ast::Expr, Vec<ast::Stmt>)],
        orelse: &[ast::Stmt],
    ) -> StmtKind {
        let branch = |(test, body): &(_, Vec<_>)| Branch {
            test: self.expr(test),
            body: self.block(body),
        };
        StmtKind::If {
            branches: written.iter().map(branch).collect(),
            orelse: self.block(orelse),
        }
    }

    fn looping(&mut self, it: &ast::Loop, span: Span) -> StmtKind {
        let iter = self.expr(&it.subject);
        let target = it.target.as_ref().map(|target| self.target(target));
        let inside = Position {
            in_loop: true,
            ..self.position
        };
        let body = self.at(inside, |checker| checker.block(&it.body));
        let orelse = self.block(&it.orelse);
        let Some(target) = target else {
            let help = self.or_fix("write `for _ in range(n):` with a `break`");
            let message = "`while` is not in the language, since every program must end";
            self.error("while", keyword(span, "while"), message, help);
            return StmtKind::Pass;
        };
        StmtKind::For {
            iter,
            target,
            body,
            orelse,
        }
    }

    fn with(&mut self, written: &[(ast::Expr, Option<ast::Expr>)], body: &[ast::Stmt]) -> StmtKind {
        let item = |(context, target): &(_, Option<_>)| WithItem {
            context: self.expr(context),
            target: target.as_ref().map(|target| self.target(target)),
        };
        let items = Vec::from_iter(written.iter().map(item));
        (items.iter()).for_each(|item| self.refuse_savepoint(&item.context));
        StmtKind::With {
            items,
            body: self.block(body),
        }
    }

    /// For a place where `savepoint` would guard nothing.
    fn refuse_savepoint(&mut self, expr: &Expr) {
        if expr.predefined_path().as_deref() == Some("savepoint") {
            let help = "write `with savepoint():` above the block; to take its writes back, raise";
            self.error(
                "bare-savepoint",
                expr.span,
                "this starts no savepoint",
                help,
            );
        }
    }

    fn guarded(&mut self, it: &ast::Try) -> StmtKind {
        let body = self.block(&it.body);
        let mut handlers = Vec::new();
        for (index, handler) in it.handlers.iter().enumerate() {
            if handler.class.is_none() && index + 1 < it.handlers.len() {
                let span = keyword(handler.span, "except");
                self.error(
                    "syntax",
                    span,
                    "default 'except:' must be last",
                    "move it below the others",
                );
            }
            handlers.push(Handler {
                span: self.place(handler.span),
                class: self.optional(&handler.class),
                name: handler.name.as_ref().map(|name| self.binding(name)),
                body: self.block(&handler.body),
            });
        }
        StmtKind::Try {
            body,
            handlers,
            orelse: self.block(&it.orelse),
            finally: self.block(&it.finally),
        }
    }

    fn import(&mut self, import: &ast::Import, span: Span) -> StmtKind {
        let (help, is_fixable) = advice::import(import, self.context.grammar);
        let help = if is_fixable { self.or_fix(help) } else { help };
        self.error("import", span, "`import` is not in the language", help);
        StmtKind::Pass
    }

    pub(super) fn target(&mut self, target: &ast::Expr) -> Target {
        let span = target.span;
        let kind = match &target.kind {
            ast::ExprKind::Name(ident) => TargetKind::Name(self.binding(ident)),
            ast::ExprKind::Subscript(object, index) => {
                self.allow("Subscript", span);
                TargetKind::Subscript {
                    object: self.boxed(object),
                    index: self.boxed(index),
                }
            }
            ast::ExprKind::Attribute(object, label) => {
                self.allow("Attribute", span);
                TargetKind::Attribute {
                    object: self.stored_attribute(object, label),
                    name: label.name.clone(),
                }
            }
            ast::ExprKind::List(items) | ast::ExprKind::Tuple(items) => self.unpacking(items),
            // The parser lets nothing else through but a star.
            _ => {
                let message = "starred assignment target must be in a list or tuple";
                self.error("syntax", span, message, "add a comma: `*rest, = values`");
                self.unpacking(std::slice::from_ref(target))
            }
        };
        Target {
            span: self.place(span),
            kind,
        }
    }

    fn unpacking(&mut self, items: &[ast::Expr]) -> TargetKind {
        let (mut targets, mut star) = (Vec::new(), None);
        for (index, item) in items.iter().enumerate() {
            let ast::ExprKind::Starred(inner) = &item.kind else {
                targets.push(self.target(item));
                continue;
            };
            self.allow("Starred", item.span);
            if star.replace(index).is_some() {
                let message = "multiple starred expressions in assignment";
                self.error("syntax", item.span, message, "star only one target");
            }
            targets.push(self.target(inner));
        }
        TargetKind::Unpack { targets, star }
    }
}

fn flatten(target: Target, into: &mut Vec<Target>) {
    match target.kind {
        TargetKind::Unpack { targets, .. } => {
            targets.into_iter().for_each(|inner| flatten(inner, into))
        }
        _ => into.push(target),
    }
}

/// A statement's class in Python's `ast`, unless no grammar can allow it.
fn node_name(kind: &Py) -> Option<&'static str> {
    Some(match kind {
        Py::Pass => "Pass",
        Py::Break => "Break",
        Py::Continue => "Continue",
        Py::Expr(_) => "Expr",
        Py::Assign(..) => "Assign",
        Py::AugAssign(..) => "AugAssign",
        Py::AnnAssign(..) => "AnnAssign",
        Py::Delete(_) => "Delete",
        Py::Return(_) => "Return",
        Py::Raise(..) => "Raise",
        Py::Assert(..) => "Assert",
        Py::If(..) => "If",
        Py::Loop(it) => it.target.as_ref().map(|_| "For")?,
        Py::With(..) => "With",
        Py::Try(_) => "Try",
        Py::Def(..) => "FunctionDef",
        Py::Class(..) => "ClassDef",
        Py::Match(..) => "Match",
        Py::Global(_) => "Global",
        Py::Nonlocal(_) => "Nonlocal",
        Py::Import(_) | Py::Foreign(..) => return None,
    })
}
