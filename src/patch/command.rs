//! [`PatchCommand`]: the words of `patch`, `git apply` or `apply_patch`, and the files that they give a patch.
//!
//! An error here says why the real program must do the work.

use std::collections::BTreeSet;

use super::{FileDiff, FileOperation, HeaderStyle, PatchSet, headers};

/// Each option's letter, if it has one, and its long name, with `=` if it takes a value.
const GNU_OPTIONS: [(&str, &str); 17] = [
    ("b", "backup"),
    ("d", "directory="),
    ("f", "force"),
    ("F", "fuzz="),
    ("i", "input="),
    ("l", "ignore-whitespace"),
    ("N", "forward"),
    ("p", "strip="),
    ("R", "reverse"),
    ("s", "silent"),
    ("t", "batch"),
    ("u", "unified"),
    ("E", "remove-empty-files"),
    ("", "binary"),
    ("", "dry-run"),
    ("", "no-backup-if-mismatch"),
    ("", "quiet"),
];
const GIT_OPTIONS: [(&str, &str); 9] = [
    ("p", "strip="),
    ("R", "reverse"),
    ("v", "verbose"),
    ("", "check"),
    ("", "ignore-space-change"),
    ("", "ignore-whitespace"),
    ("", "recount"),
    ("", "unidiff-zero"),
    ("", "whitespace="),
];

/// A footprint lists each folder of a name, which takes the square of its length.
const LONGEST_NAME: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patcher {
    Gnu,
    Git,
    Codex,
}

pub struct PatchCommand {
    pub patcher: Patcher,
    /// The long names of the options that were given, with their values.
    options: Vec<(&'static str, String)>,
    /// The one file to patch, whatever the patch names.
    pub file: Option<String>,
    /// The file that holds the patch, in place of standard input.
    pub input: Option<String>,
}

/// A file's diff, with the path that the program reads and the one that it writes.
pub struct PatchJob<'a> {
    pub diff: FileDiff<'a>,
    pub source: String,
    pub target: String,
}

impl PatchCommand {
    /// `words` starts with the program's name.
    pub fn parse(words: &[&str]) -> Result<Self, String> {
        let (patcher, tool, known, rest) = match words {
            ["patch", rest @ ..] => (Patcher::Gnu, "patch", &GNU_OPTIONS[..], rest),
            ["git", "apply", rest @ ..] => (Patcher::Git, "git apply", &GIT_OPTIONS[..], rest),
            ["apply_patch"] => (Patcher::Codex, "apply_patch", &[][..], &[][..]),
            _ => return Err(format!("this use of `{}`", words.first().unwrap_or(&""))),
        };
        let (mut options, mut operands, mut rest) = (Vec::new(), Vec::new(), rest.iter().copied());
        while let Some(word) = rest.next() {
            let unknown = || format!("`{tool} {}`", word.split('=').next().unwrap_or(word));
            if word == "--" {
                operands.extend(rest.by_ref());
            } else if let Some(long) = word.strip_prefix("--") {
                let (name, value) = long
                    .split_once('=')
                    .map_or((long, None), |it| (it.0, Some(it.1)));
                let found = known.iter().find(|it| it.1.trim_end_matches('=') == name);
                // Git has no long name for `-p`.
                let found = found.filter(|it| patcher == Patcher::Gnu || it.0 != "p");
                let (_, name) = found.ok_or_else(unknown)?;
                let value = match name.ends_with('=') {
                    true => value.or_else(|| rest.next()),
                    false => value.is_none().then_some(""),
                };
                options.push((*name, value.ok_or_else(unknown)?.to_owned()));
            } else if let Some(mut letters) = word.strip_prefix('-').filter(|it| !it.is_empty()) {
                while !letters.is_empty() {
                    let found = known
                        .iter()
                        .find(|it| !it.0.is_empty() && letters.starts_with(it.0));
                    let (_, name) = found.ok_or_else(unknown)?;
                    letters = &letters[1..];
                    let value = match (name.ends_with('='), letters) {
                        (false, _) => "",
                        (true, "") => rest.next().ok_or_else(unknown)?,
                        (true, _) => std::mem::take(&mut letters),
                    };
                    options.push((*name, value.to_owned()));
                }
            } else {
                operands.push(word);
            }
        }
        let mut command = Self {
            patcher,
            options,
            file: None,
            input: None,
        };
        let (file, input) = match (patcher, &operands[..], command.value("input=")) {
            (_, [], input) => (None, input),
            (Patcher::Git, [input], _) => (None, Some(*input)),
            (Patcher::Gnu, [file], input) => (Some(*file), input),
            (Patcher::Gnu, [file, input], None) => (Some(*file), Some(*input)),
            _ => return Err(format!("`{tool}` with several patches")),
        };
        let input = input.filter(|name| *name != "-").map(str::to_owned);
        (command.file, command.input) = (file.map(str::to_owned), input);
        let is_odd = |(index, (name, value)): &(usize, &(&str, String))| match *name {
            _ if command.options[..*index].iter().any(|it| it.0 == *name) => true,
            "strip=" | "fuzz=" => value.parse::<u16>().is_err(),
            "whitespace=" => !["nowarn", "warn", "fix", "error"].contains(&&**value),
            _ => name.ends_with('=') && value.is_empty(),
        };
        if let Some((_, (name, _))) = command.options.iter().enumerate().find(is_odd) {
            return Err(format!(
                "this use of `{tool} --{}`",
                name.trim_end_matches('=')
            ));
        }
        Ok(command)
    }

