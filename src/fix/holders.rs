//! [`Holders`]: which function's result each name is assigned, for `documents` to guess from.

use foldhash::HashSet;

use crate::syntax::ast::{Expr, ExprKind, Module, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};

/// Each variable or attribute that is ever assigned a call, with the last name of the function.
#[derive(Default)]
pub struct Holders<'t> {
    assigned: HashSet<(&'t str, &'t str)>,
    pub uses_xml: bool,
    pub uses_configparser: bool,
}

impl<'t> Holders<'t> {
    pub fn of(module: &'t Module) -> Self {
        let mut holders = Self::default();
        holders.block(&module.body);
        holders
    }

    /// Whether an expression is a call of one of these functions, or has a name that is assigned one.
    pub fn comes_from(&self, expr: &Expr, makers: &str) -> bool {
        let name = expr.as_call().map_or(expr, |call| &call.callee).last_name();
        let mut makers = makers.split(' ');
        makers.any(|maker| maker == name || self.assigned.contains(&(name, maker)))
    }

    fn assign(&mut self, target: &'t Expr, value: &'t Expr) {
        if let Some(call) = value.as_call().filter(|_| !target.last_name().is_empty()) {
            self.assigned
                .insert((target.last_name(), call.callee.last_name()));
        }
    }

    fn mention(&mut self, dotted: &str) {
        self.uses_xml |= super::modules::top(dotted) == "xml";
        self.uses_configparser |= super::modules::top(dotted) == "configparser";
    }
}

impl<'t> Visitor<'t> for Holders<'t> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Import(import) => {
                import.from.iter().for_each(|module| self.mention(module));
                import
                    .aliases
                    .iter()
                    .for_each(|alias| self.mention(&alias.path));
            }
            StmtKind::Assign(targets, value) => {
                targets.iter().for_each(|it| self.assign(it, value))
            }
            StmtKind::AnnAssign(target, Some(value)) => self.assign(target, value),
            StmtKind::With(items, _) => {
                for (value, target) in items {
                    target.iter().for_each(|target| self.assign(target, value));
                }
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn expr(&mut self, expr: &'t Expr) {
        // A preloaded module needs no import.
        if let ExprKind::Attribute(object, label) = &expr.kind
            && (&*label.name == "etree" || label.name.ends_with("ConfigParser"))
        {
            self.mention(object.last_name());
        }
        visit::walk_expr(self, expr);
    }
}
