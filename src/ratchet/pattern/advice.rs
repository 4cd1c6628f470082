//! [`Advice`]: what can take the place of a pattern.

use super::launch;
use super::step::listed;
use super::{INLINE_PYTHON, NOT_PARSED, PROGRAM, SHELL_LEVEL};

/// Patterns, set apart by commas, and the call that does their work.
const QUERIES: [(&str, &str); 13] = [
    ("cat,bat,nl,less", "read_file(path)"),
    (
        "sed -n,head,tail",
        "read_file(path, start_line=, end_line=)",
    ),
    (
        "grep,egrep,fgrep,rg,ag,ack,git grep",
        "search(pattern, root, include=)",
    ),
    ("find,fd,tree,git ls-files", "find_files(pattern)"),
    ("ls", "list_dir(path)"),
    ("wc", "count_lines(path)"),
    ("stat,du", "file_info(path)"),
    ("test", "exists(path)"),
    ("git log", "git_log(path)"),
    ("git diff", "git_diff(rev, path)"),
    (
        "jq,gojq,jaq,yq,dasel,json.tool",
        "get_key(path, keys), or set_key(path, keys, value)",
    ),
    (
        "ast-grep,sg",
        "find_code(pattern, root), or replace_code(path, pattern, replacement)",
    ),
    (
        "awk,gawk,mawk,nawk,sed,gsed,cut,sort,uniq",
        "read_file(path), in a program",
    ),
];
const EDITS: [(&str, &str); 8] = [
    (
        "sed -i,perl -i,sd",
        "edit_file(path, old_string, new_string)",
    ),
    ("apply_patch,patch,git apply", "apply_patch(patch)"),
    (
        "cat >,echo >,printf >,tee,touch",
        "write_file(path, content) or append_file(path, content)",
    ),
    ("mv,git mv", "move_file(source, target)"),
    ("cp", "copy_file(source, target)"),
    ("rm,git rm,unlink", "delete_file(path)"),
    ("rmdir", "delete_dir(path)"),
    ("mkdir", "make_dir(path)"),
];
/// Commands that are run for their effects, or that need the network or other processes.
const EFFECTS: &str = "apt apt-get aws az brew chmod chown conda curl docker gcloud gh glab helm kill killall kubectl ln \
    lsof open pgrep pkill podman ps rsync scp ssh systemctl tar terraform unzip wget zip";
/// The same among subcommands.
const EFFECT_VERBS: &str = "add am apply checkout cherry-pick clean clone commit deploy download fetch get init install ls-remote \
    merge pull publish push rebase remove reset restore revert stash switch sync tag tidy uninstall update upgrade worktree";
/// Checks among those commands.
const CHECKS: &str = "helm lint,helm template,terraform fmt,terraform validate";
/// Patterns whose operand is a script, since it is no subcommand.
const SCRIPT_RUNNERS: &str = "bun,deno,swift,dart,dart run,mix run,yarn run,zig run";
/// Patterns that only the words of a call can show to run a fixed program.
const LAUNCHERS: &str = "go run,deno run,bun run";

/// What to use for a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// This call of a built-in tool that reads.
    Query(&'static str),
    /// This call of a built-in tool that writes.
    Edit(&'static str),
    /// A command tool, which `promote` makes.
    Command,
    /// A saved program, which `promote` makes.
    Program,
    /// `scantpy run --fix`, or the hook.
    Fix,
    /// Nothing, for this reason.
    Shell(&'static str),
}

impl Advice {
    /// The advice for a pattern.
    pub fn of(pattern: &str) -> Advice {
        // `poetry run test` is a project's own script.
        let launched = Some(launch::launched(pattern)).filter(|rest| *rest != "test");
        let among = |patterns: &str| {
            patterns
                .split(',')
                .any(|known| known == launched.unwrap_or(pattern))
        };
        let call =
            |table: &[(&str, &'static str)]| table.iter().find(|row| among(row.0)).map(|row| row.1);
        let (name, subcommands) = pattern.split_once(' ').unwrap_or((pattern, ""));
        // `mvn clean test` is run for what follows.
        let subcommands = subcommands.strip_prefix("clean ").unwrap_or(subcommands);
        if let Some(call) = call(&QUERIES) {
            Advice::Query(call)
        } else if let Some(call) = call(&EDITS) {
            Advice::Edit(call)
        } else if pattern.starts_with(PROGRAM) {
            Advice::Program
        } else if pattern == INLINE_PYTHON {
            Advice::Fix
        } else if pattern == NOT_PARSED {
            Advice::Shell("the shell parser refused these lines")
        } else if among(SCRIPT_RUNNERS)
            || !among(LAUNCHERS) && launch::head(&Vec::from_iter(pattern.split(' '))).is_err()
        {
            Advice::Shell(
                "its argument is a program, so a tool would run any code that it is given",
            )
        } else if listed(EFFECTS, name) && !among(CHECKS)
            || subcommands
                .split(' ')
                .any(|verb| listed(EFFECT_VERBS, verb))
        {
            Advice::Shell("it needs effects or a network, which a sandbox does not give")
        } else {
            Advice::Command
        }
    }

    /// Whether the pattern waits for `promote`.
    pub fn needs_promotion(self) -> bool {
        matches!(self, Advice::Command | Advice::Program)
    }

    /// The level of a call of the replacement, unless that depends on a program's text.
    pub fn level(self) -> Option<u8> {
        match self {
            Advice::Query(_) => Some(1),
            Advice::Command => Some(2),
            Advice::Edit(_) => Some(3),
            Advice::Shell(_) => Some(SHELL_LEVEL),
            Advice::Program | Advice::Fix => None,
        }
    }

    /// The advice in a line.
    pub fn text(self, pattern: &str) -> String {
        let promote = || format!("scantpy ratchet promote {}", crate::shell::quote(pattern));
        match self {
            Advice::Query(call) | Advice::Edit(call) => call.to_owned(),
            Advice::Command => format!("a command tool: {}", promote()),
            Advice::Program => format!("a saved program: {}", promote()),
            Advice::Fix => "scantpy run --fix, or the hook".to_owned(),
            Advice::Shell(why) => format!("nothing: {why}"),
        }
    }
}
