//! What each of a kit's own tools runs, in a form that is the same on every machine.

use std::collections::BTreeMap;

use serde::Serialize;
use toml::{Table, Value};

use super::{Action, Definition};

impl Definition {
    /// For each own tool, by name: all that decides what a call of it does, as the kit spells it.
    /// Descriptions are left out, and a saved program's text is there as a digest.
    pub fn pins(&self) -> BTreeMap<String, Table> {
        let mut pins = BTreeMap::new();
        for tool in &self.own_tools {
            let mut pin = tool.written.clone();
            pin.remove("description");
            if let Some(Value::Table(params)) = pin.get_mut("params") {
                for param in params
                    .iter_mut()
                    .filter_map(|(_, param)| param.as_table_mut())
                {
                    param.retain(|key, value| {
                        key != "description" && (key != "optional" || *value == true.into())
                    });
                }
            }
            match &tool.action {
                Action::Program { text, .. } => {
                    // A checkout may have either kind of line ending.
                    let digest = blake3::hash(text.replace("\r\n", "\n").as_bytes());
                    pin.insert("blake3".into(), digest.to_hex().as_str().into());
                }
                Action::Server(_) => {}
                Action::Command(_) => {
                    pin.insert("sandbox".into(), self.sandbox.written.clone().into());
                }
            }
            pin.retain(|_, value| !value.as_table().is_some_and(Table::is_empty));
            pins.insert(tool.signature.name().to_owned(), pin);
        }
        pins
    }
}

/// The keys that a table of the kit sets. It was read from TOML, so it can be written as TOML.
pub(super) fn table(written: &impl Serialize) -> Table {
    Table::try_from(written).unwrap_or_default()
}

/// Lays a child's table over its parent's, key by key.
pub(super) fn merge(parent: &mut Table, child: Table) {
    for (key, value) in child {
        match (parent.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(more)) => inner.extend(more),
            (_, value) => drop(parent.insert(key, value)),
        }
    }
}
