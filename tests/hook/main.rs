//! `scantpy hook`: what it rewrites and what it approves. `peers/test_hook.py` compares the
//! rewritten lines with the originals under CPython, and `hosts` tries the real hosts.

mod coach;
mod edits;
mod hosts;
mod lines;
mod patches;
mod same;
mod session;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use serde_json::{Value, json};
use support::{Project, Ran};

const EDIT: &str =
    "python3 - <<'EOF'\ns = open('a.txt').read()\nopen('a.txt', 'w').write(s.upper())\nEOF";
const ALLOW_ALL: &[&str] = &["--allow-level", "3"];

fn project() -> Project {
    Project::new(&[
        ("a.txt", "a"),
        ("CLAUDE.md", ""),
        ("csv.py", "x = 1"),
        ("venv/pyvenv.cfg", ""),
        ("venv/bin/python", ""),
        ("sub/a.txt", "b"),
        (".git/a.txt", "c"),
        ("../outside/a.txt", "d"),
        ("../other/a.txt", "e"),
        ("../other/.git/HEAD", ""),
    ])
}

fn event(project: &Project, line: &str, mode: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "cwd": project.root(), "permission_mode": mode, "tool_name": "Bash",
        "tool_input": {"command": line, "description": "Edit", "timeout": 5}})
}

/// `scantpy hook`, in a home folder that holds the project and no settings.
fn hook(project: &Project, flags: &[&str]) -> Command {
    let mut command = project.command(&[&["hook"], flags].concat());
    let (path, home) = (
        std::env::var_os("PATH").unwrap(),
        project.root().parent().unwrap(),
    );
    command
        .env_clear()
        .env("PATH", path)
        .env("HOME", home)
        .env("SCANTPY_LOG", project.log());
    command.env("CLAUDE_PROJECT_DIR", project.root());
    command
}

/// The whole answer, or null.
fn reply(command: Command, event: &Value) -> Value {
    let ran = Ran::of(command, event.to_string().as_bytes()).exits(0);
    assert_eq!(ran.stderr, "");
    if ran.stdout.is_empty() {
        Value::Null
    } else {
        ran.json()
    }
}

/// The `hookSpecificOutput`, or null.
fn answer_to(project: &Project, event: &Value, flags: &[&str]) -> Value {
    reply(hook(project, flags), event)["hookSpecificOutput"].clone()
}

/// "allow", "move" for an answer with no decision, or "" for no answer.
fn verdict(answer: &Value) -> &str {
    answer["permissionDecision"]
        .as_str()
        .unwrap_or(if answer.is_null() { "" } else { "move" })
}

fn answer(project: &Project, line: &str, flags: &[&str]) -> Value {
    answer_to(project, &event(project, line, "default"), flags)
}

#[track_caller]
fn assert_decisions(decision: &str, flags: &[&str], lines: &[&str]) {
    let project = project();
    for line in lines {
        assert_eq!(verdict(&answer(&project, line, flags)), decision, "{line}");
    }
}

fn bash(project: &Project, line: &str) -> Ran {
    let mut bash = Command::new("bash");
    bash.args(["-c", line]).current_dir(project.root());
    bash.env("SCANTPY_LOG", project.log())
        .env("HOME", project.root().parent().unwrap());
    Ran::of(bash, b"")
}

fn run_in_bash(project: &Project, answer: &Value) -> Ran {
    bash(project, answer["updatedInput"]["command"].as_str().unwrap())
}

#[test]
fn an_edit_is_rewritten_and_its_footprint_and_diff_shown() {
    let project = project();
    let answer = answer(&project, EDIT, &[]);
    assert_eq!(
        (verdict(&answer), &answer["updatedInput"]["timeout"]),
        ("move", &json!(5))
    );
    let shown = answer["updatedInput"]["description"].as_str().unwrap();
    assert!(
        shown.starts_with("Edit\nscantpy runs this Python at level 3"),
        "{shown}"
    );
    assert!(
        shown.contains("writes  a.txt\n") && shown.contains("\n+A\n"),
        "{shown}"
    );
    assert!(project.read("a.txt") == "a" && !project.log().exists());
    run_in_bash(&project, &answer).exits(0);
    assert_eq!(project.read("a.txt"), "A");
    project.scantpy(&["undo"]).exits(0);
    assert_eq!(project.read("a.txt"), "a");
}

#[test]
fn only_the_interpreter_is_replaced() {
    let line = "é=1 python3 -c 0; x=$(python -uc \"print(1)\" -v)  # c\npython3 -c 'import numpy; numpy.e' && python3 <<E\n2\nE";
    let answer = answer(&project(), line, &[]);
    let run = format!(
        "{} run --fix --python-exit --moved --max-level=0",
        env!("CARGO_BIN_EXE_scantpy")
    );
    let expected = "é=1 python3 -c 0; x=$(RUN -c \"print(1)\" -- -v)  # c\npython3 -c 'import numpy; numpy.e' && RUN - <<E\n2\nE";
    assert_eq!(
        answer["updatedInput"]["command"],
        expected.replace("RUN", &run)
    );
}

