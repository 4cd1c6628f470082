"""Real MCP servers from PyPI and npm, as tools of a kit. `.ci/run` installs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

NPM = Path(__file__).resolve().parents[2] / "target/servers/node_modules/.bin"


@pytest.fixture
def with_server(scantpy, tmp_path):
    """Syncs a kit with this server, and runs a program. Gives the outcome."""
    root = tmp_path / "root"
    root.mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), str(NPM), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "XDG_STATE_HOME": str(tmp_path / "state")}

    def call(*words):
        done = subprocess.run([scantpy, *words], cwd=root, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(table, program):
        (root / "k.toml").write_text(f"name = 'k'\nextends = 'edit'\n[server.real]\n{table}")
        call("kit", "sync", "k.toml")
        return json.loads(call("run", "--kit=k.toml", "--json", "--timeout=120", "-c", program))

    return run


def test_time(with_server):
    table = "command = ['mcp-server-time']\ntools = { convert_time = 'read' }"
    program = """
found = convert_time("UTC", "12:00", target_timezone="Asia/Tokyo")
try:
    convert_time("Nowhere/Land", "12:00", "UTC")
except RuntimeError as error:
    print(found["target"]["datetime"][11:], "Nowhere/Land" in str(error))
"""
    outcome = with_server(table, program)
    assert outcome["stdout"] == "21:00:00+09:00 True\n"
    assert outcome["grade"]["external"] == []


def test_git(with_server, tmp_path):
    git = ["git", "-C", tmp_path / "root"]
    subprocess.run([*git, "init", "-q"], check=True)
    table = """
command = ['mcp-server-git', '--repository', '.']
cwd = '.'
tools = { git_status = 'read', git_add = 'write' }
"""
    outcome = with_server(table, "git_add('.', ['k.toml'])\ngit_status('.')")
    assert "new file:   k.toml" in outcome["result"]
    assert outcome["grade"]["external"] == ["git_add"]
    assert subprocess.check_output([*git, "ls-files"]) == b"k.toml\n"


def test_memory(with_server, tmp_path):
    table = f"""
command = ['mcp-server-memory']
env = {{ MEMORY_FILE_PATH = '{tmp_path}/memory.jsonl' }}
tools = {{ create_entities = 'write', search_nodes = 'read' }}
"""
    remember = "create_entities({'name': n, 'entityType': 't', 'observations': []} for n in 'éb')"
    with_server(table, remember)
    with_server(table, "write_file('found', search_nodes('é')['entities'][0]['name'])")
    assert (tmp_path / "root/found").read_text() == "é"


def test_everything(with_server):
    table = """
command = ['mcp-server-everything', 'stdio']
tools = { echo = 'read', get-sum = 'read', get-tiny-image = 'read' }
"""
    program = """
long = "é" * 500_000
[long in echo(long), get_sum(1, 2.5), [block["type"] for block in get_tiny_image()]]
"""
    is_whole, total, blocks = with_server(table, program)["result"]
    assert is_whole and "3.5" in total and "image" in blocks
