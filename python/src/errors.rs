//! The library's errors, and its panics, as the exceptions of `scantpy._errors`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use scantpy::{Applied, RunError};
use serde_json::json;

pyo3::import_exception!(scantpy._errors, Error);
pyo3::import_exception!(scantpy._errors, KitError);

pub fn of_kit(error: impl ToString) -> PyErr {
    KitError::new_err(error.to_string())
}

pub fn of_run(py: Python, error: &RunError) -> PyErr {
    let details = json!({
        "type": error.kind, "message": error.message, "status": error.status,
        "applied": error.applied().map(applied_json),
    });
    let made = (py.import("scantpy._errors"))
        .and_then(|module| module.call_method1("from_json", (details.to_string(),)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub fn applied_json(applied: &Applied) -> serde_json::Value {
    json!({
        "changes": applied.changes, "commit": applied.commit, "commits": applied.commits,
        "deferred": applied.deferred, "diff": applied.diff, "warnings": applied.warnings,
    })
}

pub fn internal(message: impl Into<String>) -> PyErr {
    Error::new_err(message.into())
}

pub fn panicked() -> PyErr {
    internal("scantpy failed; please report it, with the program")
}

/// Does work of the library's on this thread, without the GIL.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    py.detach(|| catch_unwind(AssertUnwindSafe(work)))
        .map_err(|_| panicked())
}

/// As [`detached`], for work that can fail.
pub fn attempt<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T, RunError> + Send,
) -> PyResult<T> {
    detached(py, work)?.map_err(|error| of_run(py, &error))
}

/// Reads a dict of a caller's keywords. A failure names the keyword, where PyO3 names our struct.
pub fn keywords<'py, T>(given: &Bound<'py, PyAny>) -> PyResult<T>
where
    T: for<'a> FromPyObject<'a, 'py, Error = PyErr>,
{
    let py = given.py();
    given.extract().map_err(|mut error: PyErr| {
        let mut keyword = String::new();
        while let Some(cause) = error.cause(py) {
            if let Some((_, field)) = error.value(py).to_string().rsplit_once('.') {
                field.clone_into(&mut keyword);
            }
            error = cause;
        }
        PyTypeError::new_err(format!("cannot use this {keyword}: {}", error.value(py)))
    })
}

pub fn json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|why| internal(why.to_string()))
}
