//! [`admit`]: whether scantpy does some shell edits, on the files as they are now. The hook asks
//! before the line runs, and `scantpy stand-in` asks again when it has the real words.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::engine::{Kit, Program};
use crate::hook::Blocker;
use crate::hook::footprint::{Footprint, MOST_OPENED};
use crate::shell::{Refusal, Translation};

/// The history keeps what a commit removes, and a build's output or a download is not worth that.
const MOST_ENTRIES: usize = 2_000;
const MOST_BYTES: u64 = 100 << 20;

/// Edits that a run would be allowed.
pub struct Admitted {
    pub program: Program,
    /// What was opened outside the root for it to read.
    pub opened: Vec<PathBuf>,
}

/// Grades a translation in the kit's current folder. `name` is its program, if it has just one.
pub fn admit(
    kit: &Kit,
    name: Option<&str>,
    translation: Result<Translation, Refusal>,
) -> Result<Admitted, Blocker> {
    let translation = translation.map_err(|refusal| Blocker::Form(refusal.reason.into_owned()))?;
    let build = |kit: &Kit| Program::builder(kit).build_translation(Ok(translation.clone()));
    let mut program = build(kit);
    let footprint = Footprint::of(&program, kit);
    let opened = footprint.to_open(BTreeSet::new(), MOST_OPENED)?;
    // A file that an agent makes, such as a backup, is no build's output. One that is there may be a log
    // or a database that a process has open, so only what replaces it anyway is taken.
    let is_ignored = match name {
        Some("mkdir" | "rm" | "rmdir") => footprint.writes_ignored(),
        None | Some("mv" | "perl" | "sed") => footprint.writes_in_ignored(Path::is_dir),
        Some(_) => footprint.writes_in_ignored(Path::exists),
    };
    if is_ignored {
        return Err(Blocker::Ignored);
    }
    if !opened.is_empty() {
        let wider = opened.iter().try_fold(kit.clone(), Kit::with_read_root);
        program = build(&wider.map_err(|_| Blocker::Unopened)?);
    }
    match program.grade().is_allowed() {
        true => Ok(Admitted { program, opened }),
        false => Err(Blocker::Denied),
    }
}

/// The source and the target of `mv [-f] SOURCE TARGET`. If the source is a file outside the project, a
/// stand-in commits `cp -p` and then removes it.
pub fn lone_move<'a>(words: &[&'a str]) -> Option<[&'a str; 2]> {
    let (&["mv", source, target] | &["mv", "-f", source, target]) = words else {
        return None;
    };
    Some([source, target]).filter(|both| !both.iter().any(|word| word.starts_with('-')))
}

/// Fails if a call of `rm`, `mv` or `cp` in `folder` takes too much. A footprint cannot tell, since it
/// also holds the folder that things go into.
pub fn weigh(name: &str, arguments: &[Option<&str>], folder: &Path) -> Result<(), Blocker> {
    let is_option = |word: &&Option<&str>| word.is_some_and(|word| word.starts_with('-'));
    let mut sources: Vec<_> = arguments.iter().filter(|word| !is_option(word)).collect();
    match name {
        "rm" => {}
        "mv" | "cp" if arguments.first() == Some(&Some("-t")) => {
            drop(sources.drain(..sources.len().min(1)))
        }
        "mv" | "cp" => drop(sources.pop()),
        _ => return Ok(()),
    }
    let mut pending: Vec<_> = sources
        .into_iter()
        .flatten()
        .map(|path| folder.join(path))
        .collect();
    // The words themselves do not count, however many `xargs` gives.
    let (mut entries, mut bytes) = (0, 0);
    while let Some(path) = pending.pop() {
        let Ok(found) = path.symlink_metadata() else {
            continue;
        };
        bytes += found.len();
        if found.is_dir() {
            let (inside, before) = (
                path.read_dir().into_iter().flatten().flatten(),
                pending.len(),
            );
            pending.extend(inside.take(MOST_ENTRIES + 1).map(|entry| entry.path()));
            entries += pending.len() - before;
        }
        if entries > MOST_ENTRIES || bytes > MOST_BYTES {
            return Err(Blocker::Huge);
        }
    }
    Ok(())
}
