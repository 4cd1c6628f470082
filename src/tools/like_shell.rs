//! The tools that a translated shell line calls where Python's ways would give another result.
//! A kit has each along with its plain counterpart.

use super::folders::kind_name;
use super::native::expected;
use super::{Context, Native, Result};
use crate::base::{ToolError, Value};
use crate::kit::{Access, Condition, Reach, Signature, Type};
use crate::workspace::Writing;

pub(super) fn tools() -> Vec<Native> {
    vec![
        Native::new(
            shell_stat,
            Signature::native(
                "shell_stat",
                "For shell lines: {kind, mode, links, real}, or the error of `stat`.\n\
                 A kit with `exists` has it too. `real` is the path from the root, with links followed.",
            )
            .param("path", Type::Path)
            .keyword("follow", Type::Bool, true)
            .touches(Access::Read, "path", Reach::Entry),
        ),
        Native::new(
            shell_write,
            Signature::native(
                "shell_write",
                "For shell lines: writes exact bytes as `\">\"`, `\">>\"` or `\"sed -i\"` does.\n\
                 A kit with `write_file` has it too. It makes no folder. The last way replaces a link or a read-only file too.",
            )
            .param("path", Type::Path)
            .param("content", Type::Content)
            .optional("how", Type::Str, ">")
            .writes("path"),
        ),
        Native::new(
            shell_touch,
            Signature::native(
                "shell_touch",
                "For shell lines: makes an empty file, or gives a file a new time.\nA kit with `write_file` has it too.",
            )
            .param("path", Type::Path)
            .reads("path")
            .writes("path"),
        ),
        Native::new(
            shell_copy,
            Signature::native(
                "shell_copy",
                "For shell lines: copies with the modes that `cp` gives, or `cp -p`.\nA kit with `copy_file` has it too.",
            )
            .param("source", Type::Path)
            .param("target", Type::Path)
            .keyword("recursive", Type::Bool, false)
            .keyword("preserve", Type::Bool, false)
            .reads("source")
            .reads("target")
            .writes("target")
            .reads_below("source")
            .only_if(Condition::True("recursive"))
            .reads_below("target")
            .only_if(Condition::True("recursive"))
            .writes_below("target")
            .only_if(Condition::True("recursive")),
        ),
    ]
}

fn shell_stat(cx: &mut Context, path: String, follow: bool) -> Result<Value> {
    let found = cx.workspace.details(&path, follow)?;
    Ok(Value::record([
        ("kind", kind_name(found.kind).into()),
        ("mode", i64::from(found.mode).into()),
        ("links", found.links.cast_signed().into()),
        ("real", found.real.into()),
    ]))
}

fn shell_write(cx: &mut Context, path: String, content: Value, how: String) -> Result<bool> {
    let how = match &*how {
        ">" => Writing::Over,
        ">>" => Writing::After,
        "sed -i" => Writing::Instead,
        _ => {
            return Err(ToolError::value(format!(
                r#"how must be ">", ">>" or "sed -i", not {how:?}"#
            )));
        }
    };
    let bytes = match content {
        Value::Str(text) => text.into_bytes(),
        Value::Bytes(bytes) => bytes,
        other => return Err(expected("str or bytes", &other)),
    };
    cx.workspace
        .write_like_shell(&path, bytes, how)
        .map(|()| true)
}

fn shell_touch(cx: &mut Context, path: String) -> Result<bool> {
    cx.workspace.touch_like_shell(&path).map(|()| true)
}

fn shell_copy(
    cx: &mut Context,
    source: String,
    target: String,
    recursive: bool,
    preserve: bool,
) -> Result<bool> {
    cx.workspace
        .copy_like_shell(&source, &target, recursive, preserve)
        .map(|()| true)
}
