# Calls, comparisons and generators whose common forms have a quicker way.
def attempt(work):
    try:
        print(work())
    except Exception as error:
        print(type(error).__name__, error)


def placed(a, b=2, c=3):
    return a, b, c


def only(a, /, b=2):
    return a, b


attempt(lambda: [placed(1), placed(1, b=5), placed(a=0, b=5, c=6), placed(1, c=5), placed(b=1, a=5)])
attempt(lambda: placed(b=1))
attempt(lambda: placed(1, 2, b=3))
attempt(lambda: placed(1, 2, 3, c=4))
attempt(lambda: placed())
attempt(lambda: only(a=1))
attempt(lambda: only(1, b=4))


@dataclasses.dataclass
class Row:
    name: str
    tags: list = dataclasses.field(default_factory=list)
    size: int = 7


attempt(lambda: [Row("a"), Row("a", tags=[1]), Row("a", size=1), Row(name="b", tags=[], size=0)])
attempt(lambda: Row("a").tags is Row("a").tags)
attempt(lambda: Row(tags=[]))
attempt(lambda: Row("a", [], 1, 2, 3, 4, 5, 6, 7, 8))


# A generator expression sees a parameter as it is when each item is made.
def fixed(step):
    return (n * step + sum(step for _ in range(n)) for n in range(3))


def rebound(step):
    items = (n * step for n in range(3))
    step = 10
    return items


def rebound_inside(step):
    def change():
        nonlocal step
        step += 1

    return ((change(), step)[1] for _ in range(3))


def by_walrus(step):
    return list((step := step + n) for n in range(3)), step


def deleted(step):
    items = (step for _ in range(3))
    del step
    return items


def in_lambda(step):
    return [work() for work in (lambda: step for _ in range(2))]


def in_class(step):
    class Holder:
        size = step
        sizes = list(step for _ in range(2))

    return Holder.size, Holder.sizes


def rebound_by_loop(step):
    items = (step for _ in range(2))
    for step in "ab":
        yield next(items)


for maker in [fixed, rebound, rebound_inside, by_walrus, deleted, in_lambda, in_class, rebound_by_loop]:
    attempt(lambda: list(maker(2)))

for value in [0, -1, 5, 2**63 - 1, -(2**63), 2**70, True, 4.5, float("nan"), "5", None, [5]]:
    attempt(lambda: (value + 1, value - 1, value + 2147483647, value - 2147483648))
    attempt(lambda: [1 if value == 5 else 0, 1 if value != 5 else 0, 1 if not value == 0 else 0])
    attempt(lambda: [1 if value < 5 else 0, 1 if not value <= 0 else 0, 1 if value > 0 or value >= 5 else 0])

words = ["x" * size for size in range(20)]
print([sum(1 for at in range(len(word)) if word[:at] + "y" + word[at + 1 :] == word) for word in words])
print([1 if "".join(list(word)) == word else 0 for word in words])


def noisy(items):
    for item in items:
        print("<", item, end=" ")
        yield item
    print("end", end=" ")


for reduce in [sum, min, max, any, all, list, tuple]:
    for items in [[], [3, 0, 5], [1, True, 2.5, 4], [2**63 - 1, 1, 1], [1, "a", 2], [0, [], 7, 8]]:
        source = noisy(items)
        attempt(lambda: reduce(source))
        print("left", list(source))


def answered():
    print((yield 1), (yield 2))
    return 5


print(sum(answered()), list(answered()))
again = (sum(again) for _ in range(2))
attempt(lambda: list(again))

pair = ([1], "b")
first, second = pair
third, fourth = tuple(pair)
print(pair, first, second, third, fourth)
print([tuple(n for n in range(size)) for size in range(6)])


def leaves(node):
    for child in node:
        if isinstance(child, list):
            yield from leaves(child)
        else:
            yield child


print(next(leaves([[[1, 2]], 3])), list(leaves([[[1, 2]], [], 3])))
