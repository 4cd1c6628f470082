//! `scantpy fix` and `--fix`. `tests/peers/test_fix.py` runs the same corpus against CPython.

use std::fmt::Write;

use crate::support::{Project, files_in, repository};

#[test]
fn the_corpus_is_rewritten_for_good_with_its_comments_and_a_tight_footprint() {
    let project = Project::new(&[]);
    let root = project.root().to_str().unwrap();
    for (topic, content) in files_in(&repository("tests/fix/corpus")) {
        let mut shown = String::new();
        let content = String::from_utf8(content).unwrap().replace("/ROOT", root);
        for case in content.split("#### ").skip(1) {
            let (name, program) = case.split_once('\n').unwrap();
            let fixed = project.scantpy(&["fix", "-c", program]).exits(0).stdout;
            project.scantpy(&["fix", "-c", &fixed]).prints(&fixed);
            for (_, comment) in program.lines().filter_map(|line| line.split_once("# ")) {
                assert!(
                    fixed.contains(comment.split('"').next().unwrap()),
                    "{name}: {comment}"
                );
            }
            let grade = project
                .scantpy(&["grade", "--json", "-c", &fixed])
                .exits(0)
                .json();
            write!(shown, "#### {name}: writes {}\n{fixed}", grade["writes"]).unwrap();
        }
        insta::assert_snapshot!(topic.trim_end_matches(".txt"), shown.replace(root, "/ROOT"));
    }
}

#[test]
fn a_receiver_gets_the_brackets_that_it_needs() {
    let project = Project::new(&[]);
    for (program, output) in [
        ("print(getattr(1, 'real'))", "1\n"),
        ("print(getattr(10000000000000000000, 'imag', 2))", "0\n"),
        ("x = getattr('a'\n  'b', 'upper')()\nprint(x)", "AB\n"),
        ("x = getattr('a'\n  .upper(), 'lower')()\nprint(x)", "a\n"),
        ("print(f\"{getattr({n for n in [3]}, 'pop')()}\")", "3\n"),
        ("print(getattr(2, 'real')if 1 else 0)", "2\n"),
    ] {
        project.run(program, &["--fix"]).prints(output);
    }
}

#[test]
fn the_advice_for_a_folder_named_like_a_file_can_be_followed() {
    let project = Project::new(&[("pkg/a", "1"), ("next.js/b", "2")]);
    let run = |call: &str| project.run(&format!("import os, shutil\n{call}"), &["--fix"]);
    for call in [
        "shutil.move('pkg', 'next.js')",
        "os.rename('next.js', 'web')",
    ] {
        run(call).exits(1).says("strings that end in `/`");
    }
    run("shutil.copy('pkg', 'next.js')")
        .exits(1)
        .says("shutil.copytree");
    run("shutil.move('pkg/', 'next.js/')").exits(0);
    run("os.rename('next.js/', 'web/')").exits(0);
    assert_eq!(
        [project.read("web/pkg/a"), project.read("web/b")],
        ["1", "2"]
    );
}

#[test]
fn an_import_that_only_a_type_checker_runs_is_dropped() {
    let project = Project::new(&[]);
    let start = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from app import User\n";
    let run = |rest: &str| project.run(&format!("{start}{rest}"), &["--fix"]);
    run("n: User = 1\nprint(n)").prints("1\n");
    for rest in ["print(User)", "else:\n    import app", "import app"] {
        run(rest).exits(3).says("the module `app`");
    }
}

#[test]
fn an_error_points_at_the_line_that_was_written() {
    let program =
        "import os\nimport re\n\nn = 0\nwhile n < 2:\n    n += 1\nos.remove(\n    'none')\n";
    let ran = Project::new(&[]).run(program, &["--fix"]).exits(1);
    ran.says("line 7,").says("os.remove(").omits("range(");
}

