//! Calls of the builtins, and the models of those that look at values, iterate or make dicts.

use super::arguments::Args;
use super::formats::formatted;
use super::heap::Kind;
use super::modelled::Builtin;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::Text;

impl Flow<'_> {
    pub(super) fn call_builtin(&mut self, builtin: Builtin, args: &Args, at: At) -> Value {
        let name = builtin.name;
        let result = (self.observer(name, args, at))
            .or_else(|| self.iterator(name, args, at))
            .or_else(|| self.dict_maker(name, args, at))
            .or_else(|| self.path_function(name, args, at))
            .or_else(|| self.regex_call(None, name.strip_prefix("re.")?, args, at))
            .or_else(|| self.class_function(name, args, at))
            .or_else(|| self.wrapper_function(name, args, at))
            .or_else(|| self.library_function(name, args, at))
            .or_else(|| self.stamp_function(name, args, at));
        result.unwrap_or_else(|| {
            self.heap.escape(&Atom::Builtin(builtin).into(), at.span);
            self.call_unknown(args, at)
        })
    }

    /// The functions that look at a value, and neither keep nor change it.
    fn observer(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        Some(match (name, &args.positional[..]) {
            ("print", _) => {
                self.heap.escape(&args.named(), at.span);
                Value::NONE
            }
            ("json.dump" | "json.dumps", [_, ..])
                if args.names_only(&["indent", "sort_keys", "ensure_ascii", "separators"]) =>
            {
                self.heap.escape(&args.all_from(1), at.span);
                at.unmodelled()
            }
            ("savepoint", _) => Value::NONE,
            ("fnmatch.fnmatch" | "fnmatch.fnmatchcase", _) => Value::NUMBER,
            _ if !args.names_only(&[]) => return None,
            ("len", [value]) if let Some(text) = value.exact() => {
                Atom::Int(text.chars().count() as i64).into()
            }
            (
                "abs"
                | "all"
                | "any"
                | "bool"
                | "callable"
                | "dataclasses.is_dataclass"
                | "float"
                | "hash"
                | "id"
                | "int"
                | "isinstance"
                | "issubclass"
                | "len"
                | "ord"
                | "round",
                _,
            )
            | ("sum", [_]) => Value::NUMBER,
            ("bin" | "hex" | "oct", _) => Atom::Str(Text::name()).into(),
            ("json.loads", [text]) => self.json(text, at)?,
            ("repr", [_]) => at.unmodelled(),
            ("exit" | "quit" | "sys.exit", _) => {
                self.throw(&args.all_from(0), at.span);
                at.unmodelled()
            }
            ("hasattr", [object, name]) => {
                // It runs a property, and keeps nothing.
                let (name, owners) = (
                    name.exact()?,
                    object.filter(
                        |atom| matches!(atom, Atom::Object(it) if self.heap.has_attributes(*it)),
                    ),
                );
                self.attribute(&owners, &name, at);
                Value::NUMBER
            }
            ("str" | "format", [value]) => formatted(&self.printed(value), "", at),
            (_, [text]) if let Some(method) = name.strip_prefix("str.") => {
                self.call_method(text, method, &Args::default(), at)
            }
            ("format", [value, spec]) => formatted(value, &spec.exact()?, at),
            ("sum" | "collections.Counter", [first, ..]) => {
                self.heap.spill(first, at.span);
                self.heap.escape(&args.all_from(1), at.span);
                at.unmodelled()
            }
            _ => return None,
        })
    }

    /// The functions that pass the elements of iterables on.
    fn iterator(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        let positional = &args.positional[..];
        let elements = match (name, positional) {
            ("itertools.chain", _) if args.keywords.is_empty() => {
                self.elements(&args.all_from(0), at)
            }
            ("fnmatch.filter", _) => {
                let names = self.argument(args, Some(0), Some("names"), &Value::Empty, at);
                self.elements(&names, at)
            }
            _ if !args.names_only(&["key", "reverse", "default", "start", "strict", "maxlen"]) => {
                return None;
            }
            // With a step, `count` first gives its start as it is, which may be a member of an `Enum`.
            ("range", _) | ("itertools.count", []) => Value::NUMBER,
            ("itertools.count", [_]) if args.keywords.is_empty() => Value::NUMBER,
            ("itertools.count", [start, _]) => Value::NUMBER.or(start),
            ("itertools.repeat", [item, ..]) => item.clone(),
            ("list" | "set" | "frozenset" | "tuple" | "collections.deque", []) => Value::Empty,
            ("iter", [iterable]) => {
                // A generator is its own iterator, and what is sent to the one reaches the other.
                let same = iterable.filter(|atom| match atom {
                    Atom::Object(object) => self.heap.kind(*object) == Kind::Generator,
                    _ => matches!(atom, Atom::Unknown(_)),
                });
                let elements = self.elements(iterable, at);
                return Some(match same == *iterable {
                    true => same,
                    false => self.collection(&elements, at).or(&same),
                });
            }
            ("list" | "set" | "frozenset" | "tuple" | "reversed" | "sorted", [iterable])
            | ("collections.deque" | "itertools.cycle" | "itertools.islice", [iterable, ..]) => {
                self.keyed_elements(iterable, args, at)
            }
            ("itertools.chain.from_iterable", [iterables]) => {
                let iterables = self.elements(iterables, at);
                self.elements(&iterables, at)
            }
            ("itertools.groupby", [iterable, ..]) => {
                let key = self.argument(args, Some(1), Some("key"), &Value::NONE, at);
                let elements = self.elements(iterable, at);
                let mut keys =
                    self.deferred(|flow| flow.call_back(&key, vec![elements.clone()], at));
                if key.covers(&Atom::None) {
                    keys.join(&elements);
                }
                let group = self
                    .heap
                    .collection(self.site(at, usize::MAX), &elements, at.span);
                self.tuple(&[keys, group], at)
            }
            ("enumerate", [iterable, ..]) => {
                let pair = [Value::NUMBER, self.elements(iterable, at)];
                self.tuple(&pair, at)
            }
            ("zip" | "itertools.product", _) => {
                let items = self.elements_of_each(positional, at);
                self.tuple(&items, at)
            }
            ("filter", [test, iterable]) => {
                let elements = self.elements(iterable, at);
                self.deferred(|flow| flow.call_back(test, vec![elements.clone()], at));
                elements
            }
            ("map", [function, iterables @ ..]) => {
                let elements = self.elements_of_each(iterables, at);
                let results = self.deferred(|flow| flow.call_back(function, elements, at));
                // The function may be a builtin that has made its own list at this expression.
                return Some(
                    self.heap
                        .collection(self.site(at, usize::MAX), &results, at.span),
                );
            }
            ("next", [iterator, ..]) => {
                return Some(self.elements(iterator, at).or(&args.all_from(1)));
            }
            ("min" | "max", [first, others @ ..]) => {
                let iterable = if others.is_empty() {
                    first.clone()
                } else {
                    self.collection(&args.all_from(0), at)
                };
                let default = args.keyword("default").cloned().unwrap_or_default();
                return Some(self.keyed_elements(&iterable, args, at).or(&default));
            }
            _ => return None,
        };
        Some(self.collection(&elements, at))
    }

    fn elements_of_each(&mut self, iterables: &[Value], at: At) -> Vec<Value> {
        iterables
            .iter()
            .map(|iterable| self.elements(iterable, at))
            .collect()
    }

    /// The elements, after the `key` function has seen them.
    pub(super) fn keyed_elements(&mut self, iterable: &Value, args: &Args, at: At) -> Value {
        let elements = self.elements(iterable, at);
        if let Some(key) = args.keyword("key") {
            self.call_back(key, vec![elements.clone()], at);
        }
        elements
    }

    fn dict_maker(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        let kind = match name {
            _ if args.rest.is_some() => return None,
            "dict" | "collections.OrderedDict" => Kind::Dict,
            "dict.fromkeys" if args.names_only(&[]) => Kind::Dict,
            "collections.defaultdict" => Kind::DefaultDict,
            _ => return None,
        };
        let dict = self.heap.object(self.site(at, 0), kind, None);
        match (name, &args.positional[..]) {
            ("dict.fromkeys", [keys, value @ ..]) => {
                let keys = self.elements(keys, at);
                self.heap
                    .store(dict, &keys, value.first().unwrap_or(&Value::NONE), at.span);
            }
            ("collections.defaultdict", [factory, ..]) => {
                // The program's own function could be had back as `default_factory`.
                // A class escapes with the dict, which holds its instance.
                let is_class = |atom: &Atom| matches!(atom, Atom::Object(it) if self.heap.kind(*it) == Kind::Class);
                let functions = factory.filter(|atom| !is_class(atom));
                self.heap.escape(&functions, at.span);
                let default = self.deferred(|flow| flow.call_back(factory, Vec::new(), at));
                self.heap.store_default(dict, &default, at.span);
                self.merge(dict, &args.all_from(1), at);
            }
            _ => self.merge(dict, &args.all_from(0), at),
        }
        self.merge_keywords(dict, args, at);
        Some(Atom::Object(dict).into())
    }
}
