//! The code tools. Each has a table in `code/`, which covers every language.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::support::{Project, repository};

const EXTENSIONS: [&str; 8] = ["py", "js", "ts", "tsx", "rs", "go", "java", "c"];

#[derive(Deserialize)]
struct Table {
    /// It gets `path` and `args`.
    program: String,
    case: Vec<Case>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    path: String,
    args: Vec<String>,
    program: Option<String>,
    before: String,
    after: Option<String>,
    prints: String,
    warns: Option<String>,
    fails: Option<String>,
}

/// The ways in which a file is saved. Each gives the same result.
const FORMS: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| text.replace('\n', "\r").into(),
    |text| {
        Vec::from_iter(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        )
    },
];

fn run_table(tool: &str) {
    let text = std::fs::read_to_string(repository(&format!("tests/cli/code/{tool}.toml")));
    let table: Table = toml::from_str(&text.unwrap()).unwrap();
    let mut missing = BTreeSet::from(EXTENSIONS);
    for case in &table.case {
        let extension = case.path.rsplit('.').next().unwrap();
        missing.remove(if extension == "jsx" { "js" } else { extension });
        let path = format!("path={}", case.path);
        let args = format!("args={}", serde_json::json!(case.args));
        let program = case.program.as_ref().unwrap_or(&table.program);
        // A last line with no ending does not show what the other endings are.
        let forms = if case.before.contains('\n') {
            &FORMS[..]
        } else {
            &FORMS[..1]
        };
        for (number, form) in forms.iter().enumerate() {
            let project = Project::new(&[]);
            project.write(&case.path, form(&case.before));
            let ran = project.run(program, &["--param", &path, "--param-json", &args]);
            let shown = format!("form {number} of {case:#?}\n{ran:#?}");
            assert_eq!(ran.code, i32::from(case.fails.is_some()), "{shown}");
            // As in `read_file`, a lone CR is shown as it is.
            let prints = if number == 2 {
                ran.stdout.replace("\\r", "\\n")
            } else {
                ran.stdout.clone()
            };
            assert_eq!(prints, case.prints, "{shown}");
            match case.fails.as_ref().or(case.warns.as_ref()) {
                Some(words) => assert!(ran.stderr.contains(words), "{shown}"),
                None => assert!(!ran.stderr.contains("warning"), "{shown}"),
            }
            let after = form(case.after.as_ref().unwrap_or(&case.before));
            assert!(project.files()[&case.path] == after, "{shown}");
        }
    }
    assert!(missing.is_empty(), "{tool} has no case for {missing:?}");
}

#[test]
fn outline() {
    run_table("outline");
}

#[test]
fn find_code() {
    run_table("find_code");
}

#[test]
fn replace_code() {
    run_table("replace_code");
}

#[test]
fn rename_symbol() {
    run_table("rename_symbol");
}

#[test]
fn replace_definition() {
    run_table("replace_definition");
}

#[test]
fn mixed_endings_and_legacy_bytes_stay() {
    let project = Project::new(&[]);
    project.write(
        "a.py",
        b"# caf\xe9 cr\xe8me\nf(1)\r\ndef g():\r\n    pass\r\nf(2)\n",
    );
    let program = r"
replace_code('a.py', 'f($A)', 'h(\n$A)')
replace_definition('a.py', 'g', 'def g():\n    return h')
rename_symbol('a.py', 'h', 'k')";
    project.run(program, &[]).exits(0);
    let after = b"# caf\xe9 cr\xe8me\nk(\r\n1)\r\ndef g():\r\n    return k\r\nk(\n2)\n";
    assert_eq!(project.files()["a.py"], after);
    let ran = project.run("rename_symbol('a.py', 'k', 'ñ')", &[]);
    ran.exits(1).says("edit_file takes encoding=");
}

