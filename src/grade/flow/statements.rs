//! Statements and assignment targets. A jump carries no state; the folder's `mod.rs` says why.

use super::patterns::is_total;
use super::value::{Atom, Value};
use super::variables::{Bindings, Mark};
use super::{At, Flow};
use crate::base::Span;
use crate::check::{
    BinaryOp, Expr, ExprKind, Handler, Predefined, Stmt, StmtKind, Target, TargetKind, WithItem,
};

impl<'a> Flow<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) {
        for stmt in body {
            self.descend(stmt.span, |flow| flow.statement(stmt));
        }
    }

    /// Runs one arm under the test that led to it. It gives nothing if it never reaches its end.
    fn arm(&mut self, test: Option<(&'a Expr, bool)>, body: &'a [Stmt]) -> Option<Bindings> {
        let mark = self.variables.mark();
        if let Some((test, is_true)) = test {
            self.assume(test, is_true);
        }
        self.block(body);
        Some(self.variables.take_branch(mark)).filter(|_| !self.always_leaves(body))
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Pass | StmtKind::Break | StmtKind::Continue => {}
            StmtKind::Expr(expr) => _ = self.eval(expr),
            StmtKind::Assign { value, targets } => {
                let (at, value) = (value.into(), self.eval(value));
                targets
                    .iter()
                    .for_each(|target| self.store(target, value.clone(), at));
            }
            StmtKind::AugAssign { target, op, value } => self.update(target, *op, value, span),
            StmtKind::Delete(targets) => targets.iter().for_each(|target| self.delete(target)),
            StmtKind::If { branches, orelse } => {
                let (mut outcomes, mut last_test) = (Vec::new(), None);
                for branch in branches {
                    last_test = self.test(&branch.test).then_some(&branch.test);
                    outcomes.extend(self.arm(last_test.map(|test| (test, true)), &branch.body));
                }
                outcomes.extend(self.arm(last_test.map(|test| (test, false)), orelse));
                self.join_branches(outcomes, span);
            }
            StmtKind::For {
                iter,
                target,
                body,
                orelse,
            } => {
                let (at, iterable) = (iter.into(), self.eval(iter));
                let elements = self.elements(&iterable, at);
                self.repeat(&elements, at, |flow, element| {
                    flow.store(target, element, at);
                    flow.block(body);
                });
                let unless_broken = self.arm(None, orelse).unwrap_or_default();
                self.widen_variables(unless_broken, span);
            }
            StmtKind::Def {
                decorators,
                function,
                name,
            } => {
                let function = self.decorated(decorators, |flow| flow.closure(function));
                self.assign(*name, function, span);
            }
            StmtKind::Class {
                decorators,
                class,
                name,
            } => {
                let class = self.class_statement(decorators, class);
                self.assign(*name, class, span);
            }
            StmtKind::Match { subject, cases } => self.match_statement(subject, cases),
            StmtKind::Return(value) => {
                let value = value.as_ref().map_or(Value::NONE, |value| self.eval(value));
                self.returned = self.heap.bounded(value.or(&self.returned), span);
            }
            StmtKind::Try {
                body,
                handlers,
                orelse,
                finally,
            } => {
                let mark = self.variables.mark();
                self.attempt(body, handlers, orelse, span);
                if !finally.is_empty() {
                    self.stop_anywhere(mark, span);
                    self.block(finally);
                }
            }
            StmtKind::Raise { exception, cause } => {
                for expr in exception.iter().chain(cause) {
                    let value = self.eval(expr);
                    self.raise(&value, expr.into());
                }
            }
            StmtKind::Assert { test, message } => {
                let may_assume = self.test(test);
                let mark = self.variables.mark();
                if let Some(message) = message {
                    let value = self.eval(message);
                    self.throw(&value, message.span);
                }
                if may_assume && self.variables.mark() == mark {
                    self.assume(test, true);
                }
            }
            StmtKind::With { items, body } => self.with(items, body, span),
        }
    }

    fn with(&mut self, items: &'a [WithItem], body: &'a [Stmt], span: Span) {
        let (mark, mut may_swallow) = (self.variables.mark(), false);
        for item in items {
            let context = self.eval(&item.context);
            let (bound, swallows) = self.enter(&context);
            may_swallow |= swallows;
            if let Some(target) = &item.target {
                self.store(target, bound, (&item.context).into());
            }
        }
        self.block(body);
        if may_swallow {
            self.swallowers.insert(span.start);
            self.stop_anywhere(mark, span);
        }
    }

    /// Goes on as if the code since a mark may have been left at any point.
    fn stop_anywhere(&mut self, mark: Mark, span: Span) {
        let assigned = self.assigned_since(mark, span);
        self.variables.undo(mark);
        self.widen_variables(assigned, span);
    }

    fn attempt(
        &mut self,
        body: &'a [Stmt],
        handlers: &'a [Handler],
        orelse: &'a [Stmt],
        span: Span,
    ) {
        let start = self.variables.mark();
        self.block(body);
        let assigned = self.assigned_since(start, span);
        self.block(orelse);
        let mut outcomes = vec![self.variables.take_branch(start)];
        self.widen_variables(assigned, span);
        for handler in handlers {
            let classes = handler.class.as_ref().map(|class| self.eval(class));
            let mark = self.variables.mark();
            if let Some(name) = handler.name {
                let at = At {
                    expression: u32::MAX,
                    span: handler.span,
                };
                let caught = self.catch(handler.class.as_ref(), &classes.unwrap_or_default(), at);
                self.assign(name, caught, handler.span);
            }
            self.block(&handler.body);
            outcomes.push(self.variables.take_branch(mark));
        }
        self.join_branches(outcomes, span);
    }

    pub(super) fn store(&mut self, target: &'a Target, value: Value, at: At) {
        let at = At {
            span: target.span,
            ..at
        };
        match &target.kind {
            TargetKind::Name(name) => self.assign(*name, value, at.span),
            TargetKind::Subscript { object, index } => {
                let (object, key) = (self.eval(object), self.eval(index));
                self.set_item(&object, &key, is_slice(index), &value, at);
            }
            TargetKind::Attribute { object, name } => {
                let (at, object) = (
                    At {
                        span: at.span,
                        ..(&**object).into()
                    },
                    self.eval(object),
                );
                self.set_attribute(&object, name, Some(&value), at);
            }
            TargetKind::Unpack { targets, star } => {
                let values = self.unpack(&value, targets.len(), *star, at);
                for (target, value) in targets.iter().zip(values) {
                    self.descend(at.span, |flow| flow.store(target, value, at));
                }
            }
        }
    }

    /// `target op= value`.
    fn update(&mut self, target: &'a Target, op: BinaryOp, value: &'a Expr, span: Span) {
        let at = At {
            span,
            ..value.into()
        };
        match &target.kind {
            TargetKind::Name(name) => {
                let old = self.load(*name);
                let (old, operand) = (self.with_shadows(old), self.eval(value));
                let new = self.in_place(&old, op, &operand, at);
                self.assign(*name, new, span);
            }
            TargetKind::Subscript { object, index } => {
                let (object, key) = (self.eval(object), self.eval(index));
                let (old, operand) = (self.get_item(&object, &key, at), self.eval(value));
                let new = self.in_place(&old, op, &operand, at);
                self.set_item(&object, &key, is_slice(index), &new, at);
            }
            TargetKind::Attribute { object, name } => {
                let object = self.eval(object);
                let (old, operand) = (self.attribute(&object, name, at), self.eval(value));
                let new = self.in_place(&old, op, &operand, at);
                self.set_attribute(&object, name, Some(&new), at);
            }
            TargetKind::Unpack { .. } => {
                let operand = self.eval(value);
                self.store(target, operand, at);
            }
        }
    }

    fn delete(&mut self, target: &'a Target) {
        match &target.kind {
            TargetKind::Name(name) => self.unbind(*name, target.span),
            TargetKind::Subscript { object, index } => {
                let (at, container, key) =
                    (At::from(&**index), self.eval(object), self.eval(index));
                self.throw(&key, at.span);
                self.set_item(&container, &Atom::Number.into(), false, &Value::Empty, at);
            }
            TargetKind::Attribute { object, name } => {
                let (at, object) = (At::from(&**object), self.eval(object));
                self.set_attribute(&object, name, None, at);
            }
            TargetKind::Unpack { targets, .. } => {
                targets.iter().for_each(|target| self.delete(target))
            }
        }
    }
}

