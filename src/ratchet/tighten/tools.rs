//! The new kit's `tools` and `max_level`, and its [`Own`] tools with their sandbox and servers.

use std::collections::{BTreeMap, BTreeSet};

use toml::{Table, Value};

use super::Tightened;
use super::source::{Source, lay_over};
use crate::kit::{Action, Definition, LACKPY_PREFIX, Sandbox};
use crate::run_log::Run;
use crate::tools::{self, COMPANIONS};

/// The keys of `[sandbox]` that no tool can have for itself.
const SHARED_KEYS: [&str; 2] = ["folders", "pass_env"];

pub(super) fn fit_built_in(sources: &[Source], tight: &mut Tightened) {
    let (mut entries, mut level) = (BTreeSet::new(), 0);
    for Source { kit, runs, .. } in sources {
        let has = |entry: &String| kit.as_ref().is_some_and(|kit| kit.tools.contains(entry));
        let called = runs.iter().flat_map(|run| {
            let is_built_in = |tool: &&String| !run.own_tools.contains(tool);
            run.tools.iter().filter(is_built_in).map(String::as_str)
        });
        for tool in BTreeSet::from_iter(called) {
            let plain = COMPANIONS
                .iter()
                .find(|pair| pair.1 == tool)
                .map_or(tool, |pair| pair.0);
            let spellings = [format!("{LACKPY_PREFIX}{tool}"), plain.to_owned()];
            let brings_it = |entry: &&String| {
                tools::named(entry)
                    .iter()
                    .any(|it| it.signature.answers_to(tool))
            };
            match (spellings.into_iter().find(has), kit) {
                (Some(entry), _) => drop(entries.insert(entry)),
                (None, None) => drop(entries.insert(plain.to_owned())),
                (None, Some(kit)) => match kit.tools.iter().find(brings_it) {
                    Some(entry) => drop(entries.insert(entry.clone())),
                    None => tight.note(lost(tool)),
                },
            }
        }
        let most = runs.iter().filter_map(|run| run.level).max().unwrap_or(0);
        level = level.max(most.min(kit.as_ref().map_or(most, |kit| kit.max_level)));
    }
    // Only a kit with a tool that writes can apply a plan.
    let is_writer = |run: &&Run| run.action.is_none() && run.level == Some(3);
    if !sources
        .iter()
        .any(|source| source.runs.iter().any(is_writer))
    {
        let applies = |it: &&Source| it.runs.iter().any(|run| run.is_apply());
        let writes = |entry: &&String| tools::named(entry).iter().any(|it| it.signature.d == 3);
        let offered = sources
            .iter()
            .filter(applies)
            .flat_map(|it| &it.kit)
            .flat_map(|kit| &kit.tools);
        entries.extend(offered.filter(writes).take(1).cloned());
    }
    tight.set("tools", Vec::from_iter(entries));
    tight.set("max_level", level);
}

fn lost(tool: &str) -> String {
    format!("the tool `{tool}` is no longer defined, and is left out")
}

/// The kits' own tools that the runs need.
#[derive(Default)]
pub(super) struct Own {
    /// `[tool]`.
    pub tables: Table,
    /// For each command among them, all of its settings so far.
    pub sandboxes: BTreeMap<String, Sandbox>,
    /// These and the servers' tools.
    pub names: BTreeSet<String>,
    sandbox: Table,
    servers: Table,
}

impl Own {
    pub fn of(sources: &[Source], tight: &mut Tightened) -> Self {
        let mut own = Self::default();
        let mut homes = BTreeMap::new();
        for source in sources {
            let needed = needed(source);
            if let Some(kit) = &source.kit {
                let mut tables = source.table("tool");
                tables.retain(|name, _| needed.contains(name));
                for tool in kit
                    .own_tools
                    .iter()
                    .filter(|it| tables.contains_key(it.signature.name()))
                {
                    let name = tool.signature.name();
                    own.sandboxes.remove(name);
                    homes.remove(name);
                    if let Action::Command(command) = &tool.action {
                        own.sandboxes
                            .insert(name.to_owned(), command.sandbox(&kit.sandbox));
                        homes.insert(name, source.table("sandbox"));
                    }
                }
                own.names.extend(tables.keys().cloned());
                own.tables.extend(tables);
                own.add_servers(source.table("server"), kit, &needed);
            }
            for name in needed.difference(&own.names) {
                tight.note(lost(name));
            }
        }
        own.share_sandbox(homes, tight);
        own
    }

