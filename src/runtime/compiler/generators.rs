//! Generator functions, and the instructions that close a generator once it is dropped.
//!
//! ```python
//! def lines(path):
//!     with open(path) as file:
//!         yield from file
//! first = next(lines("a"))
//! ```
//!
//! CPython closes the generator, and so the file, as `next` returns. Here it would linger in a spent
//! temporary. So a program that has such a generator gets a `Tidy` after each call and around each
//! statement. Any other program pays nothing.

use super::Builder;
use crate::check::{Expr, ExprKind};
use crate::runtime::code::{Op, Register, Source};

impl Builder<'_, '_> {
    /// Ends the call of a generator function, once its arguments are in place.
    pub fn start_generator(&mut self, name: &str) {
        self.is_generator = true;
        self.at(self.span, |this| {
            let (to, name) = (this.temporary(), this.pass.literals.text(name));
            let code = this.scope.0;
            this.emit(Op::StartGenerator { to, code, name });
            this.emit(Op::Return { value: Source(to) });
        });
    }

    /// `yield value`. A statement has no `to`.
    pub fn yield_item(&mut self, value: Option<&Expr>, to: Option<Register>) {
        let value = match value {
            Some(value) => self.operand(value),
            None => self.pass.literals.none(),
        };
        self.code.pauses_in_block |= self.handler.is_some();
        self.code.needs_closing |= self.handler.is_some();
        self.emit(Op::Yield { value });
        if let Some(to) = to {
            self.emit(Op::Receive { to });
        }
    }

    pub fn yield_from(&mut self, iterable: &Expr, to: Register) {
        let iterator = self.iterator(iterable);
        self.code.pauses_in_block |= self.handler.is_some();
        self.code.delegates = true;
        self.code.needs_closing |= self.pass.tidies;
        self.pass.delegates.push(match &iterable.kind {
            ExprKind::Call { callee, .. } if let ExprKind::Name(name) = callee.kind => {
                Some(name.variable)
            }
            _ => None,
        });
        self.emit(Op::Delegate { iterator });
        self.emit(Op::Receive { to });
    }

    /// Lets go of the statement's spent temporaries, and closes the generators that were dropped.
    pub fn tidy(&mut self) {
        if !self.pass.tidies {
            return;
        }
        let (from, to) = (self.top, self.reach.max(self.top));
        match self.previous() {
            Some(Op::Tidy {
                from: done,
                to: until,
            }) if *done <= from && (from == to || to <= *until) => {}
            _ => self.emit(Op::Tidy { from, to }),
        }
    }

    /// The same for one register.
    pub fn let_go(&mut self, register: Register) {
        if self.pass.tidies {
            let (from, to) = (register, register + 1);
            self.emit(Op::Tidy { from, to });
        }
    }
}
