//! Which lines move, and what is known of them beforehand, as a harness sees it.

use serde_json::{Value, json};

use crate::support::{Project, Ran, lacks};
use crate::{EDIT, bash, hook, project, reply};

pub fn proposal(project: &Project, line: &str) -> Value {
    reply(
        hook(project, &["--host", "generic"]),
        &json!({"command": line, "cwd": project.root()}),
    )
}

/// Runs the moved line, and gives what it printed.
#[track_caller]
fn moved(project: &Project, line: &str) -> String {
    let proposal = proposal(project, line);
    bash(project, proposal["command"].as_str().expect(line))
        .exits(0)
        .stdout
}

#[test]
fn the_root_is_the_project_wherever_the_line_goes() {
    for cd in ["cd sub", "cd ~/root/sub", "cd \"$HOME/root\" && cd sub"] {
        let project = project();
        let line =
            format!("{cd} && python3 -c 'open(\"a.txt\", \"a\").write(open(\"../a.txt\").read())'");
        let proposal = proposal(&project, &line);
        assert_eq!(
            proposal["grades"][0]["writes"],
            json!(["sub/a.txt"]),
            "{cd}"
        );
        assert!(proposal["diff"].as_str().unwrap().contains("\n+ba\n"));
        moved(&project, &line);
        assert_eq!(project.read("sub/a.txt"), "ba");
    }
}

#[test]
fn open_footprints_survive_a_cd_to_the_project() {
    let line =
        "cd $HOME/root && python3 -c 'import sys; print(open(sys.stdin.read()).read())' < name";
    let project = project();
    project.write("name", "a.txt");
    assert_eq!(moved(&project, line), "a\n");
}

#[test]
fn a_cd_that_is_skipped_leaves_the_program_where_python_would_be() {
    let project = project();
    let writes = |line: &str| proposal(&project, line)["grades"][0]["writes"].clone();
    assert_eq!(
        writes(&format!("make && cd sub && {EDIT}")),
        json!(["sub/a.txt"])
    );
    let line = format!("test -e absent && cd sub; {EDIT}");
    assert_eq!(
        (writes(&line), &proposal(&project, &line)["diff"]),
        (json!(["a.txt"]), &json!(""))
    );
    moved(&project, &line);
    assert_eq!(
        [project.read("a.txt"), project.read("sub/a.txt")],
        ["A", "b"]
    );
}

#[test]
fn a_subshell_may_move_within_the_project() {
    let project = project();
    moved(&project, &format!("(cd ~/root/sub && {EDIT}\n)"));
    assert_eq!(project.read("sub/a.txt"), "B");
    assert_eq!(
        proposal(&project, &format!("(cd ~/outside && {EDIT}\n)")),
        Value::Null
    );
}

#[test]
fn named_files_outside_are_opened_for_reading() {
    let project = project();
    let outside = project
        .root()
        .with_file_name("outside")
        .display()
        .to_string();
    let lines = [
        format!("python3 -c 'print(open(\"{outside}/a.txt\").read())'"),
        format!("cp {outside}/a.txt {outside}/new && python3 -c 'print(open(\"{outside}/new\").read())'"),
        format!("python3 -c 'import glob; print(open(glob.glob(\"{outside}/a*\")[0]).read())'"),
        "python3 -c 'import sys; print(open(sys.argv[1]).read())' ~/outside/a.txt".to_owned(),
        "for f in ../outside/a*; do python3 -c 'import sys; print(open(sys.argv[1]).read())' $f; done".to_owned(),
    ];
    for line in &lines {
        assert_eq!(moved(&project, line), "d\n", "{line}");
    }
    let answer = crate::answer(&project, &lines[0], crate::ALLOW_ALL);
    let shown = answer["updatedInput"]["description"].as_str().unwrap();
    assert!(
        crate::verdict(&answer) == "move" && shown.contains(&format!("opens   {outside}/a.txt"))
    );
}

#[test]
fn a_file_is_taken_if_its_text_is_known() {
    let project = project();
    project.write(
        "tools/show.py",
        "\u{feff}import sys\r\nprint(sys.argv, __name__)\r\n",
    );
    assert_eq!(
        moved(&project, "python3 -u tools/show.py --json"),
        "['tools/show.py', '--json'] __main__\n"
    );
    let line = "cat > ../edit.py <<'EOF'\nopen('a.txt', 'w').write('new')\nEOF\npython ../edit.py";
    assert!(
        proposal(&project, line)["diff"]
            .as_str()
            .unwrap()
            .contains("+new")
    );
    moved(&project, line);
    assert_eq!(project.read("a.txt"), "new");
    assert_eq!(
        proposal(&project, &line.replacen('>', ">>", 1)),
        Value::Null
    );
}

#[test]
fn a_diff_is_shown_only_if_the_run_will_make_it() {
    let project = project();
    let unforeseeable = [
        format!("ls > a.txt; {EDIT}"),
        format!("ls absent 2> a.txt; {EDIT}"),
        format!("A=$(rm a.txt) ls; {EDIT}"),
        format!("cat <<E\n$(rm a.txt)\nE\n{EDIT}"),
        "cat > sub/e.py <<'E'\nimport glob\nopen('a.txt', 'w').write(str(glob.glob('sub/*.py')))\nE\npython3 sub/e.py".to_owned(),
        format!("for n in 1 2; do {EDIT}\ndone"),
        "echo x | python3 -c 'import sys; open(\"a.txt\", \"w\").write(sys.stdin.read())'"
            .to_owned(),
        "python3 -c 'import sys; open(\"a.txt\", \"w\").write(sys.argv[-1])' $PWD".to_owned(),
        // A preview is given up after a second.
        "python3 -c 'open(\"a.txt\", \"w\")\nfor a in range(10**9): str(a)'".to_owned(),
    ];
    for line in unforeseeable {
        let proposal = proposal(&project, &line);
        let python = proposal["grades"].as_array().unwrap().last().unwrap();
        assert_eq!(python["writes"], json!(["a.txt"]), "{line}");
        assert!(
            !proposal["diff"].as_str().unwrap().contains("b/a.txt"),
            "{line}"
        );
    }
}

