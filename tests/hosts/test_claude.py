"""The hook in Claude Code: the host judges the agent's own line, and then scantpy runs it."""

import json
import re

import pytest

from rig import EDIT, Claude, write

PYTHON = ["Bash(python3:*)"]
BYPASS = "bypassPermissions"
SHELLS = pytest.mark.parametrize("shell", ["bash", "zsh"])


def as_released(**permissions):
    """With the settings that the first release's `init` wrote."""
    hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": "scantpy hook"}]}
    return Claude(init=None, **permissions).settings(hooks={"PreToolUse": [hook]})


def approving(**permissions):
    host = Claude(**permissions)
    settings = json.loads(host.read(".claude/settings.json"))
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] += " --allow-level 3"
    write(host.project / ".claude/settings.json", json.dumps(settings))
    return host


def headless(host, *flags):
    """A plain `claude -p`, where nobody can answer a prompt."""
    host.serve([EDIT]).sh(["claude", "-p", "go", "--permission-mode=default", *flags])
    return host


@SHELLS
def test_an_edit_is_asked_about_once_and_moved(shell):
    host = Claude(shell=shell).run(EDIT)
    [prompt] = host.prompts
    assert prompt["input"]["command"] == EDIT
    assert "writes  a.txt" in prompt["input"]["description"]
    assert host.edited_by == "scantpy" and len(host.runs) == 1


def test_the_screen_shows_the_footprint_and_the_diff():
    host = Claude().serve([EDIT])
    with host.terminal("claude --permission-mode default go") as screen:
        shown = screen("proceed")
        assert "writes  a.txt" in shown and "+HELLO" in shown and not host.edited_by
        screen("done", "Enter")
    assert host.edited_by == "scantpy"


@pytest.mark.parametrize("mode", ["default", "acceptEdits", "plan", "dontAsk"])
def test_nothing_is_written_without_a_yes(mode):
    assert not Claude().run(EDIT, mode=mode, answer="deny").edited_by


def test_no_prompt_is_added():
    hosts = [
        Claude().run(EDIT, mode=BYPASS),
        Claude(allow=PYTHON).run(EDIT),
        Claude(allow=PYTHON).run(EDIT, mode="dontAsk"),
        headless(Claude(), "--allowedTools", *PYTHON),
    ]
    assert [(host.edited_by, host.prompts) for host in hosts] == [("scantpy", [])] * len(hosts)


def test_rules_hold_from_files_and_from_flags():
    assert not Claude(deny=PYTHON).run(EDIT, mode=BYPASS).edited_by
    assert not Claude().run(EDIT, mode=BYPASS, flags=["--disallowedTools", *PYTHON]).edited_by
    assert len(Claude(ask=PYTHON, allow=["Bash"]).run(EDIT).prompts) == 1


def test_an_allowed_level_spares_the_prompt_and_yields_to_rules():
    host = approving().run(EDIT, f"{EDIT}\ntouch x")
    assert len(host.runs) == 3 and [p["input"]["command"][-1] for p in host.prompts] == ["x"]
    assert headless(approving()).edited_by == "scantpy"
    assert approving().run(EDIT, mode="dontAsk").edited_by == "scantpy"
    for mode in "default", "dontAsk":
        assert not approving().run(EDIT, mode=mode, flags=["--disallowedTools", *PYTHON]).edited_by
    assert not approving(ask=PYTHON).run(EDIT, answer="deny").edited_by
    host = approving(deny=["Read(./.env)"])
    host.run("python3 -c 'print(open(\".env\").read())'", answer="deny")
    assert "canary" not in host.results[0]


def test_the_released_settings_work_and_keep_the_rules_in_files():
    assert as_released().run(EDIT).edited_by == "scantpy"
    assert headless(as_released(), "--allowedTools", "Bash").edited_by == "scantpy"
    assert not as_released(deny=PYTHON).run(EDIT, mode=BYPASS).edited_by
    host = as_released(allow=PYTHON).run(EDIT)
    assert (host.edited_by, host.prompts) == ("python", [])


# Each has what a wrapper or a function around the line would change.
PROBES = [
    'echo "$# ${FUNCNAME-}${funcstack-} $SHLVL ${_scantpy-none}"; type eval; trap; set +o',
    "declare kept=1; trap 'echo $kept' EXIT; cat; cd sub",
    "pwd; echo out; echo err >&2; exit 7",
    "sh -c 'kill -TERM $$'; echo $?; kill -TERM $$",
    "env | cut -d= -f1 | sort; ls /proc/self/fd; cd ..",
    "pwd; false",
]


@SHELLS
@pytest.mark.parametrize("before", ["true", "python3 -c 'print(1)'"])
def test_the_shell_behaves_as_without_scantpy(shell, before):
    """Both on lines of their own while a denied line's ticket waits, and after a moved program."""
    steps = [step for probe in PROBES for step in ("python -c 0", f"{before}; {probe}")]
    deny = ["Bash(python:*)"]
    bare, hooked = (Claude(init, shell, deny=deny).run(*steps, mode=BYPASS) for init in (None, ""))
    assert len(hooked.runs) == (0 if before == "true" else len(PROBES))

    def seen(host):
        results = [result.replace(str(host.top), "") for result in host.results]
        return [re.sub(r"line \d+: +\d+|\(eval\) ?", "", result) for result in results]

    assert seen(hooked) == seen(bare)


