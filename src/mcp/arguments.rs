//! The arguments of the server's own tools, and [`tidy`], which takes them as models really send them.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_json::Value as Json;

use super::wire::{Spoilt, is_spoilt_json};
use crate::engine::{RunError, Status};

/// The arguments of `query_program` and `grade_program`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProgramArgs {
    /// The Python source.
    pub program: String,
    /// Global variables to bind, each to any JSON.
    #[serde(default)]
    pub params: JsonObject,
}

/// The arguments of `run_program`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunArgs {
    /// The Python source.
    pub program: String,
    /// Global variables to bind, each to any JSON.
    #[serde(default)]
    pub params: JsonObject,
    /// Write nothing. Return the diff, and a plan for apply_plan.
    #[serde(default)]
    pub dry_run: bool,
    /// Write nothing unless exactly this many files change.
    pub expect_changes: Option<usize>,
    /// What the change is for, in a line for the log.
    pub message: Option<String>,
}

/// The arguments of `apply_plan`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplyArgs {
    /// The `plan` that the dry run returned.
    pub plan: String,
}

/// The arguments of `undo`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoArgs {
    /// Any commit's number, from log.
    pub commit: Option<u64>,
    /// Write nothing, and return the diff.
    #[serde(default)]
    pub dry_run: bool,
}

/// The arguments of `log`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LogArgs {
    /// Only this one, with its program and diff.
    pub commit: Option<u64>,
    /// How many to list.
    #[serde(default = "usual_count")]
    pub max_count: usize,
}

/// The arguments of `change_mode`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModeArgs {
    /// The mode to go to.
    pub mode: String,
    /// Why, in a line for the user.
    pub reason: String,
}

fn usual_count() -> usize {
    20
}

pub fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, RunError> {
    // serde's errors do not say which field was being read.
    let (mut rest, mut reading) = (arguments.into_iter(), None);
    let fields = std::iter::from_fn(|| {
        let field = rest.next();
        reading = field.as_ref().map(|(name, _)| name.clone());
        field
    });
    let parsed = T::deserialize(MapDeserializer::<_, serde_json::Error>::new(fields));
    parsed.map_err(|why| {
        let which = reading.map_or("arguments".to_owned(), |name| format!("argument `{name}`"));
        RunError::new(Status::Usage, format!("wrong {which}: {why}"))
    })
}

/// The first argument that came as JSON text with half of a surrogate pair in it.
pub fn spoilt(arguments: &JsonObject, schema: &JsonObject) -> Option<Spoilt> {
    let properties = schema.get("properties")?;
    let mut all = arguments.iter();
    let (name, _) = all.find(|(name, value)| {
        let schema = &properties[name.as_str()];
        (takes(schema, "array") || takes(schema, "object"))
            && value.as_str().is_some_and(is_spoilt_json)
    })?;
    Some(Spoilt(name.clone()))
}

/// Drops each `null` that stands for a default, and reads each value that came as its JSON text.
/// Whatever else does not fit the object's `schema` stays, for the tool to name.
pub fn tidy(arguments: &mut JsonObject, schema: &JsonObject) {
    let Some(properties) = schema.get("properties") else {
        return;
    };
    let required = schema.get("required").and_then(Json::as_array);
    arguments.retain(|name, value| {
        let Some(schema) = properties.get(name) else {
            return true;
        };
        tidy_value(value, schema);
        let is_required = required.is_some_and(|names| names.iter().any(|one| one == name));
        !value.is_null() || is_required || takes(schema, "null")
    });
}

fn tidy_value(value: &mut Json, schema: &Json) {
    let is_wanted = |meant: &Json| match meant {
        // Where one glob or a list is taken, `[0]` is a glob.
        Json::Array(items) if takes(schema, "string") => {
            takes(schema, "array") && items.iter().all(Json::is_string)
        }
        _ if takes(schema, "string") => false,
        Json::Array(_) => takes(schema, "array"),
        Json::Object(_) => takes(schema, "object"),
        Json::Number(_) => takes(schema, "integer"),
        Json::Bool(_) => takes(schema, "boolean"),
        Json::Null => schema.get("type").is_some(),
        Json::String(_) => false,
    };
    if let Json::String(text) = value
        && schema["type"] != "string"
        && let Some(meant) = serde_json::from_str(text).ok().filter(is_wanted)
    {
        *value = meant;
    }
    match (value, schema) {
        (Json::Array(items), _) => {
            (items.iter_mut()).for_each(|item| tidy_value(item, &schema["items"]));
        }
        (Json::Object(fields), Json::Object(schema)) => tidy(fields, schema),
        _ => {}
    }
}

fn takes(schema: &Json, kind: &str) -> bool {
    let listed = |key: &str| schema[key].as_array().into_iter().flatten();
    schema["type"] == kind
        || listed("type").any(|one| one == kind)
        || listed("anyOf").any(|choice| takes(choice, kind))
}
