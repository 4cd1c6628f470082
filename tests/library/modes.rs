//! Modes, the controller and the coach, in a kit and in a session.

use scantpy::{Effect, Kit, Program, Signature, Status, Trigger, Value};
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
        ["implementation", "debug", "review"]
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
