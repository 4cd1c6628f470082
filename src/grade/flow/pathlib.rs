//! `Path` with its attributes and methods, and the functions of `os.path`.

use super::arguments::Args;
use super::heap::{Hazard, Kind};
use super::loss::{Loss, Sort};
use super::operators::join_path;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::paths::{self, Splitter};
use crate::grade::text::{self, Makeup, Text, Texts, pieces};

const MAX_PARENTS: usize = 64;

/// Each of `path.parents`, from the nearest on. The program has spelt out none of them.
fn parents(path: &Text) -> Texts {
    let mut all = path
        .exact()
        .map_or(Some(vec![path.clone()]), |path| Text::computed(&path))?;
    for next in 0..MAX_PARENTS {
        let Some(path) = all.get(next) else {
            return Some(all.split_off(1));
        };
        let mut new = paths::parent(path)?;
        // `.` and `/` are their own parents, and so have none.
        new.retain(|parent| {
            !all[1..].contains(parent) && (parent != path || path.exact().is_none())
        });
        all.extend(new);
    }
    None
}

fn path_stem(path: &Text) -> Texts {
    text::each(&paths::name(path)?, |name| {
        paths::stem(name, Splitter::Pathlib)
    })
}

fn path_suffix(path: &Text) -> Texts {
    paths::extension(path, Splitter::Pathlib)
}

/// `path.with_name(name)`, for each of the names.
fn with_names(path: &Text, names: Texts) -> Texts {
    let names = names?;
    text::each(&paths::parent(path)?, |parent| {
        text::each(&names, |name| join_path(parent, name))
    })
}

/// An attribute of a value that is not known.
pub(super) fn lost_attribute(loss: Loss, name: &str, at: At) -> Value {
    let texts = match (loss.sort, name) {
        (Sort::Path, "name" | "stem") => Makeup::ANY.without('/').texts(),
        (Sort::Path, "suffix") => path_suffix(&Text::name()),
        (Sort::Path, "parent") => return loss.giving(Sort::Path),
        _ => return loss.giving(Sort::Any),
    };
    Value::of_texts(texts, Atom::Str, at.span)
}

