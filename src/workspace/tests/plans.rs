//! Plans: their diffs, their stored form, and what `apply` makes of one that was tampered with.

use serde_json::{Value, json};

use super::*;

const VERSION_1: &str = include_str!("samples/plan-1.json");
const SAMPLE_TREE: [(&str, &str); 4] = [
    ("a.txt", "one\n"),
    ("b.txt", "two\n"),
    ("old/c.txt", "three\n"),
    ("read.txt", "r\n"),
];

fn apply(tree: &Tree, plan: &str) -> Result<Vec<String>, CommitError> {
    Plan::from_json(plan.as_bytes(), &tree.policy)?.apply(&Cancel::default())
}

fn forged(changes: Value) -> String {
    json!({"format": "scantpy-plan", "version": 1, "changes": changes, "reads": {}}).to_string()
}

fn creation(path: &str) -> Value {
    json!({"path": path, "before": {"kind": "absent"}, "after": {"kind": "file", "content": {"text": "x"}}})
}

#[test]
fn git_applies_every_kind_of_change() {
    let lines: String = (0..40).map(|n| format!("line {n}\n")).collect();
    let tree = Tree::new(&[
        ("long", &lines),
        ("crlf", "a\r\nb\r\n"),
        ("bom", "\u{feff}a\n"),
        ("cr", "a\rb\r"),
        ("no newline", "a"),
        ("empty", ""),
        ("run.sh", "a\n"),
        ("plain", "a\n"),
        ("link", "-> long"),
        ("file", "f\n"),
        ("folder/x", "x\n"),
    ]);
    tree.chmod("run.sh", 0o755);
    tree.write("wide", b"\xff\xfea\0\n\0");
    tree.write("legacy", b"caf\xe9 a\n--- a/x\n");
    tree.write("image", (0..=255).collect::<Vec<u8>>());
    tree.write("gone", b"\0\xff");
    let plan = tree.plan(|workspace| {
        workspace.edit("long", "line 3", "changed")?;
        for path in ["crlf", "bom", "cr", "no newline", "wide", "legacy"] {
            workspace.edit(path, "a", "A")?;
        }
        workspace.move_path("run.sh", "plain", OVERWRITE)?;
        workspace.move_path("image", "moved", TREE)?;
        let moved = workspace.writable("moved")?;
        workspace.append_bytes(&moved, b"\xff")?;
        workspace.copy_path("moved", "copied", TREE)?;
        ["empty", "gone", "link", "file"]
            .iter()
            .try_for_each(|path| workspace.delete_file(path))?;
        workspace.delete_dir("folder", true)?;
        workspace.put("new empty", "")?;
        ["link", "file/inside", "folder"]
            .iter()
            .try_for_each(|path| workspace.put(path, "now a file\n"))
    });
    assert!(
        plan.diff().contains("# -café a\n# ---- a/x\n# +cAfé A\n"),
        "{}",
        plan.diff()
    );
    plan.apply(&Cancel::default()).unwrap();
    let after = tree.snapshot();
    tree.undo().unwrap();
    git_apply(&tree.root, &plan.diff());
    assert_eq!(tracked(tree.snapshot()), tracked(after));
}

#[test]
fn a_diff_reads_as_gits_own() {
    let tree = Tree::new(&[("a", "1\n2\n3"), ("b", "b\n")]);
    let plan = tree.plan(|workspace| {
        workspace.edit("a", "3", "three\n")?;
        workspace.move_path("b", "d/b", TREE)?;
        workspace.make_dir("e/f").map(drop)
    });
    let expected = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n 1\n 2\n-3\n\\ No newline at end of file\n+three\n\
                    diff --git a/b b/d/b\nrename from b\nrename to d/b\n\
                    # e/f: an empty folder, created\n";
    assert_eq!(plan.diff(), expected);
    let changes: Vec<_> = plan
        .changes()
        .iter()
        .map(|change| format!("{} {}", change.kind, change.path))
        .collect();
    assert_eq!(
        changes,
        ["modified a", "deleted b", "created d/b", "created e/f"]
    );
}

