//! `shell_patch`: gives the files to our `patch` or `git apply`, and makes the changes that it reports.

use std::env;
use std::fmt::Write;

use super::{apply_all, holding, rooted};
use crate::base::{ToolError, Value};
use crate::patch::{
    FileOperation, FileState, Hindrance, PatchCommand, Patcher, Transcript, folders_of, git, gnu,
};
use crate::tools::git::ensure_plain_apply;
use crate::tools::{Context, Result};
use crate::workspace::{Kind, Writing};

/// What changes GNU patch's ways.
const VARIABLES: [&str; 6] = [
    "PATCH_GET",
    "PATCH_VERSION_CONTROL",
    "POSIXLY_CORRECT",
    "QUOTING_STYLE",
    "SIMPLE_BACKUP_SUFFIX",
    "VERSION_CONTROL",
];

/// `paths` and `anywhere` are for the grade, which the workspace enforces.
pub fn shell_patch(
    cx: &mut Context,
    words: Vec<String>,
    folder: String,
    _paths: Value,
    patch: Value,
    _anywhere: bool,
) -> Result<Value> {
    let words = Vec::from_iter(words.iter().map(String::as_str));
    let command = PatchCommand::parse(&words)
        .map_err(|what| ToolError::value(format!("{what} is not supported")))?;
    let folder = cx.workspace.policy().root.normalize(&folder).into_owned();
    let text = match &patch {
        Value::Bytes(bytes) => str::from_utf8(bytes).ok(),
        other => other.as_str(),
    };
    let done = match text {
        None => Err(ToolError::value("the patch is not UTF-8")),
        Some(text) => holding(cx, text, |cx| match command.patcher {
            Patcher::Codex => like_codex(cx, &folder, text),
            Patcher::Gnu | Patcher::Git => like_program(cx, &command, &folder, text),
        }),
    };
    let (mut out, mut left) = (Transcript::default(), Value::None);
    match done {
        Ok(transcript) => out = transcript,
        Err(error @ ToolError::Raise(_)) if command.patcher == Patcher::Codex => {
            (out.has_failed, out.stderr) = (true, format!("{error}\n"));
        }
        Err(error @ ToolError::Raise(_)) => left = error.to_string().into(),
        Err(error) => return Err(error),
    }
    Ok(Value::record([
        ("status", i64::from(out.has_failed).into()),
        ("stdout", out.stdout.into()),
        ("stderr", out.stderr.into()),
        ("left", left),
    ]))
}

fn like_codex(cx: &mut Context, folder: &str, text: &str) -> Result<Transcript> {
    let mut stdout = "Success. Updated the following files:\n".to_owned();
    let changed = apply_all(cx, folder, text)?;
    let letter = |operation| match operation {
        FileOperation::Create | FileOperation::Copy => 'A',
        FileOperation::Change | FileOperation::Rename => 'M',
        FileOperation::Delete => 'D',
    };
    for wanted in ['A', 'M', 'D'] {
        for (_, path) in changed.iter().filter(|it| letter(it.0) == wanted) {
            let _ = writeln!(stdout, "{wanted} {path}");
        }
    }
    Ok(Transcript {
        stdout,
        ..Transcript::default()
    })
}

impl From<Hindrance> for ToolError {
    fn from(hindrance: Hindrance) -> Self {
        match hindrance {
            Hindrance::Unlike(why) => Self::value(why),
            Hindrance::Stopped(stop) => stop.into(),
        }
    }
}

/// Any exception leaves the work to the real program.
fn like_program(
    cx: &mut Context,
    command: &PatchCommand,
    folder: &str,
    text: &str,
) -> Result<Transcript> {
    let jobs = command.jobs(text).map_err(ToolError::value)?;
    if let Some(name) = command.value("directory=") {
        let found = cx.workspace.details(folder, true).ok();
        (found.filter(|it| it.kind == Kind::Dir))
            .ok_or_else(|| ToolError::value(format!("{name} is no folder")))?;
    }
    let (mut olds, mut held) = (Vec::new(), 0);
    for job in &jobs {
        let old = state_of(cx, &rooted(folder, &job.source))?;
        if job.source != job.target && state_of(cx, &rooted(folder, &job.target))?.is_some() {
            return Err(ToolError::value(format!("{} is there already", job.target)));
        }
        // The old content, the new one, and a backup.
        held += 3 * old.as_ref().map_or(0, |old| old.bytes.len() as u64);
        cx.budget.fits(held)?;
        olds.push(old);
    }
    let out = match command.patcher {
        Patcher::Git => {
            let mut contents = olds.iter().flatten().map(|old| &old.bytes[..]);
            let has_cr = text.contains('\r') || contents.any(|bytes| bytes.contains(&b'\r'));
            ensure_plain_apply(cx, folder, &jobs, has_cr)?;
            git::apply(command, &jobs, &olds, cx.budget)?
        }
        _ if let Some(name) = VARIABLES.iter().find(|name| env::var_os(name).is_some()) => {
            return Err(ToolError::value(format!("{name} is set")));
        }
        _ => gnu::apply(command, &jobs, &olds, cx.budget)?,
    };
    if command.is_trial() {
        return Ok(out);
    }
    // Git removes first, and so makes a folder anew that it has emptied.
    let (early, late) = out.removed.split_at(if command.patcher == Patcher::Git {
        out.removed.len()
    } else {
        0
    });
    remove(cx, folder, early)?;
    for (name, file) in &out.written {
        let path = rooted(folder, name);
        let original = path
            .strip_suffix(".orig")
            .filter(|_| command.patcher == Patcher::Gnu);
        if original.is_some_and(|original| cx.workspace.has_numbered_backup(original)) {
            return Err(ToolError::value(format!(
                "{name} would be a numbered backup"
            )));
        }
        // This makes the folders.
        if state_of(cx, &path)?.is_none() {
            let new = cx.workspace.writable(&path)?;
            cx.workspace.write_bytes(&new, b"")?;
        }
        (cx.workspace).write_like_shell(&path, file.bytes.clone(), Writing::Instead)?;
        cx.workspace.set_mode(&path, file.mode)?;
    }
    remove(cx, folder, late)?;
    Ok(out)
}

/// The file at a path, if there is one. It must be a plain one, with no link on the way.
fn state_of(cx: &mut Context, path: &str) -> Result<Option<FileState>> {
    let source = cx.workspace.readable(path)?;
    let odd = || ToolError::value(format!("{path} is read-only, linked, or no plain file"));
    let (named, real) = (source.as_str(), source.real());
    if named != real {
        return Err(match cx.workspace.policy().name_match.same(named, real) {
            // The real programs make the file anew, and so give it the patch's spelling.
            true => ToolError::value(format!("{named} is {real} on this disk")),
            false => odd(),
        });
    }
    let found = match cx.workspace.details(path, false) {
        Err(ToolError::Raise(raise)) if raise.class == "FileNotFoundError" => return Ok(None),
        found => found?,
    };
    if found.kind != Kind::File || found.links > 1 || found.mode > 0o777 || found.mode & 0o200 == 0
    {
        return Err(odd());
    }
    Ok(Some(FileState {
        bytes: cx.workspace.read_bytes(&source)?.into_owned(),
        mode: found.mode,
    }))
}

fn remove(cx: &mut Context, folder: &str, names: &[String]) -> Result<()> {
    for name in names {
        cx.workspace.delete_file(&rooted(folder, name))?;
        for above in folders_of(name) {
            match cx.workspace.delete_dir(&rooted(folder, above), false) {
                Err(ToolError::Raise(_)) => break,
                other => other?,
            }
        }
    }
    Ok(())
}
