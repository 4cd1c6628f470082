//! [`Failure`]: how a run ended badly, as plain data that outlives the run.

use crate::base::{Span, Stop};
use crate::runtime::Compiled;
use crate::runtime::error::{Fault, TracePoint, Unwinding};
use crate::runtime::prelude::*;

/// Why a run did not end normally, and where.
#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    /// The calls that were open, outermost first, as in Python's tracebacks. It can be empty.
    pub trace: Vec<Call>,
}

/// The kinds of [`Failure`].
#[derive(Debug)]
pub enum Cause {
    Raised(Box<Raised>),
    /// `sys.exit` with anything but 0 or `None`. With a message the code is 1; the message has not
    /// been printed.
    Exit {
        code: i64,
        message: Option<String>,
    },
    Denied(String),
    Stop(Stop),
}

/// An exception that nothing caught.
#[derive(Debug)]
pub struct Raised {
    /// Its class without the module, like `JSONDecodeError`.
    pub class: String,
    /// The same, or for a program's class the built-in one that it extends.
    pub native_class: &'static str,
    /// `str(error)`.
    pub message: String,
    /// A tool's stable name for the failure.
    pub code: Option<&'static str>,
    pub notes: Vec<String>,
    /// The exception that led to this one. Python shows it first.
    pub earlier: Option<(Link, Failure)>,
}

/// How an exception follows from an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// `raise ... from earlier`.
    Cause,
    /// It was raised while the earlier one was being handled.
    Context,
}

/// One line of a traceback.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The function's name, or `<module>`, `<lambda>` or `<genexpr>`.
    pub function: String,
    /// What it was evaluating.
    pub span: Span,
}

/// How many earlier exceptions a failure tells of. They can form a cycle.
const MAX_EARLIER: usize = 8;

impl Failure {
    pub(super) fn of(error: Error, program: &Compiled) -> Failure {
        let exit = exit_code(&error);
        let Unwinding { fault, trace } = error.into_parts();
        let cause = match (fault, exit) {
            (Fault::Raise(exception), Some(code)) => {
                let given = exception
                    .field("code")
                    .filter(|code| !matches!(code, Value::Big(_)) && code.as_int().is_none());
                Cause::Exit {
                    code,
                    message: given.as_ref().map(message),
                }
            }
            (Fault::Raise(exception), None) => raised(&exception, program, &mut Vec::new()),
            (Fault::Denied(reason), _) => Cause::Denied(reason),
            (Fault::Stop(stop), _) => Cause::Stop(stop),
            (Fault::Finish(_), _) => unreachable!("a finished run is a success"),
        };
        Failure {
            cause,
            trace: calls(&trace, program),
        }
    }
}

/// The code that the process would end with, if this is a `SystemExit`.
pub fn exit_code(error: &Error) -> Option<i64> {
    let exit = error.exception().filter(|_| error.is(&exc::SYSTEM_EXIT))?;
    Some(match exit.field("code").unwrap_or_default() {
        Value::None => 0,
        Value::Big(_) => -1,
        code => code.as_int().unwrap_or(1),
    })
}

fn message(value: &Value) -> String {
    value.to_str().map_or_else(
        |_| "<exception str() failed>".to_owned(),
        |text| text.to_string(),
    )
}

fn calls(trace: &[TracePoint], program: &Compiled) -> Vec<Call> {
    trace
        .iter()
        .rev()
        .map(|site| Call {
            function: program.codes[site.code].name.to_string(),
            span: site.span,
        })
        .collect()
}

/// `later` are the exceptions that have been described already.
fn raised(exception: &Exception, program: &Compiled, later: &mut Vec<usize>) -> Cause {
    later.push(exception.id());
    let state = exception.state();
    let earlier = match (&state.cause, &state.context) {
        (Some(cause), _) => Some((Link::Cause, cause)),
        (None, Some(context)) if !state.hide_context => Some((Link::Context, context)),
        _ => None,
    };
    let earlier =
        earlier.filter(|(_, earlier)| later.len() <= MAX_EARLIER && !later.contains(&earlier.id()));
    Cause::Raised(Box::new(Raised {
        class: exception.class_name().to_owned(),
        native_class: exception.kind().short_name(),
        message: message(&exception.clone().into()),
        code: state.code,
        notes: state.notes.clone(),
        earlier: earlier.map(|(link, earlier)| {
            (
                link,
                Failure {
                    cause: raised(earlier, program, later),
                    trace: calls(&earlier.state().trace, program),
                },
            )
        }),
    }))
}
