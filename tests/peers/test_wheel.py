"""The wheel, installed outside the checkout, passes tests/package on each CPython that matters."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import pytest

from conftest import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
CLAIMED = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
# 3.14 is the first that checks which stack it is called on.
TRIED = sorted({CLAIMED[0], "3.14", CLAIMED[-1]})
PYTEST = ["pytest", "-q", "-p", "no:cacheprovider"]
FRAMEWORKS = REPOSITORY / "tests/package/test_frameworks.py"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """It is made from the sdist as `pip install` would make it, but is not optimised."""
    folder = tmp_path_factory.mktemp("dist")
    where = {"cwd": REPOSITORY, "programs": Path(sys.executable).parent}
    run_module(sys.executable, "maturin", "sdist", "--out", folder, **where)
    [sdist] = folder.glob("*.tar.gz")
    # In the same place each time, and with new times, so that cargo builds just what it must.
    sources = REPOSITORY / "target/sdist"
    shutil.rmtree(sources, ignore_errors=True)
    with tarfile.open(sdist) as archive:
        archive.extractall(sources, filter=lambda member, _: member.replace(mtime=None))
    run_module(
        sys.executable,
        *["pip", "wheel", "--no-build-isolation", "--no-deps", "-w", folder, *sources.iterdir()],
        MATURIN_PEP517_ARGS="--profile=dev --compression-level=1",
        CARGO_TARGET_DIR=str(REPOSITORY / "target"),
        **where,
    )
    [wheel] = folder.glob("*.whl")
    assert f"-cp{CLAIMED[0].replace('.', '')}-abi3-" in wheel.name
    assert PROJECT["requires-python"] == f">={CLAIMED[0]}"
    return wheel


def cpython(version):
    """One on PATH that works, or else conda-forge's, which is kept in target/pythons."""
    home = REPOSITORY / "target/pythons" / version
    if not (home / "bin/python").exists():
        found = shutil.which(f"python{version}")
        if found and subprocess.run([found, "-V"], capture_output=True).returncode == 0:
            return found
        assert shutil.which("micromamba"), f"install python{version} or micromamba"
        create = ["micromamba", "create", "-yq", "-p", home, "-c", "conda-forge"]
        subprocess.run([*create, f"python={version}"], check=True)
    return home / "bin/python"


def run_module(python, *words, cwd, programs, **env):
    env = os.environ | env | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([python, "-m", *words], cwd=cwd, env=env, check=True)


@pytest.mark.parametrize("version", TRIED)
def test_the_package_and_the_command_line(wheel, version, tmp_path):
    subprocess.run([cpython(version), "-m", "venv", tmp_path / "env"], check=True)
    programs = tmp_path / "env/bin"
    subprocess.run([programs / "pip", "install", "-q", "--no-compile", wheel, "pytest"], check=True)
    tests = [*PYTEST, FRAMEWORKS.parent, f"--ignore={FRAMEWORKS}"]
    run_module(programs / "python", *tests, cwd=tmp_path, programs=programs)


@pytest.fixture(scope="module")
def run_here(wheel, tmp_path_factory):
    """Runs a module of this environment, which has the frameworks and mypy, beside the package."""
    site = tmp_path_factory.mktemp("here") / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-qt", site, wheel], check=True)
    where = {"cwd": site.parent, "programs": site / "bin", "PYTHONPATH": str(site)}
    return lambda *words: run_module(sys.executable, *words, **where)


def test_the_frameworks(run_here):
    run_here(*PYTEST, FRAMEWORKS)


def test_the_types_are_those_of_the_package(run_here, tmp_path):
    # stubtest takes an alias of a `Literal` for one of a `Union`.
    (tmp_path / "aliases").write_text("scantpy._records.Status\nscantpy._tools.Effect\n")
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\n[mypy-smolagents.*]\nfollow_untyped_imports = True\n"
    )
    flags = ["--allowlist", tmp_path / "aliases", "--mypy-config-file", tmp_path / "mypy.ini"]
    run_here("mypy.stubtest", "scantpy", *flags)
