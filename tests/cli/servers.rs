//! Other MCP servers' tools in a kit, against a mock. Real servers are in `tests/peers`.

use std::process::{Command, Stdio};

use scantpy::{Cancel, Kit, KitErrorKind, Program, RunOptions, Status};
use serde_json::json;

use crate::commands::{is_running, wait_until};
use crate::kits::show_stored;
use crate::support::{Project, Ran, lacks};

const KIT: &str = r#"
name = "k"
extends = "edit"
[tool.twice]
program = "twice.py"
[server.mock]
command = ["python3", "server.py"]
pass_env = ["EVENTS", "CHILD", "AT_START", "REQUIRED", "ADDED"]
env = { NAMED = "by the kit" }
timeout = 60
tools = { echo-back = "read", act = "read", post = "write", git_log = { effect = "read", as = "their_log" } }
"#;

/// A project whose kit has the mock, and whose user has a state folder of their own.
struct Rig(Project);

impl Rig {
    fn unsynced() -> Option<Self> {
        (!lacks("python3", &["python3", "--version"])).then(|| {
            let mock = include_str!("../peers/mock_server.py");
            let twice = "post(); post()";
            Self(Project::new(&[
                ("k.toml", KIT),
                ("server.py", mock),
                ("twice.py", twice),
            ]))
        })
    }

    fn synced() -> Option<Self> {
        Self::unsynced().inspect(|rig| {
            rig.sync().exits(0);
            rig.events();
        })
    }

    /// The name of the process that the mock starts beside itself.
    fn child(&self) -> String {
        format!("child-of-{}", self.0.root().display())
    }

    fn equip(&self, mut command: Command) -> Command {
        command
            .env("XDG_STATE_HOME", self.0.path("../state"))
            .env("EVENTS", self.0.path("../events"))
            .env("CHILD", self.child());
        command
    }

    fn with(&self, args: &[&str], env: &[(&str, &str)]) -> Ran {
        let mut command = self.equip(self.0.command(args));
        command.envs(env.iter().copied());
        Ran::of(command, b"")
    }

    fn sync(&self) -> Ran {
        self.with(&["kit", "sync", "k.toml"], &[])
    }

    fn run(&self, program: &str, flags: &[&str]) -> Ran {
        self.with(
            &[&["run", "--kit=k.toml", "-c", program], flags].concat(),
            &[],
        )
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.0.read(path).contains(old));
        self.0.write(path, self.0.read(path).replace(old, new));
    }

    /// What the mock has done since the last look.
    fn events(&self) -> String {
        let events = std::fs::read_to_string(self.0.path("../events")).unwrap_or_default();
        self.0.write("../events", "");
        Vec::from_iter(events.lines()).join(" ")
    }
}

#[test]
fn a_server_starts_at_the_first_call_and_serves_the_whole_run() {
    let Some(rig) = Rig::synced() else { return };
    let grade = |program| {
        let found = rig
            .with(&["grade", "--kit=k.toml", "--json", "-c", program], &[])
            .json();
        json!([found["level"], found["external"]])
    };
    assert_eq!(grade("act('x')"), json!([1, []]));
    assert_eq!(grade("act('x'); twice()"), json!([3, ["post"]]));
    rig.run("if False: act('x')", &[]).exits(0);
    rig.run("post()", &["--dry-run"])
        .exits(4)
        .says("a dry run cannot call it");
    rig.run("hidden()", &[]).exits(3);
    assert_eq!(rig.events(), "");

    let failed = rig
        .run(
            "their_log(); twice(); write_file('a', ''); 1 / 0",
            &["--json"],
        )
        .exits(1);
    assert_eq!(failed.json()["error"]["external"], json!(["post"]));
    assert_eq!(rig.events(), "start git_log post post end");
}

#[test]
fn arguments_and_results_cross_as_json() {
    let Some(rig) = Rig::synced() else { return };
    let program = "
print(echo_back('é\\n\"', data={'a': (1, 2.5, None)}), echo_back(from_='', page_size=2))
print(repr(act('banner')), act('draw')[0]['mimeType'], act('ask'), act('bare'))
for how in ['fail', 'refuse']:
    try: act(how)
    except RuntimeError as error: print(error)";
    rig.run(program, &[]).prints(
        "{'data': {'a': [1, 2.5, None]}, 'from': 'é\\n\"'} {'from': '', 'page-size': 2}
'one\\ntwo' image/png {} -32601 no list
act failed: no such ticket
calling act: the server mock refused: not today\n",
    );
    assert_eq!(rig.events().matches("start").count(), 1);
    rig.run("echo_back('', data=[b''])", &[])
        .exits(1)
        .says("JSON, which has no bytes");
    rig.run("echo_back(1)", &[]).exits(3).says("must be str");
    assert_eq!(rig.events(), "");
    rig.with(&["kit", "prompt", "k.toml"], &[])
        .says("- echo_back(from_, page_size=None, data=None): A tool. from_: str. page_size: int. data: any.\n");
}

