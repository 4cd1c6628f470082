//! `ast.NodeVisitor` and `ast.NodeTransformer`, which call a program's methods by the names of nodes.

use std::collections::BTreeSet;

use crate::grade::flow::arguments::Args;
use crate::grade::flow::value::{Atom, Value};
use crate::grade::flow::{At, Flow};

impl Flow<'_> {
    /// `visitor.visit(node)` or `visitor.generic_visit(node)`, where the arguments start with the visitor.
    pub(super) fn visit(&mut self, visitors: &Value, args: &Args, at: At) -> Value {
        self.heap
            .escape(&args.all_from(1).or(&args.named()), at.span);
        for visitor in visitors.objects() {
            // All calls are alike, so one in a pass stands for those that the methods make in turn.
            if self.classes.visited.insert(visitor, self.heap.pass) != Some(self.heap.pass) {
                self.deferred(|flow| flow.call_visit_methods(visitor, at));
            }
        }
        at.input()
    }

    fn call_visit_methods(&mut self, visitor: usize, at: At) {
        let mut names = BTreeSet::from_iter(self.heap.slot_names(visitor));
        let mut next = self.heap.class_of(visitor);
        while let Some(class) = next {
            names.extend(self.heap.slot_names(class));
            // Unmodelled code may have added methods.
            if !self.heap.exposure(class).is_empty() {
                self.heap.escape(&Atom::Object(visitor).into(), at.span);
            }
            next = self.shape(class).base;
        }
        names.retain(|name| {
            name.starts_with("visit_") || matches!(&**name, "visit" | "generic_visit")
        });
        let node = Args::of(vec![at.input()]);
        for name in names {
            let result = self.member(visitor, &name, Some(&node), at);
            self.heap.escape(&result, at.span);
        }
    }
}
