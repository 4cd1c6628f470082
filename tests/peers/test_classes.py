"""Random chains of classes, and random data classes, behave on scantpy as on CPython."""

MEMBERS = [
    "N = 'C'",
    "def N(self): return 'C'",
    "def N(self): return 'C', super().N",
    "N = property(lambda self: 'C')",
    "N = property(lambda self: 'C', lambda self, it: LOG.append(it), lambda self: LOG.append('C'))",
    "N = functools.cached_property(lambda self: LOG.append('C') or 'C')",
    "N = staticmethod(lambda: 'C')",
    "N = classmethod(lambda cls: ('C', cls.__name__))",
]
STEPS = [
    "LOG.append(told(it.N))",
    "LOG.append(told(it.N()))",
    "LOG.append(told(type(it).N))",
    "it.N = 'stored'",
    "del it.N",
    "C0.N = 'late'",
    "del C1.N",
]
PRELUDE = """
LOG = []
def told(value):
    if isinstance(value, tuple):
        return [told(each) for each in value]
    return value if isinstance(value, str) else type(value).__name__
"""


def guarded(statement):
    return [
        "    try:",
        f"        {statement}",
        "    except Exception as error:",
        "        LOG.append(type(error).__name__)",
    ]


def function(number, body):
    return "\n".join([f"def case{number}():", "    LOG.clear()", *body, "    return LOG"])


def test_attributes_are_found_as_in_cpython(agree, rng):
    def case(number):
        body = []
        for level, base in enumerate([rng.choice(["object", "KeyError"]), "C0", "C1"]):
            body += [f"    class C{level}({base}):", "        pass"]
            for name in rng.sample("pq", rng.randrange(3)):
                member = rng.choice(MEMBERS).replace("N", name).replace("'C'", f"'C{level}'")
                body.append(f"        {member}")
        body.append("    it = C2()")
        for _ in range(8):
            body += guarded(rng.choice(STEPS).replace("N", rng.choice("pq")))
        return function(number, body)

    prelude = "\n".join([PRELUDE, "C0 = None; p = q = 0", *map(case, range(200))])
    agree((f"case{number}()" for number in range(200)), prelude)


def test_data_classes_follow_their_options(agree, rng):
    options = ["eq", "order", "frozen", "kw_only", "slots", "unsafe_hash", "init"]
    parts = ["default=1", "default_factory=int", "init=False", "repr=False", "compare=False"]
    parts += ["kw_only=True", "hash=False"]

    def definition(name, base):
        chosen = [f"{each}={rng.random() < 0.6}" for each in rng.sample(options, rng.randrange(3))]
        lines = [f"@dataclasses.dataclass({', '.join(chosen)})", f"class {name}({base}):", " pass"]
        for field in rng.sample("abc", rng.randrange(4)):
            given = ", ".join(rng.sample(parts, rng.randrange(3)))
            lines.append(
                f" {field}: int" + rng.choice(["", " = 2", f" = dataclasses.field({given})"])
            )
        return [f"    {line}" for line in lines]

    def call():
        keywords = [f"{name}={rng.randrange(2)}" for name in rng.sample("abc", rng.randrange(3))]
        return f"{rng.choice('AB')}({', '.join(['0'] * rng.randrange(3) + keywords)})"

    def case(number):
        body = definition("A", "object") + definition("B", "A")
        for _ in range(4):
            one, other = call(), call()
            body += guarded(f"LOG.append((repr({one}), dataclasses.astuple({one})))")
            body += guarded(f"LOG.append(({one} == {one}, {one} <= {other}))")
            body += guarded(f"LOG.append(len({{{one}, {one}}}))")
            body += guarded(f"{one}.{rng.choice('abc')} = 5")
        return function(number, body)

    prelude = "\n".join([PRELUDE, *map(case, range(200))])
    agree((f"case{number}()" for number in range(200)), prelude)
