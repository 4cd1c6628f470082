//! A patch moves only where its preview shows that scantpy does what the real program would.

use serde_json::json;

use crate::lines::proposal;
use crate::same::{run, tree};
use crate::support::{Project, lacks};

const DIFF: &str = "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n";

fn project() -> Project {
    Project::new(&[
        ("a", "zero\none\ntwo\nthree\n"),
        ("b", "other\n"),
        ("p", DIFF),
        ("../outside/o", ""),
    ])
}

fn spelt(line: &str, project: &Project) -> String {
    let outside = project.root().with_file_name("outside");
    (line.replace(
        "DIFF",
        &format!("{}E", DIFF.replace("-1,3 +1,3", "-2,3 +2,3")),
    ))
    .replace("OUT", outside.to_str().unwrap())
}

#[test]
fn a_moved_patch_does_the_same_and_can_be_undone() {
    if lacks(
        "GNU patch",
        &["bash", "-c", "patch --version | grep -q GNU"],
    ) {
        return;
    }
    for (line, writes) in [
        ("git apply <<'E' && cat a\nDIFF", json!(["a"])),
        (
            "cat <<'E' | patch -p1 && cat a\nDIFF",
            json!(["a", "a.orig", "a.rej"]),
        ),
        (
            "cat > q <<'E'\nDIFF\ngit apply --check q && git apply q && rm q",
            json!(["a", "q"]),
        ),
        (
            "cat > OUT/q <<'E'\nDIFF\ngit apply --check OUT/q && git apply OUT/q; ls",
            json!(["**"]),
        ),
        (
            "cat > OUT/q <<'E'\nDIFF\npatch -p1 < OUT/q && rm OUT/q",
            json!(["**"]),
        ),
        ("patch -p1 < p 2>&1 || echo failed", json!(["**"])),
        ("cat p | patch a", json!(["a", "a.orig", "a.rej"])),
    ] {
        let (real, ours) = (project(), project());
        let proposal = proposal(&ours, &spelt(line, &ours));
        assert_eq!(proposal["grades"][0]["writes"], writes, "{line}");
        assert!(
            proposal["diff"].as_str().unwrap().contains("\n+2\n"),
            "{line}"
        );
        let got = run(&ours, "bash", proposal["command"].as_str().unwrap());
        let wanted = run(&real, "bash", &spelt(line, &real));
        assert_eq!(
            (got.code, got.stdout, got.stderr, tree(&ours)),
            (0, wanted.stdout, wanted.stderr, tree(&real)),
            "{line}"
        );
        ours.scantpy(&["undo"]).exits(0);
        assert_eq!(tree(&ours), tree(&project()), "{line}");
    }
}

#[test]
fn a_patch_that_is_not_sure_to_go_well_stays_with_the_shell() {
    let project = project();
    project.write(
        "rule",
        "--- /dev/null\n+++ b/CLAUDE.md\n@@ -0,0 +1 @@\n+x\n",
    );
    for line in [
        "patch b < p",
        "git apply p",
        "git apply rule",
        "patch -p1 < absent",
        "make && patch -p1 < p",
        "patch -p1 < $f",
        "git diff | git apply -R",
        "{ cat p; } | patch -p1",
        "git apply --3way <<'E'\nDIFF",
        "git apply --check <<'E'\nDIFF",
        "cat > OUT/q <<'E'\nDIFF\npatch -p1 < p",
        "cat > OUT/q <<'E'\nDIFF\nmake; patch -p1 < OUT/q",
        "patch() { :; }; patch -p1 < p",
        "apply_patch <<'E'\n*** Begin Patch\n*** Delete File: a\n*** End Patch\nE",
    ] {
        assert!(
            proposal(&project, &spelt(line, &project)).is_null(),
            "{line}"
        );
    }
}

#[test]
fn a_patch_that_the_kit_refuses_is_not_left_to_the_real_program() {
    let kit = "name = 'k'\nextends = 'edit'\ncheck_syntax = 'error'\n";
    let project = Project::new(&[("a.py", "f(1)\n"), ("k.toml", kit)]);
    for program in ["patch -p1", "git apply"] {
        let line = format!("{program} <<'E'\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-f(1)\n+f(1\nE");
        let kit = project.path("k.toml");
        let answer = crate::answer(&project, &line, &["--kit", kit.to_str().unwrap()]);
        let ran = crate::run_in_bash(&project, &answer).exits(1);
        ran.says("breaks the syntax of a.py:1");
        assert_eq!(project.read("a.py"), "f(1)\n");
    }
}
