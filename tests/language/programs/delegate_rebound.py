# The name of a generator function that is bound again may give a file, which `yield from` closes.
def source():
    yield "a"


def lines():
    yield from source()


print(next(lines()))
file = io.StringIO("b\nc\n")
source = lambda: file
print(next(lines()), file.closed)
