//! A shell line's [`Translation`] as a [`Program`], and its run.

use std::path::Path;

use indexmap::IndexSet;

use super::{Outcome, Program, ProgramBuilder, RunError, RunOptions, Status};
use crate::base::{Diagnostic, Source, Span, printable};
use crate::shell::{LEFT_TO_THE_SHELL, Refusal, Translation, translate};

impl ProgramBuilder {
    /// Checks and grades a shell line, which only [`Program::run_shell`] may run.
    #[doc(hidden)]
    pub fn build_shell(&self, line: &[u8]) -> Program {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let line = str::from_utf8(line).map_err(|_| Refusal::of("a line that is not UTF-8"));
        let home = std::env::var("HOME").ok();
        self.build_translation(line.and_then(|line| translate(line, home.as_deref())))
    }

    /// Checks and grades a translation. A refusal gives a rejected program.
    pub(crate) fn build_translation(&self, translation: Result<Translation, Refusal>) -> Program {
        let built = translation
            .map_err(|refusal| refusal.message)
            .and_then(|translation| {
                let mut builder = self.clone().fix(false);
                if let Some(folder) = &translation.folder {
                    let start = Path::new(self.kit.cwd().map_or("", |cwd| cwd.as_str()));
                    builder.kit = (builder.kit.with_cwd(start.join(folder)))
                        .map_err(|why| why.to_string())?;
                }
                let program = builder.build(&translation.text);
                // The checker's advice would be about a program that nobody wrote.
                let mut codes = program.grade().diagnostics.iter().map(|it| &*it.code);
                match codes.any(|code| matches!(code, "too-complex" | "too-large")) {
                    true => Err(Refusal::of("a line with so many parts").message),
                    false => Ok(program),
                }
            });
        built.unwrap_or_else(|message| {
            let problem = Diagnostic::error("not-translated", Span::default(), message);
            let problem =
                problem.with_help("run this in the shell itself, or write the edit in Python");
            self.reject(Source::new(&self.name, ""), vec![problem])
        })
    }
}

impl Program {
    /// Runs a translation. One that meets what it cannot do exactly ends as rejected, having changed nothing.
    #[doc(hidden)]
    pub fn run_shell(&self, mut options: RunOptions) -> Outcome {
        options.is_shell = true;
        let mut outcome = self.run_with(options);
        let Some(error) = &mut outcome.error else {
            return outcome;
        };
        let why = error.message.strip_prefix(LEFT_TO_THE_SHELL);
        if let Some(why) = why.filter(|_| error.kind == "NotImplementedError") {
            let left = RunError::left_to_the_shell(why);
            outcome.fail(left);
        } else if matches!(error.status, Status::Denied | Status::Limit) {
            // Whoever wrote the line has no use for an excerpt of its translation.
            let causes = error
                .message
                .lines()
                .map(|cause| format!("error: {}", printable(cause)));
            let advice = error
                .advice
                .iter()
                .map(|help| format!("help: {}", printable(help)));
            let lines: IndexSet<String> = causes.chain(advice).collect();
            error.report = Vec::from_iter(lines).join("\n");
        }
        outcome
    }
}
