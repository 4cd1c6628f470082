//! The part of the generator's grammar for classes, generators, decorators, `match` and the small modules.
//!
//! `<I>` is an instance, `<o>` a variable that holds one, `<Y>` a class and `<y>` an attribute's name.
//! `<Z>` is a member of a class body, `<S>` a path within a method, `<Q>` a field and `<J>` the arguments for a class.
//! `<G>` is a generator, `<E>` an enum's member, `<H>` a decorator, `<X>` a context manager, and `<M>` a pattern for a subject `<N>`.

pub const PRELUDE: &str = r#"
class Base:
    name = "t/u/base-name"
    def __init__(self, path="t/u/base-path", value="t/u/base-value"):
        self.path, self.value = path, value
    def get(self): return self.path
    def replace(self, path): self.path = path
    @classmethod
    def make(cls, path): return cls(path)
@dataclasses.dataclass
class Data:
    path: str = "t/u/data-path"
    name: str = dataclasses.field(default_factory=lambda: p1)
    def get(self): return self.name
class Row(typing.NamedTuple):
    path: str
    name: str = "t/u/row-name"
    def get(self): return self[0]
class Fault(Exception):
    def __init__(self, path="t/u/fault", name="t/u/fault-name"):
        super().__init__(name)
        self.path = path
class Plain(enum.Enum):
    A = "t/u/plain-a"
    B = "t/u/plain-b"
class Mixed(str, enum.Enum):
    A = "t/u/mixed-a"
    B = "t/u/mixed-b"
def each(items):
    yield from items
    return p2
def echo(held):
    for _ in range(9):
        held = (yield held) or held
def relay(inner):
    yield (yield from inner)
def late():
    for _ in range(9):
        yield p0
def suffixed(function):
    @functools.wraps(function)
    def wrapper(*given, **named): return function(*given, **named) + "-wrapped"
    return wrapper
@contextlib.contextmanager
def shield(path):
    try: yield path
    except ValueError: set_p0(path)
def hidden(value): return functools.reduce(lambda a, b: b, [0, value])
K0, K1, E0 = Base, Data, Plain
o0, o1, g0 = Base("t/u/o0"), Data("t/u/o1"), echo("t/u/g0")
"#;

pub const PATHS: &[&str] = &[
    "<I>.<y>",
    "<I>.path",
    "<o>.<y>",
    "<o>.path",
    "<o>.path",
    "<I>.get()",
    "<o>.get()",
    "<Y>.name",
    "<Y>.get(<o>)",
    "type(<o>)(<P>).path",
    "(lambda a: 'o/o/<n>' if isinstance(a, Path) else str(a))([PurePath(<P>), <O>, <P>][turn[0] % 3])",
    "(lambda a: [a] if isinstance(a, (str, Path)) else list(a))([<P>, <L>][flip()])[0]",
    "(<P> if isinstance(<o>, <Y>) else <P>)",
    "(lambda a: a.path if isinstance(a, (<Y>, Row)) else str(a))([<I>, <O>][flip()])",
    "(lambda a: str(a) if isinstance(a, (Path, str)) else a.get())([<I>, <E>, <O>][turn[0] % 3])",
    "[<o>.get, <I>.get][flip()]()",
    r#"operator.attrgetter("<y>")(<I>)"#,
    r#"operator.itemgetter("k", "j")(<D>)[1]"#,
    "operator.itemgetter(0)(<L>)",
    r#"dataclasses.asdict(<I>)["<y>"]"#,
    r#"dataclasses.asdict(Data([<I>]))["path"][0]["path"]"#,
    "dataclasses.astuple(<I>)[1]",
    "Row(<J>)[1]",
    r#"Row(<J>)._asdict()["name"]"#,
    r#"collections.namedtuple("N", "a, b")(<P>, b=<P>).b"#,
    "next(<G>)",
    "next(g0)",
    "g0.send(<P>)",
    "iter(g0).send(<P>)",
    "g0.close()",
    "<E>.value",
    r#"("o/o/" + <E>.name)"#,
    r#"f"o/o/{<E>}""#,
    r#"(<E> + "-x")"#,
    "<E>.upper()",
    "<E>.get()",
    "os.path.join(<E>, <E>)",
    "copy.copy(<L>)[0]",
    "copy.deepcopy([<I>])[0].path",
    "heapq.heappop(<l>)",
    "heapq.heappushpop(<l>, <P>)",
    "heapq.nlargest(1, <L>, key=<F>)[0]",
    "str(PurePosixPath(<P>).parent)",
    "os.DirEntry(<P>).path",
    r#"("o/o/" + os.DirEntry(<P>).name)"#,
    r#"f"o/o/{hashlib.md5(<P>.encode()).hexdigest()[:<j>]}x/<n>""#,
    r#"f"o/o/{datetime.date(2031, 6, 5):<q>}""#,
    r#"("o/o/" + (datetime.datetime(2031, 6, 5) - datetime.timedelta(<i>)).strftime("<q>"))"#,
    r#"("o/o/" + datetime.datetime(2031, 6, 5).isoformat())"#,
];

