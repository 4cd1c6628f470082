//! [`Source`]: a kit that runs have used, as it is now.

use std::collections::BTreeMap;
use std::path::Path;

use toml::{Table, Value};

use super::{Tightened, Tightening};
use crate::base::text;
use crate::kit::{self, Definition, KitFile};
use crate::run_log::Run;

/// One kit, and the runs with it that count.
pub(super) struct Source<'a> {
    /// Unless it no longer loads.
    pub kit: Option<Definition>,
    /// The keys of its file over those of its parents. The files that they name are spelt for the new kit.
    pub written: Table,
    pub runs: Vec<&'a Run>,
}

impl<'a> Source<'a> {
    pub fn all(runs: &[&'a Run], how: &Tightening, tight: &mut Tightened) -> Vec<Self> {
        let mut by_kit = BTreeMap::<&str, Vec<&Run>>::new();
        for run in runs {
            let name = run.kit_file.as_deref().unwrap_or(&run.kit);
            by_kit.entry(name).or_default().push(run);
        }
        let source = |(name, runs)| {
            let lost = |why| tight.note(format!("nothing is carried over from one kit: {why}"));
            let kit = kit::load(name, how.root).map_err(lost).ok();
            let mut written = Table::new();
            for file in kit.iter().flat_map(|kit| &kit.sources) {
                lay_over(&mut written, read_kit(file, how.folder).unwrap_or_default());
            }
            Self { kit, written, runs }
        };
        by_kit.into_iter().map(source).collect()
    }

    /// One of its tables, which may be empty.
    pub fn table(&self, key: &str) -> Table {
        let table = self.written.get(key).and_then(Value::as_table);
        table.cloned().unwrap_or_default()
    }
}

/// The kits that still load.
pub(super) fn kits<'a>(sources: &'a [Source]) -> impl Iterator<Item = &'a Definition> + Clone {
    sources.iter().filter_map(|source| source.kit.as_ref())
}

/// A file's keys, if it is a kit.
fn read_kit(file: &Path, new_folder: &Path) -> Option<Table> {
    let bytes = std::fs::read(file).ok()?;
    let text = text::decode(&bytes)?;
    KitFile::parse(&text).ok()?;
    let (mut keys, folder) = (text.parse::<Table>().ok()?, file.parent()?);
    let respell = |name: Option<&mut Value>| {
        if let Some(Value::String(name)) = name
            && let path = folder.join(&name)
            && path.is_file()
        {
            let path = path.strip_prefix(new_folder).unwrap_or(&path);
            *name = path.to_string_lossy().into_owned();
        }
    };
    respell(keys.get_mut("grammar"));
    let tools = keys.get_mut("tool").and_then(Value::as_table_mut);
    for (_, tool) in tools.into_iter().flatten() {
        respell(tool.get_mut("program"));
    }
    Some(keys)
}

/// Lays one table over another, as `extends` does: key by key, but a tool or a server as a whole.
pub(super) fn lay_over(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(more)) if key == "tool" || key == "server" => {
                inner.extend(more);
            }
            (Some(Value::Table(inner)), Value::Table(more)) => lay_over(inner, more),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
