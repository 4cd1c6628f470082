"""Each program of tests/fix/corpus, run with --fix, leaves the output and the files that CPython does."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[1] / "fix/corpus"

STDIN = b"""{"total": 2, "items": [
  {"name": "first", "state": "open", "tags": ["a", "b"]},
  {"name": "second", "tags": []}]}
"""

FILES = {
    ".gitignore": b"build/\nnode_modules/\n__pycache__/\n",
    "README.md": b"# Demo\n\nVersion 1.0.0, see the docs.\n",
    "CHANGELOG.md": b"## 1.0.0\n",
    "package.json": '{"name": "d\xe9mo", "scripts": {}, "dependencies": {"z": "^2"}}\n'.encode(),
    "pyproject.toml": b'[project]\nversion = "1.0.0"\n',
    "app.yaml": b"image: {name: app, tag: v1}  # pinned\non: [push]\n",
    "pom.xml": b'<project xmlns="urn:pom">\n  <!-- keep -->\n  <version>1</version>\n</project>\n',
    "setup.cfg": b"[metadata]\nName = demo\nversion: 1.0.0\nrequires =\n    a\n    b\n",
    "data/latin.xml": b'<?xml version="1.0" encoding="ISO-8859-1"?>\n<a>caf\xe9</a>',
    "run.sh": b"#!/bin/sh\necho run\n",
    "conflict.txt": b"top\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\nend\n",
    "dos.txt": b"one\r\ntwo\r\n",
    "latin.txt": b"caf\xe9\n",
    "logo.png": b"\x89PNG\0\0\xff\xfe",
    "src/app.py": b"import os\nVERSION = '1.0.0'\nclass Loader:\n    pass\ndef load(path):\n    return old_name(path)\n",
    "src/util.py": b"# old_name lives here\ndef old_name(path):\n    return path\n",
    "src/.hidden.py": b"old_name = 1\n",
    "src/pkg/__init__.py": b"",
    "src/pkg/models.py": b"from ..util import old_name\n",
    "src/__pycache__/app.pyc": b"\xcb\r\r\n\0\0",
    ".config/tool.py": b"x = 1\n",
    "build/gen.py": b"old_name()\n",
    "node_modules/x/index.js": b"old_name\n",
    "docs/a.md": b"# Alpha\ntext\n",
    "docs/b.md": b"# Beta\n",
    "docs/guide/c.md": b"# Gamma\n",
    "data/rows.csv": b"name,n\na,1\nb,2\n",
    "data/events.jsonl": b'{"kind": "a"}\n\n{"kind": "b"}\n',
    "locales/en.json": b'{"title": "Hello"}\n',
    "locales/de.json": '{"title": "Gr\xfc\xdfe"}\n'.encode(),
    "web/App.tsx": b"function App() { return <p>{1}</p> }\nexport default App\n",
    "web/[id].tsx": b"",
}


def programs():
    for topic in sorted(CORPUS.glob("*.txt")):
        parts = re.split(r"^#### (.*)\n", topic.read_text(encoding="utf-8"), flags=re.M)
        for name, text in zip(parts[1::2], parts[2::2], strict=True):
            yield pytest.param(text, id=f"{topic.stem}: {name}")


def entry(path):
    if path.is_symlink():
        return path.readlink()
    return None if path.is_dir() else (path.read_bytes(), path.stat().st_mode)


def outcome(command, root):
    """Runs a command on a fresh tree, and gives its exit code, its output, the tree and its errors."""
    shutil.rmtree(root, ignore_errors=True)
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    (root / "run.sh").chmod(0o755)
    (root / "empty").mkdir()
    (root / "link.md").symlink_to("docs/a.md")
    (root / "broken").symlink_to("nowhere")
    ran = subprocess.run(
        command, cwd=root, input=STDIN, capture_output=True, timeout=60, check=False
    )
    shutil.rmtree(root / ".scantpy", ignore_errors=True)
    tree = {str(path.relative_to(root)): entry(path) for path in root.rglob("*")}
    return ran.returncode, ran.stdout.decode(), tree, ran.stderr.decode()


@pytest.mark.parametrize("flags", [[], ["--root", "..", "--cwd", "root"]], ids=["top", "below"])
@pytest.mark.parametrize("text", list(programs()))
def test_a_fixed_program_does_what_cpython_does(scantpy, tmp_path, text, flags):
    root = tmp_path.resolve() / "root"
    text = text.replace("/ROOT", str(root))
    code, stdout, tree, errors = outcome([sys.executable, "-X", "utf8", "-c", text], root)
    assert "Traceback" not in errors, errors
    ours = [scantpy, "run", "--fix", *flags, "-c", text]
    our_code, our_stdout, our_tree, errors = outcome(ours, root)
    assert our_code == code, errors
    assert our_stdout == stdout, errors
    assert our_tree == tree
