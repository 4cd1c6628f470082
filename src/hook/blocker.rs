//! [`Blocker`]: why an edit stays with the shell.

/// The messages name no file, so that the ratchet can count by them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Blocker {
    /// The translator refuses it, for this reason.
    #[error("not translated: {0}")]
    Form(String),
    /// It is made by, or through, these words.
    #[error("`{0}` is not taken")]
    Command(String),
    /// The name may not mean the program, or `>` may refuse to replace a file.
    #[error("the line defines a function or an alias, or changes PATH, the locale or noclobber")]
    Redefined,
    /// By the comment that says so.
    #[error("the line opts out")]
    OptedOut,
    /// Its input is a command that may go on for long.
    #[error("it writes what another command prints")]
    Piped,
    /// Only the shell can do it, with these words or these redirections.
    #[error("the shell fills in its code or sets its variables, or it has an unusual redirection")]
    Expansion,
    /// Such as a temporary file.
    #[error("it writes outside the project")]
    Outside,
    /// Such as a device.
    #[error("it reads too many files outside the project, or one that cannot be opened")]
    Unopened,
    /// Such as `.git`.
    #[error("it writes a protected file")]
    Protected,
    /// A run writes through none.
    #[error("it goes through a link")]
    Link,
    /// Its later writes would go to the old file.
    #[error("another command of the line has the file open")]
    InUse,
    /// Such as build output.
    #[error("it writes what git ignores")]
    Ignored,
    /// The history would have to keep all of it.
    #[error("it moves, copies or removes a huge tree")]
    Huge,
    /// It would hold up the prompt.
    #[error("the line has too many commands, or takes too long to judge")]
    Long,
    /// By the gate, or in a trial.
    #[error("the kit denies it, or it cannot be done the same on these files")]
    Denied,
    /// Or it fails there, and the real program leaves its own traces of that.
    #[error("it is a patch that cannot be tried before the line runs")]
    Unforeseen,
    /// The host would judge the moved line otherwise.
    #[error("a rule of the host bears on it")]
    Rule,
}

impl Blocker {
    /// Its name in JSON.
    pub fn code(&self) -> &'static str {
        match self {
            Blocker::Form(_) => "not-translated",
            Blocker::Command(_) => "other-command",
            Blocker::Redefined => "redefined",
            Blocker::OptedOut => "opted-out",
            Blocker::Piped => "piped",
            Blocker::Expansion => "shell-expansion",
            Blocker::Outside => "writes-outside",
            Blocker::Unopened => "reads-outside",
            Blocker::Protected => "protected",
            Blocker::Link => "link",
            Blocker::InUse => "in-use",
            Blocker::Ignored => "ignored",
            Blocker::Huge => "huge",
            Blocker::Long => "long-line",
            Blocker::Denied => "denied",
            Blocker::Unforeseen => "untried-patch",
            Blocker::Rule => "host-rule",
        }
    }
}
