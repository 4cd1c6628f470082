//! [`Visitor`]: a walk over the syntax tree, in which each pass handles only the nodes it cares for.

use super::ast::{
    Class, Comprehension, ComprehensionKind, Expr, ExprKind, Function, Ident, Pattern, PatternKind,
    Piece, Stmt, StmtKind,
};

/// A walk over a tree that lives for `'t`. Each method's default visits the node's children.
pub trait Visitor<'t>: Sized {
    fn block(&mut self, body: &'t [Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        walk_stmt(self, stmt);
    }

    fn expr(&mut self, expr: &'t Expr) {
        walk_expr(self, expr);
    }

    /// Something that is assigned to or deleted.
    fn target(&mut self, target: &'t Expr) {
        walk_target(self, target);
    }

    /// A mention of a name that binds or deletes it.
    fn binding(&mut self, _ident: &'t Ident) {}

    /// The parameters and the body. The defaults were visited before, as they belong outside.
    fn function(&mut self, function: &'t Function) {
        walk_function(self, function);
    }

    /// The body. The decorators and the bases were visited before, as they belong outside.
    fn class(&mut self, class: &'t Class) {
        self.block(&class.body);
    }

    /// All but the first iterable, which was visited before, as it belongs outside.
    fn comprehension(&mut self, comprehension: &'t Comprehension) {
        walk_comprehension(self, comprehension);
    }
}

fn each<'t>(visitor: &mut impl Visitor<'t>, exprs: impl IntoIterator<Item = &'t Expr>) {
    exprs.into_iter().for_each(|expr| visitor.expr(expr));
}

/// Visits a statement's children.
pub fn walk_stmt<'t>(visitor: &mut impl Visitor<'t>, stmt: &'t Stmt) {
    match &stmt.kind {
        StmtKind::Pass | StmtKind::Break | StmtKind::Continue => {}
        StmtKind::Global(_) | StmtKind::Nonlocal(_) => {}
        StmtKind::Expr(value) => visitor.expr(value),
        StmtKind::Assign(targets, value) => {
            targets.iter().for_each(|target| visitor.target(target));
            visitor.expr(value);
        }
        StmtKind::AugAssign(target, _, value) => {
            visitor.target(target);
            visitor.expr(value);
        }
        StmtKind::AnnAssign(target, value) => {
            visitor.target(target);
            each(visitor, value);
        }
        StmtKind::Delete(targets) => targets.iter().for_each(|target| visitor.target(target)),
        StmtKind::Return(value) => each(visitor, value),
        StmtKind::Raise(exception, cause) => each(visitor, exception.iter().chain(cause)),
        StmtKind::Assert(test, message) => each(visitor, [test].into_iter().chain(message)),
        StmtKind::If(branches, orelse) => {
            for (test, body) in branches {
                visitor.expr(test);
                visitor.block(body);
            }
            visitor.block(orelse);
        }
        StmtKind::Loop(it) => {
            it.target.iter().for_each(|target| visitor.target(target));
            visitor.expr(&it.subject);
            visitor.block(&it.body);
            visitor.block(&it.orelse);
        }
        StmtKind::With(items, body) => {
            for (context, target) in items {
                visitor.expr(context);
                target.iter().for_each(|target| visitor.target(target));
            }
            visitor.block(body);
        }
        StmtKind::Try(it) => {
            visitor.block(&it.body);
            for handler in &it.handlers {
                each(visitor, &handler.class);
                handler.name.iter().for_each(|name| visitor.binding(name));
                visitor.block(&handler.body);
            }
            visitor.block(&it.orelse);
            visitor.block(&it.finally);
        }
        StmtKind::Def(name, function) => {
            visitor.binding(name);
            define(visitor, function);
        }
        StmtKind::Class(name, class) => {
            each(
                visitor,
                class
                    .decorators
                    .iter()
                    .chain(&class.bases)
                    .chain(&class.keywords),
            );
            visitor.class(class);
            visitor.binding(name);
        }
        StmtKind::Match(subject, cases) => {
            visitor.expr(subject);
            for case in cases {
                walk_pattern(visitor, &case.pattern);
                each(visitor, &case.guard);
                visitor.block(&case.body);
            }
        }
        StmtKind::Import(import) => {
            import
                .aliases
                .iter()
                .for_each(|alias| visitor.binding(&alias.binding));
        }
        StmtKind::Foreign(_, names, body) => {
            names.iter().for_each(|name| visitor.binding(name));
            visitor.block(body);
        }
    }
}

fn define<'t>(visitor: &mut impl Visitor<'t>, function: &'t Function) {
    each(visitor, &function.decorators);
    each(
        visitor,
        function.params.iter().flat_map(|(_, _, default)| default),
    );
    visitor.function(function);
}

