//! `apply_patch`, and in [`like_shell`] its counterpart for `patch` and `git apply`.

mod like_shell;
mod mismatch;

use indexmap::IndexSet;

use super::{Context, Native, Result};
use crate::base::{NameMatch, ToolError, Value, one_line, paths};
use crate::kit::{Access, Condition, Reach, Signature, Type};
use crate::patch::fit::{self, TextForm};
use crate::patch::{BYTES_PER_LINE, FileDiff, FileOperation, HeaderStyle, PatchSet, Sign, binary};
use crate::workspace::{TextOptions, Transfer, blob_id};

pub(super) fn tools() -> Vec<Native> {
    let apply = Signature::native(
        "apply_patch",
        "Applies a unified diff or a Codex patch.\n\
         Lines may have shifted. A hunk that fits nowhere, or in several places, is a `ValueError`, and no file changes. \
         Returns the paths that the patch changes.",
    )
    .param("patch", Type::Str)
    .touches(Access::Read, "patch", Reach::Patched)
    .touches(Access::Write, "patch", Reach::Patched);
    let like_shell = Signature::native(
        "shell_patch",
        "For shell lines: does what the `words` of `patch` or `git apply` would in `folder`.\n\
         A kit with `apply_patch` has it too. It is held to `paths`, unless `anywhere`. \
         Returns {status, stdout, stderr, left}, where `left` says why the real program is needed, if it is.",
    )
    .param("words", Type::List)
    .param("folder", Type::Path)
    .param("paths", Type::List)
    .param("patch", Type::Content)
    .keyword("anywhere", Type::Bool, false)
    .touches(Access::Read, "paths", Reach::Entry)
    .touches(Access::Write, "paths", Reach::Entry)
    .touches(Access::Read, "", Reach::Everything)
    .only_if(Condition::True("anywhere"))
    .touches(Access::Write, "", Reach::Everything)
    .only_if(Condition::True("anywhere"));
    vec![
        Native::new(apply_patch, apply),
        Native::new(like_shell::shell_patch, like_shell),
    ]
}

fn apply_patch(cx: &mut Context, patch: String) -> Result<Vec<Value>> {
    let folder = cx.state.cwd.clone().unwrap_or_else(|| ".".to_owned());
    let changed = holding(cx, &patch, |cx| apply_all(cx, &folder, &patch))?;
    let paths: IndexSet<String> = changed.into_iter().map(|(_, path)| path).collect();
    Ok(paths.into_iter().map(Value::from).collect())
}

/// Charges for reading a patch, and runs `work` as one batch of writes.
fn holding<T>(
    cx: &mut Context,
    patch: &str,
    work: impl FnOnce(&mut Context) -> Result<T>,
) -> Result<T> {
    let lines = bytecount::count(patch.as_bytes(), b'\n');
    // A file's header, or a hunk, takes several times as much as a line.
    let size = (4 * lines * BYTES_PER_LINE + 2 * patch.len()) as u64;
    cx.budget.charge_steps((lines + patch.len() / 64) as u64)?;
    cx.budget.hold(size)?;
    cx.workspace.begin_batch();
    let result = work(cx);
    cx.workspace.end_batch(result.is_ok());
    cx.budget.release(size);
    result
}

fn bad_patch(message: &str) -> ToolError {
    ToolError::value(format!("apply_patch: {message}")).with_code("bad-patch")
}

fn no_match(message: &str) -> ToolError {
    bad_patch(message).with_code("no-match")
}

/// A path of the patch, from the root.
fn rooted(folder: &str, path: &str) -> String {
    match paths::is_outside(path) || path.is_empty() {
        true => path.to_owned(),
        false => paths::join(folder, path),
    }
}

