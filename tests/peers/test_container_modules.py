"""copy, operator, heapq, bisect and PurePath agree with CPython."""

import operator

from test_modules import EACH
from test_regex_and_json import joined

# It builds a graph from a plan, and draws it with a number for each container that is met again.
COPIES = """
import copy
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
Pair = namedtuple("Pair", "left right")
MAKERS = {
    "list": lambda a, b: [a, b],
    "dict": lambda a, b: {"a": a, (1, 2): b},
    "ordered": lambda a, b: OrderedDict(b=b, a=a),
    "default": lambda a, b: defaultdict(list, a=a),
    "deque": lambda a, b: deque([a, b], 5),
    "tuple": lambda a, b: (a, b),
    "pair": Pair,
    "set": lambda a, b: {1},
    "counter": lambda a, b: Counter("aab"),
}
def draw(value, seen):
    if not isinstance(value, (list, dict, deque, tuple, set)):
        return value
    if id(value) in seen:
        return "again", seen[id(value)]
    seen[id(value)] = len(seen)
    items = [*value, *value.values()] if isinstance(value, dict) else value
    return type(value).__name__, [draw(item, seen) for item in items]

def attempt(plan, links):
    nodes = ["text", 1.5]
    for kind, a, b in plan:
        nodes.append(MAKERS[kind](nodes[a], nodes[b]))
    for source, target in links:
        if isinstance(nodes[source], (list, deque)):
            nodes[source].append(nodes[target])
        elif isinstance(nodes[source], dict):
            nodes[source]["link"] = nodes[target]
    top, memo = nodes[-1], {}
    shared = [copy.deepcopy(node, memo) for node in nodes]
    return draw([top, copy.copy(top), copy.deepcopy(top), shared], {})
"""


def test_copies_keep_the_shape_of_shared_and_cyclic_data(agree_on, rng):
    def case():
        size, links = rng.randint(3, 8), rng.randint(0, 3)
        kinds = "list list dict ordered default deque tuple tuple set".split()
        # CPython does not close a cycle through these.
        kinds += [] if links else ["pair", "counter"]
        plan = [(rng.choice(kinds), rng.randrange(at), rng.randrange(at)) for at in range(2, size)]
        return plan, [rng.choices(range(size), k=2) for _ in range(links)]

    agree_on(COPIES, [case() for _ in range(1500)], "--fix")


def test_each_kind_of_value_is_copied_or_kept(agree):
    prelude = """
import copy, decimal, difflib, functools, operator
def outcome(value):
    twins = copy.copy(value), copy.deepcopy(value)
    return [(twin is value, twin == value, type(twin) is type(value)) for twin in twins]
"""
    values = """
    None; 2 ** 80; "text"; b"x"; range(3); ...; len; int; outcome; [].append; re.I
    (1, 2); ([],); frozenset([1]); slice([], 2); object(); re.compile("a"); re.match("", "")
    collections.namedtuple("P", "x"); functools.partial(max, []); functools.cache(len)
    operator.itemgetter(1); string.Template("a"); textwrap.TextWrapper(); difflib.SequenceMatcher()
    decimal.Decimal("NaN"); decimal.getcontext(); KeyError([])
    (x for x in ""); re; {}.keys()
    """
    values = values.strip().replace("\n", ";").split(";")
    calls = [f"outcome({value})" for value in values]
    calls.append(
        "(memo := {}, copy.deepcopy([[1], (2,)], memo), len(memo), len(memo[id(memo)]))[2:]"
    )
    calls.append("(a := [1], copy.deepcopy([a], {id(a): 'other'}))")
    agree(calls, prelude, "--fix")


def test_operators(agree, rng):
    unary = "abs index inv invert neg not_ pos truth".split()
    others = [*unary, "attrgetter", "itemgetter", "methodcaller", "length_hint", "setitem"]
    binary = [name for name in operator.__all__ if name not in others and "is_" not in name]
    values = ["0", "3", "-2", "True", "'ab'", "[3, 0]", "(0,)", "{3}", "{0: 1}", "None"]
    calls = [f"operator.{name}({a})" for name in unary for a in [*values, "1.5"]]
    for name in binary:
        pairs = [(rng.choice(values), rng.choice(values)) for _ in range(30)]
        calls += [f"(a := {a}, operator.{name}(a, {b}), len(repr(a)))[1:]" for a, b in pairs]
    # CPython words this one error otherwise.
    calls = [call for call in calls if not ("imul" in call and ":= {" in call)]
    agree(calls, "import operator", "--fix")


