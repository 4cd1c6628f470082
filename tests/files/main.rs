//! What happens to real files under real processes: `crashes` ends them in the middle of a commit,
//! `systems` runs them on disks that are full, mounted or forbidden, and `history` takes their work back.

mod crashes;
mod history;
mod keys;
mod modes;
mod patches;
mod savepoints;
#[path = "../support/mod.rs"]
mod support;
mod systems;
mod trees;

use std::process::Stdio;

use support::Project;

#[test]
fn twenty_processes_lose_no_count() {
    let project = Project::new(&[("count", "0")]);
    let program = "n = int(read_file('count'))\nsys.stdin.read()\nwrite_file('count', str(n + 1))";
    let mut counted = 0;
    for _ in 0..3 {
        let start = |_| {
            project
                .command(&["run", "-c", program])
                .stdin(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap()
        };
        let mut children: Vec<_> = (0..20).map(start).collect();
        children
            .iter_mut()
            .for_each(|child| drop(child.stdin.take()));
        let codes: Vec<_> = children
            .iter_mut()
            .map(|child| child.wait().unwrap().code())
            .collect();
        assert!(
            codes.contains(&Some(0)) && codes.iter().all(|code| matches!(code, Some(0 | 6))),
            "{codes:?}"
        );
        counted += codes.iter().filter(|code| **code == Some(0)).count();
        assert_eq!(project.read("count"), counted.to_string());
    }
}

#[test]
fn processes_that_write_different_files_all_commit() {
    let project = Project::new(&[]);
    let start = |n| {
        let program = format!("write_file('{n}', 'x')");
        project
            .command(&["run", "-c", &program])
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<_> = (0..20).map(start).collect();
    assert!(
        children
            .into_iter()
            .all(|mut child| child.wait().unwrap().success())
    );
    for left in (0..20).rev() {
        project.scantpy(&["undo"]).exits(0);
        assert_eq!(project.files().len(), left);
    }
}

#[test]
fn a_plan_lands_as_it_was_shown_or_not_at_all() {
    let project = Project::new(&[("a", "1\n"), ("b", "1\n")]);
    let program = "append_file('a', read_file('b'))\nwrite_file('new/c', 'c\\n')";
    let shown = project
        .run(program, &["--plan", "../plan", "--dry-run"])
        .exits(0)
        .stdout;
    project
        .scantpy(&["apply", "../plan", "--dry-run"])
        .prints(&shown);
    project
        .scantpy(&["apply", "../plan", "--write", "a"])
        .exits(4)
        .says("new");
    project.write("b", "2\n");
    project
        .scantpy(&["apply", "../plan"])
        .exits(6)
        .says("b changed");
    assert_eq!(project.read("a"), "1\n");
    project.write("b", "1\n");
    project.scantpy(&["apply", "../plan"]).exits(0);
    assert_eq!(project.read("a") + &project.read("new/c"), "1\n1\nc\n");
    project.scantpy(&["apply", "../plan"]).exits(6);
    project.scantpy(&["undo", "--list"]).exits(0).says("new/c");
}

#[test]
fn a_run_that_writes_nothing_leaves_no_state() {
    let project = Project::new(&[("a", "a")]);
    project
        .run("write_file('a', read_file('a'))", &[])
        .exits(0)
        .says("changed nothing");
    project.run("write_file('b', '')", &["--dry-run"]).exits(0);
    project.run("write_file('b', '')\n1 / 0", &[]).exits(1);
    project.scantpy(&["undo"]).says("nothing to undo");
    assert_eq!(std::fs::read_dir(project.root()).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_leaves_the_tree_whole() {
    for (flags, output) in [
        (&[][..], "print('x')"),
        (&["--json"], "print('x')"),
        (&[], ""),
    ] {
        let project = Project::new(&[("a", "old"), ("b", "old")]);
        let program = format!("write_file('a', 'new')\n{output}\nwrite_file('b', 'new')");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(&[&["run", "-c", &program], flags].concat());
        let status = command
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        let expected = if status.success() { "newnew" } else { "oldold" };
        assert_eq!(
            project.read("a") + &project.read("b"),
            expected,
            "{flags:?} {output}"
        );
    }
}

#[test]
fn a_binary_file_can_be_read_again_after_all_of_it_was() {
    let project = Project::new(&[("a", "1\n2\n")]);
    let program = "f = open_reader('a', 'rb')\nall = f.read()\nall += b'3'\n\
                   print(all, f.tell(), f.read(), f.seek(0), f.readline(), f.seek(0), f.read())";
    let ran = project.scantpy(&["run", "-c", program]);
    ran.prints("b'1\\n2\\n3' 4 b'' 0 b'1\\n' 0 b'1\\n2\\n'\n");
}
