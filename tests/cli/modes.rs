//! Modes on the command line. `mcp` has the controller and the coach.

use serde_json::{Value, json};

use crate::support::{Project, Ran, repository};

const KIT: &str = r#"
name = "k"
extends = "edit"
mode = "source"
write = ["!src/generated"]
strategy = "The kit's own."
[modes.source]
write = ["src/**"]
[modes.tests]
write = ["tests/**"]
strategy = "principle"
[modes.review]
max_level = 2
read = ["!secret"]
strategy = "none"
[modes.careful]
tools = ["!delete_file", "!write_file"]
[modes.narrow]
tools = ["read_file", "edit_file"]
"#;

fn project() -> Project {
    Project::new(&[("k.toml", KIT), ("src/a", "a"), ("secret", "s")])
}

fn in_mode(mode: &str) -> [&str; 4] {
    ["--kit", "k.toml", "--mode", mode]
}

#[test]
fn a_denial_names_the_mode_and_the_way_out() {
    let project = project();
    let computed = "write_file(read_file('secret'), '')";
    for (mode, program) in [
        ("source", "write_file('tests/t', '')"),
        ("source", computed),
        ("review", "write_file('src/a', '')"),
        ("review", "read_file('secret')"),
        ("careful", "delete_file('src/a')"),
        ("careful", "open('src/a', 'w').write('')"),
        ("narrow", "if False: find_files('*')"),
    ] {
        let ran = project.run(program, &[&in_mode(mode)[..], &["--fix"]].concat());
        assert!(!ran.stderr.contains("--max-level"), "{}", ran.stderr);
        ran.exits(4).says(&format!("`{mode}`")).says("`--mode`");
    }
    assert_eq!(project.read("src/a"), "a");
    let edit = "edit_file('src/a', 'a', 'aa', replace_all=True)";
    for mode in ["source", "careful", "narrow"] {
        project.run(edit, &in_mode(mode)).exits(0);
    }
    assert_eq!(project.read("src/a"), "aaaaaaaa");
}

#[test]
fn a_mode_never_widens_the_kit_or_the_flags() {
    let project = project();
    let child = "name = 'c'\nextends = 'k.toml'\nread = ['src/**']\n\
                 [modes.source]\nread = ['**']\n[modes.all]\nwrite = ['**']\nmax_level = 3";
    project.write("c.toml", child);
    let write = |path: &str, flags: &[&str]| {
        let program = format!("write_file('{path}', '')");
        project.run(&program, flags).code
    };
    let all = ["--kit", "c.toml", "--mode", "all"];
    assert_eq!(write("b", &all), 0);
    assert_eq!(write("src/generated/b", &all), 4);
    assert_eq!(write("b", &[&all[..], &["--write", "src/**"]].concat()), 4);
    assert_eq!(write("b", &[&all[..], &["--max-level", "2"]].concat()), 4);
    // The child's table leaves the parent's other keys, and `--write` does not replace them.
    assert_eq!(write("b", &["--kit", "c.toml", "--write", "**"]), 4);
    project.run("read_file('secret')", &all[..2]).exits(4);
}

#[test]
fn without_a_first_mode_the_kit_is_whole() {
    let project = project();
    project.write("k.toml", KIT.replace("mode = \"source\"", ""));
    let program = "write_file('b', '')";
    project.run(program, &in_mode("review")).exits(4);
    project.run(program, &["--kit", "k.toml"]).exits(0);
}

