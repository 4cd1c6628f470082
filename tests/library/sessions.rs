//! Sessions: what they keep, how their programs are graded, and what they say of the rest.

use std::sync::{Arc, OnceLock};

use scantpy::{Effect, Limits, Outcome, Program, Session, Signature, Status, Type, Value};
use serde_json::json;

use crate::deferred::posting;
use crate::tools::answering;
use crate::{assert_has, dry, project, result, with};

fn fixed(session: &Session, text: &str) -> Outcome {
    session.builder().fix(true).build(text).run()
}

/// Programs, with `---` between them. A session must print what one program of them all does.
const STORIES: &[&str] = &[
    "x = 1\n---\nx += 1\n---\nprint(x)",
    "p = Path('a')\n---\nPath = 1\nprint([p])\n---\nprint(p, Path)",
    "a = [1]\nb = {'k': a}\nc = (a, a)\n---\na.append(2)\n---\nb['k'].append(3)\n---\nprint(a, b, c, c[0] is c[1] is a)",
    "p = q = Path('a')\nl = [p]\n---\nprint(p is q is l[0])",
    "a = []\nt = (a,)\na.append(t)\n---\nprint(t[0][0] is t)\n---\nprint(a)",
    "a = b = []\n---\na = 1\n---\nb.append(a)\n---\nprint(a, b)",
    "x = [None, ..., True, -0.0, float('nan'), 10**30, 'é' * 300, b'\\xff', range(1, 9, 2), {3, 1}, frozenset([(1,)])]\n---\nprint(x)",
    "c = collections.Counter('aab')\nd = collections.defaultdict(list)\no = collections.OrderedDict(a=1)\nq = collections.deque([1], 2)\n---\nd[1].append(c['z'])\nq.extend([2, q])\n---\nprint(c, d, o, q)",
    "p = Path('a/b.txt')\nr = [re.compile('(?m)a+', re.I), re.compile(b'x')]\nf = re.M | re.S\nn = len\nm = json\n---\nprint([p, p.stem], r, r[0].findall('bAa'), f, n('ab'), m.dumps(1))",
    "z = datetime.timezone(datetime.timedelta(hours=2), 'x')\nd = datetime.datetime(2024, 2, 29, tzinfo=z, fold=1)\nk = {d.date(): [d.timetz(), d - d, decimal.Decimal('-1.50')]}\n---\nprint([d], k[d.date()], d.tzinfo is z)",
    "def f():\n    return g() + x\ndef g():\n    return 1\nx = 10\n---\ndef g():\n    return 2\n---\nx = 20\nprint(f())",
    "def f():\n    return 1\nh = k = f\n---\ndef f():\n    return 2\n---\nprint(f(), h(), h is k)",
    "n = 1\ndef f(a=n, *, b=(n, 2), seen=[]):\n    seen.append(a)\n    return seen, b\n---\nn = 2\nf()\n---\nprint(f(3))",
    "log = []\ndef f(to=log):\n    to.append(len(to))\n---\nlog.append('x')\n---\nf()\n---\nprint(log)",
    "def count():\n    global n, last\n    n += 1\n    last = n\nn = 0\n---\ncount()\n---\ncount()\n---\nprint(n, last)",
    "for i in range(2):\n    if i:\n        def f(a=i):\n            return \"\"\"\n x\n\"\"\", a  # why\n---\nprint(f())\n---\nprint(f())",
    "if True:\n    def f():\n        return 1\nelse:\n    def f():\n        return 2\n---\nprint(f())",
    "fs = [lambda a, b=2: (a *\n b)]\nf = fs.pop()\n---\nprint(f(4))",
    "def make():\n    return lambda: x\nx = 1\n---\ng = make()\n---\nx = 2\nprint(g())",
    "def f(n):\n    return n and n + f(n - 1)\n---\nprint(f(4))",
    "x = 1\n---\nif False:\n    x = 2\nfor x in []:\n    pass\n---\nprint(x)",
    "x = e = 1\n---\nx = 2\ndel x\ntry:\n    1 / 0\nexcept Exception as e:\n    pass\n---\nfor get in [lambda: x, lambda: e]:\n    try:\n        get()\n    except NameError:\n        print('gone')\nx = e = 0",
    "max = 3\nkept_0 = 4\n---\nprint(max, kept_0)\ndel max\n---\nprint(max(1, 2))",
    "import os.path as p, json as j\nfrom collections import (Counter as C, deque)\n---\nprint(p.join('a', 'b'), j.dumps(C('a')), deque())",
    "from math import *\n---\nprint(floor(pi))",
    "import glob\ndef f():\n    n = 0\n    while n < 2:\n        n += 1\n    return glob.glob('*.md'), n\n---\nprint(f())",
    "_ = 'mine'\nn = 0\n---\nwhile n < 2:\n    n += 1\n---\nprint(_, n)",
    "import os\nexists = os.path.exists('nothing')\n---\nprint(exists, os.path.exists('.'))\n---\nprint(exists)",
    "from copy import deepcopy\na = [[1]]\n---\nb = deepcopy(a)\nb[0].append(2)\n---\nprint(a, deepcopy(b))",
    "json = 1\n---\nimport json\n---\nprint(json.dumps([]))\n---\njson = 2\n---\nprint(json)",
    "f = open('a.txt', 'w')\nf.close()\n---\nwith open('a.txt') as f:\n    print([f.read()])",
    "def g(n):\n    yield from range(n)\n---\nmatch list(g(2)):\n    case [a, b]:\n        pass\n---\nprint(a, b)",
    "class A:\n    'Doc'\n    def __init__(self, n):\n        self.__n = n\n    @property\n    def n(self):\n        return self.__n + k\nk = 1\n---\nk = 2\na = A(1)\n---\na.extra = a\n---\nprint(a.extra.extra.n, isinstance(a, A), A.__doc__, A)",
    "class A:\n    seen, n = [], 0\n---\nclass A:\n    seen = []\n    n = 0\nlog = A.seen\n---\nA.n += 1\nA.more = A()\n---\nA.seen.append(A.n)\n---\nprint(log, type(A.more) is A)",
    "N = 1\nclass A:\n    n = N + 1\n    def f(self, k=N):\n        return k\n---\nN = 5\n---\nclass B(A):\n    def f(self):\n        return super().f() + N\n---\ndel N\nb = B()\n---\nN = 7\nprint(b.f(), b.n)",
    "from dataclasses import dataclass, field\nfrom enum import Enum, auto\nclass K(Enum):\n    A = auto()\n    B = auto()\nif K:\n    @dataclass(frozen=True)\n    class P:\n        x: int\n        k: K = K.B\n@dataclass\nclass Q:\n    ps: set = field(default_factory=set)\nq = Q({P(1)})\nd = {K.A: frozenset([P(2)])}\n---\nq.ps.add(P(1, K.B))\n---\nprint(q, Q(), P(2) in d[K(1)], d)",
    "from typing import NamedTuple\nclass P(NamedTuple):\n    x: int\n    y: int = 2\nT = collections.namedtuple('T', 'across down', defaults=[0])\nl = [P(1), T(3), types.SimpleNamespace(hue=1)]\n---\nl[2].hue += l[1].across\n---\nprint(l, T(1).down, type(l[0]) is P, type(l[1]) is T)",
    "class Stop(ValueError):\n    pass\nOther = Stop\nkinds = collections.defaultdict(Stop)\n---\ntry:\n    raise kinds[1]\nexcept Other as e:\n    print([e])",
    "class A:\n    n = 1\nclass B(A):\n    pass\na, b = A(), B()\n---\nclass B(A):\n    n = 2\n---\nprint(a.n, B.n, issubclass(B, type(a)))",
    "class A:\n    def f(self):\n        return 1\na = A()\n---\nprint(a.f())\nclass A:\n    def f(self):\n        return 2\nprint(a.f(), A().f())\n---\nprint(A().f())",
    "class A:\n    pass\nl = []\na = A()\na.l = l\n---\nl.append(1)\n---\nprint(a.l)",
    "import ast\nclass V(ast.NodeVisitor):\n    seen = set()\n    def visit_Name(self, node):\n        self.seen.add(node.id)\n        self.last = node.id\nv, kind = V(), ast.Name\n---\nv.visit(ast.parse('a'))\n---\nprint(v.last, V.seen, kind is ast.Name)",
    "import os\nclass K(str, enum.Enum):\n    A = 'a.txt'\nclass S:\n    __slots__ = ('k',)\n    ROOT = Path('.')\n    def there(self):\n        while 1:\n            return os.path.exists(self.ROOT / self.k)\ns = S()\ns.k = K.A\n---\nwrite_file(s.k, '')\n---\nprint(s.there(), s.k is K.A)",
    "class A:\n    pass\nfirst = A()\ndef f(a=first):\n    return a\n---\nA\n---\nprint(f() is first, type(f()) is A)",
    "class A:\n    pass\nfirst = A()\nfor _ in range(20_000):\n    new = A()\n    new.next, first = first, new\n---\nprint(type(first.next.next))",
    "x = []\nfor _ in range(50_000):\n    x = [x]\n---\nprint(len(x))",
];

