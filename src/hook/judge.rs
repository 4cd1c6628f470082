//! [`Judge`]: decides whether one program of a line moves, and in which root and with which flags.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::footprint::Footprint;
use super::line::{self, Site};
use super::preview::{PATIENCE, Preview};
use super::proposal::shorten;
use super::reach::Reach;
use super::source::{Source, may_watch_the_clock, probes_for_yaml};
use super::{Blocker, Fault, Hook, ShellCall};
use crate::engine::{self, Grade, Kit, KitError, Program};
use crate::hosts::{Host, Rules};
use crate::shell::Script;

/// Half of what `init` has a host wait. What is not judged by then stays with the shell.
const MOST_JUDGING: Duration = Duration::from_secs(5);

/// What scantpy takes the place of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moved {
    Python,
    /// A chain of shell edits, as one run.
    Edits,
    /// One shell edit, which may yet go to the real program.
    StandIn,
}

/// One program that moves under scantpy.
pub struct Move {
    pub moved: Moved,
    /// The arguments of scantpy's command, but for the program and its own.
    pub flags: Vec<String>,
    pub grade: Grade,
    /// What the grade does not say: another root than the project, and what is opened outside it.
    pub places: Vec<(&'static str, String)>,
    pub preview: Preview,
    /// Whether all that it can touch lies in the folder that the user gave the host.
    pub is_at_home: bool,
}

/// What holds for all programs of a line.
pub struct Judge<'a> {
    hook: &'a Hook<'a>,
    pub call: &'a ShellCall,
    /// The kit in the folder that the user gave the host, or else in the line's checkout.
    home: Kit,
    changes_folder: bool,
    pub rules: Rules,
    started: Instant,
    /// When previews are given up.
    pub deadline: Instant,
    /// Whether the line is from a log, so that nothing is tried out.
    pub is_survey: bool,
}

impl<'a> Judge<'a> {
    pub fn new(
        hook: &'a Hook,
        host: Option<Host>,
        call: &'a ShellCall,
        script: &Script,
    ) -> Result<Self, Fault> {
        let checkout = project_of(&call.cwd);
        let started_in = call.started_in.as_ref().unwrap_or(&checkout);
        let home = hook.kit_for(call, hook.root.as_ref().unwrap_or(started_in))?;
        let rules = host.map(|host| Rules::of(host, &[started_in, &checkout, &call.cwd]));
        Ok(Judge {
            hook,
            call,
            home,
            changes_folder: script.commands.iter().any(line::moves),
            rules: rules.transpose()?.unwrap_or_default(),
            is_survey: false,
            started: Instant::now(),
            deadline: Instant::now() + PATIENCE,
        })
    }

    /// Fails once the line has had its time.
    pub fn ensure_time(&self) -> Result<(), Blocker> {
        let has_time = self.started.elapsed() < MOST_JUDGING;
        has_time.then_some(()).ok_or(Blocker::Long)
    }

    pub fn judge(&self, site: &Site, source: Source) -> Option<Move> {
        self.ensure_time().ok()?;
        let Source {
            bytes,
            text,
            file,
            folder,
        } = source;
        if file.is_some_and(|file| self.rules.hide(&file)) {
            return None;
        }
        let root = match &folder {
            Some(folder) => self.root_for(folder),
            None => self.home.root().to_owned(),
        };
        let mut scopes = Vec::new();
        let kit = self.kit_in(&root, folder.as_deref(), &mut scopes).ok()?;
        let mut program = build(&kit, site, &bytes);
        let level = program.grade().level?;
        if (program.reads_clock() && may_watch_the_clock(&text))
            || (level == 0 && probes_for_yaml(&text))
        {
            return None;
        }
        let mut found = self.start(Moved::Python, &kit, program.grade(), folder.as_deref())?;
        if level == 0 {
            return found.grade.is_allowed().then_some(found);
        }
        found.flags.extend(scopes);
        self.place(&mut found, &root, folder.as_deref())?;

        let reach = Reach {
            line: &self.call.command,
            text: &text,
            site,
            folder: folder.as_deref(),
            kit: &kit,
            footprint: Footprint::of(&program, &kit),
        };
        let outside = reach.to_open()?;
        if !outside.is_empty() {
            self.open(&mut found, &outside)?;
            let wider = outside.iter().try_fold(kit.clone(), Kit::with_read_root);
            program = build(&wider.ok()?, site, &bytes);
            found.grade = program.grade().clone();
        }
        if !found.grade.is_allowed() || !self.suits(&kit, folder.is_some(), level) {
            return None;
        }
        let is_worth_a_try = folder.is_some() && (level == 3 || reach.is_open());
        if is_worth_a_try && !reach.may_find_itself() && !may_call_a_server(&kit, &found.grade) {
            found.preview = Preview::of(program, site, &text, self.deadline);
        }
        match found.preview {
            Preview::Changes { .. } | Preview::Breaks(_) => Some(found),
            Preview::Unknown | Preview::Fails(_) => (!reach.is_in_doubt()).then_some(found),
            Preview::Refused => None,
        }
    }

    /// A move with the flags that do not depend on where it runs.
    pub fn start(
        &self,
        moved: Moved,
        kit: &Kit,
        grade: &Grade,
        folder: Option<&Path>,
    ) -> Option<Move> {
        Some(Move {
            moved,
            flags: self.first_flags(moved, kit, grade.level?)?,
            grade: grade.clone(),
            places: Vec::new(),
            preview: Preview::Unknown,
            is_at_home: folder.is_some() && kit.root().starts_with(self.home.root()),
        })
    }