    pub fn value(&self, option: &str) -> Option<&str> {
        let found = self.options.iter().find(|(name, _)| *name == option);
        found.map(|(_, value)| &**value)
    }

    pub fn has(&self, option: &str) -> bool {
        self.value(option).is_some()
    }

    pub fn number(&self, option: &str) -> Option<usize> {
        self.value(option)?.parse().ok()
    }

    /// Whether it only tells what it would do.
    pub fn is_trial(&self) -> bool {
        self.has("dry-run") || self.has("check")
    }

    /// A name in a patch as GNU patch takes it. Without `-p`, it has no folders.
    pub fn stripped<'n>(&self, name: &'n str) -> Option<&'n str> {
        let count = self.number("strip=");
        headers::strip(name, count.unwrap_or_else(|| name.matches('/').count()))
    }

    /// What `patch` or `git apply` is to do with this patch, in its order.
    pub fn jobs<'a>(&self, text: &'a str) -> Result<Vec<PatchJob<'a>>, String> {
        let set = PatchSet::parse(text).map_err(|why| why.to_string())?;
        let mut hunks = set.files.iter().flat_map(|diff| &diff.hunks);
        let miscounts = hunks.any(|hunk| match self.has("recount") {
            true => hunk.needs_counts,
            false => hunk.is_miscounted,
        });
        let oddity = (set.oddity)
            .or(miscounts.then_some("a hunk whose lines would be miscounted"))
            .or(set.files.is_empty().then_some("no file"));
        if let Some(oddity) = oddity {
            return Err(format!("the patch has {oddity}"));
        }
        let (mut jobs, mut depth) = (Vec::new(), self.number("strip="));
        for mut diff in set.files {
            // Git takes names without any folder as a sign that it is to strip none.
            if diff.header == HeaderStyle::Plain
                && diff.operation != FileOperation::Delete
                && !diff.names.iter().any(|name| name.contains('/'))
            {
                depth.get_or_insert(0);
            }
            if self.has("reverse") {
                diff.reverse();
            }
            let [source, target] = self.paths(&diff, depth.unwrap_or(1)).ok_or_else(|| {
                format!(
                    "the names {:?} and {:?} may lead to another file",
                    diff.names[0], diff.names[1]
                )
            })?;
            jobs.push(PatchJob {
                diff,
                source,
                target,
            });
        }
        if self.patcher == Patcher::Git && self.has("reverse") {
            jobs.reverse();
        }
        let mut seen = BTreeSet::new();
        let mut written = jobs.iter().flat_map(|job| self.written_by(job));
        match written
            .find(|path| !seen.insert(Vec::from_iter(crate::base::paths::parts(path)).join("/")))
        {
            Some(path) => Err(format!("the patch has {path} twice")),
            None => Ok(jobs),
        }
    }

    fn paths(&self, diff: &FileDiff, git_depth: usize) -> Option<[String; 2]> {
        let is_moved = diff.operation.has_two_files();
        if let Some(file) = &self.file {
            let stays = !is_moved && diff.operation != FileOperation::Delete;
            return stays.then(|| [file.clone(), file.clone()]);
        }
        let path = |name| match self.patcher {
            Patcher::Git => headers::strip(name, git_depth),
            _ => self.stripped(name),
        };
        let (mut source, mut target) = (path(&diff.names[0])?, path(&diff.names[1])?);
        let is_plain = |name: &str| {
            let is_odd = |part: &str| {
                matches!(part, "" | "..")
                    || (part == "." && self.patcher == Patcher::Git)
                    || [".git", ".gitattributes", ".gitmodules"]
                        .iter()
                        .any(|it| part.eq_ignore_ascii_case(it))
            };
            name.len() <= LONGEST_NAME
                && !name.split('/').any(is_odd)
                && !name.contains(|c: char| c == '\\' || c.is_control())
        };
        if diff.header == HeaderStyle::Plain && diff.operation == FileOperation::Change {
            // Of `a.orig` and `a`, both programs take the shorter.
            let name = [(source, target), (target, source)]
                .into_iter()
                .find(|(long, short)| {
                    long.strip_prefix(*short)
                        .is_some_and(|more| !more.contains('/'))
                })?;
            (source, target) = (name.1, name.1);
        }
        // Git takes a moved file's names from lines that have no `a/` for `-p0` to keep.
        let is_clear = (source != target) == is_moved
            && !(is_moved && self.patcher == Patcher::Git && git_depth == 0)
            && !(diff.operation == FileOperation::Copy && self.has("reverse"))
            && !diff.names.iter().any(|name| name.contains("//"));
        (is_clear && is_plain(source) && is_plain(target))
            .then(|| [source, target].map(str::to_owned))
    }

    fn written_by(&self, job: &PatchJob) -> Vec<String> {
        let mut paths = self.with_leftovers(&job.target);
        paths.extend((job.diff.operation == FileOperation::Rename).then(|| job.source.clone()));
        paths
    }

    fn with_leftovers(&self, path: &str) -> Vec<String> {
        let suffixes = if self.patcher == Patcher::Gnu {
            &["", ".orig", ".rej"][..]
        } else {
            &[""]
        };
        Vec::from_iter(suffixes.iter().map(|suffix| format!("{path}{suffix}")))
    }

    /// Every path that the command may look at or change, if that is known without the files.
    pub fn footprint(&self, text: Option<&str>) -> Result<Option<BTreeSet<String>>, String> {
        let Some(text) = text else {
            return Ok(self
                .file
                .as_ref()
                .map(|file| self.with_leftovers(file).into_iter().collect()));
        };
        let mut paths = BTreeSet::new();
        if self.patcher == Patcher::Codex {
            let files = PatchSet::parse(text).map_or(Vec::new(), |set| set.files);
            paths.extend(
                files
                    .iter()
                    .filter_map(FileDiff::paths)
                    .flatten()
                    .map(str::to_owned),
            );
            return Ok(Some(paths));
        }
        for job in self.jobs(text)? {
            paths.extend(self.written_by(&job));
            if job.diff.operation.removes_source() {
                paths.extend(folders_of(&job.source).map(str::to_owned));
            }
            paths.insert(job.source);
        }
        Ok(Some(paths))
    }
}

/// The folders that a removal may leave empty, innermost first. Both programs then remove those too.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    let folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
    folders.filter(|folder| *folder != "." && !folder.ends_with("/."))
}
