//! Command tools, in a real bubblewrap sandbox.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::git::{commit, git};
use crate::support::{Project, Ran, lacks_sandbox};

/// `shell(script)` lets each test look around from inside the sandbox.
const KIT: &str = r#"
name = "k"
extends = "edit"
[sandbox]
folders = ["../declared"]
env = { NAMED = "by the kit" }
pass_env = ["PASSED"]
max_output = "1KiB"
[tool.shell]
command = ["bash", "-c", 'eval "$1"', "bash", "{script}"]
params.script = {}
[tool.brief]
command = ["bash", "-c", 'eval "$1"', "bash", "{script}"]
params.script = {}
timeout = 4
[tool.words]
command = ["printf", "[%s]", "{text}", "--n={count}", "{loud}", "{file}"]
params = { text = {}, count = { type = "int", default = 1 }, loud = { type = "bool", flag = "-v" }, file = { type = "path", optional = true } }
[tool.absent]
command = ["no-such-program"]
"#;

const FLAGS: [&str; 2] = ["--kit", "../k.toml"];

fn project() -> Project {
    Project::new(&[
        ("../k.toml", KIT),
        ("../beside.txt", "hidden words"),
        ("../declared/tool.txt", "declared"),
        ("a.txt", "old"),
        ("d/gone.txt", ""),
        ("private/key", "hidden words"),
    ])
}

fn show(script: &str) -> String {
    format!("print(shell({script:?}).output, end='')")
}

/// Puts a `bwrap` that fails on overlays, as old ones do, first on the path.
pub fn without_overlays(project: &Project) -> String {
    let path = std::env::var("PATH").unwrap();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *--overlay-src*) echo 'bwrap: Unknown option' >&2; exit 1;; esac\nPATH='{path}' exec bwrap \"$@\"\n"
    );
    project.write("../bin/bwrap", script);
    std::fs::set_permissions(
        project.path("../bin/bwrap"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    format!("{}:{path}", project.path("../bin").display())
}

/// Runs a program with overlays and without, which must agree.
fn in_both_sandboxes(project: &Project, program: &str, flags: &[&str]) -> Ran {
    let [ran, copied] = [std::env::var("PATH").unwrap(), without_overlays(project)].map(|path| {
        let mut command = project.command(
            &[
                &["run", "-c", program, "--plan", "/dev/null"],
                &FLAGS[..],
                flags,
            ]
            .concat(),
        );
        command.env("PATH", path);
        Ran::of(command, b"").exits(0)
    });
    assert_eq!(ran.stdout, copied.stdout);
    ran
}

#[test]
fn a_command_sees_every_kind_of_pending_edit() {
    if lacks_sandbox() {
        return;
    }
    let edits = "
write_file('a.txt', 'new')
write_file('n/deep/b.txt', 'b')
delete_dir('d', recursive=True)
delete_dir('private', recursive=True)
write_file('private', 'now a file')
";
    let program = format!(
        "{edits}{}",
        show("find . -mindepth 1 | sort; cat a.txt private")
    );
    in_both_sandboxes(&project(), &program, &[])
        .prints("./a.txt\n./n\n./n/deep\n./n/deep/b.txt\n./private\nnewnow a file");
}

#[test]
fn a_red_test_discards_the_edit_and_a_green_one_keeps_it() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    let program = "write_file('a.txt', word)\nassert shell('grep -q good a.txt').passed";
    project
        .run(program, &[&FLAGS[..], &["--param", "word=bad"]].concat())
        .exits(1);
    assert_eq!(project.read("a.txt"), "old");
    project
        .run(program, &[&FLAGS[..], &["--param", "word=good"]].concat())
        .exits(0);
    assert_eq!(project.read("a.txt"), "good");
}

#[test]
fn nothing_that_it_writes_survives() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    let script = "echo x | tee a.txt made ../made ../declared/made > /dev/null 2>&1; rm -r d; cat made ../declared/tool.txt";
    let program = format!("{}\n{}", show(script), show("cat a.txt"));
    let before = crate::support::files_in(&project.path(".."));
    in_both_sandboxes(&project, &program, &[]).prints("x\ndeclaredold");
    let mut after = crate::support::files_in(&project.path(".."));
    after.retain(|path, _| !["bin/bwrap", "runs.jsonl"].contains(&&**path));
    assert_eq!(after, before);
}

