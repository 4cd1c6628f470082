//! A tree that is larger than the memory limit is moved and deleted without being loaded.

use std::io::BufRead;
use std::process::{Command, Stdio};

use crate::support::{Project, Ran};

const SMALL: [&str; 2] = ["--max-memory", "8MiB"];
const MOVE: &str = "move_file('tree', 'moved', recursive=True)";
const DELETE: &str = "delete_dir('tree', recursive=True)";

/// Two small files, and three that are too large to be loaded.
fn project() -> Project {
    let project = Project::new(&[("tree/a", "a\n"), ("tree/sub/b", "b\n")]);
    for name in ["x", "y", "z"] {
        let text = format!("{}\r\n", name.repeat(998)).repeat(4_300);
        project.write(&format!("tree/sub/{name}"), text);
    }
    project
}

#[test]
fn a_large_tree_goes_and_comes_back() {
    for program in [MOVE, DELETE] {
        let project = project();
        let before = project.files();
        project.run(program, &SMALL).exits(0);
        let after = project.files();
        assert!(!project.path("tree").exists());
        assert!(program == DELETE || after.values().eq(before.values()));
        project.scantpy(&["show", "1"]).exits(0).says("tree/sub/z");
        project.scantpy(&["undo"]).exits(0);
        assert!(project.files() == before);
        project.scantpy(&["redo"]).exits(0);
        assert!(project.files() == after);
    }
}

#[test]
fn its_diff_and_its_plan_are_short_and_do_the_same() {
    for program in [MOVE, DELETE] {
        let (planned, patched) = (project(), project());
        let flags = [&SMALL[..], &["--dry-run", "--plan", "../plan"]].concat();
        let diff = planned.run(program, &flags).exits(0).stdout;
        assert!(diff.len() + planned.read("../plan").len() < 10_000);
        planned.scantpy(&["apply", "../plan"]).exits(0);
        let mut git = Command::new("git");
        git.arg("apply").current_dir(patched.root());
        Ran::of(git, diff.as_bytes()).exits(0);
        assert!(!planned.path("tree").exists() && planned.files() == patched.files());
    }
}

#[test]
fn a_file_that_changes_meanwhile_is_a_conflict() {
    for program in [MOVE, DELETE] {
        let project = project();
        project.run(program, &["--plan", "../plan"]).exits(0);
        project.write("tree/sub/z", project.read("tree/sub/y"));
        let before = project.files();
        let applied = project.scantpy(&["apply", "../plan"]);
        applied.exits(6).says("tree/sub/z");
        assert!(project.files() == before);
    }
}

#[test]
fn a_file_that_changes_before_the_commit_is_neither_moved_nor_deleted() {
    for program in [MOVE, DELETE] {
        let project = project();
        let program = format!("{program}\nprint(flush=True)\nsys.stdin.read()");
        let mut command = project.command(&["run", "-c", &program]);
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = piped.stderr(Stdio::null()).spawn().unwrap();
        let mut said = std::io::BufReader::new(child.stdout.as_mut().unwrap());
        said.read_line(&mut String::new()).unwrap();
        project.write("tree/sub/z", project.read("tree/sub/y"));
        let before = project.files();
        assert_eq!(child.wait().unwrap().code(), Some(6));
        assert!(project.files() == before);
    }
}

#[test]
fn a_kill_while_a_large_file_is_written_loses_nothing() {
    for program in [MOVE, DELETE] {
        let (project, reference) = (project(), project());
        reference.run(program, &[]).exits(0);
        let (before, after) = (project.files(), reference.files());
        // The second wait is for a slot of one of the large files.
        for sign in ["commit", "commit/5", "commit/journal.json"] {
            let sign = project.path(&format!(".scantpy/state/{sign}"));
            let mut command = project.command(&["run", "-c", program]);
            let mut child = command.stderr(Stdio::null()).spawn().unwrap();
            while !sign.exists() && child.try_wait().unwrap().is_none() {
                std::thread::yield_now();
            }
            child.kill().and_then(|()| child.wait()).unwrap();
            project.scantpy(&["log"]).exits(0);
            if project.files() == after {
                project.scantpy(&["undo"]).exits(0);
            }
            assert!(project.files() == before, "{sign:?}");
        }
    }
}

#[test]
fn a_moved_file_is_read_searched_and_edited_in_its_own_form() {
    let project = project();
    let program = format!(
        "{MOVE}\nprint(len(search('^y', 'moved')['matches']), file_info('moved/sub/x')['size'])\n\
         write_file('moved/sub/x', 'new\\n')\nappend_file('moved/sub/z', 'end\\n')"
    );
    let before = project.files();
    project.run(&program, &[]).prints("4300 4300000\n");
    assert_eq!(project.read("moved/sub/x"), "new\r\n");
    assert!(project.read("moved/sub/z").ends_with("zz\r\nend\r\n"));
    project.scantpy(&["undo"]).exits(0);
    assert!(project.files() == before);
}

#[test]
fn a_plan_cannot_move_a_hidden_file_into_sight() {
    let project = project();
    project.run(MOVE, &["--plan", "../plan"]).exits(0);
    let applied = project.scantpy(&["apply", "../plan", "--read", "moved/**"]);
    applied.exits(4).says("tree/sub/");
    assert!(!project.path("moved").exists());
}
