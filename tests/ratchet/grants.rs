//! What `tighten` grants: only what landed and stayed, by the folder, and never more than the old kits.

use serde_json::{Value, json};

use crate::support::Project;

const TIGHT: [&str; 2] = ["--kit", "../tight.toml"];

/// Tightens into `../tight.toml`, checks that it loads, and gives its keys.
#[track_caller]
fn tightened(project: &Project) -> Value {
    let text = project.scantpy(&["ratchet", "tighten"]).exits(0).stdout;
    project.write(TIGHT[1], &text);
    project.scantpy(&["kit", "show", TIGHT[1]]).exits(0);
    toml::from_str(&text).unwrap()
}

fn write(project: &Project, paths: &[&str], flags: &[&str]) -> i32 {
    let calls = Vec::from_iter(
        paths
            .iter()
            .map(|path| format!("write_file('{path}', 'x')")),
    );
    project.run(&calls.join("\n"), flags).code
}

#[test]
fn a_preview_counts_once_its_plan_is_applied() {
    let project = Project::new(&[("old", ""), ("source", "x")]);
    project.run("delete_file('old')", &["--dry-run"]).exits(0);
    project
        .run("write_file('b', 'never')", &["--plan", "../never.json"])
        .exits(0);
    project
        .run(
            "write_file('a', read_file('source'))",
            &["--plan", "../plan.json"],
        )
        .exits(0);
    project
        .scantpy(&["apply", "../never.json", "--dry-run"])
        .exits(0);
    project
        .scantpy(&["ratchet", "tighten"])
        .exits(2)
        .says("never applied");

    project.scantpy(&["apply", "../plan.json"]).exits(0);
    let kit = tightened(&project);
    assert_eq!(
        json!([kit["tools"], kit["read"], kit["write"]]),
        json!([["read_file", "write_file"], ["source"], ["a"]])
    );
    project
        .scantpy(&["ratchet", "tighten"])
        .says("left out 2 runs: only previewed");
}

#[test]
fn a_plan_from_elsewhere_can_be_applied_again() {
    let project = Project::new(&[("a", "old"), ("source", "x")]);
    project
        .run(
            "edit_file('a', 'old', read_file('source'))",
            &["--plan", "../plan.json"],
        )
        .exits(0);
    std::fs::remove_file(project.log()).unwrap();
    project.scantpy(&["apply", "../plan.json"]).exits(0);
    assert_eq!(tightened(&project)["write"], json!(["a"]));
    project.write("a", "old");
    project
        .scantpy(&["apply", "../plan.json", TIGHT[0], TIGHT[1]])
        .exits(0);
}

#[test]
fn an_older_log_shows_a_preview_by_its_uncommitted_changes() {
    let project = Project::new(&[]);
    let line = |path: &str, committed: bool| {
        json!({"scantpy": 1, "root": project.root(), "kit": "edit", "status": "ok", "level": 3, "tools": ["write_file"],
            "footprint": {"writes": [path]}, "changes": 1, "committed": committed})
    };
    std::fs::write(
        project.log(),
        format!("{}\n{}\n", line("a", true), line("b", false)),
    )
    .unwrap();
    assert_eq!(tightened(&project)["write"], json!(["a"]));
}

#[test]
fn what_git_is_asked_about_stays_readable() {
    for (program, read) in [
        ("git_log()", "**"),
        ("git_diff(path=json.loads('\"src\"'))", "src/**"),
    ] {
        let project = Project::new(&[("src/a", "")]);
        let mut git = std::process::Command::new("git");
        assert!(
            git.args(["init", "-q"])
                .current_dir(project.root())
                .status()
                .unwrap()
                .success()
        );
        project.run(program, &[]).exits(0);
        assert_eq!(tightened(&project)["read"], json!([read]));
        project.run(program, &TIGHT).exits(0);
    }
}

#[test]
fn two_entries_stand_for_their_folder_as_far_as_the_kit_allows() {
    let kit = "name = 'k'\nextends = 'edit'\nwrite = ['**/*.py', 'docs/**', '!src/gen']";
    let project = Project::new(&[("k.toml", kit)]);
    let paths = [
        "src/a.py",
        "src/b.py",
        "docs/x/1",
        "docs/x/2",
        "docs/y/1",
        "docs/y/2",
        "tests/a.py",
        "a.py",
        "b.py",
    ];
    assert_eq!(write(&project, &paths, &["--kit", "k.toml"]), 0);
    assert_eq!(
        tightened(&project)["write"],
        json!([
            "a.py",
            "b.py",
            "docs/**",
            "src/**/*.py",
            "tests/a.py",
            "!src/gen/**"
        ])
    );
    assert_eq!(write(&project, &["src/new.py"], &TIGHT), 0);
    for path in ["src/a.txt", "src/gen/a.py", "tests/b.py", "c.py"] {
        assert_eq!(write(&project, &[path], &TIGHT), 4, "{path}");
    }
}

