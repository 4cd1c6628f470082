//! A method of the program's own that is named like one of `Path`'s, such as `exists`. Only a run can
//! tell which of the two a call means, so the [`Rewriter`] writes both:
//!
//! `x.exists()` is `(exists(x) if isinstance(x, Path) else x.exists())`.

use super::call_site::CallSite;
use super::facts::Facts;
use super::rewriter::Rewriter;
use super::template::CallTemplate;
use crate::syntax::ast::{Call, Expr, ExprKind};

const PATH_OR_ENTRY: &str = "(Path, os.DirEntry)";

impl<'t> Rewriter<'t> {
    /// Whether a class of the program has something by the name of the method that is called.
    pub fn has_namesake(&self, call: &Call) -> bool {
        self.facts.meaning(&call.callee).is_none()
            && self.facts.members.contains(call.callee.last_name())
    }

    /// Whether the call can only be of the program's method.
    pub fn calls_namesake(&self, call: &Call) -> bool {
        let ExprKind::Attribute(receiver, _) = &call.callee.kind else {
            return false;
        };
        let is_own = receiver.as_super().is_some()
            || (receiver.as_name()).is_some_and(|it| ["self", "cls"].contains(&&*it.name));
        (is_own || self.not_on_paths.contains(&call.callee.span)) && self.has_namesake(call)
    }

    /// Notes the `else` of what [`or_namesake`] has written, so that fixing it again changes nothing.
    pub fn note_choice(&mut self, [_, test, orelse]: &[Expr; 3]) {
        if let (Some(test), Some(call)) = (test.as_call(), orelse.as_call())
            && let ([tested, class], ExprKind::Attribute(receiver, _)) =
                (&test.args[..], &call.callee.kind)
            && test.callee.last_name() == "isinstance"
            && (class.last_name() == "Path" || self.source(class.span) == PATH_OR_ENTRY)
            && self.source(tested.span) == self.source(receiver.span)
        {
            self.not_on_paths.insert(call.callee.span);
        }
    }
}

/// The template for a `Path`, and the call as it was written for anything else.
pub fn or_namesake(
    facts: &Facts<'_>,
    template: CallTemplate,
    site: &CallSite<'_>,
    call: &Call,
) -> CallTemplate {
    let Some((receiver, arguments)) = site.arguments.split_first() else {
        return template;
    };
    let arguments: Vec<String> = (arguments.iter().enumerate())
        .map(|(position, it)| match position < call.args.len() {
            true => format!("$={}", it.name),
            false => format!("{0}=$={0}", it.name),
        })
        .collect();
    let (receiver, method) = (receiver.name, call.callee.last_name());
    let other = format!("$({receiver}).{method}({})", arguments.join(", "));
    let class = match facts.calls("os.scandir") {
        0 => "Path",
        _ => PATH_OR_ENTRY,
    };
    template.map(|text| format!("({text} if isinstance($={receiver}, {class}) else {other})"))
}
