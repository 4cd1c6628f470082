"""Runs an agent's program: a read at once, and anything else once you have approved its diff.

Usage: python approve.py PROGRAM, in the folder to work on.
"""

import sys
from pathlib import Path

import scantpy


def plain(text: str) -> str:
    """Escapes what could steer the terminal, and so hide a part of the diff."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


kit = scantpy.Kit("edit", timeout=30)
program = kit.program(Path(sys.argv[1]).read_bytes(), fix=True, name=sys.argv[1])

# A dry run writes nothing, so every program starts with one.
outcome = program.run(dry_run=True)
print(plain(outcome.stdout), end="")
print(plain(outcome.stderr), end="", file=sys.stderr)
if outcome.error:
    sys.exit(outcome.error.report)
if outcome.result is not None:
    print(repr(outcome.result))

if outcome.changes and outcome.plan:
    print(plain("\n".join([outcome.diff, *outcome.warnings])))
    if input(f"Land {len(outcome.changes)} changes? [y/N] ") != "y":
        sys.exit("Nothing was written.")
    try:
        outcome.plan.apply()  # The program does not run again, so this is what was shown.
    except scantpy.Conflict as conflict:
        sys.exit(f"Nothing was written: {conflict}")
