"""`import scantpy` beside Monty's and lackpy's packages, all called from this process."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

from harness import CACHE, PYTHON, REPOSITORY, Row, agree, duration

ROUNDS, RUNS_PER_ROUND = 21, 100
NOTES = "".join(f"- note {number}\n" for number in range(50))
READ = "len(read_file('notes.md').splitlines())"
CALLS = "sum([len(ticket(number)['title']) for number in range(20)])"


def ticket(number: int) -> dict[str, object]:
    """One ticket."""
    return {"number": number, "title": f"Ticket {number}", "open": True}


def package() -> ModuleType:
    """Installs $SCANTPY_WHEEL, or else the wheel that `.ci/package` built, and imports it."""
    site = CACHE / "site"
    wheel = os.environ.get("SCANTPY_WHEEL") or next(REPOSITORY.glob("target/packages/*.whl"))
    subprocess.run([PYTHON, "-m", "pip", "install", "-qUt", site, wheel], check=True)
    sys.path.insert(0, str(site))
    return import_module("scantpy")


def medians(work: str, *sides: Callable[[], object]) -> list[float]:
    """Seconds for one call of each. They take turns, so that a change in load falls on all."""
    agree(work, *(side() for side in sides))

    def seconds(side: Callable[[], object]) -> float:
        start = time.perf_counter()
        for _ in range(RUNS_PER_ROUND):
            side()
        return (time.perf_counter() - start) / RUNS_PER_ROUND

    rounds = [[seconds(side) for side in sides] for _ in range(ROUNDS)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def measure() -> Iterator[Row]:
    scantpy, monty = package(), import_module("pydantic_monty")
    validate = import_module("lackpy.lang.validator").validate
    runner = import_module("lackpy.run.runner").RestrictedRunner()
    # Two of its sessions are open at once, and by default it has a worker for each processor.
    with tempfile.TemporaryDirectory() as root, monty.Monty(max_processes=2) as pool:
        Path(root, "notes.md").write_text(NOTES)
        kit = scantpy.Kit("edit", root)
        kit.tool(ticket, effect="read")

        def read_file(path: str) -> str:
            """The peers' quickest way: it checks no path, and beats Monty's own mounts."""
            with open(f"{root}/{path}") as file:
                return file.read()

        tools = {"ticket": ticket, "read_file": read_file}

        def row(work: str, text: str) -> Row:
            def ours() -> object:
                program = kit.program(text)
                return program.grade.allowed and program.run().result

            def in_a_new_session() -> object:
                with pool.checkout() as session:
                    return session.feed_run(text, external_lookup=tools)

            def in_lackpy() -> object:
                return validate(text, set(tools)).valid and runner.run(text, tools).output

            with pool.checkout(limits={"max_suspensions": 10**9}) as kept:
                mine, fed, fresh, lackpy = medians(
                    work,
                    ours,
                    lambda: kept.feed_run(text, external_lookup=tools),
                    in_a_new_session,
                    in_lackpy,
                )
            return Row(
                work,
                duration(mine),
                f"Monty {duration(fresh)}, or {duration(fed)} in an open session; "
                f"lackpy {duration(lackpy)}",
                f"{mine / min(fed, fresh):.2f} of Monty's better time",
                mine <= min(fed, fresh),
            )

        yield row("from Python, grade and run a small read", READ)
        yield row("from Python, grade and run 20 calls of a harness's tool", CALLS)
