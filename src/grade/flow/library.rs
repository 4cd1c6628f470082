//! The functions of the smaller modules through which paths are followed: `copy`, `heapq` and `bisect`,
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
            ("yaml.dump", given) if given.len() > 2 || args.keyword("Dumper").is_some() => {
                return None;
            }
            // Any other argument may be a stream to write to.
            ("pprint.pprint" | "pprint.pp" | "pprint.pformat", [_, ..])
            | ("yaml.dump" | "yaml.safe_dump" | "shlex.join", [_, ..]) => {
                self.heap
                    .escape(&args.all_from(1).or(&args.named()), at.span);
                at.unmodelled()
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
            _ if !args.names_only(&[]) => return None,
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
