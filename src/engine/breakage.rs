//! The kit's `check_syntax`: finds the files that parsed before a run and do not after it.

use std::thread;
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

/// The check of one run's changes.
pub(super) struct Examination<'a> {
    kit: &'a Kit,
    files: Vec<Rewrite<'a>>,
    budget: Budget,
    is_strict: bool,
}

type Findings = Vec<Result<Finding, Stop>>;

impl<'a> Examination<'a> {
    pub fn of(plan: &'a Plan, kit: &'a Kit, run: &Budget, cancel: &Cancel) -> Self {
        let setting = kit.definition().check_syntax;
        let is_strict = setting == SyntaxCheck::Error;
        let timeout = match run.deadline() {
            _ if !is_strict => PATIENCE.min(run.limits().timeout),
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        };
        // The program has ended, so none of its steps and little of its memory are in the way.
        let limits = Limits {
            max_steps: u64::MAX,
            timeout,
            ..*run.limits()
        };
        Self {
            kit,
            files: plan.rewrites(|path| setting != SyntaxCheck::Off && syntax_check::knows(path)),
            budget: Budget::new(limits, cancel.clone()),
            is_strict,
        }
    }

    /// Gives the warnings, or the error that the kit asks for in their place.
    pub fn run(&self) -> Result<Vec<String>, RunError> {
        self.verdict(self.findings())
    }

    /// As [`Examination::run`], and then `commit`. For mere warnings the files are parsed while the
    /// commit waits for the disk.
    pub fn with<T>(&self, commit: impl FnOnce() -> T) -> Result<(Vec<String>, T), RunError> {
        thread::scope(|scope| {
            let helper = (!self.is_strict && !self.files.is_empty())
                .then(|| thread::Builder::new().spawn_scoped(scope, || self.findings()));
            let Some(Ok(helper)) = helper else {
                return Ok((self.run()?, commit()));
            };
            let committed = commit();
            // A fault of a parser must not make a commit that has landed look failed.
            let findings = helper.join().unwrap_or_default();
            Ok((self.verdict(findings)?, committed))
        })
    }

    fn findings(&self) -> Findings {
        let texts = self.files.iter().filter_map(|file| file.texts.as_ref());
        let bytes: usize = texts.map(|[_, after]| after.len()).sum();
        let threads = threads_for(self.files.len().min(bytes / BYTES_PER_THREAD));
        let shares = in_shares(&self.files, threads, |_, share| {
            let each = share.iter();
            Vec::from_iter(each.map(|file| syntax_check::compare(file, &self.budget)))
        });
        shares.into_iter().flatten().collect()
    }

    /// It fails only under a strict kit.
    fn verdict(&self, findings: Findings) -> Result<Vec<String>, RunError> {
        let (mut broken, mut unchecked, mut late) = (Vec::new(), Vec::new(), Vec::new());
        for (Rewrite { path, .. }, finding) in self.files.iter().zip(findings) {
            match finding {
                Ok(Finding::Nothing) => {}
                Ok(Finding::Broken(place)) => broken.push(format!("{}:{place}", one_line(path))),
                Ok(Finding::TooLarge) => unchecked.push(path),
                Err(_) => late.push(path),
            }
        }
        let more = broken.len().saturating_sub(LISTED);
        broken.truncate(LISTED);
        broken.extend((more > 0).then(|| format!("{more} more files")));
        let said = broken.iter();
        let mut said = Vec::from_iter(said.map(|it| format!("the edit breaks the syntax of {it}")));

        if !self.is_strict {
            let late = (!late.is_empty()).then(|| listed(late));
            said.extend(late.map(|it| format!("there was no time to check the syntax of {it}")));
            return Ok(said);
        }
        if self.budget.is_cancelled() {
            return Err(RunError::stopped(Stop::Cancelled, self.kit.audience()));
        }
        if !said.is_empty() {
            said.push("this kit refuses such an edit; correct it, and run it again".to_owned());
            return Err(RunError::new(Status::Error, said.join("\n")).named(KIND));
        }
        if !late.is_empty() {
            let why = Stop::Timeout(self.kit.limits().timeout).worded(self.kit.audience());
            let message = format!("while the syntax of its edits was checked, {why}");
            return Err(RunError::new(Status::Limit, message));
        }
        Ok(Vec::from_iter((!unchecked.is_empty()).then(|| {
            format!(
                "the syntax of {} was not checked: the limits are {}, `max_memory` and the depth of nesting",
                listed(unchecked),
                format_size(LARGEST as u64)
            )
        })))
    }
}
