"""Random generators and `match` statements print the same on scantpy as on CPython.

A generator is driven by random calls of `next`, `send`, `throw` and `close`, and then dropped.
"""

import subprocess
import sys

import pytest

from test_statements import PRELUDE, SEEDS, Writer

# If a dropped generator ignores GeneratorExit, CPython closes what that one holds only at the end.
LEAKED = "leaked"
CPYTHON_START = f"""
import collections, gc, io, sys
gc.disable()
sys.unraisablehook = lambda it: "ignored" in str(it.exc_value) and print("{LEAKED}", end=" ")
"""
HELPERS = """
def inner(n):
    try:
        say((yield n))
    except KeyError:
        say((yield 7))
    finally:
        say("inner")
    return n
def drive(function, steps):
    global g
    g = 1
    generator = function(2)
    for step in [*steps, *"nnnn"]:
        try:
            match step:
                case "n": say(next(generator))
                case "s": say(generator.send(5))
                case "k": say(generator.throw(KeyError(1)))
                case "x": say(generator.throw(GeneratorExit()))
                case "c": say(generator.close())
                case "h":
                    try:
                        raise ZeroDivisionError
                    except ZeroDivisionError:
                        say(next(generator))
                case "d": generator = iter("")
        except StopIteration as stop:
            say(("stop", stop.value))
        except BaseException as error:
            say("NameError" if isinstance(error, NameError) else type(error).__name__)
    generator = None
    print()
"""


class GeneratorWriter(Writer):
    def statement(self, depth, in_loop):
        if self.random.random() < 0.6:
            return super().statement(depth, in_loop)
        forms = ["yield X", "yield", "V = yield X", "V += (yield X) or 1", "say([X, (yield X), X])"]
        forms += ["V = yield from inner(X)", "yield from [X, X]", "say(next(inner(X)))"]
        if depth > 0:
            forms += [
                "for V in inner(X):L",
                "try:B\nexcept GeneratorExit:B",
                "try:B\nfinally:B",
            ] * 2
        return self.fill(
            forms,
            V=self.name,
            X=lambda: self.expression(self.random.randint(0, 1)),
            B=lambda: self.block(depth - 1, in_loop),
            L=lambda: self.block(depth - 1, in_loop=True),
        )

    def function(self):
        steps = "".join(self.random.choices("nnnnsshkkxcd", k=self.random.randint(2, 7)))
        start = "def f(a):\n    global g\n    b = c = 3\n    yield"
        return f"{start}{self.block(3, False)}{self.block(2, False)}\ndrive(f, 'n{steps}')\n"


class MatchWriter(Writer):
    LITERALS = ("0", "1", "-1", "1.0", "'a'", "b'a'", "None", "True", "False")

    def value(self, depth):
        forms = [*self.LITERALS, "range(2)", "{0}"]
        if depth > 0:
            forms += ["[]", "[X]", "[X, X]", "(X, X)", "(X, X, X)", "Pair(X, X)", "{}"] * 2
            forms += ["{0: X}", "{0: X, 'a': X}", "collections.deque([X, X])", "KeyError(X)"] * 2
        return self.fill(forms, X=lambda: self.value(depth - 1))

    def pattern(self, depth, names):
        """A pattern that binds some of the `names`, which it takes from that list."""

        def name():
            return names.pop() if names else "_"

        def alternatives():
            bound = name()
            plain = [self.pattern(depth - 1, []) for _ in range(2)]
            return self.random.choice(
                ["[{0}, {2}] | [{2}, {1}, *_]", "{{0: {2}}} | [*{2}]"]
            ).format(*plain, bound)

        forms = [
            self.random.choice(self.LITERALS),
            "0 | 1 | 'a'",
            "K.x",
            "@",
            "_",
            "int(@)",
            "[*@]",
        ]
        if depth > 0:
            forms += ["[X]", "[X, X]", "[X, *@]", "[*_, X]", "[X, *@, X]", "{0: X}", "{}", "(|)"]
            forms += ["{K.x: X, 'a': X}", "Pair(X, X)", "Pair(y=X)", "Pair(X, x=X)", "tuple(X)"]
            forms += ["KeyError(args=X)", "str(X, X)", "{K.x: X, 0: X}"]
            forms += ["(X as $)", "{0: X, **$}"] * bool(names)
        form = self.random.choice(forms)
        if form == "(|)":
            return f"({alternatives()})"
        form = form.replace("$", name()) if "$" in form else form
        return self.fill([form], X=lambda: self.pattern(depth - 1, names), **{"@": name})

    def function(self):
        def case(number):
            pattern = self.pattern(2, ["a", "b", "c"])
            guard = self.random.choice(["say(a) != 1", "b != 'a'", "1"])
            return f"\n        case {pattern} if {guard}: say({number})"

        cases = "".join(case(number) for number in range(4))
        subjects = ", ".join(self.value(2) for _ in range(12))
        return (
            f"def f(subject):\n    a = b = c = 9\n    match subject:{cases}\n    say((a, b, c))\n"
            f"each(f, [{subjects}])\n"
        )


MATCH_HELPERS = """
Pair = collections.namedtuple("Pair", "x y")
K = Pair(0, 1)
def each(function, subjects):
    for subject in subjects:
        try:
            function(subject)
        except Exception as error:
            say(repr(error))
    print()
"""


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("writer", [GeneratorWriter, MatchWriter])
def test_random_programs(scantpy, tmp_path, writer, seed):
    writer = writer(seed)
    functions = [writer.function() for _ in range(100)]
    program = PRELUDE + HELPERS + MATCH_HELPERS + "".join(functions)

    def lines(command, text):
        ran = subprocess.run(command, input=text, cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr[-2000:]
        return ran.stdout.splitlines()

    expected = lines([sys.executable, "-"], CPYTHON_START + program)[: len(functions)]
    actual = lines([scantpy, "run", "-"], program)
    for function, ours, theirs in zip(functions, actual, expected, strict=True):
        assert ours == theirs or LEAKED in theirs, function
