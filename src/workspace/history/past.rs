//! [`Past`]: a commit or an undo in the history, with the files that it holds.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::io::{Seek, SeekFrom};
use std::sync::Arc;
use std::time::Duration;

use crate::base::{Budget, Limits, Stop, ToolError};
use crate::workspace::commit::journal::{
    self, About, Direction, Journal, Purpose, Step, Unreadable,
};
use crate::workspace::commit::{CommitError, Filed, Result, STATE, Store, Watch};
use crate::workspace::node::{Body, File, Node, State};
use crate::workspace::overlay::Overlay;
use crate::workspace::{Change, disk};

/// How much larger than the history's own files those in the tree may have grown.
const HEADROOM: u64 = 1 << 30;

pub struct Past<'a> {
    pub store: &'a Store<'a>,
    pub filed: Filed,
    pub journal: Journal,
    pub is_undone: bool,
    /// Orders the commits of two homes.
    pub moment: (u64, (i64, i64)),
    /// The index of a step that has each old content, by its digest.
    olds: OnceCell<HashMap<String, usize>>,
    /// The path and the digest of each of its files, as they were before the older commits.
    earlier: OnceCell<HashSet<(String, String)>>,
}

impl<'a> Past<'a> {
    /// The commits or the undos whose names are `wanted`, newest first. Each is read when it is reached.
    pub fn scan(
        store: &'a Store<'a>,
        watch: &Watch,
        wanted: impl Fn(&Filed) -> bool,
    ) -> Result<impl Iterator<Item = Result<Self>>> {
        let history = store.kept().map_err(store.failed())?;
        // An undo is newer than its commits, so it is met first.
        let mut undone = HashSet::<u64>::new();
        Ok(history.into_iter().filter_map(move |filed| {
            let is_wanted = wanted(&filed);
            if filed.is_commit() && !is_wanted {
                return None;
            }
            let mut read = watch
                .check()
                .and_then(|()| Self::read(store, filed))
                .transpose()?;
            if let Ok(past) = &mut read {
                match &past.journal.purpose {
                    Purpose::Undo { commits, .. } => undone.extend(commits),
                    _ => past.is_undone = undone.contains(&past.filed.number),
                }
            }
            is_wanted.then_some(read)
        }))
    }

    /// `None` for what is left of one that was being dropped.
    fn read(store: &'a Store<'a>, filed: Filed) -> Result<Option<Self>> {
        let path = || store.spell(&filed.name);
        let refused = |why: &dyn std::fmt::Display| {
            CommitError::Conflict(format!("cannot read the history's {}: {why}", path()))
        };
        let folder = store.enter(&filed.name).map_err(|why| refused(&why))?;
        let journal = match Journal::read(&folder) {
            Ok(journal) => journal,
            Err(Unreadable::Missing) => return Ok(None),
            Err(Unreadable::Refused(why)) => return Err(refused(&why)),
            Err(Unreadable::Damaged(why)) => {
                return Err(CommitError::Conflict(format!(
                    "the journal in {} is damaged ({why}); delete that folder, or name another commit",
                    path()
                )));
            }
        };
        let written = folder.stat(journal::NAME)?.map(|stat| stat.modified);
        Ok(Some(Self {
            store,
            filed,
            moment: (journal.time, written.unwrap_or_default()),
            journal,
            is_undone: false,
            olds: OnceCell::new(),
            earlier: OnceCell::new(),
        }))
    }

    /// `None` for an undo.
    pub fn about(&self) -> Option<&About> {
        match &self.journal.purpose {
            Purpose::Commit(about) => Some(about),
            _ => None,
        }
    }

    pub fn turn(&self) -> Option<&str> {
        self.about()?.turn.as_deref()
    }

    pub fn conversation(&self) -> Option<&str> {
        match &self.journal.purpose {
            Purpose::Undo { conversation, .. } => conversation.as_deref(),
            _ => self.about()?.conversation.as_deref(),
        }
    }

    /// What it changed, as the root names the paths.
    pub fn changes(&self) -> Vec<Change> {
        (self.store.home).changes(self.journal.steps.iter(), Direction::Forward)
    }

    /// Whether all that it changed lies in the root. It may have made the root on its way there.
    pub fn is_in_root(&self) -> bool {
        let home = self.store.home;
        let changes = journal::changes(self.journal.steps.iter(), Direction::Forward);
        match &self.journal.purpose {
            Purpose::Undo { root, .. } if changes.is_empty() => {
                *root == home.root || home.inside(root).is_some()
            }
            // A forged path is for the policy to refuse.
            _ => {
                home.is_root()
                    || changes
                        .iter()
                        .all(|change| home.inside(&change.path).is_some())
            }
        }
    }

    /// What stood at a step's path before it. `None` if the saved file is missing or has changed.
    pub fn old(&self, step: &Step, files: &mut Overlay) -> Result<Option<Node>> {
        if !step.before.is_leaf() {
            return Ok(bare(&step.before));
        }
        let node = load(files, &self.path(&step.slot()))?;
        Ok(node.state().matches(&step.before).then_some(node))
    }

