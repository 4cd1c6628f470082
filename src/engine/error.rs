//! [`RunError`]: why a run, an `apply` or an `undo` failed, as data and as a traceback.

use std::collections::BTreeSet;
use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::toolbox::Unit;
use super::{Applied, Status};
use crate::base::{Audience, Diagnostic, Stop, one_line, printable};
use crate::runtime::{Call, Cause, Failure, Link};

/// A traceback shows this many calls at each end.
const SHOWN_CALLS: usize = 10;

/// A traceback shows this much of a line.
const SHOWN_BYTES: usize = 300;

/// Why a run, an `apply` or an `undo` failed.
#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct RunError {
    /// The exception's class, or else `Rejected`, `Denied`, `LimitExceeded`, `Cancelled`, `Conflict`,
    /// `UnexpectedChanges`, `DeferredCallFailed`, `UsageError` or `InternalError`.
    #[serde(rename = "type")]
    pub kind: String,
    /// What went wrong.
    pub message: String,
    /// The program's line, counted from 1, if the failure has one.
    pub line: Option<usize>,
    /// The failure as the command line shows it, with source lines and advice.
    pub report: String,
    /// The tools that ran before the failure, and whose effects were not rolled back.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub external: Vec<String>,
    /// The advice in the report, for a caller that has no use for its source lines.
    #[serde(skip)]
    pub(crate) advice: Vec<String>,
    /// The status that it gives a run.
    #[serde(skip)]
    pub status: Status,
    /// The code that CPython would have exited with.
    #[serde(skip)]
    pub(crate) python_exit: u8,
    /// Whether Python would end so without a word.
    #[serde(skip)]
    pub(crate) is_bare_exit: bool,
    /// Whether the limit that it reached is `timeout`.
    #[serde(skip)]
    pub(super) is_timeout: bool,
    /// The changes that a rollback may have left in the tree.
    #[serde(skip)]
    pub(crate) left: Vec<super::Change>,
    /// Whether an interrupted commit was ended first, as the message says.
    #[serde(skip)]
    pub(crate) follows_recovery: bool,
    #[serde(skip)]
    pub(super) applied: Option<Box<Applied>>,
}

impl RunError {
    /// What an `apply` had done when a deferred call failed. After any other error it did nothing.
    pub fn applied(&self) -> Option<&Applied> {
        self.applied.as_deref()
    }

    /// A failure that belongs to no line.
    pub(crate) fn new(status: Status, message: impl Into<String>) -> Self {
        let message = message.into();
        let kind = match status {
            Status::Ok | Status::Error => "InternalError",
            Status::Usage => "UsageError",
            Status::Rejected => "Rejected",
            Status::Denied => "Denied",
            Status::Limit => "LimitExceeded",
            Status::Conflict => "Conflict",
        };
        let report = format!("error: {}", printable(&message));
        Self {
            kind: kind.to_owned(),
            message,
            line: None,
            report,
            status,
            python_exit: status.exit_code(),
            external: Vec::new(),
            is_bare_exit: false,
            is_timeout: false,
            advice: Vec::new(),
            left: Vec::new(),
            follows_recovery: false,
            applied: None,
        }
    }

    /// Says that these tools ran first, if any did.
    pub(super) fn after(mut self, mut external: BTreeSet<String>) -> Self {
        external.extend(std::mem::take(&mut self.external));
        let external = Vec::from_iter(external);
        if !external.is_empty() {
            let note = format!(
                "what {} did before the failure is not rolled back",
                external.join(", ")
            );
            let _ = write!(self.message, "; {note}");
            let _ = write!(self.report, "\nnote: {note}");
            self.external = external;
        }
        self
    }

    pub(crate) fn named(mut self, kind: &str) -> Self {
        kind.clone_into(&mut self.kind);
        self
    }

    /// Whether the kit's `check_syntax` refused the changes.
    #[cfg(feature = "cli")]
    pub(crate) fn is_breakage(&self) -> bool {
        self.kind == super::breakage::KIND
    }

    /// A shell line met something that it cannot do as the shell would.
    pub(super) fn left_to_the_shell(why: &str) -> Self {
        Self::new(Status::Rejected, format!("left to the shell: {why}")).named("LeftToShell")
    }

    pub(crate) fn stopped(stop: Stop, audience: Audience) -> Self {
        let error = Self {
            is_timeout: matches!(stop, Stop::Timeout(_)),
            ..Self::new(Status::Limit, stop.worded(audience))
        };
        if stop == Stop::Cancelled {
            error.named("Cancelled")
        } else {
            error
        }
    }

    /// A limit that the diff reached, after the program had ended well.
    pub(super) fn of_diff(stop: Stop, audience: Audience) -> Self {
        match stop {
            Stop::Cancelled => Self::stopped(stop, audience),
            _ => Self::new(
                Status::Limit,
                format!("while its diff was made, {}", stop.worded(audience)),
            ),
        }
    }

