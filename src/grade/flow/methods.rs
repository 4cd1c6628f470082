//! Attributes and methods. One that has no model lets its receiver and its arguments escape.

use super::arguments::Args;
use super::heap::Kind;
use super::operators::join_path;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::paths::{self, Splitter};
use crate::grade::text::{self, Text, Texts, strings};

/// On a record, these names are not fields.
const DICT_METHODS: [&str; 11] = [
    "clear",
    "copy",
    "fromkeys",
    "get",
    "items",
    "keys",
    "pop",
    "popitem",
    "setdefault",
    "update",
    "values",
];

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

impl Flow<'_> {
    pub(super) fn attribute(&mut self, object: &Value, name: &str, at: At) -> Value {
        let of_one = |atom: &Atom| match (atom, name) {
            (Atom::Unknown(_), _) => atom.clone().into(),
            (Atom::None, _) => Value::Empty,
            (Atom::Builtin(builtin), _) => builtin.member(name, at.span),
            (Atom::File(path), "name") => Atom::Str(path.clone()).into(),
            (Atom::Path(path), "parent") => {
                Value::of_texts(paths::parent(path), Atom::Path, at.span)
            }
            (Atom::Path(path), "name") => Value::of_texts(paths::name(path), Atom::Str, at.span),
            (Atom::Path(path), "stem") => Value::of_texts(path_stem(path), Atom::Str, at.span),
            (Atom::Path(path), "suffix") => Value::of_texts(path_suffix(path), Atom::Str, at.span),
            (&Atom::Object(record), _)
                if matches!(self.heap.kind(record), Kind::Record(_) | Kind::Fields)
                    && !DICT_METHODS.contains(&name) =>
            {
                self.heap.lookup(record, &name.into(), at.span)
            }
            _ => {
                self.heap.escape(&atom.clone().into(), at.span);
                at.unmodelled()
            }
        };
        object.atoms().iter().map(of_one).collect()
    }

    pub(super) fn call_method(
        &mut self,
        receiver: &Value,
        name: &str,
        args: &Args,
        at: At,
    ) -> Value {
        let mut results = Vec::new();
        for atom in receiver.atoms() {
            self.heap.work += 1 + atom.as_literal().map_or(0, |text| text.len() / 64);
            let given: usize = args
                .positional
                .iter()
                .map(|arg| arg.atoms().len() + arg.text_weight())
                .sum();
            let cost = match atom {
                Atom::Str(text) => {
                    (1 + text.weight())
                        * args
                            .positional
                            .first()
                            .map_or(1, |first| first.atoms().len())
                        + given
                }
                Atom::Path(path) => path.path_weight() * given.max(1),
                _ => args.positional.len(),
            };
            if !self.toil(cost, at.span) {
                return Value::Empty;
            }
            let modelled = match atom {
                Atom::None => continue,
                Atom::Unknown(_) => {
                    Some(Value::from(atom.clone()).or(&self.call_unknown(args, at)))
                }
                Atom::Str(text) => self.str_method(text, name, args, at),
                Atom::Path(path) => self.path_method(path, name, args, at),
                Atom::File(_)
                    if matches!(
                        name,
                        "read" | "readline" | "readlines" | "write" | "writelines"
                    ) =>
                {
                    Some(at.input())
                }
                &Atom::Object(object) if self.heap.kind(object).is_mapping() => {
                    self.dict_method(object, name, args, at)
                }
                &Atom::Object(object) => self.sequence_method(object, name, args, at),
                _ => None,
            };
            results.push(modelled.unwrap_or_else(|| {
                let callee = self.attribute(&atom.clone().into(), name, at);
                self.call(&callee, args, at)
            }));
        }
        results.into_iter().collect()
    }

    fn str_method(&mut self, text: &Text, name: &str, args: &Args, at: At) -> Option<Value> {
        match (name, &args.positional[..]) {
            ("format", _) => Some(self.format(text, args, at)),
            _ if !args.names_only(&[]) => None,
            ("startswith" | "endswith" | "count" | "find" | "rfind" | "index" | "rindex", _) => {
                Some(Value::NUMBER)
            }
            ("join", [iterable]) => {
                let Some(items) = self.common_items(iterable) else {
                    return Some(at.unmodelled());
                };
                let separator = Value::from(Atom::Str(text.clone()));
                let only_text = |item: Value| {
                    item.filter(|atom| matches!(atom, Atom::Str(_) | Atom::Unknown(_)))
                };
                let pieces: Vec<Value> = items
                    .into_iter()
                    .flat_map(|item| [separator.clone(), only_text(item)])
                    .skip(1)
                    .collect();
                Some(self.concat_all(&pieces, at))
            }
            ("split" | "rsplit" | "splitlines" | "partition" | "rpartition", given) => {
                self.split(text, name, given, at)
            }
            (_, []) => Some(Value::of_texts(
                strings::transform(text, name, &[]),
                Atom::Str,
                at.span,
            )),
            (_, [first, others @ ..]) => {
                let others: Vec<&str> = others
                    .iter()
                    .map(Value::as_literal)
                    .collect::<Option<_>>()?;
                let firsts: Vec<&str> = first
                    .atoms()
                    .iter()
                    .map(Atom::as_literal)
                    .collect::<Option<_>>()?;
                self.heap.work += firsts.len();
                let with_first =
                    |first| strings::transform(text, name, &[&[first], &others[..]].concat());
                Some(
                    firsts
                        .into_iter()
                        .map(|first| Value::of_texts(with_first(first), Atom::Str, at.span))
                        .collect(),
                )
            }
        }
    }

    fn split(&mut self, text: &Text, name: &str, args: &[Value], at: At) -> Option<Value> {
        let separator = args
            .first()
            .map_or(Some(None), |separator| separator.as_literal().map(Some))?;
        let limit = args.get(1).map_or(Some(None), |limit| {
            usize::try_from(limit.as_int()?).ok().map(Some)
        })?;
        let of_texts = |texts| Value::of_texts(texts, Atom::Str, at.span);
        let pieces: Vec<Value> = match (text.as_literal(), name, separator, limit) {
            (Some(text), ..) => strings::split(text, name, separator, limit)?
                .into_iter()
                .map(Value::from)
                .collect(),
            (None, "rsplit", Some("."), Some(1)) => strings::split_at_last_dot(text)?
                .map(Some)
                .map(of_texts)
                .into(),
            (None, "split" | "rsplit", Some("/"), None) => {
                return Some(self.collection(&of_texts(strings::names(text)), at));
            }
            (None, "split" | "rsplit", ..) => {
                return Some(self.collection(&of_texts(strings::within_name(text)), at));
            }
            _ => return None,
        };
        let kind = if name.ends_with("partition") {
            Kind::Tuple
        } else {
            Kind::List
        };
        Some(self.heap.sequence(self.site(at, 0), kind, &pieces, at.span))
    }

    fn path_method(&mut self, path: &Text, name: &str, args: &Args, at: At) -> Option<Value> {
        let mut apply = |argument: &Value, operation: &dyn Fn(&Text) -> Texts| {
            self.map_text(argument, operation, Atom::Path, at)
        };
        Some(match (name, &args.positional[..]) {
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
            }),
            ("joinpath", parts) => self.join_paths(Atom::Path(path.clone()).into(), parts, at),
            _ => return None,
        })
    }

    fn sequence_method(&mut self, object: usize, name: &str, args: &Args, at: At) -> Option<Value> {
        if !args.names_only(if name == "sort" {
            &["key", "reverse"]
        } else {
            &[]
        }) {
            return None;
        }
        let (itself, given) = (Value::from(Atom::Object(object)), args.all_from(0));
        let (added, result) = match (name, &args.positional[..]) {
            ("count" | "index" | "isdisjoint" | "issubset" | "issuperset", _) => {
                return Some(Value::NUMBER);
            }
            ("copy" | "difference" | "intersection" | "symmetric_difference" | "union", _) => {
                let sources = if name == "difference" {
                    itself
                } else {
                    itself.or(&given)
                };
                let elements = self.elements(&sources, at);
                return Some(self.collection(&elements, at));
            }
            ("add" | "append" | "appendleft", [element]) | ("insert", [_, element]) => {
                (element.clone(), Value::NONE)
            }
            (
                "extend"
                | "extendleft"
                | "update"
                | "intersection_update"
                | "symmetric_difference_update",
                _,
            ) => (self.elements(&given, at), Value::NONE),
            ("pop" | "popleft", _) => (Value::Empty, self.heap.values(object)),
            (
                "clear" | "difference_update" | "discard" | "remove" | "reverse" | "rotate"
                | "sort",
                _,
            ) => {
                self.throw(&given, at.span);
                if name == "sort" {
                    self.keyed_elements(&itself, args, at);
                }
                (Value::Empty, Value::NONE)
            }
            _ => return None,
        };
        self.heap.add(object, &added, at.span);
        Some(result)
    }

    fn dict_method(&mut self, dict: usize, name: &str, args: &Args, at: At) -> Option<Value> {
        Some(match (name, &args.positional[..]) {
            ("update", _) if args.rest.is_none() => {
                self.merge(dict, &args.all_from(0), at);
                self.merge_keywords(dict, args, at);
                Value::NONE
            }
            _ if !args.names_only(&[]) => return None,
            ("get" | "pop" | "setdefault", [key, default @ ..]) => {
                let default = default.first().unwrap_or(if name == "pop" {
                    &Value::Empty
                } else {
                    &Value::NONE
                });
                if name == "setdefault" {
                    self.heap.store(dict, key, default, at.span);
                }
                self.throw(key, at.span);
                self.heap.lookup(dict, key, at.span).or(default)
            }
            ("keys" | "values", []) => {
                let elements = if name == "keys" {
                    self.heap.elements(dict)
                } else {
                    self.heap.values(dict)
                };
                self.collection(&elements, at)
            }
            ("items" | "popitem", []) => {
                let entries = self.heap.entries(dict, at.span).into_iter();
                let pair = |(entry, key, value)| {
                    self.heap
                        .sequence(self.site(at, entry), Kind::Tuple, &[key, value], at.span)
                };
                let pairs = entries.map(pair).collect();
                if name == "items" {
                    self.collection(&pairs, at)
                } else {
                    pairs
                }
            }
            ("copy", []) => self.merged(&Atom::Object(dict).into(), at),
            ("clear", []) => Value::NONE,
            _ => return None,
        })
    }
}