/// Returns what was done, with the path that it leaves or removes.
fn apply_all(cx: &mut Context, folder: &str, patch: &str) -> Result<Vec<(FileOperation, String)>> {
    let mut files = PatchSet::parse(patch)
        .map_err(|why| bad_patch(&why.to_string()))?
        .files;
    if files.is_empty() {
        return Err(bad_patch(
            "the patch changes no file\npass its text, with `--- a/FILE`, `+++ b/FILE` and `@@`, or `*** Begin Patch`, \
             each at the start of a line that ends in LF or CRLF",
        ));
    }
    // Git's copy is of the file as it was before the commit.
    files.sort_by_key(|diff| (diff.commit, diff.operation != FileOperation::Copy));
    let mut changed = Vec::new();
    for diff in &files {
        let [old, new] = diff.names.each_ref().map(|name| one_line(name));
        let [source, target] = diff.paths().ok_or_else(|| {
            bad_patch(&format!(
                "{old} and {new} are two files\nname one file in both `---` and `+++`, and move it with move_file"
            ))
        })?;
        if diff.is_idle() {
            return Err(bad_patch(&format!(
                "the patch names {new}, and has no hunk for it"
            )));
        }
        apply_one(cx, diff, &rooted(folder, source), &rooted(folder, target))?;
        if diff.operation == FileOperation::Rename && diff.header != HeaderStyle::Codex {
            changed.push((FileOperation::Delete, source.to_owned()));
        }
        changed.push((diff.operation, target.to_owned()));
    }
    let mut hunks = files.iter().flat_map(|diff| &diff.hunks);
    if let Some(hunk) = hunks.find(|hunk| hunk.is_miscounted) {
        cx.warn(format!(
            "apply_patch went by the lines of the hunk at line {} of the patch, since its counts are wrong",
            hunk.line
        ));
    }
    Ok(changed)
}

fn apply_one(cx: &mut Context, diff: &FileDiff, source: &str, target: &str) -> Result<()> {
    let name = one_line(target);
    let exists = cx.workspace.stat(source, false)?.is_some();
    let fills = matches!(&diff.hunks[..], [only] if only.starts.is_some_and(|it| it[0] == 0) && only.before().is_empty());
    let is_taken = source != target
        && cx.workspace.stat(target, false)?.is_some()
        && !(exists
            && diff.operation == FileOperation::Rename
            && only_respells(cx, source, target)?);
    let problem = match diff.operation {
        FileOperation::Create if exists => Some(format!("{name} exists, and the patch makes it")),
        FileOperation::Create => None,
        FileOperation::Change if fills => None,
        _ if !exists => Some(format!("there is no file {}", one_line(source))),
        _ => is_taken.then(|| format!("{name} exists, and the patch puts another file there")),
    };
    if let Some(problem) = problem {
        let advice = "the patch may be applied already; its paths start in the current folder, after `a/` and `b/`";
        return Err(no_match(&format!("{problem}\n{advice}")));
    }
    match diff.operation {
        FileOperation::Rename if source != target => {
            cx.workspace
                .move_path(source, target, Transfer::default())?
        }
        FileOperation::Copy => cx
            .workspace
            .copy_path(source, target, Transfer::default())?,
        _ => {}
    }
    // Only Codex deletes a file without showing its lines.
    let deletes_lines =
        diff.operation == FileOperation::Delete && diff.header != HeaderStyle::Codex;
    if let Some(lines) = &diff.binary {
        replace_binary(cx, diff, lines, target, exists)?;
    } else if !exists || deletes_lines || !diff.hunks.is_empty() {
        change_text(cx, diff, target, exists)?;
    }
    if diff.operation == FileOperation::Delete {
        return cx.workspace.delete_file(target);
    }
    if let Some(mode) = diff.new_mode() {
        let old = cx.workspace.mode(target)?;
        let new = match mode & 0o100 {
            0 => old & !0o111,
            _ => old | ((old & 0o444) >> 2),
        };
        cx.workspace.set_mode(target, new)?;
    }
    Ok(())
}

