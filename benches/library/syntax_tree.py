# `ast`: finding the calls of a module, renaming one function, and writing the module back.
source = "".join(
    f'''
class Handler{n}(Base):
    """Serves route {n}."""

    def get(self, request, limit={n % 50}):
        rows = [row.name for row in fetch(request.user, limit=limit) if row.size > {n}]
        if not rows:
            raise NotFound(f"nothing for {{request.user}}")
        return render("list.html", {{"rows": rows, "count": len(rows) + 1}})
'''
    for n in range(300)
)


class Rename(ast.NodeTransformer):
    def visit_Name(self, node):
        if node.id == "fetch":
            node.id = "load"
        return node


for _ in range(3):
    tree = ast.parse(source)
    calls = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            calls.setdefault(node.func.id, []).append(node.lineno)
    renamed = ast.unparse(Rename().visit(tree))
print({name: sum(lines) for name, lines in calls.items()}, renamed.count("load("))
