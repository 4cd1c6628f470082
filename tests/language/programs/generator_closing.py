# A generator is closed as soon as nothing holds it.
def noisy(name):
    try:
        yield name
        yield name
    finally:
        print("closed", name)


def started(name):
    generator = noisy(name)
    next(generator)
    return generator


print(next(noisy("argument")))
for item in noisy("loop"):
    break
print("after the loop")
if "test" in noisy("test"):
    print("in the branch")
held = started("rebound")
held = started("deleted")
del held
box = [started("popped")]
box.pop()
print([next(each) for each in [noisy("comprehension")]])
print(next(item for item in noisy("inside another")))
print(list(itertools.islice(noisy("sliced"), 1)), list(zip("a", noisy("zipped"))))
noisy("never started")


def returns():
    try:
        for item in noisy("return"):
            return item
    finally:
        print("the caller's finally")


def local():
    generator = started("local")
    print("still open")


print(returns(), local())
try:
    for item in noisy("exception"):
        raise KeyError(item)
except KeyError:
    print("handled")


def reads(file):
    with file:
        yield file.readline()


file = io.StringIO("a\nb\n")
print(repr(next(reads(file))), file.closed)


def delegates(inner):
    yield from inner


shared = noisy("delegate")
next(delegates(shared))
print(list(shared))


def fails():
    try:
        yield
    finally:
        raise KeyError("only reported")


next(fails())


def counts():
    global closed
    try:
        yield
    finally:
        closed += 1


closed, many = 0, [counts() for _ in range(5000)]
print(len(list(map(next, many))), closed)
many.clear()
print(closed)

first, second = started("at the end"), started("last of all")
print("the last statement")
