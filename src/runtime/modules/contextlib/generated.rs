//! `contextmanager`: a generator as a context manager. Its `yield` stands for the body of the `with`.

use std::cell::Cell;

use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::callable::FUNCTION;
use crate::runtime::vm::{Driver, Pause, Signal};

static MANAGER: Type = Type {
    module: Some("contextlib"),
    ..Type::named("_GeneratorContextManager")
};

/// The arguments of a call, kept to make it again.
#[derive(Clone)]
struct Recipe {
    function: Value,
    values: Tuple,
    names: Vec<Str>,
    _held: Held,
}

/// What the decorator makes of a generator function.
pub struct Factory(Value);

/// What a call of a [`Factory`] gives. It serves one `with`, or decorates a function.
struct Manager {
    recipe: Recipe,
    generator: Value,
    is_used: Cell<bool>,
}

/// A function that runs inside a new [`Manager`] at each call.
struct Decorated {
    recipe: Recipe,
    function: Value,
}

pub fn contextmanager(function: Value) -> Factory {
    Factory(function)
}

impl Manager {
    fn new(vm: &mut Vm, recipe: Recipe) -> Result<Manager> {
        let (values, names) = (&recipe.values[..], &recipe.names[..]);
        Ok(Manager {
            generator: vm.call_with(&recipe.function, Args { values, names })?,
            recipe,
            is_used: Cell::new(false),
        })
    }

    fn resume(&self, vm: &mut Vm, signal: Signal, driver: Driver) -> Result<Pause> {
        if !self.generator.is_iterator() {
            return Err(Error::type_error(format!(
                "'{}' object is not an iterator",
                self.generator.type_name()
            )));
        }
        let iterator = self.generator.iter()?;
        match (iterator.resumable(), signal) {
            (Some(generator), signal) => generator.resume(vm, signal, driver),
            (None, Signal::Send(_)) => Ok(iterator.next(vm)?.into()),
            (None, Signal::Throw(error)) => {
                let thrown = [error.into_exception()?.into()];
                (vm.call_method(&self.generator, "throw", &thrown)).map(Pause::Yielded)
            }
        }
    }

    fn start(&self, vm: &mut Vm) -> Result<Value> {
        if self.is_used.replace(true) {
            return Err(Error::attribute_error(
                "'_GeneratorContextManager' object has no attribute 'args'",
            )
            .with_note("it serves one `with`; call the function again for the next".into()));
        }
        match self.resume(vm, Signal::Send(Value::None), Driver::StartOfWith)? {
            Pause::Yielded(value) => Ok(value),
            Pause::Returned(_) => Err(Error::runtime_error("generator didn't yield")),
        }
    }

    /// A generator that yields a second time is closed.
    fn overran(&self, vm: &mut Vm, complaint: &str) -> Result<bool> {
        match self.generator.iter()?.resumable() {
            Some(generator) => generator.close(vm, Driver::EndOfWith)?,
            None => vm.call_method(&self.generator, "close", &[])?,
        };
        Err(Error::runtime_error(complaint))
    }
}

impl Instance for Manager {
    const NAME: &'static str = "a context manager";
}

impl Object for Manager {
    fn class(&self) -> &'static Type {
        &MANAGER
    }

    fn enter(&self, vm: &mut Vm, _: &Value) -> Result<Value> {
        self.start(vm)
    }

    fn exit(&self, vm: &mut Vm, raised: Option<&Exception>) -> Result<bool> {
        let Some(raised) = raised else {
            return match self.resume(vm, Signal::Send(Value::None), Driver::EndOfWith)? {
                Pause::Returned(_) => Ok(false),
                Pause::Yielded(_) => self.overran(vm, "generator didn't stop"),
            };
        };
        // If it only passes through, its traceback does not show the generator.
        let trace = raised.state().trace.clone();
        let is_raised = |it: &Exception| it.id() == raised.id();
        let has_passed = |it: &Exception| {
            is_raised(it)
                || raised.kind().is_subtype(&exc::STOP_ITERATION)
                    && it.kind().is_subtype(&exc::RUNTIME_ERROR)
                    && it.state().cause.as_ref().is_some_and(is_raised)
        };
        let thrown = Signal::Throw(Error::again(raised.clone()));
        match self.resume(vm, thrown, Driver::EndOfWith) {
            Ok(Pause::Returned(_)) => Ok(true),
            Ok(Pause::Yielded(_)) => self.overran(vm, "generator didn't stop after throw()"),
            Err(error) if error.exception().is_some_and(has_passed) => {
                raised.state_mut().trace = trace;
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
        let function = (native!("__call__" => (|function: Value| function)(func)).run)(vm, args)?;
        let recipe = self.recipe.clone();
        Ok(Decorated { recipe, function }.into())
    }
}

/// Makes a type a function that stands in for another, as `functools.wraps` does.
macro_rules! wrapper {
    ($name:ident, $wrapped:tt, $call:expr) => {
        impl Instance for $name {
            const NAME: &'static str = "function";
        }

        impl Object for $name {
            fn class(&self) -> &'static Type {
                &FUNCTION
            }

            fn repr(&self, out: &mut Repr) -> Result<()> {
                out.value(&self.$wrapped)
            }

            fn attribute(&self, vm: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
                let _nested = meter::nest("")?;
                vm.try_attr(&self.$wrapped, name)
            }

            fn binds_receiver(&self) -> bool {
                true
            }

            fn is_callable(&self) -> bool {
                true
            }

            fn call(&self, vm: &mut Vm, _: &Value, args: Args) -> Result<Value> {
                $call(self, vm, args)
            }
        }
    };
}

wrapper!(Factory, 0, Factory::manager);
wrapper!(Decorated, function, Decorated::run);

impl Factory {
    fn manager(&self, vm: &mut Vm, args: Args) -> Result<Value> {
        let recipe = Recipe {
            function: self.0.clone(),
            values: args.values.into(),
            names: args.names.to_vec(),
            _held: Held::new(size_of_val(args.names)),
        };
        Manager::new(vm, recipe).map(Value::from)
    }
}

impl Decorated {
    fn run(&self, vm: &mut Vm, args: Args) -> Result<Value> {
        let manager = Manager::new(vm, self.recipe.clone())?;
        manager.start(vm)?;
        match vm.call_with(&self.function, args) {
            Ok(result) => manager.exit(vm, None).map(|_| result),
            Err(error) => {
                let raised = error.into_exception()?;
                match manager.exit(vm, Some(&raised))? {
                    true => Ok(Value::None),
                    false => Err(Error::again(raised)),
                }
            }
        }
    }
}