#[test]
fn each_command_that_takes_a_kit_takes_a_mode() {
    let project = project();
    let with = |words: &[&str], mode| project.scantpy(&[words, &in_mode(mode)].concat());
    let write = "write_file('tests/t', 't')";
    with(&["grade", "-c", write], "tests").exits(0);
    with(&["grade", "-c", write], "source").says("`source`");
    with(&["check", "-c", write], "other").exits(2);
    (with(&["run", "--shell", "-c", "touch tests/t"], "source").exits(4)).says("`source`");

    with(&["run", "-c", write, "--plan", "../plan"], "tests").exits(0);
    for mode in ["source", "review"] {
        (with(&["apply", "../plan"], mode).exits(4)).says(&format!("`{mode}`"));
    }
    with(&["apply", "../plan"], "tests").exits(0);
    with(&["undo"], "source").exits(4).says("`source`");
    assert_eq!(project.read("tests/t"), "t");

    let kit = |command, mode| project.scantpy(&["kit", command, "k.toml", "--mode", mode]);
    kit("prompt", "source")
        .says("src/**")
        .says("The kit's own.");
    kit("prompt", "tests").says("root causes").omits("own.");
    kit("prompt", "review").omits("write_file").omits("own.");
    kit("show", "narrow").says("edit_file").omits("write_file");
    let shown = (project.scantpy(&["kit", "show", "k.toml", "--json"])).json();
    assert_eq!(shown["mode"], "source");
    assert_eq!(shown["modes"].as_array().unwrap().len(), 5);
}

#[test]
fn init_gives_the_mode_to_the_server_and_the_hook() {
    let project = project();
    let init = |mode| {
        let mut command =
            project.command(&[&["init", "--host=claude"], &in_mode(mode)[..]].concat());
        command
            .env("HOME", project.path("../home"))
            .env_remove("CLAUDE_CONFIG_DIR");
        Ran::of(command, b"")
    };
    init("other").exits(2).says("no mode `other`");
    init("review").exits(0);
    assert!(project.read(".mcp.json").contains(r#""review""#));
    assert!(
        project
            .read(".claude/settings.json")
            .contains("--mode review")
    );
}

#[test]
fn a_run_is_logged_with_its_mode_and_its_task() {
    let project = project();
    let flags = [&in_mode("tests")[..], &["--conversation", "c1"]].concat();
    project.run("1", &flags).exits(0);
    let line: Value = serde_json::from_slice(&std::fs::read(project.log()).unwrap()).unwrap();
    assert_eq!(
        json!([line["mode"], line["task_id"]]),
        json!(["tests", "c1"])
    );
}

#[test]
fn a_wrong_key_says_what_there_is() {
    let project = project();
    (project.run("1", &in_mode("other")).exits(2)).says("source, tests, review, careful, narrow");
    (project.run("1", &["--mode", "review"]).exits(2)).says("has no [modes.NAME]");
    for (keys, said) in [
        ("mode = 'revew'\n[modes.review]", "did you mean `review`"),
        ("[modes.a]\nfix = true", "`tools`, `read`, `write`"),
        ("[modes.a]\ntools = ['write_file']", "can only narrow"),
        ("[modes.a]\ntools = ['!read_fiel']", "mean `read_file`"),
        ("[modes.a]\nmax_level = 4", "from 0 to 3"),
        ("[modes.a]\nwrite = ['/etc']", "[modes.a]: in `write`"),
        ("[modes.'a b']", "letters, digits"),
        ("test_tools = ['pytest']", "no tool `pytest`"),
        ("[controller]", "needs a mode to start in"),
        ("[controller]\nfailure = 2", "did you mean `failures`"),
        ("[controller]\ndenial_share = 30", "0.3 for 30%"),
        ("[controller]\ntimeouts = 11", "`timeout_window` is 10"),
        ("[controller]\nrepeats = 1", "2 or more"),
    ] {
        project.write("bad.toml", format!("name = 'b'\nextends = 'read'\n{keys}"));
        (project.run("1", &["--kit", "bad.toml"]).exits(2)).says(said);
    }
}

#[test]
fn the_example_has_the_usual_five() {
    let (project, kit) = (project(), repository("examples/kits/modes.toml"));
    let programs = [
        "write_file('src/a.py', '')",
        "write_file('tests/a.py', '')",
        "run_tests()",
    ];
    for (mode, expected) in [
        ("implementation", [true, false, true]),
        ("test_development", [false, true, true]),
        ("debug", [false, false, true]),
        ("review", [false; 3]),
        ("plan", [false; 3]),
    ] {
        let flags = ["--kit", kit.to_str().unwrap(), "--mode", mode];
        let codes =
            programs.map(|it| project.scantpy(&[&["grade", "-c", it], &flags[..]].concat()));
        assert_eq!(
            codes.map(|ran| ran.code),
            expected.map(|may| if may { 0 } else { 4 })
        );
    }
}
