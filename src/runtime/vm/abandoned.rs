//! Closes the generators that a program drops or leaves unfinished, so that their `finally` blocks
//! run and their `with` blocks end, as in CPython.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::{Driver, Frame, Resumable};
use crate::runtime::Stream;
use crate::runtime::code::Register;
use crate::runtime::prelude::*;

/// Emptying this many registers costs a step.
const REGISTERS_PER_STEP: usize = 64;

/// The generators that nothing holds any more, in the order that they were dropped.
pub(super) type Dropped = RefCell<Vec<Rc<Resumable>>>;

/// A run's generators that need closing.
#[derive(Default)]
pub(super) struct Abandoned {
    /// In the order of their making.
    all: Vec<Weak<Resumable>>,
    dropped: Rc<Dropped>,
}

impl Abandoned {
    pub fn queue(&self) -> Weak<Dropped> {
        Rc::downgrade(&self.dropped)
    }

    pub fn watch(&mut self, generator: &Rc<Resumable>) {
        if self.all.len() == self.all.capacity() {
            self.all.retain(|known| known.strong_count() > 0);
            self.all.reserve(self.all.len());
        }
        self.all.push(Rc::downgrade(generator));
    }
}

impl Vm<'_> {
    #[inline(always)]
    pub(super) fn tidy(&mut self, frame: &mut Frame, from: Register, to: Register) -> Result<()> {
        let spent = &mut frame.registers[from as usize..to as usize];
        if spent.len() >= REGISTERS_PER_STEP {
            meter::charge(spent.len() / REGISTERS_PER_STEP)?;
        }
        for register in spent {
            register.assign(Value::Unbound);
        }
        if self.abandoned.dropped.borrow().is_empty() {
            return Ok(());
        }
        self.close_dropped()
    }

    /// It raises nothing that a program could catch, so it may run between any two instructions.
    #[inline(never)]
    fn close_dropped(&mut self) -> Result<()> {
        let mut pending = Vec::new();
        // Closing one may make and drop another, and so on for ever. The rest wait for the next time.
        let most = self.abandoned.all.len() + self.abandoned.dropped.borrow().len();
        for _ in 0..most {
            pending.extend(self.abandoned.dropped.take().into_iter().rev());
            let Some(generator) = pending.pop() else {
                break;
            };
            self.close_quietly(&generator)?;
        }
        self.abandoned.dropped.borrow_mut().append(&mut pending);
        Ok(())
    }

    /// Closes all that are left when the program has ended well.
    pub(super) fn close_unfinished(&mut self) -> Result<()> {
        let all = std::mem::take(&mut self.abandoned.all);
        let unfinished: Vec<_> = all.iter().filter_map(Weak::upgrade).collect();
        self.abandoned.dropped.take();
        if unfinished.is_empty() {
            return Ok(());
        }
        let _nested = meter::nest(" while closing generators")?;
        for generator in unfinished {
            self.close_quietly(&generator)?;
        }
        // Closing one may have started another.
        self.close_unfinished()
    }

    /// No code waits for the outcome, so an exception is only reported.
    fn close_quietly(&mut self, generator: &Resumable) -> Result<()> {
        meter::charge(1)?;
        let Err(error) = generator.close(self, Driver::Program) else {
            return Ok(());
        };
        let exception = Value::from(error.into_exception()?);
        let report = format!(
            "Exception ignored in: <generator object {}>\n{}: {}\n",
            generator.name,
            exception.type_name(),
            exception.to_str().as_deref().unwrap_or_default(),
        );
        // The report is not the program's, and so neither is a failure to write it.
        match self.host.write(Stream::Err, report.as_bytes()) {
            Ok(()) => Ok(()),
            Err(error) => Error::from(error).into_exception().map(drop),
        }
    }
}
