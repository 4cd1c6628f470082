//! [`Builtin`]: the builtins, modules and module functions that have a model. Every other one is
//! unknown, so that adding a function to the language cannot make a footprint too narrow.

use super::loss::Cause;
use super::regex;
use super::value::{Atom, Value};
use crate::base::Span;
use crate::check::Predefined;

#[rustfmt::skip]
const MODELLED: &[&str] = &[
    "Exception", "Exception.__init__", "Exception.add_note", "Path", "Path.cwd", "PurePath", "abs", "all",
    "any", "ast", "ast.NodeVisitor", "ast.NodeVisitor.__init__", "ast.NodeVisitor.generic_visit",
    "ast.NodeVisitor.visit", "ast.NodeVisitor.visit_Constant", "bin", "bisect", "bisect.bisect",
    "bisect.bisect_left", "bisect.bisect_right", "bisect.insort", "bisect.insort_left",
    "bisect.insort_right", "bool", "callable", "collections", "collections.Counter",
    "collections.OrderedDict", "collections.defaultdict", "collections.deque",
    "collections.namedtuple", "contextlib.closing", "contextlib.nullcontext", "copy", "copy.copy",
    "copy.deepcopy", "dataclasses.asdict", "dataclasses.astuple", "dataclasses.fields",
    "dataclasses.is_dataclass", "dataclasses.replace", "datetime", "datetime.date",
    "datetime.date.fromisoformat", "datetime.date.fromtimestamp", "datetime.datetime",
    "datetime.datetime.combine", "datetime.datetime.fromisoformat",
    "datetime.datetime.fromtimestamp", "datetime.datetime.strptime",
    "datetime.datetime.utcfromtimestamp", "datetime.timedelta", "dict", "dict.fromkeys", "difflib",
    "difflib.context_diff", "difflib.get_close_matches", "difflib.ndiff", "difflib.unified_diff",
    "enum.Enum", "enum.IntEnum", "enum.unique", "enumerate", "exit", "filter", "float", "fnmatch",
    "fnmatch.filter", "fnmatch.fnmatch", "fnmatch.fnmatchcase", "format", "frozenset",
    "functools.partial", "functools.wraps()", "hasattr", "hash", "hashlib", "hashlib.blake2b",
    "hashlib.blake2s", "hashlib.file_digest", "hashlib.md5", "hashlib.new", "hashlib.sha1",
    "hashlib.sha224", "hashlib.sha256", "hashlib.sha384", "hashlib.sha3_256", "hashlib.sha3_512",
    "hashlib.sha512", "heapq", "heapq.heapify", "heapq.heappop", "heapq.heappush",
    "heapq.heappushpop", "heapq.heapreplace", "heapq.nlargest", "heapq.nsmallest", "hex", "id",
    "int", "isinstance", "issubclass", "iter", "itertools", "itertools.batched", "itertools.chain",
    "itertools.chain.from_iterable", "itertools.combinations", "itertools.compress",
    "itertools.count", "itertools.cycle", "itertools.dropwhile", "itertools.filterfalse",
    "itertools.groupby", "itertools.islice", "itertools.pairwise", "itertools.permutations",
    "itertools.product", "itertools.repeat", "itertools.starmap", "itertools.takewhile",
    "itertools.tee", "itertools.zip_longest", "json", "json.dump", "json.dumps", "json.loads",
    "len", "list", "map", "max", "min", "next", "object", "object.__init__", "oct", "operator",
    "operator.attrgetter", "operator.itemgetter", "ord", "os", "os.DirEntry", "os.fspath",
    "os.getcwd", "os.path", "os.path.abspath", "os.path.basename", "os.path.dirname",
    "os.path.join", "os.path.normpath", "os.path.relpath", "os.path.split", "os.path.splitext",
    "pprint", "pprint.pformat", "pprint.pp", "pprint.pprint", "print", "quit", "range", "re",
    "re.compile", "re.findall", "re.finditer", "re.fullmatch", "re.match", "re.search", "re.split",
    "re.sub", "re.subn", "repr", "reversed", "round", "savepoint", "set", "shlex", "shlex.join",
    "sorted", "staticmethod", "str", "str.lower", "str.strip", "str.upper", "sum", "sys",
    "sys.exit", "tuple", "type", "types", "types.SimpleNamespace", "typing", "typing.NamedTuple",
    "typing.NamedTuple._asdict", "typing.NamedTuple._make", "typing.NamedTuple._replace",
    "typing.TypedDict", "yaml", "yaml.dump", "yaml.safe_dump", "zip",
];

