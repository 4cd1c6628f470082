"""Kits, grades, outcomes, plans, the history and sessions."""

import dataclasses
import json
import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

import scantpy
from conftest import REPOSITORY, result_of

EDIT = "print('hi')\nedit_file('a.txt', 'one', 'two')\n7"


def command_line(*words):
    return json.loads(subprocess.run(["scantpy", *words], stdout=subprocess.PIPE).stdout)


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) else value


@pytest.mark.parametrize("text", [EDIT, "1 / 0", "class A: pass", "write_file('../b', '')"])
def test_the_attributes_are_the_keys_of_the_command_line(kit, text):
    theirs = command_line("run", "--json", "--dry-run", "-c", text)
    outcome = kit.program(text).run(dry_run=True)
    assert json.loads(outcome.to_json()).keys() == theirs.keys()
    ours = {key: plain(getattr(outcome, key)) for key in theirs}
    for call in ours["trace"] + theirs["trace"]:
        call.pop("duration_ms")
    if ours["error"]:
        assert ours["error"].pop("external") == []
    assert ours == theirs
    assert outcome.grade == kit.program(text).grade


def test_the_log_has_the_keys_of_the_command_line(kit):
    kit.program(EDIT).run(message="Count up", turn="t")
    [theirs] = command_line("log", "--json")["commits"]
    [ours] = plain(kit.log().commits)
    assert {key: ours[key] for key in theirs} == theirs


@pytest.mark.parametrize(
    ("keywords", "text", "status"),
    [
        ({"write": ["src/**"]}, "write_file('a.txt', '')", "denied"),
        ({"write": "src/**"}, "write_file('src/a.txt', '')", "ok"),
        ({"write": []}, "write_file('a.txt', '')", "denied"),
        ({"read": []}, "read_file('a.txt')", "denied"),
        ({"read": ["!a.txt"]}, "read_file('a.txt')", "denied"),
        ({"max_level": 2}, "write_file('a.txt', '')", "denied"),
        ({"cwd": "src"}, "assert read_file('../a.txt') == 'one\\n'", "ok"),
        ({"read_root": Path(__file__).parent}, f"read_file({__file__!r})", "ok"),
        ({}, f"read_file({__file__!r})", "denied"),
        ({"fix": True}, "import os\nopen('a.txt').read()", "ok"),
        ({}, "import os", "rejected"),
        ({"max_steps": 100}, "for i in range(1000): pass", "limit"),
        ({"max_memory": "1MiB"}, "'a' * 2_000_000", "limit"),
        ({"max_output": 5}, "print('too long')", "limit"),
        ({"max_tool_calls": 1}, "exists('a'); exists('b')", "limit"),
        ({"timeout": 0.05, "max_steps": 10**15}, "for i in range(10**14): pass", "limit"),
    ],
)
def test_keywords_act_as_the_flags_do(root, keywords, text, status):
    assert scantpy.Kit("edit", **keywords).program(text).run().status == status


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"name": "nowhere"}, "nowhere"),
        ({"root": "nowhere"}, "nowhere"),
        ({"cwd": ".."}, "outside the root"),
        ({"timeout": -1}, "positive"),
        ({"timeout": "soon"}, "this timeout"),
        ({"max_steps": -1}, "this max_steps"),
        ({"max_level": 4}, "0 to 3"),
        ({"max_memory": "lots"}, "lots"),
        ({"write": [1]}, "this write"),
    ],
)
def test_a_wrong_keyword_is_named(root, keywords, said):
    with pytest.raises(scantpy.KitError, match=said):
        scantpy.Kit(**keywords)


def test_a_failed_program_is_an_outcome(kit, root):
    outcome = kit.program("write_file('a.txt', '')\n{}['k']", name="mine.py").run()
    assert (outcome.status, outcome.error.type, outcome.error.line) == ("error", "KeyError", 2)
    assert "mine.py" in outcome.error.report
    assert (outcome.plan, outcome.commit, (root / "a.txt").read_text()) == (None, None, "one\n")
    for text in ["'\ud83d'", b"'\xff'", "(" * 100_000]:
        program = kit.program(text)
        assert not program.grade.allowed and program.explain()
        assert program.run().status == "rejected"


def test_a_path_is_not_taken_for_a_program(kit):
    with pytest.raises(TypeError, match="its text.*not a PosixPath"):
        kit.program(Path("a.txt"))


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("sed -i s/one/two/ a.txt && cat a.txt", "ok"),
        ("cd src && python3 -c \"open('b', 'w').write('x')\"", "ok"),
        ("echo x > b; mv missing c", "error"),
        ("echo x > ../b", "denied"),
        ("echo x > twin", "rejected"),
        ("make", "rejected"),
    ],
)
def test_a_shell_line_does_what_it_does_on_the_command_line(kit, root, line, status):
    (root / "twin").touch()
    os.link(root / "twin", root / "other")
    theirs = command_line("run", "--json", "--dry-run", "--shell", "-c", line)
    outcome = kit.program(line, shell=True).run(dry_run=True)
    assert outcome.status == status and bool(outcome.diff) == (status == "ok")
    ours = json.loads(outcome.to_json())
    for key in ["grade", "stdout", "stderr", "diff", "status"]:
        assert ours[key] == theirs[key]


