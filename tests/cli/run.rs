//! `run` and `check`: where programs come from, the outcome, and the exit codes.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Project, Ran};

#[test]
fn a_program_comes_from_a_file_a_pipe_or_the_command_line() {
    let project = Project::new(&[("../p.py", "print(sys.argv, who)")]);
    project
        .scantpy(&["run", "../p.py", "--param", "who=a=b", "--", "-x"])
        .prints("['../p.py', '-x'] a=b\n");
    project
        .feed(&["run", "-"], "print(sys.argv, repr(sys.stdin.read()))")
        .prints("['-'] ''\n");
    project.feed(&["run"], "print(1)").prints("1\n");
    project
        .feed(
            &["run", "-", "a", "--fix", "b", "--", "-c"],
            "print(sys.argv)",
        )
        .prints("['-', 'a', 'b', '-c']\n");
    project
        .scantpy(&["run", "-c", "print(sys.argv)", "a", "b"])
        .prints("['-c', 'a', 'b']\n");
    project
        .feed(
            &["run", "-c", "-1; print(sys.argv, sys.stdin.read())"],
            "in",
        )
        .prints("['-c'] in\n");
}

#[test]
fn the_root_can_be_another_folder() {
    let project = Project::new(&[("pkg/v", "1")]);
    project
        .run("append_file('v', '2')", &["--root", "pkg"])
        .exits(0)
        .says("1 file changed");
    assert_eq!(project.read("pkg/v"), "12");
    project
        .run("1", &["--root", "nowhere"])
        .exits(2)
        .says("nowhere");
    project
        .run("1", &["--root", "pkg/v"])
        .exits(2)
        .says("not a folder");
}

#[test]
fn the_roots_own_name_need_not_be_utf8() {
    let project = Project::new(&[]);
    let root = project.root().join(OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&root).unwrap();
    let mut command = project.command(&["run", "-c", "write_file('a', 'x')\nprint(find_files())"]);
    command.current_dir(&root);
    Ran::of(command, b"").prints("['a']\n");
    assert_eq!(std::fs::read(root.join("a")).unwrap(), b"x");
}

#[test]
fn the_outcome_has_everything() {
    let project = Project::new(&[("in.txt", "a\n"), ("gone", "")]);
    let program = "write_file('out/n.txt', read_file('in.txt') * 500)\ndelete_file('gone')\nprint('hi')\nprint('e', file=sys.stderr)\n(2 ** 70, {1})";
    let ran = project
        .run(program, &["--json"])
        .exits(0)
        .says("\"result\":[1180591620717411303424,[1]]");
    let outcome = ran.json();
    assert_eq!(
        outcome["changes"],
        json!([{"path": "gone", "kind": "deleted"}, {"path": "out/n.txt", "kind": "created"}])
    );
    assert_eq!(
        [&outcome["status"], &outcome["stdout"], &outcome["stderr"]],
        ["ok", "hi\n", "e\n"]
    );
    assert_eq!(
        (&outcome["committed"], &outcome["usage"]["tool_calls"]),
        (&json!(true), &json!(3))
    );
    assert_eq!(outcome["trace"][0]["args"], json!({"path": "in.txt"}));
    assert!(
        outcome["trace"][1]["args"]["content"]
            .as_str()
            .unwrap()
            .ends_with("... (1000 bytes)")
    );
    assert!(
        outcome["diff"]
            .as_str()
            .unwrap()
            .contains("+++ b/out/n.txt")
    );
}

#[test]
fn each_failure_has_its_status_and_writes_nothing() {
    let project = Project::new(&[("a", "old")]);
    let before = project.files();
    for (rest, flags, code, status, kind) in [
        ("{}['k']", &[][..], 1, "error", "KeyError"),
        ("sys.exit(3)", &[], 1, "error", "SystemExit"),
        (
            "1",
            &["--expect-changes", "2"],
            1,
            "error",
            "UnexpectedChanges",
        ),
        ("1", &["--kit", "missing"], 2, "usage", "UsageError"),
        ("1", &["--no-such-flag"], 2, "usage", "UsageError"),
        ("import os", &[], 3, "rejected", "Rejected"),
        ("1", &["--max-level", "2"], 4, "denied", "Denied"),
        (
            "read_file(read_file('a') + '/../../x')",
            &[],
            4,
            "denied",
            "Denied",
        ),
        (
            "sum(range(10 ** 6))",
            &["--max-steps", "1000"],
            5,
            "limit",
            "LimitExceeded",
        ),
        (
            "print('x' * 2000)",
            &["--max-output", "1KiB"],
            5,
            "limit",
            "LimitExceeded",
        ),
        (
            "exists('a')",
            &["--max-tool-calls", "1"],
            5,
            "limit",
            "LimitExceeded",
        ),
    ] {
        let program = format!("write_file('a', 'new')\n{rest}");
        let outcome = project
            .run(&program, &[flags, &["--json"]].concat())
            .exits(code)
            .json();
        assert_eq!(
            [&outcome["status"], &outcome["error"]["type"]],
            [status, kind],
            "{rest}"
        );
        assert_eq!(
            (&outcome["committed"], &outcome["changes"]),
            (&json!(false), &json!([]))
        );
        let plain = project.run(&program, flags).exits(code);
        assert!(
            code == 2 || plain.stderr.contains("no files were changed"),
            "{plain:?}"
        );
        assert_eq!(project.files(), before, "{rest}");
    }
}

#[test]
fn exit_zero_commits_and_the_right_count_passes() {
    let project = Project::new(&[]);
    project
        .run(
            "write_file('a', '1')\nsys.exit(0)\nwrite_file('b', '')",
            &["--expect-changes", "1"],
        )
        .exits(0);
    assert_eq!(project.files().into_keys().collect::<Vec<_>>(), ["a"]);
    project
        .run("sys.exit(7)", &[])
        .exits(1)
        .says("exited with 7");
    project
        .run("sys.exit(7)", &["--python-exit"])
        .exits(7)
        .omits("exited");
}

