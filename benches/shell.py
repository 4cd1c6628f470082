"""Shell edits under `--shell`, beside the GNU tools that they stand for."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from editing import contents, race
from harness import CACHE, SCANTPY, Job, Row, agree, compare, django

# The shell has no `**` by default.
SOURCES = " ".join(f"django/{'*/' * depth}*.py" for depth in range(6))
LARGE = 100_000_000
LARGE_SCRIPTS = [
    "s/force_str/coerce_str/g",
    r"s/\bself\.\(\w*\)/this.\1/",
    "/^import /d",
    "/^def force_str/,/^$/d",
    "1500000a x = 1",
]
FOLDERS, FILES_EACH, FILE_SIZE = 100, 100, 20_000


def commands(line: str) -> list[list[str]]:
    return [[SCANTPY, "run", "--shell", "-c", line], ["bash", "-c", f"LC_ALL=C.UTF-8 {line}"]]


def sed_in_django() -> Row:
    work = "`sed -i` over Django's package, with the commit"
    paths = [path for path, content in contents(django()).items() if b"force_str" in content]
    line = rf"sed -i 's/\bforce_str\b/coerce_str/g' {SOURCES}"
    (ours, sed), (_, ratio) = race(work, commands(line), paths)
    return Row(work, ours, f"GNU sed {sed}", f"{1 / ratio:.2f} of sed's time", ratio >= 1)


def two_roots(scratch: str) -> list[Path]:
    roots = [Path(scratch, name) for name in ("ours", "gnu")]
    for root in roots:
        # Otherwise the history would be that of scantpy's own repository.
        (root / ".git").mkdir(parents=True)
    return roots


def sed_in_large_file(script: str) -> Row:
    work = f"`sed -i '{script}'` on {LARGE // 10**6} MB"
    source = b"".join(content for _, content in sorted(contents(django()).items()))
    text = (source * (LARGE // len(source) + 1))[:LARGE]
    text = text[: text.rindex(b"\n") + 1]

    def job(words: list[str], root: Path) -> Job:
        def restore() -> None:
            (root / "large").write_bytes(text)
            os.sync()

        return Job(words, root, restore)

    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        roots = two_roots(scratch)
        ours, sed = compare(list(map(job, commands(f"sed -i '{script}' large"), roots)))
        first, second = (root / "large" for root in roots)
        agree(work, True, filecmp.cmp(first, second, shallow=False), first.read_bytes() != text)
    ratio = ours.seconds / sed.seconds
    return Row(work, str(ours), f"GNU sed {sed}", f"{ratio:.2f} of sed's time", ratio <= 2)


def remove_tree() -> Row:
    work = f"`rm -r` of {FOLDERS * FILES_EACH:,} files of {FILE_SIZE // 1000} kB"

    def job(words: list[str], root: Path) -> Job:
        def plant() -> None:
            shutil.rmtree(root / ".scantpy", ignore_errors=True)
            for number in range(FOLDERS * FILES_EACH):
                path = root / f"tree/{number % FOLDERS}/{number}"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(b"%9d\n" % number * (FILE_SIZE // 10))
            os.sync()

        return Job(words, root, plant)

    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        roots = two_roots(scratch)
        ours, rm = compare(list(map(job, commands("rm -r tree"), roots)), repeats=3)
        agree(work, False, *((root / "tree").exists() for root in roots))
    peak = f"{ours.peak_bytes / 1e6:.0f} MB at the peak"
    return Row(work, str(ours), f"GNU rm {rm}", peak, ours.peak_bytes < 50e6)


def measure() -> Iterator[Row]:
    yield sed_in_django()
    yield from map(sed_in_large_file, LARGE_SCRIPTS)
    yield remove_tree()