/// Each with what CPython prints.
#[test]
fn a_name_is_what_the_run_bound_last_be_it_an_import_or_not() {
    for (story, printed) in [
        ("x = 1\n---\nif not 1:\n    import json as x", "1"),
        (
            "x = 1\n---\nif 1:\n    from math import pi as x",
            "3.141592653589793",
        ),
        ("x = 1\nfrom os import sep as x", "/"),
        ("from os import sep as x\nx = 1", "1"),
        ("x = y = []\n---\nfrom os import sep as x\ny", "/"),
        ("x = y = lambda: 1\n---\nfrom os import sep as x\ny()", "/"),
        ("from os import sep as x\n---\nif not 1:\n    x = 1", "/"),
        (
            "from os import sep as x\n---\nif not 1:\n    from os import curdir as x",
            "/",
        ),
        (
            "if 1:\n    from os import sep as x\nelse:\n    from os import curdir as x",
            "/",
        ),
        (
            "try:\n    import tomllib\nexcept ImportError:\n    import tomli as tomllib\n---\nx = tomllib.loads('a=1')",
            "{'a': 1}",
        ),
        (
            "from copy import deepcopy\na = deepcopy([1])\n---\nx = deepcopy(a)",
            "[1]",
        ),
        ("import json as max\n---\ndel max\n---\nx = max(1, 2)", "2"),
        ("import json as max\ndel max\n---\nx = max(1, 2)", "2"),
        (
            "glob = 1\n---\nimport glob\n---\nx = glob.glob('*.md')",
            "[]",
        ),
        (
            "range = 3\n---\nwhile not 1:\n    range = 4\n---\nx = range",
            "3",
        ),
    ] {
        let (_root, kit) = project();
        let session = kit.session();
        for text in story.split("---\n") {
            result(fixed(&session, text));
        }
        assert_eq!(result(session.run("str(x)")), printed.into(), "{story}");
    }
}

