//! [`Session`]: programs that build on one another.
//!
//! A session is its `names`. Of a new program's `script`, `reach` finds those that it can read, and
//! `prelude` writes the text that binds them. A `step` holds all that until the run has ended, and then
//! gives an [`Update`], which lands with the files.

mod classes;
mod names;
mod prelude;
mod reach;
mod script;
mod step;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use names::{Bundle, Entry, Names};
pub(super) use step::Step;

use super::steering::{ModeSwitch, Observation, Steering};
use super::{Kit, KitError, Outcome, Program, ProgramBuilder, RunError, Status};
use crate::base::{Budget, Cancel, Value, format_size};
use crate::runtime::{self, Kept};

/// Keeps the data, the functions, the classes and the imports of its successful programs, for those that follow.
///
/// Each program is graded with the earlier functions that it can reach. One that fails leaves the
/// session as it was, and so does a dry run until its plan is applied. Clones are the same session.
///
/// ```
/// use scantpy::{Kit, Status, Value};
///
/// let root = tempfile::tempdir()?;
/// let session = Kit::load("edit", root.path())?.session();
/// session.run("x = 1");
/// assert_eq!(session.run("x + 1").result, Value::Int(2));
///
/// assert_eq!(session.run("x = 5\n1 / 0").status, Status::Error);
/// assert_eq!(session.get("x"), Some(Value::Int(1)));
///
/// session.run("def note(name):\n    write_file(f'notes/{name}.md', '')");
/// assert_eq!(session.program("note('today')").grade().writes, ["notes/today.md"]);
/// assert_eq!(session.program("x").grade().level, Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Objects that were shared stay shared. What is neither data nor a function or class bound to a name, such as an
/// open file or a closure, is dropped, and a program that then reads the name is told why. All that is
/// kept counts against the kit's `max_memory`.
///
/// A grade holds for the values that it was made with. So if a name that a [`Program`] reads has changed
/// since it was made, running it or applying its plan gives [`Status::Conflict`].
#[derive(Clone)]
pub struct Session(Arc<Mutex<State>>);

struct State {
    /// As it was given. The mode is the steering's.
    given: Kit,
    /// The same, in that mode.
    kit: Kit,
    steering: Steering,
    names: Arc<Names>,
}

impl Kit {
    /// Starts a session, in which nothing is bound yet.
    pub fn session(&self) -> Session {
        Session(Arc::new(Mutex::new(State {
            given: self.clone(),
            kit: self.clone(),
            steering: Steering::new(self),
            names: Arc::default(),
        })))
    }
}

impl Session {
    /// Starts a program that has a name or parameters, or that is ordinary Python. Its parameters are
    /// kept like its other variables.
    pub fn builder(&self) -> ProgramBuilder {
        Program::builder(&self.kit()).within(self)
    }

    /// Checks and grades the next program.
    pub fn program(&self, text: &str) -> Program {
        self.builder().build(text)
    }

    /// Checks, grades and runs the next program.
    pub fn run(&self, text: &str) -> Outcome {
        self.program(text).run()
    }

    /// Binds a variable.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> Result<(), RunError> {
        let (value, kit) = (value.into(), self.kit());
        if let Some(problem) = super::program::unfit(name, &value) {
            return Err(RunError::new(Status::Usage, problem.message));
        }
        let mut kept = Kept::of(name, value, budget(&kit)).map_err(|why| {
            RunError::new(Status::Usage, format!("`{name}` cannot be bound: {why}"))
        })?;
        let bundle = Bundle {
            group: Arc::new(kept.groups.pop().ok_or_else(|| overfull(&kit))?),
            functions: Vec::new(),
        };
        let update = Update {
            session: self.clone(),
            mode: None,
            seen: Arc::default(),
            changes: [(name.to_owned(), Some(Entry::Value(Arc::new(bundle), 0)))].into(),
        };
        update.along_with(|| Ok(()))
    }

    /// A copy of a variable's value, in the form of a run's result.
    pub fn get(&self, name: &str) -> Option<Value> {
        let Entry::Value(bundle, member) = self.snapshot().get(name)?.clone() else {
            return None;
        };
        if bundle.function(member).is_some() {
            return Some(Value::Opaque(format!("<function {name}>")));
        }
        if let Some(class) = bundle.group.class_name(bundle.item(member)) {
            return Some(Value::Opaque(format!("<class '__main__.{class}'>")));
        }
        let copy = bundle
            .group
            .export(bundle.item(member), budget(&self.kit()));
        Some(copy.unwrap_or_else(|| Value::Opaque("...".to_owned())))
    }

    /// The names of its variables, functions and classes, sorted.
    pub fn names(&self) -> Vec<String> {
        let names = self.snapshot();
        let values = names
            .iter()
            .filter(|(_, it)| matches!(it, Entry::Value(..)));
        values.map(|(name, _)| name.to_string()).collect()
    }

    /// Has the programs that are made from now on use this kit. Earlier functions are held to it too.
    ///
    /// The session stays in its mode, unless this kit is in another mode than the one before was given in.
    pub fn set_kit(&self, kit: Kit) {
        let mut state = self.lock();
        let old = std::mem::replace(&mut state.given, kit.clone());
        state.steering.change_kit(&old, &kit);
        state.follow_the_mode();
        // The old kit's tools are the host's code, which must not be dropped under the lock.
        drop(state);
    }

    /// The kit that the next program gets, in the session's mode.
    pub fn kit(&self) -> Kit {
        self.lock().kit.clone()
    }

    /// Goes to another of the kit's modes, as a harness may when its agent asks. No program can.
    /// It gives `None` if the session is in that mode already.
    pub fn change_mode(&self, mode: &str, reason: &str) -> Result<Option<ModeSwitch>, KitError> {
        let state = &mut *self.lock();
        let switch = state.steering.request(&state.given, mode, reason)?;
        state.follow_the_mode();
        Ok(switch)
    }

    /// Its stays in modes and the coach's advice, as lines of JSON that `scantpy ratchet` reads.
    /// The last stay ends now, so store them when the task is over.
    pub fn mode_log(&self, task_id: &str) -> String {
        let steering = &self.lock().steering;
        let mut lines = String::new();
        for event in steering.events.iter().chain(&steering.end()) {
            let mut line = serde_json::json!(event);
            line["task_id"] = task_id.into();
            lines += &format!("{line}\n");
        }
        lines
    }

    /// Counts a run, and adds what the controller and the coach make of it to its outcome.
    pub(super) fn observe(&self, program: &Program, outcome: &mut Outcome) {
        let is_wanted = Steering::is_wanted_by(program.kit());
        if let Some(Some(call)) = is_wanted.then(|| Observation::of_run(program, outcome)) {
            let mut state = self.lock();
            let (switch, advice) = state.steering.observe(program.kit(), &call);
            state.follow_the_mode();
            (outcome.mode_switch, outcome.advice) = (switch, advice);
        }
    }

    fn snapshot(&self) -> Arc<Names> {
        Arc::clone(&self.lock().names)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn follow_the_mode(&mut self) {
        self.kit = self.steering.steer(self.given.clone());
    }
}