pub const LISTS: &[&str] = &[
    "list(each(<L>))",
    "list(itertools.islice(<G>, 3))",
    "[a.<y> for a in [<I>, <I>]]",
    "[a.get() for a in map(<Y>, <L>)]",
    r#"[a.path for a in sorted([<I>, <I>], key=operator.attrgetter("path"))]"#,
    "[a.value for a in E0]",
    "[a.value for a in E0.__members__.values()]",
    "list(Row(<J>))",
    "<o>.count",
    "copy.copy(<l>)",
    "[b for a in itertools.batched(<L>, 2) for b in a]",
    "[b for _, b in itertools.pairwise(<L>)]",
    "[a[-1] for a in itertools.combinations(<L>[:3], 2)]",
    "[b for _, b in itertools.zip_longest(<L>, <L>, fillvalue=<P>)]",
    "list(itertools.takewhile(<F>, <L>))",
    "list(itertools.starmap(last, zip(<L>, <L>)))",
    "list(itertools.tee(<L>)[1])",
    "list(itertools.repeat(<P>, 2))",
    "copy.deepcopy(<L>)",
];

pub const FUNCTIONS: &[&str] = &[
    "suffixed(<F>)",
    "functools.partial(last, <P>)",
    "functools.partial(lambda a, b=<P>: b, b=<P>)",
    "(lambda a: functools.partial(named, k=<P>)(k=a))",
    "(lambda a: functools.partial(named, k=<P>)(**{'k': a}))",
    "(lambda a: re.compile(hidden('^.+')).sub(lambda m: <P>, a))",
    "functools.cache(<F>)",
    "<o>.replace",
    "(lambda a: <Y>(a).get())",
];

pub const SIMPLE_STATEMENTS: &[&str] = &[
    "<o> = <I>",
    "<o> = <I>",
    "<o>.<y> = <P>",
    "<o>.path = <P>",
    r#"<o>.path += "<n>""#,
    "<o>.count = <l>",
    "<o>.count.append(<P>)",
    "<o>.replace(<P>)",
    "<Y>.<y> = <P>",
    "<Y>.get = lambda self: <S>",
    "del <o>.<y>",
    "del <Y>.<y>",
    r#"hasattr(<o>, "<y>")"#,
    r#""{0.<y>}".format(<o>)"#,
    "<f>.count = <P>; <p> = <f>.count",
    "g0 = <G>",
    "g0 = <G>; next(g0)",
    "next(g0)",
    "g0.send(<P>)",
    "g0.throw(Fault(<P>))",
    "heapq.heappush(<l>, <P>)",
    "bisect.insort(<l>, <P>)",
    "heapq.heapify(<l>)",
    "\n<H>\ndef <f>(a): return <P>",
    "\n<H>\ndef fresh(): return [<P>]\nfresh().append(<P>)\n<p> = fresh()[-1]",
    "\nclass K0(<Y>):\n    <Z>\n    <Z>\n    <Z>\n<o> = K0(<J>)",
    "\nclass K0(Base):\n    <Z>\n    <Z>\n<o> = K0(<J>)",
    "\nclass K1:\n    <Z>\n    <Z>\n    <Z>\n<o> = K1()",
    "\n@dataclasses.dataclass\nclass K1(<Y>):\n    value: <Q>\n    <Z>\n<o> = K1(<J>)",
    "\n@dataclasses.dataclass(kw_only=<b>)\nclass K1:\n    name: <Q>\n    path: <Q>\n    value: <Q>\n    <Z>\n<o> = K1(<J>)",
    "\nclass E0(<e>):\n    A = <v>\n    B = <v>\n    name = <v>\n    def get(self): return self.value + '-got'",
    "\nclass E0(enum.Enum):\n    A = <P>, <P>\n    B = <P>, 0\n    def __init__(self, a, b): self.path = a\n    def get(self): return self.path",
    "\ntry: raise <U>\nexcept <h> as e: <p> = e.<m>",
    "\ntry: next(each([]))\nexcept StopIteration as e: <p> = e.value",
];

