def attempt(compute):
    try:
        print(repr(compute()))
    except Exception as error:
        print(type(error).__name__, error)


class Shape:
    """A figure."""
    sides = 0
    made = []
    def __init__(self, name, *, scale=1):
        self.name, self.scale = name, scale
        Shape.made.append(name)
    def area(self):
        raise NotImplementedError
    def describe(self):
        return f"{type(self).__name__} {self.name} {self.sides} {self.area()}"
    @classmethod
    def unit(cls):
        return cls("unit", 1)
    @staticmethod
    def twice(number):
        return number * 2

class Square(Shape):
    sides = 4
    def __init__(self, name, side, **more):
        super().__init__(name, **more)
        self.side = side
    def area(self):
        return (self.side * self.scale) ** 2

class Tile(Square):
    def area(self):
        return super().area() + super(Square, self).twice(1)
    @classmethod
    def unit(cls):
        return super().unit().name + cls.__name__

square = Square("a", 3, scale=2)
print(square.describe(), Tile("b", 1).describe(), Square.unit().describe(), Tile.unit(), Shape.made)
print(Shape.twice(2), square.twice(3), Square.area(square), Shape.__doc__, Square.__doc__, square.__doc__)
print(Square, type(square), type(Square), Square.__qualname__, square.__class__.__name__)
print(isinstance(square, Shape), isinstance(square, Tile), isinstance(square, (int, Tile | Square)))
print(issubclass(Tile, Shape), issubclass(Shape, Tile), issubclass(Tile, object), isinstance(Tile, type))
print(Shape | None, (Shape | int) == (int | Shape), type(square) is Square, type(square) == Shape)
print(hasattr(square, "side"), hasattr(Square, "side"), callable(Square), callable(square), bool(square))
print(square == square, square != Square("a", 3), len({square, square, Square, type(square)}))
for compute in [
    lambda: Shape("x").describe(), lambda: Square(), lambda: square.area(1), lambda: Square.side,
    lambda: square < square, lambda: square + 1, lambda: len(square), lambda: square[0], lambda: square(),
    lambda: Square[int], lambda: list(square), lambda: f"{square:>4}", lambda: json.dumps(square),
    lambda: square.append(1), lambda: list(Square),
]:
    attempt(compute)

# An instance's attribute hides the class's.
square.sides = 5
square.area = lambda: "own"
print(square.describe(), Square.sides)
del square.sides, square.area
Square.sides += 10
Shape.label = lambda self, mark: mark + self.name
print(square.describe(), square.label("#"))
del Square.sides
print(square.sides)
for owner in square, Square:
    try:
        del owner.sides
    except AttributeError as error:
        print(error)

area = square.area
print(area(), area == square.area, area is square.area, area.__name__, type(area).__name__, len({area, square.area}))
print(list(map(square.label, "ab")), square.label(*["-"]), square.label(**{"mark": "+"}))

class Empty:
    pass
class Returns:
    def __init__(self):
        return 1
class Passes:
    def __init__(self, x):
        super().__init__(x)
class Missing(Empty):
    def area(self):
        return super().area()
for compute in lambda: Empty(1), Returns, lambda: Passes(1), Missing().area, lambda: Missing.area(square):
    attempt(compute)
attempt(lambda: super(1, square).area)
attempt(lambda: super(int, Square).area)

class Temperature:
    def __init__(self):
        self.celsius = 0
    @property
    def celsius(self):
        "In degrees."
        print("get")
        return self.__stored
    @celsius.setter
    def celsius(self, value):
        print("set", value)
        self.__stored = value
    @celsius.deleter
    def celsius(self):
        print("delete")
        del self.__stored
    kelvin = property(lambda self: self.celsius + 273)
    @functools.cached_property
    def history(self):
        print("computed")
        return []
    @functools.lru_cache
    def plus(self, more):
        print("adding")
        return self.__stored + more

class Warmer(Temperature):
    @property
    def kelvin(self):
        return super().kelvin + 1

heat = Warmer()
heat.celsius += 5
print(heat.kelvin, Temperature.celsius.__doc__, Temperature.celsius.fget(heat), heat.plus(1), heat.plus(1))
heat.history.append(1)
print(heat.history, heat.plus.cache_info().hits)
del heat.celsius, heat.history
print(hasattr(heat, "celsius"), heat.history)
try:
    heat.kelvin = 1
except AttributeError as error:
    print(error)

# The callee is read once, and before the arguments.
class Order:
    @property
    def run(self):
        print("read")
        return print
    append = run
    def first(self, _):
        return "first"
    def switch(self):
        self.first = lambda _: "second"
order = Order()
order.run(print("argument"))
order.append(print("argument"))
print(order.first(order.switch()), order.first(0))

# One place that calls a method sees receivers of every kind.
class Counts:
    def count(self, _):
        return "own"
    def append(self, item):
        return item
print([each.count("a") for each in ["a", Counts(), ["a"], Counts()]], [each.append(1) for each in [[], Counts()]])

# A class body is a scope that its functions do not see.
size = 1
def outer(hidden):
    class Inner:
        size = size + 1
        size += 1
        doubled = [n * 2 for n in range(size)]
        for last in "ab":
            pass
        if hidden > 5:
            name = "large"
        gone = 1
        del gone
        class Deep:
            def both(self):
                return size, hidden
    return Inner
inner = outer(3)
print(inner, inner.size, inner.doubled, inner.last, inner.Deep, inner.Deep().both())
print(hasattr(inner, "name"), hasattr(inner, "gone"), outer(9).name, outer(1) is outer(1))

class Slotted:
    __slots__ = ("x", "__y")
    def __init__(self):
        self.x = self.__y = 1
