//! `scantpy grade`: several programs, and the stream.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Project;

pub const DOCS: &str = "for p in find_files('docs/*.md'):\n    write_file(p, '')\n";

pub fn jobs() -> Project {
    Project::new(&[("jobs/docs.py", DOCS), ("jobs/broken.py", "import socket")])
}

#[test]
fn a_folder_gives_a_list_and_the_worst_exit_code() {
    let project = jobs();
    let grades = project
        .scantpy(&["grade", "jobs", "--json"])
        .exits(3)
        .json();
    assert_eq!(
        (&grades[0]["program"], &grades[0]["level"]),
        (&json!("jobs/broken.py"), &Value::Null)
    );
    assert_eq!(grades[1]["writes"], json!(["docs/*.md"]));
    project
        .scantpy(&["grade", "jobs"])
        .says("jobs/docs.py\nlevel 3");
    project
        .scantpy(&["grade", "jobs/docs.py", "--max-level", "2"])
        .exits(4)
        .says("since it calls `write_file`");
}

#[test]
fn the_stream_answers_each_line_before_the_next_and_survives_bad_ones() {
    let project = jobs();
    let mut child = project
        .command(&["grade", "--jsonl"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut requests, mut answers) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    let mut ask = |line: &[u8]| -> Value {
        requests.write_all(&[line, b"\r\n\n"].concat()).unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    };
    let answer = ask(
        "\u{feff}{\"id\": [7], \"program\": \"delete_file(p)\", \"params\": {\"p\": \"a\"}}"
            .as_bytes(),
    );
    assert_eq!(
        (&answer["id"], &answer["writes"]),
        (&json!([7]), &json!(["a"]))
    );
    for bad in [
        &b"not json"[..],
        b"{\"program\": \"\xff\"}",
        b"[1, \"1\", null, null]",
        b"{}",
    ] {
        assert!(ask(bad)["error"].is_string());
    }
    let misspelt = ask(br#"{"id": "x", "program": "1", "param": {}}"#);
    assert_eq!(misspelt["id"], "x");
    assert!(
        misspelt["error"]
            .as_str()
            .unwrap()
            .contains("unknown field `param`")
    );
    assert_eq!(ask(br#"{"program": "open('a')"}"#)["valid"], false);
    assert_eq!(
        ask(br#"{"program": "open('a')", "fix": true}"#)["reads"],
        json!(["a"])
    );
    drop(requests);
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_paths_from_git_stay_below_the_one_that_was_given() {
    let project = Project::new(&[("old.txt", "1\n2\n3\n"), ("src/a", ""), ("top", "")]);
    let script = "git init -q && git config user.name n && git config user.email n@example.com && git config log.follow true \
        && git add . && git commit -qm one && git mv old.txt src/new.txt && git commit -qm two && echo x | tee src/a top";
    let mut git = std::process::Command::new("sh");
    assert!(
        git.args(["-c", script])
            .current_dir(project.root())
            .output()
            .unwrap()
            .status
            .success()
    );
    let logged = "find_files()\nfor commit in git_log('src/new.txt'):\n    for p in commit.files:\n        write_file(p, '')";
    let changed = "for change in git_diff():\n    if change.path.endswith('p'):\n        write_file(change.path, '')";
    for (program, cwd, path) in [
        (logged, ".", "src/new.txt"),
        (changed, ".", "top"),
        (changed, "src", "top"),
    ] {
        let outcome = project
            .run(program, &["--dry-run", "--json", "--cwd", cwd])
            .exits(0)
            .json();
        let changes = outcome["changes"].as_array().unwrap();
        assert_eq!(
            Vec::from_iter(changes.iter().map(|change| &change["path"])),
            [path]
        );
    }
}