#[test]
fn it_sees_only_the_read_scope() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    project
        .run("write_file('private/key', 'other words')", &[])
        .exits(0);
    project.write(".git/objects/pack", "hidden words");
    let look = show("cat ../beside.txt; grep -r words .; cat a.txt");
    in_both_sandboxes(&project, &look, &["--read", "!private"])
        .says("old")
        .omits("words");
    in_both_sandboxes(&project, &show("grep -rl words . | sort"), &[])
        .prints("./.git/objects/pack\n./private/key\n");
}

/// Makes the kit declare these folders.
fn declare(project: &Project, folders: &str) {
    project.write("../k.toml", KIT.replace("\"../declared\"", folders));
}

#[test]
fn it_sees_no_state_folder_and_under_a_scope_no_git_folder() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    for folder in ["d", "d/deep/er", "../declared"] {
        project.write(&format!("{folder}/.scantpy/state/old"), "kept text");
    }
    project.write("d/deep/.git/objects/pack", "kept text");
    let look = show("grep -rls 'kept text' . ../declared; cat a.txt");
    in_both_sandboxes(&project, &look, &[]).prints("./d/deep/.git/objects/pack\nold");
    in_both_sandboxes(&project, &look, &["--read", "!.env"]).prints("old");

    // Here the repository has another name, and lies in the root.
    project.write(".git", "gitdir: .bare\n");
    project.write(".bare/HEAD", "kept text");
    in_both_sandboxes(&project, &look, &["--read", "!.env"]).prints("old");
}

#[test]
fn a_declared_folder_around_the_root_shows_no_more_of_it() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    for path in [".git/HEAD", ".scantpy/state/old", "d/.scantpy/state/old"] {
        project.write(path, "hidden words");
    }
    project.write("web/.env", "hidden words");
    std::fs::remove_file(project.path("private/key")).unwrap();
    let alias = project.root().with_file_name("alias");
    std::os::unix::fs::symlink(project.root(), &alias).unwrap();
    for top in [project.root(), &alias].map(|path| path.display()) {
        declare(&project, &format!("'{top}', '{top}/.scantpy/state'"));
        let look = show(&format!("cd {top}; grep -rls words . | sort; cat a.txt"));
        in_both_sandboxes(&project, &look, &["--root=web", "--read=!.env"]).prints("old");
        in_both_sandboxes(&project, &look, &["--root=web"])
            .says(".git/HEAD")
            .omits("state");
    }
}

#[test]
fn git_works_in_a_linked_worktree_and_in_a_submodule() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    git(&project, &["init", "-q"]).exits(0);
    commit(&project, "Start");
    git(&project, &["worktree", "add", "-q", "../w"]).exits(0);
    let submodule = [
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "./",
        "module",
    ];
    git(&project, &submodule).exits(0);
    let program = format!(
        "write_file('a.txt', 'new')\n{}",
        show("git add -A && git status -s && git log --format=%s")
    );
    for root in ["--root=../w", "--root=module"] {
        in_both_sandboxes(&project, &program, &[root]).prints("M  a.txt\nStart\n");
        let look = show(&format!("ls -A {}/.git .git", project.root().display()));
        in_both_sandboxes(&project, &look, &[root, "--read=!private"]).omits("objects");
    }
    git(&project, &["-C", "../w", "status", "-s"]).prints("");

    declare(&project, &format!("'{}'", project.root().display()));
    let look = show("ls -A ../root/.git; cat ../root/a.txt");
    in_both_sandboxes(&project, &look, &["--root=../w", "--read=!private"]).prints("old");
}

