"""Modes and the coach in the real hosts."""

import pytest

from rig import Claude, Codex, write

KIT = """
name = "k"
extends = "edit"
mode = "review"
coach = true
[controller]
[modes.review]
max_level = 2
[modes.implementation]
[tool.show]
command = ["cat", "a.txt"]
"""


def with_the_kit(kind, **permissions):
    host = kind(init=None, **permissions)
    write(host.project / ".scantpy/kits/k.toml", KIT)
    host.sh(f"scantpy init --host {host.name} --kit k")
    return host


@pytest.mark.parametrize(("answer", "text"), [("allow", "new"), ("deny", "hello\n")])
@pytest.mark.parametrize(
    "rules",
    [
        {"allow": ["mcp__scantpy__write_file"]},
        {"allow": ["mcp__scantpy"], "ask": ["mcp__scantpy__change_mode"]},
    ],
    ids=["one tool", "the server"],
)
def test_claude_asks_before_the_mode_changes(rules, answer, text):
    host = with_the_kit(Claude, **rules)
    change = host.mcp("change_mode", mode="implementation", reason="to edit")
    host.run(change, host.mcp("write_file", path="a.txt", content="new"), answer=answer)
    assert [prompt["tool_name"] for prompt in host.prompts] == ["mcp__scantpy__change_mode"]
    assert host.read() == text


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_the_model_hears_of_the_tool_and_its_command_runs(kind):
    host = with_the_kit(kind)
    host.run("cat a.txt")
    assert "hello" in host.results[0]
    assert "scantpy has the tool show" in str(host.model.requests)
    assert getattr(host, "prompts", []) == []
