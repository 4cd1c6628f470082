//! [`Snapshot`]: a committed file of grades, so that a program cannot get wider unnoticed.
//!
//! A call speaks only of the programs that it grades, and of those whose files are gone.

mod entry;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::cli::{Exit, code, console, usage};
use crate::engine::{Kit, Program, RunError, Status};
use entry::{Entry, program_change, tool_change};

/// The version of the format that is written. It goes up when footprints get tighter.
const VERSION: i64 = 3;
/// The first version that pinned tools.
const PINS_TOOLS: i64 = 2;
const HEADER: &str =
    "# What each program can touch. `scantpy grade --snapshot FILE --update` rewrites this file.";

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    version: i64,
    /// By their paths from the snapshot's folder.
    #[serde(default)]
    programs: BTreeMap<String, Entry>,
    /// What the kit's own tools, and its servers' tools, run.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    tools: BTreeMap<String, toml::Table>,
}

/// A snapshot that has been read.
pub(super) struct Stored<'a> {
    file: &'a Path,
    old: Snapshot,
    /// For an update, its folder. The lock on that keeps parallel updates from losing each other's entries.
    lock: Option<File>,
}

impl<'a> Stored<'a> {
    /// `may_start_afresh` lets the file be missing or damaged.
    pub(super) fn open(
        file: &'a Path,
        update: bool,
        may_start_afresh: bool,
    ) -> Result<Self, RunError> {
        let lock = || {
            let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
            let folder = File::open(Path::new(".").join(folder_of(&real)))?;
            folder.lock().map(|()| folder)
        };
        let lock = update
            .then(lock)
            .transpose()
            .map_err(|why| unwritable(file, why))?;
        let mut old = load(file, may_start_afresh)?;
        if old.version < VERSION {
            old.programs
                .values_mut()
                .for_each(|entry| entry.from_version = Some(old.version));
        }
        Ok(Self { file, old, lock })
    }

    fn path_of(&self, name: &str) -> PathBuf {
        // To a reader of programs, `-` is standard input.
        folder_of(self.file).join(if name == "-" { "./-" } else { name })
    }

    /// The files of its programs, other than these and those that are gone.
    pub(super) fn others(&self, programs: &[Program]) -> Vec<PathBuf> {
        let graded = BTreeSet::from_iter(
            programs
                .iter()
                .map(|program| key(program.source().name(), self.file)),
        );
        let names = self
            .old
            .programs
            .keys()
            .filter(|name| !graded.contains(*name));
        names
            .map(|name| self.path_of(name))
            .filter(|path| path.is_file())
            .collect()
    }