/// These could break what is assumed of unknown values, so they are followed as objects are, and
/// raise a [`Hazard`](super::heap::Hazard) if they escape. `?` is a member of theirs that is not listed.
#[rustfmt::skip]
const POTENT: &[&str] = &[
    "?", "classmethod", "contextlib", "contextlib.contextmanager", "contextlib.suppress",
    "dataclasses", "dataclasses.field", "enum", "enum.StrEnum", "functools", "functools.cache",
    "functools.cached_property", "functools.lru_cache", "functools.wraps", "property",
];

/// The members of those modules that need no model.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "contextlib.redirect_stderr", "contextlib.redirect_stdout", "dataclasses.FrozenInstanceError",
    "dataclasses.MISSING", "enum.auto", "functools.cmp_to_key", "functools.reduce",
];

/// A dotted name in [`MODELLED`] or [`POTENT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Builtin {
    pub(super) name: &'static str,
    pub(super) is_potent: bool,
}

pub(super) fn named(name: &str, span: Span) -> Value {
    let name = match name {
        "os.sep" | "os.path.sep" => return "/".into(),
        "os.curdir" | "os.path.curdir" => return ".".into(),
        "os.pardir" | "os.path.pardir" => return "..".into(),
        "sys.argv" | "sys.stdin" => return Value::unknown(span, Cause::Input),
        _ if let Some(flag) = name.strip_prefix("re.").and_then(regex::flag) => return flag.into(),
        "PurePosixPath" => "PurePath",
        "ast.NodeTransformer" => "ast.NodeVisitor",
        // These have no attribute but `args`.
        "ArithmeticError"
        | "AssertionError"
        | "BaseException"
        | "IndexError"
        | "KeyError"
        | "LookupError"
        | "NotImplementedError"
        | "RuntimeError"
        | "TypeError"
        | "ValueError" => "Exception",
        _ => name,
    };
    let find = |names: &[&'static str], is_potent| {
        let name = names[names.binary_search(&name).ok()?];
        Some(Value::from(Atom::Builtin(Builtin { name, is_potent })))
    };
    (find(MODELLED, false).or_else(|| find(POTENT, true)))
        .unwrap_or_else(|| Value::unknown(span, Cause::Unmodelled))
}

pub(super) fn predefined(name: &Predefined, span: Span) -> Value {
    let (Predefined::Builtin(name) | Predefined::Module(name)) = name;
    named(name, span)
}

impl Builtin {
    pub(super) fn member(self, name: &str, span: Span) -> Value {
        let dotted = [self.name, ".", name].concat();
        match named(&dotted, span) {
            found if found.loss().is_none() || !self.is_potent => found,
            found if HARMLESS.contains(&&*dotted) => found,
            _ => named("?", span),
        }
    }

    /// Whether it is done with its one argument when it returns.
    pub(super) fn drains(self) -> bool {
        matches!(
            self.name,
            "all"
                | "any"
                | "dict"
                | "list"
                | "max"
                | "min"
                | "next"
                | "set"
                | "sorted"
                | "sum"
                | "tuple"
        )
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_names_are_sorted_for_the_search() {
        assert!(super::MODELLED.is_sorted() && super::POTENT.is_sorted());
    }
}
