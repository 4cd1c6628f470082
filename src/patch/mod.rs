//! [`PatchSet`]: a unified diff or a patch of Codex's, read into a [`FileDiff`] for each file.
//!
//! Nothing here touches a file, so the grade and the shell's translation can learn a patch's paths.
//! `unified` and `codex` read the two formats. [`fit`] places hunks as `apply_patch` does. [`gnu`] and
//! [`git`] place them as those programs do, under the options of a [`PatchCommand`].

pub mod binary;
mod codex;
mod command;
pub mod fit;
pub mod git;
pub mod gnu;
mod headers;
mod search;
mod unified;

pub use command::{PatchCommand, PatchJob, Patcher, folders_of};
pub use headers::unquote;
pub use search::{FileState, Hindrance, Transcript};

/// What one line of a patch or of a file takes in memory once it is read, with room for vectors to grow.
pub const BYTES_PER_LINE: usize = 128;

/// A whole patch.
pub struct PatchSet<'a> {
    pub files: Vec<FileDiff<'a>>,
    /// The first thing in it that GNU patch or git may read otherwise.
    pub oddity: Option<&'static str>,
}

/// The part of a patch that is about one file. In each pair, the old side comes first.
#[derive(Clone, Default)]
pub struct FileDiff<'a> {
    pub header: HeaderStyle,
    pub operation: FileOperation,
    /// With their `a/` and `b/`. A side that has no file repeats the other's name.
    pub names: [String; 2],
    /// What follows each name in its line.
    pub stamps: [&'a str; 2],
    /// Git's modes, such as 0o100644.
    pub modes: [Option<u32>; 2],
    /// Git's ids for the content, or their first digits.
    pub ids: [&'a str; 2],
    pub hunks: Vec<Hunk<'a>>,
    /// The lines after `GIT binary patch`.
    pub binary: Option<Vec<&'a str>>,
    /// How many commits' headings stand above it.
    pub commit: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum HeaderStyle {
    #[default]
    Plain,
    Git,
    Codex,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum FileOperation {
    #[default]
    Change,
    Create,
    Delete,
    Rename,
    Copy,
}

#[derive(Clone, Default)]
pub struct Hunk<'a> {
    /// The line of the patch at which it starts.
    pub line: usize,
    /// The line numbers in its `@@`. A side without lines has the number of the line before.
    pub starts: Option<[usize; 2]>,
    /// What follows the second `@@`.
    pub heading: &'a str,
    /// Codex's `@@ class Cart`: lines that stand above it in the file, outermost first.
    pub anchors: Vec<&'a str>,
    pub lines: Vec<HunkLine<'a>>,
    /// Whether it is in Codex's format.
    pub is_codex: bool,
    /// Codex's `*** End of File`.
    pub is_at_end: bool,
    /// Whether the counts in its `@@` disagree with its lines.
    pub is_miscounted: bool,
    /// Whether something other than `@@`, `diff` or the end follows it, so that only its counts end it for git.
    pub needs_counts: bool,
}

#[derive(Clone, Copy)]
pub struct HunkLine<'a> {
    pub sign: Sign,
    /// Without its `\n`.
    pub text: &'a str,
    /// Whether `\ No newline at end of file` follows.
    pub is_unended: bool,
    /// Its number in the patch.
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Context,
    Removed,
    Added,
}

/// Why a text is no patch that can be applied.
#[derive(Debug, thiserror::Error)]
#[error("line {line} of the patch: {problem}")]
pub struct Malformed {
    pub line: usize,
    pub problem: String,
}

impl Malformed {
    /// `index` counts from 0.
    fn at(index: usize, problem: impl Into<String>) -> Self {
        Self {
            line: index + 1,
            problem: problem.into(),
        }
    }
}

impl<'a> PatchSet<'a> {
    /// Its time and memory are in proportion to the text.
    pub fn parse(text: &'a str) -> Result<Self, Malformed> {
        let unmarked = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut lines = Vec::from_iter(unmarked.split_terminator('\n'));
        let margin = margin(&lines);
        for line in &mut lines {
            *line = line.strip_prefix(margin).unwrap_or(line);
        }
        let mut set = match lines.iter().position(|line| opens(line)) {
            Some(first) if codex::opens(lines[first]) => codex::parse(&lines, first)?,
            _ => unified::parse(&lines)?,
        };
        if unmarked.len() < text.len() || !text.ends_with('\n') || text.contains('\0') {
            (set.oddity).get_or_insert("a byte order mark, a NUL or no last newline");
        }
        if !margin.is_empty() {
            set.oddity = Some("indented lines");
        }
        set.files.iter_mut().try_for_each(FileDiff::vet_new_file)?;
        Ok(set)
    }
}

/// Whether the line can only be part of a patch.
fn opens(line: &str) -> bool {
    codex::opens(line) || line.starts_with("diff --git ") || line.starts_with("@@")
}

/// How far the whole patch is indented, as in a function or an item of a list.
fn margin<'a>(lines: &[&'a str]) -> &'a str {
    // The first line of a string stands right after its quotes.
    let skipped = usize::from(lines.first() == Some(&codex::BEGIN));
    let margins = lines.iter().skip(skipped).filter_map(|line| {
        let text = line.trim_start_matches([' ', '\t']);
        opens(text).then(|| &line[..line.len() - text.len()])
    });
    margins.min_by_key(|it| it.len()).unwrap_or("")
}

