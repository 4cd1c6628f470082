//! Journals as stored input: of each version, forged, damaged and newer.

use super::*;

const COMMIT: &str = ".scantpy/state/commit";

/// A tree after the commit of the sample journal, whose folder has this name.
fn with_journal(folder: &str, journal: &str) -> Tree {
    let tree = Tree::new(&[
        ("a.txt", "1\n"),
        ("new/link", "-> ../a.txt"),
        ("../out/", ""),
        ("up", "-> ../out"),
    ]);
    for (name, content) in [("journal.json", journal), ("0", "one\n"), ("1", "two\n")] {
        tree.write(&format!("{folder}/{name}"), content);
        tree.chmod(&format!("{folder}/{name}"), 0o644);
    }
    tree.chmod("a.txt", 0o644);
    tree
}

const VERSION_1: &str = include_str!("samples/journal-1.json");

#[test]
fn a_journal_of_version_1_is_recovered_and_undone() {
    let (interrupted, done) = (
        with_journal(COMMIT, VERSION_1),
        with_journal(".scantpy/state/done-1-8", VERSION_1),
    );
    // Otherwise it would have reached every file, and count.
    fs::remove_file(interrupted.path("new/link")).unwrap();
    assert_eq!(
        interrupted.recover().unwrap().unwrap(),
        "an interrupted commit was rolled back"
    );
    assert_eq!(done.log()[0].changes.len(), 3);
    done.undo().unwrap();
    for tree in [interrupted, done] {
        assert_eq!(tree.read("a.txt") + &tree.read("b.txt"), "one\ntwo\n");
        assert!(!tree.path("new").exists());
    }
}

#[test]
fn a_journal_of_version_2_is_undone() {
    let journal = include_str!("samples/journal-2.json");
    let tree = with_journal(".scantpy/state/done-1-8", journal);
    fs::remove_file(tree.path("new/link")).unwrap();
    tree.write("new/b.txt", "two\n");
    tree.undo().unwrap();
    assert_eq!(tree.read("a.txt") + &tree.read("b.txt"), "one\ntwo\n");
    assert!(!tree.path("new").exists());
}

#[test]
fn a_forged_journal_reaches_nothing_outside_or_protected() {
    for path in [
        "../out/x",
        "new/../../out/x",
        ".git/x",
        "claude.md",
        ".scantpy/state/x",
        "up/x",
    ] {
        let journal = VERSION_1.replace("b.txt", path);
        let (interrupted, done) = (
            with_journal(COMMIT, &journal),
            with_journal(".scantpy/state/done-1-8", &journal),
        );
        assert_eq!(
            matches!(interrupted.recover(), Err(CommitError::Denied(_))),
            path != "up/x",
            "{path}"
        );
        assert!(
            done.undo().is_err() && done.read("a.txt") == "1\n",
            "{path}"
        );
        assert!(
            !interrupted.path(path).exists() && !done.path(path).exists(),
            "{path}"
        );
    }
}

#[test]
fn undo_keeps_to_the_write_scope_and_checks_its_slots() {
    let mut tree = with_journal(".scantpy/state/done-1-8", VERSION_1);
    tree.write(".scantpy/state/done-1-8/1", "tampered");
    assert!(
        tree.undo()
            .unwrap_err()
            .to_string()
            .contains("saved copy of b.txt")
    );
    tree.policy.write = scope(&["a.txt"]);
    assert!(matches!(tree.undo(), Err(CommitError::Denied(_))));
}

#[test]
fn a_journal_that_cannot_be_understood_is_never_deleted() {
    let newer = with_journal(
        COMMIT,
        &VERSION_1.replace("\"version\": 1", "\"version\": 3"),
    );
    assert!(
        newer
            .recover()
            .unwrap_err()
            .to_string()
            .contains("upgrade scantpy")
    );
    assert_eq!(newer.read(".scantpy/state/commit/0"), "one\n");

    let damaged = with_journal(COMMIT, &VERSION_1[..100]);
    assert!(damaged.recover().unwrap().unwrap().contains("damaged"));
    assert_eq!(damaged.read(".scantpy/state/kept-1/0"), "one\n");
}
