//! The parts of `os` and `os.path` that only work on the spelling of a path, as on POSIX.
//!
//! The current folder is the run's root. `path` builds `Path` on the same helpers.

use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    functions: natives! {
        "fspath" => (|path: Spelt| path.like(&path.text))(path),
        getcwd(vm),
    },
    values: natives! {
        "path" => (|| &PATH)(),
        "sep" => (|| '/')(),
        "altsep" => (|| Value::None)(),
        "SEEK_SET" => (|| 0)(),
        "SEEK_CUR" => (|| 1)(),
        "SEEK_END" => (|| 2)(),
        "linesep" => (|| '\n')(),
        "pathsep" => (|| ':')(),
        "extsep" => (|| '.')(),
        "curdir" => (|| '.')(),
        "pardir" => (|| "..")(),
    },
    types: &[&super::dir_entry::DIR_ENTRY],
    ..Module::named("os")
};

pub static PATH: Module = Module {
    functions: natives! {
        join(a, *p),
        "split" => (|p: Spelt| p.pair(split(&p.text)))(p),
        "splitext" => (|p: Spelt| p.pair(split_extension(&p.text)))(p),
        "splitdrive" => (|p: Spelt| p.pair(("", &p.text)))(p),
        splitroot(path),
        "basename" => (|p: Spelt| p.like(split(&p.text).1))(p),
        "dirname" => (|p: Spelt| p.like(split(&p.text).0))(p),
        "isabs" => (|s: Spelt| s.text.starts_with('/'))(s),
        "normcase" => (|s: Spelt| s.like(&s.text))(s),
        "normpath" => (|path: Spelt| path.like(&normalize(&path.text)))(path),
        abspath(vm, path),
        relpath(vm, path, start = None),
        commonpath(vm, paths),
        commonprefix(vm, m),
    },
    values: natives! {
        "sep" => (|| '/')(),
        "altsep" => (|| Value::None)(),
        "pathsep" => (|| ':')(),
        "extsep" => (|| '.')(),
        "curdir" => (|| '.')(),
        "pardir" => (|| "..")(),
    },
    ..Module::named("posixpath")
};

/// A path argument. Each byte of a `bytes` is held as one character, so that one function serves
/// both types.
struct Spelt {
    text: Str,
    is_bytes: bool,
}

impl Spelt {
    /// Charges for one pass over the text, so that no function needs to.
    fn of(value: &Value) -> Result<Option<Spelt>> {
        let (text, is_bytes) = match value {
            Value::Bytes(bytes) => {
                meter::reserve(2 * bytes.len())?;
                (
                    Some(
                        bytes
                            .iter()
                            .copied()
                            .map(char::from)
                            .collect::<String>()
                            .into(),
                    ),
                    true,
                )
            }
            _ => (value.path_text(), false),
        };
        text.map(|text| meter::charge(text.len() / 8).map(|()| Spelt { text, is_bytes }))
            .transpose()
    }

    fn expected(value: &Value) -> Result<Spelt> {
        let given = value.short_type_name();
        Spelt::of(value)?.ok_or_else(|| {
            Error::type_error(format!(
                "expected str, bytes or os.PathLike object, not {given}"
            ))
        })
    }

    /// `text` in this argument's type.
    fn like(&self, text: &str) -> Value {
        if self.is_bytes {
            Bytes::from(text.chars().map(|c| c as u8).collect::<Vec<u8>>()).into()
        } else {
            text.into()
        }
    }

    fn pair(&self, (first, second): (&str, &str)) -> (Value, Value) {
        (self.like(first), self.like(second))
    }

    /// The text of another argument, which must be of the same type.
    fn alike<'a>(&self, other: &'a Spelt) -> Result<&'a str> {
        if self.is_bytes != other.is_bytes {
            return Err(Error::type_error(
                "Can't mix strings and bytes in path components",
            ));
        }
        Ok(&other.text)
    }
}

impl FromArg<'_> for Spelt {
    fn from_arg(value: &Value, _: Place) -> Result<Spelt> {
        Spelt::expected(value)
    }
}

/// The leading slashes that count, and the rest. POSIX lets exactly two mean something else than
/// one.
pub(super) fn split_root(path: &str) -> (&str, &str) {
    path.split_at(match path.as_bytes() {
        [b'/', b'/'] | [b'/', b'/', ..=b'.' | b'0'.., ..] => 2,
        [b'/', ..] => 1,
        _ => 0,
    })
}

/// The names in a path, without `.`.
pub(super) fn names(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

/// Adds `tail` as `os.path.join` does.
pub(super) fn push(path: &mut String, tail: &str) {
    if tail.starts_with('/') {
        path.clear();
    } else if !path.is_empty() && !path.ends_with('/') {
        path.push('/');
    }
    path.push_str(tail);
}

/// The path made of `root` and `names`. That of nothing is `.`.
pub(super) fn assemble<'a>(root: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let mut path = root.to_owned();
    names.into_iter().for_each(|name| push(&mut path, name));
    if path.is_empty() {
        ".".to_owned()
    } else {
        path
    }
}

/// How many items two sequences begin with alike.
pub(super) fn shared<T: PartialEq>(
    a: impl Iterator<Item = T>,
    b: impl Iterator<Item = T>,
) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

pub(super) fn getcwd(vm: &mut Vm) -> Result<String> {
    let root = vm.host.root().map(str::to_owned);
    root.ok_or_else(|| {
        Error::value_error("this run has no current folder; use paths relative to the root")
    })
}

