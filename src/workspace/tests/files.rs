//! Files as they really are: their text, their attributes and their odd kinds.

use rustix::fs::{FileType, Mode, XattrFlags};

use super::*;
use crate::base::text::{Codec, Errors};
use crate::base::{Limits, Stop};

#[test]
fn only_the_edited_bytes_change_by_any_way_of_writing() {
    let samples: [(&[u8], &[u8]); 6] = [
        (b"a\r\nold\r\nb", b"a\r\nnew\r\nb"),
        (b"a\r\nold\nb\r", b"a\r\nnew\nb\r"),
        (b"\xef\xbb\xbfold\r\n", b"\xef\xbb\xbfnew\r\n"),
        (b"\xff\xfeo\0l\0d\0\r\0\n\0", b"\xff\xfen\0e\0w\0\r\0\n\0"),
        (b"\xfe\xff\0o\0l\0d\0\xe9", b"\xfe\xff\0n\0e\0w\0\xe9"),
        (b"caf\xe9 \x80 old\r\n", b"caf\xe9 \x80 new\r\n"),
    ];
    for (before, after) in samples {
        let tree = Tree::new(&[]);
        let paths = ["edit", "write", "stream"];
        paths.iter().for_each(|path| tree.write(path, before));
        tree.commit(|workspace| {
            let text = workspace.get("write")?.replace("old", "new");
            workspace.edit("edit", "old", "new")?;
            workspace.put("write", &text)?;
            workspace.put("stream", "")?;
            text.split_inclusive('\n')
                .try_for_each(|line| workspace.add("stream", line))
        });
        for path in paths {
            assert_eq!(fs::read(tree.path(path)).unwrap(), after, "{path}");
        }
    }
}

#[test]
fn an_edit_that_would_respell_other_bytes_is_refused() {
    let tree = Tree::new(&[]);
    // Code page 932 has two spellings of this character, and writes the other.
    tree.write("a", b"\x87\x90 old");
    let mut workspace = tree.open();
    let options = TextOptions {
        encoding: Codec::lookup("cp932"),
        ..TextOptions::default()
    };
    let path = workspace.writable("a").unwrap();
    assert!(
        raised(workspace.splice(&path, &[Default::default()], "x", options))
            .contains("other bytes")
    );
    let lenient = TextOptions {
        errors: Errors::Replace,
        ..TextOptions::default()
    };
    let readable = workspace.readable("a").unwrap();
    assert_eq!(
        workspace.read_text(&readable, lenient).unwrap(),
        "\u{fffd}\u{fffd} old"
    );
    workspace
        .append_text(
            &path,
            "\n",
            TextOptions {
                encoding: Some(Codec::UTF_8),
                ..options
            },
        )
        .unwrap();
    assert_eq!(
        *workspace.read_bytes(&readable).unwrap(),
        *b"\x87\x90 old\n"
    );
}

#[test]
fn writes_that_change_nothing_share_one_warning() {
    let tree = Tree::new(&[("a", "a\r\n"), ("b", "b"), ("c", "c"), ("empty", "")]);
    let mut workspace = tree.open();
    workspace.put("a", "a\n").unwrap();
    for (path, text) in [("b", "b"), ("empty", "new")] {
        workspace
            .put(path, "")
            .and_then(|()| workspace.add(path, text))
            .unwrap();
    }
    workspace
        .put("c", "new")
        .and_then(|()| workspace.put("c", "new"))
        .unwrap();
    let changed: Vec<_> = workspace
        .plan()
        .changes()
        .into_iter()
        .map(|change| change.path)
        .collect();
    assert_eq!(changed, ["c", "empty"]);
    assert_eq!(
        workspace.take_warnings(),
        ["a write changed nothing in a, b, c; did a replacement miss?"]
    );
}

#[test]
fn mode_owner_and_extended_attributes_are_kept() {
    let tree = Tree::new(&[
        ("edited", "old"),
        ("moved", "old"),
        ("replaced", "old"),
        ("d/", ""),
    ]);
    let is_root = rustix::process::geteuid().is_root();
    let attributes = |path: &str| {
        let metadata = tree.path(path).metadata().unwrap();
        let mut value = [0; 8];
        let length = rustix::fs::getxattr(tree.path(path), "user.note", &mut value).unwrap_or(0);
        (
            metadata.mode(),
            metadata.uid(),
            metadata.gid(),
            value[..length].to_vec(),
        )
    };
    for path in ["edited", "moved", "replaced"] {
        if is_root {
            std::os::unix::fs::chown(tree.path(path), Some(1234), Some(5678)).unwrap();
        }
        // Where the file system has no such attributes, the rest is still tested.
        let _ = rustix::fs::setxattr(tree.path(path), "user.note", b"kept", XattrFlags::empty());
        tree.chmod(path, 0o2751);
    }
    tree.chmod("d", 0o750);
    let (before, modified) = (
        attributes("edited"),
        tree.path("moved").metadata().unwrap().modified().unwrap(),
    );
    tree.commit(|workspace| {
        workspace.put("edited", "new")?;
        workspace.move_path("moved", "d/moved", TREE)?;
        workspace.move_path("d", "e", TREE)?;
        workspace.put("draft", "new")?;
        workspace.move_path("draft", "replaced", OVERWRITE)
    });
    for path in ["edited", "e/moved", "replaced"] {
        assert_eq!(attributes(path), before, "{path}");
    }
    assert_eq!(
        tree.path("e/moved").metadata().unwrap().modified().unwrap(),
        modified
    );
    assert_eq!(tree.snapshot()["e"], "folder 750");
    tree.undo().unwrap();
    assert_eq!(
        (attributes("moved"), &*tree.snapshot()["d"]),
        (before, "folder 750")
    );
}

