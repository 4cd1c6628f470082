//! The standard grammar lists exactly the builtins, module members and attributes that exist, and a run
//! frees what it made.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::prelude::*;
use super::vm::Loaded;
use super::{Compiled, Host, Inputs, Stream, builtins, compile, modules, run};
use crate::base::{self, Budget, Cancel, Flush, Folder, Limits, Reply, ToolError};
use crate::check::{Context, check};
use crate::kit::{Grammar, Rules};

/// For each list in the grammar's `[methods]`, values that between them have its attributes.
const SAMPLES: &str = r#"
def caught(fail):
    try:
        fail()
    except Exception as error:
        return error

cached = functools.cache(len)
ini, etree = configparser.ConfigParser(), xml.etree.ElementTree
bad_ini = ["a", "[a]\nb", "[a]\nb=%(c)s"]
bad_ini = [caught(lambda: ini.read_string(text) or ini["a"]["b"]) for text in bad_ini]
bad_yaml = caught(lambda: yaml.safe_load("["))
day, zero = datetime.datetime.min, decimal.Decimal()
nodes = [ast.FunctionType([], 0), ast.TypeIgnore(0, ""), *ast.walk(ast.parse("""
from a import b
@c
class D[E](f=-g):
    def h(i): assert {j: k[:].l + m() for n in [o for p in q]} < f"{r}"; s: t
    with u: v = {1}
    try: raise
    except: pass
    if w: pass
    match x:
        case Y({}): pass
"""))]
errors = [OSError(), SyntaxError(), StopIteration(), SystemExit(), ImportError(), AttributeError()]
errors += map(caught, [lambda: json.loads(""), lambda: re.compile("("), b"\xff".decode])
{
    "str": [""], "bytes": [b""], "int": [0, True], "float": [0.0],
    "list": [[]], "tuple": [()], "dict": [{}], "set": [set()], "frozenset": [frozenset()],
    "range": [range(0)], "slice": [slice(0)], "dict_keys": [{}.keys(), {}.values(), {}.items()],
    "exception": errors,
    "file": [sys.stdin, sys.stdin.buffer, io.StringIO(), io.BytesIO()],
    "generator": [(x for x in "")],
    "DirEntry": [os.DirEntry("a")],
    "Counter": [collections.Counter()], "OrderedDict": [collections.OrderedDict()],
    "defaultdict": [collections.defaultdict()], "deque": [collections.deque()],
    "namedtuple": [collections.namedtuple("Pair", "")()],
    "property": [property()], "Enum": [*enum.Enum("E", "A")], "Field": [dataclasses.field()],
    "AST": nodes, "NodeVisitor": [ast.NodeVisitor], "TokenInfo": [tokenize.TokenInfo(*"abcde")],
    "PyCompileError": [py_compile.PyCompileError(KeyError, "", "")],
    "chain": [itertools.chain()], "partial": [functools.partial(len)],
    "cmp_to_key": [functools.cmp_to_key(max)], "lru_cache": [cached, cached.cache_info()],
    "Pattern": [re.compile(""), re.compile("").scanner("")], "Match": [re.match("", "")],
    "RegexFlag": [re.I], "Path": [Path(), Path().parents], "Template": [string.Template("")],
    "JSONDecoder": [json.JSONDecoder()], "JSONEncoder": [json.JSONEncoder()],
    "Differ": [difflib.Differ()], "PrettyPrinter": [pprint.PrettyPrinter()],
    "SequenceMatcher": [difflib.SequenceMatcher(), difflib.Match(0, 0, 0)],
    "ParseResult": [urllib.parse.urlparse(""), urllib.parse.urldefrag(b"")],
    "TextWrapper": [textwrap.TextWrapper()], "Dialect": [csv.excel],
    "ConfigParser": [ini, ini["a"], *bad_ini], "YAMLError": [bad_yaml, bad_yaml.problem_mark],
    "Element": [etree.Element("a")], "Dumper": [yaml.Dumper],
    "ElementTree": [
        etree.ElementTree(), caught(lambda: etree.XML("")),
        etree.XMLParser(), etree.iterparse(io.BytesIO(b"<a/>")),
    ],
    "DictReader": [csv.DictReader([]), csv.reader([])],
    "DictWriter": [csv.DictWriter(io.StringIO(), []), csv.writer(io.StringIO())],
    "datetime": [day, day.isocalendar(), day.timetuple()], "timedelta": [day - day],
    "timezone": [datetime.UTC], "hash": [hashlib.md5()],
    "Decimal": [zero, zero.as_tuple(), decimal.getcontext()],
}
"#;

