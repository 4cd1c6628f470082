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
