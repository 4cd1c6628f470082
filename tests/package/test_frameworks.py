"""The adapters, in the real frameworks, with scripted models."""

import re

import pytest
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from smolagents import ChatMessage, CodeAgent, Model, tool

import scantpy
from conftest import REPOSITORY
from scantpy.pydantic_ai import Toolset
from scantpy.smolagents import Executor

EDIT = "from pathlib import Path\nPath('a.txt').write_text('two')"


class Steps(Model):
    """A smolagents model that writes these snippets."""

    def __init__(self, *snippets):
        super().__init__()
        self.snippets, self.seen = iter(snippets), []

    def generate(self, messages, **_):
        self.seen.append(str([message.content for message in messages]))
        return ChatMessage(role="assistant", content=f"<code>\n{next(self.snippets)}\n</code>")


def code_agent(executor, *snippets, tools=(), **keywords):
    model = Steps(*snippets)
    return CodeAgent(list(tools), model, executor=executor, verbosity_level=-1, **keywords)


def calls(*programs):
    """A pydantic-ai model that sends these programs, then repeats the last reply that it got."""
    left = list(programs)

    def respond(messages, info):
        assert "edit_file(path" in info.instructions
        if left:
            return ModelResponse([ToolCallPart("run_program", {"program": left.pop(0)})])
        return ModelResponse([TextPart(str(messages[-1].parts[0].content))])

    return FunctionModel(respond)


@tool
def price(item: str, count: int = 2) -> int:
    """What an item costs.

    Args:
        item: Its name.
        count: How many.
    """
    return {"tea": 3}[item] * count


def test_steps_share_variables_functions_and_imports(kit, root):
    executor = Executor(kit, effects={"price": "read"})
    agent = code_agent(
        executor,
        "import math as m\ntotal = price('tea') + tip\ndef half(n): return m.floor(n / 2)",
        "print('about to fail')\nwrite_file('lost', '')\nprice(item='gin', count=1)",
        f"{EDIT}\ntry:\n    final_answer(half(total))\nexcept Exception:\n    pass\n1 / 0",
        "final_answer(answer=total)",
        tools=[price],
        instructions=executor.instructions,
    )
    assert agent.run("Count.", additional_args={"tip": 5}) == 5
    assert "edit_file(path" in agent.model.seen[0]
    failed = agent.memory.steps[2]
    assert "about to fail" in failed.observations and "KeyError: 'gin'" in str(failed.error)
    assert (root / "a.txt").read_text() == "two" and not (root / "lost").exists()
    assert agent.run("Again.") == 11
    assert "final_answer" not in kit.prompt()


def test_none_is_not_taken_for_an_argument_that_was_left_out(kit):
    @tool
    def page(after: int | None, label: str, size: int | None = 20) -> list:
        """A page.

        Args:
            after: Where it starts.
            label: What it shows.
            size: Its length, or None for all.
        """
        return [after, label, size]

    text = "final_answer(page(None, 'a') + page(1, 'b', None))"
    agent = code_agent(Executor(kit), text, tools=[page])
    assert agent.run("List.") == [None, "a", 20, 1, "b", None]


def test_a_managed_agent_is_a_tool(kit):
    inner = code_agent(Executor(kit), "final_answer(6 * 7)", name="helper", description="Helps.")
    outer = code_agent(Executor(kit), "final_answer(helper(task='Add.'))", managed_agents=[inner])
    assert "42" in outer.run("Ask.")


def test_a_step_lands_only_if_it_is_approved(kit, root):
    shown = []
    executor = Executor(kit, approve=lambda outcome: shown.append(outcome.diff) or len(shown) > 1)
    steps = ["x = read_file('a.txt')", "write_file('b', '')", "price('tea')", EDIT]
    agent = code_agent(executor, *steps, "final_answer(x)", tools=[price])
    assert agent.run("Edit.") == "one\n"
    errors = [str(step.error) for step in agent.memory.steps[2:4]]
    assert "not approved" in errors[0] and "what price would do" in errors[1]
    assert len(shown) == 2 and "+two" in shown[1]
    assert (root / "a.txt").read_text() == "two" and not (root / "b").exists()


def test_reads_need_no_approval_and_leave_no_trace(root):
    executor = Executor(scantpy.Kit("read"), approve=lambda outcome: False)
    assert code_agent(executor, "x = read_file('a.txt')", "final_answer(x)").run("See.") == "one\n"
    assert not (root / ".scantpy").exists()


