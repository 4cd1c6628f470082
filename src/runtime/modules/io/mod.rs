//! `io`, the file objects that tools return, the standard streams and `print`.
//!
//! Every one of them is a [`File`] over a `Buffer` in memory; `methods` lists what a program can
//! call. The host sees a file's changes at [`flush_all`].

mod buffer;
mod file;
mod methods;
mod position;
mod savepoint;
mod state;
mod text;

use std::cell::{Cell, RefCell};

use self::file::File;
pub use self::savepoint::savepoint;
use crate::base::OpenFile;
use crate::runtime::Stream;
use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    values: natives! {
        "SEEK_CUR" => (|| 1)(),
        "SEEK_END" => (|| 2)(),
        "SEEK_SET" => (|| 0)(),
    },
    types: &[
        &methods::BYTES_IO,
        &methods::STRING_IO,
        &UNSUPPORTED_OPERATION,
    ],
    ..Module::named("io")
};

static UNSUPPORTED_OPERATION: Type = Type {
    module: Some("io"),
    mixin: Some(&exc::VALUE_ERROR),
    ..Type::extending("UnsupportedOperation", &exc::OS_ERROR)
};

fn unsupported(message: &str) -> Error {
    Error::new(&UNSUPPORTED_OPERATION, message)
}

/// `sys.stdin`, `sys.stdout` and `sys.stderr`.
pub struct Streams {
    pub stdin: Value,
    stdout: RefCell<Value>,
    stderr: RefCell<Value>,
    /// Where `print` builds its line.
    line: Cell<String>,
}

impl Streams {
    /// What `sys.stdout` or `sys.stderr` is now. A program can redirect them.
    pub fn output(&self, stream: Stream) -> &RefCell<Value> {
        match stream {
            Stream::Out => &self.stdout,
            Stream::Err => &self.stderr,
        }
    }
}

impl Default for Streams {
    fn default() -> Streams {
        Streams {
            stdin: File::standard(None).into(),
            stdout: RefCell::new(File::standard(Some(Stream::Out)).into()),
            stderr: RefCell::new(File::standard(Some(Stream::Err)).into()),
            line: Cell::default(),
        }
    }
}

/// The files with changes that the host has not seen, in the order of their first change.
#[derive(Default)]
struct Unsaved(RefCell<Vec<Value>>);

/// The file object for a file that a tool has opened.
pub fn open(vm: &mut Vm, file: OpenFile) -> Result<Value> {
    File::opened(vm, file).map(Value::from)
}

/// All that such a file holds.
pub fn read_whole(vm: &mut Vm, file: OpenFile) -> Result<Value> {
    File::opened(vm, file)?.read(vm, None, false)
}

/// Hands the host what was written to file objects. The VM calls it before each tool call and at a normal end.
pub fn flush_all(vm: &mut Vm) -> Result<()> {
    let unsaved = vm.state::<Unsaved>();
    // A file that cannot be saved stays listed, so the run cannot end well without it.
    for file in unsaved
        .0
        .borrow()
        .iter()
        .filter_map(Value::downcast::<File>)
    {
        file.save(vm)?;
    }
    unsaved
        .0
        .take()
        .iter()
        .filter_map(Value::downcast::<File>)
        .for_each(File::unlist);
    Ok(())
}

/// The builtin `print`.
pub fn print(
    vm: &mut Vm,
    values: &[Value],
    sep: Option<&Value>,
    end: Option<&Value>,
    file: Option<&Value>,
    flush: bool,
) -> Result<()> {
    const KEPT_CAPACITY: usize = 4096;
    let (sep, end) = (text_or("sep", sep, " ")?, text_or("end", end, "\n")?);
    let streams = vm.state::<Streams>();
    let target = &file.map_or_else(|| streams.stdout.borrow().clone(), Value::clone);
    if matches!(target, Value::None) {
        return Ok(());
    }
    if let Some(file) = target.downcast::<File>().filter(|file| file.is_text()) {
        let mut line = streams.line.take();
        line.clear();
        for (position, value) in values.iter().enumerate() {
            if position > 0 {
                meter::reserve(line.len() + sep.len())?;
                line.push_str(sep);
            }
            value.write_str(&mut line)?;
        }
        line.push_str(end);
        file.write_text(vm, target, &line)?;
        if line.capacity() <= KEPT_CAPACITY {
            streams.line.set(line);
        }
    } else {
        // The program's own `write` can tell how the line is cut.
        for (position, value) in values.iter().enumerate() {
            if position > 0 {
                vm.call_method(target, "write", &[sep.into()])?;
            }
            vm.call_method(target, "write", &[value.to_str()?.into()])?;
        }
        vm.call_method(target, "write", &[end.into()])?;
    }
    if flush {
        vm.call_method(target, "flush", &[])?;
    }
    Ok(())
}

fn text_or<'a>(name: &str, given: Option<&'a Value>, default: &'a str) -> Result<&'a str> {
    let Some(given) = given else {
        return Ok(default);
    };
    given.as_str().ok_or_else(|| {
        Error::type_error(format!(
            "{name} must be None or a string, not {}",
            given.type_name()
        ))
    })
}
