//! [`Input`]: the account of what was read and what was skipped, which every step prints.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::lines::MAX_LINE_BYTES;
use crate::ratchet::terminal::{count, one_line};
use crate::ratchet::time::Time;

/// What was read.
#[derive(Debug, Default, Serialize)]
pub struct Input {
    /// The files that were logs.
    pub files: u64,
    /// The lines that were understood.
    pub records: u64,
    /// The calls that were seen more than once, and counted once.
    pub repeated_calls: u64,
    /// What was left out, by reason.
    pub skipped: BTreeMap<Skip, Skipped>,
    /// The moment of `--since`.
    pub since: Option<Time>,
    /// The rows that it left out for having no time.
    pub undated: u64,
}

/// Why something was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// A file or folder that could not be read.
    UnreadableFile,
    /// A gzipped file that is cut off or damaged. What comes before that is read.
    BrokenArchive,
    /// A file without one known record.
    NotALog,
    /// A file without any line.
    EmptyFile,
    /// A line that is cut off, or otherwise not JSON.
    BrokenLine,
    /// A line above [`MAX_LINE_BYTES`].
    LongLine,
    /// JSON of no known format.
    UnknownRecord,
    /// A record from a later version of scantpy.
    NewerRecord,
    /// A result whose call is in no log.
    ResultWithoutCall,
}

/// How much was left out for one reason.
#[derive(Debug, Default, Serialize)]
pub struct Skipped {
    /// The number of files or lines.
    pub count: u64,
    /// The first few files concerned.
    pub files: Vec<String>,
}

impl Input {
    /// Notes that `count` things in a file were left out.
    pub(super) fn skip(&mut self, reason: Skip, count: u64, file: &Path) {
        let skipped = self.skipped.entry(reason).or_default();
        skipped.count += count;
        let name = file.display().to_string();
        if skipped.files.len() < 3 && !skipped.files.contains(&name) {
            skipped.files.push(name);
        }
    }

    /// A sentence for each reason that something was left out.
    pub fn notes(&self) -> Vec<String> {
        let note = |(reason, skipped): (&Skip, &Skipped)| {
            let (noun, why) = match reason {
                Skip::UnreadableFile => ("file", "could not be read".to_owned()),
                Skip::BrokenArchive => ("file end", "the gzip is cut off or damaged".to_owned()),
                Skip::NotALog => ("file", "not a log of one JSON record a line".to_owned()),
                Skip::EmptyFile => ("file", "empty".to_owned()),
                Skip::BrokenLine => ("line", "cut off, or not JSON".to_owned()),
                Skip::LongLine => ("line", format!("longer than {} MiB", MAX_LINE_BYTES >> 20)),
                Skip::UnknownRecord => ("record", "of an unknown kind".to_owned()),
                Skip::NewerRecord => ("record", "from a newer scantpy; upgrade it".to_owned()),
                Skip::ResultWithoutCall => ("result", "the call is in no log".to_owned()),
            };
            let files = one_line(&skipped.files.join(", "), 400);
            format!(
                "skipped {} ({why}), first in {files}",
                count(skipped.count, noun)
            )
        };
        let undated = (self.undated > 0).then(|| {
            let rows = count(self.undated, "row");
            format!("--since left out {rows} without a readable time")
        });
        self.skipped.iter().map(note).chain(undated).collect()
    }
}
