"""The shipped SQL gives the report's numbers in DuckDB, and the report's page works in a browser."""

import json
import os
import random
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest

SAMPLES = Path(__file__).parents[1] / "ratchet/samples"
MARKUP = "</td><img src=x><script>document.title = 'ran'</script>"

COLUMNS = {
    "tool_calls": "task_id VARCHAR, turn_number BIGINT, tool VARCHAR, arguments VARCHAR, "
    "success BOOLEAN, duration_ms BIGINT, timestamp TIMESTAMP, result_preview VARCHAR",
    "tool_promotions": "promotion_id BIGINT, pattern_description VARCHAR, tool_name VARCHAR, "
    "promoted_at TIMESTAMP, source_frequency BIGINT, source_success_rate DOUBLE",
    "mode_transitions": "transition_id BIGINT, task_id VARCHAR, from_mode VARCHAR, to_mode VARCHAR, "
    "triggered_by VARCHAR, transitioned_at TIMESTAMP, duration_ms BIGINT",
    "observer_checks": "check_id BIGINT, task_id VARCHAR, check_type VARCHAR, agent_claim VARCHAR, "
    "observed_result VARCHAR, divergence BOOLEAN, checked_at TIMESTAMP",
    "query_log": "executed_at TIMESTAMP, query_type VARCHAR",
}


def random_rows(rng):
    start = datetime(2025, 12, 20, tzinfo=UTC)
    for _ in range(3000):
        moment = start + timedelta(hours=rng.randrange(24 * 40))
        at = moment.isoformat() if rng.random() < 0.97 else None
        task = f"task {rng.randrange(40)}"
        yield {
            "timestamp": at,
            "task_id": task,
            "tool": rng.choice(["Bash", "Bash", "shell", "Read", "Edit"]),
            "arguments": rng.choice(["pytest", "scantpy run a.py", f"cat {rng.randrange(60)}"]),
            "result_preview": rng.choice(["", "no", "é" * 300 + "EaCCes", "Permission"]),
            "success": rng.choice([True] * 6 + [False, False, None]),
            "duration_ms": rng.choice([5, 30000, 30001]),
        }
        if at and rng.random() < 0.2:
            modes = ["debug", "implementation", "test_development", "review", "plan", "idle"]
            yield rng.choice(
                [
                    {"checked_at": at, "divergence": rng.random() < 0.3},
                    {"executed_at": at, "query_type": rng.choice(["validated", "ad_hoc"])},
                    {"timestamp": at, "task_id": task, "to_mode": rng.choice(modes)},
                    {"promoted_at": at, "tool_name": MARKUP, "pattern": "cat"},
                    {"exhausted_at": at, "task_id": task},
                    {
                        "advised_at": at,
                        "advice": rng.choice(["single_calls", "failed_edits", MARKUP]),
                        "followed": rng.choice([True, False, None]),
                    },
                ]
            )


@pytest.fixture
def ratchet(scantpy, tmp_path):
    """Runs a step over the samples and a seeded log, in the scratch folder."""
    log = tmp_path / "random.jsonl"
    log.write_text("".join(json.dumps(row) + "\n" for row in random_rows(random.Random(8))))

    def step(name, *flags, logs=(log, SAMPLES)):
        command = [scantpy, "ratchet", name, *logs, *flags]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout

    return step


