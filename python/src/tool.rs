//! [`Remote`]: a tool whose function is in Python. It holds only the declaration.

use std::path::PathBuf;
use std::time::Instant;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use scantpy::{Context, Effect, ErrorClass, Param, Signature, Tool, ToolError, Type, Value};

use crate::{errors, job, values};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Declaration<'py> {
    name: String,
    doc: String,
    effect: String,
    deferred: bool,
    parameters: Vec<Parameter<'py>>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Parameter<'py> {
    name: String,
    kind: String,
    nullable: bool,
    keyword_only: bool,
    required: bool,
    default: Bound<'py, PyAny>,
}

pub struct Remote {
    signature: Signature,
    /// For each parameter, whether it holds a path or a list of them.
    are_paths: Vec<bool>,
}

impl Remote {
    pub fn new(declared: Declaration) -> PyResult<Self> {
        let effect = match &*declared.effect {
            "pure" => Effect::Pure,
            "read" => Effect::Read,
            "run" => Effect::Run,
            "write" => Effect::Write,
            other => {
                return Err(errors::of_kit(format!(
                    "`{other}` is not an effect; write pure, read, run or write"
                )));
            }
        };
        let mut signature = Signature::new(declared.name, declared.doc).effect(effect);
        let mut are_paths = Vec::new();
        for param in declared.parameters {
            let (kind, is_path) = match &*param.kind {
                "list" => (Type::List, false),
                "path" => (Type::Path, true),
                "paths" => (Type::List, true),
                _ => (Type::Any, false),
            };
            let default = (!param.required).then(|| values::from_python(&param.default));
            let default = default.transpose().map_err(|why| {
                let (name, why) = (&param.name, why.value(param.default.py()));
                errors::of_kit(format!("cannot declare the default of `{name}`: {why}"))
            })?;
            signature = signature.with_param(Param {
                name: param.name.clone().into(),
                kind,
                default,
                nullable: param.nullable,
                keyword_only: param.keyword_only,
            });
            // The function can open what it is given, whatever its effect is said to be.
            if is_path {
                signature = signature.reads(param.name.clone());
            }
            if is_path && effect == Effect::Write {
                signature = signature.writes(param.name);
            }
            are_paths.push(is_path);
        }
        if declared.deferred {
            signature = signature.deferred();
        }
        Ok(Self {
            signature,
            are_paths,
        })
    }

    /// A function or a generator would pass for the `str` that shows it.
    fn ensure_data(&self, args: &[Value]) -> Result<(), ToolError> {
        let Some(shown) = args.iter().find_map(values::find_opaque) else {
            return Ok(());
        };
        let why = format!("{}() takes only data, not {shown}", self.signature.name());
        Err(ToolError::new(ErrorClass::TypeError, why))
    }
}

impl Tool for Remote {
    fn signature(&self) -> Signature {
        self.signature.clone()
    }

    fn call_with(&self, cx: &mut Context, args: Vec<Value>) -> Result<Value, ToolError> {
        cx.check()?;
        self.ensure_data(&args)?;
        let name = self.signature.name();
        let args = args.into_iter().zip(&self.are_paths);
        let args = args.map(|(value, is_path)| match value {
            Value::Str(_) if *is_path => locate(cx, name, &value).map(Argument::Path),
            Value::List(paths) if *is_path => {
                let located = paths.iter().map(|path| locate(cx, name, path));
                located.collect::<Result<_, _>>().map(Argument::Paths)
            }
            data => Ok(Argument::Data(data)),
        });
        job::ask(Call {
            tool: name.to_owned(),
            args: args.collect::<Result<_, _>>()?,
            deadline: cx.deadline(),
            only_checks: false,
        })
    }

    fn admit(&self, args: &[Value]) -> Result<(), ToolError> {
        self.ensure_data(args)?;
        let call = Call {
            tool: self.signature.name().to_owned(),
            args: args.iter().cloned().map(Argument::Data).collect(),
            deadline: None,
            only_checks: true,
        };
        job::ask(call).map(drop)
    }
}

fn locate(cx: &mut Context, tool: &str, path: &Value) -> Result<PathBuf, ToolError> {
    // `Path("")` is the current folder, for which the scope was not asked.
    let Some(path) = path.as_str().filter(|path| !path.is_empty()) else {
        let why = format!("{tool}() was given an empty path");
        return Err(ToolError::new(ErrorClass::FileNotFoundError, why));
    };
    if cx.is_pending(path) {
        cx.warn(format!(
            "{tool} saw {path} as it is on the disk, without this program's edits"
        ));
    }
    Ok(cx.locate(path))
}

pub struct Call {
    tool: String,
    args: Vec<Argument>,
    deadline: Option<Instant>,
    /// Whether to check the arguments, and not to call the function.
    only_checks: bool,
}

enum Argument {
    Data(Value),
    Path(PathBuf),
    Paths(Vec<PathBuf>),
}

impl Call {
    /// The tool's name, its arguments, the seconds that the run has left, and `only_checks`.
    pub fn into_python(self, py: Python) -> PyResult<Bound<PyAny>> {
        let args = self.args.into_iter().map(|arg| match arg {
            Argument::Data(value) => values::to_python(py, &value),
            Argument::Path(path) => path.into_bound_py_any(py),
            Argument::Paths(paths) => paths.into_bound_py_any(py),
        });
        let args: Vec<_> = args.collect::<PyResult<_>>()?;
        let left = |end: Instant| end.saturating_duration_since(Instant::now()).as_secs_f64();
        (self.tool, args, self.deadline.map(left), self.only_checks).into_bound_py_any(py)
    }
}

/// An exception that a tool raised.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Failure<'py> {
    /// That of its own class.
    name: String,
    /// The standard classes that it belongs to, the nearest first.
    classes: Vec<String>,
    message: String,
    args: Vec<Bound<'py, PyAny>>,
    /// An `OSError`'s `errno`, `strerror` and `filename`.
    os: Option<(i32, String, Option<String>)>,
}

impl From<Failure<'_>> for ToolError {
    fn from(failure: Failure) -> Self {
        let mut classes = failure.classes.iter();
        let known = classes.find_map(|name| Some((name, ErrorClass::named(name)?)));
        let class = known.map_or(ErrorClass::Exception, |(_, class)| class);
        let is_standard = known.is_some_and(|(name, _)| *name == failure.name);
        let message = match is_standard {
            true => failure.message,
            false => format!("{}: {}", failure.name, failure.message),
        };
        let mut error = Self::new(class, message);
        if let Self::Raise(raise) = &mut error {
            if let Some((errno, strerror, filename)) = failure.os {
                (raise.errno, raise.message, raise.filename) = (Some(errno), strerror, filename);
            } else if let ([only], true) = (&failure.args[..], is_standard) {
                raise.argument = values::from_python(only).ok();
            }
        }
        error
    }
}
