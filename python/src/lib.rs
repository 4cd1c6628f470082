//! `scantpy._native`: the library's types for Python, with little logic of their own.
//! `_native.pyi` declares them, and the package beside it is what users see. Options come in as dicts,
//! and what has a JSON form goes out in it.
//!
//! Two rules keep the interpreter safe. No Python object is held here, and no Python code runs on a
//! thread or a stack of ours: a run is a [`job::Job`], which asks its caller to call each tool.

mod errors;
mod job;
mod kit;
mod program;
mod tool;
mod values;
mod worker;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::job::Job;
    #[pymodule_export]
    use crate::kit::{Kit, Session};
    #[pymodule_export]
    use crate::program::{Outcome, Plan, Program};
    #[pymodule_export]
    use crate::worker::end_idle_threads;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
