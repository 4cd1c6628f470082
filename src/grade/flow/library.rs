//! More functions through which paths are followed: those of `copy`, `heapq`, `bisect` and `itertools`,
//! and those that only look at their arguments.

use super::arguments::Args;
use super::heap::Kind;
use super::value::{Atom, Value};
use super::{At, Flow};

impl Flow<'_> {
    pub(super) fn library_function(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        let method = |flow: &mut Self, list: &Value, name: &str, given: &[Value]| {
            flow.call_method(list, name, &Args::of(given.to_vec()), at)
        };
        Some(match (name, &args.positional[..]) {
            // The `ignore_aliases` of a program's dumper is given the data.
            ("yaml.dump", given)
                if given.len() > 2 || args.keyword("Dumper").is_some() || !args.is_plain() =>
            {
                return None;
            }
            // Any other argument may be a stream to write to.
            ("pprint.pprint" | "pprint.pp" | "pprint.pformat", [data, ..])
            | ("yaml.dump" | "yaml.safe_dump" | "shlex.join", [data, ..]) => {
                // A `RepresenterError` holds the part of the data that could not be dumped.
                if name.starts_with("yaml.") {
                    self.throw(data, at.span);
                }
                self.heap
                    .escape(&args.all_from(1).or(&args.named()), at.span);
                at.unmodelled()
            }
            ("re.compile", _) => {
                self.call_unknown(args, at);
                Atom::AnyRegex.into()
            }
            ("re.sub" | "re.subn", [_, others @ ..]) => {
                self.unknown_sub(&Args::of(others.to_vec()), at)?
            }
            ("difflib.unified_diff" | "difflib.context_diff", _) => at.unmodelled(),
            ("difflib.ndiff", [_, _]) if args.names_only(&[]) => at.unmodelled(),
            ("difflib.get_close_matches", [_, candidates, ..]) => {
                let candidates = self.elements(candidates, at);
                self.collection(&candidates, at)
            }
            ("heapq.nlargest" | "heapq.nsmallest", [_, iterable]) if args.names_only(&["key"]) => {
                let elements = self.keyed_elements(iterable, args, at);
                self.collection(&elements, at)
            }
            ("itertools.zip_longest", iterables) if args.names_only(&["fillvalue"]) => {
                let filler = args.keyword("fillvalue").unwrap_or(&Value::NONE);
                let items =
                    Vec::from_iter(iterables.iter().map(|it| self.elements(it, at).or(filler)));
                let tuple = self.tuple(&items, at);
                self.collection(&tuple, at)
            }
            _ if !args.names_only(&[]) => return None,
            (_, [_, ..]) if let Some(name) = name.strip_prefix("itertools.") => {
                let elements = self.itertool(name, args, at)?;
                self.heap
                    .collection(self.site(at, usize::MAX), &elements, at.span)
            }
            ("copy.copy" | "copy.deepcopy", [original]) => self.copied(original, at),
            ("bisect.bisect" | "bisect.bisect_left" | "bisect.bisect_right", _) => Value::NUMBER,
            ("bisect.insort" | "bisect.insort_left" | "bisect.insort_right", [list, item, ..]) => {
                method(self, list, "insert", &[Value::NUMBER, item.clone()]);
                Value::NONE
            }
            ("heapq.heapify", [heap]) => method(self, heap, "reverse", &[]),
            ("heapq.heappop", [heap]) => method(self, heap, "pop", &[]),
            ("heapq.heappush", [heap, item]) => {
                method(self, heap, "append", std::slice::from_ref(item))
            }
            ("heapq.heappushpop" | "heapq.heapreplace", [heap, item]) => {
                method(self, heap, "append", std::slice::from_ref(item));
                method(self, heap, "pop", &[])
            }
            _ => return None,
        })
    }

    /// What one of the iterators of `itertools` gives.
    fn itertool(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        Some(match (name, &args.positional[..]) {
            ("compress", [iterable, ..]) => self.elements(iterable, at),
            ("dropwhile" | "filterfalse" | "takewhile", [test, iterable]) => {
                let elements = self.elements(iterable, at);
                self.deferred(|flow| flow.call_back(test, vec![elements.clone()], at));
                elements
            }
            ("pairwise", [iterable]) => {
                let elements = self.elements(iterable, at);
                self.tuple(&[elements.clone(), elements], at)
            }
            ("batched" | "combinations" | "permutations" | "tee", [iterable, ..]) => {
                let elements = self.elements(iterable, at);
                let group = self.heap.object(
                    self.site(at, 0),
                    if name == "tee" {
                        Kind::List
                    } else {
                        Kind::Tuple
                    },
                    None,
                );
                self.heap.add(group, &elements, at.span);
                Atom::Object(group).into()
            }
            ("starmap", [function, rows]) => {
                let (rows, mut args) = (self.elements(rows, at), Args::default());
                self.spread_into(&mut args, &rows, at);
                self.deferred(|flow| flow.call(function, &args, at))
            }
            _ => return None,
        })
    }

    /// `pattern.sub(replacement, text)`, where the pattern is not known. It keeps neither.
    pub(super) fn unknown_sub(&mut self, args: &Args, at: At) -> Option<Value> {
        let (replacement, text) = (args.positional.first()?, args.positional.get(1)?);
        let functions = replacement.filter(|atom| !matches!(atom, Atom::Str(_)));
        self.call_back(&functions, vec![at.unmodelled()], at);
        let plain = text
            .clone()
            .or(replacement)
            .filter(|atom| !atom.is_reference());
        Some(self.call_unknown(&Args::of(vec![plain]), at))
    }

    /// A shallow or deep copy. An object stands for its copies too.
    pub(super) fn copied(&mut self, original: &Value, at: At) -> Value {
        // An exception, however deep it lies, is copied by a call of its class.
        if original
            .any(|atom| matches!(atom, Atom::Object(it) if self.heap.kind(*it) != Kind::Class))
        {
            let exceptions = self.own_exceptions();
            self.heap.escape(&exceptions, at.span);
        }
        original.clone()
    }
}
