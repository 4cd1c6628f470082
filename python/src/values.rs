//! Copies data between Python's objects and the library's [`Value`].

use std::path::PathBuf;

use num_bigint::BigInt;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyMapping, PySet,
    PyString, PyTuple,
};
use scantpy::Value;

/// The bound that the VM puts on data that leaves it.
const MAX_DEPTH: usize = 100;

pub fn from_python(object: &Bound<PyAny>) -> PyResult<Value> {
    copy(object, 0)
}

fn copy(object: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
    if depth > MAX_DEPTH {
        return Err(PyValueError::new_err(format!(
            "a program cannot take data that holds itself or is over {MAX_DEPTH} levels deep"
        )));
    }
    let items = || -> PyResult<Vec<Value>> {
        let items = object.try_iter()?;
        items.map(|item| copy(&item?, depth + 1)).collect()
    };
    Ok(if object.is_none() {
        Value::None
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Value::Bool(flag.is_true())
    } else if object.is_instance_of::<PyInt>() {
        match object.extract() {
            Ok(number) => Value::Int(number),
            Err(_) => Value::BigInt(object.extract::<BigInt>()?.to_string()),
        }
    } else if object.is_instance_of::<PyString>() {
        Value::Str(object.extract()?)
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Value::Float(number.value())
    } else if let Ok(bytes) = object.cast::<PyBytes>() {
        Value::Bytes(bytes.as_bytes().to_vec())
    } else if let Ok(bytes) = object.cast::<PyByteArray>() {
        Value::Bytes(bytes.to_vec())
    } else if object.is_instance_of::<PyTuple>() {
        Value::Tuple(items()?)
    } else if object.is_instance_of::<PyList>()
        || object.is_instance_of::<PySet>()
        || object.is_instance_of::<PyFrozenSet>()
    {
        Value::List(items()?)
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        let pairs = mapping.items()?.into_iter().map(|pair| {
            let (key, value): (Bound<PyAny>, Bound<PyAny>) = pair.extract()?;
            Ok((copy(&key, depth + 1)?, copy(&value, depth + 1)?))
        });
        Value::Dict(pairs.collect::<PyResult<_>>()?)
    } else if let Some(path) = text_of_path(object) {
        Value::Str(path)
    } else {
        return Err(PyTypeError::new_err(format!(
            "a program cannot take a {}; give it None, a bool, a number, a str, bytes or a path, or \
             a list, tuple or dict of those",
            object.get_type().name()?
        )));
    })
}

fn text_of_path(object: &Bound<PyAny>) -> Option<String> {
    let path: PathBuf = object.extract().ok()?;
    path.into_os_string().into_string().ok()
}

/// The `repr` of the first thing within `value` that is not data.
pub fn find_opaque(value: &Value) -> Option<&str> {
    match value {
        Value::Opaque(shown) => Some(shown),
        Value::List(items) | Value::Tuple(items) => items.iter().find_map(find_opaque),
        Value::Dict(pairs) => (pairs.iter()).find_map(|(k, v)| find_opaque(k).or(find_opaque(v))),
        Value::Record(fields) => fields.iter().find_map(|(_, value)| find_opaque(value)),
        _ => None,
    }
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    let all = |items: &[Value]| -> PyResult<Vec<_>> {
        items.iter().map(|item| to_python(py, item)).collect()
    };
    match value {
        Value::None => Ok(py.None().into_bound(py)),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::BigInt(digits) => BigInt::parse_bytes(digits.as_bytes(), 10).into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Str(text) | Value::Opaque(text) => text.into_bound_py_any(py),
        Value::Bytes(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        Value::List(items) => all(items)?.into_bound_py_any(py),
        Value::Tuple(items) => Ok(PyTuple::new(py, all(items)?)?.into_any()),
        Value::Dict(pairs) => {
            let dict = PyDict::new(py);
            for (key, value) in pairs {
                dict.set_item(to_key(py, key)?, to_python(py, value)?)?;
            }
            Ok(dict.into_any())
        }
        Value::Record(fields) => {
            let dict = PyDict::new(py);
            for (name, value) in fields {
                dict.set_item(name, to_python(py, value)?)?;
            }
            Ok(dict.into_any())
        }
        other => crate::errors::json(other)?.into_bound_py_any(py),
    }
}

/// A frozenset or a range leaves a program as a list, which cannot be a key.
fn to_key<'py>(py: Python<'py>, key: &Value) -> PyResult<Bound<'py, PyAny>> {
    let (Value::List(items) | Value::Tuple(items)) = key else {
        return to_python(py, key);
    };
    let items: PyResult<Vec<_>> = items.iter().map(|item| to_key(py, item)).collect();
    Ok(PyTuple::new(py, items?)?.into_any())
}
