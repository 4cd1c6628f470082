//! [`Kit`] and [`Session`], which make programs. A kit also leads to the history.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use scantpy::{Commit, UndoOptions};
use serde_json::json;

use crate::errors::{self, attempt, detached, keywords, of_kit};
use crate::job::{Done, Job};
use crate::program::Program;
use crate::tool::{Declaration, Remote};
use crate::values;

/// What the command line's flags say of a kit.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Bounds {
    cwd: Option<PathBuf>,
    mode: Option<String>,
    read: Option<Vec<String>>,
    write: Option<Vec<String>>,
    read_root: Vec<PathBuf>,
    fix: bool,
    max_level: Option<u8>,
    max_steps: Option<u64>,
    max_memory: Option<String>,
    max_output: Option<String>,
    max_tool_calls: Option<u64>,
    timeout: Option<f64>,
}

impl Bounds {
    fn put_on(self, mut kit: scantpy::Kit) -> Result<scantpy::Kit, Box<dyn Error + Send + Sync>> {
        if let Some(level @ 4..) = self.max_level {
            return Err(format!("max_level is from 0 to 3, not {level}").into());
        }
        let mut limits = kit.limits();
        let size = |text: Option<String>| text.as_deref().map(scantpy::parse_size).transpose();
        limits.max_steps = self.max_steps.unwrap_or(limits.max_steps);
        limits.max_memory = size(self.max_memory)?.unwrap_or(limits.max_memory);
        limits.max_output = size(self.max_output)?.unwrap_or(limits.max_output);
        limits.max_tool_calls = self.max_tool_calls.unwrap_or(limits.max_tool_calls);
        let timeout: Option<Duration> = self.timeout.map(scantpy::seconds).transpose()?;
        limits.timeout = timeout.unwrap_or(limits.timeout);
        kit = (kit.with_limits(limits)).with_max_level(self.max_level.unwrap_or(u8::MAX));
        if let Some(mode) = self.mode {
            kit = kit.with_mode(&mode)?;
        }
        if let Some(globs) = self.read {
            kit = kit.with_read_scope(&globs)?;
        }
        if let Some(globs) = self.write {
            kit = kit.with_write_scope(&globs)?;
        }
        if self.fix {
            kit = kit.with_fix();
        }
        kit = (self.read_root.iter()).try_fold(kit, scantpy::Kit::with_read_root)?;
        Ok(self.cwd.iter().try_fold(kit, scantpy::Kit::with_cwd)?)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Undoing {
    is_redo: bool,
    commit: Option<u64>,
    turn: Option<String>,
    last_turn: bool,
    conversation: Option<String>,
    dry_run: bool,
    force: bool,
}

#[pyclass(frozen, module = "scantpy._native")]
pub struct Kit(pub scantpy::Kit);

#[pymethods]
impl Kit {
    #[new]
    fn new(py: Python, name: String, root: PathBuf, bounds: &Bound<PyAny>) -> PyResult<Self> {
        let bounds: Bounds = keywords(bounds).map_err(|why| of_kit(why.value(py)))?;
        let kit = detached(py, || bounds.put_on(scantpy::Kit::load(&name, root)?))?;
        kit.map(Self).map_err(of_kit)
    }

    #[staticmethod]
    fn sync(py: Python, name: String, root: PathBuf) -> PyResult<String> {
        detached(py, || scantpy::Kit::sync(&name, root))?.map_err(of_kit)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn root(&self) -> PathBuf {
        self.0.root().to_owned()
    }

    #[getter]
    fn mode(&self) -> Option<&str> {
        self.0.mode()
    }

    #[getter]
    fn modes(&self) -> Vec<&str> {
        self.0.modes().collect()
    }

    fn with_fix(&self) -> Self {
        Self(self.0.clone().with_fix())
    }

    fn with_tool(&self, declaration: Declaration) -> PyResult<Self> {
        let kit = self.0.clone().with_tool(Remote::new(declaration)?);
        kit.map(Self).map_err(of_kit)
    }

    fn prompt(&self) -> String {
        self.0.prompt()
    }

    fn program(&self, py: Python, request: &Bound<PyAny>) -> PyResult<Program> {
        Program::build(py, scantpy::Program::builder(&self.0), request)
    }

    fn session(&self) -> Session {
        Session(self.0.session())
    }

    fn log(&self, py: Python) -> PyResult<String> {
        let history = attempt(py, || self.0.log())?;
        let commits = Vec::from_iter(history.commits.iter().map(commit_json));
        errors::json(&json!({"commits": commits, "warnings": history.warnings}))
    }

    fn show(&self, py: Python, id: u64) -> PyResult<String> {
        let shown = attempt(py, || self.0.show(id))?;
        let mut all = commit_json(&shown.commit);
        all["text"] = shown.commit.text.into();
        all["grade"] = json!(shown.commit.grade);
        all["undone"] = shown.commit.undone.into();
        all["diff"] = shown.diff.into();
        all["warnings"] = shown.warnings.into();
        errors::json(&all)
    }

    fn undo(&self, py: Python, job: &Job, undoing: &Bound<PyAny>) -> PyResult<()> {
        let undoing: Undoing = keywords(undoing)?;
        let mut options = (UndoOptions::default().dry_run(undoing.dry_run)).force(undoing.force);
        options = undoing
            .commit
            .into_iter()
            .fold(options, UndoOptions::commit);
        options = undoing.turn.into_iter().fold(options, UndoOptions::turn);
        options = (undoing.conversation.into_iter()).fold(options, UndoOptions::conversation);
        if undoing.last_turn {
            options = options.last_turn();
        }
        let kit = self.0.clone();
        job.start(py, move |cancel| {
            Done::Applied(Box::new(match undoing.is_redo {
                true => kit.redo_with(options.cancel(cancel)),
                false => kit.undo_with(options.cancel(cancel)),
            }))
        })
    }
}

fn commit_json(commit: &Commit) -> serde_json::Value {
    let time = jiff::Timestamp::from_second(commit.time.cast_signed()).unwrap_or_default();
    let time = time.to_string();
    json!({
        "id": commit.id, "time": time, "message": commit.message, "program": commit.program,
        "turn": commit.turn, "conversation": commit.conversation, "changes": commit.changes,
    })
}

/// Its lock is held during a commit, so nothing here waits for it with the GIL.
#[pyclass(frozen, module = "scantpy._native")]
pub struct Session(scantpy::Session);

#[pymethods]
impl Session {
    fn program(&self, py: Python, kit: &Kit, request: &Bound<PyAny>) -> PyResult<Program> {
        let builder = detached(py, || {
            self.0.set_kit(kit.0.clone());
            self.0.builder()
        });
        Program::build(py, builder?, request)
    }

    /// The harness's kit, which may have gained tools, in the session's mode.
    fn steered(&self, py: Python, kit: &Kit) -> PyResult<Kit> {
        detached(py, || {
            self.0.set_kit(kit.0.clone());
            Kit(self.0.kit())
        })
    }

    fn change_mode(&self, py: Python, kit: &Kit, mode: String, reason: String) -> PyResult<String> {
        let switch = detached(py, || {
            self.0.set_kit(kit.0.clone());
            self.0.change_mode(&mode, &reason)
        });
        errors::json(&switch?.map_err(of_kit)?)
    }

    fn mode_log(&self, py: Python, task_id: String) -> PyResult<String> {
        detached(py, || self.0.mode_log(&task_id))
    }

    fn names(&self, py: Python) -> PyResult<Vec<String>> {
        detached(py, || self.0.names())
    }

    fn get<'py>(&self, py: Python<'py>, name: String) -> PyResult<Bound<'py, PyAny>> {
        let value = detached(py, || self.0.get(&name))?;
        values::to_python(py, &value.ok_or_else(|| PyKeyError::new_err(name))?)
    }

    fn set(&self, py: Python, name: String, value: &Bound<PyAny>) -> PyResult<()> {
        let value = values::from_python(value)?;
        attempt(py, || self.0.set(&name, value))
    }
}
