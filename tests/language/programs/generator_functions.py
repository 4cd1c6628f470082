def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except BaseException as error:
        print("raised", repr(error))


def counted(first, *rest, step=1):
    print("started")
    yield first
    for item in rest:
        yield item * step
    return "done", step


items = counted(1, 2, step=10)
print(type(items).__name__, repr(items)[:25], iter(items) is items, "nothing has run")
for _ in range(4):
    attempt(next, items)
attempt(counted)
attempt(next, counted(1), "unused")
try:
    next(iter(lambda: next(items), None))
except StopIteration as stop:
    print(stop.args, stop.value)


def total():
    so_far = 0
    for _ in range(3):
        so_far += (yield so_far) or 0
    return so_far


adder = total()
for value in [1, None, 5, None, 7, 9]:
    attempt(adder.send, value)


def in_expressions():
    print([(yield 1), (yield 2)], {(yield 3): (yield 4)}, f"{(yield 5)}-{(yield)}")
    print([n for n in (yield 6)], (lambda d=(yield 7): d)())
    x = y = yield
    print(x, y, (yield x) if (yield y) else 0)


talker = in_expressions()
print([talker.send(value) for value in [None, "a", "b", "c", "d", "e", "f", "gh", "i", "j", "k"]])
attempt(talker.send, "l")
print(list((lambda: (yield 1))()), list((lambda: (yield from "ab"))()))


# Each call has its own variables, and a closure shares them.
def cells():
    n = 0

    def bump():
        nonlocal n
        n += 1

    yield bump
    yield n


one, other = cells(), cells()
next(one)(), next(other)
print(next(one), next(other))


def guarded(name):
    try:
        yield name
    except KeyError as error:
        yield f"caught {error}"
    finally:
        print("finally", name)
    return "returned"


def started(generator):
    next(generator)
    return generator


for thrown in [KeyError, KeyError(1), ValueError(2), StopIteration, GeneratorExit, 1, int]:
    subject = started(guarded("g"))
    attempt(subject.throw, thrown)
    attempt(next, subject)
    attempt(subject.close)
attempt(guarded("fresh").throw, KeyError)
attempt(guarded("fresh").throw, StopIteration)
attempt(guarded("fresh").close)
attempt(subject.throw, OSError("after the end"))
for pair in [(ValueError, 1), (ValueError, (1, 2)), (LookupError, IndexError(3)), (ValueError(), 1)]:
    attempt(subject.throw, *pair)


def on_close(how):
    try:
        yield
    except GeneratorExit:
        if how == "yield":
            yield "again"
        if how == "raise":
            raise KeyError(how)
        return how


for how in ["return", "raise", "yield"]:
    subject = started(on_close(how))
    attempt(subject.close)
    attempt(subject.close)


def leaks():
    yield next(iter([]))


attempt(list, leaks())


def selfish(method, *args):
    yield method(me)(*args)


for call in [(lambda it: it.send, None), (lambda it: it.close,), (lambda it: it.throw, KeyError)]:
    me = selfish(*call)
    attempt(next, me)


# The exception that a generator handles is its own, and it sees that of whoever resumes it.
def handles():
    try:
        raise KeyError("inner")
    except KeyError:
        yield
        raise


def passes_on():
    try:
        raise KeyError("over")
    except KeyError:
        yield
    raise


def bare():
    raise


subject = started(handles())
attempt(bare)
attempt(next, subject)
try:
    raise ValueError("first")
except ValueError:
    subject = started(passes_on())
try:
    raise ValueError("second")
except ValueError:
    attempt(next, subject)
    attempt(bare)


def relay(inner):
    try:
        print("result", (yield from inner))
    finally:
        print("relay ends")
    yield "after"


print(list(relay(counted(1, 2))), list(relay([1, 2])), list(relay("")))
attempt(next, relay(1))
subject = started(relay(relay(total())))
print([subject.send(n) for n in range(1, 5)])
subject = started(relay(guarded("inner")))
attempt(subject.throw, KeyError(1))
attempt(subject.throw, ValueError(2))
inner = guarded("shared")
attempt(started(relay(inner)).close)
attempt(next, inner)
attempt(started(relay([1, 2])).send, 1)
attempt(started(relay([1, 2])).throw, KeyError)
ignoring = on_close("yield")
attempt(started(relay(ignoring)).close)
attempt(started(relay(on_close("return"))).throw, GeneratorExit("own"))
file = io.StringIO("a\nb\n")
started(relay(file)).close()
print(file.closed)


def leaves(tree):
    if not isinstance(tree, list):
        yield tree
        return
    for branch in tree:
        yield from leaves(branch)


def down(n):
    for item in down(n - 1) if n else "x":
        yield item


deep = 0
for _ in range(500):
    deep = [deep]
print(list(leaves([1, [2, [], [3]], deep])), list(down(500)))
deep = []
deep.append(deep)
for endless in [leaves(deep), down(-1)]:
    try:
        next(endless)
    except RecursionError:
        print("too deep")
