//! The tools that say what is in a folder, or at a path.

use super::{Context, Native, Result};
use crate::base::{Folder, Reply, ToolError, Value};
use crate::kit::{Access, Reach, Returns, Signature, Type};
use crate::sys::OsError;
use crate::workspace::{Info, Kind, Workspace};

const KINDS: [(Kind, &str); 4] = [
    (Kind::File, "file"),
    (Kind::Dir, "dir"),
    (Kind::Link, "link"),
    (Kind::Other, "other"),
];

pub(super) fn tools() -> Vec<Native> {
    vec![
        Native::new(
            list_dir,
            Signature::native("list_dir", "The sorted names in a folder.")
                .optional("path", Type::Path, ".")
                .touches(Access::Read, "path", Reach::Children)
                .returns(Returns::Names),
        ),
        Native::new(
            walk,
            Signature::native(
                "walk",
                "As os.walk.\nIt is lazy, sorted, and shows ignored files. Removing a name from the list of \
                 folders prunes the walk. Folders are spelt from `root` as it was given.",
            )
            .optional("root", Type::Path, ".")
            .keyword("topdown", Type::Bool, true)
            .reads_below("root")
            .returns(Returns::Walk),
        ),
        Native::new(
            exists,
            Signature::native(
                "exists",
                "Whether a path exists.\nWith `kind`, whether it is a `\"file\"`, a `\"dir\"` or a `\"link\"`.",
            )
            .param("path", Type::Path)
            .keyword("kind", Type::Str, Value::None)
            .touches(Access::Read, "path", Reach::Entry),
        ),
        Native::new(
            file_info,
            Signature::native(
                "file_info",
                "{path, kind, size}.\n`kind` is `\"file\"`, `\"dir\"`, `\"other\"`, or `\"link\"` for a link \
                 that leads nowhere. `size` is in bytes.",
            )
            .param("path", Type::Path)
            .touches(Access::Read, "path", Reach::Entry)
            .returns(Returns::Info)
            .fields(["path", "kind", "size"]),
        ),
    ]
}

fn list_dir(cx: &mut Context, path: String) -> Result<Vec<String>> {
    Ok(cx
        .workspace
        .list(&path)?
        .into_iter()
        .map(|(name, _)| name)
        .collect())
}

fn walk(cx: &mut Context, root: String, topdown: bool) -> Result<Reply> {
    // A root that may not be read is denied at this call, and not at the loop's first turn.
    look(cx.workspace, &root, true)?;
    if topdown {
        return Ok(Reply::Walk(root));
    }
    let (mut pending, mut visited) = (vec![root], Vec::new());
    while let Some(path) = pending.pop() {
        cx.budget.check()?;
        let Some(Folder { dirs, files }) = list_folder(cx.workspace, &path)? else {
            continue;
        };
        pending.extend(
            dirs.iter()
                .filter(|(_, enter)| *enter)
                .map(|(name, _)| below(&path, name)),
        );
        let dirs: Vec<String> = dirs.into_iter().map(|(name, _)| name).collect();
        visited.push(Value::Tuple(vec![path.into(), dirs.into(), files.into()]));
    }
    visited.reverse();
    Ok(Reply::Value(Value::List(visited)))
}

fn below(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.strip_suffix('/').unwrap_or(folder))
}

/// One step of `walk`. As in `os.walk`, a link to a folder is listed with the folders, and is not entered.
pub fn list_folder(workspace: &mut Workspace, path: &str) -> Result<Option<Folder>> {
    let entries = match workspace.list(path) {
        Err(error @ ToolError::Raise(_)) => {
            workspace.warn(format!("walk skipped a folder: {error}"));
            return Ok(None);
        }
        listed => listed?,
    };
    let mut folder = Folder {
        dirs: Vec::new(),
        files: Vec::new(),
    };
    for (name, kind) in entries {
        if kind == Kind::Dir
            || kind == Kind::Link && leads_to_folder(workspace, &below(path, &name))
        {
            folder.dirs.push((name, kind == Kind::Dir));
        } else {
            folder.files.push(name);
        }
    }
    Ok(Some(folder))
}

pub(super) fn leads_to_folder(workspace: &mut Workspace, link: &str) -> bool {
    matches!(workspace.stat(link, true), Ok(Some(info)) if info.kind == Kind::Dir)
}

/// As in `os.path.exists`, what cannot be looked at is not there.
pub(super) fn look(workspace: &mut Workspace, path: &str, follow: bool) -> Result<Option<Info>> {
    match workspace.stat(path, follow) {
        Err(ToolError::Raise(_)) => Ok(None),
        looked => looked,
    }
}

fn exists(cx: &mut Context, path: String, kind: Option<String>) -> Result<bool> {
    let named = |name: String| {
        let kind = KINDS
            .iter()
            .find(|(_, known)| *known == name)
            .map(|(kind, _)| *kind);
        kind.ok_or_else(|| {
            ToolError::value(format!(
                "kind must be \"file\", \"dir\" or \"link\", not {name:?}"
            ))
        })
    };
    let wanted = kind.map(named).transpose()?;
    let follow = wanted != Some(Kind::Link);
    let found = match cx.workspace.hidden_git_kind(&path, follow) {
        Some(found) => found,
        None => look(cx.workspace, &path, follow)?.map(|info| info.kind),
    };
    Ok(found.is_some_and(|found| wanted.is_none_or(|kind| kind == found)))
}

pub(super) fn kind_name(kind: Kind) -> Option<&'static str> {
    let known = KINDS.iter().find(|(known, _)| *known == kind);
    known.map(|(_, name)| *name)
}

fn file_info(cx: &mut Context, path: String) -> Result<Value> {
    let info = match look(cx.workspace, &path, true)? {
        Some(info) => info,
        None => cx
            .workspace
            .stat(&path, false)?
            .ok_or_else(|| ToolError::os(OsError::NotFound, &path))?,
    };
    let path = cx.workspace.policy().root.normalize(&path).into_owned();
    Ok(Value::record([
        ("path", path.into()),
        ("kind", kind_name(info.kind).into()),
        ("size", info.size.cast_signed().into()),
    ]))
}
