//! [`Growth`] finds the loops whose list may grow under them. The language ends such a loop with an
//! error, so `loops` has it go by position instead, for as many turns as a `while` gets.
//!
//! It goes by names alone. Rewriting a loop that did not need it changes nothing, and one that is
//! missed raises.

use foldhash::HashMap;

use crate::base::Span;
use crate::syntax::BinaryOp;
use crate::syntax::ast::{Expr, ExprKind, Module, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};

/// Of the functions that add to one name, only so many are looked for in a loop.
const MOST_GROWERS: usize = 16;

/// Each name is the last of a dotted one, and each list of offsets is sorted.
#[derive(Default)]
pub struct Growth<'t> {
    /// Where something is added to each name.
    additions: HashMap<&'t str, Vec<u32>>,
    /// The functions that add to each name.
    growers: HashMap<&'t str, Vec<&'t str>>,
    /// Where each name is called.
    calls: HashMap<&'t str, Vec<u32>>,
    function: Option<&'t str>,
}

impl<'t> Growth<'t> {
    pub fn of(module: &'t Module) -> Self {
        let mut growth = Self::default();
        growth.block(&module.body);
        (growth.additions.values_mut())
            .chain(growth.calls.values_mut())
            .for_each(|offsets| offsets.sort_unstable());
        growth
    }

    fn note_addition(&mut self, list: &'t Expr) {
        let name = list.last_name();
        (self.additions.entry(name).or_default()).push(list.span.start);
        if let Some(function) = self.function {
            let growers = self.growers.entry(name).or_default();
            if growers.len() < MOST_GROWERS && !growers.contains(&function) {
                growers.push(function);
            }
        }
    }

    pub fn grows_in(&self, name: &str, body: Span) -> bool {
        let is_in_body = |offsets: Option<&Vec<u32>>| {
            let offsets = offsets.map_or(&[][..], Vec::as_slice);
            let first = offsets.partition_point(|&at| at < body.start);
            offsets.get(first).is_some_and(|&at| at < body.end)
        };
        let mut growers = self.growers.get(name).into_iter().flatten();
        !name.is_empty()
            && (is_in_body(self.additions.get(name))
                || growers.any(|function| is_in_body(self.calls.get(function))))
    }
}

impl<'t> Visitor<'t> for Growth<'t> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        let outer = self.function;
        match &stmt.kind {
            StmtKind::Def(name, _) => self.function = Some(&name.name),
            StmtKind::AugAssign(target, BinaryOp::Add, _) => self.note_addition(target),
            StmtKind::Assign(targets, _) => {
                for target in targets {
                    if let ExprKind::Subscript(list, index) = &target.kind
                        && matches!(index.kind, ExprKind::Slice(_))
                    {
                        self.note_addition(list);
                    }
                }
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
        self.function = outer;
    }

    fn expr(&mut self, expr: &'t Expr) {
        if let Some(call) = expr.as_call() {
            match (&call.callee.kind, call.callee.last_name()) {
                (ExprKind::Attribute(list, _), "append" | "extend" | "insert") => {
                    self.note_addition(list);
                }
                (_, name) => self.calls.entry(name).or_default().push(expr.span.start),
            }
        }
        visit::walk_expr(self, expr);
    }
}
