def attempt(compute):
    try:
        print(repr(compute()))
    except Exception as error:
        print(type(error).__name__, error)


dataclass, field = dataclasses.dataclass, dataclasses.field

@dataclass
class Edit:
    path: str
    line: int = 1
    tags: list[str] = field(default_factory=list)
    note: str = field(default="", repr=False, compare=False)
    def place(self):
        return f"{self.path}:{self.line}"

edit = Edit("a", tags=["x"], note="n")
print(edit, edit.place(), Edit("b").tags is Edit("b").tags, Edit.line, Edit.note, hasattr(Edit, "tags"))
print(edit == Edit("a", 1, ["x"]), edit != Edit("a"), edit == ("a", 1, ["x"]), Edit("a") in [Edit("a")])
edit.tags.append(edit)
print(edit, f"{Edit('f')}")
for compute in [
    Edit, lambda: Edit(1, 2, 3, 4, 5), lambda: Edit("a", path="b"), lambda: Edit("a", lime=1),
    lambda: hash(edit), lambda: edit < edit,
]:
    attempt(compute)

@dataclass(frozen=True, order=True)
class Version:
    major: int
    minor: int = 0
class Tagged(Version):
    pass
print(sorted({Version(2), Version(1, 5), Version(2, 0)}), max(Version(1), Version(1, 1)), hash(Version(1, 2)) == hash((1, 2)))
print(Tagged(1), Tagged(1) == Version(1), Version(1) >= Version(1))
attempt(lambda: Tagged(1) < Version(1))
for each in Version(1), Tagged(1):
    try:
        each.other = 1
        each.major = 2
    except dataclasses.FrozenInstanceError as error:
        print(error, isinstance(error, AttributeError))
    try:
        del each.minor
    except AttributeError as error:
        print(error)

@dataclass(kw_only=True)
class Base:
    name: str = "base"
    size: int
@dataclass
class Derived(Base):
    first: int
    size: int = field(default=7, kw_only=True)
    def __post_init__(self):
        self.total = self.first + self.size
attempt(lambda: Base("a", 1))
attempt(Base)
print(Derived(1), Derived(1, name="d", size=2).total)

@dataclass
class Scaled:
    value: int
    factor: dataclasses.InitVar[int] = 2
    _: dataclasses.KW_ONLY
    unit: str
    made: typing.ClassVar[list] = []
    result: int = field(init=False)
    log: list = field(init=False, default_factory=list)
    def __post_init__(self, factor):
        self.result = self.value * factor
        self.made.append(self.result)
@dataclass
class Rescaled(Scaled):
    def __post_init__(self, factor):
        super().__post_init__(factor + 1)
print(Scaled(2, unit="m"), Rescaled(2, 5, unit="s"), Scaled.made)
print([(it.name, it.init, it.kw_only, it.default is dataclasses.MISSING) for it in dataclasses.fields(Scaled)])
print(dataclasses.replace(Scaled(1, unit="m"), value=5), dataclasses.replace(Version(1), minor=2))
attempt(lambda: dataclasses.replace(Scaled(1, unit="m"), result=1))
attempt(lambda: dataclasses.replace(Version(1), other=1))
attempt(lambda: dataclasses.replace(Version))

@dataclass(slots=True)
class Small:
    x: int = 1
    y: int = field(default=2, init=False)
@dataclass(init=False, repr=False, eq=False)
class Bare:
    x: int = 3
@dataclass(unsafe_hash=True)
class Keyed:
    key: str
    data: list = field(hash=False, metadata={"unit": "m"})
    def __init__(self, key):
        self.key, self.data = key.upper(), []
print(Small(), Bare().x, Bare() == Bare(), {Keyed("a"): 1}, dataclasses.fields(Keyed)[1].metadata["unit"])
print(dataclass(slots=True)(Bare) is Bare, Bare.x, repr(dataclasses.fields(Keyed)[1].metadata))
attempt(lambda: dataclass(weakref_slot=True)(Bare))
try:
    Small().other = 1
except AttributeError as error:
    print(error)

@dataclass
class Tree:
    top: Version
    below: list
    table: dict
    seen: set
Pair = collections.namedtuple("Pair", "a b")
tree = Tree(Version(1), [Pair(Version(2), 0), (Version(3),)], collections.defaultdict(list, k=[Version(4)]), {1})
print(dataclasses.asdict(tree), dataclasses.astuple(tree), dataclasses.asdict(tree)["seen"] is tree.seen, sep="\n")
print(dataclasses.asdict(Version(1), dict_factory=list), dataclasses.astuple(Version(1), tuple_factory=list))
print([dataclasses.is_dataclass(each) for each in (Tree, tree, Tagged, Pair, 1)])
print([hasattr(each, "__dataclass_fields__") for each in (Tree, tree, Pair)], hasattr(Pair, "__match_args__"))
attempt(lambda: dataclasses.asdict(Tree))
attempt(lambda: dataclasses.fields(1))

@dataclass
class Failure(Exception):
    path: str
    code: int = 1
try:
    raise Failure("a", code=2)
except Failure as error:
    print(error, repr(error), error.args, error == Failure("a", 2))

def mutable():
    @dataclass
    class C:
        items: list = []
def backwards():
    @dataclass
    class C:
        a: int = 1
        b: int
def unannotated():
    @dataclass
    class C:
        a = field()
def thawed():
    @dataclass
    class C(Version):
        pass
def unset():
    @dataclass
    class C:
        a: int = field(init=False)
    return repr(C())
for compute in mutable, backwards, unannotated, thawed, unset:
    attempt(compute)
attempt(lambda: field(default=1, default_factory=list))
attempt(lambda: dataclass(order=True, eq=False)(Bare))
