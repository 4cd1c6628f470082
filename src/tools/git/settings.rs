//! Whether git's settings, or a file's attributes, would change what `git apply` does.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::repository::{PASSED_ENV, Repository};
use crate::base::{ToolError, paths};
use crate::patch::PatchJob;
use crate::sandbox::process;
use crate::tools::{Context, Result};

const KEYS: &str = r"^(apply\..*|attr\..*|core\.(attributesfile|autocrlf|bare|eol|filemode|sharedrepository|whitespace|worktree))$";
const VARIABLES: [&str; 6] = [
    "GIT_ATTR_SOURCE",
    "GIT_CEILING_DIRECTORIES",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_WORK_TREE",
];

/// Fails with the reason, unless git would apply these jobs in `folder` as it does without any setting.
/// `has_cr` says whether the patch or its files hold a CR, without which `text=auto` changes nothing.
pub fn ensure_plain_apply(
    cx: &mut Context,
    folder: &str,
    jobs: &[PatchJob],
    has_cr: bool,
) -> Result<()> {
    let unlike = |what: &str| Err(ToolError::value(format!("{what} bears on `git apply`")));
    if let Some(name) = VARIABLES.iter().find(|name| env::var_os(name).is_some()) {
        return unlike(name);
    }
    if cx.workspace.has_written_one_named(".gitattributes") {
        return unlike("a changed .gitattributes");
    }
    let policy = cx.workspace.policy();
    let (root, here) = (policy.folder(), policy.on_disk(folder));
    let top = here.ancestors().find(|above| above.join(".git").exists());
    // Below the top, git's paths start elsewhere, and it silently skips some.
    if paths::is_outside(folder) || top.is_some_and(|top| top != root || folder != ".") {
        return Err(ToolError::value(
            "`git apply` is not at the top of the root's repository",
        ));
    }
    let git = process::find("git", &root).ok_or_else(|| ToolError::value("git is not on PATH"))?;
    // Reading settings acts on none of them.
    let mut command = Command::new(git);
    command
        .args(["config", "-z", "--get-regexp", KEYS])
        .current_dir(&root);
    command
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .env_clear();
    command.envs(env::vars_os().filter(|(name, _)| PASSED_ENV.iter().any(|own| name == own)));
    let (Some(0 | 1), settings) = process::output(command, cx.budget)? else {
        return unlike("a setting that does not load");
    };
    for setting in String::from_utf8_lossy(&settings).split_terminator('\0') {
        match setting.split_once('\n').unwrap_or((setting, "true")) {
            ("core.bare" | "core.autocrlf", "false")
            | ("core.filemode", "true")
            | ("core.eol", "lf" | "native") => {}
            ("core.autocrlf", "input") if !has_cr => {}
            (key, _) => return unlike(&format!("the setting {key}")),
        }
    }
    let home = env::var_os("HOME").map(|home| Path::new(&home).join(".config"));
    let own = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).or(home);
    if own.is_some_and(|own| own.join("git/attributes").exists()) {
        return unlike("the user's file of attributes");
    }
    let names = jobs.iter().flat_map(|job| [&job.source, &job.target]);
    if top.is_none() {
        let mut folders = names.flat_map(|name| Path::new(name).ancestors());
        return match folders.any(|above| here.join(above).join(".gitattributes").exists()) {
            true => unlike("a .gitattributes"),
            false => Ok(()),
        };
    }
    let names = String::from_iter(names.flat_map(|name| [name.as_str(), "\0"]));
    let repository = Repository::open(policy, cx.budget)?;
    let found = repository.feed(&["check-attr", "-z", "--all", "--stdin"], names.as_bytes())?;
    let found = String::from_utf8_lossy(&found);
    for [path, name, value] in Vec::from_iter(found.split('\0')).as_chunks().0 {
        match (*name, *value) {
            ("text", "unset") => {}
            ("text", _) | ("eol", "lf") if !has_cr => {}
            (
                "text"
                | "eol"
                | "crlf"
                | "filter"
                | "ident"
                | "whitespace"
                | "working-tree-encoding",
                _,
            ) => {
                return unlike(&format!("the attribute `{name}` of {path}"));
            }
            _ => {}
        }
    }
    Ok(())
}
