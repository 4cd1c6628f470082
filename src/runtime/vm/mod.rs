//! [`Vm`], the interpreter, and what natives can ask of it. Its loop is in `execute`.
//!
//! Each call has a [`Frame`] of registers on the heap, apart from the `Vm`, so a native can borrow
//! its arguments from the caller's frame while it calls back into the program.

mod abandoned;
mod arithmetic;
mod attributes;
mod binding;
mod calls;
mod collections;
mod exceptions;
mod execute;
mod frame;
mod functions;
mod generator;
mod items;
mod lending;
mod operators;
mod patterns;
mod perform;
pub mod shortcuts;
mod text;
mod variables;

pub use attributes::{Member, find_member};
pub use binding::Binding;
pub use exceptions::is_exception_class;
pub use generator::{Absorber, Driver, Pause, Resumable, Signal};
pub use lending::{FEW_ARGUMENTS, after_receiver, lending};

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use abandoned::Abandoned;
use frame::Frame;

use super::Host;
use super::code::{Compiled, Literal};
use super::prelude::*;
use super::session::exit_code;
use crate::check::Constant;
use crate::kit::Signature;

/// One run of a program.
pub struct Vm<'a> {
    pub host: &'a mut dyn Host,
    /// All of `sys.argv`.
    pub argv: &'a [String],
    pub tools: &'a [Signature],
    program: &'a Loaded<'a>,
    /// The globals that do not live in the module's frame.
    globals: Vec<Value>,
    /// What a bare `raise` raises.
    handling: Option<Exception>,
    /// The same for the callers of the running generator. It counts if `handling` is `None`.
    handling_outside: Option<Exception>,
    /// How many savepoints are open.
    pub savepoints: usize,
    abandoned: Abandoned,
    /// How many `try` bodies that would catch a `UnicodeDecodeError` are running.
    decode_guards: usize,
    /// How many frames are running.
    depth: usize,
    /// Registers for the next calls, all unbound.
    spare_frames: Vec<Box<[Value]>>,
    states: Vec<Rc<dyn Any>>,
}

/// A compiled program, with the values and caches that one run needs beside it.
pub struct Loaded<'a> {
    compiled: &'a Compiled,
    literals: Vec<Value>,
    names: Vec<Vec<Str>>,
    /// For each of `Compiled::attributes`, the method that it last found, and on which class.
    methods: Vec<Cell<Option<(&'static Type, &'static Native)>>>,
    /// The same names as values, which the instances of a program's classes share.
    attribute_keys: Vec<OnceCell<Str>>,
    /// One value for each of those names, so that a search can tell them by their address.
    unique_names: RefCell<foldhash::HashSet<Str>>,
}

impl Loaded<'_> {
    pub fn new(compiled: &Compiled) -> Loaded<'_> {
        let mut literals: Vec<Value> = Vec::with_capacity(compiled.literals.len());
        for literal in &compiled.literals {
            literals.push(match literal {
                Literal::Constant(constant) => constant.into(),
                Literal::Tuple(items) => Value::tuple(
                    items
                        .iter()
                        .filter_map(|item| literals.get(item.literal()? as usize)),
                ),
                Literal::Builtin(native) => Value::Builtin(native),
                Literal::Type(class) => Value::Type(class),
                Literal::Module(module) => Value::Module(module),
            });
        }
        let text = |&name: &u32| literals[name as usize].path_text();
        let names = compiled
            .names
            .iter()
            .map(|names| names.iter().filter_map(text).collect())
            .collect();
        Loaded {
            compiled,
            literals,
            names,
            methods: vec![Cell::new(None); compiled.attributes.len()],
            attribute_keys: vec![OnceCell::new(); compiled.attributes.len()],
            unique_names: RefCell::default(),
        }
    }
}

impl From<&Constant> for Value {
    fn from(constant: &Constant) -> Value {
        match constant {
            Constant::None => Value::None,
            Constant::Ellipsis => Value::Ellipsis,
            Constant::Bool(truth) => Value::from(*truth),
            Constant::Int(number) => Value::Int(*number),
            Constant::BigInt(number) => (**number).clone().into(),
            Constant::Float(number) => Value::from(*number),
            Constant::Str(text) => (**text).into(),
            Constant::Bytes(bytes) => Value::Bytes((**bytes).into()),
        }
    }
}

impl<'a> Vm<'a> {
    pub fn new(
        program: &'a Loaded<'a>,
        host: &'a mut dyn Host,
        tools: &'a [Signature],
        argv: &'a [String],
    ) -> Vm<'a> {
        let (globals, spare_frames, states) = Default::default();
        Vm {
            host,
            argv,
            tools,
            program,
            globals,
            handling: None,
            handling_outside: None,
            savepoints: 0,
            abandoned: Abandoned::default(),
            decode_guards: 0,
            depth: 0,
            spare_frames,
            states,
        }
    }

    /// Runs the top level, with these values for the first globals, and returns the result.
    pub fn run_module(&mut self, params: Vec<Value>) -> Result<Value> {
        self.globals = params;
        self.globals
            .resize(self.program.compiled.fallbacks.len(), Value::Unbound);
        let code = &self.program.compiled.codes[0];
        let registers = &mut frame::unbound(code.registers);
        let result = self.run_frame(0, code, registers, &mut 0, None);
        if result
            .as_ref()
            .err()
            .is_none_or(|error| exit_code(error) == Some(0))
        {
            self.close_unfinished()?;
        }
        result
    }

    pub fn compiled(&self) -> &'a Compiled {
        self.program.compiled
    }

    pub fn globals(&self) -> &[Value] {
        &self.globals
    }

    /// This run's one `T`, made on first use: a module's cache, the standard streams, the open
    /// files.
    pub fn state<T: Default + 'static>(&mut self) -> Rc<T> {
        if let Some(known) = self.states.iter().find(|state| state.is::<T>())
            && let Ok(known) = known.clone().downcast()
        {
            return known;
        }
        let state = Rc::new(T::default());
        self.states.push(state.clone());
        state
    }

    /// `callee(*args)`.
    #[inline]
    pub fn call(&mut self, callee: &Value, args: &[Value]) -> Result<Value> {
        self.call_with(callee, Args::of(args))
    }

    /// `callee(*args, **keywords)`.
    #[inline]
    pub fn call_with(&mut self, callee: &Value, args: Args) -> Result<Value> {
        match callee {
            Value::Function(function) => self.call_unbound(function, args),
            _ => self.call_object(callee, args),
        }
    }

    #[inline(never)]
    fn call_object(&mut self, callee: &Value, args: Args) -> Result<Value> {
        let _nested = meter::nest("")?;
        meter::charge(1)?;
        callee.object().call(self, callee, args)
    }

    #[inline(never)]
    fn call_unbound(&mut self, function: &Function, args: Args) -> Result<Value> {
        self.run_function(function, args.values.iter().cloned(), args.names)
    }

    /// `function(receiver, *args)`.
    pub fn call_bound(
        &mut self,
        function: &Function,
        receiver: &Value,
        args: Args,
    ) -> Result<Value> {
        self.run_function(function, after_receiver(receiver, args.values), args.names)
    }
}
