//! Tokens and round trips per task, before and after a promotion.

use serde_json::{Value, json};

use crate::{LOG, column, logged, monday, step};

/// A task with one call, whose turns each take so many tokens, a tenth of them not from the cache.
fn task(id: &str, host: &str, week: u32, call: (&str, Value), turns: &[u64]) -> Vec<Value> {
    let turn = |(number, tokens): (u32, &u64)| {
        json!({"timestamp": monday(week), "task_id": id, "host": host, "turn_number": number,
            "input_tokens": tokens / 20, "cached_tokens": tokens / 10 * 9, "output_tokens": tokens / 20})
    };
    let call = json!({"timestamp": monday(week), "task_id": id, "host": host, "tool": call.0,
        "arguments": call.1, "success": true});
    (1..).zip(turns).map(turn).chain([call]).collect()
}

fn shell(line: &str) -> (&str, Value) {
    ("Bash", json!({"command": line}))
}

fn program(text: &str) -> (&str, Value) {
    ("mcp__scantpy__run_program", json!({"program": text}))
}

fn promotion() -> Vec<Value> {
    vec![
        json!({"promoted_at": monday(1), "tool_name": "lint", "pattern": "make lint",
        "level_before": 4, "level_after": 2}),
    ]
}

fn tasks() -> Vec<Value> {
    [
        task("a", "claude", 0, shell("make lint"), &[1000, 1000]),
        task("b", "claude", 0, shell("make lint"), &[2000; 4]),
        task("without tokens", "claude", 0, shell("make lint"), &[]),
        task("unrelated", "claude", 0, shell("ls"), &[900_000]),
        task("other host", "codex", 0, shell("make lint"), &[2_500_000]),
        task("on both sides", "claude", 0, shell("make lint"), &[700_000]),
        task("on both sides", "claude", 2, program("lint()"), &[]),
        task("untaught", "claude", 2, shell("make lint"), &[10_000]),
        task(
            "direct",
            "claude",
            2,
            ("mcp__scantpy__lint", json!({})),
            &[4000],
        ),
        task(
            "in a program",
            "claude",
            2,
            program("print(lint().output)"),
            &[5600],
        ),
        task(
            "in a line",
            "claude",
            2,
            shell("scantpy run -c 'lint()'"),
            &[6000],
        ),
        task(
            "only named",
            "claude",
            2,
            program("print('lint()')"),
            &[800_000],
        ),
        promotion(),
    ]
    .concat()
}

#[test]
fn a_promotion_compares_the_tasks_of_one_host_that_use_the_pattern_or_the_tool() {
    let project = logged(tasks());
    let promotion = &step(&project, "report", &[LOG])["promotions"][0];
    assert_eq!(
        [&promotion["level_before"], &promotion["level_after"]],
        [4, 2]
    );
    let cost = &promotion["cost"];
    assert_eq!(column(cost, "host"), json!(["claude", "codex"]));
    let mean = |per_task: f64, tasks: u64| json!({"per_task": per_task, "tasks": tasks});
    assert_eq!(
        cost[0]["before"],
        json!({"tasks": 3, "tokens": mean(5000.0, 2), "uncached_tokens": mean(500.0, 2), "round_trips": mean(3.0, 2)})
    );
    assert_eq!(cost[0]["after"]["tokens"], mean(6400.0, 4));
    assert_eq!(
        cost[1]["after"]["tokens"],
        json!({"per_task": null, "tasks": 0})
    );

    let shown = project.scantpy(&["ratchet", "report", LOG]).exits(0).stdout;
    let shown = Vec::from_iter(shown.split_whitespace()).join(" ");
    for row in [
        "lint level 4 2",
        "tokens, claude 5000 (2 tasks) 6400 (4 tasks) +28%",
        "round trips, claude 3 (2 tasks) 1 (4 tasks) -67%",
        "tokens, codex 2.5M (1 task) no data",
    ] {
        assert!(shown.contains(row), "{row} is not in {shown}");
    }

    let pattern = &step(&project, "discover", &[LOG])["patterns"][0];
    assert_eq!(
        (&pattern["cost"], &pattern["level_after"]),
        (cost, &json!(2))
    );
}

#[test]
fn a_pattern_that_waits_has_only_a_cost_before() {
    let rows = [
        task("a", "claude", 0, shell("grep a b"), &[20_000, 30_000]),
        task("b", "claude", 0, shell("sed -i s/a/b/ c; git push"), &[]),
    ];
    let (project, all) = (logged(rows.concat()), [LOG, "--min-calls=1"]);
    let patterns = &step(&project, "discover", &all)["patterns"];
    assert_eq!(
        column(patterns, "pattern"),
        json!(["git push", "grep", "sed -i"])
    );
    assert_eq!(column(patterns, "level_before"), json!([4, 4, 4]));
    assert_eq!(column(patterns, "level_after"), json!([4, 1, 3]));
    project
        .scantpy(&[&["ratchet", "discover"][..], &all].concat())
        .says("claude before: 50.0k tokens and 2 round trips per task (1 task); after: no data")
        .says("cost  no data")
        .omits(" 0 tokens");
}

#[test]
fn a_task_that_since_cuts_has_no_cost() {
    let mut rows = task("a", "claude", 2, shell("make lint"), &[1000, 1000]);
    rows[0]["timestamp"] = monday(0).into();
    let flags = [LOG, "--min-calls=1", "--since=2020-03-10"];
    let found = step(&logged(rows), "discover", &flags);
    let before = &found["patterns"][0]["cost"][0]["before"];
    assert_eq!([&before["tasks"], &before["tokens"]["tasks"]], [1, 0]);
}

#[test]
fn an_export_keeps_the_cost() {
    let project = logged(tasks());
    project
        .scantpy(&["ratchet", "export", LOG, "-o", "out"])
        .exits(0);
    let [first, again] = [LOG, "out"].map(|log| step(&project, "report", &[log]));
    assert_eq!(first["promotions"], again["promotions"]);
}
