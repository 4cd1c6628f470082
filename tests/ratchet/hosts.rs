//! What each host's records mean. `tests/hosts/test_transcripts.py` has the hosts write them.

use serde_json::{Value, json};

use crate::support::Project;
use crate::{LOG, column, exported, logged, sample, step};

/// Gives the records times that are `apart` seconds from each other.
fn timed(records: impl IntoIterator<Item = Value>, apart: u32) -> Project {
    logged((1..).zip(records).map(|(index, mut record): (u32, Value)| {
        record["timestamp"] = (1_600_000_000 + index * apart).into();
        record
    }))
}

fn calls(project: &Project, key: &str) -> Value {
    column(&exported(project, "tool_calls", &[LOG]), key)
}

fn claude(kind: &str, block: Value) -> Value {
    json!({"type": kind, "sessionId": "s", "session_id": "s", "cwd": "/app", "message": {"content": [block]}})
}

fn bash(id: &str, command: &str) -> Value {
    let input = json!({"command": command});
    claude(
        "assistant",
        json!({"type": "tool_use", "id": id, "name": "Bash", "input": input}),
    )
}

fn result(id: &str, is_error: bool, text: &str) -> Value {
    claude(
        "user",
        json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": text}),
    )
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn function(id: &str, name: &str, arguments: Value) -> Value {
    let arguments = arguments.as_str().map_or(arguments.to_string(), Into::into);
    codex(
        "response_item",
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
    )
}

fn output(id: &str, text: &str) -> Value {
    codex(
        "response_item",
        json!({"type": "function_call_output", "call_id": id, "output": text}),
    )
}

fn item(item: Value) -> Value {
    codex("event_msg", json!({"type": "item_completed", "item": item}))
}

fn ran(id: &str, line: &str, code: u8) -> Value {
    item(
        json!({"type": "CommandExecution", "id": id, "command": ["/bin/bash", "-c", line], "exit_code": code}),
    )
}

#[test]
fn only_claude_codes_own_words_make_a_timeout_or_a_cancellation() {
    let cases = [
        ("Exit code 1\nFAIL", "failed"),
        ("Exit code 1\nCancelled by the server", "failed"),
        ("Exit code 143\nCommand timed out after 2m 0s", "timed_out"),
        (
            "Exit code 137\n[Request interrupted by user for tool use]",
            "cancelled",
        ),
        (
            "<tool_use_error>Cancelled: parallel tool call Bash(cat permissions) errored",
            "cancelled",
        ),
        (
            "<tool_use_error>Sibling tool call errored</tool_use_error>",
            "cancelled",
        ),
        (
            "The user doesn't want to proceed with this tool use.",
            "rejected",
        ),
        ("Permission to use Bash has been denied.", "denied"),
    ];
    let records = cases.map(|(text, _)| [bash(text, "make"), result(text, true, text)]);
    let project = timed(records.concat(), 600);
    assert_eq!(calls(&project, "ending"), json!(cases.map(|case| case.1)));
    let totals = &step(&project, "report", &[LOG])["totals"];
    assert_eq!(totals["failed_shell_calls"], 4);
    assert_eq!(
        totals["composition"],
        json!({"permission_denial": 2, "timeout": 1, "repeated_pattern": 0, "other_failure": 2,
            "success": 0, "cancelled": 3, "unanswered": 0})
    );
}

#[test]
fn a_background_command_ends_with_its_notification() {
    let note = "<task-notification>\n<tool-use-id>a</tool-use-id>\n<status>failed</status>";
    let records = [
        bash("a", "make"),
        result("a", false, "Command running in background with ID: b1"),
        json!({"type": "queue-operation", "sessionId": "s", "content": note}),
    ];
    assert_eq!(calls(&timed(records, 1), "ending"), json!(["failed"]));
}

#[test]
fn a_hosts_new_kinds_of_record_draw_no_warning() {
    let records = [
        json!({"type": "next-year", "sessionId": "s", "mode": "plan", "tool": "Bash"}),
        json!({"type": "next-year", "session_id": "s"}),
        codex("next_year", json!({})),
        json!({"$nextYear": 1}),
    ];
    let report = step(&timed(records, 1), "report", &[LOG]);
    assert_eq!(report["input"]["skipped"], json!({}));
    assert_eq!(report["weeks"], json!([]));
}

#[test]
fn a_line_is_no_shell_call_if_the_hook_moved_all_of_it() {
    let lines = [
        ("cd src && sed -i s/a/b/ a && rm b", 1, false),
        ("python3 -c 'print(1)'", 1, false),
        ("python3 -c 'import numpy'", 0, true),
        ("python3 -c 'import numpy'; rm a", 1, true),
        ("rm a && make", 1, true),
    ];
    let records = lines.map(|(line, runs, _)| {
        let answer = "scantpy runs these edits at level 3\n".repeat(runs);
        let hook = json!({"hookEvent": "PreToolUse", "toolUseID": line, "stdout": answer});
        let hook = json!({"type": "attachment", "sessionId": "s", "attachment": hook});
        [bash(line, line), hook, result(line, false, "")]
    });
    let project = timed(records.concat(), 1);
    assert_eq!(calls(&project, "shell"), json!(lines.map(|line| line.2)));
}

#[test]
fn the_run_log_shows_a_move_in_its_own_project_only() {
    for (root, is_shell) in [("/app", false), ("/other", true)] {
        let project = timed([bash("a", "rm a"), result("a", false, "")], 2);
        let run = json!({"scantpy": 1, "timestamp": "2020-09-13T12:26:43Z", "root": root, "kit": "edit", "status": "ok"});
        project.write("runs.jsonl", run.to_string());
        let rows = exported(&project, "tool_calls", &[LOG, "runs.jsonl"]);
        assert_eq!(column(&rows, "shell"), json!([is_shell]));
    }
}

#[test]
fn a_codex_command_ends_when_a_poll_or_an_item_says_so() {
    let running = |id| format!("Process running with session ID {id}\nOutput:\nExit code: 1");
    let command = |id| function(id, "exec_command", json!({"cmd": id}));
    let poll = |id| function(id, "write_stdin", json!({"session_id": 7}));
    let records = [
        command("polled"),
        output("polled", &running(7)),
        poll("first"),
        output("first", &running(7)),
        poll("broken"),
        output("broken", "write_stdin failed: stdin is closed"),
        poll("last"),
        output("last", "Process exited with code 1\nOutput:\n"),
        command("told"),
        output("told", &running(8)),
        ran("told", "told", 3),
        command("forgotten"),
        output("forgotten", &running(9)),
    ];
    assert_eq!(
        calls(&timed(records, 60), "ending"),
        json!([
            "failed",
            "succeeded",
            "failed",
            "succeeded",
            "failed",
            "unanswered"
        ])
    );
}

#[test]
fn only_codexs_header_tells_how_a_call_ended() {
    let cases = [
        (
            "Wall time: 1 seconds\nProcess exited with code 127\nOutput:\n",
            "failed",
        ),
        (
            r#"{"output":"Output: x","metadata":{"exit_code":1}}"#,
            "failed",
        ),
        (
            "Script completed\nOutput:\nProcess exited with code 1",
            "failed",
        ),
        ("apply_patch verification failed: no such line", "failed"),
        ("unsupported call: nope", "failed"),
        (
            "Exit code: 124\nOutput:\ncommand timed out after 10 milliseconds",
            "timed_out",
        ),
        ("Wall time: 3.1 seconds\naborted by user", "cancelled"),
        ("exec command rejected by user", "rejected"),
        (
            "exec_command failed: Rejected(\"rejected by user\")",
            "rejected",
        ),
        (
            "patch rejected: writing outside of the project; rejected by user approval settings",
            "denied",
        ),
        (
            "Process exited with code 0\nOutput:\nProcess exited with code 1\naborted",
            "succeeded",
        ),
        (
            r#"{"output":"x failed y","metadata":{"exit_code":0}}"#,
            "succeeded",
        ),
    ];
    let records = cases.map(|(text, _)| [function(text, "shell", json!({})), output(text, text)]);
    let endings = calls(&timed(records.concat(), 60), "ending");
    assert_eq!(endings, json!(cases.map(|case| case.1)));
}

#[test]
fn a_codex_script_counts_as_the_calls_that_it_makes() {
    let script = |id, code: &str| function(id, "exec", code.into());
    let done = |id| output(id, "Script completed\nOutput:\n");
    let records = [
        script(
            "a",
            "for (const cmd of lines) await tools.exec_command({cmd})",
        ),
        ran("a1", "ls", 0),
        ran("a2", "make", 2),
        item(
            json!({"type": "McpToolCall", "id": "a3", "server": "db", "tool": "ask", "status": "failed"}),
        ),
        done("a"),
        script("b", "await tools.apply_patch(patch)"),
        done("b"),
        script("c", "text(1 + 1)"),
        done("c"),
    ];
    let rows = exported(&timed(records, 1), "tool_calls", &[LOG]);
    assert_eq!(
        ["tool", "shell", "success"].map(|key| column(&rows, key)),
        [
            json!([
                "exec_command",
                "exec_command",
                "mcp__db__ask",
                "apply_patch",
                "exec"
            ]),
            json!([true, true, false, false, false]),
            json!([true, false, false, true, true]),
        ]
    );
}

#[test]
fn gemini_sessions_in_lines_or_as_one_document() {
    let text = std::fs::read_to_string(sample("gemini.jsonl")).unwrap();
    let records = text.lines().map(serde_json::from_str::<Value>);
    let messages: Value = records.skip(1).map(Result::unwrap).collect();
    let document = json!({"sessionId": "g1", "projectHash": "ab", "messages": messages});
    for text in [text, format!("{document:#}")] {
        let rows = exported(&Project::new(&[(LOG, &text)]), "tool_calls", &[LOG]);
        let mut calls: Vec<_> = (rows.as_array().unwrap().iter())
            .map(|row| format!("{} {} {}", row["task_id"], row["shell"], row["ending"]))
            .map(|call| call.replace('"', ""))
            .collect();
        calls.sort();
        let expected = [
            "false failed",
            "false succeeded",
            "true failed",
            "true rejected",
            "true succeeded",
            "true timed_out",
        ];
        assert_eq!(calls, expected.map(|call| format!("g1 {call}")));
    }
}

#[test]
fn the_run_logs_events_become_stays_in_the_session_that_ran_the_server() {
    let event = |from: Value, to: Value, why| json!({"scantpy": 1, "task_id": "server", "record": "mode_transition", "from_mode": from, "to_mode": to, "triggered_by": why});
    let run = |second: u32| json!({"scantpy": 1, "timestamp": format!("2020-09-13T12:26:{second}Z"), "task_id": "server", "kit": "k", "status": "ok"});
    let records = [
        event(Value::Null, "implementation".into(), "start"),
        bash("a", "scantpy run a.py"),
        result("a", false, ""),
        event("implementation".into(), "debug".into(), "failures"),
        json!({"type": "mode", "sessionId": "s"}),
        // The server was killed, and starts again.
        event(Value::Null, "review".into(), "start"),
        event("review".into(), Value::Null, "end"),
    ];
    let project = timed(records, 1);
    project.write("runs.jsonl", format!("{}\n{}", run(42), run(45)));
    let stays = exported(&project, "mode_transitions", &[LOG, "runs.jsonl"]);
    assert_eq!(column(&stays, "duration_ms"), json!([3000, 1000, 1000]));
    assert_eq!(column(&stays, "task_id"), json!(["s", "s", "s"]));
}
