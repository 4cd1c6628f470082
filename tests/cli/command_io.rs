//! What goes into a command and what comes out: lists, `env`, `cwd`, `stdin`, and its two streams.

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::commands::without_overlays;
use crate::support::{Project, Ran, lacks_sandbox};

const KIT: &str = r#"
name = "k"
extends = "edit"
[sandbox]
env = { A = "shared", B = "shared", PATH = "env/bin:/usr/bin:/bin" }
[tool.shell]
command = ["bash", "-c", 'eval "$1"', "bash", "{script}"]
params.script = {}
max_output = "1KiB"
[tool.words]
command = ["printf", "[%s]", "{paths}", "--n={numbers}"]
params.paths = { type = "path", list = true }
params.numbers = { type = "int", list = true, default = [1, 2] }
[tool.web]
command = ["sh", "-c", 'echo $A $B; ls "$@"; cat', "sh", "{paths}"]
params = { paths = { type = "path", list = true, default = ["top"] }, text = { optional = true } }
env = { B = "own" }
cwd = "web/app"
stdin = "<{text}>"
"#;

fn project() -> Project {
    Project::new(&[("../k.toml", KIT), ("top", ""), ("web/app/a.js", "")])
}

fn run(project: &Project, program: &str, flags: &[&str]) -> Ran {
    project.run(program, &[&["--kit=../k.toml"], flags].concat())
}

#[test]
fn a_list_gives_a_checked_word_for_each_item() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    let words =
        |args: &str, flags: &[&str]| run(&project, &format!("print(words({args}).stdout)"), flags);
    words("['a b', Path('c')]", &[]).prints("[a b][c][--n=1][--n=2]\n");
    words("'a', range(3, 4)", &["--cwd=web"]).prints("[web/a][--n=3]\n");
    words("[]", &[]).exits(0).says("empty list");
    words("['a', '--help']", &[]).exits(1).says("option");
    words("['a', ['b']]", &[])
        .exits(1)
        .says("must hold only str or Path, not list");
    words("['a'] * 9000", &[]).exits(1).says("several calls");
    words("['a' * 200_000]", &[]).exits(1).says("`stdin`");
    words("['a', '../k.toml']", &[]).exits(4);
}

#[test]
fn a_tool_has_its_own_environment_folder_and_input() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    run(&project, "print(web().output)", &["--cwd=web"]).prints("shared own\n../../top\n<>\n");
    run(
        &project,
        "print(web(['web/app/a.js'], '-{text}').output)",
        &[],
    )
    .prints("shared own\na.js\n<-{text}>\n");
    run(&project, "web(['web/app/-x'])", &[])
        .exits(1)
        .says("option");
    run(&project, "delete_dir('web', recursive=True)\nweb()", &[])
        .exits(1)
        .says("its `cwd`, web/app");
}

#[test]
fn the_streams_come_apart_and_together() {
    if lacks_sandbox() {
        return;
    }
    let program = "
for script in ['echo a; echo b >&2', 'echo b >&2; echo a']:
    ran = shell(script)
    print([ran.stdout, ran.stderr, ran.output, ran.truncated])";
    run(&project(), program, &[])
        .prints("['a\\n', 'b\\n', 'a\\nb\\n', False]\n['a\\n', 'b\\n', 'b\\na\\n', False]\n");
}

#[test]
fn no_way_of_writing_loses_output_or_hangs() {
    if lacks_sandbox() {
        return;
    }
    // The first does not wait for room in a pipe, and nor does Node.
    let program = "
hasty = shell('dd if=/dev/zero bs=1 count=1000 oflag=nonblock status=none')
long = shell('dd if=/dev/zero bs=10M count=8 iflag=fullblock status=none')
print(hasty.passed, len(hasty.stdout), long.passed, f' {80 * 2**20 - 1024} bytes cut' in long.stdout)";
    run(&project(), program, &[]).prints("True 1000 True True\n");
}

#[test]
fn output_that_is_cut_cannot_land_and_other_damage_warns() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    let save =
        |script: &str, then: &str| run(&project, &format!("ran = shell({script:?})\n{then}"), &[]);
    let write = "write_file('top', ran.stdout)";
    for then in [
        write,
        "open_writer('top', 'wb').write(b'x' * 65000 + ran.output.encode())",
        "write_file('top', ' '.join(sorted(ran.stdout.splitlines())))",
        "for path in ['a.log', 'top']: write_file(path, ran.stdout)",
    ] {
        save("seq 1000", then)
            .exits(4)
            .says("top would hold \"[... 2869 bytes cut ...]\"");
        assert_eq!(project.read("top"), "");
    }
    save("seq 1000", "write_file('top', str(ran.truncated))")
        .exits(0)
        .says("was truncated");
    assert_eq!(project.read("top"), "True");
    save("seq 1000", "write_file('a.log', ran.output)")
        .exits(0)
        .says("a.log would hold");
    save("seq 1000; false", write)
        .exits(0)
        .says("top would hold");
    save("printf %1024s", write).exits(0).omits("truncated");
    assert_eq!(project.read("top"), " ".repeat(1024));
    save("printf '\\377'", write).says("not UTF-8");
}

#[test]
fn a_run_says_when_the_scope_hid_the_repository() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    crate::git::git(&project, &["init", "-q"]).exits(0);
    run(&project, "shell('git status')", &["--read=!.env"]).says("read scope hides .git");
    run(&project, "shell('git status')", &[]).omits("read scope");
    run(&project, "shell('false')", &["--read=!.env"]).omits("read scope");
}

#[test]
fn a_virtual_environment_brings_the_code_of_its_python_and_nothing_else() {
    if lacks_sandbox() {
        return;
    }
    let project = project();
    let above = project.root().parent().unwrap();
    let python = above.join("python-3.13.1/bin/python3");
    project.write(
        "../python-3.13.1/bin/python3",
        format!(
            "#!/bin/sh\ncd {}; cat python/lib/*/os.py python*/token",
            above.display()
        ),
    );
    std::fs::set_permissions(&python, PermissionsExt::from_mode(0o755)).unwrap();
    project.write("../python-3.13.1/lib/python3.13/os.py", "the library");
    project.write("../python-3.13.1/token", "hidden words");
    project.write(
        "env/pyvenv.cfg",
        format!("home = {}/python/bin\r\n", above.display()),
    );
    project.write("env/bin/activate", "");
    symlink("python-3.13.1", above.join("python")).unwrap();
    symlink(above.join("python/bin/python3"), above.join("shortcut")).unwrap();
    symlink(above.join("shortcut"), project.path("env/bin/python")).unwrap();
    let look = |path: &str| {
        let mut command = project.command(&[
            "run",
            "--kit=../k.toml",
            "-c",
            "print(shell('python').output)",
        ]);
        command.env("PATH", path);
        Ran::of(command, b"").exits(0).omits("hidden words")
    };
    for path in [without_overlays(&project), std::env::var("PATH").unwrap()] {
        look(&path).says("the library");
    }
    // Without the landmark it is no Python, whatever the environment says.
    project.write("../python-3.13.1/lib/private", "hidden words");
    std::fs::remove_file(above.join("python/lib/python3.13/os.py")).unwrap();
    let program = format!(
        "print(shell('cat {}/python*/lib/private').output)",
        above.display()
    );
    run(&project, &program, &[]).exits(0).omits("hidden words");
}
