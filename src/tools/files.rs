//! The tools that write, move and delete whole files and folders. Each returns `True`.

use super::native::expected;
use super::{Context, Native, Result};
use crate::base::modes::ModeChange;
use crate::base::text::{Codec, Newline};
use crate::base::{ToolError, Value};
use crate::kit::{Access, Condition, Reach, Signature, Type};
use crate::sys::{self, OsError};
use crate::workspace::{Kind, TextOptions, Transfer, WritePath};

pub(super) fn tools() -> Vec<Native> {
    vec![
        Native::new(
            write_file,
            Signature::native(
                "write_file",
                "Creates or replaces a file, and its folders.\nWithout `parents`, a missing folder is an error, here and in a move, a copy or `make_dir`. \
                 `content` is `str` or `bytes`. A file keeps its \
                 encoding and line endings, unless `encoding` or `newline` says otherwise.",
            )
            .param("path", Type::Path)
            .param("content", Type::Content)
            .keyword("encoding", Type::Str, Value::None)
            .keyword("newline", Type::Str, Value::None)
            .keyword("parents", Type::Bool, true)
            .writes("path"),
        ),
        Native::new(
            append_file,
            Signature::native("append_file", "Adds to the end of a file, or creates it.")
                .param("path", Type::Path)
                .param("content", Type::Content)
                .keyword("encoding", Type::Str, Value::None)
                .writes("path"),
        ),
        Native::new(
            move_file,
            transfer("move_file", "Moves a file to a new path.\nIt never overwrites unless `overwrite`. A folder needs `recursive`.")
                .writes("source")
                .writes_below("source").only_if(Condition::True("recursive")),
        ),
        Native::new(
            copy_file,
            transfer("copy_file", "Copies a file to a new path.\nIt never overwrites unless `overwrite`. A folder needs `recursive`."),
        ),
        Native::new(
            delete_file,
            Signature::native("delete_file", "Deletes a file or a link.")
                .param("path", Type::Path)
                .keyword("missing_ok", Type::Bool, false)
                .writes("path"),
        ),
        Native::new(
            make_dir,
            Signature::native("make_dir", "Makes a folder, and its parents.")
                .param("path", Type::Path)
                .keyword("exist_ok", Type::Bool, true)
                .keyword("parents", Type::Bool, true)
                .touches(Access::Write, "path", Reach::Entry),
        ),
        Native::new(
            delete_dir,
            Signature::native("delete_dir", "Deletes a folder, which must be empty unless `recursive`.")
                .param("path", Type::Path)
                .keyword("recursive", Type::Bool, false)
                .keyword("missing_ok", Type::Bool, false)
                .touches(Access::Write, "path", Reach::Entry)
                .writes_below("path").only_if(Condition::True("recursive")),
        ),
        Native::new(
            set_mode,
            Signature::native(
                "set_mode",
                "Sets a file's permission bits, like 0o755 or \"+x\".\nA string is read as `chmod` reads it. Setuid, setgid and the \
                 sticky bit cannot be set, and the owner must stay able to read. A folder takes another mode only in the run that makes it.",
            )
            .param("path", Type::Path)
            .param("mode", Type::Any)
            .reads("path")
            .writes("path"),
        ),
    ]
}

fn transfer(name: &'static str, doc: &'static str) -> Signature {
    Signature::native(name, doc)
        .param("source", Type::Path)
        .param("target", Type::Path)
        .keyword("overwrite", Type::Bool, false)
        .keyword("recursive", Type::Bool, false)
        .keyword("parents", Type::Bool, true)
        .reads("source")
        .writes("target")
        .reads_below("source")
        .only_if(Condition::True("recursive"))
        .writes_below("target")
        .only_if(Condition::True("recursive"))
}

fn write_file(
    cx: &mut Context,
    path: WritePath,
    content: Value,
    encoding: Option<Codec>,
    newline: Newline,
    parents: bool,
) -> Result<bool> {
    if !parents {
        cx.workspace.expect_parent(&path)?;
    }
    match &content {
        Value::Str(text) => cx.workspace.write_text(
            &path,
            text,
            TextOptions {
                encoding,
                newline,
                ..TextOptions::default()
            },
        )?,
        Value::Bytes(bytes) if encoding.is_none() && newline == Newline::default() => {
            cx.workspace.write_bytes(&path, bytes)?
        }
        other => return Err(expected("str, since encoding or newline is given", other)),
    }
    cx.workspace.ensure_protected()?;
    Ok(true)
}

fn append_file(
    cx: &mut Context,
    path: WritePath,
    content: Value,
    encoding: Option<Codec>,
) -> Result<bool> {
    match &content {
        Value::Str(text) => cx.workspace.append_text(
            &path,
            text,
            TextOptions {
                encoding,
                ..TextOptions::default()
            },
        )?,
        Value::Bytes(bytes) if encoding.is_none() => cx.workspace.append_bytes(&path, bytes)?,
        other => return Err(expected("str, since encoding is given", other)),
    }
    Ok(true)
}

fn move_file(
    cx: &mut Context,
    source: String,
    target: String,
    overwrite: bool,
    recursive: bool,
    parents: bool,
) -> Result<bool> {
    check_parent(cx, &target, parents)?;
    cx.workspace
        .move_path(
            &source,
            &target,
            Transfer {
                overwrite,
                recursive,
            },
        )
        .map(|()| true)
}

fn copy_file(
    cx: &mut Context,
    source: String,
    target: String,
    overwrite: bool,
    recursive: bool,
    parents: bool,
) -> Result<bool> {
    check_parent(cx, &target, parents)?;
    cx.workspace
        .copy_path(
            &source,
            &target,
            Transfer {
                overwrite,
                recursive,
            },
        )
        .map(|()| true)
}

fn check_parent(cx: &mut Context, path: &str, may_be_made: bool) -> Result<()> {
    if may_be_made {
        Ok(())
    } else {
        cx.workspace.expect_parent_of(path)
    }
}

fn deleted(outcome: Result<()>, missing_ok: bool) -> Result<bool> {
    match outcome {
        Err(ToolError::Raise(raised)) if missing_ok && raised.class == "FileNotFoundError" => {
            Ok(true)
        }
        outcome => outcome.map(|()| true),
    }
}

fn delete_file(cx: &mut Context, path: String, missing_ok: bool) -> Result<bool> {
    deleted(cx.workspace.delete_file(&path), missing_ok)
}

fn make_dir(cx: &mut Context, path: String, exist_ok: bool, parents: bool) -> Result<bool> {
    check_parent(cx, &path, parents)?;
    if cx.workspace.make_dir(&path)? || exist_ok {
        Ok(true)
    } else {
        Err(ToolError::os(OsError::Exists, &path))
    }
}

fn delete_dir(cx: &mut Context, path: String, recursive: bool, missing_ok: bool) -> Result<bool> {
    deleted(cx.workspace.delete_dir(&path, recursive), missing_ok)
}

fn set_mode(cx: &mut Context, path: String, mode: Value) -> Result<bool> {
    let odd = || ToolError::value("a mode has only permission bits, like 0o755 or \"u+x,go-w\"");
    let bits = match &mode {
        Value::Int(bits) => u32::try_from(*bits).map_err(|_| odd())?,
        Value::Str(text) => {
            let change = ModeChange::parse(text).ok_or_else(odd)?;
            let old = cx.workspace.details(&path, true)?;
            change.apply(old.mode & 0o777, old.kind == Kind::Dir, sys::umask())
        }
        other => return Err(expected("a mode as int or str", other)),
    };
    cx.workspace.set_mode(&path, bits).map(|()| true)
}
