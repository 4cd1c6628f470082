//! `contextlib`. Its small context managers are one [`Manager`], which holds a value and acts on it at the end.

mod generated;

use std::cell::RefCell;

use super::io::Streams;
use crate::runtime::Stream;
use crate::runtime::builtins::issubclass;
use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    functions: natives! { "contextmanager" => (generated::contextmanager)(func) },
    types: &[
        &CLOSING,
        &NULL_CONTEXT,
        &REDIRECT_STDERR,
        &REDIRECT_STDOUT,
        &SUPPRESS,
    ],
    ..Module::named("contextlib")
};

const fn class(name: &'static str, constructor: Native) -> Type {
    Type {
        module: Some("contextlib"),
        constructor: Some(constructor),
        ..Type::named(name)
    }
}

static CLOSING: Type = class(
    "closing",
    native!("closing" => (|thing| Manager::new(Duty::Close, thing))(thing)),
);
static NULL_CONTEXT: Type = class(
    "nullcontext",
    native!("nullcontext" => (|value| Manager::new(Duty::Nothing, value))(enter_result = Value::None)),
);
static REDIRECT_STDERR: Type = class(
    "redirect_stderr",
    native!("redirect_stderr" => (|to| Manager::new(Duty::Redirect(Stream::Err), to))(new_target)),
);
static REDIRECT_STDOUT: Type = class(
    "redirect_stdout",
    native!("redirect_stdout" => (|to| Manager::new(Duty::Redirect(Stream::Out), to))(new_target)),
);
static SUPPRESS: Type = class(
    "suppress",
    native!("suppress" => (|classes: &[Value]| {
        Manager::new(Duty::Suppress, Tuple::from(classes.to_vec()).into())
    })(*exceptions)),
);

#[derive(Clone, Copy)]
enum Duty {
    Close,
    Nothing,
    Redirect(Stream),
    Suppress,
}

struct Manager {
    duty: Duty,
    value: Value,
    /// The streams that its open blocks have replaced.
    replaced: RefCell<Vec<Value>>,
}

impl Manager {
    fn new(duty: Duty, value: Value) -> Manager {
        Manager {
            duty,
            value,
            replaced: RefCell::default(),
        }
    }
}

impl Instance for Manager {
    const NAME: &'static str = "a context manager";
    const HOLDS_VALUES: bool = true;
}

impl Object for Manager {
    fn class(&self) -> &'static Type {
        match self.duty {
            Duty::Close => &CLOSING,
            Duty::Nothing => &NULL_CONTEXT,
            Duty::Redirect(Stream::Err) => &REDIRECT_STDERR,
            Duty::Redirect(Stream::Out) => &REDIRECT_STDOUT,
            Duty::Suppress => &SUPPRESS,
        }
    }

    fn enter(&self, vm: &mut Vm, _: &Value) -> Result<Value> {
        match self.duty {
            Duty::Suppress => return Ok(Value::None),
            Duty::Redirect(stream) => {
                let old = (vm.state::<Streams>().output(stream)).replace(self.value.clone());
                self.replaced.borrow_mut().push(old);
            }
            Duty::Close | Duty::Nothing => {}
        }
        Ok(self.value.clone())
    }

    fn exit(&self, vm: &mut Vm, raised: Option<&Exception>) -> Result<bool> {
        match (self.duty, raised) {
            (Duty::Suppress, Some(raised)) => {
                return issubclass(&Value::from(raised.clone()).type_of(), &self.value);
            }
            (Duty::Close, _) => drop(vm.call_method(&self.value, "close", &[])?),
            (Duty::Redirect(stream), _) => {
                let old = self.replaced.borrow_mut().pop();
                drop(old.map(|old| vm.state::<Streams>().output(stream).replace(old)));
            }
            (Duty::Suppress | Duty::Nothing, _) => {}
        }
        Ok(false)
    }

    fn drop_values(&self) {
        self.replaced.take();
    }
}
