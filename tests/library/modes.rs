//! Modes, the controller and the coach, in a kit and in a session.

use scantpy::{Effect, Kit, Plan, Program, Signature, Status, Trigger, Value};
use tempfile::TempDir;

use crate::{assert_has, dry, result, with};

const KIT: &str = r#"
name = "k"
extends = "edit"
mode = "implementation"
coach = true
[controller]
[modes.implementation]
[modes.debug]
max_level = 2
[modes.review]
tools = ["read_file", "host:ticket"]
[modes.quiet]
tools = ["!host:post"]
"#;

fn project() -> (TempDir, Kit) {
    let root = tempfile::tempdir().unwrap();
    let kit = Kit::from_toml(KIT, root.path()).unwrap();
    (root, kit)
}

fn with_answer(kit: Kit, name: &'static str, answer: bool) -> Kit {
    let signature = Signature::new(name, "").effect(Effect::Read);
    with(kit, signature, move |_, _| Ok(answer.into()))
}

#[test]
fn what_narrows_a_kit_holds_in_each_mode() {
    let (_root, kit) = project();
    let kit = kit.with_mode("review").unwrap();
    let kit = with_answer(with_answer(kit, "ticket", true), "other", true);
    let kit = kit.with_write_scope(&["docs/**"]).unwrap();
    let programs = ["ticket()", "other()", "make_dir('docs/a')", "make_dir('a')"];
    let allowed = |kit: &Kit| programs.map(|it| Program::new(kit, it).grade().is_allowed());
    assert_eq!(allowed(&kit), [true, false, false, false]);
    let kit = kit.with_mode("implementation").unwrap();
    assert_eq!(allowed(&kit), [true, true, true, false]);
    assert_eq!(
        Vec::from_iter(kit.modes()),
        ["implementation", "debug", "review", "quiet"]
    );
}

#[test]
fn a_session_switches_and_holds_earlier_functions_to_the_new_mode() {
    let (_root, kit) = project();
    let kit = with_answer(kit, "run_tests", false);
    let session = kit.session();
    result(session.run("def save():\n    write_file('a', '')"));
    let [one, two, three] = [(); 3].map(|()| session.run("run_tests()").mode_switch);
    let switch = three.unwrap();
    assert_eq!([one, two], [None, None]);
    assert_eq!(
        (&*switch.to_mode, switch.triggered_by),
        ("debug", Trigger::Failures)
    );
    assert_has(&switch.message, "You may not write.");
    assert_has(
        &session.run("save()").error.unwrap().message,
        "mode `debug`",
    );

    session.set_kit(kit.clone());
    assert_eq!(session.kit().mode(), Some("debug"));
    assert_eq!(session.kit().session().kit().mode(), Some("debug"));
    assert_eq!(kit.session().kit().mode(), Some("implementation"));
    session.set_kit(kit.with_mode("review").unwrap());
    assert_eq!(session.kit().mode(), Some("review"));

    assert_eq!(session.change_mode("review", ""), Ok(None));
    assert!(session.change_mode("other", "").is_err());
    session.change_mode("implementation", "").unwrap();
    assert!(session.run("save()").committed);
}

#[test]
fn what_one_mode_allowed_does_not_land_in_another() {
    let (root, kit) = project();
    let session = kit.session();
    let program = session.program("write_file('a', '')");
    let (edit, sum) = (
        program.run_with(dry()),
        session.program("x = 1").run_with(dry()),
    );
    session.change_mode("debug", "").unwrap();
    assert_eq!(program.run().status, Status::Conflict);
    assert_has(
        &edit.plan().unwrap().apply().unwrap_err().message,
        "`debug`",
    );
    assert!(!root.path().join("a").exists());

    sum.plan().unwrap().apply().unwrap();
    assert_eq!(session.get("x"), Some(Value::Int(1)));
    session.change_mode("implementation", "").unwrap();
    edit.plan().unwrap().apply().unwrap();
    assert!(root.path().join("a").exists());
}

#[test]
fn only_a_session_is_coached() {
    let (_root, kit) = project();
    let (session, edit) = (kit.session(), "edit_file('a', 'b', 'c')");
    assert_eq!(
        [(); 2].map(|()| Program::new(&kit, edit).run().advice),
        [None, None]
    );
    assert_eq!(session.run(edit).advice, None);
    assert_has(
        &session.run(edit).advice.unwrap(),
        "2 edits of a have failed",
    );
}

#[test]
fn a_stored_plan_cannot_call_a_tool_that_the_mode_takes_away() {
    let (_root, kit) = project();
    let post = Signature::new("post", "").effect(Effect::Read).deferred();
    let kit = with(kit, post, |_, _| Ok(Value::None));
    let outcome = Program::new(&kit, "post()").run_with(dry());
    let stored = outcome.plan().unwrap().to_json();
    let kit = kit.with_mode("quiet").unwrap();
    let error = Plan::from_json(stored.as_bytes(), &kit).unwrap_err();
    assert_eq!(error.status, Status::Denied);
    assert_has(&error.message, "cannot call post; the mode is `quiet`");
}

#[test]
fn the_ratchet_reads_the_log_of_a_session() {
    let (root, kit) = project();
    let session = kit.session();
    // A stay is measured in milliseconds.
    let stay = || std::thread::sleep(std::time::Duration::from_millis(5));
    for _ in 0..3 {
        stay();
        session.run("edit_file('a', 'b', 'c')");
    }
    stay();
    session.change_mode("review", "my own words").unwrap();
    stay();
    session.set_kit(kit.with_mode("quiet").unwrap());
    stay();
    let log = session.mode_log("t1");
    let words = log.lines().map(|line| {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["task_id"], "t1");
        let keys = ["to_mode", "triggered_by", "advice", "state"];
        Vec::from_iter(keys.iter().filter_map(|key| line[key].as_str())).join(" ")
    });
    assert_eq!(
        Vec::from_iter(words),
        [
            "implementation start",
            "failed_edits given",
            "failed_edits ignored",
            "debug failures",
            "review request",
            "quiet request",
            "end"
        ]
    );
    assert!(!log.contains("own words"));

    std::fs::write(root.path().join("log.jsonl"), log).unwrap();
    let mut report = std::process::Command::new(env!("CARGO_BIN_EXE_scantpy"));
    report.args(["ratchet", "report", "log.jsonl", "--json"]);
    let output = report.current_dir(&root).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let shares = &report["totals"]["mode_shares"];
    for mode in session.kit().modes() {
        assert!(shares[mode].as_f64() > Some(0.0), "{mode}: {shares}");
    }
}
