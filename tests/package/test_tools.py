"""Functions as tools: declarations, arguments, exceptions, paths and deferred calls."""

import asyncio
import copy
import functools
import json
from pathlib import Path
from typing import Dict, List, Literal, NewType, Optional, Set, Tuple, TypedDict, Union

import pytest

import scantpy
from conftest import result_of


class Point(TypedDict):
    x: int


def taking(hint):
    def take(value):
        return repr(value)

    take.__annotations__["value"] = hint
    return take


def test_the_signature_and_the_docstring_are_the_declaration(kit):
    @kit.tool(effect="read")
    def ticket(number: "int", fields=None, *, full: bool, limit=3) -> "Unknown":  # noqa: F821
        """One ticket,
        by its number.

        More for the manual.
        """
        return [number, fields, full, limit]

    line = "- ticket(number, fields=None, *, full, limit=3): One ticket, by its number.\n"
    assert line in kit.prompt() + "\n"
    assert result_of(kit, "ticket(full=True, number=7)") == ticket(7, full=True)
    assert not kit.program("ticket(7)").grade.allowed


def test_any_callable_will_do(kit):
    class Adder:
        async def __call__(self, a: "Optional[int]", b=0):
            return a + b

    kit.tool(Adder(), name="add", effect="pure")
    kit.tool(functools.partial(Adder(), b=5), name="add_five", effect="pure")
    kit.tool(functools.lru_cache(taking(int)), effect="pure")
    assert result_of(kit, "add(1, 2), add_five(1), take(1)") == (3, 6, "1")


def test_a_tool_writes_unless_it_says_otherwise(kit):
    calls = []
    other = copy.copy(kit)
    kit.tool(lambda: calls.append(1), name="post")
    assert kit.program("post()").grade.external == ["post"]
    assert kit.program("post()").run(dry_run=True).status == "denied" and not calls
    assert kit.program("post()\n1 / 0").run().error.external == ["post"]
    assert not other.program("post()").grade.valid


@pytest.mark.parametrize(
    ("hint", "good", "given", "bad"),
    [
        (int, "2**70", 2**70, "'1'"),
        (float, "1", 1, "None"),
        (bool, "True", True, "1"),
        (str, "Path('a')", "a", "len"),
        (bytes, "b'a'", b"a", "'a'"),
        (Optional[int], "None", None, "1.5"),
        (Union[int, str], "'a'", "a", "[]"),
        (Literal["open", "shut"], "'open'", "open", "'ajar'"),
        (Literal[1, 2], "1", 1, "True"),
        (NewType("Id", int), "7", 7, "'7'"),
        (List[int], "(n for n in [1])", [1], "['1']"),
        (list, "(1, 'a')", [1, "a"], "'text'"),
        (Set[int], "{1}", {1}, "[[1]]"),
        (Tuple[int, str], "[1, 'a']", (1, "a"), "(1,)"),
        (Tuple[int, ...], "[1]", (1,), "1"),
        (Dict[str, float], "{'a': 1.5}", {"a": 1.5}, "{1: 1.5}"),
        (Point, "{'x': 1}", {"x": 1}, "{'y': 1}"),
        (object, "[None]", [None], "[lambda: 1]"),
    ],
)
def test_an_argument_has_the_annotated_type(kit, hint, good, given, bad):
    kit.tool(taking(hint), effect="pure")
    assert result_of(kit, f"take({good})") == repr(given)
    assert kit.program(f"value = {bad}\ntake(value)").run().error.type == "TypeError"


@pytest.mark.parametrize(
    ("function", "keywords", "said"),
    [
        (taking(Dict[str, Path]), {}, "on its own or in a list"),
        (taking(Union[Path, int]), {}, "on its own or in a list"),
        (taking(complex), {}, "`value` of the tool take: no program can make a complex"),
        (taking("Unknown"), {}, "Unknown"),
        (lambda *all: 0, {"name": "f"}, "names each"),
        (lambda a=print: 0, {"name": "f"}, "default of `a`"),
        (lambda: 0, {}, "<lambda>"),
        (lambda: 0, {"name": "read_file"}, "already"),
        (lambda: 0, {"name": "f", "effect": "reads"}, "not an effect"),
    ],
)
def test_a_wrong_declaration_is_refused(kit, function, keywords, said):
    with pytest.raises(scantpy.KitError, match=said):
        kit.tool(function, **keywords)


