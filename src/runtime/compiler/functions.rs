//! Functions and generator expressions, each of which has a frame of its own.

use super::Builder;
use crate::check::{Comprehension, Function, Name, Param, ParamKind, ScopeId, Slot};
use crate::runtime::code::{Op, Parameters, Register, Source};

impl<'a> Builder<'_, 'a> {
    /// A builder for a frame inside this one.
    pub fn inner(&mut self, scope: ScopeId, name: &str, prefix: String) -> Builder<'_, 'a> {
        let captures = self
            .pass
            .checked
            .scope(scope)
            .free
            .iter()
            .map(|free| self.register(free.slot))
            .collect();
        let mut inner = Builder::new(self.pass, scope, name, prefix);
        (inner.code.captures, inner.span) = (captures, self.span);
        inner
    }

    /// Notes the variables that a function or a class takes from around it.
    pub fn enclose(&mut self, scope: ScopeId) {
        for &name in &self.pass.checked.scope(scope).free {
            self.usage(name).enclosed = true;
        }
    }

    /// The qualified name of a function or a class, whose statement binds `binding`.
    pub fn qualified(&self, name: &str, binding: Option<Name>) -> String {
        let is_global = binding.is_some_and(|name| matches!(name.slot, Slot::Global(_)));
        format!("{}{name}", if is_global { "" } else { &self.prefix })
    }

    /// `binding` is the variable that a `def` binds.
    pub fn function(&mut self, function: &Function, to: Register, binding: Option<Name>) {
        let defaults = self.operands_of(
            function
                .params
                .iter()
                .filter_map(|param| param.default.as_ref()),
        );
        let qualified = self.qualified(&function.name, binding);

        self.enclose(function.scope);
        let mut inner = self.inner(
            function.scope,
            &function.name,
            format!("{qualified}.<locals>."),
        );
        inner.code.start = function.span.start;
        inner.code.doc.clone_from(&function.doc);
        inner.parameters(&function.params);
        if function.is_generator {
            inner.start_generator(&qualified);
        }
        inner.statements(&function.body);
        inner.return_statement(None);
        inner.finish();

        let name = self.pass.literals.text(&qualified);
        self.emit(Op::MakeFunction {
            to,
            code: function.scope.0,
            name,
            defaults,
        });
    }

    fn parameters(&mut self, params: &[Param]) {
        let count = |kind| params.iter().filter(|param| param.kind == kind).count();
        let names = self.names(params.iter().map(|param| &*param.name));
        self.code.parameters = Parameters {
            names,
            count: params.len(),
            positional_only: count(ParamKind::PositionalOnly),
            positional: count(ParamKind::PositionalOnly) + count(ParamKind::Ordinary),
            has_rest: count(ParamKind::Rest) > 0,
            has_keyword_rest: count(ParamKind::KeywordRest) > 0,
            defaulted: (0..params.len())
                .filter(|&position| params[position].default.is_some())
                .collect(),
        };
        for (register, param) in (0..).zip(params) {
            match param.binding.slot {
                // The code starts by making each cell.
                slot @ Slot::Cell(cell) => {
                    let (to, usage) = (self.register(slot), self.usage(param.binding));
                    usage.captured_parameter = true;
                    self.code.ops[cell as usize] = match usage.needs_cell() {
                        true => Op::MakeCell { to, from: register },
                        false => Op::Copy {
                            to,
                            from: Source(register),
                        },
                    };
                    self.mark_bound(param.binding.variable);
                }
                _ => self.bind(param.binding, Source(register)),
            }
        }
    }

    /// The generator finds `iterator` in its first temporary.
    pub fn generator(
        &mut self,
        comprehension: &Comprehension,
        scope: ScopeId,
        iterator: Register,
        to: Register,
    ) {
        let name = format!("{}<genexpr>", self.prefix);
        let mut inner = self.inner(scope, "<genexpr>", format!("{name}."));
        let first = inner.temporary();
        inner.clauses(&comprehension.clauses, first, &comprehension.output, first);
        let value = inner.pass.literals.none();
        inner.emit(Op::Finish { value });
        inner.finish();
        let name = self.pass.literals.text(&name);
        self.emit(Op::MakeGenerator {
            to,
            code: scope.0,
            name,
            iterator,
        });
    }
}
