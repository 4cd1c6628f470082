"""Modes, the controller and the coach, in a kit and in a session."""

import json

import pytest

import scantpy

KIT = """
name = "steered"
extends = "edit"
mode = "implementation"
coach = true
[controller]
[modes.implementation]
write = ["src/**"]
[modes.debug]
max_level = 2
strategy = "Look first."
"""


@pytest.fixture
def file(root):
    (root / "k.toml").write_text(KIT)
    return root / "k.toml"


def test_a_kit_is_put_in_a_mode(file):
    first, debug = scantpy.Kit(file), scantpy.Kit(file, mode="debug")
    assert [first.mode, debug.mode, scantpy.Kit().mode] == ["implementation", "debug", None]
    assert first.modes == ["implementation", "debug"]
    assert first.program("write_file('src/a', '')").grade.allowed
    assert "mode `debug`" in debug.program("write_file('src/a', '')").run().error.report
    with pytest.raises(scantpy.KitError, match="the modes are implementation, debug"):
        scantpy.Kit(file, mode="other")


def test_failed_tests_move_a_session_and_a_new_tool_does_not_move_it_back(file):
    kit = scantpy.Kit(file)

    @kit.tool(effect="run")
    def run_tests() -> dict:
        return {"passed": False}

    session = kit.session()
    switches = [session.run(f"run_tests(); {n}").mode_switch for n in range(3)]
    assert switches[:2] == [None, None]
    assert (switches[2].to_mode, switches[2].triggered_by) == ("debug", "failures")
    assert switches[2].message.endswith("Look first.")

    kit.tool(lambda: 1, effect="pure", name="one")
    assert session.run("write_file('src/a', str(one()))").status == "denied"
    assert [session.mode, kit.mode] == ["debug", "implementation"]
    assert session.prompt().endswith("Look first.")

    assert session.change_mode("debug") is None
    assert session.change_mode("implementation", "found it").reason == "found it"
    assert session.run("write_file('src/a', '')").committed
    with pytest.raises(scantpy.KitError, match="no mode `other`"):
        session.change_mode("other")
    rows = [json.loads(line) for line in session.mode_log("t1").splitlines()]
    assert [row["triggered_by"] for row in rows] == ["start", "failures", "request", "end"]
    assert {row["task_id"] for row in rows} == {"t1"}


def test_the_coach_speaks_in_a_session(file):
    session = scantpy.Kit(file).session()
    advice = [session.run("search('price')").advice for _ in range(3)]
    assert advice[:2] == [None, None] and "3 times" in advice[2]