fn join(first: Spelt, rest: &[Value]) -> Result<Value> {
    let mut path = first.text.to_string();
    for part in rest {
        let part = Spelt::of(part)?.ok_or_else(|| {
            let given = part.short_type_name();
            Error::type_error(format!(
                "join() argument must be str, bytes, or os.PathLike object, not '{given}'"
            ))
        })?;
        meter::reserve(path.len() + part.text.len())?;
        push(&mut path, first.alike(&part)?);
    }
    Ok(first.like(&path))
}

pub(super) fn split(path: &str) -> (&str, &str) {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    (
        Some(folder.trim_end_matches('/'))
            .filter(|rest| !rest.is_empty())
            .unwrap_or(folder),
        name,
    )
}

fn split_extension(path: &str) -> (&str, &str) {
    let name = split(path).1.trim_start_matches('.');
    path.split_at(path.len() - name.rfind('.').map_or(0, |dot| name.len() - dot))
}

fn splitroot(path: Spelt) -> (Value, Value, Value) {
    let (root, rest) = path.pair(split_root(&path.text));
    (path.like(""), root, rest)
}

fn normalize(path: &str) -> String {
    let (root, rest) = split_root(path);
    let mut kept = String::with_capacity(rest.len());
    // The names in `kept` that `..` can take back.
    let mut depth = 0;
    for name in names(rest) {
        if name != ".." {
            push(&mut kept, name);
            depth += 1;
        } else if depth > 0 {
            kept.truncate(kept.rfind('/').unwrap_or(0));
            depth -= 1;
        } else if root.is_empty() {
            push(&mut kept, name);
        }
    }
    assemble(root, names(&kept))
}

fn absolute(vm: &mut Vm, path: &str, is_bytes: bool) -> Result<String> {
    let mut whole = if path.starts_with('/') {
        String::new()
    } else {
        getcwd(vm)?
    };
    if is_bytes {
        whole = whole.bytes().map(char::from).collect();
    }
    push(&mut whole, path);
    Ok(normalize(&whole))
}

fn abspath(vm: &mut Vm, path: Spelt) -> Result<Value> {
    Ok(path.like(&absolute(vm, &path.text, path.is_bytes)?))
}

fn relpath(vm: &mut Vm, path: Spelt, start: Option<Spelt>) -> Result<Value> {
    if path.text.is_empty() {
        return Err(Error::value_error("no path specified"));
    }
    let start = start.as_ref().map_or(Ok("."), |start| path.alike(start))?;
    meter::charge((start.len() + path.text.len()) / 2)?;
    meter::reserve(4 * start.len() + 2 * path.text.len())?;
    let (mut from, mut to) = (normalize(start), normalize(&path.text));
    // Between two paths below the current folder, its name does not matter.
    if [&from, &to]
        .iter()
        .any(|it| it.starts_with('/') || names(it).next() == Some(".."))
    {
        (from, to) = (
            absolute(vm, &from, path.is_bytes)?,
            absolute(vm, &to, path.is_bytes)?,
        );
    }
    let common = shared(names(&from), names(&to));
    Ok(path.like(&assemble(
        "",
        names(&from)
            .skip(common)
            .map(|_| "..")
            .chain(names(&to).skip(common)),
    )))
}

fn commonpath(vm: &mut Vm, paths: Iter) -> Result<Value> {
    let paths = paths
        .collect(vm)?
        .iter()
        .map(Spelt::expected)
        .collect::<Result<Vec<_>>>()?;
    let first = paths
        .first()
        .ok_or_else(|| Error::value_error("commonpath() arg is an empty sequence"))?;
    let mut common = usize::MAX;
    for path in &paths {
        meter::charge(path.text.len() / 8)?;
        common = common.min(shared(names(&first.text), names(first.alike(path)?)));
    }
    let is_absolute = first.text.starts_with('/');
    if paths
        .iter()
        .any(|path| path.text.starts_with('/') != is_absolute)
    {
        return Err(Error::value_error("Can't mix absolute and relative paths"));
    }
    let mut path = if is_absolute { "/" } else { "" }.to_owned();
    names(&first.text)
        .take(common)
        .for_each(|name| push(&mut path, name));
    Ok(first.like(&path))
}

/// This also serves for lists of names, so it works on any sequences.
fn commonprefix(vm: &mut Vm, items: &Value) -> Result<Value> {
    if !items.truth() {
        return Ok(Str::empty().into());
    }
    let are_lists = matches!(
        vm.get_item(items, &Value::Int(0))?,
        Value::List(_) | Value::Tuple(_)
    );
    let sequence = |item: Value| {
        if are_lists {
            Ok(item)
        } else {
            Spelt::expected(&item).map(|it| it.like(&it.text))
        }
    };
    let items = items
        .iter()?
        .collect(vm)?
        .into_iter()
        .map(sequence)
        .collect::<Result<Vec<_>>>()?;
    let mut least = items.first().cloned().unwrap_or_default();
    let mut common = least.length()?;
    for item in &items {
        let (ours, theirs) = (least.iter()?, item.iter()?);
        let mut same = 0;
        while same < common
            && let (Some(a), Some(b)) = (ours.next(vm)?, theirs.next(vm)?)
            && a.equals(&b)?
        {
            same += 1;
        }
        common = same;
        if item.less_than(&least)? {
            least = item.clone();
        }
    }
    vm.get_item(
        &least,
        &Slice {
            start: Value::None,
            stop: common.into(),
            step: Value::None,
        }
        .into(),
    )
}