#[test]
fn a_lone_program_is_approved_up_to_the_allowed_level() {
    let pure = [
        "python3 -c 'print(1)'",
        "# sum\n  python -B -c \\\n 'print(1)' a 'b c'\n",
        "python3 <<-E\n\tprint('\\$')\n\tE\n",
    ];
    assert_decisions("move", &[], &pure);
    assert_decisions("allow", &["--allow-level", "0"], &pure);
    assert_decisions(
        "move",
        &["--allow-level", "0"],
        &["python3 -c 'open(\"a.txt\").read()'"],
    );
    assert_decisions("move", &["--allow-level", "2"], &[EDIT]);
    assert_decisions("allow", ALLOW_ALL, &[EDIT]);
}

#[test]
fn anything_more_in_the_line_is_never_approved() {
    let around = [
        "@; touch x",
        "@\ntouch x",
        "touch x && @",
        "@ | cat",
        "@ &",
        "@ > x",
        "@ 2>&1",
        "@ < a.txt",
        "> x @",
        "(@)",
        "{ @; }",
        "! @",
        "time @",
        "A=1 @",
        "A=$(touch x) @",
        "env A=1 @",
        "timeout 5 @",
        "@ $(touch x)",
        "@ `touch x`",
        "@ < <(touch x)",
        "@ *",
        "@ \"$A\"",
        "@ <<E\n$(touch x)\nE",
        "@ <<'E'\nE\ntouch x",
        "@ <<'E' > x\nE",
        "@ <<< $(touch x)",
        "f() { @; }",
        "x=$(@)",
        "@ 3<<E\n$(touch x)\nE",
        "[[ $(touch x) ]] && @",
        "((x=1)); @",
        "cd sub && @",
    ];
    let lines = around.map(|line| line.replace('@', "python3 -c 'print(1)'"));
    assert_decisions("move", ALLOW_ALL, &lines.each_ref().map(String::as_str));
}

#[test]
fn only_the_project_is_approved() {
    let project = project();
    for (cwd, decision) in [
        ("sub", "allow"),
        (".git", ""),
        ("../outside", ""),
        ("../other", "move"),
    ] {
        let mut event = event(&project, EDIT, "default");
        event["cwd"] = json!(project.path(cwd));
        assert_eq!(
            verdict(&answer_to(&project, &event, ALLOW_ALL)),
            decision,
            "{cwd}"
        );
    }
}

#[test]
fn the_hosts_mode_is_respected() {
    let project = project();
    let more = format!("{EDIT}\ntouch x");
    let cases = [
        ("bypassPermissions", &*more, "move"),
        ("dontAsk", &more, ""),
        ("dontAsk", EDIT, "allow"),
        ("plan", EDIT, "move"),
        ("auto", &more, "move"),
    ];
    for (mode, line, decision) in cases {
        assert_eq!(
            verdict(&answer_to(
                &project,
                &event(&project, line, mode),
                ALLOW_ALL
            )),
            decision,
            "{mode}"
        );
    }
}

#[test]
fn what_would_not_run_the_same_is_left_alone() {
    let lines = [
        "echo \"python3 -c 'print(1)'\"",
        "cat <<'E'\npython3 -c 'print(1)'\nE",
        "python3 -c \"print('$HOME')\"",
        "python3 - <<E\nprint('`id`')\nE",
        "python3 -c 'import subprocess; subprocess.run([\"ls\"])'",
        "python3 -c 'print(1'",
        "python3 -O -c 'assert 0'",
        "PYTHONOPTIMIZE=1 python3 -c 'assert 0'",
        "python3() { echo; }; python3 -c 1",
        "ssh host python3 -c 1",
        "xargs -I{} python3 -c 'print({})'",
        "python3 -c 'open(\"../outside/a.txt\", \"a\")'",
        "python3 -c 'open(\"/proc/self/status\").read()'",
        "python3 -c 'import glob\nfor p in glob.glob(\"../outside/*\"): open(p, \"a\")'",
        "# scantpy: off\npython3 -c 1",
        "venv/bin/python -c 1",
        "absent/bin/python -c 1",
        "python3.99 -c 1 || echo absent",
        "python3 -c 'import sys; open(sys.argv[1]).read()' <(ls)",
        "yes | python3 -c 'input()'",
        "timeout 5 tail -n0 -F a.txt | grep a | python3 -c 'input()'",
        ". venv/bin/activate && python -c 1",
        "PATH=venv/bin:$PATH python -c 1",
        "python3 -c 'import os, csv; print(1)'",
        "python3 absent.py",
        "make && python3 csv.py",
        "python3 -c 'open(\".git/a.txt\", \"w\")'",
        "python3 -c 'import sys; open(sys.argv[1], \"a\")' ../outside/a.txt",
        "for f in ../outside/*; do python3 -c 'import sys; open(sys.argv[1], \"a\")' $f; done",
        "python3 -c 'import sys; open(sys.argv[1], \"a\").write(\"x\")' CLAUDE.md",
        "python3 -c 'import glob\nfor p in glob.glob(\"*.md\"): open(p, \"a\").write(\"x\")'",
        "python3 -c 'unclosed",
    ];
    assert_decisions("", ALLOW_ALL, &lines);

    let project = project();
    std::os::unix::fs::symlink("../outside", project.path("link")).unwrap();
    assert_eq!(
        answer(&project, "python3 -c 'open(\"link/a.txt\").read()'", &[]),
        Value::Null
    );
}

