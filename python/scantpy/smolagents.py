"""Runs a smolagents `CodeAgent`'s code in scantpy. It needs the extra `scantpy[smolagents]`."""

from __future__ import annotations

import copy
import inspect
from typing import Any, Callable, Mapping

from smolagents.local_python_executor import CodeOutput, InterpreterError, PythonExecutor
from smolagents.tools import Tool
from smolagents.utils import truncate_content

from . import Effect, Error, Finish, Kit, Outcome
from ._advice import aftermath, calls_outside, printed

__all__ = ["Executor"]

_FINAL = "final_answer"
# A tool's `inputs` do not give its defaults, and `None` may be meant.
_LEFT_OUT = "<the tool's default>"


class Executor(PythonExecutor):
    """Each step is one program of a session, with `fix`. One that fails changes nothing.

    The agent's tools count as `write` unless `effects` names them. If `approve` is given, a step
    that would change something is a dry run first, and lands only if `approve(outcome)` is true.
    """

    def __init__(
        self,
        kit: Kit,
        *,
        effects: Mapping[str, Effect] | None = None,
        approve: Callable[[Outcome], bool] | None = None,
    ) -> None:
        self._kit = copy.copy(kit)
        self._effects: dict[str, Effect] = {_FINAL: "pure", **(effects or {})}
        self._approve = approve
        self._tools: dict[str, Callable[..., object]] = {}
        self.session = self._kit.session()
        self.instructions = (
            "Your code runs in scantpy, which has only the modules listed here. A snippet that "
            f"fails keeps none of its variables. {kit._native.with_fix().prompt()}"
        )
        # The agent looks here for what a failed step printed.
        self.state = {"_print_outputs": ""}

    def send_tools(self, tools: dict[str, Tool]) -> None:
        """The agent calls this at the start of each of its runs."""
        for name, tool in tools.items():
            if name not in self._tools:
                effect = self._effects.get(name, "write")
                self._kit.tool(self._function(name, tool), name=name, effect=effect)
        self._tools = {**dict.fromkeys(self._tools, _withdrawn), **tools}

    def send_variables(self, variables: dict[str, Any]) -> None:
        """Raises `TypeError` for a value that is not plain data, such as an image."""
        for name, value in variables.items():
            try:
                self.session[name] = value
            except TypeError as error:
                raise TypeError(f"cannot send the variable `{name}`: {error}") from None

    def __call__(self, code_action: str) -> CodeOutput:
        self.state["_print_outputs"] = ""
        program = self.session.program(code_action, fix=True)
        if self._approve and (outside := calls_outside(self._kit, program.grade)):
            raise InterpreterError(
                f"each change here needs approval, and what {', '.join(outside)} would do cannot "
                "be shown beforehand; do without it"
            )
        outcome = program.run(dry_run=self._approve is not None)
        logs = self.state["_print_outputs"] = truncate_content(printed(outcome))
        if outcome.error:
            raise InterpreterError(f"{outcome.error.report}\n{aftermath(outcome)}")
        if self._approve and outcome.plan:
            if (outcome.changes or outcome.deferred) and not self._approve(outcome):
                raise InterpreterError("the changes were not approved, so nothing was kept")
            try:
                outcome.plan.apply()
            except Error as error:
                raise InterpreterError(str(error)) from error
        if outcome.changes:
            logs += f"{aftermath(outcome)}\n"
        return CodeOutput(outcome.result, logs, is_final_answer=outcome.finished_by == _FINAL)

    def _function(self, name: str, tool: Tool) -> Callable[..., object]:
        """A function whose signature is the tool's `inputs`. What is left out keeps its default."""
        inputs = tool.inputs

        def call(*args: object) -> object:
            given = {key: arg for key, arg in zip(inputs, args) if arg != _LEFT_OUT}
            value = self._tools[name](**given)
            if name == _FINAL:
                raise Finish(value)
            return value

        kind, parameters, is_needed = inspect.Parameter.POSITIONAL_OR_KEYWORD, [], True
        for key, spec in inputs.items():
            is_needed = is_needed and not spec.get("nullable")
            default = inspect.Parameter.empty if is_needed else _LEFT_OUT
            parameters.append(inspect.Parameter(key, kind, default=default))
        call.__dict__["__signature__"] = inspect.Signature(parameters)
        call.__doc__ = tool.description
        return call


def _withdrawn(**_: object) -> object:
    raise NameError("the agent no longer has this tool")
