//! `check_syntax`: an edit that breaks a file which parsed before it.

use crate::support::Project;

const STRICT: &str = "name = 'k'\nextends = 'edit'\ncheck_syntax = 'error'\n";
const BREAK: &str = "edit_file('a.py', '1)', '1')";

/// A path, its text, a text with one fault, and how the warning places that.
const FILES: [(&str, &str, &str, &str); 18] = [
    (
        "macros.c",
        "API int f(void) {\n  each(x) { g(')'); }\n}\n",
        "API int f(void) {\n  each(x) { g(')'; }\n}\n",
        "macros.c:2: unmatched '(', in `each(x) { g(')'; }`",
    ),
    (
        "capitals.c",
        "int a = f(MAX);\n",
        "int a = f(MAX;\n",
        "capitals.c:1: unmatched '('",
    ),
    (
        "far.js",
        "if (a) {\n}\nb;\nc;\nd;\ne;\n",
        "if (a) {\nb;\nc;\nd;\ne;\n",
        "far.js:5: missing '}', in `e;`; the edit is at line 2",
    ),
    (
        "a.py",
        "if a:\n    b()\n",
        "if a:\nb()\n",
        "a.py:2: expected an indented block, in `b()`",
    ),
    (
        "b.py",
        "x = 1\nf(1)\n",
        "x = 1\nf(1\n",
        "b.py:2: '(' was never closed, in `f(1`",
    ),
    (
        "a.js",
        "let a;\nf(<b/>);\n",
        "let a;\nf(<b/>;\n",
        "a.js:2: missing ')', in `f(<b/>;`",
    ),
    (
        "a.ts",
        "let a;\nlet b: T = 1;\n",
        "let a;\nlet b: = = 1;\n",
        "a.ts:2: ",
    ),
    (
        "a.tsx",
        "let a;\nf(<b>{c}</b>);\n",
        "let a;\nf(<b>{c</b>);\n",
        "a.tsx:2: ",
    ),
    (
        "a.rs",
        "fn f() {\n    let a = 1;\n}\n",
        "fn f() {\n    let a = 1\n}\n",
        "a.rs:2: missing ';', in `let a = 1`",
    ),
    (
        "a.go",
        "package a\nvar b = f(1)\n",
        "package a\nvar b = f(1))\n",
        "a.go:2: ",
    ),
    (
        "A.java",
        "class A {\n  int b;\n}\n",
        "class A {\n  int b\n}\n",
        "A.java:2: missing ';', in `int b`",
    ),
    (
        "a.c",
        "int a;\nint b = f(1);\n",
        "int a;\nint b = f(1;\n",
        "a.c:2: missing ')', in `int b = f(1;`",
    ),
    (
        "a.json",
        "{\n\"a\": 1\n}\n",
        "{\n\"a\": 1,\n}\n",
        "a.json:2: trailing comma, in `\"a\": 1,`",
    ),
    (
        "b.json",
        "// why\n[1, 2]\n",
        "// why\n[1 2]\n",
        "b.json:2: ",
    ),
    ("a.jsonl", "[1]\n[2]\n", "[1]\n[2\n", "a.jsonl:2: "),
    (
        "a.toml",
        "a = 1\nb = 2\n",
        "a = 1\na = 2\n",
        "a.toml:2: duplicate key, in `a = 2`",
    ),
    (
        "a.yaml",
        "a: !Ref b\nc: d\n",
        "a: !Ref b\nc: d: e\n",
        "a.yaml:2: ",
    ),
    (
        "c.py",
        "x = 1\n",
        "\0\0\0\u{1}",
        "c.py:1: it is no longer text",
    ),
];

fn write(path: &str, text: &str) -> String {
    format!("write_file('{path}', {})", serde_json::json!(text))
}

#[test]
fn each_language_and_format_warns_with_the_line_and_its_text() {
    for (path, sound, broken, place) in FILES {
        let project = Project::new(&[(path, sound)]);
        let longer = format!("{sound}\n");
        let sound_edit = project.run(&write(path, &longer), &[]);
        sound_edit.exits(0).omits("warning");
        let warning = format!("warning: the edit breaks the syntax of {place}");
        project
            .run(&write(path, broken), &[])
            .exits(0)
            .says(&warning);
        assert_eq!(project.read(path), broken);
        let still_broken = project.run(&write(path, &format!("{broken}\n")), &[]);
        still_broken.exits(0).omits("warning");
    }
}

#[test]
fn sound_code_that_a_grammar_lacks_passes() {
    for (path, text) in [
        ("a.tsx", "<a href=\"?a=1&b=2\">R&D</a>;\n"),
        (
            "a.ts",
            "export type * from 'a';\nf<typeof import('a')>();\n",
        ),
        ("a.rs", "unsafe extern \"C\" { pub safe fn f(); }\n"),
        (
            "a.c",
            "void f() {\n  for_each(p, all) {\n    g();\n  }\n}\n",
        ),
        ("b.c", "API int f(int a UNUSED);\n"),
        (
            "a.h",
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f();\n#ifdef __cplusplus\n}\n#endif\n",
        ),
    ] {
        let project = Project::new(&[(path, "\n")]);
        project
            .run(&write(path, text), &[])
            .exits(0)
            .omits("warning");
    }
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let text = "x = 'é'\nf(1)\n";
    let wide = format!("\u{feff}{text}");
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.trim_end().into(),
        wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        wide.into_bytes(),
        b"# coding: latin-1 \xe9\nf(1)\n".to_vec(),
    ] {
        let project = Project::new(&[]);
        project.write("a.py", bytes);
        let ran = project.run(BREAK, &[]).exits(0);
        ran.says("a.py:2: '(' was never closed, in `f(1`");
    }
}

