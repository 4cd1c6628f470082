//! `scantpy init` and `scantpy doctor`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, Ran};

const ALL: [&str; 3] = ["init", "--host", "claude,codex,gemini"];
const JSON_FILES: [&str; 4] = [
    ".claude/settings.json",
    ".mcp.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
];
const RELEASED: &str = r#"{
  "hooks": {
    "PreToolUse": [
      {
        "matcher": "Bash",
        "hooks": [
          {
            "type": "command",
            "command": "scantpy hook --allow-level 1"
          }
        ]
      }
    ]
  }
}
"#;

/// Runs the binary for a user whose home is `..`, and whose `PATH` is `../bin`.
fn scantpy(project: &Project, args: &[&str]) -> Ran {
    let mut command = project.command(args);
    let home = project.root().parent().unwrap();
    command
        .env_clear()
        .env("HOME", home)
        .env("PATH", home.join("bin"));
    Ran::of(command, b"")
}

fn install(project: &Project, name: &str, script: &str) {
    let path = format!("../bin/{name}");
    project.write(&path, format!("#!/bin/sh\n{script}\n"));
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(project.path(&path), mode).unwrap();
}

fn read(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

#[test]
fn it_keeps_what_is_there_and_can_be_run_twice() {
    let settings = "{\r\n\t\"z\": 1.50,\r\n\t\"hooks\": {\"PreToolUse\": [{\"matcher\": \"Edit\", \"hooks\": []}]}\r\n}\r\n";
    let project = Project::new(&[
        (".claude/settings.json", settings),
        (".mcp.json", r#"{"mcpServers": {"other": {}}}"#),
    ]);
    let before = project.files();
    scantpy(&project, &["init", "--dry-run"])
        .exits(0)
        .says("+++ b/.mcp.json");
    assert_eq!(project.files(), before);

    scantpy(&project, &["init", "--kit", "read"])
        .exits(0)
        .says("+++ b/.claude/settings.json");
    let servers = &read(&project, ".mcp.json")["mcpServers"];
    assert_eq!(
        (&servers["other"], &servers["scantpy"]["args"]),
        (&json!({}), &json!(["mcp", "--kit", "read"]))
    );
    let groups = &read(&project, ".claude/settings.json")["hooks"]["PreToolUse"];
    assert_eq!(
        [&groups[0]["matcher"], &groups[1]["matcher"]],
        ["Edit", "Bash"]
    );
    let text = project.read(".claude/settings.json");
    assert!(
        text.starts_with("{\r\n\t\"z\": 1.50,\r\n") && !text.replace("\r\n", "").contains('\n')
    );

    let once = project.files();
    scantpy(&project, &["init"]).prints("").says("already");
    assert_eq!(project.files(), once);
}

#[test]
fn it_says_how_to_change_the_kit() {
    let project = Project::new(&[]);
    let init = |kit| scantpy(&project, &["init", "--host", "claude", "--kit", kit]).exits(0);
    scantpy(&project, &["init"]).exits(0);
    init("edit").omits("another kit");
    init("read")
        .says("another kit or mode stays in .mcp.json and .claude/settings.json")
        .says("`scantpy init --remove --host claude`");
    scantpy(&project, &["init", "--remove", "--host", "claude"]).exits(0);
    init("read").omits("another kit");
    init("read").says("already").omits("another kit");
}

#[test]
fn it_sets_up_the_hosts_that_it_finds() {
    let written = |project: &Project| {
        scantpy(project, &["init"]).exits(0);
        Vec::from_iter(project.files().into_keys())
    };
    assert_eq!(
        written(&Project::new(&[])),
        [".claude/settings.json", ".mcp.json"]
    );
    let project = Project::new(&[("../.gemini/history", "")]);
    install(&project, "codex", "");
    assert_eq!(
        written(&project),
        [
            ".codex/config.toml",
            ".codex/hooks.json",
            ".gemini/settings.json"
        ]
    );
}

#[test]
fn remove_gives_back_every_byte() {
    let json = [
        "",
        " \n",
        "{}",
        "\u{feff}{\r\n}\r\n",
        "{\"hooks\":{},\"mcpServers\":{ }}",
        "{\n    \"hooks\": {\n        \"PreToolUse\": [],\n        \"BeforeTool\": [\n        ]\n    }\n}",
        "// é\n{\n\t\"a\": 1e3, // one\n\t\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"command\": \"lint\"}]}]}, /* two */\n}\n",
        "{\n  // nothing yet\n}\n",
    ];
    let toml = [
        "",
        "a = 1",
        "\u{feff}a = 1\r\n\r\n",
        "# mine\n[mcp_servers.other]\ncommand = 'x'\n",
    ];
    for (json, toml) in json.iter().zip(toml.iter().cycle()) {
        let project = Project::new(&JSON_FILES.map(|name| (name, *json)));
        project.write(".codex/config.toml", toml);
        let before = project.files();
        scantpy(&project, &ALL).exits(0);
        assert!(
            project
                .files()
                .iter()
                .all(|(name, text)| *text != before[name])
        );
        scantpy(&project, &ALL).prints("");
        scantpy(&project, &["init", "--remove"]).exits(0);
        assert_eq!(project.files(), before, "{json:?} {toml:?}");
    }
    let project = Project::new(&[]);
    scantpy(&project, &ALL).exits(0);
    scantpy(&project, &["init", "--remove"]).exits(0);
    assert_eq!(project.root().read_dir().unwrap().count(), 0);
    scantpy(&project, &["init", "--remove"])
        .prints("")
        .says("nothing to remove");
}

#[test]
fn remove_keeps_what_was_added_since() {
    let project = Project::new(&[]);
    scantpy(&project, &ALL).exits(0);
    let mut settings = read(&project, ".claude/settings.json");
    let hooks = settings["hooks"]["PreToolUse"][0]["hooks"]
        .as_array_mut()
        .unwrap();
    hooks.push(json!({"command": "echo scantpy is a hook"}));
    project.write(".claude/settings.json", format!("{settings:#}"));
    let later = "# Theirs\n[mcp_servers.other]\ncommand = 'x'\n";
    let own = project.read(".codex/config.toml") + "[mcp_servers.scantpy.env]\nA = '1'\n";
    project.write(".codex/config.toml", own + later);
    scantpy(&project, &["init", "--remove", "--host", "claude,codex"]).exits(0);
    let kept = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "echo scantpy is a hook"}]}]}});
    assert_eq!(
        (
            read(&project, ".claude/settings.json"),
            project.read(".codex/config.toml")
        ),
        (kept, later.to_owned())
    );
    assert!(project.path(".gemini/settings.json").exists());
}