/// Whether a line outside any hunk is a part of one, which would be lost. An item of a list is not.
fn is_stray(line: &str) -> bool {
    let is_prose = |rest: &str| match rest.strip_prefix(' ') {
        Some(item) => !item.starts_with([' ', '\t']),
        None => rest.starts_with('-'),
    };
    opens(line)
        || line
            .strip_prefix(['+', '-'])
            .is_some_and(|rest| !is_prose(rest))
}

impl FileOperation {
    fn has_two_files(self) -> bool {
        matches!(self, Self::Rename | Self::Copy)
    }

    fn removes_source(self) -> bool {
        matches!(self, Self::Rename | Self::Delete)
    }
}

impl FileDiff<'_> {
    /// The file that `apply_patch` reads, and the one that it writes. They follow from the patch alone,
    /// so that the grade can be exact. There are none if the names do not agree on one file.
    pub fn paths(&self) -> Option<[&str; 2]> {
        let [old, new] = self.names.each_ref().map(String::as_str);
        let [old_rest, new_rest] = [old, new].map(|name| headers::strip(name, 1));
        let path = match (self.header, self.operation) {
            (HeaderStyle::Codex, _) => return Some([old, new]),
            (_, FileOperation::Rename | FileOperation::Copy) => {
                return Some([old_rest?, new_rest?]);
            }
            (HeaderStyle::Plain, FileOperation::Create) if old == new => {
                new.strip_prefix("b/").unwrap_or(new)
            }
            (HeaderStyle::Plain, FileOperation::Delete) if old == new => {
                old.strip_prefix("a/").unwrap_or(old)
            }
            _ if old == new => new,
            _ if old_rest.is_some() && old_rest == new_rest => new_rest?,
            _ => {
                let old = old.strip_prefix("a/").unwrap_or(old);
                let new = new.strip_prefix("b/").unwrap_or(new);
                let is_copy_of = |copy: &str, name| {
                    let suffix = copy.strip_prefix(name);
                    matches!(suffix, Some("" | ".orig" | ".bak" | ".old" | ".new" | "~"))
                };
                let mut pairs = [(old, new), (new, old)].into_iter();
                pairs.find(|(copy, name)| is_copy_of(copy, *name))?.1
            }
        };
        Some([path; 2])
    }

    /// A new file has no old lines, so an empty line there has only lost its `+`.
    fn vet_new_file(&mut self) -> Result<(), Malformed> {
        if self.operation != FileOperation::Create {
            return Ok(());
        }
        for hunk in &mut self.hunks {
            for line in hunk.lines.iter_mut().filter(|it| it.sign != Sign::Added) {
                if line.sign == Sign::Removed || !line.text.is_empty() {
                    let problem = "each line of a new file must start with `+`";
                    return Err(Malformed::at(line.line - 1, problem));
                }
                line.sign = Sign::Added;
                (hunk.is_miscounted, hunk.needs_counts) = (hunk.starts.is_some(), true);
            }
        }
        Ok(())
    }

    /// Whether it names a file and does nothing to it, as in a patch that was cut short.
    pub fn is_idle(&self) -> bool {
        self.operation == FileOperation::Change
            && self.hunks.iter().all(|hunk| hunk.lines.is_empty())
            && self.binary.is_none()
            && self.new_mode().is_none()
    }

    /// The mode that it gives the file, unless that stays as it is.
    pub fn new_mode(&self) -> Option<u32> {
        self.modes[1].filter(|_| self.modes[0] != self.modes[1])
    }

    /// Makes it the diff that takes this one back. A copy has none.
    pub fn reverse(&mut self) {
        self.operation = match self.operation {
            FileOperation::Create => FileOperation::Delete,
            FileOperation::Delete => FileOperation::Create,
            other => other,
        };
        self.names.reverse();
        self.stamps.reverse();
        self.modes.reverse();
        self.hunks.iter_mut().for_each(Hunk::reverse);
    }
}

