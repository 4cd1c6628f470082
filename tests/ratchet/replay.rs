//! `report --replay`, and the report on what the controller and the coach really did.

use serde_json::{Value, json};

use crate::script::task;
use crate::support::Project;
use crate::{LOG, column, exported, logged, monday, step};

const KIT: &str = r#"name = "<b>k"
extends = "edit"
mode = "implementation"
[modes.implementation]
write = ["src/**"]
[modes.debug]
write = []
[modes.plan]
max_level = 2
[controller]
"#;

fn project(rows: Vec<Value>, thresholds: &str) -> Project {
    let project = logged(rows);
    project.write("k.toml", format!("{KIT}{thresholds}"));
    project
}

fn replay(project: &Project, log: &str) -> Value {
    step(project, "report", &[log, "--replay", "k.toml"])["replay"].clone()
}

/// Each switch as `call mode trigger`.
fn switches(replay: &Value) -> Vec<String> {
    let text = |it: &Value| format!("{} {} {}", it["call"], it["to_mode"], it["triggered_by"]);
    let all = replay["switches"].as_array().unwrap().iter();
    all.map(|it| text(it).replace('"', "")).collect()
}

#[test]
fn each_rule_fires_on_hosts_calls() {
    let cases: [(&str, &[&str]); 12] = [
        ("TeTeT", &["5 debug failures"]),
        ("rEEE", &["4 debug failures"]),
        ("TTtTT", &[]),
        ("BBBB", &[]),
        ("=r=r=", &["5 plan repeats"]),
        ("=u=u=", &[]),
        ("=z=z=", &[]),
        ("=Z=Z=", &[]),
        ("=U=U=", &["5 plan repeats"]),
        ("t.....", &[]),
        ("DDDDDDD", &["7 plan denials"]),
        (
            "TTTrrrrrrrrrrrrrrrrrrrr",
            &["3 debug failures", "23 implementation max_stay"],
        ),
    ];
    for (script, expected) in cases {
        let project = project(task("m", 0, script), "");
        assert_eq!(switches(&replay(&project, LOG)), expected, "{script}");
    }
}

#[test]
fn each_task_starts_afresh_with_the_kits_thresholds() {
    let rows = [
        task("m", 0, "eT"),
        task("m", 1, "TTreEw"),
        task("m", 2, "T"),
    ];
    let project = project(rows.concat(), "failures = 2");
    let found = replay(&project, LOG);
    assert_eq!(column(&found["switches"], "task_id"), json!(["m 1"]));
    assert_eq!([&found["tasks"], &found["switched_tasks"]], [3, 1]);
    assert_eq!(
        found["modes"],
        json!({"debug": {"calls": 4, "refused_edits": 2}, "implementation": {"calls": 5, "refused_edits": 0}})
    );
    let shown = |flags: &[&str]| {
        project.scantpy(&[&["ratchet", "report", LOG, "--replay=k.toml"], flags].concat())
    };
    shown(&[])
        .says("switched 1 time, in 1 of 3 tasks")
        .says("2 edits or test runs failed");
    shown(&["--html"]).says("&#60;b&#62;k").omits("<b>");

    project
        .scantpy(&["ratchet", "export", LOG, "-o", "out"])
        .exits(0);
    assert_eq!(replay(&project, "out"), found);
}

#[test]
fn the_run_log_tells_how_a_kits_tests_ended() {
    let project = project(Vec::new(), "[tool.run_tests]\nprogram = 'tests.py'");
    project.write("tests.py", "False");
    for program in ["1", "2", "3", "run_tests()", "run_tests()", "run_tests()"] {
        project.run(program, &["--kit", "k.toml"]).exits(0);
    }
    let found = replay(&project, project.log().to_str().unwrap());
    assert_eq!(switches(&found), ["6 debug failures"]);
}

