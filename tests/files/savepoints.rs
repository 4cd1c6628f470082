//! `with savepoint():` takes back its block's writes, and nothing else.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::support::Project;

/// `body` in a savepoint that is taken back.
fn failing(body: &str) -> String {
    let body = body.replace('\n', "\n        ");
    format!(
        "try:\n    with savepoint():\n        {body}\n        raise KeyError\nexcept KeyError:\n    pass\n"
    )
}

#[test]
fn a_block_that_is_taken_back_leaves_no_trace() {
    let project = Project::new(&[("a", "a\n"), ("d/b", "b\n"), ("e/c", "c\n")]);
    let block = failing(
        "edit_file('a', 'a', 'z')\nmove_file('d', 'x/y', recursive=True)\n\
         delete_dir('e', recursive=True)\nwrite_file('e', '')\nmake_dir('m/n')",
    );
    let program = block + "print(find_files(), exists('x'), exists('m'), read_file('a'), end='')";
    let ran = (project.run(&program, &[])).prints("['a', 'd/b', 'e/c'] False False a\n");
    assert_eq!(ran.stderr, "no files changed\n");
    assert!(!project.path(".scantpy").exists());
}

#[test]
fn only_an_exception_takes_a_block_back() {
    let project = Project::new(&[]);
    let program = "
def early():
    with savepoint():
        append_file('log', 'r')
        return
for n in range(3):
    with savepoint():
        append_file('log', str(n))
        if n == 0:
            continue
        break
early()
with savepoint():
    append_file('log', 'x')
    sys.exit(0)
";
    project.run(program, &[]).exits(0);
    assert_eq!(project.read("log"), "01rx");
    let exit =
        "try:\n with savepoint():\n  delete_file('log')\n  sys.exit(2)\nexcept SystemExit:\n pass";
    project.run(exit, &[]).exits(0);
    assert_eq!(project.read("log"), "01rx");
}

#[test]
fn a_file_object_goes_back_with_its_file() {
    for (mode, block, expected) in [
        ("w", "f.write('lost')", "12"),
        ("a", "f.write('lost')\nf.flush()", "old12"),
        ("a", "f.truncate(0)\nf.write('lost')", "old12"),
        ("r+", "f.write('lost')\nf.seek(0)\nf.write('X')", "12d"),
        ("r+", "f.truncate(0)\nexists('a')", "12d"),
    ] {
        let project = Project::new(&[("a", "old")]);
        let block = failing(block);
        let program = format!("f = open_writer('a', '{mode}')\nf.write('1')\n{block}f.write('2')");
        project.run(&program, &[]).exits(0);
        assert_eq!(project.read("a"), expected, "{program}");
    }
}

#[test]
fn a_file_that_the_block_opened_is_closed_with_it() {
    let project = Project::new(&[("a", "old")]);
    let program = failing("f = open_writer('a')\nf.write('lost')") + "print(f.closed)";
    project.run(&program, &[]).prints("True\n");
    assert_eq!(project.read("a"), "old");
}

#[test]
fn mixed_line_endings_outlast_a_block_that_replaced_them() {
    let project = Project::new(&[("a", "1\r\n2\n")]);
    let block = failing("open_writer('a', 'wb').write(b'')");
    let program =
        format!("text = open_reader('a').read()\n{block}open_writer('a').write(text + '3')");
    project.run(&program, &[]).exits(0);
    assert_eq!(project.read("a"), "1\r\n2\n3");
}

#[test]
fn what_the_block_read_is_still_checked_at_the_commit() {
    let project = Project::new(&[("a", "1")]);
    let program = failing("append_file('a', '+')\ntext = read_file('a')") + "write_file('b', text)";
    project.run(&program, &["--plan", "../plan"]).exits(0);
    project.write("a", "2");
    (project.scantpy(&["apply", "../plan"]).exits(6)).says("a changed");
}

#[test]
fn a_block_is_charged_for_what_it_changes_while_it_is_open() {
    let (project, small) = (Project::new(&[]), ["--dry-run", "--max-memory", "16MiB"]);
    let nest = |path: &str| {
        format!(
            "write_file('big', 'x' * 2_000_000)\ndef nest(n):\n    with savepoint():\n        \
             append_file('{path}', '.')\n        n and nest(n - 1)\nnest(50)\ndelete_file('big')"
        )
    };
    project.run(&nest("small"), &small).exits(0);
    project.run(&nest("big"), &small).exits(5).says("memory");
    let block = failing("write_file(f'f{n}', 'x' * 2_000_000)").replace('\n', "\n    ");
    let turns = format!("for n in range(50):\n    {block}");
    project.run(&turns, &small).exits(0);
}

#[test]
fn the_checker_and_the_grader_know_it() {
    let project = Project::new(&[
        (
            "kit.toml",
            "name = 'k'\nextends = 'edit'\ngrammar = 'g.toml'",
        ),
        ("g.toml", "version = 1\nname = 'g'\nbuiltins = 'len'"),
    ]);
    for idle in ["savepoint()", "with savepoint: pass"] {
        project.run(idle, &[]).exits(3).says("bare-savepoint");
    }
    let program = "with savepoint(): write_file('a', '')";
    let refused = project.run(program, &["--kit", "kit.toml"]);
    refused
        .exits(3)
        .says("`savepoint` is not in the `g` grammar");
    let grade = project
        .scantpy(&["grade", "-c", program, "--json"])
        .exits(0);
    let grade: serde_json::Value = serde_json::from_str(&grade.stdout).unwrap();
    assert_eq!(grade["writes"], serde_json::json!(["a"]));
}

