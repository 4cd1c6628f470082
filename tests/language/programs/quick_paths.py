# Each place in the code sees the values that have a quick path, and then those that do not.
def attempt(function, *args):
    try:
        return function(*args)
    except (AttributeError, TypeError) as error:
        return type(error).__name__


class Lookalike:
    def startswith(self, prefix):
        return "own " + prefix

    def strip(self):
        return ""

    def get(self, key, default="own"):
        return default


def starts(text, prefix):
    return text.startswith(prefix), "yes" if text.startswith(prefix) else "no"


for pair in [("ab", "a"), ("ab", "b"), ("ab", ("x", "a")), (b"ab", b"a"), (Lookalike(), "a"), ("a", 1), (1, "a")]:
    print(attempt(starts, *pair))
for text in [" é\u2003", " ", "a", b" a ", Lookalike(), None]:
    print(attempt(lambda it: (it.strip(), not it.strip(), 1 if it.strip() else 0), text))
for table in [{"a": 0}, {"a": [1]}, {}, collections.defaultdict(list), collections.Counter("aa"), Lookalike(), []]:
    print(attempt(lambda it: (it.get("a"), it.get("a", 5), 1 if it.get("a") else 0), table))
for numbers in [(1, 2, 3), (3, True, 2), (2, 2.0, 1.5), (2**70, 1, -1), (1, "a", 2)]:
    print(attempt(lambda a, b, c: (min(a, b), max(a, b), min(a, b, c), max(a, b, c)), *numbers))
for kind in [int, bool, object, (str, int), int | None, Lookalike, 1]:
    print([attempt(lambda it: 1 if isinstance(it, kind) else 0, it) for it in (True, None, Lookalike())])


# A property that is added later hides what an instance stores, from any class above it.
class Base:
    pass


class Job(Base):
    pass


job = Job()
for turn in range(3):
    job.size = turn
    print(job.size)
    if turn == 0:
        Base.size = property(lambda self: "computed", lambda self, value: print("set", value))
    elif turn == 1:
        del Base.size


def keywords(a, /, b, c=3, *, d=4):
    return lambda: (a, b, c, d)


print(keywords(1, d=5, b=2)(), keywords(1, **{"".join("b"): 2})())
print(attempt(lambda: keywords(1, 2, b=2)), attempt(lambda: keywords(a=1, b=2)))

# Texts are sorted a few bytes at a time, so these differ at each distance and in their ends alone.
texts = [stem * n + end for end in ("b", "", "\0", "é", "a\0") for n in range(40) for stem in "ab"]
ordered = sorted(texts)
print(all(a <= b for a, b in zip(ordered, ordered[1:])), collections.Counter(ordered) == collections.Counter(texts))
rows = sorted((text, -n) for n, text in enumerate(texts * 2))
print(all(a < b for a, b in zip(rows, rows[1:])))

# The empty text has the hash of a removed key.
table = {"a": 1, "b": 2, "": 3}
del table["a"]
print(table[""[:0]], "" in table, table.pop(""), "" in table)