#[test]
fn a_tool_that_the_kit_lacks_is_reported_at_the_call_that_needs_it() {
    let ran = Project::new(&[]).run(
        "import os\nx = 1; os.remove('a')",
        &["--fix", "--kit", "read", "--json"],
    );
    let found = &ran.exits(3).json()["grade"]["diagnostics"][0];
    assert_eq!(
        (&found["code"], &found["line"], &found["column"]),
        (&"tool-not-in-kit".into(), &2.into(), &8.into())
    );
}

#[test]
fn a_program_saved_on_windows_is_fixed_like_any_other() {
    let project = Project::new(&[(
        "p.py",
        "\u{feff}import os\r\nif os.path.exists('é'):\r\n\tpass",
    )]);
    project
        .scantpy(&["fix", "p.py"])
        .prints("if exists('é'):\n\tpass");
}

#[test]
fn globs_see_ignored_files_and_stay_inside_the_read_scope() {
    let project = Project::new(&[
        (".gitignore", "a.py"),
        ("a.py", ""),
        (".b.py", ""),
        ("secret/c.py", ""),
    ]);
    let program = "import glob\nprint(glob.glob('./**/*.py', recursive=True))";
    project
        .run(program, &["--fix"])
        .prints("['./a.py', './secret/c.py']\n");
    project
        .run(program, &["--fix", "--read", "*"])
        .prints("['./a.py']\n");
}

#[test]
fn a_folder_with_the_name_of_a_file_is_not_moved_in_silence() {
    let project = Project::new(&[("next.js/a", "")]);
    let ran = project.run("import os\nos.rename('next.js', 'b')", &["--fix"]);
    ran.exits(1)
        .says("IsADirectoryError")
        .says("recursive=True");
}

#[test]
fn a_hidden_mark_is_not_dropped_in_silence() {
    for (write, is_dropped) in [
        ("open('a', 'wb').write(s.encode())", true),
        ("open('b', 'w').write(s)\nos.replace('b', 'a')", true),
        ("open('a', 'w').write(s)", false),
    ] {
        let project = Project::new(&[("a", "\u{feff}old\n")]);
        let program = format!("import os\ns = open('a').read().upper()\n{write}");
        let ran = project.run(&program, &["--fix"]).exits(0);
        assert_eq!(project.read("a") == "OLD\n", is_dropped);
        assert_eq!(ran.stderr.contains("mark of a was hidden"), is_dropped);
    }
}

#[test]
fn a_script_knows_its_own_file_and_the_grade_follows_it() {
    let script = "import os\nfrom pathlib import Path\nos.chdir('scripts')\n\
                  (Path(__file__).parent.parent / 'v').write_text(os.path.basename(__file__))";
    let project = Project::new(&[("scripts/bump.py", script)]);
    let grade = project.scantpy(&["grade", "--fix", "--json", "scripts/bump.py"]);
    assert_eq!(grade.exits(0).json()["writes"], serde_json::json!(["v"]));
    let run = ["run", "--fix", "scripts/bump.py"];
    project.scantpy(&run).exits(0);
    assert_eq!(project.read("v"), "bump.py");
    project
        .feed(&["run", "--fix", "-"], "print(__file__)")
        .prints("<stdin>\n");
    let ran = project.scantpy(&["run", "--fix", "-c", "print(__file__)"]);
    ran.exits(3).says("is not a file");
}

#[test]
fn what_would_go_wrong_after_a_rewrite_is_refused() {
    for (program, says) in [
        ("os.chdir('a'); read_file('b')", "calls `os.chdir`"),
        ("os.chdir('a'); m = os.path", "cannot be a value"),
        ("list(map(os.chdir, ['a']))", "unless it is called here"),
        ("import tempfile; tempfile.mkstemp()", "renamed over"),
        ("os.write(1, b'x')", "tempfile.mkstemp"),
        ("getattr(os, 'system')", "os.system"),
        ("print(os.stat('a'))", "a field of its result"),
        ("s = os.stat('a'); s.st_mtime", "a file's times"),
        ("os.access('a', os.X_OK)", "st_mode & 0o100"),
    ] {
        let ran = Project::new(&[]).run(program, &["--fix"]);
        ran.exits(3).says(says);
    }
}
