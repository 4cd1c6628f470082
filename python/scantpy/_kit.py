"""`Kit` and `Session`, which make programs. A kit also leads to the history."""

from __future__ import annotations

import json
import os
import threading
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Literal, Mapping, TypeVar, Union, overload

from . import _native
from ._jobs import finish
from ._program import Outcome, Plan, Program
from ._records import Applied, History, ModeSwitch, ShownCommit, load, parse
from ._tools import Effect, Tool

_Function = TypeVar("_Function", bound=Callable[..., object])
_Path = Union[str, "os.PathLike[str]"]

_adding_a_tool = threading.RLock()


def _listed(given: _Path | Iterable[_Path] | None) -> list[_Path] | None:
    if isinstance(given, (str, os.PathLike)):
        return [given]
    return None if given is None else list(given)


def _request(
    text: str | bytes,
    fix: bool,
    params: Mapping[str, object] | None,
    name: str | None,
    shell: bool = False,
) -> dict[str, object]:
    if shell and params:
        raise ValueError("a shell line takes no params; set its variables in the line")
    return {
        "text": text,
        "shell": shell,
        "fix": fix,
        "params": list(params.items()) if params else (),
        "name": name,
    }


class Kit:
    """The tools, scopes and limits that programs get, in one root folder.

    `name` is a built-in kit (pure, read, edit, lackpy), one in the root's `.scantpy/kits/`, or a
    file. The keywords act as the flags of `scantpy run` do, and a wrong one raises `KitError`.
    `copy.copy` gives a kit to which tools can be added without changing this one.
    """

    def __init__(
        self,
        name: _Path = "edit",
        root: _Path = ".",
        *,
        cwd: _Path | None = None,
        mode: str | None = None,
        read: str | Iterable[str] | None = None,
        write: str | Iterable[str] | None = None,
        read_root: _Path | Iterable[_Path] = (),
        fix: bool = False,
        max_level: int | None = None,
        max_steps: int | None = None,
        max_memory: int | str | None = None,
        max_output: int | str | None = None,
        max_tool_calls: int | None = None,
        timeout: float | None = None,
    ) -> None:
        bounds = {
            "cwd": cwd,
            "mode": mode,
            "read": _listed(read),
            "write": _listed(write),
            "read_root": _listed(read_root),
            "fix": fix,
            "max_level": max_level,
            "max_steps": max_steps,
            "max_memory": None if max_memory is None else str(max_memory),
            "max_output": None if max_output is None else str(max_output),
            "max_tool_calls": max_tool_calls,
            "timeout": timeout,
        }
        self._native = _native.Kit(os.fspath(name), root, bounds)
        # Replaced and never changed, so that a copy of the kit has tools of its own.
        self._tools: Mapping[str, Tool] = {}

    def __repr__(self) -> str:
        return f"<scantpy.Kit {self.name} in {self.root}>"

    @staticmethod
    def sync(name: _Path, root: _Path = ".") -> str:
        """Does what `scantpy kit sync` does, and gives its report.

        It starts the kit's MCP servers outside the sandbox, so call it only for a kit that you trust.
        """
        return _native.Kit.sync(os.fspath(name), root)

    @property
    def name(self) -> str:
        """The kit's own name."""
        return self._native.name

    @property
    def root(self) -> Path:
        """The folder that programs work in."""
        return self._native.root

    @property
    def mode(self) -> str | None:
        """The mode that the kit is in, and that its sessions start in."""
        return self._native.mode

    @property
    def modes(self) -> list[str]:
        """The names of its modes."""
        return self._native.modes

    @overload
    def tool(
        self,
        function: _Function,
        *,
        effect: Effect = "write",
        deferred: bool = False,
        name: str | None = None,
    ) -> _Function: ...

    @overload
    def tool(
        self,
        function: None = None,
        *,
        effect: Effect = "write",
        deferred: bool = False,
        name: str | None = None,
    ) -> Callable[[_Function], _Function]: ...

    def tool(
        self,
        function: _Function | None = None,
        *,
        effect: Effect = "write",
        deferred: bool = False,
        name: str | None = None,
    ) -> _Function | Callable[[_Function], _Function]:
        """Lets later programs call a plain or async function, as its signature and docstring say.

        `effect` is the most that it does. A `deferred` call is only queued, and is made after the
        commit. The function is returned as it was.
        """

        def add(function: _Function) -> _Function:
            tool = Tool(function, name, effect, deferred)
            with _adding_a_tool:
                native = self._native.with_tool(tool.declaration)
                # In this order, another thread never sees a declaration without its function.
                self._tools = {**self._tools, tool.name: tool}
                self._native = native
            return function

        return add if function is None else add(function)

    def prompt(self) -> str:
        """The short text that teaches a model this kit."""
        return self._native.prompt()

    def program(
        self,
        text: str | bytes,
        *,
        fix: bool = False,
        params: Mapping[str, object] | None = None,
        name: str | None = None,
        shell: bool = False,
    ) -> Program:
        """Checks and grades a program. If it is refused, its grade says why.

        `fix` rewrites ordinary Python into the language first, `params` become global variables,
        and `name` is shown in tracebacks and in the history. With `shell`, the text is a shell
        line that edits files.
        """
        return Program(self._native.program(_request(text, fix, params, name, shell)), self._tools)

    def session(self) -> Session:
        """Starts a series of programs, each of which can use what the earlier ones defined."""
        return Session(self)

    def plan(self, stored: str) -> Plan:
        """Reads what `Plan.to_json` gave, and checks it against this kit."""
        return Plan(_native.Plan(self._native, stored), self._tools)

    def log(self) -> History:
        """The project's commits."""
        return parse(History, self._native.log())

    def show(self, commit: int) -> ShownCommit:
        """One commit, with its program and its diff."""
        return parse(ShownCommit, self._native.show(commit))

    def undo(
        self,
        commit: int | Literal["newest"] | None = "newest",
        *,
        turn: str | bool = False,
        conversation: str | None = None,
        dry_run: bool = False,
        force: bool = False,
    ) -> Applied:
        """Takes back a commit, or a turn's commits, and keeps later edits to other lines.

        With no argument it is the newest commit, and `turn=True` is the newest turn. `None`, the
        commit of a run that wrote nothing, undoes nothing. Later edits to the same lines raise
        `Conflict`, unless `force`.
        """
        if commit is None:
            return Applied(changes=[], commit=None, commits=[], deferred=[], diff="", warnings=[])
        if isinstance(commit, bool):
            raise TypeError("undo takes an outcome's `commit`, which is a number, and not a bool")
        number = None if commit == "newest" else commit
        if number is not None and turn is not False:
            raise ValueError("give undo a commit or a turn, not both")
        return self._undo(False, number, turn, conversation, dry_run, force)

    def redo(
        self, *, conversation: str | None = None, dry_run: bool = False, force: bool = False
    ) -> Applied:
        """Takes back the newest undo."""
        return self._undo(True, None, False, conversation, dry_run, force)

    def _undo(
        self,
        is_redo: bool,
        commit: int | None,
        turn: str | bool,
        conversation: str | None,
        dry_run: bool,
        force: bool,
    ) -> Applied:
        undoing = {
            "is_redo": is_redo,
            "commit": commit,
            "turn": None if isinstance(turn, bool) else turn,
            "last_turn": turn is True,
            "conversation": conversation,
            "dry_run": dry_run,
            "force": force,
        }
        return parse(Applied, finish(lambda job: self._native.undo(job, undoing), {}))


