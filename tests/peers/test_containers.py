"""Seeded calls of the builtins, the containers, itertools and math give CPython's value or error.

The names come from CPython's own dir(), so a missing method fails here.
"""

import builtins
import collections
import inspect
import itertools
import math

import pytest

# Sets iterate in another order, and iterators print an address, so both are shown by their items.
# A call with the wrong number of arguments only has to raise the same class.
PRELUDE = """
Pair = collections.namedtuple("Pair", "x y", defaults=[0])
def plain(value):
    kind = type(value).__name__
    if isinstance(value, (set, frozenset)):
        return kind, sorted(map(repr, value))
    if hasattr(value, "__next__"):
        return kind, [plain(item) for item in itertools.islice(value, 300)]
    return tuple(map(plain, value)) if type(value) is tuple else value
def show(compute):
    try:
        print(repr(compute()))
    except Exception as error:
        is_miscount = any(word in str(error) for word in ["() takes", "() missing", ", got "])
        is_worded_apart = is_miscount or isinstance(error, RecursionError)
        print(type(error).__name__, "" if is_worded_apart else repr(str(error)))
def after(subject, act):
    try:
        return plain(act(subject)), plain(subject)
    except KeyError as error:
        return "KeyError", plain(error.args)
def assign(subject, key, value):
    subject[key] = value
def delete(subject, key):
    del subject[key]
"""
OPERATORS = ["+", "-", "*", "|", "&", "^"]
for number, symbol in enumerate(OPERATORS):
    PRELUDE += f"def in_place_{number}(a, b):\n    a {symbol}= b\n    return a\n"

ITEMS = ["0", "1", "2", "3", "-1", "-2", "'a'", "'b'", "(1, 2)", "None"]
ODD = ["True", "2.5", "[]", "{}", "''", "b'a'", "10**30", "len", "[[]]", "[(1, 2, 3)]"]
SEQUENCES = ["[{}]", "tuple([{}])", "collections.deque([{}])", "collections.deque([{}], 3)"]
SETS = ["set([{}])", "frozenset([{}])"]
MAPPINGS = [
    "dict({})",
    "collections.OrderedDict({})",
    "collections.defaultdict(list, {})",
    "collections.Counter({})",
]
REFUSED = {"mapping", "_keep_positive"}
# With an odd argument, these fail in CPython in ways that are accidents of its code.
UNCHECKED = {("OrderedDict", "pop"), ("OrderedDict", "move_to_end"), ("Counter", "most_common")}


def some_items(rng):
    return ", ".join(rng.choices(ITEMS[: rng.choice([4, 10])], k=rng.randint(0, 5)))


def some_entries(rng):
    keys = rng.sample(ITEMS, rng.randint(0, 4))
    return "{" + ", ".join(f"{key}: {rng.randint(-1, 3)}" for key in keys) + "}"


def some_small(rng):
    return str(rng.randint(-2, 3))


def some_sequence(rng):
    steps = f"range({rng.randint(-4, 4)}, {rng.randint(-6, 6)}, {rng.choice([1, 2, -1, -3])})"
    others = [steps, f"Pair({rng.choice(ITEMS)})"]
    return rng.choice([*(kind.format(some_items(rng)) for kind in SEQUENCES), *others])


def some_mapping(rng):
    return rng.choice(MAPPINGS).format(some_entries(rng))


def some_view(rng):
    return f"{some_mapping(rng)}.{rng.choice(['keys', 'values', 'items'])}()"


def some_set(rng):
    return rng.choice(SETS).format(some_items(rng))


def some_container(rng):
    return rng.choice([some_sequence, some_mapping, some_view, some_set])(rng)


def some_ordered(rng):
    """Any value but a set."""
    makers = [some_sequence, some_sequence, some_mapping, some_view]
    pools = [ITEMS, ITEMS, ITEMS, ODD, [rng.choice(makers)(rng)], [rng.choice(makers)(rng)]]
    return rng.choice(rng.choice(pools))


def some_slice(rng):
    bounds = ["None", "None", "10**30", "-10**30", *map(str, range(-6, 7))]
    return f"slice({', '.join(rng.choices(bounds, k=3))})"


