//! Attributes and methods. One that has no model lets its receiver and its arguments escape.

use super::arguments::Args;
use super::heap::{Hazard, Kind};
use super::loss::{Cause, Loss, Sort};
use super::pathlib::lost_attribute;
use super::strings::Subject;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::paths;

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

impl Flow<'_> {
    pub(super) fn attribute(&mut self, object: &Value, name: &str, at: At) -> Value {
        self.pry(object, name, at);
        self.inspect(object, at);
        let of_one = |atom: &Atom| match (atom, name) {
            (Atom::Unknown(loss), _) => lost_attribute(*loss, name, at),
            (Atom::None, _) => Value::Empty,
            (Atom::Builtin(builtin), _) => builtin.member(name, at.span),
            (Atom::File(path), "name") => Atom::Str(path.clone()).into(),
            (Atom::Path(path), _) => self.path_attribute(path, name, at),
            (Atom::Entry(path), "path") => Atom::Str(path.clone()).into(),
            (Atom::Entry(path), "name") => {
                Value::of_texts(paths::basename(path), Atom::Str, at.span)
            }
            (Atom::Date, "year" | "month" | "day" | "hour" | "minute" | "second" | "days") => {
                Value::NUMBER
            }
            _ if self.shadow_lacks(atom, name) => Value::Empty,
            (Atom::Closure(_), _) => self.function_attribute(name, at),
            (&Atom::Object(object), _) if self.heap.has_attributes(object) => {
                self.member(object, name, None, at)
            }
            _ if let Some((wrapper, role)) = self.role(atom) => {
                self.wrapper_attribute(wrapper, role, name, at)
            }
            (&Atom::Object(caught), _) if let Kind::Caught { .. } = self.heap.kind(caught) => {
                self.open_caught(caught, name, at.span);
                at.input()
            }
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
        self.pry(receiver, name, at);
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
                    let weight = match self.is_coarse {
                        true => text.path_weight(),
                        false => text.cutting_weight(),
                    };
                    (1 + weight)
                        * args
                            .positional
                            .first()
                            .map_or(1, |first| first.atoms().len())
                        + given
                }
                Atom::Path(path) if name == "relative_to" => path.cutting_weight() * given.max(1),
                Atom::Path(path) => path.path_weight() * given.max(1),
                _ => args.positional.len(),
            };
            if !self.toil(cost, at.span) {
                return Value::Empty;
            }
            let modelled = match atom {
                Atom::None => continue,
                Atom::Unknown(loss) => Some(self.lost_method(*loss, name, args, at)),
                Atom::Str(text) => self.str_method(Subject::Known(text), name, args, at),
                Atom::Regex(regex) => self.regex_call(Some(regex), name, args, at),
                Atom::AnyRegex if matches!(name, "sub" | "subn") => self.unknown_sub(args, at),
                Atom::Match(found) => self.match_method(found, name, args, at),
                Atom::Path(path) => self.path_method(path, name, args, at),
                Atom::File(_) if name == "readlines" => Some(self.collection(&at.input_text(), at)),
                Atom::File(_) if matches!(name, "read" | "readline" | "write" | "writelines") => {
                    Some(at.input_text())
                }
                Atom::Date | Atom::Hash => self.stamp_method(atom, name, args, at),
                &Atom::Object(object) => match self.heap.kind(object) {
                    _ if self.heap.has_attributes(object) => {
                        Some(self.member(object, name, Some(args), at))
                    }
                    Kind::Generator => self.generator_method(object, name, args, at),
                    kind if kind.is_mapping() => self.dict_method(object, name, args, at),
                    kind if kind.is_sequence() => self.sequence_method(object, name, args, at),
                    _ => None,
                },
                _ => None,
            };
            results.push(modelled.unwrap_or_else(|| {
                let callee = self.attribute(&atom.clone().into(), name, at);
                self.call(&callee, args, at)
            }));
        }
        results.into_iter().collect()
    }

    fn lost_method(&mut self, loss: Loss, name: &str, args: &Args, at: At) -> Value {
        // It may fill in the fields of an instance that has escaped.
        if name == "__init__" {
            self.heap.raise_hazard(Hazard::Meddling, at.span);
        }
        let modelled = match (loss.sort, name) {
            (Sort::Text, _) => self.str_method(Subject::Lost(loss), name, args, at),
            (Sort::Path, "as_posix") => Some(loss.giving(Sort::Text)),
            (
                Sort::Path,
                "absolute" | "relative_to" | "with_name" | "with_stem" | "with_suffix",
            ) => Some(loss.giving(Sort::Path)),
            _ => None,
        };
        modelled.unwrap_or_else(|| {
            let of_call = self.call_unknown(args, at).loss();
            // The rows of `csv.reader(file)` are input, though it is `csv` that has no model.
            let input =
                of_call.filter(|own| own.cause == Cause::Input && loss.cause == Cause::Unmodelled);
            input.unwrap_or(loss).giving(Sort::Any)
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
