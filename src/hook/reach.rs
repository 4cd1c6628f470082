//! [`Reach`]: what a program needs outside its root, and signs that it would be denied as it runs.
//!
//! Such a run is safe, but it fails where Python would have worked, so the program is left alone.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use super::footprint::{Footprint, MOST_OPENED};
use super::line::Site;
use crate::base::glob::Glob;
use crate::base::paths::{self, Root};
use crate::engine::Kit;

/// What a shell line or a program writes to get at a folder that it does not name.
const ELSEWHERE: [&str; 5] = ["$HOME", "${HOME", "$TMP", "${TMP", "mktemp"];

/// One program in its line.
pub struct Reach<'a> {
    pub line: &'a str,
    pub text: &'a str,
    pub site: &'a Site<'a>,
    /// The real path of the folder that it runs in, if that is known.
    pub folder: Option<&'a Path>,
    pub kit: &'a Kit,
    pub footprint: Footprint<'a>,
}

impl Reach<'_> {
    /// The files and folders outside the root that the run must read. `None` means that it would be
    /// denied all the same.
    pub fn to_open(&self) -> Option<Vec<PathBuf>> {
        let guesses = self.is_open() || self.folder.is_none();
        let goes_elsewhere = self.words().any(|word| {
            !self.is_a_known_folder(word) && ELSEWHERE.iter().any(|sign| word.contains(sign))
        });
        if guesses && goes_elsewhere {
            return None;
        }
        let named: BTreeSet<String> = match guesses {
            true => self.mentions().collect(),
            false => BTreeSet::new(),
        };
        // In an unknown folder, nothing can be told to lie inside or outside.
        let most = self.folder.map_or(0, |_| MOST_OPENED);
        let opened = self.footprint.to_open(named, most).ok();
        // A program may read paths that it does not name, so it never gets the whole disk.
        opened.filter(|paths| paths.iter().all(|path| path.parent().is_some()))
    }

    /// Whether some of its paths are only known as it runs.
    pub fn is_open(&self) -> bool {
        let Footprint { reads, writes, .. } = &self.footprint;
        reads.iter().chain(writes).any(Glob::is_everything)
    }

    /// Whether it may read its own file, which the line writes too late for a preview.
    pub fn may_find_itself(&self) -> bool {
        let file = self.site.file.filter(|_| self.site.text.is_some());
        file.zip(self.folder).is_some_and(|(file, folder)| {
            let path = folder.join(file).to_string_lossy().into_owned();
            let path = self.kit.root_name().normalize(&path);
            !paths::is_outside(&path) && self.footprint.reads.iter().any(|glob| glob.matches(&path))
        })
    }

    /// Whether only a run can tell that it writes no protected file, and nothing outside the root.
    /// Where the written paths are not known, any word of the line could be one.
    pub fn is_in_doubt(&self) -> bool {
        let is_protected = |path: &str| self.kit.protects(&self.kit.root_name().normalize(path));
        let entries = || {
            let entries = self.kit.root().read_dir().into_iter().flatten();
            entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        };
        self.footprint
            .writes
            .iter()
            .any(|glob| match glob.is_everything() {
                true => {
                    self.mentions().next().is_some()
                        || self
                            .words()
                            .any(|word| !paths::is_outside(word) && is_protected(word))
                }
                false => entries().any(|name| glob.matches(&name) && is_protected(&name)),
            })
    }

    /// The absolute paths of the words that look like paths outside the root.
    fn mentions(&self) -> impl Iterator<Item = String> {
        let is_ours = |word: &&str| {
            *word == "/dev/null"
                || *word == self.site.python.interpreter.text
                || Some(*word) == self.site.file
        };
        self.words()
            .filter(move |word| !is_ours(word) && !self.is_a_known_folder(word))
            .filter_map(|word| {
                let path = match word.strip_prefix("~/") {
                    Some(rest) => env::home_dir()?.join(rest),
                    None if word.starts_with('/') || word.contains("../") => {
                        self.folder.unwrap_or(self.kit.root()).join(word)
                    }
                    None => return None,
                };
                let path = Root::new(&path).as_str().to_owned();
                // Where the folder is unknown, it is the root of the run, and may lie anywhere in the project.
                let is_outside = (self.folder.is_none() && !self.is_a_destination(word))
                    || paths::is_outside(&self.kit.root_name().normalize(&path));
                // `/api/users` is more likely some other text.
                let top = Path::new("/").join(paths::parts(&path).next()?);
                (is_outside && top.exists()).then_some(path)
            })
    }

    fn is_a_known_folder(&self, word: &str) -> bool {
        self.folder.is_some() && self.is_a_destination(word)
    }

    /// Whether a word stands only where `cd` goes.
    fn is_a_destination(&self, word: &str) -> bool {
        let is_after_cd = |(at, _): (usize, &str)| {
            self.line[..at]
                .trim_end_matches([' ', '"', '\''])
                .ends_with("cd")
        };
        let looks_far = word.starts_with(['/', '~', '$', '.']);
        looks_far && !self.text.contains(word) && self.line.match_indices(word).all(is_after_cd)
    }

    /// The pieces of the line and of the program's file that could be paths.
    fn words(&self) -> impl Iterator<Item = &str> {
        let texts = [
            self.line,
            if self.site.text.is_some() {
                ""
            } else {
                self.text
            },
        ];
        texts
            .into_iter()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "'\"=(),;<>".contains(c)))
    }
}
