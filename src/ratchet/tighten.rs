//! [`Tightened`]: the smallest kit that would have allowed every successful run in the run log.
//!
//! A scope is the union of the runs' footprints. Where a footprint is `**`, the paths that the run
//! named and touched stand in for it. What the log does not hold (a kit's own tools, its sandbox and
//! its exclusions) is carried over from the kits that the runs used.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::Error;
use super::tables::Tables;
use super::terminal::{count, one_line};
use crate::base::glob::{Glob, GlobSet, Scope};
use crate::base::{Limits, format_size, text};
use crate::kit::{self, Action, Definition, KitFile, LACKPY_PREFIX};
use crate::run_log::{Paths, Run};
use crate::tools::COMPANIONS;

/// What to tighten.
pub struct Tightening<'a> {
    /// The project.
    pub root: &'a Path,
    /// Whether runs in other roots count too.
    pub all_roots: bool,
    /// Only the runs with the kit of this name count.
    pub kit: Option<&'a str>,
    /// The new kit's name.
    pub name: &'a str,
    /// The folder that the new kit is meant for.
    pub folder: &'a Path,
    /// Each limit is this many times the most that a run used.
    pub headroom: f64,
}

/// A kit, and what to know about it.
pub struct Tightened {
    kit: Table,
    runs: u64,
    /// What could not be carried over.
    pub notes: Vec<String>,
}

