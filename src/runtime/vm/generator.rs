//! [`Resumable`]: the frame of a generator function or expression, which runs an item at a time.
//!
//! A frame stops at one of three instructions, and the one before its position tells which: `Yield`
//! gives an item, `Finish` ends it, and `Delegate` starts a `yield from`. While it stands at a
//! `Delegate`, whatever is sent or thrown goes to that iterator, until the iterator ends or raises.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::Frame;
use super::abandoned::Dropped;
use crate::runtime::code::{Code, Op};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

/// What an [`Iter`] holds of one of the program's generators.
pub struct Resumable {
    /// Qualified, like `outer.<locals>.inner`.
    pub name: Str,
    /// `None` once it has ended, and borrowed while it runs.
    frame: RefCell<Option<Suspended>>,
    /// That of its [`Code`].
    needs_closing: bool,
    /// Whether it can pause in neither a `try`, a `with` nor a `yield from`.
    is_simple: bool,
    /// Whether it may hold a share of the VM's state while it is paused.
    has_state: Cell<bool>,
    /// Where it waits to be closed once nothing holds it.
    dropped: Weak<Dropped>,
}

/// A generator's frame between two of its items.
struct Suspended {
    code: usize,
    registers: Vec<Value>,
    position: usize,
    /// What the frame has added to the fields of these names in the [`Vm`].
    handling: Option<Exception>,
    decode_guards: usize,
    savepoints: usize,
    _held: Held,
}

/// Takes a generator's items without its frame pausing, and gives back the first that needs more.
pub type Absorber<'a> = &'a mut dyn FnMut(Value) -> Option<Value>;

/// What the `yield` that a generator stands at gives or raises.
pub enum Signal {
    Send(Value),
    Throw(Error),
}

/// Why a generator has stopped.
pub enum Pause {
    Yielded(Value),
    Returned(Value),
}

impl From<Option<Value>> for Pause {
    /// What an iterator's next item, or its end, would be of a generator.
    fn from(item: Option<Value>) -> Pause {
        item.map_or(Pause::Returned(Value::None), Pause::Yielded)
    }
}

/// Who resumes a generator. Savepoints must end in the reverse of their order, so only a `with` can
/// leave a generator inside one, and only the end of that `with` can take it on from there.
#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    Program,
    StartOfWith,
    EndOfWith,
}

impl Vm<'_> {
    /// A generator that will run `code` from `position`.
    pub(super) fn suspend(
        &mut self,
        name: Str,
        code: u32,
        registers: Vec<Value>,
        position: usize,
    ) -> Iter {
        let frame = Suspended {
            code: code as usize,
            position,
            handling: None,
            decode_guards: 0,
            savepoints: 0,
            _held: Held::new(size_of_val(&registers[..]) + size_of::<Resumable>()),
            registers,
        };
        let &Code {
            needs_closing,
            pauses_in_block,
            delegates,
            ..
        } = frame.code(self);
        let generator = Rc::new(Resumable {
            name,
            frame: RefCell::new(Some(frame)),
            needs_closing,
            is_simple: !pauses_in_block && !delegates,
            has_state: Cell::new(pauses_in_block),
            dropped: self.abandoned.queue(),
        });
        if needs_closing {
            self.abandoned.watch(&generator);
        }
        Iter::resuming(generator)
    }
}

impl Resumable {
    /// The next item, for a loop. It may first offer some to `absorber`.
    #[inline(never)]
    pub fn advance(&self, vm: &mut Vm, absorber: Option<&mut Absorber>) -> Result<Option<Value>> {
        let pause = match self.is_simple {
            true => self.enter(vm, |frame, vm| frame.run(vm, absorber)),
            false => self.step(vm),
        };
        Ok(match pause? {
            Pause::Yielded(item) => Some(item),
            Pause::Returned(value) => {
                value.discard();
                None
            }
        })
    }

    /// What `send(None)` does, in less time.
    #[inline(never)]
    fn step(&self, vm: &mut Vm) -> Result<Pause> {
        match self.has_state.get() {
            true => self.resume(vm, Signal::Send(Value::None), Driver::Program),
            false => self.enter(vm, Suspended::step),
        }
    }

    /// Runs it to its next item or its end.
    pub fn resume(&self, vm: &mut Vm, signal: Signal, driver: Driver) -> Result<Pause> {
        let (is_fresh, savepoints) = match self.frame.try_borrow().as_deref() {
            Ok(Some(frame)) => (frame.is_fresh(vm), frame.savepoints),
            Ok(None) => return ended(signal),
            Err(_) => return Err(already_executing()),
        };
        if savepoints > 0 && driver != Driver::EndOfWith {
            return Err(in_savepoint());
        }
        // The generator that it delegates to may now pause in a savepoint.
        self.has_state
            .update(|has| has || driver != Driver::Program);
        match signal {
            Signal::Send(value) if is_fresh && !value.is_none() => Err(Error::type_error(
                "can't send non-None value to a just-started generator",
            )),
            Signal::Throw(error) if is_fresh => {
                heap::release(self.frame.take());
                Err(error)
            }
            _ => self.enter(vm, |frame, vm| frame.resume(vm, signal, driver)),
        }
    }

