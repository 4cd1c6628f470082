//! The language, tested in the language: each of `programs/*.py` must print the `.out` beside it,
//! which CPython made.
//!
//! To add a test, add a program and run `remake.py`. `TOPIC=closures cargo test --test language`
//! runs one program.

mod bounds;
mod classes;
mod containers;
mod documents;
mod ending;
mod generators;
mod modules;
mod small_modules;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod trees;
mod values;

use std::path::Path;

use similar::TextDiff;
use support::{Project, repository};

#[test]
fn programs_print_what_cpython_prints() {
    let topic = std::env::var("TOPIC").unwrap_or_default();
    let folder = std::fs::read_dir(repository("tests/language/programs")).unwrap();
    let programs: Vec<_> = (folder.map(|entry| entry.unwrap().path()))
        .filter(|path| path.extension().is_some_and(|extension| extension == "py"))
        .filter(|path| {
            path.file_name()
                .unwrap()
                .to_string_lossy()
                .starts_with(&topic)
        })
        .collect();
    assert!(
        !programs.is_empty(),
        "no program's name starts with {topic:?}"
    );
    let failures: Vec<String> = programs
        .iter()
        .filter_map(|program| failure(program))
        .collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn failure(program: &Path) -> Option<String> {
    let name = program.to_str().unwrap();
    let Ok(expected) = std::fs::read_to_string(program.with_extension("out")) else {
        return Some(format!(
            "{name} has no output to compare with; run remake.py"
        ));
    };
    let ran = Project::new(&[]).scantpy(&["run", name, "--kit", "pure"]);
    (ran.code != 0 || ran.stdout != expected).then(|| {
        let diff = TextDiff::from_lines(&expected, &ran.stdout);
        let mut diff = diff.unified_diff();
        let diff = diff.context_radius(1).header("CPython", "scantpy");
        format!("{name} exited with {}\n{diff}{}", ran.code, ran.stderr)
    })
}