impl Tightening<'_> {
    /// Makes the kit.
    pub fn of(&self, tables: &Tables) -> Result<Tightened, Error> {
        let runs = self.runs(tables)?;
        let mut notes = Vec::new();
        let used: BTreeSet<&str> = runs
            .iter()
            .map(|run| run.kit_file.as_deref().unwrap_or(&run.kit))
            .collect();
        let mut load = |name: &&str| {
            let note = |why| {
                notes.push(one_line(
                    &format!("nothing is carried over from one kit: {why}"),
                    400,
                ))
            };
            kit::load(name, self.root).map_err(note).ok()
        };
        let kits: Vec<Definition> = used.iter().filter_map(&mut load).collect();

        let mut kit = Table::new();
        let mut set = |key: &str, value: Value| kit.insert(key.to_owned(), value);
        set("name", self.name.into());
        set("version", 1.into());
        set("tools", built_in_tools(&runs, &kits).into());
        set(
            "max_level",
            runs.iter()
                .filter_map(|run| run.level)
                .max()
                .unwrap_or(0)
                .into(),
        );
        let (reads, read_roots) = globs(&runs, |paths| &paths.reads);
        set(
            "read",
            [reads, exclusions(&kits, |kit| &kit.read)].concat().into(),
        );
        set(
            "write",
            [
                globs(&runs, |paths| &paths.writes).0,
                exclusions(&kits, |kit| &kit.write),
            ]
            .concat()
            .into(),
        );
        // Exclusions alone would stand for everything else.
        for scope in kit.iter_mut().filter_map(|(_, value)| value.as_array_mut()) {
            if scope
                .first()
                .and_then(Value::as_str)
                .is_some_and(|glob| glob.starts_with('!'))
            {
                scope.clear();
            }
        }
        if !read_roots.is_empty() {
            kit.insert("read_roots".to_owned(), read_roots.into());
        }
        kit.insert("limits".to_owned(), self.limits(&runs, &kits).into());
        self.carry_over(&mut kit, &kits, &own_tools(&runs, &kits), &mut notes);
        Ok(Tightened {
            kit,
            runs: runs.len() as u64,
            notes,
        })
    }

    fn runs<'t>(&self, tables: &'t Tables) -> Result<Vec<&'t Run>, Error> {
        let succeeded = || tables.rows.runs.iter().filter(|run| run.status == "ok");
        let is_chosen = |run: &&Run| {
            (self.all_roots || Path::new(&run.root) == self.root)
                && self.kit.is_none_or(|name| run.kit == name)
        };
        let runs: Vec<&Run> = succeeded().filter(is_chosen).collect();
        if !runs.is_empty() {
            return Ok(runs);
        }
        Err(match succeeded().count() as u64 {
            0 => Error::NoRuns,
            others => Error::NoMatchingRuns {
                root: self.root.to_owned(),
                others,
            },
        })
    }

    /// Headroom never raises a limit above what the old kits allowed.
    fn limits(&self, runs: &[&Run], kits: &[Definition]) -> Table {
        let limit = |used: fn(&Run) -> u64, old: fn(&Limits) -> u64, unit: u64| {
            let most = runs.iter().map(|run| used(run)).max().unwrap_or(0);
            let roomy = ((most as f64 * self.headroom / unit as f64).ceil() as u64)
                .max(1)
                .saturating_mul(unit);
            let ceiling = kits
                .iter()
                .map(|kit| old(&kit.limits))
                .max()
                .unwrap_or(u64::MAX);
            roomy.min(ceiling).max(most).min(i64::MAX.cast_unsigned())
        };
        let number = |value: u64| Value::Integer(value.cast_signed());
        let milliseconds = limit(
            |run| run.duration_ms.ceil() as u64,
            |old| old.timeout.as_millis() as u64,
            5000,
        );
        let limits = [
            (
                "max_steps",
                number(limit(|run| run.steps, |old| old.max_steps, 1000)),
            ),
            (
                "max_memory",
                format_size(limit(|run| run.peak_memory, |old| old.max_memory, 1 << 20)).into(),
            ),
            (
                "max_output",
                format_size(limit(|run| run.output_bytes, |old| old.max_output, 1 << 10)).into(),
            ),
            (
                "max_tool_calls",
                number(limit(|run| run.tool_calls, |old| old.max_tool_calls, 1)),
            ),
            ("timeout", number(milliseconds.div_ceil(1000))),
        ];
        limits
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }

    fn carry_over(
        &self,
        kit: &mut Table,
        kits: &[Definition],
        tools: &BTreeSet<String>,
        notes: &mut Vec<String>,
    ) {
        if kits.iter().any(|old| old.fix) {
            kit.insert("fix".to_owned(), true.into());
        }
        if !kits.is_empty() && kits.iter().all(|old| old.grammar.name() == "lackpy") {
            kit.insert("grammar".to_owned(), "lackpy".into());
        }
        // One kit's demands could refuse the runs of another.
        let demands: &[&str] = if kits.len() == 1 {
            &["grammar", "rules", "strategy"]
        } else {
            &[]
        };
        let (mut tables, mut servers) = (Table::new(), Table::new());
        for (folder, mut old) in kits
            .iter()
            .flat_map(|old| &old.sources)
            .filter_map(|path| read_kit(path))
        {
            let [own, named] = ["tool", "server"].map(|key| match old.remove(key) {
                Some(Value::Table(table)) => table,
                _ => Table::new(),
            });
            servers.extend(named);
            for (name, mut table) in own.into_iter().filter(|(name, _)| tools.contains(name)) {
                self.move_path(table.get_mut("program"), &folder);
                tables.insert(name, table);
            }
            self.move_path(old.get_mut("grammar"), &folder);
            let is_kept = |key: &str| {
                demands.contains(&key)
                    || key == "unprotect"
                    || (key == "sandbox" && !tools.is_empty())
            };
            merge(
                kit,
                old.into_iter().filter(|(key, _)| is_kept(key)).collect(),
            );
        }
        let offered = narrow_servers(&mut servers, kits, tools);
        let is_lost = |name: &&String| !tables.contains_key(*name) && !offered.contains(name);
        for lost in tools.iter().filter(is_lost) {
            notes.push(format!(
                "the tool `{}` is no longer defined, and is left out",
                one_line(lost, 80)
            ));
        }
        if !servers.is_empty() {
            notes.push("the kit names a server, so run `scantpy kit sync` on its file".to_owned());
        }
        for (key, table) in [("tool", tables), ("server", servers)] {
            if !table.is_empty() {
                kit.insert(key.to_owned(), table.into());
            }
        }
    }

    /// Makes the name of a file beside an old kit hold for the new one.
    fn move_path(&self, name: Option<&mut Value>, folder: &Path) {
        if let Some(Value::String(name)) = name
            && let path = folder.join(&name)
            && path.is_file()
        {
            *name = path
                .strip_prefix(self.folder)
                .unwrap_or(&path)
                .to_string_lossy()
                .into_owned();
        }
    }
}

