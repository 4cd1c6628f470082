//! The new kit's `read`, `write`, `read_roots` and `unprotect`.
//!
//! Say that runs wrote `src/a.py`, `src/b.py` and `docs/index.md`, with a kit that allows `**/*.py` and
//! `docs/**`. Two files of one folder show that the folder was meant, which gives `src/**`. The part of
//! that which the kit allows is `src/**/*.py`. `docs/index.md` stays as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Tightened;
use super::source::{Source, kits};
use super::tools::needs_a_command;
use crate::base::glob::{Glob, GlobSet, Scope};
use crate::kit::Definition;
use crate::run_log::Paths;

/// So many used entries of a folder stand for all of it.
const ENTRIES_OF_A_FOLDER: usize = 2;

/// Reading or writing.
struct Side {
    key: &'static str,
    used: fn(&Paths) -> &Vec<String>,
    allowed: fn(&Definition) -> &Scope,
    /// Whether the log cannot show which paths these runs used.
    is_unseen: fn(&Source) -> bool,
}

const READ: Side = Side {
    key: "read",
    used: |paths| &paths.reads,
    allowed: |kit| &kit.read,
    is_unseen: needs_a_command,
};
const WRITE: Side = Side {
    key: "write",
    used: |paths| &paths.writes,
    allowed: |kit| &kit.write,
    is_unseen: |_| false,
};

pub(super) fn fit(sources: &[Source], root: &Path, tight: &mut Tightened) {
    for side in [READ, WRITE] {
        let scope = side.fitted(sources, tight);
        tight.set(side.key, scope);
    }
    let roots = BTreeSet::from_iter(sources.iter().flat_map(|it| read_roots(it, root, tight)));
    if !roots.is_empty() {
        tight.set("read_roots", Vec::from_iter(roots));
    }
    // With one kit's `unprotect`, another's scope would reach further than it did.
    let writers = sources.iter().filter(|it| !WRITE.globs(it).is_empty());
    let is_shared = |name: &&String| {
        (writers.clone()).all(|it| {
            it.kit
                .as_ref()
                .is_some_and(|kit| kit.unprotect.contains(name))
        })
    };
    let names = BTreeSet::from_iter(kits(sources).flat_map(|kit| &kit.unprotect));
    let (shared, lost): (Vec<&String>, Vec<&String>) = names.into_iter().partition(is_shared);
    if !shared.is_empty() {
        tight.set("unprotect", Vec::from_iter(shared.into_iter().cloned()));
    }
    for name in lost {
        tight.note(format!(
            "`{name}` is protected again, since not each kit unprotects it; choose one with --kit"
        ));
    }
}

impl Side {
    /// The runs' footprints. In place of `**` stand the paths that a run named or touched, if all are known.
    fn globs(&self, source: &Source) -> GlobSet {
        let is_unseen = (self.is_unseen)(source);
        let texts = source.runs.iter().flat_map(|run| {
            let footprint = (self.used)(&run.footprint).iter();
            (footprint.filter(|glob| is_unseen || *glob != "**")).chain((self.used)(&run.paths))
        });
        let texts = BTreeSet::from_iter(texts).into_iter();
        texts.filter_map(|text| Glob::parse(text).ok()).collect()
    }

    /// What the runs of one kit need inside the root, as far as it allows that.
    fn granted(&self, source: &Source) -> Vec<Glob> {
        let used = self.globs(source);
        let inside = Vec::from_iter(used.iter().filter(|glob| !glob.is_absolute()).cloned());
        // Nothing shows how much more a kit allowed that no longer loads.
        let Some(scope) = source.kit.as_ref().map(self.allowed) else {
            return inside;
        };
        let included = included(scope);
        let exact = |part: Glob| match included.covers(&part) {
            true => vec![part],
            // The overlap is no simple glob, so the kit's own stand for it.
            false => Vec::from_iter(included.iter().filter(|own| overlap(own, &part)).cloned()),
        };
        let wanted = folders(&inside).into_iter().chain(inside);
        (wanted.flat_map(|glob| scope.narrow(&glob)))
            .flat_map(exact)
            .collect()
    }

