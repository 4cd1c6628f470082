"""The wheel, installed outside the checkout, passes tests/package on each CPython that matters."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from conftest import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
CLAIMED = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
# 3.14 is the first that checks which stack it is called on.
TRIED = sorted({CLAIMED[0], "3.14", CLAIMED[-1]})
PYTEST = ["pytest", "-q", "-p", "no:cacheprovider"]
FRAMEWORKS = REPOSITORY / "tests/package/test_frameworks.py"


@pytest.fixture(scope="module")
def wheel(scantpy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = ["maturin", "build", "--profile=dev", "--compression-level=1", "--out", folder]
    env = os.environ | {"SCANTPY_WHEEL_BINARY": scantpy}
    subprocess.run([sys.executable, "-m", *build], cwd=REPOSITORY, env=env, check=True)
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
    env = os.environ | env | {"PATH": f"{programs}{os.pathsep}{os.defpath}"}
    subprocess.run([python, "-m", *words], cwd=cwd, env=env, check=True)


@pytest.mark.parametrize("version", TRIED)
def test_the_package_and_the_command_line(wheel, version, tmp_path):
    subprocess.run([cpython(version), "-m", "venv", tmp_path / "env"], check=True)
    programs = tmp_path / "env/bin"
    subprocess.run([programs / "pip", "install", "-q", "--no-compile", wheel, "pytest"], check=True)
    tests = [*PYTEST, FRAMEWORKS.parent, f"--ignore={FRAMEWORKS}"]
    run_module(programs / "python", *tests, cwd=tmp_path, programs=programs)


@pytest.mark.parametrize(
    "words",
    [[*PYTEST, FRAMEWORKS], ["mypy.stubtest", "scantpy._native"]],
    ids=["frameworks", "stubs"],
)
def test_with_the_packages_of_this_environment(wheel, words, tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-qt", site, wheel], check=True)
    run_module(sys.executable, *words, cwd=tmp_path, programs=site / "bin", PYTHONPATH=str(site))
