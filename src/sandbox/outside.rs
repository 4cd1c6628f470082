//! [`Outside`]: what a command sees besides the root, and what is covered up there.
//!
//! A project's history and its `.git` hold the text of files in the root, but can lie above it. With
//! the root at `/p/web` and `..` among the kit's folders, `/p/.scantpy/state` is covered, and under a
//! read scope `/p/.git` is too. The same goes for a project in a system folder, as `/usr/src/app` is.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::python::BasePython;
use super::survey::survey;
use crate::base::ToolError;
use crate::kit::{Sandbox, ensure_inert};
use crate::sys::Kind;
use crate::workspace::{GitFolders, Workspace, project_of};

/// Each is a folder, a link into `/usr`, or absent.
pub const SYSTEM: [&str; 7] = [
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
];

const STATE: &str = ".scantpy/state";

#[derive(Default)]
pub struct Outside {
    /// The declared folders that lie outside the root, outermost first.
    pub folders: Vec<Shown>,
    /// Links to make, each with its target.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// The repository of a root that is a linked worktree or a submodule.
    pub git: Option<PathBuf>,
    /// The real paths that no command may see, in the root or not.
    pub secrets: Vec<PathBuf>,
}

/// A folder, and where a command finds it. That is not its real path if the kit names it through a link.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shown {
    pub at: PathBuf,
    pub real: PathBuf,
}

/// A path in the sandbox that gets something empty mounted over it.
pub struct Cover {
    pub at: PathBuf,
    pub is_folder: bool,
}

impl Shown {
    fn in_place(real: impl Into<PathBuf>) -> Self {
        let real = real.into();
        let at = real.clone();
        Self { at, real }
    }
}

impl Outside {
    /// It also returns the declared folders that lie in the root.
    pub fn of(
        workspace: &Workspace,
        sandbox: &Sandbox,
        root: &Path,
        program: &Path,
    ) -> Result<(Self, Vec<PathBuf>), ToolError> {
        let (mut outside, mut inside) = (Self::default(), Vec::new());
        for declared in &sandbox.folders {
            let real = root.join(declared).canonicalize().ok();
            let Some(real) = real.filter(|path| path.is_dir()) else {
                continue;
            };
            ensure_inert(&real).map_err(|why| ToolError::Denied(why.to_string()))?;
            match real.strip_prefix(root) {
                Ok(relative) => inside.push(relative.to_owned()),
                Err(_) if is_secret(workspace, &real) => {}
                Err(_) if declared.is_absolute() && !declared.starts_with(root) => {
                    let at = declared.clone();
                    outside.folders.push(Shown { at, real });
                }
                Err(_) => outside.folders.push(Shown::in_place(real)),
            }
        }
        outside.add_pythons(sandbox, root, program);
        outside.folders.sort();
        if workspace.policy().read.is_everything() {
            outside.git = GitFolders::of(root)
                .filter(|git| !git.common.starts_with(root) && git.vouch_for(root))
                .map(|git| git.common)
                .filter(|folder| ensure_inert(folder).is_ok());
        }
        outside.secrets = outside.find_secrets(workspace, root)?;
        let Self {
            folders, secrets, ..
        } = &mut outside;
        folders.retain(|folder| !secrets.iter().any(|secret| folder.real.starts_with(secret)));
        Ok((outside, inside))
    }

    /// Shows the Python behind each virtual environment that the command is likely to use.
    fn add_pythons(&mut self, sandbox: &Sandbox, root: &Path, program: &Path) {
        let passed = sandbox.pass_env.iter().filter(|name| *name == "PATH");
        let path =
            (sandbox.env.get("PATH").cloned()).or_else(|| passed.flat_map(std::env::var).next());
        let bins = path.iter().flat_map(|path| path.split(':')).map(Path::new);
        let environments = (bins.chain(program.parent()).filter_map(Path::parent))
            .chain(sandbox.folders.iter().map(PathBuf::as_path))
            .chain([".venv", "venv"].map(Path::new));
        for environment in environments.map(|path| root.join(path)) {
            let base = self
                .shows(&environment, root)
                .then(|| BasePython::of(&environment));
            let BasePython { folders, links } = base.flatten().unwrap_or_default();
            let is_free = |this: &Self, at: &Path| {
                !this.shows(at, root) && !root.starts_with(at) && ensure_inert(at).is_ok()
            };
            for folder in folders {
                if is_free(self, &folder.at) && !folder.real.starts_with(root) {
                    self.folders.push(folder);
                }
            }
            for link in links {
                if is_free(self, &link.0) {
                    self.links.push(link);
                }
            }
        }
    }

