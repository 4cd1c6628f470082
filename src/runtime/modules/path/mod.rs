//! [`Path`]: `pathlib`'s `PurePath` and `Path` as on POSIX, without the methods that touch files. `fix`
//! turns those into tool calls.

mod matching;
mod parents;

use self::parents::Parents;
use super::os::{self, assemble, names, shared, split_root};
use super::urllib::escaped;
use crate::runtime::prelude::*;

/// The builtin `PurePath`. Its instances are of the class that extends it, as are those of `Path`.
pub static PURE_PATH: Type = Type {
    module: Some("pathlib._local"),
    constructor: Some(native!("PurePath" => pure(*args))),
    methods: natives! {
        "as_posix" => (|path: &Path| path.text.clone())(self),
        as_uri(self),
        "is_absolute" => (|path: &Path| !path.root().is_empty())(self),
        "is_reserved" => (|_: &Path| false)(self),
        joinpath(self, *pathsegments),
        "with_segments" => (|path: &Path, segments| Path::joined(segments).map(|new| path.like(new.text)))(self, *pathsegments),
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
            meter::reserve_values(path.text.len()).map(|()| Value::tuple(path.parts()))
        })(self),
        "parent" => (|path: &Path| path.ancestor(1))(self),
        "parents" => (Parents::of)(self),
        "name" => (Path::name)(self),
        "stem" => (|path: &Path| Value::from(path.split_name().0))(self),
        "suffix" => (|path: &Path| Value::from(path.split_name().1))(self),
        suffixes(self),
    },
    ..Type::named("PurePath")
};

pub static PURE_POSIX_PATH: Type = Type {
    module: Some("pathlib._local"),
    constructor: Some(native!("PurePosixPath" => pure(*args))),
    ..Type::extending("PurePosixPath", &PURE_PATH)
};

pub static PATH: Type = Type {
    module: Some("pathlib._local"),
    constructor: Some(native!("Path" => (Path::joined)(*args))),
    methods: natives! { absolute(vm, self) },
    static_methods: natives! { "cwd" => (|vm| os::getcwd(vm).map(|root| Path::parse(&root)))(vm) },
    ..Type::extending("Path", &PURE_PATH)
};

static POSIX_PATH: Type = Type {
    module: Some("pathlib._local"),
    constructor: Some(native!("PosixPath" => (Path::joined)(*args))),
    mixin: Some(&PURE_POSIX_PATH),
    ..Type::extending("PosixPath", &PATH)
};

#[derive(Clone)]
pub struct Path {
    /// As `str()` gives it: no empty name, no `.` but by itself, and no slash after the last name.
    text: Str,
    pub is_pure: bool,
}

fn pure(segments: &[Value]) -> Result<Path> {
    Ok(Path::joined(segments)?.with_purity(true))
}

impl Path {
    pub fn parse(text: &str) -> Path {
        meter::charge_later(8 * text.len());
        let (root, rest) = split_root(text);
        Path {
            text: assemble(root, names(rest)).into(),
            is_pure: false,
        }
    }

    pub fn with_purity(self, is_pure: bool) -> Path {
        Path { is_pure, ..self }
    }

    /// Another path of the same class.
    fn like(&self, text: impl Into<Str>) -> Path {
        Path {
            text: text.into(),
            is_pure: self.is_pure,
        }
    }

    fn joined<'a>(segments: impl IntoIterator<Item = &'a Value>) -> Result<Path> {
        let mut text = String::new();
        for segment in segments {
            let segment = segment.path_text().ok_or_else(|| {
                Error::type_error(format!(
                    "argument should be a str or an os.PathLike object where __fspath__ \
                     returns a str, not '{}'",
                    segment.short_type_name()
                ))
            })?;
            meter::reserve(text.len() + segment.len())?;
            meter::charge_bytes(segment.len())?;
            os::push(&mut text, &segment);
        }
        Ok(Path::parse(&text))
    }

    fn root(&self) -> &str {
        split_root(&self.text).0
    }

    fn names(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        meter::charge_later(8 * self.text.len());
        names(&self.text)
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
        self.like(assemble(self.root(), self.names().take(kept)))
    }

    fn with_name(&self, name: &str) -> Result<Path> {
        if matches!(name, "" | ".") || name.contains('/') {
            return Err(Error::value_error(format!("Invalid name {}", quoted(name))));
        }
        let folder = &self.text[..self.text.len() - self.own_name()?.len()];
        Ok(self.like(Str::concat(&[folder, name])?))
    }

    /// The name, for a method that needs one.
    fn own_name(&self) -> Result<&str> {
        Some(self.name())
            .filter(|name| !name.is_empty())
            .ok_or_else(|| self.complain("has an empty name"))
    }

    fn complain(&self, fault: &str) -> Error {
        Error::value_error(format!(
            "{}({}) {fault}",
            self.class().name,
            quoted(&self.text)
        ))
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
    Ok("file://".to_owned() + &escaped(path.text.as_bytes(), b"/")?)
}

fn absolute(vm: &mut Vm, path: &Path) -> Result<Path> {
    if path.root().is_empty() {
        Path::joined(&[os::getcwd(vm)?.into(), (&path.text).into()])
    } else {
        Ok(path.clone())
    }
}

fn joinpath(path: &Path, segments: &[Value]) -> Result<Path> {
    let joined = Path::joined([&Value::from(&path.text)].into_iter().chain(segments))?;
    Ok(path.like(joined.text))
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
            quoted(&path.text),
            quoted(&base.text)
        )
    } else if climbed.clone().any(|name| name == "..") {
        format!("'..' segment in {} cannot be walked", quoted(&base.text))
    } else if !same_root {
        format!(
            "{} and {} have different anchors",
            quoted(&path.text),
            quoted(&base.text)
        )
    } else {
        return Ok(path.like(assemble(
            "",
            climbed.map(|_| "..").chain(path.names().skip(common)),
        )));
    };
    Err(Error::value_error(fault))
}

impl Instance for Path {
    const NAME: &'static str = "Path";
}

impl Object for Path {
    fn class(&self) -> &'static Type {
        if self.is_pure {
            &PURE_POSIX_PATH
        } else {
            &POSIX_PATH
        }
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        write!(out, "{}({})", self.class().name, quoted(&self.text));
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        out.push(&self.text);
        Ok(())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Ok(Some(self.text.hash_code()))
    }

    /// Paths are ordered name by name, so `a/b` comes before `a-b`.
    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        meter::charge_bytes(self.text.len())?;
        Ok(other
            .downcast::<Path>()
            .map(|other| op.holds(self.text.split('/').cmp(other.text.split('/')))))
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
            .then(|| Path::joined([left, right]).map(|joined| self.like(joined.text).into()))
            .transpose()
    }

    fn path_text(&self) -> Option<Str> {
        Some(self.text.clone())
    }
}
