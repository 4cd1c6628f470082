//! `keep`: the writes of a command that join the run, with overlays and without.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use serde_json::json;

use crate::commands::{is_running, wait_until, without_overlays};
use crate::support::{Project, Ran, lacks, lacks_sandbox};

const KIT: &str = r#"
name = "k"
extends = "edit"
[tool.tidy]
command = ["bash", "-c", 'eval "$1"', "bash", "{script}"]
params.script = {}
keep = ["src/**", "!src/vendor"]
[tool.brief]
command = ["sh", "-c", "echo half > src/a.py; sleep 60"]
keep = ["src/**"]
timeout = 3
[tool.look]
command = ["bash", "-c", 'eval "$1"', "bash", "{script}"]
params.script = {}
"#;

/// A project, and the `PATH` that picks the kind of sandbox.
struct Bench(Project, String);

impl Bench {
    fn run(&self, program: &str, flags: &[&str]) -> Ran {
        let args = [&["run", "-c", program, "--kit", "../k.toml"], flags].concat();
        let mut command = self.0.command(&args);
        command.env("PATH", &self.1);
        Ran::of(command, b"")
    }

    fn tidy(&self, script: &str, flags: &[&str]) -> Ran {
        self.run(
            &format!("ran = tidy({script:?})\nassert ran.passed, ran.output"),
            flags,
        )
    }

    fn mode(&self, path: &str) -> u32 {
        self.0.path(path).metadata().unwrap().permissions().mode() & 0o777
    }
}

fn in_both_sandboxes(test: impl Fn(&Bench, &Project)) {
    if lacks_sandbox() {
        return;
    }
    for has_overlays in [true, false] {
        let project = Project::new(&[
            ("../k.toml", KIT),
            (".gitignore", "cache/\n"),
            ("cache/old", "old"),
            ("notes.txt", "old"),
            ("src/a.py", "x  = 1\n"),
            ("src/d/b.py", "b"),
            ("src/d/deep/c.py", "c"),
            ("src/vendor/v.py", "v"),
        ]);
        let path = match has_overlays {
            true => std::env::var("PATH").unwrap(),
            false => without_overlays(&project),
        };
        println!("with overlays: {has_overlays}");
        let bench = Bench(project, path);
        test(&bench, &bench.0);
    }
}

#[test]
fn it_is_graded_as_a_write_from_the_root() {
    let project = Project::new(&[("../k.toml", KIT), ("src/a.py", "")]);
    let grade = |flags: &[&str]| {
        project.scantpy(
            &[
                &["grade", "-c", "tidy('')", "--kit=../k.toml", "--json"],
                flags,
            ]
            .concat(),
        )
    };
    let found = grade(&["--cwd=src"]).exits(0).json();
    assert_eq!(
        json!([
            found["level"],
            found["writes"],
            found["executes"],
            found["external"]
        ]),
        json!([3, ["src/**"], ["tidy"], []])
    );
    assert_eq!(
        grade(&["--write=**/*.py"]).json()["writes"],
        json!(["src/**/*.py"])
    );
    grade(&["--max-level=2"]).exits(4);
}

#[test]
fn changes_creations_deletions_and_modes_land_and_are_undone() {
    in_both_sandboxes(|bench, project| {
        let (before, mode) = (project.files(), bench.mode("src/d/b.py"));
        let script = "echo x = 2 > src/a.py; chmod 750 src/d/b.py; rm -r src/d/deep; mkdir -p src/n/empty; printf '\\0\\377' > src/n/é; chmod 700 src/n/é";
        bench
            .tidy(script, &["--dry-run"])
            .exits(0)
            .says("-x  = 1\n+x = 2\n")
            .says("new mode 100755");
        assert_eq!(project.files(), before);
        bench.tidy(script, &[]).exits(0).omits("dropped");
        assert_eq!(project.read("src/a.py"), "x = 2\n");
        assert_eq!(project.files()["src/n/é"], b"\0\xff");
        assert_eq!(
            (bench.mode("src/d/b.py"), bench.mode("src/n/é")),
            (0o750, 0o700)
        );
        assert!(!project.path("src/d/deep").exists() && project.path("src/n/empty").is_dir());
        project.scantpy(&["undo"]).exits(0);
        assert_eq!((project.files(), bench.mode("src/d/b.py")), (before, mode));
    });
}

