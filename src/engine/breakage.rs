//! The kit's `check_syntax`: finds the files that parsed before a run and do not after it.

use std::time::{Duration, Instant};

use super::{Kit, RunError, Status};
use crate::base::shares::{in_shares, threads_for};
use crate::base::{Budget, Cancel, Limits, Stop, format_size, one_line};
use crate::kit::SyntaxCheck;
use crate::tools::syntax_check::{self, Finding, LARGEST};
use crate::workspace::{Plan, Rewrite, listed};

/// The type of the error.
pub(super) const KIND: &str = "BrokenSyntax";

/// How many broken files are shown with their place.
const LISTED: usize = 10;

/// How long a run that has succeeded waits for a mere warning.
const PATIENCE: Duration = Duration::from_secs(5);

/// A thread is worth starting for this much text.
const BYTES_PER_THREAD: usize = 16 << 10;

/// Gives the warnings, or the error that the kit asks for in their place.
pub(super) fn check(
    plan: &Plan,
    kit: &Kit,
    run: &Budget,
    cancel: &Cancel,
) -> Result<Vec<String>, RunError> {
    let setting = kit.definition().check_syntax;
    if setting == SyntaxCheck::Off {
        return Ok(Vec::new());
    }
    let is_strict = setting == SyntaxCheck::Error;
    // The program has ended, so none of its steps and little of its memory are in the way.
    let timeout = match run.deadline().filter(|_| is_strict) {
        Some(deadline) => deadline.saturating_duration_since(Instant::now()),
        None if is_strict => Duration::MAX,
        None => PATIENCE.min(run.limits().timeout),
    };
    let limits = Limits {
        max_steps: u64::MAX,
        timeout,
        ..*run.limits()
    };
    let budget = Budget::new(limits, cancel.clone());
    let rewrites = plan.rewrites(syntax_check::knows);
    let findings = examine(&rewrites, &budget);

    let (mut broken, mut unchecked, mut late) = (Vec::new(), Vec::new(), Vec::new());
    for (Rewrite { path, .. }, finding) in rewrites.iter().zip(findings) {
        match finding {
            Ok(Finding::Nothing) => {}
            Ok(Finding::Broken(place)) => broken.push(format!("{}:{place}", one_line(path))),
            Ok(Finding::TooLarge) => unchecked.push(path),
            Err(Stop::Cancelled) => return Err(RunError::stopped(Stop::Cancelled, kit.audience())),
            Err(_) => late.push(path),
        }
    }
    let more = broken.len().saturating_sub(LISTED);
    broken.truncate(LISTED);
    let said = broken
        .iter()
        .map(|place| format!("the edit breaks the syntax of {place}"));
    let more = (more > 0).then(|| format!("the edit breaks the syntax of {more} more files"));
    let mut said = Vec::from_iter(said.chain(more));

    if is_strict && !said.is_empty() {
        said.push("this kit refuses such an edit; correct it, and run it again".to_owned());
        return Err(RunError::new(Status::Error, said.join("\n")).named(KIND));
    }
    if is_strict && !late.is_empty() {
        let why = Stop::Timeout(run.limits().timeout).worded(kit.audience());
        let message = format!("while the syntax of its edits was checked, {why}");
        return Err(RunError::new(Status::Limit, message));
    }
    if !late.is_empty() {
        let paths = listed(late);
        said.push(format!("there was no time to check the syntax of {paths}"));
    }
    if is_strict && !unchecked.is_empty() {
        said.push(format!(
            "the syntax of {} was not checked: the limits are {}, `max_memory` and the depth of nesting",
            listed(unchecked),
            format_size(LARGEST as u64)
        ));
    }
    Ok(said)
}

fn examine(rewrites: &[Rewrite], budget: &Budget) -> Vec<Result<Finding, Stop>> {
    let bytes: usize = rewrites.iter().map(|file| file.after.len()).sum();
    let threads = threads_for(rewrites.len().min(bytes / BYTES_PER_THREAD));
    let shares = in_shares(rewrites, threads, |_, share| {
        let each = share.iter();
        Vec::from_iter(each.map(|file| syntax_check::compare(file, budget)))
    });
    shares.into_iter().flatten().collect()
}
