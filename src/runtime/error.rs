//! [`Error`], one word wide: an exception on its way up, or a limit, a denial or a tool's end of the
//! run, which no program can catch.

use super::exc;
use super::value::{Exception, Type, Value};
use crate::base::{self, Raise, Span, Stop, ToolError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed, and the frames that the failure has left so far.
pub struct Error(Box<Unwinding>);

/// The contents of an [`Error`].
pub struct Unwinding {
    pub fault: Fault,
    /// Innermost first.
    pub trace: Vec<TracePoint>,
}

/// The kinds of [`Error`].
pub enum Fault {
    Raise(Exception),
    Denied(String),
    Stop(Stop),
    /// A tool has ended the run well, with this result.
    Finish(Box<base::Value>),
}

/// A place in a traceback.
#[derive(Clone, Copy)]
pub struct TracePoint {
    /// The position of the function's code in the compiled program.
    pub code: usize,
    pub span: Span,
}

macro_rules! constructors {
    ($($name:ident: $class:ident,)*) => {$(
        #[cold]
        pub fn $name(message: impl Into<String>) -> Error {
            Error::new(&exc::$class, message)
        }
    )*};
}

impl Error {
    /// An exception whose one argument is a message.
    #[cold]
    pub fn new(class: &'static Type, message: impl Into<String>) -> Error {
        Exception::new(class, [message.into().into()]).into()
    }

    constructors! {
        attribute_error: ATTRIBUTE_ERROR,
        index_error: INDEX_ERROR,
        overflow_error: OVERFLOW_ERROR,
        runtime_error: RUNTIME_ERROR,
        type_error: TYPE_ERROR,
        value_error: VALUE_ERROR,
        zero_division_error: ZERO_DIVISION_ERROR,
    }

    #[cold]
    pub fn key_error(key: impl Into<Value>) -> Error {
        Exception::new(&exc::KEY_ERROR, [key.into()]).into()
    }

    #[cold]
    pub fn unhashable(type_name: &str) -> Error {
        Error::type_error(format!("unhashable type: '{type_name}'"))
    }

    /// The exception, unless this is a limit or a denial.
    pub fn exception(&self) -> Option<&Exception> {
        match &self.0.fault {
            Fault::Raise(exception) => Some(exception),
            Fault::Denied(_) | Fault::Stop(_) | Fault::Finish(_) => None,
        }
    }

    /// The result with which a tool has ended the run, if one has.
    pub fn take_result(&mut self) -> Option<base::Value> {
        match &mut self.0.fault {
            Fault::Finish(result) => Some(std::mem::take(result)),
            _ => None,
        }
    }

    /// Whether `except class` would catch it.
    pub fn is(&self, class: &Type) -> bool {
        self.exception()
            .is_some_and(|exception| exception.kind().is_subtype(class))
    }

    /// Raises an exception, which keeps the traceback from when it was last caught.
    pub fn again(exception: Exception) -> Error {
        let trace = std::mem::take(&mut exception.state_mut().trace);
        Error(Box::new(Unwinding {
            fault: Fault::Raise(exception),
            trace,
        }))
    }

    /// Catches the exception. A limit or a denial comes back as it is.
    pub fn into_exception(mut self) -> Result<Exception> {
        let Some(exception) = self.exception().cloned() else {
            return Err(self);
        };
        exception.state_mut().trace = std::mem::take(&mut self.0.trace);
        Ok(exception)
    }

    pub fn trace_mut(&mut self) -> &mut Vec<TracePoint> {
        &mut self.0.trace
    }

    pub fn into_parts(self) -> Unwinding {
        *self.0
    }
}

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Error {
        Error(Box::new(Unwinding {
            fault,
            trace: Vec::new(),
        }))
    }
}

impl From<Exception> for Error {
    fn from(exception: Exception) -> Error {
        Fault::Raise(exception).into()
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Error {
        Fault::Stop(stop).into()
    }
}

impl Error {
    /// Adds advice to an exception, which is shown if nothing catches it.
    pub fn with_note(self, note: String) -> Error {
        if let Some(exception) = self.exception() {
            exception.state_mut().notes.push(note);
        }
        self
    }
}

impl From<ToolError> for Error {
    fn from(error: ToolError) -> Error {
        match error {
            ToolError::Raise(raise) => from_tool(*raise, None).into(),
            ToolError::Denied(reason) => Fault::Denied(reason).into(),
            ToolError::Stop(stop) => stop.into(),
            ToolError::Finish(result) => Fault::Finish(result).into(),
        }
    }
}

/// `argument` is the program's copy of the one in `raise`.
pub fn from_tool(raise: Raise, argument: Option<Value>) -> Exception {
    let class = exc::named(raise.class).unwrap_or(&exc::RUNTIME_ERROR);
    let exception = match raise.errno {
        Some(errno) => Exception::new(class, [errno.into(), raise.message.as_str().into()])
            .with("errno", errno)
            .with("strerror", raise.message)
            .with("filename", raise.filename),
        None => Exception::new(class, [argument.unwrap_or_else(|| raise.message.into())]),
    };
    exception.state_mut().code = raise.code;
    exception.state_mut().notes = raise.notes;
    exception
}

impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0.fault {
            Fault::Raise(exception) => Value::Exception(exception.clone()).fmt(f),
            Fault::Denied(reason) => f.write_str(reason),
            Fault::Stop(stop) => stop.fmt(f),
            Fault::Finish(result) => result.fmt(f),
        }
    }
}
