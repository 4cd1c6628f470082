"""The example harness, the manual's examples, and the installed command line."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import REPOSITORY

HARNESS = [sys.executable, REPOSITORY / "examples/python/approve.py"]
RENAME = REPOSITORY / "examples/rename_symbol.py"


def is_renamed(root):
    return "def format_price(" in (root / "src/shop/utils.py").read_text()


def test_the_command_line_is_the_native_binary(root):
    assert Path(shutil.which("scantpy")).parent == Path(sys.executable).parent
    with open(shutil.which("scantpy"), "rb") as binary:
        assert binary.read(2) != b"#!"
    subprocess.run(["scantpy", "run", RENAME], check=True)
    assert is_renamed(root)


def test_the_harness_runs_a_read_without_asking(root, tmp_path):
    (tmp_path / "read.py").write_text("print(open('a.txt').read().upper(), end='')")
    command = [*HARNESS, tmp_path / "read.py"]
    assert subprocess.check_output(command, stdin=subprocess.DEVNULL) == b"ONE\n"


@pytest.mark.parametrize("answer", ["y", "n"])
def test_the_harness_lands_only_what_is_approved(root, answer):
    done = subprocess.run([*HARNESS, RENAME], input=answer, capture_output=True, text=True)
    assert "+def format_price(" in done.stdout
    assert is_renamed(root) == (done.returncode == 0) == (answer == "y")


def test_a_program_cannot_hide_its_diff_from_the_harness(root, tmp_path):
    (tmp_path / "hide.py").write_text("print('\\x1b[8m')\nwrite_file('b', 'x\\r\\x1b[2K')")
    done = subprocess.run([*HARNESS, tmp_path / "hide.py"], input=b"n", capture_output=True)
    assert b"\x1b" not in done.stdout and b"+x\\r\\x1b[2K" in done.stdout


def blocks(page, language):
    """test_frameworks.py runs those that need a model."""
    text = (REPOSITORY / "docs" / page).read_text().partition("\n## Frameworks")[0]
    found = re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


def test_the_manuals_examples_run(root):
    """Each goes on from the one before."""
    program = "\n".join(blocks("python.md", "py") + blocks("library.md", "py"))
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_guides_steps_print_what_is_shown(tmp_path):
    """The file grows by a step and is run again, as a reader does. `...` stands for any lines."""
    # test_wheel.py has done the first.
    _install, copy = blocks("guide-python.md", "sh")
    steps, outputs = blocks("guide-python.md", "py"), blocks("guide-python.md", "text")
    assert len(steps) == len(outputs)
    env = dict(os.environ, HOME=str(tmp_path))
    folder = subprocess.check_output(["sh", "-ec", f"{copy}pwd"], cwd=REPOSITORY, env=env)
    harness = Path(os.fsdecode(folder.strip()), "harness.py")
    for count in range(1, len(steps) + 1):
        harness.write_text("\n".join(steps[:count]))
        printed = subprocess.check_output([sys.executable, harness], cwd=harness.parent, text=True)
        shown = "(.*\n)*".join(map(re.escape, "".join(outputs[:count]).split("...\n")))
        assert re.fullmatch(shown, re.sub(" +\n", "\n", printed)), printed