class Loose(Slotted):
    pass
for each in Slotted(), Loose():
    try:
        each.z = 1
        print(each.x, each.z)
    except AttributeError as error:
        print(error)

class Problem(Exception):
    code = 1
class BadLine(Problem):
    def __init__(self, path, line):
        super().__init__(f"{path}:{line}")
        self.path, self.line = path, line
    def where(self):
        return self.path, self.line
class Quiet(ValueError):
    def __init__(self, a, b=2):
        self.b = b
class NoKey(KeyError):
    def __init__(self, *keys):
        super(Exception, self).__init__(*keys)
class Gone(FileNotFoundError):
    pass
class Broken(json.JSONDecodeError):
    pass
for error in Problem(), BadLine("a", 3), Quiet(1, b=3), NoKey("k"), Gone(2, "gone", "f"), Broken("m", "doc", 1):
    try:
        raise error
    except BadLine as caught:
        print("line", caught.where(), caught.code, repr(caught))
    except (Problem, LookupError) as caught:
        print("problem", repr(caught), caught, type(caught))
    except OSError as caught:
        print("os", caught, caught.errno, caught.filename, caught.args)
    except ValueError as caught:
        print("value", caught, caught.args, type(caught).__name__)
def fail():
    raise Problem from NoKey
attempt(fail)
attempt(lambda: Problem(code=2))
try:
    try:
        raise Exception("plain")
    except Problem:
        print("wrong")
except Exception as error:
    print(error, isinstance(error, Problem), issubclass(BadLine, BaseException))
try:
    try:
        raise Problem
    except Empty:
        pass
except TypeError as error:
    print(error)

def tagged(tag):
    print("made", tag)
    def decorate(function):
        print("applied", tag)
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            wrapper.calls += 1
            return f"{tag}({function(*args, **kwargs)})"
        wrapper.calls = 0
        return wrapper
    return decorate

@tagged("a")
@tagged("b")
def greet(name=print("default")):
    """Says hello."""
    return name
print(greet("x"), greet.__name__, greet.__doc__, greet.calls, (lambda: 0).__name__, len.__name__)

registry = {}
def register(cls):
    registry[cls.__name__] = cls
    return cls
@register
class Plugin:
    @tagged("m")
    def run(self):
        return 1
    @staticmethod
    @functools.cache
    def fib(n):
        return n if n < 2 else Plugin.fib(n - 1) + Plugin.fib(n - 2)
print(registry, Plugin().run(), Plugin.run.__qualname__, Plugin().fib(50), Plugin.fib.__name__)

class Sets(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)
class Marked(Sets):
    def __init__(self, *, mark="", **options):
        super().__init__(**options)
        self.mark = mark
    def encode(self, o):
        return self.mark + super().encode(o) + str(self.indent)
print(json.dumps({"a": {2, 1}}, cls=Sets, indent=1), Sets(sort_keys=True).encode({"b": 1, "a": set()}))
print(json.dumps([{1}], cls=Marked, mark="#", separators=(",", ":")))
json.dump([{3}], sys.stdout, cls=Sets)
attempt(lambda: json.dumps(square, cls=Sets))

space = types.SimpleNamespace(b=1, a=[2])
space.c = space
del space.b
print(space, space.a, types.SimpleNamespace({"x": 1}, z=2) == types.SimpleNamespace(z=2, x=1), type(space))
attempt(lambda: hash(space))
attempt(lambda: space.b)

loop = Square("loop", 1)
loop.parts, loop.own, loop.error = [Empty], loop.area, Quiet(1, b=[3])
shallow, deep = copy.copy(loop), copy.deepcopy(loop)
deep.side = 5
print(shallow.parts is loop.parts, deep.parts is loop.parts, deep.parts, shallow.own(), deep.own(), copy.deepcopy(space))
print(repr(deep.error), deep.error.b, deep.error.b is loop.error.b, repr(copy.copy(KeyError(1))))
attempt(lambda: copy.copy(BadLine("a", 1)))

class Point(typing.NamedTuple):
    "A place."
    x: int
    y: int = 0
    origin = "corner"
    def moved(self, by):
        return self._replace(x=self.x + by)
    @property
    def total(self):
        return sum(self)
    @classmethod
    def parse(cls, text):
        return cls._make(map(int, text.split(",")))
point = Point(1)
print(point, point.moved(2).total, Point.parse("3,4"), Point._fields, Point._field_defaults, point._asdict())
print(point == (1, 0), isinstance(point, Point), isinstance(point, tuple), type(point), point.origin, Point.__doc__)
Pair = collections.namedtuple("Pair", "left right")
class Span(Pair):
    def count(self, _):
        return self.right - self.left
print(Span(1, 4), Span(1, 4).count(0), isinstance(Span(1, 4), Pair), issubclass(Span, Pair), isinstance(Pair(1, 2), Span))
print(Pair[int](1, 2), Point[int](1), typing.NamedTuple("Row", [("a", int), ("b", str)])(1, b="x"))
attempt(Point)
try:
    point.x = 1
except AttributeError as error:
    print(error)
try:
    class Backwards(typing.NamedTuple):
        x: int = 0
        y: int
except TypeError as error:
    print(error)

class Movie(typing.TypedDict, total=False):
    name: str
print(Movie(name="x"), type(Movie()), typing.TypedDict("Book", {"name": str})(name="y"))
attempt(lambda: isinstance({}, Movie))


class Pieces:
    def write(self, text):
        print(repr(text))


print(1, "", "b", sep="-", file=Pieces())
print(typing.cast(int, "kept"), typing.cast("list[int]", val=[]))
