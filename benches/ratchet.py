"""The ratchet over 1 GB of generated transcripts, beside DuckDB counting the same tool calls."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from harness import CACHE, PYTHON, SCANTPY, Job, Row, agree, compare

SIZE = 1_000_000_000
MEMORY_TARGET = 200_000_000
CALLS_PER_SESSION = 1000

COMMANDS = [
    "git status --short",
    "cargo test --lib 2>&1 | tail -20",
    "cd /srv/app && pytest -q tests/test_{name}.py 2>&1 | tail -{number}",
    "sed -n '{number},900p' src/{name}.rs",
    "grep -rn 'fn {name}' src --include='*.rs' | head -{number}; echo ---; ls src/{name}",
    "git add src/{name}.rs && git commit -m 'Mend {name}'",
    "rg -n '{name}\\(' src",
    'for f in src/{name}/*.rs; do wc -l "$f"; done',
    "git diff -- src/{name}.rs",
    "python3 - <<'EOF'\nimport re\npath = 'src/{name}.rs'\ntext = open(path).read()\n"
    "text = re.sub(r'\\b{name}\\b', 'new_{number}', text)\nopen(path, 'w').write(text)\nEOF",
]

COUNT = """
import sys, duckdb
duckdb.sql("SET enable_progress_bar = false")
print(*duckdb.execute('''
    SELECT count(DISTINCT block.id), count(DISTINCT block.id) FILTER (block.name = 'Bash')
    FROM (
        SELECT unnest(message.content) AS block
        FROM read_json(?, format = 'newline_delimited', columns = {
            type: 'VARCHAR', message: 'STRUCT(content STRUCT(type VARCHAR, id VARCHAR, name VARCHAR)[])'})
        WHERE type = 'assistant'
    ) WHERE block.type = 'tool_use'
''', [sys.argv[1] + "/*.jsonl"]).fetchone())
"""


def session(number: int) -> Iterator[str]:
    """Claude Code's records, of about 4 kB a call. Half the calls use the shell, and most differ."""
    rng = random.Random(number)
    start = datetime(2026, 1, 5, tzinfo=UTC) + timedelta(hours=8 * number)
    for index in range(CALLS_PER_SESSION):
        name, call_id = f"item_{rng.randrange(10**6)}", f"toolu_{number}_{index}"
        command = rng.choice(COMMANDS).format(name=name, number=rng.randrange(1, 200))
        tool, arguments = rng.choice(
            [("Bash", {"command": command}), ("Read", {"file_path": name})]
        )
        output = f'    let {name} = load("é", &mut state)?;\n' * rng.randrange(65)
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        failed = rng.random() < 0.08
        result = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": output,
            "is_error": failed,
        }
        for second, (kind, block) in enumerate([("assistant", use), ("user", result)]):
            message: dict[str, object] = {"role": kind, "content": [block]}
            if kind == "assistant":
                usage = {"input_tokens": 3, "cache_read_input_tokens": 9000, "output_tokens": 80}
                message |= {"id": f"msg_{number}_{index}", "model": "a-model", "usage": usage}
            record = {
                "parentUuid": f"{rng.getrandbits(128):032x}",
                "cwd": "/srv/app",
                "sessionId": f"session-{number}",
                "type": kind,
                "message": message,
                "uuid": f"{rng.getrandbits(128):032x}",
                "timestamp": (start + timedelta(seconds=10 * index + second)).isoformat(),
                "toolUseResult": {"stdout": output} if kind == "user" else None,
            }
            yield json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n"


def transcripts() -> Path:
    folder, partial = CACHE / "transcripts", CACHE / "transcripts.partial"
    if not folder.exists():
        partial.mkdir(parents=True, exist_ok=True)
        written = number = 0
        while written < SIZE:
            written += (partial / f"{number}.jsonl").write_bytes("".join(session(number)).encode())
            number += 1
        partial.rename(folder)
    return folder


def measure() -> Iterator[Row]:
    folder = transcripts()
    steps = ["report", "discover"]
    jobs = [Job([SCANTPY, "ratchet", step, folder, "--json"]) for step in steps]
    *ours, duck = compare([*jobs, Job([PYTHON, "-c", COUNT, folder])], repeats=3)
    counts = [int(word) for word in duck.stdout.split()]
    for step, timing in zip(steps, ours, strict=True):
        work = f"`ratchet {step}` on 1 GB of transcripts, {counts[0]:,} calls"
        found = json.loads(timing.stdout)
        totals = found.get("totals", found)
        agree(work, counts, [totals["calls"], totals["shell_calls"]])
        result = f"{timing.seconds / duck.seconds:.1f} times DuckDB's time"
        met = timing.peak_bytes < MEMORY_TARGET
        yield Row(work, str(timing), f"DuckDB, only counting: {duck}", result, met)