#[test]
fn remove_keeps_the_comments_beside_an_entry() {
    let cases = [
        (
            "\"a\": 1, // a, b\n  // c\n  @\n",
            "\"a\": 1 // a, b\n  // c\n",
        ),
        (
            "\"a\": 1, // a\n  @,\n  \"b\": 2",
            "\"a\": 1, // a\n  \"b\": 2",
        ),
        ("@ /* a, */, // b\n  \"b\": 2", " /* a, */ // b\n  \"b\": 2"),
    ];
    let settings = |servers: &str| format!("{{\"mcpServers\": {{{servers}}}}}");
    for (before, after) in cases {
        let before = settings(&before.replace('@', "\"scantpy\": {}"));
        let project = Project::new(&[(".gemini/settings.json", &before)]);
        scantpy(&project, &["init", "--remove"]).exits(0);
        assert_eq!(project.read(".gemini/settings.json"), settings(after));
    }
}

#[test]
fn remove_takes_no_command_of_the_users_with_it() {
    let shared = RELEASED.replace("scantpy hook", "./guard || exit 2; scantpy hook");
    let project = Project::new(&[(".claude/settings.json", &shared)]);
    scantpy(&project, &["init", "--remove"])
        .exits(2)
        .says("by hand");
    assert_eq!(project.read(".claude/settings.json"), shared);
    project.write(
        ".claude/settings.json",
        RELEASED.replace("level 1", "level 1 || true"),
    );
    scantpy(&project, &["init", "--remove"]).exits(0);
    assert!(project.files().is_empty());
}

