//! `sys`: the arguments, the standard streams (which are in `io`) and `exit`.

use std::cell::OnceCell;

use super::io::Streams;
use crate::runtime::Stream;
use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    functions: natives! { exit(status = Value::None, /) },
    values: natives! {
        argv(vm),
        "maxsize" => (|| i64::MAX)(),
        "stderr" => (|vm: &mut Vm| output(vm, Stream::Err))(vm),
        "stdin" => (|vm: &mut Vm| vm.state::<Streams>().stdin.clone())(vm),
        "stdout" => (|vm: &mut Vm| output(vm, Stream::Out))(vm),
    },
    ..Module::named("sys")
};

/// `sys.argv` is one list for the whole run, since programs pop from it.
#[derive(Default)]
struct Arguments(OnceCell<Value>);

fn argv(vm: &mut Vm) -> Value {
    let arguments = vm.state::<Arguments>();
    arguments
        .0
        .get_or_init(|| Value::list(vm.argv.iter().map(String::as_str)))
        .clone()
}

fn output(vm: &mut Vm, stream: Stream) -> Value {
    vm.state::<Streams>().output(stream).borrow().clone()
}

fn exit(status: Value) -> Result<()> {
    let args = match status {
        Value::None => Tuple::empty(),
        _ => [status].into(),
    };
    Err(Exception::new(&exc::SYSTEM_EXIT, args).into())
}

/// The builtins `exit` and `quit`.
pub fn exit_with_code(code: Value) -> Result<()> {
    Err(Exception::new(&exc::SYSTEM_EXIT, [code]).into())
}