def evaluate(expression):
    scope = {"collections": collections}
    exec(PRELUDE, scope)
    return eval(expression, scope)


def some_arguments(rng, function, argument, most=3):
    """A number of arguments that the function may well take."""
    try:
        kinds = [it.kind for it in inspect.signature(function).parameters.values()]
        if inspect.Parameter.VAR_POSITIONAL not in kinds:
            most = sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds)
    except (TypeError, ValueError):
        pass
    count = max(rng.randint(0, most), rng.randint(0, most))
    return ", ".join(argument(rng) for _ in range(count))


@pytest.mark.parametrize("some_subject", [some_sequence, some_mapping, some_view, some_set])
def test_every_method(agree, rng, some_subject):
    def calls():
        subject = some_subject(rng)
        value = evaluate(subject)
        for name in dir(value):
            if name.startswith("__") or name in REFUSED or (type(value), name) == (set, "pop"):
                continue
            member = getattr(value, name)
            argument = some_small if (type(value).__name__, name) in UNCHECKED else some_ordered
            call = f"({some_arguments(rng, member, argument)})" if callable(member) else ""
            yield f"after({subject}, lambda it: it.{name}{call})"

    agree((call for _ in range(150) for call in calls()), PRELUDE)


def test_operators(agree, rng):
    def expression():
        maker = rng.choice([some_sequence, some_mapping, some_view, some_set])
        left, right = maker(rng), rng.choice([maker, maker, some_container, some_ordered])(rng)
        if "set(" in right and maker is not some_set:
            left = some_view(rng)
        number = rng.randrange(len(OPERATORS))
        if OPERATORS[number] == "*":
            left = rng.choice(SEQUENCES).format(some_items(rng))
        comparison = rng.choice(["==", "!=", "<", "<=", ">", ">=", "in"])
        if "Pair" in left:
            comparison = rng.choice(["==", "in"])
        act = rng.choice(
            [
                f"it {OPERATORS[number]} {right}",
                f"{right} {OPERATORS[number]} it",
                f"in_place_{number}(it, {right})",
                f"in_place_{number}(it, it)",
                f"{right} {comparison} it",
                f"{rng.choice('+-')}it",
            ]
        )
        return f"after({left}, lambda it: {act})"

    agree((expression() for _ in range(4000)), PRELUDE)


def test_subscripts(agree, rng):
    def expression():
        subject = rng.choice([some_sequence, some_sequence, some_container])(rng)
        key = rng.choice([some_slice(rng), some_slice(rng), rng.choice(ITEMS), rng.choice(ODD)])
        if not subject.startswith("[") and "slice" not in key:
            key = key.replace("10**30", "99")
        value = rng.choice([some_ordered(rng), "it"] if "slice" in key else ITEMS)
        act = rng.choice([f"it[{key}]", f"assign(it, {key}, {value})", f"delete(it, {key})"])
        return f"after({subject}, lambda it: {act})"

    agree((expression() for _ in range(3000)), PRELUDE)


def test_ranges_of_any_size(agree, rng):
    def number():
        base = rng.choice(["0", "0", "2**63", "-2**63", "10**25", "-10**25"])
        return f"{base} + {rng.randint(-3, 3)}"

    def expression():
        bounds = ", ".join(rng.choice(["None", number()]) for _ in range(3))
        uses = ["len(it)", "bool(it)", "hash(it)", "next(reversed(it), None)", "[*zip(it, 'abc')]"]
        uses += [f"it[slice({bounds})]", f"it[{number()}]", f"it.index({number()})", "it == it[:]"]
        uses += [f"{number()} in it", f"slice({bounds}).indices({number()})"]
        return f"(lambda it: {rng.choice(uses)})(range({number()}, {number()}, {number()}))"

    agree(expression() for _ in range(2000))


