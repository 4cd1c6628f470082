"""Signals, cancellation, time limits, threads, forks, and tools that call scantpy."""

import asyncio
import contextvars
import os
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import scantpy
from conftest import result_of

FOREVER = "write_file('b', '')\nbegin()\nfor i in range(10**17): pass"


@pytest.fixture
def kit(root):
    return scantpy.Kit(max_steps=10**18, timeout=1000)


def interrupt_soon():
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()


async def interrupt_and_wait():
    interrupt_soon()
    await asyncio.Event().wait()


def interrupt_and_block():
    interrupt_soon()
    threading.Event().wait()


@pytest.mark.parametrize("begin", [interrupt_soon, interrupt_and_wait, interrupt_and_block])
def test_ctrl_c_stops_a_run(kit, root, begin):
    """The signal comes from a thread, which could not run if the run held the GIL."""
    kit.tool(begin, name="begin", effect="read")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        kit.program(FOREVER).run()
    signal.signal(signal.SIGINT, before)
    assert result_of(kit, "exists('b')") is False


@pytest.mark.parametrize("tool_waits", [False, True])
def test_cancelling_the_task_stops_a_run(kit, root, tool_waits):
    async def main():
        begun, ended = asyncio.Event(), asyncio.Event()

        @kit.tool(effect="read")
        async def begin():
            begun.set()
            try:
                await asyncio.sleep(1000 * tool_waits)
            finally:
                ended.set()

        task = asyncio.ensure_future(kit.program(FOREVER).run_async())
        await begun.wait()
        await asyncio.sleep(0.02)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await ended.wait()

    asyncio.run(main())
    assert not (root / "b").exists()


def test_the_time_limit_ends_a_tool_that_waits(root):
    kit, release = scantpy.Kit(timeout=0.1), threading.Event()
    kit.tool(lambda: asyncio.sleep(1000), name="waits", effect="read")
    kit.tool(lambda: release.wait(), name="blocks", effect="read")
    text = "try:\n  {}()\nexcept Exception:\n  pass"

    async def main():
        ran = [await kit.program(text.format(name)).run_async() for name in ["waits", "blocks"]]
        release.set()
        return ran

    outcomes = [kit.program(text.format("waits")).run(), *asyncio.run(main())]
    assert [outcome.status for outcome in outcomes] == ["limit"] * 3


@pytest.mark.parametrize("is_async", [False, True])
def test_an_exit_in_a_tool_passes_through(kit, root, is_async):
    async def exit_later():
        sys.exit(3)

    kit.tool(exit_later if is_async else lambda: sys.exit(3), name="begin", effect="read")
    for _ in range(2):
        with pytest.raises(SystemExit):
            kit.program(FOREVER).run()
    assert not (root / "b").exists()


def test_a_tool_can_call_scantpy(kit, root):
    def down(n):
        name = ["plain", "blocking", "awaiting"][n % 3]
        return kit.program(f"{name}({n - 1}) + 1" if n else "write_file('b', '')\n0")

    async def blocking(n):
        return down(n).run().result

    async def awaiting(n):
        return (await down(n).run_async()).result

    kit.tool(lambda n: down(n).run().result, name="plain")
    kit.tool(blocking)
    kit.tool(awaiting)
    assert down(12).run().result == 12
    assert asyncio.run(down(12).run_async()).result == 12

    kit.tool(lambda: kit.undo().commit, name="take_back", deferred=True)
    assert kit.program("write_file('c', '')\ntake_back()").run().deferred[0].state == "done"
    assert not (root / "c").exists()


def test_runs_within_runs_have_an_end(kit):
    @kit.tool(effect="pure")
    async def again():
        outcome = await kit.program("again() + 1").run_async()
        return 0 if outcome.error and outcome.error.type == "RecursionError" else outcome.result

    assert result_of(kit, "again() + 1") == 31


def test_a_tool_has_the_callers_context_and_a_whole_stack(kit):
    user = contextvars.ContextVar("user")
    user.set("me")

    def deep(n=300):
        return next(map(deep, [n - 1])) if n else user.get()

    async def later():
        return user.get(), id(asyncio.get_running_loop())

    kit.tool(deep, effect="pure")
    kit.tool(later, effect="pure")
    kit.tool(lambda: threading.get_ident(), name="thread", effect="pure")
    program = kit.program("deep(), later()[0]")
    assert program.run().result == asyncio.run(program.run_async()).result == ("me", "me")
    assert result_of(kit, "thread()") == threading.get_ident()
    assert result_of(kit, "later()") == result_of(kit, "later()")


def test_many_threads_share_a_kit(kit, root):
    kit.tool(lambda n: asyncio.sleep(0, n), name="same", effect="pure")

    def work(n):
        return kit.program("write_file(f'{n}.txt', '')\nsame(n)", params={"n": n}).run()

    with ThreadPoolExecutor(16) as pool:
        outcomes = list(pool.map(work, range(32)))
    assert [outcome.result for outcome in outcomes] == list(range(32))
    assert sorted(outcome.commit for outcome in outcomes) == list(range(1, 33))


def test_tasks_run_side_by_side(kit):
    async def main():
        arrived, everyone = [], asyncio.Event()

        @kit.tool(effect="read")
        async def meet():
            arrived.append(1)
            if len(arrived) == 50:
                everyone.set()
            return await everyone.wait()

        program = kit.program("meet()")
        return await asyncio.gather(*(program.run_async() for _ in range(50)))

    assert all(outcome.result for outcome in asyncio.run(main()))


def test_the_child_of_a_fork_can_run_programs(kit):
    kit.tool(lambda: asyncio.sleep(0, 7), name="seven", effect="pure")

    @kit.tool(effect="pure")
    def in_a_child():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            child = os.fork()
        if not child:
            signal.alarm(60)
            os._exit(kit.program("seven()").run().result or 0)
        return os.WEXITSTATUS(os.waitpid(child, 0)[1])

    assert result_of(kit, "seven()") == in_a_child() == 7
    assert result_of(kit, "in_a_child() + seven()") == 14


@pytest.mark.parametrize(
    "ending",
    [
        "kit.program('1').run()\nif os.fork(): os.wait()",
        "threading.Thread(target=endless.run, daemon=True).start()\ntime.sleep(0.1)",
        "threading.stack_size(1 << 18)\n"
        "threading.Thread(target=lambda: kit.program('[' * 150 + ']' * 150).run()).start()",
    ],
    ids=["after a fork", "amid a run", "on a small stack"],
)
def test_the_interpreter_ends_quietly(root, ending):
    script = f"""
import os, threading, time, scantpy
kit = scantpy.Kit(max_steps=10**18, max_tool_calls=10**18)
kit.tool(lambda: 1, name="one", effect="pure")
endless = kit.program("for i in range(10**17): one()")
{ending}
"""
    done = subprocess.run([sys.executable, "-W", "always", "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