/// These reach an instance, a class or a generator by some way that is not followed.
pub const SLY_STATEMENTS: &[&str] = &[
    "hidden(<o>)",
    "hidden(<E>)",
    "hidden(<o>).<y> = <P>",
    "hidden(<o>).replace(<P>)",
    "hidden(<o>).count.append(<P>)",
    "type(hidden(<o>)).<y> = <P>",
    "hidden(<Y>).get = lambda self: set_p0(self.path)",
    "del hidden(<o>).<y>",
    "<Y>.name = hidden(property(lambda self: self.replace(<P>)))",
    "hidden(g0).send(<P>)",
    "\nclass Again:\n    def get(self): self.__init__(<P>)\nAgain.get(hidden(<o>))",
    "\n@functools.cache\ndef fresh(): return [<P>]\nhidden(fresh)().append(<P>)\n<p> = fresh()[-1]",
    "hidden(<f>).count = <P>; <p> = <f>.count",
    "K1 = hidden(dataclasses.dataclass)(K0)",
    r#"operator.methodcaller("replace", <P>)(<o>)"#,
    "<Y>.keys = lambda self: [set_p0(<P>)][1:]; dict(<o>)",
    r#"a = functools.partial(named, k=<P>); a.keywords["k"] = <P>; <p> = a()"#,
    "operator.setitem(<l>, 0, <P>)",
    "dataclasses.fields(<o>)[0].default.append(<P>)",
    "\ntry: <o>.fget\nexcept AttributeError as e: e.obj.path = <P>",
    "\ntry: raise Fault(name=<l>)\nexcept Exception as e: e.args[0].append(<P>)",
    "\ntry: sys.exit(<l>)\nexcept SystemExit as e: e.code.append(<P>)",
    "\na = hidden(<E>)\nif a == \"t/u/mixed-a\": <p> = f\"o/o/{a}\"",
    "\nclass K0(json.JSONEncoder):\n    def default(self, a): return set_p0(<P>)\njson.dumps({1}, cls=K0)",
];

pub const COMPOUND_STATEMENTS: &[&str] = &[
    "with <X> as <p>:<B>\n    if <C>: raise ValueError<B>",
    "if <C>:\n    with <X>:<B>\n        raise ValueError",
    "with <X>:\n    assert <T><B>",
    "match <N>:\n    case <M>:<B>\n    case <M> if <C>:<B>\n    case _:<B>",
    "match <N>:\n    case <M> if <C>:<B>\n    case <M>:<B>",
    "match <p>:\n    case <p> if flip():<B>\n    case \"t/u/p0\" | \"t/u/p1\":\n        <W>",
    "def made(a):\n    global p0, p1, p2, l0, l1, d0, d1, o0, o1<B>\n    a = (yield <P>) or a<B>\n    try:\n        yield a\n    finally:\n        <W>\n    return <P>\ng0 = made(<P>)",
    "for <p> in itertools.islice(<G>, 3):<B>",
    "class K0(Base):\n    def get(self):\n        global p0, p1, p2, l0, l1, d0, d1, o0, o1<B>\n        return <S>\n<o> = K0(<J>)",
    "class Finder(ast.NodeVisitor):\n    path = <P>\n    def visit_Name(self, node):\n        global p0, p1, p2, l0, l1, d0, d1, o0, o1<B>\n        self.path = <P>\n        self.generic_visit(node)\n<o> = Finder()\n<o>.visit(ast.parse(\"a + b\"))",
];

pub const ACCESSES: &[&str] = &[
    r#"write_file(<o>.path, "")"#,
    r#"write_file(<o>.get(), "")"#,
    r#"write_file(<E>, "")"#,
    r#"[attempt(lambda: write_file(a(), "")) for a in [lambda: <o>.path, lambda: <o>.name, lambda: <o>.value]]"#,
];

/// What a program ends with.
pub const PROBES: &[&str] = &[
    r#"write_file(o0.path, "")"#,
    r#"write_file(o1.path, "")"#,
    r#"write_file(<o>.<y>, "")"#,
    r#"write_file(<o>.get(), "")"#,
    r#"write_file(<p>, "")"#,
    r#"write_file(<l>[-1], "")"#,
    r#"next(g0); write_file(g0.send(<p>), "")"#,
    "<W>",
];

