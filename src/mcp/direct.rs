//! The kit's tools that can be called directly: which they are, their schemas, and a call as a program.

use rmcp::model::JsonObject;
use serde_json::{Value as Json, json};

use super::catalog::Nature::{self, Adds, Changes, Makes, Reads, Sets};
use crate::base::Value;
use crate::engine::{Kit, Param, Reach, Returns, RunError, Signature, Status, Type};

/// The built-in tools that are offered directly. The list is closed: each entry is paid for in every
/// conversation, so newer tools are reached through programs.
const LISTED: [(&str, &str, Nature); 21] = [
    ("read_file", "Read a file", Reads),
    ("file_read_batch", "Read files", Reads),
    ("find_files", "Find files", Reads),
    ("search", "Search files", Reads),
    ("count_lines", "Count lines", Reads),
    ("list_dir", "List a folder", Reads),
    ("walk", "Walk a tree", Reads),
    ("exists", "Test a path", Reads),
    ("file_info", "Describe a file", Reads),
    ("git_log", "Git log", Reads),
    ("git_diff", "Git diff", Reads),
    ("sort_by", "Sort records", Reads),
    ("write_file", "Write a file", Sets),
    ("append_file", "Append to a file", Adds),
    ("edit_file", "Edit a file", Changes),
    ("file_edit_batch", "Edit files", Changes),
    ("move_file", "Move a file", Changes),
    ("copy_file", "Copy a file", Sets),
    ("delete_file", "Delete a file", Sets),
    ("make_dir", "Make a folder", Makes),
    ("delete_dir", "Delete a folder", Sets),
];

/// The title and the nature of a tool, if it is offered directly. A kit's own tools are.
pub fn offer<'a>(kit: &Kit, tool: &'a Signature) -> Option<(&'a str, Nature)> {
    let mut own = kit.definition().own_tools.iter();
    if own.any(|own| own.signature.name == tool.name) {
        return Some((tool.name(), if tool.d == 3 { Changes } else { Reads }));
    }
    let listed = LISTED.iter().find(|(name, ..)| *name == tool.name);
    listed.map(|&(_, title, nature)| (title, nature))
}

/// What a parameter of a listed tool is for.
fn meaning(tool: &str, param: &str) -> Option<&'static str> {
    Some(match (tool, param) {
        ("git_log" | "git_diff", "path") => "Only this file or folder.",
        ("git_log", "rev") => "A commit, or a range like main..HEAD.",
        ("git_diff", "rev") => "The commit to compare with.",
        ("search", "pattern") => "A Python regex.",
        ("search", "root") => "A folder or a file.",
        ("find_files", "pattern") => "A glob; {a,b} gives alternatives.",
        ("find_files", "kind") => "file, dir or any.",
        ("exists", "kind") => "Demand a file, dir or link.",
        ("delete_dir", "recursive") => "With all that is in it.",
        (_, "path") => "From the root.",
        (_, "paths") => "The files.",
        (_, "root") => "Where to start.",
        (_, "source") => "The old path.",
        (_, "target") => "The new path, in full.",
        (_, "start_line") => "The first line, from 1.",
        (_, "end_line") => "The last line, included.",
        (_, "encoding") => "By default, the file's own.",
        (_, "newline") => "By default, the file's own line ending.",
        (_, "content") => "The text.",
        (_, "old_string" | "old_str") => "The exact text to find.",
        (_, "new_string" | "new_str") => "Its replacement.",
        (_, "replace_all") => "Replace every match.",
        (_, "edits") => "All apply, or none.",
        (_, "containing") => "A regex for the content.",
        (_, "exclude") => "Globs to leave out, at any depth if they have no slash.",
        (_, "include") => "Globs, as for grep's include.",
        (_, "ignored") => "Also what git ignores.",
        (_, "like") => "Match as Python's glob, recursive-glob or pathlib.",
        (_, "max_results" | "max_count") => "null for all.",
        (_, "case_sensitive") => "Whether case matters.",
        (_, "topdown") => "A folder before those in it.",
        (_, "staged") => "Compare the index.",
        (_, "parents") => "Make missing folders.",
        (_, "overwrite") => "Replace the target.",
        (_, "recursive") => "Allow a folder.",
        (_, "missing_ok") => "No error if absent.",
        (_, "exist_ok") => "No error if present.",
        (_, "items") => "The dicts.",
        (_, "key") => "The key to sort by.",
        (_, "reverse") => "Largest first.",
        _ => return None,
    })
}