    /// Raises `GeneratorExit` in it, and gives what it then returns.
    pub fn close(&self, vm: &mut Vm, driver: Driver) -> Result<Value> {
        let exit = Exception::new(&exc::GENERATOR_EXIT, Tuple::empty());
        match self.resume(vm, Signal::Throw(exit.into()), driver) {
            Ok(Pause::Yielded(_)) => Err(Error::runtime_error("generator ignored GeneratorExit")),
            Ok(Pause::Returned(value)) => Ok(value),
            Err(error) if error.is(&exc::GENERATOR_EXIT) => Ok(Value::None),
            Err(error) => Err(error),
        }
    }

    /// Lets go of the frame, or leaves the generator for the VM to close, which a `Drop` cannot do.
    pub fn abandon(self: &Rc<Self>) {
        let Ok(mut frame) = self.frame.try_borrow_mut() else {
            return;
        };
        match self.dropped.upgrade() {
            Some(dropped) if self.needs_closing && frame.is_some() => {
                dropped.borrow_mut().push(self.clone())
            }
            _ => heap::release(frame.take()),
        }
    }

    /// Runs the frame, unless it has ended. Anything but an item ends it.
    #[inline(always)]
    fn enter(
        &self,
        vm: &mut Vm,
        run: impl FnOnce(&mut Suspended, &mut Vm) -> Result<Pause>,
    ) -> Result<Pause> {
        let _nested = meter::nest("")?;
        let mut slot = self
            .frame
            .try_borrow_mut()
            .map_err(|_| already_executing())?;
        let Some(frame) = slot.as_mut() else {
            return Ok(Pause::Returned(Value::None));
        };
        match run(frame, vm) {
            Ok(Pause::Yielded(item)) => Ok(Pause::Yielded(item)),
            end => {
                heap::release(slot.take());
                end.map_err(without_stop)
            }
        }
    }
}

impl Drop for Suspended {
    fn drop(&mut self) {
        discard_all(std::mem::take(&mut self.registers));
    }
}

impl Suspended {
    #[inline(always)]
    fn code<'a>(&self, vm: &Vm<'a>) -> &'a Code {
        &vm.program.compiled.codes[self.code]
    }

    fn frame<'f, 'a: 'f>(&'f mut self, vm: &Vm<'a>) -> Frame<'f> {
        Frame {
            code: self.code(vm),
            registers: &mut self.registers,
            literals: &vm.program.literals,
        }
    }

    #[inline(always)]
    fn stopped_at<'a>(&self, vm: &Vm<'a>) -> Option<&'a Op> {
        self.code(vm).ops.get(self.position.wrapping_sub(1))
    }

    /// The iterator of the `yield from` that it stands at.
    #[inline(always)]
    fn delegate(&self, vm: &Vm) -> Option<&Iter> {
        let &Op::Delegate { iterator } = self.stopped_at(vm)? else {
            return None;
        };
        match &self.registers[iterator as usize] {
            Value::Iter(inner) => Some(inner),
            _ => unreachable!("the register of a `yield from` holds an iterator"),
        }
    }

    fn is_fresh(&self, vm: &Vm) -> bool {
        !matches!(
            self.stopped_at(vm),
            Some(Op::Yield { .. } | Op::Delegate { .. })
        )
    }

    /// Runs to the next stop. At a `Delegate` it returns `Unbound`.
    #[inline(always)]
    fn run(&mut self, vm: &mut Vm, absorber: Option<&mut Absorber>) -> Result<Pause> {
        let code = self.code(vm);
        Ok(
            match vm.run_frame(
                self.code,
                code,
                &mut self.registers,
                &mut self.position,
                absorber,
            )? {
                Value::Unbound => Pause::Returned(match code.ops[self.position - 1] {
                    Op::Finish { value } => self.frame(vm).take(value),
                    _ => Value::Unbound,
                }),
                item => Pause::Yielded(item),
            },
        )
    }

    /// Runs to the next item or the end, in a frame that has no share of the VM's state.
    #[inline(always)]
    fn step(&mut self, vm: &mut Vm) -> Result<Pause> {
        loop {
            let pause = match self.delegate(vm) {
                None => self.run(vm, None)?,
                Some(inner) => match draw(vm, inner) {
                    Ok(Pause::Yielded(item)) => return Ok(Pause::Yielded(item)),
                    Ok(Pause::Returned(value)) => self.go_on(vm, Signal::Send(value))?,
                    Err(error) => self.go_on(vm, Signal::Throw(error))?,
                },
            };
            if !matches!(pause, Pause::Returned(Value::Unbound)) {
                return Ok(pause);
            }
        }
    }

    /// Runs with the frame's own share of the VM's state, which must not outlast a `yield`.
    fn resume(&mut self, vm: &mut Vm, signal: Signal, driver: Driver) -> Result<Pause> {
        let (outer, guards) = (vm.handling_outside.clone(), vm.decode_guards);
        let callers = std::mem::replace(&mut vm.handling, self.handling.take());
        vm.handling_outside = callers.clone().or(outer.clone());
        vm.decode_guards += self.decode_guards;
        let savepoints = vm.savepoints.saturating_sub(self.savepoints);

        let pause = self.drive(vm, signal, driver, savepoints);

        self.savepoints = vm.savepoints.saturating_sub(savepoints);
        self.decode_guards =
            std::mem::replace(&mut vm.decode_guards, guards).saturating_sub(guards);
        self.handling = std::mem::replace(&mut vm.handling, callers);
        vm.handling_outside = outer;
        pause
    }

    /// `savepoints` are those that are open outside the generator.
    fn drive(
        &mut self,
        vm: &mut Vm,
        mut signal: Signal,
        driver: Driver,
        savepoints: usize,
    ) -> Result<Pause> {
        loop {
            let pause = match self.delegate(vm) {
                Some(inner) => match forward(vm, inner, signal, driver) {
                    Ok(Pause::Yielded(item)) => Ok(Pause::Yielded(item)),
                    Ok(Pause::Returned(value)) => self.go_on(vm, Signal::Send(value)),
                    Err(error) => self.go_on(vm, Signal::Throw(error)),
                },
                None => self.go_on(vm, signal),
            };
            signal = match pause? {
                Pause::Returned(Value::Unbound) => Signal::Send(Value::None),
                Pause::Yielded(_)
                    if vm.savepoints > savepoints && driver != Driver::StartOfWith =>
                {
                    Signal::Throw(in_savepoint())
                }
                pause => return Ok(pause),
            };
        }
    }

    /// Ends the `yield` that the frame stands at, and runs to the next stop.
    #[inline(never)]
    fn go_on(&mut self, vm: &mut Vm, signal: Signal) -> Result<Pause> {
        let (code, position) = (self.code(vm), self.position);
        match signal {
            Signal::Send(value) => {
                if let Op::Receive { to } = code.ops[position] {
                    self.registers[to as usize] = value;
                    self.position += 1;
                }
            }
            Signal::Throw(error) => {
                let (number, frame) = (self.code, &mut self.frame(vm));
                self.position = vm.catch(frame, number, position - 1, error)?;
            }
        }
        self.run(vm, None)
    }
}

