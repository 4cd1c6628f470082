"""Gives $SCANTPY some of each kind of work, for the profile that `.ci/package` optimises it by.

The compiler favours size over speed in code that runs only a little here, so each command that can
take long has a real load. It needs no peer, and times nothing.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import grading
import hook
import ratchet
from harness import REPOSITORY, SCANTPY

PROGRAMS = ["benches/programs", "benches/library", "tests/language/programs"]

# Each runs on a copy of this repository's source.
EDITS = [
    r"for it in ['meter', r'\bto_\w+\b', '(?i)budget']: print(search(it, max_results=None))",
    "print(find_code('$A.map($$$B)', language='rust'))",
    "for path in find_files('src/**/*.rs', containing='usize'):\n"
    r"    write_file(path, re.sub(r'\busize\b', 'u64', read_file(path)))",
    "write_file('a.txt', ''.join(f'line {n};\\n' for n in range(5000)))\n"
    "for n in range(5000): edit_file('a.txt', f'line {n};', f'row {n};')",
    "rows = [(f'{n % 97}/{n}', -n % 89, n / 7) for n in range(60000)]\n"
    "print([f'{a:<9}{b:4d}{c:.2f}' for a, b, c in sorted(rows, key=lambda it: it[1:])])",
    "text = read_file('large')\nprint(text[len(text) // 2], collections.Counter(text.split()))",
]
LINES = [
    "sed -i 's/meter/gauge/g' large src/*/*.rs",
    r"sed -i -e 's/\bself\.\(\w*\)/this.\1/' -e '/^use /d' -e '/^impl/,/^$/d' large",
    "cp -r src copy && rm -r src",
]


def run(root: Path, *words: str | Path, stdin: str = "") -> None:
    subprocess.run(
        [SCANTPY, *words],
        cwd=root,
        env={"HOME": str(root.parent)},
        input=stdin.encode(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "project")
        sources = sorted(shutil.copytree(REPOSITORY / "src", root / "src").rglob("*.rs"))
        (root / "large").write_bytes(b"".join(path.read_bytes() for path in sources))
        for folder in PROGRAMS:
            for program in sorted((REPOSITORY / folder).glob("*.py")):
                run(root, "run", "--dry-run", program)
        for edit in EDITS:
            run(root, "run", "-c", edit)
        for line in LINES:
            run(root, "run", "--shell", "-c", line)

        request = json.dumps({"id": 1, "program": grading.TWENTY_LINES}) + "\n"
        run(root, "grade", "--jsonl", stdin=request * 2000)
        run(root, "grade", "-c", "".join(grading.BLOCK.format(n=n) for n in range(300)))
        for line in hook.LINES.values():
            call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": str(root)}
            run(root, "hook", stdin=json.dumps(call | {"tool_input": {"command": line}}))

        (root / "log.jsonl").write_text(
            "".join(line for number in range(20) for line in ratchet.session(number)), "utf-8"
        )
        for step in ["report", "discover"]:
            run(root, "ratchet", step, "log.jsonl", "--json")


if __name__ == "__main__":
    main()
