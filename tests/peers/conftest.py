"""Tests against other programs: CPython 3.13, lackpy, DuckDB, the MCP client and a browser."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SEED = os.environ.get("SCANTPY_SEED", "1")

# One line, so that both programs number their lines alike.
IMPORTS = (
    "import base64, collections, csv, fnmatch, html, io, itertools, json, math, os, re, string, "
    "binascii, datetime, decimal, hashlib, statistics, zlib, "
    "configparser, xml.etree.ElementTree, yaml, "
    "copy, dataclasses, functools, "
    "textwrap, tomllib; from pathlib import Path"
)
SHOW = """
def show(compute):
    try:
        print(repr(compute()))
    except Exception as error:
        print(type(error).__name__, repr(str(error)))
"""


def pytest_configure() -> None:
    if sys.version_info[:2] != (3, 13):
        raise pytest.UsageError("these tests compare with CPython 3.13; run them on it")
    os.environ["SCANTPY_LOG"] = "off"


@pytest.fixture(scope="session")
def scantpy() -> str:
    """The binary under test: $SCANTPY, or else the debug build."""
    binary = Path(os.environ.get("SCANTPY", REPOSITORY / "target/debug/scantpy"))
    assert binary.is_file(), f"{binary} is missing; run `cargo build`"
    return str(binary.resolve())


@pytest.fixture
def rng(request):
    return random.Random(f"{SEED} {request.node.name}")


@pytest.fixture
def agree(scantpy, tmp_path):
    """Asserts that both interpreters print the same line for each expression."""

    def check(expressions, prelude="", *flags):
        expressions = list(expressions)
        program = tmp_path / "program.py"
        lines = [SHOW, prelude, *(f"show(lambda: {each})" for each in expressions)]

        def output(first_line, *command):
            program.write_text("\n".join([first_line, *lines]), encoding="utf-8")
            done = subprocess.run([*command, program], cwd=tmp_path, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()[-2000:]
            return done.stdout.decode().split("\n")[:-1]

        ours = output("", scantpy, "run", *flags)
        theirs = output(IMPORTS, sys.executable, "-X", "utf8", "-W", "ignore")
        wrong = [
            f"{each}\n  scantpy: {got[:300]}\n  CPython: {wanted[:300]}"
            for each, got, wanted in zip(expressions, ours, theirs, strict=True)
            if got != wanted
        ]
        if wrong:
            pytest.fail(f"{len(wrong)} differ:\n" + "\n".join(wrong[:12]), pytrace=False)

    return check


@pytest.fixture
def agree_on(agree):
    """As `agree`, for the function `attempt` that `prelude` defines and each tuple of arguments."""
    return lambda prelude, cases, *flags: agree(
        (f"attempt(*{case!a})" for case in cases), prelude, *flags
    )
