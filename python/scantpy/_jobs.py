"""Waits for a job of the native half, and calls the tools that it asks for meanwhile.

A job runs on a thread of its own. So the tools run on a stack that CPython knows, and the caller is
free to notice Ctrl-C or to serve its event loop. `_async` has what needs asyncio.
"""

from __future__ import annotations

import os
from contextvars import ContextVar
from inspect import isawaitable
from typing import Any, Callable, Mapping

from . import _native
from ._tools import Tool

Start = Callable[[_native.Job], None]

# Each run within a tool's call holds threads, and a program may ask for such runs without end.
_MOST_NESTED = 32
_depth = ContextVar("scantpy.depth", default=0)

# Python warns of a fork while any other thread lives.
os.register_at_fork(before=_native.end_idle_threads)


def _enter(outer: int) -> None:
    """Counts one more run around what follows."""
    if outer >= _MOST_NESTED:
        raise RecursionError(f"tools have started {_MOST_NESTED} runs, each within the last")
    _depth.set(outer + 1)


def finish(start: Start, tools: Mapping[str, Tool]) -> Any:
    """The job's result. Whatever this raises, the job has ended by then."""
    job, outer = _native.Job(False), _depth.get()
    try:
        _enter(outer)
        start(job)
        while isinstance(event := job.next(True), tuple):
            name, args, seconds, only_checks = event
            tool = tools[name]
            try:
                value = tool.admit(args) if only_checks else tool.call(args)
                if isawaitable(value):
                    from ._async import wait_here

                    value = wait_here(value, seconds)
            except Exception as error:
                tool.fail(job, error)
            else:
                tool.answer(job, value)
        return event
    finally:
        _depth.set(outer)
        job.stop()


async def finish_async(start: Start, tools: Mapping[str, Tool]) -> Any:
    """As `finish`, while the event loop goes on."""
    from ._async import call, opened, readable

    job, outer = _native.Job(True), _depth.get()
    try:
        _enter(outer)
        start(job)
        while True:
            while (event := job.next(False)) is None:
                await readable(job.fileno())
            if not isinstance(event, tuple):
                return event
            name, args, seconds, only_checks = event
            tool = tools[name]
            try:
                value = tool.admit(args) if only_checks else opened(await call(tool, args, seconds))
            except Exception as error:
                tool.fail(job, error)
            else:
                tool.answer(job, value)
    finally:
        _depth.set(outer)
        # This blocks, for a moment: an `await` here could be cancelled in its turn.
        job.stop()
