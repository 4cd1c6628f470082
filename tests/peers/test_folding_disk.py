"""A disk that ignores letter case and Unicode form, which FUSE makes of a plain folder."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

NAMES = ["a", "A", "caf\u00e9", "CAFE\u0301", "d", "D", "d/x", "D/X", "d/Y", "E/y", "e"]
HELPERS = """\
import os, shutil
from pathlib import Path
def attempt(action):
    try:
        print(action())
    except OSError:
        print("failed")
"""


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    backing, mount = tmp_path_factory.mktemp("backing"), tmp_path_factory.mktemp("mount")
    script = Path(__file__).with_name("folding_disk.py")
    env = os.environ | {"FUSE_LIBRARY_NAME": "fuse3"}
    server = subprocess.Popen([sys.executable, script, backing, mount], env=env)
    while not mount.is_mount():
        assert server.poll() is None, "the disk could not be mounted; install fuse3"
        time.sleep(0.05)
    yield mount
    subprocess.run(["fusermount3", "-uz", mount], check=True)
    server.wait()


def fill(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def tree(root):
    found = {str(path.relative_to(root)): path for path in root.rglob("*")}
    return {
        name: path.read_text() if path.is_file() else None
        for name, path in found.items()
        if not name.startswith(".scantpy")
    }


@pytest.fixture
def run(scantpy):
    def call(root, *words):
        return subprocess.run([scantpy, *words], cwd=root, capture_output=True, text=True)

    return call


@pytest.mark.parametrize(
    ("flag", "program"),
    [
        ("--read=!.env", "print(read_file('.ENV'))"),
        ("--read=!.ENV", "print(read_file('.env'))"),
        ("--read=!**/*.PEM", "print(read_file('Keys/a.pem'))"),
        ("--read=!keys", "copy_file('KEYS/a.pem', 'out')"),
        ("--read=!caf\u00e9", "print(read_file('cafe\u0301'))"),
        ("--write=!.env", "write_file('.ENV', 'x')"),
        ("--write=!new", "write_file('NEW/a', 'x')"),
        ("--write=!keys", "move_file('open', 'KEYS/b')"),
        ("--write=KEYS/*", "write_file('KEYS/a.pem', 'x')"),
    ],
)
def test_a_scope_stops_every_spelling(disk, run, tmp_path, flag, program):
    files = {".env": "secret", "keys/a.pem": "secret", "caf\u00e9": "secret", "open": ""}
    root = fill(disk / tmp_path.name, files)
    before = tree(root)
    done = run(root, "run", "-c", program, flag)
    assert (done.returncode, done.stdout, tree(root)) == (4, "", before), done.stderr


def test_a_walk_passes_over_an_excluded_spelling(disk, run, tmp_path):
    program = "print([found.file for found in search('x').matches])"
    files = {"BUILD/a": "x", "b": "x"}
    for root, found in [(disk / tmp_path.name, ["b"]), (tmp_path, ["BUILD/a", "b"])]:
        done = run(fill(root, files), "run", "-c", program, "--read=!build")
        assert done.stdout == f"{found}\n"


def test_a_change_is_named_as_the_disk_spells_it(disk, run, tmp_path):
    root = fill(disk / tmp_path.name, {"Docs/README.md": "a"})
    done = run(root, "run", "-c", "edit_file('docs/readme.md', 'a', 'b')")
    assert "modified Docs/README.md" in done.stderr
    assert tree(root) == {"Docs": None, "Docs/README.md": "b"}


def test_a_folder_is_renamed_to_another_case_by_a_plan(disk, run, tmp_path):
    root = fill(disk / tmp_path.name, {"Src/a/x": "1", "Src/y": "2"})
    program = "move_file('Src', 'src', recursive=True)\nprint(find_files('**'))"
    done = run(root, "run", "-c", program, "--plan", tmp_path / "plan")
    assert done.stdout == "['src/a/x', 'src/y']\n", done.stderr
    assert run(root, "apply", tmp_path / "plan").returncode == 0
    assert tree(root) == {"src": None, "src/a": None, "src/a/x": "1", "src/y": "2"}


def test_a_plan_leaves_a_later_folder_in_another_case_alone(disk, run, tmp_path):
    root = fill(disk / tmp_path.name, {"a": ""})
    run(root, "run", "-c", "write_file('new/a', '')", "--plan", tmp_path / "plan")
    (root / "NEW").mkdir()
    assert run(root, "apply", tmp_path / "plan").returncode == 6
    assert tree(root) == {"a": "", "NEW": None}


def test_later_work_goes_back_with_a_folder_that_changed_case(disk, run, tmp_path):
    root = fill(disk / tmp_path.name, {"src/a/x": "1"})
    run(root, "run", "-c", "move_file('src', 'SRC', recursive=True)")
    later = tree(fill(root, {"SRC/a/y": "2", "SRC/b/z": "3"}))
    undone = run(root, "undo")
    files = {"src/a/x": "1", "src/a/y": "2", "src/b/z": "3"}
    assert tree(root) == files | dict.fromkeys(["src", "src/a", "src/b"]), undone.stderr
    redone = run(root, "redo")
    assert tree(root) == later, redone.stderr


@pytest.mark.parametrize(
    ("program", "later"),
    [("delete_file('a')", "A"), ("delete_file('a'); write_file('A/x', '')", "A/y")],
)
def test_later_work_in_another_case_stops_an_undo_unless_forced(
    disk, run, tmp_path, program, later
):
    root = fill(disk / tmp_path.name, {"a": "old"})
    run(root, "run", "-c", program)
    before = tree(fill(root, {later: "later"}))
    assert "--force" in run(root, "undo").stderr
    assert tree(root) == before
    forced = run(root, "undo", "--force")
    assert list(tree(root).values()) == ["old"], forced.stderr


def test_a_patch_renames_a_file_to_another_case(disk, run, tmp_path):
    patch = "*** Begin Patch\n*** Update File: a\n*** Move to: A\n@@\n-1\n+2\n*** End Patch\n"
    root = fill(disk / tmp_path.name, {"a": "1\n"})
    done = run(root, "run", "-c", f"apply_patch({patch!r})")
    assert tree(root) == {"A": "2\n"}, done.stderr
    exact = fill(tmp_path, {"a": "1\n", "A": ""})
    assert "A exists" in run(exact, "run", "-c", f"apply_patch({patch!r})").stderr


@pytest.mark.parametrize("line", ["mv a A", "mv d D"])
def test_a_move_to_another_case_is_left_to_the_real_mv(disk, run, tmp_path, line):
    """Apple's renames, and GNU's refuses."""
    root = fill(disk / tmp_path.name, {"a": "", "d/x": ""})
    assert "left to the shell" in run(root, "run", "--shell", "-c", line).stderr


@pytest.mark.parametrize(
    ("name", "cause"), [("A", "A is a on this disk"), ("link", "link is read-only, linked")]
)
def test_a_patch_tells_another_spelling_from_a_link(disk, run, tmp_path, name, cause):
    root = fill(disk / tmp_path.name, {"a": "1\n"})
    (root / "link").symlink_to("a")
    line = f"patch -p0 <<'E'\n--- {name}\n+++ {name}\n@@ -1 +1 @@\n-1\n+2\nE"
    said = run(root, "run", "--shell", "-c", line).stderr
    assert "left to the shell" in said
    assert cause in said
    assert (root / "a").read_text() == "1\n"


def action(rng, number):
    one, other = (ascii(rng.choice(NAMES)) for _ in range(2))
    return rng.choice(
        [
            f"Path({one}).write_text('{number}')",
            f"Path({one}).read_text()",
            f"os.path.exists({one})",
            f"os.remove({one})",
            f"os.mkdir({one})",
            f"shutil.rmtree({one})",
            f"os.rename({one}, {other})",
            f"os.rename({one}, {one}.swapcase())",
            f"sorted(os.listdir({one}))",
        ]
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("SCANTPY_SEEDS", 20))))
def test_a_program_does_what_cpython_does_and_is_undone(disk, run, rng, seed):
    files = {"a": "a", "caf\u00e9": "c", "d/x": "x", "e/Y": "y"}
    ours, theirs = (fill(disk / f"{side}{seed}", files) for side in ("ours", "theirs"))
    before = tree(ours)
    assert before.items() > files.items()
    program = HELPERS
    # Only what CPython can do is kept, since a write here makes the folders that it lacks.
    printed = ""
    for number in range(12):
        line = f"attempt(lambda: {action(rng, number)})\n"
        words = [sys.executable, "-S", "-c", HELPERS + line]
        said = subprocess.run(words, cwd=theirs, capture_output=True, text=True, check=True).stdout
        if said != "failed\n" or "read_text" in line:
            program, printed = program + line, printed + said
    done = run(ours, "run", "--fix", "-c", program)
    assert (done.returncode, done.stdout) == (0, printed), program + done.stderr
    assert tree(ours) == tree(theirs), program
    undone = run(ours, "undo")
    assert tree(ours) == before, program + undone.stderr
