//! [`RunOptions`]: what may differ between two runs of one program.

use super::streams::Input;
use crate::base::Cancel;
use crate::tools::Now;
use crate::workspace::{About, Phase, Watch};

/// How to run a [`crate::Program`]. By default it has no input, its output is kept, and its writes are committed.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub(super) is_dry: bool,
    pub(super) args: Vec<String>,
    pub(super) input: Input,
    pub(super) now: Option<Now>,
    pub(super) watch: Watch,
    pub(super) about: About,
    pub(super) expected_changes: Option<usize>,
    pub(super) is_on_console: bool,
    pub(super) lacks_diff: bool,
    /// Whether the result has to be the one that the shell would give.
    pub(super) is_shell: bool,
}

impl RunOptions {
    /// Whether to stop before the commit. The outcome then has a [`crate::Plan`].
    pub fn dry_run(mut self, is_dry: bool) -> Self {
        self.is_dry = is_dry;
        self
    }

    /// `sys.argv[1:]`.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args = args.into_iter().map(Into::into).collect();
        self
    }

    /// What `sys.stdin` holds.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Input::Given(bytes.into());
        self
    }

    /// What the tool `now` gives. Its offset is then the local zone.
    pub fn now(mut self, now: Now) -> Self {
        self.now = Some(now);
        self
    }

    /// A handle that stops the run.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.watch.cancel = cancel;
        self
    }

    /// Fails the run, and writes nothing, unless exactly this many files change.
    pub fn expect_changes(mut self, count: Option<usize>) -> Self {
        self.expected_changes = count;
        self
    }

    /// Describes the commit in the history.
    pub fn message(mut self, text: impl Into<String>) -> Self {
        self.about.message = Some(text.into());
        self
    }

    /// Groups the commit with the others of one turn, which can be undone together.
    pub fn turn(mut self, id: impl Into<String>) -> Self {
        self.about.turn = Some(id.into());
        self
    }

    /// Says whose commit it is, so that an undo can keep to one conversation's.
    pub fn conversation(mut self, id: impl Into<String>) -> Self {
        self.about.conversation = Some(id.into());
        self
    }

    pub(crate) fn progress(mut self, report: fn(Phase)) -> Self {
        self.watch.report = Some(report);
        self
    }

    /// Gives the program this process's standard input.
    pub(crate) fn inherit_stdin(mut self) -> Self {
        self.input = Input::Inherited;
        self
    }

    /// Prints the program's output as it comes, and spares the work of a result and a trace.
    pub(crate) fn on_console(mut self, is_on_console: bool) -> Self {
        self.is_on_console = is_on_console;
        self
    }

    /// Spares the work of a diff.
    pub(crate) fn without_diff(mut self, lacks_diff: bool) -> Self {
        self.lacks_diff = lacks_diff;
        self
    }
}
