"""What the benchmark's topics share: finding the peers, timing a command, and the table's rows."""

import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
CACHE = REPOSITORY / "target/bench"
SCANTPY = os.environ.get("SCANTPY", str(REPOSITORY / "target/packaging/scantpy"))
PYTHON = sys.executable
DJANGO = "django==5.2.20"


@dataclass(frozen=True)
class Timing:
    """The median time from start to exit, the peak resident memory, and what was printed."""

    seconds: float
    peak_bytes: int
    stdout: bytes

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.peak_bytes / 1e6:.0f} MB"


@dataclass(frozen=True)
class Row:
    """One line of the table. `met` is None where there is no target."""

    work: str
    scantpy: str
    peer: str
    result: str
    met: bool | None


@dataclass(frozen=True)
class Job:
    """A command to time. `prepare` runs before each repeat, and is not timed."""

    command: Sequence[str | Path]
    cwd: Path = REPOSITORY
    prepare: Callable[[], object] | None = None


def duration(seconds: float) -> str:
    for scale, unit in [(1.0, "s"), (1e-3, "ms")]:
        if seconds >= scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def peer(name: str) -> str:
    """A peer's program: beside this interpreter, or else on PATH."""
    path = os.pathsep.join([str(Path(PYTHON).parent), os.environ.get("PATH", "")])
    return shutil.which(name, path=path) or sys.exit(f"{name} is missing; see docs/performance.md")


def run_once(job: Job, prefix: Sequence[str] = ()) -> tuple[float, bytes]:
    if job.prepare:
        job.prepare()
    command = [*prefix, *map(str, job.command)]
    CACHE.mkdir(parents=True, exist_ok=True)
    env = os.environ | {"SCANTPY_LOG": str(CACHE / "runs.jsonl")}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        code = subprocess.call(
            command, cwd=job.cwd, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if code:
            sys.exit(f"{command} exited with {code}:\n{err.read().decode(errors='replace')}")
        return seconds, out.read()


def warm_up(job: Job) -> tuple[int, bytes]:
    """Peak memory and output. GNU time is the parent, since a child starts at its parent's peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        _, stdout = run_once(job, [peer("time"), "-f", "%M", "-o", report.name])
        return int(report.read()) * 1024, stdout


def compare(jobs: Sequence[Job], repeats: int = 5) -> list[Timing]:
    """Times the jobs in turn, so that a change in the machine's load falls on all of them."""
    warm = [warm_up(job) for job in jobs]
    rounds = [[run_once(job)[0] for job in jobs] for _ in range(repeats)]
    medians = map(statistics.median, zip(*rounds, strict=True))
    return [Timing(seconds, *rest) for seconds, rest in zip(medians, warm, strict=True)]


def agree(work: str, first: object, *others: object) -> None:
    """A time means nothing unless the results are the same."""
    if any(other != first for other in others):
        sys.exit(f"{work}: the results differ")


@cache
def django() -> Path:
    """Django's source distribution, unpacked. Copy it before editing."""
    folder = CACHE / DJANGO.replace("==", "-")
    if not folder.exists():
        download = ["download", "-q", "--no-deps", "--no-binary", "django", DJANGO]
        subprocess.run([PYTHON, "-m", "pip", *download, "-d", CACHE], check=True)
        with tarfile.open(f"{folder}.tar.gz") as archive:
            archive.extractall(CACHE, filter="data")
    return folder
