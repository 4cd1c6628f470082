class Level(enum.IntEnum):
    LOW = 1


class Margin(enum.StrEnum):
    TAB = "\t"


for text in ["2", "2.0", "2.5", "7", "NaN", "Infinity"]:
    print(text, decimal.Decimal(text) in range(5), range(5).count(decimal.Decimal(text)))
print(re.I in range(5), range(1, 5).index(decimal.Decimal(3)), math.trunc(Level.LOW))

with contextlib.suppress((KeyError, ValueError), OSError):
    int("a")
with contextlib.suppress(KeyError | ValueError):
    int("a")


class Terse(json.JSONEncoder):
    item_separator = ";"
    key_separator = "="


class Blank(json.JSONEncoder):
    def iterencode(self, o, _one_shot=False):
        yield "blank"


for options in [{}, {"indent": Margin.TAB}, {"separators": (",", ":")}]:
    print(repr(json.dumps({"a": [1, 2]}, cls=Terse, **options)))
print(Blank().encode("a"), Blank().encode([]))


def plain():
    pass


plain.tag = 1
cached = functools.cache(plain)
plain.tag = 2
cached.note = 3


@functools.wraps(cached)
def wrapper():
    pass


print(cached.tag, wrapper.tag, wrapper.note, hasattr(plain, "note"))

parser = configparser.ConfigParser()
for value in [parser, parser["DEFAULT"], xml.etree.ElementTree.Element("a"), Level.__members__, Level, Level.LOW]:
    print(hasattr(value, "__getitem__"))
print(hasattr(re, "__name__"))
