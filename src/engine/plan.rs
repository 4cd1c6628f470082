//! [`Plan`]: changes that are not committed yet.

use std::collections::BTreeSet;
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::deferred::{self, Queue};
use super::session::Update;
use super::{DeferredCall, Kit, RunError, RunOptions, Status};
use crate::base::{Audience, Stop};
use crate::workspace::{self, About, Change, CommitError, Landed, Policy, Recovery, Watch};

/// The changes of a dry run. Applying it lands exactly these, or nothing if the files have moved on.
///
/// ```
/// use scantpy::{Kit, Plan, Program, RunOptions};
///
/// let root = tempfile::tempdir()?;
/// let kit = Kit::load("edit", root.path())?;
/// let outcome = Program::new(&kit, "write_file('a.txt', 'one')").run_with(RunOptions::default().dry_run(true));
/// let stored = outcome.plan().ok_or("the program failed")?.to_json();
/// assert!(!root.path().join("a.txt").exists());
///
/// Plan::from_json(stored.as_bytes(), &kit)?.apply()?;
/// assert!(root.path().join("a.txt").exists());
///
/// kit.undo()?;
/// assert!(!root.path().join("a.txt").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) changes: workspace::Plan,
    /// What the history is to say of it.
    pub(super) about: About,
    pub(super) queue: Option<Arc<Queue>>,
    pub(super) update: Option<Arc<Update>>,
}

// Only the host's tools stand in the way, and their panics are caught where they are called.
impl UnwindSafe for Plan {}
impl RefUnwindSafe for Plan {}

/// A [`Plan`] that holds nothing open, and whose size is known.
pub(crate) struct StoredPlan {
    pub json: String,
    about: About,
}

impl StoredPlan {
    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let texts = [&self.about.text, &self.about.message]
            .into_iter()
            .flatten();
        self.json.len() + texts.map(String::len).sum::<usize>()
    }

    /// As [`Plan::from_json`], but the history will still tell of its program.
    pub fn open(&self, kit: &Kit) -> Result<Plan, RunError> {
        Ok(Plan {
            about: self.about.clone(),
            ..Plan::from_json(self.json.as_bytes(), kit)?
        })
    }
}

/// What an `apply`, an `undo` or a `redo` did, or in a dry run would do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Applied {
    /// The files that changed, sorted by path.
    pub changes: Vec<Change>,
    /// What a person should know, such as that an interrupted commit was rolled back first.
    pub warnings: Vec<String>,
    /// The commit that was made, undone or redone. Of several, it is the newest.
    pub commit: Option<u64>,
    /// All of those, newest first.
    pub commits: Vec<u64>,
    /// After a dry run, the changes in the form that `git apply` takes.
    pub diff: String,
    /// The calls of deferred tools, with what became of each.
    pub deferred: Vec<DeferredCall>,
    /// It is among the warnings too.
    pub(crate) recovery: Option<Recovery>,
}

impl From<Landed> for Applied {
    fn from(landed: Landed) -> Self {
        let said = landed.recovery.iter().map(|recovery| recovery.said.clone());
        Self {
            changes: landed.changes,
            warnings: said.chain(landed.warnings).collect(),
            commit: landed.commits.first().copied(),
            commits: landed.commits,
            diff: landed.diff,
            deferred: Vec::new(),
            recovery: landed.recovery,
        }
    }
}

impl Plan {
    /// Reads a stored plan, and checks its paths against the kit's root, scope and protected names.
    /// The kit must have the tools of its deferred calls. Each plan that is read makes those calls anew.
    pub fn from_json(json: &[u8], kit: &Kit) -> Result<Self, RunError> {
        Self::read(json, kit).map_err(|error| kit.naming_mode(error))
    }

    fn read(json: &[u8], kit: &Kit) -> Result<Self, RunError> {
        let policy = writing_policy(kit)?;
        let text = crate::base::text::decode(json);
        let json = text.as_deref().map_or(json, str::as_bytes);
        let (files, calls) = deferred::stored::read(json, kit)?;
        let queue = Queue::of(kit, &policy, &calls);
        queue.iter().try_for_each(|queue| queue.ensure_allowed())?;
        Ok(Self {
            changes: workspace::Plan::from_json(files, &policy)?,
            about: About::default(),
            queue,
            update: None,
        })
    }

    /// Gives the history a name in place of a program's.
    pub(crate) fn named(mut self, name: String) -> Self {
        self.about.program = Some(name);
        self
    }

    pub(crate) fn stored(&self) -> StoredPlan {
        StoredPlan {
            json: self.to_json(),
            about: self.about.clone(),
        }
    }

    /// The form to store. It holds the new content of each file, and the deferred calls, but
    /// nothing of a session.
    pub fn to_json(&self) -> String {
        deferred::stored::write(self.changes.to_json(), self.deferred())
    }

    /// The calls that applying it makes after the commit, in order.
    pub fn deferred(&self) -> &[DeferredCall] {
        self.queue.as_ref().map_or(&[], |queue| &queue.calls)
    }

