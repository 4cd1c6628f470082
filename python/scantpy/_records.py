"""The command line's JSON objects, as frozen dataclasses with a field for each key."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

Status = Literal["ok", "error", "usage", "rejected", "denied", "limit", "conflict"]


@dataclass(frozen=True)
class Diagnostic:
    """A problem with a program. `help` says what to write instead."""

    code: str
    severity: Literal["error", "warning", "note"]
    message: str
    help: str | None
    line: int
    column: int


@dataclass(frozen=True)
class Grade:
    """An upper bound on what any run of a program does. The run enforces it."""

    schema: int
    valid: bool
    level: int | None
    w: int
    d: int
    tools: list[str]
    reads: list[str]
    writes: list[str]
    executes: list[str]
    external: list[str]
    diagnostics: list[Diagnostic]

    @property
    def allowed(self) -> bool:
        """Whether the kit lets the program run. If not, the errors in `diagnostics` say why."""
        return self.valid and all(found.severity != "error" for found in self.diagnostics)


@dataclass(frozen=True)
class Change:
    """One changed path, relative to the root."""

    path: str
    kind: Literal["created", "modified", "deleted"]


@dataclass(frozen=True)
class ToolCall:
    """One call of a tool. Long arguments are cut."""

    step: int
    tool: str
    args: dict[str, Any]
    success: bool
    duration_ms: float


@dataclass(frozen=True)
class ModeSwitch:
    """A change of a session's mode. `message` is the text to show the model."""

    from_mode: str
    to_mode: str
    triggered_by: Literal["failures", "repeats", "denials", "timeouts", "max_stay", "request"]
    reason: str
    message: str


@dataclass(frozen=True)
class DeferredCall:
    """A call that waits for the commit, and what became of it."""

    tool: str
    args: dict[str, Any]
    state: Literal["queued", "done", "failed", "skipped"]
    result: Any = None
    error: str | None = None


@dataclass(frozen=True)
class Usage:
    """How much of its limits a run took."""

    steps: int
    peak_memory: int
    output: int
    tool_calls: int


@dataclass(frozen=True)
class RunError:
    """Why a run failed. `report` is the text to show a model."""

    type: str
    message: str
    line: int | None
    report: str
    external: list[str]


@dataclass(frozen=True)
class Applied:
    """What an `apply`, an `undo` or a `redo` did. Only a dry run has a `diff`."""

    changes: list[Change]
    commit: int | None
    commits: list[int]
    deferred: list[DeferredCall]
    diff: str
    warnings: list[str]


@dataclass(frozen=True)
class Commit:
    """One commit in the history. `time` is like `2026-01-31T09:30:00Z`, and `program` is a name."""

    id: int
    time: str
    message: str | None
    program: str | None
    turn: str | None
    conversation: str | None
    changes: list[Change]


@dataclass(frozen=True)
class ShownCommit(Commit):
    """A commit, with its program's text and grade, and its diff."""

    text: str | None
    grade: Grade | None
    undone: bool
    diff: str
    warnings: list[str]


@dataclass(frozen=True)
class History:
    """The project's commits, newest first."""

    commits: list[Commit]
    warnings: list[str]


_Record = TypeVar("_Record")

_PARTS: dict[type, dict[str, type]] = {
    Applied: {"changes": Change, "deferred": DeferredCall},
    Commit: {"changes": Change},
    Grade: {"diagnostics": Diagnostic},
    History: {"commits": Commit},
    ShownCommit: {"changes": Change, "grade": Grade},
}


_decode = json.JSONDecoder().raw_decode


def parse(record: type[_Record], text: str) -> _Record:
    """From the native half's JSON, which has none of the white space that `json.loads` looks for."""
    return load(record, _decode(text)[0])


def load(record: type[_Record], data: dict[str, Any]) -> _Record:
    # A frozen dataclass's `__init__` would take a twentieth of a small run.
    made = object.__new__(record)
    fields = vars(made)
    fields.update(data)
    for key, part in _PARTS.get(record, {}).items():
        if value := data[key]:
            fields[key] = load_all(part, value) if isinstance(value, list) else load(part, value)
    return made


def load_all(record: type[_Record], items: list[dict[str, Any]]) -> list[_Record]:
    return [load(record, item) for item in items]