    fn fitted(&self, sources: &[Source], tight: &mut Tightened) -> Vec<String> {
        let granted = Vec::from_iter(sources.iter().map(|source| self.granted(source)));
        let all = GlobSet::from_iter(granted.iter().flatten().cloned());
        // Exclusions alone would stand for everything else.
        if all.is_empty() {
            return Vec::new();
        }
        // In a scope, a leading `!` would exclude.
        let spell = |glob: String| match glob.starts_with('!') {
            true => format!("./{glob}"),
            false => glob,
        };
        let mut scope =
            Vec::from_iter(BTreeSet::from_iter(all.to_strings().into_iter().map(spell)));
        let scopes = kits(sources).map(self.allowed);
        for exclusion in GlobSet::from_iter(scopes.flat_map(excluded)).iter() {
            let is_lifted = |old: &Scope| {
                included(old).covers(exclusion)
                    && !excluded(old).iter().any(|it| overlap(it, exclusion))
            };
            let needs_it = |(source, globs): (&Source, &Vec<Glob>)| {
                let old = source.kit.as_ref().map(self.allowed)?;
                let is_shared = excluded(old).iter().any(|it| it.covers(exclusion));
                (!is_shared && globs.iter().any(|glob| overlap(glob, exclusion)))
                    .then(|| is_lifted(old))
            };
            match sources.iter().zip(&granted).filter_map(needs_it).max() {
                Some(true) => continue,
                Some(false) => tight.note(format!(
                    "one kit excludes {exclusion} from `{}`, which may refuse another's runs; choose one with --kit",
                    self.key
                )),
                None => {}
            }
            scope.push(format!("!{exclusion}"));
        }
        scope
    }
}

fn included(scope: &Scope) -> GlobSet {
    GlobSet::from_iter(scope.narrow(&Glob::everything()))
}

fn excluded(scope: &Scope) -> Vec<Glob> {
    let parse = |text: &String| Glob::parse(text.strip_prefix('!')?).ok();
    scope.to_strings().iter().filter_map(parse).collect()
}

/// It errs towards yes.
fn overlap(one: &Glob, other: &Glob) -> bool {
    !one.intersect(other).is_empty()
}

/// The folders that these globs' single paths stand for. Such a folder is an entry of its own folder in
/// turn. The root is never among them.
fn folders(globs: &[Glob]) -> Vec<Glob> {
    let mut entries = BTreeMap::<String, BTreeSet<String>>::new();
    let mut paths = Vec::from_iter(globs.iter().filter(|it| it.is_literal()).map(Glob::prefix));
    let mut meant = Vec::new();
    while let Some(path) = paths.pop() {
        let Some((folder, name)) = path.rsplit_once('/') else {
            continue;
        };
        let names = entries.entry(folder.to_owned()).or_default();
        if names.insert(name.to_owned()) && names.len() == ENTRIES_OF_A_FOLDER {
            meant.push(Glob::literal(folder).with_descendants());
            paths.push(folder.to_owned());
        }
    }
    meant
}

/// The folders of what the runs read outside the root, within the kit's own `read_roots`.
fn read_roots(source: &Source, root: &Path, tight: &mut Tightened) -> Vec<String> {
    let listed = source
        .kit
        .iter()
        .flat_map(|kit| &kit.read_roots)
        .map(|it| root.join(it));
    let spellings = |path: PathBuf| path.canonicalize().into_iter().chain([path]);
    let open = Vec::from_iter(listed.flat_map(spellings));
    let mut roots = Vec::new();
    for glob in READ.globs(source).iter().filter(|glob| glob.is_absolute()) {
        let path = PathBuf::from(glob.prefix());
        let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(&path);
        if source.kit.is_none() || open.iter().any(|old| folder.starts_with(old)) {
            roots.push(folder.to_owned());
            continue;
        }
        let is_used =
            |old: &&PathBuf| path.starts_with(old) || !glob.is_literal() && old.starts_with(&path);
        let before = roots.len();
        roots.extend(open.iter().filter(is_used).cloned());
        if roots.len() == before {
            tight.note(format!(
                "runs read in {}, which their kit does not open; to allow that, add it to `read_roots`",
                folder.display()
            ));
        }
    }
    Vec::from_iter(roots.iter().map(|it| it.to_string_lossy().into_owned()))
}
