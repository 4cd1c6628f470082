//! [`Policy`]: which paths a run may reach. Its checks look at names alone; `access` adds the links.

use std::path::{Path, PathBuf};

use super::{GitFolders, Kind, disk, names, project_of};
use crate::base::glob::{GlobSet, Scope};
use crate::base::paths::{self, Root};
use crate::base::{Audience, Denial, DenialKind, NameMatch};

/// Names that cannot be written at any depth or in any letter case, unless a kit lifts that.
pub const PROTECTED: [&str; 10] = [
    ".git",
    ".scantpy",
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".mcp.json",
    "CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
];

/// The root, and the bounds within it.
#[derive(Clone, Debug)]
pub struct Policy {
    /// The root's names.
    pub root: Root,
    /// The read scope.
    pub read: Scope,
    /// The write scope.
    pub write: Scope,
    /// The read footprint.
    pub reads: GlobSet,
    /// The write footprint.
    pub writes: GlobSet,
    /// More folders to read. A relative one starts from the root.
    pub read_roots: Vec<PathBuf>,
    /// Names from [`PROTECTED`], or paths from `protect`, that may be written after all.
    pub unprotect: Vec<String>,
    /// More files to protect: those of the kit in use. A relative one starts from the root.
    pub protect: Vec<PathBuf>,
    /// Who is told of a refusal.
    pub audience: Audience,
    /// The folder that the project's `.git` leads to, once the disk was looked at.
    pub git_folder: Option<String>,
    /// How the root's disk compares names, once it was looked at.
    pub name_match: NameMatch,
}

impl Policy {
    /// Allows all of the root, apart from the protected names.
    pub fn new(root: Root) -> Self {
        Self {
            root,
            read: Scope::default(),
            write: Scope::default(),
            reads: GlobSet::everything(),
            writes: GlobSet::everything(),
            read_roots: Vec::new(),
            unprotect: Vec::new(),
            protect: Vec::new(),
            audience: Audience::default(),
            git_folder: None,
            name_match: NameMatch::Exact,
        }
    }

    /// Names a root by its real path and by the one that the user knows, whatever bytes they hold.
    pub fn name_root(real: &Path, alias: &Path) -> Root {
        let spelt =
            |path: &Path| PathBuf::from(&*names::from_os(path.as_os_str().as_encoded_bytes()));
        Root::new(&spelt(real)).with_alias(&spelt(alias))
    }

    /// The root on the disk.
    pub fn folder(&self) -> PathBuf {
        names::to_os(self.root.as_str()).into_owned().into()
    }

    /// Where a program's path is on the disk.
    pub fn on_disk(&self, path: &str) -> PathBuf {
        self.folder().join(names::to_os(&self.root.normalize(path)))
    }

    /// Why the normalised `path` may not be read, if so. The footprint is not consulted.
    pub fn check_read(&self, path: &str) -> Result<(), Denial> {
        let kind = match self.may_read(path) {
            true => return Ok(()),
            false if is_state(path) => DenialKind::OwnState,
            false if self.is_hidden_git(path) => DenialKind::GitFolder,
            false if paths::is_outside(path) => {
                DenialKind::OutsideRoot(self.root.as_str().into(), self.audience)
            }
            false => DenialKind::OutsideScope(self.read.to_string()),
        };
        deny(path, false, kind)
    }

    /// Why the normalised `path` may not be written, if so. The footprint is not consulted.
    pub fn check_write(&self, path: &str) -> Result<(), Denial> {
        self.check_unprotected(path)?;
        if !self.write.allows(path) {
            return deny(path, true, DenialKind::OutsideScope(self.write.to_string()));
        }
        Ok(())
    }

    pub(super) fn may_read(&self, path: &str) -> bool {
        let in_scope = match paths::is_outside(path) {
            true => self.in_read_root(path),
            false => self.read.allows(path),
        };
        in_scope && !is_state(path) && !self.is_hidden_git(path)
    }

    /// Whether the normalised `folder` may be seen: it is in scope, or on the way to what is.
    pub(super) fn may_enter(&self, folder: &str) -> bool {
        self.may_read(folder)
            || self.read.may_allow_under(folder) && !is_state(folder) && !self.is_hidden_git(folder)
    }

    /// Whether a listing or a walk shows an entry of this kind.
    pub(super) fn may_see(&self, path: &str, kind: Kind) -> bool {
        if kind == Kind::Dir {
            self.may_enter(path)
        } else {
            self.may_read(path)
        }
    }

    /// Whether `path` keeps old text of files, and is hidden for that, whatever else allows it.
    pub(crate) fn is_hidden_history(&self, path: &str) -> bool {
        is_state(path) || self.is_hidden_git(path)
    }

    /// A repository's history holds every file, so any bound on reading has to hide it.
    fn is_hidden_git(&self, path: &str) -> bool {
        let holds = |folder: &String| paths::strip_folder(path, folder).is_some();
        !self.read.is_everything()
            && (paths::parts(path).any(|part| names::same_folded(part, ".git"))
                || self.git_folder.as_ref().is_some_and(holds))
    }