#[test]
fn errors_show_the_source() {
    let project = Project::new(&[
        ("app.py", "import os\n\ndef load(path: str):\n    pass\n"),
        (
            "../raises.py",
            "def pick(d):\n    return d['k']\n\npick({})\n",
        ),
        (
            "../misses.py",
            "edit_file('app.py', 'def load(path):', 'def load(path, mode):')\n",
        ),
    ]);
    let shown = ["../raises.py", "../misses.py"]
        .map(|program| project.scantpy(&["run", program]).exits(1).stderr);
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn a_program_that_cannot_be_read_says_why() {
    let project = Project::new(&[("empty.py", ""), ("syntax.py", "x = (\n")]);
    project.write("latin.py", b"print('caf\xe9')\n");
    project.write("declared.py", b"# coding: latin-1\nprint('caf\xe9')\n");
    project.write(
        "wide.py",
        "\u{feff}print('caf\u{e9}')\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    project
        .scantpy(&["run", "missing.py"])
        .exits(2)
        .says("missing.py");
    project.scantpy(&["run", "empty.py"]).exits(3).says("empty");
    project
        .scantpy(&["run", "syntax.py"])
        .exits(3)
        .says("syntax.py:1:");
    project
        .scantpy(&["run", "latin.py"])
        .exits(3)
        .says("not UTF-8")
        .says("# coding:");
    project.scantpy(&["run", "declared.py"]).prints("café\n");
    project.scantpy(&["run", "wide.py"]).prints("café\n");
}

#[test]
fn git_applies_the_diff_of_a_dry_run() {
    let files = [
        ("a b.txt", "one\ntwo"),
        ("é.txt", "x\r\ny\r\n"),
        ("old", "gone\n"),
    ];
    let program = "edit_file('a b.txt', 'two', '2')\nedit_file('é.txt', 'y', 'z')\nmove_file('old', 'new/place')\nwrite_file('empty', '')\nprint('done', end='')";
    let (by_git, by_us) = (Project::new(&files), Project::new(&files));
    let before = by_git.files();
    let diff = by_git
        .run(program, &["--dry-run"])
        .exits(0)
        .says("5 files would change")
        .stdout;
    assert_eq!(by_git.files(), before);
    let mut apply = Command::new("git");
    apply.arg("apply").current_dir(by_git.root());
    Ran::of(apply, diff.as_bytes()).exits(0);
    by_us.run(program, &[]).exits(0);
    assert_eq!(by_git.files(), by_us.files());
}

#[test]
fn a_diff_is_coloured_on_request() {
    let project = Project::new(&[("a", "x\n")]);
    let mut command = project.command(&["run", "-c", "write_file('a', 'y\\n')", "--dry-run"]);
    command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    Ran::of(command, b"")
        .exits(0)
        .says("\x1b[31m-x\x1b[0m\n\x1b[32m+y\x1b[0m");
}

#[test]
fn input_that_never_comes_meets_the_timeout() {
    let project = Project::new(&[]);
    let mut command = project.command(&["run", "-c", "sys.stdin.read()", "--timeout", "0.2"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (_open, mut said) = (child.stdin.take(), String::new());
    child
        .stderr
        .take()
        .unwrap()
        .read_to_string(&mut said)
        .unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(5));
    assert!(said.contains("--timeout"), "{said}");
}

#[test]
fn a_plan_lands_later_and_can_be_undone() {
    let project = Project::new(&[("a", "1")]);
    project
        .run("append_file('a', '2')", &["--plan", "../plan.json"])
        .exits(0);
    project
        .scantpy(&["apply", "../plan.json", "--dry-run"])
        .exits(0)
        .says("+12");
    project
        .scantpy(&["apply", "../plan.json", "--kit", "read"])
        .exits(4);
    project.scantpy(&["apply", "a"]).exits(2);
    assert_eq!(project.read("a"), "1");
    assert_eq!(
        project
            .scantpy(&["apply", "../plan.json", "--json"])
            .exits(0)
            .json()["committed"],
        true
    );
    project.scantpy(&["apply", "../plan.json"]).exits(6);
    project
        .scantpy(&["undo", "--list"])
        .exits(0)
        .says("modified a");
    project.scantpy(&["undo"]).exits(0);
    assert_eq!(project.read("a"), "1");
    project.scantpy(&["undo"]).exits(1).says("nothing to undo");
}

#[test]
fn check_judges_the_language_of_many_programs() {
    let project = Project::new(&[
        ("p/good.py", "write_file('../x', '')"),
        ("p/sub/bad.py", "read_fle('a')"),
        ("p/notes.md", ""),
    ]);
    project.scantpy(&["check", "p/good.py"]).exits(0);
    project
        .scantpy(&["check", "p"])
        .exits(3)
        .says("read_file")
        .says("2 programs checked, 1 rejected");
    let verdicts = project.scantpy(&["check", "p", "--json"]).exits(3).json();
    assert_eq!(
        [&verdicts[0]["valid"], &verdicts[1]["valid"]],
        [true, false]
    );
    assert_eq!(
        project
            .scantpy(&["check", "-c", "1", "--json"])
            .exits(0)
            .json()["valid"],
        true
    );
}

#[test]
fn completions_are_valid_shell() {
    let script = Project::new(&[])
        .scantpy(&["completions", "bash"])
        .exits(0)
        .says("--dry-run")
        .stdout;
    let mut bash = Command::new("bash");
    bash.arg("-n");
    Ran::of(bash, script.as_bytes()).exits(0);
}
