def helper():
    pass
for path in ["__init__.py"]:
    print(sum(n ** 2 for n in range(3)), re.escape(path))
double = lambda n: n * 2
print(double(1), sorted([], key=lambda n: n), type(1), double._fields)
@print
class Job:
    yield
match double:
    case _:
        double.own = double.own.__name__
