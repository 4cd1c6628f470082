Point = collections.namedtuple("Point", "x y")
Names = collections.namedtuple("Names", "a same other text")("a", "a", "b", "text")


def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print("raised", repr(error))


def describe(subject):
    match subject:
        case None | True:
            return "singleton"
        case 0 | -1 | 2.5 | b"x" | "":
            return "literal"
        case Names.text | math.pi:
            return "value"
        case bool(flag) | float(flag):
            return "itself", flag
        case int(n) if n > 9:
            return "guarded", n
        case Point(0, y=y) | Point(y, 0):
            return "on an axis", y
        case []:
            return "empty"
        case [[a, b], {"k": c}] as whole:
            return "nested", a, b, c, whole
        case (1 | 2 as first, *middle, 9):
            return "starred", first, middle
        case [first, *_, str() as last]:
            return "ends", first, last
        case [_, _]:
            return "pair"
        case [*_]:
            return "sequence"
        case {"k": 1, Names.a: [*items], **rest}:
            return "mapping", items, rest
        case {"k": value}:
            return "key", value
        case {}:
            return "other mapping"
        case ValueError(args=[message]) | OSError(errno=2, filename=message):
            return "error", message
        case re.Match(pos=0) | Path(suffix=".py"):
            return "attribute"
        case str(real=1):
            return "never"
        case other:
            return "anything", type(other).__name__


lazy = collections.defaultdict(list, other=1)
for subject in [
    *[None, True, False, 1, 0.0, -1, 2.5, b"x", "", "text", math.pi, 1.5, 10, 9],
    *[Point(0, 1), Point(2, 0), Point(3, 3), (0, 1), [], (), range(0), [(1, 2), {"k": 3, "z": 4}]],
    *[[1, 9], [2, 3, 4, 9], range(1, 10), collections.deque([0, 1, "z"]), Path("a/b").parents],
    *[range(3, 99), "ab", b"ab", {1, 2}, iter([]), {}.keys(), {"k": 1, "a": (1, 2), "z": 0}],
    *[{"k": 2, "a": ()}, collections.Counter("k"), collections.Counter("x"), lazy],
    *[collections.OrderedDict(k=1, a=[]), ValueError("v"), OSError(2, "gone", "f"), KeyError(1)],
    *[re.match("a", "a"), Path("a.py")],
]:
    attempt(describe, subject)
print(lazy)

# A case that fails binds nothing, unless only its guard fails.
a = b = "unset"
match 1, 2:
    case a, 3:
        pass
    case b, _ if print(a, b):
        pass
    case (b, 0) | (_, b):
        print(a, b)

subject = [1]
match subject:
    case [subject] if not subject:
        pass
    case [again]:
        print(subject, again)


def jumps():
    for item in range(5):
        match item:
            case 0:
                continue
            case 3:
                break
            case n:
                yield lambda: n


print([each() for each in jumps()])


def faults(which):
    match which, {"a": 1, "b": 2}, Point(1, 2), 5:
        case 0, {Names.a: _, Names.same: _}, *_:
            pass
        case 1, {Names.other: 0, Names.a: _}, *_:
            pass
        case 2, _, Point(_, _, _), _:
            pass
        case 3, _, Point(_, x=_), _:
            pass
        case 4, *_, int(_, _):
            pass
        case 5, *_, object(_):
            pass
        case 6, *_, len():
            pass
        case 7, *_, str(_, _):
            pass
        case 8, *_, Names():
            pass
        case 9, unbound, *_:
            pass
    return unbound


for which in range(10):
    attempt(faults, which)

match range(10**18):
    case [first, *_, last]:
        print(first, last)


@dataclasses.dataclass
class Edit:
    old: str
    new: str = dataclasses.field(default="", kw_only=True)


class Kind(enum.StrEnum):
    FILE = "file"


class Odd(Edit):
    __match_args__ = ("size", "absent")

    @property
    def size(self):
        print("asked")
        return 1 // len(self.old)


def own(subject):
    match subject:
        case Odd(_, _):
            return "never"
        case Odd(size, old=old):
            return size, old
        case Edit("a" | "b" as old, new=new):
            return old, new
        case Edit(_, _):
            return "never"
        case Kind.FILE if type(subject) is str:
            return "equal to a member"
        case Kind(member):
            return member


for subject in [Odd("a"), Odd(""), Edit("b", new="c"), Edit("z"), "file", Kind.FILE]:
    attempt(own, subject)
for listed in [["size"], (1,), ("size", "size"), ()]:

    class Odd(Odd):
        __match_args__ = listed

    attempt(own, Odd("a"))
