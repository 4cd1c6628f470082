"""`Program`, the `Outcome` of its run, and the `Plan` of a dry run."""

from __future__ import annotations

import json
from datetime import datetime
from typing import Any, Callable, Generic, Mapping, Sequence, TypeVar, cast

from . import _native
from ._jobs import Start, finish, finish_async
from ._records import (
    Applied,
    Change,
    DeferredCall,
    Grade,
    ModeSwitch,
    RunError,
    Status,
    ToolCall,
    Usage,
    load,
    load_all,
    parse,
)
from ._tools import Tool

_Value = TypeVar("_Value")


class _cached(Generic[_Value]):
    """`functools.cached_property` without the lock that it has before 3.12, which a fork can copy."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _Value:
        if instance is None:
            return cast(_Value, self)
        value: _Value = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value


def _labels(message: str | None, turn: str | None, conversation: str | None) -> dict[str, object]:
    return {"message": message, "turn": turn, "conversation": conversation}


class Program:
    """A checked and graded program, from `Kit.program`. Any thread may run it, many times."""

    def __init__(self, native: _native.Program, tools: Mapping[str, Tool]) -> None:
        self._native, self._tools = native, tools

    @_cached
    def grade(self) -> Grade:
        """What any run can do, and whether the kit allows it."""
        return parse(Grade, self._native.grade())

    def explain(self) -> str:
        """The grade's diagnostics, each with an excerpt of the source."""
        return self._native.explain()

    def run(
        self,
        *,
        dry_run: bool = False,
        args: Sequence[str] = (),
        stdin: str | bytes = b"",
        expect_changes: int | None = None,
        now: str | datetime | None = None,
        message: str | None = None,
        turn: str | None = None,
        conversation: str | None = None,
    ) -> Outcome:
        """Runs the program, and commits its writes if it succeeds. Ctrl-C stops it.

        The keywords act as the flags of `scantpy run` do.
        """
        labels = _labels(message, turn, conversation)
        start = self._start(dry_run, args, stdin, expect_changes, now, labels)
        return Outcome(finish(start, self._tools), self._tools)

    async def run_async(
        self,
        *,
        dry_run: bool = False,
        args: Sequence[str] = (),
        stdin: str | bytes = b"",
        expect_changes: int | None = None,
        now: str | datetime | None = None,
        message: str | None = None,
        turn: str | None = None,
        conversation: str | None = None,
    ) -> Outcome:
        """As `run`, while the event loop goes on. Cancelling the task stops it."""
        labels = _labels(message, turn, conversation)
        start = self._start(dry_run, args, stdin, expect_changes, now, labels)
        return Outcome(await finish_async(start, self._tools), self._tools)

    def _start(
        self,
        dry_run: bool,
        args: Sequence[str],
        stdin: str | bytes,
        expect_changes: int | None,
        now: str | datetime | None,
        labels: dict[str, object],
    ) -> Start:
        if isinstance(now, datetime):
            now = (now if now.tzinfo else now.astimezone()).isoformat()
        options = {
            "dry_run": dry_run,
            "args": args,
            "stdin": stdin.encode() if isinstance(stdin, str) else stdin,
            "expect_changes": expect_changes,
            "now": now,
            "labels": labels,
        }
        return lambda job: self._native.start(job, options)


