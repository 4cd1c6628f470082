"""Start-up and computation, beside CPython and Monty. $PROGRAMS names another folder of programs."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import PYTHON, REPOSITORY, SCANTPY, Job, Row, agree, compare, peer

# What CPython needs before each program of `benches/library`. It gets PyYAML's C dumper too.
IMPORTS = {
    "classes.py": "import dataclasses",
    "generators.py": "",
    "manifests.py": "import yaml; yaml.SafeDumper = yaml.CSafeDumper",
    "syntax_tree.py": "import ast",
}


@contextmanager
def after(imports: str, program: Path) -> Iterator[str]:
    """The path of a copy of the program that starts with these imports."""
    with tempfile.NamedTemporaryFile("w", suffix=".py") as copy:
        print(imports, program.read_text(), sep="\n", file=copy, flush=True)
        yield copy.name


def start_up() -> Row:
    commands = [[SCANTPY, "run"], [PYTHON], [peer("monty")]]
    ours, python, monty = compare([Job([*words, "-c", "1+1"]) for words in commands], repeats=200)
    over_python, over_monty = python.seconds / ours.seconds, monty.seconds / ours.seconds
    return Row(
        'start to exit, `run -c "1+1"`',
        str(ours),
        f"CPython {python}; Monty {monty}",
        f"{over_python:.1f}× CPython, {over_monty:.2f}× Monty",
        over_python >= 6 and over_monty >= 1.3,
    )


def computation() -> Iterator[Row]:
    folder = Path(os.environ.get("PROGRAMS", REPOSITORY / "benches/programs")).resolve()
    ratios = []
    for program in sorted(folder.glob("*.py")):
        with after("import re, json", program) as imported:
            peers = [Job([command, imported]) for command in (PYTHON, peer("monty"))]
            ours, python, monty = compare([Job([SCANTPY, "run", program]), *peers])
        # Monty adds the last expression's value to what the program printed.
        agree(program.stem, ours.stdout, python.stdout, monty.stdout[: len(python.stdout)])
        over_python, over_monty = python.seconds / ours.seconds, monty.seconds / ours.seconds
        ratios.append(over_python)
        yield Row(
            f"`{program.name}`",
            str(ours),
            f"CPython {python}; Monty {monty}",
            f"{over_python:.2f}× CPython, {over_monty:.2f}× Monty",
            over_python >= 1.3 and over_monty >= 1,
        )
    median = statistics.median(ratios)
    yield Row(f"the median of the {len(ratios)}", "", "", f"{median:.2f}× CPython", median >= 2.5)


def library() -> Iterator[Row]:
    """The programs of `benches/library`, which use what Monty does not have."""
    for name, imports in IMPORTS.items():
        program = REPOSITORY / "benches/library" / name
        with after(imports, program) as imported:
            ours, python = compare([Job([SCANTPY, "run", program]), Job([PYTHON, imported])])
        agree(program.stem, ours.stdout, python.stdout)
        ratio = python.seconds / ours.seconds
        yield Row(f"`{name}`", str(ours), f"CPython {python}", f"{ratio:.2f}× CPython", ratio >= 1)


def measure() -> Iterator[Row]:
    yield start_up()
    yield from computation()
    yield from library()
