"""The README's prompt and the agent's guide show what Claude Code and scantpy really print."""

import re
import shutil

from conftest import REPOSITORY
from rig import Claude, merge

COLUMNS = 96
RULE = "╌" * COLUMNS + "\n"


def blocks(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w+)\n(.*?)^```$", (REPOSITORY / page).read_text(), re.S | re.M)


def trimmed(text):
    return re.sub(" +$", "", text, flags=re.M)


def check_prompt(host, prompt):
    """Has the model send the call that a prompt shows. It is approved if scantpy runs it."""
    above, command, _ = re.sub("^ (│ )?", "", prompt, flags=re.M).split(RULE)
    call = {"command": command.rstrip(), "description": above.splitlines()[1]}
    host.serve([("Bash", call)])
    with host.terminal("claude --permission-mode default go", COLUMNS) as screen:
        shown = trimmed(screen("esc to cancel"))
        assert prompt in shown, shown
        if "scantpy runs" in prompt:
            screen("done", "Enter")


def check_console(host, block):
    """A line of `...` stands for any lines."""
    for step in f"\n{block}".split("\n$ ")[1:]:
        line, _, expected = f"{step.rstrip()}\n".partition("\n")
        printed = trimmed(host.sh(line))
        pattern = "(.*\n)*".join(map(re.escape, expected.split("...\n")))
        assert re.fullmatch(pattern, printed), f"`{line}` prints:\n{printed}"


def test_the_readmes_prompt_is_what_the_screen_shows():
    host = Claude(init=None)
    shutil.copytree(REPOSITORY / "examples/shop", host.project, dirs_exist_ok=True)
    host.sh("scantpy init")
    [prompt] = [text for language, text in blocks("README.md") if language == "text"]
    check_prompt(host, prompt)
    assert "format_price" in host.read("docs/prices.md") and len(host.commits) == 1


def test_each_step_of_the_guide():
    host = Claude(init=None)
    host.project = REPOSITORY
    for language, text in blocks("docs/guide-agent.md"):
        if language == "sh":
            # Such a block prints nothing, and the next goes on in the folder that it ends in.
            host.project /= host.sh(["sh", "-ec", f"{text}pwd"]).strip()
            assert host.project == host.home / "shop"
            trusted = {str(host.project): {"hasTrustDialogAccepted": True}}
            merge(host.home / ".claude.json", {"projects": trusted})
        else:
            {"console": check_console, "text": check_prompt}[language](host, text)
    assert host.runs and [path.name for path in host.project.glob(".*")] == [".git"]
