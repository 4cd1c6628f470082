//! `patch` and `git apply`, against the real ones: on random diffs of files that have changed since, and
//! where settings or the folder matter.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::rig::{Entry, Tree, Verdict, compare_exactly, file, plant, seeds, survey, tree};
use crate::support::lacks;

const NAMES: [&str; 6] = ["a", "b.txt", "d/c", "d/e/f", "two words", "é[1]"];
const GNU: &str = "-p1|-p1|-p1|-p 1 -N|-Np1|-p1 -f|-p1 -s|--strip=1 -b|-p1 -F0|-p1 --fuzz 3|-p1 -l|-p1 -E -u|\
    -p1 --dry-run|-p1 --no-backup-if-mismatch|-p1 -t|-p1 -R|-p1 -RN||-p1 -d .|-d d -p2";
const GIT: &str = "|||-|-v|-v|-R|-Rv|--check|--check -v|-p1|--recount|--unidiff-zero|--unidiff-zero -v|\
    --whitespace=nowarn|--whitespace=fix|--ignore-whitespace|-p2|-p0";
const ONE: &str = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-one\n+two\n";

fn lacks_patchers() -> bool {
    let probe = "patch --version | grep -q 'GNU patch 2.7' && git --version";
    lacks("GNU patch 2.7 and git", &["bash", "-c", probe])
}

fn in_repository(mut files: Tree, settings: &str) -> Tree {
    files.extend(tree([
        (".git/HEAD", file("ref: refs/heads/main\n")),
        (".git/config", file(settings)),
        (".git/objects", Entry::Dir(0o755)),
        (".git/refs", Entry::Dir(0o755)),
    ]));
    files
}

struct Author(fastrand::Rng);

impl Author {
    fn one_in(&mut self, count: usize) -> bool {
        self.0.usize(..count) == 0
    }