/// Leaves each server only these tools, and drops one that then has none. Returns those that are left.
fn narrow_servers(
    servers: &mut Table,
    kits: &[Definition],
    tools: &BTreeSet<String>,
) -> Vec<String> {
    let mut offered = Vec::new();
    servers.retain(|name, table| {
        let Some(Value::Table(listed)) = table.get_mut("tools") else {
            return false;
        };
        let defined = kits.iter().flat_map(|kit| &kit.servers);
        let offers = defined
            .filter(|it| it.name == name)
            .flat_map(|it| &it.offers);
        let used: Vec<_> = offers.filter(|offer| tools.contains(&offer.name)).collect();
        listed.retain(|remote, _| used.iter().any(|offer| offer.remote == remote));
        let kept = used
            .iter()
            .filter(|offer| listed.contains_key(&offer.remote));
        offered.extend(kept.map(|offer| offer.name.clone()));
        !listed.is_empty()
    });
    offered
}

/// The entries of `tools` that give the runs their built-in tools.
fn built_in_tools(runs: &[&Run], kits: &[Definition]) -> Vec<String> {
    let entry = |run: &Run, tool: &str| {
        let lackpys = format!("{LACKPY_PREFIX}{tool}");
        if kits
            .iter()
            .any(|kit| kit.name == run.kit && kit.tools.contains(&lackpys))
        {
            return lackpys;
        }
        COMPANIONS
            .iter()
            .find(|pair| pair.1 == tool)
            .map_or(tool, |pair| pair.0)
            .to_owned()
    };
    sorted(runs.iter().flat_map(|run| {
        let built_in = run
            .tools
            .iter()
            .filter(|tool| !run.own_tools.contains(tool));
        built_in.map(|tool| entry(run, tool))
    }))
}

/// The kits' own tools that were called, with those that their saved programs mention.
fn own_tools(runs: &[&Run], kits: &[Definition]) -> BTreeSet<String> {
    let mut open: Vec<&str> = runs
        .iter()
        .flat_map(|run| &run.own_tools)
        .map(String::as_str)
        .collect();
    let defined = || kits.iter().flat_map(|kit| &kit.own_tools);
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

/// The globs inside the root, and the folders of those outside it.
fn globs(runs: &[&Run], side: fn(&Paths) -> &Vec<String>) -> (Vec<String>, Vec<String>) {
    let texts = runs.iter().flat_map(|run| {
        let footprint = side(&run.footprint).iter().filter(|glob| *glob != "**");
        footprint.chain(side(&run.paths))
    });
    let texts: BTreeSet<&String> = texts.collect();
    let all: GlobSet = texts
        .into_iter()
        .filter_map(|text| Glob::parse(text).ok())
        .collect();
    let (outside, inside): (Vec<&Glob>, Vec<&Glob>) =
        all.iter().partition(|glob| glob.is_absolute());
    let folder = |glob: &Glob| {
        let path = PathBuf::from(glob.prefix());
        let folder = path.ancestors().find(|folder| folder.is_dir());
        folder.unwrap_or(&path).to_string_lossy().into_owned()
    };
    // In a scope, a leading `!` would exclude.
    let inside = inside.into_iter().map(Glob::to_string).map(|glob| {
        if glob.starts_with('!') {
            format!("./{glob}")
        } else {
            glob
        }
    });
    (sorted(inside), sorted(outside.into_iter().map(folder)))
}

fn sorted(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The exclusions that all kits share. Without them, a glob could allow more than those did.
fn exclusions(kits: &[Definition], scope: fn(&Definition) -> &Scope) -> Vec<String> {
    let mut lists = kits.iter().map(|kit| scope(kit).to_strings());
    let mut shared = lists.next().unwrap_or_default();
    lists.for_each(|list| shared.retain(|glob| list.contains(glob)));
    shared.retain(|glob| glob.starts_with('!'));
    shared
}

/// A file's folder and keys, if it is a kit.
fn read_kit(path: &Path) -> Option<(PathBuf, Table)> {
    let bytes = std::fs::read(path).ok()?;
    let text = text::decode(&bytes)?;
    KitFile::parse(&text).ok()?;
    Some((path.parent()?.to_owned(), text.parse().ok()?))
}

/// Lays one table over another, as `extends` does.
fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(value)) => merge(inner, value),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// The kit's file.
impl fmt::Display for Tightened {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "# The smallest kit that allows {} in the run log.",
            count(self.runs, "successful run")
        )?;
        f.write_str(&toml::to_string_pretty(&self.kit).map_err(|_| fmt::Error)?)
    }
}