#[test]
fn programs_in_a_session_do_what_one_program_would() {
    for story in STORIES {
        let (_root, kit) = project();
        let whole = Program::builder(&kit).fix(true);
        let whole = whole.build(&story.replace("---\n", "")).run();
        assert!(!whole.stdout.is_empty(), "{story}\n{:?}", whole.error);
        let (session, mut printed) = (kit.session(), String::new());
        for text in story.split("---\n") {
            let outcome = fixed(&session, text);
            assert_eq!(outcome.status, Status::Ok, "{story}\n{:?}", outcome.error);
            printed += &outcome.stdout;
        }
        assert_eq!(printed, whole.stdout, "{story}");
    }
}

/// Random statements that alias, change, rebind and call. Some programs fail, and must leave no trace.
#[test]
fn generated_sessions_agree_with_one_program_and_stay_within_their_grades() {
    const START: &str = "a, b, c = ['a'], ['b'], ['c']\ndef f():\n    return a\ng = lambda: b\n";
    const FORMS: [&str; 12] = [
        "X = Y",
        "X = ['nN']",
        "X.append('nN')",
        "X = [Y[-1]]",
        "X = F()",
        "F = G",
        "def F():\n    return X",
        "def F(own=X):\n    own.append('nN')\n    return own",
        "def F():\n    global X\n    X = ['nN']\n    write_file(Y[-1], '')\n    return Y",
        "for X in [Y][:N % 2]:\n    X.append('nN')",
        "write_file(X[-1], '')",
        "write_file(F()[-1], '')",
    ];
    for seed in 0..60 {
        let ((_root, kit), mut random) = (project(), fastrand::Rng::with_seed(seed));
        let (session, mut story) = (kit.session(), START.to_owned());
        result(session.run(START));
        for _ in 0..8 {
            let mut text = String::new();
            for _ in 0..random.usize(1..4) {
                let mut line = random.choice(FORMS).unwrap().to_owned();
                for (hole, fillings) in [
                    ('X', "abc"),
                    ('Y', "abc"),
                    ('F', "fg"),
                    ('G', "fg"),
                    ('N', "012345"),
                ] {
                    line = line.replace(hole, &fillings[random.usize(..fillings.len())..][..1]);
                }
                text += &(line + "\n");
            }
            let ending = if random.usize(..4) == 0 { "1 / 0" } else { "" };
            let outcome = session.program(&format!("{text}{ending}")).run_with(dry());
            if ending.is_empty() {
                let plan = outcome.plan();
                plan.unwrap_or_else(|| panic!("{story}{text}{:?}", outcome.error))
                    .apply()
                    .unwrap();
                story += &text;
            } else {
                assert_eq!(
                    outcome.error.unwrap().kind,
                    "ZeroDivisionError",
                    "{story}{text}"
                );
            }
        }
        let last = "repr([a, b, c, a is b, b is c, a is c, f is g, f(), g()])";
        let whole = Program::new(&kit, &format!("{story}{last}")).run_with(dry());
        assert_eq!(
            result(session.program(last).run_with(dry())),
            result(whole),
            "{story}"
        );
    }
}

