//! [`ShellTools`]: which names of tools stand for a shell.

/// The names that hosts and harnesses use, in lower case and without separators.
const USUAL: &str = "bash bashtool exec execcommand execute executebash executecommand executeshell \
    executeshellcommand localshell powershell runbash runcommand runinterminal runshell runshellcommand \
    runterminalcmd runterminalcommand sh shell shellcommand shellexec terminal zsh";

/// The usual shell tools, and those that the user named.
#[derive(Debug, Default)]
pub struct ShellTools(Vec<String>);

impl ShellTools {
    /// The usual ones and these.
    pub fn with(names: &[String]) -> ShellTools {
        ShellTools(names.to_vec())
    }

    /// Whether the user named a tool.
    pub(super) fn is_named(&self, tool: &str) -> bool {
        self.0.iter().any(|name| name.eq_ignore_ascii_case(tool))
    }

    /// Whether a tool is a shell. `bash_readonly` is one, and Claude Code's `BashOutput` is not.
    pub(super) fn has(&self, tool: &str) -> bool {
        let lowered = tool.to_ascii_lowercase();
        let plain = lowered.replace(['_', '-', ' '], "");
        tool.starts_with("bash")
            || lowered.starts_with("bash_")
            || USUAL.split(' ').any(|name| name == plain)
            || self.is_named(tool)
    }
}
