//! [`run`]: one run of a compiled program, from its [`Inputs`] to a result or a [`Failure`].

mod boundary;
mod failure;
mod walk;

pub(super) use boundary::call_tool;
pub(super) use failure::exit_code;
pub use failure::{Call, Cause, Failure, Link, Raised};

use std::sync::Arc;

use super::prelude::*;
use super::vm::Loaded;
use super::{Compiled, Host, modules};
use crate::base::{self, Budget};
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
pub struct Inputs<'a> {
    /// The tools that the program was checked against.
    pub tools: &'a [Signature],
    /// The parameters' values, in the order of their names in `check::Context`.
    pub params: Vec<base::Value>,
    /// All of `sys.argv`, the program's name included.
    pub argv: &'a [String],
    pub budget: Arc<Budget>,
    /// Whether to convert the last expression's value. If not, the result is `None`.
    pub wants_result: bool,
}

/// Runs a program, on a stack of its own. `sys.exit(0)` is a normal end. A tool may call this
/// again.
pub fn run(
    program: &Compiled,
    inputs: Inputs,
    host: &mut dyn Host,
) -> Result<base::Value, Failure> {
    // glibc returns freed memory to the kernel until it has seen a block this large freed. Without
    // this, a program that edits a long text spends half of its time in page faults. The block is
    // never touched.
    let mut block = Vec::<u8>::new();
    let _ = block.try_reserve_exact(16 << 20);
    drop(std::hint::black_box(block));
    let stack = sys::address_space_left().map_or(STACK_BYTES, stack_bytes);
    if stack < SMALLEST_STACK {
        return Err(Failure::of(base::Stop::AddressSpace.into(), program));
    }
    stacker::grow(stack, || {
        let _meter = meter::Scope::enter(inputs.budget.clone());
        let _heap = heap::Scope::enter();
        let loaded = Loaded::new(program);
        let vm = &mut Vm::new(&loaded, host, inputs.tools, inputs.argv);
        run_to_end(vm, inputs.params, inputs.wants_result)
            .map_err(|error| Failure::of(error, program))
    })
}

fn run_to_end(vm: &mut Vm, params: Vec<base::Value>, wants_result: bool) -> Result<base::Value> {
    meter::settle()?;
    let params = params
        .into_iter()
        .map(boundary::import)
        .collect::<Result<_>>()?;
    let (last, given) = match vm.run_module(params) {
        Ok(last) => (last, None),
        Err(error) if failure::exit_code(&error) == Some(0) => (Value::None, None),
        Err(mut error) => (Value::None, Some(error.take_result().ok_or(error)?)),
    };
    modules::io::flush_all(vm)?;
    let result = match given {
        Some(result) => result,
        None if wants_result => boundary::export_result(&last)?,
        None => base::Value::None,
    };
    // Work that was charged without a check is still within the limits, or the run fails.
    meter::settle()?;
    Ok(result)
}
