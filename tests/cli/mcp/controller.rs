//! The controller. `run_tests` is a saved program here, so no sandbox is needed.

use serde_json::{Value, json};

use super::Server;
use crate::support::{Project, lacks_sandbox};

const KIT: &str = r#"
name = "k"
extends = "edit"
mode = "implementation"
[modes.implementation]
write = ["!tests"]
[modes.test_development]
write = ["tests/**"]
[modes.debug]
max_level = 2
strategy = "Find the cause."
[modes.plan]
max_level = 2
tools = ["!run_tests"]
[tool.run_tests]
program = "t.py"
"#;

/// `first` are more keys, and `last` more tables.
pub fn serve(first: &str, last: &str) -> (Project, Server) {
    let project = Project::new(&[
        ("../k.toml", &format!("{first}\n{KIT}\n{last}")),
        (
            "../t.py",
            "it = read_file('a.txt')\n{'passed': it == 'good', 'output': it}",
        ),
        ("a.txt", "bad"),
        ("b.txt", "b"),
    ]);
    let server = Server::start(&project, &["--kit", "../k.toml"]);
    (project, server)
}

impl Server {
    fn run(&mut self, program: &str) -> Value {
        self.call("run_program", json!({"program": program})).1
    }

    pub fn change(&mut self, mode: &str) -> (String, Value) {
        self.call(
            "change_mode",
            json!({"mode": mode, "reason": "my own words"}),
        )
    }

    /// The calls that switch, counted from 1, each with its mode and its trigger.
    fn switches(&mut self, programs: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
        let answers = (1..)
            .zip(programs)
            .map(|(n, it)| (n, self.run(it.as_ref())));
        let told = answers.filter_map(|(n, answer)| {
            let word = |key| answer["mode_switch"][key].as_str();
            Some(format!(
                "{n} {} {}",
                word("to_mode")?,
                word("triggered_by")?
            ))
        });
        told.collect()
    }

