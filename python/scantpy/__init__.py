"""Restricted Python for agents' edit programs: graded before it runs, committed all or nothing.

A `Kit` says what programs may do in one folder. It makes a `Program`, which has a `Grade` at once.
Running that gives an `Outcome`, and a dry run's outcome has a `Plan` to apply once it is approved.

    kit = scantpy.Kit("edit", write=["docs/**"])
    outcome = kit.program("write_file('docs/a.md', 'one')").run(dry_run=True)
    print(outcome.diff)
    outcome.plan.apply()
"""

from ._errors import Conflict, Denied, Error, Finish, KitError
from ._kit import Kit, Session
from ._native import VERSION
from ._program import Outcome, Plan, Program
from ._records import (
    Applied,
    Change,
    Commit,
    DeferredCall,
    Diagnostic,
    Grade,
    History,
    ModeSwitch,
    RunError,
    ShownCommit,
    Status,
    ToolCall,
    Usage,
)
from ._tools import Effect

__version__ = VERSION

__all__ = [
    "Applied",
    "Change",
    "Commit",
    "Conflict",
    "DeferredCall",
    "Denied",
    "Diagnostic",
    "Effect",
    "Error",
    "Finish",
    "Grade",
    "History",
    "Kit",
    "KitError",
    "ModeSwitch",
    "Outcome",
    "Plan",
    "Program",
    "RunError",
    "Session",
    "ShownCommit",
    "Status",
    "ToolCall",
    "Usage",
]
