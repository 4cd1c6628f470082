//! A command's time and memory: monitored, declared, enforced and tightened.

use serde_json::{Value, json};

use crate::support::{Project, lacks, lacks_sandbox};

const MIB: u64 = 1 << 20;
/// Each case goes on for long enough to be seen on a busy machine.
const WORK: &str = r#"
import mmap, os, signal, subprocess, sys, time

def hold(mebibytes):
    return b"x" * (mebibytes << 20)

def burn(seconds):
    while time.process_time() < seconds:
        pass

def fork(work):
    if os.fork() == 0:
        work()
        os._exit(0)

def in_turn(times, work):
    for _ in range(times):
        fork(work)
        try:
            os.wait()
        except ChildProcessError:
            pass

def together(times, work):
    for _ in range(times):
        fork(work)
    for _ in range(times):
        os.wait()

def rest(*held):
    time.sleep(0.8)

def unwaited():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    in_turn(4, lambda: burn(0.3))

def orphans():
    in_turn(3, lambda: fork(lambda: [hold(40), time.sleep(60)]))
    time.sleep(60)

def shared():
    held = hold(60)
    together(4, lambda: rest(hold(1)))
    for _ in range(100):
        subprocess.run(["true"])

{
    "nothing": lambda: None,
    "hold": lambda: rest(hold(100)),
    "reserve": lambda: rest(mmap.mmap(-1, 4 << 30, flags=mmap.MAP_PRIVATE, prot=0)),
    "three": lambda: together(3, lambda: rest(hold(40))),
    "orphans": orphans,
    "shared": shared,
    "short": lambda: in_turn(20, lambda: burn(0.04)),
    "unwaited": unwaited,
    "spin": lambda: burn(60),
    "litter": lambda: [open(name, "w").write("SECRET") for name in ("kept.txt", "a.tmp", "b.tmp")],
}[sys.argv[1]]()
"#;

/// `None` if commands cannot run here.
fn project(sandbox: &str, tool: &str) -> Option<Project> {
    let kit = format!(
        "name = 'k'\nextends = 'edit'\n[sandbox]\n{sandbox}\n[tool.work]\n\
         command = ['/usr/bin/python3', 'work.py', '{{case}}']\nparams.case = {{}}\n{tool}\n"
    );
    let is_ready = !lacks_sandbox() && !lacks("python3", &["/usr/bin/python3", "--version"]);
    is_ready.then(|| Project::new(&[("k.toml", &kit), ("work.py", WORK)]))
}

fn work(project: &Project, kit: &str, case: &str) -> crate::support::Ran {
    let program = format!("r = work('{case}')\nassert r.passed, r.output");
    project.run(&program, &["--kit", kit])
}

/// What the last run logged of its command.
fn logged(project: &Project) -> Value {
    let log = std::fs::read_to_string(project.log()).unwrap();
    serde_json::from_str::<Value>(log.lines().last().unwrap()).unwrap()["commands"][0].take()
}

#[test]
fn the_whole_tree_is_measured_and_each_page_once() {
    let Some(project) = project("", "") else {
        return;
    };
    for (case, key, range) in [
        ("hold", "peak_memory", 100 * MIB..125 * MIB),
        ("reserve", "peak_memory", MIB..25 * MIB),
        ("three", "peak_memory", 115 * MIB..150 * MIB),
        ("shared", "peak_memory", 60 * MIB..100 * MIB),
        ("short", "cpu_ms", 500..1600),
        ("unwaited", "cpu_ms", 600..1800),
    ] {
        work(&project, "k.toml", case).exits(0);
        let used = logged(&project);
        assert!(
            range.contains(&used[key].as_u64().unwrap()),
            "{case}: {used}"
        );
    }
}

#[test]
fn dropped_writes_are_logged_by_name_and_count() {
    let Some(project) = project("", "keep = ['*.txt']") else {
        return;
    };
    project
        .run("work('litter'); work('absent')", &["--kit", "k.toml"])
        .exits(0);
    let used = logged(&project);
    assert_eq!(
        json!(
            [
                "tool",
                "calls",
                "failures",
                "dropped_writes",
                "dropped_paths"
            ]
            .map(|key| &used[key])
        ),
        json!(["work", 2, 1, 2, ["a.tmp", "b.tmp"]])
    );
    assert!(
        !std::fs::read_to_string(project.log())
            .unwrap()
            .contains("SECRET")
    );
}

