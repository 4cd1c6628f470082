//! [`Repository`]: runs `git` on a repository without letting it read that repository's settings.
//!
//! Invariant: no setting can make git run a program. Filters, diff drivers, hooks, monitors, pagers,
//! signature checks and lazy fetches are all named in a config file or in `hooks/`. So git is given
//! a stand-in for the `.git` folder, with links to the objects, refs and index, no hooks, and a config
//! of a few copied keys. The user's and the system's config are off too. An attribute can then name
//! only a driver that does not exist.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::base::{Budget, ToolError};
use crate::sandbox::process;
use crate::sys::{self, symlink};
use crate::workspace::Policy;

/// The settings that say how the repository and its files are stored.
const COPIED_KEYS: &str =
    r"^(core\.(autocrlf|eol|filemode|symlinks|ignorecase)|extensions\.(objectformat|refstorage))$";
/// The settings that git would act on, and the stand-in does not.
const NOTED_KEYS: &str =
    r"^(filter\..*\.(clean|process)|remote\..*\.promisor|extensions\.partialclone)$";
/// What tells git where the user's settings are.
pub const PASSED_ENV: [&str; 5] = [
    "HOME",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
];

/// What the stand-in links to, besides `ORIG_HEAD` and its like, and the parts of a split index.
const LINKED: [&str; 8] = [
    "index",
    "info",
    "logs",
    "objects",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
];
/// Where a linked worktree's own folder is, in the stand-in.
const OWN: &str = "worktrees/own";

/// The first version with `rev-parse --path-format`. An earlier one prints the flag as if it were a path.
const OLDEST_GIT: &str = "2.31";
const PATH_FORMAT: &str = "--path-format=absolute";
/// How much of git's standard error is searched for its complaint.
const MAX_COMPLAINTS: u64 = 1 << 20;

/// The repository that holds the root.
pub struct Repository<'a> {
    git: PathBuf,
    root: PathBuf,
    work_tree: PathBuf,
    scratch: tempfile::TempDir,
    stand_in: PathBuf,
    budget: &'a Budget,
    /// The filters that have a program for cleaning.
    filters: Vec<String>,
    is_partial: bool,
    /// Whether a read scope hides some files, and with them some commits.
    is_narrowed: bool,
}

fn failure(message: impl Into<String>) -> ToolError {
    ToolError::value(message.into()).with_code("git")
}

fn no_scratch(error: io::Error) -> ToolError {
    ToolError::os(error, "a temporary folder")
}

/// A path that git printed.
pub fn path(bytes: &[u8]) -> PathBuf {
    sys::name_from_bytes(bytes.to_vec()).into()
}

impl<'a> Repository<'a> {
    pub fn open(policy: &Policy, budget: &'a Budget) -> Result<Self, ToolError> {
        let root = policy.folder();
        let git = process::find("git", &root).ok_or_else(|| {
            ToolError::raise("FileNotFoundError", "git is not on PATH; install it")
        })?;
        let elsewhere = || failure("the root is not in a git repository");
        if !root.ancestors().any(|folder| folder.join(".git").exists()) {
            return Err(elsewhere());
        }
        let scratch = tempfile::tempdir().map_err(no_scratch)?;
        let mut repository = Self {
            git,
            work_tree: root.clone(),
            root,
            stand_in: scratch.path().join("git"),
            scratch,
            budget,
            filters: Vec::new(),
            is_partial: false,
            is_narrowed: false,
        };
        // These two commands read the real settings, but act on none that names a program.
        let places = ["--git-dir", "--git-common-dir", "--show-toplevel"];
        let places = repository.ask(&[&["rev-parse", PATH_FORMAT], &places[..]].concat(), &[0])?;
        if places.starts_with(PATH_FORMAT.as_bytes()) {
            return Err(failure(format!(
                "{} is too old; install git {OLDEST_GIT} or later",
                repository.git.display()
            )));
        }
        let keys = [COPIED_KEYS, NOTED_KEYS].join("|");
        let settings = repository.ask(&["config", "-z", "--get-regexp", &keys], &[0, 1])?;
        let places = Vec::from_iter(places.split(|byte| *byte == b'\n').map(path));
        let [own, shared, top, _] = &places[..] else {
            return Err(failure(
                "the repository's path holds a line break; rename it",
            ));
        };
        if !repository.root.starts_with(top) {
            return Err(elsewhere());
        }
        repository.work_tree = top.clone();
        repository.is_narrowed = !policy.read.is_everything();
        let config = repository.sort_out(&String::from_utf8_lossy(&settings));
        (repository.furnish(own, shared, &config)).map_err(|error| ToolError::os(error, ".git"))?;
        Ok(repository)
    }

