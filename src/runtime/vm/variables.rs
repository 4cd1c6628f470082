//! Variables that more than one frame can reach: globals and cells.

use super::Frame;
use super::arithmetic::joins_long_text;
use crate::runtime::code::{Register, Shared, Source};
use crate::runtime::prelude::*;

impl Frame<'_> {
    #[inline(never)]
    pub(super) fn make_cell(&mut self, to: Register, from: Register) {
        let value = std::mem::replace(self.slot(from), Value::Unbound);
        self.set(to, Value::Variable(Variable::new(value)));
    }

    #[inline(always)]
    pub(super) fn cell(&self, register: Register) -> &Variable {
        match self.get(Source(register)) {
            Value::Variable(cell) => cell,
            _ => unreachable!("a cell's register holds a cell"),
        }
    }
}

impl Vm<'_> {
    #[inline(always)]
    fn peek(&self, frame: &Frame, shared: Shared) -> Value {
        match shared {
            Shared::Global(index) => self.globals[index as usize].clone(),
            Shared::Cell(register) => frame.cell(register).get(),
        }
    }

    #[inline(always)]
    pub(super) fn load(
        &self,
        frame: &mut Frame,
        to: Register,
        from: Shared,
        variable: u32,
    ) -> Result<()> {
        match self.peek(frame, from) {
            Value::Unbound => frame.store(to, self.fall_back(frame, from, variable)),
            value => {
                frame.set(to, value);
                Ok(())
            }
        }
    }

    #[cold]
    fn fall_back(&self, frame: &Frame, from: Shared, variable: u32) -> Result<Value> {
        match from {
            Shared::Global(index)
                if let Some(fallback) = self.program.compiled.fallbacks[index as usize] =>
            {
                Ok(frame.get(fallback).clone())
            }
            _ => Err(self.unbound_shared(frame, from, variable)),
        }
    }

    /// Sets the variable and returns what it held.
    #[inline(always)]
    pub(super) fn replace(&mut self, frame: &Frame, shared: Shared, value: Value) -> Value {
        match shared {
            Shared::Global(index) => std::mem::replace(&mut self.globals[index as usize], value),
            Shared::Cell(register) => frame.cell(register).replace(value),
        }
    }

    pub(super) fn delete(&mut self, frame: &Frame, shared: Shared, variable: u32) -> Result<()> {
        match self.replace(frame, shared, Value::Unbound) {
            Value::Unbound => Err(self.unbound_shared(frame, shared, variable)),
            _ => Ok(()),
        }
    }

    /// Only a limit can come between this and the store of the sum, so no program sees the gap.
    pub(super) fn release(&mut self, frame: &Frame, shared: Shared, left: Register, right: Source) {
        if joins_long_text(frame.get(Source(left)), frame.get(right)) {
            self.replace(frame, shared, Value::None);
        }
    }

    #[cold]
    fn unbound_shared(&self, frame: &Frame, shared: Shared, variable: u32) -> Error {
        match shared {
            Shared::Cell(register) if register as usize >= frame.code.first_captured => {
                let name = &self.program.compiled.variables[variable as usize];
                let problem = "where it is not associated with a value in enclosing scope";
                name_error(
                    format!("cannot access free variable '{name}' {problem}"),
                    name,
                )
            }
            _ => self.unbound(variable, matches!(shared, Shared::Global(_))),
        }
    }

    #[cold]
    pub(super) fn unbound(&self, variable: u32, is_global: bool) -> Error {
        let name = &self.program.compiled.variables[variable as usize];
        if is_global {
            return name_error(format!("name '{name}' is not defined"), name);
        }
        let message = format!(
            "cannot access local variable '{name}' where it is not associated with a value"
        );
        Error::new(&exc::UNBOUND_LOCAL_ERROR, message)
    }
}

fn name_error(message: String, name: &str) -> Error {
    Exception::new(&exc::NAME_ERROR, [message.into()])
        .with("name", name)
        .into()
}