#[test]
fn a_server_that_misbehaves_is_an_error_and_leaves_no_process() {
    let Some(rig) = Rig::synced() else { return };
    for (how, said) in [
        (
            "die",
            "ended before it answered (exit status: 3); it said: last words",
        ),
        (
            "junk",
            "not MCP to its standard output, and was stopped: \"Listening!\"",
        ),
        ("stray", "not MCP"),
        ("broken", "not MCP"),
        ("flood", "more than 16MiB"),
        ("nag", "does not read the answers"),
    ] {
        rig.run(&format!("act('{how}')"), &[])
            .exits(1)
            .says("ConnectionError")
            .says(said);
        rig.with(&["kit", "sync", "k.toml"], &[("AT_START", how)])
            .exits(2)
            .says(said);
    }
    rig.run(
        "try: act('die')\nexcept ConnectionError: print(len(act('spawn')))",
        &[],
    )
    .prints("7\n");
    rig.run("act('hang')", &["--timeout=2"])
        .exits(5)
        .says("the server mock was still at work");
    rig.edit("k.toml", "timeout = 60", "timeout = 2");
    for how in ["hang", "chatter", "detach"] {
        rig.run(&format!("act('{how}')"), &[])
            .exits(1)
            .says("TimeoutError")
            .says("within 2 s");
    }
    wait_until(|| !is_running(&rig.child()));
    rig.with(
        &["run", "--kit=k.toml", "-c", "post()", "--json"],
        &[("PATH", "/nowhere")],
    )
    .exits(1)
    .says("python3 is not on PATH")
    .omits("rolled back");
}

#[test]
fn no_server_outlives_scantpy() {
    let Some(rig) = Rig::synced() else { return };
    let mut command = rig.equip(rig.0.command(&["run", "--kit=k.toml", "-c", "act('hang')"]));
    let mut scantpy = command.stdin(Stdio::null()).spawn().unwrap();
    wait_until(|| is_running(&rig.child()));
    scantpy.kill().unwrap();
    scantpy.wait().unwrap();
    wait_until(|| !is_running(&rig.child()));
}