#[test]
fn the_kit_makes_it_an_error_or_turns_it_off() {
    let project = Project::new(&[("a.py", "f(1)\n"), ("k.toml", STRICT)]);
    project.write("child.toml", "name = 'c'\nextends = 'k.toml'\n");
    project.write("off.toml", STRICT.replace("error", "off"));
    project.write("bad.toml", STRICT.replace("error", "eror"));
    let before = project.files();
    let program = format!("write_file('b.txt', 'b')\n{BREAK}");
    for flags in [
        &["--kit", "k.toml"][..],
        &["--kit", "child.toml", "--dry-run"],
    ] {
        let ran = project.run(&program, flags).exits(1);
        ran.says("the edit breaks the syntax of a.py:1")
            .says("no files were changed");
    }
    let said = project.run(&program, &["--kit", "k.toml", "--json"]).json();
    assert_eq!(said["error"]["type"], "BrokenSyntax");
    assert_eq!(project.files(), before);
    project
        .run(BREAK, &["--kit", "bad.toml"])
        .exits(2)
        .says("did you mean `error`");
    project
        .run(BREAK, &["--kit", "off.toml"])
        .exits(0)
        .omits("warning");
}

#[test]
fn shell_edits_are_checked_and_never_passed_to_the_real_program() {
    let line = ["run", "--shell", "-c", "sed -i 's/)//' a.py"];
    let words = ["stand-in", "--quiet", "--", "sed", "-i", "s/)//", "a.py"];
    for args in [&line[..], &words] {
        let project = Project::new(&[("a.py", "f(1)\n"), ("k.toml", STRICT)]);
        let strictly = [&args[..1], &["--kit", "k.toml"], &args[1..]].concat();
        project
            .scantpy(&strictly)
            .exits(1)
            .says("breaks the syntax of a.py:1");
        assert_eq!(project.read("a.py"), "f(1)\n");
        let ran = project.scantpy(args).exits(0);
        ran.says("warning: the edit breaks the syntax of a.py:1");
    }
}

#[test]
fn only_the_end_of_the_run_counts_and_a_move_is_followed() {
    for (program, warns) in [
        (
            "edit_file('a.py', '1)', '1')\nedit_file('a.py', '1', '2)')",
            false,
        ),
        ("write_file('new.py', 'f(')", false),
        ("move_file('a.py', 'b.json')", false),
        (
            "move_file('a.py', 'b.txt')\nedit_file('b.txt', ')', '')",
            false,
        ),
        (
            "move_file('a.py', 'b.py')\nedit_file('b.py', ')', '')",
            true,
        ),
        (
            "write_file('t', 'f(')\ndelete_file('a.py')\nmove_file('t', 'a.py')",
            true,
        ),
    ] {
        let project = Project::new(&[("a.py", "f(1)\n")]);
        let said = project.run(program, &["--json"]).exits(0).json();
        let warnings = said["warnings"].to_string();
        assert_eq!(warnings.contains("breaks the syntax"), warns, "{program}");
    }
}

#[test]
fn nothing_is_told_of_a_file_that_may_not_be_read() {
    let kit = format!("{STRICT}read = ['!s.json']\n");
    let project = Project::new(&[("s.json", "[\"secret\"]"), ("k.toml", &kit)]);
    let ran = project.run("append_file('s.json', ']')", &["--kit", "k.toml"]);
    ran.exits(0).omits("secret").omits("syntax");
}

#[test]
fn a_long_line_and_a_long_list_are_cut() {
    let project = Project::new(&[]);
    let numbers = "1,".repeat(5000);
    for index in 0..25 {
        project.write(
            &format!("{index:02}.json"),
            format!("[{numbers}7,{numbers}2]"),
        );
    }
    let program = "for n in range(25): edit_file(f'{n:02}.json', '7', '\"\\x1b')";
    let said = project.run(program, &["--json"]).exits(0).json();
    let warnings = said["warnings"].as_array().unwrap();
    assert_eq!(warnings.len(), 11);
    assert_eq!(warnings[10], "the edit breaks the syntax of 15 more files");
    let first = warnings[0].as_str().unwrap();
    assert!(
        first.contains("00.json:1: ") && first.len() < 300,
        "{first}"
    );
    assert!(
        first.contains("`…") && first.contains("1,\"\\u{1b},1"),
        "{first}"
    );
}

#[test]
fn a_file_past_the_limit_is_named_only_under_a_strict_kit() {
    let large = format!("f(1)\n{}", "#\n".repeat(2 << 20));
    let project = Project::new(&[("a.py", &large), ("k.toml", STRICT)]);
    let ran = project.run(BREAK, &["--kit", "k.toml"]).exits(0);
    ran.says("warning: the syntax of a.py was not checked");
    project.write("a.py", large);
    project.run(BREAK, &[]).exits(0).omits("warning");
}
