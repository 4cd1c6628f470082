//! [`Refusal`]: why a line is left to the shell.

use std::borrow::Cow;

/// Something in a line that cannot be translated exactly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The kind of thing, in a few words that stay the same from line to line, so that it can be counted.
    pub reason: Cow<'static, str>,
    /// The thing itself, for whoever wrote the line.
    pub message: String,
}

impl Refusal {
    /// A refusal with its own message.
    pub fn new(reason: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            message: message.into(),
        }
    }

    /// A refusal whose reason names the thing well enough.
    pub fn of(reason: impl Into<Cow<'static, str>>) -> Self {
        let reason = reason.into();
        let message = format!("{reason} cannot be translated");
        Self { reason, message }
    }
}
