//! [`sync`]: asks a kit's servers for their tools, stores those, and lets runs start the servers.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use super::connection::Connection;
use super::launch::Launch;
use crate::base::{Budget, Cancel, Limits, one_line, suggest};
use crate::kit::KitErrorKind::{NotFound, Server as Failed, Unreadable, Version};
use crate::kit::{Definition, KitError, Listing, Server, Store};
use crate::sys;

/// Returns a report for a person. Nothing is stored or allowed unless every server has answered.
pub fn sync(definition: &Definition, root: &Path) -> Result<String, KitError> {
    let (mut stores, mut report) = (BTreeMap::new(), String::new());
    for server in &definition.servers {
        let store = match stores.remove(&server.store()) {
            Some(store) => Ok(store),
            // A store may also serve a kit that this one extends, whose servers this one replaces.
            None => Store::read(&server.store()),
        };
        let mut store = match store {
            Err(newer) if newer.kind() == Version => return Err(newer),
            store => store.unwrap_or_default(),
        };
        store.put(server, list(server, definition, root, &mut report)?);
        stores.insert(server.store(), store);
    }
    for (path, store) in stores {
        let (text, shown) = (
            store.text(),
            path.strip_prefix(root).unwrap_or(&path).display(),
        );
        if std::fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            let _ = writeln!(report, "{shown} is up to date");
            continue;
        }
        sys::replace_file(&path, text)
            .map_err(|why| Unreadable.because(format!("cannot write {shown}: {why}")))?;
        let _ = writeln!(report, "wrote {shown}");
    }
    for server in &definition.servers {
        Launch::new(server, root).approve().map_err(|why| {
            Unreadable.because(format!("cannot record that the server {} may run: {why}; set XDG_STATE_HOME to a folder of yours", server.name))
        })?;
    }
    if report.is_empty() {
        report = format!("{} has no servers\n", definition.name);
    }
    Ok(report)
}

fn list(
    server: &Server,
    definition: &Definition,
    root: &Path,
    report: &mut String,
) -> Result<BTreeMap<String, Listing>, KitError> {
    let name = &server.name;
    let limits = Limits {
        timeout: server.timeout.saturating_mul(2),
        ..definition.limits
    };
    let opened = Connection::open(
        &Launch::new(server, root),
        &Budget::new(limits, Cancel::default()),
    );
    let (connection, listed) =
        opened.map_err(|fault| Failed.because(one_line(&format!("the server {name} {fault}"))))?;
    let others = Vec::from_iter(connection.others.iter().map(String::as_str));
    if let Some(lost) = server
        .offers
        .iter()
        .find(|offer| !listed.contains_key(&offer.remote))
    {
        let hint = suggest::hint(&lost.remote, others.iter().copied());
        return Err(NotFound.because(one_line(&format!(
            "the server {name} has no tool `{}`; {hint}",
            lost.remote
        ))));
    }
    let offered = Vec::from_iter(server.offers.iter().map(|offer| offer.name.as_str()));
    let _ = writeln!(
        report,
        "runs may now start the server {name} outside the sandbox, as {:?}",
        server.command
    );
    let _ = writeln!(report, "  offered: {}", offered.join(", "));
    if !others.is_empty() {
        let _ = writeln!(report, "  not offered: {}", one_line(&others.join(", ")));
    }
    if server.cwd.is_some() || !server.code(root).is_empty() {
        report.push_str("  note: it works from the root, so keep whatever it loads there out of every kit's write scope\n");
    }
    Ok(listed)
}