#[test]
fn a_missing_or_stale_store_says_what_to_do() {
    let Some(rig) = Rig::unsynced() else { return };
    let fault = |said| {
        rig.run("1", &[])
            .exits(2)
            .says(said)
            .says("scantpy kit sync")
            .says("server.py")
    };
    fault("k.servers.json is missing");
    rig.sync()
        .exits(0)
        .says("not offered: hidden")
        .says("wrote k.servers.json");
    rig.sync().exits(0).says("is up to date");
    rig.with(
        &["run", "--kit=k.toml", "-c", "echo_back('')"],
        &[("REQUIRED", "data")],
    )
    .exits(1)
    .says("no longer has this tool as it was stored");
    rig.with(
        &["run", "--kit=k.toml", "-c", "print(echo_back('a'))"],
        &[("ADDED", r#"{"more": {}}"#)],
    )
    .prints("{'from': 'a'}\n");

    rig.edit("k.toml", "post =", "hiden = 'read', post =");
    fault("lacks the tool `hiden`");
    rig.sync().exits(2).says("did you mean `hidden`");
    rig.0.write(
        "k.toml",
        KIT.replace("\"server.py\"", "\"server.py\", \"-v\""),
    );
    fault("another command");
    rig.0.write("k.servers.json", "<<<<<<<");
    fault("damaged");
    rig.sync().exits(0);
    rig.edit("k.servers.json", "\"version\": 1", "\"version\": 2");
    rig.run("1", &[]).exits(2).says("upgrade scantpy");
    rig.sync().exits(2).says("upgrade scantpy");
}

#[test]
fn a_store_with_sorted_keys_gives_the_same_signatures() {
    let Some(rig) = Rig::synced() else { return };
    let mut store: serde_json::Value = serde_json::from_str(&rig.0.read("k.servers.json")).unwrap();
    store.sort_all_objects();
    rig.0.write("k.servers.json", store.to_string());
    rig.run("print(echo_back('', 2))", &[])
        .prints("{'from': '', 'page-size': 2}\n");
}

#[test]
fn the_first_version_of_the_store_opens_whole() {
    insta::assert_snapshot!(show_stored("servers-v1.toml"));
}

#[test]
fn only_what_this_user_synced_in_this_root_is_started() {
    let Some(rig) = Rig::synced() else { return };
    let is_denied = |ran: Ran| ran.exits(4).says("was not started").omits("rolled back");
    for own in ["k.toml", "k.servers.json", "server.py"] {
        rig.run(&format!("write_file('{own}', '')"), &[]).exits(4);
    }
    // A clone, with the store.
    for (path, bytes) in rig.0.files() {
        rig.0.write(&format!("../clone/{path}"), bytes);
    }
    let clone = rig.0.path("../clone").canonicalize().unwrap();
    let in_clone = || {
        rig.with(
            &[
                "run",
                "--root=../clone",
                "--kit=../clone/k.toml",
                "-c",
                "post()",
            ],
            &[],
        )
    };
    is_denied(in_clone()).says(&format!("k.toml` in {},", clone.display()));
    for (path, old, new) in [
        ("k.toml", "post = \"write\"", "post = \"read\""),
        ("k.toml", "NAMED =", "LD_PRELOAD = 'a.so', NAMED ="),
        ("k.toml", "timeout =", "cwd = '.'\ntimeout ="),
        ("server.py", "import json", "import json, re"),
    ] {
        rig.edit(path, old, new);
        is_denied(rig.run("post()", &[]));
        rig.edit(path, new, old);
    }
    assert_eq!(rig.events(), "");
    rig.run("post()", &[]).exits(0);
    let mut advised = rig.equip(rig.0.command(&["kit", "sync", "k.toml"]));
    advised.current_dir(&clone);
    Ran::of(advised, b"").exits(0).says("is up to date");
    in_clone().exits(0);

    let forge = "write_file('state/scantpy/servers/.scantpy/state/mark', '')";
    rig.with(&["run", "--root=..", "-c", forge], &[]).exits(4);
    assert!(
        rig.0
            .path("../state/scantpy/servers/.scantpy/state")
            .is_dir()
    );
}

#[test]
fn a_server_takes_nothing_from_the_root_or_the_environment_unasked() {
    let Some(rig) = Rig::synced() else { return };
    rig.0.write("json.py", "raise SystemExit('planted')");
    rig.0.write("bin/python3", "#!/bin/sh\nexit 9");
    std::fs::set_permissions(
        rig.0.path("bin/python3"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let path = format!(
        "bin:{}:{}",
        rig.0.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let look = || {
        let args = ["run", "--kit=k.toml", "--json", "-c", "act('look')"];
        rig.with(&args, &[("PATH", &path), ("TOKEN", "secret")])
            .exits(0)
            .json()["result"]
            .take()
    };
    let seen = look();
    assert_eq!(
        json!([seen["env"]["NAMED"], seen["env"]["TOKEN"]]),
        json!(["by the kit", null])
    );
    assert!(
        !json!([seen["cwd"], seen["env"]["PATH"]])
            .to_string()
            .contains(rig.0.root().to_str().unwrap())
    );
    rig.edit("k.toml", "timeout =", "cwd = '.'\ntimeout =");
    rig.sync().exits(0).says("it works from the root");
    assert_eq!(look()["cwd"], json!(rig.0.root()));
}

#[test]
fn a_name_that_is_taken_asks_for_another() {
    let Some(rig) = Rig::unsynced() else { return };
    for name in ["read_file", "twice", "act"] {
        rig.0.write("k.toml", KIT.replace("their_log", name));
        rig.sync().exits(2).says(&format!("`{name}`")).says("as = ");
    }
}

/// It runs again in a process of its own, since the library reads the environment.
#[test]
fn the_library_syncs_calls_and_cancels() {
    let Ok(root) = std::env::var("MOCK_ROOT") else {
        let Some(rig) = Rig::unsynced() else { return };
        let mut again = rig.equip(Command::new(std::env::current_exe().unwrap()));
        again
            .args(["--exact", "servers::the_library_syncs_calls_and_cancels"])
            .env("MOCK_ROOT", rig.0.root());
        Ran::of(again, b"").exits(0).says("1 passed");
        return;
    };
    assert_eq!(
        Kit::load("k.toml", &root).unwrap_err().kind(),
        KitErrorKind::Unsynced
    );
    Kit::sync("k.toml", &root).unwrap();
    let (kit, child) = (
        Kit::load("k.toml", &root).unwrap(),
        std::env::var("CHILD").unwrap(),
    );
    assert_eq!(
        Program::new(&kit, "act('talk')").run().result,
        "one\ntwo".into()
    );
    let cancel = Cancel::default();
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until(|| is_running(&child));
            cancel.cancel();
        });
        Program::new(&kit, "act('hang')").run_with(RunOptions::default().cancel(cancel.clone()))
    });
    assert_eq!(outcome.status, Status::Limit);
    assert!(outcome.error.unwrap().to_string().contains("cancelled"));
    wait_until(|| !is_running(&child));
}
