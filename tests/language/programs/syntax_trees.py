SOURCE = '''
import os, re
def area(width, height=2):
    """The area.

    Of a rectangle.
    """
    print("é", width)
    assert width > 0
    return width * height
'''

tree = ast.parse(SOURCE)
for parent in ast.walk(tree):
    for child in ast.iter_child_nodes(parent):
        child.parent = parent
for node in ast.walk(tree):
    match node:
        case ast.Name("width", ast.Load()):
            print(node.lineno, node.col_offset, ast.get_source_segment(SOURCE, node.parent))
        case ast.FunctionDef(name=name, args=ast.arguments(defaults=[ast.Constant(value)])):
            print(name, value, repr(ast.get_docstring(node)), isinstance(node, ast.stmt | ast.expr))


class Calls(ast.NodeVisitor):
    def __init__(self):
        self.seen = []

    def visit_Call(self, node):
        self.seen.append(ast.unparse(node.func))
        super().generic_visit(node)

    def visit_Str(self, node):
        self.seen.append(node.s[:3])


class Rewrite(ast.NodeTransformer):
    def visit_Assert(self, node):
        return None

    def visit_Import(self, node):
        return [ast.Import([alias]) for alias in node.names]

    def visit_Name(self, node):
        return ast.copy_location(ast.Name(node.id.upper(), node.ctx), node)

    def visit_arg(self, node):
        node.annotation = ast.Name("int")
        return node


calls = Calls()
print(calls.visit(tree), calls.seen)
changed = ast.fix_missing_locations(Rewrite().visit(copy.deepcopy(tree)))
print(ast.unparse(changed), bool(compile(changed, "a.py", "exec")), len(tree.body))
print(changed.body[-1].parent is changed, copy.copy(tree).body is tree.body)

node = ast.Return(ast.Constant(1), name="mine")
del node.value
print(node.value, node.name, hasattr(node, "lineno"), node.end_lineno, type(node).__name__)

for constant in ast.parse(r"2j, 'a\ud800'", mode="eval").body.elts:
    value = constant.value
    print(repr(value), isinstance(value, str), value == 0, value in {"a"}, bool(value))

for text in ["1\n ", "1\n \n", "1\n \f", "1 \\\n ", "1 #\\\n\t", "1\n #"]:
    try:
        print(ast.literal_eval(text))
    except IndentationError as error:
        print(error.msg)

for text in ["\\N{BULLET}\\\n", "{{\\\n\\\n{a}", "a\\\n", "}}\\\\\n"]:
    part = ast.parse(f"f'''{text}'''").body[0].value.values[0]
    print(part.end_lineno, part.end_col_offset)

for text in [
    "(a := 1)",
    "lambda a, /: 0",
    "match a:\n case 1: 0",
    "try: 0\nexcept* A: 0",
    "type A = 1",
    "def f[T](): 0",
    "class A[*T = *B]: 0",
    "f(a for a in b,)",
    "f((a for a in b),)",
    "def f(:\n pass",
    "match a:\n case -1j + 2j: 0",
    "match a:\n case {1j + 2j: _}: 0",
    "type A[T = *B] = 1",
]:
    for minor in range(13, 6, -1):
        try:
            ast.parse(text, feature_version=(3, minor))
        except SyntaxError as error:
            print(minor, error.lineno, error.msg)
            break

for pattern in ["(*a)", "a | *b", "A(*a)", "{1: *a}", "*a,", "[*a]"]:
    try:
        print(bool(ast.parse(f"match a:\n case {pattern}: 0")))
    except SyntaxError as error:
        print(error.lineno)

for node in [
    ast.Constant((1, [2])),
    ast.Name("None"),
    ast.Name("a", lineno=3),
    ast.Name("a", col_offset=3),
    ast.Name("a", col_offset=-1),
    ast.Constant((1, frozenset("a"), ...)),
]:
    try:
        print(bool(compile(ast.fix_missing_locations(ast.Expression(node)), "a.py", "eval")))
    except (TypeError, ValueError) as error:
        print(repr(error))

try:
    ast.unparse(ast.YieldFrom(None))
except ValueError:
    print("no value")

try:
    ast.parse("a", feature_version=(2, 7))
except ValueError:
    print("no such version")
