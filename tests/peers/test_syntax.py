"""The parser accepts CPython's own library, and `fix` turns it into Python that still parses."""

import ast
import json
import subprocess
from pathlib import Path

import pytest

LIBRARY = Path(ast.__file__).parent


def test_the_library_has_no_syntax_error(scantpy):
    modules = sorted(str(path) for path in LIBRARY.glob("*.py"))
    ran = subprocess.run([scantpy, "check", "--json", *modules], capture_output=True, check=False)
    verdicts = json.loads(ran.stdout)
    assert len(verdicts) == len(modules) > 100
    faults = [
        (verdict["program"], found["line"], found["message"])
        for verdict in verdicts
        for found in verdict["diagnostics"]
        if found["code"] in ("syntax", "too-complex")
    ]
    assert faults == []


@pytest.mark.parametrize("name", ["shutil", "os", "glob", "heapq", "compileall", "pydoc", "site"])
def test_fixing_a_module_twice_changes_nothing(scantpy, name):
    def fix(source):
        return subprocess.run(
            [scantpy, "fix"], input=source, capture_output=True, check=False
        ).stdout

    source = (LIBRARY / f"{name}.py").read_bytes()
    fixed = fix(source)
    assert fixed != source
    assert ast.parse(fixed).body
    assert fix(fixed) == fixed


PATTERNS = """
    x ; _ ; (x) ; x as y ; _ as _ ; 1 as _ ; 1 | x ; x | 1 ; _ | 1 ; (x | 1) as y ; [x | 1] ; [1 | x]
    ; [x] | (x,) ; [x] | [y] ; [x, y] | [y, x] ; [x, x] ; [x, [x] | {1: x}] ; [x] as x ; *x ; *x, ; (*x)
    ; *x, *y ; [*_, *_] ; [*x] ; [*x | 1] ; {**x} ; {**_} ; {**x, 1: y} ; {1: x, **x} ; {1: _, 1: _}
    ; {1: _, 1.0: _} ; {1: _, True: _} ; {0: _, -0.0: _} ; {1: _, -1: _} ; {'a': _, b'a': _}
    ; {'a': _, "a": _} ; {None: _, None: _} ; {1.5: _, -1.5: _} ; {re.I: _, re.I: _} ; {x: 1} ; {f'a': 1}
    ; f'a' ; f'{v}' ; 'a' 'b' ; 'a' f'' ; -1 ; +1 ; --1 ; -re.I ; 1 + 1 ; 1 - 1.0 ; re.I ; re.I() ; v[0]
    ; int(x, x) ; int(real=1, real=2) ; int(real=1, 2) ; int(*x) ; int(real=x, imag=x) ; int(x)(y) ; ...
    ; () ; (()) ; None ; None() ; match ; case ; type ; x if v ; x, y if v ; x if (y := v) ; x if y := v
"""
STATEMENTS = """
    yield ; yield from v ; x = yield ; lambda: (yield) ; lambda x=(yield): 1 ; class A: yield
    ; class A: return ; class A((yield)): 1 ; [(yield) for x in v] ; [x for x in (yield)]
    ; [x for x in v if (yield)] ; [y for x in v for y in (yield)] ; {(yield) for x in v}
    ; {1: (yield) for x in v} ; ((yield) for x in v) ; (x for x in (yield)) ; [lambda: (yield) for x in v]
    ; [[y for y in (yield)] for x in v] ; (yield) = 1 ; (yield) += 1 ; del (yield) ; print(yield)
    ; yield *v, 1 ; yield *v ; yield from *v ; yield from v, 1 ; f'{yield}' ; return (yield) ; break
    ; [y := 1 for x in v] ; (y := 1) ; nonlocal v ; global v ; nonlocal w ; class A: nonlocal w
    ; class A: break ; class A: continue ; class A(x for x in v): 1 ; class A[T]: 1 ; class A: [y := 1 for x in v]
    ; class A: [lambda: (y := 1) for x in v] ; class A:| v = 1| global v ; class A:| v| global v
    ; class A:| y = 1| def f(self): nonlocal y ; class A:| def f(self, __a, _A__a): 1
    ; @v|class A: 1 ; @v[0].real|def g(): 1 ; @lambda f: f|def g(): 1 ; @v|x = 1 ; @*v|def g(): 1
    ; @(yield)|def g(): 1 ; match v,:| case _: 1 ; match *v:| case _: 1 ; match *v, 1:| case _: 1
    ; match y := v:| case _: 1 ; match v:| 1 ; match v:| case _: break ; match (yield):| case _: 1
"""
PLACES = ["{}", "def f(w):\n {}", "class C:\n {}", "for _ in v:\n {}", "def f(w):\n class C:\n  {}"]


def misuses():
    for pattern in PATTERNS.split(";"):
        for after in ["", "\n case 0: 1"]:
            yield f"match v:\n case {pattern.strip()}: 1{after}"
    for statement in STATEMENTS.split(";"):
        for place in PLACES:
            margin = "\n" + " " * place.count("\n")
            yield place.format(statement.strip().replace("|", margin))


def test_classes_yield_and_match_have_the_syntax_errors_of_cpython(scantpy, tmp_path):
    def is_refused(text):
        try:
            compile(text, "program", "exec")
        except SyntaxError:
            return True
        return False

    texts = {str(tmp_path / f"{n}.py"): f"v = 1\n{text}\n" for n, text in enumerate(misuses())}
    for path, text in texts.items():
        Path(path).write_text(text)
    ran = subprocess.run([scantpy, "check", "--json", *texts], capture_output=True, check=False)
    ours = {
        texts[verdict["program"]]
        for verdict in json.loads(ran.stdout)
        if any(found["code"] == "syntax" for found in verdict["diagnostics"])
    }
    assert ours == set(filter(is_refused, texts.values()))
    assert 100 < len(ours) < len(texts) - 100
