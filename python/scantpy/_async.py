"""Calls an async tool for a plain caller, and any tool for an async one.

It is imported when it is first needed, since asyncio takes longer to load than all the rest.
"""

from __future__ import annotations

import asyncio
import contextvars
import os
import queue
import threading
from inspect import isawaitable
from typing import Any, Awaitable, Optional, Tuple

from ._tools import Tool

# A value, or what was raised in its place. Futures and coroutines cannot carry every exception.
_Ending = Tuple[object, Optional[BaseException]]

# By process and depth. They last, since a tool's open connections belong to the loop that made
# them. A fork's child leaves its parent's alone: closing one would disturb the parent.
_loops: dict[tuple[int, int], asyncio.AbstractEventLoop] = {}
_here = threading.local()


def opened(ending: _Ending) -> object:
    value, error = ending
    if error is not None:
        raise error
    return value


def _background_loop() -> asyncio.AbstractEventLoop:
    """A tool that makes a plain run blocks its own loop, so that run's tools get the next one."""
    depth = getattr(_here, "depth", 0)
    key = (os.getpid(), depth)
    if key not in _loops:
        loop = asyncio.new_event_loop()

        def serve() -> None:
            _here.depth = depth + 1
            loop.run_forever()
            loop.close()

        # In this order, Ctrl-C cannot leave a loop in the table that no thread serves.
        threading.Thread(target=serve, name="scantpy tools", daemon=True).start()
        if _loops.setdefault(key, loop) is not loop:
            loop.call_soon_threadsafe(loop.stop)
    return _loops[key]


def wait_here(work: Awaitable[object], seconds: float | None) -> object:
    """Blocks until `work` is done. Ctrl-C cancels it, and so does the time limit."""
    # Ctrl-C can leave the lock of a `concurrent.futures.Future` held, and so the loop stuck on it.
    endings: queue.SimpleQueue[_Ending] = queue.SimpleQueue()
    loop, tasks = _background_loop(), []

    async def attempt() -> None:
        try:
            endings.put((await work, None))
        except BaseException as error:
            endings.put((None, error))

    try:
        loop.call_soon_threadsafe(lambda: tasks.append(loop.create_task(attempt())))
        ending = endings.get(timeout=seconds and min(seconds, threading.TIMEOUT_MAX))
    except BaseException as error:
        loop.call_soon_threadsafe(lambda: [task.cancel() for task in tasks])
        ending = None, TimeoutError() if isinstance(error, queue.Empty) else error
    return opened(ending)


async def call(tool: Tool, args: list[Any], seconds: float | None) -> _Ending:
    """A plain function goes to the loop's executor, where it holds up no other task."""

    def attempt() -> _Ending:
        try:
            return tool.call(args), None
        except Exception as error:
            return None, error

    async def work() -> _Ending:
        if tool.is_async:
            value, error = attempt()
        else:
            loop, context = asyncio.get_running_loop(), contextvars.copy_context()
            value, error = await loop.run_in_executor(None, context.run, attempt)
        return (await value if isawaitable(value) else value), error

    return await asyncio.wait_for(work(), seconds)


async def readable(descriptor: int) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(descriptor)