    fn pick(&mut self, table: &'static str) -> &'static str {
        self.0.choice(Vec::from_iter(table.split('|'))).unwrap()
    }

    fn line(&mut self) -> String {
        match self.0.usize(..10) {
            0..3 => self.pick("x|x|x|}|||y | \tz|-- s|++ t|é").to_owned(),
            _ => format!("line {}", self.0.usize(..40)),
        }
    }

    fn edit(&mut self, lines: &[String], most: usize) -> Vec<String> {
        let mut lines = lines.to_vec();
        for _ in 0..self.0.usize(1..=most) {
            let start = self.0.usize(..=lines.len());
            let end = lines.len().min(start + self.0.usize(..4).saturating_sub(1));
            let new = Vec::from_iter((0..self.0.usize(..4)).map(|_| self.line()));
            lines.splice(start..end, new);
        }
        lines
    }

    /// Adds a file to the tree, and returns a diff of it.
    fn diff(&mut self, name: &str, is_git: bool, files: &mut Tree) -> String {
        let old = Vec::from_iter((0..self.0.usize(1..40)).map(|_| self.line()));
        let (new, now) = (self.edit(&old, 4), self.edit(&old, 3));
        let ending = if self.one_in(8) { "\r\n" } else { "\n" };
        let last = if self.one_in(6) { "" } else { ending };
        let new_last = if self.one_in(8) { "" } else { last };
        let (old, new) = (old.join(ending) + last, new.join(ending) + new_last);
        let now = match self.0.usize(..12) {
            0..5 => old.clone(),
            5 => new.clone(),
            6 if self.one_in(3) => old.replace('\n', "\r\n"),
            _ => now.join(ending) + last,
        };
        let mode = *self
            .0
            .choice(&[0o644, 0o644, 0o644, 0o600, 0o664, 0o755])
            .unwrap();
        let shown = if mode == 0o755 && !self.one_in(4) {
            "100755"
        } else {
            "100644"
        };
        let stamp = match is_git || self.one_in(2) {
            true if name.contains(' ') => "\t",
            true => "",
            false => "\t2024-05-06 07:08:09.000000000 +0200",
        };
        let (mut sides, mut header) = ([old, new], format!("index 1234567..89abcde {shown}\n"));
        let (mut names, mut target) = (
            ["a", "b"].map(|it| format!("{it}/{name}{stamp}")),
            name.to_owned(),
        );
        files.insert(name.to_owned(), Entry::File(now.into(), mode));
        match self.0.usize(..14) {
            0 => {
                (sides[0], names[0]) = (String::new(), "/dev/null".into());
                header = format!("new file mode {shown}\nindex 0000000..89abcde\n");
                if !self.one_in(6) {
                    files.remove(name);
                }
            }
            1 => {
                (sides[1], names[1]) = (String::new(), "/dev/null".into());
                header = format!("deleted file mode {shown}\nindex 1234567..0000000\n");
            }
            2 => {
                header = format!(
                    "old mode {shown}\nnew mode {}\n",
                    self.pick("100755|100644")
                )
            }
            3 | 4 if is_git => {
                let verb = self.pick("rename|rename|copy");
                target = format!("{}{name}2", self.pick("|new/"));
                names[1] = format!("b/{target}{stamp}");
                header = format!("similarity index 90%\n{verb} from {name}\n{verb} to {target}\n");
            }
            5 if self.one_in(4) => drop(files.remove(name)),
            _ => {}
        }
        let mut text = String::new();
        if is_git {
            let _ = write!(text, "diff --git a/{name} b/{target}\n{header}");
            if !header.starts_with("index") && self.one_in(4) {
                return text;
            }
        }
        let context = *self.0.choice(&[3, 3, 3, 3, 2, 1, 0]).unwrap();
        let diff = similar::TextDiff::from_lines(&sides[0], &sides[1]);
        let mut unified = diff.unified_diff();
        text + &unified
            .context_radius(context)
            .header(&names[0], &names[1])
            .to_string()
    }

    /// Spoils a patch as editors and models do.
    fn spoil(&mut self, patch: String) -> String {
        let mut lines = Vec::from_iter(patch.split_inclusive('\n'));
        match self.0.usize(..24) {
            0 => patch.replace("\n \n", "\n\n"),
            1 | 5 | 6 if !lines.is_empty() => {
                // Half of the time it is in the first header.
                let reach = if self.one_in(2) { 7 } else { usize::MAX };
                let [from, to] = [0; 2].map(|_| self.0.usize(..lines.len().min(reach)));
                match self.0.usize(..3) {
                    0 => _ = lines.remove(from),
                    1 => lines.insert(to, lines[from]),
                    _ => lines.swap(from, to),
                }
                lines.concat()
            }
            2 => format!(
                "From 12ab Mon Sep 17 00:00:00 2001\nSubject: x\n\n- why\n---\n a | 2 +-\n\n{patch}-- \n2.47.0\n\n"
            ),
            3 => patch + self.pick("\n|\nDone.\n| more\n|  \n"),
            4 => patch.replace(" @@\n", " @@ def f():\n"),
            _ => patch,
        }
    }

    fn case(&mut self, tool: &str) -> (Tree, String) {
        let (mut files, is_git) = (Tree::new(), self.one_in(2));
        let mut names = NAMES;
        self.0.shuffle(&mut names);
        let names = &names[..self.0.usize(..4).max(1)];
        let patch = String::from_iter(names.iter().map(|name| self.diff(name, is_git, &mut files)));
        let patch = self.spoil(patch);
        let mut command = format!(
            "{tool} {}",
            self.pick(if tool == "patch" { GNU } else { GIT })
        );
        if tool == "patch" && names.len() == 1 && self.one_in(5) {
            command += &format!(" '{}'", names[0]);
        }
        let named = if tool == "patch" {
            "-i p.diff"
        } else {
            "p.diff"
        };
        let after = self.pick("|; true| && echo applied; true");
        let line = match self.0.usize(..6) {
            0 => format!("cat <<'E' | {command}{after}\n{patch}E"),
            1 => format!("cat > p.diff <<'E'\n{patch}E\n{command} {named}{after}"),
            2 => {
                files.insert("p.diff".to_owned(), file(patch));
                format!("{command} < p.diff{after}")
            }
            _ => format!("{command} <<'E'{after}\n{patch}E"),
        };
        if tool != "patch" && self.one_in(2) {
            files = in_repository(files, "");
        }
        (files, line)
    }
}

fn compare_random(tool: &str) {
    if lacks_patchers() {
        return;
    }
    let mut counts = BTreeMap::new();
    for seed in seeds(60) {
        let (files, line) = Author(fastrand::Rng::with_seed(seed)).case(tool);
        let fate = match std::panic::catch_unwind(|| compare_exactly(&files, &line)) {
            Ok(Verdict::Same | Verdict::Failed) => "same",
            Ok(Verdict::Refused(why)) => {
                println!("left: {}", why.lines().next().unwrap_or_default());
                "left"
            }
            Err(_) => {
                println!("seed {seed} differs, on {files:?}");
                "different"
            }
        };
        *counts.entry(fate).or_insert(0) += 1;
    }
    println!("{tool}: {counts:?}");
    assert_eq!(counts.get("different"), None);
    assert!(2 * counts["same"] > counts["left"], "{counts:?}");
}

#[test]
fn random_diffs_fare_as_under_gnu_patch() {
    compare_random("patch");
}

#[test]
fn random_diffs_fare_as_under_git() {
    compare_random("git apply");
}

#[test]
fn what_changes_the_result_leaves_it_to_the_real_program() {
    if lacks_patchers() {
        return;
    }
    let git = "git apply p";
    for (line, settings, other, text, why) in [
        (
            git,
            "",
            ".gitattributes",
            "* text=auto\n*.png binary\n",
            None,
        ),
        (git, "[core]\nautocrlf = input\n", "x", "", None),
        ("git apply --check p && git apply p", "", "x", "", None),
        ("cd d && patch -p1 < ../p", "", "x", "", None),
        ("patch a p && patch -Rs a p", "", "x", "", None),
        ("patch -b -d d -i ../p", "", "d/a.orig", "old", None),
        (
            git,
            "",
            ".gitattributes",
            "a eol=crlf\n",
            Some("`eol` of a"),
        ),
        (
            git,
            "",
            ".git/info/attributes",
            "* ident\n",
            Some("`ident`"),
        ),
        (git, "", ".config/git/attributes", "", Some("attributes")),
        (
            git,
            "",
            ".gitconfig",
            "[apply]\nwhitespace = fix\n",
            Some("apply.whitespace"),
        ),
        (
            git,
            "[core]\nautocrlf = true\n",
            "x",
            "",
            Some("core.autocrlf"),
        ),
        (
            "echo '* ident' > .gitattributes; git apply p",
            "",
            "x",
            "",
            Some(".gitattributes"),
        ),
        ("cd d && git apply ../p", "", "x", "", Some("top")),
        (
            "git apply --index p",
            "",
            "x",
            "",
            Some("`git apply --index`"),
        ),
        ("patch -b a p", "", "a.~4~", "", Some("numbered")),
        ("patch a p; patch a p", "", "x", "", Some("patched already")),
        ("patch link p", "", "x", "", Some("link")),
        ("patch -d absent -p1 < p", "", "x", "", Some("absent")),
        (
            "patch -p1 < x",
            "",
            "x",
            "1c1\n< one\n---\n> two\n",
            Some("the patch has"),
        ),
    ] {
        let files = tree([
            ("a", file("one\n")),
            ("d/a", file("one\n")),
            ("link", Entry::Link("a".to_owned())),
            ("p", file(ONE)),
            (other, file(text)),
        ]);
        match (compare_exactly(&in_repository(files, settings), line), why) {
            (Verdict::Same, None) => {}
            (Verdict::Refused(said), Some(why)) if said.contains(why) => {}
            (verdict, _) => panic!("{line}, with {other}: {verdict:?}"),
        }
    }
}

#[test]
fn a_patch_that_the_line_holds_has_an_exact_footprint() {
    let project = plant(&tree([("d/a", file("one\n"))]));
    for (line, writes) in [
        (format!("git apply <<'E'\n{ONE}E"), "a"),
        (
            format!("cd d && cat <<'E' | patch -p1\n{ONE}E"),
            "d/a d/a.orig d/a.rej",
        ),
        (format!("cat > p <<'E'\n{ONE}E\ngit apply p && rm p"), "a p"),
        (format!("cd d; apply_patch <<'E'\n{ONE}E"), "d/a"),
        ("patch d/a < p".to_owned(), "d/a d/a.orig d/a.rej"),
        ("git apply p".to_owned(), "**"),
    ] {
        let grade = project
            .scantpy(&["grade", "--shell", "--json", "-c", &line])
            .json();
        assert_eq!(
            grade["writes"],
            serde_json::json!(Vec::from_iter(writes.split(' '))),
            "{line}"
        );
    }
}

#[test]
fn apply_patch_answers_as_codex_does() {
    let project = plant(&tree([("d/a", file("one\n")), ("d/old", file(""))]));
    let line = "cd d && apply_patch <<'E'\n*** Begin Patch\n*** Delete File: old\n*** Update File: a\n@@\n-one\n+two\n\
                *** Add File: n\n+new\n*** End Patch\nE";
    let run = || project.scantpy(&["run", "--shell", "-c", line]);
    run().prints("Success. Updated the following files:\nA n\nM a\nD old\n");
    let after = survey(&project);
    assert_eq!(project.read("d/a") + &project.read("d/n"), "two\nnew\n");
    run().exits(1).says("there is no file d/old");
    assert_eq!(survey(&project), after);
}
