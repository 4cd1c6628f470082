//! [`Path`]: `pathlib.Path` as on POSIX, without the methods that touch files. `fix` turns those
//! into tool calls.

mod matching;
mod parents;

use std::fmt::Write;

use self::parents::Parents;
use super::os::{self, assemble, names, shared, split_root};
use crate::runtime::prelude::*;

/// The builtin `Path`. Its instances are of the class that extends it.
pub static PATH: Type = Type {
    module: Some("pathlib._local"),
    constructor: Some(native!("Path" => (Path::joined)(*args))),
    methods: natives! {
        "as_posix" => (|path: &Path| path.0.clone())(self),
        as_uri(self),
        "is_absolute" => (|path: &Path| !path.root().is_empty())(self),
        "is_reserved" => (|_: &Path| false)(self),
        absolute(vm, self),
        joinpath(self, *pathsegments),
        "with_segments" => (|_: &Path, segments| Path::joined(segments))(self, *pathsegments),
        "with_name" => (Path::with_name)(self, name),
        with_stem(self, stem),
        with_suffix(self, suffix),
        relative_to(self, other, /, *more, walk_up = false),
        is_relative_to(self, other, /, *more),
        "match" => (matching::match_end)(self, path_pattern, *, case_sensitive = None),
        "full_match" => (matching::match_whole)(self, pattern, *, case_sensitive = None),
    },
    getters: natives! {
        "drive" => (|_: &Path| "")(self),
        "root" => (Path::root)(self),
        "anchor" => (Path::root)(self),
        "parts" => (|path: &Path| {
            meter::reserve_values(path.0.len()).map(|()| Value::tuple(path.parts()))
        })(self),
        "parent" => (|path: &Path| path.ancestor(1))(self),
        "parents" => (Parents::of)(self),
        "name" => (Path::name)(self),
        "stem" => (|path: &Path| Value::from(path.split_name().0))(self),
        "suffix" => (|path: &Path| Value::from(path.split_name().1))(self),
        suffixes(self),
    },
    static_methods: natives! { "cwd" => (|vm| os::getcwd(vm).map(|root| Path::parse(&root)))(vm) },
    ..Type::named("Path")
};

static POSIX_PATH: Type = Type {
    module: Some("pathlib._local"),
    constructor: Some(native!("PosixPath" => (Path::joined)(*args))),
    ..Type::extending("PosixPath", &PATH)
};

/// A path, spelt as `str()` gives it: no empty name, no `.` but by itself, and no slash after the
/// last name.
#[derive(Clone)]
pub struct Path(Str);

impl Path {
    pub fn parse(text: &str) -> Path {
        meter::charge_later(8 * text.len());
        let (root, rest) = split_root(text);
        Path(assemble(root, names(rest)).into())
    }

    fn joined<'a>(segments: impl IntoIterator<Item = &'a Value>) -> Result<Path> {
        let mut text = String::new();
        for segment in segments {
            let segment = segment.path_text().ok_or_else(|| {
                Error::type_error(format!(
                    "argument should be a str or an os.PathLike object where __fspath__ \
                     returns a str, not '{}'",
                    segment.class().short_name()
                ))
            })?;
            meter::reserve(text.len() + segment.len())?;
            meter::charge_bytes(segment.len())?;
            os::push(&mut text, &segment);
        }
        Ok(Path::parse(&text))
    }

    fn root(&self) -> &str {
        split_root(&self.0).0
    }

    fn names(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        meter::charge_later(8 * self.0.len());
        names(&self.0)
    }

    fn parts(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        Some(self.root())
            .filter(|root| !root.is_empty())
            .into_iter()
            .chain(self.names())
    }

    fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    /// The stem and the suffix.
    fn split_name(&self) -> (&str, &str) {
        let name = self.name();
        name.split_at(
            name.rfind('.')
                .filter(|&dot| dot > 0 && dot + 1 < name.len())
                .unwrap_or(name.len()),
        )
    }

    /// The path without its last `steps` names.
    fn ancestor(&self, steps: usize) -> Path {
        let kept = self.names().count().saturating_sub(steps);
        Path(assemble(self.root(), self.names().take(kept)).into())
    }

    fn with_name(&self, name: &str) -> Result<Path> {
        if matches!(name, "" | ".") || name.contains('/') {
            return Err(Error::value_error(format!("Invalid name {}", quoted(name))));
        }
        let folder = &self.0[..self.0.len() - self.own_name()?.len()];
        Ok(Path(Str::concat(&[folder, name])?))
    }

    /// The name, for a method that needs one.
    fn own_name(&self) -> Result<&str> {
        Some(self.name())
            .filter(|name| !name.is_empty())
            .ok_or_else(|| self.complain("has an empty name"))
    }

    fn complain(&self, fault: &str) -> Error {
        Error::value_error(format!("PosixPath({}) {fault}", quoted(&self.0)))
    }

    fn is_within(&self, folder: &Path) -> bool {
        self.root() == folder.root()
            && shared(self.names(), folder.names()) == folder.names().count()
    }
}

