"""What the adapters for frameworks tell a model about a run."""

from __future__ import annotations

from ._kit import Kit
from ._program import Outcome
from ._records import Grade

_LISTED_CHANGES = 20


def calls_outside(kit: Kit, grade: Grade) -> list[str]:
    """The tools of an allowed program that change the world at once, which a dry run denies."""
    deferred = [name for name, tool in kit._tools.items() if tool.is_deferred]
    return [name for name in grade.external if grade.allowed and name not in deferred]


def printed(outcome: Outcome) -> str:
    """The output, the warnings, and what the controller and the coach say, in whole lines."""
    parts = [outcome.stdout, outcome.stderr, *(f"warning: {each}" for each in outcome.warnings)]
    if outcome.mode_switch:
        parts.append(f"mode: {outcome.mode_switch.message}")
    if outcome.advice:
        parts.append(f"advice: {outcome.advice}")
    return "".join(part if part.endswith("\n") else f"{part}\n" for part in parts if part)


def aftermath(outcome: Outcome) -> str:
    """The files that changed, once the run or its plan has ended."""
    changes = [f"{change.kind} {change.path}" for change in outcome.changes]
    if len(changes) > _LISTED_CHANGES:
        changes[_LISTED_CHANGES:] = [f"and {len(changes) - _LISTED_CHANGES} more"]
    return "\n".join(changes) or "no files were changed"