/// A world with nothing in it.
struct Empty;

impl Host for Empty {
    fn guess_text(&mut self, _: &crate::base::OpenFile) -> Result<String, ToolError> {
        Ok(String::new())
    }

    fn call_tool(&mut self, _: usize, _: Vec<Option<base::Value>>) -> Result<Reply, ToolError> {
        Err(ToolError::value("there are no tools"))
    }

    fn write(&mut self, _: Stream, _: &[u8]) -> Result<(), ToolError> {
        Ok(())
    }

    fn read_stdin(&mut self) -> Result<Vec<u8>, ToolError> {
        Ok(Vec::new())
    }

    fn flush_file(&mut self, _: usize, _: Flush) -> Result<(), ToolError> {
        Ok(())
    }

    fn list_folder(&mut self, _: &str) -> Result<Option<Folder>, ToolError> {
        Ok(None)
    }
}

fn compiled(text: &str) -> Compiled {
    let context = Context {
        grammar: Grammar::standard(),
        rules: &Rules::default(),
        kit_name: "pure",
        tools: &[],
        other_tools: &[],
        attributes: &[],
        params: &[],
    };
    compile(
        &check(
            &crate::check::parse(text, usize::MAX).unwrap(),
            &context,
            None,
        )
        .unwrap(),
    )
}

/// Runs `test` on a VM that has evaluated [`SAMPLES`].
fn with_samples(test: impl FnOnce(&mut Vm, &Dict)) {
    let compiled = compiled(SAMPLES);
    let _meter = meter::Scope::enter(Arc::new(Budget::new(Limits::default(), Cancel::default())));
    let (loaded, mut host) = (Loaded::new(&compiled), Empty);
    let vm = &mut Vm::new(&loaded, &mut host, &[], &[]);
    match vm.run_module(Vec::new()).unwrap() {
        Value::Dict(samples) => test(vm, &samples),
        other => panic!("the samples are {other:?}"),
    }
}

fn names(natives: &[Native]) -> impl Iterator<Item = &'static str> {
    natives.iter().map(|native| native.name)
}

/// The names in one list and not in the other.
fn mismatch<'a>(
    listed: impl Iterator<Item = &'a str>,
    present: impl Iterator<Item = &'a str>,
) -> Vec<&'a str> {
    let (listed, present): (BTreeSet<_>, BTreeSet<_>) = (listed.collect(), present.collect());
    listed.symmetric_difference(&present).copied().collect()
}

/// Every module by its dotted name, those inside others too.
fn all_modules(vm: &mut Vm) -> Vec<(String, &'static Module)> {
    let mut found: Vec<_> = modules::ALL
        .iter()
        .map(|&module| (module.name.to_owned(), module))
        .collect();
    let mut searched = 0;
    while let Some((path, outer)) = found.get(searched).cloned() {
        searched += 1;
        for value in outer.values {
            if let Ok(Value::Module(inner)) = (value.run)(vm, Args::of(&[])) {
                found.push((format!("{path}.{}", value.name), inner));
            }
        }
    }
    found
}

#[test]
fn the_grammar_lists_exactly_the_builtins() {
    let classes = builtins::CLASSES
        .iter()
        .chain(exc::BUILTIN)
        .map(|class| class.short_name());
    let present = names(builtins::FUNCTIONS)
        .chain(classes)
        .chain(exc::OS_ERROR_ALIASES)
        .chain(["Ellipsis"]);
    assert_eq!(mismatch(Grammar::standard().builtins(), present), [""; 0]);
    assert!(
        Grammar::standard()
            .builtins()
            .all(|name| builtins::lookup(name).is_some())
    );
}

