//! Each message of a model is one turn, whose tokens count once.

use serde_json::{Value, json};

use crate::support::Project;
use crate::{LOG, column, exported, logged, monday, sample};

/// The input, cached and output tokens of each turn, and the turn of each call.
fn turns(project: &Project, logs: &[&str]) -> (Value, Value) {
    let rows = exported(project, "model_turns", logs);
    let tokens = |row: &Value| {
        json!([
            row["input_tokens"],
            row["cached_tokens"],
            row["output_tokens"]
        ])
    };
    (
        rows.as_array().unwrap().iter().map(tokens).collect(),
        column(&exported(project, "tool_calls", logs), "turn_number"),
    )
}

#[test]
fn claude_code_repeats_a_messages_usage_on_each_block_and_in_each_copy() {
    let block = |message: &str, model: &str, call: &str, output: u32| {
        let usage = json!({"input_tokens": 2, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 500, "output_tokens": output});
        let kind = if call.is_empty() { "text" } else { "tool_use" };
        let content = json!([{"type": kind, "id": call, "name": "Read"}]);
        json!({"type": "assistant", "sessionId": "s", "timestamp": monday(0),
            "message": {"id": message, "model": model, "usage": usage, "content": content}})
    };
    let project = logged([
        block("m1", "big", "", 1),
        block("m1", "big", "a", 40),
        block("m2", "small", "b", 7),
        block("m1", "big", "c", 40),
        block("m3", "<synthetic>", "", 0),
        block("m4", "big", "", 5),
    ]);
    project.write("copy.jsonl", project.read(LOG));
    assert_eq!(
        turns(&project, &[LOG, "copy.jsonl"]),
        (
            json!([[32, 500, 40], [32, 500, 7], [32, 500, 5]]),
            json!([1, 2, 1])
        )
    );
}

#[test]
fn codex_gives_running_totals_before_or_after_the_outputs() {
    let record = |kind, payload| json!({"type": kind, "timestamp": monday(0), "payload": payload});
    let item = |kind, id| {
        record(
            "response_item",
            json!({"type": kind, "call_id": id, "name": "x", "output": ""}),
        )
    };
    let total = |input: u32, cached: u32, output: u32| {
        let total =
            json!({"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output});
        let last = json!({"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 5});
        record(
            "event_msg",
            json!({"type": "token_count", "info": {"total_token_usage": total, "last_token_usage": last}}),
        )
    };
    let project = logged([
        record("session_meta", json!({"id": "resumed"})),
        item("function_call", "a"),
        item("function_call", "b"),
        total(1000, 600, 50),
        item("function_call_output", "a"),
        item("function_call_output", "b"),
        item("reasoning", ""),
        total(1000, 600, 50),
        item("function_call", "c"),
        item("function_call_output", "c"),
        total(1200, 750, 58),
        item("reasoning", ""),
        total(1500, 1000, 60),
    ]);
    assert_eq!(
        turns(&project, &[LOG]),
        (
            json!([[40, 60, 5], [50, 150, 8], [50, 250, 2]]),
            json!([1, 1, 2])
        )
    );
}

#[test]
fn gemini_cli_writes_a_message_again_as_it_changes_and_an_export_keeps_it() {
    let (project, used, none) = (Project::new(&[]), [40, 60, 10], [(); 3]);
    let expected = (
        json!([used, used, none, none, none, used]),
        json!([1, 2, 2, 3, 4, 5]),
    );
    assert_eq!(turns(&project, &[&sample("gemini.jsonl")]), expected);
    std::fs::rename(project.path("out"), project.path("first")).unwrap();
    assert_eq!(turns(&project, &["first"]), expected);
}

#[test]
fn advice_has_the_verdict_that_follows_it() {
    let lines = [
        ("a", "given"),
        ("b", "given"),
        ("a", "ignored"),
        ("a", "given"),
        ("a", "followed"),
    ];
    let project = logged((1..).zip(lines).map(|(second, (advice, state))| {
        json!({"scantpy": 1, "timestamp": second, "task_id": "t", "record": "advice", "advice": advice, "state": state})
    }));
    let followed = column(&exported(&project, "coach_advice", &[LOG]), "followed");
    assert_eq!(followed, json!([false, null, true]));
}

#[test]
fn an_export_beside_its_logs_adds_nothing() {
    let event = |second: u32, mut row: Value| {
        (row["scantpy"], row["task_id"]) = (1.into(), "t".into());
        row["timestamp"] = format!("2020-03-02T12:00:0{second}Z").into();
        row
    };
    let project = logged([
        event(
            0,
            json!({"record": "mode_transition", "to_mode": "debug", "triggered_by": "start"}),
        ),
        event(
            1,
            json!({"record": "advice", "advice": "single_calls", "state": "given"}),
        ),
        event(
            2,
            json!({"record": "advice", "advice": "single_calls", "state": "followed"}),
        ),
        event(
            3,
            json!({"kit": "edit", "status": "ok", "expected_changes": 1}),
        ),
    ]);
    let promotion =
        json!({"scantpy": 1, "promoted_at": monday(0), "tool_name": "a", "pattern": "b"});
    project.write(".scantpy/promotions.jsonl", promotion.to_string());
    let samples = ["claude", "codex", "gemini", "flat"].map(|it| sample(&format!("{it}.jsonl")));
    let mut logs = Vec::from_iter(samples.iter().map(String::as_str).chain([LOG]));
    let export = |logs: &[&str], folder| {
        let args = [&["ratchet", "export", "-o", folder], logs].concat();
        project.scantpy(&args).exits(0);
    };
    export(&logs, "first");
    logs.push("first");
    export(&logs, "second");
    let tables = "tool_calls model_turns tool_promotions observer_checks mode_transitions query_log \
        context_exhaustions coach_advice";
    for table in tables.split(' ') {
        let rows = |folder| {
            project
                .read(&format!("{folder}/{table}.jsonl"))
                .lines()
                .count()
        };
        assert!(rows("first") > 0, "{table}");
        assert_eq!(rows("second"), rows("first"), "{table}");
    }
}

#[test]
fn a_session_stays_whole_in_the_middle_of_a_large_joined_file() {
    for host in ["codex", "gemini"] {
        let path = sample(&format!("{host}.jsonl"));
        let session = std::fs::read_to_string(&path).unwrap();
        // Other files are cut at 8 MiB.
        let padding = " ".repeat((8 << 20) - session.find('\n').unwrap() - 10);
        let joined = format!("{{\"type\":\"summary\"}}{padding}\n{session}");
        let project = Project::new(&[(LOG, &joined)]);
        let tasks = |log| column(&exported(&project, "tool_calls", &[log]), "task_id");
        assert_eq!(tasks(LOG), tasks(&path), "{host}");
    }
}