    /// Whether the root is the top of the work tree.
    pub fn is_whole(&self) -> bool {
        self.root == self.work_tree
    }

    pub fn filters(&self) -> &[String] {
        &self.filters
    }

    fn ask(&self, args: &[&str], good: &[i32]) -> Result<Vec<u8>, ToolError> {
        let mut command = Command::new(&self.git);
        command.arg("--no-pager").args(args).stdin(Stdio::null());
        command.current_dir(&self.root).env_clear();
        command
            .envs(std::env::vars_os().filter(|(name, _)| PASSED_ENV.iter().any(|own| name == own)));
        self.finish(command, good)
    }

    /// Takes note of the real settings, and returns the stand-in's.
    fn sort_out(&mut self, settings: &str) -> String {
        let mut config = "[core]\nrepositoryformatversion = 1\n".to_owned();
        for setting in settings.split_terminator('\0') {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            match key.split_once('.').unwrap_or_default() {
                ("filter", rest) if !value.is_empty() => {
                    (self.filters).extend(rest.rsplit_once('.').map(|(name, _)| name.to_owned()));
                }
                ("remote", _) | (_, "partialclone") => self.is_partial = true,
                (section @ ("core" | "extensions"), key)
                    if value.chars().all(|c| c.is_ascii_alphanumeric()) =>
                {
                    config += &format!("[{section}]\n{key} = {value}\n");
                }
                _ => {}
            }
        }
        config
    }

    fn furnish(&mut self, own: &Path, shared: &Path, config: &str) -> io::Result<()> {
        let mirror = |real: &Path, stand_in: &Path| {
            fs::create_dir_all(stand_in)?;
            for entry in fs::read_dir(real)? {
                let name = entry?.file_name();
                let text = name.to_string_lossy();
                if LINKED.contains(&&*text)
                    || text.ends_with("_HEAD")
                    || text.starts_with("sharedindex.")
                {
                    symlink(real.join(&name), stand_in.join(&name))?;
                }
            }
            fs::copy(real.join("HEAD"), stand_in.join("HEAD"))
        };
        mirror(shared, &self.stand_in)?;
        fs::write(self.stand_in.join("config"), config)?;
        if own != shared {
            self.stand_in.push(OWN);
            mirror(own, &self.stand_in)?;
            fs::write(self.stand_in.join("commondir"), "../..\n")?;
        }
        Ok(())
    }

    /// Runs git in the root, and returns what it printed.
    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>, ToolError> {
        self.finish(self.command(args), &[0])
    }

