//! Respells a call's paths for a program whose current folder is not the root, so that no tool has to.
//! The tool's declaration says which arguments are paths, and where its result holds some.

use super::{Arg, Result};
use crate::base::paths::{self, Cwd};
use crate::base::{Reply, ToolError, Value, glob};
use crate::kit::{Origin, Reach, Returns, Signature, Type};

/// Spells the paths among a call's arguments from the root.
pub fn respell_args(cwd: &Cwd, signature: &Signature, args: &mut [Arg]) {
    for (param, arg) in signature.params.iter().zip(args) {
        let reaches = || {
            signature
                .touches
                .iter()
                .map(|touch| (touch.param == param.name, touch.reach))
        };
        let own_reach = reaches().find_map(|(is_own, reach)| is_own.then_some(reach));
        let is_start = reaches().any(|(_, reach)| matches!(reach, Reach::Glob { root: Some(root), .. } if root == param.name));
        let value = &mut arg.value;
        match own_reach {
            _ if is_start => respell(value, &|path| match path {
                "" | "." => cwd.as_str().to_owned(),
                _ => cwd.to_root(path),
            }),
            Some(Reach::Glob { root: Some(_), .. } | Reach::Patched) => {}
            Some(Reach::Glob { root: None, .. }) => {
                respell(value, &|glob| match paths::is_outside(glob) {
                    true => glob.to_owned(),
                    false => paths::join(&glob::escape(cwd.as_str()), glob),
                })
            }
            Some(Reach::Grep { .. }) if value.as_str() == Some("") => *value = cwd.as_str().into(),
            Some(Reach::Entries { key }) => respell_field(value, key, &|path| cwd.to_root(path)),
            // A kit's author spells a default from the root, where the kit's own tools work.
            None | Some(Reach::Everything)
                if arg.is_default
                    && matches!(signature.origin, Origin::Command | Origin::Program) => {}
            None if param.kind != Type::Path || signature.origin == Origin::Host => {}
            _ => respell(value, &|path| cwd.to_root(path)),
        }
    }
}

/// Spells the paths in a call's result or error as the program would.
pub fn respell_reply(cwd: &Cwd, signature: &Signature, mut reply: Result<Reply>) -> Result<Reply> {
    let back = &|path: &str| cwd.to_program(path);
    match (&mut reply, signature.returns) {
        (Err(ToolError::Raise(raise)), _) => raise.filename = raise.filename.as_deref().map(back),
        (Ok(Reply::File(file)), _) => file.name = back(&file.name),
        (Ok(Reply::Walk(top)), _) => *top = back(top),
        (Ok(Reply::Value(Value::List(found))), Returns::Paths) => {
            let leaves = |path: &Value| {
                path.as_str()
                    .is_some_and(|path| paths::strip_folder(path, cwd.as_str()).is_none())
            };
            let is_reordered = found.iter().any(leaves);
            found.iter_mut().for_each(|path| respell(path, back));
            // Python's `glob` lists the folder that `**` starts from only if that has a name.
            found.retain(|path| path.as_str() != Some(""));
            if is_reordered {
                found.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
            }
        }
        (Ok(Reply::Value(Value::List(steps))), Returns::Walk) => {
            for step in steps {
                if let Value::Tuple(step) = step {
                    respell(&mut step[0], back);
                }
            }
        }
        (Ok(Reply::Value(Value::Dict(texts))), Returns::ByPath) => {
            texts.iter_mut().for_each(|(path, _)| respell(path, back));
        }
        (Ok(Reply::Value(records)), Returns::Info | Returns::Changes) => {
            respell_field(records, "path", back)
        }
        (Ok(Reply::Value(records)), Returns::Commits) => respell_field(records, "files", back),
        (Ok(Reply::Value(Value::Record(fields))), Returns::Matches) => {
            for (name, value) in fields {
                match &**name {
                    "matches" => respell_field(value, "file", back),
                    "root" | "files_skipped" => respell(value, back),
                    _ => {}
                }
            }
        }
        _ => {}
    }
    reply
}

/// A path, or each path of a list.
fn respell(value: &mut Value, spell: &dyn Fn(&str) -> String) {
    match value {
        Value::Str(path) => *path = spell(path),
        Value::List(items) => items.iter_mut().for_each(|item| respell(item, spell)),
        _ => {}
    }
}

/// A field of a dict, or of each dict of a list.
fn respell_field(value: &mut Value, key: &str, spell: &dyn Fn(&str) -> String) {
    let field = match value {
        Value::List(items) => {
            return items
                .iter_mut()
                .for_each(|item| respell_field(item, key, spell));
        }
        Value::Dict(pairs) => pairs
            .iter_mut()
            .find_map(|(name, value)| (name.as_str() == Some(key)).then_some(value)),
        Value::Record(fields) => fields
            .iter_mut()
            .find_map(|(name, value)| (name == key).then_some(value)),
        _ => None,
    };
    field.into_iter().for_each(|field| respell(field, spell));
}