fn quoted(text: &str) -> String {
    format!("{:?}", Value::from(text))
}

fn as_uri(path: &Path) -> Result<String> {
    if path.root().is_empty() {
        return Err(Error::value_error(
            "relative path can't be expressed as a file URI",
        ));
    }
    meter::reserve(3 * path.0.len())?;
    let mut uri = "file://".to_owned();
    for byte in path.0.bytes() {
        if byte.is_ascii_alphanumeric() || b"/_.-~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            // Writing to a `String` cannot fail.
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    Ok(uri)
}

fn absolute(vm: &mut Vm, path: &Path) -> Result<Path> {
    if path.root().is_empty() {
        Path::joined(&[os::getcwd(vm)?.into(), (&path.0).into()])
    } else {
        Ok(path.clone())
    }
}

fn joinpath(path: &Path, segments: &[Value]) -> Result<Path> {
    Path::joined([&Value::from(&path.0)].into_iter().chain(segments))
}

fn with_stem(path: &Path, stem: &str) -> Result<Path> {
    match path.split_name() {
        (_, suffix) if stem.is_empty() && !suffix.is_empty() => {
            Err(path.complain("has a non-empty suffix"))
        }
        (_, suffix) => path.with_name(&Str::concat(&[stem, suffix])?),
    }
}

fn with_suffix(path: &Path, suffix: &str) -> Result<Path> {
    path.own_name()?;
    if suffix == "." || !suffix.is_empty() && !suffix.starts_with('.') {
        return Err(Error::value_error(format!(
            "Invalid suffix {}",
            quoted(suffix)
        )));
    }
    path.with_name(&Str::concat(&[path.split_name().0, suffix])?)
}

fn suffixes(path: &Path) -> Result<List> {
    let suffixes = List::new();
    if !path.name().ends_with('.') {
        let mut words = path.name().trim_start_matches('.').split('.').skip(1);
        words.try_for_each(|word| suffixes.push(Str::concat(&[".", word])?.into()))?;
    }
    Ok(suffixes)
}

fn is_relative_to(path: &Path, other: &Value, more: &[Value]) -> Result<bool> {
    Ok(path.is_within(&Path::joined([other].into_iter().chain(more))?))
}

fn relative_to(path: &Path, other: &Value, more: &[Value], walk_up: bool) -> Result<Path> {
    let base = Path::joined([other].into_iter().chain(more))?;
    let same_root = path.root() == base.root();
    let common = if same_root {
        shared(path.names(), base.names())
    } else {
        0
    };
    let climbed = base.names().skip(common);
    let fault = if !walk_up && !path.is_within(&base) {
        format!(
            "{} is not in the subpath of {}",
            quoted(&path.0),
            quoted(&base.0)
        )
    } else if climbed.clone().any(|name| name == "..") {
        format!("'..' segment in {} cannot be walked", quoted(&base.0))
    } else if !same_root {
        format!(
            "{} and {} have different anchors",
            quoted(&path.0),
            quoted(&base.0)
        )
    } else {
        return Ok(Path(
            assemble("", climbed.map(|_| "..").chain(path.names().skip(common))).into(),
        ));
    };
    Err(Error::value_error(fault))
}

impl Instance for Path {
    const NAME: &'static str = "Path";
}

impl Object for Path {
    fn class(&self) -> &'static Type {
        &POSIX_PATH
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "PosixPath({})", quoted(&self.0));
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        out.push(&self.0);
        Ok(())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Ok(Some(self.0.hash_code()))
    }

    /// Paths are ordered name by name, so `a/b` comes before `a-b`.
    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        meter::charge_bytes(self.0.len())?;
        Ok(other
            .downcast::<Path>()
            .map(|other| op.holds(self.0.split('/').cmp(other.0.split('/')))))
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        let joins =
            op == BinaryOp::Div && left.path_text().is_some() && right.path_text().is_some();
        joins
            .then(|| Path::joined([left, right]).map(Value::from))
            .transpose()
    }

    fn path_text(&self) -> Option<Str> {
        Some(self.0.clone())
    }
}
