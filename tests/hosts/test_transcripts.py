"""The ratchet's reading of the transcripts that the real hosts write."""

import json
import time

from rig import EDIT, Claude, Codex, Gemini, json_lines

BROKEN = {"program": "1/0"}
SLOW_FAILURE = {"cmd": "sleep 1; false", "login": False, "yield_time_ms": 250}


def table(host, name="tool_calls", *logs):
    """A table of the export, by default of the logs in the host's own home and its run log."""
    printed = host.sh(["scantpy", "ratchet", "export", "-o", str(host.top / "tables"), *logs])
    assert "duckdb" in printed and "warning" not in printed, printed
    return json_lines(host.top / "tables" / f"{name}.jsonl")


def calls(host, folder):
    """Whether each call used the shell, and its ending. The run log must add no call to them."""
    alone, both = table(host, "tool_calls", str(host.home / folder)), table(host)
    assert alone == both and {call["host"] for call in both} == {host.name}
    return [(call["shell"], call["ending"]) for call in both]


def costs_each_request_once(host):
    """The scripted model reports 10 tokens in and 10 out for each request."""
    turns = [(turn["input_tokens"], turn["output_tokens"]) for turn in table(host, "model_turns")]
    return turns == [(10, 10)] * len(host.model.requests)


def test_claude_code_headless():
    steps = "ls", "false", EDIT, "touch b && ls", Claude.mcp("query_program", **BROKEN), "rm a.txt"
    host = Claude(deny=["Bash(rm:*)"]).run(*steps)
    assert calls(host, ".claude/projects") == [
        (True, "succeeded"),
        (True, "failed"),
        (False, "succeeded"),
        (True, "succeeded"),
        (False, "failed"),
        (False, "denied"),
    ]
    assert [call["turn_number"] for call in table(host)] == [1, 2, 3, 4, 5, 6]
    assert costs_each_request_once(host)


def test_claude_code_interactive_with_a_rejection_and_an_interruption():
    host = Claude(allow=["Bash(tail:*)"]).serve([EDIT, "git commit -m nothing", "tail -f a.txt"])
    with host.terminal("claude --permission-mode default go") as screen:
        screen("proceed")
        screen("git commit", "Enter")
        screen("proceed")
        screen("Interrupted", "Escape")
        screen("tail -f", "more", "Enter")
        time.sleep(3)
        screen("", "Escape")
        end = time.time() + 60
        while table(host)[-1]["ending"] == "unanswered" and time.time() < end:
            time.sleep(0.5)
    endings = [(False, "succeeded"), (True, "rejected"), (True, "cancelled")]
    assert calls(host, ".claude/projects") == endings


def test_codex():
    mcp = Codex.mcp("query_program", **BROKEN)
    host = Codex().run(EDIT, mcp, ("exec_command", SLOW_FAILURE), "sleep 3", config="\n")
    endings = [(False, "succeeded"), (False, "failed"), (True, "failed"), (True, "succeeded")]
    assert calls(host, ".codex/sessions") == endings
    assert {call["model"] for call in table(host)} == {"scripted"}
    assert costs_each_request_once(host)


def test_codex_scripts():
    printed = Codex().sh("codex debug models --bundled").splitlines()
    models = json.loads(next(line for line in printed if line.startswith("{")))["models"]
    model = next(it["slug"] for it in models if it.get("tool_mode") == "code_mode_only")
    scripts = [
        "await tools.mcp__scantpy__query_program({program: '1'})",
        "for (const cmd of ['ls', 'false']) await tools.exec_command({cmd, login: false})",
        f"await tools.exec_command({json.dumps({'cmd': EDIT, 'login': False})})",
        f"const {{session_id}} = await tools.exec_command({json.dumps(SLOW_FAILURE)});"
        "await tools.write_stdin({session_id, chars: ''})",
    ]
    host = Codex().run(*(("exec", script) for script in scripts), config="\n", model=model)
    assert calls(host, ".codex/sessions") == [
        (False, "succeeded"),
        (True, "succeeded"),
        (True, "failed"),
        (False, "succeeded"),
        (True, "failed"),
    ]
    assert [call["turn_number"] for call in table(host)] == [1, 2, 2, 3, 4]


def test_gemini_cli():
    host = Gemini().run("ls", "false", EDIT, Gemini.mcp("query_program", **BROKEN))
    endings = [(True, "succeeded"), (True, "failed"), (False, "succeeded"), (False, "failed")]
    assert calls(host, ".gemini/tmp") == endings
    assert len(table(host, "model_turns")) == len(host.model.requests)
