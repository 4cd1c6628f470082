//! Other MCP servers' tools. [`Servers`] starts each server at its first call, and ends it with the run.
//!
//! A server runs outside the sandbox, so `launch` starts only what this user has passed to [`sync`].
//! `connection` speaks to it, over the pipes of `process`.

mod connection;
mod fault;
mod launch;
mod process;
mod sync;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde_json::Value as Json;

pub use sync::sync;

use self::connection::Connection;
use self::fault::Fault;
use self::launch::Launch;
use super::{Context, Result};
use crate::base::{ToolError, Value, one_line};
use crate::kit::{Listing, Remote, Signature};

/// The servers that one run has started, by name, each with what it listed.
#[derive(Default)]
pub struct Servers(BTreeMap<String, (Connection, BTreeMap<String, Listing>)>);

impl Servers {
    /// Makes one call. `sending` is told once nothing can keep it from going out.
    pub fn call(
        &mut self,
        cx: &mut Context,
        (signature, remote): (&Signature, &Remote),
        args: Vec<Value>,
        sending: impl FnOnce(),
    ) -> Result<Value> {
        let server = &remote.server;
        let arguments = arguments(signature, remote, args)?;
        let (connection, listed) = match self.0.entry(server.name.clone()) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(place) => {
                let launch = Launch::new(server, &cx.workspace.policy().folder());
                launch.ensure_approved()?;
                let started = Connection::open(&launch, cx.budget);
                place.insert(started.map_err(|fault| explained(cx, remote, fault))?)
            }
        };
        // A later version of a server may take more, as long as it needs no more.
        let is_as_stored = listed
            .get(&remote.tool)
            .map(Listing::fields)
            .is_some_and(|live| {
                let mut needed = live.iter().filter(|field| field.is_required);
                needed.all(|field| remote.fields.contains(field))
                    && remote.fields.iter().all(|field| live.contains(field))
            });
        if !is_as_stored {
            let advice = server.ask_for_sync(&cx.workspace.policy().folder());
            return Err(explained(cx, remote, Fault::Stale(advice)));
        }
        sending();
        let answer = connection.call(&remote.tool, arguments, cx.budget);
        if answer.as_ref().is_err_and(Fault::is_fatal) {
            self.0.remove(&server.name);
        }
        // It may have changed files on the disk.
        cx.workspace.forget(&[]);
        result(
            signature,
            answer.map_err(|fault| explained(cx, remote, fault))?,
        )
    }
}

fn explained(cx: &mut Context, remote: &Remote, fault: Fault) -> ToolError {
    let message = format!(
        "calling {}: the server {} {fault}",
        remote.tool, remote.server.name
    );
    match fault {
        Fault::Stopped(stop) => {
            cx.warn(message);
            stop.into()
        }
        fault => ToolError::new(fault.class(), one_line(&message)).with_code("server"),
    }
}

/// A parameter that is optional and `None` is left out.
fn arguments(
    signature: &Signature,
    remote: &Remote,
    args: Vec<Value>,
) -> Result<BTreeMap<String, Value>> {
    let mut given = BTreeMap::new();
    for ((field, param), value) in remote.fields.iter().zip(&signature.params).zip(args) {
        if let Some(what) = unlike_json(&value) {
            let why = format!(
                "{}() argument '{}' goes out as JSON, which has no {what}",
                signature.name, param.name
            );
            return Err(ToolError::raise("TypeError", why));
        }
        if field.is_required || value != Value::None {
            given.insert(field.key.clone(), value);
        }
    }
    Ok(given)
}

/// The first part of a value that JSON could only stand in for.
fn unlike_json(value: &Value) -> Option<&'static str> {
    match value {
        Value::Bytes(_) => Some("bytes"),
        Value::Opaque(_) => Some("such object"),
        Value::Float(number) if !number.is_finite() => Some("inf or nan"),
        Value::List(items) | Value::Tuple(items) => items.iter().find_map(unlike_json),
        Value::Dict(pairs) => pairs.iter().find_map(|(_, item)| unlike_json(item)),
        Value::Record(fields) => fields.iter().find_map(|(_, item)| unlike_json(item)),
        _ => None,
    }
}

/// The structured content if there is any, else the text, else the blocks as they came.
fn result(signature: &Signature, mut answer: serde_json::Map<String, Json>) -> Result<Value> {
    let blocks = match answer.remove("content") {
        Some(Json::Array(blocks)) => blocks,
        None | Some(Json::Null) => Vec::new(),
        Some(one) => vec![one],
    };
    let texts = Vec::from_iter(blocks.iter().filter_map(|block| block["text"].as_str()));
    if answer.get("isError") == Some(&Json::Bool(true)) {
        let why = format!("{} failed: {}", signature.name, texts.join("\n"));
        return Err(ToolError::raise("RuntimeError", why));
    }
    Ok(
        match answer
            .remove("structuredContent")
            .filter(|content| !content.is_null())
        {
            Some(content) => content.into(),
            None if texts.len() == blocks.len() => texts.join("\n").into(),
            None => blocks.into(),
        },
    )
}
