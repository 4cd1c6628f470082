//! [`Program`], [`Outcome`] and [`Plan`]. What has a JSON form crosses in it, when it is asked for.

use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyString;
use scantpy::{ProgramBuilder, RunOptions};

use crate::errors::{self, attempt, detached, keywords};
use crate::job::{Done, Job};
use crate::kit::Kit;
use crate::values;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request<'py> {
    text: Bound<'py, PyAny>,
    shell: bool,
    name: Option<String>,
    fix: bool,
    params: Vec<(String, Bound<'py, PyAny>)>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    dry_run: bool,
    args: Vec<String>,
    stdin: PyBackedBytes,
    expect_changes: Option<usize>,
    now: Option<String>,
    labels: Labels,
}

/// What the history is to say of a commit.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Labels {
    message: Option<String>,
    turn: Option<String>,
    conversation: Option<String>,
}

impl From<Labels> for RunOptions {
    fn from(labels: Labels) -> Self {
        let options = (labels.message.into_iter()).fold(Self::default(), Self::message);
        let options = labels.turn.into_iter().fold(options, Self::turn);
        (labels.conversation.into_iter()).fold(options, Self::conversation)
    }
}

impl TryFrom<Options> for RunOptions {
    type Error = PyErr;

    fn try_from(given: Options) -> PyResult<Self> {
        let now = (given
            .now
            .map(|text| text.parse::<scantpy::Now>())
            .transpose())
        .map_err(|why| PyValueError::new_err(format!("cannot use this now: {why}")))?;
        let options = Self::from(given.labels)
            .dry_run(given.dry_run)
            .args(given.args)
            .stdin(&*given.stdin)
            .expect_changes(given.expect_changes);
        Ok(now.into_iter().fold(options, Self::now))
    }
}

#[pyclass(frozen, module = "scantpy._native")]
pub struct Program {
    program: Arc<scantpy::Program>,
    is_shell: bool,
}

impl Program {
    pub fn build(
        py: Python,
        mut builder: ProgramBuilder,
        request: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let Request {
            text,
            shell,
            name,
            fix,
            params,
        } = keywords(request)?;
        builder = name
            .into_iter()
            .fold(builder.fix(fix), ProgramBuilder::name);
        for (name, value) in params {
            builder = builder.value(name, values::from_python(&value)?);
        }
        let whole = text.cast::<PyString>().ok().and_then(|it| it.to_cow().ok());
        let program = match whole {
            Some(text) if !shell => detached(py, || builder.build(&text))?,
            _ => {
                let bytes = bytes_of(&text)?;
                detached(py, || match shell {
                    true => builder.build_shell(&bytes),
                    false => builder.build_from_bytes(&bytes),
                })?
            }
        };
        Ok(Self {
            program: Arc::new(program),
            is_shell: shell,
        })
    }
}

fn bytes_of(text: &Bound<PyAny>) -> PyResult<PyBackedBytes> {
    let bytes = match text.is_instance_of::<PyString>() {
        // Half of a surrogate pair, from a model's JSON, gets a refusal as bad bytes do.
        true => text.call_method1("encode", ("utf-8", "surrogatepass"))?,
        false => text.clone(),
    };
    bytes.extract().or_else(|_| {
        let kind = text.get_type().name()?;
        let why = format!("a program is its text, as a str or bytes, and not a {kind}");
        Err(PyTypeError::new_err(why))
    })
}

#[pymethods]
impl Program {
    fn grade(&self) -> PyResult<String> {
        errors::json(self.program.grade())
    }

    fn explain(&self, py: Python) -> PyResult<String> {
        detached(py, || self.program.explain())
    }

    fn start(&self, py: Python, job: &Job, options: &Bound<PyAny>) -> PyResult<()> {
        let options: Options = keywords(options)?;
        let (program, options) = (Arc::clone(&self.program), RunOptions::try_from(options)?);
        let run = match self.is_shell {
            true => scantpy::Program::run_shell,
            false => scantpy::Program::run_with,
        };
        job.start(py, move |cancel| {
            Done::Ran(Box::new(run(&program, options.cancel(cancel))))
        })
    }
}

#[pyclass(frozen, module = "scantpy._native")]
pub struct Outcome(pub scantpy::Outcome);

#[pymethods]
impl Outcome {
    fn status(&self) -> PyResult<String> {
        Ok(errors::json(&self.0.status)?.replace('"', ""))
    }

    fn result<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        values::to_python(py, &self.0.result)
    }

    fn plan(&self) -> Option<Plan> {
        self.0.plan().map(|plan| Plan(Arc::new(plan.clone())))
    }

    fn to_json(&self, py: Python) -> PyResult<String> {
        detached(py, || errors::json(&self.0))?
    }
}

#[pyclass(frozen, module = "scantpy._native")]
pub struct Plan(Arc<scantpy::Plan>);

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, kit: &Kit, json: String) -> PyResult<Self> {
        let plan = attempt(py, || scantpy::Plan::from_json(json.as_bytes(), &kit.0))?;
        Ok(Self(Arc::new(plan)))
    }

    fn to_json(&self, py: Python) -> PyResult<String> {
        detached(py, || self.0.to_json())
    }

    fn diff(&self, py: Python) -> PyResult<String> {
        detached(py, || self.0.diff())
    }

    fn contents(&self, py: Python) -> PyResult<String> {
        let plan = &self.0;
        let contents =
            || serde_json::json!({"changes": plan.changes(), "deferred": plan.deferred()});
        detached(py, || contents().to_string())
    }

    fn start(&self, py: Python, job: &Job, labels: &Bound<PyAny>) -> PyResult<()> {
        let labels: Labels = keywords(labels)?;
        let (plan, options) = (Arc::clone(&self.0), RunOptions::from(labels));
        job.start(py, move |cancel| {
            Done::Applied(Box::new(plan.apply_with(options.cancel(cancel))))
        })
    }
}