#[test]
fn a_file_of_another_group_is_changed_and_keeps_its_group() {
    let probe = "f=$(mktemp); trap 'rm $f' EXIT; chgrp 4242 $f";
    if lacks("the right to give a file away", &["sh", "-c", probe]) {
        return;
    }
    in_both_sandboxes(|bench, project| {
        let file = project.path("src/a.py");
        chown(&file, None, Some(4242)).unwrap();
        bench.tidy("printf new > src/a.py", &[]).exits(0);
        assert_eq!(
            (project.read("src/a.py"), file.metadata().unwrap().gid()),
            ("new".into(), 4242)
        );
    });
}

#[test]
fn a_folder_can_be_made_anew_renamed_or_swapped_with_a_file() {
    in_both_sandboxes(|bench, project| {
        let names = || {
            Vec::from_iter(
                project
                    .files()
                    .into_keys()
                    .filter(|path| path.starts_with("src/")),
            )
        };
        bench
            .tidy(
                "rm -r src/d; mkdir -p src/d/deep; echo > src/d/deep/n.py",
                &[],
            )
            .exits(0);
        assert_eq!(names(), ["src/a.py", "src/d/deep/n.py", "src/vendor/v.py"]);
        bench
            .tidy(
                "mv src/d src/e; echo > src/d; rm src/a.py; mkdir src/a.py; echo > src/a.py/in",
                &[],
            )
            .exits(0);
        assert_eq!(
            names(),
            ["src/a.py/in", "src/d", "src/e/deep/n.py", "src/vendor/v.py"]
        );
        bench
            .tidy("rm -r src", &[])
            .exits(0)
            .says("src/vendor/v.py were dropped");
        assert_eq!(names(), ["src/vendor/v.py"]);
    });
}

#[test]
fn it_works_on_pending_edits_and_the_next_command_sees_its_own() {
    in_both_sandboxes(|bench, project| {
        let program = "
write_file('src/new.py', 'y  = 1')
write_file('src/brief.py', '')
tidy('printf \"y  = 2\" > src/new.py; rm src/brief.py; exit 1')
print(read_file('src/new.py'), exists('src/brief.py'))
assert look('grep -q ' + wanted + ' src/new.py').passed";
        bench.run(program, &["--param=wanted=1"]).exits(1);
        assert!(!project.path("src/new.py").exists());
        bench
            .run(program, &["--param=wanted=2"])
            .prints("y  = 2 False\n");
        assert_eq!(project.read("src/new.py"), "y  = 2");
    });
}

#[test]
fn only_a_dropped_change_that_someone_would_miss_warns() {
    in_both_sandboxes(|bench, project| {
        let before = project.files();
        let quiet =
            "echo > made; echo > cache/old; touch notes.txt; cp src/a.py t; cat t > src/a.py";
        bench
            .run(&format!("look({quiet:?}).passed"), &[])
            .exits(0)
            .omits("warning");
        bench
            .run(
                "look('printf new > notes.txt; rm -r src/d cache; chmod +x src/a.py').passed",
                &[],
            )
            .exits(0)
            .says(
                "look's changes to notes.txt, src/a.py, src/d/b.py, src/d/deep/c.py were dropped",
            );
        assert_eq!(project.files(), before);
    });
}

#[test]
fn a_file_that_is_moved_out_of_keep_is_missed() {
    in_both_sandboxes(|bench, _| {
        bench
            .tidy("mv src/d lib; mv src/a.py a.txt; echo > cache/new", &[])
            .exits(0)
            .says("changes to a.txt, lib/b.py, lib/deep/c.py were dropped");
    });
}

#[test]
fn links_protected_paths_and_what_is_out_of_scope_are_never_kept() {
    in_both_sandboxes(|bench, project| {
        project.write("src/.env", "secret");
        symlink("../notes.txt", project.path("src/link")).unwrap();
        symlink("d", project.path("src/way")).unwrap();
        let before = project.files();
        let script = "ln -s /etc/passwd src/made; mkfifo src/fifo; sed -i s/old/new/ src/link; rm src/way; mkdir src/way; echo > src/way/b.py
mkdir src/.git; echo > src/.git/config; echo > src/CLAUDE.md; echo > src/a.py; echo > src/.env";
        bench
            .tidy(script, &["--write=!src/a.py", "--read=!src/.env"])
            .exits(0)
            .says("src/fifo, src/link, src/made, src/way were dropped: links")
            .says("src/.git/config, src/CLAUDE.md were dropped: protected")
            .says("src/a.py were dropped: they are outside the write scope")
            .says("src/.env were dropped: the read scope");
        assert_eq!(project.files(), before);
        assert!(project.path("src/link").is_symlink() && project.path("src/way").is_symlink());
        bench.tidy("rm -r src", &["--read=!src/.env"]).exits(0);
        assert_eq!(project.read("src/.env"), "secret");
    });
}

