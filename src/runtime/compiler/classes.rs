//! Classes and decorators, which need no instructions of their own.
//!
//! A class body is a function that returns its variables, and a native makes the class of them:
//!
//! ```text
//! class Job(Base):            def body():
//!     path: str = "a"             path = "a"
//!                                 return (cell, "__doc__", None, "path", path)
//!                             Job = DEFINE(offset, "Job", (Base,), ("path", Plain), body())
//! ```

use super::{Binder, Builder};
use crate::check::{Class, Expr, Name};
use crate::runtime::code::{Call, Op, Register, Source};
use crate::runtime::types::classes::{DEFINE, lookup};

impl Builder<'_, '_> {
    /// Binds `name` to what `define` puts in a register, once the decorators have had it.
    pub fn decorated(
        &mut self,
        decorators: &[Expr],
        (binder, name): (Binder, Name),
        define: impl FnOnce(&mut Self, Register),
    ) {
        let callees: Vec<Register> = decorators.iter().map(|it| self.computed(it)).collect();
        let to = self.temporary();
        define(self, to);
        for (decorator, callee) in decorators.iter().zip(callees).rev() {
            self.at(decorator.span, |this| {
                this.call_plainly(Source(callee), [Source(to)], to)
            });
        }
        let binder = if decorators.is_empty() {
            binder
        } else {
            Binder::Other
        };
        self.bind_by(binder, name, Source(to));
    }

    /// `binding` is the variable that the statement binds.
    pub fn class(&mut self, class: &Class, to: Register, binding: Name) {
        let bases: Vec<Register> = class.bases.iter().map(|it| self.computed(it)).collect();
        let bases = self.tuple_of(bases.into_iter().map(Source).collect());
        let qualified = self.qualified(&class.name, Some(binding));

        self.enclose(class.scope);
        let mut body = self.inner(class.scope, &class.name, format!("{qualified}."));
        body.code.start = class.span.start;
        body.statements(&class.body);
        body.return_members(class);
        body.finish();

        let name = self.pass.literals.text(&qualified);
        let defaults = self.operands([]);
        self.emit(Op::MakeFunction {
            to,
            code: class.scope.0,
            name,
            defaults,
        });
        self.call_plainly(Source(to), [], to);

        let literals = &mut self.pass.literals;
        let fields = (class.fields.iter())
            .flat_map(|it| [literals.text(&it.name), literals.number(it.kind as i64)])
            .collect();
        let (define, fields) = (self.pass.literals.native(&DEFINE), self.tuple_of(fields));
        let start = self.pass.literals.number(class.span.start.into());
        self.call_plainly(define, [start, name, bases, fields, Source(to)], to);
    }

    /// A member that is unbound is so in the tuple too.
    fn return_members(&mut self, class: &Class) {
        let none = self.pass.literals.none();
        let cell = class.cell.map(|cell| Source(self.register(cell.slot)));
        let doc = class.doc.as_ref().map(|doc| self.pass.literals.text(doc));
        let key = self.pass.literals.text("__doc__");
        let mut items = vec![cell.unwrap_or(none), key, doc.unwrap_or(none)];
        for (name, member) in &class.members {
            items.push(self.pass.literals.text(name));
            items.push(Source(self.register(member.slot)));
        }
        let value = self.tuple_of(items);
        self.emit(Op::Return { value });
    }

    /// A class body reads its own variable, or `otherwise` while that is unbound.
    pub fn member(&mut self, name: Name, otherwise: Option<&Expr>, to: Register) {
        let Some(otherwise) = otherwise.filter(|_| !self.is_bound(name)) else {
            let register = self.register(name.slot);
            self.emit(Op::CheckBound {
                is_global: true,
                register,
                variable: name.variable.0,
            });
            let from = Source(register);
            return self.emit(Op::Copy { to, from });
        };
        let (from, unbound) = (Source(self.register(name.slot)), self.temporary());
        let (fall_back, end) = (self.label(), self.label());
        self.emit(Op::Unbind { register: unbound });
        self.emit(Op::JumpIfIs {
            when: true,
            left: from,
            right: Source(unbound),
            target: fall_back,
        });
        self.emit(Op::Copy { to, from });
        self.emit(Op::Jump { target: end });
        self.place(fall_back);
        self.perhaps(|this| this.evaluate(otherwise, to));
        self.place(end);
    }

    /// `super(class, receiver).name`.
    pub fn of_super(&mut self, class: &Expr, receiver: &Expr, name: &str, to: Register) {
        let (class, receiver) = (self.operand(class), self.operand(receiver));
        let literals = &mut self.pass.literals;
        let (callee, name) = (literals.native(&lookup::SUPER), literals.text(name));
        self.call_plainly(callee, [class, receiver, name], to);
    }

    fn tuple_of(&mut self, items: Vec<Source>) -> Source {
        let (to, items) = (self.temporary(), self.operands(items));
        self.emit(Op::MakeTuple { to, items });
        Source(to)
    }

    fn call_plainly<const N: usize>(&mut self, callee: Source, args: [Source; N], to: Register) {
        let call = Call {
            to,
            args: self.operands(args),
            keywords: 0,
        };
        self.emit(Op::Call { callee, call });
    }
}
