"""`find_code` beside the ast-grep command, and what `check_syntax` adds to an edit."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import CACHE, SCANTPY, Job, Row, agree, compare, django, duration, peer

PATTERNS = ["force_str($$$ARGS)", "isinstance($A, str)", "$A.objects.filter($$$B).count()"]

# Five lines of each kind of file, which are repeated.
SAMPLES = {
    "a.py": "def f{0}(items, n={0}):\n    kept = [x.size for x in items if x.size > n]\n"
    "    return {{'n': n, 'sum': sum(kept)}}\n\n\n",
    "a.ts": "function f{0}(items: Item[], n = {0}) {{\n"
    "  const kept = items.filter((x) => x.size > n);\n  return {{ n, sum: sum(kept) }};\n}}\n\n",
    "a.rs": "fn f{0}(items: &[Item], n: u32) -> u32 {{\n"
    "    let kept = items.iter().filter(|x| x.size > n);\n    kept.count() as u32 + {0}\n}}\n\n",
    "a.yaml": "job{0}:\n  os: linux\n  steps:\n    - run: make {0}\n    - {{name: done}}\n",
}


def find_code(pattern: str) -> Row:
    work = f"`find_code` for `{pattern}` in Django"
    program = f"for m in find_code({pattern!r}, language='python').matches:\n"
    program += "    print(json.dumps([m.file, m.line_number, m.text]))"
    grep = [peer("ast-grep"), "run", "-l", "python", "-p", pattern, "--json=stream"]
    # Django lies in an ignored folder of this repository.
    grep += ["--no-ignore", "parent", "--no-ignore", "hidden", "."]
    jobs = [Job([SCANTPY, "run", "-c", program], django()), Job(grep, django())]
    ours, theirs = compare(jobs, repeats=15)
    found = map(json.loads, theirs.stdout.splitlines())
    expected = sorted([m["file"], m["range"]["start"]["line"] + 1, m["text"]] for m in found)
    agree(work, expected, sorted(map(json.loads, ours.stdout.splitlines())))
    agree(work, True, bool(expected))
    ratio = ours.seconds / theirs.seconds
    return Row(work, str(ours), f"ast-grep {theirs}", f"{ratio:.2f} of its time", ratio <= 1)


def check_syntax(name: str, sample: str) -> Row:
    text = "".join(sample.format(number) for number in range(100))
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        root = Path(scratch)
        (root / ".git").mkdir()
        (root / "on.toml").write_text("name = 'on'\nextends = 'edit'\n")
        (root / "off.toml").write_text("name = 'off'\nextends = 'edit'\ncheck_syntax = 'off'\n")
        program = f"edit_file({name!r}, '99', '100', replace_all=True)"

        def restore() -> None:
            (root / name).write_text(text)

        commands = [
            [SCANTPY, "run", "-c", program, "--kit", f"{kit}.toml"] for kit in ("on", "off")
        ]
        on, off = compare([Job(command, root, restore) for command in commands], repeats=100)
    added = on.seconds - off.seconds
    work = f"`check_syntax` on an edit of `{name}`, of 500 lines"
    return Row(
        work, str(on), f"with it off {off}", f"adds {duration(max(added, 0))}", added <= 2e-3
    )


def measure() -> Iterator[Row]:
    yield from map(find_code, PATTERNS)
    yield from (check_syntax(name, sample) for name, sample in SAMPLES.items())
