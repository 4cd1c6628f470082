class Point:
    def __init__(self, across):
        self.across = across
    def __repr__(self):
        return f"Point({self.acros})"
    def __lt__(self, other):
        return super().__lt__(other)
    def widen(self):
        self.widht += 1
    __hash__ = None
class Both(Point, Exception, metaclass=type):
    if Point:
        flag: bool = True
    def lost():
        return super().widen()
    def found(self):
        parent = super()
class Table(dict):
    load = staticmethod(read_file)
@write_file
def decorated():
    pass
[].__init__([1])
match Point(1):
    case Point(__dict__=fields) | read_file(fields):
        pass
@dataclasses.dataclass(order=True)
class Bare:
    size: int
print(Bare.__doc__)
Made = type("Made", (), {})
print(hasattr(Made, "__dict__"), hasattr(Made, "__len__"), type(Made))