#[test]
fn a_program_is_graded_with_the_functions_that_it_can_reach() {
    let (_root, kit) = project();
    let session = kit.session();
    let writes = |text| session.program(text).grade().writes.clone();
    let level = |text| session.program(text).grade().level;
    let start = "out = Path('out')\nkinds = ['md']\ndef save(name, kinds=kinds):\n    write_file(out / name, '')\n\
        def job():\n    save('a')";
    result(session.run(start));
    assert_eq!(writes("job()"), ["out/a"]);
    assert_eq!(writes("global job, out; job()"), ["out/a"]);
    let importing = session
        .builder()
        .fix(true)
        .build("from pathlib import Path\njob()");
    assert_eq!(importing.grade().writes, ["out/a"]);
    assert_eq!(level("kinds.append(out)"), Some(0));
    assert_eq!(level("def save(name):\n    pass\njob()"), Some(0));
    assert_eq!(level("job()\ndef save(name):\n    pass"), Some(3));
    assert_eq!(level("if not out:\n    save = print\njob()"), Some(3));

    result(session.run("old = save\ndef save(name):\n    return name"));
    session.set("out", "elsewhere").unwrap();
    assert_eq!(level("job()"), Some(0));
    result(session.run("out = Path(out)\nsave = old"));
    assert_eq!(writes("job()"), ["elsewhere/a"]);

    result(session.run("pages = [out / 'a.md', Path('b.md')]"));
    assert_eq!(
        writes("for page in pages:\n    write_file(page.with_suffix('.txt'), '')"),
        ["b.txt", "elsewhere/a.txt"]
    );

    session.set_kit(kit.with_max_level(2));
    let error = session.run("pass\njob()").error.unwrap();
    assert_eq!((error.status, error.line), (Status::Denied, Some(2)));
    assert_has(&error.message, "(in `save`, from an earlier program)");
}

