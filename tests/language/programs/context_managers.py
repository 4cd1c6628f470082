def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except BaseException as error:
        print("raised", repr(error))


@contextlib.contextmanager
def section(name, *, swallows=()):
    """Prints around a block."""
    print("enter", name)
    try:
        yield name.upper()
    except swallows as error:
        print("swallowed", repr(error))
    finally:
        print("leave", name)


def body(manager, error=None):
    with manager as value:
        if error:
            raise error
        return value
    return "went on"


print(section.__name__, section.__doc__, callable(section))
for error in [None, KeyError(1), ValueError(2), StopIteration(3), GeneratorExit(), RuntimeError()]:
    attempt(body, section("a", swallows=KeyError), error)
attempt(section)
used = section("once")
attempt(body, used)
attempt(body, used)


@contextlib.contextmanager
def yields(count, then=None):
    try:
        for n in range(count):
            try:
                yield n
            except KeyError:
                if then:
                    raise then
    finally:
        print("ended")


for count in range(3):
    attempt(body, yields(count))
    attempt(body, yields(count), KeyError())
attempt(body, yields(1, OSError("replaced")), KeyError())
attempt(body, contextlib.contextmanager(list)())


@section("decorated", swallows=ZeroDivisionError)
def divide(a, b=1):
    return a // b


print(divide(4, b=2), divide(1, 0), divide.__name__)
attempt(divide, "a")


class Lines:
    depth = 0

    @contextlib.contextmanager
    def indented(self, by=1):
        self.depth += by
        yield self
        self.depth -= by


with Lines().indented() as lines, lines.indented(2):
    print(lines.depth)
print(lines.depth)


def pauses():
    with section("in a generator"):
        yield 1


print(next(pauses()))
