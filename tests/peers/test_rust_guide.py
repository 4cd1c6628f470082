"""The Rust guide's first step makes a crate. Its programs are doctests."""

import json
import re
import subprocess

from conftest import REPOSITORY


def test_the_crate_gets_scantpy_without_the_command_line(tmp_path):
    page = (REPOSITORY / "docs/guide-rust.md").read_text()
    [step] = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    (tmp_path / "scantpy").symlink_to(REPOSITORY)
    script = f"{step}cargo metadata --no-deps --format-version 1"
    [crate] = json.loads(subprocess.check_output(["sh", "-ec", script], cwd=tmp_path))["packages"]
    scantpy, tempfile = crate["dependencies"]
    assert [scantpy["name"], tempfile["name"]] == ["scantpy", "tempfile"]
    assert scantpy["features"] == ["code"] and not scantpy["uses_default_features"]
