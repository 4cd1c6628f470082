"""Runs scantpy beside its peers, checks that the results agree, and prints a Markdown table.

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

VERDICTS = {True: "met", False: "**missed**", None: ""}


def main() -> None:
    chosen = sys.argv[1:] or list(TOPICS)
    if set(chosen) - set(TOPICS):
        sys.exit(f"{__doc__}Topics: {', '.join(TOPICS)}")
    if sys.version_info[:2] != (3, 13):
        sys.exit("run this on CPython 3.13, which is also the peer")
    if "SCANTPY" not in os.environ:
        subprocess.run(["cargo", "build", "--profile=dist", "--locked"], cwd=REPOSITORY, check=True)
    print("| work | scantpy | peers | result | target |\n|---|---|---|---|---|")
    for topic in chosen:
        for row in TOPICS[topic]():
            cells = [row.work, row.scantpy, row.peer, row.result, VERDICTS[row.met]]
            print("|", " | ".join(cell.replace("|", r"\|") for cell in cells), "|", flush=True)


if __name__ == "__main__":
    main()
