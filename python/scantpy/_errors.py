"""The exceptions. A program that fails raises none of them: it gives an outcome."""

from __future__ import annotations

import json

from ._records import Applied, load


class Error(Exception):
    """A failure outside any program.

    `type` names it, as in an outcome's `error`. If that is `DeferredCallFailed`, the files have
    landed, and `applied` tells of them and of each call.
    """

    type: str = "InternalError"
    applied: Applied | None = None


class KitError(Error):
    """A kit, one of its keywords or a tool's declaration is wrong."""

    type = "UsageError"


class Conflict(Error):
    """The files have moved on since the plan or the commit was made, so nothing was written."""

    type = "Conflict"


class Denied(Error):
    """The kit does not allow it. A tool raises this to end the run, which no program can catch."""

    type = "Denied"


class Finish(Exception):
    """A tool raises this to end the run well, with `result`. No program can catch it."""

    def __init__(self, result: object = None) -> None:
        super().__init__(result)
        self.result = result


def from_json(text: str) -> Error:
    """The native half calls this with each `RunError` that belongs to no outcome."""
    data = json.loads(text)
    error = {"conflict": Conflict, "denied": Denied}.get(data["status"], Error)(data["message"])
    error.type = data["type"]
    error.applied = data["applied"] and load(Applied, data["applied"])
    return error