/// Writes a random program, and works out what it leaves by copying the whole tree at each savepoint.
struct Model {
    rng: fastrand::Rng,
    program: String,
    tree: Tree,
}

#[derive(Clone)]
struct Tree {
    files: BTreeMap<String, String>,
    /// Which of the folders `d` and `e` exist.
    folders: Vec<&'static str>,
}

impl Model {
    fn line(&mut self, depth: usize, text: &str) {
        writeln!(self.program, "{}{text}", " ".repeat(depth)).unwrap();
    }

    fn block(&mut self, depth: usize) {
        self.line(depth, "pass");
        for _ in 0..self.rng.usize(..7) {
            match depth < 9 && self.rng.u8(..3) == 0 {
                true => self.savepoint(depth),
                false => {
                    let text = self.change();
                    self.line(depth, &text);
                }
            }
        }
    }

    fn savepoint(&mut self, depth: usize) {
        let copy = self.tree.clone();
        self.line(depth, "for _ in [0]:");
        self.line(depth + 1, "try:");
        self.line(depth + 2, "with savepoint():");
        self.block(depth + 3);
        let ends = ["pass", "break", "continue", "raise KeyError", "{}[0]"];
        let end = self.rng.usize(..ends.len());
        self.line(depth + 3, ends[end]);
        self.line(depth + 1, "except KeyError: pass");
        if end >= 3 {
            self.tree = copy;
        }
        // Listing saves every file object, which would hide a write that was never saved.
        if self.rng.bool() {
            let (files, folders) = (&self.tree.files, &self.tree.folders);
            let (has_d, has_e) = (folders.contains(&"d"), folders.contains(&"e"));
            let folders = [has_d, has_e].map(u8::from);
            self.line(depth, &format!("assert seen() == ({files:?}, {folders:?})"));
        }
    }

    fn change(&mut self) -> String {
        let Self { rng, tree, .. } = self;
        let [path, other] = [(); 2].map(|()| rng.choice(["a", "b", "d/a", "d/b", "e/a"]).unwrap());
        let (word, old) = (rng.u16(..).to_string(), tree.files.get(path).cloned());
        let (from, to) = rng.choice([("d", "e"), ("e", "d")]).unwrap();
        match (rng.u8(..10), old) {
            (0, old) => {
                tree.put(path, old.unwrap_or_default() + &word);
                format!("append_file({path:?}, {word:?})")
            }
            (1, Some(_)) => {
                tree.files.remove(path);
                format!("delete_file({path:?})")
            }
            (2, Some(old)) if path != other => {
                tree.files.remove(path);
                tree.put(other, old);
                format!("move_file({path:?}, {other:?}, overwrite=True)")
            }
            (3, Some(old)) if path != other => {
                tree.put(other, old);
                format!("copy_file({path:?}, {other:?}, overwrite=True)")
            }
            (4, _) if tree.folders.contains(&from) => {
                let inside =
                    Vec::from_iter(tree.files.extract_if(.., |it, _| it.starts_with(from)));
                tree.folders.retain(|folder| *folder != from);
                if tree.folders.contains(&to) {
                    return format!("delete_dir({from:?}, recursive=True)");
                }
                tree.folders.push(to);
                for (path, text) in inside {
                    tree.put(&path.replacen(from, to, 1), text);
                }
                format!("move_file({from:?}, {to:?}, recursive=True)")
            }
            (5 | 6, _) => {
                *tree.files.get_mut("log").unwrap() += &word;
                format!("log.write({word:?})")
            }
            (7, _) => {
                // The cut comes first, so that a savepoint has the position to go back to.
                tree.put("log", String::new());
                "log.truncate(0); log.seek(0)".to_owned()
            }
            (8, _) => {
                tree.put(path, word.clone());
                format!("with open_writer({path:?}) as f: f.write({word:?})")
            }
            _ => {
                tree.put(path, word.clone());
                format!("write_file({path:?}, {word:?})")
            }
        }
    }
}

impl Tree {
    fn put(&mut self, path: &str, text: String) {
        let folder = ["d", "e"].into_iter().find(|it| path.starts_with(it));
        self.folders.extend(folder);
        self.files.insert(path.to_owned(), text);
    }
}

#[test]
fn random_programs_agree_with_a_model_that_copies_everything() {
    for seed in 0..150 {
        let start = [("a", "A"), ("d/a", "DA"), ("log", "")];
        let mut model = Model {
            rng: fastrand::Rng::with_seed(seed),
            program: "log = open_writer('log')\n\
                def seen(): return {p: read_file(p) for p in find_files()}, [exists('d'), exists('e')]\n"
                .to_owned(),
            tree: Tree {
                files: start.map(|(path, text)| (path.into(), text.into())).into(),
                folders: vec!["d"],
            },
        };
        (0..3).for_each(|_| model.block(0));
        let project = Project::new(&start);
        let ran = project.run(&model.program, &[]);
        assert_eq!(ran.code, 0, "seed {seed}: {}", ran.stderr);
        let files = (project.files().into_iter())
            .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()));
        assert_eq!(BTreeMap::from_iter(files), model.tree.files, "seed {seed}");
    }
}