#[test]
fn a_plan_of_version_1_applies_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{VERSION_1}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        VERSION_1.into(),
        VERSION_1.replace('\n', "\r\n").into_bytes(),
        utf16,
    ] {
        let tree = Tree::new(&SAMPLE_TREE);
        tree.chmod("old/c.txt", 0o700);
        Plan::from_json(&saved, &tree.policy)
            .unwrap()
            .apply(&Cancel::default())
            .unwrap();
        let after = Vec::from_iter(
            tracked(tree.snapshot())
                .into_iter()
                .map(|(path, entry)| format!("{path}: {entry}")),
        );
        let expected = [
            "a.txt: false 1\\n",
            "data.bin: false \\x00\\xff",
            "link: link a.txt",
            "new/c.txt: true three\\n",
            "read.txt: false r\\n",
        ];
        assert_eq!(after, expected);
    }
}

#[test]
fn plans_of_versions_2_and_3_apply() {
    let tree = Tree::new(&SAMPLE_TREE);
    apply(&tree, include_str!("samples/plan-3.json")).unwrap();
    assert_eq!(tree.snapshot()["b.txt"], "file 600 two\\n");
    assert_eq!(tree.log()[0].changes.len(), 2);

    let mut plan: Value = serde_json::from_str(include_str!("samples/plan-2.json")).unwrap();
    let found = tree.path("b.txt").metadata().unwrap();
    let before = &mut plan["changes"][0]["before"];
    before["inode"] = json!(found.ino());
    before["modified"] = json!([found.mtime(), found.mtime_nsec()]);
    apply(&tree, &plan.to_string()).unwrap();
    assert_eq!(tree.read("b.txt"), "two\nx\n");
}

#[test]
fn a_plan_is_refused_once_its_files_have_moved_on() {
    for path in ["a.txt", "b.txt", "read.txt", "data.bin", "old/later.txt"] {
        let tree = Tree::new(&SAMPLE_TREE);
        tree.write(path, "later");
        let before = tree.snapshot();
        let Err(CommitError::Conflict(why)) = apply(&tree, VERSION_1) else {
            panic!("{path}")
        };
        assert!(why.contains(path.trim_end_matches("/later.txt")), "{why}");
        assert_eq!(tree.snapshot(), before);
    }
}

#[test]
fn a_forged_plan_is_held_to_the_policy() {
    let mut tree = Tree::new(&[
        ("../out/", ""),
        ("docs/out", "-> ../../out"),
        ("docs/git", "-> ../.git"),
        (".git/", ""),
    ]);
    tree.policy.write = scope(&["docs/**"]);
    let before = tree.snapshot();
    let outside = tree.path("../out/x");
    let paths = [
        "../out/x",
        outside.to_str().unwrap(),
        "docs/../x",
        "docs//x",
        "",
        ".",
        "docs/x\0",
        "src/x",
        "docs/.GIT/x",
        "docs/out/x",
        "docs/git/x",
    ];
    let mut plans = Vec::from(paths.map(|path| json!([creation("docs/fine"), creation(path)])));
    let link = json!({"path": "docs/l", "before": {"kind": "absent"}, "after": {"kind": "link", "target": "../.git"}});
    plans.push(json!([link, creation("docs/l/x")]));
    for changes in plans {
        let result = apply(&tree, &forged(changes.clone()));
        assert!(
            matches!(result, Err(CommitError::Denied(_))),
            "{changes}: {result:?}"
        );
    }
    assert_eq!(tree.snapshot(), before);
    assert!(!outside.exists());
}

#[test]
fn a_damaged_or_newer_plan_is_refused_with_the_reason() {
    let tree = Tree::new(&SAMPLE_TREE);
    let with = |key: &str, value: Value| {
        let mut change = creation("x");
        change["after"][key] = value;
        forged(json!([change]))
    };
    for (plan, reason) in [
        (String::new(), "EOF"),
        (VERSION_1[..200].to_owned(), "EOF"),
        (
            VERSION_1.replace("\"version\": 1", "\"version\": 4"),
            "upgrade scantpy",
        ),
        (
            VERSION_1.replace("scantpy-plan", "other"),
            "its format is \"other\"",
        ),
        (forged(json!([creation("x"), creation("x")])), "twice"),
        (with("mode", json!(0o4755)), "permission bits"),
        (with("from", json!("a.txt")), "does not change"),
        (with("content", json!({"base64": "!"})), "x: invalid"),
        (with("owner", json!(0)), "unknown field"),
    ] {
        let result = apply(&tree, &plan);
        assert!(
            matches!(&result, Err(CommitError::Invalid(why)) if why.contains(reason)),
            "{reason}: {result:?}"
        );
    }
}
