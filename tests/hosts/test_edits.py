"""Shell edits in each host: they are moved, with no rule lost and no prompt added."""

import pytest

from rig import Claude, Codex, Gemini
from test_claude import BYPASS, SHELLS, as_released

SED = "sed -i s/hello/HELLO/ a.txt"
WRITE = "mkdir d && cat > d/n <<'EOF'\nit's `x` $(y)\n# z\nEOF\ncat d/n"
FIND = "find sub -name a.txt | xargs sed -i s/inner/INNER/"


def assert_all_moved(host):
    assert (host.edited_by, host.read("sub/a.txt")) == ("scantpy", "INNER\n"), host.results
    assert host.read("d/n") == "it's `x` $(y)\n# z\n" and "# z" in host.results[1]
    assert len(host.commits) == 3
    host.sh("scantpy undo --turn")
    assert host.read() == "hello\n" and not (host.project / "d").exists()


@SHELLS
def test_claude_moves_edits_and_undoes_them_as_one_turn(shell):
    assert_all_moved(Claude(shell=shell).run(SED, WRITE, FIND, mode=BYPASS))


@pytest.mark.parametrize("host", [Codex, Gemini])
def test_the_others_do_so_too(host):
    assert_all_moved(host().run(SED, WRITE, FIND))


def test_accept_edits_asks_as_it_does_without_scantpy():
    lines = SED, "mkdir d && touch d/x && rm sub/a.txt", "mv a.txt d && cp d/a.txt ."
    plain, host = (Claude(init=init).run(*lines, mode="acceptEdits") for init in (None, ""))
    asked = [prompt["input"]["command"] for prompt in host.prompts]
    assert asked == [prompt["input"]["command"] for prompt in plain.prompts]
    assert (host.edited_by, len(host.runs)) == ("scantpy", 3) and not set(asked) & set(lines[:2])
    host = as_released().run(SED, mode="acceptEdits")
    assert (host.read(), host.prompts) == ("HELLO\n", [])


def test_the_prompt_has_the_diff_and_an_edit_rule_holds():
    [prompt] = Claude().run(SED).prompts
    assert prompt["input"]["command"] == SED and "+HELLO" in prompt["input"]["description"]
    for host in Claude(deny=["Edit(./a.txt)"]), as_released(deny=["Edit(./a.txt)"]):
        assert not host.run(SED, mode="acceptEdits").edited_by


def test_codex_still_refuses_a_forced_removal():
    host = Codex().run("rm -rf sub")
    assert (host.project / "sub").exists(), host.results
