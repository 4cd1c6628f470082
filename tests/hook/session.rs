//! A session of Claude Code that the hook heard start: the line moves in the shell, after the rules.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, Ran, lacks};
use crate::{ALLOW_ALL, EDIT, event, hook, project, reply};

fn started() -> Project {
    let project = project();
    project.write("../env", "export EARLIER=1");
    // A host reports the start again when it compacts or resumes the conversation.
    for _ in 0..2 {
        let mut command = hook(&project, &[]);
        command.env("CLAUDE_ENV_FILE", project.path("../env"));
        let event =
            json!({"hook_event_name": "SessionStart", "cwd": project.root(), "session_id": "../s"});
        assert_eq!(reply(command, &event), Value::Null);
    }
    project
}

fn send(project: &Project, line: &str, flags: &[&str]) -> Value {
    let mut event = event(project, line, "default");
    event["session_id"] = "../s".into();
    reply(hook(project, flags), &event)["hookSpecificOutput"].clone()
}

/// Runs a line as the host does, where Python only says that it was called.
fn execute(project: &Project, shell: &str, line: &str) -> Ran {
    let (stub, line) = (project.read("../env"), line.replace('\'', r#"'"'"'"#));
    let mut command = Command::new(shell);
    command.arg("-c").arg(format!(
        "set -u; python3() {{ echo Python; }} && {stub}\n: && eval '{line}' && pwd -P >| ../cwd"
    ));
    command
        .current_dir(project.root())
        .env("SCANTPY_LOG", "off");
    Ran::of(command, b"")
}

#[test]
fn shell_edits_move_after_the_rules_in_any_mode() {
    let project = started();
    let line = "touch x && mv x y; f=a.txt; rm $f";
    let mut event = event(&project, line, "acceptEdits");
    event["session_id"] = "../s".into();
    let answer = &reply(hook(&project, ALLOW_ALL), &event)["hookSpecificOutput"];
    assert!(answer["permissionDecision"].is_null() && answer["updatedInput"]["command"] == line);
    execute(&project, "bash", line).prints("");
    let log = project.scantpy(&["log", "--json"]).json();
    assert_eq!(log["commits"].as_array().unwrap().len(), 2);
}

#[test]
fn the_host_keeps_the_line_and_the_shell_moves_it() {
    for shell in ["bash", "zsh"] {
        if lacks(shell, &[shell, "-c", ":"]) {
            continue;
        }
        let project = started();
        let line = format!("{EDIT}\necho $EARLIER ${{_scantpy-}}; cd .git; cd ..");
        execute(&project, shell, &line).prints("Python\n1\n");
        let answer = send(&project, &line, ALLOW_ALL);
        assert!(
            answer["permissionDecision"].is_null() && answer["updatedInput"]["command"] == *line
        );
        assert!(
            answer["updatedInput"]["description"]
                .as_str()
                .unwrap()
                .contains("+A")
        );
        execute(&project, shell, "python3 -c 1; exit 3")
            .exits(3)
            .says("Python");
        std::fs::remove_file(project.path("../cwd")).unwrap();
        execute(&project, shell, &line).prints("1\n");
        assert!(project.read("a.txt") == "A" && project.path("../cwd").exists());
    }
}

#[test]
fn a_ticket_ends_when_its_line_is_judged_again() {
    let project = started();
    send(&project, EDIT, &[]);
    assert_eq!(send(&project, EDIT, &["--kit", "read"]), Value::Null);
    execute(&project, "bash", EDIT).prints("Python\n");
}

#[test]
fn an_approved_line_shows_python_to_the_rules_and_does_not_run_it() {
    for line in [
        EDIT,
        "# a\n python3 -c 'open(\"a.txt\", \"w\").write(\"A\")'\n",
    ] {
        let project = started();
        let answer = send(&project, line, ALLOW_ALL);
        let approved = answer["updatedInput"]["command"].as_str().unwrap();
        assert!(answer["permissionDecision"] == "allow" && approved.contains(line));
        execute(&project, "bash", approved).prints("");
        assert_eq!(project.read("a.txt"), "A");
    }
}

#[test]
fn no_grade_is_shown_behind_a_shell_prefix() {
    let project = started();
    let (mut command, mut event) = (hook(&project, &[]), event(&project, EDIT, "default"));
    command.env("CLAUDE_CODE_SHELL_PREFIX", "logger");
    event["session_id"] = "../s".into();
    assert_eq!(reply(command, &event), Value::Null);
}

#[test]
fn the_stubs_command_runs_nothing_itself() {
    let project = started();
    let line = "python3 -c 1; touch ran";
    send(&project, line, &[]);
    let stub = project.read("../env");
    let tickets = stub
        .split(' ')
        .find(|word| word.ends_with("/tickets"))
        .unwrap();
    let command = format!("{stub}eval '{line}'");
    project
        .scantpy(&["hook", "--resume", tickets, &command])
        .exits(0)
        .says("touch ran");
    assert!(!project.path("ran").exists());
}

#[test]
fn another_copy_may_have_started_the_session() {
    let (project, folder) = (
        project(),
        tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(),
    );
    let copy = folder.path().join("scantpy");
    std::fs::hard_link(env!("CARGO_BIN_EXE_scantpy"), &copy).unwrap();
    let mut command = Command::new(&copy);
    command.arg("hook").env_clear();
    command.env("HOME", project.root().parent().unwrap());
    command.env("CLAUDE_ENV_FILE", project.path("../env"));
    let start =
        json!({"hook_event_name": "SessionStart", "cwd": project.root(), "session_id": "../s"});
    reply(command, &start);
    assert_eq!(send(&project, EDIT, &[])["updatedInput"]["command"], EDIT);
    execute(&project, "bash", EDIT).prints("");
    assert_eq!(project.read("a.txt"), "A");
    // Once it is gone nothing moves, so no grade is shown.
    std::fs::remove_file(copy).unwrap();
    assert_eq!(send(&project, EDIT, &[]), Value::Null);
}
