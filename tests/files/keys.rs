//! `get_key`, `set_key` and `delete_key`.
//!
//! In the tables of `keys/`, `=== NAME` starts a file, and each `>>> PROGRAM` after it runs on that file as `p`.
//! Then comes what the file must hold, or `!!! TEXT` of the error.

use crate::support::Project;

/// Ways to save a text.
const FORMS: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| text.strip_suffix('\n').unwrap_or(text).into(),
    |text| {
        Vec::from_iter(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        )
    },
];

fn check(table: &str) {
    for file in table.split("=== ").skip(1) {
        let (name, rest) = file.split_once('\n').unwrap();
        let mut parts = rest.split(">>> ");
        let before = parts.next().unwrap();
        for (program, after) in parts.map(|part| part.split_once('\n').unwrap()) {
            let program = format!("p = '{name}'\n{program}");
            if let Some(error) = after.strip_prefix("!!! ") {
                let project = Project::new(&[(name, before)]);
                project.run(&program, &[]).exits(1).says(error.trim_end());
                assert_eq!(project.read(name), before);
                continue;
            }
            for save in FORMS {
                let project = Project::new(&[]);
                project.write(name, save(before));
                project.run(&program, &[]).exits(0);
                let found = std::fs::read(project.path(name)).unwrap();
                assert!(
                    found == save(after),
                    "{program}\n{}",
                    String::from_utf8_lossy(&found)
                );
            }
        }
    }
}

#[test]
fn json() {
    check(include_str!("keys/json.txt"));
}

#[test]
fn toml() {
    check(include_str!("keys/toml.txt"));
}

#[test]
fn yaml() {
    check(include_str!("keys/yaml.txt"));
}

#[test]
fn an_empty_file_takes_its_first_key() {
    let project = Project::new(&[("a.json", ""), ("a.toml", ""), ("a.yaml", "")]);
    let program = "for p in find_files('a.*'): set_key(p, ['a', 'b'], 1)";
    project.run(program, &[]).exits(0);
    assert_eq!(
        project.read("a.json"),
        "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"
    );
    assert_eq!(project.read("a.toml"), "[a]\nb = 1\n");
    assert_eq!(project.read("a.yaml"), "a:\n  b: 1\n");
}

#[test]
fn a_new_line_ends_as_its_neighbour_does() {
    let project = Project::new(&[("a.yaml", "a:\r\n  x: 1\r\nb:\n  x: 1\nc: 1\r\n")]);
    let program = "for k in 'ab': set_key('a.yaml', [k, 'z'], 2)\ndelete_key('a.yaml', ['c'])";
    project.run(program, &[]).exits(0);
    assert_eq!(
        project.read("a.yaml"),
        "a:\r\n  x: 1\r\n  z: 2\r\nb:\n  x: 1\n  z: 2\n"
    );
}

#[test]
fn block_text_at_the_very_end_keeps_its_value() {
    let project = Project::new(&[("a.yaml", "a: 1\nb: |\n  x")]);
    project.run("set_key('a.yaml', ['a'], 2)", &[]).exits(0);
    assert_eq!(project.read("a.yaml"), "a: 2\nb: |\n  x");
    project
        .run("set_key('a.yaml', ['c'], 3)", &[])
        .exits(1)
        .says("no final newline");
    project
        .run("set_key('a.yaml', ['b'], 'y\\n')", &[])
        .exits(0);
    assert_eq!(project.read("a.yaml"), "a: 2\nb: |\n  y\n");
}

#[test]
fn what_a_value_hides_is_a_warning() {
    for (program, warning) in [
        ("get_key('a.yaml', ['a'])", "leaves out"),
        ("set_key('a.yaml', ['a'], 'y')", "went with the old value"),
        ("set_key('a.yaml', ['b'], 3)", "written more than once"),
        ("set_key('a.yaml', ['c'], [2, 1])", "order in ['c'] changed"),
        ("set_key('a.yaml', [], {'b': 2, 'a': 1})", "do not move"),
    ] {
        let text = "a: !Ref x\nb: 1\nb: 2\nc:\n- 1 # one\n- 2\n";
        let project = Project::new(&[("a.yaml", text)]);
        project.run(program, &[]).exits(0).says(warning);
    }
}

#[test]
fn aliases_and_merges_are_charged_for_what_they_stand_for() {
    for level in ["[*A, *A, *A, *A]", "{<<: [*A, *A, *A, *A]}"] {
        let line = |n: usize| {
            format!(
                "k{n}: &a{n} {}\n",
                level.replace('A', &format!("a{}", n - 1))
            )
        };
        let text = "k0: &a0 {x: 1}\n".to_owned() + &String::from_iter((1..30).map(line));
        let project = Project::new(&[("a.yaml", &text)]);
        project
            .run("print(get_key('a.yaml', ['k0', 'x']))", &[])
            .prints("1\n");
        for program in ["get_key('a.yaml', ['k29'])", "set_key('a.yaml', ['z'], 1)"] {
            project.run(program, &[]).exits(5).says("max_memory");
        }
    }
}

#[test]
fn a_deep_file_is_an_error() {
    for depth in [102, 100_000] {
        let list = "[".repeat(depth) + &"]".repeat(depth);
        let pair = format!("a = {list}");
        for (name, text) in [("a.json", &list), ("a.yaml", &list), ("a.toml", &pair)] {
            let ran = Project::new(&[(name, text)]).run(&format!("get_key('{name}', [])"), &[]);
            ran.exits(1).says("cannot be read");
        }
    }
}