#[test]
fn the_limits_hold_and_a_killed_command_keeps_nothing() {
    in_both_sandboxes(|bench, project| {
        let before = project.files();
        bench
            .tidy("truncate -s 1T src/huge; echo > src/a.py", &[])
            .exits(5)
            .says("max_memory");
        bench.run("print(brief().timed_out)", &[]).prints("True\n");
        bench
            .run("tidy('echo > src/a.py; kill -9 $$')", &[])
            .exits(0)
            .says("it was killed");
        assert_eq!(project.files(), before);
    });
}

#[test]
fn its_writes_are_cleared_away_though_scantpy_is_killed() {
    let probe = ["sh", "-c", "bwrap --help | grep -q overlay"];
    if lacks_sandbox() || lacks("bubblewrap 0.11", &probe) {
        return;
    }
    let (project, name) = (
        Project::new(&[("../k.toml", KIT)]),
        format!("left-{}", std::process::id()),
    );
    let is_left = || {
        let places = [project.path(".."), "/var/tmp".into(), "/dev/shm".into()];
        let mut entries = places
            .iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten();
        entries.any(|entry| entry.path().join("upper").join(&name).exists())
    };
    let program = format!("tidy('touch {name}; sleep 600')");
    let mut scantpy = project.command(&["run", "--kit=../k.toml", "-c", &program]);
    let mut scantpy = scantpy.env("TMPDIR", project.path("..")).spawn().unwrap();
    wait_until(is_left);
    scantpy.kill().unwrap();
    scantpy.wait().unwrap();
    wait_until(|| !is_left());
}

#[test]
fn an_edit_on_the_disk_while_it_runs_is_not_overwritten() {
    in_both_sandboxes(|bench, project| {
        let name = format!("formatter-{}", std::process::id());
        let script = format!("echo formatted > src/a.py; (exec -a {name} sleep 3)");
        std::thread::scope(|scope| {
            scope.spawn(|| {
                bench
                    .tidy(&script, &[])
                    .exits(1)
                    .says("src/a.py changed on the disk")
            });
            wait_until(|| is_running(&name));
            project.write("src/a.py", "by hand");
        });
        assert_eq!(project.read("src/a.py"), "by hand");
    });
}

/// Formats a pending edit with a real formatter, and lands it only if a second command agrees.
fn formats(formatter: &std::path::Path, words: &str, [file, messy, neat]: [&str; 3]) {
    in_both_sandboxes(|bench, project| {
        let (program, prefix) = (
            formatter.display(),
            formatter.ancestors().nth(2).unwrap().display(),
        );
        let tool = |name, more| {
            format!(
                "[tool.{name}]\ncommand = ['{program}', {words}{more}'{{paths}}']\nparams.paths = {{ type = 'path', list = true }}\n"
            )
        };
        let tools = [tool("is_neat", "'--check', "), tool("neaten", "")].concat();
        project.write("../k.toml", format!("name = 'k'\nextends = 'edit'\nsandbox.folders = ['{prefix}']\n{tools}keep = ['src/*']\n"));
        let program = format!(
            "paths = [{file:?}]\nwrite_file(paths[0], {messy:?})\nassert not is_neat(paths).passed\nran = neaten(paths)\nassert ran.passed, ran.output\nassert is_neat(paths).passed"
        );
        let ran = bench.run(&program, &["--json"]).exits(0).json();
        assert_eq!(ran["changes"].as_array().unwrap().len(), 1, "{ran}");
        assert_eq!(project.read(file), neat);
    });
}

fn said_by(words: &[&str]) -> std::path::PathBuf {
    let said = std::process::Command::new(words[0])
        .args(&words[1..])
        .output();
    String::from_utf8(said.unwrap().stdout)
        .unwrap()
        .trim()
        .into()
}

#[test]
fn ruff_formats() {
    if !lacks("ruff", &["ruff", "--version"]) {
        let ruff = said_by(&["sh", "-c", "command -v ruff"])
            .canonicalize()
            .unwrap();
        formats(
            &ruff,
            "'format', ",
            ["src/a.py", "y  =  {'a':1}", "y = {\"a\": 1}\n"],
        );
    }
}

#[test]
fn rustfmt_formats() {
    if !lacks("rustfmt", &["rustfmt", "--version"]) {
        let rustfmt = said_by(&["rustc", "--print", "sysroot"]).join("bin/rustfmt");
        formats(
            &rustfmt,
            "",
            [
                "src/a.rs",
                "fn  main( ){f( 1 );}",
                "fn main() {\n    f(1);\n}\n",
            ],
        );
    }
}