#[test]
fn a_name_that_was_not_kept_says_why() {
    const REMADE: &str = "is the class `max`, which its statement alone would not make again";
    let (_root, kit) = project();
    for (text, why) in [
        (
            "max = (n for n in [1])",
            "is an object of the type `generator`",
        ),
        (
            "max = {1: [re.match('', '')]}",
            "holds an object of the type `re.Match`",
        ),
        ("max = [lambda: 1]", "holds a function"),
        (
            "max = (lambda n: lambda: n)(1)",
            "is a function that uses a variable",
        ),
        (
            "def max():\n    pass\nmax.args = 1",
            "is a function with attributes",
        ),
        (
            "max = urllib.parse.urlsplit('a')",
            "holds the library's named tuple `SplitResult`",
        ),
        ("max = [ast.parse('a')]", "holds an object of the type"),
        ("max = hashlib.md5()", "is an object of the type"),
        (
            "max = configparser.ConfigParser()",
            "is an object of the type",
        ),
        (
            "max = xml.etree.ElementTree.Element('a')",
            "is an object of the type",
        ),
        (
            "@functools.cache\ndef max():\n    pass",
            "is an object of the type",
        ),
        (
            "class E(Exception):\n    pass\nmax = E()",
            "is an object of the type",
        ),
        ("class max:\n    n = print()", REMADE),
        ("n = 1\nclass max:\n    m = n\nn = 2", REMADE),
        ("n = [1]\nclass max:\n    m = tuple(n)\nn.pop()", REMADE),
        (
            "class max:\n    def f(self, seen=[]):\n        pass",
            REMADE,
        ),
        ("class max:\n    n = 1\ndel max.n", REMADE),
        (
            "class max:\n    l = []\n    def f(self, to=l):\n        pass",
            REMADE,
        ),
        (
            "class max:\n    @staticmethod\n    def f():\n        pass\nmax.f.n = 1",
            REMADE,
        ),
        (
            "class max:\n    n: int\nmax = dataclasses.dataclass(max)",
            REMADE,
        ),
        (
            "class A:\n    n = 1\nA.n = 2\n@dataclasses.dataclass\nclass max(A):\n    n: int",
            REMADE,
        ),
        (
            "class max(enum.Enum):\n    A = 1\nmax.A._value_ = 2",
            REMADE,
        ),
        (
            "class A:\n    n = 1\nclass max:\n    m = A.n\nA.n = 2",
            REMADE,
        ),
        (
            "def unique(c):\n    return c\n@unique\nclass max:\n    pass",
            REMADE,
        ),
        ("class max(enum.Enum):\n    A = 1\nmax.A.hue = 1", REMADE),
        (
            "class max:\n    pass\nmax.f = lambda: 1",
            "holds a function",
        ),
        (
            "class A:\n    pass\nmax = A()\nA = 1",
            "holds the class `A`, whose name now stands for something else",
        ),
        (
            "class A:\n    def f():\n        pass\nmax = A.f",
            "is a function of Python's library, or one that uses an import of the function around it, or a method",
        ),
        ("max = input", "is a function of Python's library"),
        (
            "def make():\n    import json as other\n    return lambda x: other.dumps(x)\nmax = make()",
            "is a function of Python's library, or one that uses an import",
        ),
        (
            "max = ()\nfor _ in range(20_000):\n    max = (max,)",
            "holds tuples that nest too deeply",
        ),
    ] {
        let session = kit.session();
        result(session.run("max = 1"));
        result(fixed(&session, &format!("{text}\nother = 2")));
        let error = session.run("other\nmax([1])").error.unwrap();
        assert_eq!((error.status, error.line), (Status::Rejected, Some(2)));
        assert_has(
            &error.message,
            &format!("did not keep `max`, since it {why}"),
        );
        assert_eq!(result(session.run("max = 1\nmax + other")), Value::Int(3));
    }
    let session = kit.session();
    result(session.run("total = 1\nit = iter([])"));
    assert_has(
        &session.run("it = list(it)").error.unwrap().message,
        "did not keep it, since it is",
    );
    assert_has(
        &session.run("totl").error.unwrap().report,
        "did you mean `total`?",
    );
}

#[test]
fn an_instance_is_graded_with_its_class_and_lost_with_it() {
    let (root, kit) = project();
    let session = kit.session();
    let class = "from dataclasses import dataclass\n@dataclass\nclass Job:\n    path: str = 'a'\n    \
        def do(self):\n        write_file(self.path, '')";
    result(fixed(&session, class));
    assert_eq!(session.program("Job().do()").grade().writes, ["a"]);

    result(session.run("jobs = [Job()]\njobs[0].path = 'b'"));
    assert_eq!(session.program("Job('c').do()").grade().writes, ["c"]);
    result(session.run("Job"));
    assert_eq!(session.get("jobs"), Some(Value::Opaque("...".into())));
    assert_eq!(session.program("jobs[0].do()").grade().writes, ["**"]);
    result(session.run("jobs[0].do()"));
    assert!(root.path().join("b").exists());

    result(session.run("dataclass = 1"));
    assert_has(
        &session.run("jobs").error.unwrap().message,
        "cannot make the class `Job` again, since `dataclass` now stands for something else",
    );
    result(fixed(&session, "from dataclasses import dataclass"));
    assert_eq!(result(session.run("str(jobs)")), "[Job(path='b')]".into());

    result(fixed(&session, class));
    assert_has(
        &session.run("jobs").error.unwrap().message,
        "did not keep `jobs`, since it needs a class whose name now stands for something else",
    );
}

#[test]
fn a_traceback_shows_each_line_of_its_own_program() {
    let (_root, kit) = project();
    let session = kit.session();
    let first = "x = 0\n\ndef share(n=1 + 1):\n    return n / x";
    result(session.builder().name("first").build(first).run());
    let error = session
        .builder()
        .name("second")
        .build("x\nshare()")
        .run()
        .error
        .unwrap();
    assert_eq!(error.line, Some(2));
    assert_eq!(
        error.report,
        "Traceback (most recent call last):\n  File \"second\", line 2, in <module>\n    share()\n  \
         File \"first\", line 4, in share\n    return n / x\nZeroDivisionError: division by zero"
    );
}

