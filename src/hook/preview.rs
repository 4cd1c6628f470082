//! [`Preview`]: a dry run before the prompt. It starts no command, and is not logged.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::line::Site;
use crate::base::Cancel;
use crate::engine::{Outcome, Program, RunOptions, Status};

/// For all previews of a line. With the hook's other work, this is a second at most.
pub const PATIENCE: Duration = Duration::from_millis(900);

const READS_INPUT: [&str; 5] = ["stdin", "input(", "fileinput", "open(0", "/dev/fd/"];

/// What a run would do now.
pub enum Preview {
    /// It was not tried, or took too long.
    Unknown,
    /// It would succeed.
    Changes { diff: String, warnings: Vec<String> },
    /// The program would fail, with this message.
    Fails(String),
    /// The kit's `check_syntax` would refuse it. Unlike the others, that is no reason to let the real program do it.
    Breaks(String),
    /// scantpy would deny it or stop it, where the real program would go on.
    Refused,
}

impl Preview {
    /// Tries a program, if the run will get just what the preview gets.
    pub fn of(program: Program, site: &Site, text: &str, deadline: Instant) -> Preview {
        let arguments = site
            .python
            .arguments
            .iter()
            .map(|word| word.literal.clone());
        // A program that comes on standard input leaves nothing there.
        let may_read_input =
            site.python.text_word.is_some() && READS_INPUT.iter().any(|sign| text.contains(sign));
        let is_foreseeable = site.sees_the_present && !may_read_input && !program.starts_commands();
        let Some(arguments) = arguments
            .collect::<Option<Vec<_>>>()
            .filter(|_| is_foreseeable)
        else {
            return Preview::Unknown;
        };
        Self::within(deadline, move |options| {
            program.run_with(options.args(arguments))
        })
    }

    /// Has `run` make a dry run, and waits for it until `deadline`.
    pub fn within(
        deadline: Instant,
        run: impl FnOnce(RunOptions) -> Outcome + Send + 'static,
    ) -> Preview {
        let Some(patience) = deadline.checked_duration_since(Instant::now()) else {
            return Preview::Unknown;
        };
        let cancel = Cancel::default();
        let options = RunOptions::default().dry_run(true).cancel(cancel.clone());
        // The wait is here, since a run's own timeout does not bound the lock or the diff.
        let (sender, receiver) = mpsc::channel();
        let started =
            thread::Builder::new().spawn(move || sender.send(Preview::from(run(options))));
        let preview = started
            .ok()
            .and_then(|_| receiver.recv_timeout(patience).ok());
        cancel.cancel();
        preview.unwrap_or(Preview::Unknown)
    }

    /// The diff, or nothing.
    pub fn diff(&self) -> &str {
        match self {
            Preview::Changes { diff, .. } => diff,
            _ => "",
        }
    }
}

impl From<Outcome> for Preview {
    fn from(outcome: Outcome) -> Self {
        match outcome.error {
            None => Preview::Changes {
                diff: outcome.diff,
                warnings: outcome.warnings,
            },
            Some(error) if error.is_breakage() => {
                Preview::Breaks(format!("{}: {}", error.kind, error.message))
            }
            // These say that scantpy lacks something, such as the `chmod` of a folder.
            Some(error)
                if error.kind == "NotImplementedError"
                    || error.message.contains("Operation not supported") =>
            {
                Preview::Refused
            }
            Some(error) if error.status == Status::Error => {
                Preview::Fails(format!("{}: {}", error.kind, error.message))
            }
            Some(_) => Preview::Refused,
        }
    }
}