    /// Names the root to the run and in the notice, where it does not go without saying.
    pub fn place(&self, found: &mut Move, root: &Path, folder: Option<&Path>) -> Option<()> {
        let name = root.to_str()?;
        match folder {
            None => found
                .places
                .push(("in", "the folder that the line moves to".to_owned())),
            Some(folder)
                if self.changes_folder || folder != root || found.moved == Moved::StandIn =>
            {
                found.flags.push(format!("--root={name}"))
            }
            Some(_) => {}
        }
        if root != self.home.root() {
            found.places.push(("in", name.to_owned()));
        }
        Some(())
    }

    /// Opens these paths outside the root for the run to read, unless a rule hides one.
    pub fn open(&self, found: &mut Move, outside: &[PathBuf]) -> Option<()> {
        for path in outside {
            let name = path.to_str().filter(|_| !self.rules.hide(path))?;
            found.flags.push(format!("--read-root={name}"));
            found.places.push(("opens", name.to_owned()));
            found.is_at_home = false;
        }
        Some(())
    }

    /// The project that a folder is in. A worktree or a submodule is one of its own.
    pub fn root_for(&self, folder: &Path) -> PathBuf {
        let (project, home) = (project_of(folder), self.home.root());
        let is_nested = project.starts_with(home) && project.join(".git").exists();
        if folder.starts_with(home) && !is_nested {
            home.to_owned()
        } else {
            project
        }
    }

    /// The kit under the host's file rules. The flags that say the same are added.
    pub fn kit_in(
        &self,
        root: &Path,
        folder: Option<&Path>,
        flags: &mut Vec<String>,
    ) -> Result<Kit, KitError> {
        let mut kit = if root == self.home.root() {
            self.home.clone()
        } else {
            self.hook.kit_for(self.call, root)?
        };
        let excluded = self.rules.exclusions(root);
        flags.extend_from_slice(&self.hook.scope_words);
        flags.extend(excluded.read.iter().map(|glob| format!("--read={glob}")));
        flags.extend(excluded.write.iter().map(|glob| format!("--write={glob}")));
        if !excluded.read.is_empty() {
            kit = kit.with_read_scope(&excluded.read)?;
        }
        if !excluded.write.is_empty() {
            kit = kit.with_write_scope(&excluded.write)?;
        }
        folder.into_iter().try_fold(kit, Kit::with_cwd)
    }

    /// Whether the kit means in its root what the user meant by it.
    pub fn suits(&self, kit: &Kit, is_known: bool, level: u8) -> bool {
        let is_unscoped = |kit: &Kit| {
            kit.definition().read.is_everything() && kit.definition().write.is_everything()
        };
        if !is_known {
            return is_unscoped(kit);
        }
        // A scope is relative to the project, and would mean other files in another. And a commit
        // leaves its history in the root, which a stray folder should be spared.
        let is_project = self.hook.root.is_none() && kit.root().join(".git").exists();
        kit.root().starts_with(self.home.root())
            || (is_unscoped(&self.home) && (level < 3 || is_project))
    }

    fn first_flags(&self, moved: Moved, kit: &Kit, level: u8) -> Option<Vec<String>> {
        let flags: &[&str] = match moved {
            Moved::Python if line::redirects_errors(&self.call.command) => {
                &["--fix", "--python-exit", "--moved", "--quiet"]
            }
            Moved::Python => &["--fix", "--python-exit", "--moved"],
            Moved::Edits => &["--shell", "--moved"],
            Moved::StandIn => &[],
        };
        let mut flags: Vec<_> = flags.iter().map(|flag| flag.to_string()).collect();
        let name = kit
            .definition()
            .file
            .as_ref()
            .map_or(Some(kit.name()), |file| file.to_str())?;
        flags.extend((name != "edit").then(|| format!("--kit={name}")));
        flags.extend(kit.mode().map(|mode| format!("--mode={mode}")));
        // The run grades the text that the shell really passes, and is held to the level that was shown.
        flags.push(format!("--max-level={level}"));
        let labels = [
            ("turn", &self.call.turn),
            ("conversation", &self.call.conversation),
            ("message", &self.call.description),
        ];
        for (flag, value) in labels.into_iter().filter(|_| level == 3) {
            flags.extend(
                value
                    .iter()
                    .filter(|value| !value.is_empty())
                    .map(|value| format!("--{flag}={}", shorten(value))),
            );
        }
        Some(flags)
    }
}

/// The program as `scantpy run` will make it.
fn build(kit: &Kit, site: &Site, bytes: &[u8]) -> Program {
    let builder = Program::builder(kit).fix(true);
    match (site.file, site.text) {
        (None, Some(text)) if site.python.text_word.is_some() => builder.build(text),
        (Some(file), _) => builder.name(file).file(file).build_from_bytes(bytes),
        (None, _) => builder.name("<stdin>").build_from_bytes(bytes),
    }
}

/// A dry run would start a server for a tool that only reads. A grade does not list the calls of a saved program.
fn may_call_a_server(kit: &Kit, grade: &Grade) -> bool {
    let kit = kit.definition();
    let mut own = kit.own_tools.iter().map(|tool| tool.signature.name());
    !kit.servers.is_empty() && own.any(|name| grade.tools.iter().any(|called| called == name))
}

fn project_of(folder: &Path) -> PathBuf {
    let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    engine::project_of(&real).to_owned()
}