#[test]
fn the_grammar_lists_exactly_the_modules_and_their_members() {
    with_samples(|vm, _| {
        let (grammar, modules) = (Grammar::standard(), all_modules(vm));
        assert_eq!(
            mismatch(grammar.modules(), modules.iter().map(|(name, _)| &**name)),
            [""; 0]
        );
        for (name, module) in &modules {
            let classes = module.types.iter().map(|class| class.short_name());
            let present = names(module.functions)
                .chain(names(module.values))
                .chain(
                    grammar
                        .members(name)
                        .filter(|it| module.fixed_member(it).is_some()),
                )
                .chain(classes);
            assert_eq!(
                mismatch(grammar.members(name), present),
                [""; 0],
                "in {name}"
            );
        }
    });
}

#[test]
fn every_attribute_in_the_grammar_exists() {
    with_samples(|vm, samples| {
        let is_missing = |&(owner, name): &(&str, &str)| {
            let Some(Value::List(values)) = samples.get_str(owner) else {
                panic!("add a sample of {owner} to SAMPLES");
            };
            values
                .borrow()
                .iter()
                .all(|value| matches!(vm.try_attr(value, name), Ok(None)))
        };
        assert_eq!(
            Grammar::standard()
                .methods()
                .filter(is_missing)
                .collect::<Vec<_>>(),
            []
        );
    });
}

#[test]
fn every_attribute_that_exists_is_in_the_grammar() {
    with_samples(|vm, samples| {
        let mut classes = [
            builtins::CLASSES,
            exc::BUILTIN,
            &[&modules::collections::named_tuple::MEMBERS],
        ]
        .concat();
        classes.extend(all_modules(vm).iter().flat_map(|(_, module)| module.types));
        for values in samples.borrow().values() {
            classes.extend(
                values
                    .iter()
                    .unwrap()
                    .collect(vm)
                    .unwrap()
                    .iter()
                    .map(Value::class),
            );
        }
        let mut unlisted = BTreeSet::new();
        for class in classes.iter().flat_map(|class| class.lineage()) {
            let tables = [
                class.methods,
                class.getters,
                class.class_methods,
                class.static_methods,
                class.constants,
            ];
            let present = tables
                .into_iter()
                .flat_map(names)
                .chain(class.attributes.iter().copied());
            let absent = present.filter(|name| !Grammar::standard().has_attribute(name));
            unlisted.extend(absent.map(|name| (class.name, name)));
        }
        assert_eq!(unlisted, BTreeSet::new());
    });
}

#[test]
fn a_run_leaves_no_memory_behind_however_it_ends() {
    const CYCLES: &str = "
a = [0]; a.append(a)
b = [0]; b[0] = (b,)
c = {}; c[0] = c.values()
d = set(); d.add(d.add)
e = KeyError(); e.args = (e,)
f = collections.deque(); f.append(f)
g = collections.defaultdict(); g.default_factory = g.get
def h():
    one = lambda: other
    other = (one for _ in 'a')
    cached = functools.cache(lambda: cached)
    cached()
h()
h.count = h
n = xml.etree.ElementTree.XML('<a>d</a>'); n.append(n); n.text = xml.etree.ElementTree.ElementTree(n)
k = configparser.RawConfigParser(); k.set('', 'a', k); k.optionxform = k.get
m = yaml.safe_load('&a [*a, &b {c: *b}]')
@dataclasses.dataclass
class Node(Exception):
    parent: object = None
    def up(self): return super().args
Node.root = Node(); Node.root.parent = Node.root.up
class Kind(enum.Enum):
    A = enum.auto()
j = types.SimpleNamespace(); j.own = j
i = []; i += [map(len, i), functools.partial(len, i), slice(i)]
";
    for (ending, succeeds) in [
        ("a", true),
        ("raise e from e", false),
        ("'x' * 10 ** 12", false),
    ] {
        let inputs = Inputs {
            tools: &[],
            params: Vec::new(),
            argv: &[],
            budget: Arc::default(),
            wants_result: true,
            carry: None,
        };
        let result = run(&compiled(&format!("{CYCLES}{ending}")), inputs, &mut Empty);
        assert_eq!((result.is_ok(), meter::in_use()), (succeeds, 0), "{ending}");
    }
}