    /// The calls that get advice, counted from 1.
    pub fn advised(&mut self, programs: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<usize> {
        let answers = (1..)
            .zip(programs)
            .map(|(n, it)| (n, self.run(it.as_ref())));
        let advised = answers.filter(|(_, answer)| answer["advice"].is_string());
        advised.map(|(n, _)| n).collect()
    }
}

/// Programs that differ from each other. `N` stands for a number.
pub fn many(count: usize, program: &str) -> Vec<String> {
    Vec::from_iter((0..count).map(|n| program.replace('N', &n.to_string())))
}

/// These keys of each line of this kind in the run log.
pub fn logged(project: &Project, record: Value, keys: &[&str]) -> Vec<String> {
    let text = std::fs::read_to_string(project.log()).unwrap();
    let lines = text
        .lines()
        .map(|it| serde_json::from_str::<Value>(it).unwrap());
    let words = |line: Value| {
        Vec::from_iter(keys.iter().map(|key| line[key].as_str().unwrap_or("-"))).join(" ")
    };
    lines
        .filter(|it| it["record"] == record)
        .map(words)
        .collect()
}

const NONE: [&str; 0] = [];

#[test]
fn failed_tests_lead_to_debug_and_a_request_leads_out() {
    let (project, mut server) = serve("", "[controller]");
    let listed = server.tools();
    for round in 1..=3 {
        assert_eq!(server.write(&round.to_string())["mode"], "implementation");
        let (text, data) = server.call("run_tests", json!({}));
        assert_eq!(data["mode"] == "debug", round == 3);
        let parts = [
            "mode: now `debug`",
            "3 edits or test runs",
            "Find the cause.",
        ];
        assert_eq!(
            parts.map(|part| text.contains(part)),
            [round == 3; 3],
            "{text}"
        );
    }
    let (text, data) = server.call("write_file", json!({"path": "a.txt", "content": ""}));
    assert_eq!(data["status"], "denied");
    assert!(
        text.contains("mode `debug`")
            && text.contains("writes; or ask for another mode with change_mode"),
        "{text}"
    );
    assert_eq!(server.tools(), listed);

    assert!(
        server
            .change("nowhere")
            .0
            .contains("implementation, test_development")
    );
    assert!(server.change("debug").0.contains("already"));
    assert_eq!(server.change("implementation").1["mode"], "implementation");
    assert_eq!(server.write("good")["committed"], true);
    drop(server);

    let keys = ["from_mode", "to_mode", "triggered_by"];
    assert_eq!(
        logged(&project, "mode_transition".into(), &keys),
        [
            "- implementation start",
            "implementation debug failures",
            "debug implementation request",
            "implementation - end"
        ]
    );
    let runs = logged(&project, Value::Null, &["mode", "status"]);
    assert_eq!(
        runs[5..],
        ["implementation ok", "debug denied", "implementation ok"]
    );
    let mut tasks = logged(&project, Value::Null, &["task_id"]);
    tasks.extend(logged(&project, "mode_transition".into(), &["task_id"]));
    assert!(
        tasks
            .iter()
            .all(|id| id.starts_with("mcp-") && *id == tasks[0])
    );
    assert!(
        !std::fs::read_to_string(project.log())
            .unwrap()
            .contains("own words")
    );
}

#[test]
fn a_success_breaks_a_row_of_failures() {
    let (_project, mut server) = serve("", "[controller]");
    let bad = many(6, "edit_file('b.txt', 'xN', '')");
    let (good, test) = ("write_file('a.txt', 'good')", "run_tests()");
    let programs = [
        &*bad[0], &bad[1], good, &bad[2], &bad[3], test, &bad[4], "1", &bad[5],
    ];
    assert_eq!(server.switches(programs), NONE);
    let reverted = "write_file('a.txt', '')\nassert run_tests()['passed']";
    assert_eq!(server.switches([reverted]), ["1 debug failures"]);
}

#[test]
fn a_stay_ends_in_the_mode_that_was_left() {
    let (_project, mut server) = serve("", "[controller]");
    assert_eq!(server.switches(["run_tests()"; 3]), ["3 debug failures"]);
    assert_eq!(
        server.switches(["read_file('b.txt')"; 6]),
        ["6 plan repeats"]
    );
    assert!(
        server
            .call("run_tests", json!({}))
            .0
            .contains("mode `plan`")
    );
    assert_eq!(
        server.switches(many(45, "N")),
        ["19 implementation max_stay"]
    );
}

#[test]
fn a_repeat_has_the_same_result_and_no_change_between() {
    let (project, mut server) = serve("", "[controller]");
    for round in many(4, "write_file('c.txt', 'N')") {
        assert_eq!(server.switches([&round, "read_file('a.txt')"]), NONE);
    }
    for text in many(4, "N") {
        project.write("b.txt", text);
        assert_eq!(server.switches(["read_file('b.txt')"]), NONE);
    }
    let calls = [(); 3].map(|()| server.call("log", json!({})).1["mode"].take());
    assert_eq!(calls, ["implementation", "implementation", "plan"]);
}

#[test]
fn denials_and_timeouts_count_within_their_windows() {
    let (_project, mut server) = serve("", "[controller]");
    let denied = many(7, "write_file('tests/N', '')");
    assert_eq!(
        server.switches([&denied[..6], &many(20, "N")].concat()),
        NONE
    );
    assert_eq!(server.switches(denied), ["7 plan denials"]);

    let limits = "[limits]\ntimeout = 1\nmax_steps = 1000000000000000";
    let (_project, mut server) = serve("", &format!("[controller]\n{limits}"));
    let endless = many(3, "for i in range(10 ** 14): N");
    assert_eq!(
        server.switches([&endless[..2], &many(8, "N")].concat()),
        NONE
    );
    assert_eq!(server.switches(endless), ["3 plan timeouts"]);
}

#[test]
fn a_command_is_a_test_run_if_the_kit_says_so() {
    if lacks_sandbox() {
        return;
    }
    let tables = "[controller]\nfailures = 2\ntimeouts = 1\ncooldown = 0\n\
                  [tool.unit]\ncommand = ['false']\n[tool.lint]\ncommand = ['false']\n\
                  [tool.slow]\ncommand = ['sleep', '60']\ntimeout = 0.2";
    let (_project, mut server) = serve("test_tools = ['unit']", tables);
    let programs = ["lint()", "run_tests()", "unit()", "unit()", "slow()"];
    assert_eq!(
        server.switches(programs),
        ["4 debug failures", "5 plan timeouts"]
    );
}

#[test]
fn a_rule_is_off_at_zero_or_without_its_mode() {
    let (_project, mut server) = serve("", "[controller]\nfailures = 0\nrepeats = 0");
    assert_eq!(server.switches(["run_tests()"; 6]), NONE);

    let kit = "name = 'k'\nextends = 'edit'\nmode = 'a'\n[modes.a]\n[controller]";
    let project = Project::new(&[("k.toml", kit)]);
    let mut server = Server::start(&project, &["--kit", "k.toml"]);
    assert_eq!(server.switches(["edit_file('x', 'y', '')"; 6]), NONE);
    (project.scantpy(&["kit", "show", "k.toml"])).says("no mode `plan`, so the rules");
}

#[test]
fn only_a_tool_that_a_host_asks_about_changes_the_mode() {
    let (project, _) = serve("", "[controller]");
    let mut server = Server::start(&project, &["--kit", "../k.toml", "--mode", "plan"]);
    let tools = server.tools();
    for name in ["change_mode", "run_program"] {
        let hints = &tools.iter().find(|it| it["name"] == name).unwrap()["annotations"];
        assert_eq!(
            [&hints["readOnlyHint"], &hints["destructiveHint"]],
            [false, true]
        );
    }
    assert_eq!(
        server.run("change_mode('implementation', '')")["status"],
        "rejected"
    );
    // It has left no mode, so no wait leads out of this one.
    assert_eq!(server.switches(many(25, "N")), NONE);
    assert_eq!(server.write("")["status"], "denied");
}

#[test]
fn without_a_controller_the_server_stays_in_its_mode() {
    let (project, _) = serve("", "");
    let mut server = Server::start(&project, &["--kit", "../k.toml", "--mode", "debug"]);
    let names = Vec::from_iter(server.tools().iter().map(|tool| tool["name"].clone()));
    let has = |name: &str| names.contains(&name.into());
    assert_eq!(
        ["run_tests", "write_file", "change_mode"].map(has),
        [true, false, false]
    );
    let refused = server.ask("tools/call", json!({"name": "write_file"}));
    assert!(
        refused
            .to_string()
            .contains("the mode `debug` takes it away")
    );
    assert!(
        !server
            .run("delete_file('a.txt')")
            .to_string()
            .contains("change_mode")
    );
    assert_eq!(server.switches(["run_tests()"; 6]), NONE);
    assert_eq!(server.advised(["search('a')"; 6]), [0; 0]);
}

#[test]
fn a_plan_waits_for_the_mode_that_it_was_made_in() {
    let (project, mut server) = serve("", "[controller]\n[modes.gentle]\ntools = ['edit_file']");
    let dry = json!({"program": "delete_file('b.txt')", "dry_run": true});
    let plan = json!({"plan": server.call("run_program", dry).1["plan"]});
    for mode in ["debug", "gentle"] {
        server.change(mode);
        let (text, data) = server.call("apply_plan", plan.clone());
        assert!(data["status"] == "denied" && text.contains(mode), "{text}");
    }
    server.change("implementation");
    assert_eq!(server.call("apply_plan", plan).1["committed"], true);
    assert!(!project.path("b.txt").exists());
}

#[test]
fn a_write_that_waits_its_turn_meets_the_switch() {
    let (project, mut server) = serve("", "[controller]");
    let programs = [
        many(3, "edit_file('b.txt', 'xN', '')"),
        many(1, "delete_file('b.txt')"),
    ];
    for program in programs.concat() {
        let call = json!({"name": "run_program", "arguments": {"program": program}});
        server.request("tools/call", call);
    }
    let answers = [(); 4].map(|()| server.next().to_string());
    assert_eq!(
        answers
            .iter()
            .filter(|it| it.contains("mode_switch"))
            .count(),
        1
    );
    assert_eq!(project.read("b.txt"), "b");
}

#[test]
fn each_conversation_has_a_mode_of_its_own() {
    let (_project, mut server) = serve("", "[controller]");
    server.meta = json!({"sessionId": "one"});
    server.change("debug");
    server.meta = json!({"sessionId": "two"});
    assert_eq!(server.write("two")["status"], "ok");
    server.meta = json!({"sessionId": "one"});
    assert_eq!(server.write("one")["status"], "denied");
}

#[test]
fn a_new_server_goes_on_in_the_mode_of_the_conversation() {
    let (project, _) = serve("", "[controller]\nmax_stay = 6");
    let start = |flags: &[&str]| {
        let mut server = Server::start(&project, &[&["--kit", "../k.toml"], flags].concat());
        server.meta = json!({"sessionId": "resumed"});
        server
    };
    let mode = |flags: &[&str]| start(flags).run("1")["mode"].take();
    let mut first = start(&[]);
    first.change("test_development");
    assert_eq!(first.switches(["run_tests()"; 6]), ["6 debug failures"]);
    drop(first);

    assert_eq!(mode(&["--mode", "plan"]), "plan");
    let mut second = start(&[]);
    assert_eq!(second.write("")["status"], "denied");
    assert_eq!(
        second.switches(many(5, "N")),
        ["5 test_development max_stay"]
    );
    drop(second);

    assert_eq!(mode(&[]), "test_development");
    let renamed = project
        .read("../k.toml")
        .replace("test_development", "tests");
    project.write("../k.toml", renamed);
    assert_eq!(mode(&[]), "implementation");
    project.write("other/a.txt", "");
    start(&[]).change("debug");
    assert_eq!(mode(&["--root", "other"]), "implementation");
}

#[test]
fn to_look_again_after_an_undo_is_no_repeat() {
    let (_project, mut server) = serve("coach = true", "[controller]");
    assert_eq!(server.switches(many(3, "write_file('N', '')")), NONE);
    for _ in 0..3 {
        assert_eq!(server.call("undo", json!({})).1["committed"], true);
        let answer = server.run("search('bad', 'a.txt')");
        assert_eq!(
            json!([answer["status"], answer["mode"], answer["advice"]]),
            json!(["ok", "implementation", null])
        );
    }
}

#[test]
fn a_stored_mode_opens() {
    let (project, mut server) = serve("", "[controller]\nmax_stay = 1");
    server.meta = json!({"sessionId": "old"});
    let key = blake3::hash(br#"["old","k","implementation"]"#).to_hex();
    let sample =
        json!({"version": 1, "root": project.root(), "mode": "plan", "left": "test_development"});
    let file = format!("../home/.local/state/scantpy/modes/{key}");
    project.write(&file, sample.to_string());
    assert_eq!(server.switches(["1"]), ["1 test_development max_stay"]);
}
