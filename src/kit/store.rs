//! [`Store`]: the file beside a kit that holds its servers' tools, so that grading starts no server.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::KitErrorKind::{Name, Unsynced, Version};
use super::{Definition, KitError, Listing, OwnTool, Server};
use crate::base::glob::{self, Scope};

/// The newest version of the format that this build reads.
const VERSION: u64 = 1;

#[derive(Deserialize, Serialize)]
pub struct Store {
    version: u64,
    servers: BTreeMap<String, Stored>,
}

#[derive(Deserialize, Serialize)]
struct Stored {
    /// The words that started the server when it listed these.
    command: Vec<String>,
    tools: BTreeMap<String, Listing>,
}

impl Default for Store {
    fn default() -> Self {
        let (version, servers) = (VERSION, BTreeMap::new());
        Self { version, servers }
    }
}

impl Store {
    /// A file that is missing is an empty store.
    pub fn read(path: &Path) -> Result<Self, KitError> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = super::load::read_text(path)?;
        let broken = |why| Unsynced.because(format!("{} is damaged ({why})", path.display()));
        let json: serde_json::Value = serde_json::from_str(&text).map_err(broken)?;
        if let Some(version) = json["version"]
            .as_u64()
            .filter(|version| *version != VERSION)
        {
            return Err(Version.because(format!(
                "{} has version {version}, and this scantpy reads version {VERSION} of the format; upgrade scantpy",
                path.display()
            )));
        }
        serde_json::from_value(json).map_err(broken)
    }

    pub fn put(&mut self, server: &Server, tools: BTreeMap<String, Listing>) {
        let command = server.command.clone();
        self.servers
            .insert(server.name.clone(), Stored { command, tools });
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    fn tools_of(mut self, server: &Arc<Server>) -> Result<Vec<OwnTool>, KitError> {
        let stale = |why: &str| Unsynced.because(format!("{} {why}", server.store().display()));
        let mut stored = match self.servers.remove(&server.name) {
            None if !server.store().exists() => return Err(stale("is missing")),
            None => return Err(stale("lacks this server")),
            Some(stored) if stored.command != server.command => {
                return Err(stale("is stale: it was made with another command"));
            }
            Some(stored) => stored,
        };
        let tools = server
            .offers
            .iter()
            .map(|offer| match stored.tools.remove(&offer.remote) {
                Some(listing) => Ok(listing.into_tool(server, offer)),
                None => Err(stale(&format!(
                    "is stale: it lacks the tool `{}`",
                    offer.remote
                ))),
            });
        tools.collect()
    }
}

impl Definition {
    /// Adds each server's tools from its store, and puts what the server runs out of programs' reach.
    pub(super) fn with_server_tools(mut self, root: &Path) -> Result<Self, KitError> {
        for server in self.servers.clone() {
            let added = self
                .add_tools_of(&server, root)
                .map_err(|why| match why.kind() {
                    Unsynced => Unsynced.because(format!("{why}; {}", server.ask_for_sync(root))),
                    _ => why,
                });
            added.map_err(|why| {
                why.at(format!("[server.{}]", server.name))
                    .in_kit(&self.name)
            })?;
        }
        Ok(self)
    }

    fn add_tools_of(&mut self, server: &Arc<Server>, root: &Path) -> Result<(), KitError> {
        for tool in Store::read(&server.store())?.tools_of(server)? {
            let name = tool.signature.name();
            if self.own_tools.iter().any(|own| own.signature.name == name) {
                return Err(Name.because(format!("the kit has another tool `{name}`; {RENAME}")));
            }
            self.own_tools.push(tool);
        }
        self.sources.push(server.store());
        for file in server.code(root) {
            let packages = file.ancestors().filter(|folder| {
                folder.ends_with("node_modules") || folder.join("pyvenv.cfg").is_file()
            });
            let inside = packages.filter_map(|folder| folder.strip_prefix(root).ok()?.to_str());
            for folder in inside.filter(|folder| !folder.is_empty()) {
                self.write
                    .restrict(Scope::parse(&[format!("!{}", glob::escape(folder))])?);
            }
            self.sources.push(file);
        }
        Ok(())
    }
}

/// The way out when the name of a server's tool is taken.
pub const RENAME: &str =
    "give the server's another name in its `tools`, with { effect = \"...\", as = \"NAME\" }";