/// [`forward`] for the `None` that a loop sends.
#[inline(always)]
fn draw(vm: &mut Vm, inner: &Iter) -> Result<Pause> {
    meter::charge(1)?;
    let Some(generator) = inner.resumable() else {
        return Ok(inner.advance(vm)?.into());
    };
    vm.depth += 1;
    let pause = generator.step(vm);
    vm.depth -= 1;
    pause
}

/// Hands a signal to the iterator of a `yield from`.
fn forward(vm: &mut Vm, inner: &Iter, signal: Signal, driver: Driver) -> Result<Pause> {
    meter::charge(1)?;
    match (inner.resumable(), signal) {
        (generator, Signal::Throw(exit)) if exit.is(&exc::GENERATOR_EXIT) => {
            if let Some(generator) = generator {
                generator.close(vm, driver)?;
            } else if let Some(close) = vm.try_attr(&inner.clone().into(), "close")? {
                vm.call(&close, &[])?;
            }
            Err(exit)
        }
        (Some(generator), signal @ Signal::Send(_)) => {
            // The frame that delegates counts as running, as in CPython.
            vm.depth += 1;
            let pause = generator.resume(vm, signal, driver);
            vm.depth -= 1;
            pause
        }
        (Some(generator), signal) => generator.resume(vm, signal, driver),
        (None, Signal::Throw(error)) => Err(error),
        (None, Signal::Send(value)) => {
            if !value.is_none() {
                vm.get_attr(&inner.clone().into(), "send")?;
            }
            Ok(inner.advance(vm)?.into())
        }
    }
}

/// What a generator that has ended makes of a signal.
fn ended(signal: Signal) -> Result<Pause> {
    match signal {
        Signal::Send(_) => Ok(Pause::Returned(Value::None)),
        Signal::Throw(error) => Err(error),
    }
}

/// A `StopIteration` from inside a generator must not look like its end.
#[cold]
fn without_stop(error: Error) -> Error {
    if !error.is(&exc::STOP_ITERATION) {
        return error;
    }
    let replacement = Exception::new(
        &exc::RUNTIME_ERROR,
        ["generator raised StopIteration".into()],
    );
    replacement.state_mut().cause = error.into_exception().ok();
    replacement.into()
}

#[cold]
fn already_executing() -> Error {
    Error::value_error("generator already executing")
}

#[cold]
fn in_savepoint() -> Error {
    Error::runtime_error(
        "a generator cannot pause inside `with savepoint():`, which would take back its caller's writes too; yield after the block",
    )
}
