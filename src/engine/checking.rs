//! [`check`]: a program's text is parsed, rewritten if it is ordinary Python, and checked.

use crate::base::{Diagnostic, Limits};
use crate::check::{self, Checked, Context, Rewriting};
use crate::{fix, runtime, syntax};

/// How long a program may be, in the memory that the limits and the process leave.
pub fn most_tokens(mut limits: Limits) -> usize {
    limits.max_memory = (limits.max_memory).min(runtime::heap_room().unwrap_or(u64::MAX));
    limits.most_tokens()
}

/// Every span in the result refers to `text`, even when it was fixed first.
pub fn check(
    text: &str,
    context: &Context<'_>,
    fix: bool,
    file: Option<&str>,
    limits: Limits,
) -> Result<Checked, Vec<Diagnostic>> {
    let most_tokens = most_tokens(limits);
    let mut module = check::parse(text, most_tokens)?;
    if !fix {
        return check::check(&module, context, None);
    }
    let fixed = fix::rewrite(text, &module, context.params, file);
    if fixed.text != text {
        // Only one tree is held at a time.
        drop(module);
        module = syntax::parse_at_most(&fixed.text, most_tokens).map_err(|mut error| {
            error.span = fixed.origin(error.span);
            vec![error.into()]
        })?;
    }
    check::check(&module, context, Some(&fixed))
}
