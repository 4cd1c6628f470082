//! `git_log` and `git_diff`. They run git through a [`Repository`], and drop what is out of scope.

mod diff;
mod patch;
mod repository;
mod settings;

pub use settings::ensure_plain_apply;

use std::path::{Path, PathBuf};

use self::diff::Comparison;
use self::repository::Repository;
use super::{Context, Native, Result};
use crate::base::{ToolError, Value};
use crate::kit::{Returns, Signature, Type};
use crate::workspace::{Workspace, listed};

const COMMIT_FIELDS: [&str; 6] = ["hash", "author", "email", "date", "subject", "body"];

/// No path starts with a slash, so one marks the start of a commit.
const COMMIT_FORMAT: &str = "--format=%x00/%H%x00%an%x00%ae%x00%aI%x00%s%x00%b";

/// Under a read scope, each page of the log is longer than the last, up to this many commits.
const LONG_PAGE: usize = 5000;

/// A submodule would be examined under its own settings, and a rename would name a second path.
const PLAIN: [&str; 6] = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--no-renames",
    "--ignore-submodules=all",
    "--relative",
];

pub(super) fn tools() -> Vec<Native> {
    let log = Signature::native(
        "git_log",
        "Commits, newest first: {hash, author, email, date, subject, body, files}.\n\
         `rev` is a commit or a range like `main..HEAD`. Under a read scope, only commits that touch it are shown.",
    )
    .optional("path", Type::Path, Value::None)
    .keyword("max_count", Type::Int, 20_i64)
    .or_none()
    .keyword("rev", Type::Str, Value::None)
    .reads_below("path")
    .returns(Returns::Commits)
    .fields(COMMIT_FIELDS.into_iter().chain(["files"]));
    let diff = Signature::native(
        "git_diff",
        "As git diff, a record per file: {path, kind, added, removed, patch}.\n\
         It shows the files on disk, without the program's pending edits. A rename is a deletion and a creation.",
    )
    .optional("rev", Type::Str, Value::None)
    .optional("path", Type::Path, Value::None)
    .keyword("staged", Type::Bool, false)
    .reads_below("path")
    .returns(Returns::Changes)
    .fields(["path", "kind", "added", "removed", "patch"]);
    vec![Native::new(git_log, log), Native::new(git_diff, diff)]
}

/// The normalised path, if it is in the read scope or leads into it.
fn pathspec(cx: &mut Context, path: Option<String>) -> Result<String> {
    let policy = cx.workspace.policy();
    let is_given = path.is_some();
    let path = policy
        .root
        .normalize(path.as_deref().unwrap_or("."))
        .into_owned();
    if !policy.read.allows(&path) && !policy.read.may_allow_under(&path) {
        return Err(ToolError::Denied(format!(
            "{path} is outside the root or the read scope ({})",
            policy.read
        )));
    }
    // Git itself would ask the nearest repository. Its history is not held to this root's scope.
    let cwd = cx.state.cwd.clone().filter(|_| !is_given);
    let mut folders = Path::new(cwd.as_ref().unwrap_or(&path))
        .ancestors()
        .filter_map(Path::to_str);
    let is_top = |folder: &&str| {
        !matches!(*folder, "" | ".") && policy.on_disk(folder).join(".git").exists()
    };
    if let Some(inner) = folders.find(is_top) {
        cx.warn(format!(
            "{inner} is a work tree of its own, and the git tools tell only of the root's; make it the root to ask about it"
        ));
    }
    cx.workspace.note_read_below(&path);
    Ok(path)
}

/// A path that git printed, as the program spells it, if it may be shown.
fn in_scope(workspace: &Workspace, path: &Path) -> Option<String> {
    Some(workspace.policy().spell(path)).filter(|path| workspace.may_read(path))
}