/// What a program changes in its session.
pub(super) struct Update {
    session: Session,
    /// The mode that has allowed what lands along with it.
    mode: Option<String>,
    /// What the names that it depends on stood for.
    seen: Arc<BTreeMap<String, Option<Entry>>>,
    changes: BTreeMap<String, Option<Entry>>,
}

impl Update {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Makes the changes and the commit, both or neither. A commit calls none of the host's code.
    pub fn along_with<T>(
        &self,
        commit: impl FnOnce() -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        let mut state = self.session.lock();
        let names = self.applied_to(&state.names, &state.kit)?;
        let committed = commit()?;
        state.names = Arc::new(names);
        Ok(committed)
    }

    fn applied_to(&self, old: &Names, kit: &Kit) -> Result<Names, RunError> {
        ensure_mode(kit, self.mode.as_deref())?;
        ensure_unchanged(old, &self.seen)?;
        let mut new = old.clone();
        for (name, entry) in &self.changes {
            match entry {
                Some(entry) => new.insert((**name).into(), entry.clone()),
                None => new.remove(&**name),
            };
        }
        let mut tested = foldhash::HashSet::default();
        for name in self.changes.keys() {
            if let Some(Entry::Value(bundle, member)) = old.get(&**name)
                && bundle.group.class_name(bundle.item(*member)).is_some()
                && tested.insert(Arc::as_ptr(bundle).addr())
            {
                bundle.drop_orphans(&mut new);
            }
        }
        let bytes = names::bytes(&new);
        // A session whose limit was lowered may still shrink.
        match bytes > kit.limits().max_memory && bytes > names::bytes(old) {
            true => Err(overfull(kit)),
            false => Ok(new),
        }
    }
}

/// What one mode has allowed must not happen in another.
fn ensure_mode(kit: &Kit, graded_in: Option<&str>) -> Result<(), RunError> {
    match kit
        .mode()
        .filter(|now| graded_in.is_some_and(|then| then != *now))
    {
        None => Ok(()),
        Some(now) => Err(RunError::new(
            Status::Conflict,
            format!(
                "the session has gone into the mode `{now}` since this program was graded; make the program again"
            ),
        )),
    }
}

fn ensure_unchanged(names: &Names, seen: &BTreeMap<String, Option<Entry>>) -> Result<(), RunError> {
    match seen
        .iter()
        .find(|(name, entry)| names.get(name.as_str()) != entry.as_ref())
    {
        None => Ok(()),
        Some((name, _)) => Err(RunError::new(
            Status::Conflict,
            format!(
                "`{name}` has changed in the session since this program was graded; make the program again"
            ),
        )),
    }
}

fn overfull(kit: &Kit) -> RunError {
    let most = format_size(kit.limits().max_memory);
    let message = format!(
        "the session would keep more than its limit max_memory ({most}); `del` the large variables that are no longer needed"
    );
    RunError::new(Status::Limit, message)
}

fn budget(kit: &Kit) -> Arc<Budget> {
    Arc::new(Budget::new(kit.limits(), Cancel::default()).fitted_to(runtime::heap_room()))
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("kit", &self.kit())
            .field("names", &self.names())
            .finish()
    }
}

impl fmt::Debug for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.changes.keys()).finish()
    }
}
