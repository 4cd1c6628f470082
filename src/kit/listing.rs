//! [`Listing`]: a tool as its MCP server describes it, and the [`OwnTool`] that is made of that.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::own_tool::{doc, notes};
use super::server::{Impact, Offer, usable};
use super::{Action, Constraint, Effect, OwnTool, Server, Signature, Type, pin};
use crate::base::{Value, one_line};

/// The most characters of one text of a server's that go into a prompt.
const LONGEST_TEXT: usize = 300;

/// How many levels of a schema a prompt shows, and how many entries of each.
const DEEPEST_SHAPE: usize = 4;
const WIDEST_SHAPE: usize = 20;

/// An entry of `tools/list`. Its annotations are left out, since the kit's word counts.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    input_schema: Json,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    output_schema: Option<Json>,
    /// Ours, not MCP's: a formatter that sorts the store's keys must not reorder a tool's parameters.
    #[serde(default)]
    parameter_order: Vec<String>,
}

/// One parameter of a server's tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The server's name for it.
    pub key: String,
    pub is_required: bool,
    kind: Type,
}

/// What a call of a server's tool needs.
#[derive(Clone, Debug)]
pub struct Remote {
    pub server: Arc<Server>,
    /// The server's name for the tool.
    pub tool: String,
    /// One for each parameter of the signature.
    pub fields: Vec<Field>,
}

impl Listing {
    /// Reads an entry of `tools/list`.
    pub fn of(tool: &Json) -> Option<Self> {
        let mut listing = Self::deserialize(tool).ok()?;
        listing.parameter_order =
            Vec::from_iter(listing.fields().into_iter().map(|field| field.key));
        Some(listing)
    }

    /// The required parameters, and then the others.
    pub fn fields(&self) -> Vec<Field> {
        let schema = &self.input_schema;
        let required = Vec::from_iter(
            schema["required"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Json::as_str),
        );
        let described = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys());
        let ordered = self
            .parameter_order
            .iter()
            .chain(described)
            .map(String::as_str);
        let keys = indexmap::IndexSet::<&str>::from_iter(required.iter().copied().chain(ordered));
        Vec::from_iter(keys.into_iter().map(|key| Field {
            key: key.to_owned(),
            is_required: required.contains(&key),
            kind: match schema["properties"][key]["type"].as_str() {
                Some("string") => Type::Str,
                Some("integer") => Type::Int,
                Some("boolean") => Type::Bool,
                Some("array") => Type::List,
                _ => Type::Any,
            },
        }))
    }

    pub(super) fn into_tool(self, server: &Arc<Server>, offer: &Offer) -> OwnTool {
        let fields = self.fields();
        let mut signature = Signature::new(offer.name.clone(), "").effect(match offer.impact {
            Impact::Read => Effect::Read,
            Impact::Write => Effect::Write,
        });
        let mut constraints = Vec::new();
        for field in &fields {
            let mut name = usable(&field.key);
            while signature.position(&name).is_some() {
                name.push('_');
            }
            signature = match field.is_required {
                true => signature.param(name, field.kind),
                false => signature.optional(name, field.kind, Value::None),
            };
            constraints.push(self.constraint(&self.input_schema["properties"][&field.key]));
        }
        let summary = match self.description.as_deref().map(brief) {
            Some(text) if !text.is_empty() => text,
            _ => format!("A tool of the server {}", one_line(&server.name)),
        };
        let mut notes = notes(&signature, &constraints);
        notes.extend(
            self.output_schema
                .map(|schema| format!(" Returns {}.", brief(&shape(&schema, &schema, 0)))),
        );
        if signature.is_external {
            notes.push_str(" A call cannot be rolled back.");
        }
        signature.doc = doc(&summary, &notes).into();

        let mut written = pin::table(
            &json!({"server": server.name, "tool": offer.remote, "effect": offer.impact}),
        );
        written.extend(
            server
                .written
                .clone()
                .into_iter()
                .filter(|(key, _)| key != "tools"),
        );
        let (server, tool) = (Arc::clone(server), offer.remote.clone());
        OwnTool {
            signature,
            constraints,
            action: Action::Server(Remote {
                server,
                tool,
                fields,
            }),
            written,
        }
    }

    fn constraint(&self, schema: &Json) -> Constraint {
        let default = Some(&schema["default"]).filter(|default| !default.is_null());
        let parts = [
            Some(shape(schema, &self.input_schema, 0)),
            schema["description"].as_str().map(str::to_owned),
            default.map(|default| format!("by default {default}")),
        ];
        // A reference would lead nowhere, once the parameter is taken out of its tool.
        let stands_alone = schema.is_object() && !schema.to_string().contains("\"$ref\"");
        Constraint {
            note: Some(Vec::from_iter(parts.iter().flatten().map(|part| brief(part))).join("; ")),
            schema: Some(if stands_alone {
                schema.clone()
            } else {
                json!({})
            }),
            ..Constraint::default()
        }
    }
}

/// A server's text, on one short line and without a final stop.
fn brief(text: &str) -> String {
    let mut line = Vec::from_iter(text.split_whitespace()).join(" ");
    if let Some((end, _)) = line.char_indices().nth(LONGEST_TEXT) {
        line.replace_range(end.., "…");
    }
    one_line(line.trim_end_matches('.')).into_owned()
}

/// A schema in few words, like `[{name: str, tags?: [str]}]`. `top` holds what it refers to.
fn shape(schema: &Json, top: &Json, depth: usize) -> String {
    let target = schema["$ref"]
        .as_str()
        .and_then(|to| top.pointer(to.strip_prefix('#')?));
    let schema = target.unwrap_or(schema);
    let inner = |schema| shape(schema, top, depth + 1);
    let each = |key: &str| {
        schema[key]
            .as_array()
            .map(|all| all.iter().take(WIDEST_SHAPE))
    };
    if depth == DEEPEST_SHAPE {
        return "…".to_owned();
    }
    if let Some(values) = each("enum") {
        return Vec::from_iter(values.map(Json::to_string)).join(" | ");
    }
    if let Some(forms) = each("anyOf").or(each("oneOf")) {
        return Vec::from_iter(forms.map(inner)).join(" | ");
    }
    match (schema["type"].as_str(), schema["properties"].as_object()) {
        (_, Some(properties)) if !properties.is_empty() => {
            let is_required = |key: &str| {
                schema["required"]
                    .as_array()
                    .is_some_and(|all| all.contains(&key.into()))
            };
            let entries = properties.iter().take(WIDEST_SHAPE).map(|(key, value)| {
                format!(
                    "{key}{}: {}",
                    if is_required(key) { "" } else { "?" },
                    inner(value)
                )
            });
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        (Some("array"), _) => format!("[{}]", inner(&schema["items"])),
        (Some("string"), _) => "str".to_owned(),
        (Some("integer"), _) => "int".to_owned(),
        (Some("number"), _) => "float".to_owned(),
        (Some("boolean"), _) => "bool".to_owned(),
        (Some("object"), _) => "dict".to_owned(),
        (Some("null"), _) => "None".to_owned(),
        _ => "any".to_owned(),
    }
}
