"""Gives a pydantic-ai agent a tool that runs programs. It needs the extra `scantpy[pydantic-ai]`."""

from __future__ import annotations

import asyncio
from dataclasses import asdict
from typing import Any

from pydantic_ai import ApprovalRequired, FunctionToolset, RunContext
from pydantic_ai.exceptions import ToolFailed

from . import Error, Kit, Outcome, Program
from ._advice import aftermath, calls_outside, printed

__all__ = ["Toolset"]

# A toolset is never told of a refusal, so the oldest plans are dropped.
_MOST_WAITING = 64
# A program may print megabytes, and a model's request that is too long ends the agent's run.
_MOST_CHARACTERS = 20_000


class Toolset(FunctionToolset[Any]):
    """The tool `run_program`, which takes ordinary Python, and instructions that teach the kit.

    With `approval`, a program that would change something raises pydantic-ai's `ApprovalRequired`.
    Its metadata holds the `grade`, the `diff` and the `deferred` calls, and approving it lands
    exactly those. If the program calls a tool that no dry run can hold back, `diff` is `None`, and
    approving it runs the program.
    """

    def __init__(self, kit: Kit, *, approval: bool = False, id: str | None = "scantpy") -> None:
        super().__init__(id=id, instructions=lambda: kit._native.with_fix().prompt())
        self._kit, self._needs_approval = kit, approval
        self._waiting: dict[tuple[str | None, str | None, str], Outcome | None] = {}
        self.add_function(self._run_program, name="run_program", sequential=True)

    async def _run_program(self, context: RunContext[Any], program: str) -> str:
        """Runs one Python program. It gives what was printed, and the last expression's value.

        Args:
            program: The program's text.
        """
        key = (context.conversation_id, context.tool_call_id, program)
        if self._needs_approval and context.tool_call_approved:
            if key not in self._waiting:
                raise ToolFailed("what was approved is no longer held; send the program again")
            if shown := self._waiting.pop(key):
                return await self._land(shown)
        graded = await asyncio.to_thread(self._kit.program, program, fix=True)
        if not self._needs_approval or context.tool_call_approved:
            return _told(await self._run(graded, context, dry_run=False))
        outcome = None
        if not calls_outside(self._kit, graded.grade):
            outcome = await self._run(graded, context, dry_run=True)
            if not (outcome.changes or outcome.deferred):
                return _told(outcome)
        self._waiting[key] = outcome
        for old in list(self._waiting)[:-_MOST_WAITING]:
            self._waiting.pop(old, None)
        raise ApprovalRequired(
            {
                "grade": asdict(graded.grade),
                "diff": outcome and outcome.diff,
                "deferred": [asdict(call) for call in outcome.deferred] if outcome else [],
            }
        )

    async def _run(self, program: Program, context: RunContext[Any], dry_run: bool) -> Outcome:
        outcome = await program.run_async(
            dry_run=dry_run, turn=context.run_id, conversation=context.conversation_id
        )
        if outcome.error:
            raise ToolFailed(_told(outcome))
        return outcome

    async def _land(self, outcome: Outcome) -> str:
        try:
            if outcome.plan:
                await outcome.plan.apply_async()
        except Error as error:
            raise ToolFailed(str(error)) from error
        return _told(outcome)


def _told(outcome: Outcome) -> str:
    result = "" if outcome.result is None else f"result: {outcome.result!r}\n"
    ending = f"{outcome.error.report}\n" if outcome.error else result
    return f"{_cut(printed(outcome))}{_cut(ending)}{aftermath(outcome)}"


def _cut(text: str) -> str:
    over, half = len(text) - _MOST_CHARACTERS, _MOST_CHARACTERS // 2
    if over <= 0:
        return text
    return f"{text[:half]}\n[{over} characters were cut here; ask for less]\n{text[-half:]}"
