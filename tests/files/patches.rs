//! `apply_patch`: the forms that it reads, where it puts a hunk, and what it refuses.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Project, Ran};

const HEAD: &str = "--- a/f\n+++ b/f\n";
const TWICE: &str = "def a():\n    x = 1\n\ndef b():\n    y = 1\n    x = 1\n";

fn apply(project: &Project, patch: &str) -> Ran {
    project.feed(
        &["run", "-c", "apply_patch(sys.stdin.buffer.read().decode())"],
        patch,
    )
}

/// A patch of the file `f`, in the format that its first character tells.
fn whole(hunks: &str) -> String {
    match hunks.strip_prefix('*') {
        Some(hunks) => format!("*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch\n"),
        None if hunks.starts_with('@') => format!("{HEAD}{hunks}"),
        None => hunks.to_owned(),
    }
}

#[test]
fn a_hunk_goes_to_its_one_place() {
    let no_newline = "\\ No newline at end of file\n";
    for (before, hunks, after) in [
        ("0\n1\n2\n", "@@ -1,2 +1,2 @@\n 1\n-2\n+3\n", "0\n1\n3\n"),
        ("x\nx\nx\n", "@@ -2 +2 @@\n-x\n+y\n", "x\ny\nx\n"),
        (
            "0\na\nx\nb\nx\n",
            "@@ -1 +1 @@\n-a\n+A\n@@ -4 +4 @@\n-x\n+y\n",
            "0\nA\nx\nb\ny\n",
        ),
        (
            "a\nb\n",
            "@@ -2 +2 @@\n-b\n+B\n@@ -1 +1 @@\n-a\n+A\n",
            "A\nB\n",
        ),
        (
            "a\nb\nc\n",
            "@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@ -2,2 +2,2 @@\n b\n-c\n+C\n",
            "A\nb\nC\n",
        ),
        ("a\nb\n", "@@ -1,0 +2 @@\n+n\n", "a\nn\nb\n"),
        ("a\n\nb\n", "@@ -1,9 +1,9 @@\n a\n\n-b\n+c\n\n", "a\n\nc\n"),
        ("a\nb\n", "@@ -1 +1 @@\n-a\n+A\n-b\n+B", "A\nB\n"),
        ("a\n", "@@ -1 +1 @@\n-a\n+b\n    ", "b\n"),
        ("a\nb\n", "@@ ... @@\n-b\n+c\n", "a\nc\n"),
        ("a  \nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", "a  \nc\n"),
        ("-- a\n", "@@ -1 +1 @@\n--- a\n+++ b\n", "++ b\n"),
        ("a", "@@ -1 +1,2 @@\n a\n+b\n", "a\nb"),
        ("a", &format!("@@ -1 +1 @@\n-a\n{no_newline}+a\n"), "a\n"),
        ("a\n", &format!("@@ -1 +1 @@\n-a\n+b\n{no_newline}"), "b"),
        (
            "a\r\nb\nc\r\n",
            "@@ -1,3 +1,3 @@\n-a\n+A\n b\n c\n",
            "A\r\nb\nc\r\n",
        ),
        ("a\r\n", "@@ -1 +1 @@\n-a\r\n+a\n", "a\n"),
        ("a\n", "@@ -1 +1 @@\n-a\n+a\r\n", "a\r\n"),
        (
            "a\n",
            "\u{feff}--- a/f\r\n+++ b/f\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n",
            "b\n",
        ),
        (
            "a\n",
            "--- f.orig 2024-01-02 03:04:05\n+++ f\t2024-01-02\n@@ -1 +1 @@\n-a\n+b\n",
            "b\n",
        ),
        (
            "a\n",
            "diff --git f f\n--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b\n",
            "b\n",
        ),
        (
            "a\n",
            &format!("So:\n```diff\n{HEAD}@@ -1,2 +1,2 @@\n-a\n+b\n```\n- done\n"),
            "b\n",
        ),
        (
            "a\n",
            &format!(
                "From 1234567\n\n- why\n---\n f | 2 +-\n\n{HEAD}@@ -1,2 +1 @@\n-a\n+b\n-- \n2.47\n"
            ),
            "b\n",
        ),
        (
            "a\n",
            &format!("{HEAD}@@ -1,2 +1,2 @@\n-a\n+b\n{HEAD}@@ -1 +1 @@\n-b\n+c\n"),
            "c\n",
        ),
        (
            TWICE,
            "*@@ def a\n-    x = 1\n+    x = 2\n",
            &TWICE.replacen("x = 1", "x = 2", 1),
        ),
        (
            "class A:\n def f\n  x\nclass B:\n def f\n  x\n",
            "*@@ class B:\n@@  def f\n-  x\n",
            "class A:\n def f\n  x\nclass B:\n def f\n",
        ),
        ("x\nx\n", "*-x\n+y\n*** End of File\n", "x\ny\n"),
        ("x\nx\n", "*@@\n-x\n+1\n@@\n-x\n+2\n", "1\n2\n"),
        ("x\na\nx\n", "*@@\n a\n@@\n-x\n+y\n\n", "x\na\ny\n"),
        ("a\nx\nx\n", "*@@\n a\n+n\n@@\n-x\n x\n", "a\nn\nx\n"),
        ("a\n", "*@@\n+b\n", "a\nb\n"),
        ("a\nb\n", "*@@ -1,0 +2 @@\n+n\n", "a\nn\nb\n"),
        ("x\n\nz\n", "@@ -2,5 +2,6 @@\n+n\n \n", "x\nn\n\nz\n"),
        (
            "a\n\nb\n",
            "\n  --- a/f\n  +++ b/f\n  @@\n   a\n\n  -b\n  + c\n  ",
            "a\n\n c\n",
        ),
        ("a\n", "--- f\n\t+++ f\n\t@@ -1 +1 @@\n\t-a\n\t+b\n", "b\n"),
        (
            "a\n",
            " *** Begin Patch\n *** Update File: f\n -a\n +b\n *** End Patch",
            "b\n",
        ),
        (
            "a\n",
            "\n*** Update File: f\n-a\n+b\n    *** End Patch\n",
            "b\n",
        ),
        ("@@\na\n", "@@\n @@\n-a\n+b\n", "@@\nb\n"),
        (
            "a\n",
            "\n*** Delete File: f\n*** Add File: f\n+b\n\n+c\n\n*** End Patch",
            "b\n\nc\n",
        ),
        (
            "A\n @p\n def f\n  x\nB\n @p\n def f\n  x\n",
            "*@@ A\n@@ def f\n  @p\n  def f\n-  x\n",
            "A\n @p\n def f\nB\n @p\n def f\n  x\n",
        ),
        (
            "f(\n a\n):\n x\ng():\n x\n",
            "*@@ f(\n- x\n",
            "f(\n a\n):\ng():\n x\n",
        ),
        (
            "x\n[a]\n\nx\n[b]\nx\n",
            "*@@ [a]\n-x\n",
            "x\n[a]\n\n[b]\nx\n",
        ),
    ] {
        let project = Project::new(&[("f", before)]);
        let ran = apply(&project, &whole(hunks));
        assert_eq!(project.read("f"), after, "{hunks}\n{}", ran.stderr);
    }
}