    /// The checker's or the gate's refusal.
    pub(crate) fn refused(status: Status, diagnostics: &[Diagnostic], report: String) -> Self {
        let errors = || diagnostics.iter().filter(|found| found.is_error());
        let messages: Vec<&str> = errors().map(|found| &*found.message).collect();
        Self {
            line: errors().next().map(|found| found.line),
            advice: errors().filter_map(|found| found.help.clone()).collect(),
            report,
            ..Self::new(status, messages.join("\n"))
        }
    }

    /// A failure of the program itself.
    pub(super) fn of_run(failure: &Failure, unit: &Unit, audience: Audience) -> Self {
        let error = match &failure.cause {
            Cause::Raised(raised) => Self {
                advice: raised.notes.clone(),
                ..Self::new(Status::Error, &raised.message).named(&raised.class)
            },
            Cause::Exit { code, message } => {
                let text = message
                    .clone()
                    .unwrap_or_else(|| format!("the program exited with {code}"));
                Self {
                    python_exit: code.to_le_bytes()[0],
                    is_bare_exit: message.is_none(),
                    ..Self::new(Status::Error, text).named("SystemExit")
                }
            }
            Cause::Denied(reason) => Self::new(Status::Denied, reason),
            Cause::Stop(stop) => Self::stopped(*stop, audience),
        };
        let mut places = failure.trace.iter().rev().map(|call| unit.home(call.span));
        let own = places.find(|(source, _)| std::ptr::eq(*source, &unit.source));
        let line = own.map(|(source, span)| source.line_number(span.start));
        Self {
            line,
            report: report(failure, unit, audience),
            ..error
        }
    }
}

/// The failure, after those that led to it.
fn report(failure: &Failure, unit: &Unit, audience: Audience) -> String {
    let mut parts = vec![describe(failure, unit, audience)];
    let mut later = failure;
    while let Cause::Raised(raised) = &later.cause
        && let Some((link, earlier)) = &raised.earlier
    {
        parts.push(match link {
            Link::Cause => {
                "The above exception was the direct cause of the following exception:".to_owned()
            }
            Link::Context => {
                "During handling of the above exception, another exception occurred:".to_owned()
            }
        });
        parts.push(describe(earlier, unit, audience));
        later = earlier;
    }
    parts.reverse();
    parts.join("\n\n")
}

/// Python's own errors look as they do in Python. Ours have a code, and mark the call.
fn describe(failure: &Failure, unit: &Unit, audience: Audience) -> String {
    let (code, text, notes) = match &failure.cause {
        Cause::Exit {
            message: Some(message),
            ..
        } => return printable(message).into_owned(),
        Cause::Exit { code, .. } => return format!("error: the program exited with {code}"),
        Cause::Raised(raised) if raised.message.is_empty() => {
            (raised.code, raised.class.clone(), &raised.notes[..])
        }
        Cause::Raised(raised) => (
            raised.code,
            format!("{}: {}", raised.class, raised.message),
            &raised.notes[..],
        ),
        Cause::Denied(reason) => (Some("denied"), one_line(reason).into_owned(), &[][..]),
        Cause::Stop(stop) => (Some("limit"), stop.worded(audience), &[][..]),
    };
    let text = printable(&text);
    match (code, failure.trace.split_last()) {
        (Some(code), Some((last, outer))) => {
            let mut lines = text.lines();
            let (source, span) = unit.home(last.span);
            let found = Diagnostic::error(code, span, lines.next().unwrap_or_default());
            let notes: Vec<String> = lines
                .map(str::to_owned)
                .chain(notes.iter().cloned())
                .collect();
            traceback(outer, unit) + &found.render(source, &notes, false)
        }
        _ => {
            let notes: String = notes
                .iter()
                .flat_map(|note| ["\n".into(), printable(note)])
                .collect();
            format!("{}{text}{notes}", traceback(&failure.trace, unit))
        }
    }
}

fn traceback(calls: &[Call], unit: &Unit) -> String {
    let mut text = String::new();
    let hidden = SHOWN_CALLS..calls.len().saturating_sub(SHOWN_CALLS);
    for (index, call) in calls.iter().enumerate() {
        if index == 0 {
            text.push_str("Traceback (most recent call last):\n");
        }
        if !hidden.contains(&index) {
            let (source, span) = unit.home(call.span);
            let number = source.line_number(span.start);
            let line = source.line(number).trim();
            let line = printable(&line[..line.floor_char_boundary(SHOWN_BYTES)]);
            let _ = writeln!(
                text,
                "  File \"{}\", line {number}, in {}\n    {line}",
                one_line(source.name()),
                call.function
            );
        } else if index == hidden.start {
            let _ = writeln!(text, "  [{} more calls]", hidden.len());
        }
    }
    text
}