class Outcome:
    """What a run did. The attributes are the keys of `scantpy run --json`."""

    def __init__(self, native: _native.Outcome, tools: Mapping[str, Tool]) -> None:
        self._native, self._tools = native, tools

    def __repr__(self) -> str:
        detail = f"error={self.error.message!r}" if self.error else f"changes={len(self.changes)}"
        return f"<scantpy.Outcome {self.status}, {detail}>"

    def to_json(self) -> str:
        """What `scantpy run --json` prints."""
        return self._native.to_json()

    @_cached
    def _json(self) -> dict[str, Any]:
        # An integer too long for `int` must not keep the other keys from being read.
        return dict(json.loads(self.to_json(), parse_int=_integer))

    @property
    def schema(self) -> int:
        """The version of the JSON form."""
        return int(self._json["schema"])

    @property
    def status(self) -> Status:
        """How the run ended."""
        return cast(Status, self._native.status())

    @_cached
    def result(self) -> Any:
        """The value of the last statement, if that is an expression."""
        return self._native.result()

    @property
    def stdout(self) -> str:
        """What the program printed."""
        return str(self._json["stdout"])

    @property
    def stderr(self) -> str:
        """What it printed on its standard error."""
        return str(self._json["stderr"])

    @_cached
    def grade(self) -> Grade:
        """The grade that the run was held to."""
        return load(Grade, self._json["grade"])

    @_cached
    def changes(self) -> list[Change]:
        """The files that changed, or that would change in a dry run."""
        return load_all(Change, self._json["changes"])

    @property
    def committed(self) -> bool:
        """Whether anything was written."""
        return bool(self._json["committed"])

    @property
    def commit(self) -> int | None:
        """The number of its commit, for `Kit.show` and `Kit.undo`."""
        return cast("int | None", self._json["commit"])

    @property
    def diff(self) -> str:
        """The changes, in the form that `git apply` takes."""
        return str(self._json["diff"])

    @_cached
    def deferred(self) -> list[DeferredCall]:
        """The calls of deferred tools."""
        return load_all(DeferredCall, self._json.get("deferred", []))

    @property
    def finished_by(self) -> str | None:
        """The tool that ended the run by raising `Finish`."""
        return self._json.get("finished_by")

    @_cached
    def mode_switch(self) -> ModeSwitch | None:
        """In a session, the change of mode that this run has caused."""
        switch = self._json.get("mode_switch")
        return None if switch is None else load(ModeSwitch, switch)

    @property
    def advice(self) -> str | None:
        """In a session, the coach's line for the model."""
        return self._json.get("advice")

    @_cached
    def trace(self) -> list[ToolCall]:
        """The tool calls."""
        return load_all(ToolCall, self._json["trace"])

    @_cached
    def warnings(self) -> list[str]:
        """What may not have gone as the program meant."""
        return list(self._json["warnings"])

    @_cached
    def error(self) -> RunError | None:
        """Why the status is not `ok`."""
        if self.status == "ok":
            return None
        return load(RunError, {"external": [], **self._json["error"]})

    @_cached
    def usage(self) -> Usage:
        """How much of its limits the run took."""
        return load(Usage, self._json["usage"])

    @_cached
    def plan(self) -> Plan | None:
        """After a dry run that succeeded: its changes, to apply once they are approved."""
        native = self._native.plan()
        return native and Plan(native, self._tools)


def _integer(digits: str) -> int | str:
    try:
        return int(digits)
    except ValueError:
        return digits


class Plan:
    """The changes of a dry run. Applying it lands exactly these, or nothing."""

    def __init__(self, native: _native.Plan, tools: Mapping[str, Tool]) -> None:
        self._native, self._tools = native, tools

    def to_json(self) -> str:
        """The form to store, which `Kit.plan` and `scantpy apply` read."""
        return self._native.to_json()

    @property
    def changes(self) -> list[Change]:
        """The files that would change."""
        return load_all(Change, json.loads(self._native.contents())["changes"])

    @property
    def deferred(self) -> list[DeferredCall]:
        """The calls that would follow the commit."""
        return load_all(DeferredCall, json.loads(self._native.contents())["deferred"])

    @property
    def diff(self) -> str:
        """The changes, in the form that `git apply` takes."""
        return self._native.diff()

    def apply(
        self,
        *,
        message: str | None = None,
        turn: str | None = None,
        conversation: str | None = None,
    ) -> Applied:
        """Commits, then makes the deferred calls. Raises `Conflict` if the files have moved on."""
        labels = _labels(message, turn, conversation)
        done = finish(lambda job: self._native.start(job, labels), self._tools)
        return parse(Applied, done)

    async def apply_async(
        self,
        *,
        message: str | None = None,
        turn: str | None = None,
        conversation: str | None = None,
    ) -> Applied:
        """As `apply`, while the event loop goes on."""
        labels = _labels(message, turn, conversation)
        done = await finish_async(lambda job: self._native.start(job, labels), self._tools)
        return parse(Applied, done)