    /// What a step left at its path. Of a journal of version 1, only the tree may still have it.
    pub fn left(&self, step: &Step, files: &mut Overlay) -> Result<Option<Node>> {
        let State::File { blake3, mode } = &step.after else {
            return Ok(bare(&step.after));
        };
        let body = match (step.copy, self.olds().get(blake3)) {
            (Some(place), _) => self.copy(place).map(Into::into),
            (_, Some(&index)) => body_of(self.old(&self.journal.steps[index], files)?),
            _ => body_of(Some(load(files, &step.path)?)),
        };
        let node = body.map(|body| {
            Node::File(File {
                mode: Some(*mode),
                ..File::new(body)
            })
        });
        Ok(node.filter(|node| node.state() == step.after))
    }

    /// Whether a file is as it was before some older commit, as a checkout leaves it after several.
    pub fn is_preceded_by(&self, path: &str, state: &State, watch: &Watch) -> bool {
        let earlier = self.earlier.get_or_init(|| {
            let ours: HashSet<_> = self.journal.steps.iter().map(|step| &step.path).collect();
            let is_older = |filed: &Filed| {
                self.filed.is_commit() && filed.is_commit() && filed.number < self.filed.number
            };
            // One that cannot be read only leaves a conflict standing.
            let older = Self::scan(self.store, watch, is_older)
                .into_iter()
                .flatten();
            (older.flatten().filter(|past| !past.is_undone))
                .flat_map(|past| past.journal.steps)
                .filter(|step| ours.contains(&step.path))
                .filter_map(|step| Some((step.path, step.before.digest()?.to_owned())))
                .collect()
        });
        (state.digest()).is_some_and(|digest| earlier.contains(&(path.into(), digest.into())))
    }

    fn olds(&self) -> &HashMap<String, usize> {
        self.olds.get_or_init(|| {
            let steps = self.journal.steps.iter().enumerate();
            steps
                .filter_map(|(index, step)| Some((step.before.digest()?.to_owned(), index)))
                .collect()
        })
    }

    fn copy(&self, (start, length): (u64, u64)) -> Option<Vec<u8>> {
        let path = self.path(journal::COPIES);
        let (mut file, stat) = self.store.home.disk.afresh().open_file(&path).ok()?;
        file.seek(SeekFrom::Start(start)).ok()?;
        let length = length.min(stat.size).min(self.filed.bytes);
        disk::read_all(&file, length, length).ok()
    }

    fn path(&self, name: &str) -> String {
        format!("{STATE}/{}/{name}", self.filed.name)
    }
}

fn bare(state: &State) -> Option<Node> {
    match state {
        State::Absent => Some(Node::Absent),
        State::Dir { attributes } => Some(Node::Dir(*attributes)),
        State::Link { target } => Some(Node::Link(target.clone())),
        State::File { .. } | State::Other => None,
    }
}

fn body_of(node: Option<Node>) -> Option<Body> {
    Some(node?.file()?.body.clone())
}

/// The files of a home, with room in memory for those of `pasts`.
pub fn files_for(store: &Store<'_>, pasts: &[Past<'_>], watch: &Watch) -> Overlay {
    Overlay::new(
        store.home.disk.afresh(),
        Arc::new(budget_for(pasts, watch)),
        false,
    )
}

/// The kit's limits do not apply, since a commit that was made must be undone without them being raised again.
pub fn budget_for(pasts: &[Past<'_>], watch: &Watch) -> Budget {
    let held = pasts.iter().map(|past| past.filed.bytes.saturating_mul(2));
    let limits = Limits {
        max_memory: held.fold(HEADROOM, u64::saturating_add),
        timeout: Duration::MAX,
        ..Limits::default()
    };
    Budget::new(limits, watch.cancel.clone())
}

pub fn load(files: &mut Overlay, path: &str) -> Result<Node> {
    files.entry(path, path).cloned().map_err(unloadable(path))
}

/// The three sides of a merge of the file at `path`.
pub fn bytes_of<'a>(
    [left, old, now]: [&'a Body; 3],
    files: &Overlay,
    path: &str,
) -> Result<[Cow<'a, [u8]>; 3]> {
    let fits = files.budget.fits(left.size() + old.size() + now.size());
    fits.map_err(|stop| unloadable(path)(stop.into()))?;
    Ok([left.bytes()?, old.bytes()?, now.bytes()?])
}

pub fn unloadable(path: &str) -> impl Fn(ToolError) -> CommitError {
    move |error| match error {
        ToolError::Stop(Stop::Cancelled) => CommitError::Cancelled,
        ToolError::Stop(_) => CommitError::Conflict(format!(
            "{path} has grown too large to hold in memory; move it away first"
        )),
        error => error.into(),
    }
}