#[test]
fn a_new_file_gets_what_its_folder_hands_down() {
    let tree = Tree::new(&[("shared/", "")]);
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(tree.path("shared"), None, Some(5678)).unwrap();
    }
    tree.chmod("shared", 0o2775);
    tree.write("shared/plain/file", "");
    tree.commit(|workspace| workspace.put("shared/ours/file", ""));
    for (ours, plain) in [
        ("shared/ours", "shared/plain"),
        ("shared/ours/file", "shared/plain/file"),
    ] {
        let [ours, plain] = [ours, plain].map(|path| tree.path(path).metadata().unwrap());
        assert_eq!((ours.mode(), ours.gid()), (plain.mode(), plain.gid()));
    }
}

#[test]
fn what_is_read_only_is_respected_even_by_root() {
    let tree = Tree::new(&[("a", "a"), ("b", "b"), ("d/c", "c")]);
    tree.chmod("a", 0o444);
    tree.chmod("d", 0o555);
    let mut workspace = tree.open();
    for result in [
        workspace.put("a", "x"),
        workspace.add("a", "x"),
        workspace.edit("a", "a", "x"),
        workspace.move_path("b", "a", OVERWRITE),
        workspace.copy_path("b", "a", OVERWRITE),
        workspace.put("d/new/x", "x"),
        workspace.delete_file("d/c"),
    ] {
        assert!(raised(result).starts_with("PermissionError: [Errno 13] Permission denied: '"));
    }
    assert!(workspace.plan().is_empty());
    tree.chmod("d", 0o755);
}

#[test]
fn a_split_hard_link_warns_and_undo_joins_it_again() {
    let tree = Tree::new(&[("a", "old")]);
    fs::hard_link(tree.path("a"), tree.path("b")).unwrap();
    let mut workspace = tree.open();
    workspace.put("a", "new").unwrap();
    workspace.plan().apply(&Cancel::default()).unwrap();
    assert!(workspace.take_warnings()[0].contains("hard link"));
    assert_eq!(tree.read("a") + &tree.read("b"), "newold");
    tree.undo().unwrap();
    assert_eq!(tree.path("a").metadata().unwrap().nlink(), 2);
}

#[test]
fn a_fifo_is_refused_and_never_waited_on() {
    let tree = Tree::new(&[("d/a", "a")]);
    for path in ["d/pipe", ".gitignore"] {
        rustix::fs::mknodat(
            rustix::fs::CWD,
            tree.path(path),
            FileType::Fifo,
            Mode::RWXU,
            0,
        )
        .unwrap();
    }
    let mut workspace = tree.open();
    for result in [
        workspace.get("d/pipe").map(drop),
        workspace.put("d/pipe", "x"),
        workspace.copy_path("d/pipe", "x", TREE),
        workspace.move_path("d/a", "d/pipe", OVERWRITE),
        workspace.delete_dir("d", true),
    ] {
        assert!(raised(result).contains("not a regular file"));
    }
    assert_eq!(
        workspace.stat("d/pipe", true).unwrap().unwrap().kind,
        Kind::Other
    );
    assert_eq!(workspace.texts(".").unwrap(), [("d/a".into(), "a".into())]);
}

