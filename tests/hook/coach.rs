//! The coach's word on a shell line that a command of the kit replaces, and the mode of a line.

use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{ALLOW_ALL, EDIT, event, hook, reply, verdict};

const KIT: &str = r#"
name = "k"
extends = "edit"
coach = true
[modes.review]
tools = ["read_file"]
[tool.go_test]
command = ["go", "test", "-v", "-run={name}", "{target}"]
params = { name = { optional = true }, target = { optional = true } }
[tool.unit]
command = ["python3", "-m", "pytest"]
"#;

fn answer(project: &Project, session: &str, line: &str, flags: &[&str]) -> Value {
    let mut event = event(project, line, "default");
    event["session_id"] = session.into();
    let flags = [&["--kit", "k.toml"], flags].concat();
    reply(hook(project, &flags), &event)["hookSpecificOutput"].take()
}

/// One call of the server, in the conversation `s`.
fn serve(project: &Project, tool: &str, arguments: Value) {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let call = json!({"name": tool, "arguments": arguments, "_meta": {"sessionId": "s"}});
    let requests = [("initialize", hello), ("tools/call", call)].map(|(method, params)| {
        json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).to_string()
            + "\n"
    });
    let mut server = project.command(&["mcp", "--kit", "k.toml"]);
    server
        .env("HOME", project.path(".."))
        .env_remove("XDG_STATE_HOME");
    Ran::of(server, requests.concat().as_bytes()).exits(0);
}

#[test]
fn only_a_line_that_a_tool_can_do_is_advised_on() {
    let project = Project::new(&[("k.toml", KIT)]);
    for (line, tool) in [
        ("go test", Some("go_test")),
        (
            "cd api && timeout 9 go test -v -run X ./... | tail",
            Some("go_test"),
        ),
        (".venv/bin/python -m pytest", Some("unit")),
        ("go test -race", None),
        ("go vet test", None),
        ("python3 -m pytest tests/a.py", None),
        ("echo go test", None),
        ("# scantpy: off\ngo test", None),
    ] {
        let expected = tool.map(|tool| {
            let advice =
                format!("advice: scantpy has the tool {tool} for this command; call it next time");
            json!({"hookEventName": "PreToolUse", "additionalContext": advice})
        });
        assert_eq!(answer(&project, line, line, &[]), json!(expected), "{line}");
    }
    assert!(answer(&project, "a", "go test", &["--mode", "review"]).is_null());
    project.write("k.toml", KIT.replace("coach = true", ""));
    assert!(answer(&project, "b", "go test", &[]).is_null());
}

#[test]
fn advice_leaves_the_rest_of_the_answer_as_it_is() {
    let project = Project::new(&[("k.toml", KIT), ("a.txt", "a")]);
    let line = format!("{EDIT}\ngo test");
    let mut advised = answer(&project, "s", &line, &[]);
    assert!(
        advised
            .as_object_mut()
            .unwrap()
            .remove("additionalContext")
            .is_some()
    );
    project.write("k.toml", KIT.replace("coach = true", ""));
    assert_eq!(advised, answer(&project, "s", &line, &[]));
}

#[test]
fn a_call_in_the_shell_or_of_the_server_follows_it_and_three_repeats_end_it() {
    let project = Project::new(&[("k.toml", KIT)]);
    let is_advised = |line| !answer(&project, "s", line, &[]).is_null();
    assert!(is_advised("go test") && !is_advised("scantpy run -c 'print(go_test())'"));
    assert!(is_advised("go test"));

    serve(
        &project,
        "run_program",
        json!({"program": "if 0: go_test()"}),
    );

    assert_eq!(
        ["go test"; 5].map(is_advised),
        [true, true, true, false, false]
    );
    let log = std::fs::read_to_string(project.log()).unwrap();
    let count = |state| {
        log.matches(&format!(r#""shell_command","state":"{state}""#))
            .count()
    };
    assert_eq!(["given", "followed", "ignored"].map(count), [5, 2, 3]);
}

#[test]
fn a_line_is_held_to_the_mode_that_the_server_has_its_conversation_in() {
    let modes = "[controller]\n[modes.work]\n[modes.docs]\nwrite = ['*.md']";
    let kit = format!("mode = 'work'\n{KIT}\n{modes}");
    let project = Project::new(&[("k.toml", &kit), ("a.txt", "a"), ("a.md", "a")]);
    let change = |mode| serve(&project, "change_mode", json!({"mode": mode, "reason": ""}));
    let lines = [EDIT, "sed -i s/a/b/ a.txt", "sed -i s/a/b/ a.md"];
    let answers = |session| lines.map(|line| answer(&project, session, line, ALLOW_ALL));
    let approved = |session| answers(session).map(|it| verdict(&it) == "allow");
    change("docs");
    assert_eq!(approved("s"), [false, false, true]);
    assert!(answers("s")[2].to_string().contains("--mode=docs"));
    change("review");
    assert_eq!([approved("s"), approved("other")], [[false; 3], [true; 3]]);
    assert!(answer(&project, "s", "go test", &[]).is_null());
    change("work");
    assert_eq!(approved("s"), [true; 3]);
}
