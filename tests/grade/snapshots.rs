//! `scantpy grade --snapshot`. `tests/peers/test_pre_commit.py` has it under pre-commit.

use std::process::Stdio;

use crate::command::{DOCS, jobs};
use crate::support::Project;

const EARLIER: &str = include_str!("snapshot-v1.toml");
const SECOND: &str = include_str!("snapshot-v2.toml");
const SAMPLE: &str = include_str!("snapshot-v3.toml");
const COMPARE: [&str; 4] = ["grade", "jobs", "--snapshot", "grades.toml"];
const UPDATE: [&str; 5] = ["grade", "jobs", "--snapshot", "grades.toml", "--update"];

#[test]
fn a_snapshot_is_written_and_read() {
    let project = jobs();
    project.scantpy(&COMPARE).exits(2).says("--update");
    project
        .scantpy(&UPDATE)
        .exits(0)
        .says("jobs/broken.py is new\n  + invalid\n  error: ");
    assert_eq!(project.read("grades.toml"), SAMPLE);
    project.write(
        "grades.toml",
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
    );
    project.scantpy(&COMPARE).exits(0);

    let mut elsewhere = project.command(&["grade", ".", "--snapshot", "../grades.toml"]);
    assert!(
        elsewhere
            .current_dir(project.path("jobs"))
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_snapshot_says_which_program_got_wider() {
    let project = jobs();
    project.write("grades.toml", SAMPLE);
    project.write("jobs/docs.py", format!("{DOCS}write_file('src/a.rs', '')"));
    assert_eq!(
        project.scantpy(&COMPARE).exits(1).stdout,
        "jobs/docs.py got wider\n  + writes  src/a.rs\n"
    );
    project.write("jobs/docs.py", DOCS.replace('*', "a*"));
    project
        .scantpy(&COMPARE)
        .exits(1)
        .says("jobs/docs.py got narrower");
    std::fs::remove_file(project.path("jobs/broken.py")).unwrap();
    project
        .scantpy(&UPDATE)
        .exits(0)
        .says("jobs/broken.py is gone");
    project.scantpy(&COMPARE).exits(0);
}

#[test]
fn an_update_mends_a_damaged_snapshot_and_spares_any_other_file() {
    let project = jobs();
    for (other, reason) in [
        (SAMPLE.replace("version = 3", "version = 4"), "upgrade"),
        ("[package]\n".to_owned(), "some other file"),
    ] {
        project.write("grades.toml", &other);
        project.scantpy(&UPDATE).exits(2).says(reason);
        assert_eq!(project.read("grades.toml"), other);
    }
    project.write("grades.toml", format!("{SAMPLE}<<<<<<< HEAD\n"));
    project.scantpy(&COMPARE).exits(2).says("--update");
    project
        .scantpy(&["grade", "--snapshot", "grades.toml", "--update"])
        .exits(2)
        .says("name all the programs");
    project.scantpy(&UPDATE).exits(0).says("was damaged");
    assert_eq!(project.read("grades.toml"), SAMPLE);
}

fn grade(project: &Project, words: &str) -> crate::support::Ran {
    project.scantpy(&Vec::from_iter(
        "grade --snapshot grades.toml"
            .split(' ')
            .chain(words.split_whitespace()),
    ))
}

#[test]
fn a_call_speaks_only_of_the_programs_that_it_names() {
    let project = jobs();
    project.write("grades.toml", SAMPLE);
    project.write("jobs/docs.py", "delete_file('a')");
    grade(&project, "jobs/broken.py").exits(0);
    grade(&project, "jobs/broken.py --update").exits(0);
    assert_eq!(project.read("grades.toml"), SAMPLE);
    for words in ["", "--all", "--all jobs/broken.py"] {
        grade(&project, words)
            .exits(1)
            .says("jobs/docs.py got wider");
    }
    std::fs::remove_file(project.path("jobs/docs.py")).unwrap();
    grade(&project, "").exits(1).says("jobs/docs.py is gone");
}

#[test]
fn parallel_updates_keep_each_other_s_entries() {
    let project = Project::new(&[]);
    let names = Vec::from_iter((0..12).map(|n| format!("job{n}.py")));
    let start = |name: &String| {
        project.write(name, "1");
        let mut command =
            project.command(&["grade", name, "--snapshot", "grades.toml", "--update"]);
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in Vec::from_iter(names.iter().map(start)) {
        assert!(child.wait().unwrap().success());
    }
    grade(&project, "").exits(0).says("12 programs graded");
}

#[test]
fn a_snapshot_pins_what_the_tools_run() {
    let kit = |command: &str| {
        format!(
            "name = 'k'\n[tool.test]\ncommand = ['{command}']\n[tool.saved]\nprogram = 'saved.py'\n"
        )
    };
    let project = Project::new(&[
        ("a.py", "saved()"),
        ("saved.py", "test()\n"),
        ("k.toml", &kit("pytest")),
    ]);
    grade(&project, "a.py --kit k.toml --update").exits(0);
    project.write("k.toml", kit("pytest") + "description = 'Tests.'");
    project.write("saved.py", "test()\r\n");
    grade(&project, "--kit k.toml").exits(0);
    project.write("k.toml", kit("sh"));
    let expected = "the tool test changed\n  - command = [\"pytest\"]\n  + command = [\"sh\"]\n";
    assert_eq!(
        grade(&project, "a.py --kit k.toml").exits(1).stdout,
        expected
    );
    grade(&project, "--kit k.toml --update").exits(0);
    project.write("saved.py", "test(), test()");
    grade(&project, "--kit k.toml")
        .exits(1)
        .says("the tool saved changed");
}

#[test]
fn a_snapshot_of_version_1_passes_until_a_program_gets_wider() {
    let project = jobs();
    project.write("grades.toml", EARLIER);
    project.scantpy(&COMPARE).exits(0).omits("earlier release");
    project.write(
        "k.toml",
        "name = 'k'\nextends = 'edit'\n[tool.test]\ncommand = ['pytest']",
    );
    grade(&project, "--kit k.toml")
        .exits(0)
        .says("earlier release");

    // That release could not follow `lower`.
    project.write(
        "grades.toml",
        EARLIER.replace("writes = [\"docs/*.md\"]", "writes = [\"**\"]"),
    );
    project.write("jobs/docs.py", DOCS.replace("(p,", "(p.lower(),"));
    project.scantpy(&COMPARE).exits(0).says("earlier release");
    grade(&project, "jobs/broken.py --update").exits(0);
    project.scantpy(&COMPARE).exits(0);
    project.scantpy(&UPDATE).exits(0).says("got narrower");
    assert_eq!(project.read("grades.toml"), SAMPLE);

    project.write("grades.toml", EARLIER);
    project.write("jobs/docs.py", DOCS.replace("(p,", "(p.upper(),"));
    project.scantpy(&COMPARE).exits(1).says("got wider");
}

#[test]
fn a_snapshot_of_version_2_passes_a_tighter_footprint_but_not_a_new_tool() {
    let project = jobs();
    project.write("grades.toml", SECOND);
    project.scantpy(&COMPARE).exits(0).omits("earlier release");
    let wide = SECOND.replace("writes = [\"docs/*.md\"]", "writes = [\"**\"]");
    project.write("grades.toml", wide);
    project.scantpy(&COMPARE).exits(0).says("earlier release");
    project.write(
        "k.toml",
        "name = 'k'\nextends = 'edit'\n[tool.test]\ncommand = ['pytest']",
    );
    grade(&project, "--kit k.toml")
        .exits(1)
        .says("the tool test");
}