fn git_log(
    cx: &mut Context,
    path: Option<String>,
    max_count: Option<usize>,
    rev: Option<String>,
) -> Result<Vec<Value>> {
    let path = pathspec(cx, path)?;
    let policy = cx.workspace.policy();
    let repository = Repository::open(policy, cx.budget)?;
    let start = match rev {
        Some(rev) => Some(repository.revision(&rev)?),
        None => repository.commit("HEAD")?,
    };
    let Some(start) = start else {
        return Ok(Vec::new());
    };
    let shows_all = policy.read.is_everything();
    let wanted = max_count.unwrap_or(usize::MAX).min(i32::MAX as usize);
    let (mut shown, mut skipped, mut page) = (Vec::new(), 0, wanted);
    let mut size = 0;
    while shown.len() < wanted {
        let (skip, count) = (format!("--skip={skipped}"), format!("--max-count={page}"));
        let mut args = [
            &["log", "-z", "--name-only", COMMIT_FORMAT, &skip, &count][..],
            &PLAIN,
            // `log.follow` would name the paths that a file had before.
            &["--no-follow", &start, "--"],
        ]
        .concat();
        // With a path, git leaves out merges and empty commits.
        args.extend((path != "." || !repository.is_whole()).then_some(&*path));
        let output = repository.run(&args)?;
        let found = commits(&output);
        let is_last = found.len() < page;
        skipped += found.len();
        page = page.saturating_mul(4).min(LONG_PAGE);
        for (fields, files) in found {
            let files = files.into_iter().map(repository::path);
            let files = Vec::from_iter(files.filter_map(|file| in_scope(cx.workspace, &file)));
            if shows_all || !files.is_empty() {
                let lengths =
                    (fields.iter().map(|field| field.len())).chain(files.iter().map(String::len));
                size += lengths
                    .map(|length| length + 2 * size_of::<Value>())
                    .sum::<usize>();
                cx.budget.fits(size as u64)?;
                let text = |field| String::from_utf8_lossy(field).trim_end().into();
                let fields = COMMIT_FIELDS.into_iter().zip(fields.into_iter().map(text));
                shown.push(Value::record(fields.chain([("files", files.into())])));
            }
        }
        if is_last {
            break;
        }
    }
    shown.truncate(wanted);
    Ok(shown)
}

type Words<'a> = Vec<&'a [u8]>;

/// Each commit's fields and files.
fn commits(output: &[u8]) -> Vec<(Words<'_>, Words<'_>)> {
    let mut found: Vec<(Words, Words)> = Vec::new();
    let mut words = output.split(|byte| *byte == 0);
    while let Some(word) = words.next() {
        if let Some(hash) = word.strip_prefix(b"/") {
            let rest = words.by_ref().take(COMMIT_FIELDS.len() - 1);
            found.push((std::iter::once(hash).chain(rest).collect(), Vec::new()));
        } else if let Some((_, files)) = found.last_mut() {
            let file = word
                .strip_prefix(b"\n")
                .filter(|_| files.is_empty())
                .unwrap_or(word);
            files.extend((!file.is_empty()).then_some(file));
        }
    }
    found
}

fn git_diff(
    cx: &mut Context,
    rev: Option<String>,
    path: Option<String>,
    staged: bool,
) -> Result<Vec<Value>> {
    let path = pathspec(cx, path)?;
    let repository = Repository::open(cx.workspace.policy(), cx.budget)?;
    let rev = rev.map(|rev| repository.revision(&rev)).transpose()?;
    let comparison = Comparison {
        repository: &repository,
        rev: rev.as_deref(),
        staged,
        path: &path,
    };
    let found = comparison.run(cx.workspace.policy())?;
    let mut warn = |paths: &[PathBuf], what: &str| {
        let paths = listed(paths.iter().filter_map(|path| in_scope(cx.workspace, path)));
        if !paths.is_empty() {
            let advice = "ask `git diff` in a shell";
            cx.warn(format!(
                "git_diff runs no clean filter, so {what} ({advice}): {paths}"
            ));
        }
    };
    warn(
        &found.uncertain,
        "it cannot tell whether these were edited, and takes them to be as staged",
    );
    warn(
        &found.unfiltered,
        "these patches end at the file on disk, not at what git would store",
    );
    let record = |file: patch::FilePatch| {
        Some(Value::record([
            ("path", in_scope(cx.workspace, &file.path)?.into()),
            ("kind", file.kind.into()),
            ("added", file.added.into()),
            ("removed", file.removed.into()),
            ("patch", file.patch.into()),
        ]))
    };
    Ok(found.files.into_iter().filter_map(record).collect())
}
