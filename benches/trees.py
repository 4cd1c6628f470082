"""The memory that it takes to delete a tree, whatever the size of its files."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import CACHE, SCANTPY, Job, Row, agree, compare

FILES = 10_000
DELETE = [SCANTPY, "run", "-c", "delete_dir('node_modules', recursive=True)"]


def plant(root: Path, size: int) -> None:
    shutil.rmtree(root, ignore_errors=True)
    # Otherwise the history would be that of the repository around it.
    (root / ".git").mkdir(parents=True)
    for index in range(FILES):
        path = root / f"node_modules/package-{index // 50}/lib/{index % 5}/module-{index}.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{index:9}\n" * (size // 10))


def measure() -> Iterator[Row]:
    CACHE.mkdir(parents=True, exist_ok=True)
    for size in 400, 50_000:
        work = f"delete a tree of {FILES:,} files of {size:,} bytes, with the commit"
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            roots = Path(scratch, "ours"), Path(scratch, "theirs")
            pairs = zip([DELETE, ["rm", "-r", "node_modules"]], roots, strict=True)
            jobs = [Job(words, root, partial(plant, root, size)) for words, root in pairs]
            ours, rm = compare(jobs, 3)
            agree(work, False, *((root / "node_modules").exists() for root in roots))
        peak = ours.peak_bytes / 1e6
        yield Row(work, str(ours), f"rm -r {rm}", f"{peak:.0f} MB", peak < 50)
