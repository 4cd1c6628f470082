//! Raising, catching and handling exceptions.

use super::Frame;
use crate::runtime::builtins;
use crate::runtime::code::{Op, Source};
use crate::runtime::error::TracePoint;
use crate::runtime::prelude::*;

/// Raising one exception again and again must not make its traceback grow without end.
const MAX_TRACE: usize = 2048;

impl Vm<'_> {
    /// Whether the program would catch a `UnicodeDecodeError` that was raised now.
    pub fn handles_decode_errors(&self) -> bool {
        self.decode_guards > 0
    }

    fn handled(&self) -> Option<&Exception> {
        self.handling.as_ref().or(self.handling_outside.as_ref())
    }

    /// Notes that the instruction at `position` failed, and returns where its handler starts, if it
    /// has one.
    #[cold]
    pub(super) fn catch(
        &mut self,
        frame: &mut Frame,
        code: usize,
        position: usize,
        mut error: Error,
    ) -> Result<usize> {
        let origin = frame.code.origins[position];
        let trace_len = error.trace_mut().len();
        if trace_len == 0
            && let (Some(new), Some(handled)) = (error.exception(), self.handled())
            && new.id() != handled.id()
        {
            new.state_mut().context = Some(handled.clone());
        }
        let passes_on =
            matches!(frame.code.ops[position], Op::Resume { .. } | Op::RaiseAgain) && trace_len > 0;
        if !passes_on && trace_len < MAX_TRACE {
            error.trace_mut().push(TracePoint {
                code,
                span: origin.span,
            });
        }
        let Some(handler) = origin.handler else {
            return Err(error);
        };
        frame.set(handler.register, error.into_exception()?.into());
        Ok(handler.target as usize)
    }

    /// [`Vm::perform`] for the instructions of `raise`, `try` and `with`.
    pub(super) fn perform_unwinding(
        &mut self,
        frame: &mut Frame,
        op: &Op,
        next: usize,
    ) -> Result<Option<u32>> {
        let exception_in = |value: &Value| {
            if let Value::Exception(it) = value {
                Some(it.clone())
            } else {
                None
            }
        };
        Ok(match *op {
            Op::Raise { exception } => {
                return Err(Error::again(
                    self.instance(frame.get(exception), "exceptions")?,
                ));
            }
            Op::RaiseFrom { exception, cause } => {
                let (exception, cause) = (
                    self.instance(frame.get(exception), "exceptions")?,
                    frame.get(cause),
                );
                let cause = if cause.is_none() {
                    None
                } else {
                    Some(self.instance(cause, "exception causes")?)
                };
                exception.state_mut().cause = cause;
                exception.state_mut().hide_context = true;
                return Err(Error::again(exception));
            }
            Op::RaiseAgain => {
                let nothing = || Error::runtime_error("No active exception to reraise");
                return Err(self.handled().cloned().map_or_else(nothing, Error::again));
            }
            Op::BeginHandling { pending, saved } => {
                frame.set(saved, self.handling.clone().into());
                self.handling = exception_in(frame.slot(pending)).or(self.handling.take());
                None
            }
            Op::EndHandling { saved } => {
                self.handling = exception_in(&frame.take(Source(saved)));
                None
            }
            Op::GuardDecoding { change } => {
                self.decode_guards = self.decode_guards.saturating_add_signed(change.into());
                None
            }
            Op::JumpUnlessCaught {
                exception,
                class,
                target,
            } => (!catches(frame.get(class), frame.get(Source(exception)))?).then_some(target),
            Op::RunFinally { pending, target } => {
                frame.set(pending, next.into());
                Some(target)
            }
            Op::Resume { pending } => match frame.take(Source(pending)) {
                Value::Exception(exception) => return Err(Error::again(exception)),
                place => place.as_int().map(|place| place as u32),
            },
            Op::ExitRaising {
                context,
                exception,
                target,
            } => {
                let raised = exception_in(frame.slot(exception));
                frame
                    .take(Source(context))
                    .object()
                    .exit(self, raised.as_ref())?
                    .then_some(target)
            }
            _ => unreachable!("the interpreter's loop has every other instruction"),
        })
    }

    /// What `raise value` raises. `role` is for the message.
    fn instance(&mut self, value: &Value, role: &str) -> Result<Exception> {
        let made = if is_exception_class(value) {
            self.call(value, &[])?
        } else {
            value.clone()
        };
        match made {
            Value::Exception(exception) => Ok(exception),
            _ => Err(Error::type_error(format!(
                "{role} must derive from BaseException"
            ))),
        }
    }
}

pub fn is_exception_class(value: &Value) -> bool {
    let native = match value {
        Value::Type(class) => Some(*class),
        _ => value.downcast().map(|own: &Class| own.ancestry.native),
    };
    native.is_some_and(|class| class.is_subtype(&exc::BASE_EXCEPTION))
}

/// Whether `except classes` takes the exception.
fn catches(classes: &Value, exception: &Value) -> Result<bool> {
    let each = classes
        .as_tuple()
        .map_or(std::slice::from_ref(classes), |classes| classes);
    meter::charge(each.len())?;
    if !each.iter().all(is_exception_class) {
        return Err(Error::type_error(
            "catching classes that do not inherit from BaseException is not allowed",
        ));
    }
    builtins::isinstance(exception, classes)
}