#[test]
fn a_git_file_that_the_repository_does_not_know_shows_nothing() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    git(&project, &["init", "-q"]).exits(0);
    commit(&project, "Start");
    git(&project, &["worktree", "add", "-q", "../w"]).exits(0);
    project.write("../other/own/HEAD", "ref: refs/heads/w\n");
    project.write("../other/own/commondir", "../../root/.git\n");
    for target in ["../root", "../root/.git", "../root/.git/worktrees/w", "own"] {
        project.write("../other/.git", format!("gitdir: {target}\n"));
        let look = show("test -e ../root || echo absent");
        in_both_sandboxes(&project, &look, &["--root=../other"]).prints("absent\n");
    }
}

#[test]
fn its_environment_is_what_the_kit_names() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    let mut command = project.command(&[&["run", "-c", &show("env")], &FLAGS[..]].concat());
    command.env("PASSED", "on").env("TOKEN", "hidden words");
    Ran::of(command, b"")
        .exits(0)
        .says("PASSED=on")
        .says("NAMED=by the kit")
        .omits("hidden words");
}

#[test]
fn it_cannot_reach_a_loopback_server() {
    if lacks_sandbox() {
        return;
    }
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let script = format!(
        "echo hello > /dev/tcp/127.0.0.1/{}",
        server.local_addr().unwrap().port()
    );
    in_both_sandboxes(&project(), &format!("print(shell({script:?}).passed)"), &[])
        .prints("False\n");
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(
        std::process::Command::new("bash")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn an_argument_is_one_word_and_never_an_option() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    let run = |program| project.run(program, &FLAGS);
    run("print(words('a b; {count}', -2, True, 'd').output, words('').output)")
        .prints("[a b; {count}][--n=-2][-v][d] [][--n=1]\n");
    for program in [
        "words('-x')",
        "words('@options')",
        "words('a', file='--help')",
    ] {
        run(program).exits(1).says("option");
    }
    run("words('a', file='../beside.txt')").exits(4);
    run("absent()")
        .exits(1)
        .says("FileNotFoundError")
        .says("folders");
}

#[test]
fn output_is_bounded_and_the_code_is_kept() {
    if lacks_sandbox() {
        return;
    }
    let program = "ran = shell('echo first; seq 100000; echo last >&2; exit 3')\nprint(ran.exit_code, len(ran.output) < 1100, ran.output[:5], ran.output[-5:], end='')";
    project().run(program, &FLAGS).prints("3 True first last\n");
}

/// Whether a process runs with exactly this `argv[0]`.
pub fn is_running(name: &str) -> bool {
    let lines = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
    lines
        .into_iter()
        .any(|line| line.split(|byte| *byte == 0).next() == Some(name.as_bytes()))
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(
            started.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn daemon(name: &str) -> String {
    format!("setsid bash -c 'exec -a {name} sleep 600' > /dev/null 2>&1 & sleep 600")
}

#[test]
fn no_process_outlives_a_timeout() {
    if lacks_sandbox() {
        return;
    }
    let (project, name) = (project(), format!("timed-out-{}", std::process::id()));
    let program = format!(
        "ran = brief({:?})\nprint(ran.timed_out, ran.passed)",
        daemon(&name)
    );
    std::thread::scope(|scope| {
        scope.spawn(|| project.run(&program, &FLAGS).prints("True False\n"));
        wait_until(|| is_running(&name));
    });
    wait_until(|| !is_running(&name));
}

#[test]
fn no_process_outlives_scantpy() {
    if lacks_sandbox() {
        return;
    }
    let (project, name) = (project(), format!("orphan-{}", std::process::id()));
    let mut command =
        project.command(&[&["run", "-c", &show(&daemon(&name))], &FLAGS[..]].concat());
    let mut child = command
        .env("TMPDIR", project.path(".."))
        .stdin(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| is_running(&name));
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| !is_running(&name));
}

#[test]
fn without_a_sandbox_nothing_runs() {
    let project = project();
    let path = without_overlays(&project);
    project.write(
        "../bin/bwrap",
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n",
    );
    for path in [&*path, "/nowhere"] {
        let mut command =
            project.command(&[&["run", "-c", &show("touch made")], &FLAGS[..]].concat());
        command.env("PATH", path);
        Ran::of(command, b"").exits(4).says("install bubblewrap");
        assert!(!project.path("made").exists());
    }
}
