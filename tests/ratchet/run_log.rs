//! What each run adds to the run log, and that the log never gets in a run's way.

use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{LOG, step};

fn lines(project: &Project) -> Vec<Value> {
    let text = std::fs::read_to_string(project.log()).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn a_line_holds_names_and_counts_but_no_content() {
    let project = Project::new(&[("a.txt", "SECRET")]);
    project.run("s = read_file('a.txt')\nprint(s)\nfor _ in range(500): s += 'SECRET'\nwrite_file('b.txt', s)", &[]).exits(0);
    project
        .run("raise ValueError(read_file('a.txt'))", &[])
        .exits(1);
    project.run("SECRET(", &[]).exits(3);
    project.run("read_file('../x')", &[]).exits(4);

    let lines = lines(&project);
    assert_eq!(
        crate::column(&json!(lines), "status"),
        json!(["ok", "error", "rejected", "denied"])
    );
    assert!(!json!(lines).to_string().contains("SECRET"));
    let run = &lines[0];
    assert_eq!(
        (&run["kit"], &run["tools"]),
        (&json!("edit"), &json!(["read_file", "write_file"]))
    );
    assert_eq!(
        run["paths"],
        json!({"reads": ["a.txt"], "writes": ["b.txt"]})
    );
    assert_eq!(
        [
            &run["level"],
            &run["changes"],
            &run["tool_calls"],
            &run["output_bytes"]
        ],
        [3, 1, 2, 7]
    );
    assert!(run["steps"].as_u64().unwrap() >= 500 && run["peak_memory"].as_u64().unwrap() >= 3000);
}

#[test]
fn claims_feed_the_trust_gap() {
    let project = Project::new(&[]);
    assert_ne!(
        project
            .run("write_file('a', 'x')", &["--expect-changes", "2"])
            .code,
        0
    );
    assert!(project.files().is_empty());
    project
        .run("write_file('a', 'x')", &["--expect-changes", "1"])
        .exits(0);
    project.run("1 / 0", &["--expect-changes", "1"]).exits(1);
    let totals = &step(&project, "report", &[project.log().to_str().unwrap()])["totals"];
    assert_eq!(
        [
            &totals["checks"],
            &totals["divergent_checks"],
            &totals["calls"]
        ],
        [2, 1, 3]
    );
}

#[test]
fn a_run_under_a_logged_call_is_not_counted_twice() {
    let project = Project::new(&[]);
    project.run("1", &[]).exits(0);
    let at = &lines(&project)[0]["timestamp"];
    for (command, calls) in [("scantpy run -c 1", 1), ("sleep 1", 2)] {
        project.write(LOG, json!({"timestamp": at, "tool": "Bash", "arguments": command, "success": true, "duration_ms": 5}).to_string());
        assert_eq!(
            step(&project, "report", &[LOG, project.log().to_str().unwrap()])["totals"]["calls"],
            calls
        );
    }
}

#[test]
fn a_log_that_cannot_be_written_never_fails_a_run() {
    let project = Project::new(&[("file", "")]);
    assert!(
        std::process::Command::new("mkfifo")
            .arg(project.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    for log in ["off", ".", "file/below", "pipe", "/dev/full"] {
        let mut command = project.command(&["run", "-c", "print(1)"]);
        command.env("SCANTPY_LOG", log);
        assert_eq!(Ran::of(command, b"").prints("1\n").stderr, "", "{log}");
    }
    assert_eq!(project.files().len(), 1);
}

#[test]
fn the_default_log_is_in_the_state_folder() {
    let project = Project::new(&[]);
    for state in ["".into(), project.path("xdg")] {
        let mut command = project.command(&["run", "-c", "1"]);
        command
            .env_remove("SCANTPY_LOG")
            .env("HOME", project.root())
            .env("XDG_STATE_HOME", state);
        Ran::of(command, b"").exits(0);
    }
    assert_eq!(
        Vec::from_iter(project.files().into_keys()),
        [".local/state/scantpy/runs.jsonl", "xdg/scantpy/runs.jsonl"]
    );
}

#[test]
fn concurrent_runs_each_add_a_whole_line() {
    let project = Project::new(&[]);
    let runs: Vec<_> = (0..20)
        .map(|_| project.command(&["run", "-c", "1"]).spawn().unwrap())
        .collect();
    assert!(
        runs.into_iter()
            .all(|mut run| run.wait().unwrap().success())
    );
    assert_eq!(lines(&project).len(), 20);
}

#[test]
fn an_apply_is_no_call_and_an_undo_and_a_redo_are_not_logged() {
    let project = Project::new(&[]);
    let plan = "../plan.json";
    project
        .run("write_file('a', '')", &["--plan", plan])
        .exits(0);
    for words in [&["apply", plan][..], &["undo"], &["redo"]] {
        project.scantpy(words).exits(0);
    }
    assert_eq!(lines(&project).len(), 2);
    let report = step(&project, "report", &[project.log().to_str().unwrap()]);
    assert_eq!(report["totals"]["calls"], 1);
}
