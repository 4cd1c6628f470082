//! Parameters that are any JSON.

use scantpy::{Program, Status, Value};
use serde_json::json;

use crate::{assert_has, project, result};

#[test]
fn json_arrives_as_python_would_load_it_and_each_run_has_its_own_copy() {
    let (_root, kit) = project();
    let data = json!({"z": [1, 2.0, null, true], "a": u64::MAX});
    let builder = Program::builder(&kit).value("data", data);
    let program = builder.build("data['z'].append('more')\nrepr(data)");
    for _ in 0..2 {
        let shown = "{'z': [1, 2.0, None, True, 'more'], 'a': 18446744073709551615}";
        assert_eq!(result(program.run()), shown.into());
    }
}

#[test]
fn the_footprint_follows_the_paths_in_a_parameter() {
    let (_root, kit) = project();
    let builder = Program::builder(&kit).value("jobs", json!([{"to": "a.txt"}, {"to": "b.txt"}]));
    let program = builder.build("for job in jobs:\n    write_file(job['to'], '')");
    assert_eq!(program.grade().writes, ["a.txt", "b.txt"]);
    assert_eq!(program.run().changes.len(), 2);
}

#[test]
fn what_is_not_data_or_is_too_deep_is_rejected() {
    let (_root, kit) = project();
    let nested = |depth| (0..depth).fold(Value::None, |inner, _| Value::List(vec![inner]));
    let run = |value| Program::builder(&kit).value("x", value).build("x").run();
    assert_eq!(result(run(nested(100))), nested(100));
    let opaque = Value::List(vec![Value::Opaque("<function f>".into())]);
    for (value, why) in [(nested(101), "more than 100 deep"), (opaque, "not data")] {
        let outcome = run(value);
        assert_eq!(outcome.status, Status::Rejected);
        assert_has(&outcome.error.unwrap().message, why);
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_line_takes_json_beside_strings() {
    let (root, _) = project();
    let run = |flags: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_scantpy"));
        command
            .current_dir(&root)
            .env("XDG_STATE_HOME", root.path());
        let command = command.args(["run", "-c", "print([a, b])"]).args(flags);
        let output = command.output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let json = r#"b= {"n": [-0, 1e2, -123456789012345678901234567890], "s": "x=y"}"#;
    assert_eq!(
        run(&["--param", "a=[1]", "--param-json", json]),
        "['[1]', {'n': [0, 100.0, -123456789012345678901234567890], 's': 'x=y'}]\n"
    );
    assert_has(&run(&["--param-json", "a=text"]), "use --param");
    let deep = format!("a={}{}", "[".repeat(5000), "]".repeat(5000));
    assert_has(&run(&["--param-json", &deep]), "more than 100 deep");
}
