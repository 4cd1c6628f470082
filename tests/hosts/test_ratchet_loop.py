"""One whole turn of the ratchet in Claude Code: a promotion, a steered task, and the report on both."""

import json

from rig import Claude, write

KIT = """
name = "project"
extends = "edit"
mode = "implementation"
coach = true

[controller]

[modes.implementation]
write = ["src/**"]

[modes.debug]
max_level = 2

[modes.review]
max_level = 2
"""
# The tests become a saved program, since a command's sandbox cannot start inside the hosts' own.
TESTS = """python3 - <<'EOF'
price = open("src/price.txt").read()
assert price == open("tests/expected.txt").read(), "the price is wrong"
print("passed")
EOF"""


def test_a_failing_task_is_steered_and_all_six_metrics_have_data():
    host = Claude(init=None)
    write(host.project / "src/price.txt", "5\n")
    write(host.project / "tests/expected.txt", "5\n")
    write(host.project / ".scantpy/kits/project.toml", KIT)

    host.run(TESTS, "cat src/price.txt", TESTS, TESTS, mode="bypassPermissions")
    patterns = json.loads(host.sh("scantpy ratchet discover --json"))["patterns"]
    [pattern] = [row["pattern"] for row in patterns if row["pattern"].startswith("program-")]
    promoted = host.sh(f"scantpy ratchet promote {pattern} --name run_tests")
    assert "the promotion recorded" in promoted, promoted
    host.sh("scantpy init --host claude --kit project")
    write(host.project / "tests/expected.txt", "6\n")

    def edit(old, new, **claim):
        program = f"edit_file('src/price.txt', {old!r}, {new!r})"
        return host.mcp("run_program", program=program, **claim)

    tests = host.mcp("run_tests")
    steps = {
        "first test": tests,
        "wrong fix": edit("5", "7", expect_changes=1),
        "second test": tests,
        "another wrong fix": edit("7", "8", expect_changes=1),
        "third test": tests,
        "edit in debug": edit("8", "9"),
        "way back": host.mcp("change_mode", mode="implementation", reason="It must be 6."),
        "stale edit": edit("5", "6"),
        "second stale edit": edit("7", "6"),
        "read": host.mcp("read_file", path="src/price.txt"),
        "false claim": edit("8", "6", expect_changes=2),
        "fix": edit("8", "6", expect_changes=1),
        "last test": tests,
        "review": host.mcp("change_mode", mode="review", reason="The tests pass."),
        "last look": host.mcp("read_file", path="src/price.txt"),
    }
    host.run(*steps.values(), mode="bypassPermissions")
    told = dict(zip(steps, host.results, strict=True))
    assert "now `debug`" in told["third test"], told
    assert told["edit in debug"].startswith("ERROR") and "`debug`" in told["edit in debug"]
    assert "read it again" in told["second stale edit"]
    assert host.read("src/price.txt") == "6\n"

    page = host.sh("scantpy ratchet report --replay project --html")
    # Nothing that is written here outlives the test. To see the page, pass `-rP`.
    print(page)
    assert page.count("<svg") == 6

    report = json.loads(host.sh("scantpy ratchet report --json --replay project"))
    assert [metric["no_data"] for metric in report["metrics"]] == [None] * 6
    totals = report["totals"]
    assert [totals["calls"], totals["shell_calls"]] == [4 + len(steps), 4]
    assert [totals["checks"], totals["divergent_checks"]] == [4, 1]
    assert totals["mode_shares"].keys() == {"implementation", "debug", "review"}
    failures = dict(from_mode="implementation", to_mode="debug", triggered_by="failures")
    assert failures | dict(switches=1) in report["mode_switches"]
    assert {row["advice"]: row["followed"] for row in report["advice"]} == {"failed_edits": 1}

    # The replay finds the switch at the call at which the server made it.
    [replayed] = report["replay"]["switches"]
    assert failures | dict(call=5) == {key: replayed[key] for key in [*failures, "call"]}

    [promotion] = report["promotions"]
    assert [promotion["level_before"], promotion["level_after"]] == [4, 1]
    [cost] = promotion["cost"]
    for side, calls in [("before", 4), ("after", len(steps))]:
        # The scripted model takes 20 tokens a turn, and one turn to say that it is done.
        assert cost[side]["round_trips"] == dict(per_task=calls + 1, tasks=1)
        assert cost[side]["tokens"] == dict(per_task=20 * (calls + 1), tasks=1)