fn is_slice(index: &Expr) -> bool {
    matches!(index.kind, ExprKind::Slice { .. })
}

/// Whether it is a call of `sys.exit`, `exit` or `quit`, which raise.
fn is_exit(expr: &Expr) -> bool {
    let ExprKind::Call { callee, .. } = &expr.kind else {
        return false;
    };
    match &callee.kind {
        ExprKind::Predefined(Predefined::Builtin(name)) => matches!(&**name, "exit" | "quit"),
        ExprKind::Attribute { object, name } if &**name == "exit" => {
            matches!(&object.kind, ExprKind::Predefined(Predefined::Module(module)) if &**module == "sys")
        }
        _ => false,
    }
}

impl Flow<'_> {
    /// Whether a block that has just been analysed is sure not to run off its end.
    pub(super) fn always_leaves(&self, body: &[Stmt]) -> bool {
        body.last().is_some_and(|last| match &last.kind {
            StmtKind::Return(_) | StmtKind::Raise { .. } | StmtKind::Break | StmtKind::Continue => {
                true
            }
            StmtKind::Expr(expr) => is_exit(expr),
            StmtKind::With { body, .. } => {
                !self.swallowers.contains(&last.span.start) && self.always_leaves(body)
            }
            StmtKind::If { branches, orelse } => {
                self.always_leaves(orelse)
                    && branches
                        .iter()
                        .all(|branch| self.always_leaves(&branch.body))
            }
            StmtKind::Match { cases, .. } => {
                cases.last().is_some_and(is_total)
                    && cases.iter().all(|case| self.always_leaves(&case.body))
            }
            _ => false,
        })
    }
}