#[test]
fn what_only_the_real_python_can_do_is_left_alone() {
    let left = [
        "python3 -c 'import time; t = time.time(); sum(range(99)); print(time.time() - t)'",
        "python3 -c 'import datetime\nfor _ in \"ab\":\n  print(datetime.datetime.now())'",
        "python3 -c 'import yaml; print(\"ok\")'",
        "python3 -c 'try: import yaml\nexcept ImportError: print(\"no\")'",
        "python3 -c 'import py_compile; py_compile.compile(\"csv.py\", \"x.pyc\")'",
        "python3 -c 'import os; os.chmod(\"sub\", 0o700)'",
    ];
    let taken = [
        "python3 -c 'import time; print(time.time())'",
        "python3 -c 'import yaml; print(yaml.safe_load(\"a: 1\"))'",
        "python3 -c 'import os; os.chmod(\"a.txt\", 0o700)'",
        "bin/python3.9 -c 'import re; print(re.compile(\"a\"))'",
        "bin/python3.13 -c 'import ast; ast.parse(\"1\")'",
    ];
    let project = project();
    for folder in ["bin", "sub"] {
        std::fs::create_dir_all(project.path(folder)).unwrap();
    }
    for python in ["bin/python3.9", "bin/python3.13"] {
        std::fs::write(project.path(python), "").unwrap();
    }
    let old = "bin/python3.9 -c 'import ast; ast.parse(\"1\")'";
    for line in left.into_iter().chain([old]).chain(taken) {
        let is_taken = answer(&project, line, ALLOW_ALL) != Value::Null;
        assert_eq!(is_taken, taken.contains(&line), "{line}");
    }
}

#[test]
fn the_kit_and_its_narrowing_hold_in_the_run() {
    let project = project();
    project.write(
        ".scantpy/kits/docs.toml",
        "name = 'docs'\nextends = 'edit'\nwrite = ['a.txt']",
    );
    for flags in [
        ["--max-level", "2"],
        ["--kit", "read"],
        ["--write", "docs/**"],
    ] {
        assert_eq!(answer(&project, EDIT, &flags), Value::Null, "{flags:?}");
    }
    let dynamic = "python3 -c 'open(open(\"a.txt\").read(), \"w\").write(\"\")'";
    for flags in [["--kit", "docs"], ["--write", "a.txt"]] {
        // A preview finds the denial, unless an earlier command could change the files.
        assert_eq!(answer(&project, dynamic, &flags), Value::Null);
        let ran = run_in_bash(
            &project,
            &answer(&project, &format!("true; {dynamic}"), &flags),
        );
        assert!(ran.says("# scantpy: off").code != 0 && !project.path("a").exists());
        // The scope is spelt from the project, wherever the shell is.
        assert_eq!(
            answer(&project, &format!("cd sub && {EDIT}"), &flags),
            Value::Null
        );
    }
}

#[test]
fn a_fault_of_its_own_never_blocks_the_shell() {
    let project = project();
    let good = event(&project, EDIT, "default").to_string();
    for flags in [
        &["--kit", "missing"][..],
        &["--no-such-flag"],
        &["--allow-level", "9"],
        &["--root", "absent"],
    ] {
        let ran = project.feed(&[&["hook"], flags].concat(), &good).prints("");
        assert!(!ran.stderr.is_empty(), "{flags:?}");
    }
    let others = [
        good.replace("PreToolUse", "PostToolUse"),
        good.replace("Bash", "Task"),
        good.replace("command", "cmd"),
    ];
    for input in ["", "{", "[]", "null", "\0\0"]
        .map(String::from)
        .into_iter()
        .chain(others)
    {
        project.feed(&["hook"], input).prints("");
    }
}
