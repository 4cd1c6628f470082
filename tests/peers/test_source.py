"""`ast`, `tokenize` and `compile` agree with CPython, on its own library and on odd corners.

A seeded sample of the library is compared. Set SCANTPY_LIBRARY to a folder to compare all of that.
"""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

IMPORTS = "import ast, io, keyword, py_compile, sys, token, tokenize\n"

VIEWS = """
def tokens(source):
    return list(tokenize.tokenize(io.BytesIO(source).readline))

def docstrings(source):
    owners = (ast.Module, ast.ClassDef, ast.FunctionDef)
    return [ast.get_docstring(n) for n in ast.walk(ast.parse(source)) if isinstance(n, owners)]

def untokenized(source):
    found = tokens(source)
    return tokenize.untokenize(found), tokenize.untokenize(t[:2] for t in found)

VIEWS = {
    "dump": lambda source: ast.dump(ast.parse(source), include_attributes=True),
    "unparse": lambda source: ast.unparse(ast.parse(source)),
    "docstrings": docstrings,
    "compile": lambda source: bool(compile(source, "a.py", "exec")),
    "tokens": lambda source: [(*t[:4], len(t.line), t.exact_type) for t in tokens(source)],
    "untokenize": untokenized,
}

def view(name, source):
    try:
        return VIEWS[name](source)
    except (SyntaxError, tokenize.TokenError):
        return "refused"
"""
NAMES = ["dump", "unparse", "docstrings", "compile", "tokens", "untokenize"]


def first_difference(ours, theirs):
    at = len(os.path.commonprefix([ours, theirs]))
    around = slice(max(at - 150, 0), at + 80)
    return f"\n  scantpy: {ours[around]}\n  CPython: {theirs[around]}"


