//! [`ToolError`]: how a tool fails. Only a [`Raise`] reaches the program as an exception.

use std::io;

use super::{Stop, Value, one_line};

/// How a [`crate::Tool`] fails: with a Python exception, which the program may catch, or with a
/// denial or a limit, which ends the run. [`ToolError::finish`] ends it well.
///
/// `?` turns an [`io::Error`] into the `OSError` that Python would raise for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ToolError {
    #[doc(hidden)]
    Raise(Box<Raise>),
    /// An access outside the root, the scope or the footprint.
    #[doc(hidden)]
    Denied(String),
    #[doc(hidden)]
    Stop(Stop),
    #[doc(hidden)]
    Finish(Box<Value>),
}

macro_rules! error_classes {
    ($($class:ident)*) => {
        /// The builtin exceptions that a tool can raise, by their names in Python.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum ErrorClass {
            $(#[doc = concat!("`", stringify!($class), "`.")] $class,)*
        }

        impl ErrorClass {
            /// The class that has this name in Python.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($class) => Some(Self::$class),)*
                    _ => None,
                }
            }

            fn name(self) -> &'static str {
                match self {
                    $(Self::$class => stringify!($class),)*
                }
            }
        }
    };
}

error_classes! {
    ValueError TypeError LookupError KeyError IndexError OverflowError RuntimeError NotImplementedError
    OSError FileNotFoundError FileExistsError PermissionError IsADirectoryError NotADirectoryError
    TimeoutError ConnectionError BrokenPipeError ConnectionAbortedError ConnectionRefusedError
    ConnectionResetError Exception ArithmeticError FloatingPointError ZeroDivisionError AssertionError
    AttributeError BufferError EOFError ImportError ModuleNotFoundError MemoryError NameError
    UnboundLocalError BlockingIOError ChildProcessError InterruptedError ProcessLookupError
    ReferenceError RecursionError StopIteration StopAsyncIteration SyntaxError IndentationError TabError
    SystemError UnicodeError UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError
}

/// A Python exception, as data.
#[derive(Clone, Debug, PartialEq)]
pub struct Raise {
    /// The name of a builtin exception type, or `PatternError`.
    pub class: &'static str,
    /// `str(error)`; but with an `errno` it is `strerror`, and the VM adds the number and the names.
    pub message: String,
    /// The exception's one argument, where that is not the message: a `KeyError` has its key.
    pub argument: Option<Value>,
    /// `OSError.errno`.
    pub errno: Option<i32>,
    /// `OSError.filename`.
    pub filename: Option<String>,
    /// A stable name for the failure, such as `no-match`, shown if nothing catches it.
    pub code: Option<&'static str>,
    /// Advice, shown if nothing catches it.
    pub notes: Vec<String>,
}

impl ToolError {
    /// An exception, which the program may catch.
    pub fn new(class: ErrorClass, message: impl Into<String>) -> Self {
        Self::raise(class.name(), message)
    }

    /// A refusal, which ends the run as [`crate::Status::Denied`].
    pub fn denied(reason: impl Into<String>) -> Self {
        Self::Denied(reason.into())
    }

    /// Ends the run at once, as a success with this result, so its writes are committed. No `except` or
    /// `finally` of the program runs. [`crate::Outcome::finished_by`] names the tool.
    pub fn finish(result: impl Into<Value>) -> Self {
        Self::Finish(Box::new(result.into()))
    }

    /// An exception of any builtin type.
    pub(crate) fn raise(class: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::Raise(Box::new(Raise {
            class,
            message,
            argument: None,
            errno: None,
            filename: None,
            code: None,
            notes: Vec::new(),
        }))
    }

    /// A `ValueError`.
    pub(crate) fn value(message: impl Into<String>) -> Self {
        Self::raise("ValueError", message)
    }

    /// The `OSError` that Python raises for this failure on this path.
    pub(crate) fn os(error: impl Into<io::Error>, path: &str) -> Self {
        Self::from(error.into()).with(|raise| match raise.errno {
            Some(_) => raise.filename = Some(path.to_owned()),
            None => raise.message += &format!(": '{}'", one_line(path)),
        })
    }

    /// Adds a stable code to an exception.
    pub(crate) fn with_code(self, code: &'static str) -> Self {
        self.with(|raise| raise.code = Some(code))
    }

    /// Adds advice to an exception, which is shown if nothing catches it.
    pub fn with_note(self, note: impl Into<String>) -> Self {
        self.with(|raise| raise.notes.push(note.into()))
    }

    fn with(mut self, change: impl FnOnce(&mut Raise)) -> Self {
        if let Self::Raise(raise) = &mut self {
            change(raise);
        }
        self
    }
}

impl From<io::Error> for ToolError {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind as Kind;
        let class = match error.kind() {
            Kind::NotFound => ErrorClass::FileNotFoundError,
            Kind::AlreadyExists => ErrorClass::FileExistsError,
            Kind::PermissionDenied => ErrorClass::PermissionError,
            Kind::IsADirectory => ErrorClass::IsADirectoryError,
            Kind::NotADirectory => ErrorClass::NotADirectoryError,
            Kind::TimedOut => ErrorClass::TimeoutError,
            Kind::BrokenPipe => ErrorClass::BrokenPipeError,
            Kind::ConnectionAborted => ErrorClass::ConnectionAbortedError,
            Kind::ConnectionRefused => ErrorClass::ConnectionRefusedError,
            Kind::ConnectionReset => ErrorClass::ConnectionResetError,
            _ => ErrorClass::OSError,
        };
        let (text, errno) = (error.to_string(), error.raw_os_error());
        // The VM adds the number, in Python's way.
        let suffix = errno.map(|errno| format!(" (os error {errno})"));
        let strerror = suffix.and_then(|suffix| text.strip_suffix(&suffix));
        Self::new(class, strerror.unwrap_or(&text)).with(|raise| raise.errno = errno)
    }
}

impl From<Stop> for ToolError {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl std::fmt::Display for ToolError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Raise(raise) => match (raise.errno, &raise.filename) {
                (Some(errno), Some(name)) => {
                    write!(f, "[Errno {errno}] {}: '{name}'", raise.message)
                }
                _ => f.write_str(&raise.message),
            },
            Self::Denied(reason) => f.write_str(reason),
            Self::Stop(stop) => stop.fmt(f),
            Self::Finish(_) => f.write_str("the tool ended the run"),
        }
    }
}

impl std::error::Error for ToolError {}