/// The schema of a tool's arguments.
pub fn schema(kit: &Kit, tool: &Signature) -> JsonObject {
    let mut own = kit.definition().own_tools.iter();
    let own = own.find(|own| own.signature.name == tool.name);
    let properties = tool.params.iter().enumerate().map(|(index, param)| {
        let constraint = own.map(|own| &own.constraints[index]);
        let given = constraint.and_then(|constraint| constraint.schema.clone());
        let mut schema = given.unwrap_or_else(|| shape(kit, tool, param));
        let meaning = match constraint {
            Some(constraint) => constraint.note.as_deref(),
            None => meaning(tool.name(), &param.name),
        };
        schema["description"] = meaning.map_or_else(
            || format!("The {} for {}.", param.name, tool.name).into(),
            Json::from,
        );
        if let Some(choices) = constraint.and_then(|constraint| constraint.choices.as_ref()) {
            match param.kind {
                Type::Strs => schema["items"] = json!({"enum": choices}),
                _ => schema["enum"] = json!(choices),
            }
        }
        if constraint.is_some_and(|constraint| constraint.item == Some(Type::Int)) {
            schema["items"] = json!({"type": "integer"});
        }
        // What is absent is taken for false anyway.
        let is_telling = |default: &&Value| !matches!(default, Value::None | Value::Bool(false));
        if let Some(default) = param.default.as_ref().filter(is_telling) {
            schema["default"] = json!(default);
            if param.nullable {
                schema["type"] = json!([schema["type"], "null"]);
            }
        }
        (param.name.to_string(), schema)
    });
    let required = (tool.params.iter()).filter(|param| param.default.is_none());
    let required: Vec<&str> = required.map(|param| &*param.name).collect();
    let fields = [
        ("type", "object".into()),
        ("properties", properties.collect()),
        ("required", json!(required)),
        ("additionalProperties", false.into()),
    ];
    (fields.into_iter().map(|(key, value)| (key.into(), value))).collect()
}

fn shape(kit: &Kit, tool: &Signature, param: &Param) -> Json {
    let strings = json!({"type": "array", "items": {"type": "string"}});
    let holds_edits = (tool.touches.iter())
        .any(|touch| matches!(touch.reach, Reach::Entries { .. }) && touch.param == param.name);
    match param.kind {
        Type::Any => json!({}),
        Type::Str | Type::Content | Type::Path => json!({"type": "string"}),
        Type::Int => json!({"type": "integer"}),
        Type::Bool => json!({"type": "boolean"}),
        Type::List if holds_edits => {
            let edit = Kit::built_in_tool("edit_file").map(|edit| schema(kit, edit));
            json!({"type": "array", "items": edit})
        }
        Type::List if tool.is_builtin() => json!({"type": "array", "items": {"type": "object"}}),
        Type::List => strings,
        Type::Strs => json!({"anyOf": [{"type": "string"}, strings]}),
    }
}

/// A call as a program of one line, so that it meets the same gate and the same commit as any other.
pub fn program(tool: &Signature, arguments: &JsonObject) -> Result<String, RunError> {
    // Binding first leaves only the tool's own parameter names in the text.
    let slots = tool
        .bind([], arguments.iter().map(|(name, value)| (&**name, value)))
        .map_err(|why| RunError::new(Status::Usage, why.to_string()))?;
    let given = tool
        .params
        .iter()
        .zip(slots)
        .filter_map(|(param, slot)| Some(format!("{}={}", param.name, literal(slot?))));
    let call = format!("{}({})", tool.name, given.collect::<Vec<_>>().join(", "));
    Ok(if tool.returns == Returns::Walk {
        format!("[step for step in {call}]")
    } else {
        call
    })
}

/// JSON's strings and numbers are Python's too.
fn literal(value: &Json) -> String {
    match value {
        Json::Null => "None".to_owned(),
        Json::Bool(true) => "True".to_owned(),
        Json::Bool(false) => "False".to_owned(),
        Json::Number(_) | Json::String(_) => value.to_string(),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(literal).collect::<Vec<_>>().join(", ")
        ),
        Json::Object(fields) => {
            let pairs = fields
                .iter()
                .map(|(name, value)| format!("{}: {}", Json::from(&**name), literal(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
    }
}
