//! `tighten`: the kit allows the logged runs again, and little else.

use crate::sample;
use crate::support::{Project, Ran, lacks};

const TIGHT: &str = ".scantpy/kits/tight.toml";

/// Runs programs under a kit, tightens it, and checks that each prints the same under the result.
fn tightened(project: &Project, kit: &str, programs: &[&str]) -> toml::Table {
    let run = |program: &&str, kit| {
        let before = project.files();
        let ran = project.run(program, &["--kit", kit, "--fix"]).exits(0);
        before
            .iter()
            .for_each(|(path, bytes)| project.write(path, bytes));
        ran.stdout
    };
    let printed: Vec<_> = programs.iter().map(|program| run(program, kit)).collect();
    project
        .scantpy(&["ratchet", "tighten", "-o", TIGHT])
        .exits(0);
    assert_eq!(
        programs
            .iter()
            .map(|program| run(program, "tight"))
            .collect::<Vec<_>>(),
        printed
    );
    project.read(TIGHT).parse().unwrap()
}

fn list<'a>(kit: &'a toml::Table, key: &str) -> Vec<&'a str> {
    kit[key]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item.as_str().unwrap())
        .collect()
}

#[test]
fn tools_scopes_and_limits_shrink_to_what_succeeded() {
    let project = Project::new(&[
        ("docs/a.md", "x"),
        ("src/a.py", "x"),
        ("list", "data/[1].txt"),
        ("data/[1].txt", "y"),
    ]);
    project.run("delete_file('src/a.py'); 1 / 0", &[]).exits(1);
    let programs = [
        "for p in find_files('docs/*.md'): edit_file(p, 'x', 'y')",
        "print(open(read_file('list')).read())",
        "print(sum(n for n in range(50000)))",
    ];
    let kit = tightened(&project, "edit", &programs);
    assert_eq!(
        list(&kit, "tools"),
        ["edit_file", "find_files", "read_file"]
    );
    assert_eq!(list(&kit, "read"), ["data/[[]1].txt", "docs/*.md", "list"]);
    assert_eq!(list(&kit, "write"), ["docs/*.md"]);
    for (program, code) in [
        ("read_file('src/a.py')", 4),
        ("delete_file('docs/a.md')", 3),
        ("for _ in range(10**7): pass", 5),
    ] {
        project.run(program, &["--kit", "tight"]).exits(code);
    }
}

#[test]
fn a_path_that_is_named_but_not_reached_stays_allowed() {
    let project = Project::new(&[("list", "a"), ("a", "")]);
    let kit = tightened(
        &project,
        "edit",
        &["if read_file(read_file('list')): read_file('never')"],
    );
    assert_eq!(
        (list(&kit, "read"), list(&kit, "write")),
        (vec!["a", "list", "never"], vec![])
    );
    assert_eq!(kit["max_level"].as_integer(), Some(2));
}

#[test]
fn own_tools_and_exclusions_are_carried_over() {
    let kit = "name = 'team'\nextends = 'edit'\nread = ['**', '!secret']\nwrite = ['!secret']\n[rules]\nmax_depth = 4\n\
               [tool.outer]\nprogram = 'outer.py'\n[tool.inner]\nprogram = 'inner.py'\n[tool.unused]\ncommand = ['true']\n";
    let project = Project::new(&[
        ("kits/team.toml", kit),
        ("kits/outer.py", "inner()"),
        ("kits/inner.py", "search('^x$').files_matched"),
        ("secret/key", "x"),
    ]);
    let kit = tightened(&project, "kits/team.toml", &["print(outer())"]);
    assert_eq!(
        Vec::from_iter(kit["tool"].as_table().unwrap().keys()),
        ["outer", "inner"]
    );
    assert_eq!((list(&kit, "tools"), list(&kit, "write")), (vec![], vec![]));
    assert_eq!(list(&kit, "read"), ["**", "!secret/**"]);
    assert_eq!(kit["rules"]["max_depth"].as_integer(), Some(4));
}

#[test]
fn a_server_keeps_the_tools_that_were_called() {
    if lacks("python3", &["python3", "--version"]) {
        return;
    }
    let kit = "name = 'team'\n[server.used]\ncommand = ['python3', 'server.py']\npass_env = ['EVENTS']\n\
               tools = { echo-back = 'read', post = 'write', act = { effect = 'read', as = 'go' } }\n\
               [server.idle]\ncommand = ['python3', 'server.py']\npass_env = ['EVENTS']\ntools.hidden = 'read'";
    let mock = include_str!("../peers/mock_server.py");
    let project = Project::new(&[("team.toml", kit), ("server.py", mock)]);
    let scantpy = |words: &[&str]| {
        let mut command = project.command(words);
        command
            .env("XDG_STATE_HOME", project.path("../state"))
            .env("EVENTS", project.path("../events"));
        Ran::of(command, b"")
    };
    let run = |kit, program| scantpy(&["run", "--kit", kit, "-c", program]);
    let program = "print(echo_back('a'), go('talk'))";
    scantpy(&["kit", "sync", "team.toml"]).exits(0);
    let printed = run("team.toml", program).exits(0).stdout;
    scantpy(&["ratchet", "tighten", "-o", TIGHT])
        .exits(0)
        .says("kit sync");
    assert!(!project.read(TIGHT).contains("idle"));
    scantpy(&["kit", "sync", "tight"]).exits(0);
    run("tight", program).prints(&printed);
    run("tight", "post()").exits(3);
}

#[test]
fn lackpys_grammar_and_tools_stay_lackpys() {
    let project = Project::new(&[("a.md", "x")]);
    let kit = tightened(&project, "lackpy", &["print(edit_file('a.md', 'y', 'z'))"]);
    assert_eq!(
        (list(&kit, "tools"), kit["grammar"].as_str()),
        (vec!["lackpy.edit_file"], Some("lackpy"))
    );
}

#[test]
fn only_this_roots_runs_count_and_no_file_is_replaced() {
    let project = Project::new(&[("mine.toml", "keep")]);
    let log = sample("version-1.jsonl");
    project
        .scantpy(&["ratchet", "tighten", &log])
        .exits(2)
        .says("--all-roots");
    project
        .scantpy(&["ratchet", "tighten", &log, "--all-roots"])
        .exits(0)
        .says("max_steps = 3000")
        .says("docs/a.md");
    project
        .scantpy(&["ratchet", "tighten", &log, "--all-roots", "-o", "mine.toml"])
        .exits(2)
        .says("exists");
    assert_eq!(project.read("mine.toml"), "keep");
}