/// Whether the disk takes the two for one entry, and its own name is spelt another way.
fn only_respells(cx: &mut Context, source: &str, target: &str) -> Result<bool> {
    let [old, new] = [source, target].map(|path| path.rsplit('/').next().unwrap_or(path));
    Ok(old != new
        && NameMatch::AnyCase.same(old, new)
        && cx.workspace.details(source, false)?.real == cx.workspace.details(target, false)?.real)
}

fn change_text(cx: &mut Context, diff: &FileDiff, path: &str, exists: bool) -> Result<()> {
    let (source, target) = (cx.workspace.readable(path)?, cx.workspace.writable(path)?);
    // A diff that was made from the file spells its mark and its CRs, and may be meant to change them.
    let mut lines = diff.hunks.iter().flat_map(|hunk| &hunk.lines);
    let spells_form = lines.any(|line| {
        line.sign != Sign::Added && (line.text.ends_with('\r') || line.text.starts_with('\u{feff}'))
    });
    let mut saved = None;
    if !exists || spells_form {
        let bytes = exists
            .then(|| cx.workspace.read_bytes(&source))
            .transpose()?
            .unwrap_or_default();
        let text = simdutf8::basic::from_utf8(&bytes).ok();
        saved =
            text.and_then(|text| fit::apply(text, &diff.hunks, TextForm::Saved, cx.budget).ok());
    }
    let (is_saved, options) = (saved.is_some(), TextOptions::default());
    let fitted = match saved {
        Some(fitted) => fitted,
        None => {
            let text = exists
                .then(|| cx.workspace.read_text(&source, options))
                .transpose()?
                .unwrap_or_default();
            fit::apply(&text, &diff.hunks, TextForm::Viewed, cx.budget).map_err(|found| {
                mismatch::error(
                    path,
                    &text,
                    diff,
                    found,
                    &mut cx.state.near_misses,
                    cx.budget,
                )
            })?
        }
    };
    let name = one_line(path);
    if let Some(index) = fitted.loose {
        cx.warn(format!(
            "apply_patch ignored spaces at the ends of lines, to fit hunk {} of {name}",
            index + 1
        ));
    }
    match diff.operation {
        FileOperation::Delete if fitted.text.is_empty() => Ok(()),
        FileOperation::Delete => Err(no_match(&format!(
            "{name} has lines that the patch does not delete\nto delete it all the same, use delete_file"
        ))),
        _ if is_saved => cx.workspace.write_bytes(&target, fitted.text.as_bytes()),
        _ => (cx.workspace.write_text(&target, &fitted.text, options)).map_err(|error| match &error {
            ToolError::Raise(raise) if raise.class == "UnicodeEncodeError" => bad_patch(&format!(
                "{name} is not UTF-8, and the patch adds a character that is not safe to save in it\nuse edit_file, with encoding="
            )),
            _ => error,
        }),
    }
}

fn replace_binary(
    cx: &mut Context,
    diff: &FileDiff,
    lines: &[&str],
    path: &str,
    exists: bool,
) -> Result<()> {
    let (name, budget) = (one_line(path), cx.budget);
    let (source, target) = (cx.workspace.readable(path)?, cx.workspace.writable(path)?);
    let size = binary::size(lines).ok_or_else(|| {
        bad_patch(&format!(
            "{name} has a binary delta, and only a `literal` can be applied; use `git apply`"
        ))
    })?;
    let old = exists
        .then(|| cx.workspace.read_bytes(&source))
        .transpose()?;
    if blob_id(old.as_deref(), budget)? != diff.ids[0] {
        return Err(no_match(&format!(
            "{name} is not the file that its binary patch was made from"
        )));
    }
    budget.fits((size as u64).saturating_mul(2))?;
    budget.charge_steps(size as u64 / 64)?;
    let content = binary::content(lines)
        .ok_or_else(|| bad_patch(&format!("the binary patch of {name} is damaged")))?;
    cx.workspace.write_bytes(&target, &content)
}