impl<'a> Hunk<'a> {
    /// The lines that it expects.
    pub fn before(&self) -> Vec<HunkLine<'a>> {
        self.without(Sign::Added)
    }

    /// The lines that it leaves.
    pub fn after(&self) -> Vec<HunkLine<'a>> {
        self.without(Sign::Removed)
    }

    fn without(&self, sign: Sign) -> Vec<HunkLine<'a>> {
        Vec::from_iter(self.lines.iter().filter(|it| it.sign != sign).copied())
    }

    /// Whether it can only stand at the end of a file.
    pub fn is_last(&self) -> bool {
        self.is_at_end || self.lines.iter().any(|line| line.is_unended)
    }

    /// The index of the first line that it expects, or of the line before which it adds some.
    fn stated(&self) -> Option<usize> {
        let expects = self.lines.iter().any(|line| line.sign != Sign::Added);
        Some(self.starts?[0].saturating_sub(usize::from(expects)))
    }

    /// How many lines of context it starts with, and how many it ends with.
    fn context(&self) -> [usize; 2] {
        let is_context = |line: &&HunkLine| line.sign == Sign::Context;
        let leading = self.lines.iter().take_while(is_context).count();
        let rest = self.lines[leading..].iter().rev();
        [leading, rest.take_while(is_context).count()]
    }

    fn reverse(&mut self) {
        self.starts = self.starts.map(|[old, new]| [new, old]);
        for line in &mut self.lines {
            line.sign = match line.sign {
                Sign::Context => Sign::Context,
                Sign::Removed => Sign::Added,
                Sign::Added => Sign::Removed,
            };
        }
    }
}

impl<'a> HunkLine<'a> {
    /// The line at this index of a patch. An empty one is context whose space an editor has trimmed.
    fn parse(text: &'a str, index: usize) -> Option<Self> {
        let sign = match text.bytes().next() {
            None | Some(b' ') => Sign::Context,
            Some(b'-') => Sign::Removed,
            Some(b'+') => Sign::Added,
            Some(_) => return None,
        };
        Some(Self {
            sign,
            text: text.get(1..).unwrap_or(""),
            is_unended: false,
            line: index + 1,
        })
    }
}

fn without_cr(line: &str) -> &str {
    line.strip_suffix('\r').unwrap_or(line)
}

const STRAY: &str =
    "this is outside any hunk; keep to one format, with no other text between a file's lines";
const UNSIGNED: &str = "each line of a hunk must start with a space, `-` or `+`";
