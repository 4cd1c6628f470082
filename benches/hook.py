"""What the hook adds to a shell line in Claude Code: its own call, and its stub in the shell."""

import json
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import REPOSITORY, SCANTPY, Job, Row, compare, duration

# The shell runs `true` for each, so that only what scantpy adds is left.
LINES = {
    "a line with no edit": "git status --short && cargo test 2>&1 | tail -n 20",
    "a line that reads with sed and writes a log": "sed -n 1,40p Cargo.toml && make > make.log",
    "a line that runs Python, with no edit": "cd tests && python3 -m pytest -q 2>&1 | tail -n 20",
    "a line whose script is left to Python": "python3 manage.py test",
}


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        env = ["env", f"XDG_STATE_HOME={top}", f"CLAUDE_ENV_FILE={top}/stub"]
        subprocess.run([SCANTPY, "init", "--host=claude"], cwd=top, capture_output=True, check=True)
        shutil.copy(REPOSITORY / "benches/harness.py", top / "manage.py")
        hooks = json.loads((top / ".claude/settings.json").read_text())["hooks"]
        written = hooks["PreToolUse"][0]["hooks"][0]["command"]
        hook = f"{written.rpartition('; ')[0]}; {shlex.quote(SCANTPY)} hook"
        session = {"cwd": folder, "session_id": "bench"}
        start = json.dumps(session | {"hook_event_name": "SessionStart"})
        subprocess.run([*env, "sh", "-c", hook], input=start, text=True, check=True)
        stub = (top / "stub").read_text()
        for work, line in LINES.items():
            call = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
            (top / "event").write_text(
                json.dumps(session | call | {"tool_input": {"command": line}})
            )
            bare = "bash -c 'eval true'; :"
            hooked = (
                f"sh -c {shlex.quote(hook)} <event; bash -c {shlex.quote(stub + 'eval true')}; :"
            )
            jobs = [Job([*env, "sh", "-c", text], top) for text in (hooked, bare)]
            inside, without = compare(jobs, 200)
            added = inside.seconds - without.seconds
            yield Row(
                work,
                duration(inside.seconds),
                f"without scantpy {duration(without.seconds)}",
                f"the hook adds {duration(added)}",
                added <= 0.005,
            )