#[test]
fn find_code_walks_as_search_does() {
    let project = Project::new(&[
        (".gitignore", "out/\n"),
        ("out/made.py", "f(0)\n"),
        ("src/a.py", "f(1)\ndef g(): pass\n"),
        ("src/b.ts", "f(2)\n"),
        ("src/c.tsx", "f(3)\n"),
        ("src/tool", "f(4)\n"),
        ("top.py", "f(5)\n"),
    ]);
    let found = |call: &str, flags: &[&str], expected: &str| {
        let program =
            format!("{call}\nprint(*[m.file for m in found.matches], found.files_skipped)");
        project
            .run(&program, flags)
            .prints(&format!("{expected}\n"))
            .omits("warning");
    };
    let all = "found = find_code('f($A)')";
    found(
        all,
        &["--kit", "read"],
        "src/a.py src/b.ts src/c.tsx top.py []",
    );
    found(all, &["--read", "src/*.py"], "src/a.py []");
    found(all, &["--cwd", "src"], "a.py b.ts c.tsx []");
    for (arguments, expected) in [
        ("'f($A)', 'out'", "out/made.py []"),
        ("'f($A)', include='*.ts'", "src/b.ts []"),
        ("'f($A)', language='typescript'", "src/b.ts src/c.tsx []"),
        ("'f($A)', 'src/tool', language='py'", "src/tool []"),
        ("'f($A)', include='tool', language='python'", "src/tool []"),
        ("'def $F(): $$$'", "src/a.py ['src/b.ts', 'src/c.tsx']"),
    ] {
        found(&format!("found = find_code({arguments})"), &[], expected);
    }
    let pending = format!("delete_dir('src', recursive=True)\nwrite_file('n.py', 'f(6)')\n{all}");
    found(&pending, &[], "n.py top.py []");
}

#[test]
fn a_pattern_that_is_not_code_is_an_error_in_each_language() {
    for extension in EXTENSIONS {
        let path = format!("a.{extension}");
        let project = Project::new(&[(&path, "")]);
        for pattern in [
            "",
            "f(",
            "f($A",
            "$A +",
            ")",
            "$$$A",
            "f(); g();",
            "def $A $B(1)",
        ] {
            let ran = project.run(&format!("find_code({pattern:?})"), &[]);
            assert!(
                ran.code == 1 && ran.stderr.contains("send($A, $$$REST)"),
                "{pattern} in {path}: {ran:?}"
            );
        }
    }
}

#[test]
fn deep_code_needs_no_stack() {
    let deep = format!("{}1", "-".repeat(20_000));
    let text = format!("def f():\n    return g({deep}, {deep})\n");
    let program = "print(replace_code('a.py', 'g($A, $A)', 'h($A)'), rename_symbol('a.py', 'h', 'k'), len(outline('a.py')))";
    let project = Project::new(&[("a.py", &text)]);
    project.run(program, &[]).prints("1 1 1\n");
    let ran = project.run("find_code('(' * 500 + '$A' + ')' * 500)", &[]);
    ran.exits(1).says("nests more than 64 deep");
}

#[test]
fn costly_work_ends() {
    let nested = format!("{}1{}\n", "f(0, ".repeat(28), ")".repeat(28));
    let project = Project::new(&[("a.py", &nested), ("b.py", &"x = [1, 2]\n".repeat(5_000))]);
    let doubling = "find_code('f($$$, ' * 28 + '1' + ')' * 28, 'a.py')";
    project
        .run(doubling, &[])
        .exits(1)
        .says("takes too long to match at line 1");
    let growing = "replace_code('a.py', 'f(0, $A)', 'g($A, $A)')";
    project
        .run(growing, &["--max-memory", "2MiB"])
        .says("max_memory");
    project
        .run("outline('b.py')", &["--max-steps", "10000"])
        .says("max_steps");
    for unit in ["a<", "(a) - "] {
        project.write("A.java", unit.repeat(2_001));
        project
            .run("outline('A.java')", &[])
            .exits(1)
            .says("nests more than 2000 deep");
    }
    project
        .run("outline('b.py')", &["--max-memory", "2MiB"])
        .says("max_memory");
    project.write("c.py", "#".repeat(17 << 20));
    project
        .run("outline('c.py')", &[])
        .exits(1)
        .says("larger than 16MiB");
}

#[test]
fn kits_and_programs_keep_these_names_for_their_own() {
    let kit = "name = 'own'\nextends = 'edit'\n[tool.outline]\ndescription = 'Ours.'\nprogram = 'own.py'\n";
    let project = Project::new(&[("own.toml", kit), ("own.py", "'ours'")]);
    project
        .run("print(outline())", &["--kit", "own.toml"])
        .prints("ours\n");
    let program = "def rename_symbol(x): return x\nfind_code = lambda: 2\nprint(rename_symbol(1), find_code(), outline)";
    let ran = project.run(program, &["--param", "outline=3"]);
    ran.prints("1 2 3\n").omits("warning");
}
