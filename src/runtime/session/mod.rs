//! [`run`]: one run of a compiled program, from its [`Inputs`] to a result or a [`Failure`].

pub(super) mod boundary;
mod failure;
mod walk;

pub(super) use boundary::call_tool;
pub(super) use failure::exit_code;
pub use failure::{Call, Cause, Failure, Link, Raised};

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::prelude::*;
use super::vm::Loaded;
use super::{Carry, Compiled, Host, modules};
use crate::base::{self, Budget, Stop};
use crate::kit::Signature;
use crate::sys;

/// Room for the deepest calls and data that a run allows, in an unoptimised build too. Only what is
/// used is backed by memory.
const STACK_BYTES: usize = 128 << 20;
/// A small address space gets a smaller stack, down to this, on which `RecursionError` comes sooner.
const SMALLEST_STACK: usize = 4 << 20;

fn stack_bytes(address_space: usize) -> usize {
    STACK_BYTES.min(address_space / 4)
}

/// The most that a run's `max_memory` can be, if the address space is bounded. Half of what the stack
/// leaves is kept for copies in passing, since a failed allocation would abort the process.
pub fn heap_room() -> Option<u64> {
    let left = sys::address_space_left()?;
    Some(((left - stack_bytes(left)) as u64 / 2) >> 20 << 20)
}

/// What a run starts with.
pub struct Inputs<'a, 'c> {
    /// The tools that the program was checked against.
    pub tools: &'a [Signature],
    /// The parameters' values, in the order of their names in `check::Context`.
    pub params: Vec<base::Value>,
    /// All of `sys.argv`, the program's name included.
    pub argv: &'a [String],
    pub budget: Arc<Budget>,
    /// Whether to convert the last expression's value. If not, the result is `None`.
    pub wants_result: bool,
    /// For a program from [`super::compile_keeping`].
    pub carry: Option<&'a mut Carry<'c>>,
}

/// Runs a program. `sys.exit(0)` is a normal end. A tool may call this again.
pub fn run(
    program: &Compiled,
    inputs: Inputs,
    host: &mut dyn Host,
) -> Result<base::Value, Failure> {
    let ended = enclosed(inputs.budget.clone(), || {
        let loaded = Loaded::new(program);
        let vm = &mut Vm::new(&loaded, host, inputs.tools, inputs.argv);
        run_to_end(vm, inputs).map_err(|error| Failure::of(error, program))
    });
    ended.unwrap_or_else(|stop| Err(Failure::of(stop.into(), program)))
}

/// Does work on values, with a deep stack, a meter and a heap of its own. No value may outlive it.
pub(super) fn enclosed<T>(budget: Arc<Budget>, work: impl FnOnce() -> T) -> Result<T, Stop> {
    // glibc returns freed memory to the kernel until it has seen a block this large freed. Without
    // this, a program that edits a long text spends half of its time in page faults. The block is
    // never touched.
    static HAS_FREED_A_BLOCK: AtomicBool = AtomicBool::new(false);
    if !HAS_FREED_A_BLOCK.swap(true, Relaxed) {
        let mut block = Vec::<u8>::new();
        let _ = block.try_reserve_exact(16 << 20);
        drop(std::hint::black_box(block));
    }
    let stack = sys::address_space_left().map_or(STACK_BYTES, stack_bytes);
    if stack < SMALLEST_STACK {
        return Err(Stop::AddressSpace);
    }
    Ok(stacker::maybe_grow(stack, stack, || {
        let _meter = meter::Scope::enter(budget);
        let _decimal = modules::decimal::ContextScope::enter();
        let _heap = heap::Scope::enter();
        work()
    }))
}

fn run_to_end(vm: &mut Vm, inputs: Inputs) -> Result<base::Value> {
    meter::settle()?;
    let params = inputs.params.into_iter().map(boundary::import);
    let mut params = params.collect::<Result<_>>()?;
    if let Some(carry) = &inputs.carry {
        carry.unpack(vm, &mut params)?;
    }
    let (last, given) = match vm.run_module(params) {
        Ok(last) => (last, None),
        Err(error) if failure::exit_code(&error) == Some(0) => (Value::None, None),
        Err(mut error) => (Value::None, Some(error.take_result().ok_or(error)?)),
    };
    modules::io::flush_all(vm)?;
    let result = match given {
        Some(result) => result,
        None if inputs.wants_result => boundary::export_result(&last)?,
        None => base::Value::None,
    };
    if let Some(carry) = inputs.carry {
        carry.pack(vm)?;
    }
    // Work that was charged without a check is still within the limits, or the run fails.
    meter::settle()?;
    Ok(result)
}