#[test]
fn a_bad_patch_names_its_cause_and_changes_nothing_even_if_caught() {
    let git = "diff --git a/f b/f\n";
    for (before, hunks, cause) in [
        (
            "limit = 10\n",
            "@@ -1 +1 @@\n-limit = 11\n+x\n",
            "hunk 1 of f, at line 7 of the patch, fits nowhere\nthe nearest is line 1: \"limit = 10\"",
        ),
        ("\tx\n", "@@ -1 +1 @@\n-    x\n+y\n", "indentation"),
        (
            "a\n  x\n",
            "@@\n-x\n+y\n",
            "tabs against spaces)\nthe nearest is line 2: \"  x\"",
        ),
        ("a\n\tx", "@@\n-  x\n+y\n", "indentation"),
        (
            "max = 1\n",
            "@@\n-x = 1\n+y\n",
            "nowhere\nthe nearest is line 1: \"max = 1\"",
        ),
        ("a\rb\r", "@@ -1 +1 @@\n-a\n+x\n", "CR alone"),
        (
            TWICE,
            "@@ -4 +4 @@\n-    x = 1\n+    x = 2\n",
            "fits at lines 2, 6",
        ),
        (TWICE, "*@@\n-    x = 1\n", "fits at lines 2, 6"),
        (TWICE, "*@@ def c():\n-    x = 1\n", "no such line"),
        (TWICE, "*@@ def a():\n+    z = 1\n", "line of context"),
        ("b\n", "@@ -1 +1 @@\n-a\n+b\n", "applied already"),
        ("a\nb\n", "@@ -1 +1,2 @@\n a\n+b\n", "applied already"),
        ("y\n-\nx\n", "@@ -1 +1 @@\n-x\n+y\n", "applied already"),
        (
            "def a\n y\ndef b\n x\n",
            "*@@ def a\n- x\n+ y\n",
            "applied already",
        ),
        (
            "a\nb\n",
            "@@ -1,2 +1 @@\n-a\n-b\n+c\n@@ -2 +1 @@\n-b\n+d\n",
            "overlaps hunk 1",
        ),
        ("a\n", "@@ -9,0 +9 @@\n+x\n", "no place"),
        (
            "a\nb\nc\n",
            "@@ -1,3 +1,3 @@\n-a\n+A\nb\n-c\n+C\n",
            "line 10 of the patch: each line",
        ),
        ("a\nb\nc\n", "@@ -1 +1 @@\n-a\n+A\nb\n-c\n+C\n", "each line"),
        (
            "a\nb\n",
            "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n",
            "does not delete",
        ),
        (
            "a\n",
            "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+b\n",
            "f exists",
        ),
        (
            "a\n",
            "--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n",
            "there is no file g",
        ),
        (
            "a\n",
            "--- a/f\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n",
            "two files",
        ),
        ("a\n", git, "no hunk for it"),
        (
            "a\n",
            &format!("{git}deleted file mode 100644\n"),
            "does not delete",
        ),
        (
            "a\n",
            "--- /dev/null\n+++ g\n@@\n+a\nb\n",
            "each line of a hunk",
        ),
        (
            "a\n",
            "--- /dev/null\n+++ g\n@@ -0,0 +1 @@\nb\n",
            "each line of a hunk",
        ),
        (
            "a\n",
            "--- /dev/null\n+++ g\n@@\n+a\n b\n",
            "each line of a new file",
        ),
        ("a\n```\nb\n", "@@\n-a\n```\n-b\n", "outside any hunk"),
        ("a\nFrom x\nb\n", "@@\n-a\nFrom x\n-b\n", "each line"),
        (
            "a\nb\n",
            "@@ -1 +0,0 @@\n-a\n\nand\n-b\n",
            "outside any hunk",
        ),
        (
            "a\n",
            "@@\n-a\n\n*** Delete File: new\n",
            "outside any hunk",
        ),
        ("a\nb\n", "*-a\n*** End Patch\n@@\n-b\n", "outside any hunk"),
        (
            "@p\ndef a\n x\n@p\ndef b\n x\n",
            "*@@ def a\n-@p\n+@q\n",
            "fits at lines 1, 4",
        ),
        ("a\n", "*@@\n", "no hunk for it"),
        ("a\n", "diff --git a/l b/l\nnew file mode 120000\n", "links"),
        (
            "a\n",
            &format!("{git}Binary files a/f and b/f differ\n"),
            "--binary",
        ),
        (
            "a\n",
            &format!("{git}index 1..2\nGIT binary patch\ndelta 4\n"),
            "delta",
        ),
        (
            "a\n",
            &format!("{git}index 1..2\nGIT binary patch\nliteral 4\n"),
            "not the file",
        ),
        (
            "a\n",
            "diff -c f f\n*** f\n--- f\n***************\n",
            "diff -u",
        ),
        ("a\n", "*-a\n+b\n*** Add File: g\n+x\ny\n", "each line"),
        (
            "a\n",
            "*-a\n+b\n*** End Patch\n*** Delete File: f\n*** Begin Patch\n*** Delete File: f\n",
            "no file f",
        ),
    ] {
        let project = Project::new(&[("f", before)]);
        let patch = match hunks.starts_with('*') {
            true => whole(hunks).replacen("*** Update", "*** Add File: new\n+x\n*** Update", 1),
            false => format!(
                "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\n{}",
                whole(hunks)
            ),
        };
        let program = "try:\n    apply_patch(sys.stdin.buffer.read().decode())\nexcept ValueError as error:\n    print(error)";
        project
            .feed(&["run", "-c", program], &patch)
            .exits(0)
            .says(cause);
        assert_eq!(
            Vec::from_iter(project.files()),
            [("f".to_owned(), before.into())],
            "{patch}"
        );
    }
    let project = Project::new(&[]);
    apply(&project, "nothing").exits(1).says("changes no file");
    apply(&project, "*** Begin Patch\n*** Add File: a\n+cut")
        .exits(1)
        .says("End Patch");
}

