//! A shell line, through the hook and then through `run --shell --dry-run`: no line may panic,
//! overflow the stack or outrun its limits, and no translation may be a faulty program.
//!
//! ```text
//! python3 .fuzz/prepare.py
//! cargo fuzz run --fuzz-dir .fuzz -a -s none shell -- -dict=.fuzz/shell.dict -timeout=20
//! ```
//!
//! The hook opens what a line names outside the project. So the lines run in a thread that Landlock
//! lets read `.fuzz/tree`, and neither write nor start anything. That takes Linux.

#![no_main]

use std::error::Error;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{fs, panic, process, thread};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreatedAttr,
};
use scantpy::{Hook, Kit, KitError, Limits, Program, RunOptions, Status};

const TREE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tree");

/// The names are those that the tests' lines use most.
const FILES: [(&str, &[u8]); 15] = [
    (".git/HEAD", b"ref: refs/heads/main\n"),
    (".git/config", b""),
    (".gitignore", b"*.log\n"),
    ("a", b"one\ntwo\nthree\n"),
    ("b", b"one\n\n\tno final newline"),
    ("a.txt", b"foo foobar\r\nf(x) old_name\r\n"),
    ("b.txt", b"\xef\xbb\xbfcaf\xc3\xa9 \xf0\x9f\x99\x82\n"),
    ("latin", b"caf\xe9\0\n"),
    ("empty", b""),
    ("two words.md", b"# begin\nend\n"),
    ("x.py", b"def f(a):\n    return a\n"),
    (
        "p.diff",
        b"--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n-one\n+1\n two\n",
    ),
    ("d/a", b"x\n"),
    ("d/sub/x.txt", b"x\n"),
    ("odd/-f", b"dash\n"),
];
const LINKS: [(&str, &str); 3] = [("link", "a"), ("to-d", "d"), ("dangling", "missing")];

static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

/// Takes a line, and a sender that is dropped when the line is done.
static CONFINED: LazyLock<Sender<(String, Sender<()>)>> = LazyLock::new(|| {
    plant().expect("the tree can be written");
    // libFuzzer would abort in the thread that panics, which cannot save the input.
    panic::set_hook(Box::new(|info| {
        eprintln!("{info}");
        HAS_PANICKED.store(true, Ordering::SeqCst);
    }));
    let (sender, lines) = mpsc::channel::<(String, Sender<()>)>();
    let work = move || {
        confine().expect("the kernel has Landlock");
        let kit = load(TREE.as_ref()).expect("the kit is built in");
        for (line, _done) in lines {
            ask_the_hook(&line);
            dry_run(&kit, &line);
        }
    };
    let like_the_main_thread = thread::Builder::new().stack_size(8 << 20);
    like_the_main_thread.spawn(work).expect("a thread starts");
    sender
});

fn plant() -> std::io::Result<()> {
    let tree = Path::new(TREE);
    for (name, content) in FILES {
        let path = tree.join(name);
        fs::create_dir_all(path.parent().unwrap_or(tree))?;
        fs::write(path, content)?;
    }
    for (name, target) in LINKS {
        if !tree.join(name).is_symlink() {
            symlink(target, tree.join(name))?;
        }
    }
    let mut empty = ["e", ".git/objects", ".git/refs"].into_iter();
    empty.try_for_each(|name| fs::create_dir_all(tree.join(name)))
}

/// Binds this thread, and those that it starts.
fn confine() -> Result<(), Box<dyn Error>> {
    let reading = AccessFs::ReadFile | AccessFs::ReadDir;
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V3))?
        .create()?
        .add_rule(PathBeneath::new(PathFd::new(TREE)?, reading))?
        .restrict_self()?;
    Ok(())
}

fn load(root: &Path) -> Result<Kit, KitError> {
    let mut limits = Limits::default();
    limits.max_steps = 100_000;
    limits.max_memory = 16 << 20;
    limits.max_output = 1 << 20;
    // Longer than the fuzzer waits, so that work which costs no steps is found.
    limits.timeout = Duration::from_secs(3600);
    Ok(Kit::load("edit", root)?.with_limits(limits))
}

/// As a harness asks it, since for a host it would read that host's settings.
fn ask_the_hook(line: &str) {
    let hook = Hook {
        load: &load,
        scope_words: Vec::new(),
        root: Some(TREE.into()),
        allow_level: None,
    };
    let event = serde_json::json!({"command": line, "cwd": TREE});
    let answer = hook.answer(None, &event.to_string());
    answer.expect("the hook has no fault");
}

fn dry_run(kit: &Kit, line: &str) {
    let Ok(translation) = scantpy::translate_shell(line, Some(TREE)) else {
        return;
    };
    let program = Program::builder(kit).build_shell(line.as_bytes());
    let (report, grade) = (program.explain(), program.grade());
    let outcome = program.run_shell(RunOptions::default().dry_run(true));
    // The faults of a Python program in the line are its author's.
    if translation.text.contains("def sh_exit_status(") {
        return;
    }
    let is_refused = (grade.diagnostics.iter()).any(|found| found.code == "not-translated");
    assert!(grade.valid || is_refused, "not a program: {report}");
    if let Some(error) = outcome.error.filter(|it| it.status == Status::Error) {
        assert!(error.kind == "SystemExit", "it raised: {}", error.report);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(line) = str::from_utf8(bytes) else {
        return;
    };
    let (done, wait) = mpsc::channel();
    if CONFINED.send((line.to_owned(), done)).is_ok() {
        wait.recv().unwrap_err();
    }
    if HAS_PANICKED.load(Ordering::SeqCst) {
        process::abort();
    }
});