#[test]
fn a_limit_stops_the_run_and_names_its_key() {
    let Some(project) = project("max_memory = '1GiB'\nmax_cpu = 1.5", "max_memory = '90MiB'")
    else {
        return;
    };
    for case in ["reserve", "shared"] {
        work(&project, "k.toml", case).exits(0);
    }
    for (case, key, value) in [
        ("hold", "max_memory", "90MiB"),
        ("three", "max_memory", "90MiB"),
        ("orphans", "max_memory", "90MiB"),
        ("spin", "max_cpu", "1.5 s"),
    ] {
        let program =
            format!("write_file('a', '')\ntry:\n    work('{case}')\nexcept Exception:\n    pass");
        (project.run(&program, &["--kit", "k.toml"]).exits(5))
            .says(&format!("{key} ({value})"))
            .says(&format!("raise `{key}`"));
        let used = logged(&project);
        assert_eq!(
            json!([used["exceeded"], used["timeouts"]]),
            json!([[key], 0])
        );
        assert!(!project.path("a").exists());
    }
}

#[test]
fn without_enforce_a_limit_is_only_logged_and_isolation_stays() {
    let Some(project) = project("max_memory = '20MiB'\nenforce = false", "timeout = 4") else {
        return;
    };
    assert_eq!(work(&project, "k.toml", "hold").exits(0).stderr, "");
    assert_eq!(logged(&project)["exceeded"], json!(["max_memory"]));
    work(&project, "k.toml", "litter").exits(0);
    assert!(!project.path("a.tmp").exists());
    work(&project, "k.toml", "orphans")
        .exits(1)
        .says("`timeout` in the kit's [tool.work]");
}

#[test]
fn tighten_lowers_a_commands_limits_and_raises_none() {
    let Some(project) = project("max_cpu = 2.5", "") else {
        return;
    };
    let tighten = |file: &str| {
        project
            .scantpy(&["ratchet", "tighten", "--kit", "k", "-o", file])
            .exits(0);
        let tool = project.read(file).parse::<toml::Table>().unwrap()["tool"]["work"].clone();
        let mebibytes = tool["max_memory"]
            .as_str()
            .unwrap()
            .strip_suffix("MiB")
            .unwrap();
        assert_eq!(tool["max_cpu"].as_float(), Some(2.5));
        assert!((5..60).contains(&tool["timeout"].as_integer().unwrap()));
        mebibytes.parse::<u64>().unwrap()
    };
    work(&project, "k.toml", "nothing").exits(0);
    assert_eq!(tighten("small.toml"), 64);
    work(&project, "small.toml", "nothing").exits(0);
    work(&project, "small.toml", "hold").exits(5);

    project
        .run("assert not work('hold').passed", &["--kit", "k.toml"])
        .exits(1);
    work(&project, "k.toml", "spin").exits(5);
    assert!((200..250).contains(&tighten("large.toml")));
    work(&project, "large.toml", "hold").exits(0);
}

#[test]
fn the_keys_are_checked_shown_and_pinned() {
    let project = Project::new(&[("p.py", "1")]);
    let show = |tables: &str, flags: &[&str]| {
        project.write("k.toml", format!("name = 'k'\n{tables}"));
        project.scantpy(&[&["kit", "show", "k.toml"], flags].concat())
    };
    let tables = "[sandbox]\nmax_memory = '1GiB'\n[tool.t]\ncommand = ['true']\nmax_cpu = 3\nenforce = false";
    (show(tables, &[]).exits(0))
        .says("max_output 64KiB, max_memory 1GiB\n")
        .says("max_memory 1GiB, max_cpu 3 s, enforce false");
    let shown = show(tables, &["--json"]).json();
    assert_eq!(shown["sandbox"]["max_memory"], 1 << 30);
    assert_eq!(
        shown["tools"][0]["runs"],
        json!({"command": ["true"], "max_cpu": 3.0, "enforce": false, "sandbox": {"max_memory": "1GiB"}})
    );
    for (tables, why) in [
        ("[sandbox]\nmax_cpu = -1", "`max_cpu` is a positive"),
        ("[sandbox]\nmax_memory = 0", "leave the key out"),
        (
            "[tool.t]\ncommand = ['true']\nmax_memory = 'much'",
            "in `max_memory`",
        ),
        (
            "[tool.t]\nprogram = 'p.py'\nmax_cpu = 1",
            "is for a command",
        ),
    ] {
        show(tables, &[]).exits(2).says(why);
    }
}