def test_a_variable_that_is_not_data_is_named(kit):
    with pytest.raises(TypeError, match="`image`"):
        code_agent(Executor(kit)).run("Look.", additional_args={"image": object()})


def test_the_toolset_runs_programs_and_reports_failures(kit, root):
    @kit.tool(effect="read")
    async def ticket(number: int) -> str:
        return f"ticket {number}"

    def told(*programs):
        return Agent(calls(*programs), toolsets=[Toolset(kit)]).run_sync("Go.").output

    assert "ZeroDivisionError" in told("class A: pass", "1 +", f"{EDIT}\n1 / 0")
    assert told(f"{EDIT}\nprint('hi')\nticket(7)") == "hi\nresult: 'ticket 7'\nmodified a.txt"
    assert kit.undo(turn=True).commits == [1] and (root / "a.txt").read_text() == "one\n"
    long = told("print('<' + 'x' * 10**6 + '>')\n'y' * 10**6")
    assert len(long) < 41_000 and "980003 characters were cut" in long
    assert "x>\nresult: 'y" in long and long.endswith("no files were changed")


def asked(kit, *programs):
    """What the agent wants approved, and a function that answers it."""
    toolsets = [Toolset(kit, approval=True)]
    agent = Agent(calls(*programs), toolsets=toolsets, output_type=[str, DeferredToolRequests])
    paused = agent.run_sync("Go.")
    [(call, metadata)] = paused.output.metadata.items()

    def answer(is_approved):
        results = DeferredToolResults(approvals={call: is_approved})
        history = paused.all_messages()
        return agent.run_sync(message_history=history, deferred_tool_results=results).output

    return metadata, answer


def test_approval_lands_exactly_what_was_shown(kit, root):
    posted, numbers = [], iter(range(10))
    kit.tool(lambda text: posted.append(text), name="post", deferred=True)
    kit.tool(lambda: next(numbers), name="fresh", effect="read")
    shown, answer = asked(kit, "read_file('a.txt')", "write_file('b', str(fresh()))\npost('hi')")
    assert "+0" in shown["diff"] and shown["deferred"][0]["args"] == {"text": "hi"}
    assert not posted and not (root / "b").exists()
    assert answer(True) == "created b"
    assert (posted, (root / "b").read_text()) == (["hi"], "0")
    assert "no longer held" in answer(True) and posted == ["hi"]


def test_a_refusal_or_a_conflict_lands_nothing(kit, root):
    _, answer = asked(kit, EDIT)
    answer(False)
    assert (root / "a.txt").read_text() == "one\n"
    (root / "a.txt").write_text("mine")
    assert "a.txt" in answer(True) and (root / "a.txt").read_text() == "mine"


def test_what_no_dry_run_can_show_is_approved_by_its_grade(kit):
    posted = []
    kit.tool(lambda: posted.append(1), name="post")
    shown, answer = asked(kit, "post()")
    assert (shown["diff"], shown["grade"]["external"], posted) == (None, ["post"], [])
    answer(True)
    assert posted == [1]


def test_the_manuals_examples_run(root):
    page = (REPOSITORY / "docs/python.md").read_text().partition("\n## Frameworks")[2]
    blocks = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    models = [Steps(f"{EDIT}\nfinal_answer('done')"), calls(EDIT)]
    assert len(blocks) == len(models)
    for block, model in zip(blocks, models):
        (root / "a.txt").write_text("one\n")
        exec(block, {"model": model, "input": lambda _: "y"})
        assert (root / "a.txt").read_text() == "two"


def test_a_code_agent_is_told_of_a_switch_and_of_advice(root):
    keys = "name = 'k'\nextends = 'edit'\nmode = 'work'\ncoach = true\n[controller]\n[modes.work]\n"
    (root / "k.toml").write_text(keys + "[modes.debug]\ntools = ['host:final_answer']")
    failing = [f"edit_file('a.txt', 'x{n}', '')" for n in range(3)]
    agent = code_agent(Executor(scantpy.Kit("k.toml")), *failing, EDIT, "final_answer(1)")
    assert agent.run("Edit.") == 1
    assert "advice: 2 edits of a.txt" in agent.model.seen[2]
    assert "mode: now `debug`" in agent.model.seen[3]
    assert (root / "a.txt").read_text() == "one\n"