#[test]
fn errors_are_those_of_python() {
    let tree = Tree::new(&[
        ("a", "a"),
        ("d/x", ""),
        ("loop", "-> loop"),
        ("dangling", "-> nowhere"),
    ]);
    let mut workspace = tree.open();
    let long = "x".repeat(256);
    for (path, error) in [
        (
            "./nope",
            "FileNotFoundError: [Errno 2] No such file or directory: './nope'",
        ),
        (
            "",
            "FileNotFoundError: [Errno 2] No such file or directory: ''",
        ),
        (
            "dangling",
            "FileNotFoundError: [Errno 2] No such file or directory: 'dangling'",
        ),
        (
            "a/b",
            "NotADirectoryError: [Errno 20] Not a directory: 'a/b'",
        ),
        ("a/", "NotADirectoryError: [Errno 20] Not a directory: 'a/'"),
        ("d", "IsADirectoryError: [Errno 21] Is a directory: 'd'"),
        (
            "loop",
            "OSError: [Errno 40] Too many levels of symbolic links: 'loop'",
        ),
        ("a\0", "ValueError: embedded null byte"),
        (
            &long,
            &format!("OSError: [Errno 36] File name too long: '{long}'"),
        ),
    ] {
        assert_eq!(raised(workspace.get(path)), error);
        assert_eq!(
            workspace.stat(path, true).unwrap().is_some(),
            path == "d",
            "{path}"
        );
    }
    assert!(raised(workspace.delete_dir("d", false)).contains("Directory not empty"));
    assert!(raised(workspace.delete_dir(".", true)).contains("busy"));
    assert!(workspace.plan().is_empty());
}

#[test]
fn any_name_can_be_found_edited_and_moved() {
    let names = ["-a b", "[x]*?", "line\nbreak\"\\", "é", "\u{10ffe9}.txt"];
    let tree = Tree::new(&names.map(|name| (name, "old\n")));
    assert!(
        tree.root
            .join(std::ffi::OsStr::from_bytes(b"\xe9.txt"))
            .exists()
    );
    assert_eq!(tree.open().find("*", false, Kinds::Files).unwrap(), names);
    let plan = tree.plan(|workspace| {
        names
            .iter()
            .try_for_each(|name| workspace.edit(name, "old", "new"))?;
        names
            .iter()
            .try_for_each(|name| workspace.move_path(name, &name.to_uppercase(), OVERWRITE))
    });
    Plan::from_json(plan.to_json().as_bytes(), &tree.policy)
        .unwrap()
        .apply(&Cancel::default())
        .unwrap();
    let after = tree.snapshot();
    assert_eq!(
        BTreeSet::from_iter(after.keys().cloned()),
        names.map(str::to_uppercase).into()
    );
    assert!(after.values().all(|entry| entry.ends_with("new\\n")));
    tree.undo().unwrap();
    git_apply(&tree.root, &plan.diff());
    assert_eq!(tracked(tree.snapshot()), tracked(after));
}

#[test]
fn a_folder_is_copied_into_one_that_exists_only_when_asked() {
    let tree = Tree::new(&[
        ("d/a", "new"),
        ("d/l", "-> a"),
        ("d/sub/", ""),
        ("e/a", "old"),
        ("e/b", "b"),
    ]);
    assert!(raised(tree.open().copy_path("d", "e", TREE)).starts_with("FileExistsError"));
    assert!(raised(tree.open().copy_path("d", "d/sub/d", TREE)).contains("Invalid argument"));
    tree.commit(|workspace| workspace.copy_path("d", "e", OVERWRITE));
    assert_eq!(tree.read("e/l") + &tree.read("e/b"), "newb");
    assert!(tree.path("e/sub").is_dir() && tree.path("e/l").is_symlink());
}

#[test]
fn pending_writes_are_charged_and_refunded() {
    let tree = Tree::new(&[("large", &"x".repeat(20_000))]);
    let budget = Arc::new(Budget::new(
        Limits {
            max_memory: 10_000,
            ..Limits::default()
        },
        Cancel::default(),
    ));
    let mut workspace = Workspace::open(&tree.policy, budget.clone()).unwrap();
    let (text, full) = (
        "x".repeat(4_000),
        Err(ToolError::Stop(Stop::Memory(10_000))),
    );
    assert_eq!(workspace.get("large").map(drop), full);
    for _ in 0..10 {
        workspace
            .put("a", &text)
            .and_then(|()| workspace.delete_file("a"))
            .unwrap();
    }
    assert!(budget.held() < 1_000);
    workspace
        .put("a", &text)
        .and_then(|()| workspace.add("a", &text))
        .unwrap();
    assert_eq!(workspace.put("b", &text), full);
}

#[test]
fn the_pending_view_leaves_out_what_is_below_a_deletion() {
    let tree = Tree::new(&[("d/a", "a"), ("same", "s")]);
    let mut workspace = tree.open();
    workspace
        .move_path("d", "e", TREE)
        .and_then(|()| workspace.put("same", "s"))
        .unwrap();
    let pending = Vec::from_iter(workspace.pending());
    assert_eq!(
        Vec::from_iter(pending.iter().map(|entry| entry.0.to_str().unwrap())),
        ["d", "e", "e/a"]
    );
    let [
        (_, Pending::Deleted),
        (_, Pending::Dir),
        (_, Pending::File { content, .. }),
    ] = &pending[..]
    else {
        panic!("{pending:?}");
    };
    let mut bytes = Vec::new();
    content.write_to(&mut bytes).unwrap();
    assert_eq!(bytes, b"a");
}
