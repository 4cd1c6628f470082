"""Tests of `import scantpy`. tests/peers/test_wheel.py installs the wheel and runs them."""

import faulthandler
import shutil
from pathlib import Path

import pytest

import scantpy

REPOSITORY = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def no_hang():
    faulthandler.dump_traceback_later(120, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A copy of examples/shop, which is also the current folder."""
    root = shutil.copytree(REPOSITORY / "examples/shop", tmp_path / "shop")
    (root / "a.txt").write_text("one\n")
    monkeypatch.chdir(root)
    monkeypatch.setenv("SCANTPY_LOG", "off")
    return root


@pytest.fixture
def kit(root):
    return scantpy.Kit("edit", root)


def result_of(kit, text, **keywords):
    outcome = kit.program(text, **keywords).run()
    assert outcome.error is None, outcome.error.report
    return outcome.result
