//! Claude Code's `permissions`: `Bash(...)` rules for commands, `Read(...)` and `Edit(...)` for files.

use std::env;
use std::path::{Path, PathBuf};

use super::file::{files_in, read_json, strings, tool_and_detail};
use super::rules::{CommandPattern, Verdict};
use super::{Host, Rules, SettingsError};
use crate::base::glob;

const FILES: [&str; 3] = [
    "settings.json",
    "settings.local.json",
    "managed-settings.json",
];
const LISTS: [(&str, Verdict); 3] = [
    ("allow", Verdict::Allow),
    ("ask", Verdict::Object),
    ("deny", Verdict::Object),
];

pub fn read(folder: &Path, places: &[&Path], rules: &mut Rules) -> Result<(), SettingsError> {
    let drop_ins = folder.join("managed-settings.d");
    // `/path` starts at the source of the settings, and a project's source is its checkout in use.
    let sources: Vec<&Path> = match folder.parent() {
        Some(project) if Some(folder) != Host::Claude.user_folder().as_deref() => {
            [places, &[project]].concat()
        }
        _ => vec![folder],
    };
    for file in FILES
        .map(|name| folder.join(name))
        .into_iter()
        .chain(files_in(&drop_ins, "json"))
    {
        let settings = read_json(&file)?;
        for (list, verdict) in LISTS {
            for rule in strings(&settings["permissions"][list]) {
                match (tool_and_detail(rule), verdict) {
                    (("Bash" | "*", detail), _) => rules.commands.push((verdict, command(detail))),
                    // Without a path, `Write` only takes one tool away, and other edits go on.
                    (
                        (tool @ ("Read" | "Edit"), detail)
                        | (tool @ ("Write" | "MultiEdit"), detail @ Some(_)),
                        Verdict::Object,
                    ) => {
                        let globs = paths(detail.unwrap_or("//**"), &sources, places);
                        if tool == "Read" {
                            rules.unreadable.extend_from_slice(&globs);
                        }
                        rules.unwritable.extend(globs);
                    }
                    (("Edit" | "Write" | "MultiEdit", _), Verdict::Allow) => {
                        rules.allows_edits = true
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

fn command(detail: Option<&str>) -> CommandPattern {
    let text = detail.filter(|text| !text.is_empty()).unwrap_or("*");
    let text = text.replace(r"\(", "(").replace(r"\)", ")");
    match text.strip_suffix(":*") {
        Some(name) => CommandPattern::wildcard(&format!("{name} *")),
        None => CommandPattern::wildcard(&text),
    }
}

/// The absolute globs of a rule's pattern, which is a line of a `.gitignore` with four anchors.
fn paths(pattern: &str, sources: &[&Path], places: &[&Path]) -> Vec<String> {
    let owned = |folders: &[&Path]| folders.iter().map(PathBuf::from).collect();
    let (anchors, rest): (Vec<PathBuf>, _) = if let Some(rest) = pattern.strip_prefix("//") {
        (vec!["/".into()], rest.to_owned())
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        (Vec::from_iter(env::home_dir()), rest.to_owned())
    } else if let Some(rest) = pattern.strip_prefix('/') {
        (owned(sources), rest.to_owned())
    } else {
        let rest = pattern.trim_start_matches("./");
        // One name, or one folder's name with `/**`, is that name at any depth.
        let floats = !rest
            .trim_end_matches("/**")
            .trim_end_matches('/')
            .contains('/');
        (
            owned(places),
            format!("{}{rest}", if floats { "**/" } else { "" }),
        )
    };
    let rest = without_backslashes(&rest);
    // A root is known by its real path.
    let real: Vec<_> = anchors
        .iter()
        .flat_map(|anchor| anchor.canonicalize())
        .collect();
    let anchors = anchors
        .iter()
        .chain(&real)
        .map(|anchor| glob::escape(&anchor.to_string_lossy()));
    anchors
        .map(|anchor| format!("{}/{rest}", anchor.trim_end_matches('/')))
        .collect()
}

/// Spells git's `\*` as our `[*]`.
fn without_backslashes(pattern: &str) -> String {
    let (mut spelt, mut chars) = (String::new(), pattern.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => spelt += &glob::escape(&String::from_iter(chars.next())),
            _ => spelt.push(c),
        }
    }
    spelt
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::glob::Scope;

    /// The rules of a project, and its folder.
    fn rules(permissions: serde_json::Value) -> (Rules, PathBuf, tempfile::TempDir) {
        let top = tempfile::tempdir().unwrap();
        let project = top.path().canonicalize().unwrap().join("my [app]");
        let folder = Host::Claude.folder_in(&project);
        std::fs::create_dir_all(&folder).unwrap();
        let text = json!({"permissions": permissions}).to_string();
        let text = text.replace("TOP", project.parent().unwrap().to_str().unwrap());
        std::fs::write(folder.join("settings.local.json"), text).unwrap();
        let mut rules = Rules::default();
        read(&folder, &[&project], &mut rules).unwrap();
        (rules, project, top)
    }

    #[test]
    fn command_rules_match_in_every_spelling() {
        let objects = |rule: &str, line| rules(json!({"ask": [rule]})).0.object_to(line);
        for rule in [
            "Bash",
            "Bash(*)",
            "Bash(python3:*)",
            "Bash(python3 *)",
            "Bash(python*)",
            "Bash(* -c *)",
            r"Bash(python3 -c 'print\(1\)')",
        ] {
            for line in [
                "python3 -c 'print(1)'",
                "ls; A=1 timeout 5 python3  -c 'print(1)' | cat",
            ] {
                assert!(objects(rule, line), "{rule} {line}");
            }
        }
        assert!(objects("Bash(python3:*)", "/usr/bin/python3 <<E\n1\nE"));
        for rule in [
            "Bash(python:*)",
            "Bash(python3)",
            "Bash(python3 -m *)",
            "Read(python3)",
        ] {
            assert!(!objects(rule, "python3 -c 1"), "{rule}");
        }
    }

    #[test]
    fn file_rules_become_scopes() {
        let deny = [
            "Read(./.env)",
            "Read(secrets/**)",
            "Edit(/docs/*.md)",
            "Edit(//TOP/*/lock)",
            r"Read(\[id\].js)",
            "Read(//TOP/far)",
        ];
        let (rules, project, _top) =
            rules(json!({"deny": deny, "ask": ["Edit(a/b/)"], "allow": ["Read(src)"]}));
        let exclusions = rules.exclusions(&project);
        let [read, write] =
            [exclusions.read, exclusions.write].map(|globs| Scope::parse(&globs).unwrap());
        for path in [".env", "sub/.env", "secrets/a/b", "x/secrets/a", "[id].js"] {
            assert!(!read.allows(path) && !write.allows(path), "{path}");
        }
        for path in ["docs/a.md", "lock", "a/b/c"] {
            assert!(read.allows(path) && !write.allows(path), "{path}");
        }
        for path in [".envrc", "x/docs/a.md", "x/a/b/c", "src/a", "i.js"] {
            assert!(read.allows(path) && write.allows(path), "{path}");
        }
        let top = project.parent().unwrap();
        assert!(
            rules.hide(&top.join("far/a")) && rules.hide(top) && !rules.hide(&top.join("near"))
        );
    }
}
