//! [`Ignores`]: what git would ignore in one folder, with the `.gitignore` files as the run has left them.
//!
//! With the root at `web/` in a repository, the entry `dist/a.js` is `web/dist/a.js` to git. The rules
//! of `web/dist`, of `web`, of the top and of `info/exclude` are asked in turn, and the first with a
//! match decides. What they hide is still shown if the index holds it, and a hidden folder is entered
//! for such files alone.
//!
//! The user's own git settings are not read: they would make a run depend on who starts it.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::found::Reader;
use super::git_folders::{self, GitFolders, setting};
use super::held::Held;
use super::index::{IndexError, IndexForm, Tracked};
use super::rules::Rules;
use super::{Ground, Spot};
use crate::base::{Stop, paths};
use crate::sys::Stat;
use crate::workspace::{Kind, disk, names, project_of};

/// Git too passes over a larger file of rules.
const MAX_RULES_SIZE: u64 = 100 << 20;

#[derive(Clone, Default)]
pub struct Ignores {
    /// Without one, the rules still apply.
    repository: Option<Arc<Repository>>,
    layer: Option<Arc<Layer>>,
    /// The folder is ignored, and was entered for its tracked files.
    tracked_only: bool,
}

struct Repository {
    /// The top of the work tree, or the root if that is lower.
    folder: String,
    /// What git puts before a path in `folder`.
    lead: String,
    own: PathBuf,
    form: IndexForm,
    /// Read when a rule first hides something.
    tracked: OnceLock<Result<Option<Arc<Tracked>>, Stop>>,
}

struct Layer {
    /// How many bytes of git's spelling of a path lead to the rules' folder.
    depth: usize,
    rules: Rules,
    outer: Option<Arc<Layer>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Shown,
    /// A rule hides it, but git tracks it, or something in it.
    Tracked,
    Hidden,
}

impl Ignores {
    /// The rules in force in the folder that holds `start`, a real path, and their verdict on it.
    ///
    /// `base`, and the folders that lead to it, are never hidden.
    pub fn above(
        start: &str,
        kind: Kind,
        base: &str,
        reader: &mut Reader,
    ) -> Result<(Self, Verdict), Stop> {
        if paths::is_outside(start) {
            return Ok((Self::default(), Verdict::Shown));
        }
        let (mut ignores, mut verdict) = (Self::above_root(reader)?, Verdict::Shown);
        let steps = names::ancestors(start).map(|folder| (folder, Kind::Dir));
        for (path, kind) in steps.chain((start != ".").then_some((start, kind))) {
            let folder = Spot {
                named: names::split(path).0.to_owned(),
                real: None,
            };
            ignores = ignores.after(verdict).inside(&folder, |_| true, reader)?;
            if paths::strip_folder(base, path).is_none() {
                verdict = ignores.judge(path, kind, reader)?;
            }
            if verdict == Verdict::Hidden {
                break;
            }
        }
        Ok((ignores, verdict))
    }

    /// The rules from the top of the project down to the root's parent. If they hide the root, it
    /// is no part of that repository, and they do not count.
    fn above_root(reader: &mut Reader) -> Result<Self, Stop> {
        let root = reader.ground.policy.folder();
        let top = project_of(&root);
        let folders = (top != root).then(|| GitFolders::of(top)).flatten();
        let Some(folders) = folders.filter(GitFolders::is_repository) else {
            return Ok(Self::default());
        };
        let way = root.strip_prefix(top).unwrap_or(&root);
        let way = names::from_os(way.as_os_str().as_encoded_bytes());
        let mut ignores = Self::of_repository(".", format!("{way}/"), folders, reader)?;
        let (lead, mut depth) = (ignores.spell(".").into_owned(), 0);
        for (end, _) in lead.match_indices('/') {
            let file = top.join(names::to_os(&way[..depth])).join(".gitignore");
            ignores.add_file(
                depth,
                &file.to_string_lossy(),
                git_folders::open(&file),
                reader,
            )?;
            if ignores.hides(&lead[..end], true, reader)? {
                return Ok(Self::default());
            }
            depth = end + 1;
        }
        Ok(ignores)
    }

    fn of_repository(
        folder: &str,
        lead: String,
        folders: GitFolders,
        reader: &mut Reader,
    ) -> Result<Self, Stop> {
        let config = folders.config();
        let form = IndexForm {
            is_sha256: setting(&config, "extensions", "objectformat") == Some("sha256"),
            ignores_case: setting(&config, "core", "ignorecase")
                .is_some_and(|value| ["true", "yes", "on", "1"].contains(&value)),
        };
        let repository = Repository {
            folder: folder.to_owned(),
            lead,
            own: folders.own,
            form,
            tracked: OnceLock::new(),
        };
        let mut ignores = Self {
            repository: Some(Arc::new(repository)),
            ..Self::default()
        };
        // Unlike a `.gitignore`, this file may be a link.
        let file = folders.common.join("info/exclude");
        let opened = (file.canonicalize()).and_then(|real| git_folders::open(&real));
        ignores.add_file(0, &file.to_string_lossy(), opened, reader)?;
        Ok(ignores)
    }

    /// These rules, for a subfolder that got this verdict.
    pub fn after(&self, verdict: Verdict) -> Self {
        Self {
            tracked_only: verdict == Verdict::Tracked,
            ..self.clone()
        }
    }

    /// Whether `folder`, which holds a `.git`, is a second checkout inside this repository's work tree.
    pub fn is_other_worktree(&self, folder: &Spot, ground: Ground) -> bool {
        self.repository.is_some() && GitFolders::is_linked_worktree(&on_disk(folder, ground))
    }