def load_export(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return duckdb.connect().execute(Path("ratchet.sql").read_text())


def rows(database, query):
    values = database.execute(query).fetchall()
    names = [column[0] for column in database.description]
    return [dict(zip(names, row, strict=True)) for row in values]


@pytest.mark.parametrize("only", [{}, {"logs": [SAMPLES / "codex.jsonl"]}])
def test_the_sql_gives_the_reports_numbers(ratchet, tmp_path, monkeypatch, only):
    report = json.loads(ratchet("report", "--json", **only))
    ratchet("export", "-o", "out", **only)
    database = load_export(tmp_path / "out", monkeypatch)

    from_sql = {}
    for metric in report["metrics"]:
        for row in rows(database, f"FROM {metric['name']}"):
            week = row.pop("week")
            numbers = {row["mode"]: row["share"]} if "mode" in row else row
            from_sql.setdefault(week and str(week), {}).update(numbers)

    assert from_sql.keys() == {week["week"] for week in report["weeks"]}
    for week in report["weeks"]:
        found = from_sql[week.pop("week")]
        expected = {**week.pop("composition"), **week.pop("mode_shares"), **week}
        for key, value in expected.items():
            # A view has no row for a week in which its table has none.
            assert found.get(key, None if value is None else 0) == pytest.approx(value), key

    advice = {row["advice"]: pytest.approx(row) for row in report["advice"]}
    assert {row["advice"]: row for row in rows(database, "FROM advice_followed")} == advice


@pytest.mark.parametrize("log", ["random.jsonl", "empty.jsonl"])
def test_the_tables_have_their_columns(ratchet, tmp_path, monkeypatch, log):
    (tmp_path / "empty.jsonl").touch()
    ratchet("export", "-o", "out", logs=[log])
    database = load_export(tmp_path / "out", monkeypatch)
    for table, columns in COLUMNS.items():
        described = rows(database, f"DESCRIBE {table}")
        found = {f"{row['column_name']} {row['column_type']}" for row in described}
        assert set(columns.split(", ")) <= found, table
        assert bool(rows(database, f"FROM {table}")) == (log == "random.jsonl"), table
    for file in Path().glob("*.jsonl"):
        # A column that the file lacks would be empty for ever, and a key without one would be lost.
        for row in rows(database, f"FROM {file.stem} LIMIT 1"):
            assert json.loads(file.read_text().split("\n")[0]).keys() == {"scantpy", *row}, file
    for view in rows(database, "SELECT view_name FROM duckdb_views WHERE NOT internal"):
        assert log == "random.jsonl" or not rows(database, f"FROM {view['view_name']}")


def test_the_columns_hold_what_the_log_says(ratchet, tmp_path, monkeypatch):
    at = "2026-03-02T10:00:00"
    check = dict(checked_at=at, agent_claim="2", observed_result="3", divergence=True)
    logged = {
        "tool_calls": dict(timestamp=at, task_id="t", turn_number=7, tool="Bash", arguments="ls")
        | dict(success=False, duration_ms=5, result_preview="no", host="h", model="m"),
        "tool_promotions": dict(promoted_at=at, pattern_description="ls", tool_name="list")
        | dict(source_frequency=3, source_success_rate=0.5, level_before=4, level_after=2),
        "mode_transitions": dict(transitioned_at=at, task_id="t", from_mode="plan")
        | dict(to_mode="debug", triggered_by="failures", duration_ms=9),
        "observer_checks": check | dict(task_id="t", check_type="changes"),
        "query_log": dict(executed_at=at, query_type="ad_hoc"),
    }
    tokens = dict(input_tokens=1, cached_tokens=20, output_tokens=300)
    turn = dict(timestamp=at, task_id="t", host="h", turn_number=7) | tokens
    bare = [dict(tool="Read"), check, check]
    lines = [json.dumps(row) for row in [*logged.values(), turn, *bare]]
    (tmp_path / "full.jsonl").write_text("\n".join(lines))
    ratchet("export", "-o", "out", logs=["full.jsonl"])
    database = load_export(tmp_path / "out", monkeypatch)
    for table, row in logged.items():
        found = rows(database, f"SELECT {', '.join(row)} FROM {table}")
        assert row in json.loads(json.dumps(found, default=datetime.isoformat)), table

    unknown = "turn_number, success, duration_ms, timestamp, result_preview, host, model"
    [read] = rows(database, f"SELECT {unknown} FROM tool_calls WHERE tool = 'Read'")
    assert set(read.values()) == {None}
    counts = "SELECT count(DISTINCT check_id), count(task_id) FROM observer_checks"
    assert database.execute(counts).fetchall() == [(3, 1)]
    assert database.execute("FROM task_cost").fetchall() == [("t", "h", 1, 321, 301)]


def test_an_export_reads_back_and_overlaps_count_once(ratchet):
    ratchet("export", "-o", "all")
    ratchet("export", "-o", "recent", "--since", "2026-01-10")
    first = json.loads(ratchet("report", "--json"))
    again = json.loads(ratchet("report", "--json", logs=["all", "recent"]))
    for key in ["totals", "weeks", "trends", "metrics", "advice", "mode_switches", "candidates"]:
        assert again[key] == first[key], key


def test_the_probe_fails_until_its_one_cause_is_mended(ratchet, tmp_path):
    probe = json.loads(ratchet("calibrate", "--json", logs=[SAMPLES]))["probe"]
    setup = probe[probe.index("cat >") : probe.rindex("END") + 4]
    subprocess.run(["sh", "-e"], input=setup, text=True, cwd=tmp_path, check=True)

    def verdict():
        command = [sys.executable, "-B", "-m", "unittest"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stderr

    assert b"failures=2" in verdict()
    money = tmp_path / "money.py"
    money.write_text(money.read_text().replace("int(", "round("))
    assert verdict().endswith(b"OK\n")


def test_the_search_macro_finds_calls_and_lines(ratchet, tmp_path, monkeypatch):
    ratchet("export", "-o", "out", logs=[SAMPLES])
    database = load_export(tmp_path / "out", monkeypatch)
    calls = rows(database, "FROM search('rg -n|EACCES')")
    assert [call["arguments"] for call in calls] == ["rg -n load src", "rg -n save src", "ls café"]
    Path("a.py").write_bytes(b"one\r\n# TODO\r\n")
    lines = rows(database, "FROM search('TO+DO$', 'a.py')")
    assert lines == [{"file": "a.py", "line_number": 2, "line_content": "# TODO"}]


def test_the_page_in_a_browser(ratchet, tmp_path):
    browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert browser, "install chromium, or name a browser in $CHROMIUM"
    ratchet("report", "--html", "report.html")
    page = tmp_path / "report.html"
    assert "://" not in page.read_text()
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update --enable-logging=stderr"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(command, check=True, capture_output=True, text=True, timeout=120)
    assert "CONSOLE" not in shown.stderr
    assert "<title>scantpy ratchet report</title>" in shown.stdout
    assert shown.stdout.count("<svg") == 6
    assert "&lt;img src=x&gt;" in shown.stdout
    assert "<img" not in shown.stdout and "<script" not in shown.stdout