@pytest.mark.parametrize("name", NAMES)
def test_the_library(scantpy, tmp_path, rng, name):
    whole = os.environ.get("SCANTPY_LIBRARY")
    root = Path(whole or Path(ast.__file__).parent)
    files = sorted(path for path in root.rglob("*.py") if "site-packages" not in path.parts)
    if not whole:
        files = rng.sample([path for path in files if path.stat().st_size < 30_000], 12)
    program = tmp_path / "program.py"
    loop = "for path in sys.argv[1:]: print(repr(view(NAME, open(path, 'rb').read())))"
    program.write_text(f"{IMPORTS}{VIEWS}NAME = {name!r}\n{loop}\n")
    paths = [str(path.relative_to(root)) for path in files]

    def output(*command):
        done = subprocess.run([*command, *paths], cwd=root, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()[-2000:]
        return done.stdout.decode().split("\n")[:-1]

    ours = output(scantpy, "run", "--fix", "--max-output=2GiB", "--timeout=3000", program, "--")
    theirs = output(sys.executable, "-X", "utf8", "-W", "ignore", program)
    wrong = [
        path + first_difference(got, wanted)
        for path, got, wanted in zip(paths, ours, theirs, strict=True)
        if got != wanted
    ]
    print(f"{name}: {len(paths)} files, {ours.count(repr('refused'))} refused, {len(wrong)} differ")
    if wrong:
        pytest.fail("\n".join(wrong[:12]), pytrace=False)


CORNERS = [
    *r'''
f"a{x=}b{y!r:>{w}} {z:}" "c" u"d"; u"a" "b" f"{x}"; "" f"{x}" ""; f""; f"a{{b}}c{x}{{"; U"a"
f"{x:a{y}b}{ x = !r:3}{ a , b }{a,}{ (a, b) }{x:{y=}}"; f"{x}" "" "a" ""; f"" "a" f"{x}{y=}"
f"{f'{x}'} {x['a']} it's"; f"{ {1} }\N{DIGIT ONE}\n{(lambda: 1)}{x!a}"; rf"\d{x:\d}\{y}"; b"" b"\xff"
f"'\"{x}" f"\'\'\'"; f"""{x}'"\"\"\'\'\'"""; f"{x:'}"; f"{a:{b}{c}}{{}}"
1j; 2.5e400j; 1e400; -0j; "\ud800a\udfff"; f"\udc80{x}"; 10 ** 30; 0xFFFFFFFFFFFFFFFFFF; 1 .real; ...
é = "é" + é.é; ﬁ = 1
(a := (b)); [a := ((b, c)), (a := (b := (c)))]; x[a := 1]; f((a := (b)) for c in d)
f(a for a in b); (f)( (a) for a in b ); f((a for a in b)); f(((a, b) for a in b), c); f(a := (b) for c in d)
(a): int = 1; a: int; a.b: c; (a), (b) = (c), (d),; del (a), [b, c]; *a, = b
x[*a]; x[*a, b]; x[:]; x[1:]; x[::]; x[:1, ::2]; x[()]; x[1,]; x[(1, 2)]
a ** -b ** c; (a ** b) ** c; -(a + b) * ~c; not (a or b) and (c and d) or e or not f or g < h
(a if b else c) if (lambda: d) else e; lambda a, /, b=1, *c, d, e=2, **f: 0; lambda *, a: 0
from . import a; from ...a.b import (c as d, e); import a.b as c, d; from a import *
type A[T: int = str, *U = *tuple[int], **V = [int]] = list[T]
{**a, b: c, **(d or e)}; {*a}; f(*a, b=c, *d, **e); [a for b, c in d if e if f for g in (h if i else j)]
'''.strip().splitlines(),
    "if a: b;\nelif c: d ;\nelse:\n  if e: f; # g\nwhile a: b \\\n ;\ntry: a\nexcept B: c;",
    "match a, (b):\n case 1: pass\nmatch (a) ,:\n case _: pass\nmatch (a, b):\n case *_,: pass",
    "match a:\n case [b, *c] | {1: b, **c} | D(b, e=c) if f: pass\n"
    " case (-1 | 1+2j | 'a' 'b' | None | a.b) as g: pass\n case {**a}: pass\n case (): pass",
    "@a\n@b.c(d)\nasync def f[T](a: int = 1, *b: *C, **d: e) -> g:\n"
    " async with a as b, c: await d\n async for a in b: yield\n else: [a async for a in b]",
    "class A[T = int](b, c=d):\n u'doc \\ \"\"\" \t'\n def e(): '\"'\n def f(): '''\"\"\"\\'''\\''\n",
    'def f():\n """ a\n\n\t b\n     c\n \n """\n yield a, b\n x = yield from c\n return (yield)',
    "try: a\nexcept* B as c:\n try: d\n except: e\nelse: f\nfinally: raise g from h",
    "with (a, b): pass\nwith (a as b, c,): pass\nwith (a, b) as c, (d): pass",
    'f"""a\n{x # b\n=}\n{y:\n}"""\nf"\\\n{x}"\n("a" # b\n f"{c}"\n)\n"a\\\nb"',
    "if a:\r\n  b # c\r\n\r\n  '''d\r\n'''\r\ne = \\\r\n 1",
    "\x0cif a:\n\tb\n\n  # c",
    "def f():\n\\\n  a\n  \\\n b\n",
    "\ufeff# é\nx = 'é'; y\n",
    "",
]


@pytest.mark.parametrize("name", NAMES)
def test_corners(agree, name):
    sources = [source.encode() for source in CORNERS]
    sources += [
        b"# coding: latin-1\nx = '\xe9'; y",
        b"\xef\xbb\xbf# coding: latin-1",
        b"x = '\xe9'",
    ]
    agree((f"view({name!r}, {source!r})" for source in sources), IMPORTS + VIEWS, "--fix")


def test_dump_has_every_option(agree):
    trees = [f"ast.parse({source!r})" for source in CORNERS[4:-2]]
    trees += ["ast.Call(args=[1])", "ast.arguments(kwonlyargs=[ast.arg('a')])", "ast.Constant([])"]
    options = ["False", "False, True", "indent=1", "False, indent='-'", "False, show_empty=True"]
    agree((f"ast.dump({tree}, {each})" for tree in trees for each in options), IMPORTS, "--fix")


def test_the_classes_are_cpythons(agree):
    deprecated = {"Suite", "AugLoad", "AugStore", "Param", "slice", "Index", "ExtSlice"}
    for name, kind in vars(ast).items():
        if not (isinstance(kind, type) and issubclass(kind, ast.AST)) or name.startswith("_"):
            deprecated.add(name)
    agree(
        (
            f"(ast.{name}, ast.{name}._fields, ast.{name}._attributes, ast.dump(ast.{name}()), "
            f"issubclass(ast.{name}, ast.{kind.__base__.__name__.replace('object', 'AST')}))"
            for name, kind in vars(ast).items()
            if name not in deprecated
        ),
        IMPORTS,
        "--fix",
    )


MISPLACED = r"""
return | class A: return | yield | class A: yield from a | await a | def f(): await a
lambda: await a | async def f(): lambda: await a | async def f(): [await a for b in c]
def f(): [await a for b in c] | def f(): (await a for b in c) | [a async for a in b]
def f(): [(yield) for a in b] | def f(): [a for a in (yield)] | async def f(): yield from a
async def f():\n yield\n return 1 | async for a in b: pass | def f():\n async with a: pass
break | continue | for a in b: pass\nelse: break | while a:\n def f(): continue
while a:\n try: pass\n except* B: break | def f():\n try: pass\n except* B: return
try: pass\nexcept* B:\n while a: break | try: pass\nexcept: pass\nexcept A: pass
nonlocal a | def f(): nonlocal a | def f():\n def g(): nonlocal a\n a = 1 | def f(a): global a
a = 1\ndef f():\n global a\n def g(): nonlocal a | class A:\n def f(): nonlocal __class__
def f():\n a = 1\n global a | def f():\n a\n global a | def f():\n global a\n a: int | a = 1\nglobal a
def f():\n a: int\n global a | def f():\n import a\n global a | def f(): from a import *
def f():\n [a for a in b]\n global a | def f():\n class A:\n  b = 1\n  def g(): nonlocal b
a\nfrom __future__ import annotations | 'a'\nfrom __future__ import annotations, division
from __future__ import braces | from __future__ import nope | __debug__ = 1 | del __debug__
f(__debug__=1) | def f(__debug__): pass | a.__debug__ = 1 | *a | *a = b | *a, *b = c | a = *b
[a := 1 for a in b] | [a for a in (b := c)] | class A: [b := 1 for a in c] | [b := 1 for a in c]
def f[T, T](): pass | class A[T = int, U]: pass
match a:\n case b: pass\n case 1: pass | match a:\n case _: pass\n case 1: pass
match a:\n case b if c: pass\n case _: pass | match a:\n case [b, b]: pass | match a:\n case [b]|[c]: pass
match a:\n case b|1: pass | match a:\n case [*b, *c]: pass | match a:\n case B(c=1, c=2): pass
match a:\n case {1: b, 1: c}: pass | [a for a in b if (c := 1) for c in d] | type A = (b := 1)
def f():\n type A = (yield) | class A[T]((b := 1)): pass | def f[T](a=(b := 1)): pass
from __future__ import annotations\ndef f(a: (b := 1)): pass | def f():\n a: (yield) = 1
"""


def test_compile_finds_the_later_errors(agree):
    prelude = """
def attempt(source, with_message):
    try:
        return bool(compile(source, "a.py", "exec"))
    except SyntaxError as error:
        return error.lineno, with_message and error.msg
"""
    lines = MISPLACED.strip().splitlines()
    sources = [each.replace("\\n", "\n") for line in lines for each in line.split(" | ")]
    reworded = (
        "def f(a, a): pass",
        "f(a=1, a=2)",
        "match a:\n case *b: pass",
        "def f[T: (a := 1)](): pass",
    )
    sources += reworded
    agree((f"attempt({each!r}, {each not in reworded})" for each in sources), prelude)


def test_tokenize_takes_what_is_no_python(agree, rng):
    prelude = f"""{IMPORTS}
def attempt(text):
    found = []
    try:
        found.extend(tokenize.generate_tokens(io.StringIO(text).readline))
    except tokenize.TokenError as error:
        # After some broken f-strings CPython gives places that are nonsense.
        return [each.type for each in found], error.args[1][0]
    except SyntaxError as error:
        found.append((type(error), error.msg, error.lineno))
    return found
"""
    pieces = [*"aé1_.ej()[]{}:!=$#\"' \t\n\n\\", "0x", "0b", "f'", 'f"""', '"""', "\r\n", "\n  "]
    pieces += ["f'{a", "}'", "{{", "}}", "\\N{", "rf'", "\\\n"]
    texts = ("".join(rng.choices(pieces, k=rng.randint(1, 9))) for _ in range(1500))
    agree((f"attempt({text!r})" for text in texts), prelude, "--fix")


def test_the_small_functions(agree):
    prelude = f"""{IMPORTS}
def kind(compute):
    try:
        return compute()
    except Exception as error:
        return type(error)
OLD = [ast.Str, ast.Bytes, ast.Num, ast.NameConstant, ast.Ellipsis, ast.Index]
TEXT = "if é:\\r\\n\\tf('é',\\n  b)\\rc"
"""
    literals = [
        "(1, -2.5, +3, [None], {4: {5}}, set(), b'a', ...)",
        " \t1",
        "1\n\n",
        "-1-2j",
        "-1j",
    ]
    literals += ["1+2", "--1", "-True", "a", "f''", "{**a}", "{[]: 1}", "a = 1", "", "1;", "1\n2"]
    literals += ["*a, b", "(*a, b)", "yield", "(yield)", "set(1)", "[*a]", "1 # a", "\n1", "1,"]
    expressions = [f"kind(lambda: ast.literal_eval({each!r}))" for each in literals]
    expressions += """
[ast.get_source_segment(TEXT, n, padded=p) for n in ast.walk(ast.parse(TEXT)) for p in (0, 1)]
ast.dump(ast.increment_lineno(ast.parse(TEXT), 3), include_attributes=True)
ast.dump(ast.fix_missing_locations(ast.Expr(ast.Name("a", lineno=3))), include_attributes=True)
ast.dump(ast.copy_location(ast.Pass(), ast.parse(TEXT).body[0]), include_attributes=True)
[(name, type(value)) for name, value in ast.iter_fields(ast.parse(TEXT).body[0])]
[type(child) for child in ast.iter_child_nodes(ast.parse("a < b", mode="eval").body)]
ast.Name("a", ast.Load(), 1)
ast.Name("a", id="b")
ast.Name().id
[isinstance(ast.Constant(v), c) for v in ("", b"", 1, 1.0, True, None, ..., ()) for c in OLD]
[ast.dump(n) for n in (ast.Str(s="a"), ast.Num(1), ast.Ellipsis(), ast.Index(ast.Pass()))]
isinstance(ast.Str("a"), (ast.Num, ast.Str)), ast.Num(1).n, [c._fields for c in OLD], OLD
list(ast.walk([]))
ast.dump("a")
ast.get_docstring(ast.Pass())
ast.unparse(ast.parse("a; b").body), ast.unparse(ast.Add()), ast.unparse(ast.Constant((1,)))
bool(compile(ast.parse("a"), "a.py", "exec")), type(compile("a", "", "eval", ast.PyCF_ONLY_AST))
compile(ast.Module([ast.Pass()]), "a.py", "exec")
compile(ast.fix_missing_locations(ast.Module([ast.If(ast.Constant(1))])), "a.py", "exec")
compile(ast.parse("a"), "a.py", "eval")
token.tok_name, tokenize.EXACT_TOKEN_TYPES, token.OP, tokenize.COMMENT
keyword.kwlist, keyword.softkwlist, keyword.iskeyword("if"), keyword.issoftkeyword("if")
tokenize.detect_encoding(io.BytesIO(b"#!a\\n# -*- coding: Latin_1 -*-\\nb").readline)
tokenize.detect_encoding(io.BytesIO(b"a\\n# coding: nope").readline)
tokenize.detect_encoding(io.BytesIO(b"# coding: nope").readline)
tokenize.untokenize([(1, "a", (1, 2), (1, 3), ""), (1, "b", (1, 0), (1, 1), "")])
""".strip().splitlines()
    agree((f"({each})" for each in expressions), prelude, "--fix")


def test_files_are_read_by_name(agree, tmp_path):
    (tmp_path / "good.py").write_bytes(b"# coding: latin-1\r\nx = '\xe9'\r\n")
    (tmp_path / "bad.py").write_text("if a:\n    return 1\n")
    (tmp_path / "flat.py").write_text("a\n  b\n")
    expressions = """
py_compile.compile("good.py", doraise=True)
py_compile.compile("bad.py", doraise=True)
py_compile.compile("flat.py", doraise=True)
py_compile.compile("bad.py")
py_compile.compile("none.py")
tokenize.open("good.py").read(), tokenize.open("good.py").encoding
""".strip().splitlines()
    agree((f"({each})" for each in expressions), IMPORTS, "--fix")