    /// Adds each server with only the tools that are needed, unless that leaves it none.
    fn add_servers(&mut self, tables: Table, kit: &Definition, needed: &BTreeSet<String>) {
        for (name, mut table) in tables {
            let defined = kit.servers.iter().filter(|server| server.name == name);
            let offers = defined.flat_map(|server| &server.offers);
            let used = Vec::from_iter(offers.filter(|offer| needed.contains(&offer.name)));
            let Some(Value::Table(listed)) = table.get_mut("tools").filter(|_| !used.is_empty())
            else {
                continue;
            };
            listed.retain(|remote, _| used.iter().any(|offer| offer.remote == remote));
            // Kits that extend one parent have the same server, and each may have called other tools of it.
            let earlier = self
                .servers
                .get(&name)
                .and_then(|it| it.get("tools")?.as_table());
            listed.extend(earlier.cloned().unwrap_or_default());
            self.names
                .extend(used.iter().map(|offer| offer.name.clone()));
            self.servers.insert(name, table);
        }
    }

    /// Finds one `[sandbox]` that shows no command more than its own did. `homes` has each command's.
    fn share_sandbox(&mut self, homes: BTreeMap<&str, Table>, tight: &mut Tightened) {
        let first = homes.values().next().cloned().unwrap_or_default();
        if homes.values().all(|home| *home == first) {
            self.sandbox = first;
            return;
        }
        for key in SHARED_KEYS {
            let items = |home: &Table| {
                home.get(key)
                    .and_then(Value::as_array)
                    .cloned()
                    .unwrap_or_default()
            };
            let mut shared = items(&first);
            shared.retain(|item| homes.values().all(|home| items(home).contains(item)));
            if homes.values().any(|home| items(home).len() > shared.len()) {
                tight.note(format!(
                    "[sandbox] keeps only the `{key}` that all kits share; choose one with --kit"
                ));
            }
            self.sandbox.insert(key.to_owned(), shared.into());
        }
        for (name, mut home) in homes {
            home.retain(|key, _| {
                !SHARED_KEYS.contains(&key) && key != "network" && key != "writable"
            });
            if let Some(Value::Table(table)) = self.tables.get_mut(name) {
                lay_over(&mut home, std::mem::take(table));
                *table = home;
            }
        }
    }

    pub fn add_to(self, tight: &mut Tightened) {
        if !self.servers.is_empty() {
            tight.note("the kit names a server, so run `scantpy kit sync` on its file");
        }
        for (key, table) in [
            ("sandbox", self.sandbox),
            ("tool", self.tables),
            ("server", self.servers),
        ] {
            if !table.is_empty() {
                tight.set(key, table);
            }
        }
    }
}

/// Whether the runs need a command, whose reads nothing records.
pub(super) fn needs_a_command(source: &Source) -> bool {
    let needed = needed(source);
    let mut own = source.kit.iter().flat_map(|kit| &kit.own_tools);
    own.any(|it| matches!(it.action, Action::Command(_)) && needed.contains(it.signature.name()))
}

/// The kit's own tools that were called, with those that their saved programs mention.
fn needed(source: &Source) -> BTreeSet<String> {
    let called = source.runs.iter().flat_map(|run| &run.own_tools);
    let mut open = Vec::from_iter(called.map(String::as_str));
    let defined = || source.kit.iter().flat_map(|kit| &kit.own_tools);
    let mut found = BTreeSet::new();
    while let Some(name) = open.pop() {
        if !found.insert(name.to_owned()) {
            continue;
        }
        for tool in defined().filter(|tool| tool.signature.name() == name) {
            if let Action::Program { text, .. } = &tool.action {
                let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
                open.extend(
                    words.filter(|word| defined().any(|other| other.signature.name() == *word)),
                );
            }
        }
    }
    found
}