impl Flow<'_> {
    pub(super) fn path_attribute(&mut self, path: &Text, name: &str, at: At) -> Value {
        let strings = |texts| Value::of_texts(texts, Atom::Str, at.span);
        match name {
            "name" => strings(paths::name(path)),
            "stem" => strings(path_stem(path)),
            "suffix" => strings(path_suffix(path)),
            "suffixes" => self.collection(&strings(path_suffix(&Text::name())), at),
            "parts" => self.path_parts(path, at),
            "parent" => Value::of_texts(paths::parent(path), Atom::Path, at.span),
            "parents" => {
                let parents = parents(path);
                self.heap.toil +=
                    parents.as_ref().map_or(MAX_PARENTS, Vec::len) * (1 + path.path_weight());
                match parents {
                    Some(known) if path.exact().is_some() => {
                        let items =
                            Vec::from_iter(known.into_iter().map(|path| Atom::Path(path).into()));
                        self.heap
                            .sequence(self.site(at, 0), Kind::Tuple, &items, at.span)
                    }
                    any => self.collection(&Value::of_texts(any, Atom::Path, at.span), at),
                }
            }
            _ if self.lacks(&["Path"], name) => Value::Empty,
            _ => at.unmodelled(),
        }
    }

    pub(super) fn path_method(
        &mut self,
        path: &Text,
        name: &str,
        args: &Args,
        at: At,
    ) -> Option<Value> {
        let mut apply = |argument: &Value, operation: &dyn Fn(&Text) -> Texts| {
            self.map_text(argument, operation, Atom::Path, at)
        };
        Some(match (name, &args.positional[..]) {
            ("joinpath", _) if args.named().is_empty() => self.join_paths(
                Atom::Path(path.clone()).into(),
                (args, 0),
                join_path,
                Atom::Path,
                at,
            ),
            _ if !args.names_only(&[]) => return None,
            ("absolute", []) => Value::of_texts(
                join_path(&self.root.as_str().into(), path),
                Atom::Path,
                at.span,
            ),
            ("as_posix", []) => Atom::Str(path.clone()).into(),
            ("with_name", [name]) => {
                apply(name, &|name| with_names(path, Some(vec![name.clone()])))
            }
            ("with_stem", [stem]) => apply(stem, &|stem| {
                with_names(
                    path,
                    text::each(&path_suffix(path)?, |suffix| stem.concat(suffix)),
                )
            }),
            ("with_suffix", [suffix]) => apply(suffix, &|suffix| {
                with_names(
                    path,
                    text::each(&path_stem(path)?, |stem| stem.concat(suffix)),
                )
            }),
            ("relative_to", [folder]) => apply(folder, &|folder| {
                text::each(&paths::normal(folder)?, |folder| paths::below(path, folder))
                    .or_else(|| Some([pieces::tails(path)?, vec![Text::derived(".")]].concat()))
            }),
            _ => return None,
        })
    }

    pub(super) fn path_function(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        if name == "PurePath" {
            self.heap.raise_hazard(Hazard::Pure, at.span);
        }
        let mut apply = |path: &Value, operation: fn(&Text) -> Texts| {
            self.map_text(path, operation, Atom::Str, at)
        };
        // The last name of a path that is not known is any text without a slash.
        let or_a_name = |path: &Value| match path.loss() {
            Some(_) => Value::of_texts(Makeup::ANY.without('/').texts(), Atom::Str, at.span),
            None => path.clone(),
        };
        Some(match (name, &args.positional[..]) {
            ("Path" | "PurePath", _) if args.named().is_empty() => self.join_paths(
                Atom::Path(".".into()).into(),
                (args, 0),
                join_path,
                Atom::Path,
                at,
            ),
            ("os.path.join", given) if args.named().is_empty() => {
                let first = given.first().map_or("".into(), |first| {
                    apply(first, |path| Some(vec![path.clone()]))
                });
                self.join_paths(first, (args, 1), paths::join, Atom::Str, at)
            }
            _ if !args.names_only(&[]) => return None,
            ("os.getcwd", []) => self.root.as_str().into(),
            ("Path.cwd", []) => Atom::Path(self.root.as_str().into()).into(),
            ("os.path.abspath", [path]) => {
                let root = Text::from(self.root.as_str());
                self.map_text(
                    path,
                    |path| text::each(&paths::join(&root, path)?, paths::normpath),
                    Atom::Str,
                    at,
                )
            }
            ("os.DirEntry", [path]) => {
                self.map_text(path, |path| Some(vec![path.clone()]), Atom::Entry, at)
            }
            ("os.fspath", [path]) => apply(path, |path| Some(vec![path.clone()])),
            ("os.path.basename", [path]) => apply(&or_a_name(path), paths::basename),
            ("os.path.dirname", [path]) => apply(path, paths::dirname),
            ("os.path.normpath", [path]) => apply(path, paths::normpath),
            ("os.path.split", [path]) => {
                let halves = [
                    apply(path, paths::dirname),
                    apply(&or_a_name(path), paths::basename),
                ];
                self.tuple(&halves, at)
            }
            ("os.path.splitext", [path]) => {
                let stem = apply(path, |path| paths::stem(path, Splitter::OsPath));
                let halves = [
                    stem,
                    apply(&or_a_name(path), |path| {
                        paths::extension(path, Splitter::OsPath)
                    }),
                ];
                self.tuple(&halves, at)
            }
            ("os.path.relpath", [path, start @ ..]) => {
                let here = Value::from(".");
                let [path, start] = [path, start.first().unwrap_or(&here)].map(|path| {
                    let or_here = |atom: &Atom| {
                        if *atom == Atom::None {
                            Atom::Str(".".into())
                        } else {
                            atom.clone()
                        }
                    };
                    apply(&path.atoms().iter().map(or_here).collect(), paths::normpath)
                });
                self.combine([&path, &start], paths::below, Atom::Str, at)
            }
            _ => return None,
        })
    }
}
