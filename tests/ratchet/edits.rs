//! The share of shell edits that the hook would take.

use serde_json::json;

use crate::{LOG, column, logged, step, with_lines};

#[test]
fn a_call_is_taken_if_no_edit_of_it_stays() {
    let project = with_lines(&[
        "sed -i s/a/b/ a && cargo test",
        "ls | xargs rm",
        "touch a && rm -rf target",
        "mkdir target",
        "git mv a b",
        "cargo test 2>&1 | tee log; sed -n 1p a",
    ]);
    project.write(".gitignore", "target/");
    let study = &step(&project, "discover", &[LOG])["shell_edits"];
    assert_eq!([&study["calls"], &study["taken"]], [5, 2]);
    assert_eq!(
        column(&study["blockers"], "code"),
        json!(["ignored", "other-command"])
    );
    assert_eq!(column(&study["blockers"], "calls"), json!([2, 1]));
    let shown = project.scantpy(&["ratchet", "discover", LOG]).exits(0);
    shown
        .says("in 2 of 5 calls (40.0%)")
        .says("blocked: `git mv` is not taken");
}

#[test]
fn paths_of_another_machine_count_from_the_logged_folder() {
    let lines = [
        "rm /home/absent/app/a",
        "cd ~/app && rm a",
        "rm /home/absent/else/a",
    ];
    let claude = lines.map(|line| {
        let block = json!({"type": "tool_use", "id": line, "name": "Bash", "input": {"command": line}});
        json!({"type": "assistant", "sessionId": "s", "cwd": "/home/absent/app", "message": {"content": [block]}})
    });
    let codex = lines.map(|line| {
        let arguments = json!({"cmd": line, "workdir": "/home/absent/app"}).to_string();
        let payload = json!({"type": "function_call", "name": "exec_command", "call_id": line, "arguments": arguments});
        json!({"type": "response_item", "payload": payload})
    });
    for rows in [claude, codex] {
        let study = &step(&logged(rows), "discover", &[LOG])["shell_edits"];
        assert_eq!([&study["calls"], &study["taken"]], [3, 2]);
        assert_eq!(
            column(&study["blockers"], "code"),
            json!(["writes-outside"])
        );
    }
}