    /// These rules, and those of `folder`. `may_have` tells whether it may have an entry of some name.
    pub fn inside(
        mut self,
        folder: &Spot,
        may_have: impl Fn(&str) -> bool,
        reader: &mut Reader,
    ) -> Result<Self, Stop> {
        if may_have(".git")
            && let Some(folders) = GitFolders::of(&on_disk(folder, reader.ground))
            && (self.repository.is_none() || folders.is_repository())
        {
            self = Self::of_repository(folder.real(), String::new(), folders, reader)?;
        }
        if self.tracked_only || !may_have(".gitignore") {
            return Ok(self);
        }
        let file = folder.child(".gitignore");
        let depth = self.spell(file.real()).len() - ".gitignore".len();
        match reader.ground.overlay.written(file.real()) {
            Some(node) => match node.file().map(|file| file.body.bytes()).transpose() {
                Ok(text) => self.add(depth, &file.named, &text.unwrap_or_default(), reader)?,
                Err(error) => self.add_file(depth, &file.named, Err(error), reader)?,
            },
            None => {
                let opened = reader.disk.open_file(file.real());
                self.add_file(depth, &file.named, opened, reader)?;
            }
        }
        Ok(self)
    }

    /// A link counts as a missing file, since git follows none.
    fn add_file(
        &mut self,
        depth: usize,
        shown: &str,
        opened: io::Result<(File, Stat)>,
        reader: &mut Reader,
    ) -> Result<(), Stop> {
        let mut held = Held::new(reader.ground.budget);
        let text = match disk::unless_missing(opened) {
            Ok(None) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => return Ok(()),
            Ok(Some((_, stat))) if stat.size > MAX_RULES_SIZE => {
                Err(io::Error::other("git too passes over more than 100 MiB"))
            }
            Ok(Some((file, stat))) => {
                held.add(stat.size as usize)?;
                disk::read_all(&file, stat.size, stat.size)
            }
            Err(error) => Err(error),
        };
        match text {
            Ok(text) => return self.add(depth, shown, &text, reader),
            Err(error) => reader.report(shown, &error),
        }
        Ok(())
    }

    fn add(
        &mut self,
        depth: usize,
        shown: &str,
        text: &[u8],
        reader: &mut Reader,
    ) -> Result<(), Stop> {
        let ignores_case = (self.repository.as_ref()).is_some_and(|own| own.form.ignores_case);
        let rules = Rules::parse(text, ignores_case, reader.ground.budget)?;
        (reader.warnings).extend(rules.flaw.map(|flaw| format!("{shown} {flaw}")));
        if !rules.is_empty() {
            let outer = self.layer.take();
            self.layer = Some(Arc::new(Layer {
                depth,
                rules,
                outer,
            }));
        }
        Ok(())
    }

    /// The verdict on an entry of this folder, by its real path.
    pub fn judge(&self, path: &str, kind: Kind, reader: &mut Reader) -> Result<Verdict, Stop> {
        if names::split(path).1 == ".git" {
            return Ok(Verdict::Hidden);
        }
        let (path, is_folder) = (self.spell(path), kind == Kind::Dir);
        if !self.tracked_only && !self.hides(&path, is_folder, reader)? {
            return Ok(Verdict::Shown);
        }
        let tracked = match &self.repository {
            Some(repository) => repository.tracked(reader)?,
            None => None,
        };
        let path = names::to_os(&path);
        match tracked.is_some_and(|tracked| tracked.holds(path.as_encoded_bytes(), is_folder)) {
            true => Ok(Verdict::Tracked),
            false => Ok(Verdict::Hidden),
        }
    }

    fn hides(&self, spelt: &str, is_folder: bool, reader: &Reader) -> Result<bool, Stop> {
        for layer in std::iter::successors(self.layer.as_deref(), |layer| layer.outer.as_deref()) {
            let path = &spelt[layer.depth..];
            if let Some(hides) = layer.rules.hides(path, is_folder, &reader.work)? {
                return Ok(hides);
            }
        }
        Ok(false)
    }

    /// A real path as git has it: from the top of the work tree, and in lower case where case is ignored.
    fn spell<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let Some(repository) = &self.repository else {
            return path.into();
        };
        let path = paths::strip_folder(path, &repository.folder).unwrap_or(path);
        let mut path = match &*repository.lead {
            "" => Cow::Borrowed(path),
            lead => [lead, path].concat().into(),
        };
        if repository.form.ignores_case {
            path.to_mut().make_ascii_lowercase();
        }
        path
    }
}

impl Repository {
    fn tracked(&self, reader: &mut Reader) -> Result<Option<&Tracked>, Stop> {
        let Ground {
            indexes, budget, ..
        } = reader.ground;
        let read = || match indexes.get(&self.own, self.form, budget) {
            Ok(tracked) => Ok(tracked),
            Err(IndexError::Stopped(stop)) => Err(stop),
            Err(error) => {
                reader.warnings.push(format!(
                    "git's index in {} could not be read ({error}), so tracked files that an ignore \
                     rule matches were passed over; find_files(ignored=True) finds them",
                    self.own.display()
                ));
                Ok(None)
            }
        };
        let tracked = self.tracked.get_or_init(read).as_ref();
        tracked.map(Option::as_deref).map_err(|stop| *stop)
    }
}

fn on_disk(folder: &Spot, ground: Ground) -> PathBuf {
    Path::join(&ground.policy.folder(), names::to_os(folder.real()))
}