#[test]
fn a_preview_settles_whether_a_protected_file_is_written() {
    let project = project();
    project.write("notes.md", "old");
    let line = "python3 -c 'import glob\nfor p in glob.glob(\"*.md\"):\n if open(p).read(): open(p, \"w\").write(\"new\")'";
    assert_eq!(proposal(&project, &format!("make; {line}")), Value::Null);
    assert!(
        proposal(&project, line)["diff"]
            .as_str()
            .unwrap()
            .contains("+new")
    );
    project.write("CLAUDE.md", "old");
    assert_eq!(proposal(&project, line), Value::Null);
}

#[test]
fn a_preview_starts_no_command() {
    let project = project();
    project.write(
        "kit.toml",
        "name = 'own'\nextends = 'edit'\ntool.check.command = ['true']",
    );
    let line =
        json!({"command": "python3 -c 'open(\"a.txt\", \"w\"); check()'", "cwd": project.root()});
    let proposal = reply(
        hook(&project, &["--host", "generic", "--kit", "kit.toml"]),
        &line,
    );
    assert_eq!(
        (&proposal["grades"][0]["executes"], &proposal["diff"]),
        (&json!(["check"]), &json!(""))
    );
}

#[test]
fn a_preview_starts_no_server() {
    if lacks("python3", &["python3", "--version"]) {
        return;
    }
    let kit = "name = 'own'\nextends = 'edit'\ntool.saved.program = 'saved.py'\n[server.mock]\n\
               command = ['python3', 'server.py']\npass_env = ['EVENTS']\ntools.act = 'read'";
    let project = Project::new(&[
        ("kit.toml", kit),
        ("saved.py", "act('talk')"),
        ("server.py", include_str!("../peers/mock_server.py")),
    ]);
    let events = project.path("../events");
    let equip = |mut command: std::process::Command| {
        command
            .env("XDG_STATE_HOME", project.path("../state"))
            .env("EVENTS", &events);
        command
    };
    Ran::of(equip(project.command(&["kit", "sync", "kit.toml"])), b"").exits(0);
    std::fs::remove_file(&events).unwrap();
    for (call, has_a_diff) in [("act(\"talk\")", false), ("saved()", false), ("0", true)] {
        let line = format!("python3 -c 'open(\"a\", \"w\"); {call}'");
        let proposal = reply(
            equip(hook(&project, &["--host", "generic", "--kit", "kit.toml"])),
            &json!({"command": line, "cwd": project.root()}),
        );
        assert_eq!(proposal["diff"] != "", has_a_diff, "{call}");
        assert!(proposal.is_object() && !events.exists(), "{call}");
    }
}

#[test]
fn a_notice_is_short_and_cannot_steer_a_terminal() {
    let line = "python3 -c 'open(\"a.txt\", \"w\").write(\"\\x1b[2J\\n\" * 900)'";
    let answer = crate::answer(&project(), line, &[]);
    let shown = answer["updatedInput"]["description"].as_str().unwrap();
    assert!(
        shown.len() < 2000
            && !shown.contains('\x1b')
            && shown.ends_with("more lines are not shown)")
    );
}

#[test]
fn what_only_looks_unforeseeable_has_its_diff() {
    let project = project();
    let program = "open('a.txt', 'w').write('input()')";
    for line in [
        format!("ls 2>/dev/null; python3 - <<'E'\n{program}\nE"),
        format!(
            "cat > e.py <<'E'\n{}\nE\npython3 e.py",
            program.replace("()'", "'")
        ),
    ] {
        let diff = proposal(&project, &line)["diff"].clone();
        assert!(diff.as_str().unwrap().contains("+input"), "{line}");
    }
}

#[test]
fn input_that_ends_and_a_python_that_exists_are_taken() {
    let project = project();
    project.write("bin/python3", "");
    let line = "rm -f x; tail -n 1 a.txt | cut -f 1 | bin/python3 -c 'print(input())'";
    assert_eq!(moved(&project, line), "a\n");
}

#[test]
fn a_script_that_needs_a_package_is_left_before_anything_is_loaded() {
    let project = project();
    let line = json!({"command": "python3 s.py", "cwd": project.root()});
    for script in [
        "import os, numpy as np  # fast\nnp.ones(1)",
        "\"\"\"Doc.\"\"\"\ndef main():\n    from django.core import run\n    run()",
    ] {
        project.write("s.py", script);
        // With this kit, the gate's turn would end in a fault.
        let command = hook(&project, &["--host", "generic", "--kit", "absent"]);
        assert_eq!(reply(command, &line), Value::Null);
    }
    project.write(
        "s.py",
        "import subprocess\nprint(len('''\nimport numpy\nnumpy.e'''))",
    );
    assert_eq!(moved(&project, "python3 s.py"), "21\n");
}