def test_getters(agree):
    expressions = """
    itemgetter(1)("ab"), itemgetter(1, 0, slice(1))("ab"), itemgetter("k", (1,))
    itemgetter()
    itemgetter(0)()
    itemgetter(0)(x=1)
    itemgetter(2)([])
    attrgetter("real")(2), attrgetter("parent.name", "suffix")(Path("a/b.c")), attrgetter("a.b")
    attrgetter("__name__")(int)
    attrgetter(1)
    attrgetter("missing")(1)
    methodcaller("split", ",", maxsplit=1)("a,b,c"), methodcaller("f", 1, k=[])
    methodcaller()
    methodcaller(1)
    sorted([(2, "a"), (1, "b")], key=itemgetter(0)), max(["a", "B"], key=methodcaller("lower"))
    (a := [1], setitem(a, 0, 2), is_(a, a), is_not(a, [2]), call(dict, [(1, 2)], k=3))
    isinstance(itemgetter(0), itemgetter), itemgetter
    """
    lines = expressions.strip().splitlines()
    agree([f"({line.strip()})" for line in lines], "from operator import *", "--fix")


HEAPS = """
import bisect, heapq
def attempt(items, steps, n, reverse):
    heap, rows, key = list(items), sorted(items), lambda it: it // 2
    heapq.heapify(heap)
    def step(name, *args):
        functions = {"push": heapq.heappush, "pop": heapq.heappop}
        functions |= {"both": heapq.heappushpop, "replace": heapq.heapreplace}
        return functions[name](heap, *args), list(heap)
    runs = [sorted(items[at::3], key=key, reverse=reverse) for at in range(3)]
    return each(
        lambda: list(heap),
        *[lambda it=it: step(*it) for it in steps],
        lambda: (heapq.nlargest(n, items), heapq.nlargest(n, iter(items), key)),
        lambda: (heapq.nsmallest(n, iter(items)), heapq.nsmallest(n, items, key=key)),
        lambda: list(heapq.merge(*runs, key=key, reverse=reverse)),
        lambda: list(heapq.merge(items, rows, [], reverse=reverse)),
        lambda: (bisect.bisect_left(rows, n), bisect.bisect(items, n, 1), bisect.bisect(rows, n, key=key)),
        lambda: bisect.bisect_right(rows, 2, n, 6),
        lambda: (bisect.insort(rows, n, key=key), bisect.insort_left(rows, 2.0), rows),
    )
"""


def test_heaps_and_bisection(agree_on, rng):
    def item() -> float:
        """Equal numbers of two types show where each one went."""
        return rng.choice([int, float])(rng.randrange(6))

    def case():
        names = rng.choices(["push", "pop", "both", "replace"], k=4)
        steps = [(name,) if name == "pop" else (name, item()) for name in names]
        items = [item() for _ in range(rng.randint(0, 14))]
        return items, steps, rng.randint(-1, 6), rng.random() < 0.5

    agree_on(EACH + HEAPS, [case() for _ in range(2000)], "--fix")


def test_heaps_compare_no_more_than_cpython(agree):
    expressions = [
        "heapq.nsmallest(1, [(1, {}), (2, {1: 1}), (2, {2: 2})])",
        "heapq.nlargest(2, 'abc', functools.cmp_to_key(lambda a, b: ord(b) - ord(a)))",
        "(a := iter([1, 3]), next(heapq.merge(a, [2])), list(a))[1:]",
        "(a := [], heapq.heappush(a, [0, a]), heapq.heappush(a, [1, a]), len(a))[-1]",
        "heapq.heappush((), 1)",
        "bisect.bisect is bisect.bisect_right",
        "heapq.heapify([1, 'a'])",
    ]
    agree(expressions, "import bisect, functools, heapq", "--fix")


PURE_PATHS = """
from pathlib import PurePath, PurePosixPath
def attempt(a, b):
    p, q = PurePath(a), Path(b)
    return each(
        lambda: (p, p.parent, p.parents, list(p.parents), p / q, q / p, b / p, p.joinpath(q)),
        lambda: (p == q, p < q, hash(p) == hash(Path(a)), PurePosixPath(q, p), Path(p)),
        lambda: [isinstance(it, kind) for it in (p, q) for kind in (PurePath, PurePosixPath, Path)],
        lambda: (p.with_segments(b), os.fspath(p), hasattr(p, "absolute"), type(p).__name__),
        lambda: p.relative_to(q, walk_up=True),
        lambda: p.with_name(b),
        lambda: p.with_suffix(b),
        lambda: p.as_uri(),
    )
"""


def test_pure_paths(agree_on, rng):
    pieces = [*"///..aab é", "..", "a/"]
    cases = [(joined(rng, pieces, 6), joined(rng, pieces, 3)) for _ in range(500)]
    agree_on(EACH + PURE_PATHS, cases, "--fix")
