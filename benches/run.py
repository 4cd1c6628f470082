"""Runs scantpy beside its peers, checks that the results agree, and prints a Markdown table.

Each topic holds its own targets, and the rows that miss one are then named on standard error.
Usage: python benches/run.py [TOPIC...]. docs/performance.md has the set-up and the method.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator

import editing
import embedding
import grading
import history
import hook
import interpreter
import ratchet
import sandbox
import scaling
import shell
import structure
import trees
from harness import REPOSITORY, Row

TOPICS: dict[str, Callable[[], Iterator[Row]]] = {
    "interpreter": interpreter.measure,
    "editing": editing.measure,
    "structure": structure.measure,
    "shell": shell.measure,
    "history": history.measure,
    "trees": trees.measure,
    "scaling": scaling.measure,
    "grading": grading.measure,
    "embedding": embedding.measure,
    "sandbox": sandbox.measure,
    "hook": hook.measure,
    "ratchet": ratchet.measure,
}


def main() -> None:
    chosen = sys.argv[1:] or list(TOPICS)
    if set(chosen) - set(TOPICS):
        sys.exit(f"{__doc__}Topics: {', '.join(TOPICS)}")
    if sys.version_info[:2] != (3, 13):
        sys.exit("run this on CPython 3.13, which is also the peer")
    if "SCANTPY" not in os.environ:
        subprocess.run([REPOSITORY / ".ci/package"], stdout=sys.stderr, check=True)
    print("| work | scantpy | peers | result |\n|---|---|---|---|")
    missed = []
    for topic in chosen:
        for row in TOPICS[topic]():
            cells = [row.work, row.scantpy, row.peer, row.result]
            print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|", flush=True)
            if row.met is False:
                missed.append(f"misses its target: {row.work}: {row.result}\n")
    sys.stderr.writelines(missed)


if __name__ == "__main__":
    main()