@SHELLS
def test_a_moved_line_keeps_its_input_its_status_and_its_folder(shell):
    count = "python3 -c 'import sys; print(len(sys.stdin.read())); sys.exit(3)'"
    steps = [f"cd ~/project/sub && {EDIT}", "pwd", f"echo abc | {count}", count]
    host = Claude(shell=shell).run(*steps, mode=BYPASS)
    assert host.read("sub/a.txt") == "INNER\n" and host.results[1].endswith("/sub")
    assert host.results[2:] == ["ERROR Exit code 3\n4", "ERROR Exit code 3\n0"]
    assert len(host.runs) == 3


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho junk; echo junk >&2; exit 2\n", "(("])
def test_a_missing_or_broken_scantpy_leaves_the_shell_working(script):
    host = Claude().replace_scantpy(script).run(EDIT, "echo fine", mode=BYPASS)
    assert host.edited_by == "python" and host.results[1] == "fine"


def test_each_commit_has_its_turn_and_a_turn_can_be_undone():
    append = ("Bash", {"command": 'python3 -c \'open("n", "a").write("x")\'', "description": "Add"})
    host = Claude().run(EDIT, None, append, append, turns=["one", "two"], mode=BYPASS)
    third, second, first = host.commits
    assert third["turn"] == second["turn"] != first["turn"] and third["message"] == "Add"
    host.sh("scantpy undo --turn")
    assert host.read() == "HELLO\n" and not (host.project / "n").exists()


def test_subagents_background_calls_and_worktrees_are_covered():
    task = {
        "description": "edit",
        "prompt": "go",
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    assert Claude().run(("Agent", task), EDIT, None, mode=BYPASS).edited_by == "scantpy"
    background = "Bash", {"command": EDIT, "run_in_background": True}
    wait = "until grep -q HELLO a.txt; do sleep 0.1; done; sleep 1"
    assert Claude().run(background, wait, mode=BYPASS).edited_by == "scantpy"
    host = Claude().commit_to_git().run(("EnterWorktree", {"name": "w"}), EDIT, mode=BYPASS)
    assert [host.read(), host.read(".claude/worktrees/w/a.txt")] == ["hello\n", "HELLO\n"]
    assert len(host.runs) == 1


def test_a_resumed_conversation_is_covered():
    host = Claude().run("true", mode=BYPASS)
    host.run(EDIT, flags=["--continue", "--allowedTools", *PYTHON])
    assert (host.edited_by, host.prompts) == ("scantpy", [])


def test_a_denial_names_scantpy_and_its_advice_works():
    host = Claude(allow=["Bash(python3:*)", "Bash(true)"])
    write(host.top / "far.txt", "far away")
    write(host.project / "list.txt", str(host.top / "far.txt"))
    read = "python3 -c \"print(open(open('list.txt').read()).read())\""
    host.run(read, f"true; {read}", f"# scantpy: off\ntrue; {read}")
    previewed, denied, advised = host.results
    assert previewed == advised == "far away" and "# scantpy: off" in denied and not host.prompts


AWKWARD = [
    "  python3 -c 'print(\"it'\"'\"'s ! é 😀\")'  \n\n",
    "cd PROJECT && python3 -c 'print(1)' | cat 2>/dev/null",
    "# a comment\npython3 \\\n  -c 'print(1)' # another",
    "for n in 1; do python3 <<< 'print(1)'; done",
    'x=$(python3 -c \'print("a\\r")\'); echo "$x" >nul',
    "python3 - <<'EOF'\n" + "text = 'a few words'\n" * 3000 + "EOF",
]


@SHELLS
def test_each_line_that_gets_a_grade_is_moved(shell):
    host = Claude(shell=shell, ask=["Bash"])
    write(host.home / ".zshrc", "setopt rc_quotes no_clobber\nalias cat='cat -u'\n")
    write(host.home / ".bashrc", "set -o noclobber\nalias cat='cat -u'\n")
    host.run(*(line.replace("PROJECT", str(host.project)) for line in AWKWARD))
    assert ["scantpy runs" in p["input"]["description"] for p in host.prompts] == [True] * len(
        AWKWARD
    )
    graded = sum(p["input"]["description"].count("scantpy runs") for p in host.prompts)
    assert len(host.runs) == graded == len(AWKWARD) + 1, host.results


def test_a_cleared_conversation_is_covered():
    host = Claude(allow=PYTHON).run("true", None, EDIT, turns=["one", "/clear", "two"])
    assert (host.edited_by, host.prompts) == ("scantpy", [])


def test_an_edit_is_moved_inside_the_hosts_sandbox():
    sandbox = {"enabled": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True}
    host = Claude().settings(sandbox=sandbox).run(EDIT, "touch ~/far")
    assert host.read() == "HELLO\n" and len(host.commits) == 1, host.results
    assert not (host.home / "far").exists()
