"""Fills .fuzz/corpus with seeds from the tests, and with a dictionary of today's Python names."""

import ast
import hashlib
import re
import tomllib
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent / "tests"
MOST_BYTES = 4096
RUST_STRING = re.compile(r"""'(?:\\.|")'|//.*|\br(#*)"((?s:.*?))"\1|"((?s:[^"\\]|\\.)*)\"""")
EDIT = re.compile(r"\b(sed|perl|patch|apply|cat|echo|printf|tee|mv|cp|rm|\w+dir|chmod|python3?) ")
PATCHERS = ["patch -p1", "git apply", "apply_patch"]


def strings(*folders: str) -> Iterator[str]:
    """The texts in some folders of tests, and the paragraphs and rows of each, for the tables."""
    for path in (path for folder in folders for path in sorted((TESTS / folder).glob("*.*"))):
        for text in literals(path):
            for piece in [text, *text.split("\n\n"), *map(str.strip, text.split("\n"))]:
                yield piece.replace("¶", "\n")


def literals(path: Path) -> Iterator[str]:
    source = path.read_text(errors="replace")
    if path.suffix == ".rs":
        for _, raw, plain in RUST_STRING.findall(source):
            plain = re.sub(r"\\\n\s*", "", plain)
            yield raw or re.sub(
                r"\\(.)", lambda it: {"n": "\n", "t": "\t"}.get(it[1], it[1]), plain
            )
    elif path.match("test_*.py"):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value
    elif path.suffix in {".py", ".txt"}:
        yield source


def python_seeds() -> Iterator[str]:
    for text in strings("language", "language/programs", "check/programs", "peers", "grade"):
        try:
            if any(isinstance(node, ast.Call) for node in ast.walk(ast.parse(text))):
                yield text
        except (SyntaxError, ValueError):
            continue


def shell_seeds() -> Iterator[str]:
    for text in strings("shell", "hook", "files"):
        if text.startswith(("--- ", "diff --git ", "*** Begin Patch")):
            yield from (f"{patcher} <<'EOF'\n{text.rstrip()}\nEOF" for patcher in PATCHERS)
        elif EDIT.search(text):
            yield text


def python_names() -> Iterator[str]:
    grammar = tomllib.loads((HERE.parent / "grammar/standard.toml").read_text())
    yield from grammar["builtins"].split()
    for module, members in grammar["modules"].items():
        yield from (f"{module}.{member}" for member in members.split())
    for methods in grammar["methods"].values():
        yield from (f".{method}" for method in methods.split())


def store(target: str, seeds: Iterable[str]) -> None:
    folder = HERE / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in {seed.encode(errors="replace") for seed in seeds}:
        if len(seed) <= MOST_BYTES:
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    warnings.simplefilter("ignore", SyntaxWarning)
    store("run", python_seeds())
    store("shell", shell_seeds())
    names = "".join(f'"{name}"\n' for name in sorted(set(python_names())))
    (HERE / "corpus/python.dict").write_text((HERE / "python.dict").read_text() + names)