    /// Whether `path` is a `.git` that is hidden only for what it holds.
    pub(super) fn is_hidden_git_entry(&self, path: &str) -> bool {
        let (folder, name) = names::split(path);
        name == ".git"
            && !self.read.is_everything()
            && !paths::is_outside(path)
            && self.read.allows(path)
            && self.may_enter(folder)
    }

    fn in_read_root(&self, path: &str) -> bool {
        (self.read_roots.iter())
            .any(|folder| paths::strip_folder(path, &self.spell(folder)).is_some())
    }

    /// The part of [`Policy::check_write`] that holds whatever the scope.
    pub fn check_unprotected(&self, path: &str) -> Result<(), Denial> {
        let refuse = |kind| deny(path, true, kind);
        if paths::is_outside(path) {
            return refuse(DenialKind::OutsideRoot(
                self.root.as_str().into(),
                self.audience,
            ));
        }
        if is_state(path) {
            return refuse(DenialKind::OwnState);
        }
        let lifted = |name: &str| {
            (self.unprotect.iter())
                .any(|entry| names::same_folded(entry.trim_end_matches('/'), name))
        };
        let parts: Vec<&str> = paths::parts(path).collect();
        for (index, part) in parts.iter().enumerate() {
            // Claude Code keeps its worktrees here, and their files are the project's own.
            if matches!(parts[index..], [".claude", "worktrees", _, _, ..]) {
                continue;
            }
            let name = PROTECTED.iter().find(|name| names::same_folded(name, part));
            if let Some(name) = name.filter(|name| !lifted(name)) {
                return refuse(DenialKind::ProtectedName(name));
            }
        }
        if self
            .protect
            .iter()
            .any(|file| names::same_folded(&self.spell(file), path))
            && !lifted(path)
        {
            return refuse(DenialKind::KitInUse);
        }
        Ok(())
    }

    /// Checks a path that a plan or a journal holds. Neither is trusted to have normalised it.
    pub(super) fn check_stored(&self, path: &str) -> Result<(), Denial> {
        self.check_unprotected(&self.root.normalize(path))?;
        self.check_plain(path, true)
    }

    /// As [`Policy::check_stored`], with the scope. A folder that is made on the way to a path in scope is implied.
    pub(super) fn check_change(&self, path: &str, makes_folder: bool) -> Result<(), Denial> {
        self.check_stored(path)?;
        if makes_folder && self.write.may_allow_under(path) {
            return Ok(());
        }
        self.check_write(path)
    }

    pub(super) fn check_plain(&self, path: &str, is_write: bool) -> Result<(), Denial> {
        let is_plain = path.split('/').all(|part| !matches!(part, "" | "." | ".."))
            && !path.contains('\0')
            && names::is_canonical(path);
        if is_plain {
            Ok(())
        } else {
            deny(path, is_write, DenialKind::NotPlain)
        }
    }

    /// This policy, with each read root and protected file also under the name that its links lead to,
    /// and with its `git_folder` and `name_match`.
    pub(super) fn with_real_names(&self) -> Self {
        let both = |paths: &[PathBuf]| {
            let real = paths
                .iter()
                .filter_map(|path| self.absolute(path).canonicalize().ok());
            let mut all: Vec<PathBuf> = paths.iter().cloned().chain(real).collect();
            all.dedup();
            all
        };
        let root = self.folder();
        let git = (!self.read.is_everything()).then(|| GitFolders::of(project_of(&root)));
        // A bare repository may hold the root, and is then no more than a place for it.
        let git = git
            .flatten()
            .filter(|git| git.is_repository() && !root.starts_with(&git.common));
        // Another spelling does no harm to a run that only reads, and has nothing to keep out of.
        let may_matter = !self.writes.is_empty() || self.read.has_exclusions();
        let name_match = match may_matter {
            true => disk::name_match(&root),
            false => NameMatch::Exact,
        };
        Self {
            read: self.read.excluding_spellings(name_match),
            write: self.write.excluding_spellings(name_match),
            name_match,
            git_folder: git.map(|git| self.spell(&git.common)),
            read_roots: both(&self.read_roots),
            protect: both(&self.protect),
            ..self.clone()
        }
    }

    pub(super) fn absolute(&self, path: &Path) -> PathBuf {
        self.folder().join(path)
    }

    /// A path on the disk, as a program spells it.
    pub(crate) fn spell(&self, path: &Path) -> String {
        self.root
            .normalize(&names::from_os(path.as_os_str().as_encoded_bytes()))
            .into_owned()
    }
}

fn deny(path: &str, is_write: bool, kind: DenialKind) -> Result<(), Denial> {
    Err(Denial {
        path: path.to_owned(),
        is_write,
        kind,
    })
}

/// Whether `path` is in a state folder: this root's, or that of a project further down.
pub(super) fn is_state(path: &str) -> bool {
    // A walk asks this of every path, and few have a hidden folder.
    if path.is_ascii() && !path.starts_with('.') && !path.contains("/.") {
        return false;
    }
    let mut parts = paths::parts(path);
    let mut last = parts.next().unwrap_or_default();
    parts.any(|part| {
        let folder = std::mem::replace(&mut last, part);
        names::same_folded(folder, ".scantpy") && names::same_folded(part, "state")
    })
}