@pytest.mark.parametrize(
    "error",
    [
        KeyError("k"),
        KeyError(7),
        ValueError(),
        ValueError(1, 2),
        UnicodeDecodeError("utf-8", b"\xff", 0, 1, "invalid start byte"),
        ZeroDivisionError("no"),
        TimeoutError("slow"),
        StopIteration("end"),
        FileNotFoundError(2, "No such file or directory", "a"),
        Exception("é"),
    ],
    ids=repr,
)
def test_a_standard_exception_reaches_the_program(kit, error):
    @kit.tool(effect="read")
    def fail():
        raise error

    text = f"try:\n  fail()\nexcept {type(error).__name__} as e:\n  said = str(e)\nsaid"
    assert result_of(kit, text) == str(error)
    assert asyncio.run(kit.program(text).run_async()).result == str(error)
    assert kit.program("fail()").run().error.type == type(error).__name__


def test_another_exception_arrives_as_its_nearest_standard_class(kit):
    kit.tool(lambda: json.loads("{"), name="parse", effect="pure")
    kit.tool(lambda: object(), name="odd", effect="pure")
    error = kit.program("parse()").run().error
    assert error.type == "ValueError" and error.message.startswith("JSONDecodeError: Expecting")
    assert "odd() returned what is not data" in kit.program("odd()").run().error.message


def test_a_tool_can_end_the_run_and_no_program_can_catch_it(kit, root):
    @kit.tool(effect="pure")
    def end(well: bool):
        raise scantpy.Finish([1]) if well else scantpy.Denied("not today")

    text = "write_file('b', '')\ntry:\n  end(well)\nexcept Exception:\n  pass\nprint('after')"
    denied = kit.program(text, params={"well": False}).run()
    assert (denied.status, denied.error.message, denied.stdout) == ("denied", "not today", "")
    assert not (root / "b").exists()
    done = kit.program(text, params={"well": True}).run()
    assert (done.result, done.finished_by, done.stdout, done.committed) == ([1], "end", "", True)


@pytest.mark.parametrize("hint", [Path, Optional[Path], Union[str, Path], List[Path]])
def test_a_path_is_checked_against_the_scope(root, hint):
    kit = scantpy.Kit(cwd="src", read=["src/**"])
    kit.tool(taking(hint), effect="pure")
    (root / "src/link").symlink_to(root / "a.txt")
    wrap = (lambda path: [path]) if hint == List[Path] else (lambda path: path)
    assert kit.program(f"take({wrap('b')!r})").grade.reads == ["src/b"]
    assert result_of(kit, f"take({wrap('b')!r})") == repr(wrap(root.resolve() / "src/b"))
    for path in ["../a.txt", "link", "../../outside", ""]:
        computed = kit.program("take(json.loads(text))", params={"text": json.dumps(wrap(path))})
        assert computed.run().status == "denied" if path else computed.run().error


def test_a_tool_that_writes_needs_the_write_scope(root):
    kit = scantpy.Kit(write=["src/**"])
    kit.tool(taking(Path))
    assert kit.program("take('src/a')").grade.writes == ["src/a"]
    assert not kit.program("take('a.txt')").grade.allowed


def test_a_default_path_is_checked_too(root):
    def size(path: Path = Path("a.txt")):
        return path.stat().st_size

    for read, status in [("a.txt", "ok"), ("src/**", "denied")]:
        kit = scantpy.Kit(read=read)
        kit.tool(size, effect="read")
        assert kit.program("size()").run().status == status


def test_a_path_with_pending_edits_warns(kit):
    kit.tool(taking(Path), effect="read")
    for path, count in [("src/b", 1), ("src", 1), (".", 1), ("sr", 0), ("a.txt", 0)]:
        outcome = kit.program(f"write_file('src/b', '')\ntake({path!r})").run(dry_run=True)
        assert sum("without this program's edits" in said for said in outcome.warnings) == count


def test_a_deferred_call_follows_the_commit(kit, root):
    seen = []

    @kit.tool(deferred=True)
    async def comment(number: int, state: Literal["open", "shut"] = "open"):
        seen.append((root / "a.txt").read_text())
        return object() if number else 1 / number

    edit = "write_file('a.txt', 'two')\n"
    assert kit.program(edit + "comment(7, 'ajar')").run().error.type == "TypeError"
    plan = kit.program(edit + "comment(7)").run(dry_run=True).plan
    assert plan.deferred == [
        scantpy.DeferredCall("comment", {"number": 7, "state": "open"}, "queued")
    ]
    assert not seen and not kit.log().commits
    assert asyncio.run(kit.plan(plan.to_json()).apply_async()).deferred[0].state == "done"
    assert seen == ["two"]

    plan = kit.program("write_file('b', '')\ncomment(0)\ncomment(1)").run(dry_run=True).plan
    with pytest.raises(scantpy.Error, match="ZeroDivisionError") as raised:
        plan.apply()
    assert (raised.value.type, raised.value.applied.commit) == ("DeferredCallFailed", 2)
    assert [call.state for call in raised.value.applied.deferred] == ["failed", "skipped"]
