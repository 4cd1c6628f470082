//! `undo`, `log` and `apply_plan`, and what a commit says of the call that made it.

use serde_json::{Value, json};

use super::{Server, command};
use crate::support::{Project, Ran};

fn dry_run(server: &mut Server, program: &str) -> Value {
    let (text, data) = server.call(
        "run_program",
        json!({"program": program, "dry_run": true, "message": "Planned"}),
    );
    assert!(text.contains(data["plan"].as_str().unwrap()), "{text}");
    json!({"plan": data["plan"]})
}

#[test]
fn a_bare_undo_takes_only_this_conversations_commits() {
    let project = Project::new(&[("a.txt", "old"), ("theirs", "old")]);
    let mut server = Server::start(&project, &[]);
    assert_eq!(server.write("mine")["commit"], 1);
    let mut other = Server::start(&project, &[]);
    other.call("write_file", json!({"path": "theirs", "content": "new"}));

    let (text, preview) = server.call("undo", json!({"dry_run": true}));
    assert!(
        text.contains("+old") && preview["committed"] == false,
        "{text}"
    );
    assert_eq!(project.read("a.txt"), "mine");
    assert_eq!(server.call("undo", json!({})).1["commit"], 1);
    let (text, data) = server.call("undo", json!({}));
    assert!(
        data["status"] == "error" && text.contains("newest is 2"),
        "{text}"
    );
    assert_eq!(
        [project.read("a.txt"), project.read("theirs")],
        ["old", "new"]
    );

    server.call("undo", json!({"commit": 2}));
    assert_eq!(project.read("theirs"), "old");
}

#[test]
fn a_conversation_outlasts_its_server() {
    let project = Project::new(&[("a.txt", "old")]);
    let claude = |id: &str| {
        let mut server = Server::of(command(&project, &["mcp"]).env("CLAUDE_CODE_SESSION_ID", id));
        server.initialize();
        server
    };
    claude("one").write("new");
    assert_eq!(claude("two").call("undo", json!({})).1["status"], "error");
    assert_eq!(claude("one").call("undo", json!({})).1["status"], "ok");
}

#[test]
fn commits_carry_the_turn_and_conversation_of_codex() {
    let project = Project::new(&[("a.txt", "old")]);
    let mut server = Server::start(&project, &[]);
    for (conversation, turn, content) in [("c", "t1", "1"), ("d", "t2", "2"), ("d", "t2", "3")] {
        server.meta =
            json!({"sessionId": conversation, "x-codex-turn-metadata": {"turn_id": turn}});
        let program = format!("write_file('a.txt', '{content}')");
        server.call(
            "run_program",
            json!({"program": program, "message": format!("Make it {content}")}),
        );
    }
    let log = server.call("log", json!({})).1["result"].take();
    let told =
        |at: usize| ["id", "message", "turn", "this_conversation"].map(|key| log[at][key].clone());
    assert_eq!(
        json!([told(0), told(2)]),
        json!([[3, "Make it 3", "t2", true], [1, "Make it 1", "t1", false]])
    );
    let (text, data) = server.call("log", json!({"max_count": 1}));
    assert!(
        text.contains("2 older") && data["result"][1].is_null(),
        "{text}"
    );
    let text = server.call("log", json!({"commit": 2})).0;
    assert!(
        text.contains("write_file('a.txt', '2')") && text.contains("+2"),
        "{text}"
    );

    Ran::of(command(&project, &["undo", "--turn"]), b"").exits(0);
    assert_eq!(project.read("a.txt"), "1");
}

#[test]
fn a_refused_undo_names_no_flag() {
    let project = Project::new(&[("a.txt", "old\n"), ("sub/b", ""), (".git/HEAD", "")]);
    let mut server = Server::start(&project, &[]);
    server.write("new\n");
    project.write("a.txt", "by hand\n");
    let mut below = Server::start(&project, &["--root", "sub"]);
    for (text, advice) in [
        (server.call("undo", json!({})).0, "edit it back"),
        (server.call("undo", json!({"commit": 9})).0, "; `log` lists"),
        (below.call("undo", json!({"commit": 1})).0, "ask the user"),
    ] {
        assert!(
            text.contains(advice) && !text.contains("--") && !text.contains("redo"),
            "{text}"
        );
    }
    assert_eq!(project.read("a.txt"), "by hand\n");
}

