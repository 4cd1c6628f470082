//! A change of a file's mode or time alone is shown, planned, undone and taken back like any other.

use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::time::{Duration, SystemTime};

use crate::support::Project;

const LONG_AGO: i64 = 1_000_000;

fn project(text: &str, mode: u32) -> Project {
    let project = Project::new(&[("a", text)]);
    let file = File::open(project.path("a")).unwrap();
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(LONG_AGO as u64);
    file.set_modified(time).unwrap();
    file.set_permissions(Permissions::from_mode(mode)).unwrap();
    project
}

fn mode_and_time(project: &Project) -> (u32, i64) {
    let found = project.path("a").metadata().unwrap();
    (found.mode() & 0o7777, found.mtime())
}

#[test]
fn a_new_mode_keeps_the_content_and_the_time() {
    let large = "x".repeat(9_000_000);
    for (text, old, new, shown) in [
        ("a", 0o644, 0o755, "old mode 100644\nnew mode 100755\n"),
        ("a", 0o444, 0o600, "permissions change, from 444 to 600\n"),
        (&*large, 0o644, 0o444, "from 644 to 444\n"),
    ] {
        let project = project(text, old);
        let flags = ["--dry-run", "--plan", "../plan", "--max-memory", "8MiB"];
        let planned = project.run(&format!("set_mode('a', {new})"), &flags);
        let diff = planned.exits(0).stdout;
        assert!(diff.ends_with(shown), "{diff}");
        project.scantpy(&["apply", "../plan"]).exits(0);
        assert_eq!(mode_and_time(&project), (new, LONG_AGO));
        project.scantpy(&["show", "1"]).exits(0).says(shown);
        project.scantpy(&["undo"]).exits(0);
        assert_eq!(mode_and_time(&project).0, old);
        project.scantpy(&["redo"]).exits(0);
        assert_eq!(mode_and_time(&project).0, new);
        assert!(project.read("a") == text);
    }
}

#[test]
fn undoing_a_mode_keeps_a_later_edit() {
    let project = project("old", 0o644);
    project.run("set_mode('a', 0o755)", &[]).exits(0);
    project.write("a", "later");
    project.scantpy(&["undo"]).exits(0);
    assert_eq!(mode_and_time(&project).0, 0o644);
    assert_eq!(project.read("a"), "later");
}

#[test]
fn a_plan_writes_a_read_only_file_only_if_its_run_lifted_that() {
    let lifts = "set_mode('a', 0o644)\nwrite_file('a', 'new')\nset_mode('a', 0o444)";
    for (program, old, code, text) in [
        (lifts, 0o444, 0, "new"),
        ("write_file('a', 'new')", 0o644, 6, "old"),
    ] {
        let project = project("old", old);
        project.run(program, &["--plan", "../plan"]).exits(0);
        std::fs::set_permissions(project.path("a"), Permissions::from_mode(0o444)).unwrap();
        project.scantpy(&["apply", "../plan"]).exits(code);
        assert_eq!(project.read("a"), text);
        assert_eq!(mode_and_time(&project).0, 0o444);
    }
}

#[test]
fn a_planned_touch_gives_a_new_time() {
    let project = project("a", 0o644);
    let planned = project.run("touch a", &["--shell", "--dry-run", "--plan", "../plan"]);
    planned.prints("# a: only its time changes\n");
    assert_eq!(mode_and_time(&project).1, LONG_AGO);
    project.scantpy(&["apply", "../plan"]).exits(0);
    assert!(mode_and_time(&project).1 > LONG_AGO);
    project.scantpy(&["undo"]).exits(0);
    assert_eq!(project.read("a"), "a");
}

#[test]
fn a_savepoint_takes_a_mode_back() {
    let project = project("a", 0o644);
    let program = "set_mode('a', 0o700)\ntry:\n with savepoint():\n  set_mode('a', 0o400)\n  \
                   append_file('a', '-')\nexcept PermissionError:\n append_file('a', '+')";
    project.run(program, &[]).exits(0);
    assert_eq!(mode_and_time(&project).0, 0o700);
    assert_eq!(project.read("a"), "a+");
}
