//! [`Frame`]: the registers of one running piece of code, and access to its operands.

use std::mem::ManuallyDrop;

use crate::runtime::code::{Code, Operands, Register, Source};
use crate::runtime::prelude::*;

pub struct Frame<'f> {
    pub code: &'f Code,
    pub registers: &'f mut [Value],
    pub literals: &'f [Value],
}

impl<'f> Frame<'f> {
    #[inline(always)]
    pub fn get(&self, source: Source) -> &Value {
        match self.registers.get(source.0 as usize) {
            Some(value) => value,
            None => self.literal(source),
        }
    }

    #[inline(always)]
    fn literal(&self, source: Source) -> &Value {
        &self.literals[source.0.wrapping_sub(Source::FIRST_LITERAL) as usize]
    }

    /// Moves a temporary out of its register, and copies anything else.
    #[inline(always)]
    pub fn take(&mut self, source: Source) -> Value {
        let position = source.0 as usize;
        match self.registers.get_mut(position) {
            Some(temporary) if position >= self.code.first_temporary => {
                std::mem::replace(temporary, Value::Unbound)
            }
            Some(variable) => variable.clone(),
            None => self.literal(source).clone(),
        }
    }

    #[inline(always)]
    pub fn slot(&mut self, register: Register) -> &mut Value {
        &mut self.registers[register as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, value: Value) {
        // Otherwise the value is first stored on the stack, to be dropped if `slot` should panic.
        let value = ManuallyDrop::new(value);
        self.slot(register).assign(ManuallyDrop::into_inner(value));
    }

    /// Sets the register to what an operation gave, unless it failed.
    #[inline(always)]
    pub fn store(&mut self, register: Register, result: Result<impl Into<Value>>) -> Result<()> {
        self.set(register, result?.into());
        Ok(())
    }

    #[inline(always)]
    pub fn sources(&self, operands: Operands) -> &'f [Source] {
        &self.code.operands[operands.range()]
    }

    /// [`Frame::take`] for each operand.
    #[inline(always)]
    pub fn take_all(&mut self, operands: Operands) -> Taken<'_, 'f> {
        Taken {
            sources: self.sources(operands).iter(),
            frame: self,
        }
    }
}

/// What [`Frame::take_all`] gives. Unlike a closure's, its `next` is always inlined.
pub struct Taken<'t, 'f> {
    frame: &'t mut Frame<'f>,
    sources: std::slice::Iter<'f, Source>,
}

impl Iterator for Taken<'_, '_> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        Some(self.frame.take(*self.sources.next()?))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.sources.size_hint()
    }
}

impl ExactSizeIterator for Taken<'_, '_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.sources.len()
    }
}

/// New registers.
pub fn unbound(count: usize) -> Vec<Value> {
    (0..count).map(|_| Value::Unbound).collect()
}