#[test]
fn a_plan_lands_as_it_was_shown_and_once() {
    let project = Project::new(&[("a.txt", "one\n")]);
    let mut server = Server::start(&project, &[]);
    let plan = dry_run(&mut server, "append_file('a.txt', 'two\\n')");
    assert_eq!(project.read("a.txt"), "one\n");
    let data = server.call("apply_plan", plan.clone()).1;
    assert_eq!(
        json!([data["committed"], data["commit"], data["files_changed"]]),
        json!([true, 1, 1])
    );
    assert!(server.call("apply_plan", plan).0.contains("no plan"));
    assert_eq!(project.read("a.txt"), "one\ntwo\n");
    assert_eq!(
        server.call("log", json!({})).1["result"][0]["message"],
        "Planned"
    );
    server.call("undo", json!({}));
    assert_eq!(project.read("a.txt"), "one\n");
}

#[test]
fn a_plan_is_refused_once_the_files_or_the_rules_move_on() {
    let project = Project::new(&[("a.txt", "one"), ("source", "x")]);
    let mut server = Server::start(&project, &[]);
    let deny = json!({"permissions": {"deny": ["Edit(a.txt)"]}}).to_string();
    for (path, text, status) in [
        ("a.txt", "two", "conflict"),
        ("source", "y", "conflict"),
        (".claude/settings.json", &deny, "denied"),
    ] {
        let plan = dry_run(&mut server, "write_file('a.txt', read_file('source'))");
        project.write(path, text);
        assert_eq!(
            server.call("apply_plan", plan).1["status"],
            status,
            "{path}"
        );
        assert_eq!(project.read("a.txt"), "two");
    }
}

#[test]
fn only_the_latest_plans_are_kept() {
    let project = Project::new(&[]);
    let mut server = Server::start(&project, &[]);
    let plans: Vec<Value> = (0..17)
        .map(|n| dry_run(&mut server, &format!("write_file('f{n}', '')")))
        .collect();
    assert_eq!(
        server.call("apply_plan", plans[0].clone()).1["status"],
        "usage"
    );
    assert_eq!(
        server.call("apply_plan", plans[1].clone()).1["status"],
        "ok"
    );
}

#[test]
fn calls_that_share_a_note_share_its_conversation() {
    let project = Project::new(&[]);
    let mut server = Server::spawn(&project, &[]);
    server.greet("gemini-cli-mcp-client", json!({}));
    let event = json!({"hook_event_name": "BeforeTool", "tool_name": "mcp_scantpy_write_file", "tool_input": {},
                       "cwd": project.root(), "session_id": "s"});
    Ran::of(
        command(&project, &["hook", "--host", "gemini"]),
        event.to_string().as_bytes(),
    )
    .exits(0);
    server.write("1");
    server.write("2");
    project
        .run("write_file('b', '')", &["--conversation", "s"])
        .exits(0);
    let log = server.call("log", json!({})).1["result"].take();
    assert_eq!(
        [0, 1, 2].map(|at| log[at]["this_conversation"] == true),
        [true; 3]
    );
}

#[test]
fn tighten_grants_the_plans_that_were_applied() {
    let project = Project::new(&[]);
    let mut server = Server::start(&project, &[]);
    let [kept, _] = ["kept", "previewed"]
        .map(|name| dry_run(&mut server, &format!("append_file('{name}', 'x')")));
    server.call("apply_plan", kept);
    (project.scantpy(&["ratchet", "tighten"]).exits(0))
        .says("tools = [\"append_file\"]")
        .says("write = [\"kept\"]");
}