    /// As [`Repository::run`], with this standard input.
    pub fn feed(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>, ToolError> {
        let (mut command, file) = (self.command(args), self.scratch.path().join("input"));
        let written = fs::write(&file, input).and_then(|()| File::open(&file));
        command.stdin(written.map_err(no_scratch)?);
        self.finish(command, &[0])
    }

    /// As [`Repository::run`], in an empty work tree.
    pub fn run_without_files(&self, args: &[&str]) -> Result<Vec<u8>, ToolError> {
        let (mut command, top) = (self.command(args), self.scratch.path().join("empty"));
        let root = top.join(
            self.root
                .strip_prefix(&self.work_tree)
                .unwrap_or(Path::new("")),
        );
        fs::create_dir_all(&root).map_err(no_scratch)?;
        command.current_dir(root).env("GIT_WORK_TREE", top);
        self.finish(command, &[0])
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.git);
        command.args(["--no-pager", "--literal-pathspecs", "--no-optional-locks"]);
        for setting in [
            "core.quotepath=false",
            "core.safecrlf=false",
            "core.warnAmbiguousRefs=false",
            "diff.autoRefreshIndex=false",
        ] {
            command.args(["-c", setting]);
        }
        command.args(args).stdin(Stdio::null());
        command.current_dir(&self.root).env_clear();
        command
            .env("GIT_DIR", &self.stand_in)
            .env("GIT_WORK_TREE", &self.work_tree)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// Git's warnings are kept out of its output: they can quote a file that is out of scope.
    fn finish(&self, mut command: Command, good: &[i32]) -> Result<Vec<u8>, ToolError> {
        let errors = self.scratch.path().join("errors");
        command.stderr(sys::create_private(&errors).map_err(no_scratch)?);
        let (code, output) = process::output(command, self.budget)?;
        if code.is_some_and(|code| good.contains(&code)) {
            return Ok(output);
        }
        let mut said = Vec::new();
        let read =
            File::open(errors).and_then(|file| file.take(MAX_COMPLAINTS).read_to_end(&mut said));
        read.map_err(no_scratch)?;
        let said = String::from_utf8_lossy(&said);
        let complaint = match said.lines().rfind(|line| line.starts_with("fatal: ")) {
            _ if self.is_narrowed => {
                "its reason is not shown, since it may name a file outside the read scope"
            }
            Some(line) => line,
            None => "no reason given",
        };
        let error = failure(format!("git failed: {complaint}"));
        Err(match self.is_partial {
            true => error.with_note(
                "this is a partial clone, which lacks old objects, and scantpy never fetches; \
                 run the same `git diff` or `git log --name-only` once in a shell, which does",
            ),
            false => error,
        })
    }

    /// The hash of a commit, if `name` is one. A blob or a tree is refused: it would hide its path from the scope.
    pub fn commit(&self, name: &str) -> Result<Option<String>, ToolError> {
        if name.starts_with('-') || name.contains('\0') {
            return Ok(None);
        }
        if self.is_narrowed && (name.starts_with(":/") || name.contains("^{/")) {
            return Err(ToolError::Denied(format!(
                "{name:?} searches the messages of commits outside the read scope; give a hash from git_log()"
            )));
        }
        let peeled = format!("{name}^{{commit}}");
        let hash = self.finish(
            self.command(&[
                "rev-parse",
                "--quiet",
                "--verify",
                "--end-of-options",
                &peeled,
            ]),
            &[0, 1, 128],
        )?;
        let hash = str::from_utf8(&hash).unwrap_or_default().trim();
        Ok(
            (!hash.is_empty() && hash.chars().all(|c| c.is_ascii_hexdigit()))
                .then(|| hash.to_owned()),
        )
    }

    /// A revision or a range, spelt with hashes alone.
    pub fn revision(&self, rev: &str) -> Result<String, ToolError> {
        let resolve = |name: &str| {
            self.commit(name)?.ok_or_else(|| {
                failure(format!("{name:?} is not a commit; give a branch, a tag, a hash, or a range like main..HEAD"))
            })
        };
        let dots = if rev.contains("...") { "..." } else { ".." };
        let Some(ends) = rev.split_once(dots) else {
            return resolve(rev);
        };
        let [from, to] =
            <[&str; 2]>::from(ends).map(|end| resolve(if end.is_empty() { "HEAD" } else { end }));
        Ok(format!("{}{dots}{}", from?, to?))
    }
}