def test_sorting(agree, rng):
    columns = [
        lambda: str(rng.randint(-3, 3)),
        lambda: repr(
            rng.choice(["", "a", "a\0", "b", "é", "🙂", "abcdefgh", "abcdefgh\0", "abcdefghi"])
        ),
        lambda: rng.choice(["0.0", "-0.0", "1.5", "-1.5", "math.inf", "-2.0"]),
        lambda: rng.choice(["1", "1.0", "True", "0", "2**70", "-0.5"]),
        lambda: f"[{rng.randint(0, 2)}]",
    ]
    disorderly = [
        lambda: rng.choice(["1.0", "2.0", "3.0", "math.nan"]),
        lambda: rng.choice(["1", "2", "3", "4", "5", "'a'", "None"]),
        lambda: rng.choice(["{1}", "{2}", "{1, 2}", "set()"]),
    ]

    def expression():
        count = rng.choice([2, 3, 5, 12, 63, 150])
        cells = rng.choices(columns + disorderly * (count < 64), k=rng.randint(1, 3))
        shape = rng.choice(["({},)", "({})", "[{}]", "({},)[:2]"])
        keys = ", ".join(shape.format(", ".join(it() for it in cells)) for _ in range(count))
        function = rng.choice(["sorted", "sorted", "sorted", "min", "max"])
        reverse = f", reverse={rng.random() < 0.5}" if function == "sorted" else ""
        return f"{function}(range({count}), key=lambda at, keys=[{keys}]: keys[at]{reverse})"

    agree(expression() for _ in range(400))


BUILTINS = """
abs all any ascii bin bool callable chr dict divmod enumerate filter frozenset hex isinstance
issubclass len list map max min next oct ord range repr reversed set slice sorted sum tuple zip
"""


def some_argument(rng):
    functions = ["abs", "bool", "str", "max", "int", "(int, str)", "tuple"]
    return rng.choice(functions) if rng.random() < 0.2 else some_ordered(rng).replace("10**30", "7")


def calls_of(rng, module, prefix, names, argument, times):
    for name in names:
        for _ in range(times):
            arguments = some_arguments(rng, getattr(module, name), argument)
            yield f"plain({prefix}{name}({arguments}))"


def test_builtins(agree, rng):
    agree(calls_of(rng, builtins, "", BUILTINS.split(), some_argument, 80), PRELUDE)


def test_itertools(agree, rng):
    names = [name for name in dir(itertools) if name[0] != "_"]
    agree(calls_of(rng, itertools, "itertools.", names, some_argument, 200), PRELUDE)


def some_number(rng):
    special = ["0.0", "-0.0", "math.inf", "-math.inf", "math.nan", "1e308", "5e-324", "1.0", "'a'"]
    return rng.choice(
        [
            repr(rng.uniform(-1, 1)),
            repr(rng.uniform(-1, 1) * 10 ** rng.randint(-3, 3)),
            str(rng.randint(-3, 60)),
            str(rng.randint(-3, 60)),
            rng.choice(special),
        ]
    )


def some_numbers(rng):
    return f"[{', '.join(some_number(rng) for _ in range(rng.choice([0, 3, 3, 3, 3])))}]"


def test_math(agree, rng):
    names = {name for name in dir(math) if callable(getattr(math, name)) and name[0] != "_"}
    of_many = {"dist", "fsum", "prod", "sumprod"}
    # These come from another library than CPython's, so the last digit may differ.
    inexact = {"acosh", "asinh", "atanh", "cbrt", "erf", "erfc"}
    exact = sorted(names - of_many - inexact)
    rough = calls_of(rng, math, "math.", sorted(inexact), some_number, 60)
    large = [
        f"math.{call}".format(rng.getrandbits(rng.choice([60, 70, 300, 3000])), rng.getrandbits(80))
        for call in [
            "isqrt({})",
            "log({})",
            "log2({}, )",
            "gcd({}, {})",
            "lcm({}, {})",
            "comb({}, 3)",
        ]
        for _ in range(20)
    ]
    calls = [
        *calls_of(rng, math, "math.", exact, some_number, 100),
        *calls_of(rng, math, "math.", sorted(of_many), some_numbers, 300),
        *(f"format({call}, '.12g')" for call in rough),
        *large,
    ]
    agree(calls, PRELUDE)