#[test]
fn a_result_that_the_log_does_not_hold_is_no_repeat() {
    let flat = |result: &Value| {
        vec![
            json!({"tool": "Read", "arguments": "a", "success": true, "result_preview": result});
            3
        ]
    };
    let claude = |result: &Value| {
        let record =
            |kind, block| json!({"type": kind, "sessionId": "s", "message": {"content": [block]}});
        let pair = |id| {
            [
                record(
                    "assistant",
                    json!({"type": "tool_use", "id": id, "name": "Read", "input": {}}),
                ),
                record(
                    "user",
                    json!({"type": "tool_result", "tool_use_id": id, "content": result}),
                ),
            ]
        };
        ["a", "b", "c"].map(pair).concat()
    };
    let cases = [
        (flat(&json!("é")), 0),
        (flat(&json!("")), 0),
        (flat(&json!(null)), 3),
        (flat(&json!("the start…")), 3),
        (flat(&json!("[REDACTED]")), 3),
        (claude(&json!("whole")), 0),
        (claude(&json!("…")), 3),
    ];
    for (rows, unknown) in cases {
        let project = project(rows.clone(), "");
        exported(&project, "tool_calls", &[LOG]);
        for log in [LOG, "out"] {
            let found = replay(&project, log);
            assert_eq!(found["unknown_results"], unknown, "{rows:?}");
            assert_eq!(switches(&found).is_empty(), unknown > 0, "{rows:?}");
        }
    }
}

#[test]
fn too_little_review_is_no_fault_of_a_kit_without_that_mode() {
    let stay = json!({"timestamp": monday(0), "mode": "implementation", "duration_ms": 9});
    let expected = [json!([]), json!(["review takes 0.0% overall"])];
    for (modes, expected) in ["", "[modes.review]"].into_iter().zip(expected) {
        let project = project(vec![stay.clone()], modes);
        project.run("1", &["--kit", "k.toml"]).exits(0);
        let report = step(&project, "report", &[LOG, project.log().to_str().unwrap()]);
        assert_eq!(report["metrics"][3]["warnings"], expected);
    }
}

#[test]
fn a_kit_without_a_controller_is_refused() {
    project(Vec::new(), "")
        .scantpy(&["ratchet", "report", LOG, "--replay", "edit"])
        .exits(2)
        .says("[controller]");
}

#[test]
fn the_report_counts_switches_and_the_advice_that_works() {
    let hints = [
        ("untested_edits", json!(false)),
        ("untested_edits", json!(false)),
        ("untested_edits", json!(true)),
        ("untested_edits", json!(false)),
        ("<i>odd", json!(null)),
        ("single_calls", json!(true)),
        ("single_calls", json!(null)),
    ];
    let hint = |(advice, followed)| json!({"advised_at": monday(0), "task_id": "t", "advice": advice, "followed": followed});
    let switch = |(from, to, by): (Option<&str>, &str, &str)| json!({"transitioned_at": monday(0), "task_id": "t", "from_mode": from, "to_mode": to, "triggered_by": by});
    let failures = (Some("implementation"), "debug", "failures");
    let switches = [(None, "implementation", "start"), failures, failures];
    let project = logged(hints.map(hint).into_iter().chain(switches.map(switch)));
    let report = step(&project, "report", &[LOG]);
    assert_eq!(
        column(&report["advice"], "follow_rate"),
        json!([1.0, 0.25, null])
    );
    assert_eq!(
        report["advice"][0],
        json!({"advice": "single_calls", "given": 2, "followed": 1, "ignored": 0, "follow_rate": 1.0})
    );
    assert_eq!(
        report["mode_switches"],
        json!([{"from_mode": "implementation", "to_mode": "debug", "triggered_by": "failures", "switches": 2}])
    );
    for flags in [&[][..], &["--html"]] {
        let shown = project.scantpy(&[&["ratchet", "report", LOG], flags].concat());
        shown
            .says("untested edits")
            .says("25.0%")
            .says("Mode switches");
    }
    project
        .scantpy(&["ratchet", "report", LOG, "--html"])
        .omits("<i>odd");
}