#[test]
fn a_session_moves_on_only_when_the_files_do() {
    let (root, kit, seen) = posting();
    let session = kit.session();
    session.set("log", json!([1])).unwrap();
    let program = session.program("log.append(2)\nwrite_file('a', '')\npost(log)");
    let outcome = program.run_with(dry());
    std::fs::write(root.path().join("a"), "theirs").unwrap();
    assert_eq!(
        outcome.plan().unwrap().apply().unwrap_err().status,
        Status::Conflict
    );
    assert_eq!(
        result(session.run("other = len(log)\nlog")),
        json!([1]).into()
    );
    std::fs::remove_file(root.path().join("a")).unwrap();
    outcome.plan().unwrap().apply().unwrap();
    assert_eq!(session.get("log"), Some(json!([1, 2]).into()));
    assert_eq!(session.names(), ["log", "other"]);
    assert_eq!(seen.take().len(), 1);

    assert_has(&program.run().error.unwrap().message, "`log` has changed");
    let outcome = session
        .program("log.clear()\nwrite_file('b', '')")
        .run_with(dry());
    session.set("log", 0_i64).unwrap();
    assert_eq!(
        outcome.plan().unwrap().apply().unwrap_err().status,
        Status::Conflict
    );
    assert!(!root.path().join("b").exists());
}

#[test]
fn a_plan_that_only_reads_a_name_is_outdated_with_it() {
    let (root, kit) = project();
    let session = kit.session();
    session.set("out", "a").unwrap();
    let outcome = session.program("write_file(out, '')").run_with(dry());
    session.set("out", "b").unwrap();
    let error = outcome.plan().unwrap().apply().unwrap_err();
    assert_has(&error.message, "`out` has changed");
    assert!(!root.path().join("a").exists());
}

#[test]
fn an_early_end_keeps_what_was_bound_by_then() {
    let (_root, kit) = project();
    let session = answering(kit).session();
    result(session.builder().value("a", 1_i64).build("b = 2").run());
    assert_eq!(
        result(session.run("a = 3\nanswer(a + 1)\nb = 0")),
        Value::Int(4)
    );
    result(session.run("c = 5\nsys.exit()\na = 0"));
    assert_eq!(result(session.run("[a, b, c]")), json!([3, 2, 5]).into());
}

#[test]
fn what_is_kept_is_bounded() {
    let (root, kit) = project();
    let mut limits = Limits::default();
    limits.max_memory = 4 << 20;
    let session = kit.with_limits(limits).session();
    result(session.run("a = 'a' * 3_000_000\nmany = [a] * 1000"));
    let error = session
        .run("b = 'b' * 3_000_000\nwrite_file('f', '')")
        .error
        .unwrap();
    assert_eq!(error.status, Status::Limit);
    assert_has(&error.message, "the session would keep more than");
    assert!(!root.path().join("f").exists());
    assert_eq!(
        session.set("b", "b".repeat(3_000_000)).unwrap_err().status,
        Status::Limit
    );
    assert!(session.run("1").usage.peak_memory < 10_000);
    result(session.run("del a, many"));
    result(session.run("b = 'b' * 3_000_000"));
    assert_eq!(session.names(), ["b"]);
}

#[test]
fn a_value_that_cannot_be_bound_is_refused() {
    let (_root, kit) = project();
    let session = kit.session();
    let unhashable = Value::Dict(vec![(Value::List(Vec::new()), Value::None)]);
    assert_has(
        &session.set("x", unhashable).unwrap_err().message,
        "unhashable",
    );
    assert_has(
        &session.set("x y", 1_i64).unwrap_err().message,
        "cannot name",
    );
    assert_eq!(session.get("x"), None);
}

#[test]
fn a_tool_may_use_the_session_that_calls_it() {
    let ((_root, kit), own) = (project(), Arc::new(OnceLock::<Session>::new()));
    let handle = Arc::downgrade(&own);
    let inner = Signature::new("inner", "").param("text", Type::Str);
    let kit = with(kit, inner.effect(Effect::Read), move |_, args| {
        let session = handle.upgrade().unwrap().get().unwrap().clone();
        Ok(result(session.run(args[0].as_str().unwrap())))
    });
    let session = own.get_or_init(|| kit.session());
    result(session.run("x = 1"));
    result(session.run("y = x + inner('z = x + 1\\nz')"));
    assert_eq!(result(session.run("[x, y, z]")), json!([1, 3, 2]).into());
    assert_eq!(
        session.run("x += inner('x = 7\\n1')").status,
        Status::Conflict
    );
    assert_eq!(session.get("x"), Some(Value::Int(7)));
}