    /// The files that would change, sorted by path.
    pub fn changes(&self) -> Vec<Change> {
        self.changes.changes()
    }

    /// The paths that it depends on. Only a kit that may read them can apply it.
    pub(crate) fn paths_read(&self) -> impl Iterator<Item = &str> {
        self.changes.paths_read()
    }

    /// The changes, in the form that `git apply` takes.
    pub fn diff(&self) -> String {
        self.changes.diff()
    }

    /// Commits the changes, and then makes the deferred calls. If one of those fails, the changes stay,
    /// and [`RunError::applied`] has them.
    pub fn apply(&self) -> Result<Applied, RunError> {
        self.apply_with(RunOptions::default())
    }

    /// Commits the changes. Of the options, only the dry run, the cancel, the message, the turn and the
    /// conversation matter. The last three replace those of the run that made the plan.
    pub fn apply_with(&self, options: RunOptions) -> Result<Applied, RunError> {
        if options.is_dry {
            return Ok(Applied {
                changes: self.changes(),
                diff: self.diff(),
                deferred: self.deferred().to_vec(),
                ..Applied::default()
            });
        }
        let (ours, given) = (self.about.clone(), options.about);
        let about = About {
            message: given.message.or(ours.message),
            turn: given.turn.or(ours.turn),
            conversation: given.conversation.or(ours.conversation),
            ..ours
        };
        (self.land(&about, &options.watch)).map_err(|error| error.after(BTreeSet::new()))
    }

    pub(super) fn land(&self, about: &About, watch: &Watch) -> Result<Applied, RunError> {
        let files = || Ok(self.changes.commit(about, watch)?.into());
        let commit = || match &self.update {
            Some(update) => update.along_with(files),
            None => files(),
        };
        match &self.queue {
            Some(queue) => queue.after(commit, &watch.cancel),
            None => commit(),
        }
    }
}

impl Kit {
    /// The declaration of a built-in tool, whether or not a kit has it.
    pub(crate) fn built_in_tool(name: &str) -> Option<&'static super::Signature> {
        crate::tools::named(name)
            .first()
            .map(|tool| &tool.signature)
    }

    /// Whether no program may write this normalised path, whatever its scope.
    pub(crate) fn protects(&self, path: &str) -> bool {
        unchecked_policy(self).check_unprotected(path).is_err()
    }

    /// Ends a commit that was cut short.
    pub(crate) fn recover(&self, options: &RunOptions) -> Result<Option<Recovery>, RunError> {
        Ok(workspace::recover(&policy(self)?, &options.watch)?)
    }
}

/// What the kit lets any program touch.
pub(super) fn policy(kit: &Kit) -> Result<Policy, RunError> {
    // The dot makes this fail for a file too.
    std::fs::metadata(kit.root().join(".")).map_err(|why| lost_root(kit, &why))?;
    Ok(unchecked_policy(kit))
}

/// The same without a look at the disk, on which a grade may not depend.
pub(super) fn unchecked_policy(kit: &Kit) -> Policy {
    let definition = kit.definition();
    Policy {
        read: definition.read.clone(),
        write: definition.write.clone(),
        read_roots: kit.read_roots().iter().map(Into::into).collect(),
        unprotect: definition.unprotect.clone(),
        protect: definition.sources.clone(),
        audience: kit.audience(),
        ..Policy::new(kit.root_name().clone())
    }
}

pub(super) fn writing_policy(kit: &Kit) -> Result<Policy, RunError> {
    match kit.reach() {
        3 => policy(kit),
        level => Err(RunError::new(
            Status::Denied,
            format!(
                "writing is level 3, and the kit {} stops at level {level}",
                kit.name()
            ),
        )),
    }
}

pub(super) fn lost_root(kit: &Kit, why: &io::Error) -> RunError {
    RunError::new(
        Status::Usage,
        format!("cannot open the root {}: {why}", kit.root().display()),
    )
}

impl From<CommitError> for RunError {
    fn from(error: CommitError) -> Self {
        match error {
            CommitError::Denied(_) => Self::new(Status::Denied, error.to_string()),
            CommitError::Conflict(_) | CommitError::Full(_) => {
                Self::new(Status::Conflict, error.to_string())
            }
            CommitError::Invalid(_) => Self::new(Status::Usage, error.to_string()),
            CommitError::Torn { why, left } => Self {
                left,
                ..Self::new(Status::Conflict, why)
            },
            CommitError::After(recovery, error) => {
                let mut error = Self::from(*error);
                error.message = format!("{}; before that, {}", error.message, recovery.said);
                error.report = format!("error: {}", crate::base::printable(&error.message));
                error.follows_recovery = true;
                error
            }
            CommitError::Nothing(_) => {
                Self::new(Status::Error, error.to_string()).named("NothingToUndo")
            }
            CommitError::Cancelled => Self::stopped(Stop::Cancelled, Audience::default()),
        }
    }
}