/// Visits a function's parameters and body.
pub fn walk_function<'t>(visitor: &mut impl Visitor<'t>, function: &'t Function) {
    function
        .params
        .iter()
        .for_each(|(name, ..)| visitor.binding(name));
    visitor.block(&function.body);
}

/// Visits the names that a target binds and the expressions that it evaluates.
pub fn walk_target<'t>(visitor: &mut impl Visitor<'t>, target: &'t Expr) {
    match &target.kind {
        ExprKind::Name(ident) => visitor.binding(ident),
        ExprKind::Starred(inner) => visitor.target(inner),
        ExprKind::List(items) | ExprKind::Tuple(items) => {
            items.iter().for_each(|item| visitor.target(item));
        }
        _ => walk_expr(visitor, target),
    }
}

/// Visits the names that a pattern binds and the expressions that it evaluates.
fn walk_pattern<'t>(visitor: &mut impl Visitor<'t>, pattern: &'t Pattern) {
    match &pattern.kind {
        PatternKind::Value(value) => visitor.expr(value),
        PatternKind::Singleton(_) => {}
        PatternKind::As(inner, name) => {
            inner.iter().for_each(|it| walk_pattern(visitor, it));
            name.iter().for_each(|name| visitor.binding(name));
        }
        PatternKind::Star(name) => name.iter().for_each(|name| visitor.binding(name)),
        PatternKind::Or(items) | PatternKind::Sequence(items) => {
            items.iter().for_each(|it| walk_pattern(visitor, it));
        }
        PatternKind::Mapping(entries, rest) => {
            for (key, value) in entries {
                visitor.expr(key);
                walk_pattern(visitor, value);
            }
            rest.iter().for_each(|name| visitor.binding(name));
        }
        PatternKind::Class(class, positional, keywords) => {
            visitor.expr(class);
            let all = positional.iter().chain(keywords.iter().map(|(_, it)| it));
            all.for_each(|it| walk_pattern(visitor, it));
        }
    }
}

/// Visits all of a comprehension but its first iterable.
pub fn walk_comprehension<'t>(visitor: &mut impl Visitor<'t>, comprehension: &'t Comprehension) {
    for (position, (target, iter, conditions)) in comprehension.clauses.iter().enumerate() {
        visitor.target(target);
        each(
            visitor,
            (position > 0).then_some(iter).into_iter().chain(conditions),
        );
    }
    if let ComprehensionKind::Dict(key) = &comprehension.kind {
        visitor.expr(key);
    }
    visitor.expr(&comprehension.element);
}

/// Visits an expression's children.
pub fn walk_expr<'t>(visitor: &mut impl Visitor<'t>, expr: &'t Expr) {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Name(_) => {}
        ExprKind::FString(pieces) => walk_pieces(visitor, pieces),
        ExprKind::List(items)
        | ExprKind::Tuple(items)
        | ExprKind::Set(items)
        | ExprKind::Bool(_, items)
        | ExprKind::Foreign(_, items) => each(visitor, items),
        ExprKind::Dict(entries) => {
            each(
                visitor,
                entries
                    .iter()
                    .flat_map(|(key, value)| key.iter().chain([value])),
            );
        }
        ExprKind::Yield(value) => each(visitor, value.as_deref()),
        ExprKind::Starred(inner)
        | ExprKind::YieldFrom(inner)
        | ExprKind::Unary(_, inner)
        | ExprKind::Attribute(inner, _) => {
            visitor.expr(inner);
        }
        ExprKind::Comprehension(comprehension) => {
            each(
                visitor,
                comprehension.clauses.first().map(|(_, iter, _)| iter),
            );
            visitor.comprehension(comprehension);
        }
        ExprKind::Lambda(function) => define(visitor, function),
        ExprKind::Binary(left, _, right) | ExprKind::Subscript(left, right) => {
            each(visitor, [&**left, &**right]);
        }
        ExprKind::Compare(left, rest) => {
            visitor.expr(left);
            each(visitor, rest.iter().map(|(_, operand)| operand));
        }
        ExprKind::Conditional(parts) => each(visitor, parts.iter()),
        ExprKind::Walrus(name, value) => {
            visitor.binding(name);
            visitor.expr(value);
        }
        ExprKind::Slice(parts) => each(visitor, parts.iter().flatten()),
        ExprKind::Call(call) => {
            visitor.expr(&call.callee);
            each(
                visitor,
                call.args
                    .iter()
                    .chain(call.keywords.iter().map(|(_, value)| value)),
            );
        }
    }
}

fn walk_pieces<'t>(visitor: &mut impl Visitor<'t>, pieces: &'t [Piece]) {
    for piece in pieces {
        if let Piece::Field(field) = piece {
            visitor.expr(&field.value);
            walk_pieces(visitor, &field.spec);
        }
    }
}
