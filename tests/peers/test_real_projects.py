"""The main job, on source distributions from PyPI."""

import ast
import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from conftest import REPOSITORY

RENAME = r"""
for path in find_files("**/*.py", containing=r"\bforce_str\b"):
    write_file(path, re.sub(r"\bforce_str\b", "coerce_str", read_file(path)))
"""


def unpack(name, version, folder):
    cache = REPOSITORY / "target/sdists"
    archive = cache / f"{name}-{version}.tar.gz"
    if not archive.exists():
        download = ["download", "-q", "--no-deps", "--no-binary", name, f"{name}=={version}"]
        subprocess.run([sys.executable, "-m", "pip", *download, "-d", cache], check=True)
    with tarfile.open(archive) as opened:
        opened.extractall(folder, filter="data")
    return folder / f"{name}-{version}"


def tree(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".scantpy" not in path.parts)
    return {path.relative_to(root): (path.read_bytes(), path.stat().st_mode) for path in files}


def run(scantpy, root, program, *flags):
    command = [scantpy, "run", "-c", program, *flags]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


def test_a_rename_over_django_is_cpythons(scantpy, tmp_path):
    root = unpack("django", "5.2.20", tmp_path)
    before = tree(root)
    expected = {
        path: (re.sub(r"\bforce_str\b", "coerce_str", content.decode()).encode(), mode)
        if path.suffix == ".py" and b"force_str" in content
        else (content, mode)
        for path, (content, mode) in before.items()
    }
    assert expected != before

    assert run(scantpy, root, RENAME + "raise ValueError").returncode == 1
    assert tree(root) == before
    assert run(scantpy, root, RENAME).returncode == 0
    assert tree(root) == expected


def test_pytest_decides_whether_an_edit_stays(scantpy, tmp_path):
    root = unpack("inflection", "0.5.1", tmp_path)
    before = tree(root)
    kit = tmp_path / "kit.toml"
    kit.write_text(f"""
name = "here"
extends = "{REPOSITORY}/examples/kits/pytest-project.toml"
[sandbox]
folders = ["{sys.prefix}", "{sys.base_prefix}"]
env.PATH = "{Path(sys.executable).parent}"
""")
    module = Path("inflection/__init__.py")

    def edit(old, new):
        program = f"""
edit_file("{module}", {old!r}, {new!r}, replace_all=True)
tests = run_tests()
assert tests.passed, tests.output
"""
        return run(scantpy, root, program, "--kit", kit)

    broken = edit(".lower()", ".upper()")
    assert (broken.returncode, "1 failed" in broken.stderr) == (1, True), broken.stderr
    assert tree(root) == before

    renamed = edit("_irregular(", "_add_irregular(")
    assert renamed.returncode == 0, renamed.stderr
    content, mode = before[module]
    assert tree(root) == before | {
        module: (content.replace(b"_irregular(", b"_add_irregular("), mode)
    }


def test_a_package_passes_its_tests_after_rename_symbol(scantpy, tmp_path):
    root = unpack("sqlparse", "0.5.3", tmp_path)

    def tests():
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
        ran = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stdout
        return re.search(r"(\d+) passed", ran.stdout)[1]

    passed, before = tests(), tree(root)
    # `parse` is also a word of its comments, docstrings and messages.
    program = "sum(rename_symbol(p, 'parse', 'read_sql_text') for p in find_files('**/*.py'))"
    renamed = run(scantpy, root, program, "--json")
    outcome = json.loads(renamed.stdout)
    assert outcome["result"] > 100, renamed.stderr
    assert outcome["warnings"] == []
    assert tests() == passed

    after = tree(root)
    texts = [content for content, _ in after.values()]
    assert sum(text.count(b"read_sql_text") for text in texts) == outcome["result"]
    assert any(re.search(rb"\bparse\b", after[path][0]) for path in after if path.suffix == ".py")
    assert {p: (c.replace(b"read_sql_text", b"parse"), m) for p, (c, m) in after.items()} == before


def has_a_lone_generator(call):
    arguments = ast.parse(f"({call})", mode="eval").body.args
    return [type(argument) for argument in arguments] == [ast.GeneratorExp]


@pytest.mark.parametrize(
    "pattern",
    ["isinstance($A, $B)", "$A.$B($$$C)", "if $A is None: $$$B", "self.$A = $A", "ttype"],
)
def test_find_code_has_the_matches_of_ast_grep(scantpy, tmp_path, pattern):
    root = unpack("sqlparse", "0.5.3", tmp_path)
    program = f"[[m.file, m.line_number, m.text] for m in find_code({pattern!r}).matches]"
    ours = json.loads(run(scantpy, root, program, "--json").stdout)["result"]
    peer = Path(sys.executable).with_name("ast-grep")
    command = [peer, "run", "-l", "python", "-p", pattern, "--json", "."]
    found = json.loads(subprocess.run(command, cwd=root, capture_output=True, check=True).stdout)
    theirs = [[m["file"], m["range"]["start"]["line"] + 1, m["text"]] for m in found]
    # ast-grep takes a lone generator for no argument, and so misses `f(x for x in y)`.
    missed = [match for match in ours if match not in theirs and has_a_lone_generator(match[2])]
    assert theirs and sorted(ours) == sorted(theirs + missed)