    /// Whether the sandbox has something at this path already, if the machine does.
    fn shows(&self, path: &Path, root: &Path) -> bool {
        let fixed = SYSTEM.into_iter().chain(["/etc"]).map(Path::new);
        let added = (self.folders.iter().map(|folder| &*folder.at))
            .chain(self.links.iter().map(|link| &*link.0));
        fixed
            .chain(added)
            .chain([root])
            .any(|top| path.starts_with(top))
    }

    /// Every folder that is mounted, apart from the root.
    fn mounts(&self) -> impl Iterator<Item = Shown> {
        let system = SYSTEM.into_iter().map(Path::new);
        let in_place = system
            .filter(|path| !path.is_symlink())
            .chain(self.git.as_deref());
        in_place
            .map(Shown::in_place)
            .chain(self.folders.iter().cloned())
    }

    /// Only the project is searched: a toolchain's folder is large, and holds no text of the root's.
    fn find_secrets(&self, workspace: &Workspace, root: &Path) -> Result<Vec<PathBuf>, ToolError> {
        let mut found = Vec::from_iter(self.mounts().map(|folder| folder.real.join(STATE)));
        for folder in root.ancestors() {
            found.push(folder.join(STATE));
            if !workspace.policy().read.is_everything() {
                let git = GitFolders::of(folder).filter(GitFolders::is_repository);
                found.extend(git.map(|git| git.common));
                found.push(folder.join(".git"));
            }
        }
        // A bare repository may have its worktrees inside it.
        let entries = self.git.iter().flat_map(|git| git.read_dir()).flatten();
        let paths = entries.flatten().map(|entry| entry.path());
        found.extend(paths.filter(|path| !root.starts_with(path) && path.join(".git").exists()));

        let project = project_of(root);
        let found = Mutex::new(found);
        for Shown { real, .. } in self.mounts() {
            let both = match real.starts_with(project) {
                true => &real,
                false if project.starts_with(&real) && project != root => project,
                false => continue,
            };
            survey(both, workspace.budget(), |path, _| {
                let path = both.join(path);
                if !is_secret(workspace, &path) {
                    return Ok(path != root);
                }
                found
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(path);
                Ok(false)
            })?;
        }
        let found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut real = Vec::from_iter(found.iter().flat_map(|path| path.canonicalize()));
        real.sort();
        real.dedup_by(|inner, outer| inner.starts_with(outer));
        Ok(real)
    }

    /// Where the secrets would show, and where the root would under another name.
    pub fn covers(&self, root: &Path) -> Vec<Cover> {
        let mut covers = Vec::new();
        for folder in self.mounts() {
            let secrets = self.secrets.iter().map(PathBuf::as_path);
            let outer = secrets.filter(|secret| !secret.starts_with(root));
            for secret in outer.chain((folder.at != folder.real).then_some(root)) {
                covers.extend(secret.strip_prefix(&folder.real).map(|rest| Cover {
                    at: folder.at.join(rest),
                    is_folder: secret.is_dir(),
                }));
            }
        }
        covers
    }

    /// The sockets, FIFOs and devices in the declared folders. Only an overlay cuts those off by itself.
    pub fn live_entries(&self, workspace: &Workspace) -> Result<Vec<Cover>, ToolError> {
        let covers = Mutex::new(Vec::new());
        for folder in &self.folders {
            survey(&folder.real, workspace.budget(), |path, kind| {
                if kind == Kind::Other {
                    let (at, is_folder) = (folder.at.join(path), false);
                    let mut covers = covers.lock().unwrap_or_else(PoisonError::into_inner);
                    covers.push(Cover { at, is_folder });
                }
                Ok(true)
            })?;
        }
        Ok(covers.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

fn is_secret(workspace: &Workspace, path: &Path) -> bool {
    let policy = workspace.policy();
    policy.is_hidden_history(&policy.spell(path))
}
