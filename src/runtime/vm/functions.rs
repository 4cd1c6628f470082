//! Making and running the program's own functions and generators.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use super::frame::{Frame, unbound};
use crate::runtime::code::{Code, Operands, Register, Source};
use crate::runtime::prelude::*;

/// Frames with no more registers than this need no check of memory: even the deepest recursion holds
/// little.
const SMALL_FRAME: usize = 256;

impl Vm<'_> {
    pub(super) fn make_function(
        &self,
        frame: &mut Frame,
        code: u32,
        name: Source,
        defaults: Operands,
    ) -> Result<Value> {
        let captures = &self.program.compiled.codes[code as usize].captures;
        let captured = captures
            .iter()
            .map(|&register| frame.cell(register).clone())
            .collect();
        let (name, defaults) = (
            frame.get(name).to_str()?,
            frame.take_all(defaults).collect(),
        );
        Ok(Value::Function(Rc::new(Function::new(
            code as usize,
            name,
            defaults,
            captured,
        ))))
    }

    /// Moves the frame of a generator function into a generator, which goes on at `position`.
    pub(super) fn start_generator(
        &mut self,
        frame: &mut Frame,
        code: u32,
        name: Source,
        position: usize,
    ) -> Result<Iter> {
        meter::reserve_values(frame.registers.len())?;
        let name = frame.get(name).to_str()?;
        let take = |register| std::mem::replace(register, Value::Unbound);
        let registers = frame.registers.iter_mut().map(take).collect();
        Ok(self.suspend(name, code, registers, position))
    }

    pub(super) fn make_generator(
        &mut self,
        frame: &mut Frame,
        code: u32,
        name: Source,
        iterator: Register,
    ) -> Result<Iter> {
        let inner = &self.program.compiled.codes[code as usize];
        meter::reserve_values(inner.registers)?;
        let mut registers = unbound(inner.registers);
        for (register, &outer) in registers[inner.first_captured..]
            .iter_mut()
            .zip(&inner.captures)
        {
            register.fill(frame.get(Source(outer)).clone());
        }
        registers[inner.first_temporary].fill(frame.take(Source(iterator)));
        Ok(self.suspend(frame.get(name).to_str()?, code, registers, 0))
    }

    /// Calls a function. The last of `values` are for `keywords`.
    #[inline(always)]
    pub(super) fn run_function(
        &mut self,
        function: &Function,
        values: impl ExactSizeIterator<Item = Value>,
        keywords: &[Str],
    ) -> Result<Value> {
        let code = &self.program.compiled.codes[function.code];
        let mut spare = match self.spare_frames.pop() {
            Some(spare) if code.registers <= spare.len().min(SMALL_FRAME) => spare,
            spare => self.larger_frame(code, spare)?,
        };
        let registers = &mut spare[..code.registers];
        self.bind(function, &code.parameters, registers, values, keywords)?;
        for (position, cell) in (code.first_captured..).zip(&function.captured) {
            registers[position].fill(Value::Variable(cell.clone()));
        }
        let result =
            ManuallyDrop::new(self.run_frame(function.code, code, registers, &mut 0, None)?);
        // Temporaries go before cells, so that a cell can tell whether it is the last to hold a
        // function.
        for register in registers.iter_mut().rev() {
            register.assign(Value::Unbound);
        }
        self.spare_frames.push(spare);
        Ok(ManuallyDrop::into_inner(result))
    }

    #[cold]
    fn larger_frame(&self, code: &Code, spare: Option<Box<[Value]>>) -> Result<Box<[Value]>> {
        if code.registers > SMALL_FRAME {
            meter::reserve_values(code.registers * self.depth)?;
        }
        let spare = spare.filter(|spare| spare.len() >= code.registers);
        Ok(spare.unwrap_or_else(|| unbound(code.registers).into()))
    }
}