def test_the_options_of_a_run(kit):
    program = kit.program("import sys\nsys.argv[1:], sys.stdin.read()", fix=True)
    assert program.run(args=["a"], stdin="é").result == (["a"], "é")
    assert kit.program(EDIT).run(expect_changes=2).error.type == "UnexpectedChanges"
    for keyword, value in [("args", "a b"), ("message", 7)]:
        with pytest.raises(TypeError, match=f"this {keyword}:"):
            program.run(**{keyword: value})


@pytest.mark.parametrize(
    "value",
    [None, True, -1, 2**70, 1.5, float("inf"), "é\0", b"\xff", [1, (2,)], {"a": {(1, 2): []}}],
    ids=ascii,
)
def test_data_goes_in_and_out_unchanged(kit, value):
    assert repr(result_of(kit, "x", params={"x": value})) == repr(value)


def test_an_integer_that_python_will_not_parse_is_still_a_result(kit):
    outcome = kit.program("print(1)\n10**4000").run()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(640)
    try:
        assert outcome.stdout == "1\n" and outcome.result == 10**4000
    finally:
        getattr(sys, "set_int_max_str_digits", int)(4300)


def test_a_parameter_must_be_data(kit):
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="holds itself"):
        kit.program("x", params={"x": endless})
    with pytest.raises(TypeError, match="cannot take .* object"):
        kit.program("x", params={"x": object()})
    assert kit.program("write_file(x, '')", params={"x": Path("b")}).grade.writes == ["b"]


def test_a_plan_lands_what_was_shown_or_nothing(kit, root):
    plan = kit.program(EDIT).run(dry_run=True).plan
    assert plan.changes == [scantpy.Change("a.txt", "modified")] and "+two" in plan.diff
    (root / "a.txt").write_text("three\n")
    with pytest.raises(scantpy.Conflict, match="a.txt"):
        plan.apply()
    (root / "a.txt").write_text("one\n")
    with pytest.raises(scantpy.Denied):
        scantpy.Kit(write="src/**").plan(plan.to_json())
    with pytest.raises(scantpy.Error):
        kit.plan("{")
    assert kit.plan(plan.to_json()).apply(message="Later").commit == 1
    assert ((root / "a.txt").read_text(), kit.log().commits[0].message) == ("two\n", "Later")


def test_the_history(kit, root):
    for name, turn in [("b", "first"), ("c", "second"), ("d", "second")]:
        kit.program("write_file(name, 'x')", params={"name": name}).run(turn=turn)
    shown = kit.show(1)
    assert (shown.text, shown.grade.writes, shown.undone) == ("write_file(name, 'x')", ["b"], False)
    assert kit.undo(kit.program("1").run().commit).changes == []
    with pytest.raises(TypeError, match="`commit`"):
        kit.undo(kit.program("1").run().committed)
    assert "-x" in kit.undo(dry_run=True).diff and (root / "d").exists()
    assert kit.undo(turn=True).commits == [3, 2]
    kit.redo()
    (root / "b").write_text("mine")
    with pytest.raises(scantpy.Conflict):
        kit.undo(1)
    kit.undo(1, force=True)
    assert [(root / name).exists() for name in "bcd"] == [False, True, True]
    kit.undo(turn="second")
    with pytest.raises(scantpy.Error) as raised:
        kit.undo()
    assert raised.value.type == "NothingToUndo"


def test_a_session_keeps_what_succeeded(kit):
    session = kit.session()
    session["ids"] = [1, 2]
    session.run("x = 1\ndef save(): write_file('b', str(x))")
    assert session.run("x = 5\n1 / 0").status == "error"
    assert session.run("x + sum(ids)").result == 4
    assert session.program("save()").grade.writes == ["b"]
    assert session["x"] == 1 and "x" in session and "y" not in session
    assert sorted(session) == ["ids", "save", "x"]
    with pytest.raises(KeyError):
        session["y"]
    kit.tool(lambda n: n * 2, name="double", effect="pure")
    assert session.run("double(x)").result == 2
    assert kit.session().run("x").status == "rejected"


@pytest.mark.skipif(sys.version_info < (3, 9), reason="the server is written for later ones")
def test_a_kit_with_a_server_works_once_it_is_synced(root, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("EVENTS", str(tmp_path / "events"))
    command = json.dumps([sys.executable, str(REPOSITORY / "tests/peers/mock_server.py")])
    file = tmp_path / "team.toml"
    file.write_text(
        f'name = "team"\n[server.mock]\ncommand = {command}\npass_env = ["EVENTS"]\n'
        'tools = { post = "write" }\n'
    )
    with pytest.raises(scantpy.KitError, match="sync"):
        scantpy.Kit(file)
    assert "post" in scantpy.Kit.sync(file)
    outcome = scantpy.Kit(file).program("post()").run()
    assert (outcome.error, outcome.grade.external) == (None, ["post"])


def test_the_clock_can_be_pinned(kit):
    program = kit.program("now().isoformat()")
    text = "2031-06-15T14:00:00+02:00"
    assert program.run(now=text).result == text
    assert program.run(now=datetime.fromisoformat(text)).result == text
    assert program.run(now=datetime(2031, 6, 15)).result.startswith("2031-06-15T00:00:00")
    with pytest.raises(ValueError, match="an offset"):
        program.run(now="noon")
