//! The methods of a generator. The program's own run in `vm::generator`. A few natives have this type
//! too, as the `walk` tool's iterator does: they ignore what is sent, and catch nothing.

use crate::runtime::builtins::isinstance;
use crate::runtime::prelude::*;
use crate::runtime::vm::{Driver, Pause, Signal, is_exception_class};

pub static GENERATOR: Type = Type {
    methods: natives! {
        close(vm, self),
        send(vm, self, value, /),
        throw(vm, self, exception, value = None, traceback = None, /),
    },
    ..Type::named("generator")
};

fn close(vm: &mut Vm, generator: Iter) -> Result<Value> {
    let Some(generator) = generator.resumable() else {
        generator.close();
        return Ok(Value::None);
    };
    generator.close(vm, Driver::Program)
}

/// With `None`, it is `next(iterator)`.
pub fn send(vm: &mut Vm, iterator: Iter, value: Value) -> Result<Value> {
    item_of(match iterator.resumable() {
        Some(generator) => generator.resume(vm, Signal::Send(value), Driver::Program)?,
        None => iterator.next(vm)?.into(),
    })
}

fn throw(
    vm: &mut Vm,
    generator: Iter,
    exception: &Value,
    value: Option<&Value>,
    traceback: Option<&Value>,
) -> Result<Value> {
    if traceback.is_some() {
        return Err(Error::type_error(
            "throw() third argument must be a traceback object",
        ));
    }
    let error = Error::again(thrown(vm, exception, value)?);
    let Some(generator) = generator.resumable() else {
        generator.close();
        return Err(error);
    };
    item_of(generator.resume(vm, Signal::Throw(error), Driver::Program)?)
}

/// What `throw(exception, value)` raises.
fn thrown(vm: &mut Vm, exception: &Value, value: Option<&Value>) -> Result<Exception> {
    let made = match (exception, value) {
        (Value::Exception(_), None) => exception.clone(),
        (Value::Exception(_), Some(_)) => {
            return Err(Error::type_error(
                "instance exception may not have a separate value",
            ));
        }
        _ if !is_exception_class(exception) => Value::None,
        (_, Some(value)) if isinstance(value, exception)? => value.clone(),
        (_, Some(Value::Tuple(args))) => vm.call(exception, args)?,
        (_, value) => vm.call(exception, value.map_or(&[], std::slice::from_ref))?,
    };
    match made {
        Value::Exception(exception) => Ok(exception),
        _ => Err(Error::type_error(format!(
            "exceptions must be classes or instances deriving from BaseException, not {}",
            exception.type_name()
        ))),
    }
}

/// The item, or else the `StopIteration` that carries what was returned.
fn item_of(pause: Pause) -> Result<Value> {
    let args = match pause {
        Pause::Yielded(item) => return Ok(item),
        Pause::Returned(Value::None) => Tuple::empty(),
        Pause::Returned(value) => [value].into(),
    };
    Err(Exception::new(&exc::STOP_ITERATION, args).into())
}
