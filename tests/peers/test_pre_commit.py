"""The hooks of `.pre-commit-hooks.yaml`, as real pre-commit runs them at `git commit`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import REPOSITORY

KIT = "name = 'release'\nextends = 'edit'\n[tool.run_tests]\ncommand = ['pytest']\n"
KIT_FILE = ".scantpy/kits/release.toml"
UPDATE = ["grade", "jobs", "--snapshot", "grades.toml", "--kit", "release", "--update"]
CONFIG = """repos:
  - repo: {hooks}
    rev: {rev}
    hooks:
      - id: scantpy-grades
        files: ^jobs/
        args: [--snapshot, grades.toml, --kit, release]
      - id: scantpy-kit-check
"""


class Checkout:
    def __init__(self, folder: Path, env: dict[str, str]) -> None:
        folder.mkdir()
        self.folder, self.env = folder, env
        self.run("git", "init", "-q").check_returncode()

    def run(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True, text=True)

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def commit(self, files: dict[str, str]) -> str | None:
        """What the hooks said, if they stopped the commit."""
        self.write(files)
        self.run("git", "add", "-A").check_returncode()
        done = self.run("git", "commit", "-m", "change")
        return done.stdout + done.stderr if done.returncode else None


@pytest.fixture
def project(scantpy: str, tmp_path: Path) -> Checkout:
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/scantpy").symlink_to(scantpy)
    (tmp_path / ".gitconfig").write_text("[user]\nname = n\nemail = n@example.com\n")
    env = {"HOME": str(tmp_path), "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    hooks = Checkout(tmp_path / "hooks", env)
    shutil.copy(REPOSITORY / ".pre-commit-hooks.yaml", hooks.folder)
    assert hooks.commit({}) is None
    rev = hooks.run("git", "rev-parse", "HEAD").stdout.strip()

    project = Checkout(tmp_path / "project", env)
    project.run(sys.executable, "-m", "pre_commit", "install").check_returncode()
    project.write({f"jobs/{n}.py": f"write_file('out/{n}', '')\n" for n in range(20)})
    project.write({KIT_FILE: KIT, "src/app.py": "import socket\n"})
    project.run("scantpy", *UPDATE).check_returncode()
    config = CONFIG.format(hooks=hooks.folder, rev=rev)
    assert project.commit({".pre-commit-config.yaml": config}) is None
    return project


def test_a_program_is_stopped_only_when_its_grade_changes(project: Checkout) -> None:
    assert project.commit({"jobs/1.py": "write_file('out/1', 'new')\n"}) is None
    said = project.commit({"jobs/1.py": "delete_file('LICENSE')\n", "jobs/new.py": "folder\n"})
    assert said and "jobs/1.py got wider" in said and "`folder` is not defined" in said
    assert "gone" not in said
    project.run("scantpy", *UPDATE).check_returncode()
    assert project.commit({}) is None


def test_a_deleted_program_is_noticed(project: Checkout) -> None:
    (project.folder / "jobs/2.py").unlink()
    assert "jobs/2.py is gone" in (project.commit({}) or "")


@pytest.mark.parametrize(
    ("kit", "expected"),
    [
        (KIT.replace("pytest", "sh"), "the tool run_tests changed"),
        ("write = ['docs/**']\n" + KIT, "jobs/19.py is refused"),
        ("wirte = []\n" + KIT, "hook id: scantpy-kit-check"),
    ],
)
def test_a_change_to_the_kit_alone_is_noticed(project: Checkout, kit: str, expected: str) -> None:
    assert expected in (project.commit({KIT_FILE: kit}) or "")