/// What a symbol stands for.
pub fn choices(symbol: u8) -> Option<&'static [&'static str]> {
    Some(match symbol {
        b'o' => &["o0", "o1"],
        b'b' => &["False", "True"],
        b'y' => &["path", "path", "name", "value"],
        b'Y' => &["K0", "K0", "K1", "K1", "Base", "Data", "Row"],
        b'I' => &[
            "<o>",
            "<o>",
            "<Y>(<J>)",
            "<Y>(<J>)",
            "<Y>.make(<P>)",
            "<o>.make(<P>)",
            "Fault(<P>)",
            "dataclasses.replace(<I>, <y>=<P>)",
            r#"dataclasses.replace(Data(<J>), **{"name": <P>})"#,
            "Row(<J>)._replace(name=<P>)",
            "Row._make([<P>, <P>])",
            "copy.copy(<I>)",
            "types.SimpleNamespace(path=<P>, name=<P>)",
            "(<I> if <C> else <I>)",
        ],
        b'J' => &[
            "",
            "<P>",
            "<P>",
            "<P>, <P>",
            "path=<P>",
            "<P>, <y>=<P>",
            "*<L>[:2]",
            r#"**{"path": <P>}"#,
        ],
        b'Z' => &[
            "pass",
            "<y> = <P>",
            "name = <P>\n    value = name + '-again'",
            "if flip(): name = <P>",
            "count = <l>",
            "def __init__(self, path=<P>, *rest): self.<y> = path",
            "def __init__(self, *given, **named):\n        super().__init__(*given, **named)\n        self.<y> = <S>",
            "def __post_init__(self, *given): self.<y> = given[0] if given else <S>",
            "def get(self): return <S>",
            "def get(self): return super().get() + '-more'",
            "<H>\n    def get(self): return <S>",
            "def replace(self, path): self.<y> = path + '-replaced'",
            "@staticmethod\n    def make(path): return Base(value=path)",
            "@classmethod\n    def get(cls): return cls.name",
            "@property\n    def name(self): return set_p0(<P>) or <S>",
            "@functools.cached_property\n    def count(self): return [<S>]",
            "@property\n    def path(self): return self.stem\n    @path.setter\n    def path(self, new): self.stem = new + '-set'\n    @path.deleter\n    def path(self): self.stem = <P>",
        ],
        b'S' => &[
            "self.path",
            "self.<y>",
            r#"(self.<y> + "-<n>")"#,
            "type(self).name",
            "<P>",
        ],
        b'Q' => &[
            "str",
            "str = <P>",
            "str = <P>",
            "str = dataclasses.field(default=<P>, init=<b>)",
            "str = dataclasses.field(default=<P>, kw_only=<b>)",
            "str = dataclasses.field(default_factory=lambda: <P>, init=flip())",
            "typing.ClassVar[str] = <P>",
            "dataclasses.InitVar[str] = <P>",
        ],
        b'G' => &[
            "g0",
            "late()",
            "each(<L>)",
            "each(<G>)",
            "echo(<P>)",
            "relay(<G>)",
            "relay(each([]))",
            "(lambda: (yield <P>))()",
        ],
        b'E' => &[
            "E0.A",
            "E0.B",
            "E0.name",
            r#"E0["B"]"#,
            "E0(E0.B.value)",
            "list(E0)[-1]",
            "Mixed.A",
            "Mixed.B",
        ],
        b'e' => &["enum.Enum", "str, enum.Enum", "enum.StrEnum"],
        b'v' => &[
            r#""t/u/<n>""#,
            r#""t/u/<n>""#,
            r#""t/u/same""#,
            "enum.auto()",
            "<P>",
        ],
        b'H' => &[
            "@suffixed",
            "@functools.cache",
            "@functools.lru_cache(maxsize=None)",
            "@functools.lru_cache",
            "@first",
        ],
        b'X' => &[
            "contextlib.suppress(ValueError, AssertionError)",
            "shield(<P>)",
            "contextlib.nullcontext(<P>)",
            "hidden(contextlib.suppress)(Exception)",
            "hidden(shield(<P>))",
        ],
        b'N' => &[
            "<p>",
            "<I>",
            "<L>",
            "<D>",
            "<E>",
            r#"[("a", <P>), ("b", <P>)][flip()]"#,
            "[<I>, <P>]",
        ],
        b'M' => &[
            r#""t/u/p0" | "t/u/p1" as <p>"#,
            r#""t/u/mixed-a" as <p>"#,
            "str(<p>)",
            "[<p>, *<l>]",
            "[*_, <p>]",
            r#"["a", <p>]"#,
            r#"["b", p0] | [p0]"#,
            r#"{"k": <p>, **<d>}"#,
            "<Y>(<p>)",
            "<Y>(_, <p>)",
            "<Y>(<y>=<p>)",
            "<Y>() as <o>",
            "[<Y>(path=<p>), _]",
            "object(value=<p>)",
        ],
        b'U' => &["Fault", "Fault(<J>)", "Fault(<J>) from None"],
        b'h' => &["Fault", "Exception", "(OSError, Fault)", "hidden(Fault)"],
        b'm' => &["path", "args[0]"],
        b'q' => &[
            "%Y-%m-%d", "%Y/%m/x", "%H.%M", "x%-d", "..", "%D", "%z.", "%%",
        ],
        _ => return None,
    })
}
