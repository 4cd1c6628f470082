"""Runs an agent's program: a read at once, and anything else once you have approved its diff.

Usage: python approve.py PROGRAM, in the folder to work on.
"""

import sys
from pathlib import Path

import scantpy

kit = scantpy.Kit("edit", timeout=30)
program = kit.program(Path(sys.argv[1]).read_bytes(), fix=True, name=sys.argv[1])

# A dry run writes nothing, so every program starts with one.
outcome = program.run(dry_run=True)
print(outcome.stdout, end="")
if outcome.error:
    sys.exit(outcome.error.report)
if outcome.result is not None:
    print(outcome.result)

if program.grade.writes and outcome.plan:
    print(outcome.diff, end="")
    if input("Land this? [y/N] ") != "y":
        sys.exit("Nothing was written.")
    try:
        # The program does not run again, so what lands is what was shown.
        applied = outcome.plan.apply()
    except scantpy.Conflict as conflict:
        sys.exit(f"Nothing was written: {conflict}")
    print(f"Changed {len(applied.changes)} files.")