#[test]
fn the_released_settings_are_completed() {
    let project = Project::new(&[(".claude/settings.json", RELEASED)]);
    install(&project, "scantpy", "");
    scantpy(&project, &["doctor"])
        .exits(1)
        .says("the hook for SessionStart")
        .says("`scantpy init --host claude`");
    scantpy(&project, &["init"]).exits(0);
    let hooks = &read(&project, ".claude/settings.json")["hooks"];
    assert_eq!(
        hooks["PreToolUse"][0]["hooks"][0]["command"],
        "scantpy hook --allow-level 1"
    );
    assert_eq!(hooks["PreToolUse"][1]["matcher"], "mcp__scantpy__.*");
    scantpy(&project, &["doctor"])
        .says("ok       Claude Code")
        .says("which is not this scantpy");
}

#[test]
fn the_hook_that_it_sets_up_answers_and_never_fails() {
    let project = Project::new(&[]);
    install(
        &project,
        "scantpy",
        &format!("exec '{}' \"$@\"", env!("CARGO_BIN_EXE_scantpy")),
    );
    scantpy(&project, &["init"]).exits(0);
    let settings = read(&project, ".claude/settings.json");
    let ask = || {
        let mut shell = Command::new("/bin/sh");
        shell.args([
            "-c",
            settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
                .as_str()
                .unwrap(),
        ]);
        shell
            .env_clear()
            .env("HOME", project.path(".."))
            .env("PATH", project.path("../bin"));
        let event = json!({"hook_event_name": "PreToolUse", "cwd": project.root(), "tool_name": "Bash", "tool_input": {"command": "python3 -c 'print(1)'"}});
        Ran::of(shell, event.to_string().as_bytes()).exits(0)
    };
    ask().says("scantpy run");
    install(&project, "scantpy", "exit 2");
    ask().prints("");
    std::fs::remove_file(project.path("../bin/scantpy")).unwrap();
    ask().prints("");
}

#[test]
fn broken_settings_stop_everything() {
    let broken = [
        (".claude/settings.json", "{,}"),
        (".claude/settings.json", "[]"),
        (".claude/settings.json", r#"{"hooks": []}"#),
        (".gemini/settings.json", r#"{"hooks": {"BeforeTool": {}}}"#),
        (".codex/config.toml", "a = "),
        (".codex/config.toml", "mcp_servers = {}"),
    ];
    for (name, text) in broken {
        let project = Project::new(&[(name, text)]);
        let before = project.files();
        scantpy(&project, &ALL).exits(2).says(name).says("mend it");
        assert_eq!(project.files(), before);
    }
}

#[test]
fn doctor_says_how_to_mend_each_thing() {
    let project = Project::new(&[]);
    install(&project, "scantpy", "");
    install(&project, "git", "echo git version 2.25.1");
    scantpy(&project, &ALL).exits(0);
    let found = || scantpy(&project, &["doctor"]).exits(1);
    found()
        .says("ok       Gemini CLI")
        .says("2.25.1, and the git tools need 2.31")
        .says("does not trust this folder");
    if cfg!(target_os = "linux") {
        found().says("install bubblewrap");
    }
    let change = |name: &str, old: &str, new: &str| {
        project.write(name, project.read(name).replacen(old, new, 1))
    };
    change(".gemini/settings.json", "hook --host gemini", "hook");
    change(".codex/hooks.json", "--host codex", "--host codex --level");
    change(".mcp.json", "\"mcp\"", "\"mcp\", \"--kit\", \"absent\"");
    project.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    found()
        .says("give it `--host gemini`")
        .says("'--level'")
        .says("a kit that does not load")
        .says("take `disableAllHooks` out");
    std::fs::remove_file(project.path("../bin/scantpy")).unwrap();
    project.write("../.gemini/policies/a.toml", "[[rule]");
    found()
        .says("put scantpy on PATH")
        .says("a.toml is not TOML");
}

#[test]
fn doctor_passes_a_sound_machine() {
    if crate::support::lacks_sandbox() {
        return;
    }
    let project = Project::new(&[]);
    let run = |args: &[&str]| {
        let mut command = project.command(args);
        let path = std::env::var_os("PATH").unwrap();
        command
            .env_clear()
            .env("HOME", project.path(".."))
            .env("PATH", path);
        Ran::of(command, b"")
    };
    run(&["doctor", "--host", "claude"])
        .exits(1)
        .says("not set up");
    run(&["init", "--host", "claude"]).exits(0);
    run(&["doctor"]).exits(0).says("ok       git");
}
