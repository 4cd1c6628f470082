def attempt(compute):
    try:
        print(repr(compute()))
    except Exception as error:
        print(type(error).__name__, error)


class Color(enum.Enum):
    RED = 1
    GREEN = enum.auto()
    CRIMSON = RED
    LIME = GREEN
    BLUE = enum.auto()
    def lower(self):
        return self.name.lower()
    @property
    def is_warm(self):
        return self is Color.RED
    @classmethod
    def last(cls):
        return list(cls)[-1]
    @classmethod
    def _missing_(cls, value):
        return cls.__members__.get(str(value).upper())

print(Color, type(Color), list(Color), len(Color), list(reversed(Color)), list(Color.__members__))
print(Color.RED, repr(Color.LIME), f"{Color.BLUE} {Color.BLUE:>12} {Color.BLUE!r}", "%s" % Color.RED)
print(Color(2), Color["CRIMSON"], Color(Color.RED), Color("blue"), Color(value=1.0), Color.last().lower(), Color.RED.is_warm)
print(Color.RED == 1, Color.RED is Color.CRIMSON, 1 in Color, 9 in Color, [] in Color, Color.RED in Color, {Color.RED: 1})
print(copy.deepcopy([Color.RED, Color]) == [Color.RED, Color])
print(isinstance(Color.RED, Color), isinstance(Color.RED, enum.Enum), issubclass(Color, enum.Enum), type(Color.RED))
for compute in [
    lambda: Color(9), lambda: Color["red"], lambda: Color.RED < Color.BLUE, lambda: Color.RED + 1,
    lambda: json.dumps(Color.RED), lambda: enum.unique(Color), lambda: int(Color.RED),
]:
    attempt(compute)
try:
    Color.RED = 2
except AttributeError as error:
    print(error)
try:
    Color.RED.value = 2
except AttributeError:
    print("read-only")
try:
    class More(Color):
        PINK = 9
except TypeError as error:
    print(error)

@enum.unique
class Level(enum.IntEnum):
    NONE = 0
    LOW = enum.auto()
    HIGH = 10
print(Level.LOW, repr(Level.LOW), f"{Level.HIGH:03d} {Level.HIGH}", "%d %s %x" % (Level.LOW, Level.LOW, Level.HIGH))
print(Level.LOW + 1, 1.5 * Level.HIGH, -Level.LOW, Level.HIGH // Level.LOW, Level.LOW < Level.HIGH, 0.5 < Level.LOW, 2**70 > Level.LOW)
print(sorted([Level.HIGH, 5, Level.LOW]), max(Level), sum(Level), "ab"[Level.LOW], [1, 2][Level.LOW], "a" * Level.HIGH)
print(bool(Level.NONE), {1: "a"}[Level.LOW], {Level.LOW: "a"}[1], float(Level.LOW), round(Level.LOW), abs(Level.LOW), int(Level.HIGH))
print(json.dumps({Level.LOW: Level.HIGH}), Level.HIGH.bit_length(), isinstance(Level.LOW, int), list(range(Level.LOW)), divmod(Level.HIGH, 3.0))
attempt(lambda: Level.LOW < "a")
attempt(lambda: Level.LOW + "a")

class Kind(enum.StrEnum):
    FILE = enum.auto()
    FOLDER = "dir"
    def title(self):
        return "own"
class Mode(str, enum.Enum):
    READ = "r"
    WRITE = "w"
class Code(int, enum.Enum):
    OK = 200
for each in Kind.FILE, Mode.READ, Code.OK:
    print(each, repr(each), f"{each} {each:>10}", str(each), "%s" % each, json.dumps({each: [each]}), each == each.value)
print(Kind.FILE + "!", "!" + Mode.READ, Mode.READ * 2, Kind.FILE.upper(), Kind.FILE.title(), Kind.FILE[1:], len(Kind.FOLDER), list(Kind.FOLDER))
print(",".join(Mode), Mode.READ in "rw", "i" in Kind.FILE, "r" in Mode, {"r": 1}[Mode.READ], {Mode.READ: 1}["r"], "w" in {Mode.WRITE})
print(sorted([Mode.WRITE, "s", Mode.READ]), "file.x".startswith(Kind.FILE), re.sub(Mode.READ, Mode.WRITE, Kind.FOLDER), isinstance(Mode.READ, str))
print(Path("a") / Kind.FILE, os.path.join(Kind.FOLDER, Mode.READ), "{file}".format(**{Kind.FILE: 1}), Kind("dir"), "a-r".split(Mode.READ))
sys.stdout.write(Mode.READ)
csv.writer(sys.stdout, lineterminator="\n").writerow([Mode.READ, Code.OK, Level.LOW])
print(bytes(Mode.READ, "ascii"), Level.LOW in range(3), Level.HIGH in b"\n", b"ab"[Level.LOW], "%c%*d" % (Mode.READ, Level.HIGH, 1))
print(Mode.__members__, repr(Code.__members__), dict(Code.__members__), "OK" in Code.__members__, Code.__members__ == {"OK": 200})
print([each.title() for each in ("ab", Kind.FILE, Mode.READ)])

class Planet(enum.Enum):
    EARTH = 5.9, 6.3
    MARS = 0.6, 3.3
    def __init__(self, mass, radius):
        self.mass, self.radius = mass, radius
class Odd(enum.Enum):
    name = [1]
    value = [2]
    again = [1]
print(Planet.MARS.mass, Planet.EARTH.value, Planet((0.6, 3.3)), Planet(5.9, 6.3), Odd.name.value, Odd.value.name, Odd([2]), list(Odd))

class Named(enum.Enum):
    @staticmethod
    def _generate_next_value_(name, start, count, last_values):
        return f"{name}{start}{count}{len(last_values)}"
class Side(Named):
    LEFT = enum.auto()
    RIGHT = enum.auto()
print(list(Side), bool(Named), list(enum.Enum("Size", "S, M L", start=5)), list(enum.IntEnum("N", {"A": 3})), list(enum.StrEnum("T", ["Up"])))
for earlier in ["a"], ["a", 1]:
    attempt(lambda: enum.Enum("Bad", [*zip("AB", earlier), ("C", enum.auto())]))
try:
    class Wrong(enum.StrEnum):
        A = 1
except TypeError as error:
    print(error)


class Part(enum.StrEnum):
    body = "the body"
    title = "the title"


print(Part.body.title(), Part.title.title(), repr(Part.title), repr(Part.title.body))
