def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print("raised", repr(error))


def some(iterator, count=5):
    return list(itertools.islice(iterator, count))


counter = itertools.count
for args in [(), (5, 2), (0.5,), (1, 1.0), (True,), (2**63 - 2,), (0, -(2**64)), ("a",), (1, None)]:
    attempt(lambda: (made := counter(*args), some(made, 3)))
print(isinstance(counter(step=3), counter), list(zip("ab", counter(1))), next(counter()))
for made in [itertools.repeat("a"), itertools.repeat([], 7), itertools.repeat(1, times=-1)]:
    print(made, some(made), made, iter(made) is made)
print(some(itertools.cycle("ab")), some(itertools.cycle("")), some(itertools.cycle(iter([1]))))
print(list(map(pow, range(4), itertools.repeat(2))))

file = io.StringIO("abcde")
chunks = iter(lambda: file.read(2), "")
print(type(chunks).__name__, list(chunks), file.seek(0), list(chunks))
attempt(iter, 1, 2)
attempt(list, iter([1, 0, 2].pop, 0.0))
attempt(list, iter([1].pop, None))

# An iterator may be asked for an item by its own source or function.
MAKERS = [
    lambda source: zip(source, "abcdef", range(9)),
    lambda source: zip(source, "abcdef", strict=True),
    lambda source: map(max, source, range(9)),
    lambda source: filter(None, source),
    lambda source: enumerate(source, 2**70),
    lambda source: itertools.chain(source, "z"),
    lambda source: itertools.islice(source, 4),
    lambda source: itertools.zip_longest(source, "ab"),
    lambda source: itertools.batched(source, 2),
    lambda source: itertools.takewhile(lambda n: n < 4, source),
    lambda source: itertools.dropwhile(lambda n: n < 1, source),
    lambda source: (key for key, _ in itertools.groupby(source)),
    itertools.accumulate,
    itertools.pairwise,
    itertools.cycle,
]
for make in MAKERS:

    def peeks(n):
        if n == 1:
            attempt(next, outer)
        return n

    outer = make(map(peeks, range(6)))
    attempt(some, outer, 8)
    source = (peeks(n) for n in range(6))
    outer = make(source)
    attempt(some, outer, 8)

groups = itertools.groupby(range(8), lambda n: n == 2 and next(groups)[0] or n // 2)
print([(key, list(group)) for key, group in groups])

# Past its end, `zip` still draws on its first source.
letters = iter("abcd")
rows = zip(letters, "x", "y")
print(list(rows), list(rows), list(letters))


def doubled():
    yield 1
    yield from (2 * n for n in behind)


ahead, behind = itertools.tee(doubled())
print(some(ahead))
ahead, behind = itertools.tee(n for _ in "x" for n in behind)
attempt(next, ahead)

# A list may grow until its first item is taken.
for lazy in (iter, enumerate, lambda it: (x for x in it), lambda it: map(str, it), lambda it: zip(it, it)):
    for growing in ([], [1]):
        waiting = lazy(growing)
        growing.append(2)
        print(list(waiting), list(waiting))