#[test]
fn what_is_tolerated_is_warned_of() {
    let project = Project::new(&[("f", "a \nb\n")]);
    let ran = apply(&project, &whole("@@ -1,5 +1,5 @@\n a\n-b\n+c\n"));
    ran.exits(0).says("counts are wrong").says("ignored spaces");
}

#[test]
fn a_file_keeps_its_form() {
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (before, after) in [
        (
            b"\xef\xbb\xbfa\r\nb\r\n".to_vec(),
            b"\xef\xbb\xbfn\r\na\r\nb\r\n".to_vec(),
        ),
        (utf16("\u{feff}a\r\nb"), utf16("\u{feff}n\r\na\r\nb")),
        (b"a\nb\ncaf\xe9\n".to_vec(), b"n\na\nb\ncaf\xe9\n".to_vec()),
    ] {
        let project = Project::new(&[]);
        project.write("f", before);
        apply(&project, &whole("@@ -1,2 +1,3 @@\n+n\n a\n b\n")).exits(0);
        assert_eq!(project.files()["f"], after);
    }
}

#[test]
fn gits_headers_move_copy_and_set_modes_within_an_exact_footprint() {
    let project = Project::new(&[("d/a", "1\n"), ("d/é x", "2\n"), ("d/gone", "")]);
    let patch = "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+A\n\
                 diff --git a/a b/c\ncopy from a\ncopy to c\n\
                 diff --git \"a/\\303\\251 x\" b/e/y z\nrename from \"\\303\\251 x\"\nrename to e/y z\n\
                 diff --git a/gone b/gone\ndeleted file mode 100644\n\
                 diff --git a/em pty b/em pty\nnew file mode 100644\n";
    let param = format!("p={patch}");
    let flags = [
        "-c",
        "print(apply_patch(p))",
        "--cwd",
        "d",
        "--param",
        &param,
    ];
    let grade = project
        .scantpy(&[&["grade", "--json"], &flags[..]].concat())
        .json();
    assert_eq!(
        grade["writes"],
        json!(["d/a", "d/c", "d/e/y z", "d/em pty", "d/gone", "d/é x"])
    );
    (project.scantpy(&[&["run"], &flags[..]].concat()))
        .prints("['c', 'a', 'é x', 'e/y z', 'gone', 'em pty']\n");
    let files = Vec::from_iter(
        project
            .files()
            .into_iter()
            .map(|(path, bytes)| path + " " + str::from_utf8(&bytes).unwrap()),
    );
    assert_eq!(files, ["d/a A\n", "d/c 1\n", "d/e/y z 2\n", "d/em pty "]);
    assert_ne!(
        project.path("d/a").metadata().unwrap().permissions().mode() & 0o100,
        0
    );
}