    /// Says what has changed, and then fails or updates the file.
    pub(super) fn compare(self, programs: &[Program], kit: &Kit) -> Exit {
        let (old, name, update) = (&self.old, self.file.display(), self.lock.is_some());
        let graded = programs.iter().map(|program| {
            (
                key(program.source().name(), self.file),
                Entry::new(program.grade()),
            )
        });
        let graded = BTreeMap::from_iter(graded);
        let mut new = Snapshot {
            version: VERSION,
            programs: old.programs.clone(),
            tools: kit.definition().pins(),
        };
        new.programs.retain(|name, _| self.path_of(name).is_file());
        new.programs.extend(graded.clone());

        let (mut changes, mut is_outdated) = (Vec::new(), false);
        for name in BTreeSet::from_iter(old.programs.keys().chain(graded.keys())) {
            let (before, after) = (old.programs.get(name), new.programs.get(name));
            let is_tightened = before
                .zip(after)
                .is_some_and(|(before, after)| after.is_a_tightening_of(before));
            match program_change(name, before, after) {
                Some(_) if is_tightened && !update => is_outdated = true,
                change => changes.extend(change),
            }
        }
        let changed_programs = changes.len();
        if old.version >= PINS_TOOLS || update {
            let names = BTreeSet::from_iter(old.tools.keys().chain(new.tools.keys())).into_iter();
            changes
                .extend(names.filter_map(|name| {
                    tool_change(name, old.tools.get(name), new.tools.get(name))
                }));
        } else {
            is_outdated |= !new.tools.is_empty();
        }
        console::print(&changes.concat())?;

        if update {
            let text = toml::to_string_pretty(&new).map_err(usage)?;
            crate::sys::replace_file(self.file, format!("{HEADER}\n{text}"))
                .map_err(|why| unwritable(self.file, why))?;
            console::say(&format!(
                "{name} now holds {}",
                count(new.programs.len(), "program")
            ));
        } else if changes.is_empty() {
            console::say(&format!(
                "{} graded as in {name}",
                count(graded.len(), "program")
            ));
            if is_outdated {
                console::say(
                    "note: an earlier release stored it, with wider grades or without what tools run; --update pins them",
                );
            }
        } else {
            let counts = [
                (changed_programs, "program"),
                (changes.len() - changed_programs, "tool"),
            ];
            let counts = counts.into_iter().filter(|(number, _)| *number > 0);
            let counts =
                Vec::from_iter(counts.map(|(number, noun)| count(number, noun))).join(" and ");
            console::failure(&format!(
                "error: {counts} not as in {name}; if that is meant, add --update"
            ));
            return Ok(code(Status::Error));
        }
        Ok(code(Status::Ok))
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn unwritable(file: &Path, why: std::io::Error) -> RunError {
    usage(format!(
        "cannot write the snapshot {}: {why}",
        file.display()
    ))
}

/// A program's path from the snapshot's folder, which is the same wherever the command is run.
fn key(program: &str, snapshot: &Path) -> String {
    let real_folder = |path: &Path| Path::new(".").join(path).parent()?.canonicalize().ok();
    let (Some(own), Some(base)) = (real_folder(Path::new(program)), real_folder(snapshot)) else {
        return program.to_owned();
    };
    let shared = own
        .iter()
        .zip(&base)
        .take_while(|(own, base)| own == base)
        .count();
    let up = base.iter().skip(shared).map(|_| "..".as_ref());
    let path: PathBuf = up
        .chain(own.iter().skip(shared))
        .chain(Path::new(program).file_name())
        .collect();
    path.display().to_string()
}

/// A file that is no snapshot is spared, even by an update.
fn load(file: &Path, may_start_afresh: bool) -> Result<Snapshot, RunError> {
    let fail = |why: &str| usage(format!("cannot use the snapshot {}: {why}", file.display()));
    let bytes = match std::fs::metadata(file) {
        Err(why) if why.kind() == ErrorKind::NotFound && may_start_afresh => {
            return Ok(Snapshot::default());
        }
        Err(why) if why.kind() == ErrorKind::NotFound => {
            return Err(fail(
                "there is no such file; name the programs and add --update to make it",
            ));
        }
        Ok(found) if !found.is_file() => return Err(fail("it is not a regular file")),
        _ => std::fs::read(file).map_err(|why| fail(&why.to_string()))?,
    };
    let text = text::decode(&bytes).ok_or_else(|| fail("it is binary; name another file"))?;
    let version = text
        .parse::<toml::Table>()
        .ok()
        .filter(|table| table.contains_key("programs") || text.contains(HEADER))
        .and_then(|table| table.get("version")?.as_integer());
    if let Some(version) = version.filter(|version| !(1..=VERSION).contains(version)) {
        return Err(fail(&format!(
            "it has version {version}, and this scantpy reads up to version {VERSION}; upgrade scantpy"
        )));
    }
    match toml::from_str(&text) {
        Ok(snapshot) => Ok(snapshot),
        Err(_) if !text.contains(HEADER) && !text.trim().is_empty() => Err(fail(
            "it is some other file; name a snapshot, or a new file with --update",
        )),
        Err(_) if may_start_afresh => {
            console::say(&format!(
                "warning: {} was damaged, so only the programs named now are in it",
                file.display()
            ));
            Ok(Snapshot::default())
        }
        Err(why) => Err(fail(&format!(
            "{}\nname all the programs and add --update to rewrite it",
            why.to_string().trim_end()
        ))),
    }
}
