//! [`compare`]: one line in bash and under `scantpy run --shell`, each on its own copy of a [`Tree`].

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::support::{Project, lacks};

/// Entries by their paths. A folder sorts before what is in it.
pub type Tree = BTreeMap<String, Entry>;

#[derive(Clone, PartialEq, Eq)]
pub enum Entry {
    File(Vec<u8>, u32),
    Dir(u32),
    Link(String),
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(bytes, mode) => write!(f, "{mode:o} \"{}\"", bytes.escape_ascii()),
            Self::Dir(mode) => write!(f, "{mode:o} folder"),
            Self::Link(target) => write!(f, "link to {target}"),
        }
    }
}

pub fn file(content: impl AsRef<[u8]>) -> Entry {
    Entry::File(content.as_ref().to_vec(), 0o644)
}

pub fn tree<const N: usize>(entries: [(&str, Entry); N]) -> Tree {
    entries.map(|(path, entry)| (path.to_owned(), entry)).into()
}

/// How a line fared. A wrong result is a panic.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// As in bash, where it succeeded.
    Same,
    /// It failed as in bash, and changed nothing.
    Failed,
    /// It was not translated, left to the shell or denied, with this message. It changed nothing.
    Refused(String),
}

/// Whether the tests must be skipped for want of bash and GNU's tools.
pub fn lacks_gnu() -> bool {
    lacks(
        "bash and GNU's tools",
        &["bash", "-c", "mv --version && sed --version"],
    )
}

/// The seeds of a generated test. `SCANTPY_SEEDS` sets how many, for a long run.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let number = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().unwrap())
    };
    let first = number("SCANTPY_FIRST_SEED").unwrap_or(0);
    first..first + number("SCANTPY_SEEDS").unwrap_or(usual)
}

/// A project that holds the tree.
pub fn plant(tree: &Tree) -> Project {
    let project = Project::new(&[]);
    fill(&project, tree);
    project
}

fn fill(project: &Project, tree: &Tree) {
    for (path, entry) in tree {
        let full = project.path(path);
        fs::create_dir_all(full.parent().unwrap()).unwrap();
        match entry {
            Entry::File(bytes, _) => fs::write(&full, bytes).unwrap(),
            Entry::Dir(_) => fs::create_dir(&full).unwrap(),
            Entry::Link(target) => symlink(target, &full).unwrap(),
        }
        if let Entry::File(_, mode) | Entry::Dir(mode) = entry {
            fs::set_permissions(&full, Permissions::from_mode(*mode)).unwrap();
        }
    }
}

/// All that is in a project, apart from scantpy's state.
pub fn survey(project: &Project) -> Tree {
    let entry = |path: &Path| {
        let found = path.symlink_metadata().unwrap();
        let mode = found.permissions().mode() & 0o7777;
        match fs::read_link(path) {
            Ok(target) => Entry::Link(target.display().to_string()),
            Err(_) if found.is_dir() => Entry::Dir(mode),
            Err(_) => Entry::File(fs::read(path).unwrap_or_default(), mode),
        }
    };
    let walk = ignore::WalkBuilder::new(project.root())
        .standard_filters(false)
        .build();
    let entries = walk.skip(1).flatten().map(|found| {
        let name = found.path().strip_prefix(project.root()).unwrap();
        (name.display().to_string(), entry(found.path()))
    });
    entries
        .filter(|(name, _)| !name.starts_with(".scantpy"))
        .collect()
}

fn run(mut command: Command, project: &Project) -> Output {
    command.current_dir(project.root()).stdin(Stdio::null());
    command.env("LC_ALL", "C.UTF-8").env("HOME", project.root());
    command.output().unwrap()
}

/// The first word of each line of errors, which names the tool.
fn complainers(errors: &[u8]) -> Vec<String> {
    let errors = String::from_utf8_lossy(errors);
    let ours = ["warning: ", "note: "];
    let lines = errors
        .lines()
        .filter(|line| !ours.iter().any(|start| line.starts_with(start)));
    let tool = |line: &str| line.split([':', ' ']).next().unwrap_or_default().to_owned();
    lines.map(tool).collect()
}

/// Compares the status, the output, which tools complain, and every file, link, folder and mode.
#[track_caller]
pub fn compare(tree: &Tree, line: &str) -> Verdict {
    compare_by(complainers, tree, line)
}

/// The same, but each line of errors must be as bash has it.
#[track_caller]
pub fn compare_exactly(tree: &Tree, line: &str) -> Verdict {
    let lines = |errors: &[u8]| {
        let errors = String::from_utf8_lossy(errors);
        let lines = errors
            .split('\n')
            .filter(|line| !line.starts_with("note: "));
        lines.map(str::to_owned).collect()
    };
    compare_by(lines, tree, line)
}

#[track_caller]
fn compare_by(complainers: fn(&[u8]) -> Vec<String>, tree: &Tree, line: &str) -> Verdict {
    let project = plant(tree);
    let before = survey(&project);
    let ours = run(project.command(&["run", "--shell", "-c", line]), &project);
    let (after, said) = (survey(&project), String::from_utf8_lossy(&ours.stderr));
    let marks = [
        "error[not-translated]",
        "error: left to the shell",
        "error: cannot ",
        "leads through a link",
    ];
    if matches!(ours.status.code(), Some(3 | 4)) && marks.iter().any(|mark| said.contains(mark)) {
        assert_eq!(after, before, "a refused line changed files: {line}");
        return Verdict::Refused(said.into_owned());
    }

    // bash gets the same path, which a line may spell.
    fs::rename(project.root(), project.path("../ours")).unwrap();
    fs::create_dir(project.root()).unwrap();
    fill(&project, tree);
    let mut bash = Command::new("bash");
    bash.args(["-c", "--", line]);
    let theirs = run(bash, &project);
    let their_errors = String::from_utf8_lossy(&theirs.stderr);
    let context = format!(
        "\nline: {line}\nas a string: {line:?}\nscantpy said: {said}\nbash said: {their_errors}"
    );
    assert_eq!(
        ours.status.code(),
        theirs.status.code(),
        "the status{context}"
    );
    let shown = |output: &Output| output.stdout.escape_ascii().to_string();
    assert_eq!(shown(&ours), shown(&theirs), "the output{context}");
    let [own, other] = [&ours, &theirs].map(|output| complainers(&output.stderr));
    // The commands of a pipe run side by side, and their errors get mixed.
    let is_mixed = line.contains(" | ") && own.len() == other.len();
    assert!(own == other || is_mixed, "the errors{context}");
    let (expected, verdict) = match theirs.status.success() {
        true => (survey(&project), Verdict::Same),
        false => (before.clone(), Verdict::Failed),
    };
    for path in after.keys().chain(expected.keys()) {
        assert_eq!(
            after.get(path),
            expected.get(path),
            "{path}, which was {:?}{context}",
            before.get(path)
        );
    }
    verdict
}
