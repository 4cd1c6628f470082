"""Rewrites `start-up.txt`: the functions that a short run calls, which build.rs links side by side.

    CARGO_PROFILE_RELEASE_STRIP=false cargo build --release
    python3 link/record.py target/release/scantpy

It needs valgrind and nm. A list that is out of date only makes the start a little slower.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

EVENT = {
    "hook_event_name": "PreToolUse",
    "tool_name": "Bash",
    "tool_input": {"command": "git status --short && make 2>&1 | tail -n 20"},
}
RUNS = [["run", "-c", "1+1"], ["hook"], ["run", "-c", "edit_file('a.py', '1', '2')"]]

# A name that more functions share than this, as a generic's does, brings unused ones with it.
FEW = 3


def pattern(symbol: str) -> str:
    """Leaves out the hashes, which differ from build to build."""
    symbol = re.sub(r"17h[0-9a-f]{16}E.*", "17h", symbol.partition(".llvm.")[0])
    return re.sub(r"Cs[0-9a-zA-Z]+_", "Cs*_", symbol) if symbol.startswith("_R") else symbol


def called(binary: Path, words: list[str]) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.py").write_text("a = 1\n")
        Path(folder, ".git").mkdir()
        flags = ["--tool=callgrind", "--demangle=no", "--compress-strings=no"]
        subprocess.run(
            ["valgrind", "-q", *flags, "--callgrind-out-file=calls", binary, *words],
            input=json.dumps(EVENT | {"cwd": folder}).encode(),
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": folder},
            check=True,
        )
        return set(re.findall(r"^fn=(_[RZ][^'\n]+)", Path(folder, "calls").read_text(), re.M))


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    symbols = subprocess.check_output(["nm", "-j", "--defined-only", binary], text=True).split()
    sharers = Counter(map(pattern, symbols))
    runs = [set(map(pattern, called(binary, words))) & sharers.keys() for words in RUNS]
    generic = {name for name, count in sharers.items() if count > FEW}
    groups = [runs[0] & generic, runs[0] - generic, set().union(*runs) - runs[0] - generic]
    text = "\n\n".join("\n".join(sorted(group)) for group in groups)
    Path(__file__).with_name("start-up.txt").write_text(text + "\n")


if __name__ == "__main__":
    main()
