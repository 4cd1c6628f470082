//! The manual: its examples are run, and its generated parts are compared with the binary's own.
//!
//! To rewrite the generated parts, run these tests with `UPDATE_MANUAL=1`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Project, Ran, files_in, repository};

fn pages() -> Vec<PathBuf> {
    let docs = std::fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension() == Some("md".as_ref()))
        .chain([repository("README.md")])
        .collect()
}

/// The fenced blocks of a language, each with its page.
fn blocks(language: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("\n```").skip(1).step_by(2) {
            if let Some(body) = block
                .strip_prefix(language)
                .and_then(|rest| rest.strip_prefix('\n'))
            {
                found.push((
                    page.file_name().unwrap().to_string_lossy().into_owned(),
                    format!("{body}\n"),
                ));
            }
        }
    }
    assert!(!found.is_empty());
    found
}

/// A copy of `examples/shop`, with the rest of `examples` above it.
fn shop() -> Project {
    let project = Project::copy_of(&repository("examples/shop"));
    for (path, bytes) in files_in(&repository("examples")) {
        project.write(&format!("../{path}"), bytes);
    }
    project
}

#[test]
fn programs_run() {
    for (page, program) in blocks("python") {
        let ran = shop().run(&program, &["--fix"]);
        assert_eq!(ran.code, 0, "in {page}:\n{program}\n{}", ran.stderr);
    }
}

#[test]
fn kits_load() {
    for (page, kit) in blocks("toml")
        .into_iter()
        .filter(|(_, text)| text.starts_with("name ="))
    {
        let project = shop();
        project.write("../kits/sample.toml", &kit);
        let ran = project.scantpy(&["kit", "check", "../kits/sample.toml"]);
        assert_eq!(ran.code, 0, "in {page}:\n{kit}\n{}", ran.stderr);
    }
}

/// A line of `...` stands for any lines.
fn agrees(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped| agrees(rest, &actual[skipped..])),
        [line, rest @ ..] => {
            actual
                .first()
                .is_some_and(|first| first.trim_end() == *line)
                && agrees(rest, &actual[1..])
        }
    }
}

#[test]
fn commands_print_what_is_shown() {
    let folder = Path::new(env!("CARGO_BIN_EXE_scantpy")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    // The steps of that guide need a real agent, so tests/hosts/test_guide.py runs them.
    for (page, block) in blocks("console")
        .into_iter()
        .filter(|(page, _)| page != "guide-agent.md")
    {
        let project = shop();
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
            let mut bash = Command::new("bash");
            bash.args(["-c", &format!("exec 2>&1\n{line}")])
                .current_dir(project.root())
                .env("PATH", &path)
                .env("SCANTPY_LOG", project.log());
            let output = Ran::of(bash, b"").stdout;
            let [expected, actual] =
                [expected, &output].map(|text| text.trim_end().lines().collect::<Vec<_>>());
            assert!(
                agrees(&expected, &actual),
                "in {page}, `{line}` prints:\n{output}"
            );
        }
    }
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let lines = text.split("\n```").step_by(2).flat_map(str::lines);
    lines
        .filter_map(|line| line.strip_prefix('#'))
        .map(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase();
            words
                .replace(|c: char| !c.is_alphanumeric() && !"-_ ".contains(c), "")
                .replace(' ', "-")
        })
        .collect()
}

#[test]
fn links_lead_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let is_there = target.exists()
                && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor));
            if !is_there {
                broken.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

/// Asserts that a file ends with `text`, after this heading.
fn assert_generated(path: &str, heading: &str, text: &str) {
    let path = repository(path);
    let old = std::fs::read_to_string(&path).unwrap_or_default();
    let new = format!(
        "{}{heading}{text}",
        old.split_once(heading).map_or(&*old, |(start, _)| start)
    );
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(&path, new).unwrap();
    } else {
        assert!(
            old == new,
            "{} is out of date; run this test with UPDATE_MANUAL=1",
            path.display()
        );
    }
}

#[test]
fn the_schemas_are_those_of_the_types() {
    for format in ["grade", "outcome", "kit"] {
        assert_generated(
            &format!("docs/schemas/{format}.json"),
            "",
            &Project::new(&[])
                .scantpy(&["schema", format])
                .exits(0)
                .stdout,
        );
    }
}

#[test]
fn the_tool_reference_is_that_of_the_declarations() {
    let kit = Project::new(&[])
        .scantpy(&["kit", "show", "edit", "--json"])
        .exits(0)
        .json();
    let entries = kit["tools"].as_array().unwrap().iter().map(|tool| {
        let [name, signature, doc] =
            ["name", "signature", "doc"].map(|key| tool[key].as_str().unwrap());
        format!("\n### {name}\n\n`{signature}`\n\n{doc}\n")
    });
    assert_generated(
        "docs/tools.md",
        "## Reference\n",
        &entries.collect::<String>(),
    );
}