#[test]
fn several_kits_make_none_wider() {
    let project = Project::new(&[
        (
            "a.toml",
            "name = 'a'\nextends = 'edit'\nwrite = ['src/**', '!src/key']\nunprotect = ['.scantpy']\n[rules]\nmax_depth = 2\nno_loops = true",
        ),
        (
            "b.toml",
            "name = 'b'\nextends = 'edit'\nwrite = ['docs/**']\n[rules]\nmax_depth = 3",
        ),
    ]);
    write(&project, &["src/a", "src/b"], &["--kit", "a.toml"]);
    write(&project, &["docs/a"], &["--kit", "b.toml"]);
    let kit = tightened(&project);
    assert_eq!(
        json!([kit["write"], kit["rules"], kit["unprotect"]]),
        json!([["docs/a", "src/**", "!src/key/**"], {"max_depth": 3}, null])
    );
    write(&project, &["src/key"], &[]);
    assert_eq!(tightened(&project)["write"], json!(["docs/a", "src/**"]));
}

#[test]
fn no_command_sees_the_folders_of_another_kit() {
    let kit = |name: &str, folders: &str| {
        format!(
            "name = '{name}'\n[sandbox]\nfolders = {folders}\nenv.KIT = '{name}'\n[tool.{name}]\ncommand = ['true']"
        )
    };
    let project = Project::new(&[
        ("a.toml", &kit("a", "['/opt', '/srv']")),
        ("b.toml", &kit("b", "['/opt']")),
    ]);
    project.run("if False: a()", &["--kit", "a.toml"]).exits(0);
    project.run("if False: b()", &["--kit", "b.toml"]).exits(0);
    let kit = tightened(&project);
    assert_eq!(
        json!([
            kit["sandbox"]["folders"],
            kit["sandbox"]["env"],
            kit["tool"]["a"]["env"]
        ]),
        json!([["/opt"], null, {"KIT": "a"}])
    );
}

#[test]
fn what_a_flag_gave_or_a_kit_has_lost_since_is_not_granted() {
    let kit = "name = 'k'\ntools = ['read_file', 'write_file']\nread_roots = ['../open']\n[limits]\nmax_steps = 500";
    let project = Project::new(&[("k.toml", kit), ("../open/a", ""), ("../flag/a", "")]);
    let program = "read_file('../open/a'); read_file('../flag/a'); write_file('a', '')\nfor _ in range(2000): pass";
    let flags = [
        "--kit",
        "k.toml",
        "--read-root",
        "../flag",
        "--max-steps",
        "9000",
    ];
    project.run(program, &flags).exits(0);
    project.write("k.toml", kit.replace(", 'write_file']", "]\nwrite = []"));
    let kit = tightened(&project);
    assert_eq!(
        json!([
            kit["tools"],
            kit["write"],
            kit["read_roots"],
            kit["limits"]["max_steps"]
        ]),
        json!([
            ["read_file"],
            [],
            [project.root().with_file_name("open")],
            500
        ])
    );
    project
        .scantpy(&["ratchet", "tighten"])
        .says("flag, which their kit does not open");
}

#[test]
fn modes_are_kept_for_the_tools_that_are_left() {
    let kit = "name = 'k'\nextends = 'edit'\nmode = 'code'\ncoach = true\ntest_tools = ['unused']\n\
               [controller]\nfailures = 5\n[tool.unused]\ncommand = ['true']\n\
               [modes.code]\nwrite = ['src/**']\ntools = ['!unused']\n\
               [modes.test]\nwrite = ['tests/**']\ntools = ['write_file', 'search']\n\
               [modes.debug]\ntools = ['unused', '!search']";
    let project = Project::new(&[
        ("k.toml", kit),
        ("other.toml", "name = 'other'\nmodes.plan = {}"),
    ]);
    write(&project, &["src/a"], &["--kit", "k.toml"]);
    write(
        &project,
        &["tests/a"],
        &["--kit", "k.toml", "--mode", "test"],
    );
    project.run("1", &[]).exits(0);
    let kit = tightened(&project);
    assert_eq!(
        json!(["mode", "modes", "controller", "coach", "test_tools"].map(|key| &kit[key])),
        json!(["code", {"code": {"write": ["src/**"]}, "test": {"write": ["tests/**"], "tools": ["write_file"]}, "debug": {"tools": []}},
            {"failures": 5}, true, []])
    );
    assert_eq!(
        [
            write(&project, &["src/a"], &TIGHT),
            write(&project, &["tests/a"], &TIGHT)
        ],
        [0, 4]
    );

    project.run("1", &["--kit", "other.toml"]).exits(0);
    project
        .scantpy(&["ratchet", "tighten"])
        .exits(2)
        .says("different modes");
}

#[test]
fn the_strictest_check_of_syntax_is_kept() {
    let project = Project::new(&[]);
    for (check, kept) in [
        ("off", json!("off")),
        ("warn", json!(null)),
        ("error", json!("error")),
    ] {
        let file = format!("{check}.toml");
        project.write(&file, format!("name = '{check}'\ncheck_syntax = '{check}'"));
        project.run("1", &["--kit", &file]).exits(0);
        assert_eq!(tightened(&project)["check_syntax"], kept);
    }
}
