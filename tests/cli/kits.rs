//! Kits in TOML, and the `kit` command.

use serde_json::json;

use crate::support::{Project, repository};

const DOCS: &str = "name = 'docs'\nextends = 'read'\ntools = ['write_file']\nwrite = ['docs/**', '!docs/api']\n[limits]\nmax_tool_calls = 2\n";

#[test]
fn a_kit_adds_tools_and_bounds_them() {
    let project = Project::new(&[(".scantpy/kits/docs.toml", DOCS)]);
    let run = |program, flags: &[&str]| project.run(program, &[&["--kit", "docs"], flags].concat());
    run("write_file('docs/a.md', str(exists('x')))", &[]).exits(0);
    run("write_file('docs/api/a.md', '')", &[]).exits(4);
    run("write_file('src/a.rs', '')", &["--write", "**"])
        .exits(4)
        .says("docs/**");
    run("write_file('docs/a.md', '')", &["--write", "docs/b*"]).exits(4);
    run("delete_file('docs/a.md')", &[]).exits(3).says("kit");
    run("[exists(p) for p in 'abc']", &[]).exits(5);
    run("[exists(p) for p in 'abc']", &["--max-tool-calls", "3"]).exits(0);
    assert_eq!(project.read("docs/a.md"), "False");
}

#[test]
fn a_child_replaces_the_keys_that_it_sets() {
    let project = Project::new(&[
        ("k/docs.toml", DOCS),
        (
            "k/child.toml",
            "name = 'child'\nextends = 'docs.toml'\nwrite = ['k/**']\n[limits]\ntimeout = 2\n",
        ),
    ]);
    let kit = project
        .scantpy(&["kit", "show", "k/child.toml", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        (
            &kit["write"],
            &kit["limits"]["max_tool_calls"],
            &kit["limits"]["timeout"]
        ),
        (&json!(["k/**"]), &json!(2), &json!(2.0))
    );
    project
        .run("write_file('k/other', '')", &["--kit", "k/child.toml"])
        .exits(0);
    for own_file in ["k/child.toml", "k/docs.toml"] {
        project
            .run(
                &format!("write_file('{own_file}', '')"),
                &["--kit", "k/child.toml"],
            )
            .exits(4);
    }
}

#[test]
fn a_broken_kit_names_its_fault() {
    for (text, advice) in [
        ("name = 'k", "line 1"),
        ("", "name"),
        ("name = 'k'\ntols = []", "did you mean `tools`"),
        (
            "name = 'k'\n[limits]\nmax_step = 1",
            "did you mean `max_steps`",
        ),
        ("name = 'k'\ntools = ['serach']", "did you mean `search`"),
        ("name = 'k'\ntools = ['run_tests']", "[tool.run_tests]"),
        ("name = 'k'\nextends = 'raed'", "did you mean `read`"),
        ("name = 'k'\nextends = 'k.toml'", "circle"),
        ("name = 'k'\nversion = 2\nnew_key = 1", "upgrade"),
        ("name = 'k'\nmax_level = 4", "0 to 3"),
        ("name = 'k'\nwrite = ['../x']", "root"),
        ("name = 'k'\n[limits]\nmax_memory = 'lots'", "256MiB"),
        ("name = 'k'\n[sandbox]\nnetwork = true", "level 4"),
        ("name = 'k'\n[sandbox]\nwritable = ['/var']", "level 4"),
        ("name = 'k'\n[sandbox]\nfolders = ['/']", "level 4"),
        ("name = 'k'\n[tool.t]", "command"),
        ("name = 'k'\n[tool.search]\ncommand = ['rg']", "built-in"),
        (
            "name = 'k'\n[tool.t]\ncommand = ['ls', '{pth}']\nparams.path = {}",
            "did you mean `path`",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['{p}']\nparams.p = {}",
            "first word",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['sh', '-c', 'echo {p}']\nparams.p = {}",
            "as code",
        ),
        ("name = 'k'\n[tool.t]\nprogram = 'gone.py'", "gone.py"),
        (
            "name = 'k'\n[server.s]\ncommand = []\ntools.t = 'read'",
            "`command`",
        ),
        (
            "name = 'k'\n[server.s]\ncommand = ['s']\ntools.t = 'look'",
            "\"read\", \"write\"",
        ),
        (
            "name = 'k'\n[tool.t]\nprogram = 'a.py'\nkeep = ['a']",
            "`keep` is for a command",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['ls']\nkeep = ['../a']",
            "in `keep`",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['ls']\ncwd = 'a/../..'",
            "`cwd`",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['ls']\nenv = { 'A=' = '' }",
            "variable",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['ls']\nstdin = '{p}'\nparams.p.list = true",
            "`stdin` none",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['sh', '-c', '{p}']\nparams.p.list = true",
            "as code",
        ),
        (
            "name = 'k'\n[tool.t]\ncommand = ['ls', '{p}']\nparams.p = { list = true, default = [1] }",
            "only str",
        ),
    ] {
        Project::new(&[("k.toml", text)])
            .scantpy(&["kit", "check", "k.toml"])
            .exits(2)
            .says(advice);
    }
}

#[test]
fn every_kit_that_is_named_is_checked() {
    let project = Project::new(&[("a.toml", "?"), ("b.toml", DOCS), ("c.toml", "")]);
    let check = |more: &[&str]| project.scantpy(&[&["kit", "check", "b.toml"], more].concat());
    check(&["read"])
        .exits(0)
        .says("docs is ok")
        .says("read is ok");
    check(&["a.toml", "c.toml"])
        .exits(2)
        .says("kit a.toml")
        .says("kit c.toml");
    let found = check(&["a.toml", "--json"]).exits(2).json();
    let verdicts = [&found, &found["kits"][0], &found["kits"][1]].map(|one| &one["valid"]);
    assert_eq!(json!(verdicts), json!([false, true, false]));
}

#[test]
fn what_a_tool_runs_is_shown_as_the_kit_spells_it() {
    let kit = "name = 'k'\nsandbox.folders = ['~/x']\n[tool.t]\ndescription = 'd'\ncommand = ['ls', '{p}']\nkeep = ['a']\nparams.p.description = 'd'";
    let shown = Project::new(&[("k.toml", kit)]).scantpy(&["kit", "show", "k.toml", "--json"]);
    assert_eq!(
        shown.json()["tools"][0]["runs"],
        json!({"command": ["ls", "{p}"], "keep": ["a"], "params": {"p": {"type": "str"}}, "sandbox": {"folders": ["~/x"]}})
    );
}

#[test]
fn a_kit_saved_on_windows_loads() {
    let project = Project::new(&[]);
    let text = format!("\u{feff}{}", DOCS.replace('\n', "\r\n"));
    project.write("utf8.toml", &text);
    project.write(
        "utf16.toml",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    for name in ["utf8.toml", "utf16.toml"] {
        project
            .scantpy(&["kit", "show", name])
            .exits(0)
            .says("docs/**");
    }
}

#[test]
fn built_in_names_cannot_be_taken() {
    let project = Project::new(&[
        (".scantpy/kits/pure.toml", "name = 'pure'\nextends = 'edit'"),
        (".scantpy/kits/docs.toml", DOCS),
        (".scantpy/kits/bad.toml", "?"),
    ]);
    project.run("make_dir('d')", &["--kit", "pure"]).exits(3);
    insta::assert_snapshot!(project.scantpy(&["kit", "list"]).exits(0).stdout);
}

/// `kit show` for a sample of an earlier release.
pub fn show_stored(name: &str) -> String {
    let kit = repository("tests/cli/stored").join(name);
    let shown = Project::new(&[]).scantpy(&["kit", "show", kit.to_str().unwrap()]);
    shown.exits(0).stdout
}

#[test]
fn the_first_version_of_the_format_loads_whole() {
    insta::assert_snapshot!(show_stored("kit-v1.toml"));
}

#[test]
fn a_prompt_teaches_the_tools_and_at_most_one_sentence() {
    let project = Project::copy_of(&repository("examples/kits"));
    let prompt = |words: &[&str]| {
        project
            .scantpy(&[&["kit", "prompt"], words].concat())
            .exits(0)
    };
    insta::assert_snapshot!(prompt(&["small-model.toml"]).says("root causes").stdout);
    prompt(&["small-model.toml", "--strategy", "none"]).omits("root causes");
    let longest = prompt(&["edit", "--strategy", "principle"]).says("set_key(path, keys, value)");
    assert!(longest.stdout.len() < 3 << 10, "{}", longest.stdout.len());
    prompt(&["large-model.toml"])
        .says("file_edit_batch(edits)")
        .omits("root causes");
    prompt(&["read", "--strategy", "principle"])
        .says("root causes")
        .omits("write_file");
}