class Session:
    """Keeps the plain data and the functions of its successful programs, from `Kit.session`.

    `session[name]` reads or sets a variable. A tool that the kit gains later can be called too.
    """

    def __init__(self, kit: Kit) -> None:
        self._kit, self._native = kit, kit._native.session()

    def __getitem__(self, name: str) -> Any:
        return self._native.get(name)

    def __setitem__(self, name: str, value: object) -> None:
        self._native.set(name, value)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names())

    def __contains__(self, name: str) -> bool:
        return name in self.names()

    def names(self) -> list[str]:
        """What is kept."""
        return self._native.names()

    @property
    def mode(self) -> str | None:
        """The mode of the next program."""
        return self._native.steered(self._kit._native).mode

    def prompt(self) -> str:
        """As `Kit.prompt`, in the session's mode."""
        return self._native.steered(self._kit._native).prompt()

    def change_mode(self, mode: str, reason: str = "") -> ModeSwitch | None:
        """Goes to another of the kit's modes. It gives `None` if the session is in it already."""
        switch = json.loads(self._native.change_mode(self._kit._native, mode, reason))
        return None if switch is None else load(ModeSwitch, switch)

    def mode_log(self, task_id: str) -> str:
        """Its stays in modes and the coach's advice, as lines of JSON for `scantpy ratchet`."""
        return self._native.mode_log(task_id)

    def program(
        self,
        text: str | bytes,
        *,
        fix: bool = False,
        params: Mapping[str, object] | None = None,
        name: str | None = None,
    ) -> Program:
        """As `Kit.program`. It is graded with the earlier functions that it can reach."""
        native = self._native.program(self._kit._native, _request(text, fix, params, name))
        return Program(native, self._kit._tools)

    def run(
        self, text: str | bytes, *, fix: bool = False, params: Mapping[str, object] | None = None
    ) -> Outcome:
        """Makes a program and runs it."""
        return self.program(text, fix=fix, params=params).run()

    async def run_async(
        self, text: str | bytes, *, fix: bool = False, params: Mapping[str, object] | None = None
    ) -> Outcome:
        """As `run`, while the event loop goes on."""
        return await self.program(text, fix=fix, params=params).run_async()