#[test]
fn a_patch_stays_within_the_root_and_the_limits() {
    let project = Project::new(&[("f", &"x\n".repeat(20_000))]);
    for path in ["../out", ".git/config"] {
        apply(
            &project,
            &format!("*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"),
        )
        .exits(4);
    }
    let program = r"apply_patch('--- f\n+++ f\n' + ('@@\n' + ' x\n' * 50 + '-x\n') * 2000)";
    project
        .run(program, &["--max-steps", "2000000"])
        .says("max_steps");
    project.write("f", format!("x{}\n", " ".repeat(5_000_000)));
    let program = r"apply_patch('--- f\n+++ f\n' + '@@ -1 +1 @@\n x\n+y\n' * 20000)";
    project.run(program, &[]).says("overlaps");
    project.write("f", b"caf\xe9\n");
    apply(&project, &whole("@@\n café\n+€\n"))
        .exits(1)
        .says("use edit_file");
}

/// Random edits, as `--dry-run` shows them, give the same bytes when that diff is applied.
#[test]
fn scantpys_own_diffs_apply() {
    const PIECES: [&[u8]; 10] = [
        b"a\n", b"a\n", b"b\n", b"c \n", b"\n", b"d\r\n", b"-- e\n", b"f", b"g\n", b"h\n",
    ];
    const STARTS: [&[u8]; 6] = [b"", b"", b"", b"", b"\xef\xbb\xbf", b"\xe9\0"];
    let mut random = fastrand::Rng::with_seed(17);
    let (ours, theirs) = (
        Project::new(&[("old", "1\n")]),
        Project::new(&[("old", "1\n")]),
    );
    let mut program =
        "move_file('old', 'new\\t')\nset_mode('0', '+x')\ndelete_file('1')\n".to_owned();
    for name in 0..300 {
        let mut pieces =
            Vec::from_iter((0..random.usize(..30)).map(|_| PIECES[random.usize(..10)]));
        pieces.insert(0, STARTS[random.usize(..6)]);
        let is_crlf = random.usize(..5) == 0;
        let content = |pieces: &[&[u8]]| {
            let bytes = pieces.concat().into_iter();
            Vec::from_iter(bytes.flat_map(|byte| {
                if is_crlf && byte == b'\n' {
                    vec![b'\r', byte]
                } else {
                    vec![byte]
                }
            }))
        };
        for project in [&ours, &theirs] {
            project.write(&name.to_string(), content(&pieces));
        }
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..pieces.len());
            pieces[at] = if random.bool() {
                b""
            } else {
                PIECES[random.usize(..10)]
            };
        }
        if name > 1 {
            program += &format!(
                "write_file('{name}', b'{}')\n",
                content(&pieces).escape_ascii()
            );
        }
    }
    let diff = theirs.run(&program, &["--dry-run"]).exits(0).stdout;
    theirs.run(&program, &[]).exits(0);
    apply(&ours, &diff).exits(0);
    for (path, bytes) in theirs.files() {
        let own = std::fs::read(ours.path(&path)).unwrap();
        assert_eq!(
            own.escape_ascii().to_string(),
            bytes.escape_ascii().to_string(),
            "{path}"
        );
    }
    assert_eq!(ours.files().len(), theirs.files().len());
}
